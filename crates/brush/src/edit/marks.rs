//! Edits of strokes, and what pins share with them.

use super::BrushEdit;
use crate::prefab::things::{mark_place, text};
use crate::{BrushError, schema};
use tilecraft_grid::{CellPos, Slot, Tile};
use tilecraft_morsels::{NAME, Object, ObjectId, ObjectRef, Query};

impl BrushEdit<'_> {
    /// Paints one slot of one cell on the layer of strokes `name`, which is made if there is none.
    /// `None` erases whatever lies beneath the layer there.
    ///
    /// # Errors
    /// If the name is unusable or that of another form of brush, or the tile is of no known kind.
    pub fn paint(
        &mut self,
        name: &str,
        cell: impl Into<CellPos>,
        slot: Slot,
        tile: Option<Tile>,
    ) -> Result<(), BrushError> {
        let layer = self.find_or_create(name, schema::LAYER)?;
        self.write_mark(Some(layer), cell.into(), slot, tile).map(drop)
    }

    /// Takes a cell off a layer of strokes, so that what lies beneath shows again.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn unpaint(&mut self, name: &str, cell: impl Into<CellPos>) -> Result<(), BrushError> {
        let layer = self.brush_of_type(name, schema::LAYER)?.id();
        self.delete_marks(Some(layer), cell.into(), None).map(drop)
    }

    /// Takes the tile in one slot of a cell off a layer of strokes, and says whether there was one. An erasure stays.
    ///
    /// # Errors
    /// If the name is that of another form of brush.
    pub fn unpaint_tile(
        &mut self,
        name: &str,
        cell: impl Into<CellPos>,
        slot: Slot,
    ) -> Result<bool, BrushError> {
        let (layer, cell) = match self.brush_of_type(name, schema::LAYER) {
            Err(BrushError::NoSuchBrush(_)) => return Ok(false),
            layer => (Some(layer?.id()), cell.into()),
        };
        let has_tile =
            |id: &ObjectId| self.edit.object(*id).is_some_and(|mark| !mark.get(schema::KIND).is_empty());
        Ok(self.marks_at(layer, cell, Some(slot)).iter().any(has_tile)
            && self.delete_marks(layer, cell, Some(slot))? > 0)
    }

    pub(super) fn offset_strokes(&mut self, layer: ObjectId, by: [i32; 3]) -> Result<(), BrushError> {
        let strokes: Vec<_> =
            self.edit.object(layer).iter().flat_map(|layer| layer.get(schema::STROKES).iter()).collect();
        for stroke in strokes {
            let Some(cell) =
                self.edit.object(stroke).and_then(|stroke| Some(schema::mark(stroke).ok()?.cell))
            else {
                continue;
            };
            let moved = cell.offset(by).ok_or_else(|| {
                BrushError::OutOfRange(format!("the stroke from {}", schema::cell_name(cell)))
            })?;
            self.edit.set(stroke, NAME, schema::cell_name(moved))?;
        }
        Ok(())
    }

    pub(super) fn write_mark(
        &mut self,
        layer: Option<ObjectId>,
        cell: CellPos,
        slot: Slot,
        tile: Option<Tile>,
    ) -> Result<ObjectId, BrushError> {
        let mut mark = Object::new(mark_type(layer)).with(NAME, schema::cell_name(cell));
        if slot != Slot::Body {
            mark = mark.with(schema::SLOT, slot.name());
        }
        if let Some(tile) = tile {
            let kind = self.scene.rules.kinds().get(tile.kind()).ok_or(BrushError::UnknownKind)?;
            mark = mark.with(schema::KIND, kind.name.as_str());
            for (property, value) in
                [(schema::ORIENTATION, tile.orientation().index()), (schema::APPEARANCE, tile.appearance())]
            {
                mark = if value == 0 { mark } else { mark.with(property, value) };
            }
        }
        // A mark that is there keeps its id, so that a merge sees one mark changed and not two.
        if let [kept, twins @ ..] = &self.marks_at(layer, cell, Some(slot))[..] {
            twins.iter().try_for_each(|twin| self.edit.delete_and_unlink(*twin))?;
            for name in [schema::KIND.name(), schema::ORIENTATION.name(), schema::APPEARANCE.name()] {
                self.edit.set_value(*kept, name, mark.value(name).cloned())?;
            }
            return Ok(*kept);
        }
        Ok(match layer {
            Some(layer) => self.edit.create_in(layer, schema::STROKES, mark)?,
            None => self.edit.create_with(mark)?,
        })
    }

    /// Deletes the marks of a cell in one slot or in all, and says how many there were.
    pub(super) fn delete_marks(
        &mut self,
        layer: Option<ObjectId>,
        cell: CellPos,
        slot: Option<Slot>,
    ) -> Result<usize, BrushError> {
        let marks = self.marks_at(layer, cell, slot);
        marks.iter().try_for_each(|mark| self.edit.delete_and_unlink(*mark))?;
        Ok(marks.len())
    }

    pub(super) fn marks_at(
        &self,
        layer: Option<ObjectId>,
        cell: CellPos,
        slot: Option<Slot>,
    ) -> Vec<ObjectId> {
        self.marks_named(layer, cell, slot.map(Slot::name))
    }

    /// The marks that are for the same cell as this one, and the same slot or loose instance.
    pub(super) fn marks_like(&self, layer: Option<ObjectId>, mark: &Object) -> Vec<ObjectId> {
        let slot = text(mark, schema::SLOT).unwrap_or(Slot::Body.name());
        mark_place(mark).map_or(Vec::new(), |(cell, _)| self.marks_named(layer, cell, Some(slot)))
    }

    fn marks_named(&self, layer: Option<ObjectId>, cell: CellPos, slot: Option<&str>) -> Vec<ObjectId> {
        let is_meant = |mark: &ObjectRef<'_>| {
            *mark.type_name() == mark_type(layer)
                && self.edit.owner(mark.id()).map(|link| link.from) == layer
                && slot.is_none_or(|slot| mark.get(schema::SLOT) == slot)
        };
        let name = schema::cell_name(cell);
        self.depend_on(Query::Named(name.as_str().into()));
        self.edit
            .named(&name)
            .for_each(|mark| self.depend_on(Query::Property(mark.id(), schema::SLOT.into())));
        self.edit.named(&name).filter(is_meant).map(ObjectRef::id).collect()
    }
}

fn mark_type(layer: Option<ObjectId>) -> &'static str {
    if layer.is_some() { schema::STROKE } else { schema::PIN }
}
