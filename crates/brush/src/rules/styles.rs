//! Styles with their names resolved to tiles and sets of kinds.

use super::{KindSet, Variants};
use crate::space::Dir;
use crate::{Course, CustomBrush, Form, Roll};
use std::{ops::RangeInclusive, sync::Arc};
use tilecraft_grid::Tile;

#[derive(Debug)]
pub(crate) struct StyleRules {
    pub(crate) rank: i32,
    /// How far outside its line or shape a brush writes.
    pub(crate) margin: u32,
    /// How far from a column that it writes a brush reads cells, or the geometry of its rank.
    pub(crate) reach: u32,
    pub(crate) painting: Painting,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "each lives in an `Arc` of its own")]
pub(crate) enum Painting {
    Path(PathRules),
    Fill(FillRules),
    Room(RoomRules),
    Detail(DetailRules),
    Custom(CustomRules),
}

impl StyleRules {
    pub(crate) fn grading(&self) -> Option<&Grading> {
        match &self.painting {
            Painting::Path(path) => Some(&path.grading),
            Painting::Room(room) => Some(&room.grading),
            _ => None,
        }
    }

    /// The course and the `step` of a network's edges.
    pub(crate) fn course(&self) -> Option<(Course, u32)> {
        match &self.painting {
            Painting::Custom(custom) => custom.suits(Form::Network).then_some((custom.course, custom.step)),
            _ => self.grading().map(|grading| (grading.course, grading.step)),
        }
    }

    pub(crate) fn suits_network(&self) -> bool {
        self.course().is_some()
    }

    pub(crate) fn suits_area(&self) -> bool {
        match &self.painting {
            Painting::Custom(custom) => custom.suits(Form::Area),
            other => !matches!(other, Painting::Path(_)),
        }
    }

    /// Whether an area of this style has one height.
    pub(crate) fn is_level(&self) -> bool {
        matches!(self.painting, Painting::Room(_) | Painting::Fill(FillRules { level: true, .. }))
    }
}

#[derive(Debug)]
pub(crate) struct CustomRules {
    /// The code, or else the name of the brush type that the program lacks.
    pub(crate) brush: Result<Arc<dyn CustomBrush>, String>,
    pub(crate) course: Course,
    pub(crate) step: u32,
}

impl CustomRules {
    pub(crate) const MOST_MARGIN: u32 = 16;
    /// No custom brush reads or writes farther from its geometry.
    pub(crate) const MOST_RANGE: u32 = Self::MOST_MARGIN + super::compile::FAR;

    /// Without the code, any form may be right.
    fn suits(&self, form: Form) -> bool {
        self.brush.as_ref().map_or(true, |brush| brush.forms().contains(&form))
    }
}

/// What decides the columns and heights of a network.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grading {
    pub(crate) course: Course,
    pub(crate) step: u32,
    pub(crate) run: u32,
    pub(crate) reach: u32,
    pub(crate) span: u32,
    /// Half the width, rounded down.
    pub(crate) radius: u32,
    /// For a sunk path, how far its top lies below the ground's.
    pub(crate) sink: Option<u32>,
}

impl Grading {
    /// How far along the network the height of a cell depends on other cells.
    pub(crate) fn influence(&self) -> u32 {
        self.reach + self.radius + 1
    }
}

/// The tiles of a surface, chosen by which neighbours belong to it.
#[derive(Debug)]
pub(crate) struct Cover {
    pub(crate) surface: Variants,
    pub(super) edge: Variants,
    pub(super) outer: Variants,
    pub(super) inner: Variants,
}

impl Cover {
    pub(super) fn roles(&self) -> [&Variants; 4] {
        [&self.surface, &self.edge, &self.outer, &self.inner]
    }

    /// `inside` is asked about the offsets of the eight neighbours.
    pub(crate) fn pick(&self, roll: Roll, inside: impl Fn(i32, i32) -> bool) -> Option<(Tile, &'static str)> {
        let plain = || self.surface.pick(roll, Dir::POS_Z).map(|tile| (tile, "surface"));
        if self.roles()[1..].iter().all(|role| role.is_empty()) {
            return plain();
        }
        // Whether the outside lies at `[dx, dz]` from a piece whose +Z points to `dir`.
        let outside = |dir: Dir, [dx, dz]: [i32; 2]| {
            let [dx, _, dz] = dir.orientation().apply([dx, 0, dz]);
            !inside(dx, dz)
        };
        let roles: [(_, &[[i32; 2]], _); 3] = [
            (&self.outer, &[[0, -1], [-1, 0]], "outer"),
            (&self.edge, &[[0, -1]], "edge"),
            (&self.inner, &[[-1, -1]], "inner"),
        ];
        let fitting = roles.into_iter().find_map(|(pieces, sides, rule)| {
            let dir = Dir::ALL.into_iter().find(|dir| sides.iter().all(|side| outside(*dir, *side)))?;
            Some((pieces.pick(roll, dir)?, rule))
        });
        fitting.or_else(plain)
    }
}

#[derive(Debug)]
pub(crate) struct PathRules {
    pub(crate) grading: Grading,
    pub(crate) width: u32,
    /// By `Junction`.
    pub(crate) junctions: [Variants; 5],
    pub(crate) ramp: Variants,
    pub(crate) bridge: Variants,
    pub(crate) pier: Variants,
    pub(crate) crossings: Vec<(KindSet, Variants)>,
    pub(crate) cover: Cover,
    pub(crate) bed: Variants,
    pub(crate) bridge_bed: Variants,
    pub(crate) bank: Variants,
    pub(crate) depth: u32,
    pub(crate) fill: u32,
    pub(crate) cut: u32,
    pub(crate) headroom: u32,
}

impl PathRules {
    /// How many columns beside a path are sloped towards it.
    pub(crate) const VERGE: u32 = 2;

    /// Whether the tile is one of this style's own pieces.
    pub(crate) fn owns(&self, tile: Tile) -> bool {
        self.junctions.iter().chain([&self.ramp, &self.bridge]).any(|role| role.has_kind_of(tile))
    }
}

#[derive(Debug)]
pub(crate) struct FillRules {
    pub(crate) cover: Cover,
    pub(crate) level: bool,
    pub(crate) depth: u32,
    pub(crate) bed: Variants,
    pub(crate) bank: Variants,
    pub(crate) slope: Variants,
    pub(crate) slope_outer: Variants,
    pub(crate) slope_inner: Variants,
    pub(crate) cliff: Variants,
}

impl FillRules {
    /// How many columns around a level area are sloped towards it.
    pub(crate) const SHORE: u32 = 4;
}

#[derive(Debug)]
pub(crate) struct RoomRules {
    pub(crate) grading: Grading,
    pub(crate) floor: Variants,
    pub(crate) wall: Variants,
    pub(crate) doorway: Variants,
    pub(crate) ceiling: Variants,
    pub(crate) stairs: Variants,
    pub(crate) height: u32,
}

#[derive(Debug)]
pub(crate) struct Distance {
    pub(crate) tag: String,
    pub(crate) kinds: KindSet,
    pub(crate) cells: u32,
}

#[derive(Debug)]
pub(crate) struct DetailRules {
    pub(crate) kinds: Variants,
    /// A column is a candidate if the low half of its roll is below this.
    pub(crate) threshold: u64,
    pub(crate) spacing: u32,
    /// How far from its candidate column any of the footprints extends.
    pub(crate) radius: u32,
    /// How far from a footprint the rules look.
    pub(crate) sight: u32,
    pub(crate) turn: bool,
    pub(crate) on: Option<KindSet>,
    pub(crate) never_on: KindSet,
    pub(crate) avoid: Vec<Distance>,
    pub(crate) near: Vec<Distance>,
    pub(crate) max_slope: Option<u32>,
    pub(crate) heights: RangeInclusive<i32>,
}

impl DetailRules {
    #[inline]
    pub(crate) fn is_candidate(&self, roll: Roll) -> bool {
        roll.bits() & 0xFFFF_FFFF < self.threshold
    }
}
