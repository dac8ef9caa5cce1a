//! What can be done to a brush as a whole, as one of a list of layers.

use crate::document::Document;
use crate::editor::Editor;
use crate::objects::fresh_name;
use crate::selection::{Selection, brush_name};
use anyhow::{Context, Result};
use tilecraft::morsels::ObjectId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LayerEdit {
    Switch(bool),
    Rename(String),
    Style(String),
    Seed(u64),
    /// By the area of this name, and whether it is inverted.
    Mask(Option<(String, bool)>),
    /// To where this many others apply before it.
    Reorder(usize),
    Duplicate,
    Bake,
    Unpack,
    Revert,
    /// Opens its prefab.
    EditPrefab,
    Delete,
}

impl Editor {
    pub(crate) fn edit_layer(&mut self, id: ObjectId, change: LayerEdit) {
        let result = self.try_edit_layer(id, change);
        self.notices.check(result);
    }

    fn try_edit_layer(&mut self, id: ObjectId, change: LayerEdit) -> Result<()> {
        let document = &mut self.document;
        let name = &brush_name(document.world(), id)?;
        match &change {
            LayerEdit::Switch(on) => {
                let label = if *on { "Switch layer on" } else { "Switch layer off" };
                document.edit_brushes(label, |edit| edit.set_enabled(name, *on))
            }
            LayerEdit::Rename(new) => document.edit_brushes("Rename layer", |edit| edit.rename(name, new)),
            LayerEdit::Style(style) => {
                document.edit_brushes("Change style", |edit| edit.set_style(name, style))
            }
            LayerEdit::Seed(seed) => document.edit_brushes("Change seed", |edit| edit.set_seed(name, *seed)),
            LayerEdit::Mask(Some((mask, inverted))) => {
                document.edit_brushes("Mask layer", |edit| edit.set_mask(name, mask, *inverted))
            }
            LayerEdit::Mask(None) => document.edit_brushes("Remove mask", |edit| edit.clear_mask(name)),
            LayerEdit::Reorder(index) => reorder(document, id, *index),
            LayerEdit::Duplicate => {
                let copy = fresh_name(document.world(), name);
                let copy = document.edit_brushes("Duplicate layer", |edit| edit.duplicate(name, &copy));
                copy.map(|copy| self.selection = Selection::Brush(copy))
            }
            LayerEdit::Bake => document.edit("Bake layer", |world| world.baking(name)),
            LayerEdit::Unpack => document.edit("Unpack prefab", |world| world.unpacking(name)),
            LayerEdit::Revert => document.edit_brushes("Revert to prefab", |edit| edit.revert(name)),
            LayerEdit::EditPrefab => return self.open_prefab(id),
            LayerEdit::Delete => Selection::Brush(id).delete(document),
        }?;
        if self.kit.layer.as_ref() == Some(name) {
            self.kit.layer = brush_name(document.world(), id).ok();
        }
        Ok(())
    }
}

/// Moves a brush so that `index` others apply before it. Brushes of one rank can belong together, as rooms
/// and their corridors do, so the others that must give way all move by the same amount.
fn reorder(document: &mut Document, id: ObjectId, index: usize) -> Result<()> {
    let mut brushes = document.world().brushes().brushes();
    brushes.retain(|brush| document.world().objects().contains(brush.id()));
    let place = brushes.iter().position(|brush| brush.id() == id).context("the layer is gone")?;
    let mut others: Vec<_> = brushes.iter().map(|brush| (brush.name().to_owned(), brush.rank())).collect();
    let (name, _) = others.remove(place);
    let (before, after) = others.split_at(index.min(others.len()));
    if before.len() == place {
        return Ok(());
    }
    let (below, above) = (before.last().map(|own| own.1), after.first().map(|own| own.1));
    let (rank, push) = match (below, above) {
        (Some(below), Some(above)) if above.abs_diff(below) >= 2 => (below.midpoint(above), 0),
        (Some(below), Some(_)) => (below.saturating_add(1), 2),
        (Some(below), None) => (below.saturating_add(10), 0),
        (None, above) => (above.unwrap_or(0).saturating_sub(10), 0),
    };
    document.edit_brushes("Reorder layers", |edit| {
        for (other, rank) in after.iter().filter(|_| push > 0) {
            edit.set_rank(other, Some(rank.saturating_add(push)))?;
        }
        edit.set_rank(&name, Some(rank))
    })
}
