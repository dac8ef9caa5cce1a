use crate::Folder;

const SCRIPT: &str = "fill 0,0,0 3,3,3 stone\nfill 40,0,0 41,0,0 sand\npin 1,9,1 snow";

#[test]
fn compacting_keeps_the_world_and_drops_the_dead_space() {
    let folder = Folder::with_world(SCRIPT);
    (0..5).for_each(|x| drop(folder.ok(&format!("edit w.tcw fill {x},5,0 {x},5,9 dirt"))));
    let (cells, bytes) = (folder.ok("dump w.tcw"), folder.read("w.tcw").len());
    for line in ["compact w.tcw", "compact w.tcw --small"] {
        folder.ok(line);
        assert!(folder.read("w.tcw").len() < bytes);
        assert_eq!(folder.ok("dump w.tcw"), cells);
        assert_eq!(folder.ok("check w.tcw"), "ok: 2 chunks, 0 warning(s)\n");
    }
}

#[test]
fn a_flipped_bit_is_found_and_the_rest_is_rescued() {
    let folder = Folder::with_world(SCRIPT);
    folder.ok("compact w.tcw");
    let (whole, cells) = (folder.read("w.tcw"), folder.ok("dump w.tcw"));
    let places =
        |dump: &str| Vec::from_iter(dump.lines().map(|line| line.split("\tbody").next().unwrap().to_owned()));
    let mut rescued = 0;
    // The first bytes say that it is a world file at all, and of which version.
    for at in (24..whole.len()).step_by(11) {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x10;
        folder.write("bad.tcw", &bytes);
        let dump = folder.run("dump bad.tcw", "");
        assert!(dump.status == Some(1) || dump.out == cells, "byte {at}");
        assert!(
            folder.fails("check bad.tcw --salvage out.tcw --force", 1, "bad.tcw has").contains("error: "),
            "byte {at}"
        );
        assert_eq!(folder.read("bad.tcw"), bytes);

        let found = places(&folder.ok("dump out.tcw"));
        assert!(found.iter().all(|place| places(&cells).contains(place)), "byte {at}");
        assert!(found.len() >= 2, "byte {at}");
        rescued += usize::from(found.len() == cells.lines().count());
    }
    assert!(rescued > 0);
    folder.fails("check w.tcw --salvage w.tcw --force", 1, "under another name");
}

#[test]
fn a_cut_file_is_an_error_and_not_an_older_save() {
    let folder = Folder::with_world(SCRIPT);
    let older = folder.read("w.tcw").len();
    folder.ok("edit w.tcw erase 0,0,0 9,9,9");
    folder.write("cut.tcw", &folder.read("w.tcw")[..older]);
    folder.fails("info cut.tcw", 1, "cut.tcw");
    assert!(
        folder
            .fails("check cut.tcw --salvage out.tcw", 1, "cut.tcw has")
            .contains("as an earlier save left them")
    );
    assert_eq!(folder.info("out.tcw")["cells"], 66);
}

#[test]
fn a_road_that_cannot_be_built_is_only_a_warning() {
    let folder = Folder::with_world("path steep road 0,0,0 2,30,0");
    assert!(folder.ok("check w.tcw").starts_with("warning: "));
}
