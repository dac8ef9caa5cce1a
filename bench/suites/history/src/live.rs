//! Sixteen clients on loopback, each on a thread, make 10,000 edits between them and drop now and then.

use crate::scene::{self, GOLD};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};
use tilecraft::codec::file::IfExists;
use tilecraft::live::{Client, Event, Joining, Limits, Server, Token};
use tilecraft::morsels::Snapshot;
use tilecraft::{CellBox, RawCells, Slot, Transaction, World};
use tilecraft_bench::Measured;
use tilecraft_bench::data::{self, Random};

const CLIENTS: usize = 16;
const EDITS: usize = 10_000;
/// How many edits a client makes ahead of the server's answers.
const AHEAD: usize = 4;
const MOMENT: Duration = Duration::from_millis(20);

/// A box of up to 4³ cells near the surface, a cell, or a property.
fn random_edit(world: &mut World, random: &mut Random) -> Transaction {
    let corner = [random.below(124), 24 + random.below(16), random.below(124)].map(|part| part as i32);
    let area = CellBox::new(corner, corner.map(|part| part + random.below(4) as i32));
    let tile = world.tile(["stone", "sand", "water"][random.below(3)]).unwrap();
    match random.below(4) {
        0 => Transaction::new().fill(Slot::Body, area, tile),
        1 => Transaction::new().erase(Slot::Body, area),
        2 => Transaction::new().set(Slot::Body, corner, tile),
        _ => {
            let chest = world.objects().objects().nth(random.below(100)).unwrap().id();
            let mut edit = world.object_edit();
            edit.set(chest, GOLD, random.below(1000) as i64).unwrap();
            edit.finish().into()
        }
    }
}

fn contents(world: &mut World) -> (RawCells, Snapshot) {
    (world.blocking(|world| world.read_raw("body", CellBox::EVERYWHERE)).unwrap(), world.objects().clone())
}

fn poll_while(client: &mut Client, goes_on: impl Fn(&Client) -> bool) {
    loop {
        assert!(!client.poll().unwrap().iter().any(|event| matches!(event, Event::Refused { .. })));
        if !goes_on(client) {
            return;
        }
        client.wait_blocking(MOMENT).unwrap();
    }
}

/// From the first edit until every client has every edit.
fn together(world: World) -> Duration {
    let mut server =
        Server::open(world, ([127, 0, 0, 1], 0).into(), Token::random().unwrap(), Limits::default()).unwrap();
    let (url, ready, editing) = (server.url(), Barrier::new(CLIENTS), AtomicUsize::new(CLIENTS));
    let work = |number: usize| {
        let (mut client, mut random) =
            (Joining::open(&url, None).unwrap().finish_blocking().unwrap(), Random(number as u64));
        client.world_mut().register_type(scene::chest_type());
        client.fetch_area(CellBox::EVERYWHERE);
        client.flush_blocking().unwrap();
        ready.wait();
        let start = Instant::now();
        for _ in 0..EDITS / CLIENTS {
            let edit = random_edit(client.world_mut(), &mut random);
            client.blocking(|replica| replica.apply("Edit", &edit)).unwrap();
            if random.below(200) == 0 {
                client.disconnect();
            }
            poll_while(&mut client, |client| client.pending_edits() >= AHEAD);
        }
        poll_while(&mut client, |client| client.pending_edits() > 0);
        editing.fetch_sub(1, Relaxed);
        poll_while(&mut client, |_| editing.load(Relaxed) > 0);
        // Its answer comes after every edit before it.
        client.apply("", &Transaction::new()).unwrap();
        client.fetch_area(CellBox::EVERYWHERE);
        client.flush_blocking().unwrap();
        let elapsed = start.elapsed();
        client.fetch_area(CellBox::EVERYWHERE);
        client.flush_blocking().unwrap();
        ready.wait();
        (elapsed, contents(client.world_mut()))
    };
    let ends: Vec<_> = thread::scope(|scope| {
        let threads = Vec::from_iter((0..CLIENTS).map(|number| scope.spawn(move || work(number))));
        while !threads.iter().all(|thread| thread.is_finished()) {
            server.poll_blocking(MOMENT).unwrap();
        }
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let served = contents(&mut server.into_world());
    assert!(ends.iter().all(|(_, end)| *end == served), "the clients' worlds differ");
    ends.iter().map(|(elapsed, _)| *elapsed).max().unwrap_or_default()
}

/// What as many edits would take one program, if each had to be as safe: saved before the next.
fn alone(mut world: World) -> Duration {
    const SAMPLE: u32 = 500;
    let (mut random, start) = (Random(0), Instant::now());
    for _ in 0..SAMPLE {
        let edit = random_edit(&mut world, &mut random);
        world.apply(&edit).and_then(|_| world.save()).unwrap();
    }
    start.elapsed() * EDITS as u32 / SAMPLE
}

/// Nanoseconds an edit, the best of three runs.
pub(crate) fn measure() -> Measured {
    let (terrain, folder) = (data::terrain(), tempfile::tempdir().unwrap());
    let best = |run: fn(World) -> Duration| {
        let once = |_| {
            let mut world = scene::world(&terrain, [128, 128], 100);
            world.save_as(folder.path().join("live.tcw"), IfExists::Replace).unwrap();
            run(world).as_secs_f64() * 1e9 / EDITS as f64
        };
        (0..3).map(once).fold(f64::INFINITY, f64::min)
    };
    let (ours, peer) = (best(together), best(alone));
    eprintln!(
        "live.edits: {:.0} edits a second among {CLIENTS} clients, and {:.0} alone",
        1e9 / ours,
        1e9 / peer
    );
    Measured::new(ours, &[("one program that saves each edit", peer)])
}
