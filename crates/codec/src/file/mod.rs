//! The world file: named maps of chunks and named blobs, in an append-only log with a paged index.
//!
//! [`WorldFile`] is the one writer and commits [`Batch`]es. [`FileReader`] reads one save, a chunk
//! at a time; [`Catalog`] does the same without I/O, for hosts that fetch byte ranges themselves.
//! The bytes of a chunk are opaque here, and usually come from [`chunk::encode`](crate::chunk::encode).
//!
//! ```
//! use tilecraft_codec::file::{Batch, FileReader, MemoryStorage, WorldFile, new_header};
//! use tilecraft_grid::ChunkKey;
//!
//! let storage = MemoryStorage::new();
//! let mut file = WorldFile::create(storage.clone(), &new_header(), &Batch::new())?;
//!
//! let mut batch = Batch::new();
//! batch.put_chunk("body", ChunkKey::new(-1, 0, 2), "some cells");
//! batch.put_blob("settings", "gravity = 9.8");
//! file.commit(&batch)?;
//!
//! let reader = FileReader::open(bytes::Bytes::from(storage.to_vec()))?;
//! assert_eq!(reader.chunk("body", ChunkKey::new(-1, 0, 2))?.unwrap(), "some cells");
//! assert_eq!(reader.chunk("body", ChunkKey::new(0, 0, 0))?, None);
//! # Ok::<(), tilecraft_codec::file::FileError>(())
//! ```

mod append;
mod batch;
mod catalog;
mod check;
mod error;
mod fetch;
#[cfg(feature = "fs")]
mod fs;
mod head;
mod key;
mod log;
mod mend;
#[cfg(feature = "fs")]
mod one_map;
mod open;
mod page;
mod reader;
mod record;
mod replay;
mod rewrite;
mod root;
mod salvage;
mod seal;
mod storage;
mod survey;
mod syndrome;
mod writer;

pub use batch::{Batch, FIRST_EXTRA_SECTION};
pub use catalog::Catalog;
pub use check::{CheckReport, check};
pub use error::{Damage, FileError, FileErrorKind, Place};
pub use fetch::{Fed, Fetch, join_ranges};
#[cfg(feature = "fs")]
pub use fs::{FileSource, FileStorage, IfExists, NewFile, destination};
pub use head::{FORMAT, MAGIC, new_header};
#[cfg(feature = "fs")]
pub use one_map::{load_map, save_map};
pub use reader::FileReader;
pub use salvage::{Remains, SalvageReport, salvage};
pub use storage::{MemoryStorage, Source, Storage};
pub use writer::{Committed, WorldFile};
