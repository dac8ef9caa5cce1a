//! The shape of a pitched roof over any outline.
//!
//! A hipped roof is as high as it is far from the outline, measured along X or Z. That is the same as the roofs
//! of all the rectangles inside the outline, laid over each other. So every cell is a few pieces of the roof of
//! a rectangle, and a kit needs no piece for each way in which ridges meet. A gable is one more such rectangle.

use crate::space::{Dir, Links};
use crate::{Column, Rect};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// What a column is to a roof.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cover {
    Outside,
    Roofed,
    /// A higher building, which the roof runs into.
    Taller,
}

/// The roof in one column.
pub(super) struct Pitch {
    /// How many slopes lie below it.
    pub(super) level: u8,
    /// For each piece, the sides that it slopes down to.
    pub(super) eaves: SmallVec<[Links; 3]>,
}

pub(super) struct Pitches {
    rect: Rect,
    most: u8,
    covers: Vec<Cover>,
    /// 0 outside, and else 1 plus the level of a hipped roof.
    depths: Vec<u8>,
    /// The level and the eaves that gables ask for.
    gables: FxHashMap<Column, SmallVec<[(u8, Links); 2]>>,
}

impl Pitches {
    /// All beyond `rect` counts as outside. The roof is flat at level `most`.
    pub(super) fn new(rect: Rect, most: u8, is_gabled: bool, cover: impl Fn(Column) -> Cover) -> Self {
        let covers: Vec<_> = rect.columns().map(cover).collect();
        let depths = covers.iter().map(|cover| if *cover == Cover::Outside { 0 } else { most + 1 }).collect();
        let mut pitches = Self { rect, most, covers, depths, gables: FxHashMap::default() };
        let columns: Vec<_> = rect.columns().collect();
        columns.iter().for_each(|column| pitches.lower(*column, -1));
        columns.iter().rev().for_each(|column| pitches.lower(*column, 1));
        if is_gabled {
            columns
                .iter()
                .for_each(|column| Dir::ALL.into_iter().for_each(|side| pitches.add_gable(*column, side)));
        }
        pitches
    }

    /// One step of the distance transform, from the neighbours that come earlier (-1) or later (1).
    fn lower(&mut self, column: Column, way: i32) {
        let beside =
            [[1, 0], [-1, 1], [0, 1], [1, 1]].map(|[dx, dz]| self.depth(column.offset(way * dx, way * dz)));
        let own = &mut self.depths[self.rect.index_of(column)];
        *own = beside.into_iter().fold(*own, |own, other| own.min(other + 1));
    }

    fn depth(&self, column: Column) -> u8 {
        if self.rect.contains(column) { self.depths[self.rect.index_of(column)] } else { 0 }
    }

    pub(super) fn cover(&self, column: Column) -> Cover {
        if self.rect.contains(column) { self.covers[self.rect.index_of(column)] } else { Cover::Outside }
    }

    /// Raises the wall that begins at `first` to a gable, if it is the end of a wing: it has a convex corner at
    /// both ends, and is no wider than the building behind it is long. A square has its gables toward X.
    fn add_gable(&mut self, first: Column, side: Dir) {
        let along = side.turned(1);
        let at = |across: i32, behind: i32| side.step(along.step(first, across), -behind);
        let is_outside = |across, behind| self.cover(at(across, behind)) == Cover::Outside;
        if is_outside(0, 0) || !is_outside(-1, 0) {
            return;
        }
        let is_wall = |across: &i32| !is_outside(*across, 0) && is_outside(*across, -1);
        let width = (0..=2 * i32::from(self.most)).take_while(is_wall).count() as i32;
        let is_whole =
            |behind: &i32| (0..width).all(|across| self.cover(at(across, *behind)) == Cover::Roofed);
        if width == 0 || !is_outside(width, 0) {
            return;
        }
        let length = (0..=width).take_while(is_whole).count() as i32;
        if length < width + i32::from(matches!(side, Dir::POS_Z | Dir::NEG_Z)) {
            return;
        }
        for across in 0..width {
            let (before, after) = (across, width - 1 - across);
            let level = before.min(after);
            for behind in 0..=level {
                let ends =
                    [(along.opposite(), before), (along, after), (side.opposite(), length - 1 - behind)];
                let eaves = ends.into_iter().filter(|end| end.1 == level).map(|end| end.0);
                self.gables
                    .entry(at(across, behind))
                    .or_default()
                    .push((level as u8, eaves.fold(Links::NONE, Links::with)));
            }
        }
    }

    /// The roof over a column that is not outside.
    pub(super) fn at(&self, column: Column) -> Pitch {
        let (depth, gables) = (self.depth(column), self.gables.get(&column).map_or(&[][..], |own| own));
        let level = gables.iter().fold(depth - 1, |level, gable| level.max(gable.0));
        if level == self.most {
            return Pitch { level, eaves: smallvec![Links::NONE] };
        }
        let is_lower = |column| self.depth(column) < depth;
        let is_clear = |eaves: &Links| {
            Dir::ALL.into_iter().filter(|dir| !eaves.has(*dir)).all(|dir| {
                let (next, across) = (dir.step(column, 1), dir.turned(1));
                !is_lower(next) && (eaves.has(across) || !is_lower(across.step(next, 1)))
            })
        };
        let every = (0..16).map(|bits| {
            Dir::ALL.into_iter().filter(|dir| bits >> dir.index() & 1 == 1).fold(Links::NONE, Links::with)
        });
        let mut all: SmallVec<[Links; 20]> = every.filter(|_| level == depth - 1).filter(is_clear).collect();
        all.extend(gables.iter().filter(|gable| gable.0 == level).map(|gable| gable.1));
        // The two ends of a ridge one cell long are that ridge.
        for ridge in [Dir::POS_Z, Dir::POS_X].map(|dir| Links::NONE.with(dir).with(dir.opposite())) {
            if Dir::ALL.into_iter().filter(|dir| !ridge.has(*dir)).all(|dir| all.contains(&ridge.with(dir))) {
                all.push(ridge);
            }
        }
        all.sort_unstable_by_key(|eaves| (eaves.dirs().count(), *eaves));
        // A piece lies wholly under one that slopes to only some of its sides.
        let mut eaves = SmallVec::<[Links; 3]>::new();
        for next in all {
            if eaves.iter().all(|kept| kept.union(next) != next) {
                eaves.push(next);
            }
        }
        Pitch { level, eaves }
    }
}
