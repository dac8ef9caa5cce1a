//! A fast road, whose curves, ramps and bridges take several cells.

use super::model_kind;
use super::paths::{ASPHALT, KERB, MASONRY};
use super::sculpt::{Colour, Sculpt, rgb};
use std::f32::consts::{FRAC_PI_2, PI};
use tilecraft_grid::{Collision, Kind};

const WHITE: Colour = rgb(0xF4F4F0);
const YELLOW: Colour = rgb(0xF2C230);
const STEEL: Colour = rgb(0x3E7FA6);

pub(super) fn kinds() -> impl Iterator<Item = Kind> {
    let pieces = [
        ("straight", [1, 1, 1]),
        ("join", [1, 1, 1]),
        ("corner", [1, 1, 1]),
        ("corner.2", [2, 1, 2]),
        ("corner.3", [3, 1, 3]),
        ("ramp", [1, 1, 2]),
        ("bridge", [1, 1, 1]),
        ("bridge.3", [1, 1, 3]),
    ];
    pieces.into_iter().map(|(piece, footprint)| {
        let kind = model_kind(&format!("highway.{piece}"), 1).with_tags(["road"]);
        let kind = kind.with_tags(piece.starts_with("bridge").then_some("bridge"));
        kind.with_footprint(footprint).with_collision(Collision::Mesh)
    })
}

/// The road from `z0` to `z1`, with its lines or without.
fn surface([z0, z1]: [f32; 2], has_lines: bool) -> Sculpt {
    let lines = [(-0.37, WHITE), (-0.035, YELLOW), (0.035, YELLOW), (0.37, WHITE)];
    let bare = Sculpt::default().block([-0.5, 0.0, z0], [0.5, 0.05, z1], KERB).block(
        [-0.41, 0.0, z0],
        [0.41, 0.065, z1],
        ASPHALT,
    );
    let line = |road: Sculpt, (x, colour): (f32, Colour)| {
        road.block([x - 0.016, 0.0, z0], [x + 0.016, 0.07, z1], colour)
    };
    lines.into_iter().filter(|_| has_lines).fold(bare, line)
}

/// A quarter circle that fills a footprint of `size`.
fn curve(size: u8) -> Sculpt {
    let (parts, middle) = (4 + 2 * size, f32::from(size) - 0.5);
    let bend = |[x, y, z]: [f32; 3]| {
        let (sin, cos) = (z * FRAC_PI_2).sin_cos();
        [middle - (middle - x) * sin, y, middle - (middle - x) * cos]
    };
    let part = |i: u8| surface([i, i + 1].map(|i| f32::from(i) / f32::from(parts)), true).warped(bend);
    (0..parts).map(part).fold(Sculpt::default(), Sculpt::and)
}

/// The road on girders, from -0.5 to `end`.
fn deck(end: f32) -> Sculpt {
    let girder = |x: f32| Sculpt::default().block([x - 0.06, -0.24, -0.5], [x + 0.06, 0.2, end], STEEL);
    surface([-0.5, end], true).and(girder(-0.54)).and(girder(0.54)).block(
        [-0.5, -0.14, -0.5],
        [0.5, 0.0, end],
        MASONRY,
    )
}

/// An arch over three cells, with the cables that hold the deck.
fn arch(x: f32) -> Sculpt {
    let point = |i: u8| [x, 1.2 * (f32::from(i) / 8.0 * PI).sin(), -0.5 + 3.0 * f32::from(i) / 8.0];
    let bow = (0..8).fold(Sculpt::default(), |arch, i| arch.bar(point(i), point(i + 1), 0.1, STEEL));
    (1..8).map(point).fold(bow, |arch, top| arch.bar([x, 0.0, top[2]], top, 0.03, WHITE))
}

pub(super) fn model(name: &str) -> Option<Sculpt> {
    Some(match name.strip_prefix("highway.")? {
        "straight" => surface([-0.5, 0.5], true),
        "join" => (0..5).fold(surface([-0.5, -0.1], true).and(surface([-0.1, 0.5], false)), |road, i| {
            let x = -0.37 + 0.16 * i as f32;
            road.block([x, 0.0, 0.0], [x + 0.1, 0.07, 0.36], WHITE)
        }),
        "corner" => curve(1),
        "corner.2" => curve(2),
        "corner.3" => curve(3),
        "ramp" => surface([-0.5, 0.5], true).ramped(0.5, MASONRY).warped(|[x, y, z]| [x, y, 2.0 * z + 0.5]),
        "bridge" => deck(0.5),
        "bridge.3" => deck(2.5).and(arch(-0.54)).and(arch(0.54)),
        _ => return None,
    })
}
