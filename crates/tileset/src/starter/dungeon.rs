//! Doors, furniture and things to carry.

use super::PREFIX;
use super::buildings::doorway;
use super::sculpt::{Colour, Sculpt, rgb};
use tilecraft_grid::{Collision, Kind, Look, PropertyValue, Slot};

const WOOD: Colour = rgb(0x8A5A34);
const DARK_WOOD: Colour = rgb(0x6B4426);
const IRON: Colour = rgb(0x45484F);
const BRASS: Colour = rgb(0xE0B23C);
const STONE: Colour = rgb(0xCFC5B2);

pub(super) fn kinds() -> Vec<Kind> {
    let kind = |name: &str, slot, collision, tag, properties: &[(&str, &str)]| {
        let mut kind = Kind::new(name, Look::Model(vec![format!("{PREFIX}{name}/0")]));
        kind.properties.extend(
            properties.iter().map(|&(key, text)| (key.to_owned(), PropertyValue::String(text.to_owned()))),
        );
        kind.with_slot(slot).with_collision(collision).with_tags([tag])
    };
    let door = |name, collision, properties| {
        kind(name, Slot::WallZ, collision, "door", properties).with_tags(["building"])
    };
    let mut kinds = vec![
        door("door", Collision::Mesh, &[("opens_to", "door.open")]),
        door("door.open", Collision::None, &[("closes_to", "door")]),
        door("gate", Collision::Mesh, &[("opens_to", "gate.open"), ("key", "brass")]),
        door("gate.open", Collision::None, &[("closes_to", "gate")]),
    ];
    kinds.extend(
        ["pillar", "barrel", "brazier", "plinth"]
            .map(|name| kind(name, Slot::Prop, Collision::Box, "furniture", &[])),
    );
    kinds.extend(["key", "gem"].map(|name| kind(name, Slot::Prop, Collision::None, "item", &[])));
    kinds
}

/// Planks, bands and a handle, hinged at x = 0 and lying along +X.
fn leaf() -> Sculpt {
    let plank = |leaf: Sculpt, i: u8| {
        let x = f32::from(i) * 0.14;
        leaf.block([x, 0.0, -0.025], [x + 0.14, 0.82, 0.025], [WOOD, DARK_WOOD][usize::from(i % 2)])
    };
    let band = |leaf: Sculpt, y: f32| leaf.block([0.0, y, -0.032], [0.56, y + 0.05, 0.032], IRON);
    let planks = (0..4).fold(Sculpt::default(), plank);
    [0.16, 0.62].into_iter().fold(planks, band).block([0.46, 0.38, -0.055], [0.5, 0.44, 0.055], BRASS)
}

/// A portcullis whose lower end is at `low`.
fn bars(low: f32) -> Sculpt {
    let upright = |bars: Sculpt, i: u8| {
        let x = f32::from(i) * 0.11 - 0.22;
        bars.block([x - 0.012, low, -0.512], [x + 0.012, 0.82, -0.488], IRON)
    };
    let across = |bars: Sculpt, y: f32| bars.block([-0.28, y, -0.516], [0.28, y + 0.025, -0.484], IRON);
    [0.12, 0.4, 0.77].into_iter().filter(|&y| y > low).fold((0..5).fold(doorway(), upright), across)
}

pub(super) fn model(name: &str) -> Option<Sculpt> {
    let empty = Sculpt::default();
    let round =
        |sculpt: Sculpt, y: f32, height, radii, colour| sculpt.cone([0.0, y, 0.0], height, radii, 10, colour);
    let square = |sculpt: Sculpt, [low, high]: [f32; 2], half: f32| {
        sculpt.block([-half, low, -half], [half, high, half], STONE)
    };
    Some(match name {
        "door" => doorway().and(leaf().warped(|[x, y, z]| [x - 0.28, y, z - 0.5])),
        "door.open" => doorway().and(leaf().warped(|[x, y, z]| [-0.27 - z, y, x - 0.5])),
        "gate" => bars(0.0).block([-0.05, 0.35, -0.53], [0.05, 0.47, -0.47], BRASS),
        "gate.open" => bars(0.73),
        "pillar" => {
            round(square(square(empty, [0.0, 0.1], 0.22), [0.92, 1.0], 0.22), 0.1, 0.82, [0.16, 0.15], STONE)
        }
        "plinth" => square(square(square(empty, [0.0, 0.08], 0.24), [0.08, 0.3], 0.16), [0.3, 0.36], 0.22),
        "barrel" => {
            let staves = round(round(empty, 0.0, 0.25, [0.18, 0.22], WOOD), 0.25, 0.25, [0.22, 0.18], WOOD);
            round(round(staves, 0.1, 0.03, [0.207, 0.212], IRON), 0.37, 0.03, [0.212, 0.207], IRON)
        }
        "brazier" => {
            let bowl = round(round(empty, 0.0, 0.3, [0.12, 0.04], IRON), 0.3, 0.1, [0.08, 0.2], IRON);
            round(bowl, 0.4, 0.24, [0.14, 0.0], rgb(0xFF8A1F)).cone(
                [0.06, 0.4, 0.07],
                0.15,
                [0.08, 0.0],
                5,
                rgb(0xFFD24A),
            )
        }
        "key" => round(empty, 0.04, 0.025, [0.06, 0.06], BRASS)
            .block([0.04, 0.04, -0.014], [0.24, 0.064, 0.014], BRASS)
            .block([0.16, 0.04, 0.014], [0.185, 0.064, 0.06], BRASS)
            .block([0.21, 0.04, 0.014], [0.235, 0.064, 0.06], BRASS)
            .warped(|[x, y, z]| [x - 0.09, y, z]),
        "gem" => {
            let crown = empty.clone().cone([0.0; 3], 0.05, [0.1, 0.05], 6, rgb(0xFF5A78));
            empty
                .cone([0.0; 3], 0.13, [0.0, 0.1], 6, rgb(0xE0254B))
                .and(crown.warped(|[x, y, z]| [x, y + 0.13, z]))
        }
        _ => return None,
    })
}
