//! What a new overlay of a patch means for the chunks that were made from the old one.

use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use tilecraft_brush::{CellChange, Overlay};
use tilecraft_cubegroup::{SmoothMesher, has_smooth};
use tilecraft_grid::{CellBox, CellPos, ChunkKey, Kind, Slot, Tile};
use tilecraft_store::{Contents, MapRef};

/// The chunks in which two overlays of one patch differ, each with the cells that its neighbours' meshes may see
/// differ: those on its border where a cube or smooth ground has come, gone or changed, or a tile on smooth ground.
pub(super) fn differences(
    contents: &Contents,
    old: &Overlay,
    new: &Overlay,
) -> Vec<(ChunkKey, Vec<CellBox>)> {
    new.chunks_unlike(old).map(|key| (key, on_border(contents, key, [old, new]))).collect()
}

fn on_border(contents: &Contents, key: ChunkKey, overlays: [&Overlay; 2]) -> Vec<CellBox> {
    let size = contents.chunk_size();
    let is_on_border = |cell: CellPos| {
        let local = size.split(cell).1.to_array();
        (0..3).any(|i| local[i].min(size.to_array()[i] - 1 - local[i]) < SmoothMesher::BORDER[i])
    };
    let [old, new] = overlays.map(|overlay| {
        let body = overlay.changes(key).iter().filter(|own| own.slot == Slot::Body && is_on_border(own.cell));
        FxHashMap::from_iter(body.map(|change| (change.cell, change.tile)))
    });
    let cube = |tile: Option<Tile>| {
        tile.filter(|tile| contents.kinds().get(tile.kind()).is_some_and(Kind::is_voxel))
    };
    // What stands on smooth ground squares it. That ground is in this chunk or in the one below.
    let is_smooth = |key: ChunkKey| {
        let is_smooth = |own: &CellChange| own.tile.is_some_and(|tile| contents.kinds().is_smooth(tile));
        contents.lacks((MapRef::Tiles(Slot::Body), key))
            || contents
                .loaded_chunk(Slot::Body, key)
                .is_some_and(|body| has_smooth(&**body, contents.kinds()))
            || overlays.iter().any(|overlay| overlay.changes(key).iter().any(is_smooth))
    };
    let is_on_smooth = LazyCell::new(|| is_smooth(key) || key.offset([0, -1, 0]).is_some_and(is_smooth));
    let cubes_differ = |cell: &&CellPos| {
        let [before, after] = [&old, &new].map(|changes| changes.get(*cell).copied());
        // Where the base is not in memory, it may hold anything.
        before != after
            && contents.get(Slot::Body, **cell).map_or(true, |base| {
                cube(before.unwrap_or(base.copied())) != cube(after.unwrap_or(base.copied())) || *is_on_smooth
            })
    };
    let cells = new.keys().chain(old.keys().filter(|cell| !new.contains_key(*cell)));
    cells.filter(cubes_differ).map(|cell| CellBox::single(*cell)).collect()
}
