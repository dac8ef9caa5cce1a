//! Changes that mean something only together: a merge gives what both meant, or a conflict and one side's.

use crate::game::{id, put, run, set};
use crate::merging::{edited, lines, open, saved};
use crate::{small_world, tiles};
use tilecraft::View;
use tilecraft::document::{Document, Side, merge};
use tilecraft::morsels::Object;
use tilecraft::placed::Transform;

fn after(world: &Document, script: &str) -> Document {
    edited(world, |world| run(world, &script.replace(';', "\n")))
}

fn seen(world: &Document) -> Vec<String> {
    let mut world = open(world);
    let findings = world.check_blocking().unwrap();
    assert!(findings.errors.is_empty() && !findings.warnings.concat().contains("orphan"), "{findings:?}");
    tiles(&mut world, View::Composed)
}

/// Whichever side each is, the merge is as if `first` and then `second` had been run.
#[track_caller]
fn check_clean(base: &str, first: &str, second: &str) {
    let base = after(&saved(small_world()), base);
    let (a, b) = (after(&base, first), after(&base, second));
    for (ours, theirs) in [(&a, &b), (&b, &a)] {
        let merged = merge(&base, ours, theirs, Side::Ours).unwrap();
        assert_eq!(merged.conflicts(), []);
        assert_eq!(seen(&merged.document().unwrap()), seen(&after(&a, second)));
    }
}

/// There is this one conflict, and the world is as the winner has it.
#[track_caller]
fn check_conflict(base: &str, ours: &str, theirs: &str, conflict: &str) {
    let base = after(&saved(small_world()), base);
    let (ours, theirs) = (after(&base, ours), after(&base, theirs));
    for (side, winner) in [(Side::Ours, &ours), (Side::Theirs, &theirs)] {
        let merged = merge(&base, &ours, &theirs, side).unwrap();
        assert_eq!(lines(merged.conflicts()), [conflict]);
        assert_eq!(seen(&merged.document().unwrap()), seen(winner));
    }
}

const ROAD: &str = "path main road 0,1,0 20,1,0";
const LOOP: &str = "path main road 0,1,0 20,1,0 20,1,9 0,1,9";

#[test]
fn a_network_that_was_offset_carries_what_the_other_side_did_to_it() {
    for edit in ["split main 10,1,0", "branch main 10,1,0 10,1,-9", "path main road 40,1,0 50,1,0"] {
        check_clean(ROAD, edit, "offset main 0,3,50");
    }
    check_clean(LOOP, "delete-node main 0,1,9", "offset main 5,0,0");
    check_clean(LOOP, "branch main 20,1,0 30,1,0", "move -9,0,-9 40,3,20 91,0,-9");
    check_clean(ROAD, "split main 10,1,0", "offset main 0,2,0");
}

#[test]
fn a_layer_that_was_offset_carries_new_strokes() {
    check_clean(
        "paint l 0,0,0 sand;paint l 1,0,0 sand",
        "paint l 2,0,0 dirt;paint l 0,0,0 snow",
        "offset l 1,0,7",
    );
    check_clean("paint l 0,0,0 sand", "paint l 1,0,0 dirt", "offset l 0,0,7");
}

#[test]
fn a_move_that_cannot_carry_is_a_conflict_of_the_whole() {
    let conflict = "path `main`: ours moved it, theirs changed it where it was";
    for moved in ["turn main 0,0 1", "turn main 7,7 2", "offset main 0,0,50;move-node main 0,1,50 -5,1,50"] {
        check_conflict(ROAD, moved, "split main 10,1,0", conflict);
        check_conflict(LOOP, moved, "branch main 20,1,9 30,1,9", conflict);
    }
    check_conflict(LOOP, "offset main 0,0,50", "move-node main 0,1,9 0,1,12", conflict);
    let conflict = "path `main`: ours moved it, theirs moved it elsewhere";
    check_conflict(LOOP, "offset main 0,0,50", "turn main 0,0 1", conflict);
}

#[test]
fn a_split_of_an_edge_that_the_other_side_changed_is_a_conflict() {
    let conflict = |deed| format!("path `main`, edge from 0,1,0 to 20,1,0: ours split it, theirs {deed}");
    check_conflict(LOOP, "branch main 10,1,0 10,1,-9", "move-edge main 10,1,0 0,4", &conflict("moved it"));
    check_conflict(
        LOOP,
        "branch main 5,1,0 5,1,-9",
        "branch main 15,1,0 15,1,-9",
        &conflict("split it elsewhere"),
    );
    check_clean(LOOP, "branch main 10,1,9 10,1,19", "move-edge main 10,1,0 0,4");
}

#[test]
fn a_node_goes_with_the_last_of_its_edges() {
    check_clean(LOOP, "delete-edge main 10,1,0", "delete-edge main 20,1,5");
}

#[test]
fn pins_on_a_brush_fare_as_they_would_when_the_other_side_removes_it() {
    let base = format!("fill 0,0,0 20,0,0 grass;{ROAD}");
    check_clean(&base, "pin 5,1,0 empty;pin 6,1,0 sand", "remove main;path new rail 0,1,0 9,1,0");
}

#[test]
fn a_mask_and_its_sense_are_one_choice() {
    let base = format!("{ROAD};area a none --circle 0,0 5;area b none --circle 20,0 3;mask main inside a");
    let conflict = "path `main`: ours kept it inside area `b`, theirs kept it outside area `a`";
    check_conflict(&base, "mask main inside b", "mask main outside a", conflict);
}

#[test]
fn an_area_that_was_moved_keeps_its_height_with_its_shape() {
    let base = "area r room --rect 0,0 4,4 --height 2";
    let conflict =
        r#"area `r`, property `shape`: ours set it to "rect 9,0 13,4", theirs set it to "rect 0,0 6,6""#;
    check_conflict(base, "offset r 9,5,0", "area r room --rect 0,0 6,6 --height 2", conflict);
    check_clean(base, "area r room --rect 0,0 6,6 --height 2", "offset r 0,5,0");
}

#[test]
fn a_prefab_that_changed_its_box_takes_no_cells_of_the_old_one() {
    let base = "fill 0,0,0 5,0,5 sand;fill 0,0,0 0,0,5 dirt;prefab hut 0,0,0 3,0,3;place a hut 0,9,0";
    let conflict = "prefab `hut`: ours gave it another size, theirs changed what it holds";
    check_conflict(base, "prefab hut 1,0,1 2,0,2", "prefab-set hut 3,0,3 snow", conflict);
    check_clean(base, "prefab hut 0,0,0 5,0,5", "prefab-set hut 3,0,3 snow");
}

#[test]
fn a_placement_shows_one_sides_prefab_in_that_sides_pose() {
    let base = "fill 0,0,0 3,0,0 sand;prefab long 0,0,0 3,0,0;prefab dot --tile dirt;place a long 0,9,0";
    let conflict = "placement `a`: ours made it prefab `dot` at 0,9,0, theirs made it prefab `long` at 0,9,3 in orientation 1";
    check_conflict(base, "place a dot 0,9,0", "place a long 0,9,0 --turn 1", conflict);
}

#[test]
fn a_position_and_a_scale_each_merge_whole() {
    let base = edited(&saved(small_world()), |world| {
        put(world, [(id(1), Some(Transform::at([0.0; 3]).on(Object::new("lamp"))))])
    });
    let conflicts = |ours: &str, theirs: &str| {
        let [ours, theirs] =
            [ours, theirs].map(|property| edited(&base, |world| set(world, id(1), property, 2.0)));
        lines(merge(&base, &ours, &theirs, Side::Ours).unwrap().conflicts())
    };
    assert_eq!(
        conflicts("x", "z"),
        ["lamp at 0,0,0: ours moved it to 2.0,0.0,0.0, theirs moved it to 0.0,0.0,2.0"]
    );
    assert_eq!(conflicts("scale.x", "scale.y"), ["lamp at 0,0,0: ours scaled it, theirs scaled it"]);
    assert_eq!([conflicts("x", "rotation.y"), conflicts("x", "scale.x")], [[""; 0]; 2]);
}

#[test]
fn a_curve_that_one_side_drags_follows_the_hill_that_the_other_moves() {
    let land = "fill 0,0,0 39,2,29 grass.smooth;path main road.curved 2,4 20,12 37,6;area knoll hill --circle 8,8 9 --rise 2";
    check_clean(land, "move-node main 20,12 22,17", "offset knoll 18,0,3");
}
