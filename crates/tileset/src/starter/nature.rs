//! Models of trees, rocks, flowers and slopes. Each of the first three comes in three appearances.

use super::colours::GRASS;
use super::sculpt::{Colour, Sculpt, rgb};

const BARK: Colour = rgb(0x6B4A30);

fn pine(look: usize) -> Sculpt {
    let needles = [rgb(0x246645), rgb(0x2D7548), rgb(0x1F5A44)][look];
    let tier = |sculpt: Sculpt, i: usize| {
        let i = i as f32;
        sculpt.cone([0.0, 0.55 + 0.6 * i, 0.0], 1.25 - 0.05 * i, [0.92 - 0.17 * i, 0.0], 8, needles)
    };
    (0..4)
        .fold(Sculpt::default().cone([0.0; 3], 0.7, [0.15, 0.12], 5, BARK), tier)
        .scaled([1.0, 0.8, 1.15][look])
}

fn oak(look: usize) -> Sculpt {
    let leaves = [rgb(0x4C8C30), rgb(0x3F7A32), rgb(0x8F9A30)][look];
    Sculpt::default()
        .cone([0.0; 3], 1.4, [0.19, 0.12], 5, BARK)
        .blob([0.0, 1.95, 0.0], [0.85, 0.78, 0.85], leaves)
        .blob([0.5, 1.45, 0.25], [0.56, 0.5, 0.56], leaves)
        .blob([-0.42, 1.5, -0.35], [0.58, 0.5, 0.58], leaves)
        .scaled([1.05, 0.9, 0.95][look])
}

fn birch(look: usize) -> Sculpt {
    let leaves = [rgb(0x9CC042), rgb(0x84B43E), rgb(0xE3A92E)][look];
    Sculpt::default()
        .cone([0.0; 3], 1.5, [0.1, 0.07], 5, rgb(0xEEEADF))
        .blob([0.0, 2.05, 0.0], [0.6, 1.05, 0.6], leaves)
        .blob([0.28, 1.5, -0.2], [0.42, 0.5, 0.42], leaves)
        .scaled([1.0, 0.85, 1.05][look])
}

pub(super) fn tree(species: &str, look: usize) -> Option<Sculpt> {
    Some(match species {
        "pine" => pine(look),
        "oak" => oak(look),
        "birch" => birch(look),
        _ => return None,
    })
}

pub(super) fn rock(size: &str, look: usize) -> Option<Sculpt> {
    let (grey, shift) = ([rgb(0x969698), rgb(0xA5A098), rgb(0x888C90)][look], look as f32 * 0.04);
    let rock = Sculpt::default().blob([shift, 0.2, 0.0], [0.5, 0.42, 0.42], grey).blob(
        [0.3, 0.08, 0.3 - shift],
        [0.24; 3],
        grey,
    );
    match size {
        "large" => Some(rock),
        "small" => Some(rock.scaled(0.5)),
        _ => None,
    }
}

pub(super) fn flower(colour: &str, look: usize) -> Option<Sculpt> {
    let petals = match colour {
        "red" => rgb(0xE84038),
        "yellow" => rgb(0xFFD435),
        "white" => rgb(0xFAF8F0),
        _ => return None,
    };
    Some((0..3 + look).fold(Sculpt::default(), |sculpt, i| {
        let (x, z) = (i as f32 * 2.4 + look as f32).sin_cos();
        let (spread, height) = (0.14 + 0.055 * i as f32, 0.2 + 0.06 * (i % 3) as f32);
        (sculpt.cone([x * spread, 0.0, z * spread], height, [0.025; 2], 3, rgb(0x3E7E2C))).cone(
            [x * spread, height, z * spread],
            0.07,
            [0.04, 0.1],
            5,
            petals,
        )
    }))
}

pub(super) fn slope(piece: &str) -> Option<Sculpt> {
    let wedge = Sculpt::default().ramped(0.5, GRASS);
    let foot = [[-0.5, 0.0, -0.5], [-0.5, 0.0, 0.5], [0.5, 0.0, 0.5], [0.5, 0.0, -0.5]];
    Some(match piece {
        "" => wedge,
        "inner" => wedge.clone().and(wedge.turned(1)),
        "outer" => Sculpt::default().loft(&foot, &[[0.5, 1.0, 0.5]; 4], GRASS),
        _ => return None,
    })
}
