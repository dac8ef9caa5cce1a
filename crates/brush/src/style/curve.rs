//! The keys of the styles for curved paths and for hills.

use crate::{Along, Pieces};
use std::collections::BTreeMap;

/// A road, a railway or a river whose edges run at any angle and round their corners. Its pieces run along Z, and are
/// bent along the centre line. Lengths are in cells.
///
/// It claims its cells with the kind `STYLE.cell`, which should have no look. A tileset adds that by itself.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct CurveStyle {
    /// Default 400.
    pub rank: i32,
    /// The ordinary piece. Its footprint says how long each is.
    pub straight: Pieces,
    /// Over water, a gap or another path.
    pub bridge: Pieces,
    /// Under the ground.
    pub tunnel: Pieces,
    /// Stacks under a bridge.
    pub pier: Pieces,
    /// The bare surface, for where roads meet.
    pub junction: Pieces,
    /// Only the +X side of the straight, which goes round the corners of a junction.
    pub kerb: Pieces,
    /// By a tag of a path that is crossed on the level, the piece to use there.
    pub crossings: BTreeMap<String, Pieces>,
    /// What stands along it.
    pub along: Vec<Along>,
    /// Default 1.
    pub width: f64,
    /// The least radius of a corner. Default 4.
    pub radius: f64,
    /// How far before a node a turn begins, if the radius allows. Default 8.
    pub round: f64,
    /// The most that it rises for each cell. Default 0.15. A river falls as the ground does.
    pub gradient: f64,
    /// The highest embankment; above it comes a bridge. Default 2.5.
    pub fill: f64,
    /// The deepest cutting; below it comes a tunnel. Default 4.5.
    pub cut: f64,
    /// The height of a tunnel, and the least under a bridge. Default 2.
    pub headroom: f64,
    /// 0 (the default) lays it on the ground. From 1 up, it is a river this deep.
    pub depth: f64,
    /// How far a river lies below the ground. Default 0.5.
    pub sink: f64,
    /// The ground under a river.
    pub bed: Pieces,
}

impl Default for CurveStyle {
    fn default() -> Self {
        Self {
            rank: 400,
            straight: Pieces::NONE,
            bridge: Pieces::NONE,
            tunnel: Pieces::NONE,
            pier: Pieces::NONE,
            junction: Pieces::NONE,
            kerb: Pieces::NONE,
            crossings: BTreeMap::new(),
            along: Vec::new(),
            width: 1.0,
            radius: 4.0,
            round: 8.0,
            gradient: 0.15,
            fill: 2.5,
            cut: 4.5,
            headroom: 2.0,
            depth: 0.0,
            sink: 0.5,
            bed: Pieces::NONE,
        }
    }
}

impl CurveStyle {
    /// The name of the kind with which the style of this name claims its cells.
    pub fn cell_kind(style: &str) -> String {
        format!("{style}.cell")
    }
}

/// Raises or sinks the ground of an area, most in its middle.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct HillStyle {
    /// Default 10.
    pub rank: i32,
    /// In cells, for an area that gives none. Default 6.
    pub rise: i32,
}

impl HillStyle {
    /// The most that a hill rises or sinks.
    pub const MOST_RISE: i32 = 512;
}

impl Default for HillStyle {
    fn default() -> Self {
        Self { rank: 10, rise: 6 }
    }
}
