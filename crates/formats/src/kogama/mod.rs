//! KoGaMa cube models: the game's `.bin`, and modders' `.ktm` and `.kscubes`.
//!
//! ```
//! use tilecraft::cubegroup::kogama::{Cube, Model};
//! use tilecraft::{Transaction, World};
//! use tilecraft_formats::kogama;
//!
//! let model = Model::from_cubes([([1, 2, 3].into(), Cube::plain(7))]);
//! let mut world = World::new();
//! let fragment = kogama::to_fragment(&model, world.chunk_size(), |_, _| {})?;
//! world.apply(&Transaction::new().paste(fragment, [0, 0, 0]))?;
//! assert_eq!(kogama::from_world_blocking(&mut world, tilecraft::CellBox::EVERYWHERE, |_, _| {})?.model, model);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The game is left-handed, so its cube `(x, y, z)` is cell `(x, y, -1 - z)`. Its material n is the
//! material named `kogama.n`, and each different cube is a kind of its own. The bytes themselves are
//! left to [`tilecraft::cubegroup::kogama`].

mod export;
mod import;

pub use export::{ExportError, Exported, from_world_blocking};
pub(crate) use import::importers;
pub use import::to_fragment;

use tilecraft::cubegroup::kogama::{KsCubes, Ktm, Official, Serializer};

/// Every format.
pub const FORMATS: &[&dyn Serializer] = &[&Official, &Ktm, &KsCubes];

/// The format with this file extension, in any case and without the dot.
pub fn format_for(extension: &str) -> Option<&'static dyn Serializer> {
    FORMATS.iter().copied().find(|format| format.extension().eq_ignore_ascii_case(extension))
}

fn material_name(number: u8) -> String {
    format!("kogama.{number}")
}

fn material_number(name: &str) -> Option<u8> {
    name.strip_prefix("kogama.")?.parse().ok().filter(|number| material_name(*number) == name)
}
