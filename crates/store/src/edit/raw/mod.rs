//! Cells and edits that need neither a map's Rust type nor a world's kind ids, so that they can
//! travel: to the clipboard, into the history, to another world or over a network.

mod bytes;
mod cells;
mod compare;
mod digest;
mod layer;
mod opaque;
mod value;

pub use cells::RawCells;
pub use value::{NamedTile, RawValue};

pub use bytes::{Budget, read_edits, read_key, write_edits, write_key};
pub use compare::Places;

pub(crate) use layer::RawLayer;
pub(crate) use opaque::{OpaqueChunk, decode_chunk, encode_chunk};

pub(super) use cells::{EMPTY, Indices};
pub(super) use layer::Eraser;
pub(super) use opaque::check_versions;

use std::sync::Arc;
use tilecraft_grid::CellBox;

/// An edit to the map that has this name in the file.
#[derive(Clone, Debug)]
pub struct RawEdit {
    /// The map's name.
    pub map: Arc<str>,
    /// What happens to it.
    pub change: RawChange,
}

/// What a [`RawEdit`] does.
#[derive(Clone, Debug)]
pub enum RawChange {
    /// Fills a box, or empties it.
    Fill(CellBox, Option<RawValue>),
    /// Writes some cells.
    Cells(Arc<RawCells>),
}
