//! Two editors in one live world.

use super::{FIELD, Hand, errors, on, world_of};
use crate::document::Document;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::live::{Joining, Limits, Server, Token};
use tilecraft::stream::Budget;
use tilecraft::{Url, World};

/// A server on a thread of its own, until this is dropped.
pub(super) struct Served {
    pub(super) url: Url,
    pub(super) port: u16,
    stop: Arc<AtomicBool>,
    thread: Option<std::thread::JoinHandle<World>>,
}

impl Served {
    pub(super) fn new(script: &str) -> Self {
        let mut world = world_of(&format!("{FIELD}{script}"));
        world.save_to(MemoryStorage::new()).unwrap();
        Self::start(world, 0, "first-secret")
    }

    pub(super) fn start(world: World, port: u16, token: &str) -> Self {
        let (address, token) = (([127, 0, 0, 1], port).into(), Token::new(token).unwrap());
        let mut server = Server::open(world, address, token, Limits::default()).unwrap();
        server
            .serve_files(
                &tilecraft_formats::art_of(server.world().tileset(), tilecraft_formats::asset_decoder()).0,
            )
            .unwrap();
        let (url, port, stop) =
            (Url::new(&server.url()), server.address().port(), Arc::<AtomicBool>::default());
        let is_stopped = stop.clone();
        let thread = std::thread::spawn(move || {
            while !is_stopped.load(Ordering::Relaxed) {
                server.poll_blocking(Duration::from_millis(20)).unwrap();
            }
            server.into_world()
        });
        Self { url, port, stop, thread: Some(thread) }
    }

    pub(super) fn stop(mut self) -> World {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.take().unwrap().join().unwrap()
    }

    pub(super) fn join(&self) -> Hand {
        let client = Joining::open(self.url.expose(), None).unwrap().finish_blocking().unwrap();
        Hand::with(Document::live("live", self.url.clone(), client))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

/// Lets all of them talk to the server, until each shows the kind in the cell.
fn until_all_show(hands: &mut [&mut Hand], cell: [i32; 3], kind: &str) {
    for _ in 0..30_000 {
        for hand in hands.iter_mut() {
            hand.poll();
            hand.update(Duration::ZERO, Budget::count(100));
        }
        if hands.iter_mut().all(|hand| !hand.is_unsaved() && hand.kind(cell) == kind) {
            return;
        }
        std::thread::sleep(Duration::from_millis(4));
    }
    panic!("{cell:?} never became `{kind}`");
}

#[test]
fn others_see_a_drag_as_it_goes_and_its_undo_as_one_step() {
    let served = Served::new("path main road -8,0 4,0");
    let (mut ada, mut bo) = (served.join(), served.join());
    ada.down(on(4, 0));
    ada.go(on(7, 0));
    until_all_show(&mut [&mut ada, &mut bo], [7, 0, 0], "road.end");
    ada.go(on(10, 0));
    ada.up();
    until_all_show(&mut [&mut ada, &mut bo], [10, 0, 0], "road.end");
    assert_eq!((ada.steps().len(), bo.steps().len()), (1, 0));

    ada.step_back(1);
    until_all_show(&mut [&mut ada, &mut bo], [4, 0, 0], "road.end");
    assert!(ada.notices.0.is_empty() && errors(&bo).is_empty());
}

#[test]
fn an_undo_of_what_someone_else_has_changed_says_so() {
    let served = Served::new("");
    let (mut ada, mut bo) = (served.join(), served.join());
    for (is_ada, kind) in [(true, "sand"), (false, "snow")] {
        let hand = if is_ada { &mut ada } else { &mut bo };
        hand.kit.replaces = true;
        hand.take(crate::tools::ToolKind::Draw, kind);
        hand.stroke(&[on(1, 1)]);
        until_all_show(&mut [&mut ada, &mut bo], [1, -1, 1], kind);
    }
    ada.step_back(1);
    until_all_show(&mut [&mut ada, &mut bo], [1, -1, 1], "snow");
    assert!(super::says(&ada, "Someone else has changed what “Draw” did"));
}

#[test]
fn play_in_a_live_world_opens_doors_for_nobody_else() {
    let served = Served::new("fill 0,0,0 0,0,0 door --side -z");
    let mut ada = served.join();
    ada.rig.camera.target = on(0, 0).into();
    ada.toggle_play();
    ada.play.as_mut().unwrap().walker.press(tilecraft::walk::Action::Use);
    (0..20).for_each(|_| ada.settle());
    let shown = ada.shown.tile(tilecraft::Slot::WallZ, [0, 0, 0].into()).unwrap();
    assert_eq!(ada.world().kinds()[shown.kind()].name, "door.open");
    assert_eq!(super::kind_in(&mut ada, tilecraft::Slot::WallZ, [0, 0, 0]), "door");
}
