//! `serve`, and `edit` as its client.

use crate::Folder;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tilecraft::live::{Event, Joining};
use tilecraft::{Slot, Transaction};

/// A server, which is killed when this goes.
pub(crate) struct Served {
    process: Child,
    pub(crate) url: String,
}

impl Served {
    pub(crate) fn new(folder: &Folder, arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilecraft"));
        command.arg("serve").args(arguments.split(' ')).current_dir(folder.path(""));
        let mut process = command.env_remove("TILECRAFT_TOKEN").stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        Self { process, url: url.trim_end().to_owned() }
    }
}

impl Drop for Served {
    /// On Unix this is `kill -9`.
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn verbs_and_scripts_do_to_a_server_what_they_do_to_a_file() {
    let ground = "fill -40,0,-40 40,0,40 grass";
    let script = "erase 0,0,0 3,0,3\nfill 35,0,35 99,1,36 sand\nfill 0,9,0 1,9,1 dirt\nundo\n\
                  path side road -35,-35 -35,35\nbake side\npin 5,1,5 empty";
    let verbs = [
        "path main road -9,5 9,5",
        "move-node main 9,5 20,-20",
        "--clipboard c cut -40,0,-40 -38,0,-39",
        "--clipboard c paste 0,7,0 --turn 1",
        "prefab slab 0,7,0 1,7,1",
        "place one slab 9,9,9",
    ];
    let [served, plain] = [(); 2].map(|()| Folder::with_world(ground));
    let server = Served::new(&served, "w.tcw --listen 0");
    assert!(server.url.starts_with("ws://127.0.0.1:") && server.url.contains("/?token="), "{}", server.url);
    for (folder, world) in [(&served, server.url.as_str()), (&plain, "w.tcw")] {
        verbs.iter().for_each(|verb| drop(folder.ok(&format!("edit {world} {verb}"))));
        let run = folder.run(&format!("edit {world} --script -"), script);
        assert_eq!(run.status, Some(0), "{}", run.err);

        let run =
            folder.run(&format!("edit {world} --script -"), "erase -40,0,-40 40,0,40\nfill 0,0,0 1,1,1 gras");
        assert!(
            run.status == Some(1) && run.err.contains("nothing was saved: standard input: line 2"),
            "{}",
            run.err
        );
        folder.fails(&format!("edit {world} fill 0,0,0"), 2, "is missing");
    }
    assert_eq!(served.ok("dump w.tcw"), plain.ok("dump w.tcw"));
    drop(server);
    served.ok("check w.tcw");
}

#[test]
fn edits_that_cross_are_worked_out_again_until_each_is_saved() {
    let folder = Folder::with_world("path r road 0,1,0 2,1,0\nfill 0,5,0 0,5,0 sand");
    let server = Served::new(&folder, "w.tcw --listen 0");
    let (folder, url) = (&folder, &server.url);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(move || folder.ok(&format!("edit {url} offset r 1,0,0")));
            scope.spawn(move || {
                let run = folder.run(&format!("edit {url} --script -"), "cut 0,5,0 9,5,0\npaste 2,5,0");
                assert_eq!(run.status, Some(0), "{}", run.err);
            });
        }
    });
    let dump = folder.ok("dump w.tcw");
    let xs = Vec::from_iter(dump.lines().map(|line| line.split('\t').next().unwrap()));
    assert_eq!(xs, ["4", "5", "6", "8"]);
}

#[test]
fn it_always_needs_its_token() {
    let folder = Folder::with_world("");
    let server = Served::new(&folder, "w.tcw --listen 0 --token sesame");
    let bare = server.url.strip_suffix("?token=sesame").unwrap();
    folder.fails(&format!("edit {bare} fill 0,0,0 0,0,0 sand"), 2, "the token is missing");
    folder.fails(&format!("edit --token barley {bare} fill 0,0,0 0,0,0 sand"), 1, "the token is wrong");
    folder.fails(&format!("edit {} fill 0,0,0 9999,999,9999 sand", server.url), 1, "more than 4096 chunks");
    assert_eq!(folder.ok("dump w.tcw"), "");
    folder.ok(&format!("edit --token sesame {bare} fill 0,0,0 0,0,0 sand"));
    folder.fails("serve w.tcw --listen 0", 1, "w.tcw");
    folder.fails("serve w.tcw --listen 0.0.0.0:0 --token short", 2, "at least 16 characters");
    assert!(folder.ok("serve --help").contains("[default: 127.0.0.1:7420]"));
}

#[test]
fn an_acknowledged_edit_survives_a_kill_and_the_others_are_sent_again() {
    let folder = Folder::with_world("");
    let mut server = Served::new(&folder, "w.tcw --listen 0");
    let mut client = Joining::open(&server.url, None).unwrap().finish_blocking().unwrap();
    let (sand, mut made, mut saved) = (client.world().tile("sand").unwrap(), 0, 0);
    for round in 1..=5 {
        // Edits are always on their way, so the kill comes in the midst of them.
        while saved < round * 70 {
            while client.pending_edits() < 20 {
                let edit = Transaction::new().set(Slot::Body, [made, 0, 0], sand);
                client.blocking(|replica| replica.apply("", &edit)).unwrap();
                made += 1;
            }
            client.wait_blocking(Duration::from_millis(10)).unwrap();
            saved += client.poll().unwrap().iter().filter(|event| matches!(event, Event::Saved(_))).count();
        }
        drop(server);
        let dump = folder.ok("dump w.tcw");
        assert!(dump.lines().count() >= saved && dump.contains(&format!("{}\t0\t0\tbody\tsand", saved - 1)));
        folder.ok("check w.tcw");

        // Whatever is applied a second time would turn this back to sand.
        let held = dump.lines().count();
        folder.ok(&format!("edit w.tcw fill 0,0,0 {},0,0 stone", held - 1));
        server = Served::new(&folder, "w.tcw --listen 0");
        client.reopen(&server.url, None).unwrap();
        client.flush_blocking().unwrap();
        let dump = folder.ok("dump w.tcw");
        assert_eq!((dump.matches("stone").count(), dump.lines().count()), (held, made as usize));
    }
}

#[test]
fn a_client_gets_the_files_that_the_tileset_needs_and_no_others() {
    let folder = crate::kits::with_kit();
    folder.write("kit/secret.txt", "hush");
    // Bytes after a picture's end are ignored, and make the files longer than one message.
    folder.write(
        "kit/art/blue sheet.png",
        [folder.read("kit/art/blue sheet.png"), vec![7; 2_500_000]].concat(),
    );
    std::fs::remove_file(folder.path("kit/tree.glb")).unwrap();
    let server = Served::new(&folder, "w.tcw --listen 0");
    let mut client = Joining::open(&server.url, None).unwrap().finish_blocking().unwrap();
    let source = client.world().tileset().asset_source().clone();
    client.flush_blocking().unwrap();
    assert_eq!(source.list(), []);

    client.fetch_files();
    while client.files_progress().unwrap().0 == 0 {
        client.wait_blocking(Duration::from_millis(50)).unwrap();
        client.poll().unwrap();
    }
    client.disconnect();
    client.flush_blocking().unwrap();
    assert_eq!(source.list().len(), 8, "{:?}", source.list());
    for path in source.list() {
        assert!(
            source.read(&path).unwrap() == folder.read(&format!("kit/{path}"))
                && path.as_str() != "secret.txt"
        );
    }
    let failures = client.world_mut().load_assets_blocking(tilecraft_formats::asset_decoder());
    assert_eq!(Vec::from_iter(failures.iter().map(|error| error.path.as_str())), ["tree.glb"]);
}
