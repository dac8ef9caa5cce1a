//! Noting what an edit was worked out from, and checking that it still holds.

use crate::{Clipboard, NamedTile, Premise, RawValue, Transaction, World, WorldError};
use tilecraft_brush::Effect;
use tilecraft_grid::{CellBox, CellPos, LooseCell, Slot, Tile};
use tilecraft_morsels::Digest;
use tilecraft_store::edit::Fact;

impl World {
    /// A transaction that changes nothing, and applies only while `premise` is as it is now. Put it before an
    /// edit that you work out from what you read, and no other edit can come between the two unnoticed,
    /// here or on a live server.
    ///
    /// The library's own edits, such as [`moving`](Self::moving) and those of brushes, have their premises.
    ///
    /// ```
    /// use tilecraft::{CellBox, Premise, Slot, Transaction, World, WorldError};
    ///
    /// let mut world = World::new();
    /// let (cell, sand, stone) = ([1, 2, 3], world.tile("sand")?, world.tile("stone")?);
    /// assert_eq!(world.get(Slot::Body, cell)?, None);
    /// let still_empty = world.assuming(Premise::Cells("body".into(), CellBox::single(cell)))?;
    /// let build = still_empty.set(Slot::Body, cell, stone);
    ///
    /// world.apply(&Transaction::new().set(Slot::Body, cell, sand))?;
    /// assert!(matches!(world.apply(&build), Err(WorldError::Outdated(_))));
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If a chunk that it covers is not loaded or is damaged.
    pub fn assuming(&self, premise: Premise) -> Result<Transaction, WorldError> {
        let digest = self.digest(&premise)?;
        Ok(self.knowing(premise, digest))
    }

    /// [`assuming`](Self::assuming) a copy that has just been taken of this world.
    pub fn assuming_copy(&self, copy: &Clipboard) -> Transaction {
        self.knowing(Premise::Copy(copy.area()), copy.digest())
    }

    fn knowing(&self, premise: Premise, digest: Digest) -> Transaction {
        Transaction::new().with_facts([Fact { premise, digest, state: Some(self.store().state()) }])
    }

    /// [`assuming`](Self::assuming) several premises. What they lack, they lack together, so that one round
    /// trip to a server brings it.
    ///
    /// # Errors
    /// As for `assuming`.
    pub fn assuming_all(
        &self,
        premises: impl IntoIterator<Item = Premise>,
    ) -> Result<Transaction, WorldError> {
        let premises = Vec::from_iter(premises);
        self.contents().require(premises.iter().flat_map(|premise| premise.chunks(self.contents())))?;
        premises
            .into_iter()
            .try_fold(Transaction::new(), |all, premise| Ok(all.then(self.assuming(premise)?)))
    }

    /// Fails unless all that a transaction has read is as it was. The store checks what it can answer itself.
    pub(crate) fn check_premises(&self, transaction: &Transaction) -> Result<(), WorldError> {
        self.contents().require_objects(transaction.object_changes())?;
        for (query, seen) in transaction.object_changes().stated_premises() {
            if self.brushes().answer(query).is_some_and(|now| now != *seen) {
                return Err(Premise::Objects(query.clone()).outdated(self.contents()).into());
            }
        }
        let in_doubt = || transaction.facts().iter().filter(|fact| fact.state != Some(self.store().state()));
        self.contents().require(in_doubt().flat_map(|fact| fact.premise.chunks(self.contents())))?;
        in_doubt().try_for_each(|fact| match self.digest(&fact.premise)? == fact.digest {
            true => Ok(()),
            false => Err(fact.premise.outdated(self.contents()).into()),
        })
    }

    fn digest(&self, premise: &Premise) -> Result<Digest, WorldError> {
        match premise {
            Premise::Cells(map, area) => self.digest_of_maps([map.as_str()], *area),
            Premise::OtherMaps(known, area) => {
                let maps = self.map_names();
                self.digest_of_maps(maps.iter().filter(|map| !known.contains(map)).map(String::as_str), *area)
            }
            Premise::Seen(cell) => self.digest_of_seen(*cell),
            Premise::Copy(area) => Ok(self.copy(*area)?.digest()),
            Premise::Columns(columns) => {
                let Some(cells) = columns.cells() else { return Ok(Digest::default()) };
                self.contents().require(self.contents().brushes_in(*columns))?;
                let base = self
                    .digest_of_maps(Slot::ALL.map(Slot::name).into_iter().chain([LooseCell::MAP]), cells)?;
                Ok(base.number(self.brushes().digest_of_writers(*columns).to_bits()))
            }
            Premise::Objects(query) => {
                self.contents().require_answer(query)?;
                Ok(self.objects().answer(query).or_else(|| self.brushes().answer(query)).unwrap_or_default())
            }
        }
    }

    /// A map with nothing in the box adds nothing, so it does not matter who has opened which.
    fn digest_of_maps<'a>(
        &self,
        maps: impl IntoIterator<Item = &'a str>,
        area: CellBox,
    ) -> Result<Digest, WorldError> {
        let mut digest = Digest::default();
        for map in maps {
            match self.read_raw(map, area)?.sum() {
                0 => {}
                sum => digest = digest.bytes(map).number(sum),
            }
        }
        Ok(digest)
    }

    fn digest_of_seen(&self, cell: CellPos) -> Result<Digest, WorldError> {
        let why = self.explain(cell)?;
        let base = why.base.iter().map(|&(slot, tile)| ("", slot, Some(tile)));
        let written = why.reasons.iter().filter_map(|reason| match reason.effect {
            Effect::Wrote { slot, tile, .. } => Some((reason.brush.as_deref().unwrap_or("\n"), slot, tile)),
            _ => None,
        });
        let named = |tile: Tile| NamedTile::of(tile, self.kinds(), self.kinds().len());
        let mut loose = LooseCell::default();
        why.loose().into_iter().for_each(|own| loose.insert(self.kinds(), own));
        let first =
            if loose.is_empty() { Digest::default() } else { Digest::default().bytes(loose.to_bytes()) };
        base.chain(written).try_fold(first, |digest, (author, slot, tile)| {
            let tile = tile.map(named).transpose()?.map_or(0, |tile| RawValue::from(tile).digest());
            Ok(digest.bytes(author).number(slot.index() as u64).number(tile))
        })
    }
}

impl Clipboard {
    /// Equal for equal copies, whatever worlds they are of.
    fn digest(&self) -> Digest {
        self.group.objects().fold(self.cells.digest(), |digest, (id, object)| digest.object(id, Some(object)))
    }
}
