//! Cube models of the game KoGaMa: its own format, and two that modders use.
//!
//! ```
//! use tilecraft_cubegroup::kogama::{Cube, Model, Official, Serializer};
//!
//! let model = Model::from_cubes([([1, 2, 3].into(), Cube::plain(7))]);
//! let mut bytes = Vec::new();
//! Official.write(&model, &mut bytes)?;
//! assert_eq!(bytes, [0, 0, 0, 1, 0, 1, 0, 2, 0, 3, 0x07, 7]);
//! assert_eq!(Official.read(&mut &bytes[..])?.model, model);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Everything here is in the game's left-handed axes. [`mirror`], [`Cube::to_grid`] and
//! [`Cube::from_grid`] convert to and from Tilecraft's right-handed ones.

mod cube;
mod modders;
mod model;
mod official;
mod serializer;

pub use cube::{Cube, mirror};
pub use modders::{KsCubes, Ktm};
pub use model::Model;
pub use official::Official;
pub use serializer::{Loaded, ReadError, Serializer, Warning, WriteError};
