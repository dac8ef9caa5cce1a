//! Decides which chunks are near the viewers, and tells the host what came, changed and went.
//!
//! ```
//! use tilecraft_grid::{CellBox, Map};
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
//! # Ok::<(), tilecraft_grid::EditError>(())
//! ```
//!
//! `stream` schedules keys and nothing else. A [`ChunkSource`] makes the chunks and owns their
//! memory, and the host owns the loop.

pub mod asset;
mod budget;
#[cfg(feature = "http")]
pub mod http;
mod source;
mod streamer;
mod viewer;
mod workers;

pub use budget::{Budget, Clock};
pub use source::ChunkSource;
pub use streamer::{Event, Streamer};
pub use viewer::Viewer;
pub use workers::{Job, Task, Workers};
