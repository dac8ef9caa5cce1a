//! Bytes for games: a sectioned big-endian format with versioned values, compact chunk encodings,
//! and a world file that survives a crash at any instant.
//!
//! ```
//! use tilecraft_codec::{FileHeader, Reader, Version, Writer, impl_value};
//!
//! #[derive(Debug, PartialEq)]
//! struct Player { name: String, position: [f32; 3] }
//! impl_value!(Player { name, position });
//!
//! const FORMAT: Version = Version::new(1, 0, 0);
//! const PLAYERS: u16 = 7;
//! let players = vec![Player { name: "Ada".into(), position: [0.5, 12.0, -3.0] }];
//!
//! let mut writer = Writer::new();
//! FileHeader::new(*b"MYGAME\r\n", FORMAT).with_name("Slot 1").write(&mut writer)?;
//! writer.section(99, FORMAT, |writer| writer.string("something from a later version"))?;
//! writer.section(PLAYERS, FORMAT, |writer| writer.value(&players))?;
//!
//! let mut reader = Reader::new(writer.into_vec());
//! assert_eq!(FileHeader::read(&mut reader, *b"MYGAME\r\n", FORMAT)?.name, "Slot 1");
//! let mut section = reader.find_section(PLAYERS)?.expect("it was written");
//! assert_eq!(section.body.value::<Vec<Player>>()?, players);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`Writer`], [`Reader`] and [`Value`] are the toolkit, which suits any game's saves.
//! - [`chunk`] turns a chunk of any kind into few bytes, and [`mod@file`] keeps maps of such chunks.
//! - [`store`] saves the objects of `tilecraft-morsels`; its repos are simply [`Value`]s.
//!
//! `docs/format.md` in the repository specifies every byte. Bad input gives an error that names the
//! place, in time and memory bounded by the input. `codec` does not know what a world means, which
//! chunks are resident or when to save: `tilecraft` does. It reads no clock, and starts no thread
//! but rayon's pool.
//!
//! # Features
//! - `grid` (default): [`chunk`], [`mod@file`], and values for tiles, positions and maps.
//! - `fs` (default): world files on the file system.
//! - `morsels`: [`store`], and values for repos.
//! - `rayon`: encodes and decodes many chunks at once, to the same bytes.
//! - `glam032`: values for the types of glam 0.32.
//! - `zstd`: compresses blobs with the C library, which is faster and does better than the Rust one.
//!   Either reads what the other wrote.
//!
//! Without `fs` and `zstd` the crate builds for `wasm32-unknown-unknown` with no C compiler.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

#[cfg(feature = "grid")]
pub mod chunk;
#[cfg(feature = "grid")]
pub mod compress;
mod error;
#[cfg(feature = "grid")]
pub mod file;
mod header;
mod lfs;
#[cfg(feature = "grid")]
mod parallel;
mod reader;
#[cfg(feature = "morsels")]
pub mod store;
mod value;
mod writer;

pub use bytes::Bytes;
#[cfg(feature = "grid")]
pub use tilecraft_grid as grid;
#[cfg(feature = "morsels")]
pub use tilecraft_morsels as morsels;

pub use error::{Cause, ReadError, WriteError};
pub use header::{FileHeader, Version};
pub use lfs::LfsPointer;
pub use reader::{Array, Reader, Section};
pub use value::{FROZEN, Value, from_bytes, to_bytes};
pub use writer::{StreamWriter, Writer};

/// How deeply sections, arrays and values may nest, in writing as in reading.
pub const MAX_DEPTH: u32 = 256;
