//! Edits as words: the verbs of `tilecraft edit`. `docs/command-line.md` lists them.
//!
//! ```
//! use tilecraft::{Slot, World, script};
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass  # a lawn\nerase 4,0,4 5,0,5")?;
//! assert_eq!(world.loaded_map(Slot::Body)?.len(), 96);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Verbs`] runs scripts that have a [`Verb`] of your own, and makes live edits of verbs and scripts.

#![warn(clippy::missing_errors_doc)]

mod brushes;
mod cells;
mod describe;
mod error;
#[cfg(feature = "live")]
mod live;
mod marks;
mod noise;
mod objects;
mod prefabs;
mod run;
pub mod samples;
mod terrain;
mod verbs;
mod words;

pub use error::{ScriptError, VerbError};
#[cfg(feature = "live")]
pub use live::LiveEditError;
pub use terrain::Terrain;
pub use verbs::{Verb, Verbs};
pub use words::Words;

use tilecraft_world::{Transaction, World};

/// [`Verbs::usage`] of the built-in verbs.
pub fn usage() -> impl Iterator<Item = String> {
    Verbs::new().usage().into_iter()
}

/// [`Verbs::run_blocking`] with the built-in verbs.
///
/// # Errors
/// For the first line that fails, after taking back those before it.
pub fn run_blocking(world: &mut World, script: &str) -> Result<usize, ScriptError> {
    Verbs::new().run_blocking(world, script)
}

/// [`Verbs::run_verb_blocking`] with the built-in verbs.
///
/// # Errors
/// If the words are not a verb, or the world refuses the change.
pub fn run_verb_blocking(world: &mut World, words: &[impl AsRef<str>]) -> Result<Transaction, VerbError> {
    Verbs::new().run_verb_blocking(world, words)
}
