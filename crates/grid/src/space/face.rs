//! The six faces of a cell.

/// A face of a cell, and the direction it looks in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Face {
    /// Left.
    NegX,
    /// Right.
    PosX,
    /// Bottom.
    NegY,
    /// Top.
    PosY,
    /// Back.
    NegZ,
    /// Front.
    PosZ,
}

impl Face {
    /// Every face, in the order of [`index`](Self::index).
    pub const ALL: [Self; 6] = [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The face on `axis` (0 for x, 1 for y, 2 for z) with the given sign.
    ///
    /// # Panics
    /// If `axis` is above 2.
    #[inline]
    pub const fn on_axis(axis: usize, positive: bool) -> Self {
        Self::ALL[axis * 2 + positive as usize]
    }

    /// From 0 to 5: twice the axis, plus one if positive.
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// 0 for x, 1 for y, 2 for z.
    #[inline]
    pub const fn axis(self) -> usize {
        self as usize / 2
    }

    /// Whether it looks along its axis rather than against it.
    #[inline]
    pub const fn is_positive(self) -> bool {
        self as usize % 2 == 1
    }

    /// The face that looks the other way.
    #[inline]
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The outward unit vector.
    #[inline]
    pub const fn normal(self) -> [i32; 3] {
        let mut normal = [0; 3];
        normal[self.axis()] = if self.is_positive() { 1 } else { -1 };
        normal
    }
}
