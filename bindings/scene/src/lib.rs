//! The scene that every binding plays, from Rust and without the C interface. `README.md` has its rules.

mod checksum;
mod play;

pub use play::play;

use anyhow::Result;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::stream::asset::{AssetPath, Embedded};
use tilecraft::{Settings, Tileset, World, script};
use tilecraft_formats::asset_decoder;

/// A picture of a black F on yellow, which reads right in only one way.
fn letter() -> Result<Vec<u8>> {
    let rows = ["......", ".####.", ".#....", ".###..", ".#....", "......"];
    let pixels = rows
        .concat()
        .into_bytes()
        .into_iter()
        .flat_map(|own| if own == b'#' { [0; 3] } else { [255, 220, 60] });
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 6, 6);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&Vec::from_iter(pixels))?;
    Ok(file)
}

/// The world before any step, with its assets loaded.
pub fn world() -> Result<World> {
    let files = Embedded::new()
        .with(AssetPath::new("letter.png")?, letter()?)
        .with(AssetPath::new("flag.obj")?, include_str!("../flag.obj"))
        .with(AssetPath::new("flag.mtl")?, include_str!("../flag.mtl"));
    let tileset = Tileset::from_toml(include_str!("../tileset.toml"))?.with_assets(files);
    let mut world = World::with_settings(Settings::default().with_cell_size(tileset.cell_size()), tileset)?;
    script::run_blocking(&mut world, include_str!("../world.txt"))?;
    with_assets(world)
}

fn with_assets(mut world: World) -> Result<World> {
    world.load_assets_blocking(asset_decoder()).pop().map_or(Ok(world), |error| Err(error.into()))
}

/// The same as the bytes of a pack.
pub fn pack() -> Result<Vec<u8>> {
    let file = MemoryStorage::new();
    world()?.save_pack_to(file.clone(), asset_decoder())?;
    Ok(file.to_vec())
}
