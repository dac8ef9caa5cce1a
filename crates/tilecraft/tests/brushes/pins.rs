//! A pin means "not this brush's tile here".

use crate::{cells_of, column, lawn, pins, reopened, run};
use tilecraft::morsels::{NAME, Object};
use tilecraft::{Slot, World};

const RAISE: &str = "fill -30,1,-30 30,2,30 grass";
const LOWER: &str = "erase -30,-1,-30 30,0,30";

/// A forest and a meadow on a lawn, with a tree in column 0,0.
fn wood() -> World {
    let has_oak = |world: &mut World| column(world, [0, 1, 0]) == "1 tree.oak";
    let mut world = lawn("area flowers meadow --circle 0,0 9");
    for seed in 0.. {
        run(&mut world, &format!("area wood forest --circle 0,0 9 --seed {seed}"));
        if has_oak(&mut world) {
            break;
        }
    }
    world
}

/// Checks what column 0,0 shows from Y -2 up, after each script in turn has been run on what `start` makes.
#[track_caller]
fn check(start: impl Fn() -> World, cases: &[(&str, &str)]) {
    for (verbs, expected) in cases {
        let mut world = start();
        for verb in verbs.split(';') {
            world = reopened(&mut world);
            run(&mut world, &verb.replace("RAISE", RAISE).replace("LOWER", LOWER).replace('|', "\n"));
        }
        let seen = column(&mut world, [0, -2, 0]);
        assert_eq!(
            seen.strip_prefix("-2 dirt, -1 dirt, 0 grass").unwrap_or(&seen).trim_start_matches(", "),
            *expected,
            "{verbs}"
        );
    }
}

fn with(mut world: World, text: &str) -> World {
    run(&mut world, text);
    world
}

#[test]
fn an_erased_tree_stays_erased_and_hides_nothing_else() {
    check(
        || with(wood(), "pin 0,1,0 empty"),
        &[
            ("", ""),
            ("RAISE", "1 grass, 2 grass"),
            ("LOWER", "-2 dirt"),
            ("fill 0,1,0 0,1,0 stone", "1 stone"),
            ("fill 0,1,0 0,1,0 tree.oak", "1 tree.oak"),
            ("fill 0,1,0 0,1,0 stone;erase 0,1,0 0,1,0", ""),
            ("paint top 0,1,0 rock.small", "1 rock.small"),
            ("paint top 0,1,0 rock.small|rank top 900", "1 rock.small"),
            ("path main road -9,0 9,0", "1 road.straight"),
            ("path main road -9,0 9,0;pin 0,1,0 empty;remove main", ""),
            ("rename wood copse;RAISE", "1 grass, 2 grass"),
            ("duplicate wood zwin;remove wood", ""),
            ("disable wood|disable flowers;enable wood", ""),
            ("unpin 0,1,0", "1 tree.oak"),
            ("RAISE;unpin 0,3,0", "1 grass, 2 grass, 3 tree.oak"),
            ("RAISE;unpin 0,1,0", "1 grass, 2 grass, 3 tree.oak"),
            ("RAISE;pin 0,1,0 sand", "1 sand, 2 grass"),
            ("RAISE|undo", ""),
        ],
    );
    assert_eq!(pins(&with(wood(), "pin 0,1,0 empty\nremove wood")), 0);
    assert_eq!(pins(&with(wood(), &format!("pin 0,1,0 empty\n{RAISE}\npin 0,3,0 sand"))), 1);
}

#[test]
fn a_tile_in_place_of_a_tree_follows_the_ground_and_outlives_the_forest() {
    check(
        wood,
        &[
            ("pin 0,1,0 rock.small;RAISE", "1 grass, 2 grass, 3 rock.small"),
            ("pin 0,1,0 rock.small;LOWER", "-2 dirt, -1 rock.small"),
            ("pin 0,1,0 house;RAISE", "1 grass, 2 grass, 3 house"),
            ("pin 0,1,0 rock.small;fill 0,1,0 0,1,0 sand", "1 sand, 2 rock.small"),
            ("pin 0,1,0 rock.small;RAISE;remove wood|remove flowers", "1 grass, 2 grass, 3 rock.small"),
            ("pin 0,1,0 rock.small;RAISE;bake wood", "1 grass, 2 grass, 3 rock.small"),
            ("pin 0,1,0 rock.small;RAISE;pin 0,3,0 empty", "1 grass, 2 grass"),
        ],
    );
}

#[test]
fn a_pin_follows_a_piece_of_a_road_a_river_or_a_room() {
    check(
        || lawn("path main road -9,0 9,0\npin 0,1,0 empty"),
        &[
            ("RAISE", "1 grass, 2 grass"),
            ("fill 0,1,0 0,1,0 barrel|fill 0,1,0 0,1,0 rock.small", "1 rock.small, 1 barrel in prop"),
            ("path line rail 0,-9 0,9", "1 rail.straight"),
            ("path line rail 0,-9 0,9;pin 0,1,0 empty", ""),
            ("offset main 0,0,5;fill 0,1,0 0,1,0 sand", "1 sand"),
        ],
    );
    check(
        || lawn("path brook river -9,0 9,0\npin 0,0,0 empty"),
        &[
            ("", "-2 dirt, -1 dirt"),
            ("RAISE", "1 grass"),
            ("fill 0,0,0 0,0,0 sand", "-2 dirt, -1 dirt, 0 sand"),
        ],
    );
    let mut world = lawn("area hall room --rect -2,0 2,4\npin 0,1,0 door");
    world.edit_brushes(|edit| edit.pin([0, 2, 0], Slot::WallZ, None)).unwrap();
    run(&mut world, "fill -30,1,-30 30,1,30 grass");
    assert_eq!(column(&mut world, [0, 2, 0]), "2 floor in floor, 2 door in wall_z, 3 ceiling in ceiling");
    run(&mut world, "pin 0,2,0 door.open");
    assert_eq!(
        column(&mut world, [0, 2, 0]),
        "2 floor in floor, 2 door.open in wall_z, 3 ceiling in ceiling"
    );
    assert_eq!(pins(&world), 2);
}

#[test]
fn a_pin_on_no_brushs_tile_holds_for_its_cell() {
    check(
        || lawn(""),
        &[
            ("pin 0,0,0 empty", "-2 dirt, -1 dirt"),
            ("pin 0,0,0 empty;fill 0,0,0 0,0,0 sand", "-2 dirt, -1 dirt, 0 sand"),
            ("pin 0,0,0 empty;paint top 0,0,0 sand", "-2 dirt, -1 dirt, 0 sand"),
            ("pin 0,1,0 empty;path main road -9,0 9,0", ""),
            ("pin 0,1,0 empty;RAISE", "1 grass, 2 grass"),
            ("pin 0,1,0 snow;RAISE", "1 snow, 2 grass"),
        ],
    );
    check(wood, &[("pin 0,5,0 empty", "1 tree.oak"), ("pin 0,-1,0 empty", "-2 dirt, 0 grass, 1 tree.oak")]);
}

#[test]
fn pins_go_with_their_brushes_into_copies_and_prefabs() {
    check(
        || with(wood(), "pin 0,1,0 empty"),
        &[
            (
                "move -30,-4,-30 30,9,30 -30,-2,-30;fill -30,-2,-30 30,2,30 grass",
                "-2 grass, -1 grass, 0 grass, 1 grass, 2 grass",
            ),
            ("cut -9,1,-9 9,1,9|paste -9,1,-9;RAISE", "1 grass, 2 grass"),
            ("RAISE;cut -9,3,-9 9,3,9|paste -9,3,-9", "1 grass, 2 grass"),
            ("cut -9,1,-9 9,1,9|prefab grove --clipboard|place a grove -9,1,-9;RAISE", "1 grass, 2 grass"),
            // The forest is larger than these boxes, and stays.
            ("move -1,1,-1 1,1,1 20,1,20", ""),
            ("cut -1,1,-1 1,1,1", ""),
        ],
    );
    let grove = || {
        with(wood(), "cut -9,1,-9 9,1,9\nprefab grove --clipboard\nplace a grove -9,1,-9\npin 0,1,0 empty")
    };
    check(
        grove,
        &[
            ("RAISE", "1 grass, 2 grass"),
            ("rename a b;RAISE", "1 grass, 2 grass"),
            ("unpack a;RAISE", "1 grass, 2 grass"),
            ("cut -9,1,-9 9,1,9|prefab park --clipboard|place b park -9,1,-9", ""),
        ],
    );
}

#[test]
fn a_pin_sees_the_brushes_of_its_own_edit() {
    let mut world = lawn("");
    world
        .edit_brushes(|edit| {
            edit.add_path("main", "road", &[[-9, 0], [9, 0]])
                .and_then(|_| edit.pin([0, 1, 0], Slot::Body, None))
        })
        .unwrap();
    run(&mut world, RAISE);
    assert_eq!(
        (column(&mut world, [0, 1, 0]), cells_of(&mut world, "road").len()),
        ("1 grass, 2 grass".into(), 18)
    );
}

#[test]
fn an_erasure_of_version_1_empties_its_cell_or_follows_its_tree() {
    let pinned = |mut world: World, cell: &str| {
        let mut edit = world.object_edit();
        edit.create_with(Object::new("brush.pin").with(NAME, cell)).unwrap();
        let changes = edit.finish();
        world.apply(&changes.into()).map(|_| world).unwrap()
    };
    check(
        || pinned(wood(), "0,1,0"),
        &[
            ("", ""),
            ("RAISE", "1 grass, 2 grass"),
            ("LOWER", "-2 dirt"),
            ("fill 0,1,0 0,1,0 stone", "1 stone"),
            ("paint top 0,1,0 sand", "1 sand"),
            ("cut -1,1,-1 1,1,1", ""),
        ],
    );
    check(|| pinned(lawn(""), "0,0,0"), &[("", "-2 dirt, -1 dirt")]);
    check(|| pinned(lawn("path main road -9,0 9,0"), "0,1,0"), &[("", ""), ("RAISE", "1 grass, 2 grass")]);
}

#[test]
fn erasing_a_wall_or_a_floor_again_changes_nothing() {
    for made in ["area hall room --rect 0,0 4,4", "fill 0,1,0 0,1,0 wall --side -x"] {
        let mut world = lawn(&format!("{made}\npin 0,1,0 empty"));
        let erased = world.objects().clone();
        run(&mut world, "pin 0,1,0 empty");
        assert!(pins(&world) > 0 && world.objects().changes_since(&erased).is_empty(), "{made}");
    }
}
