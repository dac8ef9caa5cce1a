//! Tilesets that have no path, and changing a world's tileset.

use crate::game::run;
use crate::{Saved, fill, small_world};
use tilecraft::codec::file::{FileReader, IfExists, MemoryStorage};
use tilecraft::document::{Document, Side, merge};
use tilecraft::stream::asset::{AssetPath, Embedded};
use tilecraft::{Settings, Tileset, World, WorldError};

fn text(kind: &str) -> String {
    format!("extends = 'starter'\n[kinds.{kind}]\ncolour = '#ff5a1f'\n")
}

fn with(kind: &str) -> Tileset {
    Tileset::from_toml(&text(kind)).unwrap()
}

fn has(world: &World, kind: &str) -> bool {
    world.tileset().kinds().find(kind).is_some()
}

fn reopened(world: &World) -> World {
    World::from_reader(world.reader().unwrap().clone(), |path| panic!("asked for {path}")).unwrap()
}

#[test]
fn a_tileset_with_no_path_goes_wherever_its_world_does() {
    let path = |path| AssetPath::new(path).unwrap();
    let files = Embedded::new().with(path("lamp.gltf"), "model").with(path("lamp.bin"), "its buffer");
    let tileset = Tileset::from_toml(&(text("lava") + "[kinds.lamp]\nmodel = 'lamp.gltf'")).unwrap();
    let mut world = World::with_settings(Settings::default(), tileset.with_assets(files)).unwrap();
    fill(&mut world, [0; 3], [1; 3], "lava");
    let saved = Saved::new(world);
    let (mut world, as_text) = (saved.open(), saved.folder.path().join("w.tct"));
    assert!(!world.has_unsaved_edits());
    world.fork_blocking().unwrap().save_as(&as_text, IfExists::Refuse).unwrap();
    let mut packed = world.fork_blocking().unwrap();
    packed
        .save_pack_to(MemoryStorage::new(), |_: &_, _, _: &_| Ok(tilecraft::Asset::Model(Default::default())))
        .unwrap();
    for world in [world, World::open(&as_text).unwrap(), reopened(&packed)] {
        assert!(has(&world, "lava") && world.holds_tileset() && world.settings().tileset.is_none());
        assert_eq!(world.tileset().asset_source().read(&path("lamp.bin")).unwrap(), "its buffer");
    }
}

#[test]
fn a_tileset_file_is_held_until_there_is_a_path_to_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("set.toml"), text("lava")).unwrap();
    let tileset = Tileset::open(folder.path().join("set.toml")).unwrap();
    let mut world = World::with_settings(Settings::default(), tileset).unwrap();
    world.save_to(MemoryStorage::new()).unwrap();
    assert!(has(&reopened(&world), "lava"));
    world.save_as(folder.path().join("w.tcw"), IfExists::Refuse).unwrap();
    std::fs::write(folder.path().join("set.toml"), text("moss")).unwrap();
    assert!(has(&World::open_read_only(folder.path().join("w.tcw")).unwrap(), "moss"));
}

#[test]
fn a_world_reopens_with_the_tileset_that_it_was_last_given() {
    let saved = Saved::new(small_world());
    let file = |kind: &str| {
        let path = saved.folder.path().join(format!("{kind}.toml"));
        std::fs::write(&path, text(kind)).unwrap();
        Tileset::open(path).unwrap()
    };
    let steps = [
        (with("lava"), None),
        (with("moss"), None),
        (file("ice"), Some("ice.toml")),
        (file("mud"), Some("mud.toml")),
        (with("ash"), None),
        (Tileset::starter(), None),
    ];
    for (tileset, path) in steps {
        let mut world = saved.open();
        world.set_tileset_blocking(tileset.clone()).unwrap();
        assert!(world.has_unsaved_edits() && world.tileset().text() == tileset.text());
        assert_eq!(world.unsaved_edits().unwrap().tileset().unwrap().1, path);
        world.save().unwrap();
        assert!(!world.has_unsaved_edits() && world.unsaved_edits().unwrap().tileset().is_none());
        let world = World::open_read_only(&saved.path).unwrap();
        assert_eq!((world.tileset().text(), world.settings().tileset.as_deref()), (tileset.text(), path));
    }
    assert_eq!(FileReader::open_path(&saved.path).unwrap().blob_names().unwrap(), ["settings"]);
}

#[test]
fn reloading_a_tileset_from_its_own_file_is_no_edit() {
    let saved =
        Saved::new(World::with_settings(Settings::default().with_tileset("set.toml"), with("a")).unwrap());
    let set = saved.folder.path().join("set.toml");
    std::fs::write(&set, text("a")).unwrap();
    let mut world = saved.open();
    std::fs::write(&set, text("b")).unwrap();
    for tileset in [with("b"), Tileset::open(&set).unwrap()] {
        world.set_tileset_blocking(tileset).unwrap();
        assert!(has(&world, "b") && !world.has_unsaved_edits());
    }
}

#[test]
fn a_pack_takes_another_tileset_and_stays_a_pack() {
    let mut world = World::with_settings(Settings::default().with_tileset("set.toml"), with("a")).unwrap();
    world.save_pack_to(MemoryStorage::new(), |_: &_, _, _: &_| Err("it names no file".into())).unwrap();
    assert!(!world.has_unsaved_edits());
    world.set_tileset_blocking(with("b")).unwrap();
    world.save().unwrap();
    assert!(has(&reopened(&world), "b"));
}

#[test]
fn another_path_is_an_unsaved_edit_until_it_is_saved_or_taken_back() {
    let mut world = World::with_settings(Settings::default().with_tileset("a"), with("a")).unwrap();
    world.save_to(MemoryStorage::new()).unwrap();
    for (path, differs) in [("b", true), ("a", false), ("b", true)] {
        world.set_tileset_path(path).unwrap();
        assert_eq!(
            [world.has_unsaved_edits(), world.fork_blocking().unwrap().has_unsaved_edits()],
            [differs; 2]
        );
    }
    // The file has `b` from here on, and the world has not heard.
    drop(world.begin_save().unwrap().run());
    world.set_tileset_path("a").unwrap();
    assert!(world.has_unsaved_edits());
    world.save().unwrap();
    let file = Document::from_reader(world.reader().unwrap().clone()).unwrap();
    assert!(file.settings().tileset.as_deref() == Some("a") && !world.has_unsaved_edits());
}

#[test]
fn a_held_tileset_and_a_path_merge_as_one_choice() {
    let version = |edit: &dyn Fn(&mut World)| {
        let mut world = small_world();
        edit(&mut world);
        world.save_to(MemoryStorage::new()).unwrap();
        Document::from_reader(world.reader().unwrap().clone()).unwrap()
    };
    let (base, theirs) =
        (version(&|_| {}), version(&|world| world.set_tileset_blocking(with("lava")).unwrap()));
    let painted = version(&|world| run(world, "fill 0,0,0 1,1,1 sand"));
    let merged = merge(&base, &painted, &theirs, Side::Ours).unwrap().document().unwrap();
    assert!(has(&World::from_reader(merged.reader().clone(), |_| unreachable!()).unwrap(), "lava"));

    let named = version(&|world| world.set_tileset_path("moss.toml").unwrap());
    for (side, kind) in [(Side::Ours, "moss"), (Side::Theirs, "lava")] {
        let merged = merge(&base, &named, &theirs, side).unwrap();
        assert_eq!(merged.conflicts().len(), 1);
        let world = World::from_reader(merged.document().unwrap().reader().clone(), |_| Ok(with("moss")));
        assert!(has(&world.unwrap(), kind));
    }
}

#[test]
fn a_merge_that_would_not_open_leaves_the_file_as_it_is() {
    for name in ["w.tcw", "w.tct"] {
        let folder = tempfile::tempdir().unwrap();
        let (path, pulled) = (folder.path().join(name), folder.path().join(format!("new-{name}")));
        let mut world = small_world();
        world.save_as(&path, IfExists::Refuse).unwrap();
        Document::open(&path).unwrap().save_as(&pulled, IfExists::Refuse, Some("set.toml")).unwrap();
        std::fs::rename(&pulled, &path).unwrap();
        let bytes = std::fs::read(&path).unwrap();
        fill(&mut world, [0; 3], [0; 3], "sand");
        assert!(matches!(world.save_merging(None), Err(WorldError::Tileset(_))));
        assert!(std::fs::read(&path).unwrap() == bytes && world.has_unsaved_edits());

        std::fs::write(folder.path().join("set.toml"), text("lava")).unwrap();
        let mut merged = world.save_merging(None).unwrap().unwrap();
        assert!(has(&merged, "lava") && !merged.has_unsaved_edits());
        assert_eq!(crate::tiles(&mut merged, tilecraft::View::Base), ["0,0,0 body sand 0 0"]);
    }
}
