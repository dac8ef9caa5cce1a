//! Loose instances, which share the batches of the tiles that have their meshes.

use super::{Batches, Instance, Spawned, Spot, new_revision};
use rustc_hash::FxHashMap;
use tilecraft_grid::{KindTable, LocalPos, Loose};

impl Batches {
    /// Its loose instances, each with its cell, sorted.
    pub fn loose(&self) -> impl ExactSizeIterator<Item = (LocalPos, Loose)> {
        self.loose.iter().map(|(own, _)| *own)
    }

    /// Gives it these loose instances in place of those that it had. Only the batches of those that come or go
    /// change. A cube is drawn as its model, a block as its micro-tiles, and none is a [`Mover`](super::Mover).
    pub fn set_loose(&mut self, kinds: &KindTable, loose: impl IntoIterator<Item = (LocalPos, Loose)>) {
        let mut wanted = Vec::from_iter(loose.into_iter().filter(|own| own.1.bend().is_none()));
        wanted.sort_unstable();
        wanted.dedup();
        let (mut kept, revision) = (std::mem::take(&mut self.loose), new_revision());
        kept.retain(|(own, spawned)| {
            let stays = wanted.binary_search(own).is_ok();
            if !stays {
                self.release(*spawned, revision);
            }
            stays
        });
        let (mut kept, mut known) = (kept.into_iter().peekable(), FxHashMap::default());
        for own @ (pos, loose) in wanted {
            if let Some(kept) = kept.next_if(|kept| kept.0 == own) {
                self.loose.push(kept);
                continue;
            }
            let parts = known.entry(loose.tile()).or_insert_with(|| self.parts(kinds, loose.tile()));
            let count = parts.len() as u32;
            let first = self.spare.get_mut(&count).and_then(Vec::pop).unwrap_or(self.spots.len() as u32);
            self.spots.resize(self.spots.len().max((first + count) as usize), Spot::default());
            // The parts have the tile's own orientation already.
            let rows = loose.with_tile(loose.tile().kind().into()).matrix();
            for part in &*parts {
                let ([x, y, z], cell) = (part.instance.centre, pos.to_array());
                let along = |axis: usize| {
                    let [a, b, c, d] = rows[axis];
                    cell[axis] as f32 + (a * x + b * (y + 0.5) + c * z + d)
                };
                let instance = Instance { centre: [0, 1, 2].map(along), ..part.instance }.posed_as(loose);
                let (batch, spot) = (&mut self.batches[part.batch as usize], first + part.number);
                self.spots[spot as usize] = Spot { batch: part.batch, index: batch.instances.len() as u32 };
                batch.instances.push(instance);
                batch.owners.push(spot);
                batch.grew(revision);
            }
            self.loose.push((own, Spawned { tile: loose.tile(), first, count }));
        }
    }
}
