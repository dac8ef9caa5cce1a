use crate::game::{Game, assert_near, fill, meadow, set};
use crate::kit;
use bevy::prelude::*;
use std::collections::HashSet;
use tilecraft::grid::{Block, MicroPos};
use tilecraft::{CellBox, MicroTile, Orientation, Slot, Transaction};
use tilecraft_bevy::{MovingTile, Solids, TileWorld};

/// Each drawn entity, with when its mesh and its transform were last written.
fn stamps(game: &mut Game) -> HashSet<(Entity, u32, u32)> {
    let world = game.app.world_mut();
    let mut query = world.query::<(Entity, Ref<Mesh3d>, Ref<Transform>)>();
    query
        .iter(world)
        .map(|(entity, mesh, place)| (entity, mesh.added().get(), place.last_changed().get()))
        .collect()
}

#[test]
fn models_share_a_mesh_and_an_edit_touches_only_what_it_changes() {
    let (mut game, mut world) = (Game::new(), meadow());
    fill(&mut world, [0, 1, 0], [15, 1, 3], "rock.large");
    fill(&mut world, [0, 1, 5], [15, 1, 5], "pier");
    game.show(TileWorld::new(world));
    let drawn = game.all::<Mesh3d>();
    let meshes: HashSet<_> = drawn.iter().map(|&entity| game.get::<Mesh3d>(entity).id()).collect();
    let materials: HashSet<_> =
        drawn.iter().map(|&entity| game.get::<MeshMaterial3d<StandardMaterial>>(entity).id()).collect();
    assert_eq!((drawn.len(), meshes.len(), materials.len()), (4 + 64 + 16, 4 + 2, 1));

    let before = stamps(&mut game);
    let solids =
        game.all::<Solids>().into_iter().map(|entity| game.get::<Solids>(entity).clone()).collect::<Vec<_>>();
    set(game.tiles(), Slot::Body, [2, 1, 1], None);
    let after = stamps(game.settle());
    // The batch's last instance takes the place of the one that went.
    assert_eq!((before.difference(&after).count(), after.difference(&before).count()), (2, 1));
    let kept = game.all::<Solids>().into_iter().filter(|&entity| solids.contains(game.get(entity)));
    assert_eq!(kept.count(), 3);

    set(game.tiles(), Slot::Body, [11, 0, 11], None);
    assert_eq!(after.difference(&stamps(game.settle())).count(), 1);
    assert_eq!(stamps(game.settle()), stamps(game.settle()));
}

#[test]
fn every_orientation_faces_outwards_and_lies_where_the_library_says() {
    let mut game = Game::new();
    let (size, world) = (Vec3::new(2.0, 1.0, 3.0), kit::world(&game, [2.0, 1.0, 3.0]));
    let (ramp, lamp) = (world.tile("stairs").unwrap(), world.tile("lamp").unwrap());
    game.show(TileWorld::new(world))
        .tiles()
        .apply(&Transaction::new().erase_tiles(CellBox::new([0; 3], [7; 3])))
        .unwrap();
    for (tile, volume) in [(ramp, 3.6), (lamp, 1.5)] {
        for orientation in Orientation::all() {
            set(game.tiles(), Slot::Body, [-3, 2, 1], Some(tile.turned(orientation)));
            game.settle();
            assert_eq!(game.whole_volume(), volume, "{orientation:?}");
            let corners: Vec<_> = game.tiles().model(tile).triangles().flatten().collect();
            let place = |[x, y, z]: [f32; 3]| {
                (Vec3::from(orientation.apply([x, y - 0.5, z])) + Vec3::new(-2.5, 2.5, 1.5)) * size
            };
            let drawn = game.triangles(game.root).into_flattened();
            assert!(
                corners
                    .into_iter()
                    .map(place)
                    .all(|corner| drawn.iter().any(|own| own.distance(corner) < 1e-4)),
                "{orientation:?}"
            );
        }
    }
}

#[test]
fn water_is_a_mesh_of_its_own_that_blends() {
    let (mut game, mut world) = (Game::new(), meadow());
    fill(&mut world, [2, 1, 2], [3, 1, 3], "water");
    let drawn = game.show(TileWorld::new(world)).all::<Mesh3d>();
    let materials = game.app.world().resource::<Assets<StandardMaterial>>();
    let blends = |entity: &Entity| {
        materials.get(game.get::<MeshMaterial3d<StandardMaterial>>(*entity)).unwrap().alpha_mode
            == AlphaMode::Blend
    };
    let (water, ground): (Vec<_>, Vec<_>) = drawn.into_iter().partition(blends);
    assert_eq!((water.len(), ground.len()), (1, 4));
    let mesh = game.app.world().resource::<Assets<Mesh>>().get(game.get::<Mesh3d>(water[0])).unwrap();
    let colour = Color::srgba_u8(0x24, 0x8E, 0xB8, 0xB4).to_linear().to_f32_array();
    let Some(bevy::mesh::VertexAttributeValues::Float32x4(colours)) = mesh.attribute(Mesh::ATTRIBUTE_COLOR)
    else {
        panic!()
    };
    assert!(colours.iter().any(|own| Vec4::from(*own).abs_diff_eq(colour.into(), 1e-6)));
}

#[test]
fn a_moving_block_takes_its_micro_tiles_and_solids_along() {
    let (mut game, mut world) = (Game::new(), meadow());
    let wall = world.tile("wall.secret").unwrap().turned(Orientation::turn_y(1));
    set(&mut world, Slot::WallX, [10, 1, 3], Some(wall));
    game.show(TileWorld::new(world));
    let mover = game.tiles().tile_entity(Slot::WallX, [10, 1, 3]).unwrap();
    let bricks = |game: &Game| {
        game.descendants(mover)
            .into_iter()
            .filter(|&own| game.app.world().get::<Mesh3d>(own).is_some())
            .count()
    };
    assert_eq!((bricks(&game), game.get::<MovingTile>(mover).at.tile), (64, wall));

    game.app.world_mut().get_mut::<Transform>(mover).unwrap().translation.y += 2.0;
    let brick =
        MicroTile { slot: Slot::WallX, cell: [10, 1, 3].into(), pos: MicroPos::new([3, 3, 0]).unwrap() };
    let blast = game.tiles().restyling([(brick, Block::GONE)]).unwrap();
    game.tiles().apply(&blast).unwrap();
    assert_eq!(bricks(game.settle()), 63);
    let corners = game.get::<Solids>(mover).boxes.iter().flat_map(|own| [own.min, own.max]);
    let corners: Vec<_> =
        corners.map(|own| game.get::<GlobalTransform>(mover).transform_point(own.into())).collect();
    for [low, high] in
        [game.bounds(mover), [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().reduce(pick).unwrap())]
    {
        assert_near(low, [9.9375, 3.0, 3.0]);
        assert_near(high, [10.0625, 4.0, 4.0]);
    }

    set(game.tiles(), Slot::WallX, [10, 1, 3], None);
    assert_eq!(game.settle().all::<MovingTile>(), []);
}

#[test]
fn solids_are_in_the_chunks_space_and_the_worlds_units() {
    let mut game = Game::server(|_| {});
    let mut world = kit::world(&game, [2.0, 1.0, 3.0]);
    fill(&mut world, [1, 1, 1], [1, 1, 1], "stairs");
    let mirrored = world
        .tile("post")
        .unwrap()
        .turned(Orientation::from_matrix([[-1, 0, 0], [0, 1, 0], [0, 0, 1]]).unwrap());
    set(&mut world, Slot::Body, [3, 1, 3], Some(mirrored));
    let chunk = game.show(TileWorld::new(world)).all::<Solids>()[0];
    let Solids { boxes, wedges, triangles, .. } = game.get(chunk);
    assert_eq!(
        Vec::from_iter(boxes.iter().map(|own| [own.min, own.max].map(|own| own.to_array()))),
        [[[0.0; 3], [16.0, 1.0, 24.0]]]
    );
    assert_eq!(wedges[0].map(|own| own.to_array())[..3], [[2.0, 1.0, 3.0], [2.0, 1.0, 6.0], [2.0, 2.0, 6.0]]);
    let volume: f32 = triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!((volume - 0.75).abs() < 1e-3, "{volume}");
    assert_eq!(game.all::<Mesh3d>(), []);
}

#[test]
fn smooth_ground_and_a_curve_are_drawn_where_rays_find_them() {
    let mut game = Game::new();
    game.show(TileWorld::new(crate::game::hillside())).look_from([16.0, 8.0, 12.0]);
    for [from, to] in [[[16, 14], [16, 13]], [[16, 13], [17, 9]]] {
        let drag =
            |edit: &mut tilecraft::brush::BrushEdit<'_>| edit.move_node(edit.node_at("main", from)?, to);
        game.tiles().edit("Drag", |world| world.edit_brushes(drag)).unwrap();
        let root = game.settle().root;
        let triangles = game.triangles(root);
        for (x, z) in (0..80).map(|i| (2.13 + i as f32 * 0.33, 3.27 + (i * 7 % 17) as f32)) {
            let over = |&[a, b, c]: &[Vec3; 3]| {
                let side = |p: Vec3, q: Vec3| (q.xz() - p.xz()).perp_dot(p.xz() - Vec2::new(x, z));
                let shares = Vec3::new(side(b, c), side(c, a), side(a, b));
                // Only one that faces up has all three on this side.
                (shares.min_element() >= 0.0 && shares.element_sum() > 0.0)
                    .then(|| shares.dot(Vec3::new(a.y, b.y, c.y)) / shares.element_sum())
            };
            let drawn = triangles.iter().filter_map(over).fold(f32::MIN, f32::max);
            let hit =
                game.tiles().raycast([x, 20.0, z].map(f64::from), [0.0, -1.0, 0.0], 30.0).unwrap().unwrap();
            assert!((f64::from(drawn) - hit.position[1]).abs() < 1e-3, "{x},{z}: {drawn} and {hit:?}");
        }
    }
}
