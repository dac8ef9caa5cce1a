//! Reads base columns from the top down.

use crate::rules::Role;
use crate::{Base, Column, MAX_COORDINATE, Rect, Rules};
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;
use tilecraft_grid::{
    BRICK_SIDE, Brick, CellPos, Chunk, ChunkKey, ChunkSize, LocalPos, PackedChunk, Slot, StackKey, Tile,
};

/// Columns are scanned and kept in square blocks, which line up with the bricks of packed chunks.
pub(super) const BLOCK: i32 = BRICK_SIDE as i32;
pub(super) const BLOCK_COLUMNS: usize = (BLOCK * BLOCK) as usize;

/// A tile and its height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layer {
    pub(crate) y: i32,
    pub(crate) tile: Tile,
}

/// What a column shows, from its highest body tile down to its highest ground.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surface {
    pub(crate) top: Option<Layer>,
    /// The highest water above the ground.
    pub(crate) water: Option<Layer>,
    pub(crate) ground: Option<Layer>,
    /// What lies in the floor slot on the ground.
    pub(crate) floor: Option<Tile>,
}

impl Surface {
    /// Takes in the next tile down, and stops at the ground.
    #[inline]
    pub(super) fn see(&mut self, rules: &Rules, layer: Layer) -> ControlFlow<()> {
        self.top.get_or_insert(layer);
        match rules.role(layer.tile) {
            Role::Ground => {
                self.ground = Some(layer);
                return ControlFlow::Break(());
            }
            Role::Water => drop(self.water.get_or_insert(layer)),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    /// The height of the water, or else of the ground.
    #[inline]
    pub(crate) fn level(&self) -> Option<i32> {
        self.water.or(self.ground).map(|layer| layer.y)
    }
}

/// The part of a chunk that is worth scanning.
struct Slab<'a> {
    chunk: &'a PackedChunk<Tile>,
    /// The Y of the chunk's lowest cell.
    origin: i64,
    top: u32,
    /// Whether a floor may lie on one of its cells.
    bears_floors: bool,
}

impl Slab<'_> {
    /// For each column of the block at local `x` and `z`, the palette index of its highest tile or 0,
    /// and how far that lies below `top | 7`.
    fn tops(&self, x: u32, z: u32) -> Option<([u8; BLOCK_COLUMNS], [u8; BLOCK_COLUMNS])> {
        let bricks = self.chunk.bricks().filter(|_| self.top <= u8::MAX.into())?;
        let ([across, _, deep], mut found, mut depths) =
            (bricks.counts(), [0; BLOCK_COLUMNS], [0u8; BLOCK_COLUMNS]);
        for y in (0..=self.top / BRICK_SIDE).rev() {
            match bricks.get(((y * deep + z / BRICK_SIDE) * across + x / BRICK_SIDE) as usize) {
                Brick::Uniform(index) => take(&mut found, &mut depths, &[[index; _]], BRICK_SIDE as u8),
                Brick::Mixed(cells) => take(&mut found, &mut depths, cells.as_chunks().0, 1),
            }
            if found.iter().fold(u8::MAX, |least, index| least.min(*index)) != 0 {
                break;
            }
        }
        Some((found, depths))
    }
}

/// Goes down through `layers`, which are given from the bottom up. It has masks in place of branches,
/// and is kept apart from its caller, so that it compiles to vector instructions.
#[inline(never)]
fn take(
    found: &mut [u8; BLOCK_COLUMNS],
    depths: &mut [u8; BLOCK_COLUMNS],
    layers: &[[u8; BLOCK_COLUMNS]],
    thickness: u8,
) {
    let if_empty = |index: u8| u8::from(index == 0).wrapping_neg();
    for layer in layers.iter().rev() {
        for ((found, depth), index) in found.iter_mut().zip(&mut *depths).zip(layer) {
            *found |= index & if_empty(*found);
            *depth = depth.wrapping_add(thickness & if_empty(*found));
        }
    }
}

struct Stack<'a> {
    columns: Rect,
    origin: [i64; 2],
    /// From the top down.
    slabs: Vec<Slab<'a>>,
}

impl Stack<'_> {
    #[inline]
    fn local(&self, column: Column) -> [u32; 2] {
        [(i64::from(column.x) - self.origin[0]) as u32, (i64::from(column.z) - self.origin[1]) as u32]
    }
}

/// A key, and the chunk that the base has there.
type Lookup<'a> = (ChunkKey, Option<&'a PackedChunk<Tile>>);

/// The base, with the chunks of each stack looked up once.
pub(super) struct Ground<'a> {
    pub(super) base: &'a dyn Base,
    pub(super) size: ChunkSize,
    stacks: Vec<Stack<'a>>,
    by_key: FxHashMap<StackKey, usize>,
    last_stack: usize,
    last_chunks: [Option<Lookup<'a>>; Slot::COUNT],
}

impl<'a> Ground<'a> {
    pub(super) fn new(base: &'a dyn Base, size: ChunkSize) -> Self {
        Self {
            base,
            size,
            stacks: Vec::new(),
            by_key: FxHashMap::default(),
            last_stack: 0,
            last_chunks: [None; _],
        }
    }

    #[inline]
    pub(super) fn tile(&mut self, slot: Slot, cell: CellPos) -> Option<Tile> {
        let (key, local) = self.size.split(cell);
        let chunk = match &mut self.last_chunks[slot.index()] {
            Some((last, chunk)) if *last == key => *chunk,
            last => last.insert((key, self.base.chunk(slot, key))).1,
        };
        chunk?.get(local).copied()
    }

    /// Fills in the top of each column of the block at `corner` that is bare ground, and the height of each
    /// column's highest tile, as far as whole bricks tell. It leaves the other columns alone.
    pub(super) fn scan(
        &mut self,
        rules: &Rules,
        corner: Column,
        bare: &mut [Option<Layer>; BLOCK_COLUMNS],
        summits: &mut [i32; BLOCK_COLUMNS],
    ) {
        if !(self.size.x().is_multiple_of(BRICK_SIDE) && self.size.z().is_multiple_of(BRICK_SIDE)) {
            return;
        }
        let (stack, mut covered) = (self.stack(corner), [0; BLOCK_COLUMNS]);
        let [x, z] = stack.local(corner);
        for slab in &stack.slabs {
            let top = slab.origin + i64::from(slab.top | (BRICK_SIDE - 1));
            let is_usable = !slab.bears_floors && top.max(-slab.origin) <= MAX_COORDINATE.into();
            let (true, Some((found, depths)), Some(bricks)) =
                (is_usable, slab.tops(x, z), slab.chunk.bricks())
            else {
                return;
            };
            // Neighbouring columns mostly have one tile, so the last answer is kept.
            let mut last = (0, None);
            for i in (0..BLOCK_COLUMNS).filter(|&i| found[i] != 0 && covered[i] == 0) {
                if last.0 != found[i] {
                    let tile = bricks.palette()[usize::from(found[i])];
                    last = (found[i], tile.filter(|tile| rules.role(*tile) == Role::Ground));
                }
                summits[i] = top as i32 - i32::from(depths[i]);
                bare[i] = last.1.map(|tile| Layer { y: summits[i], tile });
            }
            covered = std::array::from_fn(|i| covered[i] | found[i]);
            if !covered.contains(&0) {
                return;
            }
        }
    }

    /// Visits the body tiles of `column` from height `from` down, until told to stop.
    #[inline]
    pub(super) fn descend(
        &mut self,
        column: Column,
        from: i32,
        mut visit: impl FnMut(Layer) -> ControlFlow<()>,
    ) {
        let from = i64::from(from.min(MAX_COORDINATE));
        let stack = self.stack(column);
        let [x, z] = stack.local(column);
        for slab in stack.slabs.iter().filter(|slab| slab.origin <= from) {
            for y in (0..(from - slab.origin).min(slab.top.into()) as u32 + 1).rev() {
                if let Some(&tile) = slab.chunk.get(LocalPos::new(x, y, z)) {
                    let y = slab.origin + i64::from(y);
                    if y < (-MAX_COORDINATE).into() || visit(Layer { y: y as i32, tile }).is_break() {
                        return;
                    }
                }
            }
        }
    }

    #[inline]
    fn stack(&mut self, column: Column) -> &Stack<'a> {
        if !self.stacks.get(self.last_stack).is_some_and(|stack| stack.columns.contains(column)) {
            self.switch_to(column.stack(self.size));
        }
        &self.stacks[self.last_stack]
    }

    fn switch_to(&mut self, key: StackKey) {
        self.last_stack = *self.by_key.entry(key).or_insert_with(|| {
            let mut heights = self.base.stack(key);
            heights.sort_unstable_by(|a, b| b.cmp(a));
            heights.dedup();
            let slab = |y| {
                let chunk = self.base.chunk(Slot::Body, key.at(y))?;
                // Finding the bounds costs more than it saves, unless the chunk is tall.
                let top = if self.size.y() > 64 { chunk.bounds()?.max().y } else { self.size.y() - 1 };
                let bears_floors = [y, y.saturating_add(1)]
                    .iter()
                    .any(|y| self.base.chunk(Slot::Floor, key.at(*y)).is_some());
                Some(Slab { chunk, origin: self.size.origin(key.at(y))[1], top, bears_floors })
            };
            let ([x, _, z], slabs) =
                (self.size.origin(key.at(0)), heights.into_iter().filter_map(slab).collect());
            self.stacks.push(Stack { columns: Rect::of_stack(key, self.size), origin: [x, z], slabs });
            self.stacks.len() - 1
        });
    }
}
