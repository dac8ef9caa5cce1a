//! Transactions, and what histories and live editing make of them: edits by name, deltas and steps.

mod apply;
mod blocks;
mod burial;
mod cells;
mod delta;
mod encoded;
mod family;
mod fragment;
mod pieces;
mod premise;
mod raw;
mod rebase;
mod record;
mod runs;
mod stacks;
mod state;
mod transaction;
mod trial;

pub use apply::Applied;
pub use delta::{Delta, Maps};
pub use encoded::EncodedCells;
pub use family::family;
pub use fragment::Fragment;
pub use pieces::Pieces;
pub use premise::{Fact, Premise};
pub use raw::{
    Budget, NamedTile, Places, RawCells, RawChange, RawEdit, RawValue, read_edits, read_key, write_edits,
    write_key,
};
pub use rebase::overwriting;
pub use record::Record;
pub use runs::Run;
pub use stacks::{Entry, Stacks, Way};
pub use state::{Passage, State};
pub use transaction::Transaction;

pub(crate) use raw::{OpaqueChunk, RawLayer, decode_chunk, encode_chunk};
pub(crate) use rebase::overwriting_what_fits;
pub(crate) use state::States;
