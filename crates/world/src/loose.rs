//! Edits of loose instances.

use crate::{Premise, Transaction, World, WorldError};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use tilecraft_brush::{Effect, Rect};
use tilecraft_grid::{CellPos, Loose, LooseCell};
use tilecraft_store::{Contents, MapId, MapRef};

/// New values for some cells of the base's map of loose instances.
#[derive(Clone, Debug, Default)]
pub(crate) struct LooseCells(pub(crate) BTreeMap<CellPos, LooseCell>);

impl LooseCells {
    /// One cell, which begins as the base has it.
    pub(crate) fn cell(&mut self, base: &Contents, cell: CellPos) -> Result<&mut LooseCell, WorldError> {
        Ok(match self.0.entry(cell) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(base.get(MapId::LOOSE, cell)?.cloned().unwrap_or_default()),
        })
    }

    /// Takes away the base's instances in the cells whose bodies a brush writes.
    pub(crate) fn displace(
        &mut self,
        base: &Contents,
        cells: impl Iterator<Item = CellPos>,
    ) -> Result<(), WorldError> {
        for cell in cells.take_while(|_| !base.map_index(MapRef::Loose).is_unused()) {
            if base.get(MapId::LOOSE, cell)?.is_some() {
                self.0.insert(cell, LooseCell::default());
            }
        }
        Ok(())
    }

    /// Adds instances, or with `false` takes them away, in order.
    pub(crate) fn change(
        &mut self,
        base: &Contents,
        changes: impl IntoIterator<Item = (CellPos, Loose, bool)>,
    ) -> Result<(), WorldError> {
        for (cell, loose, is_added) in changes {
            let (own, kinds) = (self.cell(base, cell)?, base.kinds());
            if is_added { own.insert(kinds, loose) } else { own.remove(kinds, loose) }
        }
        Ok(())
    }

    pub(crate) fn putting(self) -> Transaction {
        if self.0.is_empty() {
            return Transaction::new();
        }
        let cells = self.0.into_iter().map(|(cell, own)| (cell, Some(own).filter(|own| !own.is_empty())));
        Transaction::new().put(MapId::LOOSE, cells)
    }
}

impl World {
    /// The transaction that adds a loose instance to the base, beside those that its cell has.
    ///
    /// ```
    /// use tilecraft::{Loose, World};
    ///
    /// let mut world = World::new();
    /// let rock = Loose::new(world.tile("rock.small")?).with_offset([40, 0, -25]).with_turn(30).with_scale(80);
    /// world.apply(&world.adding_loose([3, 1, 3], rock)?)?;
    /// assert_eq!(world.loose([3, 1, 3])?, [rock]);
    /// # Ok::<(), tilecraft::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If its kind is not the tileset's, or the cell's chunk is not loaded or is damaged.
    pub fn adding_loose(&self, cell: impl Into<CellPos>, loose: Loose) -> Result<Transaction, WorldError> {
        // It is stored by name, and a world keeps its own kinds only while a slot has used them.
        let kind = loose.tile().kind();
        self.tileset().kinds().get(kind).ok_or(crate::CellError::ForeignKind(kind))?;
        self.changing_loose(cell.into(), &[loose], true)
    }

    /// The transaction that takes away some of the loose instances that a cell shows: out of the base where that has
    /// them, and else by [pins](tilecraft_brush::BrushEdit::erase_loose). Any that the cell does not show is passed over.
    ///
    /// # Errors
    /// If a chunk within the reach of the brushes there is not loaded or is damaged.
    pub fn erasing_loose(
        &mut self,
        cell: impl Into<CellPos>,
        loose: &[Loose],
    ) -> Result<Transaction, WorldError> {
        let cell = cell.into();
        self.require_columns(&[Rect::single(cell.into())])?;
        let why = self.explain(cell)?;
        let mut shown = why.loose();
        shown.retain(|own| loose.contains(own));
        let stored = Vec::from_iter(shown.iter().copied().filter(|own| why.base_loose.contains(own)));
        let is_added = |own: &&Loose| {
            why.reasons
                .iter()
                .any(|reason| matches!(reason.effect, Effect::Added { loose, .. } if loose == **own))
        };
        let (pins, ()) = self.describing(|edit| {
            shown.iter().filter(is_added).try_for_each(|own| edit.erase_loose(cell, *own))
        })?;
        Ok(self.assuming(Premise::Seen(cell))?.then(self.changing_loose(cell, &stored, false)?).then(pins))
    }

    fn changing_loose(
        &self,
        cell: CellPos,
        loose: &[Loose],
        is_added: bool,
    ) -> Result<Transaction, WorldError> {
        let mut cells = LooseCells::default();
        cells.change(self.contents(), loose.iter().map(|own| (cell, *own, is_added)))?;
        let read = Premise::Cells(LooseCell::MAP.into(), tilecraft_grid::CellBox::single(cell));
        Ok(self.assuming(read)?.then(cells.putting()))
    }
}
