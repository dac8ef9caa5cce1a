use crate::{Saved, fill, small_world};
use tilecraft::grid::{Block, MicroPos};
use tilecraft::*;

const DOWN: [f64; 3] = [0.0, -1.0, 0.0];

fn put(world: &mut World, slot: Slot, cell: [i32; 3], kind: &str, turns: i32) {
    let tile = world.tile(kind).unwrap().turned(Orientation::turn_y(turns));
    world.apply(&Transaction::new().set(slot, cell, tile)).unwrap();
}

fn solids(world: &mut World) -> Vec<Solid> {
    world
        .compose(ChunkKey::ZERO)
        .unwrap()
        .colliders(world.kinds())
        .into_iter()
        .map(|collider| collider.solid)
        .collect()
}

fn height_at(world: &mut World, x: f64, z: f64) -> Option<f64> {
    world.raycast([x, 50.0, z], DOWN, 100.0).unwrap().map(|hit| (hit.position[1] * 1000.0).round() / 1000.0)
}

#[test]
fn plain_cells_merge_and_water_is_not_solid() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [7, 1, 7], "stone");
    fill(&mut world, [0, 1, 0], [3, 1, 7], "grass");
    fill(&mut world, [0, 2, 0], [7, 3, 7], "water");
    assert_eq!(solids(&mut world), [Solid::Box { min: [0.0; 3], max: [8.0, 2.0, 8.0] }]);
    let hit = world.raycast([1.5, 9.0, 2.5], DOWN, f64::INFINITY).unwrap().unwrap();
    assert_eq!((hit.cell, hit.distance, hit.normal), ([1, 1, 2].into(), 7.0, [0.0, 1.0, 0.0]));
    assert_eq!(world.raycast([1.5, 9.0, 2.5], DOWN, 6.9).unwrap(), None);
    assert_eq!(world.raycast([1.5, 9.0, 2.5], [0.0; 3], 99.0).unwrap(), None);
}

#[test]
fn a_ramp_is_a_wedge_that_turns_with_its_tile() {
    let mut world = small_world();
    put(&mut world, Slot::Body, [2, 1, 3], "road.ramp", 0);
    let corners = [
        [2.0, 1.0, 3.0],
        [2.0, 1.0, 4.0],
        [2.0, 2.0, 4.0],
        [3.0, 1.0, 3.0],
        [3.0, 1.0, 4.0],
        [3.0, 2.0, 4.0],
    ];
    assert_eq!(solids(&mut world), [Solid::Wedge(corners)]);
    assert_eq!([3.25, 3.75].map(|z| height_at(&mut world, 2.5, z)), [Some(1.25), Some(1.75)]);
    put(&mut world, Slot::Body, [2, 1, 3], "road.ramp", 2);
    assert_eq!([3.25, 3.75].map(|z| height_at(&mut world, 2.5, z)), [Some(1.75), Some(1.25)]);
    let normal = world.raycast([2.5, 9.0, 3.5], DOWN, 99.0).unwrap().unwrap().normal;
    assert!(normal[1] > 0.7 && normal[2] > 0.7, "{normal:?}");
}

#[test]
fn a_road_holds_all_the_way_up_a_ramp_and_over_a_bridge() {
    let mut world = small_world();
    fill(&mut world, [-5, -4, 0], [5, 0, 40], "grass");
    fill(&mut world, [-5, 1, 28], [5, 2, 40], "grass");
    fill(&mut world, [-5, -3, 10], [5, 0, 14], "water");
    world.edit_brushes(|edit| edit.add_path("main", "road", &[[0, 1], [0, 39]])).unwrap();
    let (mut kinds, mut last) = (std::collections::BTreeSet::new(), 1.0);
    for z in (20..390).map(|tenths| f64::from(tenths) / 10.0) {
        let hit = world.raycast([0.5, 50.0, z], DOWN, 100.0).unwrap().unwrap();
        assert!((hit.position[1] - last).abs() < 0.2, "a step at z = {z}: {hit:?}");
        last = hit.position[1];
        kinds.insert(world.kinds()[hit.tile.kind()].name.clone());
    }
    assert!(kinds.contains("road.ramp") && kinds.contains("road.bridge"), "{kinds:?}");
}

#[test]
fn a_footprint_is_solid_beyond_its_own_chunk_and_far_from_the_origin() {
    let mut world = small_world();
    let far = 1 << 30;
    put(&mut world, Slot::Body, [far - 1, 0, 7], "house", 0);
    let hit = world.raycast([f64::from(far) + 0.5, 9.0, 9.5], DOWN, 99.0).unwrap().unwrap();
    assert_eq!((hit.cell, hit.distance), ([far - 1, 0, 7].into(), 8.0));
    assert_eq!(height_at(&mut world, f64::from(far) + 1.5, 9.5), None);
}

#[test]
fn a_ray_finds_a_brick_and_goes_through_where_one_is_gone() {
    let mut world = small_world();
    put(&mut world, Slot::WallZ, [1, 0, 4], "wall.bricks", 0);
    assert_eq!(solids(&mut world), [Solid::Box { min: [1.0, 0.0, 3.9375], max: [2.0, 1.0, 4.0625] }]);
    let shoot = |world: &mut World| world.raycast([1.3, 0.7, 0.0], [0.0, 0.0, 1.0], 9.0).unwrap();
    let hit = shoot(&mut world).unwrap();
    assert_eq!((hit.micro, hit.distance), (MicroPos::new([2, 5, 0]), 3.9375));
    let restyling = world
        .restyling([(MicroTile { slot: hit.slot, cell: hit.cell, pos: hit.micro.unwrap() }, Block::GONE)]);
    world.apply(&restyling.unwrap()).unwrap();
    assert_eq!((shoot(&mut world), solids(&mut world).len()), (None, 4));

    put(&mut world, Slot::WallZ, [1, 0, 4], "wall.secret", 0);
    assert!(world.compose(ChunkKey::ZERO).unwrap().colliders(world.kinds())[0].moves);
}

#[test]
fn rays_are_in_the_worlds_units_and_say_when_they_lack_chunks() {
    let settings = Settings::default().with_cell_size([4.0, 0.5, 4.0]);
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    put(&mut world, Slot::Body, [1, 2, 0], "slope", 0);
    let saved = Saved::new(world);
    let mut world = saved.open();
    assert!(matches!(world.raycast([6.0, 9.0, 2.0], DOWN, 99.0), Err(WorldError::NotLoaded(_))));
    let hit = world.blocking(|world| world.raycast([6.0, 9.0, 2.0], DOWN, 99.0)).unwrap().unwrap();
    assert!(
        (hit.distance - 7.75).abs() < 1e-9 && (hit.normal[1] / hit.normal[2] + 8.0).abs() < 1e-9,
        "{hit:?}"
    );
}
