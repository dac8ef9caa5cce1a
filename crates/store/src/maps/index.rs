//! Which chunks one map has, and which of them are in memory.

use super::unread::{Listing, Unread, block_of, stacks_of};
use crate::generator::Extent;
use crate::{Atlas, CellError};
use smallvec::SmallVec;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, StackKey};

/// No call is told of more generated chunks than this, and one that would need as many is refused.
pub(crate) const MOST_GENERATED: usize = 1 << 21;

/// What is known of a map's chunks without their cells.
///
/// A chunk that is not in memory is empty unless the index [`lacks`](Self::lacks) it.
#[derive(Clone)]
pub struct MapIndex {
    name: Arc<str>,
    size: ChunkSize,
    /// The key y of every chunk that is stored or has been written to and may hold something.
    stacks: Atlas<StackKey, Arc<SmallVec<[i32; 4]>>>,
    /// How many those are.
    listed: usize,
    generator: Option<Arc<Extent>>,
    /// Of a map that was opened by place.
    unread: Option<Unread>,
    /// Of [`MapRef::Brushes`](crate::MapRef::Brushes), the columns to which stored regions can matter.
    regions: Option<Rect>,
    /// This includes the generator's chunks that are known to be empty.
    resident: Atlas<ChunkKey, ()>,
    /// Those that failed to load when last tried.
    pub(crate) failed: Atlas<ChunkKey, Arc<CellError>>,
}

impl MapIndex {
    pub(crate) fn new(name: &str, size: ChunkSize, stored: Vec<ChunkKey>, generator: Option<Extent>) -> Self {
        let ((stacks, resident, failed), generator) = (Default::default(), generator.map(Arc::new));
        let mut index = Self {
            name: name.into(),
            size,
            stacks,
            listed: 0,
            generator,
            unread: None,
            regions: None,
            resident,
            failed,
        };
        stored.into_iter().for_each(|key| index.list(key, true));
        index
    }

    /// With none of its keys read. `bounds` is around those.
    pub(crate) fn by_place(name: &str, size: ChunkSize, bounds: Option<CellBox>) -> Self {
        let unread = bounds.map(|bounds| Unread { bounds, read: Atlas::default() });
        Self { unread, ..Self::new(name, size, Vec::new(), None) }
    }

    pub(crate) fn of_regions(name: &str, size: ChunkSize, columns: Rect) -> Self {
        Self { regions: Some(columns), ..Self::new(name, size, Vec::new(), None) }
    }

    /// The map's name in the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn shared_name(&self) -> Arc<str> {
        self.name.clone()
    }

    #[inline]
    pub(crate) fn chunk_size(&self) -> ChunkSize {
        self.size
    }

    fn is_listed(&self, key: ChunkKey) -> bool {
        self.stacks.get(key.into()).is_some_and(|stack| stack.binary_search(&key.y).is_ok())
    }

    /// Notes whether a chunk may hold something.
    pub(crate) fn list(&mut self, key: ChunkKey, exists: bool) {
        if self.is_listed(key) == exists {
            return;
        }
        self.listed = if exists { self.listed + 1 } else { self.listed - 1 };
        self.stacks.change(key.into(), |own| {
            let stack = Arc::make_mut(own.get_or_insert_default());
            match stack.binary_search(&key.y) {
                Err(at) => stack.insert(at, key.y),
                Ok(at) => drop(stack.remove(at)),
            }
            own.take_if(|stack| stack.is_empty());
        });
    }

    /// Whether a chunk is in memory, or is a generator's and has proved empty.
    #[inline]
    pub fn is_resident(&self, key: ChunkKey) -> bool {
        self.resident.get(key).is_some()
    }

    pub(crate) fn set_resident(&mut self, key: ChunkKey, is_resident: bool) {
        if self.is_resident(key) != is_resident {
            self.resident.put(key, is_resident.then_some(()));
        }
    }

    /// Why a chunk failed to load when it was last tried.
    pub fn failure(&self, key: ChunkKey) -> Option<&CellError> {
        self.failed.get(key).map(Arc::as_ref)
    }

    /// The key y of the stack's chunks in which the generator may put something.
    fn generated(&self, stack: StackKey) -> Option<RangeInclusive<i32>> {
        match self.regions {
            Some(columns) => columns.intersects(Rect::of_stack(stack, self.size)).then_some(0..=0),
            None => self.generator.as_ref()?.stack(stack, self.size),
        }
    }

    pub(crate) fn is_generated(&self, key: ChunkKey) -> bool {
        self.regions.is_some() && key.y != 0
            || self.generated(key.into()).is_some_and(|heights| heights.contains(&key.y))
    }

    /// Whether the chunk may hold something and is not in memory.
    #[inline]
    pub fn lacks(&self, key: ChunkKey) -> bool {
        !self.lacks_nothing()
            && !self.is_resident(key)
            && (self.is_listed(key) || self.is_generated(key) || self.is_unread(key))
    }

    /// Whether all that it has is in memory.
    #[inline]
    pub fn lacks_nothing(&self) -> bool {
        self.lists_all() && self.resident.len() == self.listed
    }

    /// Whether the map has no chunk anywhere.
    pub fn is_unused(&self) -> bool {
        self.stacks.is_empty() && self.lists_all()
    }

    #[inline]
    fn lists_all(&self) -> bool {
        self.generator.is_none() && self.unread.is_none() && self.regions.is_none()
    }

    /// The key y of the stack's chunks that may hold something, each once. If that part of the index has not been read, one
    /// chunk that it lacks stands in for those that are stored.
    pub fn stack(&self, stack: StackKey) -> impl Iterator<Item = i32> {
        let generated = self.generated(stack);
        let stand_in =
            self.unread.as_ref().map(|own| own.bounds.min().y).filter(|y| self.is_unread(stack.at(*y)));
        let own = generated.clone().into_iter().flatten().take(MOST_GENERATED);
        let listed = self.stacks.get(stack).into_iter().flat_map(|ys| ys.iter().copied());
        listed
            .filter(move |y| generated.as_ref().is_none_or(|heights| !heights.contains(y)))
            .chain(own)
            .chain(stand_in)
    }

    /// The stacks in `columns` that may hold something. Without a generator, however large the
    /// rectangle, this costs no more than the map. Where the index has not been read, that is every stack; but for columns
    /// so wide that all of it [must be](crate::Contents::unlisted), none.
    pub fn stacks_in(&self, columns: Rect) -> impl Iterator<Item = StackKey> {
        let unread =
            self.unread.as_ref().zip(columns.cells()).and_then(|(own, area)| own.parts(self.keys_of(area)));
        let unread =
            unread.into_iter().flatten().flat_map(Rect::columns).map(|own| StackKey::new(own.x, own.z));
        self.known_stacks_in(columns).chain(unread.filter(|stack| self.stacks.get(*stack).is_none()))
    }

    fn known_stacks_in(&self, columns: Rect) -> impl Iterator<Item = StackKey> {
        let size = self.size;
        let generated =
            self.generator.as_ref().map(|own| own.columns()).or(self.regions).unwrap_or(Rect::EMPTY);
        let generated = generated.intersection(columns);
        let [width, depth] = columns.size();
        let count = u128::from(width / u64::from(size.x()) + 1) * u128::from(depth / u64::from(size.z()) + 1);
        let small = count <= self.stacks.len() as u128;
        let near = small.then(|| columns.stacks(size).filter(|stack| self.stacks.get(*stack).is_some()));
        let all = (!small).then(|| {
            self.stacks
                .iter()
                .map(|(stack, _)| stack)
                .filter(move |s| Rect::of_stack(*s, size).intersects(columns))
        });
        let listed = near.into_iter().flatten().chain(all.into_iter().flatten());
        let listed = listed
            .filter(move |stack| generated.is_empty() || !Rect::of_stack(*stack, size).intersects(generated));
        listed.chain(generated.stacks(size).take(MOST_GENERATED))
    }

    /// The chunks that touch `area` and may hold something. One that it lacks stands in for each part of the index that has not
    /// been read, so ask again once they are loaded.
    pub fn keys_in(&self, area: CellBox) -> impl Iterator<Item = ChunkKey> {
        let heights = self.size.key_of(area.min()).y..=self.size.key_of(area.max()).y;
        let keys =
            self.known_stacks_in(area.into()).flat_map(|stack| self.stack(stack).map(move |y| stack.at(y)));
        let most = if self.generator.is_some() { MOST_GENERATED } else { usize::MAX };
        keys.filter(move |key| heights.contains(&key.y) && !self.is_unread(*key))
            .take(most)
            .chain(self.stand_ins(area))
    }

    /// A box around the chunks that may hold something. It costs as much as its stacks.
    pub fn bounds(&self) -> Option<CellBox> {
        let ends = self
            .stacks
            .iter()
            .flat_map(|(stack, ys)| [ys.first(), ys.last()].map(|y| self.size.chunk_box(stack.at(*y?))));
        let generated = self.generator.as_ref().and_then(|generator| {
            let columns = Some(generator.columns()).filter(|columns| !columns.is_empty())?;
            generator
                .heights(columns)
                .map(|ys| CellBox::new(columns.min().at(*ys.start()), columns.max().at(*ys.end())))
        });
        let stored = self.unread.iter().flat_map(|own| [own.bounds.min(), own.bounds.max()]);
        let stored = stored.filter_map(|key| self.size.chunk_box(ChunkKey::new(key.x, key.y, key.z)));
        ends.flatten().chain(generated).chain(stored).reduce(CellBox::union)
    }
}

/// Reading the index by place, and freeing it again.
impl MapIndex {
    fn keys_of(&self, area: CellBox) -> CellBox {
        let [min, max] = [area.min(), area.max()].map(|corner| self.size.key_of(corner));
        CellBox::new([min.x, min.y, min.z], [max.x, max.y, max.z])
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.unread.is_some()
    }

    /// Whether the part of the index that would list a chunk has yet to be read.
    pub(crate) fn is_unread(&self, key: ChunkKey) -> bool {
        self.unread.as_ref().is_some_and(|own| own.has(key))
    }

    pub(crate) fn stand_ins(&self, area: CellBox) -> impl Iterator<Item = ChunkKey> {
        self.unread.iter().flat_map(move |own| own.stand_ins(self.keys_of(area)))
    }

    pub(crate) fn take_listing(&mut self, Listing { blocks, keys }: Listing) {
        let Some(mut unread) = self.unread.take() else { return };
        let is_wanted = |key: &ChunkKey| blocks.as_ref().is_none_or(|own| own.contains(&block_of(*key)));
        let is_new = |key: &ChunkKey| unread.covers(*key) && unread.read.get(block_of(*key)).is_none();
        keys.into_iter().filter(is_wanted).filter(is_new).for_each(|key| self.list(key, true));
        self.unread = blocks.map(|blocks| {
            blocks
                .into_iter()
                .for_each(|block| unread.read.change(block, |own| _ = own.get_or_insert(false)));
            unread
        });
    }

    /// Has the block of a chunk stay for good.
    pub(crate) fn note_edited(&mut self, key: ChunkKey) {
        if let Some(unread) = self.unread.as_mut().filter(|own| own.read.get(block_of(key)) == Some(&false)) {
            unread.read.put(block_of(key), Some(true));
        }
    }

    /// The blocks that could be read again, each with its columns.
    pub(crate) fn unedited_blocks(&self) -> Vec<(StackKey, Rect)> {
        let read = self.unread.iter().flat_map(|own| own.read.iter()).filter(|(_, is_edited)| !**is_edited);
        let columns = |stacks: Rect| {
            [stacks.min(), stacks.max()]
                .into_iter()
                .map(|own| Rect::of_stack(StackKey::new(own.x, own.z), self.size))
                .collect()
        };
        read.map(|(block, _)| (block, columns(stacks_of(block)))).collect()
    }

    pub(crate) fn forget_block(&mut self, block: StackKey) {
        let Some(unread) = &mut self.unread else { return };
        unread.read.put(block, None);
        let stacks = stacks_of(block).columns().map(|own| StackKey::new(own.x, own.z));
        let keys = stacks.filter_map(|stack| Some((stack, self.stacks.get(stack)?)));
        let keys = keys.flat_map(|(stack, ys)| ys.iter().map(move |y| stack.at(*y)));
        Vec::from_iter(keys.filter(|key| unread.covers(*key)))
            .into_iter()
            .for_each(|key| self.list(key, false));
    }
}

impl fmt::Debug for MapIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MapIndex")
            .field("name", &self.name)
            .field("chunks", &self.listed)
            .finish_non_exhaustive()
    }
}
