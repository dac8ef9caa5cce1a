//! What evaluation has to say: diagnostics, and the reasons behind a cell.

use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::fmt;
use tilecraft_grid::{CellPos, Loose, Slot, Tile};
use tilecraft_morsels::ObjectId;

/// Something that a brush cannot build or is in the way of, or an object that makes no sense as part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The brush's name; empty for a pin.
    pub brush: String,
    /// The cell that shows the fallback tile, or where the harm is done, if the fault has one.
    pub at: Option<CellPos>,
    /// What is wrong.
    pub fault: Fault,
}

/// What a [`Diagnostic`] reports.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum Fault {
    #[error("too steep: the path cannot climb this far here")]
    TooSteep,
    /// The edges at a corner of a curve are too short for its style's radius.
    #[error("too sharp: the edges are too short to turn this far")]
    TooSharp,
    #[error("the style has no `{0}` piece")]
    NoPiece(&'static str),
    #[error("no `{0}` piece of the style is small enough to fit here")]
    NoRoom(&'static str),
    #[error("the prefab `{name}` cannot be placed: {cause}")]
    NoPrefab { name: String, cause: String },
    #[error("an edge has the style `{0}`, which is not a path of the same width and depth as its network")]
    EdgeStyle(String),
    #[error("no tile for this junction")]
    NoJunction,
    #[error("another path passes only one cell above or below")]
    NoHeadroom,
    #[error("no room for stairs between the storeys")]
    NoRoomForStairs,
    #[error("no way leads from the door to the ground")]
    NoWayIn,
    #[error("the path runs under water")]
    Submerged,
    #[error("the tileset has no style `{0}` for this form of brush")]
    UnknownStyle(String),
    #[error("the style `{style}` needs the brush type `{brush_type}`, which this program lacks")]
    NoBrushType { style: String, brush_type: String },
    #[error("{0}")]
    Custom(String),
    #[error("the tileset has no kind `{0}`")]
    UnknownKind(String),
    #[error("it shows nothing: {0}")]
    Prefab(String),
    #[error("another brush has the same name")]
    DuplicateName,
    #[error("object {object} is ignored: {cause}")]
    Malformed { object: ObjectId, cause: String },
    #[error("{harm} {victim}{}", if *.more > 0 { format!(", here and in {more} more cell(s)") } else { String::new() })]
    Harms { harm: Harm, victim: Victim, more: usize },
    #[error("it covers too many columns to be checked whole; ask about a smaller area")]
    TooLarge,
}

/// What a brush does to something that was placed by hand, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Harm {
    /// It clears or replaces the tile.
    Removes,
    /// It puts a tile of its own where that one stands.
    Overlaps,
    /// It takes the ground from under the tile.
    Undermines,
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["removes", "overlaps", "undermines"][*self as usize])
    }
}

/// A tile that was placed by hand, and that a brush harms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Victim {
    /// The name of its kind.
    pub kind: String,
    /// Its own cell, if it has a footprint.
    pub anchor: Option<CellPos>,
    /// The name of the placement that it is part of, if any.
    pub placement: Option<String>,
}

impl fmt::Display for Victim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.kind)?;
        self.anchor.iter().try_for_each(|anchor| write!(f, " at {anchor}"))?;
        self.placement.iter().try_for_each(|name| write!(f, " of placement `{name}`"))
    }
}

impl Diagnostic {
    /// For a brush that a search had to leave unfinished.
    pub fn too_large(brush: String) -> Self {
        Self { brush, at: None, fault: Fault::TooLarge }
    }

    /// Leaves one diagnostic for all the harm that a brush does to one tile with a footprint, to one
    /// placement, or to the other tiles of one kind. It names the worst, and counts the other cells.
    pub fn condense(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (mut kept, mut places) = (Vec::<Self>::new(), HashMap::new());
        for next in all {
            let Fault::Harms { harm, victim, more } = &next.fault else {
                kept.push(next);
                continue;
            };
            let kind = (victim.anchor.is_some() || victim.placement.is_none()).then(|| victim.kind.clone());
            match places.entry((next.brush.clone(), kind, victim.anchor, victim.placement.clone())) {
                Entry::Vacant(place) => {
                    place.insert((kept.len(), next.at));
                    kept.push(next);
                }
                Entry::Occupied(mut place) => {
                    let (index, last) = place.get_mut();
                    let Self { at, fault: Fault::Harms { harm: worst, victim: named, more: count }, .. } =
                        &mut kept[*index]
                    else {
                        continue;
                    };
                    // The cells of one footprint are one thing.
                    *count += if victim.anchor.is_none() && *last != next.at { 1 + more } else { 0 };
                    *last = next.at;
                    if harm < worst {
                        (*at, *worst, *named) = (next.at, *harm, victim.clone());
                    }
                }
            }
        }
        kept
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.brush.is_empty() { f.write_str("pin") } else { write!(f, "brush `{}`", self.brush) }?;
        if let Some(at) = self.at {
            write!(f, " at {},{},{}", at.x, at.y, at.z)?;
        }
        write!(f, ": {}", self.fault)
    }
}

/// Why a cell holds what it does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The base tiles in the cell.
    pub base: Vec<(Slot, Tile)>,
    /// What brushes and pins did there, in order. The last to write a slot wins.
    pub reasons: Vec<Reason>,
    /// The loose instances that the base has in the cell.
    pub base_loose: Vec<Loose>,
}

impl Explanation {
    /// The loose instances that the cell shows in the end, sorted.
    pub fn loose(&self) -> Vec<Loose> {
        let mut shown = BTreeSet::from_iter(self.base_loose.iter().copied());
        for reason in &self.reasons {
            match reason.effect {
                Effect::Added { loose, .. } => shown.insert(loose),
                Effect::Removed { loose, .. } => shown.remove(&loose),
                _ => false,
            };
        }
        shown.into_iter().collect()
    }

    /// What the slot shows in the end.
    pub fn tile(&self, slot: Slot) -> Option<Tile> {
        let written = self.reasons.iter().rev().find_map(|reason| match reason.effect {
            Effect::Wrote { slot: own, tile, .. } if own == slot => Some(tile),
            _ => None,
        });
        written.unwrap_or_else(|| self.base.iter().find(|(own, _)| *own == slot).map(|(_, tile)| *tile))
    }
}

/// One thing that a brush or a pin did to a cell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason {
    /// The brush's name; `None` for a pin.
    pub brush: Option<String>,
    /// The edge, if the brush is a network.
    pub edge: Option<ObjectId>,
    /// What it did.
    pub effect: Effect,
}

/// What a [`Reason`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// It filled or emptied a slot.
    Wrote {
        /// Which slot.
        slot: Slot,
        /// What it put there.
        tile: Option<Tile>,
        /// The rule that did: a key of the style such as `corner`, `bridge` or `wall`, or one of
        /// `cutting`, `tunnel`, `embankment`, `hollow`, `scatter`, `pattern`, `prefab`, `override`, `stroke`, `pin`, `fallback` and `custom`.
        rule: &'static str,
    },
    /// It added a loose instance.
    Added {
        /// The instance.
        loose: Loose,
        /// The rule that did, as for [`Wrote`](Self::Wrote).
        rule: &'static str,
    },
    /// It took a loose instance away.
    Removed {
        /// The instance.
        loose: Loose,
        /// The rule that did, as for [`Wrote`](Self::Wrote).
        rule: &'static str,
    },
    /// It could not build what belongs there, and shows the fallback tile.
    Failed(Fault),
    /// A rule of a detail brush, or one for things along a line, kept the cell free.
    KeptOut(Refusal),
    /// The cell belongs to the footprint of a tile that is anchored in another.
    Reserved {
        /// The cell that holds the tile.
        anchor: CellPos,
    },
}

/// The rule by which a detail brush left a column alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum Refusal {
    #[error("the mask leaves this column out")]
    Mask,
    #[error("density: the column is not a candidate")]
    Density,
    #[error("spacing: a candidate nearby has priority")]
    Spacing,
    #[error("there is no ground")]
    NoGround,
    #[error("the place is taken")]
    Taken,
    #[error("on: the ground has none of the tags")]
    On,
    #[error("never_on: the ground has one of the tags")]
    NeverOn,
    #[error("avoid: `{tag}` is within {distance}")]
    Avoid { tag: String, distance: u32 },
    #[error("near: no `{tag}` is within {distance}")]
    Near { tag: String, distance: u32 },
    #[error("max_slope: the ground is too uneven")]
    Slope,
    #[error("the ground is too low or too high")]
    Height,
    #[error("clumps: the column is in a clearing")]
    Clearing,
    #[error("fade: the border is near")]
    Border,
    #[error("fade_near: `{tag}` is near")]
    Fade { tag: String },
    #[error("a doorway or stairs must be kept clear")]
    Passage,
}
