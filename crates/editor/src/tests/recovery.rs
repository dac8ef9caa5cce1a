//! Work that is in danger: its server has gone, its editor has crashed, or it is about to be discarded.

use super::files::{Running, autosaves, level, saved_kind};
use super::live::Served;
use super::{errors, on};
use crate::document::Origin;
use crate::session::{Dialog, Export, NewWorld, Record, Source, Step};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use tempfile::TempDir;
use tilecraft::codec::file::IfExists;
use tilecraft::{Slot, Tileset, Url, World, script};

fn start_again(folder: &Path) -> (Running, Vec<Record>) {
    let mut running = Running::start(folder, Step::New(NewWorld { ground: 0, ..NewWorld::default() }));
    let offered =
        if let Some(Dialog::Recover(records)) = running.session.dialog.take() { records } else { vec![] };
    (running, offered)
}

fn has_secret(folder: &Path) -> bool {
    let files = std::fs::read_dir(folder.join("autosaves")).unwrap().flatten();
    files
        .into_iter()
        .any(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains("secret"))
}

/// An editor that has drawn a stone since its server stopped, with that server's world and port.
fn offline(folder: &Path) -> (Running, World, u16) {
    let served = Served::new("");
    let (mut running, port) =
        (Running::start(folder, Step::Open(Source::Url(served.url.clone()))), served.port);
    let world = served.stop();
    running.until(|own| !own.hand.document.replica().unwrap().has_joined());
    running.draw("stone", [1, 2]);
    (running, world, port)
}

fn has_stone(served: Served) -> bool {
    let mut world = served.stop();
    world.blocking(|world| world.composed(Slot::Body, [1, 0, 2])).unwrap() == world.tile("stone").ok()
}

#[test]
fn edits_wait_for_a_server_that_starts_again_with_a_new_token() {
    let joins: [fn(Url) -> Step; 2] = [Step::Rejoin, |url| Step::Join { url, tileset: String::new() }];
    for join in joins {
        let folder = TempDir::new().unwrap();
        let (mut running, world, port) = offline(folder.path());
        let served = Served::start(world, port, "second-secret");
        running.until(|own| matches!(own.session.dialog.take(), Some(Dialog::Rejoin(_))));
        assert!(errors(&running.hand)[0].contains("the token is wrong"));

        assert!(running.ask(join(served.url.clone())).is_none());
        running.until(|own| !own.hand.is_unsaved());
        assert_eq!((errors(&running.hand).len(), running.hand.steps()), (0, vec!["Draw"]));
        assert!(has_stone(served));
    }
}

#[test]
fn offline_edits_outlive_the_editor_and_go_to_the_server_or_into_a_copy() {
    for sends in [true, false] {
        let folder = TempDir::new().unwrap();
        let (mut crashing, world, port) = offline(folder.path());
        crashing.autosave(folder.path());
        drop(crashing);
        assert!(!has_secret(folder.path()));

        let ((mut running, offered), served) =
            (start_again(folder.path()), Served::start(world, port, "new"));
        assert_eq!(offered[0].lacks, Some(Url::new(&served.url.to_string())));
        running.ask(Step::Recover(offered[0].key.clone(), sends.then(|| served.url.clone())));
        if sends {
            running.until(|own| !own.hand.is_unsaved() && autosaves(folder.path()) == 0);
        } else {
            assert_eq!(
                (&*running.hand.document.name, &running.hand.document.origin),
                ("live-copy", &Origin::Memory)
            );
            assert!(running.hand.is_unsaved() && errors(&running.hand)[0].contains("is not joined to ws://"));
        }
        assert_eq!([running.hand.kind([1, 0, 2]), running.hand.kind([5, -1, 5])], ["stone", "grass"]);
        assert_eq!(has_stone(served), sends);
    }
}

#[test]
fn offline_edits_that_the_server_refuses_are_kept_in_a_copy() {
    let (folder, served) = (TempDir::new().unwrap(), Served::new("path main road -8,5 4,5"));
    let mut running = Running::start(folder.path(), Step::Open(Source::Url(served.url.clone())));
    let (port, mut world) = (served.port, served.stop());
    running.until(|own| !own.hand.document.replica().unwrap().has_joined());
    running.hand.down(on(4, 5));
    running.hand.go(on(7, 5));
    running.hand.up();
    running.autosave(folder.path());

    world.edit_brushes(|edit| edit.remove("main")).unwrap();
    let _served = Served::start(world, port, "first-secret");
    running.until(|own| own.hand.notices.0.iter().any(|notice| notice.text.contains("has a copy")));
    assert_eq!(running.hand.kind([7, 0, 5]), "");

    let Some(Dialog::Recover(kept)) = running.ask(Step::FindAutosaves) else { panic!("nothing is offered") };
    assert_eq!((kept.len(), &*kept[0].name, &kept[0].lacks), (1, "refused-edits", &None));
    running.ask(Step::Recover(kept[0].key.clone(), None));
    assert_eq!(running.hand.kind([7, 0, 5]), "road.end");
}

/// Serves the files of a folder by ranges, to requests with the right signature, until the test ends.
pub(super) fn serve(folder: &Path) -> String {
    let (listener, folder) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), folder.to_owned());
    let home = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |mut socket: std::net::TcpStream| -> Option<()> {
        let lines = Vec::from_iter(
            BufReader::new(&socket).lines().map_while(Result::ok).take_while(|l| !l.is_empty()),
        );
        let target = lines.first()?.split(' ').nth(1)?;
        let file = std::fs::read(folder.join(target[1..].split('?').next()?)).ok()?;
        let range =
            lines.iter().find_map(|line| Some(line.to_lowercase().strip_prefix("range: bytes=")?.to_owned()));
        let (status, part) = match range.as_ref().and_then(|range| range.split_once('-')) {
            _ if target.contains(".tcw") && !target.ends_with("?sig=secret") => ("403 No".into(), &file[..0]),
            Some((from, to)) => {
                let (from, to) = (from.parse().ok()?, to.parse::<usize>().ok()?.min(file.len() - 1));
                (format!("206 Part\r\nContent-Range: bytes {from}-{to}/{}", file.len()), &file[from..=to])
            }
            None => ("200 OK".into(), &file[..]),
        };
        write!(socket, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", part.len())
            .ok()?;
        socket.write_all(part).ok()
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(|socket| _ = answer(socket)));
    home
}

#[test]
fn a_world_from_a_signed_url_is_recovered_with_its_tileset_and_no_file_holds_the_signature() {
    for was_downloaded in [false, true] {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("set.toml"), "[kinds.moss]\ncolour = \"#102030\"").unwrap();
        let tileset = Tileset::open(folder.path().join("set.toml")).unwrap();
        let mut world = World::with_settings(Default::default(), tileset).unwrap();
        script::run_blocking(&mut world, "fill -9,-1,-9 9,-1,9 moss").unwrap();
        world.save_as(folder.path().join("level.tcw"), IfExists::Refuse).unwrap();
        let url = Url::new(&format!("{}/level.tcw?sig=secret", serve(folder.path())));

        let mut crashing = Running::start(folder.path(), Step::Open(Source::Url(url.clone())));
        if was_downloaded {
            // As a browser's save leaves it.
            crashing.hand.document.origin = Origin::Memory;
        }
        crashing.draw("moss", [1, 2]);
        crashing.autosave(folder.path());
        drop(crashing);
        assert!(!has_secret(folder.path()));

        let (mut running, offered) = start_again(folder.path());
        assert!(offered[0].lacks.is_some());
        running.ask(Step::Recover(offered[0].key.clone(), Some(url)));
        assert_eq!((errors(&running.hand).len(), running.hand.kind([1, 0, 2])), (0, "moss".into()));
        let world = running.hand.world();
        assert_eq!(world.colour(world.tile("moss").unwrap())[..3], [0x10, 0x20, 0x30]);
    }
}

#[test]
fn a_discarded_autosave_is_not_offered_again_and_can_be_recovered_until_it_is_old() {
    let (folder, path) = level("level.tcw");
    let mut crashing = Running::open(&path);
    crashing.draw("stone", [1, 2]);
    crashing.autosave(folder.path());
    drop(crashing);
    let (mut running, offered) = start_again(folder.path());
    running.ask(Step::DiscardAutosave(offered[0].key.clone()));

    let old = folder.path().join("autosaves/discarded-1000-0123456789abcdef.autosave");
    std::fs::write(&old, "").unwrap();
    let (mut running, offered) = start_again(folder.path());
    assert!(offered.is_empty() && !old.exists());
    let Some(Dialog::Recover(all)) = running.ask(Step::FindAutosaves) else { panic!("nothing was found") };
    assert!(all.len() == 1 && all[0].is_discarded);
    running.ask(Step::Recover(all[0].key.clone(), None));
    assert_eq!(running.hand.kind([1, 0, 2]), "stone");
}

#[test]
fn an_import_that_is_opened_as_a_new_world_is_unsaved_until_it_is_saved() {
    let (folder, path) = level("level.tcw");
    let vox = folder.path().join("field.vox");
    Running::open(&path).ask(Step::Export(Export::Vox, vox.clone()));
    let mut crashing = Running::open(&vox);
    assert!(matches!(crashing.ask(Step::Quit), Some(Dialog::Unsaved(_))));
    crashing.autosave(folder.path());
    drop(crashing);

    let (mut running, offered) = start_again(folder.path());
    running.ask(Step::Recover(offered[0].key.clone(), None));
    assert!(running.hand.is_unsaved());
    running.ask(Step::SaveAs(folder.path().join("kept.tcw")));
    assert!(!running.hand.is_unsaved());
    assert_ne!(saved_kind(&folder.path().join("kept.tcw"), [0, -1, 0]), "");
}
