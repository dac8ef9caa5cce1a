//! Ranges of mountains on the endless hills, of cubes or of smooth ground.

use super::hills::WATER_LEVEL;
use crate::noise::{ease, noise};
use tilecraft_brush::far::{Sample, Top};
use tilecraft_brush::{Column, Rect};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, Fill, LocalBox, LocalPos, Tile};
use tilecraft_world::{TileChunk, World, WorldError};

/// No mountain stands higher above the hills.
pub(super) const TALLEST: i32 = 300;
const TREE_LINE: f32 = 150.0;
const SNOW_LINE: f32 = 205.0;

#[derive(Clone, Debug)]
pub(super) struct Mountains {
    /// Sand, grass, stone and snow.
    skins: [Tile; 4],
    water: Tile,
    pub(super) is_smooth: bool,
}

impl Mountains {
    pub(super) fn new(world: &World, is_smooth: bool) -> Result<Self, WorldError> {
        let tile = |name| world.tile(&format!("{name}{}", if is_smooth { ".smooth" } else { "" }));
        let skins = [tile("sand")?, tile("grass")?, tile("stone")?, tile("snow")?];
        Ok(Self { skins, water: world.tile("water")?, is_smooth })
    }

    /// How far they rise above the hills.
    pub(super) fn rise(seed: u32, x: i32, z: i32) -> f32 {
        let octave = |own: u32, size| noise(own ^ seed, x as f32, z as f32, size);
        let ridge = |own, size| 1.0 - (2.0 * octave(own, size) - 1.0).abs();
        let range = ease((0.7 * octave(21, 1700.0) + 0.3 * octave(22, 610.0) - 0.5) * 3.0);
        if range == 0.0 {
            return 0.0;
        }
        TALLEST as f32
            * range
            * (0.15 + 0.55 * ridge(23, 520.0) + 0.21 * ridge(24, 190.0) + 0.09 * ridge(25, 75.0))
    }

    /// For a column whose ground has this height.
    pub(super) fn sample(&self, column: Column, height: f32) -> Sample {
        let (y, wavy) = (
            height as i32,
            height + 36.0 * (noise(26, (column.x % 65_536) as f32, (column.z % 65_536) as f32, 45.0) - 0.5),
        );
        let skin =
            usize::from(y > WATER_LEVEL) + usize::from(wavy > TREE_LINE) + usize::from(wavy > SNOW_LINE);
        let fill = Fill::new(if self.is_smooth {
            (height.fract() * f32::from(Fill::STEPS)) as u8 + 1
        } else {
            Fill::STEPS
        });
        let water = (y < WATER_LEVEL).then_some(Top { y: WATER_LEVEL, tile: self.water });
        Sample { ground: Some(Top { y, tile: self.skins[skin].with_fill(fill) }), water }
    }

    /// No ground there is below `lowest`.
    pub(super) fn chunk(
        &self,
        key: ChunkKey,
        size: ChunkSize,
        lowest: i32,
        height: impl Fn(Column) -> f32,
    ) -> TileChunk {
        let (columns, low, mut chunk) =
            (Rect::of_stack(key.into(), size), size.origin(key)[1], TileChunk::new(size));
        let is_buried = low + i64::from(size.y()) < i64::from(lowest - 3);
        let open = columns.columns().take_while(|_| !is_buried);
        let samples = Vec::from_iter(open.map(|column| self.sample(column, height(column))));
        let mut fill = |[from, to]: [LocalPos; 2], [bottom, top]: [i32; 2], tile: Tile| {
            let [bottom, top] =
                [(i64::from(bottom) - low).max(0), (i64::from(top) - low).min(i64::from(size.y()) - 1)];
            if bottom <= top {
                chunk.fill(
                    LocalBox::new([from.x, bottom as u32, from.z], [to.x, top as u32, to.z]),
                    Some(&tile),
                );
            }
        };
        let rock = samples.iter().filter_map(|own| own.ground).map(|top| top.y - 3).min().unwrap_or(lowest);
        fill([size.local_box().min(), size.local_box().max()], [0, rock], self.skins[2]);
        for (index, Sample { ground, water }) in (0..).zip(samples) {
            let (at, Some(ground)) = ([LocalPos::new(index % size.x(), 0, index / size.x()); 2], ground)
            else {
                continue;
            };
            fill(at, [rock + 1, ground.y - 1], ground.tile.with_fill(Fill::FULL));
            fill(at, [ground.y; 2], ground.tile);
            water.into_iter().for_each(|water| fill(at, [ground.y + 1, water.y], water.tile));
        }
        chunk
    }
}
