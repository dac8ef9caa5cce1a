//! Live editing's messages, in both directions: each input is given to a hub and to a replica that have
//! joined, and tried as a welcome and as a transaction.
#![no_main]

use tilecraft::codec::Bytes;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::live::{Hub, Limits, Outgoing, Replica, Token};
use tilecraft::{CellBox, Transaction, World, script};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (input, token) = (Bytes::copy_from_slice(input), Token::new("secret").unwrap());
    let mut world = World::new();
    script::run_blocking(&mut world, "fill 0,0,0 2,0,2 grass\npath main road 0,0 2,0").unwrap();
    world.save_to(MemoryStorage::new()).unwrap();
    let mut limits = Limits::default();
    limits.edit_cells = 1 << 21;
    let mut hub = Hub::open(world, token.clone(), limits, 1).unwrap();
    let [watcher, sender] = [(); 2].map(|()| hub.connect());
    hub.receive_blocking(watcher, Replica::hello(&token));
    let Some(Outgoing::Send(_, welcome)) = hub.save().unwrap().pop() else { panic!("there is no welcome") };
    let mut replica = Replica::join(token.clone(), welcome, None).unwrap();
    replica.fetch_area(CellBox::EVERYWHERE);
    hub.receive_blocking(watcher, replica.next_message().unwrap());

    // Whatever the hub takes, it can save, and a replica can follow.
    hub.receive_blocking(sender, Replica::hello(&token));
    hub.receive_blocking(sender, input.clone());
    let mut was_replaced = false;
    for order in hub.save().unwrap() {
        match order {
            Outgoing::Send(peer, message) if peer == watcher => replica.receive(message).unwrap(),
            Outgoing::Close(peer) => was_replaced |= peer == watcher,
            Outgoing::Send(..) => {}
        }
    }
    replica.update().unwrap();
    assert!(was_replaced || replica.world().objects() == hub.world().objects());

    drop(replica.receive(input.clone()).and_then(|()| replica.update()));
    drop(Replica::join(token, input.clone(), None));
    drop(Transaction::from_bytes(input));
});
