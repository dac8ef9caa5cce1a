//! A town wall with a walk on top, its towers and its gates.

use super::model_kind;
use super::sculpt::{Colour, Sculpt, rgb};
use std::f32::consts::PI;
use tilecraft_grid::{Collision, Kind};

const STONE: Colour = rgb(0xB7AF9F);
const DARK: Colour = rgb(0x968F82);
const LIGHT: Colour = rgb(0xCBC4B4);
const SLATE: Colour = rgb(0x4A5D7A);
const FLAG: Colour = rgb(0xC8382C);
const SLIT: Colour = rgb(0x33302C);

/// Half the wall's thickness, and the height of its walk.
const HALF: f32 = 0.36;
const WALK: f32 = 1.6;

pub(super) fn kinds() -> impl Iterator<Item = Kind> {
    ["end", "straight", "corner", "tee", "cross", "ramp", "tower", "gate", "arch", "pier"].into_iter().map(
        |piece| {
            let collision = if matches!(piece, "gate" | "arch") { Collision::Mesh } else { Collision::Box };
            let kind = model_kind(&format!("rampart.{piece}"), 1).with_tags(["building", "rampart"]);
            kind.with_footprint([1, if piece == "pier" { 1 } else { 2 }, 1]).with_collision(collision)
        },
    )
}

/// The parapet along the -X side, from `z0` to `z1`, with merlons at these places.
fn parapet([z0, z1]: [f32; 2], merlons: &[f32]) -> Sculpt {
    let (outer, inner) = (-HALF - 0.05, -HALF + 0.08);
    let merlon = |wall: Sculpt, z: &f32| {
        wall.block([outer, WALK + 0.14, z - 0.14], [inner, WALK + 0.34, z + 0.14], LIGHT)
    };
    merlons
        .iter()
        .fold(Sculpt::default().block([outer, WALK - 0.1, z0], [inner, WALK + 0.14, z1], LIGHT), merlon)
}

fn parapets() -> Sculpt {
    let one = || parapet([-0.5, 0.5], &[-0.25, 0.25]);
    one().and(one().turned(2))
}

fn masonry([z0, z1]: [f32; 2]) -> Sculpt {
    Sculpt::default().block([-HALF, 0.0, z0], [HALF, WALK, z1], STONE).block(
        [-HALF - 0.04, 0.0, z0],
        [HALF + 0.04, 0.26, z1],
        DARK,
    )
}

/// A block of wall, with an arm toward +Z after each of these turns.
fn junction(arms: &[i32]) -> Sculpt {
    let core = Sculpt::default().block([-HALF, 0.0, -HALF], [HALF, WALK, HALF], STONE);
    let rim = HALF + 0.04;
    (0..4).fold(core.block([-rim, 0.0, -rim], [rim, 0.25, rim], DARK), |wall, turn| {
        let side = if arms.contains(&turn) {
            let stub = || parapet([HALF - 0.08, 0.5], &[]);
            masonry([HALF, 0.5]).and(stub()).and(stub().warped(|[x, y, z]| [x + 2.0 * HALF - 0.03, y, z]))
        } else {
            parapet([-rim, rim], &[-0.25, 0.25]).turned(1)
        };
        wall.and(side.turned(turn))
    })
}

/// A stretch of wall with a round opening along X, whose arch springs from `spring`.
fn pierced(half_width: f32, spring: f32, foot: f32) -> Sculpt {
    let point = |i: u8| (f32::from(i) / 8.0 * PI).sin_cos();
    let voussoir = |wall: Sculpt, i: u8| {
        let [a, b] =
            [i, i + 1].map(point).map(|(up, along)| [spring + up * half_width * 0.8, -along * half_width]);
        let face = |x: f32| [[x, a[0], a[1]], [x, WALK, a[1]], [x, WALK, b[1]], [x, b[0], b[1]]];
        wall.loft(&face(-HALF), &face(HALF), STONE)
    };
    let jamb = || Sculpt::default().block([-HALF, foot, half_width], [HALF, WALK, 0.5], DARK);
    (0..8).fold(jamb().and(jamb().turned(2)), voussoir).and(parapets())
}

/// A round tower with a conical roof.
fn turret(at: [f32; 2], radius: f32, height: f32) -> Sculpt {
    // Every part is made at the ground, so that their corners line up.
    let part = |y: f32, height: f32, radii: [f32; 2], colour| {
        Sculpt::default()
            .cone([0.0; 3], height, radii.map(|share| share * radius), 12, colour)
            .warped(|[x, own, z]| [x, own + y, z])
    };
    let slit = |turn| {
        Sculpt::default()
            .block([-0.035, height - 0.75, -radius - 0.005], [0.035, height - 0.4, radius + 0.005], SLIT)
            .turned(turn)
    };
    let peak = height + 0.3 + 1.9 * radius;
    part(0.0, 0.35, [1.12, 1.04], DARK)
        .and(part(0.0, height, [1.0, 1.0], STONE))
        .and(part(height - 0.15, 0.15, [1.0, 1.14], DARK))
        .and(part(height, 0.3, [1.14, 1.14], LIGHT))
        .and(part(height + 0.3, 1.9 * radius, [1.3, 0.0], SLATE))
        .and(slit(0).and(slit(1)))
        .block([-0.012, peak - 0.1, -0.012], [0.012, peak + 0.4, 0.012], SLIT)
        .block([0.0, peak + 0.2, -0.008], [0.32, peak + 0.38, 0.008], FLAG)
        .warped(|[x, y, z]| [x + at[0], y, z + at[1]])
}

pub(super) fn model(name: &str) -> Option<Sculpt> {
    let straight = || masonry([-0.5, 0.5]).and(parapets());
    Some(match name.strip_prefix("rampart.")? {
        "end" => junction(&[0]),
        "straight" => straight(),
        "corner" => junction(&[0, 1]),
        "tee" => junction(&[0, 1, 3]),
        "cross" => junction(&[0, 1, 2, 3]),
        "ramp" => straight().ramped(HALF + 0.04, DARK),
        "tower" => turret([0.0; 2], 0.72, 2.5),
        "gate" => pierced(0.48, 0.95, 0.0).and(turret([0.0, -0.98], 0.48, 2.15)).and(turret(
            [0.0, 0.98],
            0.48,
            2.15,
        )),
        "arch" => pierced(0.4, 0.25, -1.0),
        "pier" => Sculpt::default().block([-HALF - 0.04, 0.0, -0.5], [HALF + 0.04, 1.0, 0.5], DARK),
        _ => return None,
    })
}
