//! What stands along a street: lamps, benches, fences and houses. Each has its front toward +Z.

use super::sculpt::{Colour, Sculpt, rgb};
use super::{highway, model_kind, ramparts};
use tilecraft_grid::{Collision, Kind, Slot};

const IRON: Colour = rgb(0x2F3338);
const GLOW: Colour = rgb(0xFFE9A0);
const WOOD: Colour = rgb(0x8A5A34);
const BEAM: Colour = rgb(0x5A3C26);
const STONE: Colour = rgb(0xA9A195);
const GLASS: Colour = rgb(0x3C5870);

pub(super) fn kinds() -> Vec<Kind> {
    let mesh = |name, tag| model_kind(name, 1).with_tags([tag]).with_collision(Collision::Mesh);
    let house = |name, footprint| model_kind(name, 3).with_tags(["building"]).with_footprint(footprint);
    let mut kinds = vec![
        mesh("lamp", "furniture").with_slot(Slot::Prop),
        mesh("bench", "furniture").with_slot(Slot::Prop),
        mesh("fence", "fence").with_slot(Slot::WallZ),
        mesh("fence.gate", "fence").with_slot(Slot::WallZ).with_collision(Collision::None),
        house("house.cottage", [2, 1, 2]),
        house("house.hall", [3, 1, 2]),
    ];
    kinds.extend(ramparts::kinds().chain(highway::kinds()));
    kinds
}

pub(super) fn model(name: &str, look: usize) -> Option<Sculpt> {
    Some(match name {
        "lamp" => lamp(),
        "bench" => bench(),
        "fence" => fence(),
        "fence.gate" => fence_gate(),
        "house.cottage" => cottage(look),
        "house.hall" => hall(look),
        _ => return ramparts::model(name).or_else(|| highway::model(name)),
    })
}

fn lamp() -> Sculpt {
    let z = -0.45;
    Sculpt::default()
        .cone([0.0, 0.0, z], 0.22, [0.06, 0.035], 6, IRON)
        .cone([0.0, 0.2, z], 1.0, [0.028, 0.02], 6, IRON)
        .bar([0.0, 1.17, z], [0.0, 1.17, z + 0.3], 0.03, IRON)
        .bar([0.0, 1.0, z], [0.0, 1.17, z + 0.15], 0.02, IRON)
        .cone([0.0, 0.92, z + 0.26], 0.16, [0.05, 0.08], 6, GLOW)
        .cone([0.0, 1.08, z + 0.26], 0.08, [0.11, 0.02], 6, IRON)
}

fn bench() -> Sculpt {
    let leg = |x: f32| Sculpt::default().block([x - 0.02, 0.0, -0.08], [x + 0.02, 0.14, 0.08], IRON);
    (leg(-0.2).and(leg(0.2))).block([-0.26, 0.14, -0.09], [0.26, 0.17, 0.09], WOOD).block(
        [-0.26, 0.2, -0.11],
        [0.26, 0.32, -0.08],
        WOOD,
    )
}

fn post(x: f32, height: f32) -> Sculpt {
    Sculpt::default().block([x - 0.04, 0.0, -0.54], [x + 0.04, height, -0.46], BEAM)
}

fn fence() -> Sculpt {
    let rail = |fence: Sculpt, y: f32| fence.block([-0.5, y, -0.52], [0.5, y + 0.06, -0.48], WOOD);
    [0.14, 0.32].into_iter().fold(post(-0.5, 0.46).and(post(0.0, 0.42)).and(post(0.5, 0.46)), rail)
}

fn fence_gate() -> Sculpt {
    post(-0.5, 1.2).and(post(0.5, 1.2)).block([-0.62, 1.08, -0.53], [0.62, 1.16, -0.47], WOOD)
}

/// Walls from `low` to `high` under a roof whose ridge runs along X.
fn gabled(
    [x0, z0]: [f32; 2],
    [x1, z1]: [f32; 2],
    [low, high]: [f32; 2],
    rise: f32,
    [wall, roof]: [Colour; 2],
) -> Sculpt {
    let (middle, eave) = (f32::midpoint(z0, z1), 0.14);
    let gable = |x: f32| [[x, high, z1], [x, high, z0], [x, high + rise, middle]];
    let drop = high - eave * rise / (middle - z0);
    let ridge = |x: f32| {
        let (back, front, top) = (z0 - eave, z1 + eave, high + rise);
        [
            [[x, drop, back], [x, drop + 0.11, back], [x, top + 0.11, middle], [x, top, middle]],
            [[x, top, middle], [x, top + 0.11, middle], [x, drop + 0.11, front], [x, drop, front]],
        ]
    };
    let shell =
        Sculpt::default().block([x0, low, z0], [x1, high, z1], wall).loft(&gable(x0), &gable(x1), wall);
    ridge(x0 - 0.1)
        .iter()
        .zip(&ridge(x1 + 0.1))
        .fold(shell, |house, (left, right)| house.loft(left, right, roof))
}

/// Through the whole house, so that it shows at the front and at the back.
fn window(x: f32, y: f32, [back, front]: [f32; 2]) -> Sculpt {
    Sculpt::default()
        .block([x - 0.19, y - 0.04, back - 0.015], [x + 0.19, y + 0.38, front + 0.015], BEAM)
        .block([x - 0.15, y, back - 0.025], [x + 0.15, y + 0.34, front + 0.025], GLASS)
}

fn door(x: f32, front: f32) -> Sculpt {
    Sculpt::default()
        .block([x - 0.22, 0.0, front], [x + 0.22, 0.8, front + 0.02], BEAM)
        .block([x - 0.17, 0.0, front], [x + 0.17, 0.75, front + 0.035], WOOD)
        .block([x - 0.28, 0.0, front], [x + 0.28, 0.06, 1.5], STONE)
}

/// Two cells each way, from the middle of the first.
fn cottage(look: usize) -> Sculpt {
    let colours = [[0xF2E6C8, 0xC9A451], [0xE9CDB4, 0x9C4432], [0xD8E0D6, 0x56657A]][look].map(rgb);
    let depth = [-0.3, 1.15];
    gabled([-0.3, depth[0]], [1.3, depth[1]], [0.0, 1.05], 0.7, colours)
        .block([-0.32, 0.0, -0.32], [1.32, 0.16, 1.17], STONE)
        .block([1.0, 1.2, 0.1], [1.22, 2.0, 0.32], STONE)
        .block([-0.325, 0.45, 0.26], [1.325, 0.8, 0.6], GLASS)
        .and(window(0.9, 0.42, depth))
        .and(door(0.15, depth[1]))
}

/// Three cells wide and two deep, with a timbered storey that juts out.
fn hall(look: usize) -> Sculpt {
    let colours = [[0xF4ECD8, 0xA8402E], [0xF0D9A0, 0x4E5E72], [0xEAD5CC, 0x7A4A36]][look].map(rgb);
    let (lower, upper) = ([-0.28, 1.16], [-0.34, 1.28]);
    let house = gabled([-0.34, upper[0]], [2.34, upper[1]], [1.0, 1.85], 0.8, colours)
        .block([-0.28, 0.0, lower[0]], [2.28, 1.0, lower[1]], STONE)
        .block([-0.36, 0.96, -0.36], [2.36, 1.05, 1.3], BEAM)
        .block([-0.365, 1.25, 0.3], [2.365, 1.6, 0.64], GLASS)
        .block([0.1, 2.0, 0.2], [0.36, 2.95, 0.46], STONE)
        .and(door(1.0, lower[1]));
    let stud = |house: Sculpt, x: f32| house.block([x - 0.04, 1.0, -0.355], [x + 0.04, 1.85, 1.295], BEAM);
    let windows = [0.12, 1.0, 1.88]
        .map(|x| window(x, 1.27, upper))
        .into_iter()
        .chain([0.2, 1.8].map(|x| window(x, 0.4, lower)));
    windows.fold([-0.315, 0.56, 1.44, 2.315].into_iter().fold(house, stud), Sculpt::and)
}
