//! A coarser copy of a world, for a picture of more than fits in memory.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads};
use tilecraft::grid::{Chunk, Collision, Fill, KindTable, Map};
use tilecraft::{
    CellBox, CellPos, ChunkKey, ChunkSize, ComposedChunk, Fragment, Slot, Tile, Transaction, View, World,
    WorldError,
};

/// What a scene takes for each quad and each instance, hierarchies included.
const QUAD_BYTES: usize = 200;
const INSTANCE_BYTES: usize = 400;
/// Of the slots that show from afar, the later ones lie on top.
const SHOWN: [Slot; 5] = [Slot::Floor, Slot::Body, Slot::WallX, Slot::WallZ, Slot::Prop];

/// A world in which each cell stands for a cube of another's cells, and shows the topmost of their tiles.
/// Its cells are that much larger, so a [`Camera`](crate::Camera) sees the same in both.
#[derive(Debug)]
#[non_exhaustive]
pub struct Overview {
    /// It has only cubes and smooth ground: a model becomes a cube of its colour.
    pub world: World,
    /// How many of the original's cells lie along the side of one of these.
    pub factor: u32,
}

impl Overview {
    /// An overview of `area`, if a [`Scene`](crate::Scene) of it would take more than about `bytes`, and just
    /// coarse enough not to. This goes through the area once to find out, and once more to make it.
    ///
    /// # Errors
    /// If a chunk cannot be loaded.
    pub fn if_needed_blocking(
        world: &mut World,
        area: CellBox,
        bytes: usize,
        progress: impl Fn(u64, u64),
    ) -> Result<Option<Self>, WorldError> {
        Self::if_needed(world, area, bytes, &progress)
    }

    fn if_needed(
        world: &mut World,
        area: CellBox,
        bytes: usize,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Option<Self>, WorldError> {
        let (size, mut needed) = (world.chunk_size(), 0);
        world.scan_chunks_blocking(
            area,
            View::Composed,
            |done, total| progress(done, 2 * total),
            |world, chunks| {
                let cost = |tools: &mut _, (key, chunk): &(ChunkKey, ComposedChunk)| {
                    size.clip(*key, area).map_or(0, |part| cost(&chunk.cut_to(part), world.kinds(), tools))
                };
                needed += chunks.par_iter().map_init(Default::default, cost).sum::<usize>();
                Ok::<_, WorldError>(())
            },
        )?;
        if needed <= bytes {
            return Ok(None);
        }
        // Surfaces shrink with the square, but coarse ground has fewer level parts to join.
        let factor = ((needed as f64 / bytes.max(1) as f64).powf(0.6).ceil() as u32).clamp(2, 1 << 12);
        Self::of_blocking(world, area, factor, |done, total| progress(total + done, 2 * total)).map(Some)
    }

    fn of_blocking(
        world: &mut World,
        area: CellBox,
        factor: u32,
        progress: impl Fn(u64, u64),
    ) -> Result<Self, WorldError> {
        let (size, settings) = (world.chunk_size(), world.settings().clone());
        let settings = settings
            .with_chunk_size(ChunkSize::DEFAULT)
            .with_cell_size(world.cell_size().map(|side| side * factor as f32));
        let mut coarse = Fragment::new(ChunkSize::DEFAULT);
        coarse.kinds = world.kinds().clone();
        let mut cubes = FxHashMap::default();
        world.scan_chunks_blocking(area, View::Composed, progress, |world, chunks| {
            for group in chunks.chunks(64) {
                let tops = group
                    .par_iter()
                    .map(|(key, chunk)| topmost(chunk, world.kinds(), (size, *key), area, factor));
                for (cell, tile) in tops.collect::<Vec<_>>().into_iter().flatten() {
                    let cube = match cubes.get(&tile) {
                        Some(cube) => *cube,
                        None if world.kinds()[tile.kind()].is_voxel() => tile,
                        None => {
                            let [red, green, blue, _] = world.colour(tile);
                            *cubes.entry(tile).or_insert(coarse.colour_tile([red, green, blue])?)
                        }
                    };
                    Map::set(&mut coarse.cells, cell, cube);
                }
            }
            Ok::<_, WorldError>(())
        })?;
        let mut world = World::with_settings(settings, world.tileset().clone())?;
        world.apply(&Transaction::new().paste(coarse, [0; 3]))?;
        Ok(Self { world, factor })
    }
}

/// About how many bytes a chunk takes in a scene.
fn cost(chunk: &ComposedChunk, kinds: &KindTable, (mesher, quads): &mut (Mesher, Quads)) -> usize {
    quads.clear();
    // Standing in for its own neighbours, a chunk hides about as many border faces as they do.
    if let Some(Ok(chunks)) = chunk
        .slot(Slot::Body)
        .map(|body| Neighbourhood::new(&**body, |[_, y, _]| (y == 0).then_some(&**body)))
    {
        mesher.mesh_chunk(&chunks, kinds, MeshOptions::GREEDY, quads);
    }
    let cells: usize = Slot::ALL
        .into_iter()
        .filter_map(|slot| chunk.slot(slot))
        .map(|tiles| size_of_val(&**tiles) + tiles.heap_bytes())
        .sum();
    // Smooth faces are never joined, so those that the chunks above and below would hide are many.
    let height = chunk.slot(Slot::Body).map_or(0.0, |body| body.size().y() as f32);
    let is_lid = |corners: &[[f32; 3]; 3]| corners.iter().all(|[_, y, _]| *y < 0.01 || *y > height - 0.01);
    let lids = quads.smooth(Pass::Opaque).corners().filter(is_lid).count() / 2;
    cells + (quads.len() - lids) * QUAD_BYTES + chunk.batches(kinds).len() * INSTANCE_BYTES
}

/// The topmost tile of a chunk in each coarse cell. What one walks through, such as a flower, is too small to count.
fn topmost(
    chunk: &ComposedChunk,
    kinds: &KindTable,
    (size, key): (ChunkSize, ChunkKey),
    area: CellBox,
    factor: u32,
) -> Vec<(CellPos, Tile)> {
    let Some(part) = size.clip(key, area) else { return Vec::new() };
    let coarse = |local| {
        size.join(key, local).map(|cell| CellPos::from(cell.to_array().map(|v| v.div_euclid(factor as i32))))
    };
    let mut tops: FxHashMap<CellPos, (i64, Tile)> = FxHashMap::default();
    for tiles in SHOWN.into_iter().filter_map(|slot| chunk.slot(slot)) {
        tiles.for_each_span(part, |span, &tile| {
            let kind = &kinds[tile.kind()];
            let cells = coarse(span.min())
                .zip(coarse(span.max()))
                .filter(|_| kind.is_voxel() || kind.collision != Collision::None);
            for cell in cells.into_iter().flat_map(|(min, max)| CellBox::new(min, max).iter()) {
                let y = (size.origin(key)[1] + i64::from(span.max().y))
                    .min((i64::from(cell.y) + 1) * i64::from(factor) - 1);
                let top = tops.entry(cell).or_insert((y, tile));
                if y >= top.0 {
                    *top = (y, tile);
                }
            }
        });
    }
    let shown = |(cell, (y, tile)): (CellPos, (i64, Tile))| {
        let steps =
            y.rem_euclid(factor.into()) as u32 * u32::from(Fill::STEPS) + u32::from(tile.fill().steps());
        let is_smooth = kinds[tile.kind()].is_smooth();
        (cell, if is_smooth { tile.with_fill(Fill::new((steps / factor) as u8)) } else { tile })
    };
    tops.into_iter().map(shown).collect()
}
