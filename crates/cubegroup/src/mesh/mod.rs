//! Cells to faces.
//!
//! A chunk is cut into blocks of at most 32³ cells, so that a row of a block is one `u32` mask.
//! Each block goes through these steps, one module each:
//!
//! 1. `gather` copies it, with a border of one cell, into a fixed array of palette indices.
//! 2. `coarsen` replaces it with a blockier one, for a lower level of detail.
//! 3. `cull` finds the visible faces by shifting and masking rows, as if every cube were plain and
//!    opaque; `special` corrects that for those that are not.
//! 4. `merge` joins faces into quads, with `looks` where equal cells do not tell which, or `each` makes a quad of every one.

mod block;
mod coarsen;
mod cull;
mod each;
mod gather;
mod kernel;
mod looks;
mod merge;
mod mesher;
mod occlusion;
mod options;
mod palette;
mod quads;
mod remesh;
mod shape;
mod simd;
mod special;
mod transpose;
mod triangles;

pub(crate) use block::blocks;
pub use gather::{Neighbourhood, chunks_to_remesh, has_smooth};
pub use mesher::Mesher;
pub use options::MeshOptions;
pub use palette::Palette;
pub use quads::{PackedQuad, Pass, Quad, Quads, ShapedFace};
pub use remesh::Remesh;
pub use simd::Instructions;
pub(crate) use simd::{Kernel, Simd};
pub use triangles::{IndexRange, Triangles};

use tilecraft_grid::{ChunkSize, MaterialId};

/// Why cells could not be meshed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum MeshError {
    #[error("a chunk of {size} with its border has {expected} cells, not {found}")]
    WrongLength { size: ChunkSize, expected: u64, found: usize },
    #[error("cell {at} of the slice is {index}, which the palette lacks")]
    UnknownIndex { at: usize, index: u16 },
    #[error("the neighbour at {offset:?} is a chunk of {found}, not {expected}")]
    WrongNeighbour { offset: [i32; 3], expected: ChunkSize, found: ChunkSize },
    #[error("a palette holds at most 65,535 cubes")]
    PaletteFull,
    #[error("material {} does not fit in a quad's 21 bits", .0.0)]
    MaterialTooLarge(MaterialId),
}
