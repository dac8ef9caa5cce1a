//! MagicaVoxel `.vox` scenes.
//!
//! A scene is read as MagicaVoxel shows its first frame: nested transforms and mirrors are applied,
//! and hidden nodes and layers are left out. Its `(x, y, z)`, with z up, becomes `(x, z, -1 - y)`,
//! which turns it without mirroring. [`write_blocking`] does the reverse.
//!
//! ```
//! use tilecraft::{CellBox, World, script};
//! use tilecraft_formats::vox;
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 3,1,2 stone")?;
//! let mut file = Vec::new();
//! vox::write_blocking(&mut world, CellBox::EVERYWHERE, &mut file, |_, _| {})?;
//!
//! let scene = vox::read(&file, world.chunk_size(), |_, _| {})?;
//! assert_eq!(scene.cells.bounds(), Some(CellBox::new([0, 0, 0], [3, 1, 2])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod export;
mod graph;
mod material;
mod model;
mod palette;
mod parse;
mod reduce;
mod section;

pub use export::{ExportError, Exported, write_blocking, write_from_blocking};

use crate::ImportError;
use crate::import::{Input, MAX_CHUNKS, Output};
use graph::{Instance, Placed};
use std::collections::BTreeMap;
use std::io::Cursor;
use thiserror::Error;
use tilecraft::grid::{ChunkSize, Cube, Kind, Look, Map, Material, Tile};

/// The most voxels along a side of a model.
const MODEL_SIDE: u32 = 256;
/// The colour index of no voxel.
const EMPTY: u8 = 0;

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
        offset: u64,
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
    /// For each colour index, 255 unless it is glass. MagicaVoxel pays no heed to the palette's alpha.
    pub opacity: [u8; 256],
    /// What the file holds that the cells do not show.
    pub notes: Vec<String>,
}

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"VOX ")
}

/// Reads a whole scene as colour indices. `progress` hears how many voxels have been placed, and of
/// how many.
///
/// # Errors
/// If the file is cut short or malformed, its scene graph has a cycle, or it is over one of the limits
/// in `docs/formats.md`.
pub fn read(
    bytes: &[u8],
    chunk_size: ChunkSize,
    mut progress: impl FnMut(u64, u64),
) -> Result<Scene, ImportError> {
    let mut input = Cursor::new(bytes);
    let file = parse::parse(&mut input)?;
    let Placed { instances, notes } = place(&file, chunk_size)?;
    let total = instances.iter().map(|instance| instance.model.count).sum();
    let (mut cells, mut done) = (Map::new(chunk_size), 0);
    for instance in instances {
        instance.model.voxels(&mut input, |voxels| {
            cells.extend(
                voxels
                    .iter()
                    .filter(|voxel| voxel[3] != EMPTY)
                    .map(|&[x, y, z, colour]| (instance.cell([x, y, z]), colour)),
            );
            done += voxels.len() as u64;
            progress(done, total);
        })?;
    }
    Ok(Scene { cells, palette: file.palette, opacity: file.materials.map(|own| own.opacity), notes })
}

/// The visible models, if they are not scattered over too many chunks, and all that is left out.
fn place(file: &parse::File, size: ChunkSize) -> Result<Placed<'_>, ImportError> {
    let mut placed = graph::place(file)?;
    let chunks = |instance: &Instance<'_>| {
        Some(size.count_keys_in(instance.bounds()?).min(instance.model.count.into()))
    };
    if placed.instances.iter().filter_map(chunks).sum::<u128>() > MAX_CHUNKS.into() {
        return Err(ImportError::TooManyChunks);
    }
    let used = placed.instances.iter().fold([0; 4], |used: [u64; 4], instance| {
        std::array::from_fn(|word| used[word] | instance.model.colours[word])
    });
    let used = || (0..256).filter(|colour| used[colour / 64] >> (colour % 64) & 1 == 1);
    let special = used().filter(|&colour| file.materials[colour].is_special).count();
    let is_clear =
        |&colour: &usize| file.palette[colour][3] < u8::MAX && file.materials[colour].opacity == u8::MAX;
    let clear = used().filter(|&colour| colour != usize::from(EMPTY)).filter(is_clear).count();
    placed.notes.extend(file.notes.iter().cloned());
    let has_empty = used().next() == Some(EMPTY.into());
    placed.notes.extend(has_empty.then(|| "voxels of colour 0 are empty, as in MagicaVoxel".to_owned()));
    for (count, what) in [
        (special as u64, "colour(s) lost their material settings, such as metal or glow"),
        (clear as u64, "colour(s) are see-through only in the palette, and are opaque as in MagicaVoxel"),
        (file.named_nodes, "object name(s) are left out"),
    ] {
        placed.notes.extend((count > 0).then(|| format!("{count} {what}")));
    }
    Ok(placed)
}

/// A see-through cube, of a kind named `rgba.rrggbbaa`.
fn glass_tile(colour: [u8; 4], out: &mut Output<'_>) -> Result<Tile, ImportError> {
    let (name, kinds) = (format!("rgba.{:08x}", u32::from_be_bytes(colour)), out.kinds_mut());
    let cube = Cube::solid(kinds.set_material(Material::new(&name, colour))?);
    Ok(Tile::new(kinds.set(Kind::new(name, Look::Cube(cube)))?))
}

/// Places the scene a block of space at a time, so that every chunk is finished when it is handed over,
/// however the models overlap.
pub(crate) fn import(input: &mut dyn Input, out: &mut Output<'_>) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_vox").entered();
    let (file, size) = (parse::parse(input)?, out.chunk_size());
    let Placed { instances, notes } = place(&file, size)?;
    out.notes.extend(notes);
    let mut tiles = Vec::new();
    for ([red, green, blue, _], material) in file.palette.into_iter().zip(file.materials) {
        tiles.push(match material.opacity {
            u8::MAX => out.piece.colour_tile([red, green, blue])?,
            opacity => glass_tile([red, green, blue, opacity], out)?,
        });
    }
    let sides = size.to_array().map(|side| MODEL_SIDE.next_multiple_of(side) as i32);
    let block_of = |cell: tilecraft::CellPos| [2, 1, 0].map(|a| cell.to_array()[a].div_euclid(sides[a]));
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for instance in &instances {
        let Some(bounds) = instance.bounds() else { continue };
        for block in tilecraft::CellBox::new(block_of(bounds.min()), block_of(bounds.max())).iter() {
            blocks.entry(block.to_array()).or_default().push(instance);
        }
    }
    let total = blocks.len() as u64;
    for (done, (block, instances)) in (1..).zip(blocks) {
        let low = [0, 1, 2].map(|a| i64::from(block[2 - a]) * i64::from(sides[a]));
        let mut writes = 0;
        for instance in instances {
            instance.model.voxels(input, |voxels| {
                for &[x, y, z, colour] in voxels {
                    let cell = instance.cell([x, y, z]);
                    let inside =
                        |a: usize| (i64::from(cell.to_array()[a]) - low[a]).cast_unsigned() < sides[a] as u64;
                    if colour != EMPTY && inside(0) && inside(1) && inside(2) {
                        out.piece.cells.set(cell, tiles[usize::from(colour)]);
                        writes += 1;
                    }
                }
            })?;
        }
        out.wrote(writes)?;
        out.progress(done, total);
    }
    Ok(())
}
