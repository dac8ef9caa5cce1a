//! The keys of a fill style.

use crate::{Along, Pieces};

/// Covers an area (a lake, a plaza, a field), or dresses the steps of its ground.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct FillStyle {
    /// Default 100.
    pub rank: i32,
    /// The inside. Without it, the style only dresses steps.
    pub surface: Pieces,
    /// The rim, with the outside toward -Z.
    pub edge: Pieces,
    /// A convex corner, with the outside toward -X and -Z.
    pub outer: Pieces,
    /// A concave corner, with the outside only diagonally, toward -X -Z.
    pub inner: Pieces,
    /// Whether the whole area has one height, taken from eight columns on its rim, rather than
    /// following the ground. Default false.
    pub level: bool,
    /// 0 (the default) lays the cover on the ground. More sinks it, deepening from the rim to this.
    pub depth: u32,
    /// The ground under a sunk cover.
    pub bed: Pieces,
    /// The ground around a sunk cover.
    pub bank: Pieces,
    /// Leans on a step of one cell toward +Z.
    pub slope: Pieces,
    /// Leans on a step that is only diagonally next to it, toward +X +Z.
    pub slope_outer: Pieces,
    /// Leans on steps toward both +X and +Z.
    pub slope_inner: Pieces,
    /// Replaces the ground exposed by a step of two cells or more, and faces -Z.
    pub cliff: Pieces,
    /// What stands along its border. With this, the style needs nothing else.
    pub along: Vec<Along>,
}

impl Default for FillStyle {
    fn default() -> Self {
        Self {
            rank: 100,
            surface: Pieces::NONE,
            edge: Pieces::NONE,
            outer: Pieces::NONE,
            inner: Pieces::NONE,
            level: false,
            depth: 0,
            bed: Pieces::NONE,
            bank: Pieces::NONE,
            slope: Pieces::NONE,
            slope_outer: Pieces::NONE,
            slope_inner: Pieces::NONE,
            cliff: Pieces::NONE,
            along: Vec::new(),
        }
    }
}
