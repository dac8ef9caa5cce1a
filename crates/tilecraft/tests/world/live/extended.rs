//! Brush types and verbs that a member has, and that the hub and the others lack.

use super::Room;
use crate::fences::{farm, fence, fences};
use crate::game::run;
use crate::scripts::verbs;

#[test]
fn a_member_with_the_code_sees_the_fence_that_one_without_it_drags() {
    let (mut room, mut alone) = (Room::of(farm(), 2), farm());
    room.paint(0, 0..=1, "sand");
    room[0].world_mut().add_brush_type(fence::brush_type()).unwrap();
    assert_eq!(fences(room[0].world_mut()), fences(&mut alone));

    let drag = "move-node boundary 9,12 15,15";
    verbs().apply_script(&mut room[1], drag).unwrap();
    run(&mut alone, drag);
    room = room.crash(2);
    assert_eq!(room.agreed(), "ssgggggggg");
    assert_eq!(fences(room[0].world_mut()), fences(&mut alone));
    assert!(fences(room[1].world_mut()).is_empty());
}

#[test]
fn a_script_with_verbs_of_ones_own_is_one_edit() {
    let mut room = Room::new("", 2);
    assert!(verbs().apply_script(&mut room[0], "gate a\ntower 5,0,0 1 nothing").is_err());
    verbs().apply_script(&mut room[0], "gate a\ntower 5,0,0 1 dirt").unwrap();
    assert_eq!(room[0].pending_edits(), 1);
    assert_eq!(room.agreed(), "s.s..d....");
    assert!(room[1].world().brushes().brush("a").is_some());
    room[0].undo().unwrap();
    assert_eq!(room.agreed(), "..........");
    assert!(room[1].world().objects().is_empty());
}
