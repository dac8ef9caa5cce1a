//! Reads base columns from the top down.

use crate::rules::Role;
use crate::{Base, Column, MAX_COORDINATE, Rect, Rules, StackKey};
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;
use tilecraft_grid::{CellPos, Chunk, ChunkKey, ChunkSize, LocalPos, PackedChunk, Slot, Tile};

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
#[derive(Clone, Copy)]
struct Slab<'a> {
    chunk: &'a PackedChunk<Tile>,
    /// The Y of the chunk's lowest cell.
    origin: i64,
    top: u32,
}

struct Stack<'a> {
    columns: Rect,
    origin: [i64; 2],
    /// From the top down.
    slabs: Vec<Slab<'a>>,
}

/// A key, and the chunk that the base has there.
type Lookup<'a> = (ChunkKey, Option<&'a PackedChunk<Tile>>);

/// The base, with the chunks of each stack looked up once.
pub(super) struct Ground<'a> {
    base: &'a dyn Base,
    size: ChunkSize,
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
        let (x, z) =
            ((i64::from(column.x) - stack.origin[0]) as u32, (i64::from(column.z) - stack.origin[1]) as u32);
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
            self.switch_to(StackKey::of(column, self.size));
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
                Some(Slab { chunk, origin: self.size.origin(key.at(y))[1], top })
            };
            let ([x, _, z], slabs) =
                (self.size.origin(key.at(0)), heights.into_iter().filter_map(slab).collect());
            self.stacks.push(Stack { columns: key.columns(self.size), origin: [x, z], slabs });
            self.stacks.len() - 1
        });
    }
}
