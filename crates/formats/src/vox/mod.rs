//! MagicaVoxel `.vox` scenes.
//!
//! A scene is read as MagicaVoxel shows its first frame: nested transforms and mirrors are applied,
//! and hidden nodes and layers are left out. Its `(x, y, z)`, with z up, becomes `(x, z, -1 - y)`,
//! which turns it without mirroring.

mod graph;
mod palette;
mod parse;

use thiserror::Error;
use tilecraft::grid::{ChunkSize, Map, PackedChunk};
use tilecraft::{Fragment, WorldError};

/// Why a `.vox` file was refused.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum VoxError {
    /// It does not begin with `VOX `.
    #[error("not a MagicaVoxel file: it does not begin with `VOX ` (SLAB6 uses the same extension)")]
    NotVox,
    /// A section cannot be read.
    #[error("section `{section}` at byte {offset}: {problem}")]
    Section {
        /// Its four-letter name.
        section: String,
        /// Where it begins.
        offset: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The scene graph cannot be followed.
    #[error("scene node {node}: {problem}")]
    Node {
        /// Its id.
        node: i32,
        /// What is wrong with it.
        problem: String,
    },
}

/// The visible voxels of a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The colour index of each cell, with y up.
    pub cells: Map<u8>,
    /// Red, green, blue and alpha for each colour index.
    pub palette: [[u8; 4]; 256],
    /// What the file holds that the cells do not show.
    pub notes: Vec<String>,
}

impl Scene {
    /// Its cells as cubes, with a kind for each colour.
    ///
    /// # Errors
    /// Never, for a scene as [`read`] made it.
    pub fn to_fragment(&self) -> Result<Fragment, WorldError> {
        let mut fragment = Fragment::new(self.cells.chunk_size());
        let mut tiles = Vec::new();
        for [red, green, blue, _] in self.palette {
            tiles.push(fragment.colour_tile([red, green, blue])?);
        }
        for (key, chunk) in self.cells.chunks() {
            fragment.cells.insert_chunk(
                key,
                PackedChunk::clone(chunk).map_values(|&colour| tiles[usize::from(colour)]),
            )?;
        }
        Ok(fragment)
    }
}

/// Whether `bytes` begin as a MagicaVoxel file does.
pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"VOX ")
}

/// Reads a scene. `progress` hears how many voxels have been placed, and of how many.
///
/// # Errors
/// If the file is cut short or malformed, or its scene graph has a cycle, is more than 256 nodes deep,
/// or places more than a million nodes or two billion voxels.
pub fn read(
    bytes: &[u8],
    chunk_size: ChunkSize,
    mut progress: impl FnMut(u64, u64),
) -> Result<Scene, VoxError> {
    let _span = tracing::debug_span!("read_vox").entered();
    let file = parse::parse(bytes)?;
    let graph::Placed { mut instances, notes } = graph::place(&file)?;
    // Where models overlap, version 150 shows the later one and version 200 the earlier.
    if file.version >= 200 {
        instances.reverse();
    }
    let total = instances.iter().map(|instance| instance.model.voxels.len() as u64).sum();
    let (mut cells, mut done) = (Map::new(chunk_size), 0);
    for instance in instances {
        for voxels in instance.model.voxels.chunks(1 << 16) {
            cells.extend(voxels.iter().map(|&[x, y, z, colour]| (instance.cell([x, y, z]), colour)));
            done += voxels.len() as u64;
            progress(done, total);
        }
    }
    Ok(Scene { cells, palette: file.palette, notes })
}
