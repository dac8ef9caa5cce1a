//! A world: base cells and brushes put together, for reading, editing and streaming.
//!
//! ```
//! use tilecraft_world::{CellBox, Slot, Transaction, World};
//!
//! let mut world = World::new();
//! world.apply(&Transaction::new().fill(Slot::Body, CellBox::new([0, 0, 0], [20, 0, 9]), world.tile("grass")?))?;
//! world.edit_brushes(|edit| edit.add_path("main", "road", &[[0, 4], [20, 4]]))?;
//! assert!(world.view().composed(Slot::Body, [10, 1, 4])?.is_some());
//! # Ok::<(), tilecraft_world::WorldError>(())
//! ```
//!
//! [`World`] is a facade over a store, a tileset and one composer. Cells and files are the work of `tilecraft-store`
//! and `tilecraft-document`; walking, scripts and live editing are built on this crate. Most programs use all of
//! them through `tilecraft`, which re-exports everything here.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod atlas;
mod audience;
mod bake;
mod changes;
mod check;
mod chunk;
mod clipboard;
mod collide;
mod compose;
mod diagnostics;
mod digging;
mod error;
mod fetching;
mod generate;
mod history;
mod loose;
mod memo;
mod micro;
mod occupancy;
mod pace;
mod paths;
mod pins;
pub mod placed;
mod prefab;
mod premises;
mod preview;
mod raycast;
mod reads;
#[cfg(feature = "http")]
mod remote;
mod scan;
mod streaming;
mod summary;
mod sweep;
mod view;
mod world;

pub use atlas::{AtlasChange, CubeAtlas, Swatch, mipmaps};
pub use changes::{Change, Watcher};
pub use chunk::ComposedChunk;
pub use clipboard::{Clipboard, Paste};
pub use collide::{Collider, Hull, Maker, ShapeError, Solid, Surface, Water};
pub use error::WorldError;
pub use fetching::Fetcher;
pub use history::History;
pub use micro::MicroTile;
pub use occupancy::Piece;
pub use preview::Preview;
pub use raycast::Hit;
#[cfg(feature = "http")]
pub use remote::RemoteSource;
pub use scan::{Occupant, View};
pub use streaming::{ChunkContent, Stream, StreamOptions};
pub use summary::Summary;
pub use view::{WorldCursor, WorldView};
pub use world::World;

// The types of the parts that its own calls take and give.
#[cfg(feature = "fs")]
pub use tilecraft_codec::file::IfExists;
pub use tilecraft_document::Salvaged;
pub use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize, Loose, Orientation, Slot, StackKey, Tile};
pub use tilecraft_store::{
    Applied, BrushGenerator, CellError, Findings, Fragment, GeneratedMap, Generator, GeneratorId, MapId,
    MapRef, MemoryUse, NamedTile, Needs, OpenError, Premise, RawCells, RawValue, Restored, SaveError,
    SaveJob, SaveOutcome, Saved, Scratch, Settings, TileChunk, Transaction, UnsavedEdits, WorldChunk,
};
pub use tilecraft_tileset::{Model, Tileset, TilesetError};
