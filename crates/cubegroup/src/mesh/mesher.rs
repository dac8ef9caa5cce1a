//! The entry points.

use super::block::{Block, Cells, SIDE, blocks, new_cells, padded_index};
use super::coarsen::Coarsener;
use super::gather::{Neighbourhood, TilePalette, has_smooth, may_have};
use super::kernel::{BlockJob, Scratch};
use super::quads::Quads;
use super::simd::Instructions;
use super::{MeshError, MeshOptions, Palette};
use crate::SmoothMesher;
use std::fmt;
use tilecraft_grid::{Chunk, ChunkSize, KindTable, LocalBox, Tile};

/// Finds the visible faces of a chunk. It holds about 550 kB of working memory, so keep one for each
/// thread; once that and the output have grown, meshing plain cubes allocates nothing.
///
/// A face is hidden only if the cube across it really covers it, and that cube is opaque all round
/// or meets it with the same transparent material. Quads span at most 32 cells.
pub struct Mesher {
    gathered: Box<Cells>,
    tiles: TilePalette,
    stages: Stages,
    smooth: SmoothMesher,
}

impl Mesher {
    /// A mesher that uses the fastest instructions that this CPU has.
    pub fn new() -> Self {
        Self::with_instructions(Instructions::best())
    }

    /// A mesher that uses the given instructions.
    pub fn with_instructions(instructions: Instructions) -> Self {
        let scratch = Scratch::new();
        let stages = Stages { instructions, coarsener: Coarsener::new(), scratch };
        Self {
            gathered: new_cells(),
            tiles: TilePalette::default(),
            stages,
            smooth: SmoothMesher::with_instructions(instructions),
        }
    }

    /// Replaces `out` with the faces of a chunk of tiles.
    ///
    /// Smooth tiles make a [surface](Quads::smooth). Any other tile that is not a cube, or whose kind is not in `kinds`,
    /// has no faces and hides none.
    pub fn mesh_chunk<C: Chunk<Value = Tile>>(
        &mut self,
        chunks: &Neighbourhood<'_, C>,
        kinds: &KindTable,
        options: MeshOptions,
        out: &mut Quads,
    ) {
        let _span = tracing::debug_span!("mesh").entered();
        out.clear();
        let Some(centre) = chunks.centre().filter(|chunk| !chunk.is_empty()) else { return };
        if has_smooth(centre, kinds) {
            self.smooth.mesh_chunk(
                chunks,
                kinds,
                options.level,
                out.passes.each_mut().map(|pass| &mut pass.smooth),
            );
            if !may_have(centre, |tile| kinds.get(tile.kind()).is_some_and(|kind| kind.cube().is_some())) {
                return;
            }
        }
        let whole = centre.size().local_box();
        let is_one_block = whole.size().iter().all(|cells| *cells as usize <= SIDE);
        let filled = if is_one_block { whole } else { centre.bounds().unwrap_or(whole) };
        for area in blocks(filled, whole.max()) {
            self.gathered.fill(0);
            self.tiles.clear();
            self.tiles.put_solid_first(centre, kinds);
            chunks.read(area, options.shades(), &mut self.gathered, |tile| self.tiles.index(*tile, kinds));
            self.stages.mesh(Block { cells: &self.gathered, area }, &self.tiles.palette, options, out);
        }
    }

    /// Replaces `out` with the faces of a chunk of tiles in a slice, laid out as for
    /// [`mesh`](Self::mesh) and treated as by [`mesh_chunk`](Self::mesh_chunk), but for the smooth ones.
    ///
    /// # Errors
    /// If the slice has the wrong length.
    pub fn mesh_tiles(
        &mut self,
        tiles: &[Option<Tile>],
        size: ChunkSize,
        kinds: &KindTable,
        options: MeshOptions,
        out: &mut Quads,
    ) -> Result<(), MeshError> {
        let _span = tracing::debug_span!("mesh").entered();
        out.clear();
        check_length(tiles.len(), size)?;
        for area in blocks(size.local_box(), size.local_box().max()) {
            self.tiles.clear();
            let mut last = (None, 0);
            copy_block(tiles, size, area, &mut self.gathered, |tile| {
                if tile != last.0 {
                    last = (tile, tile.map_or(0, |tile| self.tiles.index(tile, kinds)));
                }
                last.1
            });
            self.stages.mesh(Block { cells: &self.gathered, area }, &self.tiles.palette, options, out);
        }
        Ok(())
    }

    /// Replaces `out` with the faces of a chunk of palette indices in a slice.
    ///
    /// The slice has a border of one cell all round, which hides faces and has none of its own. X
    /// runs fastest, then z, then y. A chunk of 32³ is read in place; others are copied in parts.
    ///
    /// ```
    /// use tilecraft_cubegroup::{MeshOptions, Mesher, Palette, Quads};
    /// use tilecraft_grid::{ChunkSize, Cube, MaterialId};
    ///
    /// let mut palette = Palette::new();
    /// let stone = palette.push(&Cube::solid(MaterialId(0)), |_| false)?;
    /// let mut cells = [0; 6 * 6 * 6];
    /// cells[(6 + 1) * 6 + 1..][..4].fill(stone);
    ///
    /// let (size, mut quads) = (ChunkSize::new(4, 4, 4)?, Quads::new());
    /// Mesher::new().mesh(&cells, size, &palette, MeshOptions::CULLED, &mut quads)?;
    /// assert_eq!(quads.len(), 4 * 4 + 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the slice has the wrong length or an index that the palette lacks. `out` is then empty.
    pub fn mesh(
        &mut self,
        cells: &[u16],
        size: ChunkSize,
        palette: &Palette,
        options: MeshOptions,
        out: &mut Quads,
    ) -> Result<(), MeshError> {
        let _span = tracing::debug_span!("mesh").entered();
        out.clear();
        check_length(cells.len(), size)?;
        let in_place = <&Cells>::try_from(cells).ok().filter(|_| size.to_array() == [SIDE as u32; 3]);
        for area in blocks(size.local_box(), size.local_box().max()) {
            if in_place.is_none() {
                copy_block(cells, size, area, &mut self.gathered, |index| index);
            }
            let block = Block { cells: in_place.unwrap_or(&self.gathered), area };
            if !self.stages.mesh(block, palette, options, out) {
                out.clear();
                let at =
                    cells.iter().position(|index| usize::from(*index) >= palette.entries.len()).unwrap_or(0);
                return Err(MeshError::UnknownIndex { at, index: cells[at] });
            }
        }
        Ok(())
    }
}

impl Default for Mesher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Mesher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesher").field("instructions", &self.stages.instructions).finish_non_exhaustive()
    }
}

fn check_length(found: usize, size: ChunkSize) -> Result<(), MeshError> {
    let expected = size.to_array().into_iter().map(|cells| u64::from(cells) + 2).product();
    if found as u64 == expected { Ok(()) } else { Err(MeshError::WrongLength { size, expected, found }) }
}

/// Copies `area` and its border out of a padded chunk.
fn copy_block<T: Copy>(
    from: &[T],
    size: ChunkSize,
    area: LocalBox,
    to: &mut Cells,
    mut convert: impl FnMut(T) -> u16,
) {
    let [x, y, z] = area.min().to_array().map(|v| v as usize);
    let [width, height, depth] = area.size().map(|v| v as usize + 2);
    to.fill(0);
    for (dy, dz) in (0..height).flat_map(|dy| (0..depth).map(move |dz| (dy, dz))) {
        let start = ((y + dy) * (size.z() as usize + 2) + z + dz) * (size.x() as usize + 2) + x;
        for (to, from) in to[padded_index([0, dy, dz])..][..width].iter_mut().zip(&from[start..][..width]) {
            *to = convert(*from);
        }
    }
}

/// The steps after gathering.
struct Stages {
    instructions: Instructions,
    coarsener: Coarsener,
    scratch: Scratch,
}

impl Stages {
    /// Adds a block's faces to `out`, unless it has an index that the palette lacks.
    fn mesh(&mut self, block: Block<'_>, palette: &Palette, options: MeshOptions, out: &mut Quads) -> bool {
        let (block, palette) = match options.level {
            0 => (block, palette),
            _ if !block.fits(palette) => return false,
            level => self.coarsener.coarsen(block, palette, level),
        };
        self.instructions.run(BlockJob { block, palette, options, scratch: &mut self.scratch, out })
    }
}
