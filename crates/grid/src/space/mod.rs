//! Positions, boxes, directions and the division of space into chunks.

mod boxes;
mod chunk_size;
mod face;
mod orientation;
mod pos;
mod stack;

pub use boxes::{CellBox, LocalBox};
pub use chunk_size::ChunkSize;
pub use face::Face;
pub use orientation::Orientation;
pub use pos::{CellPos, ChunkKey, LocalPos};
pub use stack::StackKey;
