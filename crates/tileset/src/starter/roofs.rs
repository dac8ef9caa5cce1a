//! Models of a tiled roof that rises one cell in one. The tiles repeat from cell to cell, so the eaves of an
//! upper piece lie exactly on the piece below.

use super::buildings::PLASTER;
use super::masonry::{BEAM, plate};
use super::sculpt::{Colour, Point, Sculpt, rgb};

pub(super) const TILES: [Colour; 4] = [rgb(0xBC6647), rgb(0xB05C41), rgb(0xC5734F), rgb(0xB66A50)];
const CAP: Colour = rgb(0x94492F);
const ROWS: i32 = 6;
const ACROSS: i32 = 4;
/// How far the roof reaches over its walls: one row.
const EAVES: f32 = 1.0 / ROWS as f32;
const EDGE: f32 = 0.5 + EAVES;
/// How far the tiles lie above the top of the wall, and how thick each is.
const LIFT: f32 = 0.09;
const LAP: f32 = 0.04;

/// The points `[x, z]` where `a * x + b * z <= c`.
type Half = [f32; 3];

fn clipped([x0, x1]: [f32; 2], [z0, z1]: [f32; 2], halves: &[Half]) -> Vec<[f32; 2]> {
    halves.iter().fold(vec![[x0, z0], [x0, z1], [x1, z1], [x1, z0]], |outline, [a, b, c]| {
        let (over, mut kept) = (|[x, z]: [f32; 2]| a * x + b * z - c, Vec::new());
        for (i, &from) in outline.iter().enumerate() {
            let to = outline[(i + 1) % outline.len()];
            kept.extend((over(from) <= 1e-5).then_some(from));
            if over(from).min(over(to)) < -1e-5 && over(from).max(over(to)) > 1e-5 {
                let share = over(from) / (over(from) - over(to));
                kept.push([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share));
            }
        }
        kept
    })
}

/// The part inside `halves` of a plane of tiles that slopes down to -Z.
fn face(halves: &[Half]) -> Sculpt {
    let mut face = Sculpt::default();
    for (row, i) in (-1..ROWS).flat_map(|row| (-2..=ACROSS).map(move |i| (row, i))) {
        let (x, low) = ((i as f32 + (row & 1) as f32 / 2.0) / ACROSS as f32 - 0.5, row as f32 * EAVES - 0.5);
        let outline = clipped([x, x + 1.0 / ACROSS as f32], [low, low + EAVES], halves);
        if outline.len() < 3 {
            continue;
        }
        let (own_row, own_i) = (row.rem_euclid(ROWS), i.rem_euclid(ACROSS));
        let colour = TILES[(own_row * own_row + own_i * (own_row + 3) + own_i / 2) as usize % TILES.len()];
        let top = |&[x, z]: &[f32; 2]| [x, z + 0.5 + LIFT + LAP * (1.0 - (z - low) / EAVES), z];
        face = face.polygon(&Vec::from_iter(outline.iter().map(top)), colour);
        let front = outline.iter().filter(|point| point[1] < low + 1e-4).map(|point| point[0]);
        let (x0, x1) = (front.clone().fold(1.0, f32::min), front.fold(-1.0, f32::max));
        if x0 < x1 {
            let [y0, y1] = [if row < 0 { -0.05 } else { 0.0 }, LAP].map(|up| low + 0.5 + LIFT + up);
            face = face.polygon(&[[x0, y0, low], [x0, y1, low], [x1, y1, low], [x1, y0, low]], CAP);
        }
    }
    let boards = clipped([-EDGE, EDGE], [-EDGE, 0.5], halves);
    face.polygon(&Vec::from_iter(boards.iter().rev().map(|&[x, z]| [x, z + 0.45 + LIFT, z])), BEAM)
}

/// Ridge tiles between two points of the roof's plane.
fn cap(from: Point, to: Point) -> Sculpt {
    let (dx, dz) = (to[0] - from[0], to[2] - from[2]);
    let [x, z] = [dz, -dx].map(|part| part / dx.hypot(dz));
    let ring = |[a, y, b]: Point| {
        [(0.075, -0.03), (0.035, 0.075), (-0.035, 0.075), (-0.075, -0.03)]
            .map(|(out, up): (f32, f32)| [a + x * out, y + LIFT + up, b + z * out])
    };
    Sculpt::default().loft(&ring(from), &ring(to), CAP)
}

/// The piece that slopes down to some sides, each given as quarter turns from -Z.
fn pitched(eaves: &[i32]) -> Sculpt {
    eaves.iter().fold(Sculpt::default(), |piece, side| {
        let [left, far, right] = [1, 2, 3].map(|turn| eaves.contains(&((side + turn) % 4)));
        let top = if far { 0.0 } else { 0.5 };
        let mut own = face(&[
            if left { [-1.0, 1.0, 0.0] } else { [-1.0, 0.0, 0.5] },
            if right { [1.0, 1.0, 0.0] } else { [1.0, 0.0, 0.5] },
            [0.0, 1.0, top],
        ]);
        if left {
            let end = if right { 0.0 } else { top };
            own = own.and(cap([-EDGE, -EAVES, -EDGE], [end, end + 0.5, end]));
        }
        if far && !left {
            own = own.and(cap([-0.5, 0.5, 0.0], [0.0, 0.5, 0.0]));
        }
        piece.and(own.turned(*side))
    })
}

fn valley() -> Sculpt {
    let half = |side: f32| face(&[[side, -1.0, 0.0], [-side, 0.0, 0.5], [0.0, -1.0, 0.5]]);
    half(1.0).and(half(-1.0).turned(1))
}

/// The tiles and the barge board that overhang a gable. They rise from -X or from +X, as far as `top`.
fn verge(is_from_right: bool, top: f32) -> Sculpt {
    let out = if is_from_right { -1.0 } else { 1.0 };
    let tiles = face(&[[out, 0.0, EDGE], [-out, 0.0, -0.5], [0.0, 1.0, top]]);
    let board = |x: f32| {
        let [low, high] = [-EDGE - 0.01, top].map(|z| [z + 0.5 + LIFT, z]);
        [
            [x, low[0] - 0.09, low[1]],
            [x, low[0] + 0.06, low[1]],
            [x, high[0] + 0.06, high[1]],
            [x, high[0] - 0.09, high[1]],
        ]
    };
    tiles.loft(&board(out * EDGE - 0.025), &board(out * EDGE + 0.025), BEAM).turned(if is_from_right {
        3
    } else {
        1
    })
}

fn gable(outline: &[[f32; 2]], post: [f32; 3]) -> Sculpt {
    let wall = plate(Sculpt::default(), outline, [-0.56, -0.44], PLASTER);
    let wall = plate(wall, &[[-0.5, 0.0], [0.5, 0.0], [0.5, 0.07], [-0.5, 0.07]], [-0.605, -0.422], BEAM);
    wall.block([post[0], 0.07, -0.578], [post[1], post[2], -0.422], BEAM)
}

fn chimney() -> Sculpt {
    let square = |all: Sculpt, [low, high]: [f32; 2], half: f32, colour| {
        all.block([-half, low, -half], [half, high, half], rgb(colour))
    };
    let stack = square(square(Sculpt::default(), [0.3, 1.25], 0.16, 0xA9A092), [1.25, 1.33], 0.2, 0xD3CAB8);
    stack.cone([0.0, 1.33, 0.0], 0.17, [0.085, 0.07], 8, TILES[2]).cone(
        [0.0, 1.5, 0.0],
        0.003,
        [0.05, 0.05],
        8,
        rgb(0x24201E),
    )
}

pub(super) fn model(name: &str) -> Option<Sculpt> {
    let slab = |height: f32, half: f32, colour| {
        Sculpt::default().block([-half, 0.0, -half], [half, height, half], rgb(colour))
    };
    Some(match name {
        "roof.slope" => pitched(&[0]),
        "roof.hip" => pitched(&[0, 1]),
        "roof.valley" => valley(),
        "roof.ridge" => pitched(&[1, 3]),
        "roof.ridge.end" => pitched(&[0, 1, 3]),
        "roof.peak" => pitched(&[0, 1, 2, 3]),
        "roof.flat" => slab(LIFT, 0.5, 0x6F747C).and(slab(LIFT + 0.015, 0.47, 0x858B94)),
        "roof.deck" => slab(0.03, 0.5, 0x7A756C).and(slab(0.04, 0.48, 0xA39C90)),
        "gable.slope" => gable(&[[-0.5, 0.0], [0.5, 0.0], [0.5, 1.05], [-0.5, 0.05]], [0.465, 0.5, 1.0])
            .and(verge(false, 0.5)),
        "gable.peak" => {
            gable(&[[-0.5, 0.0], [0.5, 0.0], [0.5, 0.05], [0.0, 0.55], [-0.5, 0.05]], [-0.035, 0.035, 0.5])
                .and(verge(false, 0.0))
                .and(verge(true, 0.0))
                .and(cap([0.0, 0.5, -EDGE], [0.0, 0.5, -0.5]))
        }
        "chimney" => chimney(),
        _ => return None,
    })
}
