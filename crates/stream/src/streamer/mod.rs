//! The schedule: which keys are in view, and which to load next.

mod plan;
mod queue;
mod ready;
mod sight;
mod stack;
mod work;

pub use ready::Readiness;

use crate::far::Whole;
use crate::{Budget, ChunkSource, Event, Listing, Viewer};
use queue::Queue;
use rustc_hash::FxHashMap;
use sight::{Lattice, Sight, Slices, Span};
use stack::{Leaver, Outcome, StackState};
use std::collections::VecDeque;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, StackKey};

/// Names an area that is [held](Streamer::hold).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "the area is held until this is released"]
pub struct Hold(u64);

/// Keeps a host's chunks in step with its viewers.
///
/// Every chunk that touches a viewer's area comes, nearest first, and so may any within an eighth of a
/// chunk's width of it. A chunk then stays until it is a whole width further out, so moving to and fro
/// across a border loads and unloads nothing.
#[derive(Debug)]
pub struct Streamer {
    lattice: Lattice,
    /// The viewers as they were last planned for, and then the holds.
    sights: Vec<Sight>,
    viewer_count: usize,
    holds: Vec<(Hold, CellBox)>,
    holds_made: u64,
    /// What a [`Horizon`](crate::Horizon) has left to it.
    whole: Option<Whole>,
    needs_plan: bool,
    /// Areas to list again.
    rescans: Vec<CellBox>,
    /// The stacks in view that may hold something.
    stacks: FxHashMap<StackKey, StackState>,
    queue: Queue,
    /// What the source has yet to answer: chunks with their levels, and with `None`, their stacks' listings.
    pending: VecDeque<(ChunkKey, Option<u8>)>,
    /// They are all reported before anything else is, so that one that comes back does so afterwards.
    leavers: Vec<Leaver>,
    listing: Listing,
}

impl Streamer {
    /// With nothing in view yet, for cells of size 1.
    pub fn new(size: ChunkSize) -> Self {
        Self {
            lattice: Lattice::new(size, [1.0; 3], 0),
            sights: Vec::new(),
            viewer_count: 0,
            holds: Vec::new(),
            holds_made: 0,
            whole: None,
            needs_plan: false,
            rescans: Vec::new(),
            stacks: FxHashMap::default(),
            queue: Queue::default(),
            pending: VecDeque::new(),
            leavers: Vec::new(),
            listing: Listing::default(),
        }
    }

    /// Sets a cell's sides, in the units of the viewers.
    pub fn set_cell_size(&mut self, cell_size: [f32; 3]) {
        self.lattice = Lattice::new(self.lattice.size, cell_size.map(f64::from), self.lattice.reach);
        self.replan();
    }

    /// Sets how many cells a tile may reach beyond its own: the largest footprint less one. A chunk is then
    /// in view whenever any cell of any of its tiles may be.
    pub fn set_reach(&mut self, cells: u32) {
        self.lattice = Lattice::new(self.lattice.size, self.lattice.cell, cells);
        self.replan();
    }

    /// Makes the next update look at every viewer's area again, as is needed when an [`Area`](crate::Area)
    /// has changed its mind.
    pub fn replan(&mut self) {
        self.needs_plan = true;
    }

    pub(crate) fn set_whole(&mut self, whole: Whole) {
        self.whole = Some(whole);
        self.replan();
    }

    pub(crate) fn cell_size(&self) -> [f64; 3] {
        self.lattice.cell
    }

    pub(crate) fn slack(&self) -> f64 {
        self.lattice.slack()
    }

    pub(crate) fn far_side(&self) -> f64 {
        self.lattice.far_side()
    }

    /// Keeps an area in view at level 0, wherever the viewers go, until it is [released](Self::release).
    pub fn hold(&mut self, area: CellBox) -> Hold {
        self.holds_made += 1;
        self.replan();
        self.holds.push_mut((Hold(self.holds_made), area)).0
    }

    /// Lets go of an area.
    pub fn release(&mut self, hold: Hold) {
        self.holds.retain(|(own, _)| *own != hold);
        self.replan();
    }

    /// The areas that are held.
    pub fn held(&self) -> impl Iterator<Item = CellBox> {
        self.holds.iter().map(|(_, area)| *area)
    }

    /// Notes that these chunks changed at the source, or are new there. Those in view are loaded again, and
    /// no others.
    pub fn invalidate(&mut self, keys: impl IntoIterator<Item = ChunkKey>) {
        for key in keys {
            let stack = StackKey::from(key);
            if self.stacks.contains_key(&stack)
                || self.sights.iter().any(|sight| sight.wanted().contains(stack))
            {
                let state = self.stacks.entry(stack).or_insert_with(|| StackState::new(true));
                let slices = Slices::new(&self.sights, &self.lattice, stack);
                state.redo(key.y, &slices, &mut self.queue);
                state.add_heights(Span { low: key.y, high: key.y });
                state.fill(&slices, &mut self.queue);
            }
        }
    }

    /// Like [`invalidate`](Self::invalidate), for chunks that cannot be new: those that were never listed
    /// are passed over.
    pub fn refresh(&mut self, keys: impl IntoIterator<Item = ChunkKey>) {
        for key in keys {
            if let Some(state) = self.stacks.get_mut(&key.into()) {
                state.redo(key.y, &Slices::new(&self.sights, &self.lattice, key.into()), &mut self.queue);
            }
        }
    }

    /// Tries the chunks that [failed](Event::Failed) again.
    pub fn retry_failed(&mut self) {
        let mut failed = Vec::new();
        for (stack, state) in &self.stacks {
            let entries = state.entries.iter().filter(|entry| entry.outcome == Outcome::Failed);
            failed.extend(entries.map(|entry| stack.at(entry.y)));
        }
        self.refresh(failed);
    }

    /// Lists and loads everything in view again, as after a change of source.
    pub fn reload(&mut self) {
        self.reload_in(CellBox::EVERYWHERE);
    }

    /// Lists and loads again the stacks in view that touch `area`.
    pub fn reload_in(&mut self, area: CellBox) {
        let [x, _, z] = sight::keys_of(self.lattice.size, area);
        for (&stack, state) in
            self.stacks.iter_mut().filter(|(stack, _)| sight::Patch([x, z]).contains(**stack))
        {
            let slices = Slices::new(&self.sights, &self.lattice, stack);
            (0..state.entries.len()).for_each(|at| state.redo(state.entries[at].y, &slices, &mut self.queue));
            state.listing.take_if(|listing| *listing == stack::Work::Done);
            state.fill(&slices, &mut self.queue);
        }
        self.rescan(area);
    }

    /// The size of its chunks.
    pub fn chunk_size(&self) -> ChunkSize {
        self.lattice.size
    }

    /// How far a stack is from the nearest viewer that has it in view; infinite if none has.
    pub fn distance(&self, stack: StackKey) -> f32 {
        let squared = f32::from_bits(Slices::new(&self.sights, &self.lattice, stack).priority(None));
        squared.sqrt().min(f32::INFINITY)
    }

    /// Makes the next update ask the source for new chunks in `area`.
    pub fn rescan(&mut self, area: CellBox) {
        self.rescans.push(area);
    }

    /// Boxes that together hold every chunk that is in view or waiting, and all above and below those.
    pub fn extent(&self) -> impl Iterator<Item = CellBox> {
        self.sights.iter().filter_map(|sight| self.lattice.cells(sight.kept()))
    }

    /// How many chunks and stacks are still to be dealt with.
    pub fn waiting(&self) -> usize {
        self.queue.len() + self.pending.len() + self.leavers.len()
    }

    /// Whether an update with these viewers would have nothing to do.
    pub fn is_settled(&self, viewers: &[Viewer]) -> bool {
        self.waiting() == 0 && self.rescans.is_empty() && self.is_planned_for(viewers)
    }

    fn is_planned_for(&self, viewers: &[Viewer]) -> bool {
        let slack = self.lattice.slack();
        !self.needs_plan
            && viewers.len() == self.viewer_count
            && viewers.iter().zip(&self.sights).all(|(viewer, sight)| viewer.is_like(&sight.viewer, slack))
    }

    /// The call to make once a frame. It drops what went out of view, and loads what is waiting until the
    /// budget is spent. When the streamer [is settled](Self::is_settled), it does no work and allocates
    /// nothing.
    pub fn update<S: ChunkSource>(
        &mut self,
        source: &mut S,
        viewers: &[Viewer],
        budget: Budget,
    ) -> Vec<Event<S::Chunk, S::Error>> {
        if self.is_settled(viewers) {
            return Vec::new();
        }
        let _span = tracing::debug_span!("stream").entered();
        if !self.is_planned_for(viewers) {
            self.plan(source, viewers);
        }
        self.list_again(source);
        self.work(source, budget)
    }
}
