//! What can go wrong, by kind of operation.

use crate::{CellBox, CellPos, ChunkKey, ChunkSize};
use thiserror::Error;

/// A chunk size that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum ChunkSizeError {
    /// Narrower than 2x2, or with no height.
    #[error("a chunk must be at least 2 cells wide, 1 tall and 2 deep, not {}x{}x{}", .0[0], .0[1], .0[2])]
    TooSmall([u32; 3]),
    /// More cells than [`ChunkSize::MAX_CELLS`].
    #[error("a chunk of {}x{}x{} has more than {} cells", .0[0], .0[1], .0[2], ChunkSize::MAX_CELLS)]
    TooLarge([u32; 3]),
}

/// Text that is not a [`CellPos`].
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error(
    "`{0}` is not a cell: write x,y,z with no spaces, each a whole number from {min} to {max}",
    min = i32::MIN,
    max = i32::MAX
)]
pub struct ParseCellError(pub(crate) String);

/// An edit that was refused. The map is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum EditError {
    /// The edit would need more memory than [`Map::edit_limit`](crate::Map::edit_limit).
    #[error("filling {area} would take about {} MiB, and the limit for one edit is {} MiB", .bytes >> 20, .limit >> 20)]
    TooLarge {
        /// Where it would have written.
        area: CellBox,
        /// The estimate.
        bytes: u64,
        /// The limit, in bytes.
        limit: u64,
    },
    /// A flood fill found more connected cells than it was allowed.
    #[error("more than {limit} cells are connected to {start}")]
    FloodLimit {
        /// Where the flood began.
        start: CellPos,
        /// The most cells it could take.
        limit: usize,
    },
    /// A copy would reach past the ends of `i32`.
    #[error("a copy of {area} placed at {to} would reach beyond the largest coordinate")]
    OutOfSpace {
        /// The source region.
        area: CellBox,
        /// The low corner of the destination.
        to: CellPos,
    },
    /// A chunk's size is not the map's.
    #[error("a chunk of {found} does not fit a map with chunks of {expected}")]
    ChunkSize {
        /// The map's chunk size.
        expected: ChunkSize,
        /// The chunk's.
        found: ChunkSize,
    },
    /// A chunk has cells whose positions would lie past the ends of `i32`.
    #[error("chunk {0} holds cells beyond the range of coordinates")]
    ChunkOutOfSpace(ChunkKey),
}

/// A problem with the named maps of a [`Grid`](crate::Grid).
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum GridError {
    /// The name is taken.
    #[error("there is already a map named `{0}`")]
    Duplicate(String),
    /// No map has the name.
    #[error("there is no map named `{0}`")]
    Missing(String),
    /// The map has another value type or chunk kind.
    #[error("map `{name}` is a {found}, not a {wanted}")]
    WrongType {
        /// The map's name.
        name: String,
        /// Its type.
        found: &'static str,
        /// The type asked for.
        wanted: &'static str,
    },
}

/// A kind or material that a [`KindTable`](crate::KindTable) cannot take.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum KindError {
    /// The name is taken.
    #[error("there is already a kind named `{0}`")]
    Duplicate(String),
    /// Every id is taken.
    #[error("no id is left for `{0}`: a table holds {max} kinds and as many materials", max = crate::KindId::COUNT)]
    Full(String),
    /// A cube names a material that the table lacks.
    #[error("kind `{0}` uses a material that is not in the table")]
    UnknownMaterial(String),
    /// A block has too few or too many places.
    #[error("a block has from 1 to 8 micro-tiles along each side, not {}, {} and {}", .0[0], .0[1], .0[2])]
    BlockSize([u8; 3]),
    /// A micro-tile has no place in its block.
    #[error("a micro-tile at {at:?} lies outside a block of size {size:?}")]
    OutsideBlock {
        /// Where it was to go.
        at: [u8; 3],
        /// The block's places along each side.
        size: [u8; 3],
    },
}
