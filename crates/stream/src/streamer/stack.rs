//! The state of the chunks of one stack.

use super::sight::{Slice, Slices, Span};
use smallvec::SmallVec;
use std::cmp::Reverse;
use tilecraft_grid::ChunkKey;

/// Of a run of chunks that is longer than this, only so many around the viewer are loaded.
const TALLEST: i32 = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Done,
    Queued,
    Pending,
    /// Pending, and to be done again. Were it begun again instead, an edit in every frame would keep it
    /// from ever arriving.
    Overtaken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Unknown,
    Made,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) y: i32,
    pub(super) level: u8,
    pub(super) work: Work,
    pub(super) outcome: Outcome,
    /// Whether the host has it.
    pub(super) shown: bool,
}

/// Something to ask the source. The order of the fields makes the nearest the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Request(Reverse<u128>);

impl Request {
    /// For one chunk of a stack, or with `None` for its listing.
    #[inline]
    pub(super) fn new(slices: &Slices<'_>, y: Option<i32>) -> Self {
        let rank = slices.priority(y).min(u32::MAX >> 1) << 1 | u32::from(y.is_some());
        let parts = [slices.stack.z, slices.stack.x, y.unwrap_or(0)];
        Self(Reverse(parts.iter().fold(u128::from(rank), |bits, part| bits << 32 | u128::from(*part as u32))))
    }

    /// Orders by distance alone, which is quicker. The nearest is again the greatest.
    #[inline]
    pub(super) fn rank(self) -> u32 {
        !(self.0.0 >> 96) as u32
    }

    /// The key, and whether it is a chunk that is wanted and not its stack's listing.
    #[inline]
    pub(super) fn target(self) -> (ChunkKey, bool) {
        let Self(Reverse(bits)) = self;
        (ChunkKey::new((bits >> 32) as i32, bits as i32, (bits >> 64) as i32), bits >> 96 & 1 == 1)
    }
}

/// A chunk that is no longer in view, and whether the host has it.
pub(super) type Leaver = (ChunkKey, bool);

#[derive(Debug)]
pub(super) struct StackState {
    /// `None` for a deferred stack that is not in the queue.
    pub(super) listing: Option<Work>,
    /// The chunks that may hold something: sorted, and with gaps between them.
    pub(super) heights: SmallVec<[Span; 2]>,
    /// Those of them that are in view, by y.
    pub(super) entries: Vec<Entry>,
    /// The y of the first entry and of the last, so that a plan need not fetch them.
    ends: Span,
    /// How many entries are queued.
    pub(super) queued: u32,
}

impl StackState {
    pub(super) fn new(deferred: bool) -> Self {
        let listing = (!deferred).then_some(Work::Done);
        Self { listing, heights: SmallVec::new(), entries: Vec::new(), ends: Span::EMPTY, queued: 0 }
    }

    pub(super) fn add_heights(&mut self, mut new: Span) {
        if new.is_empty() {
            return;
        }
        let start = self.heights.partition_point(|own| own.high < new.low.saturating_sub(1));
        let end = self.heights.partition_point(|own| own.low <= new.high.saturating_add(1));
        for own in self.heights.drain(start..end) {
            new = Span { low: new.low.min(own.low), high: new.high.max(own.high) };
        }
        self.heights.insert(start, new);
    }

    #[inline]
    fn is_one_run(&self) -> bool {
        self.ends.len() == self.entries.len() as u64
    }

    /// Where the entry for `y` is, or would go.
    #[inline]
    pub(super) fn position(&self, y: i32) -> usize {
        if self.is_one_run() {
            (i64::from(y) - i64::from(self.ends.low)).clamp(0, self.entries.len() as i64) as usize
        } else {
            self.entries.partition_point(|entry| entry.y < y)
        }
    }

    #[inline]
    pub(super) fn entry(&mut self, y: i32) -> Option<&mut Entry> {
        let at = self.position(y);
        self.entries.get_mut(at).filter(|entry| entry.y == y)
    }

    /// The entries in a span.
    #[inline]
    pub(super) fn range(&self, span: Span) -> std::ops::Range<usize> {
        self.position(span.low)..span.high.checked_add(1).map_or(self.entries.len(), |end| self.position(end))
    }

    /// Sees that a chunk is made again, if it is in view.
    pub(super) fn redo(&mut self, y: i32, slices: &Slices<'_>, queue: &mut impl Extend<Request>) {
        let Some(entry) = self.entry(y) else { return };
        match entry.work {
            Work::Done => {
                entry.work = Work::Queued;
                self.queued += 1;
                queue.extend([Request::new(slices, Some(y))]);
            }
            Work::Pending => entry.work = Work::Overtaken,
            Work::Queued | Work::Overtaken => {}
        }
    }

    /// Drops what is out of view, and puts what is still waiting in the new `queue`.
    #[inline(always)]
    pub(super) fn review(
        &mut self,
        slices: &Slices<'_>,
        queue: &mut Vec<Request>,
        leavers: &mut Vec<Leaver>,
    ) {
        if self.listing == Some(Work::Queued) {
            self.listing = None;
        }
        if self.entries.is_empty() {
            return;
        }
        let mut leave = |entry: &Entry| {
            if entry.outcome != Outcome::Unknown || entry.work != Work::Queued {
                leavers.push((slices.key(entry.y), entry.shown));
            }
        };
        let holds_all = |slice: &Slice<'_>| !slice.is_custom() && slice.kept.within(self.ends) == self.ends;
        match &slices.each[..] {
            all if self.queued == 0 && all.iter().any(holds_all) => return,
            [only] if self.queued == 0 && !only.is_custom() => {
                let kept = self.range(only.kept);
                self.entries.drain(kept.end..).for_each(|entry| leave(&entry));
                self.entries.drain(..kept.start).for_each(|entry| leave(&entry));
            }
            _ => {
                self.queued = 0;
                self.entries.retain(|entry| {
                    let is_queued = entry.work == Work::Queued;
                    let is_new = is_queued && entry.outcome == Outcome::Unknown;
                    let stays = if is_new { slices.wants(entry.y) } else { slices.keeps(entry.y) };
                    if !stays {
                        leave(entry);
                    } else if is_queued {
                        self.queued += 1;
                        queue.push(Request::new(slices, Some(entry.y)));
                    }
                    stays
                });
            }
        }
        let ends = self.entries.first().zip(self.entries.last());
        self.ends = ends.map_or(Span::EMPTY, |(first, last)| Span { low: first.y, high: last.y });
    }

    /// Gives each chunk its level of detail. Like leaving, growing coarser waits for a margin.
    pub(super) fn relevel(&mut self, slices: &Slices<'_>, queue: &mut Vec<Request>) {
        for at in 0..self.entries.len() {
            let Entry { y, level, .. } = self.entries[at];
            let coarsest = slices.level(y, 0.0);
            let new =
                if level < coarsest { level.max(slices.level(y, slices.lattice.margin())) } else { coarsest };
            if new != level {
                self.entries[at].level = new;
                self.redo(y, slices, queue);
            }
        }
    }

    /// Queues whatever is wanted and not there yet.
    #[inline]
    pub(super) fn fill(&mut self, slices: &Slices<'_>, queue: &mut impl Extend<Request>) {
        if self.listing.is_none() && slices.wants_any() {
            self.listing = Some(Work::Queued);
            queue.extend([Request::new(slices, None)]);
        }
        for slice in &slices.each {
            for run in 0..self.heights.len() {
                let mut wanted = self.heights[run].within(slice.wanted);
                if wanted.len() > TALLEST as u64 {
                    let middle = slice.height(slices.lattice).clamp(wanted.low, wanted.high);
                    let near = Span {
                        low: middle.saturating_sub(TALLEST / 2),
                        high: middle.saturating_add(TALLEST / 2),
                    };
                    wanted = wanted.within(near);
                }
                if !wanted.is_empty() {
                    self.fill_span(wanted, slice, slices, queue);
                }
            }
        }
    }

    #[inline]
    fn fill_span(
        &mut self,
        wanted: Span,
        slice: &Slice<'_>,
        slices: &Slices<'_>,
        queue: &mut impl Extend<Request>,
    ) {
        let there = self.range(wanted);
        let (mut missing, mut at, mut y) = (wanted.len() - there.len() as u64, there.start, wanted.low);
        let mut ahead = there.len();
        while missing > 0 {
            // Usually all that is there is one run, which is passed in one step.
            if ahead > 0 && self.is_one_run() && y >= self.ends.low && y <= self.ends.high {
                (at, y, ahead) = (at + ahead, y + ahead as i32, 0);
                continue;
            }
            if ahead > 0 && self.entries[at].y == y {
                (at, ahead, y) = (at + 1, ahead - 1, y + 1);
                continue;
            }
            if slices.allows(slice, y, [0; 3]) {
                let level = slices.level(y, 0.0);
                self.entries.insert(
                    at,
                    Entry { y, level, work: Work::Queued, outcome: Outcome::Unknown, shown: false },
                );
                self.ends = Span { low: self.ends.low.min(y), high: self.ends.high.max(y) };
                self.queued += 1;
                queue.extend([Request::new(slices, Some(y))]);
                at += 1;
            }
            (missing, y) = (missing - 1, y.saturating_add(1));
        }
    }
}
