//! The pieces that are bent along curves. Each is one cell long, and runs along Z.

use super::colours::{DIRT, STONE, WATER};
use super::model_kind;
use super::paths::{ASPHALT, BALLAST, KERB, MASONRY, PAINT, SLEEPER, STEEL};
use super::sculpt::{Colour, Sculpt};
use tilecraft_grid::{Collision, Kind, Look};

/// The height of a road's surface, above ground that is only nearly level.
const DECK: f32 = 0.06;

pub(super) fn kinds() -> Vec<Kind> {
    let mut kinds = Vec::new();
    for (names, tags, collision) in [
        ("curve.road curve.road.junction curve.road.kerb curve.road.tunnel", "road", Collision::Mesh),
        ("curve.rail curve.rail.junction curve.rail.tunnel", "rail", Collision::Mesh),
        ("curve.road.bridge", "road bridge", Collision::Mesh),
        ("curve.rail.bridge", "rail bridge", Collision::Mesh),
        ("curve.river", "river water", Collision::None),
    ] {
        let kind = |name| model_kind(name, 1).with_tags(tags.split(' ')).with_collision(collision);
        kinds.extend(names.split(' ').map(kind));
    }
    for (style, tags) in [("road", "road"), ("street", "road"), ("rail", "rail"), ("river", "river water")] {
        let cell = Kind::new(format!("{style}.curved.cell"), Look::Model(Vec::new()));
        kinds.push(cell.with_tags(tags.split(' ')).with_collision(Collision::None));
    }
    kinds
}

/// Strips between points of `[x, y]`. Those that lead toward +X face up.
fn strips(points: &[[f32; 2]], colour: Colour) -> Sculpt {
    points.array_windows().fold(Sculpt::default(), |sculpt, &[[x0, y0], [x1, y1]]| {
        sculpt.polygon(&[[x0, y0, -0.5], [x0, y0, 0.5], [x1, y1, 0.5], [x1, y1, -0.5]], colour)
    })
}

fn both_sides(side: Sculpt) -> Sculpt {
    side.clone().and(side.turned(2))
}

fn asphalt() -> Sculpt {
    strips(&[[-0.68, DECK], [0.68, DECK]], ASPHALT)
}

fn marked() -> Sculpt {
    let y = DECK + 0.008;
    asphalt().polygon(&[[-0.025, y, -0.22], [-0.025, y, 0.22], [0.025, y, 0.22], [0.025, y, -0.22]], PAINT)
}

/// With a skirt, which hides where the ground falls away.
fn kerb() -> Sculpt {
    strips(&[[0.68, DECK], [0.69, 0.09], [0.78, 0.09], [0.82, 0.02]], KERB)
        .and(strips(&[[0.82, 0.02], [1.1, -0.6]], DIRT))
}

fn rails() -> Sculpt {
    let rail = strips(&[[0.22, DECK], [0.22, 0.15], [0.28, 0.15], [0.28, DECK]], STEEL);
    both_sides(rail)
}

fn track() -> Sculpt {
    let sleeper = Sculpt::default().block([-0.42, 0.0, 0.16], [0.42, 0.09, 0.34], SLEEPER);
    strips(&[[-0.68, 0.04], [0.68, 0.04]], BALLAST).and(both_sides(sleeper)).and(rails())
}

fn girders() -> Sculpt {
    let side = [[0.68, 0.0], [0.68, 0.3], [0.8, 0.3], [0.8, -0.12], [0.5, -0.32], [0.0, -0.32]];
    both_sides(strips(&side, MASONRY))
}

/// Seen from inside, and from outside where it leaves the ground.
fn vault() -> Sculpt {
    let inside = [[0.68, 0.04], [0.9, 0.04], [0.9, 1.2], [0.55, 1.7], [0.0, 1.85]];
    let outside = [[0.0, 2.05], [0.65, 1.9], [1.1, 1.3], [1.1, -0.3]];
    both_sides(strips(&inside, STONE).and(strips(&outside, MASONRY)))
}

pub(super) fn piece(name: &str) -> Option<Sculpt> {
    Some(match name {
        "road" => marked().and(both_sides(kerb())),
        "road.junction" => asphalt(),
        "road.kerb" => kerb(),
        "road.bridge" => marked().and(girders()),
        "road.tunnel" => marked().and(vault()),
        "rail" => track().and(both_sides(strips(&[[0.68, 0.04], [1.1, -0.6]], BALLAST))),
        "rail.junction" => rails(),
        "rail.bridge" => track().and(girders()),
        "rail.tunnel" => track().and(vault()),
        // It is wider than the channel, and ends inside the banks.
        "river" => strips(&[[-2.3, 0.01], [2.3, 0.01]], WATER),
        _ => return None,
    })
}
