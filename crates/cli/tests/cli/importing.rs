use crate::Folder;

/// A 2x1 heightmap with grey levels 2 and 0.
pub(crate) fn write_heightmap(folder: &Folder) {
    folder.write_heights("h.png", &[2, 0]);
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

const MAP: &str = r#"<map width="2" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" source="../sets/t.tsx"/>
<layer><data encoding="csv">2684354561,2</data></layer><objectgroup><object x="4" y="4"/></objectgroup></map>"#;

/// With `maps/a.DAT`, whose tileset has a name that could do harm.
fn with_tiled_map() -> Folder {
    let folder = Folder::new();
    ["maps", "sets"].iter().for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
    folder.write("maps/a.DAT", MAP);
    folder.write(
        "sets/t.tsx",
        r#"<tileset name="../x&#9;&#27;[2J&#10;" tilewidth="1" tileheight="1"><image source="/"/></tileset>"#,
    );
    folder
}

#[test]
fn a_tiled_map_is_known_by_its_content_and_its_names_stay_text() {
    let folder = with_tiled_map();
    let run = folder.run("import maps/a.DAT w.tcw", "");
    assert!(
        run.err.contains("image `/` (it is not an ordinary file)")
            && run.err.contains("2 cells and 5 objects"),
        "{}",
        run.err
    );
    let name = r"../x\t\u{1b}[2J\n";
    assert_eq!(
        folder.ok("dump w.tcw"),
        format!("0\t0\t0\tbody\t{name}.0\t3\t0\n1\t0\t0\tbody\t{name}.1\t0\t0\n")
    );
    assert_eq!(folder.info("w.tcw")["kind_names"][0], format!("{name}.0"));
    assert_eq!(folder.files(), ["maps", "sets", "w.tcw"]);
}

#[test]
fn an_import_that_fails_part_way_leaves_the_world_as_it_was() {
    let folder = Folder::with_world("fill 0,0,0 0,0,0 sand");
    // Each chunk of the map lands in a chunk of its own, so several pieces are applied before the bad one.
    let chunks: String =
        (0..40_000).map(|i| format!(r#"<chunk x="{}" width="1" height="1">1</chunk>"#, 32 * i)).collect();
    let layers = format!(
        r#"<layer><data encoding="csv">{chunks}<chunk x="-1" width="1" height="1">x</chunk></data></layer>"#
    );
    folder.write("late.tmx", format!(r#"<map><tileset name="t"/>{layers}</map>"#));
    let before = folder.read("w.tcw");
    folder.fails("import late.tmx w.tcw --into --memory 16MB", 1, "`x` is not a tile's number");
    assert!(folder.files() == ["late.tmx", "w.tcw"] && folder.read("w.tcw") == before);
}

#[test]
fn a_vox_export_imports_as_the_same_cells() {
    let folder = Folder::with_world("fill -2,5,-300 -1,5,0 sand");
    folder.ok("export w.tcw out.VOX");
    folder.ok("import out.VOX again.tcw");
    assert_eq!(folder.ok("dump again.tcw"), folder.ok("dump w.tcw").replace("sand", "rgb.d2bf8e"));
}

#[test]
fn raw_samples_take_their_flags_and_a_vox_takes_an_origin() {
    let folder = Folder::new();
    folder.write("row.R16", [0, 2, 0, 7, 0, 0]);
    folder.fails("import row.R16 w.tcw", 1, "give its --width");
    folder.ok("import row.R16 w.tcw --width 3 --byte-order big --encoding metres --vertical-scale 0.5 --no-data 7 --snow-line -20 --at 5,0,0");
    let tops = ["5\t1\t0\tbody\tsnow", "7\t0\t0\tbody\tsnow"];
    let dump = folder.ok("dump w.tcw");
    assert!(dump.lines().count() == 3 && tops.iter().all(|top| dump.contains(top)), "{dump}");
    folder.ok("export w.tcw out.vox --origin 7,-1,0");
    folder.ok("import out.vox again.tcw");
    assert!(folder.ok("dump again.tcw").starts_with("-2\t1\t0\t"));
    folder.fails("export w.tcw out.bin --origin 7,0,0", 2, "--origin is only for .glb and .vox");
}

#[test]
fn a_tiled_world_finds_its_maps_in_its_folder_and_can_carve() {
    let folder = Folder::with_world("fill 0,0,0 7,0,0 stone");
    let map = r#"<map width="2" height="1" tilewidth="8" tileheight="8"><tileset firstgid="1" name="t"/>
        <layer><data encoding="csv">1,0</data></layer></map>"#;
    folder.write("m0_0.tmx", map);
    folder.write("m2_0.tmx", map);
    folder.write("all.world", r#"{"patterns": [{"regexp": "m(.)_(.)", "multiplierX": 16}]}"#);
    folder.fails("import all.world new.tcw --carve", 2, "--into");
    folder.ok("import all.world w.tcw --into");
    assert_eq!(folder.info("w.tcw")["cells"], 8);
    folder.ok("import all.world w.tcw --into --carve");
    assert_eq!(folder.info("w.tcw")["cells"], 6);
}
