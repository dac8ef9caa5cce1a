use crate::Folder;
use serde_json::json;

#[test]
fn a_new_world_is_empty_and_is_not_overwritten() {
    let folder = Folder::new();
    folder.ok("new w.tcw --chunk 3,100,5 --cell-size 1,0.1,2");
    let info = folder.info("w.tcw");
    assert_eq!(
        [&info["cells"], &info["min"], &info["kinds"], &info["brushes"]],
        [&json!(0), &json!(null), &json!(0), &json!(0)]
    );
    assert_eq!([&info["chunk_size"], &info["cell_size"]], [&json!([3, 100, 5]), &json!([1.0, 0.1, 2.0])]);
    assert_eq!(info["bytes"], folder.read("w.tcw").len());
    folder.fails("new w.tcw", 1, "--force");
    folder.ok("new w.tcw --force");
    folder.fails("new x.tcw --chunk 1,1,1", 2, "at least 2 cells wide");
    folder.fails("new x.tcw --cell-size 1,0,1", 1, "a cell's sides");
    assert_eq!(folder.files(), ["w.tcw"]);
}

#[test]
fn negative_coordinates_need_no_separator_and_dump_is_sorted() {
    let folder = Folder::with_world("");
    folder.ok("edit w.tcw fill -1,-1,-1 0,0,0 stone");
    folder.ok("edit w.tcw erase -1,-1,0 -1,0,0");
    let cells = ["-1 -1 -1", "0 -1 -1", "-1 0 -1", "0 0 -1", "0 -1 0", "0 0 0"];
    let lines = cells.map(|cell| format!("{cell} body stone 0 0\n").replace(' ', "\t"));
    assert_eq!(folder.ok("dump w.tcw"), lines.concat());
    assert_eq!(folder.ok("dump w.tcw --region -5,0,-5 -1,5,5 --base"), lines[2]);
    let info = folder.info("w.tcw");
    assert_eq!(
        [&info["cells"], &info["min"], &info["max"], &info["chunks"]],
        [&json!(6), &json!([-1, -1, -1]), &json!([0, 0, 0]), &json!(6)]
    );
}

#[test]
fn the_ends_of_space_can_be_edited_listed_and_drawn() {
    let (min, max) = (i32::MIN, i32::MAX);
    for chunk in ["32,32,32", "3,5,7"] {
        let folder = Folder::new();
        folder.ok(&format!("new w.tcw --chunk {chunk}"));
        for end in [min, max] {
            folder.ok(&format!("edit w.tcw fill {end},{end},{end} {end},{end},{end} sand"));
        }
        let everywhere = format!("{min},{min},{min} {max},{max},{max}");
        folder.fails(&format!("edit w.tcw fill {everywhere} sand"), 1, "the limit for one edit");
        assert_eq!(
            folder.ok("dump w.tcw"),
            [min, max].map(|v| format!("{v}\t{v}\t{v}\tbody\tsand\t0\t0\n")).concat()
        );
        folder.ok("render w.tcw out.png --size 16x16");
        folder.ok(&format!("edit w.tcw erase {everywhere}"));
        assert_eq!(folder.info("w.tcw")["cells"], 0);
    }
}

#[test]
fn an_error_saves_nothing() {
    let folder = Folder::with_world("fill 0,0,0 1,1,1 sand");
    let before = folder.read("w.tcw");
    folder.write("s.txt", "erase 0,0,0 9,9,9\nfill 0,0,0 1,1,1 snad\n");
    folder.fails(
        "edit w.tcw --script s.txt",
        1,
        "s.txt: line 2: there is no kind named `snad`; did you mean `sand`?",
    );
    folder.fails("edit w.tcw fill 0,0,0", 2, "B is missing");
    folder.fails("edit missing.tcw erase 0,0,0 0,0,0", 1, "missing.tcw");
    folder.fails("render w.tcw w.tcw", 2, "must end in .png");
    folder.fails("info s.txt", 1, "s.txt");
    assert_eq!(folder.read("w.tcw"), before);
}

#[test]
fn a_tileset_is_found_from_the_world_wherever_the_command_runs() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("levels")).unwrap();
    folder.write("set.toml", "[kinds.lava]\ncolour = \"#ff5a1f\"");
    folder.ok("new levels/w.tcw --tileset set.toml");
    folder.ok("edit levels/w.tcw fill 0,0,0 0,0,0 lava");
    assert_eq!(folder.info("levels/w.tcw")["tileset"], "../set.toml");
    folder.fails("edit levels/w.tcw fill 0,0,0 0,0,0 grass", 1, "no kind named `grass`");
}
