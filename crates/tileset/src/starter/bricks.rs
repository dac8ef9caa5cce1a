//! A wall of bricks that can be knocked about one by one.

use super::PREFIX;
use super::sculpt::{Sculpt, rgb};
use tilecraft_grid::{Block, Collision, Kind, KindError, KindTable, Look, Orientation, Slot, Tile};

/// Whole, cracked, chipped, broken and ruined.
const LOOKS: usize = 5;

pub(super) fn add_kinds(table: &mut KindTable) -> Result<(), KindError> {
    let looks = (0..LOOKS).map(|look| format!("{PREFIX}brick/{look}")).collect();
    let half = Tile::new(table.add(Kind::new("brick", Look::Model(looks)))?);
    // Two halves face each other, and each course begins with the other half.
    let bricks = (0..8).flat_map(|y| {
        (0..8).map(move |x| ([x, y, 0], half.turned(Orientation::turn_y(i32::from((x + y) % 2) * 2))))
    });
    let block = Block::new([8; 3], bricks)?.with_offset([0.0, 0.0, -1.0 / 16.0]);
    let wall = Kind::new("wall.bricks", Look::Block(block)).with_tags(["building"]);
    let wall = wall.with_slot(Slot::WallZ).with_collision(Collision::Mesh);
    table.add(wall.clone())?;
    let mut secret = wall.moving();
    secret.name = "wall.secret".into();
    table.add(secret).map(drop)
}

/// Half a brick in its mortar, with the joint on its -X side.
pub(super) fn brick(look: usize) -> Option<Sculpt> {
    let (mortar, clay) = (rgb(0xCFC6B4), rgb(*[0xB0553A, 0xA04E38, 0x96523E, 0x80483A, 0x66443A].get(look)?));
    // It stops short of the clay's end, as two faces in one plane would flicker.
    let bed =
        |top: f32, depth: f32| Sculpt::default().block([-0.5, 0.0, -depth], [0.495, top, depth], mortar);
    Some(match look {
        0 => bed(1.0, 0.42).block([-0.42, 0.08, -0.5], [0.5, 0.92, 0.5], clay),
        1 => (bed(1.0, 0.42).block([-0.42, 0.08, -0.5], [-0.02, 0.92, 0.5], clay))
            .block([-0.02, 0.08, -0.43], [0.1, 0.92, 0.43], rgb(0x3A2620))
            .block([0.1, 0.08, -0.5], [0.5, 0.92, 0.5], clay),
        2 => (bed(1.0, 0.25).block([-0.42, 0.08, -0.5], [0.5, 0.5, 0.5], clay)).block(
            [-0.1, 0.5, -0.33],
            [0.5, 0.9, 0.33],
            clay,
        ),
        3 => (bed(0.3, 0.36).block([-0.42, 0.08, -0.42], [0.1, 0.62, 0.3], clay)).block(
            [0.1, 0.08, -0.3],
            [0.5, 0.4, 0.42],
            clay,
        ),
        _ => (bed(0.1, 0.36).block([-0.4, 0.1, -0.3], [-0.1, 0.3, 0.05], clay)).block(
            [0.08, 0.1, 0.0],
            [0.34, 0.22, 0.3],
            clay,
        ),
    })
}
