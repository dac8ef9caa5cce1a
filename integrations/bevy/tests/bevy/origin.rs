use crate::game::{Game, fill, meadow};
use bevy::prelude::*;
use tilecraft::{CellBox, Slot};
use tilecraft_bevy::{FloatingOrigin, IgnoresOrigin, TileSettings, TileWorld, WorldChange};

#[test]
fn cells_far_out_are_exactly_one_apart() {
    const FAR: i32 = 2_000_000_001;
    let (mut game, mut world) = (Game::new(), meadow());
    fill(&mut world, [FAR, 0, -FAR], [FAR + 9, 0, -FAR], "stone");
    fill(&mut world, [FAR, 1, -FAR], [FAR + 1, 1, -FAR], "pier");
    let settings = TileSettings::default().with_origin([FAR, 0, -FAR]).with_pooled(["pier"]);
    let _hold = game
        .show(TileWorld::with_settings(world, settings))
        .tiles()
        .hold(CellBox::new([FAR, 0, -FAR], [FAR + 9, 1, -FAR]));
    for _ in 0..2 {
        let piers = [FAR, FAR + 1].map(|x| game.tiles().tile_entity(Slot::Body, [x, 1, -FAR]).unwrap());
        assert_eq!(piers.map(|pier| game.position(pier).to_array()), [[0.5, 1.0, 0.5], [1.5, 1.0, 0.5]]);
        assert_eq!((game.bounds(game.root)[0].x, game.bounds(game.root)[1].x), (0.0, 10.0));
        let found =
            game.tiles().cast_ray(Ray3d::new(Vec3::new(5.25, 3.0, 0.5), Dir3::NEG_Y), 5.0).unwrap().unwrap();
        assert_eq!((found.hit.cell.x, found.point), (FAR + 5, Vec3::new(5.25, 1.0, 0.5)));

        // A teleport there and back leaves no rounding in what was held.
        game.tiles().move_origin([0, 0, 0]);
        assert!(game.settle().tiles().chunk_entity([0, 0, 0].into()).is_some());
        game.tiles().move_origin([FAR, 0, -FAR]);
        game.settle();
    }
}

#[test]
fn a_floating_origin_moves_the_game_with_the_world() {
    let (mut game, mut world) = (Game::server(|_| {}), meadow());
    fill(&mut world, [0, 0, 0], [400, 0, 7], "grass");
    let marker = game.app.world_mut().spawn(Transform::from_xyz(300.5, 0.5, 2.5)).id();
    let overlay = game.app.world_mut().spawn((Transform::IDENTITY, IgnoresOrigin)).id();
    game.show((TileWorld::new(world), FloatingOrigin::following(game.viewer, 64.0)));
    for _ in 0..30 {
        game.app.world_mut().get_mut::<Transform>(game.viewer).unwrap().translation.x += 10.0;
        game.settle();
        assert!(game.position(game.viewer).x <= 64.0);
    }
    let shift = |change: &WorldChange| if let WorldChange::OriginMoved(by) = change { by.x } else { 0.0 };
    assert_eq!((game.world_events.iter().map(shift).sum::<f32>(), game.tiles().origin().x), (-278.0, 278));
    let (point, chunk) = (game.position(marker), game.tiles().chunk_entity([37, 0, 0].into()).unwrap());
    assert_eq!(game.tiles().cell_at(point), Some([300, 0, 2].into()));
    assert_eq!(
        (point - game.position(chunk), game.position(overlay)),
        (Vec3::new(4.5, 0.5, 2.5), Vec3::ZERO)
    );
}
