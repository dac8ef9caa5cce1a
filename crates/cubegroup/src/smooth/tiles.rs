//! The smooth tiles of a chunk.

use super::rows::Cells;
use super::{SIDE, SmoothCell, SmoothMesh, SmoothMesher, faces};
use crate::mesh::{Neighbourhood, blocks};
use rustc_hash::FxHashMap;
use tilecraft_grid::{Chunk, Collision, Face, KindTable, Look, MaterialId, Strides, Tile};

const ROW: usize = SIDE + 2;
const LAYER: usize = ROW * ROW;

#[derive(Default)]
pub(super) struct Gatherer {
    cells: Vec<SmoothCell>,
    known: FxHashMap<Tile, SmoothCell>,
    /// By their numbers in the block.
    materials: Vec<MaterialId>,
}

/// A block's 129th material shows as its 128th.
fn number(materials: &mut Vec<MaterialId>, material: MaterialId) -> u8 {
    let place = materials.iter().position(|own| *own == material).unwrap_or_else(|| {
        materials.push(material);
        materials.len() - 1
    });
    place.min(usize::from(SmoothCell::MATERIALS) - 1) as u8
}

fn cell_of(tile: Tile, kinds: &KindTable, materials: &mut Vec<MaterialId>) -> SmoothCell {
    let Some(kind) = kinds.get(tile.kind()) else { return SmoothCell::MODEL };
    let is_clear = |id: &MaterialId| kinds.material(*id).is_some_and(|own| own.is_transparent());
    match &kind.look {
        Look::Smooth(material) => SmoothCell::new(number(materials, *material), tile.fill()),
        Look::Cube(cube) if cube.corners.is_plain() && !cube.materials.iter().any(is_clear) => {
            SmoothCell::CUBE
        }
        Look::Cube(cube)
            if cube.corners.is_plain() && (kind.collision == Collision::None || kind.has_tag("water")) =>
        {
            SmoothCell::water(number(materials, cube.material(Face::PosY)))
        }
        Look::Boxes(boxes) if let Some(liquid) = boxes.liquid => {
            SmoothCell::water(number(materials, liquid.material(Face::PosY)))
        }
        _ if kind.is_unseen() => SmoothCell::UNSEEN,
        _ => SmoothCell::MODEL,
    }
}

impl SmoothMesher {
    /// Replaces `ground` with the surface of a chunk's smooth tiles, and `shores` with the water that reaches over them.
    pub(crate) fn mesh_chunk<C: Chunk<Value = Tile>>(
        &mut self,
        chunks: &Neighbourhood<'_, C>,
        kinds: &KindTable,
        level: u8,
        [ground, shores]: [&mut SmoothMesh; 2],
    ) {
        let Some(centre) = chunks.centre() else { return };
        let (whole, Gatherer { cells, known, materials }) = (centre.size().local_box(), &mut self.gatherer);
        let is_one_block = whole.size().iter().all(|cells| *cells as usize <= SIDE);
        for area in blocks(if is_one_block { whole } else { centre.bounds().unwrap_or(whole) }, whole.max()) {
            cells.clear();
            cells.resize(LAYER * (SIDE + 4), SmoothCell::EMPTY);
            known.clear();
            materials.clear();
            let convert =
                |tile: &Tile| *known.entry(*tile).or_insert_with(|| cell_of(*tile, kinds, materials));
            chunks.read_around(area, Self::BORDER, true, (cells, Strides { y: LAYER, z: ROW }), convert);
            let block = Cells { all: cells, row: ROW, layer: LAYER, area };
            let materials = std::array::from_fn(|i| materials.get(i).copied().unwrap_or(MaterialId(0)));
            self.stages.mesh(block, &materials, level, ground);
            faces::shores(block, &self.stages.scratch.rows, &materials, shores);
        }
    }
}
