//! Styles with their names resolved to tiles and sets of kinds.

use super::{AlongRule, CornerRules, CurveRules, DetailRules, FillRules, PathRules, PatternRules, RoomRules};
use crate::{Course, CustomBrush, Form};
use std::sync::Arc;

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
    Curve(CurveRules),
    Hill {
        rise: i32,
    },
    Fill(FillRules),
    Room(RoomRules),
    Detail(DetailRules),
    Corners(CornerRules),
    Patterns(PatternRules),
    Custom(CustomRules),
    /// The dressing of a style, which no brush has for its own.
    Along(Vec<AlongRule>),
}

impl StyleRules {
    pub(crate) fn path(&self) -> Option<&PathRules> {
        if let Painting::Path(path) = &self.painting { Some(path) } else { None }
    }

    pub(crate) fn curve(&self) -> Option<&CurveRules> {
        if let Painting::Curve(curve) = &self.painting { Some(curve) } else { None }
    }

    pub(crate) fn along(&self) -> &[AlongRule] {
        if let Painting::Along(rules) = &self.painting { rules } else { &[] }
    }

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
            Painting::Curve(_) => Some((Course::Stairs, 1)),
            _ => self.grading().map(|grading| (grading.course, grading.step)),
        }
    }

    pub(crate) fn suits_network(&self) -> bool {
        self.course().is_some()
    }

    pub(crate) fn suits_area(&self) -> bool {
        match &self.painting {
            Painting::Custom(custom) => custom.suits(Form::Area),
            other => !matches!(other, Painting::Path(_) | Painting::Curve(_)),
        }
    }

    /// Whether an area of this style has one height.
    pub(crate) fn is_level(&self) -> bool {
        matches!(
            self.painting,
            Painting::Room(_) | Painting::Corners(_) | Painting::Fill(FillRules { level: true, .. })
        )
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
    /// How far a stretch over water that leads to no bank looks ahead for a turn that does.
    pub(crate) turn_sight: u32,
    /// Half the width, rounded down.
    pub(crate) radius: u32,
    /// For a sunk path, how far its top lies below the ground's.
    pub(crate) sink: Option<u32>,
}

impl Grading {
    /// How far along the network the height that a cell asks for can move others.
    pub(crate) fn spread(&self) -> u32 {
        self.reach + self.radius + 1
    }

    /// How far along the network the height of a cell depends on other cells.
    pub(crate) fn influence(&self) -> u32 {
        self.spread() + self.turn_sight
    }
}
