//! The four horizontal directions, and which of them a path cell joins.

use crate::Column;
use tilecraft_grid::Orientation;

/// +Z after this many quarter turns about Y: +Z, +X, -Z, -X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dir(u8);

impl Dir {
    pub(crate) const POS_Z: Self = Self(0);
    pub(crate) const POS_X: Self = Self(1);
    pub(crate) const NEG_Z: Self = Self(2);
    pub(crate) const NEG_X: Self = Self(3);
    pub(crate) const ALL: [Self; 4] = [Self::POS_Z, Self::POS_X, Self::NEG_Z, Self::NEG_X];

    /// The way from `from` to `to`, which share X or Z.
    pub(crate) fn between(from: Column, to: Column) -> Self {
        match (to.x - from.x, to.z - from.z) {
            (1.., _) => Self::POS_X,
            (..=-1, _) => Self::NEG_X,
            (_, ..=-1) => Self::NEG_Z,
            _ => Self::POS_Z,
        }
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        (self.0 & 3) as usize
    }

    #[inline]
    pub(crate) const fn turned(self, quarters: u8) -> Self {
        Self((self.0 + quarters) & 3)
    }

    #[inline]
    pub(crate) const fn opposite(self) -> Self {
        self.turned(2)
    }

    #[inline]
    pub(crate) const fn step(self, from: Column, cells: i32) -> Column {
        let [dx, dz] = [[0, 1], [1, 0], [0, -1], [-1, 0]][self.index()];
        from.offset(dx * cells, dz * cells)
    }

    /// The turn that takes +Z here.
    #[inline]
    pub(crate) const fn orientation(self) -> Orientation {
        const TURNS: [Orientation; 4] =
            [Orientation::turn_y(0), Orientation::turn_y(1), Orientation::turn_y(2), Orientation::turn_y(3)];
        TURNS[self.index()]
    }
}

/// The five ways in which a cell can join its neighbours, apart from turning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Junction {
    End,
    Straight,
    Corner,
    Tee,
    Cross,
}

impl Junction {
    pub(crate) const ALL: [Self; 5] = [Self::End, Self::Straight, Self::Corner, Self::Tee, Self::Cross];

    /// What its piece joins when unturned.
    pub(crate) const fn links(self) -> Links {
        Links([0b0001, 0b0101, 0b0011, 0b1011, 0b1111][self as usize])
    }
}

/// A set of directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Links(u8);

impl Links {
    pub(crate) const NONE: Self = Self(0);

    #[inline]
    pub(crate) const fn with(self, dir: Dir) -> Self {
        Self(self.0 | 1 << dir.0)
    }

    pub(crate) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(crate) const fn has(self, dir: Dir) -> bool {
        self.0 >> dir.0 & 1 == 1
    }

    pub(crate) fn dirs(self) -> impl Iterator<Item = Dir> {
        Dir::ALL.into_iter().filter(move |dir| self.has(*dir))
    }

    /// The links after the turn that takes +Z to `dir`.
    pub(crate) const fn turned(self, dir: Dir) -> Self {
        Self((self.0 << dir.0 | self.0 >> (4 - dir.0)) & 15)
    }

    /// +Z or +X, if the cell is a straight along that axis.
    #[inline]
    pub(crate) const fn straight(self) -> Option<Dir> {
        match self.0 {
            0b0101 => Some(Dir::POS_Z),
            0b1010 => Some(Dir::POS_X),
            _ => None,
        }
    }

    /// +Z or +X, if the cell is a straight or an end along that axis.
    #[inline]
    pub(crate) const fn axis(self) -> Option<Dir> {
        match (self.0 & 0b0101, self.0 & 0b1010) {
            (1.., 0) => Some(Dir::POS_Z),
            (0, 1..) => Some(Dir::POS_X),
            _ => None,
        }
    }

    /// The piece with these links, and where its +Z points. A cell with no links is an end.
    #[inline]
    pub(crate) fn junction(self) -> (Junction, Dir) {
        const TABLE: [(Junction, Dir); 16] = {
            let (mut table, mut i) = ([(Junction::End, Dir::POS_Z); 16], 20);
            while i > 0 {
                i -= 1;
                let (junction, dir) = (Junction::ALL[i / 4], Dir::ALL[i % 4]);
                table[junction.links().turned(dir).0 as usize] = (junction, dir);
            }
            table
        };
        TABLE[usize::from(self.0 & 15)]
    }
}
