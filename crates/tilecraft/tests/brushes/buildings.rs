//! The starter's buildings in a whole world.

use crate::{cells_of, lawn, reopened, run, tiles};
use std::collections::BTreeSet;
use std::time::Duration;
use tilecraft::walk::{Action, Facing, Walker};
use tilecraft::{View, World};

/// Where a walker gets to from `start`, opening the doors that it meets. It stays within 9 cells of the origin.
fn explore(world: &mut World, start: [i32; 3]) -> BTreeSet<[i32; 3]> {
    let (mut reached, mut waiting) = (BTreeSet::from([start]), vec![start]);
    while let Some(cell) = waiting.pop() {
        for facing in Facing::ALL {
            let mut walker = Walker::new(cell, facing);
            for action in [Action::Forward, Action::Use, Action::Forward] {
                if walker.cell() == cell.into() {
                    walker.press(action);
                    walker.update_blocking(world, Duration::from_secs(5)).unwrap().for_each(drop);
                }
            }
            let next = walker.cell().to_array();
            if next[0].abs().max(next[2].abs()) <= 9 && reached.insert(next) {
                waiting.push(next);
            }
        }
    }
    reached
}

#[test]
fn a_walker_goes_in_at_the_door_and_up_to_every_floor() {
    for (area, top) in [
        ("building --polygon -3,-3 3,-3 3,-1 -1,-1 -1,3 -3,3 --storeys 3", 3),
        ("building --rect 0,0 2,1 --storeys 2 --height 3", 4),
        ("keep --rect -2,-2 2,2", 4),
    ] {
        let mut world = lawn(&format!("path main road -9,7 9,7\narea a {area}"));
        assert_eq!(world.brush_diagnostics_blocking().unwrap(), []);
        let floors = [cells_of(&mut world, "floor"), cells_of(&mut world, "roof.deck")].concat();
        let reached = explore(&mut world, [0, 1, 7]);
        assert_eq!(floors.iter().map(|cell| cell[1]).max(), Some(top));
        assert!(floors.iter().all(|cell| reached.contains(cell)), "{area}");
    }
}

#[test]
fn a_crypt_has_torches_and_barrels_that_leave_its_doorways_free() {
    let mut world = lawn("area a crypt --rect 0,0 6,6\npath b crypt -9,0 0,0\npath b crypt 6,6 6,9");
    let (torches, barrels) = (cells_of(&mut world, "torch"), cells_of(&mut world, "barrel"));
    assert!([[3, 1, 0], [0, 1, 3], [-3, 1, 0]].iter().all(|cell| torches.contains(cell)), "{torches:?}");
    assert!(!barrels.is_empty() && explore(&mut world, [-9, 1, 0]).contains(&[6, 1, 9]));
}

#[test]
fn storeys_survive_copies_prefabs_and_the_text_form() {
    let mut world = lawn("area a building --rect 0,0 3,2 --storeys 3\narea a building --rect 0,0 4,2");
    let copies =
        "copy -1,1,-1 5,9,3\npaste 9,1,-1\nprefab home -1,1,-1 5,9,3\nplace b home -11,1,-1 --turn 1";
    run(&mut world, copies);
    assert_eq!(cells_of(&mut reopened(&mut world), "stairs").len(), 3 * 2);
}

#[test]
fn a_baked_building_looks_as_it_did() {
    let mut world =
        lawn("path main road -9,7 9,7\narea a building --polygon 0,0 6,0 6,2 3,2 3,4 3,2 0,2 --storeys 2");
    let seen = |world: &mut World| {
        (tiles(world, View::Composed), world.blocking(|world| world.loose([0, 1, 0])).unwrap().len())
    };
    let before = seen(&mut world);
    run(&mut world, "bake a\nremove main\npath main road -9,7 9,7");
    assert!(before.1 > 0 && seen(&mut world) == before);
}
