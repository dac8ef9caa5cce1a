//! Which chunks one map has, and which of them are in memory.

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
    /// This includes the generator's chunks that are known to be empty.
    resident: Atlas<ChunkKey, ()>,
    /// Those that failed to load when last tried.
    pub(crate) failed: Atlas<ChunkKey, Arc<CellError>>,
}

impl MapIndex {
    pub(crate) fn new(name: &str, size: ChunkSize, stored: Vec<ChunkKey>, generator: Option<Extent>) -> Self {
        let ((stacks, resident, failed), generator) = (Default::default(), generator.map(Arc::new));
        let mut index = Self { name: name.into(), size, stacks, listed: 0, generator, resident, failed };
        stored.into_iter().for_each(|key| index.list(key, true));
        index
    }

    /// The map's name in the file.
    pub fn name(&self) -> &str {
        &self.name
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
        self.generator.as_ref()?.stack(stack, self.size)
    }

    pub(crate) fn is_generated(&self, key: ChunkKey) -> bool {
        self.generated(key.into()).is_some_and(|heights| heights.contains(&key.y))
    }

    /// Whether the chunk may hold something and is not in memory.
    #[inline]
    pub fn lacks(&self, key: ChunkKey) -> bool {
        !self.lacks_nothing() && !self.is_resident(key) && (self.is_listed(key) || self.is_generated(key))
    }

    /// Whether all that it has is in memory.
    #[inline]
    pub fn lacks_nothing(&self) -> bool {
        self.generator.is_none() && self.resident.len() == self.listed
    }

    /// Whether the map has no chunk anywhere.
    pub fn is_unused(&self) -> bool {
        self.stacks.is_empty() && self.generator.is_none()
    }

    /// The key y of the stack's chunks that may hold something, each once.
    pub fn stack(&self, stack: StackKey) -> impl Iterator<Item = i32> {
        let generated = self.generated(stack);
        let own = generated.clone().into_iter().flatten().take(MOST_GENERATED);
        let listed = self.stacks.get(stack).into_iter().flat_map(|ys| ys.iter().copied());
        listed.filter(move |y| generated.as_ref().is_none_or(|heights| !heights.contains(y))).chain(own)
    }

    /// The stacks in `columns` that may hold something. Without a generator, however large the
    /// rectangle, this costs no more than the map.
    pub fn stacks_in(&self, columns: Rect) -> impl Iterator<Item = StackKey> {
        let size = self.size;
        let generated = self.generator.as_ref().map_or(Rect::EMPTY, |generator| generator.columns());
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

    /// The chunks that touch `area` and may hold something.
    pub fn keys_in(&self, area: CellBox) -> impl Iterator<Item = ChunkKey> {
        let heights = self.size.key_of(area.min()).y..=self.size.key_of(area.max()).y;
        let keys = self.stacks_in(area.into()).flat_map(|stack| self.stack(stack).map(move |y| stack.at(y)));
        let most = if self.generator.is_some() { MOST_GENERATED } else { usize::MAX };
        keys.filter(move |key| heights.contains(&key.y)).take(most)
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
        ends.flatten().chain(generated).reduce(CellBox::union)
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
