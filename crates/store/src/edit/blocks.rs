//! A block that is taken away takes the state of its micro-tiles with it, so the next one there is whole.

use super::Transaction;
use crate::{Contents, MapId, MapRef, MicroState, Need};
use tilecraft_grid::{CellPos, KindId, Slot, Tile};

/// The blocks with a state of their own in the chunks that a transaction writes tiles to, as they were before.
pub(super) struct Blocks(Vec<(Slot, CellPos, Option<KindId>, MicroState)>);

fn base_tile(contents: &Contents, slot: Slot, cell: CellPos) -> Option<Tile> {
    contents.maps.tiles[slot.index()].get(cell).copied()
}

impl Blocks {
    /// The chunks of state that go with the chunks of tiles among `touched`.
    pub(super) fn needs(contents: &Contents, touched: &[Need]) -> Vec<Need> {
        let states = touched.iter().filter_map(|&(map, key)| match map {
            MapRef::Tiles(slot) => Some((MapRef::States(slot), key)),
            _ => None,
        });
        let mut needs: Vec<_> = states.filter(|(map, _)| !contents.map_index(*map).is_unused()).collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    pub(super) fn before(contents: &Contents, needs: &[Need]) -> Self {
        let mut blocks = Vec::new();
        for &(map, key) in needs {
            let MapRef::States(slot) = map else { continue };
            let states = contents.maps.states[slot.index()].to_map(&mut std::iter::once(key));
            let kind = |cell| base_tile(contents, slot, cell).map(|tile| tile.kind());
            blocks.extend(states.iter().map(|(cell, state)| (slot, cell, kind(cell), state.clone())));
        }
        Self(blocks)
    }

    /// What clears the state of those that are gone, unless the transaction has set it itself.
    pub(super) fn clearing(mut self, contents: &Contents) -> Transaction {
        self.0.retain(|(slot, cell, kind, state)| {
            let now = base_tile(contents, *slot, *cell);
            kind.is_some()
                && now.map(|tile| tile.kind()) != *kind
                && now.is_none_or(|new| MicroState::of(Some(state), &contents.kinds, new).is_empty())
                && contents.maps.states[slot.index()].get(*cell) == Some(state)
        });
        self.0.chunk_by(|a, b| a.0 == b.0).fold(Transaction::new(), |transaction, blocks| {
            transaction.put(MapId::states_of(blocks[0].0), blocks.iter().map(|block| (block.1, None)))
        })
    }
}
