//! What a new overlay of a patch means for the chunks that were made from the old one.

use rustc_hash::FxHashMap;
use tilecraft_brush::Overlay;
use tilecraft_grid::{CellBox, CellPos, ChunkKey, Kind, Slot, Tile};
use tilecraft_store::Contents;

/// The chunks in which two overlays of one patch differ, each with the cells that its neighbours' meshes may see
/// differ: those on its border where a cube has come, gone or changed.
pub(super) fn differences(
    contents: &Contents,
    old: &Overlay,
    new: &Overlay,
) -> Vec<(ChunkKey, Vec<CellBox>)> {
    let keys = new.chunks().chain(old.chunks().filter(|key| !new.alters(*key)));
    keys.filter(|key| !old.agrees_with(new, *key))
        .map(|key| (key, on_border(contents, key, [old, new])))
        .collect()
}

fn on_border(contents: &Contents, key: ChunkKey, overlays: [&Overlay; 2]) -> Vec<CellBox> {
    let size = contents.chunk_size();
    let is_on_border = |cell: CellPos| {
        let local = size.split(cell).1.to_array();
        local.into_iter().zip([size.x(), size.y(), size.z()]).any(|(at, side)| at == 0 || at == side - 1)
    };
    let [old, new] = overlays.map(|overlay| {
        let body = overlay.changes(key).iter().filter(|own| own.slot == Slot::Body && is_on_border(own.cell));
        FxHashMap::from_iter(body.map(|change| (change.cell, change.tile)))
    });
    let cube = |tile: Option<Tile>| {
        tile.filter(|tile| contents.kinds().get(tile.kind()).and_then(Kind::cube).is_some())
    };
    let cubes_differ = |cell: &&CellPos| {
        let [before, after] = [&old, &new].map(|changes| changes.get(*cell).copied());
        // Where the base is not in memory, it may hold anything.
        before != after
            && contents.get(Slot::Body, **cell).map_or(true, |base| {
                cube(before.unwrap_or(base.copied())) != cube(after.unwrap_or(base.copied()))
            })
    };
    let cells = new.keys().chain(old.keys().filter(|cell| !new.contains_key(*cell)));
    cells.filter(cubes_differ).map(|cell| CellBox::single(*cell)).collect()
}
