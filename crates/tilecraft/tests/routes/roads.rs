//! The graph of roads.

use crate::{edit, world_of};
use tilecraft::WorldError;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::roads::RoadGraph;

const FIELD: &str = "fill 0,0,0 80,0,80 grass\n";

/// How many roads each junction has, sorted.
#[track_caller]
fn check_arms(script: &str, expected: &[usize]) {
    let graph = RoadGraph::tagged(&world_of(&format!("{FIELD}{script}")).view(), "road").unwrap();
    let mut arms = Vec::from_iter(graph.junctions().iter().map(|own| own.roads.len()));
    arms.sort_unstable();
    assert_eq!(arms, expected, "{script}: {:?}", graph.junctions());
    for road in graph.roads() {
        assert_eq!(
            [0.0, f64::MAX].map(|at| road.line.at(at)),
            road.ends.map(|end| graph.junctions()[end].at)
        );
    }
}

#[test]
fn networks_join_where_they_meet_on_the_level() {
    for styles @ [a, b] in
        [["road", "road"], ["road.curved", "road.curved"], ["avenue", "road"], ["street", "road.curved"]]
    {
        let main = format!("# {styles:?}\npath a {a} 2,40 78,40\n");
        check_arms(&format!("{main}path b {b} 30,2 30,78"), &[1, 1, 1, 1, 4]);
        check_arms(&format!("{main}path b {b} 30,2 30,40"), &[1, 1, 1, 3]);
        check_arms(&format!("{main}path b {b} 78,40 78,70"), &[1, 1, 2]);
        check_arms(&format!("{main}path b {b} 30,2 30,36"), &[1, 1, 1, 1]);
        check_arms(&format!("{main}path b {b} 30,6,2 30,6,78"), &[1, 1, 1, 1]);
        check_arms(&format!("{main}path b rail 30,2 30,78"), &[1, 1]);
    }
    check_arms("path a road.curved 2,10 78,50\npath b road.curved 2,50 78,12", &[1, 1, 1, 1, 4]);
    check_arms("path a road 2,40 78,40\npath b road 2,41 78,41", &[1, 1, 1, 1]);
    check_arms("path a road 2,40 60,40 60,20 30,20 30,70", &[1, 1, 4]);
    check_arms("path a road 2,2 60,2 60,20 2,20 2,2", &[2]);
    check_arms("path a road 2,40 78,40\npath b road 20,2 20,40 50,40 50,78", &[1, 1, 1, 1, 4, 4]);
}

#[test]
fn a_trip_takes_the_shortest_roads_and_follows_a_drag() {
    let mut world =
        world_of(&format!("{FIELD}path a road 2,10 70,10\npath b road 2,60 70,60\npath c road 60,10 60,60"));
    let (mut graph, mut watcher) = (RoadGraph::tagged(&world.view(), "road").unwrap(), world.watch());
    let length = |graph: &RoadGraph| {
        graph.trip([10.5, 1.0, 7.0], [10.5, 1.0, 60.5]).map(|trip| trip.line.length().round())
    };
    assert_eq!(length(&graph), Some(150.0));
    assert_eq!(graph.trip([f64::NAN; 3], [0.0; 3]), None);
    for (script, expected) in [
        ("offset c -30,0,0", Some(90.0)),
        ("path d road 5,10 5,60", Some(60.0)),
        ("remove c\ndisable d", None),
    ] {
        edit(&mut world, script);
        let changes = world.changes(&mut watcher);
        assert!(graph.update(&world.view(), &changes).unwrap());
        assert_eq!(length(&graph), expected);
        assert_eq!(graph, RoadGraph::tagged(&world.view(), "road").unwrap());
    }
    assert!(!graph.update(&world.view(), &[]).unwrap());

    world.save_to(MemoryStorage::new()).unwrap();
    world.unload(|_| true);
    assert!(matches!(RoadGraph::of_styles(&world.view(), &["road"]), Err(WorldError::NotLoaded(_))));
    assert_eq!(world.blocking(|world| RoadGraph::tagged(&world.view(), "road")).unwrap(), graph);
}
