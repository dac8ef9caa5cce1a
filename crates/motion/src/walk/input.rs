//! What the player has asked for and the walker has not yet done.

use std::collections::VecDeque;
use tilecraft_morsels::ObjectId;

/// Something for a walker to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// A step the way that it faces.
    Forward,
    /// A step backwards.
    Back,
    /// A step to its left.
    Left,
    /// A step to its right.
    Right,
    /// A quarter turn to its left.
    TurnLeft,
    /// A quarter turn to its right.
    TurnRight,
    /// Opens or closes the door ahead.
    Use,
    /// Picks up the nearest item in its own cell or the one ahead.
    PickUp,
    /// Puts down an item that it carries.
    Drop(ObjectId),
}

impl Action {
    /// For a step, the quarter turns to the left from the way that the walker faces.
    pub(super) fn step(self) -> Option<i32> {
        [Self::Forward, Self::Left, Self::Back, Self::Right]
            .into_iter()
            .zip(0..)
            .find(|step| step.0 == self)
            .map(|step| step.1)
    }

    fn repeats(self) -> bool {
        self.step().is_some() || matches!(self, Self::TurnLeft | Self::TurnRight)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Input {
    pub(super) queue: VecDeque<Action>,
    /// The latest last.
    pub(super) held: Vec<Action>,
    /// Steps that have bumped, and are not repeated until the walker or the world changes.
    pub(super) blocked: Vec<Action>,
    /// By [`Facing`](super::Facing), whether it has bumped that way since its last step.
    pub(super) bumped: [bool; 4],
}

impl Input {
    pub(super) fn block(&mut self, action: Action) {
        if action.repeats() && !self.blocked.contains(&action) {
            self.blocked.push(action);
        }
    }

    /// What to do next, and whether it is a repeat.
    pub(super) fn next(&self) -> Option<(Action, bool)> {
        let repeat =
            || self.held.iter().rev().find(|&&action| action.repeats() && !self.blocked.contains(&action));
        self.queue.front().map(|&action| (action, false)).or_else(|| repeat().map(|&action| (action, true)))
    }
}
