//! Every style that finishes a level, together in one world and through all that can be done to it.

use crate::game::run;
use crate::merging::{open, saved};
use crate::small_world;
use std::collections::BTreeSet;
use tilecraft::document::{Side, merge};
use tilecraft::morsels::SeededIds;
use tilecraft::*;

pub(crate) const TOWN: &str = "fill -30,-3,-24 30,0,24 grass\nfill 16,1,-24 30,1,24 grass
    path brook river -12,-24 -12,24
    path ring highway -28,20 24,20 24,-4
    path high street -24,0 8,0 8,20
    path wall rampart -6,-14 14,-14 14,8 -6,8 -6,-14
    area keep keep --rect -2,-11 2,-7
    area inn building --polygon 16,-16 22,-16 22,-13 19,-13 19,-10 16,-10 --storeys 2
    area vault crypt --rect -24,10 -19,14
    area field paddock --rect -4,12 2,17
    area crag plateau --circle -22,-15 4
    area trees woods --rect -30,-24 -8,-6";

/// Every tile and loose instance that is seen, as text.
pub(crate) fn seen(world: &mut World) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let keep = |_: &World, cell, occupant| {
        found.insert(format!("{cell} {occupant:?}"));
        Ok::<_, WorldError>(())
    };
    world.scan_occupants_blocking(CellBox::EVERYWHERE, View::Composed, |_, _| {}, keep).unwrap();
    found
}

#[track_caller]
pub(crate) fn assert_same(found: &BTreeSet<String>, expected: &BTreeSet<String>, what: &str) {
    assert_eq!(Vec::from_iter(found.symmetric_difference(expected).take(4)), [""; 0], "{what}");
}

fn town(more: &str) -> World {
    let mut world = small_world();
    run(&mut world, &format!("{TOWN}\n{more}"));
    world
}

fn names(world: &World) -> Vec<String> {
    world.brushes().brushes().iter().map(|brush| brush.name().to_owned()).collect()
}

#[test]
fn it_builds_with_no_fault_in_chunks_of_any_size() {
    let (mut small, mut large) = (town(""), World::new());
    run(&mut large, TOWN);
    assert_eq!(small.brush_diagnostics_blocking().unwrap(), []);
    assert_same(&seen(&mut small), &seen(&mut large), "chunks");
}

#[test]
fn it_looks_the_same_after_each_bake_from_either_end() {
    for is_backwards in [false, true] {
        let mut world = town("");
        let (before, mut names) = (seen(&mut world), names(&world));
        if is_backwards {
            names.reverse();
        }
        for name in names {
            run(&mut world, &format!("bake {name}"));
            assert_same(&seen(&mut world), &before, &name);
        }
    }
}

#[test]
fn a_mask_that_covers_a_brush_hides_all_of_it() {
    for name in names(&town("")) {
        let mut masked = town(&format!("area all none --rect -40,-40 40,40\nmask {name} outside all"));
        assert_same(&seen(&mut masked), &seen(&mut town(&format!("remove {name}"))), &name);
    }
}

#[test]
fn two_designers_drag_different_things_and_merge() {
    let edits =
        ["move-edge wall 14,0 1,0\nedge-style ring 0,20 street", "offset inn 0,0,1\nreverse high -3,0"];
    let base = saved(town(""));
    let [ours, theirs] = [0, 1].map(|side| {
        let mut world = open(&base);
        world.set_id_source(SeededIds::new(side as u64 + 7));
        run(&mut world, edits[side]);
        saved(world)
    });
    let merged = merge(&base, &ours, &theirs, Side::Ours).unwrap();
    assert_eq!(crate::merging::lines(merged.conflicts()), [""; 0]);
    let mut both = open(&base);
    run(&mut both, &edits.join("\n"));
    assert_same(&seen(&mut open(&merged.document().unwrap())), &seen(&mut both), "merged");
}

#[test]
fn moved_away_and_back_it_is_as_it_was() {
    let mut world = town("edge-style ring 0,20 street\nreverse high -3,0\npin 8,1,12 empty");
    let before = seen(&mut world);
    run(
        &mut world,
        "move -30,-3,-24 30,20,24 100,5,100 --turn 1\nmove 100,5,100 148,28,160 -30,-3,-24 --turn 3",
    );
    assert_same(&seen(&mut world), &before, "moved");
}

#[test]
fn an_erased_tower_leaves_no_corner_behind() {
    let world = town("pin -6,1,-14 empty");
    assert_eq!(world.composed(Slot::Body, [-6, 1, -14]).unwrap(), None);
}
