//! Clients and servers that send what they should not.

use super::*;
use crate::random::{chest_type, zones};
use tilecraft::RawValue;
use tilecraft::morsels::{Change, Object, ObjectId, Property};

/// An edit's message, made without a replica's checks.
fn edit_message(number: u8, edit: &Transaction) -> Bytes {
    [&[1, number, 0][..], &edit.to_bytes(&small_world()).unwrap(), &[0]].concat().into()
}

fn text_of(messages: &[Bytes]) -> String {
    String::from_utf8_lossy(&messages.concat()).into_owned()
}

impl Room {
    /// Joins without a replica.
    fn intruder(&mut self) -> PeerId {
        let peer = self.hub.connect();
        self.hub.receive_blocking(peer, Replica::hello(&token()));
        self.post(None);
        peer
    }
}

#[test]
fn without_the_token_nothing_is_read_or_changed() {
    let mut room = Room::new("", 1);
    let silent = room.hub.connect();
    let fill = Transaction::new().set(Slot::Body, [0, 0, 0], room[0].world().tile("sand").unwrap());
    let wrong = Replica::hello(&Token::new("sesam").unwrap());
    let (edit, files) = (edit_message(1, &fill), vec![5, 0].into());
    for (message, reason) in
        [(wrong, "token is wrong"), (edit, "token must come first"), (files, "token must come first")]
    {
        let peer = room.hub.connect();
        [message, Replica::hello(&token())]
            .into_iter()
            .for_each(|bytes| _ = room.hub.receive_blocking(peer, bytes));
        let [answer] = room.post(Some(peer)).try_into().unwrap();
        let error = Replica::join(token(), answer, None).unwrap_err();
        assert!(matches!(&error, LiveError::Rejected(why) if why.contains(reason)), "{error}");
    }
    room.paint(0, 1..=1, "dirt");
    let (peer, message) = (room.members[0].peer, room[0].next_message().unwrap());
    room.hub.receive_blocking(peer, message);
    assert!(room.post(Some(silent)).is_empty());
    assert_eq!(room.agreed(), ".d........");
}

#[test]
fn the_hub_checks_types_names_and_sizes_itself() {
    let mut room = Room::new("fill 0,0,0 0,0,0 grass", 0);
    let mut world = room.hub.into_world();
    world.register_type(chest_type());
    zones(&mut world);
    room.hub = Hub::open(world, token(), Limits::default(), 2).unwrap();
    let before = contents(&mut World::open_read_only(&room.saved.path).unwrap());

    let (cell, number) = (CellBox::single([0, 0, 0]), RawValue::encode(&7u8).ok());
    let create = |data| {
        Transaction::from(tilecraft::morsels::Transaction::from(vec![Change::Create {
            object: ObjectId::from_bits(1),
            data,
        }]))
    };
    let erase = Transaction::new().erase_tiles(cell);
    let cases = [
        (
            create(Object::new("game.chest").with(Property::<String>::new("gold"), "lots")),
            "of kind integer, not string",
        ),
        (
            create(Object::new("brush.node").with(Property::<i64>::new("at"), 5)),
            "of kind string, not integer",
        ),
        (create(Object::new("x".repeat(256))), "over 255 bytes"),
        (Transaction::new().fill_raw("body", cell, number.clone()), "not a tile"),
        (Transaction::new().fill_raw("user/zones", cell, number.clone()), "does not suit map `user/zones`"),
        (Transaction::new().fill_raw("settings", cell, number.clone()), "no map can be named"),
        (Transaction::new().fill_raw("user/\n", cell, number.clone()), "control character"),
        (Transaction::new().fill_raw("user/x", CellBox::EVERYWHERE, number), "more than 65536 chunks"),
    ];
    let peer = room.intruder();
    for (count, (edit, reason)) in (1..).zip(cases) {
        room.hub.receive_blocking(peer, edit_message(count, &erase.clone().then(edit)));
        let answer = text_of(&room.post(Some(peer)));
        assert!(answer.contains(reason), "{answer}");
    }
    assert_eq!(contents(&mut World::open_read_only(&room.saved.path).unwrap()), before);
}

#[test]
fn a_replica_refuses_at_once_what_the_hub_would_not_take() {
    let mut room = Room::new("", 0);
    let mut limits = Limits::default();
    limits.message_bytes = 1000;
    room.hub = Hub::open(room.hub.into_world(), token(), limits, 2).unwrap();
    room.join();
    let long = Transaction::new().fill_raw(
        "user/x",
        CellBox::single([0, 0, 0]),
        RawValue::encode(&[7u8; 1000]).ok(),
    );
    assert!(room[0].apply("", &long).unwrap_err().to_string().contains("the limit is 1000"));
    let peer = room.intruder();
    room.hub.receive_blocking(peer, edit_message(1, &long));
    assert!(text_of(&room.post(Some(peer))).contains("longer than 1000 bytes") && !room.hub.has_joined(peer));
}

#[test]
fn values_that_only_some_can_read_spoil_only_their_chunk() {
    let mut room = Room::new("", 2);
    let map = zones(room[1].world_mut());
    let junk =
        Transaction::new().fill_raw("user/zones", CellBox::single([0, 0, 0]), RawValue::encode(&7u8).ok());
    let junk = junk.set(Slot::Body, [0, 0, 0], room[0].world().tile("sand").unwrap());
    room[0].apply("", &junk).unwrap();
    room.settle();
    room[1].fetch_area(CellBox::EVERYWHERE);
    room.settle();
    assert!(room[1].world().get(map, [0, 0, 0]).unwrap_err().to_string().contains("user/zones"));
    assert_eq!((room.row(1).as_str(), room[1].world().get(map, [8, 0, 0]).unwrap()), ("s.........", None));
}

fn mutated(message: &Bytes, random: &mut Random) -> Bytes {
    let mut bytes = message.to_vec();
    for _ in 0..=random.below(2) {
        let at = random.below(bytes.len());
        match random.below(8) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, random.below(256) as u8),
            2 => bytes[at] = 255,
            _ => bytes[at] ^= 1 << random.below(8),
        }
    }
    bytes.into()
}

#[test]
fn mutated_messages_never_stop_the_hub_or_part_it_from_its_replicas() {
    let (mut room, mut random) = (Room::new("fill 0,-1,0 9,-1,9 grass", 1), Random::new(7));
    let mut limits = Limits::default();
    limits.edit_cells = 1 << 17;
    room.hub = Hub::open(room.hub.into_world(), token(), limits, 2).unwrap();
    room.redial(0);
    let (author, mut applied) = (room.join(), 0);
    for _ in 0..60 {
        room[author].fetch_area(CellBox::new([-20; 3], [20; 3]));
        room.settle();
        let edit = random.edit(room[author].world_mut());
        drop(if random.below(4) == 0 {
            room[author].undo().map(drop)
        } else {
            room[author].apply("", &edit).map(drop)
        });
        let Some(message) = room[author].next_message() else { continue };
        for _ in 0..12 {
            let peer = room.hub.connect();
            room.hub.receive_blocking(peer, Replica::hello(&token()));
            room.hub.receive_blocking(peer, mutated(&message, &mut random));
            room.hub.disconnect(peer);
        }
        room.hub.receive_blocking(room.members[author].peer, message);
        room.post(None);
        applied += room.deliver(0, usize::MAX);
    }
    assert!(applied > 100, "{applied}");
    room.agreed();
}

#[test]
fn mutated_messages_never_make_a_replica_panic() {
    let (mut room, mut random) =
        (Room::new("fill 0,-1,0 9,-1,9 grass\npath main road 0,0 5,0", 2), Random::new(8));
    let peer = room.hub.connect();
    room.hub.receive_blocking(peer, Replica::hello(&token()));
    let [welcome] = room.post(Some(peer)).try_into().unwrap();
    for _ in 0..25 {
        let edit = random.edit(room[1].world_mut());
        room[1].apply("", &edit).unwrap();
    }
    room.send(1);
    room[0].world_mut().unload(|_| true);
    room[0].fetch_area(CellBox::EVERYWHERE);
    room.send(0);
    let (mail, mut errors) = (Vec::from(std::mem::take(&mut room.members[0].mail)), 0);
    for _ in 0..150 {
        errors += usize::from(Replica::join(token(), mutated(&welcome, &mut random), None).is_err());
        let mut replica = Replica::join(token(), welcome.clone(), None).unwrap();
        replica.fetch_area(CellBox::EVERYWHERE);
        replica.next_message().unwrap();
        for _ in 0..4 {
            let message = mutated(&mail[random.below(mail.len())], &mut random);
            errors += usize::from(replica.receive(message).and_then(|()| replica.update()).is_err());
        }
    }
    assert!((100..750).contains(&errors), "{errors}");
}

#[test]
fn a_replica_keeps_the_tileset_that_it_joined_with() {
    let mut room = Room::new("", 1);
    let refused = room[0].world_mut().set_tileset_blocking(tilecraft::Tileset::default());
    assert!(matches!(refused, Err(tilecraft::WorldError::Open(tilecraft::OpenError::LiveTileset))));
    room.paint(0, 0..=1, "grass");
    room.settle();
    assert_eq!(room.row(0), "gg........");
}
