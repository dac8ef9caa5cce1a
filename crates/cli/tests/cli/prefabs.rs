//! The clipboard and prefabs, through `edit`.

use crate::Folder;

#[test]
fn the_manual_builds_rooms_that_follow_their_prefab() {
    let manual = include_str!("../../../../docs/prefabs.md").replace("\r\n", "\n");
    let script = manual.split("```script\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = Folder::with_world(script);
    let count = |kind: &str| folder.ok("dump w.tcw").matches(&format!("\t{kind}\t")).count();
    assert_eq!((count("floor"), count("stone"), count("tree.oak")), (4 * 20, 4, 1));
    folder.ok("edit w.tcw unpack hall");
    folder.ok("edit w.tcw prefab-set room 2,0,3 water");
    assert_eq!((count("floor"), count("water")), (4 * 20, 3));
    folder.fails("edit w.tcw place loop room 0,0,0 --in post", 1, "`post` > `room` > `post`");
    folder.fails("edit w.tcw fill 0,0,0 1,1,1 stone --side +x", 2, "is no wall");
}

#[test]
fn a_clipboard_file_carries_a_cut_to_another_world() {
    let folder = Folder::with_world("fill 0,0,0 1,0,0 stairs");
    folder.ok("new other.tct --chunk 4,4,4");
    folder.fails("edit w.tcw cut 0,0,0 1,0,0", 2, "--clipboard FILE");
    folder.fails("edit w.tcw --clipboard other.tct cut 0,0,0 1,0,0", 1, "not a clipboard file");
    folder.fails("edit other.tct --clipboard held paste 0,0,0", 1, "nothing has been copied");
    folder.ok("edit w.tcw --clipboard held cut 0,0,0 1,0,0");
    folder.ok("edit other.tct --clipboard held paste -1,0,-1 --turn 1");
    assert_eq!(folder.ok("dump w.tcw"), "");
    assert_eq!(folder.ok("dump other.tct"), "-1\t0\t-1\tbody\tstairs\t1\t0\n-1\t0\t0\tbody\tstairs\t1\t0\n");
}
