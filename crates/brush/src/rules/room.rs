//! A room style, checked.

use super::compile::{Compiler, FAR};
use super::{Grading, Painting, StyleRules, Variants};
use crate::{Course, RoomStyle, StyleError};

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

impl Compiler<'_> {
    pub(super) fn room(&self, style: &RoomStyle) -> Result<StyleRules, StyleError> {
        let grading = Grading {
            course: Course::Stairs,
            step: u32::MAX,
            run: 1,
            reach: 12,
            span: 6,
            radius: 0,
            sink: None,
        };
        let room = RoomRules {
            grading,
            floor: self.variants("floor", &style.floor)?,
            wall: self.variants("wall", &style.wall)?,
            doorway: self.variants("doorway", &style.doorway)?,
            ceiling: self.variants("ceiling", &style.ceiling)?,
            stairs: self.variants("stairs", &style.stairs)?,
            height: self.number("height", style.height, 1..=FAR)?,
        };
        self.require("floor", !room.floor.is_empty() || !room.wall.is_empty())?;
        let reach = 2 + grading.influence() + grading.span;
        Ok(StyleRules { rank: style.rank, margin: 1, reach, painting: Painting::Room(room) })
    }
}
