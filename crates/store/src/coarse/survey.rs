//! The coarse ground of one far chunk, brought up to date a few stacks at a time.

use super::{Surveyor, bytes, columns_of, place_of};
use crate::CellError;
use crate::layout::damaged;
use std::collections::BTreeSet;
use tilecraft_brush::Rect;
use tilecraft_brush::far::{Coarse, Top};
use tilecraft_codec::file::FileError;
use tilecraft_grid::{ChunkSize, StackKey};
use tilecraft_stream::FarKey;

/// The coarse ground of one far chunk, and the stacks that have yet to be read for it.
///
/// It comes from the pack if that has any which is up to date. Stacks that have been edited since are read in full, and
/// so are all those of any other world.
#[derive(Debug)]
pub struct Survey {
    key: FarKey,
    size: ChunkSize,
    coarse: Coarse,
    /// By z and x, which is the order of a file. `None` until it has begun.
    due: Option<BTreeSet<[i32; 2]>>,
    damage: Option<CellError>,
}

impl Survey {
    /// With nothing read yet; `None` for a far chunk at the end of space.
    pub fn new(key: FarKey, size: ChunkSize) -> Option<Self> {
        Some(Self {
            key,
            size,
            coarse: Coarse::new(key.level, columns_of(key, size)?),
            due: None,
            damage: None,
        })
    }

    /// The columns that it is made from.
    pub fn sources(&self) -> Rect {
        self.coarse.sources()
    }

    /// The ground, once it is up to date.
    pub fn coarse(&self) -> Option<&Coarse> {
        self.due.as_ref().is_some_and(BTreeSet::is_empty).then_some(&self.coarse)
    }

    /// The first damage that it has met since this was last asked. Where it can, it does without the damaged part.
    pub fn take_damage(&mut self) -> Option<CellError> {
        self.damage.take()
    }

    /// Notes that base cells of these stacks have changed.
    pub fn outdate(&mut self, stacks: impl IntoIterator<Item = StackKey>) {
        if let Some(due) = &mut self.due {
            due.extend(stacks.into_iter().map(|stack| [stack.z, stack.x]));
        }
    }

    /// Reads what is due, up to a number of stacks.
    ///
    /// # Errors
    /// If the source fails or an index is damaged. Nothing is lost then, and it can be tried again.
    pub fn advance_blocking(&mut self, surveyor: &Surveyor, most: usize) -> Result<(), CellError> {
        if self.due.is_none() {
            let stacks = self.begin(surveyor)?;
            self.due = Some(BTreeSet::new());
            self.outdate(stacks);
        }
        let due = self.due.get_or_insert_default();
        let keys = Vec::from_iter(due.iter().take(most).map(|&[z, x]| StackKey::new(x, z)));
        if keys.is_empty() {
            return Ok(());
        }
        let stacks = surveyor.stacks(&keys, &mut self.damage)?;
        keys.iter().for_each(|key| _ = due.remove(&[key.z, key.x]));
        self.coarse.clear(&Vec::from_iter(stacks.iter().map(|stack| stack.columns())));
        stacks.iter().for_each(|stack| self.coarse.take(&surveyor.rules, stack));
        Ok(())
    }

    /// Returns the stacks to read.
    fn begin(&mut self, surveyor: &Surveyor) -> Result<BTreeSet<StackKey>, CellError> {
        let sources = self.coarse.sources();
        match self.read_packed(surveyor).map_err(CellError::from) {
            Ok(Some(edited)) => return Ok(&edited | &surveyor.changed_stacks(sources)?),
            Ok(None) => {}
            Err(error) if error.io_kind().is_some() => return Err(error),
            Err(error) => self.damage = Some(error),
        }
        self.coarse = Coarse::new(self.key.level, self.coarse.columns());
        let Some(generated) = surveyor.generated() else { return Ok(surveyor.stacks_in(sources)?) };
        // Only the stacks that have a sample are generated, so the cost is bounded however large the far chunk is.
        let mut stacks = surveyor.changed_stacks(sources)?;
        let (sampled, wide) = (self.coarse.sampled_in(sources), self.coarse.counts()[0]);
        let Coarse { samples, feet, .. } = &mut self.coarse;
        for &(column, index) in &sampled {
            match generated.sample(column) {
                Some(sample) => samples[index] = sample,
                None => _ = stacks.insert(column.stack(self.size)),
            }
        }
        let is_void = |index: usize| samples.get(index).is_some_and(|own| own.ground.is_none());
        for (column, index) in sampled {
            let is_at_edge =
                [1, wide].into_iter().any(|step| is_void(index + step) || is_void(index.wrapping_sub(step)));
            let top = samples[index].ground.filter(|_| is_at_edge);
            feet[index] = top.and_then(|top| Some(Top { y: generated.lowest(column)?, ..top }));
        }
        Ok(stacks)
    }

    /// Takes what a pack has, and returns the stacks that have been saved since.
    fn read_packed(&mut self, surveyor: &Surveyor) -> Result<Option<BTreeSet<StackKey>>, FileError> {
        let Some((file, seal)) = surveyor.pack()? else { return Ok(None) };
        let ((map, key), sources) = (place_of(self.key, self.size), self.coarse.sources());
        self.coarse = Coarse::new(self.key.level, self.coarse.columns());
        if let Some(stored) = file.chunk(&map, key)? {
            bytes::decode(stored, surveyor.contents.kinds(), &mut self.coarse)
                .map_err(|error| damaged(&map, key, error).in_file(file.source().name()))?;
        }
        let is_inside = |stack: &StackKey| Rect::of_stack(*stack, self.size).intersects(sources);
        Ok(Some(seal.edited.iter().copied().filter(is_inside).collect()))
    }
}
