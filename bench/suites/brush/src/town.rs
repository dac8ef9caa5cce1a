//! A lattice of streets under a forest, with every chunk composed, as a host would keep it.

use crate::land;
use rustc_hash::FxHashMap;
use tilecraft_brush::{Column, Dice, Evaluator, MemoryBase, Overlay, Point, Rect, Shape, object_types};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, PackedChunk, SharedChunk, Slot, StackKey, Tile};
use tilecraft_morsels::{SeededIds, Store, Transaction};

const SIZE: ChunkSize = ChunkSize::DEFAULT;
/// Cells from one street to the next. Each node is up to three cells off, so most edges have a step.
const BLOCK: i32 = 24;

fn node(i: i32, j: i32) -> Column {
    let mut roll = Dice::new(0, "town").roll(i, j);
    Column::new(i * BLOCK + roll.below(7) as i32 - 3, j * BLOCK + roll.below(7) as i32 - 3)
}

pub(crate) struct Town {
    base: MemoryBase,
    store: Store,
    ids: SeededIds,
    brushes: Evaluator,
    overlays: FxHashMap<StackKey, Overlay>,
    composed: FxHashMap<ChunkKey, SharedChunk<PackedChunk<Tile>>>,
    /// Where the dragged node is, and where it goes next.
    drag: [Column; 2],
}

impl Town {
    pub(crate) fn new([across, down]: [i32; 2]) -> Self {
        let (rules, store) = (land::rules(), Store::new());
        object_types().for_each(|object_type| store.register(object_type));
        let columns = Rect::new([0, 0], [(across - 1) * BLOCK, (down - 1) * BLOCK]).grown(8);
        let mut town = Self {
            base: land::ground(rules.kinds(), columns),
            brushes: Evaluator::new(rules, SIZE, &store.snapshot()),
            store,
            ids: SeededIds::new(1),
            overlays: FxHashMap::default(),
            composed: FxHashMap::default(),
            drag: [node(3, 3), node(3, 3).offset(5, 4)],
        };
        let rows = (0..down).map(|j| (0..across).map(|i| node(i, j).into()).collect::<Vec<Point>>());
        for street in rows.chain((0..across).map(|i| (0..down).map(|j| node(i, j).into()).collect())) {
            let mut edit = town.brushes.edit(&mut town.ids);
            edit.add_path("streets", "road", &street).expect("a valid path");
            edit.set_area("wood", "forest", &Shape::Rect(columns)).expect("a valid area");
            let changes = edit.finish();
            town.store.apply(&changes).expect("made against this store");
            town.brushes.update(&town.store.snapshot(), changes.changes());
        }
        town.rebuild();
        town
    }

    fn move_node(&mut self) -> Transaction {
        let mut edit = self.brushes.edit(&mut self.ids);
        let node = edit.node_at("streets", self.drag[0]).expect("the node is where it was left");
        edit.move_node(node, self.drag[1]).expect("a valid move");
        self.drag.reverse();
        let changes = edit.finish();
        self.store.apply(&changes).expect("made against this store");
        changes
    }

    /// Moves the node, recomposes what changed, and says which chunks that was.
    pub(crate) fn drag(&mut self) -> Vec<ChunkKey> {
        let changes = self.move_node();
        let mut changed = Vec::new();
        let marked = self.brushes.update(&self.store.snapshot(), changes.changes());
        for newer in self.brushes.overlays(marked.rects(), &self.base) {
            for stack in newer.columns().stacks(SIZE) {
                changed.extend(
                    self.overlays.get_mut(&stack).into_iter().flat_map(|overlay| overlay.splice(&newer)),
                );
            }
        }
        changed.iter().for_each(|key| self.compose(*key));
        changed
    }

    pub(crate) fn drag_and_rebuild(&mut self) {
        self.move_node();
        self.rebuild();
    }

    fn rebuild(&mut self) {
        self.brushes = Evaluator::new(self.brushes.rules().clone(), SIZE, &self.store.snapshot());
        self.composed.clear();
        for stack in self.brushes.extent().stacks(SIZE) {
            let overlay = self.brushes.overlay(Rect::of_stack(stack, SIZE), &self.base);
            let keys: Vec<_> = overlay.chunks().collect();
            self.overlays.insert(stack, overlay);
            keys.into_iter().for_each(|key| self.compose(key));
        }
    }

    fn compose(&mut self, key: ChunkKey) {
        match self.overlays[&key.into()].compose(key, Slot::Body, self.base.map(Slot::Body).chunk(key)) {
            Some(chunk) => self.composed.insert(key, chunk),
            None => self.composed.remove(&key),
        };
    }

    /// The chunks that differ from the base.
    pub(crate) fn chunks(&self) -> Vec<ChunkKey> {
        self.overlays.values().flat_map(Overlay::chunks).collect()
    }

    /// A sum over the cells of these composed chunks.
    pub(crate) fn checksum(&self, keys: Vec<ChunkKey>) -> u64 {
        let mut sum = 0u64;
        for (key, chunk) in keys.into_iter().filter_map(|key| Some((key, self.composed.get(&key)?))) {
            let weight = Dice::new(key.y as u64, "sum").roll(key.x, key.z).bits();
            for (index, cell) in (1u64..).zip(SIZE.local_box().iter()) {
                let bits = chunk.get(cell).map_or(0, |tile| tile.to_bits());
                sum = sum.wrapping_add(weight.wrapping_mul(index * index).wrapping_mul(bits.into()));
            }
        }
        sum
    }
}
