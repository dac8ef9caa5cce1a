//! Seeing and removing pins: the tiles and erasures that override what brushes paint.

use crate::document::Document;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::Selection;
use anyhow::Result;
use tilecraft::morsels::{NAME, ObjectId, ObjectRef, Property, Snapshot};
use tilecraft::{CellBox, CellPos, Slot};

pub(crate) const PIN: &str = "brush.pin";
/// The layers whose tile a pin overrides.
pub(crate) const BRUSHES: &str = "brushes";
const KIND: Property<String> = Property::new("kind");
const SLOT: Property<String> = Property::new("slot");
/// Beyond this many, the nearest are marked.
const MOST_MARKED: usize = 600;

pub(crate) fn is_pin(objects: &Snapshot, id: ObjectId) -> bool {
    objects.object(id).is_some_and(|own| *own.type_name() == PIN)
}

/// Where a pin was made.
pub(crate) fn cell(objects: &Snapshot, id: ObjectId) -> Option<CellPos> {
    objects.object(id).filter(|own| *own.type_name() == PIN)?.get(NAME).parse().ok()
}

/// The kind that it pins, or that it erases.
pub(crate) fn effect(pin: ObjectRef<'_>) -> &str {
    Some(pin.get(KIND)).filter(|kind| !kind.is_empty()).unwrap_or("erased")
}

pub(crate) fn selection(document: &mut Document, id: ObjectId) -> Option<Selection> {
    let objects = document.world().objects();
    let (cell, slot) = (cell(objects, id)?, Slot::from_name(objects.object(id)?.get(SLOT)));
    Some(Selection::of_cell(document, cell, slot.unwrap_or(Slot::Prop)))
}

pub(crate) fn remove(document: &mut Document, pins: &[ObjectId]) -> Result<()> {
    document.edit(if pins.len() == 1 { "Remove pin" } else { "Remove pins" }, |world| {
        let mut edit = world.object_edit();
        pins.iter().try_for_each(|pin| edit.delete_and_unlink(*pin))?;
        Ok(edit.finish().into())
    })
}

/// The pins around the camera's target.
#[derive(Default)]
pub(crate) struct Marked {
    is_of: Option<(Snapshot, CellPos, Option<i32>)>,
    /// With whether each is an erasure.
    cells: Vec<(CellPos, bool)>,
}

impl Marked {
    pub(crate) fn show(
        &mut self,
        objects: &Snapshot,
        focus: CellPos,
        cut: Option<i32>,
        preview: &mut Preview,
    ) {
        let focus = CellPos::new(focus.x & !15, 0, focus.z & !15);
        if !self.is_of.as_ref().is_some_and(|own| own.0.ptr_eq(objects) && (own.1, own.2) == (focus, cut)) {
            let stored = objects.of_type(PIN).filter(|pin| objects.owner(pin.id()).is_none());
            let cells = stored.filter_map(|pin| Some((cell(objects, pin.id())?, pin.get(KIND).is_empty())));
            self.cells = cells.filter(|own| cut.is_none_or(|y| own.0.y <= y)).collect();
            self.cells.sort_by_key(|(cell, _)| cell.x.abs_diff(focus.x).max(cell.z.abs_diff(focus.z)));
            self.cells.truncate(MOST_MARKED);
            self.is_of = Some((objects.clone(), focus, cut));
        }
        for &(cell, erases) in &self.cells {
            let tone = if erases { Tone::Danger } else { Tone::Link };
            preview.outline(tone, CellBox::single(cell));
            preview.mark(tone, Mark::Square(cell.centre().into()));
        }
    }
}
