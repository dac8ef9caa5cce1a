//! The 32-bit cell value of a world.

use crate::Orientation;
use std::fmt;
use std::num::NonZeroU32;

/// A kind's number in a [`KindTable`](crate::KindTable). It means nothing in another table; names do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(u32);

impl KindId {
    /// How many ids there are.
    pub const COUNT: usize = 1 << 22;

    /// The id with this index; `None` from [`COUNT`](Self::COUNT) up.
    #[inline]
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < Self::COUNT { Some(Self(index as u32)) } else { None }
    }

    /// Counts up from 0, for use in arrays of your own.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A kind, an orientation and an appearance, in 32 bits. So is an `Option<Tile>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(NonZeroU32);

impl Tile {
    /// How many appearances a kind can have.
    pub const APPEARANCES: u8 = 16;

    /// An unturned tile with its first appearance.
    #[inline]
    pub const fn new(kind: KindId) -> Self {
        Self::pack(kind, Orientation::IDENTITY, 0)
    }

    #[inline]
    const fn pack(kind: KindId, orientation: Orientation, appearance: u8) -> Self {
        let bits = kind.0 << 10 | (appearance as u32) << 6 | (orientation.index() as u32 + 1);
        Self(NonZeroU32::new(bits).expect("the low six bits count from 1"))
    }

    /// What it is.
    #[inline]
    pub const fn kind(self) -> KindId {
        KindId(self.0.get() >> 10)
    }

    /// How it is turned about the centre of its cell.
    #[inline]
    pub const fn orientation(self) -> Orientation {
        Orientation::from_index((self.0.get() & 63) as u8 - 1).expect("checked when the tile was made")
    }

    /// Which of its kind's appearances it shows.
    #[inline]
    pub const fn appearance(self) -> u8 {
        (self.0.get() >> 6 & 15) as u8
    }

    /// With another kind.
    #[inline]
    #[must_use]
    pub const fn with_kind(self, kind: KindId) -> Self {
        Self::pack(kind, self.orientation(), self.appearance())
    }

    /// With another orientation.
    #[inline]
    #[must_use]
    pub const fn with_orientation(self, orientation: Orientation) -> Self {
        Self::pack(self.kind(), orientation, self.appearance())
    }

    /// With another appearance.
    ///
    /// # Panics
    /// If `appearance` is not below [`APPEARANCES`](Self::APPEARANCES).
    #[inline]
    #[must_use]
    pub const fn with_appearance(self, appearance: u8) -> Self {
        assert!(appearance < Self::APPEARANCES, "a tile has 16 appearances at most");
        Self::pack(self.kind(), self.orientation(), appearance)
    }

    /// Turned further by `turn`, as when the region around it is turned.
    #[inline]
    #[must_use]
    pub const fn turned(self, turn: Orientation) -> Self {
        self.with_orientation(self.orientation().then(turn))
    }

    /// `kind << 10 | appearance << 6 | (orientation + 1)`, which is never 0.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits); `None` unless the low six bits are 1 to 48.
    #[inline]
    pub const fn from_bits(bits: u32) -> Option<Self> {
        match (bits & 63, NonZeroU32::new(bits)) {
            (1..=48, Some(bits)) => Some(Self(bits)),
            _ => None,
        }
    }
}

impl From<KindId> for Tile {
    fn from(kind: KindId) -> Self {
        Self::new(kind)
    }
}

impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Tile(kind {}, orientation {}, appearance {})",
            self.kind().0,
            self.orientation(),
            self.appearance()
        )
    }
}
