//! The keys of a detail style.

use crate::{Jitter, Pieces};
use std::collections::BTreeMap;

/// Scatters kinds on the ground, or on floors. Distances are Euclidean, between columns.
///
/// Beside its own tags, a solid cube that has none matches `ground` and `untagged`.
///
/// On floors, and with any of `loose`, `clumps`, `fade` and `fade_near`, a higher `density` only adds instances.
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
    /// The ground must have one of these tags, if any are given. With `floor`, it also stands on every floor.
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
    /// Makes each a loose instance, unless its kind has a footprint.
    pub loose: Option<Jitter>,
    /// Gathers them, with clearings between.
    pub clumps: Option<Clumps>,
    /// How far in from the border they reach their full density.
    pub fade: Option<u32>,
    /// By tag, how far from anything that has it they reach their full density.
    pub fade_near: BTreeMap<String, u32>,
}

/// The clumps and clearings of a [`DetailStyle`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Clumps {
    /// About how many columns wide one is, from 2 to 1024. Default 12.
    pub size: u32,
    /// About what share of the ground they cover, from 0 to 1. Default 0.5.
    pub cover: f64,
}

impl Default for Clumps {
    fn default() -> Self {
        Self { size: 12, cover: 0.5 }
    }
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
            loose: None,
            clumps: None,
            fade: None,
            fade_near: BTreeMap::new(),
        }
    }
}
