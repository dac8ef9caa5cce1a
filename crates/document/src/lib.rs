//! Saved worlds as documents: the text form, what differs between two, three-way merges, and salvage.
//!
//! A [`Document`] needs no tileset and none of a game's types. It goes by the names of kinds, and takes
//! the cells of any map and the properties of any object as they are stored.
//!
//! ```
//! use tilecraft_document::{self as document, Document};
//!
//! let world = |cells: &str| Document::from_bytes("example", format!("tilecraft 1\n[map body]\n{cells}\n[end]"));
//! let base = world("0,0,0 4*grass")?;
//! let (ours, theirs) = (world("0,0,0 stone 3*grass")?, world("0,0,0 3*grass sand")?);
//! assert_eq!(document::diff(&base, &ours)?[0].to_string(), "body 0,0,0: grass became stone");
//!
//! let merged = document::merge(&base, &ours, &theirs, document::Side::Ours)?;
//! assert!(merged.conflicts().is_empty());
//! assert!(merged.document()?.to_text()?.contains("0,0,0 stone 2*grass sand"));
//! # Ok::<(), document::DocumentError>(())
//! ```

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod boxes;
mod chunks;
mod diff;
mod document;
mod error;
mod extras;
#[cfg(feature = "fs")]
mod fs;
mod kinds;
mod labels;
mod mend;
mod merge;
mod records;
mod salvage;
#[cfg(feature = "fs")]
mod stores;
mod text;

pub use diff::{Difference, diff};
pub use document::{Document, Form};
pub use error::DocumentError;
#[cfg(feature = "fs")]
pub use fs::merge_into_file;
pub use mend::namesakes;
pub use merge::{Conflict, Merged, Side, merge};
#[cfg(feature = "fs")]
pub use salvage::salvage_as;
pub use salvage::{Salvaged, salvage};
#[cfg(feature = "fs")]
pub use stores::{open_store, open_store_read_only, save_merging, save_store_as};
pub use text::TextError;

use document::named;
