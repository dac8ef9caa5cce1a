//! Draws the pictures of `docs/brushes.md` and the pages in `docs/brushes` from the scripts on them.
//!
//! `cargo run --release -p tilecraft-render --example brush_pictures [PAGE…]`
//!
//! A block marked `script` runs on a new world, and one marked `script continued` on the last. A `toml` block
//! that begins with `extends` is the tileset of the next new world. A picture shows the world as the blocks
//! above it leave it.

use std::{env, error::Error, fs, io::BufWriter, path::Path, path::PathBuf};
use tilecraft::{CellBox, Settings, Tileset, World, script};
use tilecraft_render::{Camera, Picture, Scene};

fn main() -> Result<(), Box<dyn Error>> {
    let mut pages: Vec<PathBuf> = env::args_os().skip(1).map(Into::into).collect();
    if pages.is_empty() {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
        pages.push(docs.join("brushes.md"));
        for entry in fs::read_dir(docs.join("brushes"))? {
            pages.extend(Some(entry?.path()).filter(|path| path.extension().is_some_and(|end| end == "md")));
        }
    }
    pages.iter().try_for_each(|page| illustrate(page))
}

fn illustrate(page: &Path) -> Result<(), Box<dyn Error>> {
    let text = fs::read_to_string(page)?;
    let (mut lines, mut world, mut tileset) = (text.lines(), World::new(), None);
    while let Some(line) = lines.next() {
        if let Some(mark) = line.strip_prefix("```") {
            let block = lines.by_ref().take_while(|line| *line != "```").collect::<Vec<_>>().join("\n");
            if mark == "toml" && block.starts_with("extends") {
                tileset = Some(Tileset::from_toml(&block)?);
            } else if mark == "script" {
                let tileset = tileset.take().unwrap_or_else(Tileset::starter);
                world = World::with_settings(Settings::default(), tileset)?;
            }
            if mark.starts_with("script") {
                script::run_blocking(&mut world, &block)?;
            }
        } else if let Some((_, file)) = line.strip_prefix("![").and_then(|line| line.split_once("](")) {
            let file = file.trim_end_matches(')');
            draw(&mut world, &page.with_file_name(file))?;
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
