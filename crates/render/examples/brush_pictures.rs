//! Draws the pictures of `docs/brushes.md` from the scripts on that page.
//!
//! `cargo run --release -p tilecraft-render --example brush_pictures`
//!
//! A block marked `script` runs on a new world, and one marked `script continued` on the last. A
//! picture shows the world as the blocks above it leave it.

use std::{error::Error, fs, io::BufWriter, path::Path};
use tilecraft::{CellBox, World, script};
use tilecraft_render::{Camera, Picture, Scene};

fn main() -> Result<(), Box<dyn Error>> {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let page = fs::read_to_string(docs.join("brushes.md"))?;
    let (mut lines, mut world) = (page.lines(), World::new());
    while let Some(line) = lines.next() {
        if line == "```script" {
            world = World::new();
        }
        if line.starts_with("```script") {
            let verbs: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
            script::run_blocking(&mut world, &verbs.join("\n"))?;
        } else if let Some((_, file)) = line.strip_prefix("![").and_then(|line| line.split_once("](")) {
            let file = file.trim_end_matches(')');
            draw(&mut world, &docs.join(file))?;
            println!("{file}");
            world.brush_diagnostics_blocking()?.iter().for_each(|diagnostic| println!("  {diagnostic}"));
        }
    }
    Ok(())
}

fn draw(world: &mut World, file: &Path) -> Result<(), Box<dyn Error>> {
    let (picture, mut camera) = (Picture::new(720, 380)?, Camera::default());
    let mut scene = Scene::of_area_blocking(world, CellBox::EVERYWHERE, |_, _| {})?;
    (camera.yaw, camera.pitch, camera.field_of_view) = (-14.0, 38.0, 18.0);
    let camera =
        camera.framing(scene.bounds(world).ok_or("the world is empty")?, world.cell_size(), picture.aspect());
    Ok(scene.draw(world, &camera, &picture, |_, _| {}).write_png(BufWriter::new(fs::File::create(file)?))?)
}
