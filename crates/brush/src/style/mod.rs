//! Styles as a tileset states them: plain data that names kinds and tags.

mod along;
mod corners;
mod curve;
#[cfg(feature = "serde")]
mod custom;
mod detail;
mod fill;
mod jitter;
mod path;
mod patterns;
mod pieces;
mod room;

pub use along::{Along, Facing, Place, Side};
pub use corners::{CornerPieces, CornerStyle};
pub use curve::{CurveStyle, HillStyle};
#[cfg(feature = "serde")]
pub use custom::{CustomStyle, KeyValue};
pub use detail::{Clumps, DetailStyle};
pub use fill::FillStyle;
pub use jitter::Jitter;
pub use path::PathStyle;
pub use patterns::{PatternRule, PatternStyle};
pub use pieces::{Piece, Pieces};
pub use room::{GroundStorey, RoofForm, RoofStyle, RoomStyle};

use crate::CustomBrush;
use std::sync::Arc;

/// The `step` of a style that gives none.
pub(crate) const USUAL_STEP: u32 = 6;

/// What a brush makes of its shape. In TOML, the key `type` is `path`, `curve`, `fill`, `room`, `detail`,
/// `hill`, `corners`, `patterns` or `custom`.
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
    /// The same at any angle.
    Curve(CurveStyle),
    /// Raised or sunken ground, for areas.
    Hill(HillStyle),
    /// Lakes, plazas and dressed slopes, for areas.
    Fill(FillStyle),
    /// Rooms for areas, and corridors for networks.
    Room(RoomStyle),
    /// Scattered trees, rocks and houses, for areas.
    Detail(DetailStyle),
    /// Plateaus, cliffs and shores, for areas.
    Corners(CornerStyle),
    /// Tiles wherever the cells around match a pattern, for areas.
    Patterns(PatternStyle),
    /// A brush type of your own, by name. This is the form that a tileset holds.
    #[cfg(feature = "serde")]
    #[serde(rename = "custom")]
    OfType(CustomStyle),
    /// Your own code itself, which cannot be written down.
    #[cfg_attr(feature = "serde", serde(skip))]
    Custom(Arc<dyn CustomBrush>),
}

impl Style {
    /// Its rules for things along its line.
    pub(crate) fn along(&self) -> &[Along] {
        match self {
            Self::Path(style) => &style.along,
            Self::Curve(style) => &style.along,
            Self::Fill(style) => &style.along,
            Self::Room(style) => &style.along,
            _ => &[],
        }
    }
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
into_style!(Curve(CurveStyle), Hill(HillStyle), Corners(CornerStyle), Patterns(PatternStyle));
#[cfg(feature = "serde")]
into_style!(OfType(CustomStyle));
