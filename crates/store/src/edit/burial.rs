//! A tile that is put in the body of a cell takes the place of the loose instances there, as it would of a tile.

use super::Transaction;
use crate::{Contents, MapId, MapRef, Need};
use tilecraft_grid::{CellPos, KindId, Slot};

/// The cells that have loose instances and may be filled, each with the kind that its body had before.
pub(super) struct Burial(Vec<(CellPos, Option<KindId>)>);

fn body(contents: &Contents, cell: CellPos) -> Option<KindId> {
    contents.maps.tiles[Slot::Body.index()].get(cell).map(|tile| tile.kind())
}

impl Burial {
    /// The chunks of loose instances that go with the chunks of the body among `touched`. Those that are touched
    /// themselves are left as the transaction has them.
    pub(super) fn needs(contents: &Contents, touched: &[Need]) -> Vec<Need> {
        if contents.map_index(MapRef::Loose).is_unused() {
            return Vec::new();
        }
        let keys = |of: MapRef| touched.iter().filter(move |need| need.0 == of).map(|need| need.1);
        let spared = rustc_hash::FxHashSet::from_iter(keys(MapRef::Loose));
        let filled = keys(MapRef::Tiles(Slot::Body)).filter(|key| !spared.contains(key));
        let mut needs: Vec<_> = filled.map(|key| (MapRef::Loose, key)).collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    pub(super) fn before(contents: &Contents, needs: &[Need]) -> Self {
        if needs.is_empty() {
            return Self(Vec::new());
        }
        let cells = contents.maps.loose.to_map(&mut needs.iter().map(|need| need.1));
        Self(cells.iter().map(|(cell, _)| (cell, body(contents, cell))).collect())
    }

    /// What clears the cells whose bodies have been given another kind.
    pub(super) fn clearing(mut self, contents: &Contents) -> Transaction {
        self.0.retain(|(cell, before)| body(contents, *cell).is_some_and(|now| Some(now) != *before));
        if self.0.is_empty() {
            return Transaction::new();
        }
        Transaction::new().put(MapId::LOOSE, self.0.into_iter().map(|(cell, _)| (cell, None)))
    }
}
