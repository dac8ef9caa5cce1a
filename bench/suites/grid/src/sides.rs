//! Each library behind one interface, used the fastest way that its public API offers.

use building_blocks_core::prelude::*;
use building_blocks_storage::prelude::*;
use tilecraft_grid::{CellBox, Map};

pub(crate) use tilecraft_bench::arrays::{Arrays, Pos};

/// A boundless map of materials in which 0 is empty.
pub(crate) trait Side {
    const NAME: &str;
    fn new() -> Self;
    fn get(&self, pos: Pos) -> u16;
    /// For reads that lie close together.
    fn reader(&self) -> impl FnMut(Pos) -> u16 {
        #[inline(always)]
        |pos| self.get(pos)
    }
    /// Returns the old material.
    fn set(&mut self, pos: Pos, material: u16) -> u16;
    /// With no use for the old materials, a plain array need not wait for them.
    #[inline(never)]
    fn set_many(&mut self, cells: &[(Pos, u16)]) {
        for &(pos, material) in cells {
            self.set(pos, material);
        }
    }
    fn fill(&mut self, min: Pos, max: Pos, material: u16);
    fn for_each_filled(&self, visit: impl FnMut(Pos, u16));
}

impl Side for Map<u16> {
    const NAME: &str = "tilecraft";

    fn new() -> Self {
        Self::default()
    }

    #[inline(always)]
    fn get(&self, pos: Pos) -> u16 {
        self.get_or(pos, 0)
    }

    #[inline(always)]
    fn reader(&self) -> impl FnMut(Pos) -> u16 {
        let mut cursor = self.cursor();
        #[inline(always)]
        move |pos| cursor.get(pos).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn set(&mut self, pos: Pos, material: u16) -> u16 {
        Map::set(self, pos, material).unwrap_or(0)
    }

    #[inline(never)]
    fn set_many(&mut self, cells: &[(Pos, u16)]) {
        Map::set_many(self, cells);
    }

    fn fill(&mut self, min: Pos, max: Pos, material: u16) {
        Map::fill(self, CellBox::new(min, max), material).expect("a small fill");
    }

    #[inline(always)]
    fn for_each_filled(&self, mut visit: impl FnMut(Pos, u16)) {
        self.iter().for_each(|(pos, &material)| visit(pos.to_array(), material));
    }
}

impl Side for Arrays {
    const NAME: &str = Self::NAME;

    fn new() -> Self {
        Self::default()
    }

    #[inline(always)]
    fn get(&self, pos: Pos) -> u16 {
        Self::get(self, pos)
    }

    #[inline(always)]
    fn set(&mut self, pos: Pos, material: u16) -> u16 {
        Self::set(self, pos, material)
    }

    fn fill(&mut self, min: Pos, max: Pos, material: u16) {
        let keys = CellBox::new(Self::split(min).0, Self::split(max).0);
        for key in keys.iter().map(<[i32; 3]>::from) {
            let [xs, ys, zs] = [0, 1, 2]
                .map(|a| (min[a] - key[a] * 32).max(0) as usize..(max[a] + 1 - key[a] * 32).min(32) as usize);
            let chunk = self.chunk(key);
            for y in ys {
                for z in zs.clone() {
                    chunk[y << 10 | z << 5..][xs.clone()].fill(material);
                }
            }
        }
    }

    #[inline(always)]
    fn for_each_filled(&self, mut visit: impl FnMut(Pos, u16)) {
        for ([x, y, z], chunk) in &self.0 {
            for (row, cells) in (0..).zip(chunk.as_chunks::<32>().0) {
                for (i, &material) in (0..).zip(cells).filter(|(_, material)| **material != 0) {
                    visit([x * 32 + i, y * 32 + (row >> 5), z * 32 + (row & 31)], material);
                }
            }
        }
    }
}

impl Side for ChunkHashMap3x1<u16> {
    const NAME: &str = "building-blocks";

    fn new() -> Self {
        ChunkMapBuilder3x1::new(Point3i::fill(32), 0).build_with_hash_map_storage()
    }

    #[inline(always)]
    fn get(&self, pos: Pos) -> u16 {
        self.clone_point(0, PointN(pos))
    }

    #[inline(always)]
    fn set(&mut self, pos: Pos, material: u16) -> u16 {
        std::mem::replace(self.get_mut_point(0, PointN(pos)), material)
    }

    fn fill(&mut self, min: Pos, max: Pos, material: u16) {
        self.fill_extent(0, &Extent3i::from_min_and_max(PointN(min), PointN(max)), material);
    }

    #[inline(always)]
    fn for_each_filled(&self, mut visit: impl FnMut(Pos, u16)) {
        for chunk in self.storage().values() {
            chunk.for_each(chunk.extent(), |pos: Point3i, material: u16| {
                if material != 0 {
                    visit(pos.0, material);
                }
            });
        }
    }
}
