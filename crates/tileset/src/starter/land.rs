//! The cliffs of a plateau. Each comes in three appearances, as a top piece with turf and as one to stack beneath.

use super::colours::{GRASS, GRASS_SIDE};
use super::model_kind;
use super::sculpt::{Colour, Point, Sculpt, rgb};
use std::f32::consts::FRAC_1_SQRT_2;
use tilecraft_grid::{Collision, Kind};

const ROCK: [Colour; 3] = [rgb(0x9A948A), rgb(0x8D8880), rgb(0xA39C90)];

pub(super) fn kinds() -> Vec<Kind> {
    let names = ["edge", "outer", "inner", "diagonal"].into_iter();
    let kind = |name: String| model_kind(&name, 3).with_tags(["cliff"]).with_collision(Collision::Mesh);
    names.flat_map(|piece| [format!("plateau.{piece}"), format!("plateau.{piece}.below")]).map(kind).collect()
}

/// A point of a cliff's line as `[x, z]`, and the way that leads out from the land there.
type Station = [[f32; 2]; 2];

/// From -1 to 1, with no pattern that the eye finds.
fn wobble(station: usize, ring: usize, look: usize) -> f32 {
    ((station * 37 + ring * 71 + look * 113) as f32 * 1.7 + (station * ring) as f32 * 2.3).sin()
}

/// The land behind `line`, which `behind` closes anticlockwise as seen from above. The line's ends have one
/// profile in every piece, and the lowest ring is the highest of a piece beneath, so that all of them join.
fn cliff(line: &[Station], behind: &[[f32; 2]], is_top: bool, look: usize) -> Sculpt {
    // Height, how far out, and how rough.
    let rings: &[[f32; 3]] = if is_top {
        &[
            [0.0, 0.0, 0.0],
            [0.36, 0.07, 0.1],
            [0.74, -0.05, 0.06],
            [0.8, 0.07, 0.05],
            [0.94, 0.08, 0.05],
            [1.0, 0.0, 0.05],
        ]
    } else {
        &[[0.0, 0.0, 0.0], [0.3, 0.1, 0.11], [0.68, 0.04, 0.11], [1.0, 0.0, 0.0]]
    };
    let ring = |place: usize| -> Vec<Point> {
        let [y, out, rough] = rings[place];
        let point = |(i, &[[x, z], [nx, nz]]): (usize, &Station)| {
            let rough = if i == 0 || i + 1 == line.len() { 0.0 } else { rough };
            let out = out + rough * wobble(i, place.min(3), look);
            let lift = if y < 0.9 { rough * wobble(i + 5, place.min(2), look) } else { 0.0 };
            [x + nx * out, y + lift, z + nz * out]
        };
        line.iter().enumerate().map(point).chain(behind.iter().map(|&[x, z]| [x, y, z])).collect()
    };
    let mut sculpt = Sculpt::default();
    for place in 1..rings.len() {
        let (low, high) = (ring(place - 1), ring(place));
        for i in 0..low.len() {
            let j = (i + 1) % low.len();
            let colour = |half: usize| match place {
                5 => GRASS,
                3 | 4 if is_top => GRASS_SIDE,
                _ => ROCK[(i + place * 2 + half * look) % 3],
            };
            sculpt = sculpt
                .polygon(&[low[i], low[j], high[j]], colour(0))
                .polygon(&[low[i], high[j], high[i]], colour(1));
        }
    }
    // Every shape can be seen whole from the corner at +X +Z, so the caps are fans from there.
    let (bottom, top) = (ring(0), ring(rings.len() - 1));
    for i in 0..top.len() {
        let j = (i + 1) % top.len();
        sculpt = sculpt.polygon(&[[0.5, 1.0, 0.5], top[i], top[j]], if is_top { GRASS } else { ROCK[0] });
        sculpt = sculpt.polygon(&[[0.5, 0.0, 0.5], bottom[j], bottom[i]], ROCK[1]);
    }
    sculpt
}

pub(super) fn plateau(name: &str, look: usize) -> Option<Sculpt> {
    let (piece, is_top) = name.strip_suffix(".below").map_or((name, true), |piece| (piece, false));
    let (north, west, across) = ([0.0, -1.0], [-1.0, 0.0], [-FRAC_1_SQRT_2; 2]);
    let outer = |look| {
        let line = [[[0.5, 0.0], north], [[0.29, 0.09], across], [[0.09, 0.29], across], [[0.0, 0.5], west]];
        cliff(&line, &[[0.5, 0.5]], is_top, look)
    };
    Some(match piece {
        "edge" => {
            let line = [0.5, 0.18, -0.15, -0.5].map(|x| [[x, 0.0], north]);
            cliff(&line, &[[-0.5, 0.5], [0.5, 0.5]], is_top, look)
        }
        "outer" => outer(look),
        "inner" => {
            let line = [
                [[0.0, -0.5], west],
                [[-0.08, -0.28], across],
                [[-0.28, -0.08], across],
                [[-0.5, 0.0], north],
            ];
            cliff(&line, &[[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]], is_top, look)
        }
        "diagonal" => outer(look).and(outer(look + 1).turned(2)),
        _ => return None,
    })
}
