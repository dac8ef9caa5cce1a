use crate::host::{Host, Jobs};
use crate::{Saved, fill, small_world, tiles};
use std::time::Duration;
use tilecraft::brush::Shape;
use tilecraft::morsels::Object;
use tilecraft::placed::Transform;
use tilecraft::samples::{Countryside, valley};
use tilecraft::stream::{Budget, Origin, Readiness, Viewer, Workers};
use tilecraft::*;

#[test]
fn dragging_the_road_recomposes_exactly_what_differs_and_dragging_it_back_restores_everything() {
    let mut world = World::new();
    world
        .apply(
            &Transaction::new().paste(valley().to_fragment(world.chunk_size(), |_, _| {}).unwrap(), [0; 3]),
        )
        .unwrap();
    world.edit_brushes(|edit| Countryside::IN_VALLEY.lay(edit)).unwrap();
    let saved = Saved::new(world);
    let viewer = Viewer::cylinder(Countryside::IN_VALLEY.viewpoint().target, 70.0);
    let mut world = saved.open();
    let mut host = Host::of_tiles(&mut world);
    host.look(&mut world, viewer.clone());
    let before = host.tiles();
    let kinds = before.values().filter_map(|chunk| chunk.slot(Slot::Body)).flat_map(|tiles| tiles.values());
    let kinds: Vec<_> = kinds.map(|tile| world.kinds()[tile.kind()].name.as_str()).collect();
    for kind in [
        "road.bridge",
        "road.tee",
        "road.corner",
        "road.ramp",
        "rail.bridge",
        "crossing",
        "water",
        "tree.pine",
        "flower.red",
    ] {
        assert!(kinds.contains(&kind), "{kind}");
    }
    assert!(!kinds.contains(&"fallback"));

    let undo = world.edit_brushes(|edit| Countryside::IN_VALLEY.drag_corner(edit)).unwrap().undo;
    let recomposed = host.look(&mut world, viewer.clone());
    assert!(!recomposed.is_empty());
    assert_eq!(
        recomposed,
        Vec::from_iter(before.keys().copied().filter(|key| before[key] != host.mirror[key].tiles))
    );
    assert_eq!(world.save().unwrap().chunks, 0);
    let mut afresh = World::open_read_only(&saved.path).unwrap();
    assert!(host.mirror.iter().all(|(&key, chunk)| afresh.compose_blocking(key).unwrap() == chunk.tiles));

    world.apply(&undo).unwrap();
    assert_eq!(host.look(&mut world, viewer.clone()), recomposed);
    assert!(host.tiles() == before);
    assert_eq!(host.look(&mut world, viewer.clone()), []);
}

#[test]
fn a_flight_frees_what_it_leaves_and_keeps_unsaved_edits() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [4000, 0, 0], "stone");
    let saved = Saved::new(world);
    let mut world = saved.open();
    let mut host = Host::of_tiles(&mut world);
    fill(&mut world, [0, 1, 0], [0, 1, 0], "sand");
    for x in (0..4000).step_by(50) {
        host.look(&mut world, Viewer::sphere([f64::from(x), 0.0, 0.0], 30.0));
        assert!(world.loaded_chunks() < 40);
    }
    world.save().unwrap();
    assert!(saved.tiles().contains(&"0,1,0 body sand 0 0".to_owned()));
}

#[test]
fn tiles_that_appear_in_empty_space_enter_the_view() {
    let mut world = small_world();
    let (mut host, viewer) = (Host::of_tiles(&mut world), Viewer::sphere([0.0; 3], 50.0));
    assert_eq!(host.look(&mut world, viewer.clone()), []);
    let stone = world.tile("stone").unwrap();
    let undo = world.edit_brushes(|edit| edit.pin([-1, 20, 0], Slot::Body, Some(stone))).unwrap().undo;
    fill(&mut world, [40, 0, 0], [40, 0, 0], "sand");
    assert_eq!(host.look(&mut world, viewer.clone()), [ChunkKey::new(5, 0, 0), ChunkKey::new(-1, 2, 0)]);
    world.apply(&undo).unwrap();
    host.look(&mut world, viewer.clone());
    assert_eq!(Vec::from_iter(host.mirror.into_keys()), [ChunkKey::new(5, 0, 0)]);
}

#[test]
fn a_damaged_chunk_is_an_event_and_the_rest_streams() {
    let saved = Saved::half_damaged();
    let mut world = saved.open();
    let mut host = Host::of_tiles(&mut world);
    host.look(&mut world, Viewer::region(CellBox::EVERYWHERE));
    assert_eq!(
        (host.failed, Vec::from_iter(host.mirror.into_keys())),
        (vec![ChunkKey::ZERO], vec![ChunkKey::new(1, 0, 0)])
    );
}

#[test]
fn a_forest_over_all_of_space_costs_only_where_there_is_ground() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [20, 0, 20], "grass");
    world
        .edit_brushes(|edit| {
            edit.set_area("all", "forest", &Shape::rect([-900_000_000; 2], [900_000_000; 2]))
        })
        .unwrap();
    assert!(tiles(&mut world, View::Composed).iter().any(|line| line.contains("tree.")));
}

/// A saved strip of ground 8 cells thick, from x = 0 to 799.
fn strip() -> Saved {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [799, 7, 23], "grass");
    Saved::new(world)
}

fn over(x: f64) -> Viewer {
    Viewer::sphere([x, 8.0, 12.0], 20.0)
}

#[test]
fn an_update_in_which_nothing_changed_allocates_nothing_and_emits_nothing() {
    let saved = strip();
    let mut world = saved.open();
    world.edit_brushes(|edit| edit.set_area("woods", "forest", &Shape::circle([100, 12], 30))).unwrap();
    // Unsaved chunks with nowhere to go keep it over the cap for good.
    fill(&mut world, [90, 8, 0], [110, 8, 0], "sand");
    world.set_memory_cap(Some(1));
    for workers in [Workers::blocking(), Workers::new(|job| drop(std::thread::spawn(job)))] {
        let mut host = Host::new(&mut world, workers, StreamOptions::default());
        let _hold = host.stream.hold(CellBox::single([400, 0, 0]));
        assert!(!host.look(&mut world, over(100.0)).is_empty());
        let counted = allocation_counter::measure(|| {
            for x in [100.0, 100.0, 100.4, 99.7] {
                assert!(
                    host.stream
                        .update(&mut world, &[over(x)], Budget::time(Duration::from_secs(1)))
                        .is_empty()
                );
            }
        });
        assert_eq!(counted.count_total, 0);
        assert!(allocation_counter::measure(|| drop(host.look(&mut world, over(200.0)))).count_total > 0);
    }
}

#[test]
fn a_teleport_drops_the_work_for_the_old_place() {
    let saved = strip();
    let (mut world, jobs) = (saved.open(), Jobs::default());
    let mut host = Host::new(&mut world, jobs.workers(), StreamOptions::default());
    host.step(&mut world, &[over(20.0)], Budget::UNLIMITED);
    assert!(jobs.len() > 0);
    for _ in 0..2 {
        host.step(&mut world, &[over(700.0)], Budget::UNLIMITED);
    }
    let events = host.settle(&mut world, &[over(700.0)], &jobs);
    assert!(events.len() > 10 && events.iter().all(|key| key.x > 80));
    assert!(matches!(world.get(Slot::Body, [20, 0, 12]), Err(WorldError::NotLoaded(_))));
}

#[test]
fn an_edit_in_every_frame_does_not_keep_chunks_from_arriving() {
    let saved = strip();
    let (mut world, jobs) = (saved.open(), Jobs::default());
    let mut host = Host::new(&mut world, jobs.workers(), StreamOptions::default());
    let mut arrivals = 0;
    for frame in 0..40 {
        world
            .edit_brushes(|edit| edit.set_area("woods", "forest", &Shape::circle([100, 12], 5 + frame % 9)))
            .unwrap();
        arrivals +=
            host.step(&mut world, &[over(100.0)], Budget::UNLIMITED).iter().filter(|key| key.y == 1).count();
        jobs.run_all();
    }
    assert!(arrivals > 10, "{arrivals}");
}

#[test]
fn an_edit_inside_a_chunk_sends_that_chunk_and_one_on_its_border_sends_the_neighbour_too() {
    let saved = strip();
    let mut world = saved.open();
    let mut host = Host::new(&mut world, Workers::blocking(), StreamOptions::default());
    host.look(&mut world, over(100.0));
    let (own, next) = (ChunkKey::new(12, 0, 1), ChunkKey::new(13, 0, 1));
    fill(&mut world, [100, 4, 12], [100, 4, 12], "sand");
    assert_eq!(host.look(&mut world, over(100.0)), [own]);
    let faces = host.mirror[&next].quads.len();
    world.apply(&Transaction::new().erase_tiles(CellBox::single([103, 4, 12]))).unwrap();
    assert_eq!(host.look(&mut world, over(100.0)), [own, next]);
    assert_eq!(host.mirror[&next].quads.len(), faces + 1);
}

#[test]
fn what_a_brush_does_on_a_border_sends_the_neighbour_only_if_a_cube_differs() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [23, 4, 23], "stone");
    let mut host = Host::new(&mut world, Workers::blocking(), StreamOptions::default());
    let viewer = Viewer::sphere([12.0, 4.0, 12.0], 40.0);
    host.look(&mut world, viewer.clone());
    let (own, next, tree) = (ChunkKey::new(1, 0, 1), ChunkKey::new(2, 0, 1), world.tile("tree.oak").unwrap());
    world.edit_brushes(|edit| edit.paint("strokes", [15, 5, 12], Slot::Body, Some(tree))).unwrap();
    assert_eq!(host.look(&mut world, viewer.clone()), [own]);
    let faces = host.mirror[&next].quads.len();
    world.edit_brushes(|edit| edit.paint("strokes", [15, 4, 12], Slot::Body, Some(tree))).unwrap();
    assert_eq!(host.look(&mut world, viewer.clone()), [own, next]);
    assert_eq!(host.mirror[&next].quads.len(), faces + 1);
}

#[test]
fn distant_chunks_are_coarser_and_have_no_colliders() {
    let saved = strip();
    let mut world = saved.open();
    let mut host = Host::new(&mut world, Workers::blocking(), StreamOptions::default());
    let viewer = |x| Viewer::sphere([x, 4.0, 12.0], 100.0).with_levels([20.0, 50.0]);
    let levels = |host: &Host| {
        [0, 4, 9]
            .map(|x| &host.mirror[&ChunkKey::new(x, 0, 1)])
            .map(|chunk| (chunk.level, chunk.colliders.len()))
    };
    host.look(&mut world, viewer(4.0));
    assert_eq!(levels(&host), [(0, 1), (1, 0), (2, 0)]);
    host.look(&mut world, viewer(76.0));
    assert_eq!(levels(&host), [(2, 0), (1, 0), (0, 1)]);
}

#[test]
fn a_held_area_becomes_ready_and_stays_in_memory_under_any_cap() {
    let saved = strip();
    let mut world = saved.open();
    world.set_memory_cap(Some(1));
    let mut host = Host::of_tiles(&mut world);
    let (seen, far) = (CellBox::single([100, 0, 12]), CellBox::new([500, 0, 0], [520, 7, 7]));
    host.look(&mut world, over(100.0));
    assert_eq!(
        (host.stream.readiness(seen), host.stream.readiness(far)),
        (Readiness::Ready, Readiness::OutOfView)
    );
    assert!(world.get(Slot::Body, [100, 0, 12]).is_err());

    let holds = [seen, far].map(|area| host.stream.hold(area));
    assert_eq!(host.stream.readiness(far), Readiness::Waiting);
    host.look(&mut world, over(300.0));
    world.trim_blocking().unwrap();
    assert!(host.stream.is_ready(far) && host.stream.is_ready(seen));
    assert!(world.get(Slot::Body, [510, 0, 0]).is_ok() && world.get(Slot::Body, [100, 0, 12]).is_ok());
    assert!(world.memory_use().overrun > 0);

    holds.into_iter().for_each(|hold| host.stream.release(hold));
    host.look(&mut world, over(300.0));
    assert!(!host.stream.is_ready(far) && world.loaded_chunks() == 0);
}

#[test]
fn a_tile_with_a_footprint_is_in_view_when_any_of_its_cells_is() {
    let mut world = small_world();
    fill(&mut world, [7, 0, 7], [7, 0, 7], "house");
    let mut host = Host::of_tiles(&mut world);
    assert_eq!(host.look(&mut world, Viewer::region(CellBox::single([8, 0, 9]))), [ChunkKey::ZERO]);
}

#[test]
fn placed_objects_enter_move_and_leave_with_their_chunks() {
    let mut world = small_world();
    world.register_type(placed::object_type("lamp"));
    let mut edit = world.object_edit();
    let transform = Transform { rotation: [0.0, 0.6, 0.0, 0.8], ..Transform::at([1.5, 2.25, -0.5]) };
    let lamp = edit.create_with(transform.on(Object::new("lamp"))).unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
    let (mut host, viewer) = (Host::of_tiles(&mut world), Viewer::sphere([0.0; 3], 30.0));
    let (first, second) = (ChunkKey::new(0, 0, -1), ChunkKey::new(2, 0, -1));
    assert_eq!(host.look(&mut world, viewer.clone()), [first]);
    assert_eq!(
        (host.mirror[&first].objects[0].id, host.mirror[&first].objects[0].transform),
        (lamp, transform)
    );

    let mut edit = world.object_edit();
    edit.set_value(lamp, "x", Some(morsels::Value::Float(17.0))).unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
    assert_eq!(host.look(&mut world, viewer.clone()), [first, second]);
    assert_eq!(Vec::from_iter(host.mirror.keys()), [&second]);
    host.look(&mut world, Viewer::sphere([500.0; 3], 30.0));
    assert!(host.mirror.is_empty());
}

#[test]
fn cells_16777216_and_16777217_are_drawn_exactly_one_apart() {
    let mut world = small_world();
    fill(&mut world, [16_777_215, 0, 0], [16_777_217, 0, 0], "pier");
    let (mut host, eye) =
        (Host::new(&mut world, Workers::blocking(), StreamOptions::default()), [16_777_200.0, 0.0, 0.0]);
    host.look(&mut world, Viewer::sphere(eye, 30.0));
    let mut origin = Origin::new(world.cell_size());
    origin.follow(eye, 1000.0);
    let mut drawn = Vec::new();
    for (&key, chunk) in &host.mirror {
        let corner = origin.chunk(world.chunk_size(), key)[0];
        drawn.extend(
            chunk.batches.iter().flat_map(|batch| batch.matrices()).map(|matrix| corner + matrix[0][3]),
        );
    }
    drawn.sort_by(f32::total_cmp);
    assert_eq!(drawn, [15.5, 16.5, 17.5]);
}

#[test]
fn a_stream_that_is_given_another_world_sends_that_one() {
    let (mut first, mut second) = (small_world(), small_world());
    fill(&mut first, [0, 0, 0], [8, 0, 0], "stone");
    fill(&mut second, [8, 0, 0], [16, 0, 0], "sand");
    let (mut host, viewer) = (Host::of_tiles(&mut first), Viewer::sphere([0.0; 3], 50.0));
    host.look(&mut first, viewer.clone());
    host.look(&mut second, viewer);
    assert_eq!(
        host.tiles(),
        [1, 2].map(|x| ChunkKey::new(x, 0, 0)).map(|key| (key, second.compose(key).unwrap())).into()
    );
}
