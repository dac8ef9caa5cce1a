//! Styles as a tileset states them: plain data that names kinds and tags.

#[cfg(feature = "serde")]
mod custom;
mod pieces;

#[cfg(feature = "serde")]
pub use custom::{CustomStyle, KeyValue};
pub use pieces::{Piece, Pieces};

use crate::{Course, CustomBrush};
use std::{collections::BTreeMap, sync::Arc};

/// The `step` of a style that gives none.
pub(crate) const USUAL_STEP: u32 = 6;

/// What a brush makes of its shape. In TOML, the key `type` is `path`, `fill`, `room`, `detail` or `custom`.
///
/// Every style has a `rank`. Lower ranks apply first, and a brush sees the world as the lower ranks
/// left it. A brush may override the rank of its style.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(tag = "type", rename_all = "lowercase")
)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a tileset has a few dozen, read once")]
pub enum Style {
    /// Roads, rails and rivers, for networks.
    Path(PathStyle),
    /// Lakes, plazas and dressed slopes, for areas.
    Fill(FillStyle),
    /// Rooms for areas, and corridors for networks.
    Room(RoomStyle),
    /// Scattered trees, rocks and houses, for areas.
    Detail(DetailStyle),
    /// A brush type of your own, by name. This is the form that a tileset holds.
    #[cfg(feature = "serde")]
    #[serde(rename = "custom")]
    OfType(CustomStyle),
    /// Your own code itself, which cannot be written down.
    #[cfg_attr(feature = "serde", serde(skip))]
    Custom(Arc<dyn CustomBrush>),
}

macro_rules! into_style {
    ($($variant:ident($keys:ty)),*) => {$(
        impl From<$keys> for Style {
            fn from(keys: $keys) -> Self {
                Self::$variant(keys)
            }
        }
    )*};
}
into_style!(Path(PathStyle), Fill(FillStyle), Room(RoomStyle), Detail(DetailStyle));
#[cfg(feature = "serde")]
into_style!(OfType(CustomStyle));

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
    /// Joins +X and +Z.
    pub corner: Pieces,
    /// Joins -X, +X and +Z.
    pub tee: Pieces,
    /// Joins all four.
    pub cross: Pieces,
    /// Rises one cell toward +Z. It lies on the lower level, or for a sunk style on the upper.
    pub ramp: Pieces,
    /// Runs along Z, over water or a gap. Without it, the ordinary piece spans the gap.
    pub bridge: Pieces,
    /// Stacks under a bridge, in the empty cells above the ground or the water.
    pub pier: Pieces,
    /// By a tag of the path that is crossed, the piece that has this path along Z and that one along X.
    pub crossings: BTreeMap<String, Pieces>,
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
        }
    }
}

/// A room when given to an area, and a corridor one cell wide when given to a network.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct RoomStyle {
    /// Default 500. Rooms and corridors meet only within one rank.
    pub rank: i32,
    /// In the lowest cell.
    pub floor: Pieces,
    /// Stands on the -Z side of its cell.
    pub wall: Pieces,
    /// A wall with an opening. Without it, the opening is a gap.
    pub doorway: Pieces,
    /// In the highest cell.
    pub ceiling: Pieces,
    /// Rises one cell toward +Z, in a corridor.
    pub stairs: Pieces,
    /// In cells. Default 1.
    pub height: u32,
}

impl Default for RoomStyle {
    fn default() -> Self {
        Self {
            rank: 500,
            floor: Pieces::NONE,
            wall: Pieces::NONE,
            doorway: Pieces::NONE,
            ceiling: Pieces::NONE,
            stairs: Pieces::NONE,
            height: 1,
        }
    }
}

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
