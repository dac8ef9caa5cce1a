//! Where each chunk of one map is: in memory, in the scratch store, in a file or yet to be generated.

use super::scratch::Spilled;
use crate::{Generator, WorldError};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::RangeInclusive;
use std::sync::Arc;
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, StackKey};

/// No call is told of more generated chunks than this, and one that would need as many is refused.
pub(crate) const MOST_GENERATED: usize = 1 << 21;

/// A chunk in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resident {
    pub(crate) bytes: usize,
    /// When it was last loaded, edited or asked for, by the world's count of rounds.
    pub(crate) used: u64,
}

/// What is known of a map's chunks without their cells.
///
/// A chunk that is not resident is empty unless the ledger [`lacks`](Self::lacks) it.
pub(crate) struct Ledger {
    /// The map's name in the file.
    pub(crate) name: String,
    size: ChunkSize,
    /// The key y of every chunk that is stored or has been written to and may hold something.
    stacks: FxHashMap<StackKey, SmallVec<[i32; 4]>>,
    /// How many those are.
    listed: usize,
    generator: Option<Arc<dyn Generator>>,
    /// This includes the generator's chunks that are known to be empty.
    resident: FxHashMap<ChunkKey, Resident>,
    bytes: usize,
    /// The ticket of the load that is under way for a chunk. Whatever else brings the chunk into memory
    /// takes this away, so that a slow load cannot undo what happened in the meantime.
    pub(super) loading: FxHashMap<ChunkKey, u64>,
    /// Those that failed to load when last tried.
    pub(crate) failed: FxHashMap<ChunkKey, WorldError>,
    /// Those that differ from the file, emptied ones too, each with the number of its last edit.
    pub(crate) unsaved: FxHashMap<ChunkKey, u64>,
    /// Those of `unsaved` that the scratch store has as they are now.
    pub(crate) spilled: FxHashMap<ChunkKey, Spilled>,
}

impl Ledger {
    pub(crate) fn new(
        name: String,
        size: ChunkSize,
        stored: Vec<ChunkKey>,
        generator: Option<Arc<dyn Generator>>,
    ) -> Self {
        let (stacks, resident, loading, failed, unsaved, spilled) = Default::default();
        let mut ledger = Self {
            name,
            size,
            stacks,
            listed: 0,
            generator,
            resident,
            bytes: 0,
            loading,
            failed,
            unsaved,
            spilled,
        };
        stored.into_iter().for_each(|key| ledger.list(key, true));
        ledger
    }

    fn list(&mut self, key: ChunkKey, exists: bool) {
        let stack = self.stacks.entry(key.into()).or_default();
        self.listed -= stack.len();
        match stack.binary_search(&key.y) {
            Err(at) if exists => stack.insert(at, key.y),
            Ok(at) if !exists => drop(stack.remove(at)),
            _ => {}
        }
        self.listed += stack.len();
        if stack.is_empty() {
            self.stacks.remove(&key.into());
        }
    }

    /// The key y of the stack's chunks in which the generator may put something.
    fn generated(&self, stack: StackKey) -> Option<RangeInclusive<i32>> {
        let generator = self.generator.as_ref()?;
        let columns = Some(Rect::of_stack(stack, self.size).intersection(generator.columns()))
            .filter(|c| !c.is_empty())?;
        let heights = generator.heights(columns).filter(|heights| !heights.is_empty())?;
        let key_y = |y: &i32| self.size.key_of([0, *y, 0].into()).y;
        Some(key_y(heights.start())..=key_y(heights.end()))
    }

    pub(crate) fn is_generated(&self, key: ChunkKey) -> bool {
        self.generated(key.into()).is_some_and(|heights| heights.contains(&key.y))
    }

    /// Whether the chunk may hold something and is not in memory.
    pub(crate) fn lacks(&self, key: ChunkKey) -> bool {
        let is_listed =
            || self.stacks.get(&key.into()).is_some_and(|stack| stack.binary_search(&key.y).is_ok());
        !self.lacks_nothing() && !self.resident.contains_key(&key) && (is_listed() || self.is_generated(key))
    }

    pub(crate) fn lacks_nothing(&self) -> bool {
        self.generator.is_none() && self.resident.len() == self.listed
    }

    /// Whether the map has no chunk anywhere.
    pub(crate) fn is_unused(&self) -> bool {
        self.stacks.is_empty() && self.generator.is_none()
    }

    /// The key y of the stack's chunks that may hold something, each once.
    pub(crate) fn stack(&self, stack: StackKey) -> impl Iterator<Item = i32> {
        let generated = self.generated(stack);
        let own = generated.clone().into_iter().flatten().take(MOST_GENERATED);
        let listed = self.stacks.get(&stack).into_iter().flatten().copied();
        listed.filter(move |y| generated.as_ref().is_none_or(|heights| !heights.contains(y))).chain(own)
    }

    /// The stacks in `columns` that may hold something. Without a generator, however large the
    /// rectangle, this costs no more than the map.
    pub(crate) fn stacks_in(&self, columns: Rect) -> impl Iterator<Item = StackKey> {
        let size = self.size;
        let generated = self.generator.as_ref().map_or(Rect::EMPTY, |generator| generator.columns());
        let generated = generated.intersection(columns);
        let [width, depth] = columns.size();
        let count = u128::from(width / u64::from(size.x()) + 1) * u128::from(depth / u64::from(size.z()) + 1);
        let small = count <= self.stacks.len() as u128;
        let near = small.then(|| columns.stacks(size).filter(|stack| self.stacks.contains_key(stack)));
        let all = (!small).then(|| {
            self.stacks.keys().copied().filter(move |s| Rect::of_stack(*s, size).intersects(columns))
        });
        let listed = near.into_iter().flatten().chain(all.into_iter().flatten());
        let listed = listed
            .filter(move |stack| generated.is_empty() || !Rect::of_stack(*stack, size).intersects(generated));
        listed.chain(generated.stacks(size).take(MOST_GENERATED))
    }

    /// The chunks that touch `area` and may hold something.
    pub(crate) fn keys_in(&self, size: ChunkSize, area: CellBox) -> impl Iterator<Item = ChunkKey> {
        let heights = size.key_of(area.min()).y..=size.key_of(area.max()).y;
        let keys = self.stacks_in(area.into()).flat_map(|stack| self.stack(stack).map(move |y| stack.at(y)));
        let most = if self.generator.is_some() { MOST_GENERATED } else { usize::MAX };
        keys.filter(move |key| heights.contains(&key.y)).take(most)
    }

    /// A box around the chunks that may hold something. It costs as much as its stacks.
    pub(crate) fn bounds(&self) -> Option<CellBox> {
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

    /// Notes what is now in memory for a chunk: so many bytes, or with `None`, nothing.
    pub(crate) fn arrived(&mut self, key: ChunkKey, bytes: Option<usize>, round: u64) {
        self.loading.remove(&key);
        self.failed.remove(&key);
        let old = if bytes.is_some() || self.is_generated(key) {
            let resident =
                Resident { bytes: bytes.unwrap_or(0) + size_of::<(ChunkKey, Resident)>(), used: round };
            self.bytes += resident.bytes;
            self.resident.insert(key, resident)
        } else {
            self.list(key, false);
            self.resident.remove(&key)
        };
        self.bytes -= old.map_or(0, |old| old.bytes);
    }

    pub(crate) fn stop_loading(&mut self, key: ChunkKey) {
        self.loading.remove(&key);
    }

    /// Notes that edit `number` left a chunk with so many bytes, or empty.
    pub(crate) fn edited(&mut self, key: ChunkKey, bytes: Option<usize>, number: u64) {
        let round = self.resident.get(&key).map_or(0, |resident| resident.used);
        self.list(key, bytes.is_some());
        self.arrived(key, bytes, round);
        self.unsaved.insert(key, number);
        self.spilled.remove(&key);
    }

    /// Whether memory is the only place that has the chunk as it is now.
    pub(crate) fn is_only_in_memory(&self, key: ChunkKey) -> bool {
        self.unsaved.contains_key(&key) && !self.spilled.contains_key(&key)
    }

    /// Notes that a chunk leaves memory, if it is there and can be had again.
    pub(crate) fn release(&mut self, key: ChunkKey) -> bool {
        if self.is_only_in_memory(key) {
            return false;
        }
        let Some(resident) = self.resident.remove(&key) else { return false };
        self.bytes -= resident.bytes;
        true
    }

    /// Notes that a live server has a chunk, and that whatever was known of it here no longer holds.
    #[cfg(feature = "live")]
    pub(crate) fn forget(&mut self, key: ChunkKey) {
        self.unsaved.remove(&key);
        self.spilled.remove(&key);
        self.failed.remove(&key);
        self.bytes -= self.resident.remove(&key).map_or(0, |resident| resident.bytes);
        self.list(key, true);
    }

    /// Notes that the edits up to `number` are in the file.
    pub(crate) fn saved(&mut self, number: u64) {
        self.unsaved.retain(|_, edit| *edit > number);
        self.spilled.retain(|key, _| self.unsaved.contains_key(key));
    }

    /// Keeps a chunk that is in memory there for the rest of this round.
    pub(crate) fn touch(&mut self, key: ChunkKey, round: u64) {
        if let Some(resident) = self.resident.get_mut(&key) {
            resident.used = round;
        }
    }

    pub(crate) fn resident(&self) -> &FxHashMap<ChunkKey, Resident> {
        &self.resident
    }

    /// The memory that its resident chunks take.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
