//! Whether the host has an area.

use super::Streamer;
use super::sight::{Patch, Sight, keys_of};
use super::stack::{Outcome, StackState, Work};
use tilecraft_grid::{CellBox, StackKey};

/// Whether the host has been given an area. Of several answers that are true, the last in this list is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Readiness {
    /// Every chunk of it has arrived or is empty, though later edits may still be on their way.
    Ready,
    /// Some of it is still to come.
    Waiting,
    /// Some of it is out of view, and will not come unless it is [held](Streamer::hold).
    OutOfView,
    /// Some of it [failed](crate::Event::Failed).
    Failed,
}

impl Streamer {
    /// Whether it is safe to put a player in `area`.
    pub fn is_ready(&self, area: CellBox) -> bool {
        self.readiness(area) == Readiness::Ready
    }

    /// Whether every chunk of a stack in view has been sent, or is empty or damaged.
    pub(crate) fn has_arrived(&self, stack: StackKey) -> bool {
        self.stacks.get(&stack).is_none_or(|state| {
            state.listing == Some(Work::Done)
                && state.entries.iter().all(|own| own.outcome != Outcome::Unknown)
        })
    }

    /// Whether `area` is ready, and if not, why.
    pub fn readiness(&self, area: CellBox) -> Readiness {
        // What is out of view now may not be after the next update.
        let unseen = if self.needs_plan { Readiness::Waiting } else { Readiness::OutOfView };
        let [x, heights, z] = keys_of(self.lattice.size, area.grown([self.lattice.reach; 3]));
        let stacks = Patch([x, z]);
        let of_state = |state: &StackState| {
            let runs = state.heights.iter().map(|run| run.within(heights)).filter(|run| !run.is_empty());
            let of_runs = runs.map(|run| {
                let entries = &state.entries[state.range(run)];
                let each = entries.iter().map(|entry| match entry.outcome {
                    Outcome::Made => Readiness::Ready,
                    Outcome::Failed if entry.work == Work::Done => Readiness::Failed,
                    _ => Readiness::Waiting,
                });
                each.fold(if entries.len() as u64 == run.len() { Readiness::Ready } else { unseen }, Ord::max)
            });
            let listed = match state.listing {
                Some(Work::Done) => Readiness::Ready,
                Some(_) => Readiness::Waiting,
                None => unseen,
            };
            of_runs.fold(listed, Ord::max)
        };
        let is_listed = stacks.without(self.sights.iter().map(Sight::wanted)).is_empty();
        let start = if is_listed { Readiness::Ready } else { unseen };
        if x.len().saturating_mul(z.len()) <= self.stacks.len() as u64 {
            let keys = (z.low..=z.high).flat_map(|z| (x.low..=x.high).map(move |x| StackKey::new(x, z)));
            keys.filter_map(|stack| self.stacks.get(&stack)).map(of_state).fold(start, Ord::max)
        } else {
            let inside = self.stacks.iter().filter(|(stack, _)| stacks.contains(**stack));
            inside.map(|(_, state)| of_state(state)).fold(start, Ord::max)
        }
    }
}
