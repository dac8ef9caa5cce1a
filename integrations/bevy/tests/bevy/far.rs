use crate::game::{Game, fill, meadow};
use bevy::camera::visibility::VisibilityRange;
use bevy::prelude::*;
use tilecraft::stream::Readiness;
use tilecraft::{CellBox, ChunkKey, Settings, Tileset};
use tilecraft_bevy::{
    Chunk, ChunkChange, FarChunk, MovingTile, PlacedObject, PooledTile, Solids, TileSettings, TileViewer,
    TileWorld,
};

#[test]
fn a_frame_spawns_no_more_entities_than_its_budget_and_tells_of_whole_chunks_only() {
    let (mut game, mut world) = (Game::new(), meadow());
    fill(&mut world, [0, 1, 0], [15, 2, 15], "rock.large");
    let settings = TileSettings::default().with_entity_budget(20);
    game.app.world_mut().entity_mut(game.root).insert(TileWorld::with_settings(world, settings));
    let (mut count, area) = (0, CellBox::new([0; 3], [15, 2, 15]));
    game.until(|game| {
        let before = std::mem::replace(&mut count, game.all::<Mesh3d>().len());
        assert!(count - before <= 20, "{before} to {count}");
        for event in std::mem::take(&mut game.chunk_events) {
            let ChunkChange::Entered(entity, _) = event.change else { panic!("{event:?}") };
            assert_eq!(game.descendants(entity).len(), 2 + 128);
        }
        let whole = game.all::<Chunk>().len();
        let keys = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[x, z]| ChunkKey::new(x, 0, z));
        assert_eq!(keys.iter().filter_map(|key| game.tiles().chunk_entity(*key)).count(), whole);
        assert!(
            whole == 4
                || game.tiles().readiness(area) != Readiness::Ready && game.tiles().waiting() > 0
                || count == 0
        );
        game.tiles().is_settled()
    });
    assert_eq!(count, 4 + 512);
    assert_eq!(game.tiles().readiness(area), Readiness::Ready);
}

#[test]
fn pooled_tiles_moving_tiles_and_objects_keep_to_the_budget_too() {
    let mut game = Game::new();
    let mut world = crate::kit::world(&game, [1.0; 3]);
    fill(&mut world, [0, 1, 0], [7, 1, 7], "lamp");
    fill(&mut world, [0, 2, 0], [7, 2, 7], "lift");
    fill(&mut world, [0, 3, 0], [7, 3, 7], "gate");
    let chests = String::from_iter((0..64).map(|n| format!("object chest{n} chest {},4,{}\n", n % 8, n / 8)));
    tilecraft::script::run_blocking(&mut world, &chests).unwrap();
    let settings = TileSettings::default().with_entity_budget(20);
    game.app.world_mut().entity_mut(game.root).insert(TileWorld::with_settings(world, settings));
    let mut count = game.descendants(game.root).len();
    game.until(|game| {
        let before = std::mem::replace(&mut count, game.descendants(game.root).len());
        // The last thing of a frame may go over, and a scene's nodes may come a frame late.
        assert!(count - before <= 40, "{before} to {count}");
        game.tiles().is_settled()
    });
    let counts =
        (game.all::<PooledTile>().len(), game.all::<MovingTile>().len(), game.all::<PlacedObject>().len());
    assert_eq!(counts, (128, 64, 64));
    for cell in CellBox::new([0, 2, 0], [7, 3, 7]).iter() {
        let entity = game.tiles().tile_entity(tilecraft::Slot::Body, cell).unwrap();
        assert!(!game.get::<Solids>(entity).boxes.is_empty());
    }
}

#[test]
fn a_horizon_shows_the_distance_in_its_place_with_fading_woods_and_nothing_solid() {
    let settings = Settings::default().with_cell_size([2.0, 1.0, 2.0]);
    let mut world = tilecraft::World::with_settings(settings, Tileset::starter()).unwrap();
    let script = "fill 1024,4,0 1151,4,127 grass\narea wood woods --circle 1088,64 50";
    tilecraft::script::run_blocking(&mut world, script).unwrap();
    let mut game = Game::new();
    game.app.world_mut().entity_mut(game.viewer).insert(TileViewer::horizon(256.0, 4000.0));
    game.show(TileWorld::new(world)).look_from([1000.0, 20.0, 128.0]);
    assert!(
        game.all::<Chunk>().is_empty() && game.all::<Solids>().is_empty() && game.chunk_events.is_empty()
    );
    assert!(!game.all::<FarChunk>().is_empty());
    let [low, high] = game.bounds(game.root);
    assert!(
        (low.x - 2048.0).abs() <= 16.0 && (high.x - 2304.0).abs() <= 16.0 && high.y > 6.0,
        "{low} {high}"
    );
    let ranges = game.all::<VisibilityRange>();
    assert!(
        !ranges.is_empty()
            && ranges.iter().all(|own| game.get::<VisibilityRange>(*own).end_margin.end > 400.0)
    );

    game.look_from([2176.0, 20.0, 128.0]);
    assert!(game.all::<FarChunk>().is_empty() && game.all::<VisibilityRange>().is_empty());
    assert!(!game.all::<Solids>().is_empty());
}
