//! Undo among others.

use super::*;
use crate::random::{GOLD, KEY};
use tilecraft::morsels::{Change, Value};

#[test]
fn undo_takes_back_ones_own_edit_and_leaves_what_others_did_since() {
    let mut room = Room::new("fill 0,0,0 1,0,0 grass", 2);
    room.paint(0, 0..=5, "sand");
    room.settle();
    room.paint(1, 4..=7, "dirt");
    room.settle();
    assert_eq!(room[0].undo().unwrap().unwrap(), "sand");
    assert_eq!(room.row(0), "gg..dddd..");
    assert_eq!(room[0].undo().unwrap(), None);
    room.paint(1, 0..=0, "water");
    assert_eq!(room.agreed(), "wg..dddd..");
    room[0].redo().unwrap();
    assert_eq!(room.agreed(), "wsssdddd..");
}

#[test]
fn undo_spares_an_edit_that_it_has_not_heard_of_yet() {
    let mut room = Room::new("", 2);
    room.paint(0, 0..=3, "sand");
    room.settle();
    room.paint(1, 2..=2, "dirt");
    room.send(1);
    room[0].undo().unwrap();
    room.send(0);
    assert_eq!(room.agreed(), "..d.......");
}

#[test]
fn undo_brings_back_what_was_really_overwritten() {
    let mut room = Room::new("", 2);
    room.paint(1, 2..=2, "dirt");
    room.send(1);
    // Neither the dirt nor the hub's answer has arrived.
    room.paint(0, 0..=3, "sand");
    room[0].undo().unwrap();
    room[0].redo().unwrap();
    room[0].undo().unwrap();
    assert_eq!(room.row(0), "..........");
    room.send(0);
    assert_eq!(room.agreed(), "..d.......");
}

#[test]
fn a_drag_is_one_step_even_after_its_chunks_were_freed() {
    let mut room = Room::new("fill 0,0,0 9,0,0 grass", 2);
    room[0].begin("Paint");
    for x in 0..100 {
        room.paint(0, x % 10..=x % 10, ["sand", "dirt"][x as usize / 50]);
        room.send(0);
        room.deliver(0, x as usize % 2);
    }
    room[0].end();
    assert_eq!(room.agreed(), "dddddddddd");
    room[0].world_mut().unload(|_| true);
    assert!(room[0].undo().unwrap_err().is_not_loaded() && room[0].undo_labels().eq(["Paint"]));
    room.settle();
    room[0].undo().unwrap();
    assert_eq!(room.agreed(), "gggggggggg");
}

#[test]
fn undo_of_properties_goes_one_by_one() {
    let mut room = Room::new("", 2);
    let [one, other] = [(); 2].map(|()| room.new_chest(0));
    room.chests(0, |edit| edit.set(one, GOLD, 1).and(edit.set(other, GOLD, 1)).unwrap());
    room.settle();
    room.chests(1, |edit| edit.set(other, GOLD, 2).unwrap());
    room.settle();
    room[0].undo().unwrap();
    room.agreed();
    assert_eq!([room.gold(one), room.gold(other)], [Some(0), Some(2)]);
}

#[test]
fn undo_leaves_no_half_of_a_rotation() {
    let mut room = Room::new("", 2);
    let object = room.new_chest(0);
    let set = |name: &'static str, old: Option<f64>, new: f64| Change::Set {
        object,
        property: name.into(),
        old: old.map(Value::from),
        new: Some(new.into()),
    };
    let steps = [
        vec![set("x", None, 4.0), set("rotation.y", None, 0.6), set("rotation.w", None, 0.8)],
        vec![set("rotation.y", Some(0.6), -0.6)],
    ];
    for (member, changes) in steps.into_iter().enumerate() {
        room[member].apply("Turn", &Transaction::new().change_objects(changes.into())).unwrap();
        room.settle();
    }
    room[0].undo().unwrap();
    room.agreed();
    let after = room.hub.world().objects().object(object).unwrap();
    let values = ["x", "rotation.y", "rotation.w"].map(|name| after.data().value(name).cloned());
    assert_eq!(values, [None, Some((-0.6).into()), Some(0.8.into())]);
}

#[test]
fn undo_deletes_nothing_that_others_have_changed_or_built_on() {
    let mut room = Room::new("fill 0,-1,0 20,-1,20 grass", 2);
    let [changed, linked, untouched] = [(); 3].map(|()| room.new_chest(0));
    room.verb(0, "path main road 1,1 9,1");
    room.settle();
    room.chests(1, |edit| edit.set(changed, GOLD, 5).and(edit.set(changed, KEY, linked)).unwrap());
    room.verb(1, "branch main 5,1 5,9");
    room.settle();
    let road = room.saved.tiles();
    while room[0].undo().unwrap().is_some() {}
    room.agreed();
    assert_eq!([changed, linked, untouched].map(|chest| room.gold(chest)), [Some(5), Some(0), None]);
    assert_eq!(room.saved.tiles(), road);
}
