//! Models of stone and timber walls. Each stands on the -Z side of its cell, with the outdoors behind it.

use super::buildings::{BRICK, PLASTER, WOOD};
use super::sculpt::{Colour, Sculpt, rgb};

pub(super) const BEAM: Colour = rgb(0x5B3A24);
const GLASS: Colour = [0x5E, 0x8C, 0xA8, 0xFF];
const SHUTTER: Colour = rgb(0x3F6F5A);
const DRESSED: Colour = rgb(0xD3CAB8);
const STONES: [Colour; 5] = [rgb(0xBDB19E), rgb(0xA9A092), rgb(0xC6BBA7), rgb(0xB0A490), rgb(0x9F988D)];

/// The two faces of a wall.
const CORE: [f32; 2] = [-0.56, -0.44];
/// Those of the timbers and stones that stand out from it.
const PROUD: [f32; 2] = [-0.578, -0.422];

/// A rectangle on a wall: its ends along X, and its bottom and top.
type Panel = [[f32; 2]; 2];
const WHOLE: Panel = [[-0.5, 0.5], [0.0, 1.0]];
const WINDOW: Panel = [[-0.17, 0.17], [0.4, 0.8]];
const DOOR: Panel = [[-0.28, 0.28], [0.0, 0.82]];

fn panel(sculpt: Sculpt, [[x0, x1], [y0, y1]]: Panel, [z0, z1]: [f32; 2], colour: Colour) -> Sculpt {
    sculpt.block([x0, y0, z0], [x1, y1, z1], colour)
}

/// A plate with an outline of `[x, y]` that is anticlockwise seen from +Z.
pub(super) fn plate(sculpt: Sculpt, outline: &[[f32; 2]], [z0, z1]: [f32; 2], colour: Colour) -> Sculpt {
    let at = |z: f32| Vec::from_iter(outline.iter().map(|&[x, y]| [x, y, z]));
    sculpt.loft(&at(z0), &at(z1), colour)
}

/// What is left of a panel around a hole.
fn around([[x0, x1], [y0, y1]]: Panel, hole: Option<Panel>) -> Vec<Panel> {
    let Some([[a, b], [c, d]]) = hole else { return vec![[[x0, x1], [y0, y1]]] };
    let middle = [x0.max(a), x1.min(b)];
    let parts = [
        [[x0, x1.min(a)], [y0, y1]],
        [[x0.max(b), x1], [y0, y1]],
        [middle, [y0, y1.min(c)]],
        [middle, [y0.max(d), y1]],
    ];
    parts.into_iter().filter(|[x, y]| x[1] - x[0] > 0.02 && y[1] - y[0] > 0.02).collect()
}

fn core(hole: Option<Panel>, colour: Colour) -> Sculpt {
    around(WHOLE, hole).into_iter().fold(Sculpt::default(), |wall, part| panel(wall, part, CORE, colour))
}

/// Four courses. The stones that reach over a border have the colour of their other half.
fn courses(hole: Option<Panel>, look: usize, depth: [f32; 2]) -> Sculpt {
    let mut stones = Sculpt::default();
    for (row, i) in (0..4).flat_map(|row| (0..2 + row % 2).map(move |i| (row, i))) {
        let (x, y) = (i as f32 * 0.5 - 0.5 - (row % 2) as f32 * 0.25, row as f32 / 4.0);
        let is_cut = row % 2 == 1 && i != 1;
        let colour = STONES[if is_cut { row } else { (row * 3 + i * 2 + look * (row + 1)) % STONES.len() }];
        let stone = [[(x + 0.01).max(-0.5), (x + 0.49).min(0.5)], [y + 0.01, y + 0.24]];
        stones = around(stone, hole).into_iter().fold(stones, |all, part| panel(all, part, depth, colour));
    }
    stones
}

fn stone(hole: Option<Panel>, look: usize) -> Sculpt {
    core(hole, BRICK).and(courses(hole, look, PROUD))
}

/// Glass, glazing bars, a sill and open shutters.
fn window() -> Sculpt {
    let [[x0, x1], [y0, y1]] = WINDOW;
    let frame = around([[x0 - 0.03, x1 + 0.03], [y0 - 0.03, y1 + 0.03]], Some(WINDOW));
    let bars = [[[-0.012, 0.012], [y0, y1]], [[x0, x1], [0.6, 0.624]]];
    let mut window = panel(Sculpt::default(), WINDOW, [-0.53, -0.47], GLASS);
    window = frame.into_iter().fold(window, |all, part| panel(all, part, [-0.59, -0.41], BEAM));
    window = bars.into_iter().fold(window, |all, part| panel(all, part, [-0.545, -0.455], PLASTER));
    for shutter in [[x0 - 0.18, x0 - 0.03], [x1 + 0.03, x1 + 0.18]] {
        window = panel(window, [shutter, [y0 - 0.01, y1 + 0.01]], [-0.605, -0.56], SHUTTER);
    }
    panel(window, [[x0 - 0.06, x1 + 0.06], [y0 - 0.06, y0 - 0.02]], [-0.63, -0.5], WOOD)
}

fn flower_box() -> Sculpt {
    let bloom = |all: Sculpt, (i, colour): (u8, u32)| {
        all.blob([f32::from(i) * 0.1 - 0.15, 0.38, -0.65], [0.055, 0.045, 0.045], rgb(colour))
    };
    let trough = Sculpt::default().block([-0.21, 0.27, -0.69], [0.21, 0.35, -0.57], WOOD);
    (0..).zip([0xD8453C, 0x5C9140, 0xF0C040, 0xD8453C]).fold(trough, bloom)
}

/// Plaster between a sill, a plate and two half posts.
fn framed(hole: Option<Panel>) -> Sculpt {
    let timbers = [[[-0.5, -0.465], [0.1, 0.94]], [[0.465, 0.5], [0.1, 0.94]], [[-0.5, 0.5], [0.94, 1.0]]];
    let wall = panel(core(hole, PLASTER), [[-0.5, 0.5], [0.0, 0.1]], [-0.605, -0.422], BEAM);
    timbers.into_iter().fold(wall, |wall, timber| panel(wall, timber, PROUD, BEAM))
}

fn timber(look: usize) -> Sculpt {
    let brace = |wall, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2]| {
        let outline = [[x0 - 0.035, y0], [x0 + 0.035, y0], [x1 + 0.035, y1], [x1 - 0.035, y1]];
        plate(wall, &outline, [-0.574 + 0.002 * x0, -0.426 + 0.002 * x0], BEAM)
    };
    let (wall, tall) = (framed(None), [0.1, 0.94]);
    match look {
        0 => brace(brace(wall, [-0.43, 0.43], tall), [0.43, -0.43], tall),
        1 => brace(brace(brace(wall, [0.0, 0.0], tall), [-0.43, -0.03], tall), [0.43, 0.03], tall),
        _ => panel(brace(wall, [0.0, 0.0], tall), [[-0.47, 0.47], [0.48, 0.54]], PROUD, BEAM),
    }
}

/// Centred on the corner at -X and -Z.
fn post(sculpt: Sculpt, [low, high]: [f32; 2], half: f32, colour: Colour) -> Sculpt {
    sculpt.block([-0.5 - half, low, -0.5 - half], [-0.5 + half, high, -0.5 + half], colour)
}

fn quoins() -> Sculpt {
    (0..4u8).fold(Sculpt::default(), |all, row| {
        let (y, (half, colour)) =
            (f32::from(row) / 4.0, [(0.125, DRESSED), (0.1, STONES[2])][usize::from(row % 2)]);
        post(all, [y, y + 0.25], half, colour)
    })
}

/// A parapet on corbels, with one merlon.
fn battlement() -> Sculpt {
    let depth = [-0.67, -0.5];
    let mut wall = panel(Sculpt::default(), [[-0.5, 0.5], [-0.04, 0.26]], depth, STONES[0]);
    wall = panel(wall, [[-0.5, 0.5], [0.26, 0.3]], [-0.69, -0.48], DRESSED);
    wall = panel(wall, [[-0.26, 0.26], [0.3, 0.54]], depth, STONES[3]);
    wall = panel(wall, [[-0.28, 0.28], [0.54, 0.59]], [-0.69, -0.48], DRESSED);
    [-1.0, 0.0, 1.0].into_iter().fold(wall, |wall, i: f32| {
        panel(wall, [[i / 3.0 - 0.06, i / 3.0 + 0.06], [-0.16, -0.04]], [-0.65, -0.56], DRESSED)
    })
}

fn turret() -> Sculpt {
    let round =
        |all: Sculpt, y: f32, height, radii, colour| all.cone([-0.54, y, -0.54], height, radii, 10, colour);
    let corbelled = round(
        round(Sculpt::default(), -0.36, 0.28, [0.1, 0.27], DRESSED),
        -0.08,
        0.8,
        [0.26, 0.26],
        STONES[0],
    );
    round(round(corbelled, 0.72, 0.05, [0.3, 0.3], DRESSED), 0.77, 0.6, [0.33, 0.0], rgb(0x4E5E72))
}

/// Stones and a lintel for the plain wall of a `door`.
fn portal() -> Sculpt {
    let jambs = around([[-0.36, 0.36], [0.0, 0.93]], Some(DOOR));
    let stones = courses(Some(DOOR), 0, PROUD);
    jambs.into_iter().fold(stones, |all, part| panel(all, part, [-0.6, -0.41], DRESSED))
}

fn porch() -> Sculpt {
    let pitch = |x: f32| [[x, 0.86, -0.9], [x, 0.9, -0.9], [x, 1.08, -0.56], [x, 1.04, -0.56]];
    let canopy = portal().loft(&pitch(-0.44), &pitch(0.44), super::roofs::TILES[1]);
    [-0.38, 0.38].into_iter().fold(canopy, |all, x| all.bar([x, 0.62, -0.58], [x, 0.89, -0.83], 0.04, BEAM))
}

fn railing() -> Sculpt {
    let rail = panel(Sculpt::default(), [[-0.5, 0.5], [0.4, 0.44]], [-0.525, -0.475], WOOD);
    (0..5u8)
        .map(|i| f32::from(i) * 0.24 - 0.48)
        .fold(rail, |rail, x| panel(rail, [[x - 0.015, x + 0.015], [0.0, 0.4]], [-0.515, -0.485], BEAM))
}

pub(super) fn model(name: &str, look: usize) -> Option<Sculpt> {
    let (empty, slit) = (Sculpt::default(), [[-0.045, 0.045], [0.3, 0.78]]);
    Some(match name {
        "wall.stone" => stone(None, look),
        "wall.stone.window" => stone(Some(WINDOW), look).and(window()),
        "wall.stone.slit" => around([[-0.12, 0.12], [0.23, 0.86]], Some(slit))
            .into_iter()
            .fold(stone(Some(slit), look), |wall, part| panel(wall, part, [-0.592, -0.408], DRESSED)),
        "wall.timber" => timber(look),
        "wall.timber.window" if look == 0 => framed(Some(WINDOW)).and(window()).and(flower_box()),
        "wall.timber.window" => framed(Some(WINDOW)).and(window()),
        "post.stone" => quoins(),
        "post.timber" => post(empty, [0.0, 1.0], 0.105, BEAM),
        "foundation" => (0..4)
            .fold(empty.block([-0.6, 0.0, -0.6], [0.6, 0.998, 0.6], STONES[4]), |all, side| {
                all.and(courses(None, side as usize, [-0.618, -0.59]).turned(side))
            }),
        "battlement" => battlement(),
        "turret" => turret(),
        "portal" => portal(),
        "porch" => porch(),
        "railing" => railing(),
        _ => return None,
    })
}
