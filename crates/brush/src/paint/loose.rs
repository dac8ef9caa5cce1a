//! The loose instances on a canvas.
//!
//! An instance goes when another brush writes the body of its cell or digs that out, as a tile there would.

use super::Canvas;
use crate::{Brush, Column, Effect, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tilecraft_grid::{CellPos, Loose};

#[derive(Clone, Copy)]
struct Entry<'a> {
    y: i32,
    loose: Loose,
    brush: Option<&'a Brush>,
}

#[derive(Default)]
pub(super) struct LooseLayer<'a> {
    /// Each is sorted by height and instance.
    columns: FxHashMap<Column, SmallVec<[Entry<'a>; 2]>>,
}

impl Canvas<'_> {
    /// Adds an instance to a cell, unless that has the very same.
    pub(crate) fn add_loose(&mut self, cell: CellPos, loose: Loose, rule: &'static str) {
        let entry = Entry { y: cell.y, loose, brush: self.author() };
        let entries = self.loose.columns.entry(cell.into()).or_default();
        if let Err(i) = entries.binary_search_by_key(&(cell.y, loose), |entry| (entry.y, entry.loose)) {
            entries.insert(i, entry);
        }
        self.record(cell, Effect::Added { loose, rule });
    }

    /// The instances of a column with their heights, from the lowest up.
    #[inline]
    pub(crate) fn loose_in(&mut self, column: Column) -> impl Iterator<Item = (i32, Loose)> {
        self.loose.columns.get(&column).into_iter().flatten().map(|entry| (entry.y, entry.loose))
    }

    /// The instances of all the columns in `rect`, by Z, X and Y.
    pub(crate) fn loose_within(&mut self, rect: Rect) -> Vec<(CellPos, Loose)> {
        let mut columns: Vec<_> = self.loose.columns.keys().copied().filter(|c| rect.contains(*c)).collect();
        columns.sort_unstable_by_key(|column| (column.z, column.x));
        let mut found = Vec::new();
        for column in columns {
            found.extend(self.loose_in(column).map(|(y, loose)| (column.at(y), loose)));
        }
        found
    }

    /// Takes away the instances of a column at the heights that are `doomed`. Those of the brush at work stay.
    #[inline]
    pub(super) fn displace_loose(
        &mut self,
        column: Column,
        rule: &'static str,
        mut doomed: impl FnMut(&mut Self, i32) -> bool,
    ) {
        let Some(entries) = self.loose.columns.get(&column) else { return };
        let Some(author) = self.author() else { return };
        let mut entries = entries.clone();
        entries.retain(|&mut Entry { y, loose, brush }| {
            let goes = brush.is_none_or(|brush| brush.id != author.id) && doomed(self, y);
            if goes {
                self.record(column.at(y), Effect::Removed { loose, rule });
            }
            !goes
        });
        self.loose.columns.insert(column, entries);
    }
}
