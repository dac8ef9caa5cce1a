//! A world: base cells and brushes put together. `tilecraft` re-exports all of it.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod assets;
mod clipboard;
mod collide;
mod compose;
pub mod document;
mod edit;
mod error;
mod generator;
mod layer;
#[cfg(feature = "live")]
pub mod live;
mod micro;
mod noise;
mod parallel;
pub mod placed;
mod prefab;
mod residency;
pub mod samples;
pub mod script;
mod settings;
mod storage;
mod streaming;
mod summary;
mod terrain;
mod vector;
pub mod walk;
mod world;

pub use tilecraft_brush as brush;
pub use tilecraft_codec as codec;
pub use tilecraft_cubegroup as cubegroup;
pub use tilecraft_grid as grid;
pub use tilecraft_morsels as morsels;
pub use tilecraft_stream as stream;

pub use clipboard::{Clipboard, Paste};
pub use collide::{Collider, Hit, Solid};
pub use compose::{ComposedChunk, View};
pub use edit::{Applied, Fragment, History, NamedTile, Premise, RawCells, RawValue, Transaction};
pub use error::WorldError;
pub use generator::{Generator, GeneratorId};
pub use layer::{MapId, TileChunk, WorldChunk};
pub use micro::MicroTile;
pub use residency::{MemoryUse, Needs, Scratch};
pub use settings::Settings;
#[cfg(feature = "http")]
pub use storage::RemoteSource;
pub use storage::{Findings, Restored, Salvaged, SaveJob, SaveOutcome, Saved, UnsavedEdits};
pub use streaming::{ChunkContent, Stream, StreamOptions};
pub use summary::Summary;
pub use terrain::Terrain;
#[cfg(feature = "fs")]
pub use tilecraft_codec::file::IfExists;
pub use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize, Orientation, Slot, StackKey, Tile};
pub use tilecraft_stream::Url;
pub use tilecraft_tileset::text::{NotText, decode_text};
pub use tilecraft_tileset::{Alpha, Model, ModelMaterial, ModelNode, Part, Wrap};
pub use tilecraft_tileset::{Asset, DecodeAsset, ModelFile, Tileset, TilesetError};
pub use world::World;

use tilecraft_tileset::text;
