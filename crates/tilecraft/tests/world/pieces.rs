//! Edits that are larger than the memory cap.

use crate::memory::Disk;
use crate::{Saved, fill, small_world, tiles};
use std::sync::atomic::Ordering::Relaxed;
use tilecraft::*;

/// Ground in 400 stacks around the origin.
fn ground() -> Saved {
    let mut world = small_world();
    fill(&mut world, [-80, 0, -80], [79, 0, 79], "grass");
    fill(&mut world, [17, 1, 65], [19, 1, 66], "snow");
    Saved::new(world)
}

/// It works on 16 chunks at a time.
fn capped(saved: &Saved, disk: Disk) -> World {
    let mut world = saved.open();
    world.set_memory_cap(Some(0));
    world.set_scratch(Scratch::new(disk));
    world
}

fn large_edit(world: &mut World) -> Transaction {
    let (sand, stone) = (world.tile("sand").unwrap(), world.tile("stone").unwrap());
    let dots = (-60..60).map(|i| (CellPos::new(i, 0, i * 37 % 70), Some(stone)));
    let road =
        world.describing(|edit| edit.add_path("road", "road", &[[0, 0], [9, 0]].map(brush::Column::from)));
    (Transaction::new().fill(Slot::Body, CellBox::new([-75, -1, -77], [90, 0, 3]), sand))
        .erase_tiles(CellBox::new([i32::MIN, 0, -20], [41, 9, i32::MAX]))
        .put(Slot::Body, dots)
        .then(road.unwrap().0)
}

#[test]
fn a_large_edit_is_made_and_undone_with_few_chunks_in_memory() {
    let (saved, other) = (ground(), ground());
    let (mut world, mut whole, mut history) = (capped(&saved, Disk::default()), other.open(), History::new());
    let (before, edit) = (tiles(&mut whole, View::Composed), large_edit(&mut world));
    whole.apply_blocking(&edit).unwrap();
    let after = tiles(&mut whole, View::Composed);

    history.apply_blocking(&mut world, "large", &edit).unwrap();
    assert!(world.loaded_chunks() <= 16, "{}", world.loaded_chunks());
    assert_eq!(tiles(&mut world, View::Composed), after);
    assert_eq!(history.undo_blocking(&mut world).unwrap().as_deref(), Some("large"));
    assert!(world.loaded_chunks() <= 16 && !world.has_unsaved_edits());
    assert_eq!(tiles(&mut world, View::Composed), before);
    history.redo_blocking(&mut world).unwrap();
    world.save().unwrap();
    assert_eq!(saved.tiles(), after);

    // What was recorded in pieces can be undone whole.
    world.blocking(|world| history.undo(world)).unwrap();
    assert_eq!(tiles(&mut world, View::Composed), before);
}

#[test]
fn a_piece_that_fails_takes_back_those_before_it() {
    let saved = ground();
    saved.damage([2, 0, 8]);
    let mut world = capped(&saved, Disk::default());
    let edit = large_edit(&mut world);
    let error = world.apply_in_pieces_blocking(&edit).unwrap_err();
    assert!(error.to_string().contains("2,0,8"), "{error}");
    assert!(!world.has_unsaved_edits() && world.objects().is_empty());
    let grass = world.tile("grass").unwrap();
    assert_eq!(
        world.blocking(|world| Ok(world.get(Slot::Body, [0, 0, -70])?.copied())).unwrap(),
        Some(grass)
    );
}

#[test]
fn a_full_scratch_disk_leaves_no_half_edit() {
    let (saved, disk) = (ground(), Disk::default());
    disk.1.store(true, Relaxed);
    let mut world = capped(&saved, disk);
    let edit = large_edit(&mut world);
    assert!(world.apply_in_pieces_blocking(&edit).is_err());
    world.set_memory_cap(None);
    assert_eq!(tiles(&mut world, View::Composed), saved.tiles());
}

#[test]
fn a_bake_in_groups_equals_one_at_once_and_keeps_what_is_seen() {
    let saved = ground();
    let brushes = "path road road -78,-70 70,-70 70,60\narea square plaza --rect -60,-74 -50,-66
        area wood forest --rect -79,-79 79,-40\narea town building --rect 60,40 68,48\npin 0,1,-70 empty";
    let [mut world, mut whole] =
        [(); 2].map(|()| World::open_read_only(&saved.path).unwrap().new_game().unwrap());
    world.set_memory_cap(Some(0));
    world.set_scratch(Scratch::new(Disk::default()));
    for world in [&mut world, &mut whole] {
        script::run_blocking(world, brushes).unwrap();
    }
    let seen = tiles(&mut whole, View::Composed);
    for name in ["road", "wood"] {
        let bake = whole.blocking(|world| world.baking(name)).unwrap();
        whole.apply_blocking(&bake).unwrap();
        let bake = world.baking_blocking(name).unwrap();
        assert!(world.loaded_chunks() < 200, "{}", world.loaded_chunks());
        world.apply_in_pieces_blocking(&bake).unwrap();
        assert_eq!(world.objects().len(), whole.objects().len());
    }
    assert_eq!(tiles(&mut world, View::Base), tiles(&mut whole, View::Base));
    assert_eq!(tiles(&mut world, View::Composed), seen);
}

#[test]
fn a_large_box_is_copied_cut_and_moved_with_few_chunks_in_memory() {
    let saved = ground();
    let [mut world, mut whole] =
        [(); 2].map(|()| World::open_read_only(&saved.path).unwrap().new_game().unwrap());
    world.set_memory_cap(Some(0));
    world.set_scratch(Scratch::new(Disk::default()));
    [&mut world, &mut whole].into_iter().for_each(|own| own.set_id_source(morsels::SeededIds::new(1)));
    let steps = [
        "fill -40,1,-8 39,2,7 wall --side +x\nfill -40,1,-8 39,2,7 wall --side +z\nfill 0,1,-60 3,1,60 stairs",
        "area wood forest --rect -38,-68 37,-35\npath road road -30,-30 30,-30\ncopy -40,0,-70 39,4,70",
        "paste 3,2,5 --turn 1 --overlay",
        "move -70,0,-70 39,9,7 -59,1,-61 --mirror x\nundo\nredo",
        "cut -77,0,-30 70,3,30\npaste -50,-1,-3 --turn 2",
    ];
    for step in steps {
        script::run_blocking(&mut world, step).unwrap();
        assert!(world.loaded_chunks() <= 80, "{step}: {}", world.loaded_chunks());
        script::run_blocking(&mut whole, step).unwrap();
        assert_eq!(tiles(&mut world, View::Composed), tiles(&mut whole, View::Composed), "{step}");
        assert_eq!(world.objects().len(), whole.objects().len(), "{step}");
    }
}

#[test]
fn a_copy_in_parts_is_the_whole_one_and_goes_as_bytes_into_chunks_of_another_size() {
    let (saved, area) = (ground(), CellBox::new([-70, 0, -70], [70, 1, 70]));
    let mut world = capped(&saved, Disk::default());
    let parts = world.copy_blocking(area).unwrap();
    let unchanged = world.assuming_copy(&parts);
    let whole = world.blocking(|world| world.copy(area)).unwrap();
    let read: Clipboard = codec::from_bytes(codec::to_bytes(&parts).unwrap()).unwrap();
    assert!(parts == whole && read == whole);

    let pasted = [&read, &whole].map(|copy| {
        let mut other = World::new();
        crate::clipboard::paste(&mut other, copy, Paste::at([1, 2, 3]));
        tiles(&mut other, View::Base)
    });
    assert!(pasted[0] == pasted[1] && pasted[0].len() == 141 * 141 + 6);

    // What it assumes is checked against a whole copy.
    script::run_blocking(&mut world, "fill 75,1,0 75,1,0 sand").unwrap();
    world.apply_blocking(&unchanged).unwrap();
    script::run_blocking(&mut world, "fill 0,1,-70 0,1,-70 sand").unwrap();
    assert!(matches!(world.apply_blocking(&unchanged), Err(WorldError::Outdated(_))));
}
