//! From chunks of tiles to blocks of palette indices.

use super::MeshError;
use super::block::{Cells, STRIDES};
use super::palette::Palette;
use super::quads::with_turn;
use rustc_hash::FxHashMap;
use std::fmt;
use tilecraft_grid::{
    CellBox, Chunk, ChunkKey, ChunkSize, Cube, Face, KindTable, LocalBox, Map, Orientation, PackedChunk,
    Strides, TextureTurn, Tile,
};

/// The chunks whose meshes may change when cells in `edited` do: those that it touches, and those
/// that have it in their border.
pub fn chunks_to_remesh(size: ChunkSize, edited: CellBox) -> impl Iterator<Item = ChunkKey> {
    size.keys_in(edited.grown(crate::SmoothMesher::BORDER))
}

/// Whether a chunk may have tiles of smooth kinds, so that its mesh depends on all 26 neighbours.
pub fn has_smooth(chunk: &impl Chunk<Value = Tile>, kinds: &KindTable) -> bool {
    may_have(chunk, |tile| kinds.is_smooth(tile))
}

/// A palette may list tiles that are gone, but it is far quicker to go through than the cells.
pub(super) fn may_have(chunk: &impl Chunk<Value = Tile>, test: impl Fn(Tile) -> bool) -> bool {
    match chunk.as_packed().and_then(PackedChunk::bricks) {
        Some(bricks) => bricks.palette().iter().flatten().any(|tile| test(*tile)),
        None => {
            let mut found = false;
            chunk.for_each_span(chunk.size().local_box(), |_, tile| found |= test(*tile));
            found
        }
    }
}

/// A chunk and the 26 around it. One that is missing counts as empty.
pub struct Neighbourhood<'a, C = PackedChunk<Tile>> {
    /// In the order of [`offsets`].
    chunks: [Option<&'a C>; 27],
}

const CENTRE: usize = 13;

fn offsets() -> [[i32; 3]; 27] {
    std::array::from_fn(|i| [i % 3, i / 9, i / 3 % 3].map(|v| v as i32 - 1))
}

impl<'a, C: Chunk<Value = Tile>> Neighbourhood<'a, C> {
    /// Chunk `key` of a map.
    pub fn of_map(map: &'a Map<Tile, C>, key: ChunkKey) -> Self {
        Self { chunks: offsets().map(|offset| Some(&**map.chunk(key.offset(offset)?)?)) }
    }

    /// Chunks that live anywhere. `neighbour` is asked for each offset from `[-1; 3]` to `[1; 3]`
    /// but the centre's. Without ambient occlusion or smooth tiles, only the six across a face are read.
    ///
    /// # Errors
    /// If a neighbour's size differs from that of `centre`.
    pub fn new(
        centre: &'a C,
        mut neighbour: impl FnMut([i32; 3]) -> Option<&'a C>,
    ) -> Result<Self, MeshError> {
        let chunks = offsets().map(|offset| if offset == [0; 3] { Some(centre) } else { neighbour(offset) });
        for (offset, chunk) in offsets().into_iter().zip(chunks) {
            if let Some(found) = chunk.map(C::size).filter(|size| *size != centre.size()) {
                return Err(MeshError::WrongNeighbour { offset, expected: centre.size(), found });
            }
        }
        Ok(Self { chunks })
    }

    pub(crate) fn centre(&self) -> Option<&'a C> {
        self.chunks[CENTRE]
    }

    /// Copies `area` of the centre and its border into `cells`, which are all 0.
    pub(super) fn read(
        &self,
        area: LocalBox,
        diagonals: bool,
        cells: &mut Cells,
        convert: impl FnMut(&Tile) -> u16,
    ) {
        self.read_around(area, [1; 3], diagonals, (cells, Strides { y: STRIDES[1], z: STRIDES[2] }), convert);
    }

    /// The same with any border. One that is thicker than a chunk is empty beyond the neighbour.
    #[inline]
    pub(crate) fn read_around<T: Copy + Default>(
        &self,
        area: LocalBox,
        border: [u32; 3],
        diagonals: bool,
        (cells, strides): (&mut [T], Strides),
        mut convert: impl FnMut(&Tile) -> T,
    ) {
        let (min, max) = (area.min().to_array(), area.max().to_array());
        for (offset, chunk) in offsets().into_iter().zip(self.chunks) {
            let Some(chunk) = chunk.filter(|_| diagonals || offset.iter().filter(|v| **v != 0).count() < 2)
            else {
                continue;
            };
            // Along an axis: the first and last cell to read, and where the first goes.
            let span = |axis: usize| {
                let (side, border) = (i64::from(chunk.size().to_array()[axis]), i64::from(border[axis]));
                let [from, to] = [i64::from(min[axis]) - border, i64::from(max[axis]) + border]
                    .map(|end| end - i64::from(offset[axis]) * side);
                (from < side && to >= 0)
                    .then(|| [from.max(0), to.min(side - 1), from.max(0) - from].map(|v| v as u32))
            };
            if let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(span) {
                let out = &mut cells[x[2] as usize + y[2] as usize * strides.y + z[2] as usize * strides.z..];
                let part = LocalBox::new([x[0], y[0], z[0]], [x[1], y[1], z[1]]);
                chunk.read_into(part, out, strides, T::default(), &mut convert);
            }
        }
    }
}

impl<C> fmt::Debug for Neighbourhood<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let present = offsets().into_iter().zip(self.chunks).filter(|(_, chunk)| chunk.is_some());
        f.debug_set().entries(present.map(|(offset, _)| offset)).finish()
    }
}

/// The palette of one block, which grows as tiles are met. Tiles that look alike share an index.
#[derive(Default)]
pub(super) struct TilePalette {
    pub(super) palette: Palette,
    by_tile: FxHashMap<Tile, u16>,
    by_cube: FxHashMap<Cube, u16>,
    smooth: Option<u16>,
}

impl TilePalette {
    pub(super) fn clear(&mut self) {
        self.palette.clear();
        self.by_tile.clear();
        self.by_cube.clear();
        self.smooth = None;
    }

    /// Gives the lowest indices to the chunk's plain opaque cubes, which then need no lookup.
    pub(super) fn put_solid_first(&mut self, chunk: &impl Chunk<Value = Tile>, kinds: &KindTable) {
        let is_opaque =
            |material| kinds.material(material).is_some_and(|material| !material.is_transparent());
        let is_solid = |cube: &Cube| cube.corners.is_plain() && cube.materials.into_iter().all(is_opaque);
        let tiles =
            chunk.as_packed().and_then(PackedChunk::bricks).map_or(&[][..], |bricks| bricks.palette());
        for &tile in tiles.iter().flatten() {
            if kinds.get(tile.kind()).and_then(|kind| kind.cube()).is_some_and(is_solid) {
                self.index(tile, kinds);
            }
        }
    }

    #[inline]
    pub(super) fn index(&mut self, tile: Tile, kinds: &KindTable) -> u16 {
        self.by_tile.get(&tile).copied().unwrap_or_else(|| self.add(tile, kinds))
    }

    fn add(&mut self, tile: Tile, kinds: &KindTable) -> u16 {
        let other = if kinds.is_smooth(tile) {
            *self.smooth.get_or_insert_with(|| self.palette.push_smooth())
        } else {
            0
        };
        let index = kinds.get(tile.kind()).and_then(|kind| kind.cube()).map_or(other, |cube| {
            let cube =
                if tile.orientation().index() == 0 { *cube } else { turned(cube, tile.orientation(), kinds) };
            // A block has 34³ cells, and a table's materials fit in a quad.
            let push = || self.palette.push_from(&cube, kinds).expect("a block's cubes fit in a palette");
            *self.by_cube.entry(cube).or_insert_with(push)
        });
        self.by_tile.insert(tile, index);
        index
    }
}

/// Only textured faces carry their turn, so plain ones join however their tiles lie.
fn turned(cube: &Cube, orientation: Orientation, kinds: &KindTable) -> Cube {
    let mut cube = cube.turned(orientation);
    for (material, face) in cube.materials.iter_mut().zip(Face::ALL) {
        if kinds.material(*material).is_some_and(|material| material.texture.is_some()) {
            *material = with_turn(*material, TextureTurn::of(orientation, face));
        }
    }
    cube
}
