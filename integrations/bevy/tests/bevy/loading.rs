use crate::game::{Game, fill, meadow, set};
use crate::kit;
use bevy::prelude::*;
use tilecraft::stream::Readiness;
use tilecraft::{CellBox, ChunkKey, Slot};
use tilecraft_bevy::{
    Chunk, ChunkChange, LevelSettings, LoadWorld, Solids, TileViewer, TileWorld, WorldChange,
};

#[test]
fn a_level_of_either_form_streams_in_and_out() {
    let mut game = Game::new();
    for file in ["meadow.tcw", "meadow.tct"] {
        game.store(file, meadow());
        game.show(game.level(file));
        assert_eq!((game.all::<Chunk>().len(), game.all::<Mesh3d>().len()), (4, 4));
        assert_eq!(game.whole_volume(), 256.0);
    }
    game.chunk_events.clear();
    game.look_from([500.0, 0.0, 0.0]).frame();
    assert_eq!(game.descendants(game.root).len(), 1);
    assert!(
        game.app
            .world()
            .resource::<Assets<Mesh>>()
            .iter()
            .all(|(_, mesh)| !mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR))
    );
    game.look_from([8.0, 4.0, 8.0]);
    let (left, entered) = game.chunk_events.split_at(4);
    assert!(left.iter().all(|event| matches!(event.change, ChunkChange::Left)) && entered.len() == 4);
    for event in entered {
        let ChunkChange::Entered(entity, content) = &event.change else { panic!("{event:?}") };
        assert_eq!(
            (game.get::<Chunk>(*entity).key, content.key, event.world),
            (event.key, event.key, game.root)
        );
    }
    game.app.world_mut().entity_mut(game.root).remove::<TileWorld>();
    assert_eq!(game.descendants(game.root), []);
}

#[test]
fn a_tileset_is_found_beside_a_level_or_in_its_pack() {
    let mut game = Game::new();
    let level = |game: &Game| {
        let mut world = kit::world(game, [1.0; 3]);
        fill(&mut world, [2, 1, 2], [2, 1, 2], "post");
        world
    };
    game.store("levels/beside.tcw", level(&game));
    for file in ["levels/beside.tcw", "packed.tcw"] {
        if file == "packed.tcw" {
            kit::pack(&game, level(&game), file);
        }
        game.show(game.level(file));
        assert_eq!(game.whole_volume(), 64.125);
        let parts = game.all::<MeshMaterial3d<StandardMaterial>>();
        assert_eq!(parts.len(), 2);
        for part in parts {
            let world = game.app.world();
            let material = world
                .resource::<Assets<StandardMaterial>>()
                .get(game.get::<MeshMaterial3d<StandardMaterial>>(part))
                .unwrap();
            let image =
                world.resource::<Assets<Image>>().get(material.base_color_texture.as_ref().unwrap()).unwrap();
            // 4 by 2 pixels, then 2 by 1, then 1.
            assert_eq!(
                (image.data.clone(), image.texture_descriptor.mip_level_count),
                (Some(kit::GREEN.repeat(11)), 3)
            );
        }
    }
    assert!(
        matches!(game.world_events[..], [WorldChange::Opened, WorldChange::Opened]),
        "{:?}",
        game.world_events
    );
}

#[test]
fn what_cannot_be_opened_says_why() {
    let mut game = Game::server(|_| {});
    game.store("far/too/deep.tcw", kit::world(&game, [1.0; 3]));
    game.store("outside.tcw", kit::world(&game, [1.0; 3]));
    game.store("levels/typo.tcw", kit::world(&game, [1.0; 3]));
    game.store("good.tcw", meadow());
    std::fs::write(game.path("kit/set.toml"), "\n[kinds.moss]\ncolor = 5").unwrap();
    std::fs::write(game.path("junk.tcw"), "not a world").unwrap();
    let before = std::fs::read(game.path("good.tcw")).unwrap();
    for (load, words) in [
        (game.level("gone.tcw"), "gone.tcw"),
        (game.level("junk.tcw"), "junk.tcw"),
        (game.level("far/too/deep.tcw"), "its tileset far/kit/set.toml cannot be read"),
        (game.level("outside.tcw"), "../kit/set.toml lies outside the assets folder"),
        (game.level("levels/typo.tcw"), "kit/set.toml, line 3"),
        (game.level("good.tcw").with_savegame(game.path("good.tcw")), "good.tcw is not a savegame"),
    ] {
        game.app.world_mut().entity_mut(game.root).insert(load);
        let said = game.until(|game| !game.world_events.is_empty()).world_events.pop();
        assert!(
            matches!(&said, Some(WorldChange::OpenFailed(problem)) if problem.to_string().contains(words)),
            "{said:?}"
        );
        assert_eq!(game.all::<TileWorld>(), []);
    }
    assert_eq!(std::fs::read(game.path("good.tcw")).unwrap(), before);
}

#[test]
fn a_missing_model_is_reported_and_has_a_stand_in() {
    let mut game = Game::new();
    let mut world = kit::world(&game, [1.0; 3]);
    fill(&mut world, [2, 1, 2], [2, 1, 2], "lamp");
    game.store("levels/a.tcw", world);
    std::fs::remove_file(game.path("kit/lamp.gltf")).unwrap();
    game.show(game.level("levels/a.tcw"));
    let said = game.world_events.last();
    assert!(
        matches!(said, Some(WorldChange::AssetFailed(problem)) if problem.to_string().contains("kit/lamp.gltf")),
        "{said:?}"
    );
    let lamp = game.tiles().tile_entity(Slot::Body, [2, 1, 2]).unwrap();
    assert_eq!(game.volume(lamp), 0.512);
}

#[test]
fn a_large_file_is_read_as_it_streams_and_a_bad_read_can_be_retried() {
    let (mut game, mut world) = (Game::server(|_| {}), meadow());
    fill(&mut world, [400, 0, 0], [407, 0, 7], "stone");
    game.store("large.tcw", world);
    let loader = game.app.world().resource::<AssetServer>().load_builder();
    let level =
        loader.with_settings(|settings: &mut LevelSettings| settings.read_whole_up_to = 0).load("large.tcw");
    assert_eq!(game.show(LoadWorld::new(level)).all::<Solids>().len(), 4);

    let (far, bytes) = (CellBox::single([400, 0, 0]), std::fs::read(game.path("large.tcw")).unwrap());
    std::fs::write(game.path("large.tcw"), vec![0; bytes.len()]).unwrap();
    game.look_from([400.0, 0.0, 0.0]);
    let failed = game.chunk_events.iter().find(|event| event.key == ChunkKey::new(50, 0, 0)).unwrap();
    assert!(
        matches!(&failed.change, ChunkChange::Failed(error) if error.to_string().contains("large.tcw")),
        "{failed:?}"
    );
    assert_eq!(game.tiles().readiness(far), Readiness::Failed);

    std::fs::write(game.path("large.tcw"), bytes).unwrap();
    game.tiles().retry_failed();
    assert_eq!((game.settle().all::<Solids>().len(), game.tiles().readiness(far)), (1, Readiness::Ready));
}

#[test]
fn a_reloaded_level_is_shown_unless_that_would_lose_edits() {
    let mut game = Game::new();
    let patch = |game: &mut Game, last: i32| {
        let mut world = meadow();
        fill(&mut world, [0, 1, 0], [last, 1, 0], "stone");
        game.store("a.tcw", world);
        game.app.world_mut().resource_mut::<Messages<AssetEvent<tilecraft_bevy::Level>>>().clear();
        game.app.world().resource::<AssetServer>().reload("a.tcw");
        game.until(|game| {
            !game.app.world().resource::<Messages<AssetEvent<tilecraft_bevy::Level>>>().is_empty()
        });
        game.frame();
        game.settle().whole_volume()
    };
    game.store("a.tcw", meadow());
    game.show(game.level("a.tcw"));
    assert_eq!(patch(&mut game, 1), 258.0);
    set(game.tiles(), Slot::Body, [9, 0, 9], None);
    assert_eq!(patch(&mut game, 4), 257.0);
}

#[test]
fn viewers_decide_what_is_shown_and_how_finely() {
    let (mut game, mut world) = (Game::server(|_| {}), meadow());
    fill(&mut world, [0, 0, -100], [7, 0, 100], "grass");
    let camera = (TileViewer::frustum(90.0).with_levels([40.0]), Projection::default());
    game.app.world_mut().entity_mut(game.viewer).insert(camera);
    game.show(TileWorld::new(world));
    let seen = |game: &mut Game, z| {
        let entity = game.tiles().chunk_entity(ChunkKey::new(0, 0, z))?;
        Some((game.get::<Chunk>(entity).level, game.app.world().get::<Solids>(entity).is_some()))
    };
    assert_eq!([-1, -9, 9].map(|z| seen(&mut game, z)), [Some((0, true)), Some((1, false)), None]);
    let hold = game.tiles().hold(CellBox::single([0, 0, 75]));
    assert_eq!(seen(game.settle(), 9), Some((0, true)));
    game.tiles().release(hold);
    assert_eq!(seen(game.look_from([8.0, 4.0, -60.0]), 9), None);
    assert_eq!(seen(&mut game, -9), Some((0, true)));
}

#[test]
fn art_that_is_read_ahead_needs_no_file_afterwards() {
    let mut game = Game::new();
    let mut world = kit::world(&game, [1.0; 3]);
    fill(&mut world, [2, 1, 2], [2, 1, 2], "lamp");
    game.store("levels/a.tcw", world);
    let loader = game.app.world().resource::<AssetServer>().load_builder();
    let level: Handle<tilecraft_bevy::Level> = loader
        .with_settings(|settings: &mut LevelSettings| settings.read_art_ahead = true)
        .load("levels/a.tcw");
    game.until(|game| game.app.world().resource::<AssetServer>().is_loaded(&level));
    std::fs::remove_dir_all(game.path("kit")).unwrap();
    game.show(LoadWorld::new(level));
    assert!(matches!(game.world_events[..], [WorldChange::Opened]), "{:?}", game.world_events);
}

#[test]
fn a_savegame_is_resumed_from_bytes() {
    let mut game = Game::new();
    game.store("a.tcw", meadow());
    game.show(game.level("a.tcw"));
    fill(game.tiles(), [1, 1, 1], [1, 1, 1], "stone");
    let storage = tilecraft::codec::file::MemoryStorage::new();
    game.tiles().save_to(storage.clone()).unwrap();

    let mut next = Game::new();
    next.store("a.tcw", meadow());
    next.show(next.level("a.tcw").with_savegame_bytes(storage.to_vec()));
    assert!(next.tiles().get(Slot::Body, [1, 1, 1]).unwrap().is_some());
}
