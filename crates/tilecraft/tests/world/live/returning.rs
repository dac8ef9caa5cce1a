//! Connections that drop, and servers that crash.

use super::*;

#[test]
fn an_edit_whose_answer_was_lost_is_not_applied_again() {
    for crash in [false, true] {
        let mut room = Room::new("", 2);
        room.paint(0, 0..=3, "sand");
        room.send(0);
        room.deliver(1, 9);
        room.paint(1, 1..=2, "dirt");
        room.send(1);
        room.paint(0, 9..=9, "water");
        if crash {
            room = room.crash(2)
        } else {
            room.redial(0)
        }
        assert_eq!(room.agreed(), "sdds.....w");
        assert_eq!(room.members[0].events.iter().filter(|event| matches!(event, Event::Saved(_))).count(), 2);
        (0..2).for_each(|_| drop(room[0].undo().unwrap()));
        assert_eq!(room.agreed(), ".dd.......");
    }
}

#[test]
fn an_edit_that_a_crash_lost_is_sent_again() {
    let mut room = Room::new("", 1);
    room.paint(0, 0..=3, "sand");
    let (peer, message) = (room.members[0].peer, room[0].next_message().unwrap());
    room.hub.receive_blocking(peer, message);
    assert_eq!(room.crash(2).agreed(), "ssss......");
}

#[test]
fn an_edit_that_the_old_connection_delivers_late_is_ignored() {
    let mut room = Room::new("", 2);
    room.paint(0, 0..=3, "sand");
    let (old, message) = (room.members[0].peer, room[0].next_message().unwrap());
    room.redial(0);
    room.settle();
    room.paint(1, 0..=1, "dirt");
    room.settle();
    [old, room.members[0].peer]
        .into_iter()
        .for_each(|peer| _ = room.hub.receive_blocking(peer, message.clone()));
    assert_eq!(room.agreed(), "ddss......");
}

#[test]
fn a_refusal_outlasts_the_connection_and_the_server() {
    let mut room = Room::new("", 2);
    for member in [1, 0] {
        room.verb(member, "area woods forest --circle 0,0 3");
        room.send(member);
    }
    let mut room = room.crash(2);
    room.agreed();
    assert_eq!(room.refusals(0), ["there is a brush named `woods` already"]);
}

#[test]
fn whoever_returns_fetches_only_what_changed_and_never_sees_a_hole() {
    let mut room = Room::new("fill 0,0,0 799,0,0 grass", 2);
    room[0].disconnected();
    (0..600).for_each(|x| room.paint(0, 3..=3, ["sand", "water"][x % 2]));
    room.paint(1, 0..=4, "dirt");
    room.send(1);
    room.redial(0);
    room.send(0);
    assert_eq!((room.deliver(0, 1), room.row(0).as_str()), (1, "gggwgggggg"));
    assert_eq!((room.send(0), room.deliver(0, 9), room.row(0).as_str()), (1, 1, "dddwdggggg"));
    assert_eq!(room[0].world().loaded_chunks(), 100);
    assert_eq!(room.agreed(), "dddwdggggg");
}

#[test]
fn edits_to_the_file_between_two_runs_arrive() {
    let mut room = Room::new("fill 0,0,0 9,0,0 grass\narea woods forest --circle 0,0 3", 1);
    let mut world = room.hub.into_world();
    script::run_blocking(&mut world, "erase 0,0,0 7,0,0\nfill 0,50,0 0,50,0 sand\nremove woods").unwrap();
    world.save().unwrap();
    room.hub = Hub::open(world, token(), Limits::default(), 2).unwrap();
    room.redial(0);
    assert_eq!(room.agreed(), "........gg");
}

#[test]
fn a_file_that_everyone_has_left_keeps_no_sessions() {
    let mut room = Room::new("", 1);
    let blobs = |room: &Room| room.hub.world().reader().unwrap().blob_names().unwrap();
    room.paint(0, 0..=0, "sand");
    assert_eq!(room[0].goodbye(), None);
    room.settle();
    assert!(blobs(&room).contains(&"live/sessions".to_owned()));
    let (peer, goodbye) = (room.members[0].peer, room[0].goodbye().unwrap());
    room.hub.receive_blocking(peer, goodbye);
    assert_eq!(room.hub.save().unwrap(), [Outgoing::Close(peer)]);
    assert_eq!(blobs(&room), ["kinds", "settings"]);
}

#[test]
fn a_new_replica_resumes_the_pending_edits_of_one_that_ended_and_none_is_made_twice() {
    let mut room = Room::new("fill 0,0,0 9,0,0 grass", 2);
    room.paint(0, 0..=1, "sand");
    room.send(0);
    room.paint(0, 3..=4, "dirt");
    room.paint(0, 6..=6, "dirt");
    room[0].undo().unwrap();
    let pending = room[0].pending_to_bytes().unwrap();
    room.members.remove(0);
    room.paint(0, 0..=0, "water");
    room.settle();
    assert!(room[0].resume(pending.clone()).is_err());

    let heir = room.join();
    assert!(room[heir].resume(pending[..pending.len() - 1].to_vec()).is_err());
    room[heir].resume(pending).unwrap();
    assert!(room[heir].must_reconnect() && room[heir].pending_edits() == 4);
    room.redial(heir);
    assert_eq!(room.agreed(), "wsgddggggg");
}
