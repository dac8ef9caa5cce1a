//! Autosaves, forks, and changing the tileset under unsaved edits.

use super::{Saved, fill, small_world, tiles};
use tilecraft::codec::file::IfExists;
use tilecraft::grid::{Look, PackedChunk};
use tilecraft::script::run_blocking;
use tilecraft::{CellBox, History, SaveError, Settings, Slot, Tileset, Transaction, View, World, WorldError};

fn level() -> Saved {
    let mut world = small_world();
    run_blocking(
        &mut world,
        "fill 0,0,0 23,0,23 grass\npath main road 2,2 20,2\narea w forest --circle 9,9 5",
    )
    .unwrap();
    Saved::new(world)
}

const EDITS: &str =
    "erase 0,0,16 7,0,23\nfill 9,1,20 9,3,20 stone\nmove-node main 20,2 20,9\nremove w\npin 1,1,1 sand";

#[test]
fn an_autosave_brings_back_every_edit_and_nothing_more() {
    let saved = level();
    let mut world = saved.open();
    assert!(world.unsaved_edits().unwrap().into_transaction_blocking().unwrap().is_empty());
    run_blocking(&mut world, EDITS).unwrap();
    let heat = world.open_map::<PackedChunk<u8>>("heat").unwrap();
    world.apply(&Transaction::new().set(heat, [3, 3, 3], 7)).unwrap();
    let autosave =
        world.unsaved_edits().unwrap().into_transaction_blocking().unwrap().to_bytes(&World::new()).unwrap();
    let expected = tiles(&mut world, View::Composed);
    drop(world);

    let mut world = saved.open();
    let edits = world.restoring(&Transaction::from_bytes(autosave).unwrap()).unwrap();
    world.apply_blocking(&edits.transaction).unwrap();
    assert_eq!(tiles(&mut world, View::Composed), expected);
    let heat = world.open_map::<PackedChunk<u8>>("heat").unwrap();
    assert_eq!(world.get(heat, [3, 3, 3]).unwrap(), Some(&7));
    world.save().unwrap();
    assert!(world.unsaved_edits().unwrap().into_transaction_blocking().unwrap().is_empty());
}

#[test]
fn an_autosave_wins_over_a_file_that_changed_and_keeps_the_rest_of_it() {
    let saved = level();
    let mut world = saved.open();
    run_blocking(&mut world, "move-node main 20,2 20,9\nfill 5,0,5 6,0,5 snow\ndisable w").unwrap();
    let autosave = world.unsaved_edits().unwrap().into_transaction_blocking().unwrap();
    drop(world);
    let mut world = saved.open();
    run_blocking(&mut world, "move-node main 20,2 12,2\nfill 4,0,5 5,0,5 sand\nremove w").unwrap();
    world.save().unwrap();

    let restored = world.restoring(&autosave).unwrap();
    world.apply_blocking(&restored.transaction).unwrap();
    assert_eq!(restored.left_out, 1);
    assert!(world.brush_edit().node_at("main", [20, 9]).is_ok());
    let kinds =
        [4, 5, 6].map(|x| &world.kinds()[world.get(Slot::Body, [x, 0, 5]).unwrap().unwrap().kind()].name);
    assert_eq!(kinds, ["sand", "snow", "snow"]);
}

#[test]
fn a_fork_has_the_unsaved_edits_and_goes_its_own_way() {
    let saved = level();
    let mut never_saved = small_world();
    run_blocking(
        &mut never_saved,
        "fill 0,0,0 23,0,23 grass\npath main road 2,2 20,2\narea w forest --circle 9,9 5",
    )
    .unwrap();
    for mut world in [saved.open(), never_saved] {
        run_blocking(&mut world, EDITS).unwrap();
        let (mut fork, expected) = (world.fork_blocking().unwrap(), tiles(&mut world, View::Composed));
        assert_eq!(tiles(&mut fork, View::Composed), expected);
        fill(&mut fork, [0, 5, 0], [1, 5, 1], "snow");
        assert!(matches!(fork.save(), Err(WorldError::Save(SaveError::NoFile))));
        assert_eq!(tiles(&mut world, View::Composed), expected);
    }
}

#[test]
fn another_tileset_keeps_names_edits_history_and_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, set) = (folder.path().join("w.tcw"), folder.path().join("set.toml"));
    let tileset = |names: &[&str]| {
        let kinds: Vec<_> =
            names.iter().map(|name| format!("[kinds.{name}]\ncolour = \"#102030\"\n")).collect();
        std::fs::write(&set, kinds.concat()).unwrap();
        Tileset::open(&set).unwrap()
    };
    let mut world =
        World::with_settings(Settings::default().with_tileset("set.toml"), tileset(&["b", "c"])).unwrap();
    fill(&mut world, [0, 0, 0], [0, 0, 0], "b");
    world.save_as(&path, IfExists::Refuse).unwrap();
    let (mut history, c) = (History::new(), world.tile("c").unwrap());
    history
        .apply(&mut world, "Draw", &Transaction::new().fill(Slot::Body, CellBox::single([1, 0, 0]), c))
        .unwrap();
    let expected = tiles(&mut world, View::Base);

    world.set_tileset_blocking(tileset(&["a", "b"])).unwrap();
    assert_eq!(tiles(&mut world, View::Base), expected);
    assert_eq!(world.kinds()[world.tile("c").unwrap().kind()].look, Look::Placeholder);
    assert!(world.has_unsaved_edits() && World::open(&path).is_err(), "it is still the writer");
    world.blocking(|world| history.undo(world)).unwrap();
    assert_eq!(tiles(&mut world, View::Base), expected[..1]);
    world.blocking(|world| history.redo(world)).unwrap();
    world.save().unwrap();

    std::fs::create_dir(folder.path().join("sub")).unwrap();
    world.save_as(folder.path().join("sub/w.tcw"), IfExists::Refuse).unwrap();
    for path in [path, folder.path().join("sub/w.tcw")] {
        assert_eq!(tiles(&mut World::open_read_only(path).unwrap(), View::Base), expected);
    }
}

#[test]
fn known_diagnostics_follow_what_was_composed() {
    let mut world = small_world();
    run_blocking(&mut world, "path steep road 0,0,0 2,9,0").unwrap();
    assert!(world.known_diagnostics().is_empty());
    world.compose([0, 0, 0].into()).unwrap();
    let known = world.known_diagnostics();
    assert!(!known.is_empty());
    assert_eq!(known.len(), world.brush_diagnostics_blocking().unwrap().len());
}

#[test]
fn an_autosave_has_the_kinds_that_only_a_prefab_uses() {
    let saved = level();
    for (mut world, mut restored) in
        [(saved.open(), World::open_read_only(&saved.path).unwrap()), (small_world(), small_world())]
    {
        let mut fragment = tilecraft::Fragment::new(world.chunk_size());
        let orange = fragment.colour_tile([255, 128, 0]).unwrap();
        fragment.cells.set([0; 3], orange);
        world.apply_blocking(&Transaction::new().paste(fragment, [0, 9, 0])).unwrap();
        run_blocking(&mut world, "cut 0,9,0 0,9,0\nprefab dot --clipboard\nplace a dot 5,9,5").unwrap();
        let autosave =
            world.unsaved_edits().unwrap().into_transaction_blocking().unwrap().to_bytes(&world).unwrap();
        let edits = restored.restoring(&Transaction::from_bytes(autosave).unwrap()).unwrap();
        restored.apply_blocking(&edits.transaction).unwrap();
        assert_eq!(tiles(&mut restored, View::Composed), tiles(&mut world, View::Composed));
        assert_eq!(restored.colour(restored.tile("rgb.ff8000").unwrap()), [255, 128, 0, 255]);
    }
}
