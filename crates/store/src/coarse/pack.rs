//! Making all the coarse ground of a world, for a pack.

use super::{Seal, SealCache, bytes, columns_of, map_of, place_of};
use crate::layout::COARSE_SEAL;
use crate::{CellError, SaveError, Store, parallel};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft_brush::Rect;
use tilecraft_brush::far::{Coarse, Stack};
use tilecraft_codec::file::{Batch, FileError};
use tilecraft_grid::{ChunkSize, StackKey};
use tilecraft_stream::FarKey;

/// A world of no more columns than this gets none, since a view of it reads next to all its chunks anyway.
const SMALL: u64 = 1 << 16;
/// How many stacks one thread reads at a time, and how many such groups are in memory.
const GROUP: usize = 32;
const GROUPS: usize = 8;

/// The far chunks of every level that take something from a stack.
fn takers(stack: &Stack, size: ChunkSize) -> impl Iterator<Item = FarKey> {
    (1..=FarKey::MAX_LEVEL).flat_map(move |level| {
        let around = stack.columns().grown(1 << level >> 1);
        let [min, max] = [around.min(), around.max()].map(|own| FarKey::of(size, level, own.stack(size)));
        let ends = [(min.x, min.z), (max.x, min.z), (min.x, max.z), (max.x, max.z)];
        BTreeSet::from(ends.map(|(x, z)| FarKey { level, x, z }))
    })
}

impl Store {
    /// Puts the coarse ground of its base cells in `batch`, in place of any that its file has, and returns its seal.
    pub(crate) fn pack_coarse_ground(&self, batch: &mut Batch) -> Result<Option<Seal>, SaveError> {
        let _span = tracing::debug_span!("coarse").entered();
        let (contents, size) = (&self.contents, self.contents.chunk_size());
        if self.storage.level.is_some() || !self.can_survey() {
            return Ok(None);
        }
        (1..=FarKey::MAX_LEVEL).for_each(|level| batch.delete_map(&map_of(level)));
        batch.delete_blob(COARSE_SEAL);
        let rules = contents
            .tileset()
            .rules(contents.kinds())
            .expect("a tileset's styles suit its kinds and any more");
        let surveyor = self.surveyor(Arc::new(rules), &SealCache::default());
        let mut stacks = Vec::from_iter(surveyor.stacks_in(Rect::EVERYWHERE)?);
        if stacks.len() as u64 * u64::from(size.x() * size.z()) <= SMALL {
            return Ok(None);
        }
        stacks.sort_unstable_by_key(|stack| (stack.z, stack.x));

        let mut open = BTreeMap::<FarKey, Coarse>::new();
        let mut close = |done: Vec<(FarKey, Coarse)>| {
            let encode = |(_, own): &(_, Coarse)| {
                (!own.is_empty()).then(|| bytes::encode(own, contents.kinds())).transpose()
            };
            for ((key, _), bytes) in done.iter().zip(parallel::map(&done, encode)) {
                let (map, key) = place_of(*key, size);
                bytes
                    .map_err(FileError::from)?
                    .into_iter()
                    .for_each(|bytes| batch.put_chunk(&map, key, bytes));
            }
            Ok::<_, SaveError>(())
        };
        let groups = Vec::from_iter(stacks.chunk_by(|a, b| a.z == b.z).flat_map(|row| row.chunks(GROUP)));
        for groups in groups.chunks(GROUPS) {
            let first = Rect::of_stack(groups[0][0], size).min().z;
            close(open.extract_if(.., |_, own| own.sources().max().z < first).collect())?;
            let read = |keys: &&[StackKey]| -> Result<_, CellError> {
                let mut damage = None;
                let stacks = surveyor.stacks(keys, &mut damage)?;
                damage.map_or(Ok(stacks), Err)
            };
            for stack in
                parallel::map(groups, read).into_iter().collect::<Result<Vec<_>, _>>()?.iter().flatten()
            {
                for (key, columns) in
                    takers(stack, size).filter_map(|key| Some((key, columns_of(key, size)?)))
                {
                    open.entry(key)
                        .or_insert_with(|| Coarse::new(key.level, columns))
                        .take(&surveyor.rules, stack);
                }
            }
        }
        close(open.into_iter().collect())?;
        Ok(Some(Seal { fingerprint: surveyor.fingerprint(), edited: BTreeSet::new() }))
    }
}
