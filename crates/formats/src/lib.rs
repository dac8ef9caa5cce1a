//! Other tools' files, into and out of a Tilecraft world.
//!
//! ```no_run
//! use std::{fs::File, io::BufReader};
//! use tilecraft_formats::{ImportOptions, import_into_blocking};
//!
//! let mut world = tilecraft::World::new();
//! let file = BufReader::new(File::open("castle.vox")?);
//! let report = import_into_blocking(&mut world, file, [0, 0, 0], &ImportOptions::default(), |_, _| {})?;
//! report.notes.iter().for_each(|note| eprintln!("{note}"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`import_into_blocking`] works piece by piece, so the result may be larger than memory. [`import`]
//! gives the whole file as a value, which makes one transaction that can be undone.
//!
//! Each format is a feature and a module, and an [`Importer`] adds one of your own. Imports fill the body
//! slot, and turn but never mirror.
//! `formats` works on readers and writers. It opens only the files that a [`Linked`] lets it.
//! `docs/formats.md` says what each format keeps and loses.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

#[cfg(feature = "gltf")]
mod gathering;
#[cfg(feature = "gltf")]
pub mod gltf;
#[cfg(feature = "heightmap")]
pub mod heightmap;
#[cfg(feature = "image")]
pub mod image;
#[cfg(feature = "gltf")]
mod images;
mod import;
#[cfg(feature = "gltf")]
pub mod kit;
#[cfg(feature = "kogama")]
pub mod kogama;
mod listing;
#[cfg(feature = "gltf")]
mod models;
#[cfg(feature = "gltf")]
pub mod obj;
#[cfg(feature = "image")]
mod png_palette;
#[cfg(feature = "schem")]
pub mod schem;
#[cfg(feature = "tiled")]
pub mod tiled;
mod unread;
#[cfg(feature = "vox")]
pub mod vox;
#[cfg(any(feature = "kogama", feature = "vox"))]
mod voxels;

#[cfg(feature = "gltf")]
pub use gathering::{Files, Gathering, art_of};
#[cfg(feature = "gltf")]
pub use images::{reducing_asset_decoder, with_images_within};
pub use import::{
    ImportError, ImportOptions, Imported, Importer, Input, Linked, Output, Report, import,
    import_into_blocking,
};
pub use listing::{ListError, list_tiles_blocking};
#[cfg(feature = "gltf")]
pub use models::asset_decoder;
pub use unread::UnreadFormat;
