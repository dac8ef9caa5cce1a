//! What a stream gives of one chunk.

use crate::memory::Keep;
use crate::{TcCell, TcMesh, TcObject, TcPoint, TcSlot, TcTile};
use tilecraft::morsels::Snapshot;
use tilecraft_arrays::{Chunk, Instances, Mover, Palette, Solids};

/// One model in many places: tiles, loose instances or the micro-tiles of blocks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcBatch {
    /// Within one chunk or mover, the matrices of this model are the same for as long as this is. It is never 0.
    pub revision: u64,
    /// 16 floats for each instance, or 12 with `matrix_rows`. None mirrors, since a mirror image is a model of its own.
    pub matrices: *const f32,
    /// How many floats those are.
    pub float_count: usize,
    /// In a far chunk, for each instance the level distance from the viewer at which it should have shrunk or faded away, so
    /// that it does not pop. Null if none has such a limit.
    pub ranges: *const f32,
    /// How many instances there are: at least one.
    pub count: usize,
    /// For `tc_world_model`. No other batch of this chunk or mover has it.
    pub model: TcTile,
}

impl TcBatch {
    fn new(keep: &mut Keep, own: Instances) -> Self {
        let (matrices, float_count) = keep.array(own.matrices);
        let ranges = keep.array(own.ranges).0;
        Self {
            revision: own.revision,
            matrices,
            float_count,
            ranges,
            count: own.count,
            model: own.model.to_bits(),
        }
    }
}

/// The colliders of one body.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcSolids {
    /// Merged cubes, walls and floors. Each is six floats: its low corner and its high one.
    pub boxes: *const f32,
    /// How many boxes.
    pub box_count: usize,
    /// Ramps, stairs and the halves of turned boxes. Each is the convex hull of six corners, in 18 floats.
    pub wedges: *const f32,
    /// How many wedges.
    pub wedge_count: usize,
    /// One mesh of smooth ground, curves, and models that collide by their triangles. Each vertex is three floats.
    pub positions: *const f32,
    /// How many vertices.
    pub vertex_count: usize,
    /// Three for each of its triangles, wound as those that are drawn.
    pub indices: *const u32,
    /// How many those are.
    pub index_count: usize,
}

impl TcSolids {
    fn new(keep: &mut Keep, own: Solids) -> Self {
        let ((boxes, box_count), (wedges, wedge_count)) = (keep.array(own.boxes), keep.array(own.wedges));
        let (positions, vertex_count) = keep.array(own.positions);
        let (indices, index_count) = keep.array(own.triangles.into_flattened());
        let (boxes, wedges, positions) = (boxes.cast(), wedges.cast(), positions.cast());
        Self { boxes, box_count, wedges, wedge_count, positions, vertex_count, indices, index_count }
    }
}

/// A tile that the game moves, such as a lift or a secret wall, for a node and a body of its own.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcMover {
    /// Where it is stored.
    pub cell: TcCell,
    /// Where in that cell.
    pub slot: TcSlot,
    /// What it is.
    pub tile: TcTile,
    /// The middle of its cell's floor, from the chunk's origin. Its batches and solids are measured from here.
    pub position: [f32; 3],
    /// Its model or its micro-tiles.
    pub batches: *const TcBatch,
    /// How many.
    pub batch_count: usize,
    /// What is solid of it.
    pub solids: TcSolids,
}

impl TcMover {
    fn new(keep: &mut Keep, Mover { at, position, instances, solids, .. }: Mover) -> Self {
        let ((batches, batch_count), solids) =
            (keep.list(instances, TcBatch::new), TcSolids::new(keep, solids));
        let (cell, slot, tile) = (at.cell.into(), at.slot.index() as TcSlot, at.tile.to_bits());
        Self { cell, slot, tile, position, batches, batch_count, solids }
    }
}

/// All that an engine needs of one chunk.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcChunk {
    /// Where its node goes, unturned and unscaled. Its meshes, batches, movers and solids are measured from here.
    pub origin: TcPoint,
    /// Its level of detail; 0 is the finest.
    pub level: u32,
    /// Its cubes, smooth ground, water and curves.
    pub meshes: *const TcMesh,
    /// How many.
    pub mesh_count: usize,
    /// Its other tiles that stay where they are, and its loose instances.
    pub batches: *const TcBatch,
    /// How many.
    pub batch_count: usize,
    /// Its tiles that the game moves.
    pub movers: *const TcMover,
    /// How many.
    pub mover_count: usize,
    /// What is solid in it, apart from the movers.
    pub solids: TcSolids,
    /// Its placed objects, in order of id. They are not measured from `origin`.
    pub objects: *const TcObject,
    /// How many.
    pub object_count: usize,
}

impl TcChunk {
    pub(crate) fn new(keep: &mut Keep, palette: &mut Palette, all: &Snapshot, chunk: Chunk) -> Self {
        let (meshes, mesh_count) = TcMesh::list(keep, palette, chunk.meshes);
        let (batches, batch_count) = keep.list(chunk.instances, TcBatch::new);
        let (movers, mover_count) = keep.list(chunk.movers, TcMover::new);
        let (objects, object_count) = keep.list(chunk.objects, |keep, own| {
            TcObject::new(keep, all, own.id, &own.object, Some(own.transform))
        });
        Self {
            origin: chunk.origin.into(),
            level: chunk.level.into(),
            meshes,
            mesh_count,
            batches,
            batch_count,
            movers,
            mover_count,
            solids: TcSolids::new(keep, chunk.solids),
            objects,
            object_count,
        }
    }
}
