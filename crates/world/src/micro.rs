//! Reading and changing the micro-tiles of placed blocks.

use crate::compose::Scene;
use crate::{Premise, Transaction, World, WorldError};
use std::collections::BTreeMap;
use tilecraft_grid::{Block, CellBox, CellPos, MicroPos, Slot, Tile};
use tilecraft_store::{MapId, MapRef, MicroState};

/// One micro-tile of one placed block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MicroTile {
    /// The block's slot.
    pub slot: Slot,
    /// The block's own cell.
    pub cell: CellPos,
    /// Its place in the block, unturned.
    pub pos: MicroPos,
}

impl Scene<'_> {
    pub(crate) fn micro_tiles(self, slot: Slot, cell: CellPos) -> Result<Vec<(MicroTile, u8)>, WorldError> {
        let (kinds, (key, local)) = (self.contents.kinds(), self.contents.chunk_size().split(cell));
        let chunk = &self.seen(key)?.tiles;
        let Some(tile) = chunk.tile(slot, local) else { return Ok(Vec::new()) };
        let changed = BTreeMap::from_iter(chunk.micro_changes(kinds, (local, slot)).iter().copied());
        let now = |&(pos, micro): &(MicroPos, Tile)| {
            (MicroTile { slot, cell, pos }, changed.get(&pos).copied().unwrap_or(micro.appearance()))
        };
        Ok(kinds[tile.kind()].block().map_or(&[][..], Block::tiles).iter().map(now).collect())
    }
}

impl World {
    fn name_of_states(&self, slot: Slot) -> &str {
        self.contents().map_index(MapRef::States(slot)).name()
    }

    /// The transaction that gives micro-tiles other appearances: one of them, or thousands.
    /// [`Block::GONE`] takes one away. Like any edit, it is saved, undone and merged.
    ///
    /// # Errors
    /// If there is no such micro-tile, an appearance is above 15, or a chunk is not loaded.
    pub fn restyling(
        &self,
        changes: impl IntoIterator<Item = (MicroTile, u8)>,
    ) -> Result<Transaction, WorldError> {
        self.restyling_all(Vec::from_iter(changes))
    }

    fn restyling_all(&self, mut changes: Vec<(MicroTile, u8)>) -> Result<Transaction, WorldError> {
        let size = self.chunk_size();
        changes.sort_by_key(|(micro, _)| (micro.slot, size.key_of(micro.cell), micro.cell));
        let mut states: [Vec<_>; Slot::COUNT] = Default::default();
        for in_chunk in changes.chunk_by(|a, b| size.key_of(a.0.cell) == size.key_of(b.0.cell)) {
            let chunk = self.compose(size.key_of(in_chunk[0].0.cell))?;
            for in_block in in_chunk.chunk_by(|a, b| (a.0.slot, a.0.cell) == (b.0.slot, b.0.cell)) {
                let MicroTile { slot, cell, .. } = in_block[0].0;
                let tile = chunk.tile(slot, size.split(cell).1);
                let block = tile.and_then(|tile| Some((tile, self.kinds()[tile.kind()].block()?)));
                let (tile, block) = block.ok_or(WorldError::NoMicroTile(in_block[0].0))?;
                let state = chunk.micro_changes(self.kinds(), (size.split(cell).1, slot));
                let mut changed = BTreeMap::from_iter(state.iter().copied());
                for &(micro, appearance) in in_block {
                    let index = block.index_of(micro.pos).ok_or(WorldError::NoMicroTile(micro))?;
                    match appearance {
                        Tile::APPEARANCES.. => return Err(WorldError::Appearance(appearance)),
                        _ if appearance == block.tiles()[index].1.appearance() => changed.remove(&micro.pos),
                        _ => changed.insert(micro.pos, appearance),
                    };
                }
                let kind = self.kinds()[tile.kind()].name.as_str();
                // A block that is whole again needs a state only to lie over that of its prefab.
                let is_placed = || self.brushes().placed_content(self.name_of_states(slot), cell).is_some();
                let state = (!changed.is_empty() || is_placed()).then(|| MicroState::new(kind, changed));
                states[slot.index()].push((cell, state));
            }
        }
        let used = Slot::ALL.into_iter().zip(states).filter(|(_, states)| !states.is_empty());
        used.into_iter().try_fold(Transaction::new(), |transaction, (slot, states)| {
            let maps = [slot.name(), self.name_of_states(slot)];
            let read =
                |(cell, _): &(CellPos, _)| maps.map(|map| Premise::Cells(map.into(), CellBox::single(*cell)));
            Ok(transaction
                .then(self.assuming_all(states.iter().flat_map(read))?)
                .put(MapId::states_of(slot), states))
        })
    }
}
