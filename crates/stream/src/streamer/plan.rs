//! Working out what is in view after the viewers have moved. It costs the stacks, not the chunks.

use super::Streamer;
use super::sight::{Patch, Sight, Slices, Span, keys_of};
use super::stack::StackState;
use crate::{ChunkSource, Viewer};
use tilecraft_grid::StackKey;

/// How many stacks are sliced before any is dealt with. Their square roots then overlap, where otherwise
/// each would hold up a branch that cannot be foreseen.
const STACKS_AT_ONCE: usize = 32;

impl Streamer {
    pub(super) fn plan(&mut self, source: &mut impl ChunkSource, viewers: &[Viewer]) {
        let had_levels = self.sights.iter().any(Sight::has_levels);
        let mut listed: smallvec::SmallVec<[Patch; 8]> =
            self.sights.drain(..).map(|sight| sight.wanted()).collect();
        let holds = self.holds.iter().map(|(_, area)| Viewer::region(*area));
        let sight = |viewer: Viewer| Sight::new(&viewer, &self.lattice, self.whole.as_ref());
        self.sights.extend(viewers.iter().cloned().chain(holds).map(sight));
        (self.viewer_count, self.needs_plan) = (viewers.len(), false);

        for index in 0..self.sights.len() {
            let wanted = self.sights[index].wanted();
            wanted.without(listed.iter().copied()).into_iter().for_each(|part| self.list(source, part));
            listed.push(wanted);
        }
        self.take_listing(|_, _| {});

        let levels = had_levels || self.sights.iter().any(Sight::has_levels);
        let Self { queue, stacks, sights, lattice, leavers, pending, .. } = self;
        let mut gone = Vec::new();
        queue.plan(|queue| {
            let mut slices: [_; STACKS_AT_ONCE] =
                std::array::from_fn(|_| Slices::new(&[], lattice, StackKey::default()));
            let (mut rest, mut states) = (stacks.iter_mut(), Vec::with_capacity(STACKS_AT_ONCE));
            while rest.len() > 0 {
                for (slices, (&stack, state)) in slices.iter_mut().zip(&mut rest) {
                    slices.move_to(sights, stack);
                    states.push(state);
                }
                for (state, slices) in states.drain(..).zip(&slices) {
                    state.review(slices, queue, leavers);
                    if levels {
                        state.relevel(slices, queue);
                    }
                    state.fill(slices, queue);
                    if slices.each.is_empty()
                        && !sights.iter().any(|sight| sight.kept().contains(slices.stack))
                    {
                        gone.push(slices.stack);
                    }
                }
            }
        });
        gone.iter().for_each(|stack| drop(stacks.remove(stack)));
        pending.retain(|(key, level)| {
            let state = stacks.get_mut(&(*key).into());
            state.is_some_and(|state| level.is_none() || state.entry(key.y).is_some())
        });
    }

    fn list(&mut self, source: &mut impl ChunkSource, stacks: Patch) {
        let Some(cells) = self.lattice.cells(stacks) else { return };
        let before = self.listing.0.len();
        source.list(cells, &mut self.listing);
        // A stack that is only partly named would be taken for one that is listed.
        self.listing.0.extract_if(before.., |(stack, _)| !stacks.contains(*stack)).for_each(drop);
    }

    pub(super) fn list_again(&mut self, source: &mut impl ChunkSource) {
        while let Some(area) = self.rescans.pop() {
            let [x, _, z] = keys_of(self.lattice.size, area);
            for index in 0..self.sights.len() {
                self.list(source, Patch([x, z]).within(self.sights[index].wanted()));
            }
        }
        self.take_listing(Self::fill);
    }

    pub(super) fn fill(&mut self, stack: StackKey) {
        if let Some(state) = self.stacks.get_mut(&stack) {
            state.fill(&Slices::new(&self.sights, &self.lattice, stack), &mut self.queue);
        }
    }

    /// Notes what the source has named, and calls `then` for each stack.
    pub(super) fn take_listing(&mut self, then: impl Fn(&mut Self, StackKey)) {
        let mut listing = std::mem::take(&mut self.listing);
        // A deferral goes first, since it decides how a new stack begins.
        listing.0.sort_unstable_by_key(|(stack, heights)| (*stack, heights.is_some()));
        for named in listing.0.chunk_by(|a, b| a.0 == b.0) {
            let state =
                self.stacks.entry(named[0].0).or_insert_with(|| StackState::new(named[0].1.is_none()));
            for heights in named.iter().filter_map(|(_, heights)| heights.as_ref()) {
                state.add_heights(Span { low: *heights.start(), high: *heights.end() });
            }
            then(self, named[0].0);
        }
        listing.0.clear();
        self.listing = listing;
    }
}
