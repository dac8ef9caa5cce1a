use crate::{Saved, fill, small_world, tiles};
use std::collections::BTreeMap;
use tilecraft::brush::Shape;
use tilecraft::samples::{Countryside, valley};
use tilecraft::stream::{Budget, Event, Streamer, Viewer};
use tilecraft::*;

struct Host {
    streamer: Streamer,
    mirror: BTreeMap<ChunkKey, ComposedChunk>,
    failed: Vec<ChunkKey>,
}

impl Host {
    fn new(world: &World) -> Self {
        Self { streamer: Streamer::new(world.chunk_size()), mirror: BTreeMap::new(), failed: Vec::new() }
    }

    /// Returns the keys of the events, sorted.
    fn look(&mut self, world: &mut World, viewer: Viewer) -> Vec<ChunkKey> {
        let events = world.stream_blocking(&mut self.streamer, &[viewer], Budget::UNLIMITED);
        let mirror = |event| match event {
            Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                (key, drop(self.mirror.insert(key, chunk))).0
            }
            Event::Left { key } => self.mirror.remove_entry(&key).unwrap().0,
            Event::Failed { key, .. } => *self.failed.push_mut(key),
            _ => unreachable!(),
        };
        let mut keys: Vec<_> = events.into_iter().map(mirror).collect();
        keys.sort();
        keys
    }
}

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
    let mut host = Host::new(&world);
    host.look(&mut world, viewer);
    let before = host.mirror.clone();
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
    let recomposed = host.look(&mut world, viewer);
    assert!(!recomposed.is_empty());
    assert_eq!(
        recomposed,
        Vec::from_iter(before.keys().copied().filter(|key| before[key] != host.mirror[key]))
    );
    assert_eq!(world.save().unwrap().chunks, 0);
    let mut afresh = World::open_read_only(&saved.path).unwrap();
    assert!(host.mirror.iter().all(|(&key, chunk)| afresh.compose_blocking(key).unwrap() == *chunk));

    world.apply(&undo).unwrap();
    assert_eq!(host.look(&mut world, viewer), recomposed);
    assert!(host.mirror == before);
    assert_eq!(host.look(&mut world, viewer), []);
}

#[test]
fn a_flight_frees_what_it_leaves_and_keeps_unsaved_edits() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [4000, 0, 0], "stone");
    let saved = Saved::new(world);
    let mut world = saved.open();
    let mut host = Host::new(&world);
    fill(&mut world, [0, 1, 0], [0, 1, 0], "sand");
    for x in (0..4000).step_by(50) {
        host.look(&mut world, Viewer::sphere([f64::from(x), 0.0, 0.0], 30.0));
        assert!(world.loaded_chunks() < 30);
    }
    world.save().unwrap();
    assert!(saved.tiles().contains(&"0,1,0 body sand 0 0".to_owned()));
}

#[test]
fn tiles_that_appear_in_empty_space_enter_the_view() {
    let mut world = small_world();
    let (mut host, viewer) = (Host::new(&world), Viewer::sphere([0.0; 3], 50.0));
    assert_eq!(host.look(&mut world, viewer), []);
    let stone = world.tile("stone").unwrap();
    let undo = world.edit_brushes(|edit| edit.pin([-1, 20, 0].into(), Slot::Body, Some(stone))).unwrap().undo;
    fill(&mut world, [40, 0, 0], [40, 0, 0], "sand");
    assert_eq!(host.look(&mut world, viewer), [ChunkKey::new(5, 0, 0), ChunkKey::new(-1, 2, 0)]);
    world.apply(&undo).unwrap();
    host.look(&mut world, viewer);
    assert_eq!(Vec::from_iter(host.mirror.into_keys()), [ChunkKey::new(5, 0, 0)]);
}

#[test]
fn a_damaged_chunk_is_an_event_and_the_rest_streams() {
    let saved = Saved::half_damaged();
    let mut world = saved.open();
    let mut host = Host::new(&world);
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
