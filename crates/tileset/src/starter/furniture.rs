//! Models of what stands in rooms and hangs on their walls. Each has its back to the wall at -Z.

use super::buildings::WOOD;
use super::masonry::{BEAM, plate};
use super::sculpt::{Colour, Sculpt, rgb};

const IRON: Colour = rgb(0x45484F);
const CLOTH: Colour = rgb(0xA82F35);
const GOLD: Colour = rgb(0xE0B23C);
const LINEN: Colour = rgb(0xF0EADA);

/// A board on four legs, between two corners `[x, z]`.
fn on_legs([x0, z0]: [f32; 2], [x1, z1]: [f32; 2], height: f32) -> Sculpt {
    let board = Sculpt::default().block([x0, height - 0.035, z0], [x1, height, z1], WOOD);
    let legs = [x0 + 0.02, x1 - 0.06].into_iter().flat_map(|x| [z0 + 0.02, z1 - 0.06].map(|z| [x, z]));
    legs.fold(board, |all, [x, z]| all.block([x, 0.0, z], [x + 0.04, height - 0.035, z + 0.04], BEAM))
}

fn table() -> Sculpt {
    (on_legs([-0.3, -0.38], [0.3, -0.02], 0.36).and(on_legs([-0.25, 0.04], [0.25, 0.18], 0.22)))
        .cone([-0.1, 0.36, -0.18], 0.015, [0.07, 0.09], 10, LINEN)
        .cone([0.14, 0.36, -0.24], 0.12, [0.05, 0.03], 8, rgb(0xB3503A))
}

fn bed() -> Sculpt {
    on_legs([-0.42, -0.4], [0.42, 0.02], 0.16)
        .block([-0.44, 0.0, -0.4], [-0.4, 0.38, 0.02], BEAM)
        .block([-0.4, 0.16, -0.38], [0.4, 0.22, 0.0], LINEN)
        .block([-0.38, 0.22, -0.32], [-0.22, 0.27, -0.06], LINEN)
        .block([-0.16, 0.14, -0.405], [0.41, 0.24, 0.025], CLOTH)
}

fn torch() -> Sculpt {
    (Sculpt::default().block([-0.035, 0.42, -0.44], [0.035, 0.58, -0.405], IRON))
        .bar([0.0, 0.46, -0.41], [0.0, 0.68, -0.32], 0.03, BEAM)
        .cone([0.0, 0.66, -0.32], 0.05, [0.025, 0.05], 6, IRON)
        .cone([0.0, 0.71, -0.32], 0.16, [0.048, 0.0], 6, rgb(0xFF8A1F))
        .cone([0.012, 0.71, -0.295], 0.1, [0.032, 0.0], 5, rgb(0xFFD24A))
}

fn banner() -> Sculpt {
    let cloth = [[-0.17, 0.26], [0.0, 0.12], [0.17, 0.26], [0.17, 0.9], [-0.17, 0.9]];
    let badge = [[0.0, 0.42], [0.1, 0.57], [0.0, 0.72], [-0.1, 0.57]];
    plate(plate(Sculpt::default(), &cloth, [-0.41, -0.395], CLOTH), &badge, [-0.4, -0.39], GOLD).block(
        [-0.22, 0.88, -0.42],
        [0.22, 0.92, -0.38],
        BEAM,
    )
}

fn tomb() -> Sculpt {
    (Sculpt::default().block([-0.22, 0.0, -0.4], [0.22, 0.1, 0.4], rgb(0x8F8E8C)))
        .block([-0.18, 0.1, -0.36], [0.18, 0.3, 0.36], rgb(0xB0A99C))
        .block([-0.21, 0.3, -0.39], [0.21, 0.36, 0.39], rgb(0xCFC5B2))
        .block([-0.025, 0.36, -0.28], [0.025, 0.375, 0.28], GOLD)
        .block([-0.11, 0.36, -0.15], [0.11, 0.376, -0.1], GOLD)
}

pub(super) fn model(name: &str) -> Option<Sculpt> {
    Some(match name {
        "table" => table(),
        "bed" => bed(),
        "torch" => torch(),
        "banner" => banner(),
        "tomb" => tomb(),
        _ => return None,
    })
}
