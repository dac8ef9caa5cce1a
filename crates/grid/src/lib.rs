//! Cells of any value type in boundless, chunked 3D maps.
//!
//! ```
//! use tilecraft_grid::{CellBox, ChunkSize, Face, Map};
//!
//! let mut map: Map<char> = Map::new(ChunkSize::DEFAULT);
//! map.fill(CellBox::new([-100, -4, -100], [100, -1, 100]), '#')?;
//! map.set([3, 0, -7], 'T');
//!
//! assert_eq!(map.get([3, 0, -7]), Some(&'T'));
//! assert_eq!(map.len(), 201 * 4 * 201 + 1);
//!
//! let hit = map.raycast([3.5, 50.0, -6.5], [0.0, -1.0, 0.0], 100.0).unwrap();
//! assert_eq!((hit.value, hit.face), (&'T', Some(Face::PosY)));
//! # Ok::<(), tilecraft_grid::EditError>(())
//! ```
//!
//! Space is right-handed with Y up. Cell `(x, y, z)` covers `[x, x + 1)` on each axis, every `i32`
//! is a valid coordinate, and nothing wraps.
//!
//! - A [`Map`] holds one value type, in chunks of a [`ChunkSize`] that you choose. A [`Grid`] holds
//!   several named maps over one space.
//! - A chunk kind decides how a chunk is stored: [`PackedChunk`] (the default), [`LinearChunk`],
//!   [`SparseChunk`], or your own [`Chunk`], which [`conformance::check`] will test for you.
//! - A [`Tile`] is a 32-bit cell value: a [`Kind`] from a [`KindTable`], one of the 48
//!   [`Orientation`]s, and an appearance. A [`Loose`] adds an offset, a free turn and a scale.
//!
//! `grid` never opens a file, starts a thread or draws anything.
//!
//! # Features
//! - `rayon`: parallel iteration.
//! - `glam032`: conversions to and from the vectors and matrices of glam 0.32.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod chunk;
pub mod conformance;
mod error;
#[cfg(feature = "glam032")]
mod glam032;
mod grid;
mod map;
mod space;
mod tiles;

pub use chunk::{
    BRICK_CELLS, BRICK_SIDE, Brick, Bricks, Chunk, LinearChunk, PackedChunk, SharedChunk, SparseChunk,
    Strides, Value,
};
pub use error::{ChunkSizeError, EditError, GridError, KindError, ParseCellError};
pub use grid::{Grid, GridMapId};
pub use map::{Cells, Cursor, Map, RayHit, RegionCopy, Revision, raycast_chunks};
pub use space::{CellBox, CellPos, ChunkKey, ChunkSize, Face, LocalBox, LocalPos, Orientation, StackKey};
pub use tiles::{
    Bend, BendEnd, Block, Collision, Corners, Cube, Fill, Kind, KindId, KindTable, Look, Loose, LooseCell,
    Material, MaterialId, MicroPos, PropertyValue, Slot, Tile,
};
pub use tiles::{Boxes, Cuboid, Opacity, Original, Texture, TextureTurn};
