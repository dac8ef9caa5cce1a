//! The world from afar: coarse ground, and a sketch of what brushes make of it.
//!
//! A [`Coarse`] holds one column in `2^level` each way, and what stands on the ground between those. It is filled from
//! base cells a [`Stack`] at a time, and may be stored. [`Evaluator::sketch`](crate::Evaluator::sketch) then draws the
//! brushes on a copy, at a cost that goes with its samples and not with its columns. That is never stored.

mod stack;
pub(crate) mod things;
pub mod thinning;

pub use stack::Stack;
pub use things::fingerprint;

use crate::{Column, Rect};
use std::collections::BTreeMap;
use tilecraft_grid::{Fill, KindTable, Loose, Tile};

/// A tile and its y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Top {
    /// That of its cell.
    pub y: i32,
    /// A smooth one says how full the cell is.
    pub tile: Tile,
}

impl Top {
    /// The height of its upper surface, in [steps](Fill::STEPS).
    pub fn steps(self, kinds: &KindTable) -> i64 {
        let own = if kinds.is_smooth(self.tile) { self.tile.fill().steps() } else { Fill::STEPS };
        i64::from(self.y) * i64::from(Fill::STEPS) + i64::from(own)
    }

    /// The one whose upper surface is as near to a height as its tile allows.
    pub fn at_steps(steps: i64, tile: Tile, kinds: &KindTable) -> Self {
        let [y, rest] = [i64::div_euclid, i64::rem_euclid].map(|part| part(steps - 1, Fill::STEPS.into()));
        let tile = if kinds.is_smooth(tile) { tile.with_fill(Fill::new(rest as u8 + 1)) } else { tile };
        Self { y: y.clamp(i32::MIN.into(), i32::MAX.into()) as i32, tile }
    }
}

/// What one column shows from above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// The highest.
    pub ground: Option<Top>,
    /// The highest above the ground.
    pub water: Option<Top>,
}

/// Something that stays in sight however narrow it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// Where it is.
    pub column: Column,
    /// What shows from above.
    pub top: Top,
    /// Its height.
    pub build: Build,
}

/// How a [`Mark`] rises from the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// Not at all, as a road or a brook.
    Flat,
    /// As a building or a wall.
    Solid {
        /// What its sides show.
        side: Tile,
        /// How far below its top its lowest cell is, unless it stands on the ground.
        depth: Option<u32>,
    },
}

impl Mark {
    /// Of two that fall together, the greater shows.
    pub fn weight(&self) -> impl Ord + use<> {
        (self.build != Build::Flat, self.top.y, self.column)
    }
}

/// How thickly scatter stands on one sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cover {
    /// The sample's place among those of its [`Coarse`].
    pub sample: u32,
    /// One of the things there.
    pub tile: Tile,
    /// How many there are in 255 columns.
    pub density: u8,
}

/// Some columns at one level of coarseness.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coarse {
    level: u8,
    columns: Rect,
    /// By z and x, with a border of one all round. Each is the middle column of its square.
    pub samples: Vec<Sample>,
    /// For each sample, the lowest tile in its stack. Where the land ends, its side reaches down to that.
    pub feet: Vec<Option<Top>>,
    /// By the low corner of their [grain](Self::grain).
    marks: BTreeMap<Column, Mark>,
    /// Those that [thinning] leaves, which stand on the ground.
    pub scatter: Vec<(Column, Loose)>,
    /// All scatter, thinned or not.
    pub covers: Vec<Cover>,
}

impl Coarse {
    /// Empty. The corners of `columns` must lie at multiples of `2^level`.
    pub fn new(level: u8, columns: Rect) -> Self {
        let (samples, feet, marks, scatter, covers) = Default::default();
        let mut coarse = Self { level, columns, samples, feet, marks, scatter, covers };
        coarse.samples = vec![Sample::default(); coarse.counts().into_iter().product()];
        coarse.feet = vec![None; coarse.samples.len()];
        coarse
    }

    /// Its samples lie `2^level` columns apart.
    pub fn level(&self) -> u8 {
        self.level
    }

    /// Those that it is of.
    pub fn columns(&self) -> Rect {
        self.columns
    }

    /// Those that it is made from: its own, and out to the samples of its border.
    pub fn sources(&self) -> Rect {
        self.columns.grown(self.spacing() / 2 + 1)
    }

    /// How far apart its samples lie.
    pub fn spacing(&self) -> u32 {
        1 << self.level
    }

    /// The side of the squares that have one mark each.
    pub fn grain(&self) -> u32 {
        (self.spacing() / 4).max(1)
    }

    /// How many samples it has along x and z, with its border.
    pub fn counts(&self) -> [usize; 2] {
        self.columns.size().map(|side| (side >> self.level) as usize + 2)
    }

    /// The column whose sample stands for this one, here or in any other of this level.
    pub fn sampled(&self, column: Column) -> Column {
        let middle = |at: i32| at >> self.level << self.level | 1 << self.level >> 1;
        Column::new(middle(column.x), middle(column.z))
    }

    /// The place of the sample that stands for a column, if it has that.
    pub fn index_of(&self, column: Column) -> Option<usize> {
        let (min, [wide, deep]) = (self.columns.min(), self.counts());
        let place = |at: i32, low: i32| usize::try_from((at >> self.level) - (low >> self.level) + 1).ok();
        let (x, z) = (place(column.x, min.x)?, place(column.z, min.z)?);
        (x < wide && z < deep).then_some(z * wide + x)
    }

    /// The sample that stands for a column; an empty one beyond its border.
    pub fn sample(&self, column: Column) -> Sample {
        self.index_of(column).map_or(Sample::default(), |index| self.samples[index])
    }

    /// The sampled columns in `rect`, each with its sample's place.
    pub fn sampled_in(&self, rect: Rect) -> Vec<(Column, usize)> {
        let rect = rect.intersection(self.sources());
        let middles = squares(rect, self.level).map(|corner| self.sampled(corner));
        middles.filter(|own| rect.contains(*own)).filter_map(|own| Some((own, self.index_of(own)?))).collect()
    }

    /// Its marks, by place.
    pub fn marks(&self) -> impl ExactSizeIterator<Item = &Mark> {
        self.marks.values()
    }

    fn grain_of(&self, column: Column) -> Column {
        let mask = !(self.grain() as i32 - 1);
        Column::new(column.x & mask, column.z & mask)
    }

    /// The mark that a column falls together with.
    pub(crate) fn mark_at(&self, column: Column) -> Option<&Mark> {
        self.marks.get(&self.grain_of(column))
    }

    /// Adds a mark, unless it lies outside or a greater one has its place.
    pub fn mark(&mut self, mark: Mark) {
        if self.columns.contains(mark.column) {
            let own = self.marks.entry(self.grain_of(mark.column)).or_insert(mark);
            *own = if mark.weight() >= own.weight() { mark } else { *own };
        }
    }

    /// Forgets all that came from the columns of some stacks, before those are [taken](Self::take) again.
    pub fn clear(&mut self, stacks: &[Rect]) {
        let mut cleared = vec![false; self.samples.len()];
        for (_, index) in Vec::from_iter(stacks.iter().flat_map(|own| self.sampled_in(*own))) {
            (self.samples[index], self.feet[index], cleared[index]) = (Sample::default(), None, true);
        }
        self.covers.retain(|cover| cleared.get(cover.sample as usize) == Some(&false));
        let around: Rect = stacks.iter().copied().collect();
        let keeps =
            |column: Column| !around.contains(column) || !stacks.iter().any(|own| own.contains(column));
        self.marks.retain(|_, mark| keeps(mark.column));
        self.scatter.retain(|(column, _)| keeps(*column));
    }

    /// Whether there is nothing in it, or on its border.
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
            && self.scatter.is_empty()
            && self.samples.iter().all(|own| *own == Sample::default())
    }
}

/// The low corners of the aligned squares of side `2^level` that touch `rect`.
pub(crate) fn squares(rect: Rect, level: u8) -> impl Iterator<Item = Column> {
    let down = |own: Column| Column::new(own.x >> level, own.z >> level);
    let all = if rect.is_empty() { rect } else { Rect::new(down(rect.min()), down(rect.max())) };
    all.columns().map(move |own| Column::new(own.x << level, own.z << level))
}
