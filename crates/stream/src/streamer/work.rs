//! Spending a budget on what is waiting.

use super::Streamer;
use super::stack::{Outcome, Work};
use crate::{Budget, ChunkSource, Event};
use std::task::Poll;
use tilecraft_grid::{ChunkKey, StackKey};

/// How many chunks leave between looks at the clock.
const LEAVERS_AT_ONCE: usize = 32;

type Events<S> = Vec<Event<<S as ChunkSource>::Chunk, <S as ChunkSource>::Error>>;

impl Streamer {
    pub(super) fn work<S: ChunkSource>(&mut self, source: &mut S, mut budget: Budget) -> Events<S> {
        let mut events = Vec::new();
        while !self.leavers.is_empty() {
            for (key, shown) in self.leavers.drain(self.leavers.len().saturating_sub(LEAVERS_AT_ONCE)..) {
                source.forget(key);
                events.extend(shown.then_some(Event::Left { key }));
            }
            if budget.is_late() {
                return events;
            }
        }
        loop {
            self.ask_all(source, &mut budget, &mut events);
            if !source.flush() || budget.is_spent() {
                return events;
            }
        }
    }

    /// Asks again for what is pending, and then for as much more as there is room and budget for.
    fn ask_all<S: ChunkSource>(&mut self, source: &mut S, budget: &mut Budget, events: &mut Events<S>) {
        for _ in 0..self.pending.len() {
            let Some((key, level)) = self.pending.pop_front() else { break };
            match level {
                Some(_) => self.ask_for_chunk(source, key, level, budget, events),
                None => self.ask_for_listing(source, key),
            }
            if budget.is_spent() {
                return;
            }
        }
        while (self.pending.is_empty() || source.has_room(self.pending.len()))
            && let Some(request) = self.queue.pop()
        {
            match request.target() {
                (key, true) => self.ask_for_chunk(source, key, None, budget, events),
                (key, false) => self.ask_for_listing(source, key),
            }
            if budget.is_spent() {
                break;
            }
        }
    }

    fn ask_for_listing(&mut self, source: &mut impl ChunkSource, key: ChunkKey) {
        let stack = StackKey::from(key);
        let Some(state) = self.stacks.get_mut(&stack) else { return };
        state.listing = Some(Work::Pending);
        let answer = source.list_stack(stack, &mut self.listing);
        match answer {
            Poll::Ready(()) => state.listing = Some(Work::Done),
            Poll::Pending => self.pending.push_back((key, None)),
        }
        self.listing.0.retain(|(named, _)| *named == stack);
        self.take_listing(|_, _| {});
        self.fill(stack);
    }

    /// Asks for a chunk that comes from the queue, or asks again for one that is pending at a level.
    #[inline]
    fn ask_for_chunk<S: ChunkSource>(
        &mut self,
        source: &mut S,
        key: ChunkKey,
        pending_at: Option<u8>,
        budget: &mut Budget,
        events: &mut Events<S>,
    ) {
        let Some(state) = self.stacks.get_mut(&key.into()) else { return };
        state.queued -= u32::from(pending_at.is_none());
        let Some(entry) = state.entry(key.y) else { return };
        let level = pending_at.unwrap_or_else(|| {
            entry.work = Work::Pending;
            entry.level
        });
        let Poll::Ready(made) = source.load(key, level) else {
            return self.pending.push_back((key, Some(level)));
        };
        budget.spend();
        entry.outcome = if made.is_ok() { Outcome::Made } else { Outcome::Failed };
        match made {
            Ok(Some(chunk)) if std::mem::replace(&mut entry.shown, true) => {
                events.push(Event::Changed { key, chunk })
            }
            Ok(Some(chunk)) => events.push(Event::Entered { key, chunk }),
            Ok(None) => events.extend(std::mem::take(&mut entry.shown).then_some(Event::Left { key })),
            Err(error) => events.push(Event::Failed { key, error }),
        }
        if std::mem::replace(&mut entry.work, Work::Done) == Work::Overtaken {
            self.refresh([key]);
        }
    }
}
