//! Ground of any size.

use crate::noise::noise;
use std::ops::RangeInclusive;
use tilecraft_brush::far::{Sample, Top};
use tilecraft_brush::{BrushEdit, BrushError, Column, Rect, Shape};
use tilecraft_grid::{ChunkKey, ChunkSize, Slot, Tile};
use tilecraft_world::{Generator, GeneratorId, TileChunk, World, WorldError};

pub(super) const LOWEST: i32 = 38;
pub(super) const HIGHEST: i32 = 94;
pub(super) const WATER_LEVEL: i32 = 54;
/// A little under the mean number of cells in a column.
const CELLS_PER_COLUMN: u64 = 64;
/// Woods and roads repeat after this many columns, and are laid up to this far.
const PLOT: i32 = 512;
const LAID: i32 = 16 * PLOT;

/// The tiles of hills: stone, dirt, grass, sand and water.
#[derive(Clone, Debug)]
pub(super) struct Ground(Vec<Tile>);

impl Ground {
    pub(super) fn new(world: &World) -> Result<Self, WorldError> {
        let tiles = ["stone", "dirt", "grass", "sand", "water"].into_iter().map(|kind| world.tile(kind));
        tiles.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn top(seed: u32, x: i32, z: i32) -> i32 {
        LOWEST + Self::relief(seed, x, z) as i32
    }

    /// How far the ground lies above the lowest that it can.
    pub(super) fn relief(seed: u32, x: i32, z: i32) -> f32 {
        let octave = |own: u32, size| noise(own ^ seed, x as f32, z as f32, size);
        let height = 0.72 * octave(11, 280.0) + 0.22 * octave(12, 70.0) + 0.06 * octave(13, 19.0);
        height * (HIGHEST - LOWEST) as f32
    }

    /// What [`chunk`](Self::chunk) shows from above in a column whose ground has this y.
    pub(super) fn sample(&self, y: i32) -> Sample {
        let water = (y < WATER_LEVEL).then_some(Top { y: WATER_LEVEL, tile: self.0[4] });
        Sample { ground: Some(Top { y, tile: self.0[if y > WATER_LEVEL { 2 } else { 3 }] }), water }
    }

    /// `top` gives the y of the ground in a column that has any.
    pub(super) fn chunk(
        &self,
        key: ChunkKey,
        size: ChunkSize,
        top: impl Fn(Column) -> Option<i32>,
    ) -> TileChunk {
        let tops: Vec<_> = Rect::of_stack(key.into(), size).columns().map(top).collect();
        let mut indices = Vec::with_capacity(size.volume());
        for y in (size.origin(key)[1] as i32..).take(size.y() as usize) {
            indices.extend(tops.iter().map(|top| {
                match top.filter(|_| y >= 0).map(|top| (top - y, top > WATER_LEVEL)) {
                    Some((3.., _)) => 1,
                    Some((1.., true)) => 2,
                    Some((0, true)) => 3,
                    Some((0.., false)) => 4,
                    Some(_) if y <= WATER_LEVEL => 5,
                    _ => 0,
                }
            }));
        }
        TileChunk::from_indices(size, self.0.clone(), &indices).expect("one known index for each cell")
    }
}

/// Rolling hills and lakes over a square of columns from x = 0 and z = 0.
#[derive(Clone, Debug)]
pub struct Hills {
    side: i32,
    ground: Ground,
}

impl Hills {
    /// With about this many cells, and no fewer once there are millions, of the kinds of `world`.
    ///
    /// # Errors
    /// If its tileset lacks `stone`, `dirt`, `grass`, `sand` or `water`.
    pub fn new(world: &World, cells: u64) -> Result<Self, WorldError> {
        Ok(Self { side: (cells / CELLS_PER_COLUMN).isqrt() as i32 + 1, ground: Ground::new(world)? })
    }

    /// Lays a wood and a bend of road in every 512 by 512 columns, up to 8,192 columns out.
    ///
    /// # Errors
    /// If the tileset lacks the styles `forest` and `road`.
    pub fn lay(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let plots = || (0..self.side.min(LAID) - PLOT / 2).step_by(PLOT as usize);
        for (x, z) in plots().flat_map(|x| plots().map(move |z| (x, z))) {
            edit.set_area(&format!("wood {x} {z}"), "forest", &Shape::circle([x + 140, z + 140], 110))?;
            edit.add_path(
                &format!("road {x} {z}"),
                "road",
                &[[x + 8, z + 128], [x + 160, z + 128], [x + 160, z + 250]],
            )?;
        }
        Ok(())
    }
}

impl Generator for Hills {
    fn heights(&self, _: Rect) -> Option<RangeInclusive<i32>> {
        Some(0..=HIGHEST)
    }

    fn generate(&self, _: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
        self.ground.chunk(key, size, |column| {
            self.columns().contains(column).then(|| Ground::top(0, column.x, column.z))
        })
    }

    fn sample(&self, column: Column) -> Option<Sample> {
        Some(self.ground.sample(Ground::top(0, column.x, column.z)))
    }

    fn columns(&self) -> Rect {
        Rect::new([0, 0], [self.side - 1; 2])
    }

    fn id(&self) -> Option<GeneratorId> {
        Some(GeneratorId::new("tilecraft.hills", self.side as u64))
    }
}
