//! Models of road, rail, river and paving pieces.

use super::colours::{DIRT, GRASS, SAND, WATER};
use super::sculpt::{Colour, Sculpt, rgb};
use std::f32::consts::FRAC_PI_2;

pub(super) const ASPHALT: Colour = rgb(0x55585E);
pub(super) const KERB: Colour = rgb(0xCFC8B8);
pub(super) const PAINT: Colour = rgb(0xFFF3C4);
pub(super) const BALLAST: Colour = rgb(0xA3998A);
pub(super) const SLEEPER: Colour = rgb(0x5E402A);
pub(super) const STEEL: Colour = rgb(0xD5D9DE);
pub(super) const MASONRY: Colour = rgb(0xB9B1A0);
const PAVING: Colour = rgb(0xBDB3A2);

/// The middle line of a piece.
#[derive(Clone, Copy)]
enum Line {
    /// From -Z to +Z.
    Straight,
    /// From +X to +Z.
    Corner,
}

/// A strip that follows `line`: `along` it from 0 to 1, `across` it from -0.5 to 0.5, and in height.
fn strip(line: Line, along: [f32; 2], across: [f32; 2], heights: [f32; 2], colour: Colour) -> Sculpt {
    let point = |t: f32, side: f32| match line {
        Line::Straight => [side, t - 0.5],
        Line::Corner => {
            [0.5 - (0.5 - side) * (t * FRAC_PI_2).sin(), 0.5 - (0.5 - side) * (t * FRAC_PI_2).cos()]
        }
    };
    let pieces = match line {
        Line::Straight => 1,
        Line::Corner => ((along[1] - along[0]) * 6.0).ceil() as usize,
    };
    (0..pieces).fold(Sculpt::default(), |sculpt, i| {
        let [a, b] = [i, i + 1].map(|i| along[0] + (along[1] - along[0]) * i as f32 / pieces as f32);
        sculpt.prism(
            &[point(a, across[0]), point(b, across[0]), point(b, across[1]), point(a, across[1])],
            heights,
            colour,
        )
    })
}

const WHOLE: [f32; 2] = [0.0, 1.0];

fn bare_road(line: Line, along: [f32; 2]) -> Sculpt {
    strip(line, along, [-0.5, 0.5], [0.0, 0.05], KERB).and(strip(
        line,
        along,
        [-0.41, 0.41],
        [0.0, 0.065],
        ASPHALT,
    ))
}

fn dash(line: Line, along: [f32; 2]) -> Sculpt {
    strip(line, along, [-0.035, 0.035], [0.0, 0.07], PAINT)
}

fn road(line: Line) -> Sculpt {
    bare_road(line, WHOLE).and(dash(line, [0.25, 0.75]))
}

fn rails(line: Line, along: [f32; 2], top: f32) -> Sculpt {
    strip(line, along, [-0.24, -0.18], [0.0, top], STEEL).and(strip(
        line,
        along,
        [0.18, 0.24],
        [0.0, top],
        STEEL,
    ))
}

fn rail(line: Line) -> Sculpt {
    let sleeper =
        |i| strip(line, [0.08, 0.25].map(|t| t + i as f32 / 3.0), [-0.36, 0.36], [0.0, 0.09], SLEEPER);
    (0..3)
        .map(sleeper)
        .fold(strip(line, WHOLE, [-0.47, 0.47], [0.0, 0.05], BALLAST), Sculpt::and)
        .and(rails(line, WHOLE, 0.15))
}

/// A deck with a truss along each side.
fn bridge(colour: Colour) -> Sculpt {
    let truss = |x: f32| {
        Sculpt::default()
            .block([x - 0.06, -0.24, -0.5], [x + 0.06, 0.12, 0.5], colour)
            .bar([x, 0.72, -0.5], [x, 0.72, 0.5], 0.1, colour)
            .bar([x, 0.1, 0.0], [x, 0.7, -0.46], 0.07, colour)
            .bar([x, 0.1, 0.0], [x, 0.7, 0.46], 0.07, colour)
            .bar([x, 0.1, -0.475], [x, 0.7, -0.475], 0.05, colour)
            .bar([x, 0.1, 0.475], [x, 0.7, 0.475], 0.05, colour)
    };
    truss(-0.54).and(truss(0.54)).block([-0.5, -0.14, -0.5], [0.5, 0.0, 0.5], MASONRY)
}

pub(super) fn road_piece(piece: &str) -> Option<Sculpt> {
    let straight = || bare_road(Line::Straight, WHOLE);
    Some(match piece {
        "end" => (bare_road(Line::Straight, [0.2, 1.0]).and(dash(Line::Straight, [0.5, 0.75]))).block(
            [-0.5, 0.0, -0.4],
            [0.5, 0.1, -0.3],
            KERB,
        ),
        "straight" => road(Line::Straight),
        "corner" => road(Line::Corner),
        "tee" => road(Line::Straight).turned(1).and(bare_road(Line::Straight, [0.5, 1.0])),
        "cross" => straight().and(straight().turned(1)),
        "ramp" => road(Line::Straight).ramped(0.5, MASONRY),
        "bridge" => road(Line::Straight).and(bridge(rgb(0xD23B2A))),
        _ => return None,
    })
}

pub(super) fn rail_piece(piece: &str) -> Option<Sculpt> {
    Some(match piece {
        "end" => rail(Line::Straight).block([-0.32, 0.0, -0.4], [0.32, 0.4, -0.25], rgb(0xC0392B)),
        "straight" => rail(Line::Straight),
        "corner" => rail(Line::Corner),
        "tee" => (rail(Line::Straight).turned(1))
            .and(rails(Line::Corner, WHOLE, 0.15))
            .and(rails(Line::Corner, WHOLE, 0.15).turned(-1)),
        "cross" => rail(Line::Straight).and(rail(Line::Straight).turned(1)),
        "ramp" => rail(Line::Straight).ramped(0.47, BALLAST),
        "bridge" => rail(Line::Straight).and(bridge(rgb(0x2F4F62))),
        _ => return None,
    })
}

pub(super) fn crossing() -> Sculpt {
    let barrier = (0..4).fold(Sculpt::default(), |sculpt, i| {
        let (y, colour) = (i as f32 * 0.24, [rgb(0xFFFFFF), rgb(0xD23B2A)][i % 2]);
        sculpt.block([0.42, y, 0.42], [0.5, y + 0.24, 0.5], colour)
    });
    bare_road(Line::Straight, WHOLE)
        .and(rails(Line::Straight, WHOLE, 0.11).turned(1))
        .and(barrier.clone().turned(2))
        .and(barrier)
}

pub(super) fn pier() -> Sculpt {
    Sculpt::default().block([-0.4, 0.0, -0.22], [0.4, 1.0, 0.22], MASONRY)
}

/// A cube of ground with a channel that opens to +Z and to those of -X, +X and -Z that are asked for.
fn river(left: bool, right: bool, back: bool) -> Sculpt {
    let wet = [[false, back, false], [left, true, right], [false, true, false]];
    let cuts = [-0.5, -0.38, 0.38, 0.5];
    let mut sculpt = Sculpt::default().block([-0.5, 0.0, -0.5], [0.5, 0.3, 0.5], SAND);
    for (z, x) in (0..3).flat_map(|z| (0..3).map(move |x| (z, x))) {
        let (x0, x1, z0, z1) = (cuts[x], cuts[x + 1], cuts[z], cuts[z + 1]);
        sculpt = if wet[z][x] {
            sculpt.polygon(&[[x0, 0.85, z0], [x0, 0.85, z1], [x1, 0.85, z1], [x1, 0.85, z0]], WATER)
        } else {
            sculpt.block([x0, 0.3, z0], [x1, 0.9, z1], DIRT).block([x0, 0.9, z0], [x1, 1.0, z1], GRASS)
        };
    }
    sculpt
}

pub(super) fn river_piece(piece: &str) -> Option<Sculpt> {
    Some(match piece {
        "end" => river(false, false, false),
        "straight" => river(false, false, true),
        "corner" => river(false, true, false),
        "tee" => river(true, true, false),
        "cross" => river(true, true, true),
        "fall" => river(false, false, true).block([-0.38, -0.2, -0.6], [0.38, 0.86, -0.48], rgb(0xD8F0F8)),
        _ => return None,
    })
}

pub(super) fn paving(piece: &str) -> Option<Sculpt> {
    let slab = Sculpt::default().block([-0.5, 0.0, -0.5], [0.5, 0.05, 0.5], rgb(0x9A9182));
    let slab = slab.block([-0.47, 0.0, -0.47], [0.47, 0.065, 0.47], PAVING);
    let kerb = |length: f32| Sculpt::default().block([-0.5, 0.0, -0.5], [length - 0.5, 0.13, -0.38], KERB);
    Some(match piece {
        "" => slab,
        "edge" => slab.and(kerb(1.0)),
        "corner" => slab.and(kerb(1.0)).and(kerb(1.0).turned(1)),
        "inner" => slab.and(kerb(0.12)),
        "ramp" => slab.ramped(0.5, MASONRY),
        _ => return None,
    })
}
