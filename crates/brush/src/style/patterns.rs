//! The keys of a style of pattern rules.

use crate::{Jitter, Pieces};
use std::collections::BTreeMap;

/// Puts tiles wherever the cells of an area match small patterns, at any height.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct PatternStyle {
    /// Default 650.
    pub rank: i32,
    /// What each letter asks of a cell, as tags or names of kinds with spaces between them. The cell must have
    /// one of the plain words, if there are any, and none of those that begin with `!`.
    ///
    /// `.` is always an empty cell, `*` one that is not, and `?` any.
    pub key: BTreeMap<String, String>,
    /// The first that matches a cell wins it.
    pub rules: Vec<PatternRule>,
    /// The lowest Y to match.
    pub min_height: Option<i32>,
    /// The highest Y to match.
    pub max_height: Option<i32>,
}

/// A pattern, and what to do where its middle cell matches.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct PatternRule {
    /// From the bottom up. Each is rows from -Z to +Z with white space between them, and a row is letters from
    /// -X to +X. Each of the three sizes is odd, and at most 9.
    pub layers: Vec<String>,
    /// Whether it also matches in its three quarter turns about Y, which turn the tile too. Default false.
    pub turns: bool,
    /// Whether it also matches mirrored in X, which mirrors the tile too. Default false.
    pub mirrors: bool,
    /// The share of matches that count, from 0 to 1 (the default).
    pub chance: f64,
    /// What to put, by weight, in its kind's slot.
    pub put: Pieces,
    /// Whether to empty the cell's body and prop, and take its loose instances. Default false.
    pub erase: bool,
    /// From the middle cell to the one that is written. It turns with the pattern.
    pub offset: [i32; 3],
    /// Makes what is put a loose instance.
    pub loose: Option<Jitter>,
    /// Whether later rules may match the cell too. Default false.
    pub go_on: bool,
}

impl Default for PatternStyle {
    fn default() -> Self {
        Self { rank: 650, key: BTreeMap::new(), rules: Vec::new(), min_height: None, max_height: None }
    }
}

impl Default for PatternRule {
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            turns: false,
            mirrors: false,
            chance: 1.0,
            put: Pieces::NONE,
            erase: false,
            offset: [0; 3],
            loose: None,
            go_on: false,
        }
    }
}
