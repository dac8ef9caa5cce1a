//! The keys of a detail style.

use crate::Pieces;
use std::collections::BTreeMap;

/// Scatters kinds on the ground. Distances are Euclidean, between columns.
///
/// Beside its own tags, a solid cube that has none matches `ground` and `untagged`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct DetailStyle {
    /// Default 700.
    pub rank: i32,
    /// What to scatter, by weight.
    pub kinds: Pieces,
    /// The share of columns that are candidates, from 0 to 1. Default 0.1.
    pub density: f64,
    /// Of two candidates nearer than this, one gives way. Default 1.
    pub spacing: u32,
    /// Whether each gets a random quarter turn. Default true.
    pub turn: bool,
    /// The ground must have one of these tags, if any are given.
    pub on: Vec<String>,
    /// The ground must have none of these tags.
    pub never_on: Vec<String>,
    /// By tag, the distance within which nothing on the surface may have it.
    pub avoid: BTreeMap<String, u32>,
    /// By tag, the distance within which something on the surface must have it.
    pub near: BTreeMap<String, u32>,
    /// The greatest difference in height to the four neighbouring columns.
    pub max_slope: Option<u32>,
    /// The lowest Y to stand in.
    pub min_height: Option<i32>,
    /// The highest Y to stand in.
    pub max_height: Option<i32>,
}

impl Default for DetailStyle {
    fn default() -> Self {
        Self {
            rank: 700,
            kinds: Pieces::NONE,
            density: 0.1,
            spacing: 1,
            turn: true,
            on: Vec::new(),
            never_on: Vec::new(),
            avoid: BTreeMap::new(),
            near: BTreeMap::new(),
            max_slope: None,
            min_height: None,
            max_height: None,
        }
    }
}
