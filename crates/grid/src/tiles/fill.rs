//! How much of its cell a smooth tile fills.

use super::Tile;

/// How much of its cell a tile of a [smooth](crate::Look::Smooth) kind fills, from the bottom up. A tile keeps it in
/// its appearance, and appearance 0 is full.
///
/// ```
/// use tilecraft_grid::{Fill, KindId, Tile};
///
/// let ground = Tile::new(KindId::from_index(0).unwrap());
/// assert_eq!(ground.fill(), Fill::FULL);
/// assert_eq!(ground.with_fill(Fill::new(5)).appearance(), 10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fill(u8);

impl Fill {
    /// How many steps fill a cell. It is odd, so that no cell is exactly half full.
    pub const STEPS: u8 = 15;
    /// The whole cell. Its corners are rounded where they stand out.
    pub const FULL: Self = Self(0);
    /// The whole cell with square corners, for something to stand on. The ground around it comes to meet it.
    pub const SQUARE: Self = Self(Self::STEPS);

    /// So many [steps](Self::STEPS), and at least one.
    #[inline]
    pub fn new(steps: u8) -> Self {
        Self(Self::STEPS - steps.clamp(1, Self::STEPS))
    }

    /// From 1 to [`STEPS`](Self::STEPS).
    #[inline]
    pub const fn steps(self) -> u8 {
        Self::STEPS - self.0 % Self::STEPS
    }
}

impl Tile {
    /// Its appearance, as a smooth kind reads it.
    #[inline]
    pub const fn fill(self) -> Fill {
        Fill(self.appearance())
    }

    /// With the appearance that a smooth kind reads as `fill`.
    #[inline]
    #[must_use]
    pub const fn with_fill(self, fill: Fill) -> Self {
        self.with_appearance(fill.0)
    }
}
