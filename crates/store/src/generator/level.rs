//! A generator as what lies under a player's changes.

use super::{GeneratedMap, Laid, Planner, RegionKey};
use crate::layout::{BRUSHES_MAP, Numbering, StoredKind, damaged};
use crate::maps::{as_tiles, check_kind, kinds_in};
use crate::residency::{CellValue, Found, Wanted};
use crate::{CellError, Contents, Generator, GeneratorId, OpenError};
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::{Deref, RangeInclusive};
use std::sync::Arc;
use tilecraft_brush::far::Sample;
use tilecraft_brush::{Column, Rect};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, EditError, KindTable, PackedChunk, Slot, StackKey};
use tilecraft_tileset::Tileset;

/// Where a generator may put something in one map.
pub(crate) struct Extent<G = Arc<dyn Generator>> {
    generator: G,
    /// In place of the generator's own.
    heights: Option<RangeInclusive<i32>>,
    /// Around the generator's columns.
    margin: u32,
}

impl<G: Deref<Target = dyn Generator>> Extent<G> {
    pub(super) fn new(generator: G, heights: Option<RangeInclusive<i32>>) -> Self {
        Self { generator, heights, margin: 0 }
    }

    pub(crate) fn columns(&self) -> Rect {
        self.generator.columns().grown(self.margin)
    }

    pub(crate) fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>> {
        self.heights.clone().or_else(|| self.generator.heights(columns))
    }

    /// The key y of its chunks in a stack.
    pub(crate) fn stack(&self, stack: StackKey, size: ChunkSize) -> Option<RangeInclusive<i32>> {
        let columns =
            Some(Rect::of_stack(stack, size).intersection(self.columns())).filter(|c| !c.is_empty())?;
        let heights = self.heights(columns).filter(|heights| !heights.is_empty())?;
        let key_y = |y: &i32| size.key_of([0, *y, 0].into()).y;
        Some(key_y(heights.start())..=key_y(heights.end()))
    }
}

/// A generator, and all that a store has worked out from it.
#[derive(Clone)]
pub(crate) struct Generated {
    generator: Arc<dyn Generator>,
    /// Those that its tiles go by.
    kinds: Arc<KindTable>,
    /// From those to the world's, once that has taken another tileset.
    numbering: Option<Arc<Numbering>>,
    /// By their names in the file.
    maps: BTreeMap<String, GeneratedMap>,
    pub(crate) planner: Option<Planner>,
}

impl Generated {
    pub(crate) fn new(generator: Arc<dyn Generator>, contents: &Contents) -> Result<Self, CellError> {
        let mut maps = BTreeMap::new();
        for map in generator.maps() {
            let name = map.name_in_file()?;
            if maps.insert(name.clone(), map).is_some() {
                let (what, cause) = (format!("map `{name}`"), "it lists two of that name".into());
                return Err(CellError::Generator { what, cause });
            }
        }
        let planner = Planner::new(&*generator, contents)?;
        Ok(Self { generator, kinds: contents.kinds().clone(), numbering: None, maps, planner })
    }

    /// The least y at which the generator may put something in a column.
    pub(crate) fn lowest(&self, column: Column) -> Option<i32> {
        Some(*self.generator.heights(Rect::new(column, column))?.start())
    }

    /// What the generator says of a column, unless it says nothing or its tiles are not the world's.
    pub(crate) fn sample(&self, column: Column) -> Option<Sample> {
        let is_known = |own: &Sample| {
            [own.ground, own.water].iter().flatten().all(|top| self.kinds.get(top.tile.kind()).is_some())
        };
        match self.generator.columns().contains(column) {
            _ if self.numbering.is_some() => None,
            true => self.generator.sample(column).filter(is_known),
            false => Some(Sample::default()),
        }
    }

    /// For a world with another tileset. `kinds` gains a placeholder for each of its own that they lack.
    pub(crate) fn under(&self, tileset: &Tileset, kinds: &mut KindTable) -> Result<Self, OpenError> {
        let own = self.kinds.iter().map(|(_, kind)| StoredKind::Named(kind.name.clone()));
        let numbering = Some(Arc::new(Numbering::read(own.collect(), kinds)?));
        let rules = tileset.rules(tileset.kinds())?;
        Ok(Self { numbering, planner: self.planner.as_ref().map(|own| own.under(&rules)), ..self.clone() })
    }

    pub(crate) fn id(&self, size: ChunkSize) -> GeneratorId {
        GeneratorId::of(&*self.generator, size, &self.kinds)
    }

    /// The names in the file of the game's own maps that it fills.
    pub(crate) fn maps(&self) -> impl Iterator<Item = &str> {
        self.maps.keys().map(String::as_str)
    }

    /// Where it may put something in the map with this name, if it fills that.
    pub(crate) fn extent(&self, map: &str) -> Option<Extent> {
        let generator = self.generator.clone();
        match Slot::from_name(map) {
            Some(slot) => generator.slots().contains(&slot).then(|| Extent::new(generator, None)),
            None if map == BRUSHES_MAP => {
                Some(Extent { generator, heights: Some(0..=0), margin: self.planner.as_ref()?.grid.margin() })
            }
            None => Some(Extent::new(generator, self.maps.get(map)?.heights.clone())),
        }
    }

    pub(crate) fn lay(&self, region: RegionKey) -> Result<Laid, CellError> {
        self.planner.as_ref().map_or(Ok(Laid::default()), |planner| planner.lay(&*self.generator, region))
    }

    pub(crate) fn read<V: CellValue>(&self, wanted: Wanted<'_>) -> Vec<Found<V>> {
        let extent = self.extent(wanted.map);
        wanted.each(wanted.keys, |&key| {
            let heights = extent.as_ref().and_then(|extent| extent.stack(key.into(), wanted.size));
            if heights.is_some_and(|own| own.contains(&key.y)) { self.chunk(wanted, key) } else { Ok(None) }
        })
    }

    fn chunk<V: CellValue>(&self, Wanted { map, size, .. }: Wanted<'_>, key: ChunkKey) -> Found<V> {
        let chunk: Option<PackedChunk<V>> = match Slot::from_name(map) {
            Some(slot) => {
                let tiles = self.generator.generate(slot, key, size);
                (&mut Some(tiles) as &mut dyn Any).downcast_mut().and_then(Option::take)
            }
            None => self.maps.get(map).map(|own| own.read(key, size)).transpose()?,
        };
        let Some(mut chunk) = chunk else { return Ok(None) };
        if chunk.size() != size {
            return Err(EditError::ChunkSize { expected: size, found: chunk.size() }.into());
        }
        kinds_in(&chunk).into_iter().try_for_each(|kind| check_kind(&self.kinds, kind))?;
        if let Some((tiles, numbering)) = as_tiles(&mut chunk).zip(self.numbering.as_ref()) {
            numbering.to_memory(tiles).map_err(|error| damaged(map, key, error))?;
        }
        Ok(Some(chunk))
    }
}
