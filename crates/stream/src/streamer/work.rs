//! Spending a budget on what is waiting.

use super::Streamer;
use super::column::{Outcome, Work};
use crate::{Budget, ChunkSource, Event};
use std::task::Poll;
use tilecraft_grid::ChunkKey;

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
            self.ask(source, key, level, budget, events);
            if budget.is_spent() {
                return;
            }
        }
        while (self.pending.is_empty() || source.has_room(self.pending.len()))
            && let Some(request) = self.queue.pop()
        {
            let (key, is_chunk) = request.target();
            let Some(column) = self.columns.get_mut(&[key.x, key.z]) else { continue };
            let level = if is_chunk {
                column.queued -= 1;
                let Some(entry) = column.entry(key.y) else { continue };
                entry.work = Work::Pending;
                Some(entry.level)
            } else {
                column.listing = Some(Work::Pending);
                None
            };
            self.ask(source, key, level, budget, events);
            if budget.is_spent() {
                break;
            }
        }
    }

    /// Asks for a chunk at a level, or with `None` for the listing of its stack.
    #[inline]
    fn ask<S: ChunkSource>(
        &mut self,
        source: &mut S,
        key: ChunkKey,
        level: Option<u8>,
        budget: &mut Budget,
        events: &mut Events<S>,
    ) {
        let stack = [key.x, key.z];
        let Some(level) = level else {
            let answer = source.list_stack(stack, &mut self.listing);
            self.listing.0.retain(|(named, _)| *named == stack);
            self.take_listing(|_, _| {});
            match (answer, self.columns.get_mut(&stack)) {
                (Poll::Ready(()), Some(column)) => column.listing = Some(Work::Done),
                _ => self.pending.push_back((key, None)),
            }
            return self.fill(stack);
        };
        let Poll::Ready(made) = source.load(key, level) else {
            return self.pending.push_back((key, Some(level)));
        };
        budget.spend();
        let Some(entry) = self.columns.get_mut(&stack).and_then(|column| column.entry(key.y)) else { return };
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
