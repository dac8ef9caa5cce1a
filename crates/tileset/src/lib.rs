//! The kinds, brush styles and object types that a world is built from, with their models and textures.
//!
//! ```
//! use tilecraft_tileset::{Assets, Tileset};
//!
//! let tileset = Tileset::from_toml("extends = 'starter'")?;
//! let house = tileset.kinds().find("house").expect("the starter has it");
//! let model = Assets::new(&tileset).models().model(tileset.kinds(), house.into());
//! assert!(model.triangles().count() > 0);
//! # Ok::<(), tilecraft_tileset::TilesetError>(())
//! ```
//!
//! A tileset comes from TOML, or from code through a [`TilesetBuilder`].
//!
//! It holds no cells, and decodes no model or image: `tilecraft-formats` has a [decoder](DecodeAsset).

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod assets;
mod block;
mod boxes;
mod builder;
mod colour;
mod document;
#[cfg(feature = "fs")]
mod file;
mod kind;
mod model;
mod model_file;
mod nodes;
pub mod pack;
mod pattern;
pub mod placed;
mod section;
mod simplify;
mod source;
mod starter;
mod style;
pub mod text;
mod tileset;
mod values;

pub use assets::{Asset, Assets, DecodeAsset, Models, failures};
pub use builder::{BlockDef, CubeDef, KindDef, Link, MaterialDef, ModelDef, ObjectDef, TilesetBuilder};
pub use model::{Alpha, Model, ModelMaterial, Part, Wrap};
pub use model_file::ModelFile;
pub use nodes::ModelNode;
pub use pattern::FilePattern;
pub use tileset::{Tileset, TilesetError};

use text::decode_text;
use tileset::Art;
