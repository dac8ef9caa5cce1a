//! Draws the picture of the endless hills in `docs/streaming.md`, or with a region's x and z and a file's name, that
//! region's village.
//!
//! `cargo run --release -p tilecraft-render --example endless_pictures [X Z OUT.png]`

use std::{error::Error, fs::File, io::BufWriter};
use tilecraft::brush::{Column, Rect};
use tilecraft::samples::EndlessHills;
use tilecraft::{BrushGenerator, Settings, Tileset, World};
use tilecraft_render::{Camera, Picture, Scene};

fn main() -> Result<(), Box<dyn Error>> {
    let (x, z, path): (i32, i32, _) = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [x, z, path] => (x.parse()?, z.parse()?, path.clone()),
        _ => (0, 0, concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/streaming/endless.png").into()),
    };
    let hills = EndlessHills::new(&World::new(), 7)?;
    let side = hills.side() as i32;
    let corner = Column::new(x.saturating_mul(side), z.saturating_mul(side));
    let village = hills.village(corner).ok_or("that region is all lake")?;
    let target = village.offset(12, 12).at(hills.top(village));

    let mut world = World::generated(Settings::default(), Tileset::starter(), hills)?;
    let area = Rect::single(village).grown(176).cells().ok_or("there are no such cells")?;
    let mut scene = Scene::of_area_blocking(&mut world, area, |_, _| {})?;
    let mut camera = Camera::default().looking_at(target, world.cell_size());
    (camera.distance, camera.yaw, camera.pitch, camera.field_of_view) = (150.0, 30.0, 42.0, 30.0);
    let image = scene.draw(&world, &camera, &Picture::new(640, 320)?, |_, _| {});
    Ok(image.write_png(BufWriter::new(File::create(path)?))?)
}
