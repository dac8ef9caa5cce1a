//! Other tools' files, as tiles for a Tilecraft world.
//!
//! ```no_run
//! use tilecraft::{Transaction, World};
//! use tilecraft_formats::{ImportOptions, import};
//!
//! let mut world = World::new();
//! let imported = import(&std::fs::read("castle.vox")?, &ImportOptions::default(), |_, _| {})?;
//! imported.notes.iter().for_each(|note| eprintln!("{note}"));
//! world.apply(&Transaction::new().paste(imported.fragment, [0, 0, 0]))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each format is a feature and a module. Imports fill the body slot, and turn but never mirror.
//! `formats` works on bytes and never opens a file.

#[cfg(feature = "heightmap")]
pub mod heightmap;
#[cfg(feature = "image")]
pub mod image;
mod import;
#[cfg(feature = "kogama")]
pub mod kogama;
#[cfg(feature = "vox")]
pub mod vox;

pub use import::{ImportError, ImportOptions, Imported, import};
