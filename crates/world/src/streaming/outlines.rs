//! Finding out where there is anything in a wide view of a world that was opened by place.
//!
//! In a narrow view, every stack that may hold something is listed, and then asked. A wide one would have too many, so
//! its index and its objects are loaded first.

use super::loads::{Loads, failure};
use crate::{World, WorldError};
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, ChunkKey};
use tilecraft_store::Need;

/// The most stacks of a narrow view.
const MOST_STACKS: usize = 4096;

#[derive(Default)]
pub(super) struct Outlines {
    awaited: Vec<(CellBox, Vec<Need>)>,
    /// The areas that were listed without all that they needed.
    failed: Vec<CellBox>,
    /// Why, until the host has been told.
    pub(super) errors: Vec<(ChunkKey, WorldError)>,
}

impl Outlines {
    pub(super) fn is_idle(&self) -> bool {
        self.awaited.is_empty()
    }

    pub(super) fn is_awaited(&self, area: CellBox) -> bool {
        self.awaited.iter().any(|(own, _)| own.intersection(area).is_some())
    }

    /// Whether an area can be listed now. If not, what it lacks is asked for.
    pub(super) fn request(&mut self, world: &mut World, loads: &mut Loads, area: CellBox) -> bool {
        let (columns, size) = (Rect::from(area), world.chunk_size());
        if !world.store().is_by_place() || columns.stacks(size).nth(MOST_STACKS).is_none() {
            return true;
        }
        let needs = Vec::from_iter(world.contents().outline(columns));
        if loads.request(world, &needs).is_some() {
            self.awaited.push((area, needs));
            return false;
        }
        if let Some(error) = needs.iter().find_map(|need| failure(world, *need)) {
            self.errors.push((size.key_of(columns.min().at(0)), error.clone().into()));
            self.failed.push(area);
        }
        true
    }

    /// The areas to list again, since nothing more is coming for them.
    pub(super) fn take_due(&mut self, world: &World, loads: &Loads) -> Vec<CellBox> {
        let due =
            self.awaited.extract_if(.., |(_, needs)| !needs.iter().any(|need| loads.is_coming(world, *need)));
        due.map(|(area, _)| area).collect()
    }

    pub(super) fn take_failed(&mut self) -> Vec<CellBox> {
        std::mem::take(&mut self.failed)
    }
}
