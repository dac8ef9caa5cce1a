//! Edits, chunks that are not loaded, and work that is spread over frames.

use crate::{edit, passes, world_of};
use tilecraft::codec::file::MemoryStorage;
use tilecraft::nav::{FlowField, NavError, Navigator, Progress, Search, Unit};
use tilecraft::samples::Hills;
use tilecraft::walk::{Door, Facing};
use tilecraft::{CellBox, CellPos, ChunkKey, Slot, Transaction, World};

/// A field whose halves are joined only at 100,1,120.
const DIVIDED: &str = "fill 0,0,0 199,0,127 grass\nfill 100,1,0 100,3,127 stone\nerase 100,1,120 100,1,120";
const ENDS: [[i32; 3]; 2] = [[70, 1, 10], [140, 1, 10]];

#[test]
fn an_edit_costs_the_blocks_that_it_touches() {
    let mut world = world_of(&format!("{DIVIDED}\nfill 100,1,120 100,1,120 door.open --side -x"));
    let mut navigator =
        Navigator::new(&mut world, Unit::default().with_doors(tilecraft::nav::Doors::Never)).unwrap();
    let first = navigator.route(ENDS[0], ENDS[1]).unwrap().unwrap();
    assert!(passes(&first, [100, 1, 120]));

    let read = navigator.blocks_read();
    edit(&mut world, "fill 900,0,900 901,0,901 sand\nfill 72,0,8 72,0,8 sand");
    navigator.update(&mut world);
    assert!(navigator.is_current(&first));
    assert_eq!(navigator.blocks_read(), read + 1);

    let door = Door::beside(&mut world, [100, 1, 120], Facing::West).unwrap().unwrap();
    let shut = door.toggling(&mut world).unwrap();
    let undo = world.apply(&shut).unwrap().undo;
    navigator.update(&mut world);
    assert!(!navigator.is_current(&first) && !navigator.is_reachable(ENDS[0], ENDS[1]).unwrap());

    let read = navigator.blocks_read();
    world.apply(&undo).unwrap();
    navigator.update(&mut world);
    assert_eq!(navigator.route(ENDS[0], ENDS[1]).unwrap().unwrap().cells(), first.cells());
    assert!(navigator.blocks_read() - read < 30);
}

#[test]
fn routes_follow_a_dragged_road_on_another_thread() {
    let mut world = world_of("fill 0,0,0 80,0,60 grass\npath main road 2,2 2,12 70,12 70,2");
    let (mut navigator, mut watcher) =
        (Navigator::of_view(world.view(), Unit::default().with_cost("road", 0.2)).unwrap(), world.watch());
    assert!(passes(&navigator.route([2, 1, 2], [70, 1, 2]).unwrap().unwrap(), [40, 1, 12]));
    edit(&mut world, "move-edge main 40,12 0,30");
    let (view, changes) = (world.view(), world.changes(&mut watcher));
    let worker = std::thread::spawn(move || {
        navigator.mend(view, &changes);
        navigator.route([2, 1, 2], [70, 1, 2])
    });
    assert!(passes(&worker.join().unwrap().unwrap().unwrap(), [40, 1, 42]));
}

#[test]
fn a_unit_that_is_built_over_walks_on_from_beside_that() {
    let mut world = world_of("fill 0,0,0 20,0,20 grass\nfill 5,1,5 5,1,5 house");
    let route = Navigator::new(&mut world, Unit::default()).unwrap().route([5.2, 1.0, 6.5], [18, 1, 18]);
    assert_eq!(route.unwrap().unwrap().cells()[0], CellPos::new(4, 1, 6));
}

#[test]
fn not_loaded_names_its_chunks_and_is_not_no_way() {
    let mut world = world_of(DIVIDED);
    world.save_to(MemoryStorage::new()).unwrap();
    world.unload(|key| key == ChunkKey::new(3, 0, 3));
    let mut navigator = Navigator::new(&mut world, Unit::default()).unwrap();
    let mut searches = [Search::new(ENDS[0], ENDS[1]), Search::new(ENDS[0], ENDS[1]).among_loaded()];
    for search in &mut searches {
        let Err(NavError::NotLoaded(needs)) = navigator.finish(search) else {
            panic!("the gap is not loaded")
        };
        assert_eq!(Vec::from_iter(needs.chunks(&world)), [("body", ChunkKey::new(3, 0, 3))]);
    }
    for search in &mut searches {
        let route = navigator.blocking(&mut world, |own| own.finish(search)).unwrap().unwrap();
        assert!(passes(&route, [100, 1, 120]));
    }

    world.unload(|key| key == ChunkKey::new(1, 0, 0));
    let mut navigator = Navigator::new(&mut world, Unit::default()).unwrap();
    assert!(matches!(navigator.route([5, 1, 5], [90, 1, 5]), Err(NavError::NotLoaded(_))));
    let round = navigator.finish(&mut Search::new([5, 1, 5], [90, 1, 5]).among_loaded()).unwrap().unwrap();
    assert!(round.cells().iter().any(|cell| cell.z > 31));
}

#[test]
fn a_search_in_an_endless_world_ends() {
    let mut world = World::generated(
        Default::default(),
        tilecraft::Tileset::starter(),
        Hills::new(&World::new(), 1 << 46).unwrap(),
    )
    .unwrap();
    let pen = Transaction::new().fill(
        Slot::Body,
        CellBox::new([200, 300, 0], [205, 300, 5]),
        world.tile("stone").unwrap(),
    );
    world.apply_blocking(&pen).unwrap();
    let mut navigator =
        Navigator::new(&mut world, Unit::default().with_step(9.0).with_drop(9.0).with_swimming(true))
            .unwrap();
    let (ground, aloft) = ([0.5, 290.0, 0.5], [202.5, 301.0, 2.5]);
    for (from, to) in [(ground, aloft), (aloft, ground)] {
        assert!(!navigator.blocking(&mut world, |own| own.is_reachable(from, to)).unwrap());
    }
    navigator.set_limit(10_000);
    let far = navigator.blocking(&mut world, |own| own.route(ground, [90_000.5, 290.0, 0.5]));
    assert!(matches!(far, Err(NavError::TooFar(_))), "{far:?}");
}

#[test]
fn a_search_is_spread_over_frames_and_begins_again_after_an_edit() {
    let mut world = world_of(DIVIDED);
    let whole =
        Navigator::new(&mut world, Unit::default()).unwrap().route(ENDS[0], ENDS[1]).unwrap().unwrap();
    for is_edited in [false, true] {
        let (mut navigator, mut search) =
            (Navigator::new(&mut world, Unit::default()).unwrap(), Search::new(ENDS[0], ENDS[1]));
        let mut frames = 0;
        let route = loop {
            let read = navigator.blocks_read();
            match navigator.advance(&mut search, 2000).unwrap() {
                Progress::Searching => assert!(navigator.blocks_read() - read <= 6),
                Progress::Found(route) => break route,
                Progress::NoWay => panic!("there is a gap"),
            }
            frames += 1;
            if is_edited && frames == 8 {
                edit(&mut world, "erase 100,1,10 100,1,10");
            }
            navigator.update(&mut world);
        };
        assert!(frames >= 8);
        assert!(if is_edited { passes(&route, [100, 1, 10]) } else { route.cells() == whole.cells() });
    }
}

#[test]
fn a_flow_field_leads_everyone_home_and_reads_on_while_it_is_mended() {
    let mut world = world_of("fill 0,0,0 40,0,40 grass\nfill 20,1,0 20,3,35 stone");
    let (mut navigator, goal) =
        (Navigator::new(&mut world, Unit::default()).unwrap(), CellPos::new(38, 1, 2));
    let mut field = FlowField::new(goal, 90.0);
    while !navigator.spread(&mut field, 500).unwrap() {}
    for from in [[2, 1, 2], [19, 1, 30], [38, 1, 2]].map(CellPos::from) {
        assert_eq!(std::iter::successors(Some(from), |cell| field.next(*cell)).last(), Some(goal));
        let best = navigator.finish(&mut Search::new(from, goal).exact()).unwrap().unwrap();
        assert_eq!(field.cost(from), Some(best.cost()));
    }
    assert_eq!(navigator.flow(goal, 10.0).unwrap().cost([38, 1, 13]), None);

    let before = field.cost([2, 1, 2]);
    edit(&mut world, "erase 20,1,2 20,1,2");
    navigator.update(&mut world);
    while !navigator.spread(&mut field, 500).unwrap() {
        assert_eq!(field.cost([2, 1, 2]), before);
    }
    assert_eq!(
        (field.cost([2, 1, 2]), field.next_point([2.9, 1.0, 2.1])),
        (Some(36.0), Some([3.5, 1.0, 2.5]))
    );
}
