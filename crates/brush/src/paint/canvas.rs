//! The base with what the brushes have written over it so far.

use super::ground::{Ground, Layer, Surface};
use crate::{Base, Brush, Column, Diagnostic, Effect, Fault, MAX_COORDINATE, Reason, Rect, Rules};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::ControlFlow;
use tilecraft_grid::{CellPos, ChunkSize, Slot, Tile};
use tilecraft_morsels::ObjectId;

/// Columns are found through square blocks with this many to a side, made when first needed.
const BLOCK: i32 = 16;

#[derive(Clone, Copy, Debug)]
struct Write {
    slot: Slot,
    y: i32,
    tile: Option<Tile>,
}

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
    /// For each column, 1 plus its place in `sheets`, or 0.
    blocks: Vec<[u32; (BLOCK * BLOCK) as usize]>,
    by_block: FxHashMap<Column, usize>,
    last_block: Option<(Column, usize)>,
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
            last_block: None,
            sheets: Vec::new(),
            author: (None, None),
            watch,
            log: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    #[inline]
    fn entry(&mut self, column: Column) -> &mut u32 {
        let key = Column::new(column.x.div_euclid(BLOCK), column.z.div_euclid(BLOCK));
        let block = match self.last_block {
            Some((last, block)) if last == key => block,
            _ => self.switch_to(key),
        };
        &mut self.blocks[block][(column.z.rem_euclid(BLOCK) * BLOCK + column.x.rem_euclid(BLOCK)) as usize]
    }

    fn switch_to(&mut self, key: Column) -> usize {
        let block = *self.by_block.entry(key).or_insert_with(|| {
            self.blocks.push([0; _]);
            self.blocks.len() - 1
        });
        self.last_block = Some((key, block));
        block
    }

    #[inline]
    fn find_sheet(&mut self, column: Column) -> Option<usize> {
        (*self.entry(column) as usize).checked_sub(1)
    }

    #[inline]
    fn sheet(&mut self, column: Column) -> usize {
        self.find_sheet(column).unwrap_or_else(|| {
            self.sheets.push(Sheet { column, surface: None, writes: SmallVec::new() });
            *self.entry(column) = self.sheets.len() as u32;
            self.sheets.len() - 1
        })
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

    /// What the column shows now. The answer is remembered.
    #[inline]
    pub(crate) fn surface(&mut self, column: Column) -> Surface {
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

    /// The same as `surface`, for a caller that asks about each column once.
    #[inline]
    pub(super) fn surface_once(&mut self, column: Column) -> Surface {
        if self.find_sheet(column).is_some() { self.surface(column) } else { self.base_surface(column) }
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
