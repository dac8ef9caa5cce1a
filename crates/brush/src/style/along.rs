//! The keys of a rule that places things along a path, the border of an area or the walls of a room.

use crate::Pieces;
use std::collections::BTreeMap;

/// What stands along a line: lamps, houses, towers, fences, windows, furniture.
///
/// Distances are in cells, from the middle of the brush's own cell at the line.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Along {
    /// What to place, by weight. The front of each is +Z.
    pub kinds: Pieces,
    /// Prefabs of the world to place, by name and weight.
    pub prefabs: Pieces,
    /// The longest side that one of the prefabs may have. Default 6.
    pub largest: u32,
    /// What is stacked on each, from the bottom up.
    pub above: Vec<Pieces>,
    /// The parts of the line that get one. If empty, the usual ones for its `side`.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "read::places"))]
    pub at: Vec<Place>,
    /// The storeys of a building that get one: 0 is the lowest and -1 the highest. If empty, all.
    pub storeys: Vec<i32>,
    /// One in this many cells. With `None` they are packed end to end.
    pub every: Option<u32>,
    /// Shifts the rhythm of `every`. Default 0.
    pub start: u32,
    /// The cells between two that are packed. Default 0.
    pub gap: u32,
    /// The share of places that get one, from 0 to 1 (the default).
    pub chance: f64,
    /// With `None`: both sides, or the middle where that is all that makes sense.
    pub side: Option<Side>,
    /// Outward to its nearest cell. A negative one leads into the area. Default 0.
    pub offset: f64,
    /// Along the line, for a loose one. Default 0.
    pub slide: f64,
    /// Upward. Default 0.
    pub up: f64,
    /// Default [`Facing::In`].
    pub face: Facing,
    /// Whether it is a loose instance, of which a cell may have several. A distance that is not a whole number
    /// also makes it one.
    pub loose: bool,
    /// The width that a loose one keeps free of others. Default 0.2.
    pub size: f64,
    /// Whether it takes the place of the brush's own piece, rather than standing on it.
    pub replace: bool,
    /// How far the ground under it may be raised or lowered to the level of the line. Default 2.
    pub level: u32,
    /// By a tag of a path or water that passes through, what stands there instead.
    pub gates: BTreeMap<String, Pieces>,
}

impl Default for Along {
    fn default() -> Self {
        Self {
            kinds: Pieces::NONE,
            prefabs: Pieces::NONE,
            largest: 6,
            above: Vec::new(),
            at: Vec::new(),
            storeys: Vec::new(),
            every: None,
            start: 0,
            gap: 0,
            chance: 1.0,
            side: None,
            offset: 0.0,
            slide: 0.0,
            up: 0.0,
            face: Facing::In,
            loose: false,
            size: 0.2,
            replace: false,
            level: 2,
            gates: BTreeMap::new(),
        }
    }
}

/// A part of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Place {
    /// A level straight of a path, a side of an area, or a wall.
    Straight,
    /// The last cell of a path.
    End,
    /// A bend of a path, or a convex corner of an area.
    Corner,
    /// A concave corner of an area.
    Inner,
    /// Where three or four ways meet.
    Junction,
    /// A straight next to a junction. Its direction is toward that.
    Approach,
    /// Where a path climbs.
    Ramp,
    /// A straight over water or a gap.
    Bridge,
    /// Under the ground.
    Tunnel,
    /// A gate or a level crossing.
    Crossing,
    /// A wall with a way through it.
    Doorway,
    /// The wall by which a building is entered.
    Door,
    /// A wall with the open air behind it.
    Outside,
    /// Any cell of an area, a room or a wide path.
    Floor,
    /// A cell of a room that has no wall on any side.
    Inside,
    /// The top of a building.
    Roof,
}

/// Where a thing stands, across its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Side {
    /// Every side that is open.
    Both,
    /// Both sides, in turn.
    Staggered,
    /// On the left of a path, going the way that it was drawn.
    Left,
    /// On its right.
    Right,
    /// One, on the line itself.
    Middle,
}

/// Where a thing's front points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Facing {
    /// Toward the middle of the path, or into the area. In the middle, it is turned as the piece there is.
    In,
    /// The other way.
    Out,
    /// As traffic that keeps right. In the middle, the way that the path was drawn.
    Along,
    /// The other way.
    Against,
    /// At random.
    Any,
}

#[cfg(feature = "serde")]
mod read {
    use super::Place;
    use serde::de::value::SeqAccessDeserializer;
    use serde::de::{Deserialize, Deserializer, Error, IntoDeserializer, SeqAccess, Visitor};
    use std::fmt;

    /// Written out because an untagged enum would hide which word is misspelt.
    struct OneOrMany;

    impl<'de> Visitor<'de> for OneOrMany {
        type Value = Vec<Place>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a part of a line such as \"corner\", or a list of these")
        }

        fn visit_str<E: Error>(self, word: &str) -> Result<Vec<Place>, E> {
            Place::deserialize(word.into_deserializer()).map(|place| vec![place])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<Place>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list))
        }
    }

    pub(super) fn places<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Place>, D::Error> {
        deserializer.deserialize_any(OneOrMany)
    }
}
