//! Edits that cross on the way.

use super::*;
use crate::random::{GOLD, INSIDE, KEY, Zone, chest_type, zones};
use tilecraft::WorldError;
use tilecraft::live::Presence;
use tilecraft::morsels::{Edit, Object, ObjectId};

impl Room {
    pub(super) fn chests<T>(&mut self, member: usize, describe: impl FnOnce(&mut Edit<'_>) -> T) -> T {
        self[member].world_mut().register_type(chest_type());
        let mut edit = self[member].world_mut().object_edit();
        let result = describe(&mut edit);
        let changes = edit.finish().into();
        self[member].apply("chests", &changes).unwrap();
        result
    }

    pub(super) fn new_chest(&mut self, member: usize) -> ObjectId {
        let chest = self.chests(member, |edit| edit.create("game.chest").unwrap());
        self.settle();
        chest
    }

    pub(super) fn gold(&self, chest: ObjectId) -> Option<i64> {
        self.hub.world().objects().object(chest).map(|chest| chest.get(GOLD))
    }
}

#[test]
fn an_edit_shows_at_once_and_stays_on_top_until_the_hub_has_ordered_it() {
    let mut room = Room::new("", 2);
    room.paint(0, 0..=3, "sand");
    room.paint(1, 2..=5, "dirt");
    assert_eq!([room.row(0), room.row(1)], ["ssss......", "..dddd...."]);
    room.send(0);
    room.deliver(1, 9);
    assert_eq!(room.row(1), "ssdddd....");
    assert_eq!(room.agreed(), "ssdddd....");
}

#[test]
fn nothing_is_sent_before_it_is_in_the_file() {
    let mut room = Room::new("", 1);
    room.paint(0, 0..=0, "sand");
    let (peer, message) = (room.members[0].peer, room[0].next_message().unwrap());
    room.hub.receive_blocking(peer, message);
    assert_eq!(room.saved.tiles(), [""; 0]);
    assert_eq!(room.hub.save().unwrap().len(), 1);
    assert_eq!(room.saved.tiles(), ["0,0,0 body sand 0 0"]);
}

#[test]
fn the_later_write_to_a_property_wins_and_sets_gain_both_members() {
    let mut room = Room::new("", 2);
    let chest = room.new_chest(0);
    for member in 0..2 {
        room.chests(member, |edit| {
            edit.set(chest, GOLD, 10 + member as i64).unwrap();
            edit.create_in(chest, INSIDE, Object::new("game.chest")).unwrap();
        });
    }
    room.agreed();
    assert_eq!((room.gold(chest), room.hub.world().objects().subtree([chest]).len()), (Some(11), 3));
}

#[test]
fn two_people_drag_different_corners_of_one_road() {
    let mut room = Room::new("fill 0,-1,0 20,-1,20 grass\npath main road 1,1 9,1 9,9", 2);
    room.verb(0, "move-node main 1,1 1,4");
    room.verb(1, "move-node main 9,9 15,9");
    room.agreed();
    let edit = room[0].world_mut().brush_edit();
    assert!(edit.node_at("main", [1, 4]).is_ok() && edit.node_at("main", [15, 9]).is_ok());
}

#[test]
fn an_edit_that_no_longer_fits_is_refused_whole_and_taken_back() {
    let mut room = Room::new("", 2);
    let [chest, key, bag] = [(); 3].map(|()| room.new_chest(0));
    room.chests(0, |edit| {
        edit.delete(key).and(edit.create_in(bag, INSIDE, Object::new("game.chest"))).unwrap()
    });
    room.verb(0, "area woods forest --circle 0,0 3");

    room[1].begin("link");
    room.chests(1, |edit| edit.set(chest, KEY, key).unwrap());
    room[1].end();
    room.chests(1, |edit| edit.delete(bag).unwrap());
    room.verb(1, "area woods meadow --circle 9,9 3");
    room.paint(1, 0..=1, "sand");
    assert_eq!(room.agreed(), "ss........");
    let refusals = room.refusals(1);
    let expected = ["missing object", "not what its deletion expects", "a brush named `woods` already"];
    assert!(refusals.len() == 3 && refusals.iter().zip(expected).all(|(a, b)| a.contains(b)), "{refusals:?}");
    assert!(room[1].undo_labels().eq(["sand"]));
}

#[test]
fn a_late_joiner_gets_only_the_chunks_that_it_needs_as_they_are_by_then() {
    let mut room = Room::new("fill 0,0,0 79,0,7 grass", 1);
    let zone = Zone { owner: "north".into(), danger: 3 };
    let marked = Transaction::new().set(zones(room[0].world_mut()), [0, 0, 0], zone.clone());
    room[0].apply("", &marked).unwrap();
    room.settle();
    let late = room.join();
    room.paint(0, 1..=20, "dirt");
    room.settle();
    assert_eq!(room[late].world().loaded_chunks(), 0);

    let edit = Transaction::new().set(Slot::Body, [2, 0, 0], room[late].world().tile("sand").unwrap());
    assert!(room[late].apply("", &edit).unwrap_err().is_not_loaded());
    let lacking = room[late].world_mut().blocking(|world| world.composed(Slot::Body, [9, 0, 0]));
    assert!(matches!(lacking, Err(WorldError::NotLoaded(_))) && room[late].is_loading());
    room.settle();
    room[late].apply("", &edit).unwrap();
    assert_eq!((room.row(late).as_str(), room[late].world().loaded_chunks()), ("gdsddddddd", 2));

    room.agreed();
    let map = zones(room[late].world_mut());
    assert_eq!(room[late].world().get(map, [0, 0, 0]).unwrap(), Some(&zone));
}

#[test]
fn a_stream_fetches_what_comes_into_view_and_shows_the_edits_of_others() {
    use tilecraft::stream::{Event as Shown, Viewer, Workers};
    let mut room = Room::new("fill 0,0,0 799,0,7 grass", 1);
    let (late, viewers) = (room.join(), [Viewer::sphere([4.0, 1.0, 4.0], 10.0)]);
    let mut stream = tilecraft::Stream::new(room[late].world_mut(), Workers::blocking(), Default::default());
    let mut frames = |room: &mut Room| {
        let mut seen = Vec::new();
        for _ in 0..8 {
            room.settle();
            seen.extend(stream.settle_blocking(room[late].world_mut(), &viewers).into_iter().map(|event| {
                match event {
                    Shown::Entered { key, .. } => ("entered", key.x),
                    Shown::Changed { key, .. } => ("changed", key.x),
                    _ => ("other", 0),
                }
            }));
        }
        assert!(stream.is_settled(room[late].world(), &viewers));
        seen.sort_unstable();
        seen
    };
    assert_eq!(frames(&mut room), [("entered", 0), ("entered", 1), ("entered", 2)]);
    assert!(room[late].world().loaded_chunks() < 10);
    room.paint(0, 3..=3, "sand");
    room.paint(0, 700..=700, "sand");
    assert_eq!(frames(&mut room), [("changed", 0)]);
}

#[test]
fn a_chunk_with_a_pending_edit_is_never_freed() {
    let mut room = Room::new("fill 0,0,0 15,0,0 grass", 1);
    room.paint(0, 0..=0, "sand");
    room[0].world_mut().unload(|_| true);
    assert_eq!(room[0].world().loaded_chunks(), 1);
    room.settle();
    room[0].world_mut().unload(|_| true);
    assert_eq!(room[0].world().loaded_chunks(), 0);
    assert_eq!(room.agreed(), "sggggggggg");
}

#[test]
fn a_damaged_chunk_is_an_error_on_the_replica_and_never_empty() {
    let saved = Saved::half_damaged();
    let hub = Hub::open(saved.open(), token(), Limits::default(), 1).unwrap();
    let mut room = Room { hub, saved, members: Vec::new() };
    room.join();
    room[0].fetch_area(CellBox::EVERYWHERE);
    room.settle();
    let error = room[0].world().get(Slot::Body, [0, 0, 0]).unwrap_err().to_string();
    assert!(error.contains("checksum"), "{error}");
    assert!(room[0].world().get(Slot::Body, [8, 0, 0]).unwrap().is_some());
}

#[test]
fn an_edit_made_behind_the_replicas_back_is_discarded() {
    let mut room = Room::new("fill 0,0,0 1,0,0 grass", 1);
    room.paint(0, 5..=5, "dirt");
    script::run_blocking(room[0].world_mut(), "fill 0,0,0 9,0,0 sand\narea woods forest --circle 0,0 3")
        .unwrap();
    room.deliver(0, 0);
    assert!(room[0].must_reconnect());
    room.redial(0);
    assert_eq!(room.agreed(), "gg...d....");
}

#[test]
fn presence_reaches_the_others_and_goes_with_the_connection() {
    let mut room = Room::new("", 2);
    room[0].set_presence(Presence::new("early", None));
    room[0].set_presence(Presence::new("Ada\u{1b}", Some([1.5, 2.0, -3.0])));
    assert_eq!(room.send(0), 1);
    let late = room.join();
    room.settle();
    for member in [1, late] {
        let seen =
            Vec::from_iter(room[member].peers().map(|(_, presence)| (presence.name(), presence.cursor())));
        assert_eq!(seen, [("Ada", Some([1.5, 2.0, -3.0]))]);
    }
    assert_eq!(room[0].peers().count(), 0);
    room.redial(0);
    room.settle();
    assert!(room[1].peers().map(|(peer, _)| peer).eq([room.members[0].peer]));
    room.hub.disconnect(room.members[0].peer);
    room.settle();
    assert_eq!(room[1].peers().count(), 0);
}
