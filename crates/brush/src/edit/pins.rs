//! Edits of pins.

use super::BrushEdit;
use crate::eval::{LooseSlot, Sight, Strayed};
use crate::{BrushError, schema};
use tilecraft_grid::{CellPos, Loose, Slot, Tile};
use tilecraft_morsels::{IdSet, NAME, Object, ObjectId, Query, Value};

impl BrushEdit<'_> {
    /// Replaces the tile that one slot of a cell shows, or with `None` erases it.
    ///
    /// On a brush's tile, the pin means "not this brush's tile here". It follows that tile up and down with
    /// the ground, and an erasure hides nothing that is drawn in the cell later. Where the cell shows no
    /// brush's tile, a pinned tile stays in it whatever is drawn there, and an erasure takes the base tile
    /// that is there, or if there is none keeps brushes out.
    ///
    /// That takes the [base](Self::over), loaded around the cell. Without it the pin overrides everything in
    /// the cell, and follows only what is scattered.
    ///
    /// Brushes do not see pins, except that detail keeps out of a pinned footprint.
    ///
    /// # Errors
    /// If the tile is of no known kind.
    pub fn pin(
        &mut self,
        cell: impl Into<CellPos>,
        slot: Slot,
        tile: Option<Tile>,
    ) -> Result<(), BrushError> {
        let cell = cell.into();
        let sight = self.sight(cell, slot, tile);
        sight.iter().try_for_each(|sight| self.bring_home(&sight.strayed))?;
        let pin = self.write_mark(None, cell, slot, tile)?;
        sight.iter().try_for_each(|sight| self.aim(pin, sight))?;
        self.seen = self.draft().clone();
        Ok(())
    }

    /// Adds a loose instance to a cell, after every brush. It stays there whatever is drawn.
    ///
    /// # Errors
    /// If its tile is of no known kind.
    pub fn pin_loose(&mut self, cell: impl Into<CellPos>, loose: Loose) -> Result<(), BrushError> {
        let (pin, _) = self.loose_pin(cell.into(), loose)?;
        let kind = self.scene.rules.kinds()[loose.tile().kind()].name.as_str();
        self.edit.create_with(pin.with(schema::KIND, kind))?;
        Ok(())
    }

    /// Erases one of the loose instances that a cell shows, and leaves all else in the cell.
    ///
    /// Like an erasure in a slot, it means "not this brush's instance here", and follows that up and down with the
    /// ground. It holds if the instance gets another kind, or keeps its kind and moves by up to half a cell. Without
    /// the [base](Self::over), it erases such an instance in this cell whoever made it.
    ///
    /// # Errors
    /// If its tile is of no known kind.
    pub fn erase_loose(&mut self, cell: impl Into<CellPos>, loose: Loose) -> Result<(), BrushError> {
        let cell = cell.into();
        let sight = self.sight(cell, Slot::Body, None);
        sight.iter().try_for_each(|sight| self.bring_home(&sight.strayed))?;
        let (mut pin, was_pinned) = self.loose_pin(cell, loose)?;
        let own = sight.iter().flat_map(|sight| &sight.loose).find(|own| own.0 == loose);
        if let Some(&(_, brush, follows)) = own {
            pin.set_value(schema::OVERRIDES, Some(Value::ReferenceSet([brush].into_iter().collect())));
            pin.set_value(schema::STOREY, follows.then_some(Value::Integer(0)));
        }
        if own.is_some() || !was_pinned {
            self.edit.create_with(pin)?;
        }
        self.seen = self.draft().clone();
        Ok(())
    }

    /// Deletes the pins that a cell has for one instance. Returns a bare one to take their place, and whether any
    /// of them added the instance.
    fn loose_pin(&mut self, cell: CellPos, loose: Loose) -> Result<(Object, bool), BrushError> {
        let kind = self.scene.rules.kinds().get(loose.tile().kind()).ok_or(BrushError::UnknownKind)?;
        let slot = LooseSlot { kind: &kind.name, pose: loose }.to_string();
        let pin = Object::new(schema::PIN).with(NAME, schema::cell_name(cell)).with(schema::SLOT, slot);
        let old = self.marks_like(None, &pin);
        let was_pinned = old.iter().any(|own| !self.erases(*own));
        old.into_iter().try_for_each(|own| self.edit.delete_and_unlink(own))?;
        Ok((pin, was_pinned))
    }

    /// Removes the pins of a cell, in every slot and for loose instances: those that have followed their tiles there, or else those
    /// that were made there.
    ///
    /// # Errors
    /// If the cell has none.
    pub fn unpin(&mut self, cell: impl Into<CellPos>) -> Result<(), BrushError> {
        let cell = cell.into();
        let strayed = self.sight(cell, Slot::Body, None).map_or(Vec::new(), |sight| sight.strayed);
        if strayed.iter().any(|own| own.to == cell) {
            self.bring_home(&strayed)?;
        }
        let count = self.delete_marks(None, cell, None)?;
        self.seen = self.draft().clone();
        if count == 0 { Err(BrushError::NoPinAt(cell)) } else { Ok(()) }
    }

    /// Makes one of the [blind pins](crate::Evaluator::blind_pins) again, so that it knows whose tile it erases
    /// and hides nothing that is drawn there later. It needs the [base](Self::over), loaded around the cell.
    ///
    /// # Errors
    /// If the store refuses the change, which means that it is damaged.
    pub fn renew_pin(&mut self, cell: CellPos, slot: Slot) -> Result<(), BrushError> {
        let strayed = self.sight(cell, slot, None).map_or(Vec::new(), |sight| sight.strayed);
        self.pin(
            strayed.iter().find(|own| (own.from, own.slot) == (cell, Some(slot))).map_or(cell, |own| own.to),
            slot,
            None,
        )
    }

    fn sight(&mut self, cell: CellPos, slot: Slot, tile: Option<Tile>) -> Option<Sight> {
        let base = self.base?;
        if !self.edit.ptr_eq(&self.seen) {
            let scene = self.drafted.get_or_insert_with(|| Box::new(self.scene.clone()));
            let changes = self.edit.changes_since(&scene.placements.stored);
            scene.update(&self.edit, changes.changes(), None);
        }
        Sight::of(self.drafted.as_deref().unwrap_or(self.scene), (base, self.size), cell, slot, tile)
    }

    /// Stores pins under the cells where they act, so that a cell's name finds them. Of two that come to
    /// one place, a tile stays rather than an erasure.
    fn bring_home(&mut self, strayed: &[Strayed]) -> Result<(), BrushError> {
        let is_away = |own: &&Strayed| self.marks_at(None, own.from, own.slot).contains(&own.pin);
        let strayed: Vec<_> = strayed.iter().filter(is_away).collect();
        for own in &strayed {
            self.edit.set(own.pin, NAME, schema::cell_name(own.to))?;
            own.slot.map_or(Ok(()), |_| self.set_over(own.pin, own.beneath))?;
        }
        for own in strayed.into_iter().filter(|own| own.slot.is_some()) {
            let mut pins = self.marks_at(None, own.to, own.slot);
            pins.sort_by_key(|pin| (!self.erases(*pin), *pin == own.pin));
            pins.iter().rev().skip(1).try_for_each(|pin| self.edit.delete_and_unlink(*pin))?;
        }
        Ok(())
    }

    /// Points a pin at what is in sight. It goes on overriding the brushes that it did, where it can.
    fn aim(&mut self, pin: ObjectId, sight: &Sight) -> Result<(), BrushError> {
        self.depend_on(Query::Object(pin));
        let old = self.edit.object(pin).filter(|_| sight.brush.is_some());
        let old_storey = old.and_then(|old| schema::storey(old).ok().flatten());
        let storey = if sight.is_by_hand { old_storey } else { sight.storey };
        let kept = old
            .filter(|_| storey == old_storey)
            .into_iter()
            .flat_map(|old| old.get(schema::OVERRIDES).iter());
        let brushes: IdSet = kept.chain(sight.brush).collect();
        self.edit.set_value(pin, schema::OVERRIDES, Some(Value::ReferenceSet(brushes)))?;
        self.edit.set_value(pin, schema::STOREY, storey.map(|storey| i64::from(storey).into()))?;
        self.edit.set_value(pin, schema::GROUNDED, sight.is_grounded.then_some(Value::Bool(true)))?;
        self.set_over(pin, sight.beneath)
    }

    /// A pinned tile hides all that is beneath it, so only an erasure needs to know.
    fn set_over(&mut self, pin: ObjectId, beneath: Option<Tile>) -> Result<(), BrushError> {
        let kind = beneath.and_then(|tile| self.scene.rules.kinds().get(tile.kind()));
        let over = self.erases(pin).then(|| kind.map_or("", |kind| kind.name.as_str()).into());
        Ok(self.edit.set_value(pin, schema::OVER, over)?)
    }

    fn erases(&self, pin: ObjectId) -> bool {
        self.depend_on(Query::Object(pin));
        self.edit.object(pin).is_some_and(|pin| pin.get(schema::KIND).is_empty())
    }

    /// The pins that override a brush's tiles.
    pub(super) fn pins_of(&self, brush: ObjectId) -> Vec<ObjectId> {
        self.depend_on(Query::Referrers(brush));
        let referrers = self.edit.referrers(brush).map(|link| link.from);
        referrers.filter(|id| schema::typed(&self.edit, *id, schema::PIN).is_some()).collect()
    }

    /// Deletes the pins that do nothing but erase this brush's tiles.
    pub(super) fn delete_erasures(&mut self, brush: ObjectId) -> Result<(), BrushError> {
        let mut pins = self.pins_of(brush);
        let is_shared = |pin| {
            self.edit.object(pin).is_some_and(|pin| pin.get(schema::OVERRIDES).iter().any(|id| id != brush))
        };
        pins.retain(|pin| self.erases(*pin) && !is_shared(*pin));
        Ok(pins.into_iter().try_for_each(|pin| self.edit.delete_and_unlink(pin))?)
    }

    pub(super) fn delete_with_erasures(&mut self, object: ObjectId) -> Result<(), BrushError> {
        self.delete_erasures(object)?;
        Ok(self.edit.delete_and_unlink(object)?)
    }
}
