//! The keys of a path style.

use super::USUAL_STEP;
use crate::{Along, Course, Pieces};
use std::collections::BTreeMap;

/// A road, a railway or a river. The pieces face as each field says when unturned.
///
/// A style one cell wide uses `end` to `cross`; a wider one uses `surface` to `inner`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct PathStyle {
    /// Default 400.
    pub rank: i32,
    /// Joins +Z. Without it, a path ends in a straight.
    pub end: Pieces,
    /// Joins -Z and +Z.
    pub straight: Pieces,
    /// Joins +X and +Z. Of those with square footprints, the largest that fits is used.
    pub corner: Pieces,
    /// Joins -X, +X and +Z.
    pub tee: Pieces,
    /// Joins all four.
    pub cross: Pieces,
    /// Rises one cell toward +Z. It lies on the lower level, or for a sunk style on the upper. The longest
    /// that fits is used.
    pub ramp: Pieces,
    /// Runs along Z, over water or a gap. Without it, the ordinary piece spans the gap.
    pub bridge: Pieces,
    /// Stacks under a bridge, in the empty cells above the ground or the water.
    pub pier: Pieces,
    /// By a tag of the path that is crossed, the piece that has this path along Z and that one along X.
    pub crossings: BTreeMap<String, Pieces>,
    /// By a tag of a path or water that passes through, what stands over it. The other keeps its own piece.
    pub gates: BTreeMap<String, Pieces>,
    /// By the name of a style that other edges of a network have, the straight with this one toward -Z and that
    /// one toward +Z.
    pub joins: BTreeMap<String, Pieces>,
    /// What stands along it.
    pub along: Vec<Along>,
    /// In cells, from 1 (the default) to 31.
    pub width: u32,
    /// The inside of a wide path.
    pub surface: Pieces,
    /// The rim of a wide path, with the outside toward -Z.
    pub edge: Pieces,
    /// A convex corner, with the outside toward -X and -Z.
    pub outer: Pieces,
    /// A concave corner, with the outside only diagonally, toward -X -Z.
    pub inner: Pieces,
    /// 0 (the default) lays the path on the ground. More sinks it: it replaces this many cells.
    pub depth: u32,
    /// How far the top of a sunk path lies below its banks. Default 0.
    pub sink: u32,
    /// The ground under the path. An invisible one makes room for pieces that bring their own ground.
    pub bed: Pieces,
    /// Replaces the water right under a bridge, for a piece that brings its own river.
    pub bridge_bed: Pieces,
    /// The ground beside a sunk path.
    pub bank: Pieces,
    /// The course of edges that choose none.
    pub course: Course,
    /// The least sideways length of a step in a staircase. Default 6.
    pub step: u32,
    /// The path rises at most one cell in this many. Default 1.
    pub run: u32,
    /// How many cells along the path a rise is spread over, to each side. Default 12.
    pub reach: u32,
    /// Hills and gaps up to this long are crossed on the level. Default 6.
    pub span: u32,
    /// The highest embankment; above it comes a bridge. Default 2.
    pub fill: u32,
    /// The deepest cutting; below it comes a tunnel. Default 4.
    pub cut: u32,
    /// The height of a tunnel. Default 2.
    pub headroom: u32,
}

impl Default for PathStyle {
    fn default() -> Self {
        Self {
            rank: 400,
            end: Pieces::NONE,
            straight: Pieces::NONE,
            corner: Pieces::NONE,
            tee: Pieces::NONE,
            cross: Pieces::NONE,
            ramp: Pieces::NONE,
            bridge: Pieces::NONE,
            pier: Pieces::NONE,
            crossings: BTreeMap::new(),
            gates: BTreeMap::new(),
            joins: BTreeMap::new(),
            along: Vec::new(),
            width: 1,
            surface: Pieces::NONE,
            edge: Pieces::NONE,
            outer: Pieces::NONE,
            inner: Pieces::NONE,
            depth: 0,
            sink: 0,
            bed: Pieces::NONE,
            bridge_bed: Pieces::NONE,
            bank: Pieces::NONE,
            course: Course::Stairs,
            step: USUAL_STEP,
            run: 1,
            reach: 12,
            span: 6,
            fill: 2,
            cut: 4,
            headroom: 2,
        }
    }
}
