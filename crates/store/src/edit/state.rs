//! Names for the states that a world passes through, so that it can tell when it is back at one.

use std::sync::atomic::{AtomicU64, Ordering};

/// Stands for the cells and objects of one world at one moment. Equal states have equal contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State(u64);

impl State {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A promise that some change, made in the state `from`, gives the state `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub(crate) from: State,
    pub(crate) to: State,
}

impl Passage {
    /// This and then `next`, if that begins where this ends.
    pub fn then(self, next: Self) -> Option<Self> {
        (self.to == next.from).then_some(Self { from: self.from, to: next.to })
    }
}

/// The state that a world is in, and the one that its file holds.
#[derive(Debug)]
pub(crate) struct States {
    pub(crate) now: State,
    saved: State,
    /// Whether an edit has brought the world back to `saved`.
    returned: bool,
}

impl States {
    /// Notes an edit, and returns the way back.
    pub(crate) fn pass(&mut self, promised: Option<Passage>, changed: bool) -> Passage {
        let before = self.now;
        let known = promised.filter(|passage| passage.from == before).map(|passage| passage.to);
        self.now = known.unwrap_or_else(|| if changed { State::fresh() } else { before });
        self.returned = self.now == self.saved && (self.returned || changed || known.is_some());
        Passage { from: self.now, to: before }
    }

    pub(crate) fn note_saved(&mut self, state: State, edited_since: bool) {
        self.saved = state;
        self.returned = edited_since && self.now == state;
    }

    /// Whether whatever was edited since the last save has been taken back.
    pub(crate) fn is_back_at_save(&self) -> bool {
        self.returned
    }
}

impl Default for States {
    fn default() -> Self {
        let now = State::fresh();
        Self { now, saved: now, returned: false }
    }
}
