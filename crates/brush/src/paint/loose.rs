//! The loose instances on a canvas.
//!
//! An instance goes when another brush writes the body of its cell or digs that out, as a tile there would.
//! One that is attached to a building stays, as its walls do.

use super::Canvas;
use crate::{Base, Brush, Column, Effect, Rect};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tilecraft_grid::{CellPos, ChunkSize, Loose, Slot, StackKey};

/// Where an instance comes from.
#[derive(Clone, Copy, Debug)]
enum Origin<'a> {
    Base,
    Brush(&'a Brush),
    Pin,
}

/// What has become of an instance.
#[derive(Clone, Copy, Debug)]
enum Fate<'a> {
    Shown,
    Displaced(&'a Brush),
    /// By a pin.
    Erased,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    pub(crate) y: i32,
    pub(crate) loose: Loose,
    origin: Origin<'a>,
    fate: Fate<'a>,
    hold: Hold,
}

/// What an instance goes with.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Hold {
    Body,
    Wall(Slot),
    Nothing,
}

impl<'a> Entry<'a> {
    pub(crate) fn is_shown(&self) -> bool {
        matches!(self.fate, Fate::Shown)
    }

    pub(crate) fn is_base(&self) -> bool {
        matches!(self.origin, Origin::Base)
    }

    pub(crate) fn displaced_by(&self) -> Option<&'a Brush> {
        if let Fate::Displaced(brush) = self.fate { Some(brush) } else { None }
    }

    pub(crate) fn brush(&self) -> Option<&'a Brush> {
        if let Origin::Brush(brush) = self.origin { Some(brush) } else { None }
    }
}

/// Sorted by height and instance. Of equal ones, at most one is shown.
type Entries<'a> = SmallVec<[Entry<'a>; 2]>;

pub(super) struct LooseLayer<'a> {
    /// `None` if it has no loose instances.
    base: Option<(&'a dyn Base, ChunkSize)>,
    /// The stacks whose base instances are among `columns`.
    read: FxHashSet<StackKey>,
    columns: FxHashMap<Column, Entries<'a>>,
}

impl<'a> LooseLayer<'a> {
    pub(super) fn new(base: &'a dyn Base, size: ChunkSize) -> Self {
        let (read, columns) = Default::default();
        Self { base: base.has_loose().then_some((base, size)), read, columns }
    }

    #[inline]
    fn column(&mut self, column: Column) -> Option<&mut Entries<'a>> {
        if let Some((_, size)) = self.base {
            self.read_base(column.stack(size));
        }
        self.columns.get_mut(&column)
    }

    #[inline(never)]
    fn read_base(&mut self, stack: StackKey) {
        let Some((base, _)) = self.base.filter(|_| self.read.insert(stack)) else { return };
        base.loose(stack)
            .into_iter()
            .for_each(|(cell, loose)| self.add(cell, loose, Origin::Base, Hold::Body));
    }

    fn add(&mut self, cell: CellPos, loose: Loose, origin: Origin<'a>, hold: Hold) {
        let (entries, key) = (self.columns.entry(cell.into()).or_default(), (cell.y, loose));
        let place = entries.partition_point(|entry| (entry.y, entry.loose) <= key);
        if !entries[..place].last().is_some_and(|last| (last.y, last.loose) == key && last.is_shown()) {
            entries.insert(place, Entry { y: cell.y, loose, origin, fate: Fate::Shown, hold });
        }
    }
}

impl<'a> Canvas<'a> {
    /// Adds an instance to a cell, unless that has the very same.
    pub(crate) fn add_loose(&mut self, cell: CellPos, loose: Loose, rule: &'static str) {
        self.add_held(cell, loose, Hold::Body, rule);
    }

    /// Adds a part of a building, which goes only with the wall in slot `to`.
    pub(super) fn attach_loose(&mut self, cell: CellPos, loose: Loose, to: Option<Slot>, rule: &'static str) {
        self.add_held(cell, loose, to.map_or(Hold::Nothing, Hold::Wall), rule);
    }

    fn add_held(&mut self, cell: CellPos, loose: Loose, hold: Hold, rule: &'static str) {
        self.loose.column(cell.into());
        self.loose.add(cell, loose, self.author().map_or(Origin::Pin, Origin::Brush), hold);
        self.record(cell, Effect::Added { loose, rule });
    }

    /// Takes away the second faces of a wall that has been replaced.
    pub(super) fn detach_loose(&mut self, cell: CellPos, slot: Slot, rule: &'static str) {
        let fate = self.author().map_or(Fate::Erased, Fate::Displaced);
        let is_face =
            |own: &&mut Entry<'_>| own.is_shown() && (own.y, own.hold) == (cell.y, Hold::Wall(slot));
        while let Some(entry) = self.loose.column(cell.into()).into_iter().flatten().find(is_face) {
            entry.fate = fate;
            let loose = entry.loose;
            self.record(cell, Effect::Removed { loose, rule });
        }
    }

    /// Takes an instance away for a pin.
    pub(crate) fn erase_loose(&mut self, cell: CellPos, loose: Loose) {
        let mut entries = self.loose.column(cell.into()).into_iter().flatten();
        if let Some(entry) = entries.find(|own| (own.y, own.loose) == (cell.y, loose) && own.is_shown()) {
            entry.fate = Fate::Erased;
            self.record(cell, Effect::Removed { loose, rule: "pin" });
        }
    }

    /// The instances of a column from the lowest up, with those that have gone.
    #[inline]
    pub(crate) fn loose_entries(&mut self, column: Column) -> &[Entry<'a>] {
        self.loose.column(column).map_or(&[], |entries| entries)
    }

    /// The instances of a column with their heights, from the lowest up.
    #[inline]
    pub(crate) fn loose_in(&mut self, column: Column) -> impl Iterator<Item = (i32, Loose)> {
        let shown = self.loose_entries(column).iter().filter(|entry| entry.is_shown());
        shown.map(|entry| (entry.y, entry.loose))
    }

    /// The instances of all the columns in `rect`, by Z, X and Y.
    pub(crate) fn loose_within(&mut self, rect: Rect) -> Vec<(CellPos, Loose)> {
        if let Some((_, size)) = self.loose.base {
            rect.stacks(size).for_each(|stack| self.loose.read_base(stack));
        }
        let mut found = Vec::new();
        self.visit_loose(rect, |cell, entry| found.extend(entry.is_shown().then_some((cell, entry.loose))));
        found
    }

    /// Visits by Z, X and Y the instances in `rect` that brushes and pins have added or taken away, and some of
    /// the base's others.
    pub(crate) fn visit_loose(&self, rect: Rect, mut visit: impl FnMut(CellPos, &Entry<'a>)) {
        let mut columns: Vec<_> = self.loose.columns.iter().filter(|own| rect.contains(*own.0)).collect();
        columns.sort_unstable_by_key(|(column, _)| (column.z, column.x));
        for (column, entries) in columns {
            entries.iter().for_each(|entry| visit(column.at(entry.y), entry));
        }
    }

    /// Takes away the instances of a column at the heights that are `doomed`. Those of the brush at work stay.
    #[inline]
    pub(super) fn displace_loose(
        &mut self,
        column: Column,
        rule: &'static str,
        mut doomed: impl FnMut(&mut Self, i32) -> bool,
    ) {
        let count = self.loose_entries(column).len();
        let Some(author) = self.author().filter(|_| count > 0) else { return };
        for index in 0..count {
            let entry = self.loose_entries(column)[index];
            if entry.is_shown()
                && entry.hold == Hold::Body
                && entry.brush().is_none_or(|own| own.id != author.id)
                && doomed(self, entry.y)
            {
                self.loose.columns.entry(column).or_default()[index].fate = Fate::Displaced(author);
                self.record(column.at(entry.y), Effect::Removed { loose: entry.loose, rule });
            }
        }
    }
}
