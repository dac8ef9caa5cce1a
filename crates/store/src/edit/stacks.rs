//! The steps that can be undone and redone, under a cap on their bytes.

use super::Record;
use crate::edit::state::Passage;
use std::collections::VecDeque;

/// Which of the two stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// The steps that stand.
    Undo,
    /// Those that were undone.
    Redo,
}

impl Way {
    /// The other one.
    pub fn opposite(self) -> Self {
        if self == Self::Undo { Self::Redo } else { Self::Undo }
    }
}

/// One step.
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Rises from each step to the next that is made.
    pub number: u64,
    /// What a user would call it.
    pub label: Box<str>,
    /// What it changed.
    pub record: Record,
    /// Where taking it back leads.
    pub back: Option<Passage>,
}

impl Entry {
    fn bytes(&self) -> usize {
        // Twice, since a stack may have room for as many again.
        2 * size_of::<Self>() + self.label.len() + self.record.bytes()
    }
}

/// The steps that can be undone and redone, under a cap on their bytes.
#[derive(Debug)]
pub struct Stacks {
    /// By [`Way`], with the next step last.
    stacks: [VecDeque<Entry>; 2],
    made: u64,
    bytes: usize,
    cap: usize,
}

impl Stacks {
    /// With no steps, and room for so many bytes.
    pub fn new(cap: usize) -> Self {
        Self { stacks: Default::default(), made: 0, bytes: 0, cap }
    }

    /// The memory that its steps take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The next first.
    pub fn entries(&self, way: Way) -> impl Iterator<Item = &Entry> {
        self.stacks[way as usize].iter().rev()
    }

    /// The labels, the next first.
    pub fn labels(&self, way: Way) -> impl Iterator<Item = &str> {
        self.entries(way).map(|entry| &*entry.label)
    }

    /// The next step.
    pub fn top(&self, way: Way) -> Option<&Entry> {
        self.stacks[way as usize].back()
    }

    /// Adds a step, and returns its number.
    pub fn push(&mut self, way: Way, label: Box<str>, record: Record, back: Option<Passage>) -> u64 {
        self.made += 1;
        let entry = Entry { number: self.made, label, record, back };
        self.bytes += entry.bytes();
        self.stacks[way as usize].push_back(entry);
        self.trim(way);
        self.made
    }

    /// Takes the next step off.
    pub fn pop(&mut self, way: Way) -> Option<Entry> {
        self.stacks[way as usize].pop_back().inspect(|entry| self.bytes -= entry.bytes())
    }

    /// Forgets the steps of one stack.
    pub fn clear(&mut self, way: Way) {
        self.bytes -= std::mem::take(&mut self.stacks[way as usize]).iter().map(Entry::bytes).sum::<usize>();
    }

    /// Changes the cap, and forgets what is over it.
    pub fn set_cap(&mut self, cap: usize) {
        self.cap = cap;
        self.trim(Way::Redo);
    }

    /// Forgets the steps furthest from the present. The newest on the `grown` stack goes only if it
    /// cannot fit even alone, and then takes only that stack with it.
    fn trim(&mut self, grown: Way) {
        if self.top(grown).is_some_and(|entry| entry.bytes() > self.cap) {
            self.clear(grown);
        }
        for (way, spared) in [(Way::Undo, 1), (Way::Redo, 1), (grown.opposite(), 0)] {
            let stack = &mut self.stacks[way as usize];
            while self.bytes > self.cap && stack.len() > spared {
                self.bytes -= stack.pop_front().map_or(0, |entry| entry.bytes());
            }
        }
    }
}

/// A replica learns what its steps did only after it has made them.
impl Stacks {
    fn place(&self, number: u64) -> Option<(Way, usize)> {
        [Way::Undo, Way::Redo].into_iter().find_map(|way| {
            Some((way, self.stacks[way as usize].binary_search_by_key(&number, |entry| entry.number).ok()?))
        })
    }

    /// The step with this number.
    pub fn find(&self, number: u64) -> Option<&Entry> {
        self.place(number).map(|(way, index)| &self.stacks[way as usize][index])
    }

    /// Gives a step another record, or with `None` drops it.
    pub fn replace(&mut self, number: u64, record: Option<Record>) {
        let Some((way, index)) = self.place(number) else { return };
        let stack = &mut self.stacks[way as usize];
        self.bytes -= stack[index].bytes();
        match record {
            Some(record) => {
                stack[index].record = record;
                self.bytes += stack[index].bytes();
            }
            None => drop(stack.remove(index)),
        }
        self.trim(way);
    }
}
