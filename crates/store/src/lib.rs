//! The maps and objects of one world, in memory and in its file.
//!
//! ```
//! use tilecraft_grid::{CellBox, Slot, Tile};
//! use tilecraft_store::{Settings, Store, Transaction};
//! use tilecraft_tileset::Tileset;
//!
//! let mut store = Store::new(Settings::default(), Tileset::starter())?;
//! let grass = Tile::new(store.contents().kinds().find("grass").expect("the starter has it"));
//! let before = store.contents().clone();
//! store.apply(&Transaction::new().fill(Slot::Body, CellBox::new([0, 0, 0], [9, 0, 9]), grass))?;
//!
//! assert_eq!(store.contents().get(Slot::Body, [1, 0, 1])?, Some(&grass));
//! assert_eq!(before.get(Slot::Body, [1, 0, 1])?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Store`] is the one writer: it applies [`Transaction`]s, loads and frees chunks, and saves. Its
//! [`Contents`] answer every read, and a clone of them is a snapshot. To a store a brush is only an object;
//! `tilecraft-world` paints it. The text form is left to `tilecraft-document`.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod atlas;
pub mod coarse;
mod contents;
pub mod edit;
mod error;
mod generator;
pub mod layout;
mod maps;
mod micro;
mod mirror;
pub mod parallel;
mod residency;
mod settings;
mod storage;
mod store;

pub use atlas::{Atlas, AtlasKey};
pub use contents::{Contents, Need, Needs};
pub use edit::{Applied, Fragment, NamedTile, Premise, RawCells, RawValue, Transaction};
pub use error::{ApplyError, CellError, OpenError, SaveError, SettingsError};
pub use generator::{BrushGenerator, GeneratedMap, Generator, GeneratorId};
pub use maps::{LooseChunk, MapId, MapIndex, MapRef, TileChunk, WorldChunk, kinds_in};
pub use micro::{MicroChunk, MicroState};
pub use residency::{Load, Loaded, MemoryUse, Remote, Scratch, Spill, Spilt};
pub use settings::Settings;
#[cfg(feature = "fs")]
pub use storage::Home;
pub use storage::{Findings, Opening, Restored, SaveJob, SaveOutcome, Saved, UnsavedEdits};
pub use store::{News, Store};
