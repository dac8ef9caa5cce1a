//! The cells of a copy, which may be too many to have in memory as they are.

use crate::{RawCells, Transaction, World, WorldError};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft_brush::Pose;
use tilecraft_codec::{FROZEN, ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::CellBox;
use tilecraft_morsels::Digest;
use tilecraft_store::CellError;
use tilecraft_store::edit::{Budget, EncodedCells, Maps};

/// Cells in parts that share none. All parts but the last are encoded.
#[derive(Clone, Debug, Default)]
pub(crate) struct CopiedCells {
    earlier: Vec<EncodedCells>,
    last: Maps,
    /// The maps that have any cells.
    names: BTreeSet<Arc<str>>,
}

impl CopiedCells {
    fn push(&mut self, mut part: Maps) -> Result<(), CellError> {
        part.0.retain(|_, cells| !cells.is_empty());
        if !part.0.is_empty() {
            self.names.extend(part.0.keys().cloned());
            let before = EncodedCells::new(&std::mem::replace(&mut self.last, part))?;
            self.earlier.extend((!before.is_empty()).then_some(before));
        }
        Ok(())
    }

    pub(crate) fn names(&self) -> &BTreeSet<Arc<str>> {
        &self.names
    }

    fn parts(&self) -> impl Iterator<Item = Cow<'_, Maps>> {
        let earlier = self.earlier.iter().map(|part| Cow::Owned(EncodedCells::decode([part])));
        earlier.chain([Cow::Borrowed(&self.last)])
    }

    /// The same cells, each part as `change` makes it.
    pub(super) fn changed(
        &self,
        change: &dyn Fn(&Maps) -> Result<Maps, WorldError>,
    ) -> Result<Self, WorldError> {
        let mut changed = Self::default();
        for part in self.parts() {
            changed.push(change(&part)?)?;
        }
        Ok(changed)
    }

    /// Writes them. They must have the world's chunk size.
    pub(super) fn writing(self) -> Transaction {
        let earlier = self.earlier.into_iter().fold(Transaction::new(), Transaction::write_encoded);
        earlier.then(Transaction::from_raw(self.last.into_edits(), Default::default()))
    }

    /// Equal for equal cells, however they are divided.
    pub(crate) fn digest(&self) -> Digest {
        let mut sums = BTreeMap::<_, u64>::new();
        for part in self.parts() {
            for (map, cells) in &part.0 {
                let sum = sums.entry(map.clone()).or_default();
                *sum = sum.wrapping_add(cells.sum());
            }
        }
        sums.into_iter().fold(Digest::default(), |digest, (map, sum)| digest.bytes(&*map).number(sum))
    }

    pub(crate) fn whole(&self) -> Maps {
        Maps::merged(self.parts().flat_map(|part| part.into_owned().into_edits()).collect())
    }
}

impl PartialEq for CopiedCells {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names && self.whole().0 == other.whole().0
    }
}

/// A list of maps' names and cells. A name that comes again begins the next part.
impl Value for CopiedCells {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let entries = self.parts().flat_map(|part| part.into_owned().0);
        writer.array(entries, |writer, (map, cells)| writer.string(&map).and_then(|()| writer.value(&cells)))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let (mut copied, mut part, mut budget) = (Self::default(), Maps::default(), Budget::of(reader));
        let mut size = None;
        reader.array()?.collect::<(), ()>(|reader| {
            let map: Arc<str> = reader.string()?.into();
            if part.0.contains_key(&map) {
                copied.push(std::mem::take(&mut part)).map_err(|error| reader.invalid(error.to_string()))?;
            }
            let cells = RawCells::read_within(reader, &mut budget)?;
            if *size.get_or_insert(cells.chunk_size()) != cells.chunk_size() {
                return Err(reader.invalid("its maps differ in chunk size"));
            }
            part.0.insert(map, cells);
            Ok(())
        })?;
        copied.push(part).map_err(|error| reader.invalid(error.to_string()))?;
        Ok(copied)
    }
}

impl World {
    /// The cells that a copy takes of `area`, as far as they are in some boxes.
    fn cells_of(&self, area: CellBox, within: &dyn Fn(CellBox) -> Vec<CellBox>) -> Result<Maps, WorldError> {
        let mut maps = Maps::default();
        for map in self.map_names() {
            for part in within(Pose::extent(&map, area).0) {
                maps.overlay(map.as_str().into(), self.read_raw(&map, part)?);
            }
        }
        Ok(maps)
    }

    pub(super) fn copied_cells(&self, area: CellBox) -> Result<CopiedCells, WorldError> {
        let mut copied = CopiedCells::default();
        copied.push(self.cells_of(area, &|all| vec![all])?)?;
        Ok(copied)
    }

    /// [`copied_cells`](Self::copied_cells), with as many chunks in memory at a time as the cap allows.
    pub(super) fn copied_cells_blocking(&mut self, area: CellBox) -> Result<CopiedCells, WorldError> {
        self.contents().check_bounded(area)?;
        self.map_names().iter().try_for_each(|map| self.open_raw_map(map))?;
        self.load_index_blocking(area.into())?;
        let mut copied = CopiedCells::default();
        for run in self.store().runs_over(area) {
            copied.push(self.blocking(|world| world.cells_of(area, &|all| run.parts_of(all).collect()))?)?;
        }
        Ok(copied)
    }
}
