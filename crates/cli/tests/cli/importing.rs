use crate::Folder;

/// A 2x1 heightmap with grey levels 2 and 0.
fn write_heightmap(folder: &Folder) {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 2, 1).write_header().unwrap().write_image_data(&[2, 0]).unwrap();
    folder.write("h.png", bytes);
}

#[test]
fn a_heightmap_makes_a_world_or_joins_one() {
    let folder = Folder::new();
    write_heightmap(&folder);
    folder.ok("import h.png w.tcw --vertical-scale 2");
    assert_eq!(folder.info("w.tcw")["cells"], 6);
    folder.fails("import h.png w.tcw", 1, "--force");
    folder.ok("import h.png w.tcw --into --at -10,-20,-30");
    let info = folder.info("w.tcw");
    assert_eq!((&info["cells"], &info["min"]), (&9.into(), &serde_json::json!([-10, -20, -30])));
    folder.fails("import h.png w.tcw --into --at 2147483647,0,0", 1, "beyond the largest coordinate");
    folder.fails("import h.png w.tcw --into --chunk 8,8,8", 2, "cannot be used with");
}

#[test]
fn a_failed_import_leaves_nothing_behind_and_replaces_nothing() {
    let folder = Folder::with_world("fill 0,0,0 0,0,0 sand");
    folder.write("cut.vox", b"VOX \x96\0\0\0MAIN\0\0\0\0\xff\0\0\0");
    folder.fails("import cut.vox new.tcw", 1, "cannot import cut.vox: section `MAIN` at byte 8: cut short");
    folder.fails("import cut.vox w.tcw --force", 1, "cut short");
    assert_eq!(folder.files(), ["cut.vox", "w.tcw"]);
    assert_eq!(folder.info("w.tcw")["cells"], 1);
}
