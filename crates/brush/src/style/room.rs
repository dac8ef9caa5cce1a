//! The keys of a room style.

use crate::{Along, Pieces};

/// A room or a building when given to an area, and a corridor one cell wide when given to a network.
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
    /// In the lowest cell of each storey.
    pub floor: Pieces,
    /// Stands on the -Z side of its cell, and faces the room with its front, +Z.
    pub wall: Pieces,
    /// A wall with an opening. Without it, the opening is a gap.
    pub doorway: Pieces,
    /// In the highest cell of each storey.
    pub ceiling: Pieces,
    /// Rises one cell toward +Z. Between storeys, it may have a footprint.
    pub stairs: Pieces,
    /// Of a storey, in cells. Default 1.
    pub height: u32,
    /// For an area that gives no number of its own. Default 1.
    pub storeys: u32,
    /// The other face of a wall, for kits whose walls have one. It is modelled as `wall` is, and faces the open air.
    pub outside: Pieces,
    /// Stands in the corner of its cell at -X and -Z, where two walls meet.
    pub post: Pieces,
    /// Stands in the same corner, where the outline turns inward.
    pub inner_post: Pieces,
    /// What differs on the lowest storey.
    pub ground: GroundStorey,
    /// Whether each side and height of a column draws its own variant. With `None`, it does if the style has a
    /// `roof`, a `door` or a `post`.
    pub varied: Option<bool>,
    /// A wall around the opening above stairs.
    pub railing: Pieces,
    /// Stacked from the floor down to the ground, in place of an embankment.
    pub foundation: Pieces,
    /// The wall by which a building is entered.
    pub door: Pieces,
    /// The tags of what the door leads to. Default `road`.
    pub door_towards: Vec<String>,
    /// How far from the building's bounds that is looked for. Default 16.
    pub door_reach: u32,
    /// Lead from the door up or down to the ground, and rise one cell toward +Z. Default: `stairs`, if they are
    /// one cell long.
    pub steps: Pieces,
    /// What lies above the highest storey.
    pub roof: Option<RoofStyle>,
    /// Windows, torches, furniture and chimneys.
    pub along: Vec<Along>,
}

/// The pieces of a building's lowest storey. Each that is left out is the one that the other storeys have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is as in `RoomStyle`")]
pub struct GroundStorey {
    pub floor: Pieces,
    pub wall: Pieces,
    pub outside: Pieces,
    pub post: Pieces,
    pub inner_post: Pieces,
}

/// The shape of a roof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum RoofForm {
    /// It slopes down to every wall.
    Hipped,
    /// As `Hipped`, but the wall at the end of each wing goes up to the ridge.
    Gabled,
    /// It has no slopes.
    Flat,
}

/// The roof of a building. Its pieces start at the bottom of their cell.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct RoofStyle {
    /// Default [`RoofForm::Hipped`].
    pub form: RoofForm,
    /// How far `slope` rises, in cells. Default 1.
    pub rise: f64,
    /// The most slopes that lie one above the other. The roof is flat above them. Default 4.
    pub levels: u32,
    /// Slopes down to -Z.
    pub slope: Pieces,
    /// Slopes down to -Z and -X.
    pub hip: Pieces,
    /// Is low only in its corner at -X and -Z. Without it, two slopes share the cell.
    pub valley: Pieces,
    /// Runs along Z, and slopes down to -X and +X.
    pub ridge: Pieces,
    /// A ridge that also slopes down to -Z. Default: `ridge`.
    pub ridge_end: Pieces,
    /// Slopes down to all four sides. Default: `ridge_end`.
    pub peak: Pieces,
    /// A flat roof, or the top of one that would have more `levels`.
    pub flat: Pieces,
    /// A wall under the end of a roof, `rise` high.
    pub gable: Pieces,
    /// The wall beside a slope. It rises toward +X, and is mirrored for the other half of a gable.
    pub gable_slope: Pieces,
    /// The wall at the end of a ridge.
    pub gable_peak: Pieces,
    /// A wall around a flat roof.
    pub parapet: Pieces,
    /// Stands in the corner at -X and -Z, where two parapets meet.
    pub post: Pieces,
    /// Whether the stairs go on up to a flat roof.
    pub access: bool,
}

impl Default for RoofStyle {
    fn default() -> Self {
        Self {
            form: RoofForm::Hipped,
            rise: 1.0,
            levels: 4,
            slope: Pieces::NONE,
            hip: Pieces::NONE,
            valley: Pieces::NONE,
            ridge: Pieces::NONE,
            ridge_end: Pieces::NONE,
            peak: Pieces::NONE,
            flat: Pieces::NONE,
            gable: Pieces::NONE,
            gable_slope: Pieces::NONE,
            gable_peak: Pieces::NONE,
            parapet: Pieces::NONE,
            post: Pieces::NONE,
            access: false,
        }
    }
}

impl RoomStyle {
    /// The most storeys that a building can have.
    pub const MOST_STOREYS: u32 = 64;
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
            storeys: 1,
            outside: Pieces::NONE,
            post: Pieces::NONE,
            inner_post: Pieces::NONE,
            ground: GroundStorey::default(),
            varied: None,
            railing: Pieces::NONE,
            foundation: Pieces::NONE,
            door: Pieces::NONE,
            door_towards: vec!["road".into()],
            door_reach: 16,
            steps: Pieces::NONE,
            roof: None,
            along: Vec::new(),
        }
    }
}
