//! Models of floors, walls, doors, stairs and a house. Walls stand on the -Z side of their cell.

use super::sculpt::{Colour, Sculpt, rgb};
use super::{furniture, masonry, model_kind, roofs};
use tilecraft_grid::{Collision, Kind, Slot};

pub(super) const PLASTER: Colour = rgb(0xEEE4CE);
pub(super) const BRICK: Colour = rgb(0xB5A894);
pub(super) const WOOD: Colour = rgb(0x8A5A34);

/// The kinds of the styles `building`, `keep` and `crypt`.
pub(super) fn kinds() -> impl Iterator<Item = Kind> {
    use Collision::{Box, Mesh, None};
    let rows = [
        ("wall.stone wall.timber", Slot::WallZ, Mesh, "building", 3),
        ("wall.stone.window wall.stone.slit wall.timber.window", Slot::WallZ, Mesh, "building window", 2),
        ("gable.slope gable.peak battlement railing", Slot::WallZ, Mesh, "building", 1),
        ("post.stone post.timber turret chimney portal porch", Slot::Prop, Mesh, "building", 1),
        ("roof.slope roof.hip roof.valley roof.ridge roof.ridge.end", Slot::Body, Mesh, "building roof", 1),
        ("roof.peak roof.flat", Slot::Body, Mesh, "building roof", 1),
        ("roof.deck", Slot::Floor, Mesh, "building roof", 1),
        ("foundation", Slot::Body, Box, "building", 1),
        ("table bed tomb", Slot::Prop, Mesh, "furniture", 1),
        ("torch banner", Slot::Prop, None, "furniture", 1),
    ];
    rows.into_iter().flat_map(|(names, slot, collision, tags, appearances)| {
        names.split(' ').map(move |name| {
            model_kind(name, appearances).with_slot(slot).with_collision(collision).with_tags(tags.split(' '))
        })
    })
}

fn wall_part([x0, x1]: [f32; 2], low: f32) -> Sculpt {
    Sculpt::default().block([x0, low, -0.56], [x1, 1.0, -0.44], BRICK)
}

pub(super) fn doorway() -> Sculpt {
    wall_part([-0.5, -0.28], 0.0).and(wall_part([0.28, 0.5], 0.0)).and(wall_part([-0.28, 0.28], 0.82))
}

/// Two cells wide and three deep, from the middle of the first.
fn house(look: usize) -> Sculpt {
    let roof = [rgb(0xB84832), rgb(0x4E5E72), rgb(0xC8703A)][look];
    let gable = |z: f32, spread: f32, low: f32, high: f32| {
        [[0.5 - spread, low, z], [0.5 + spread, low, z], [0.5, high, z]]
    };
    let shell = Sculpt::default()
        .block([-0.35, 0.0, -0.35], [1.35, 1.2, 2.35], PLASTER)
        .loft(&gable(-0.35, 0.85, 1.2, 1.95), &gable(2.35, 0.85, 1.2, 1.95), PLASTER)
        .block([0.85, 1.3, 1.5], [1.1, 2.2, 1.75], BRICK)
        .block([0.3, 0.0, 2.3], [0.7, 0.8, 2.38], WOOD);
    let pitch = |z: f32| [[-0.52, 1.06, z], [0.5, 1.96, z], [0.5, 2.08, z], [-0.52, 1.18, z]];
    let half = Sculpt::default().loft(&pitch(-0.5), &pitch(2.5), roof);
    let shell = shell.and(half.clone()).and(half.warped(|[x, y, z]| [1.0 - x, y, 2.0 - z]));
    [0.15, 1.0, 1.85]
        .into_iter()
        .fold(shell, |house, z| house.block([-0.37, 0.5, z - 0.17], [1.37, 0.9, z + 0.17], rgb(0x3C5870)))
}

pub(super) fn building(name: &str, look: usize) -> Option<Sculpt> {
    let empty = Sculpt::default();
    Some(match name {
        "floor" => empty.block([-0.5, 0.0, -0.5], [0.5, 0.03, 0.5], rgb(0x6E665C)).block(
            [-0.47, 0.0, -0.47],
            [0.47, 0.04, 0.47],
            rgb(0x9C9284),
        ),
        "ceiling" => empty.block([-0.5, 0.94, -0.5], [0.5, 0.999, 0.5], PLASTER),
        "wall" => wall_part([-0.5, 0.5], 0.0),
        "doorway" => doorway(),
        "stairs" => (0..5)
            .map(|i| i as f32 / 5.0)
            .fold(empty, |stairs, t| stairs.block([-0.5, 0.0, t - 0.5], [0.5, t + 0.2, t - 0.3], BRICK)),
        "house" => house(look),
        _ => {
            return masonry::model(name, look)
                .or_else(|| roofs::model(name))
                .or_else(|| furniture::model(name));
        }
    })
}

/// What stands where something cannot be built or drawn.
pub(super) fn fallback() -> Sculpt {
    Sculpt::default().block([-0.4, 0.0, -0.4], [0.4, 0.8, 0.4], rgb(0xFF2BD6))
}
