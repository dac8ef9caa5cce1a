//! Partly full cells to a smooth surface.
//!
//! The surface has the faces that the cells more than half full would have as cubes, with each corner moved to where
//! the eight cells around it say that the ground is. A block of up to 32³ cells goes through these steps:
//!
//! 1. `rows` turns it into masks.
//! 2. `vertex` places the corners that lie on the surface.
//! 3. `faces` joins them, and carries water up to its banks.
//! 4. `simplify` gathers corners, for a lower level of detail.

mod cell;
mod faces;
mod rows;
mod simplify;
mod tiles;
mod vertex;

pub use cell::SmoothCell;

use crate::mesh::{Instructions, Kernel, MeshError, MeshOptions, Simd, blocks};
use rows::{Cells, Rows};
use simplify::Simplifier;
use std::fmt;
use tilecraft_grid::{ChunkSize, MaterialId};
use tiles::Gatherer;
use vertex::Batch;

/// The longest side of a block.
const SIDE: usize = 32;

/// By the numbers that cells have for them.
type Materials = [MaterialId; SmoothCell::MATERIALS as usize];

/// Triangles that share their vertices, in cells from the chunk's low corner. Front faces are anticlockwise.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SmoothMesh {
    /// For each vertex.
    pub positions: Vec<[f32; 3]>,
    /// For each vertex, of length 1.
    pub normals: Vec<[f32; 3]>,
    /// The vertices of each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle.
    pub materials: Vec<MaterialId>,
}

/// The mesher makes no NaN.
impl Eq for SmoothMesh {}

impl SmoothMesh {
    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// Removes everything and keeps the memory.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.triangles.clear();
        self.materials.clear();
    }

    /// The corners of each triangle.
    pub fn corners(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.triangles.iter().map(|corners| corners.map(|index| self.positions[index as usize]))
    }
}

/// Makes a smooth surface of partly full cells, caves and overhangs included. Keep one for each thread.
///
/// [`Mesher::mesh_chunk`](crate::Mesher::mesh_chunk) does this for the smooth tiles of a chunk.
///
/// ```
/// use tilecraft_cubegroup::{SmoothCell, SmoothMesh, SmoothMesher};
/// use tilecraft_grid::{ChunkSize, Fill};
///
/// // Ground that is 1.2 cells high, in a chunk of 4³ cells with its border.
/// let layer = |y| match y {
///     0..3 => SmoothCell::new(0, Fill::FULL),
///     3 => SmoothCell::new(0, Fill::new(3)),
///     _ => SmoothCell::EMPTY,
/// };
/// let cells = Vec::from_iter((0..8).flat_map(|y| [layer(y); 6 * 6]));
/// let mut mesh = SmoothMesh::default();
/// SmoothMesher::new().mesh(&cells, ChunkSize::new(4, 4, 4)?, 0, &mut mesh)?;
/// assert_eq!(mesh.triangles.len(), 2 * 4 * 4);
/// assert!(mesh.positions.iter().all(|[_, y, _]| (y - 1.2).abs() < 1e-6));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SmoothMesher {
    gatherer: Gatherer,
    stages: Stages,
}

impl SmoothMesher {
    /// How many cells around a chunk decide its surface, along x, y and z.
    pub const BORDER: [u32; 3] = [1, 2, 1];

    /// A mesher that uses the fastest instructions that this CPU has.
    pub fn new() -> Self {
        Self::with_instructions(Instructions::best())
    }

    /// A mesher that uses the given instructions.
    pub fn with_instructions(instructions: Instructions) -> Self {
        Self { gatherer: Gatherer::default(), stages: Stages { instructions, scratch: Box::default() } }
    }

    /// Replaces `out` with the surface of a chunk in a slice. The slice has a [border](Self::BORDER) on each side. X runs
    /// fastest, then z, then y.
    ///
    /// At a `level` above 0, the vertices in each group of 2ⁿ cells become one. Those on the chunk's sides stay, so any
    /// mix of levels is free of cracks.
    ///
    /// # Errors
    /// If the slice has the wrong length.
    pub fn mesh(
        &mut self,
        cells: &[SmoothCell],
        size: ChunkSize,
        level: u8,
        out: &mut SmoothMesh,
    ) -> Result<(), MeshError> {
        out.clear();
        let [width, height, depth] =
            std::array::from_fn(|i| (size.to_array()[i] + 2 * Self::BORDER[i]) as usize);
        let expected = width as u64 * height as u64 * depth as u64;
        if cells.len() as u64 != expected {
            return Err(MeshError::WrongLength { size, expected, found: cells.len() });
        }
        for area in blocks(size.local_box(), size.local_box().max()) {
            let [x, y, z] = area.min().to_array().map(|v| v as usize);
            let block =
                Cells { all: &cells[(y * depth + z) * width + x..], row: width, layer: width * depth, area };
            self.stages.mesh(block, &std::array::from_fn(|number| MaterialId(number as u32)), level, out);
        }
        Ok(())
    }
}

impl Default for SmoothMesher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for SmoothMesher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SmoothMesher").finish_non_exhaustive()
    }
}

struct Stages {
    instructions: Instructions,
    scratch: Box<Scratch>,
}

#[derive(Default)]
struct Scratch {
    rows: Rows,
    batch: Batch,
    /// By its place in the block, the number of each corner among the block's vertices.
    numbers: Vec<u16>,
    simplifier: Simplifier,
}

/// Adds the surface of a block at full detail.
struct Job<'a> {
    cells: Cells<'a>,
    materials: &'a Materials,
    scratch: &'a mut Scratch,
    out: &'a mut SmoothMesh,
}

impl Kernel for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { cells, materials, scratch: Scratch { rows, batch, numbers, .. }, out } = self;
        let first = out.positions.len();
        numbers.resize(corner_index([SIDE; 3]) + 1, 0);
        rows.read(simd, cells);
        batch.place(cells, rows, numbers, out);
        if out.positions.len() > first {
            faces::join(cells, rows, (numbers, first), materials, out);
        }
    }
}

impl Stages {
    /// Adds the surface of a block to `out`.
    fn mesh(&mut self, cells: Cells<'_>, materials: &Materials, level: u8, out: &mut SmoothMesh) {
        let (first, scratch) = ([out.positions.len(), out.triangles.len()], &mut *self.scratch);
        self.instructions.run(Job { cells, materials, scratch, out });
        if level > 0 && out.positions.len() > first[0] {
            scratch.simplifier.simplify(cells, &scratch.rows, level.min(MeshOptions::MAX_LEVEL), first, out);
        }
    }
}

/// The place of a corner among those of a block.
#[inline(always)]
const fn corner_index([x, y, z]: [usize; 3]) -> usize {
    (y * (SIDE + 1) + z) * (SIDE + 1) + x
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
