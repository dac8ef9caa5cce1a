//! The world of `tilecraft demo`, and its view.

use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::morsels::SeededIds;
use tilecraft::samples::{Countryside, smooth_valley, valley};
use tilecraft::stream::Viewer;
use tilecraft::{Terrain, Transaction, World};

/// The valley with its river, roads and woods, and every chunk in memory.
pub(crate) fn world() -> World {
    laid(&valley(), Countryside::IN_VALLEY)
}

/// The same as smooth ground with curves.
pub(crate) fn curved() -> World {
    laid(&smooth_valley(), Countryside::IN_VALLEY.curved())
}

fn laid(terrain: &Terrain, site: Countryside) -> World {
    let mut world = World::new();
    world.set_id_source(SeededIds::new(1));
    let ground = terrain.to_fragment(world.chunk_size(), |_, _| {}).expect("the valley is valid ground");
    world.apply(&Transaction::new().paste(ground, [0; 3])).expect("the starter tileset has its kinds");
    world.edit_brushes(|edit| site.lay(edit)).expect("the starter tileset has its styles");
    world
}

/// The file that a world saves.
pub(crate) fn save(mut world: World) -> Bytes {
    let storage = MemoryStorage::new();
    world.save_to(storage.clone()).expect("it fits in memory");
    Bytes::from(storage.to_vec())
}

/// A saved world, with no chunk in memory.
pub(crate) fn open(file: &Bytes) -> World {
    let reader = FileReader::open(file.clone()).expect("it was just saved");
    World::from_reader(reader, |_| unreachable!("it names no tileset")).expect("it was just saved")
}

/// Sees what the demo streams for its pictures.
pub(crate) fn viewers() -> [Viewer; 1] {
    let view = Countryside::IN_VALLEY.viewpoint();
    [Viewer::cylinder(view.target, view.radius)]
}
