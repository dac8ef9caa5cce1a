//! The pieces that cover a wide path or an area.

use super::Variants;
use super::compile::Compiler;
use crate::space::Dir;
use crate::{Pieces, Roll, StyleError};
use tilecraft_grid::Tile;

/// The tiles of a surface, chosen by which neighbours belong to it.
#[derive(Debug)]
pub(crate) struct Cover {
    pub(crate) surface: Variants,
    pub(super) edge: Variants,
    pub(super) outer: Variants,
    pub(super) inner: Variants,
}

impl Cover {
    pub(super) fn roles(&self) -> [&Variants; 4] {
        [&self.surface, &self.edge, &self.outer, &self.inner]
    }

    /// `inside` is asked about the offsets of the eight neighbours.
    pub(crate) fn pick(&self, roll: Roll, inside: impl Fn(i32, i32) -> bool) -> Option<(Tile, &'static str)> {
        let plain = || self.surface.pick(roll, Dir::POS_Z).map(|tile| (tile, "surface"));
        if self.roles()[1..].iter().all(|role| role.is_empty()) {
            return plain();
        }
        // Whether the outside lies at `[dx, dz]` from a piece whose +Z points to `dir`.
        let outside = |dir: Dir, [dx, dz]: [i32; 2]| {
            let [dx, _, dz] = dir.orientation().apply([dx, 0, dz]);
            !inside(dx, dz)
        };
        let roles: [(_, &[[i32; 2]], _); 3] = [
            (&self.outer, &[[0, -1], [-1, 0]], "outer"),
            (&self.edge, &[[0, -1]], "edge"),
            (&self.inner, &[[-1, -1]], "inner"),
        ];
        let fitting = roles.into_iter().find_map(|(pieces, sides, rule)| {
            let dir = Dir::ALL.into_iter().find(|dir| sides.iter().all(|side| outside(*dir, *side)))?;
            Some((pieces.pick(roll, dir)?, rule))
        });
        fitting.or_else(plain)
    }
}

impl Compiler<'_> {
    pub(super) fn cover(&self, [surface, edge, outer, inner]: [&Pieces; 4]) -> Result<Cover, StyleError> {
        Ok(Cover {
            surface: self.variants("surface", surface)?,
            edge: self.variants("edge", edge)?,
            outer: self.variants("outer", outer)?,
            inner: self.variants("inner", inner)?,
        })
    }
}
