//! The base with what the brushes have written over it so far.

use super::ground::{BLOCK, BLOCK_COLUMNS, Ground, Layer, Surface};
use crate::rules::Role;
use crate::{Base, Brush, Column, Diagnostic, Effect, Fault, MAX_COORDINATE, Reason, Rect, Rules};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::ControlFlow;
use tilecraft_grid::{CellPos, ChunkSize, Slot, Tile};
use tilecraft_morsels::ObjectId;

/// Blocks are looked for in a table of this many to a side before the hash map is asked.
const NEARBY: i32 = 32;

struct Block {
    key: Column,
    /// The top of each column that is known to be bare ground, with nothing written in it.
    bare: [Option<Layer>; BLOCK_COLUMNS],
    /// For each column, 1 plus its place in `sheets`, or 0.
    sheets: [u32; BLOCK_COLUMNS],
}

#[derive(Clone, Copy, Debug)]
struct Write {
    slot: Slot,
    y: i32,
    tile: Option<Tile>,
}

/// A column that has been written to, or that is more than bare ground.
struct Sheet {
    column: Column,
    /// `None` until it is asked for, and again after a write.
    surface: Option<Surface>,
    /// Sorted by slot and then height.
    writes: SmallVec<[Write; 2]>,
}

/// Which effects to keep a record of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Watch {
    Nothing,
    Cell(CellPos),
    Brush(ObjectId),
}

pub(crate) struct Canvas<'a> {
    pub(crate) rules: &'a Rules,
    ground: Ground<'a>,
    blocks: Vec<Block>,
    by_block: FxHashMap<Column, u32>,
    /// By the low bits of its key, the block that was last used.
    nearby: [u32; (NEARBY * NEARBY) as usize],
    sheets: Vec<Sheet>,
    author: (Option<&'a Brush>, Option<ObjectId>),
    pub(crate) watch: Watch,
    pub(crate) log: Vec<(CellPos, Reason)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(rules: &'a Rules, base: &'a dyn Base, size: ChunkSize, watch: Watch) -> Self {
        Self {
            rules,
            ground: Ground::new(base, size),
            blocks: Vec::new(),
            by_block: FxHashMap::default(),
            nearby: [0; _],
            sheets: Vec::new(),
            author: (None, None),
            watch,
            log: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// The block of a column, and its place there.
    #[inline(always)]
    fn locate(&mut self, column: Column) -> (&mut Block, usize) {
        let key = Column::new(column.x >> BLOCK.ilog2(), column.z >> BLOCK.ilog2());
        let hint = ((key.z & (NEARBY - 1)) * NEARBY + (key.x & (NEARBY - 1))) as usize;
        if self.blocks.get(self.nearby[hint] as usize).is_none_or(|block| block.key != key) {
            self.nearby[hint] = self.find_block(key);
        }
        let place = (column.z & (BLOCK - 1)) * BLOCK + (column.x & (BLOCK - 1));
        (&mut self.blocks[self.nearby[hint] as usize], place as usize)
    }

    #[inline(never)]
    fn find_block(&mut self, key: Column) -> u32 {
        *self.by_block.entry(key).or_insert_with(|| {
            let index = self.blocks.len();
            self.blocks.push(Block { key, bare: [None; _], sheets: [0; _] });
            self.ground.scan(
                self.rules,
                Column::new(key.x * BLOCK, key.z * BLOCK),
                &mut self.blocks[index].bare,
            );
            index as u32
        })
    }

    #[inline]
    fn find_sheet(&mut self, column: Column) -> Option<usize> {
        let (block, place) = self.locate(column);
        (block.sheets[place] as usize).checked_sub(1)
    }

    #[inline]
    fn sheet(&mut self, column: Column) -> usize {
        let count = self.sheets.len();
        let (block, place) = self.locate(column);
        if let Some(sheet) = (block.sheets[place] as usize).checked_sub(1) {
            return sheet;
        }
        (block.sheets[place], block.bare[place]) = (count as u32 + 1, None);
        self.sheets.push(Sheet { column, surface: None, writes: SmallVec::new() });
        count
    }

    /// The top of a column, if that is known to be ground with nothing on it. `None` says nothing.
    #[inline(always)]
    pub(super) fn bare_ground(&mut self, column: Column) -> Option<Layer> {
        let (block, place) = self.locate(column);
        block.bare[place]
    }

    /// The columns of `rect` that may be more than bare ground, by Z and X within each block.
    pub(super) fn unusual_columns(&mut self, rect: Rect) -> Vec<Column> {
        let key = |column: Column| Column::new(column.x >> BLOCK.ilog2(), column.z >> BLOCK.ilog2());
        let mut columns = Vec::new();
        for key in if rect.is_empty() { rect } else { Rect::new(key(rect.min()), key(rect.max())) }.columns()
        {
            let corner = Column::new(key.x * BLOCK, key.z * BLOCK);
            let unusual = (0..).zip(&self.locate(corner).0.bare).filter(|(_, bare)| bare.is_none());
            columns.extend(
                unusual
                    .map(|(i, _)| corner.offset(i % BLOCK, i / BLOCK))
                    .filter(|column| rect.contains(*column)),
            );
        }
        columns
    }

    pub(crate) fn base_tile(&mut self, slot: Slot, cell: CellPos) -> Option<Tile> {
        self.ground.tile(slot, cell)
    }

    pub(crate) fn tile(&mut self, slot: Slot, cell: CellPos) -> Option<Tile> {
        let writes = self.find_sheet(cell.into()).map_or(&[][..], |sheet| &self.sheets[sheet].writes);
        match writes.binary_search_by_key(&(slot, cell.y), |write| (write.slot, write.y)) {
            Ok(i) => writes[i].tile,
            Err(_) => self.ground.tile(slot, cell),
        }
    }

    /// Visits the body tiles of `column` from height `from` down, until told to stop.
    pub(super) fn descend(
        &mut self,
        column: Column,
        from: i32,
        mut visit: impl FnMut(Layer) -> ControlFlow<()>,
    ) {
        let writes = self.find_sheet(column).map_or(&[][..], |sheet| &self.sheets[sheet].writes);
        let range = -MAX_COORDINATE..=from.min(MAX_COORDINATE);
        let mut writes =
            writes.iter().rev().filter(|w| w.slot == Slot::Body && range.contains(&w.y)).peekable();
        let mut flow = ControlFlow::Continue(());
        // Takes in the writes down to a base tile, and then that tile unless a write replaces it.
        let mut down_to = |base: Option<Layer>| {
            while let Some(write) = writes.next_if(|write| base.is_none_or(|base| write.y >= base.y)) {
                write.tile.map_or(ControlFlow::Continue(()), |tile| visit(Layer { y: write.y, tile }))?;
                if base.is_some_and(|base| base.y == write.y) {
                    return ControlFlow::Continue(());
                }
            }
            base.map_or(ControlFlow::Continue(()), &mut visit)
        };
        self.ground.descend(column, from, |layer| {
            flow = down_to(Some(layer));
            flow
        });
        if flow.is_continue() {
            let _ = down_to(None);
        }
    }

    /// What the column shows now.
    #[inline(always)]
    pub(crate) fn surface(&mut self, column: Column) -> Surface {
        match self.bare_ground(column) {
            Some(ground) => Surface { top: Some(ground), water: None, ground: Some(ground), floor: None },
            None => self.unusual_surface(column),
        }
    }

    /// The height of the column's water, or else of its ground.
    #[inline(always)]
    pub(super) fn level(&mut self, column: Column) -> Option<i32> {
        self.bare_ground(column).map(|ground| ground.y).or_else(|| self.unusual_surface(column).level())
    }

    #[inline(never)]
    fn unusual_surface(&mut self, column: Column) -> Surface {
        let sheet = self.sheet(column);
        if let Some(surface) = self.sheets[sheet].surface {
            return surface;
        }
        let surface = if self.sheets[sheet].writes.is_empty() {
            self.base_surface(column)
        } else {
            let (rules, mut surface) = (self.rules, Surface::default());
            self.descend(column, i32::MAX, |layer| surface.see(rules, layer));
            surface.floor = surface.ground.and_then(|ground| self.tile(Slot::Floor, column.at(ground.y + 1)));
            surface
        };
        *self.sheets[sheet].surface.insert(surface)
    }

    /// What the column shows without any brush.
    #[inline]
    pub(super) fn base_surface(&mut self, column: Column) -> Surface {
        let mut surface = Surface::default();
        self.ground.descend(column, i32::MAX, |layer| surface.see(self.rules, layer));
        surface.floor =
            surface.ground.and_then(|ground| self.ground.tile(Slot::Floor, column.at(ground.y + 1)));
        surface
    }

    /// Says whose the writes that follow are.
    pub(crate) fn credit(&mut self, brush: Option<&'a Brush>, edge: Option<ObjectId>) {
        self.author = (brush, edge);
    }

    pub(crate) fn set(&mut self, slot: Slot, cell: CellPos, tile: Option<Tile>, rule: &'static str) {
        let sheet = self.sheet(cell.into());
        let Sheet { surface, writes, .. } = &mut self.sheets[sheet];
        *surface = None;
        match writes.binary_search_by_key(&(slot, cell.y), |write| (write.slot, write.y)) {
            Ok(i) => writes[i].tile = tile,
            Err(i) => writes.insert(i, Write { slot, y: cell.y, tile }),
        }
        self.record(cell, Effect::Wrote { slot, tile, rule });
    }

    /// Puts a tile on top of a column that is bare ground, which saves looking at it again.
    #[inline]
    pub(super) fn set_on(&mut self, column: Column, ground: Layer, tile: Tile, rule: &'static str) {
        self.set(Slot::Body, column.at(ground.y + 1), Some(tile), rule);
        if matches!(self.rules.role(tile), Role::Way | Role::Loose) && ground.y < MAX_COORDINATE {
            let (sheet, top) = (self.sheet(column), Some(Layer { y: ground.y + 1, tile }));
            self.sheets[sheet].surface =
                Some(Surface { top, water: None, ground: Some(ground), floor: None });
        }
    }

    #[inline]
    pub(super) fn record(&mut self, cell: CellPos, effect: Effect) {
        let (brush, edge) = self.author;
        let is_watched = match self.watch {
            Watch::Nothing => false,
            Watch::Cell(watched) => watched == cell,
            Watch::Brush(id) => brush.is_some_and(|brush| brush.id == id),
        };
        if is_watched {
            self.log.push((cell, Reason { brush: brush.map(|brush| brush.name.clone()), edge, effect }));
        }
    }

    /// Shows the fallback tile, and says why.
    pub(super) fn fail(&mut self, cell: CellPos, fault: Fault) {
        self.record(cell, Effect::Failed(fault.clone()));
        self.set(Slot::Body, cell, self.rules.fallback(), "fallback");
        let brush = self.author.0.map_or(String::new(), |brush| brush.name.clone());
        self.diagnostics.push(Diagnostic { brush, at: Some(cell), fault });
    }

    /// Visits the written cells in `rect` that differ from the base.
    pub(crate) fn differences(&mut self, rect: Rect, mut visit: impl FnMut(Slot, CellPos, Option<Tile>)) {
        for sheet in self.sheets.iter().filter(|sheet| rect.contains(sheet.column)) {
            for &Write { slot, y, tile } in &sheet.writes {
                if self.ground.tile(slot, sheet.column.at(y)) != tile {
                    visit(slot, sheet.column.at(y), tile);
                }
            }
        }
    }
}
