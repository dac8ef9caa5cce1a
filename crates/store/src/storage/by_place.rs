//! Worlds that read their index and their objects by place, as they do their cells.

use crate::maps::{WHOLE, block_of};
use crate::residency::{Ledger, RegionSource};
use crate::{CellError, Contents, MapIndex, MapRef, Need, Store};
use rustc_hash::FxHashSet;
use tilecraft_brush::Rect;

/// How much of a world is read when it is opened. Cells never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Opening {
    /// The whole index and every object.
    #[default]
    Whole,
    /// The prefabs and the objects that have no place. The rest, and the index, are loaded where they are needed, and
    /// freed again.
    ByPlace,
}

impl Contents {
    /// What must be loaded for the index of every open map to be known in `columns`.
    pub fn unlisted(&self, columns: Rect) -> impl Iterator<Item = Need> {
        let each = columns.cells().into_iter().flat_map(|area| self.maps().map(move |map| (map, area)));
        each.flat_map(|(map, area)| self.map_index(map).stand_ins(area).map(move |key| (map, key)))
    }

    /// What must be loaded to know where in `columns` there is anything stored: the index, and the objects.
    pub fn outline(&self, columns: Rect) -> impl Iterator<Item = Need> {
        self.unlisted(columns).chain(self.stored_regions_in(columns))
    }
}

impl Store {
    /// Whether it was opened [by place](Opening::ByPlace), and has not [loaded all](Self::load_all_blocking) since.
    pub fn is_by_place(&self) -> bool {
        self.storage.opening == Opening::ByPlace
    }

    /// Reads all of the index and every stored object, for good. It is then as if it had been opened whole.
    ///
    /// # Errors
    /// If the file cannot be read or is damaged. It is then still open by place.
    pub fn load_all_blocking(&mut self) -> Result<(), CellError> {
        if !self.is_by_place() {
            return Ok(());
        }
        self.load_all_objects_blocking()?;
        let index = self.contents.maps().filter(|map| self.contents.map_index(*map).is_partial());
        self.load_blocking(&self.contents.lacking(index.map(|map| (map, WHOLE))))?;
        self.storage.opening = Opening::Whole;
        Ok(())
    }

    /// [`load_all_blocking`](Self::load_all_blocking), for the objects alone. The index is still read by place.
    ///
    /// # Errors
    /// As for that.
    pub fn load_all_objects_blocking(&mut self) -> Result<(), CellError> {
        if self.storage.regions.is_some() {
            self.load_blocking(&self.contents.lacking(self.contents.stored_regions_in(Rect::EVERYWHERE)))?;
            self.keep_regions();
            self.storage.regions = None;
            self.open_regions(None);
        }
        Ok(())
    }

    /// Forgets every chunk of [`MapRef::Brushes`], for another source.
    pub(crate) fn open_regions(&mut self, source: Option<RegionSource>) {
        let (name, size) = (crate::layout::BRUSHES_MAP, self.contents.chunk_size());
        let index = match &source {
            Some(RegionSource::Stored(regions, range)) => {
                MapIndex::of_regions(name, size, regions.bounds().grown(*range))
            }
            _ => MapIndex::new(name, size, Vec::new(), self.storage.extent(name)),
        };
        self.ledgers[MapRef::Brushes] = Ledger::default();
        let contents = self.contents_mut();
        contents.maps.any_mut(MapRef::Brushes).reset(index);
        (contents.regions.source, contents.regions.shards) = (source, Default::default());
    }

    /// Frees the parts of the index whose columns `free` says yes to, unless a chunk there is in memory or was edited.
    pub fn free_index(&mut self, free: &mut dyn FnMut(Rect) -> bool) {
        for map in self.contents.maps() {
            let mut idle = self.contents.map_index(map).unedited_blocks();
            idle.retain(|(_, columns)| free(*columns));
            if !idle.is_empty() {
                let in_use = FxHashSet::from_iter(self.ledgers[map].in_use().map(block_of));
                for (block, _) in idle.into_iter().filter(|(block, _)| !in_use.contains(block)) {
                    self.contents_mut().maps.any_mut(map).index_mut().forget_block(block);
                }
            }
        }
    }
}
