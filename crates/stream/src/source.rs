//! Where chunks come from.

use crate::{Task, Workers};
use rustc_hash::FxHashMap;
use std::convert::Infallible;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::task::Poll;
use tilecraft_grid::{CellBox, Chunk, ChunkKey, ChunkSize, Map, SharedChunk, StackKey, Value};

/// The chunks that a source may have something in. Naming too many costs time only.
#[derive(Debug, Default)]
pub struct Listing(pub(crate) Vec<(StackKey, Option<RangeInclusive<i32>>)>);

impl Listing {
    /// One chunk.
    pub fn add(&mut self, key: ChunkKey) {
        self.add_range(key.into(), key.y..=key.y);
    }

    /// The chunks of a stack whose key y is in `heights`.
    pub fn add_range(&mut self, stack: StackKey, heights: RangeInclusive<i32>) {
        self.0.push((stack, Some(heights)));
    }

    /// A stack to ask [`ChunkSource::list_stack`] about, when its turn comes.
    pub fn defer(&mut self, stack: StackKey) {
        self.0.push((stack, None));
    }
}

/// Makes chunks for a [`Streamer`](crate::Streamer): from a map, a file, a generator.
///
/// A source that works in the background answers `Pending`, and is asked again in each later update.
pub trait ChunkSource {
    /// What the host receives for a chunk.
    type Chunk;
    /// Why a chunk could not be made.
    type Error;

    /// Names the chunks that touch `area` and may hold something. The budget does not cover this, so
    /// [defer](Listing::defer) whatever takes work to know.
    fn list(&mut self, area: CellBox, listing: &mut Listing);

    /// Names the chunks of a stack that was deferred.
    fn list_stack(&mut self, stack: StackKey, listing: &mut Listing) -> Poll<()> {
        let _ = (stack, listing);
        Poll::Ready(())
    }

    /// Makes a chunk at a level of detail; `Ok(None)` if it is empty. The answer must show the chunk as it
    /// was when this was first asked, or later.
    fn load(&mut self, key: ChunkKey, level: u8) -> Poll<Result<Option<Self::Chunk>, Self::Error>>;

    /// A chunk that was asked for is out of view. Drop any work on it.
    fn forget(&mut self, key: ChunkKey) {
        let _ = key;
    }

    /// Whether to be asked for more while `pending` answers are outstanding. It is never asked this of none.
    fn has_room(&self, pending: usize) -> bool {
        pending < 256
    }

    /// Begins whatever work it has gathered from a round of questions, such as reads that can be joined, and
    /// says whether asking again at once may bring answers.
    fn flush(&mut self) -> bool {
        false
    }
}

impl<T: Value, C: Chunk<Value = T>> ChunkSource for Map<T, C> {
    type Chunk = SharedChunk<C>;
    type Error = Infallible;

    fn list(&mut self, area: CellBox, listing: &mut Listing) {
        self.chunks_in(area).for_each(|(key, ..)| listing.add(key));
    }

    fn load(&mut self, key: ChunkKey, _: u8) -> Poll<Result<Option<Self::Chunk>, Infallible>> {
        Poll::Ready(Ok(self.chunk(key).cloned()))
    }
}

type Made<C, E> = Result<Option<C>, E>;

/// A source made of two functions, which makes its chunks on [`Workers`].
pub struct Generated<C, E> {
    size: ChunkSize,
    workers: Workers,
    heights: Box<dyn Fn(StackKey) -> Option<RangeInclusive<i32>> + Send + Sync>,
    make: Arc<dyn Fn(ChunkKey, u8) -> Made<C, E> + Send + Sync>,
    tasks: FxHashMap<ChunkKey, Task<Made<C, E>>>,
}

impl<C, E> Generated<C, E> {
    /// No view reaches more stacks of it than this.
    pub const MAX_STACKS: usize = 1 << 21;

    /// `heights` gives the key y of the chunks of a stack that may hold something, and `make` one chunk at a
    /// level of detail.
    pub fn new(
        size: ChunkSize,
        workers: Workers,
        heights: impl Fn(StackKey) -> Option<RangeInclusive<i32>> + Send + Sync + 'static,
        make: impl Fn(ChunkKey, u8) -> Result<Option<C>, E> + Send + Sync + 'static,
    ) -> Self {
        Self { size, workers, heights: Box::new(heights), make: Arc::new(make), tasks: FxHashMap::default() }
    }
}

impl<C: Send + 'static, E: Send + 'static> ChunkSource for Generated<C, E> {
    type Chunk = C;
    type Error = E;

    fn list(&mut self, area: CellBox, listing: &mut Listing) {
        let (min, max) = (self.size.key_of(area.min()), self.size.key_of(area.max()));
        let stacks = (min.z..=max.z).flat_map(|z| (min.x..=max.x).map(move |x| StackKey::new(x, z)));
        stacks.take(Self::MAX_STACKS).for_each(|stack| listing.defer(stack));
    }

    fn list_stack(&mut self, stack: StackKey, listing: &mut Listing) -> Poll<()> {
        (self.heights)(stack).into_iter().for_each(|heights| listing.add_range(stack, heights));
        Poll::Ready(())
    }

    fn load(&mut self, key: ChunkKey, level: u8) -> Poll<Made<C, E>> {
        let task = self.tasks.entry(key).or_insert_with(|| {
            let make = self.make.clone();
            self.workers.spawn(move || make(key, level))
        });
        let Some(made) = task.take() else { return Poll::Pending };
        self.tasks.remove(&key);
        Poll::Ready(made)
    }

    fn forget(&mut self, key: ChunkKey) {
        self.tasks.remove(&key);
    }
}

impl<C, E> fmt::Debug for Generated<C, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generated").field("pending", &self.tasks.len()).finish_non_exhaustive()
    }
}
