//! The world at one moment, as every reader goes through it.

use super::{Canvas, Patch, Seen};
use crate::WorldError;
use crate::chunk::BaseChunk;
use std::sync::Arc;
use tilecraft_brush::{Evaluator, Overlay, Rect};
use tilecraft_grid::{ChunkKey, StackKey};
use tilecraft_store::{CellError, Contents, MapRef, Need, parallel};

/// Places that lie farther apart than this share little of the margin that brushes work in.
const NEAR: u32 = 24;
/// No more columns along a side are painted in one go, so that large edits are still shared among threads.
const WIDEST: u64 = 128;
/// A patch is tried with this many paintings before it. Sorted by row, those hold its neighbours.
const TRIED: usize = 16;

/// A chunk in every slot, with the state of its blocks and its loose instances.
pub(crate) fn in_slots(key: ChunkKey) -> impl Iterator<Item = Need> {
    MapRef::built_in().map(move |map| (map, key))
}

/// The chunks of these stacks in every slot, and their regions of objects.
pub(super) fn in_stacks(contents: &Contents, stacks: &[StackKey]) -> Vec<Need> {
    let mut chunks = Vec::new();
    for (map, index) in contents.maps_in_use().filter(|(map, _)| map.has_tiles()) {
        chunks.extend(stacks.iter().flat_map(|&stack| index.stack(stack).map(move |y| (map, stack.at(y)))));
    }
    if contents.has_regions() {
        chunks.extend(stacks.iter().map(|stack| (MapRef::Brushes, stack.at(0))));
    }
    chunks
}

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) contents: &'a Contents,
    pub(crate) canvas: &'a Canvas,
}

/// One run of the brushes, and the patches that it brings up to date.
#[derive(Clone, Debug)]
pub(crate) struct Painting {
    pub(crate) patches: Vec<StackKey>,
    /// The columns to paint of each.
    pub(crate) blocks: Vec<Rect>,
}

impl Painting {
    /// Around all that it paints.
    pub(crate) fn columns(&self) -> Rect {
        self.blocks.iter().copied().collect()
    }

    /// Whether it costs less to paint `other` along with this than apart.
    fn suits(&self, other: &Self) -> bool {
        let (own, other) = (self.columns(), other.columns());
        own.grown(NEAR).intersects(other) && own.union(other).size().iter().all(|side| *side <= WIDEST)
    }
}

impl<'a> Scene<'a> {
    pub(crate) fn brushes(self) -> &'a Evaluator {
        &self.canvas.brushes
    }

    /// One chunk as it is seen.
    #[inline(always)]
    pub(crate) fn seen(self, key: ChunkKey) -> Result<&'a Seen, WorldError> {
        match self.known(key) {
            Some(seen) => Ok(seen),
            None => self.compose(key.x, key.y, key.z),
        }
    }

    /// The same, if it has been put together.
    #[inline(always)]
    pub(crate) fn known(self, key: ChunkKey) -> Option<&'a Seen> {
        self.canvas.patch(self.canvas.grid.key_of(key))?.known(key)
    }

    /// It takes the key apart so that the caller can keep it in registers.
    #[cold]
    fn compose(self, x: i32, y: i32, z: i32) -> Result<&'a Seen, WorldError> {
        let key = ChunkKey::new(x, y, z);
        let patch = self.canvas.grid.key_of(key);
        self.paint(&[patch])?;
        self.contents.require(in_slots(key))?;
        Ok(self
            .canvas
            .patch(patch)
            .expect("it has been painted")
            .seen(key, &BaseChunk::new(self.contents, key)))
    }

    /// Brings patches up to date, in parallel, all or none.
    pub(crate) fn paint(self, patches: &[StackKey]) -> Result<(), CellError> {
        let paintings = self.plan(patches);
        self.contents
            .require(paintings.iter().flat_map(|painting| self.read_by_brushes(&painting.blocks)))?;
        parallel::map(&paintings, |painting| drop(self.run(painting)));
        Ok(())
    }

    /// What it takes to bring patches up to date. Those that an edit has only partly outdated are painted together
    /// with their neighbours.
    pub(crate) fn plan(self, patches: &[StackKey]) -> Vec<Painting> {
        let (mut whole, mut parts) = (Vec::new(), Vec::<Painting>::new());
        for &patch in patches.iter().filter(|patch| self.canvas.patch(**patch).is_none()) {
            let Some(columns) = self.canvas.stale(patch) else {
                whole.push(Painting { patches: vec![patch], blocks: vec![self.canvas.grid.columns(patch)] });
                continue;
            };
            let mut own = Painting { patches: vec![patch], blocks: vec![columns] };
            while let Some(near) =
                (parts.len().saturating_sub(TRIED)..parts.len()).rfind(|&i| parts[i].suits(&own))
            {
                let near = parts.remove(near);
                own.patches.extend(near.patches);
                own.blocks.extend(near.blocks);
            }
            parts.push(own);
        }
        parts.append(&mut whole);
        parts
    }

    /// Carries out a part of a [plan](Self::plan). All that it [reads](Self::read_by_brushes) must be in memory.
    pub(crate) fn run(self, painting: &Painting) -> Vec<&'a Arc<Patch>> {
        let overlays = self.brushes().overlays(&painting.blocks, self.contents).into_iter().map(Arc::new);
        painting
            .patches
            .iter()
            .zip(overlays)
            .map(|(patch, overlay)| self.canvas.finish(*patch, &overlay))
            .collect()
    }

    /// Runs the brushes over each of `areas`, in parallel, and keeps nothing.
    pub(crate) fn evaluate(self, areas: &[Rect]) -> Result<Vec<Overlay>, WorldError> {
        let _span = tracing::debug_span!("evaluate", areas = areas.len()).entered();
        self.contents.require(parallel::map(areas, |&columns| self.read_by_brushes(&[columns])).concat())?;
        Ok(parallel::map(areas, |&columns| self.brushes().overlay(columns, self.contents)))
    }

    /// The base chunks that brushes read to paint `blocks` together; none if nothing is lacking anywhere.
    ///
    /// Brushes and parts of the index that arrive may bring more, so the list is whole only once nothing on it is lacking.
    pub(crate) fn read_by_brushes(self, blocks: &[Rect]) -> Vec<Need> {
        if MapRef::with_tiles()
            .chain([MapRef::Brushes])
            .all(|map| self.contents.map_index(map).lacks_nothing())
        {
            return Vec::new();
        }
        let mut needs = self.in_stacks(&self.brushes().needs_all(blocks));
        needs.extend(blocks.iter().flat_map(|block| self.contents.brushes_in(*block)));
        needs
    }

    /// The chunks of these stacks in every slot, and their regions of objects.
    pub(crate) fn in_stacks(self, stacks: &[StackKey]) -> Vec<Need> {
        in_stacks(self.contents, stacks)
    }

    /// Fails unless all that is in these columns is in memory, and all that brushes read to paint them.
    pub(crate) fn require_columns(self, areas: &[Rect]) -> Result<(), CellError> {
        let chunks = |&columns: &Rect| {
            let stacks = Vec::from_iter(columns.stacks(self.contents.chunk_size()));
            [self.in_stacks(&stacks), self.read_by_brushes(&[columns])].concat()
        };
        self.contents.require(parallel::map(areas, chunks).concat())
    }
}
