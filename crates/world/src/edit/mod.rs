//! Transactions, and the one way in which a world changes.

mod apply;
mod cells;
mod fragment;
mod raw;
mod transaction;

pub use apply::Applied;
pub use fragment::Fragment;
pub use raw::{NamedTile, RawCells, RawValue};
pub use transaction::Transaction;

pub(crate) use raw::{RawLayer, decode_chunk, encode_chunk, name_in_file};

/// What a world keeps for the sake of its edits.
#[derive(Debug, Default)]
pub(crate) struct Editing {
    /// The layers that were opened without their types.
    untyped: Vec<usize>,
}
