//! Going through more patches than fit in memory.

use crate::{World, WorldError};
use tilecraft_brush::Rect;

/// The brushes this far around the blocks are asked for at the start, so that few arrive later.
const AROUND: u32 = 64;

/// How a long job goes through its patches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// All together, and it fails if any chunk is lacking.
    AtOnce,
    /// A group at a time, loading chunks and freeing them again. It still fails for brushes that are lacking, since
    /// what it has worked out so far went by the others.
    WithinCap,
}

/// It must change nothing if it fails, since it is run again once its chunks are there.
type Work<'a> = dyn FnMut(&World, &[Rect]) -> Result<(), WorldError> + 'a;

impl World {
    /// That of a `_blocking` call which is about to begin.
    pub(crate) fn pace(&self) -> Pace {
        if self.is_in_blocking_call() { Pace::AtOnce } else { Pace::WithinCap }
    }

    pub(crate) fn in_groups(
        &mut self,
        pace: Pace,
        mut blocks: &[Rect],
        work: &mut Work<'_>,
    ) -> Result<(), WorldError> {
        let Some(most) = self.store().chunks_at_a_time().filter(|_| pace == Pace::WithinCap) else {
            return work(self, blocks);
        };
        self.contents()
            .require(blocks.iter().flat_map(|block| self.contents().brushes_in(block.grown(AROUND))))?;
        while !blocks.is_empty() {
            let mut chunks = 0;
            let fitting = blocks.iter().take_while(|block| {
                chunks +=
                    self.scene().in_stacks(&Vec::from_iter(block.stacks(self.chunk_size()))).len().max(1);
                chunks <= most
            });
            let group = blocks.split_off(..fitting.count().max(1)).unwrap_or_default();
            let (size, held) = (self.chunk_size(), self.audience().held());
            self.with_store(|store| {
                store.trim_blocking(&|key| held.iter().any(|&area| size.clip(key, area).is_some()))
            })?;
            while let Err(error) = work(self, group) {
                let (WorldError::NotLoaded(needs), objects) = (&error, self.objects().clone()) else {
                    return Err(error);
                };
                self.load_blocking(needs)?;
                if !objects.ptr_eq(self.objects()) {
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}
