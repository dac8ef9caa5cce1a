//! A server and its clients, over sockets on loopback.

use super::*;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use tilecraft::RawValue;
use tilecraft::live::{Client, Joining, Presence, Server};

const MOMENT: Duration = Duration::from_millis(5);

/// A server on a thread of its own, which stops when this goes.
struct Served {
    url: String,
    address: SocketAddr,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Served {
    fn new(saved: &Saved, adjust: impl FnOnce(&mut Limits)) -> Self {
        let mut limits = Limits::default();
        adjust(&mut limits);
        let mut server = Server::open(saved.open(), ([127, 0, 0, 1], 0).into(), token(), limits).unwrap();
        let (url, address) = (server.url(), server.address());
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            while !stopped.load(Relaxed) {
                server.poll_blocking(Duration::from_millis(50)).unwrap();
            }
        });
        Self { url, address, stop, thread: Some(thread) }
    }

    fn client(&self) -> Client {
        Joining::open(&self.url, None).unwrap().finish_blocking().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        assert!(self.thread.take().unwrap().join().is_ok() || thread::panicking());
    }
}

/// Polls until `is_done`. The limit only keeps a failure from hanging.
#[track_caller]
fn until(client: &mut Client, mut is_done: impl FnMut(&Client, &[Event]) -> bool) {
    let start = Instant::now();
    loop {
        let events = client.poll().unwrap();
        if is_done(client, &events) {
            return;
        }
        assert!(start.elapsed() < Duration::from_secs(300));
        client.wait_blocking(MOMENT).unwrap();
    }
}

fn mark(pos: [i32; 3], value: &impl tilecraft::codec::Value) -> Transaction {
    Transaction::new().fill_raw("user/marks", CellBox::single(pos), RawValue::encode(value).ok())
}

/// Makes random edits, each of which also marks a cell of its own, and returns the marks that were saved.
fn edit_at_random(client: &mut Client, number: i32, edits: i32) -> Vec<[i32; 3]> {
    let (mut random, mut marks, mut saved) = (Random::new(number as u64), Vec::new(), Vec::new());
    let mut note = |events: &[Event]| {
        saved.extend(
            events.iter().filter_map(|event| if let Event::Saved(id) = event { Some(*id) } else { None }),
        );
    };
    for count in 0..edits {
        let (pos, floor) = ([count % 8, 100 + number, count / 8], client.world().tile("floor").unwrap());
        let edit = client.blocking(|replica| {
            let edit = random.edit(replica.world_mut()).set(Slot::Ceiling, pos, floor);
            replica.apply("edit", &edit)
        });
        marks.push((edit.unwrap(), pos));
        match random.below(60) {
            0 => client.disconnect(),
            // So that some are cut off with edits on the way and answers unread.
            1 => client.wait_blocking(Duration::ZERO).map(|()| client.disconnect()).unwrap(),
            2 | 3 => {
                client.blocking(Replica::undo).unwrap();
                client.blocking(Replica::redo).unwrap();
            }
            _ => {}
        }
        until(client, |client, events| {
            note(events);
            client.pending_edits() < 3
        });
    }
    client.flush_blocking().unwrap();
    note(&client.poll().unwrap());
    marks.into_iter().filter(|(id, _)| saved.binary_search(id).is_ok()).map(|(_, pos)| pos).collect()
}

#[test]
fn sixteen_clients_make_ten_thousand_edits_with_disconnects_and_all_end_equal() {
    let mut world = small_world();
    crate::fill(&mut world, [-12, -1, -12], [12, -1, 12], "grass");
    let saved = Saved::new(world);
    let server = Served::new(&saved, |_| {});
    let working = AtomicUsize::new(16);
    let work = |number| {
        let mut client = server.client();
        let marks = edit_at_random(&mut client, number, 625);
        working.fetch_sub(1, Relaxed);
        until(&mut client, |_, _| working.load(Relaxed) == 0);
        // Its answer comes after every edit before it.
        client.apply("", &Transaction::new()).unwrap();
        client.flush_blocking().unwrap();
        client.fetch_area(CellBox::EVERYWHERE);
        client.flush_blocking().unwrap();
        (marks, contents(client.world_mut()))
    };
    let ends: Vec<_> = thread::scope(|scope| {
        let threads = Vec::from_iter((0..16).map(|number| scope.spawn(move || work(number))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    drop(server);

    let in_file = contents(&mut saved.open());
    assert!(ends.iter().all(|(_, end)| *end == in_file));
    let marks = &in_file.0.iter().find(|(map, _)| map == "ceiling").unwrap().1;
    let acknowledged = Vec::from_iter(ends.iter().flat_map(|(marks, _)| marks));
    assert!(acknowledged.len() > 7000, "{}", acknowledged.len());
    assert!(
        marks.len() == acknowledged.len() as u64 && acknowledged.iter().all(|pos| marks.get(**pos).is_some())
    );
}

#[test]
fn a_client_that_stops_reading_is_dropped_and_holds_nobody_up() {
    let saved = Saved::new(small_world());
    let server =
        Served::new(&saved, |limits| (limits.backlog_bytes, limits.bytes_per_second) = (1 << 20, u32::MAX));
    let (mut slow, mut busy, mut rounds) = (server.client(), server.client(), 0);
    slow.set_presence(Presence::new("slow", None));
    slow.poll().unwrap();
    until(&mut busy, |client, _| client.peers().count() == 1);
    while busy.peers().count() == 1 {
        rounds += 1;
        assert!(rounds < 1000);
        busy.apply("", &mark([0, 0, 0], &Bytes::from(vec![rounds as u8; 256 << 10]))).unwrap();
        busy.flush_blocking().unwrap();
    }
    until(&mut slow, |client, events| {
        client.has_joined() && events.contains(&Event::Joined) && client.world().loaded_chunks() == 1
    });
    assert!(contents(slow.world_mut()) == contents(busy.world_mut()));
}

#[test]
fn a_client_that_is_too_fast_is_made_to_wait_and_the_others_are_not() {
    let saved = Saved::new(small_world());
    let server = Served::new(&saved, |limits| limits.messages_per_second = 5);
    let (mut fast, mut other) = (server.client(), server.client());
    (0..250).for_each(|x| _ = fast.apply("", &mark([x, 0, 0], &true)).unwrap());
    until(&mut fast, |client, _| client.pending_edits() < 250);
    other.apply("", &mark([0, 9, 0], &true)).unwrap();
    other.flush_blocking().unwrap();
    let taken = other.world().read_raw("user/marks", CellBox::EVERYWHERE).unwrap().len();
    assert!(taken < 200, "{taken}");
    until(&mut fast, |client, events| {
        assert!(!events.contains(&Event::Dropped));
        client.pending_edits() < 250 - taken as usize
    });
}

/// A connection that has made the WebSocket handshake.
fn raw_socket(address: SocketAddr) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    let request = "GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
                   Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = Vec::new();
    while !response.ends_with(b"\r\n\r\n") {
        response.push(0);
        stream.read_exact(response.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    stream
}

/// The header of a binary frame, whose mask changes nothing.
fn frame(len: u64) -> Vec<u8> {
    [&[0x82, 0xFF][..], &len.to_be_bytes(), &[0; 4]].concat()
}

fn last_words(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn oversized_messages_junk_and_silence_end_a_connection_and_nothing_else() {
    let saved = Saved::new(small_world());
    let server = Served::new(&saved, |limits| {
        (limits.message_bytes, limits.join_time) = (5000, Duration::from_secs(3))
    });
    let hello = Replica::hello(&token());
    let (silent, mut junk) =
        (TcpStream::connect(server.address).unwrap(), TcpStream::connect(server.address).unwrap());
    junk.write_all(b"\x16\x03\x01 this is not HTTP\r\n\r\n").unwrap();
    let [mut stranger, mut member] = [(); 2].map(|()| raw_socket(server.address));
    stranger.write_all(&frame(2000)).unwrap();
    member.write_all(&[&frame(hello.len() as u64), &hello[..], &frame(1 << 60)].concat()).unwrap();
    assert!(last_words(stranger).contains("1024 bytes at most"));
    assert!(last_words(member).contains("5000 bytes at most"));
    assert_eq!([last_words(junk), last_words(silent)], ["", ""]);

    let mut client = server.client();
    let edit = script::Verbs::new().apply_script_blocking(&mut client, "fill 0,0,0 0,0,0 sand").unwrap();
    client.confirm_blocking(edit).unwrap();
    assert_eq!(saved.tiles(), ["0,0,0 body sand 0 0"]);
}

#[test]
fn a_full_server_and_a_wrong_token_are_errors_and_pending_edits_stay() {
    let saved = Saved::new(small_world());
    let server = Served::new(&saved, |limits| limits.clients = 1);
    let mut client = server.client();
    let full = Joining::open(&server.url, None).unwrap().finish_blocking().unwrap_err();
    assert!(matches!(full, LiveError::Network { .. }) && !full.to_string().contains("sesame"), "{full}");

    client.apply("", &mark([0, 0, 0], &true)).unwrap();
    client.reopen(&server.url.replace("sesame", "barley"), None).unwrap();
    assert!(matches!(client.flush_blocking(), Err(LiveError::Rejected(_))) && client.poll().is_err());
    client.reopen(&server.url, None).unwrap();
    client.flush_blocking().unwrap();
    assert!(World::open_read_only(&saved.path).unwrap().map_names().contains(&"user/marks".into()));
}

/// The code and the reason of the Close frame that ends what the server sends.
fn close_frame(mut stream: TcpStream) -> (u16, String) {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let start = (0..bytes.len() - 3)
        .rfind(|&at| bytes[at] == 0x88 && at + 2 + usize::from(bytes[at + 1]) == bytes.len());
    let (code, reason) = bytes[start.expect("a Close frame") + 2..].split_first_chunk().unwrap();
    (u16::from_be_bytes(*code), String::from_utf8(reason.into()).unwrap())
}

#[test]
fn every_connection_that_the_server_ends_is_told_why() {
    let saved = Saved::new(small_world());
    let server =
        Served::new(&saved, |limits| (limits.clients, limits.join_time) = (1, Duration::from_secs(3)));
    let sending = |bytes: &[u8]| {
        let mut stream = raw_socket(server.address);
        stream.write_all(bytes).unwrap();
        stream
    };
    let hello = |token: &Token| {
        let hello = Replica::hello(token);
        [&frame(hello.len() as u64), &hello[..]].concat()
    };
    let is_told = |stream, code: u16, words: &str| {
        let told = close_frame(stream);
        assert!(told.0 == code && told.1.contains(words), "{told:?}");
    };
    let silent = sending(&[]);
    is_told(sending(&hello(&Token::new("barley").unwrap())), 1008, "the token is wrong");
    is_told(sending(&frame(2000)), 1009, "1024 bytes at most");
    is_told(sending(&[0x81, 0x80, 0, 0, 0, 0]), 1003, "must be binary");
    is_told(sending(&[0x82, 0]), 1002, "unmasked");
    is_told(sending(&[0x88, 0x82, 0, 0, 0, 0, 0x03, 0xE8]), 1000, "");

    let mut member = sending(&hello(&token()));
    member.read_exact(&mut [0]).unwrap();
    is_told(sending(&hello(&token())), 1013, "the server is full");
    let full = Joining::open(&server.url, None).unwrap().finish_blocking().unwrap_err();
    assert!(full.to_string().contains("the server is full"), "{full}");
    is_told(silent, 1008, "did not come in time");
    drop(server);
    is_told(member, 1001, "stopping");
}

#[test]
fn a_plain_request_gets_a_status_and_a_closed_port_is_an_error_at_once() {
    let saved = Saved::new(small_world());
    let server = Served::new(&saved, |_| {});
    for (start, status) in
        [("GET /?token=sesame HTTP/1.1", 426), ("GET / HTTP/1.0", 426), ("POST / HTTP/1.1", 405)]
    {
        let mut stream = TcpStream::connect(server.address).unwrap();
        stream.write_all(format!("{start}\r\nHost: x\r\n\r\n").as_bytes()).unwrap();
        let answer = last_words(stream);
        assert!(answer.starts_with(&format!("HTTP/1.1 {status} ")) && !answer.contains("sesame"), "{answer}");
    }
    let url = server.url.clone();
    drop(server);
    let Err(LiveError::Network { cause, .. }) = Joining::open(&url, None).unwrap().finish_blocking() else {
        panic!("nothing listens there");
    };
    assert_eq!(cause.kind(), std::io::ErrorKind::ConnectionRefused);
}
