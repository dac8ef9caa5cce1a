//! Draws the picture in `docs/streaming.md`: `cargo run --release -p tilecraft-render --example block_picture`.

use std::error::Error;
use tilecraft::grid::Block;
use tilecraft::{CellBox, Slot, Transaction, World};
use tilecraft_render::{Camera, Picture, Scene};

/// Of three blasts, each stronger than the last.
fn damage_at(x: f64, y: f64) -> u8 {
    let blasts = [(1.2, 2.0, 3.4), (3.3, 1.9, 6.2), (5.9, 2.7, 11.0)];
    let damage = blasts.map(|(at_x, at_y, force)| (force - 5.5 * (x - at_x).hypot(y - at_y)) as u8);
    damage.into_iter().max().unwrap_or(0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut world, wall) = (World::new(), CellBox::new([0, 1, 0], [6, 2, 0]));
    let ground = CellBox::new([-9, 0, -9], [15, 0, 9]);
    let build = Transaction::new().fill(Slot::Body, ground, world.tile("grass")?);
    world.apply(&build.fill(Slot::WallZ, wall, world.tile("wall.bricks")?))?;

    let mut changes = Vec::new();
    for cell in wall.iter() {
        for (micro, _) in world.micro_tiles(Slot::WallZ, cell)? {
            let [x, y, _] = micro.pos.to_array().map(|v| (f64::from(v) + 0.5) / 8.0);
            let (x, y) = (x + f64::from(cell.x), y + f64::from(cell.y));
            let damage = damage_at(x, y);
            // Rubble needs a whole enough brick to lie on.
            let has_support = damage_at(x, y - 0.125) < 3;
            changes
                .push((micro, if damage > 4 || (damage > 2 && !has_support) { Block::GONE } else { damage }));
        }
    }
    let restyling = world.restyling(changes)?;
    world.apply(&restyling)?;

    let camera = Camera::between([4.6, 2.9, 6.4], [3.6, 1.9, 0.0], 26.0);
    let image = Scene::of_area_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {})?.draw(
        &world,
        &camera,
        &Picture::new(880, 330)?,
        |_, _| {},
    );
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/streaming");
    std::fs::create_dir_all(&folder)?;
    Ok(image.write_png(&mut std::fs::File::create(folder.join("bricks.png"))?)?)
}
