//! Moving micro-tiles between the batches of their family.
//!
//! An instance that leaves a batch leaves a hole, and the next to arrive takes it. That touches only memory
//! that was just read, where closing each hole at once would have to renumber some far-off instance.

use super::{Batches, FAMILY, Mover, Place, Spawned, Spot};
use tilecraft_grid::{KindTable, MicroPos, Tile};

/// Few enough that all they touch stays in the first cache.
const AT_ONCE: usize = 128;

/// The indices in each batch that hold no instance any more.
type Holes = Vec<Vec<u32>>;

impl Batches {
    /// Gives micro-tiles other appearances, and returns how many changed. Each is named by its block's place and
    /// its own. Any that is not there, or an appearance above 15, is passed over. The time does not depend on how
    /// many instances there are.
    pub fn restyle(
        &mut self,
        kinds: &KindTable,
        changes: impl IntoIterator<Item = (Place, MicroPos, u8)>,
    ) -> usize {
        let (mut fixed, mut changed) = (Vec::new(), 0);
        for (place, pos, appearance) in changes.into_iter().filter(|change| change.2 < Tile::APPEARANCES) {
            if let Some(spot) = self.spot(kinds, place, pos) {
                fixed.push((spot, appearance));
            } else if let Some(Mover { batches, .. }) = self.movers.get_mut(&place)
                && let Some(spot) = batches.spot(kinds, place, pos)
            {
                changed += batches.restyle_spots(&[(spot, appearance)]);
            }
        }
        changed + self.restyle_spots(&fixed)
    }

    #[inline]
    fn spot(&self, kinds: &KindTable, place: Place, pos: MicroPos) -> Option<u32> {
        let Spawned { tile, first, count } = *self.spawned.get(&place)?;
        let index = kinds.get(tile.kind())?.block()?.index_of(pos)? as u32;
        (index < count).then_some(first + index)
    }

    fn restyle_spots(&mut self, changes: &[(u32, u8)]) -> usize {
        let (mut holes, mut changed) = (vec![Vec::new(); self.batches.len()], 0);
        for group in changes.chunks(AT_ONCE) {
            self.fetch(group);
            for &(spot, appearance) in group {
                changed += usize::from(self.shift(spot, appearance, &mut holes));
            }
        }
        for (batch, mut holes) in (0..).zip(holes) {
            // From the end, so that no hole is filled with another.
            holes.sort_unstable();
            holes.into_iter().rev().for_each(|index| self.take_out(Spot { batch, index }));
        }
        changed
    }

    /// A move waits for two cache misses, one after the other. In these short loops, those of many moves overlap.
    fn fetch(&self, changes: &[(u32, u8)]) {
        let spots = || changes.iter().map(|&(spot, _)| self.spots[spot as usize]);
        std::hint::black_box(spots().fold(0, |bits, spot| bits ^ spot.index));
        std::hint::black_box(spots().fold(0, |bits, Spot { batch, index }| {
            let batch = &self.batches[batch as usize];
            bits ^ batch.instances[index as usize].orientation ^ batch.owners[index as usize]
        }));
    }

    /// Moves an instance to the batch of an appearance, unless it is there.
    #[inline(always)]
    fn shift(&mut self, spot: u32, appearance: u8, holes: &mut Holes) -> bool {
        let old = self.spots[spot as usize];
        let new = old.batch - old.batch % FAMILY as u32 + u32::from(appearance);
        if new == old.batch {
            return false;
        }
        let from = &mut self.batches[old.batch as usize];
        let instance = from.instances[old.index as usize];
        from.revision += 1;
        holes[old.batch as usize].push(old.index);

        let to = &mut self.batches[new as usize];
        to.revision += 1;
        let index = if let Some(index) = holes[new as usize].pop() {
            (to.instances[index as usize], to.owners[index as usize]) = (instance, spot);
            index
        } else {
            to.instances.push(instance);
            to.owners.push(spot);
            to.owners.len() as u32 - 1
        };
        self.spots[spot as usize] = Spot { batch: new, index };
        true
    }
}
