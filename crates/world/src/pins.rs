//! Drawing where a pin of an older format erases.

use crate::{Premise, Transaction, World, WorldError};
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, Slot, Tile};

impl World {
    /// The transaction to put before drawing `tile` in a box, so that no erasure there hides it. Only those of
    /// format 1.0, and those made with no cells loaded, need it.
    ///
    /// # Errors
    /// If a chunk around such a pin is not loaded or is damaged.
    pub fn renewing_pins(
        &mut self,
        slot: Slot,
        area: CellBox,
        tile: Tile,
    ) -> Result<Transaction, WorldError> {
        self.contents().require(self.contents().stored_regions_in(area.into()))?;
        let mut cells = self.brushes().blind_pins(slot, area);
        if cells.is_empty() {
            return Ok(Transaction::new());
        }
        self.scene()
            .require_columns(&Vec::from_iter(cells.iter().map(|cell| Rect::single((*cell).into()))))?;
        cells.retain(|cell| self.get(slot, *cell).is_ok_and(|base| base != Some(&tile)));
        cells.sort_unstable();
        let seen = self.assuming_all(cells.iter().copied().map(Premise::Seen))?;
        Ok(seen
            .then(self.describing(|edit| cells.iter().try_for_each(|cell| edit.renew_pin(*cell, slot)))?.0))
    }
}
