//! The base with what the brushes have written over it so far.

use super::along::Lines;
use super::ground::{BLOCK, BLOCK_COLUMNS, Ground, Layer, Surface};
use super::loose::LooseLayer;
use crate::rules::Role;
use crate::scene::Scene;
use crate::{
    Base, Brush, CellChange, Column, Diagnostic, Effect, Fault, MAX_COORDINATE, Reason, Rect, Rules,
};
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
    /// For each column, a height above which the base has no body tile.
    summits: [i32; BLOCK_COLUMNS],
    /// For each column, 1 plus its place in `sheets`, or 0.
    sheets: [u32; BLOCK_COLUMNS],
}

#[derive(Clone, Copy, Debug)]
struct Write {
    slot: Slot,
    y: i32,
    tile: Option<Tile>,
    /// Its place in `authors`.
    author: u32,
    is_piece: bool,
}

/// The last thing that one brush, or a pin, did to one slot of a cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deed<'a> {
    pub(crate) slot: Slot,
    pub(crate) y: i32,
    pub(crate) tile: Option<Tile>,
    pub(crate) brush: Option<&'a Brush>,
    /// Whether it is a tile that the brush is there for, rather than the ground that it shapes around those.
    pub(crate) is_piece: bool,
}

/// The deeds in one column. Of those in one slot of a cell, the later lies on top.
pub(crate) struct Deeds<'a>(pub(crate) SmallVec<[Deed<'a>; 8]>);

impl<'a> Deeds<'a> {
    /// Those in one slot of a cell, from the top down.
    pub(crate) fn at(&self, slot: Slot, y: i32) -> impl Iterator<Item = &Deed<'a>> {
        self.0.iter().rev().filter(move |deed| (deed.slot, deed.y) == (slot, y))
    }
}

/// A column that has been written to, or that is more than bare ground.
struct Sheet {
    column: Column,
    /// `None` until it is asked for, and again after a write.
    surface: Option<Surface>,
    /// Sorted by slot and then height.
    writes: SmallVec<[Write; 4]>,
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
    pub(super) scene: &'a Scene,
    ground: Ground<'a>,
    blocks: Vec<Block>,
    by_block: FxHashMap<Column, u32>,
    /// By the low bits of its key, the block that was last used.
    nearby: [u32; (NEARBY * NEARBY) as usize],
    sheets: Vec<Sheet>,
    /// The writes that another author has written over, in that order.
    buried: FxHashMap<Column, Vec<Write>>,
    pub(super) loose: LooseLayer<'a>,
    pub(super) lines: Lines<'a>,
    /// The last is the one at work.
    authors: Vec<Option<&'a Brush>>,
    edge: Option<ObjectId>,
    pub(crate) watch: Watch,
    pub(crate) log: Vec<(CellPos, Reason)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(scene: &'a Scene, base: &'a dyn Base, size: ChunkSize, watch: Watch) -> Self {
        Self {
            rules: &scene.rules,
            scene,
            ground: Ground::new(base, size),
            blocks: Vec::new(),
            by_block: FxHashMap::default(),
            nearby: [0; _],
            sheets: Vec::new(),
            buried: FxHashMap::default(),
            loose: LooseLayer::new(base, size),
            lines: Lines::default(),
            authors: vec![None],
            edge: None,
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
            self.blocks.push(Block { key, bare: [None; _], summits: [i32::MAX; _], sheets: [0; _] });
            let Block { bare, summits, .. } = &mut self.blocks[index];
            self.ground.scan(self.rules, Column::new(key.x * BLOCK, key.z * BLOCK), bare, summits);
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

    pub(super) fn base(&self) -> (&'a dyn Base, ChunkSize) {
        (self.ground.base, self.ground.size)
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
        let (block, place) = self.locate(column);
        let (summit, sheet) = (block.summits[place], (block.sheets[place] as usize).checked_sub(1));
        let writes = sheet.map_or(&[][..], |sheet| &self.sheets[sheet].writes);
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
        self.ground.descend(column, from.min(summit), |layer| {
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
    pub(crate) fn base_surface(&mut self, column: Column) -> Surface {
        let (block, place) = self.locate(column);
        let (summit, mut surface) = (block.summits[place], Surface::default());
        self.ground.descend(column, summit, |layer| surface.see(self.rules, layer));
        surface.floor =
            surface.ground.and_then(|ground| self.ground.tile(Slot::Floor, column.at(ground.y + 1)));
        surface
    }

    /// Says whose the writes that follow are.
    pub(crate) fn credit(&mut self, brush: Option<&'a Brush>, edge: Option<ObjectId>) {
        if self.author().map(std::ptr::from_ref) != brush.map(std::ptr::from_ref) {
            self.authors.push(brush);
        }
        self.edge = edge;
    }

    #[inline]
    pub(super) fn author(&self) -> Option<&'a Brush> {
        self.authors.last().copied().flatten()
    }

    /// The edge at work.
    pub(super) fn edge(&self) -> Option<ObjectId> {
        self.edge
    }

    /// The brush that last wrote a slot of a cell.
    pub(super) fn writer(&mut self, slot: Slot, cell: CellPos) -> Option<&'a Brush> {
        let sheet = self.find_sheet(cell.into())?;
        let write = self.sheets[sheet].writes.iter().find(|write| (write.slot, write.y) == (slot, cell.y))?;
        self.authors[write.author as usize]
    }

    /// The brushes that have been at work.
    pub(crate) fn authors(&self) -> impl Iterator<Item = &'a Brush> {
        self.authors.iter().flatten().copied()
    }

    /// The columns of `rect` that have been written to.
    pub(crate) fn written(&self, rect: Rect) -> Vec<Column> {
        let sheets = self.sheets.iter().filter(|sheet| !sheet.writes.is_empty());
        sheets.map(|sheet| sheet.column).filter(|column| rect.contains(*column)).collect()
    }

    pub(crate) fn deeds(&mut self, column: Column) -> Deeds<'a> {
        let on_top = self.find_sheet(column).map_or(&[][..], |sheet| &self.sheets[sheet].writes);
        let deed = |&Write { slot, y, tile, author, is_piece }: &Write| Deed {
            slot,
            y,
            tile,
            brush: self.authors[author as usize],
            is_piece,
        };
        Deeds(self.buried.get(&column).into_iter().flatten().chain(on_top).map(deed).collect())
    }

    pub(crate) fn set(&mut self, slot: Slot, cell: CellPos, tile: Option<Tile>, rule: &'static str) {
        let sheet = self.sheet(cell.into());
        let Sheet { surface, writes, .. } = &mut self.sheets[sheet];
        *surface = None;
        let is_earthwork = matches!(
            rule,
            "cutting" | "embankment" | "bank" | "bed" | "bridge_bed" | "pier" | "cliff" | "hill"
        );
        let (author, is_piece) = (self.authors.len() as u32 - 1, tile.is_some() && !is_earthwork);
        let new = Write { slot, y: cell.y, tile, author, is_piece };
        match writes.binary_search_by_key(&(slot, cell.y), |write| (write.slot, write.y)) {
            Ok(i) if writes[i].author == author => writes[i] = new,
            Ok(i) => self.buried.entry(cell.into()).or_default().push(std::mem::replace(&mut writes[i], new)),
            Err(i) => writes.insert(i, new),
        }
        self.record(cell, Effect::Wrote { slot, tile, rule });
        if slot == Slot::Body {
            self.displace_loose(cell.into(), rule, |_, y| y == cell.y);
        } else if matches!(slot, Slot::WallX | Slot::WallZ) && rule != "wall" {
            self.detach_loose(cell, slot, rule);
        }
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
        let (brush, edge) = (self.author(), self.edge);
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
        let brush = self.author().map_or(String::new(), |brush| brush.name.clone());
        self.diagnostics.push(Diagnostic { brush, at: Some(cell), fault });
    }

    /// Visits the written cells in `rect` that differ from the base, each with its base tile, by Z, X, slot
    /// and Y.
    pub(crate) fn differences(&mut self, rect: Rect, mut visit: impl FnMut(CellChange, Option<Tile>)) {
        let written =
            self.sheets.iter().filter(|sheet| !sheet.writes.is_empty() && rect.contains(sheet.column));
        let place = |column: Column| {
            u64::from(column.z.abs_diff(i32::MIN)) << 32 | u64::from(column.x.abs_diff(i32::MIN))
        };
        let mut sheets: Vec<_> = written.map(|sheet| (place(sheet.column), sheet)).collect();
        sheets.sort_unstable_by_key(|(place, _)| *place);
        for (_, sheet) in sheets {
            for &Write { slot, y, tile, .. } in &sheet.writes {
                let (cell, base) = (sheet.column.at(y), self.ground.tile(slot, sheet.column.at(y)));
                if base != tile {
                    visit(CellChange { cell, slot, tile }, base);
                }
            }
        }
    }
}
