//! Where regions of objects come from: a generator, or the save that a world was opened from by place.

use crate::generator::{Laid, RegionGrid, RegionKey, range_of};
use crate::layout::regions::{COMMON, Key, Shard, Table};
use crate::storage::Level;
use crate::{CellError, MapRef, Need, parallel};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_brush::{Rect, Rules};
use tilecraft_codec::file::{FileError, FileReader};
use tilecraft_grid::{ChunkKey, ChunkSize};
use tilecraft_morsels::{Object, ObjectId};

/// How many regions in a row share a rectangle in the index. Those that are made together lie together.
const RUN: usize = 64;

/// What a chunk of [`MapRef::Brushes`] keeps in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    /// The regions that can matter to its stack.
    Stack(ChunkKey),
    /// One stored region.
    Region(u32),
    /// One shard of the stored regions' keys.
    Shard(u32),
}

impl Hold {
    pub(crate) fn of(key: ChunkKey) -> Self {
        match key.y {
            1 => Self::Region(key.x as u32),
            2 => Self::Shard(key.x as u32),
            _ => Self::Stack(key),
        }
    }

    pub(crate) fn need(self) -> Need {
        let key = match self {
            Self::Stack(key) => ChunkKey { y: 0, ..key },
            Self::Region(number) => ChunkKey::new(number as i32, 1, 0),
            Self::Shard(number) => ChunkKey::new(number as i32, 2, 0),
        };
        (MapRef::Brushes, key)
    }
}

/// The regions of one save. A world goes on reading those that it has not changed from there, whatever it saves later.
#[derive(Debug)]
pub(crate) struct StoredRegions {
    file: FileReader,
    table: Table,
    runs: Vec<Rect>,
    /// The objects that any region may link to.
    common: FxHashSet<ObjectId>,
}

impl StoredRegions {
    /// With the common objects; `None` if the file has no regions.
    pub(crate) fn open(file: &FileReader) -> Result<Option<(Self, Laid)>, FileError> {
        let Some(table) = Table::read(file)? else { return Ok(None) };
        let runs =
            table.regions.chunks(RUN).map(|run| run.iter().map(|entry| entry.bounds).collect()).collect();
        let mut regions = Self { file: file.clone(), table, runs, common: FxHashSet::default() };
        let common = regions.read(&[COMMON], true)?.swap_remove(0);
        regions.common.extend(common.iter().map(|(id, _)| *id));
        Ok(Some((regions, common)))
    }

    pub(crate) fn is_common(&self, id: ObjectId) -> bool {
        self.common.contains(&id)
    }

    pub(crate) fn address(&self, key: Key<'_>) -> (u32, u32) {
        key.address(self.table.shard_count())
    }

    /// Those that have geometry in `columns`, or all around it.
    pub(crate) fn touching(&self, columns: Rect) -> impl Iterator<Item = u32> {
        let runs = self.runs.iter().enumerate().filter(move |(_, bounds)| bounds.intersects(columns));
        let near =
            runs.flat_map(|(run, _)| (run * RUN..).zip(self.table.regions[run * RUN..].iter().take(RUN)));
        near.filter(move |(_, entry)| entry.bounds.intersects(columns)).map(|(number, _)| number as u32)
    }

    pub(crate) fn bounds(&self) -> Rect {
        self.runs.iter().copied().collect()
    }

    pub(crate) fn name(&self) -> String {
        self.file.source().name()
    }

    fn read(&self, regions: &[u32], in_parallel: bool) -> Result<Vec<Laid>, FileError> {
        let sorted = |mut objects: Vec<(ObjectId, Object)>| {
            objects.sort_unstable_by_key(|(id, _)| *id);
            Laid::from(objects)
        };
        let read = self.table.read_regions(&self.file, regions, in_parallel)?.into_iter();
        Ok(read.map(|pages| sorted(pages.into_iter().flat_map(|page| page.objects).collect())).collect())
    }

    pub(crate) fn read_shards(&self, shards: &[u32]) -> Vec<Result<Shard, CellError>> {
        each_alone_if_damaged(shards, &|shards| self.table.read_shards(&self.file, shards))
    }

    /// The regions that may have any of `keys`, apart from the common one.
    pub(crate) fn find_blocking(&self, keys: &[Key<'_>]) -> Result<Vec<RegionKey>, FileError> {
        let found = self.table.find(&self.file, keys, &mut BTreeMap::new())?;
        Ok(found.into_iter().filter(|number| *number != COMMON).map(RegionKey::stored).collect())
    }
}

type Read<'a, T> = dyn Fn(&[u32]) -> Result<Vec<T>, FileError> + 'a;

/// Reads some things together. Damage to one of them does not fail the others.
fn each_alone_if_damaged<T: Clone>(numbers: &[u32], read: &Read<'_, T>) -> Vec<Result<T, CellError>> {
    match read(numbers).map_err(CellError::from) {
        Ok(all) => all.into_iter().map(Ok).collect(),
        Err(error) if error.io_kind().is_some() => vec![Err(error); numbers.len()],
        Err(_) => numbers.iter().map(|own| Ok(read(&[*own])?.swap_remove(0))).collect(),
    }
}

#[derive(Clone, Debug)]
pub(crate) enum RegionSource {
    Generated(Arc<Level>, RegionGrid),
    /// With how far from its geometry a brush can matter.
    Stored(Arc<StoredRegions>, u32),
}

impl RegionSource {
    pub(crate) fn stored(regions: Arc<StoredRegions>, rules: &Rules) -> Self {
        Self::Stored(regions, range_of(rules))
    }

    /// The regions that a chunk of [`MapRef::Brushes`] keeps.
    pub(super) fn held_by(&self, key: ChunkKey, size: ChunkSize) -> Vec<RegionKey> {
        let columns = Rect::of_stack(key.into(), size);
        match (self, Hold::of(key)) {
            (Self::Generated(_, grid), _) => grid.around(columns).collect(),
            (Self::Stored(regions, range), Hold::Stack(_)) => {
                regions.touching(columns.grown(*range)).map(RegionKey::stored).collect()
            }
            (Self::Stored(regions, _), Hold::Region(number))
                if (1..regions.table.regions.len()).contains(&(number as usize)) =>
            {
                vec![RegionKey::stored(number)]
            }
            (Self::Stored(..), _) => Vec::new(),
        }
    }

    /// The shard that a chunk of [`MapRef::Brushes`] keeps.
    pub(super) fn shard_of(&self, key: ChunkKey) -> Option<u32> {
        let (Self::Stored(regions, _), Hold::Shard(number)) = (self, Hold::of(key)) else { return None };
        Some(number).filter(|own| (*own as usize) < regions.table.shard_count())
    }

    /// The objects of each of some regions.
    pub(crate) fn lay(&self, keys: &[RegionKey], in_parallel: bool) -> Vec<Result<Laid, CellError>> {
        match self {
            Self::Generated(level, _) if in_parallel => parallel::map(keys, |key| level.lay(*key)),
            Self::Generated(level, _) => keys.iter().map(|key| level.lay(*key)).collect(),
            Self::Stored(regions, _) => {
                let numbers = Vec::from_iter(keys.iter().map(|key| key.number()));
                each_alone_if_damaged(&numbers, &|numbers| regions.read(numbers, in_parallel))
            }
        }
    }
}
