//! Which places along one axis of a block have held the same as each other so far.
//!
//! Walls, rows of windows and mirrored halves all show as places that stay twins.

use super::model::SIDE;

/// For each place, the nearest earlier one that has always held the same.
#[derive(Clone, Copy)]
pub(super) struct Twins([Option<u8>; SIDE]);

impl Twins {
    /// With nothing seen yet, each place is the twin of the one before.
    pub(super) fn new() -> Self {
        Self(std::array::from_fn(|place| (place as u8).checked_sub(1)))
    }

    #[inline(always)]
    pub(super) fn of(&self, place: usize) -> Option<usize> {
        self.0[place].map(usize::from)
    }

    /// Parts the twins among the first `len` places that are no longer `equal`.
    #[inline(always)]
    pub(super) fn part(&mut self, len: usize, equal: impl Fn(usize, usize) -> bool) {
        for place in (0..len).rev() {
            let mut twins = std::iter::successors(self.of(place), |twin| self.of(*twin));
            self.0[place] = twins.find(|twin| equal(*twin, place)).map(|twin| twin as u8);
        }
    }
}
