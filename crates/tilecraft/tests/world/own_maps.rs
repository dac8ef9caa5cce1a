//! A game's own maps in streams, in the change log and in generators.

use crate::generated::{Downs, country};
use crate::host::{Host, Jobs};
use crate::{fill, small_world};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use tilecraft::brush::Rect;
use tilecraft::codec::file::{FileReader, MemoryStorage, Storage};
use tilecraft::grid::{Chunk, PackedChunk, SparseChunk};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::*;

type Heat = SparseChunk<u16>;

/// The cells of a map that a host has been sent.
fn sent(host: &Host, map: MapId<Heat>) -> BTreeMap<[i32; 3], u16> {
    let mut cells = BTreeMap::new();
    for (key, chunk) in host.mirror.iter().filter_map(|(key, chunk)| Some((*key, chunk.map(map)?))) {
        chunk.for_each_span(chunk.size().local_box(), |span, value| {
            cells.extend(span.iter().map(|pos| (chunk.size().join(key, pos).unwrap().to_array(), *value)));
        });
    }
    cells
}

#[test]
fn a_stream_sends_the_maps_that_it_was_asked_for_as_they_change() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [20, 0, 5], "grass");
    let [heat, noise] = ["heat", "noise"].map(|name| world.open_map::<Heat>(name).unwrap());
    let (jobs, viewers) = (Jobs::default(), [Viewer::sphere([0.0; 3], 60.0)]);
    let mut host = Host::new(&mut world, jobs.workers(), StreamOptions::default().with_map(heat));
    let mut watcher = world.watch();
    let mut step = |world: &mut World, edit: Transaction| {
        world.apply(&edit).unwrap();
        (host.settle(world, &viewers, &jobs).len(), Vec::from_iter(sent(&host, heat)), host.mirror.len())
    };

    let first = Transaction::new().set(heat, [1, 0, 1], 5).set(noise, [2, 0, 1], 6);
    assert_eq!(step(&mut world, first), (3, vec![([1, 0, 1], 5)], 3));
    assert_eq!(world.changes(&mut watcher)[0], Change::Cells(heat.into(), CellBox::single([1, 0, 1])));
    assert_eq!(step(&mut world, Transaction::new().set(noise, [3, 0, 1], 6)).0, 0);
    assert_eq!(step(&mut world, Transaction::new().set(heat, [1, 0, 1], 7)), (1, vec![([1, 0, 1], 7)], 3));
    let aloft = CellBox::single([-3, 30, 1]);
    assert_eq!(step(&mut world, Transaction::new().fill(heat, aloft, 9)).2, 4);

    // A prefab that has nothing but heat.
    let prefab = world.making_prefab("draught", &world.copy(aloft).unwrap()).unwrap();
    assert_eq!(step(&mut world, prefab.erase(heat, aloft)).2, 3);
    let place =
        world.describing(|edit| edit.place("one", "draught", [9, 20, 9], Orientation::IDENTITY)).unwrap().0;
    assert_eq!(step(&mut world, place).1, [([1, 0, 1], 7), ([9, 20, 9], 9)]);
    let drag = world.describing(|edit| edit.offset("one", [-20, 0, 0])).unwrap().0;
    let expected = vec![([-11, 20, 9], 9), ([1, 0, 1], 7)];
    assert_eq!(step(&mut world, drag), (2, expected.clone(), 4));
    world.set_tileset_blocking(Tileset::starter()).unwrap();
    assert_eq!(step(&mut world, Transaction::new()).1, expected);

    let mut late = Host::new(&mut world, Workers::blocking(), StreamOptions::TILES.with_map(heat));
    late.look(&mut world, viewers[0].clone());
    assert_eq!(Vec::from_iter(sent(&late, heat)), expected);
    let mut other = small_world();
    fill(&mut other, [0; 3], [0; 3], "grass");
    late.look(&mut other, viewers[0].clone());
    assert!(!late.failed.is_empty());
}

/// Ground with a flat map of heat far below it, and a map of tiles within it.
#[derive(Clone)]
struct Warm(Downs);

impl Generator for Warm {
    fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>> {
        self.0.heights(columns)
    }

    fn generate(&self, slot: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
        self.0.generate(slot, key, size)
    }

    fn columns(&self) -> Rect {
        self.0.columns
    }

    fn maps(&self) -> Vec<GeneratedMap> {
        let heat = |key: ChunkKey, size: ChunkSize| {
            let mut chunk = Heat::new(size);
            chunk.set(size.split([0; 3].into()).1, Some(100 + key.x.unsigned_abs() as u16));
            chunk
        };
        let downs = self.0.clone();
        let ore = GeneratedMap::new("ore", move |key, size| downs.generate(Slot::Body, key, size));
        vec![GeneratedMap::new("heat", heat).with_heights(-64..=-64), ore]
    }
}

#[test]
fn a_generated_map_is_streamed_edited_saved_and_written_like_the_ground() {
    let mut warm = Warm(Downs::new(country));
    warm.0.columns = Rect::new([-64, 0], [63, 31]);
    let start = || World::generated(Settings::default(), Tileset::starter(), warm.clone()).unwrap();
    let (mut world, mut stored) = (start(), World::new());
    stored.generate_blocking(&warm, |_, _| {}).unwrap();
    for map in ["user/heat", "user/tiles/ore"] {
        let read =
            |world: &mut World| world.blocking(|world| world.read_raw(map, CellBox::EVERYWHERE)).unwrap();
        assert!(read(&mut world) == read(&mut stored) && !read(&mut stored).is_empty());
    }

    world.unload(|_| true);
    let heat = world.open_map::<Heat>("heat").unwrap();
    assert!(matches!(world.get(heat, [0, -64, 0]), Err(WorldError::NotLoaded(_))));
    let dig = Transaction::new().erase(heat, CellBox::single([0, -64, 0])).set(heat, [33, -64, 0], 7);
    world.apply_blocking(&dig).unwrap();
    let file = MemoryStorage::new();
    world.save_to(file.clone()).unwrap();

    let mut world = start().resume_read_only(FileReader::open_shared(file.source()).unwrap()).unwrap();
    let (heat, ore) = (world.open_map::<Heat>("heat").unwrap(), world.open_map::<TileChunk>("ore").unwrap());
    world.set_tileset_blocking(Tileset::from_toml("[kinds.aaa]\ncolour = \"#123456\"").unwrap()).unwrap();
    let mut host = Host::new(&mut world, Workers::blocking(), StreamOptions::TILES.with_map(heat));
    host.look(&mut world, Viewer::sphere([0.0; 3], 200.0));
    let expected = [([-64, -64, 0], 102), ([-32, -64, 0], 101), ([32, -64, 0], 101), ([33, -64, 0], 7)];
    assert_eq!(Vec::from_iter(sent(&host, heat)), expected);
    assert_eq!(world.get(ore, [5, 0, 5]).unwrap(), Some(&world.tile("grass").unwrap()));

    let mut world = start();
    let mistyped = world.open_map::<PackedChunk<String>>("heat").unwrap();
    let error = world.blocking(|world| world.get(mistyped, [0, -64, 0]).map(drop)).unwrap_err();
    assert!(error.to_string().starts_with("a value does not suit map `heat`"), "{error}");
}
