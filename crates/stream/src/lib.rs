//! Decides which chunks are near the viewers, and tells the host what came, changed and went.
//!
//! ```
//! use tilecraft_stream::grid::{CellBox, Map};
//! use tilecraft_stream::{Budget, Event, Streamer, Viewer};
//!
//! let mut map: Map<u8> = Map::default();
//! map.fill(CellBox::new([-500, 0, -500], [500, 0, 500]), 1)?;
//!
//! let mut streamer = Streamer::new(map.chunk_size());
//! let viewers = [Viewer::sphere([16.0, 5.0, 16.0], 30.0)];
//! let mut shown = 0;
//! while !streamer.is_settled(&viewers) {
//!     // Once a frame:
//!     for event in streamer.update(&mut map, &viewers, Budget::count(4)) {
//!         if let Event::Entered { .. } = event {
//!             shown += 1;
//!         }
//!     }
//! }
//! assert_eq!(shown, 9);
//! # Ok::<(), tilecraft_stream::grid::EditError>(())
//! ```
//!
//! - A [`Streamer`] schedules keys for [`Viewer`]s within a [`Budget`]. A [`ChunkSource`] makes the chunks,
//!   perhaps on [`Workers`], and owns their memory.
//! - A [`Horizon`] schedules the far chunks beyond those.
//! - [`Batches`] turns a chunk's model tiles and blocks into instances, and [`Pools`] into an engine's own
//!   objects.
//! - [`Origin`] keeps single-precision positions exact, and [`asset`] loads models and textures.
//! - [`fetch`] reads from static web hosts, and [`Url`] keeps passwords and queries out of messages.
//!
//! The host owns the loop: nothing here starts a thread or draws.
//!
//! # Features
//! - `rayon`: workers on rayon's pool.
//! - `fs`: assets from a folder.
//! - `http`, `https`: assets and byte ranges from the web.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

pub mod asset;
mod batch;
mod budget;
mod event;
mod far;
pub mod fetch;
#[cfg(feature = "http")]
pub mod http;
mod origin;
mod pool;
mod source;
mod streamer;
mod url;
mod viewer;
mod workers;

pub use tilecraft_grid as grid;

pub use batch::{Batch, BatchKey, Batches, Instance, Matrix, Mover, Place};
pub use budget::{Budget, Clock};
pub use bytes::Bytes;
pub use event::Event;
pub use far::{Detail, FarKey, Horizon};
pub use origin::Origin;
pub use pool::{Handle, Hooks, PlacedTile, Pools};
pub use source::{ChunkSource, Generated, Listing};
pub use streamer::{Hold, Readiness, Streamer};
pub use url::Url;
pub use viewer::{Area, Viewer};
pub use workers::{Job, Task, Workers};
