//! The entry points, and the order of the steps.

use super::block::{Block, Cells, Masks, SIDE, blocks, index, new_cells, padded_index};
use super::coarsen::Coarsener;
use super::cull::{Rows, transpose};
use super::gather::{Neighbourhood, TilePalette};
use super::merge::Faces;
use super::occlusion::Occluders;
use super::quads::{PackedQuad, Pass, Quad, Quads};
use super::simd::{Instructions, Kernel, Simd};
use super::special::Special;
use super::{MeshError, MeshOptions, Palette};
use std::fmt;
use tilecraft_grid::{Chunk, ChunkSize, KindTable, LocalBox, Tile};

/// Finds the visible faces of a chunk. It holds about 250 kB of working memory, so keep one for each
/// thread; once that and the output have grown, meshing plain cubes allocates nothing.
///
/// A face is hidden only if the cube across it really covers it, and that cube is opaque all round
/// or meets it with the same transparent material. Quads span at most 32 cells.
pub struct Mesher {
    gathered: Box<Cells>,
    tiles: TilePalette,
    stages: Stages,
}

impl Mesher {
    /// A mesher that uses the fastest instructions that this CPU has.
    pub fn new() -> Self {
        Self::with_instructions(Instructions::best())
    }

    /// A mesher that uses the given instructions.
    pub fn with_instructions(instructions: Instructions) -> Self {
        let scratch = Scratch { rows: Rows::new(), special: Special::new(), occluders: Occluders::new() };
        let stages = Stages { instructions, coarsener: Coarsener::new(), scratch };
        Self { gathered: new_cells(), tiles: TilePalette::default(), stages }
    }

    /// Replaces `out` with the faces of a chunk of tiles.
    ///
    /// A tile whose kind is not a cube, or is not in `kinds`, has no faces and hides none.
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
    /// [`mesh`](Self::mesh) and treated as by [`mesh_chunk`](Self::mesh_chunk).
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

struct Scratch {
    rows: Box<Rows>,
    special: Box<Special>,
    occluders: Box<Occluders>,
}

impl Stages {
    /// Adds a block's faces to `out`, unless it has an index that the palette lacks.
    fn mesh(&mut self, block: Block<'_>, palette: &Palette, options: MeshOptions, out: &mut Quads) -> bool {
        let (block, palette) = match options.level {
            0 => (block, palette),
            _ if usize::from(block.cells.iter().fold(0, |a, b| a.max(*b))) >= palette.entries.len() => {
                return false;
            }
            level => self.coarsener.coarsen(block, palette, level),
        };
        self.instructions.run(BlockJob { block, palette, options, scratch: &mut self.scratch, out })
    }
}

struct BlockJob<'a> {
    block: Block<'a>,
    palette: &'a Palette,
    options: MeshOptions,
    scratch: &'a mut Scratch,
    out: &'a mut Quads,
}

impl Kernel for BlockJob<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> bool {
        let Self { block, palette, options, scratch: Scratch { rows, special, occluders }, out } = self;
        let joining = match options.greedy {
            false => Joining::None,
            true if options.shades() || palette.shares_materials => Joining::ByLook,
            true => Joining::ByIndex,
        };
        let highest = match joining {
            Joining::ByIndex => rows.scan::<true>(simd, block),
            _ => rows.scan::<false>(simd, block),
        };
        if highest == 0 || usize::from(highest) >= palette.entries.len() {
            return highest == 0;
        }
        let all_solid = highest <= palette.last_solid;
        if all_solid {
            rows.cull(block, None);
        } else {
            special.classify(simd, block, palette, rows);
            rows.cull(block, Some(&special.see_through));
            special.hide(simd, block, palette, rows);
        }
        if options.shades() {
            occluders.read(rows);
        }
        let shade = options.shades().then_some(&**occluders);

        // Out of its struct, the vector's length can stay in a register.
        let mut quads = std::mem::take(&mut out.passes[Pass::Opaque as usize].packed);
        let Rows {
            visible: [neg_x, pos_x, neg_y, pos_y, neg_z, pos_z], same: [same_x, same_y, same_z], ..
        } = &mut **rows;
        let mut across_x = [[[0; SIDE]; SIDE]; 2];
        if joining != Joining::None {
            transpose(neg_x);
            transpose(pos_x);
        }
        if joining == Joining::ByIndex {
            across_x = [*same_y, *same_z];
            transpose(&mut across_x[0]);
            transpose(&mut across_x[1]);
        }
        let x = Faces::<_, 0> { simd, block, palette, shade, positive: false };
        let y = Faces::<_, 1> { simd, block, palette, shade, positive: false };
        let z = Faces::<_, 2> { simd, block, palette, shade, positive: false };
        joining.emit(x, [neg_x, pos_x], across_x.each_mut(), &mut quads);
        joining.emit(y, [neg_y, pos_y], [same_x, same_z], &mut quads);
        joining.emit(z, [neg_z, pos_z], [same_x, same_y], &mut quads);
        out.passes[Pass::Opaque as usize].packed = quads;

        let is_transparent = |quad: Quad| {
            palette
                .entry(block.cells[index(quad.cell.to_array().map(|v| v as usize))])
                .is_transparent(quad.face)
        };
        out.end_block(block.area.min(), (!all_solid).then_some(is_transparent));
        if !all_solid {
            special.emit_shaped(block, palette, shade, out);
        }
        true
    }
}

/// Which faces are joined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joining {
    None,
    /// Those of equal cells, which the scan has found already.
    ByIndex,
    /// Those of equal material and occlusion, which takes a look at each face.
    ByLook,
}

impl Joining {
    /// Emits the faces on both sides of an axis.
    #[inline(always)]
    fn emit<S: Simd, const AXIS: usize>(
        self,
        faces: Faces<'_, S, AXIS>,
        sides: [&mut Masks; 2],
        [same_u, same_v]: [&mut Masks; 2],
        out: &mut Vec<PackedQuad>,
    ) {
        for (side, visible) in sides.into_iter().enumerate() {
            let faces = Faces { positive: side == 1, ..faces };
            if self == Self::ByLook {
                faces.compare_looks(visible, same_u, same_v);
            }
            match self {
                Self::None => faces.emit_each(visible, out),
                _ => faces.merge(visible, same_u, same_v, out),
            }
        }
    }
}
