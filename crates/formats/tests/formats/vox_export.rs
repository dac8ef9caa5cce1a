//! Worlds written as MagicaVoxel scenes, and read again.
#![cfg(feature = "vox")]

use crate::{listing, tiles, world_of};
use tilecraft::{CellBox, ChunkSize, Fragment, Settings, Slot, Tileset, Transaction, World};
use tilecraft_formats::ImportOptions;
use tilecraft_formats::vox::{ExportError, Exported, write_blocking, write_from_blocking};

fn coloured(chunk: [u32; 3], cells: impl IntoIterator<Item = ([i32; 3], [u8; 3])>) -> World {
    let settings = Settings::default().with_chunk_size(ChunkSize::try_from(chunk).unwrap());
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    let mut fragment = Fragment::new(world.chunk_size());
    for (pos, colour) in cells {
        let tile = fragment.colour_tile(colour).unwrap();
        fragment.cells.set(pos, tile);
    }
    world.apply(&Transaction::new().paste(fragment, [0; 3])).unwrap();
    world
}

/// Also checks that no model is larger than MagicaVoxel allows.
fn round_trip(world: &mut World, area: CellBox) -> (World, Exported) {
    let mut bytes = Vec::new();
    let exported = write_blocking(world, area, &mut bytes, |_, _| {}).unwrap();
    let sizes: Vec<_> = bytes.windows(24).filter(|window| window.starts_with(b"SIZE\x0C\0\0\0")).collect();
    let sides = sizes.iter().flat_map(|size| size[12..].as_chunks().0).map(|side| i32::from_le_bytes(*side));
    assert!(sizes.len() == exported.models && sides.into_iter().all(|side| (1..=256).contains(&side)));
    (world_of(bytes, &ImportOptions::default()).0, exported)
}

#[test]
fn cells_colours_and_places_come_back_across_model_borders() {
    let line = (-300..300).map(|i: i32| ([i, i / 2 - 7, 3 - i], [i.rem_euclid(255) as u8, 9, 200]));
    let far = [([2_000_000_000, -2_000_000_000, 5], [0, 9, 200])];
    for chunk in [[32, 32, 32], [512, 2, 4]] {
        let mut world = coloured(chunk, line.clone().chain(far));
        let (mut again, exported) = round_trip(&mut world, CellBox::EVERYWHERE);
        assert_eq!(listing(&mut again), listing(&mut world));
        assert_eq!(exported.voxels, 601);
        assert!(
            exported.notes.len() == 1 && exported.notes[0].contains("more than 1000"),
            "{:?}",
            exported.notes
        );
    }
}

#[test]
fn what_fits_one_model_is_not_cut_at_the_origin() {
    let mut world = coloured([32; 3], [([-128, -1, -3], [1; 3]), ([127, 1, 3], [2; 3])]);
    let (mut again, exported) = round_trip(&mut world, CellBox::EVERYWHERE);
    assert_eq!((exported.models, listing(&mut again)), (1, listing(&mut world)));
    assert_eq!(
        listing(&mut round_trip(&mut world, CellBox::new([0; 3], [200; 3])).0),
        ["127,1,3 rgb.020202"]
    );
    assert_eq!(listing(&mut round_trip(&mut World::new(), CellBox::EVERYWHERE).0), [""; 0]);
}

#[test]
fn too_many_colours_are_merged_into_near_ones() {
    let colour = |x: i32| [(x % 32 * 8) as u8, (x / 32 * 8) as u8, 77];
    let (mut again, exported) = round_trip(
        &mut coloured([32; 3], (0..1024).map(|x| ([x - 512, 0, 0], colour(x)))),
        CellBox::EVERYWHERE,
    );
    assert_eq!(exported.notes, ["1024 colours were merged into the 255 that a .vox file can have"]);
    let tiles = tiles(&mut again);
    assert_eq!(tiles.len(), 1024);
    for ([x, _, _], tile) in tiles {
        let material = again.kinds()[tile.kind()].cube().unwrap().materials[0];
        let found = again.kinds().material(material).unwrap().colour;
        assert!((0..3).all(|i| found[i].abs_diff(colour(x + 512)[i]) <= 12), "{found:?} at {x}");
    }
}

#[test]
fn what_brushes_make_is_written_and_what_is_lost_is_said() {
    let mut world = World::new();
    let (grass, wall) = (world.tile("grass").unwrap(), world.tile("wall").unwrap());
    let ground = Transaction::new().fill(Slot::Body, CellBox::new([0; 3], [4, 0, 0]), grass);
    world.apply(&ground.set(Slot::WallZ, [0, 5, 0], wall)).unwrap();
    world.edit_brushes(|edit| edit.add_path("main", "road", &[[1, 0], [3, 0]])).unwrap();
    let (mut again, exported) = round_trip(&mut world, CellBox::EVERYWHERE);
    assert_eq!((exported.voxels, listing(&mut again)[0].as_str()), (8, "0,0,0 rgb.7ca648"));
    let notes = exported.notes.join("\n");
    assert!(
        ["3 model(s)", "5 cube(s) with", "1 floor(s)"].iter().all(|words| notes.contains(words)),
        "{notes}"
    );
}

#[test]
fn a_cell_at_the_end_of_space_is_refused_before_anything_is_written() {
    let (mut world, mut bytes) = (coloured([32; 3], [([0, 0, i32::MIN], [1; 3])]), Vec::new());
    let result = write_blocking(&mut world, CellBox::EVERYWHERE, &mut bytes, |_, _| {});
    assert!(matches!(result, Err(ExportError::OutOfRange(_))) && bytes.is_empty());
}

#[test]
fn an_origin_brings_a_long_world_onto_the_stage() {
    let mut world = coloured([32; 3], [([0, 5, 3000], [1; 3]), ([1999, 6, 3003], [2; 3])]);
    let notes = round_trip(&mut world, CellBox::EVERYWHERE).1.notes;
    assert!(notes[0].ends_with("--origin 1000,5,3002 brings them all in"), "{notes:?}");
    let mut bytes = Vec::new();
    let exported =
        write_from_blocking(&mut world, CellBox::EVERYWHERE, [1000, 5, 3002], &mut bytes, |_, _| {});
    assert_eq!(exported.unwrap().notes, [""; 0]);
    assert_eq!(
        listing(&mut world_of(bytes, &ImportOptions::default()).0),
        ["-1000,0,-2 rgb.010101", "999,1,1 rgb.020202"]
    );
}

#[test]
fn a_curved_road_lies_flush_in_smooth_ground_and_a_river_has_water() {
    // The ground ends at a chunk's top, so the road claims cells of the chunk above.
    let mut world = World::new();
    let script = "fill 0,28,0 19,31,29 grass.smooth\npath main road.curved 1,3 18,3\npath brook river.curved 1,20 18,20";
    tilecraft::script::run_blocking(&mut world, script).unwrap();
    for area in [CellBox::EVERYWHERE, CellBox::new([9, 0, 0], [9, 31, 29])] {
        let (again, exported) = round_trip(&mut world, area);
        let colour = |cell: [i32; 3]| again.get(Slot::Body, cell).unwrap().map(|tile| again.colour(*tile));
        let [grass, road, water] = [10, 3, 20].map(|z| colour([9, 31, z]).unwrap());
        assert_eq!((grass, colour([9, 32, 3])), (world.colour(world.tile("grass.smooth").unwrap()), None));
        assert!(road[..3].iter().all(|&own| own < 110 && own.abs_diff(road[0]) < 16), "{road:?}");
        assert!(water[2] > water[0] + 60, "{water:?}");
        assert!(exported.notes[0].contains("smooth ground and of curves"), "{:?}", exported.notes);
    }
    #[cfg(feature = "kogama")]
    {
        let exported =
            tilecraft_formats::kogama::from_world_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {})
                .unwrap();
        let cubes: u64 = exported.model.rows().iter().map(|row| u64::from(row.count())).sum();
        assert_eq!(cubes, round_trip(&mut world, CellBox::EVERYWHERE).1.voxels);
        assert!(exported.notes[0].contains("road.curved.cell is"), "{:?}", exported.notes);
    }
}
