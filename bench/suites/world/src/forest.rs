//! The demo's valley as a world, and the same cells as its peers hold them.

use crate::demo;
use tilecraft::grid::Map;
use tilecraft::{CellBox, Slot, Tile, View, World, WorldError};
use tilecraft_bench::arrays::{Arrays, Cells, Pos};

/// Added to the material of a tile that is no cube, and so stops no ray.
pub(crate) const MODEL: u16 = 1 << 15;

pub(crate) struct Forest {
    pub(crate) world: World,
    /// The body slot as it is seen, twice, and its base.
    pub(crate) map: Map<u16>,
    pub(crate) seen: Arrays,
    pub(crate) base: Arrays,
    pub(crate) trees: Vec<Pos>,
}

/// A tile's kind, counted from 1. Like the peers' checksums, it does not branch on whether there is one.
#[inline(always)]
pub(crate) fn material(tile: Option<Tile>) -> u16 {
    tile.map_or(0, Tile::to_bits).div_ceil(1 << 10) as u16
}

impl Forest {
    /// [`seen`](Self::seen), in which water is no cube either. A world's rays pass through it.
    pub(crate) fn solid(&self) -> Arrays {
        let water = material(self.world.tile("water").ok());
        let dry = |cells: &Cells| Box::new(cells.map(|own| if own == water { own + MODEL } else { own }));
        Arrays(self.seen.0.iter().map(|(key, cells)| (*key, dry(cells))).collect())
    }

    pub(crate) fn new() -> Self {
        let (mut world, mut map, mut trees) = (demo::world(), Map::default(), Vec::new());
        let [seen, base] = [View::Composed, View::Base].map(|view| {
            let mut arrays = Arrays::default();
            let note = |world: &World, cell: tilecraft::CellPos, slot, tile: Tile| {
                let kind = &world.kinds()[tile.kind()];
                let material = material(Some(tile)) + if kind.cube().is_some() { 0 } else { MODEL };
                if slot == Slot::Body {
                    arrays.set(cell.to_array(), material);
                }
                if slot == Slot::Body && view == View::Composed {
                    map.set(cell, material);
                    trees.extend(kind.name.starts_with("tree").then_some(cell.to_array()));
                }
                Ok::<_, WorldError>(())
            };
            world
                .scan_tiles_blocking(CellBox::EVERYWHERE, view, |_, _| {}, note)
                .expect("it is all in memory");
            arrays
        });
        Self { world, map, seen, base, trees }
    }
}
