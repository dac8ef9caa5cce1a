//! A tileset for a folder of models, guessed from their shapes.
//!
//! A piece's role and its turn follow from where it meets the sides of its cell, and with what profile. Names
//! decide only between pieces, or roles, that the shapes leave open.

mod cell;
mod fences;
mod files;
mod fit;
mod merge;
mod names;
mod panel;
mod pieces;
mod plan;
mod plateau;
mod pose;
mod profile;
mod rampart;
mod roads;
mod role;
mod roofs;
mod rooms;
mod scenery;
mod shape;
mod stock;
mod street;
mod survey;
mod walls;
mod ways;

pub use files::{TILESET_NAME, is_model, keep_best_format, read_model};
pub use fit::{Casting, Fitted, fit};
pub use merge::update;
pub use names::stem;
pub use role::Role;

use std::collections::{BTreeMap, BTreeSet};
use tilecraft::Model;
use tilecraft::stream::asset::AssetPath;

/// A tileset, and what was guessed to make it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guess {
    /// The tileset file, which belongs in the folder that the models' paths start from.
    pub toml: String,
    /// One for each guess, in words for the user.
    pub notes: Vec<String>,
}

/// Writes a tileset with a kind for each piece, and the styles that the pieces can build.
pub fn guess(models: &[(AssetPath, Model)]) -> Guess {
    let (mut notes, mut taken) = (Vec::new(), BTreeSet::from(["fallback".to_owned()]));
    let sources = pieces::sources(models, &mut notes);
    let pieces = pieces::read(&sources, &BTreeMap::new(), &mut taken);
    let plan = survey::plan(&pieces, None, taken, notes);
    Guess {
        toml: plan.to_toml() + &merge::record(sources.iter().map(|(source, _)| source)),
        notes: plan.notes,
    }
}
