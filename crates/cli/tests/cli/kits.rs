//! From a folder of models to a picture, a pack and a scene.

#[allow(dead_code, reason = "the tests of `tilecraft-formats` use the rest")]
#[path = "../../../formats/tests/formats/models.rs"]
mod models;

use crate::Folder;

/// With a kit in `kit`, its guessed tileset, and a world `w.tcw` in which a road bends beside a river.
pub(crate) fn with_kit() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("kit/art")).unwrap();
    models::kit(1).into_iter().for_each(|(name, bytes)| folder.write(&format!("kit/{name}"), bytes));
    folder.write("kit/broken.glb", b"glTF");
    let run = folder.run("tileset init kit", "");
    assert!(
        run.out.contains("road corner: `roadBend`, with turn = 3") && run.err.contains("left out broken.glb"),
        "{}{}",
        run.out,
        run.err
    );
    folder.ok("new w.tcw --tileset kit/tileset.toml");
    let script = "fill 0,0,0 4,0,4 ground\npath a road 0,1 2,1 2,4\npath b river 4,0 4,4\npin 0,1,4 tree";
    assert_eq!(folder.run("edit w.tcw --script -", script).status, Some(0));
    folder
}

/// Whether a picture has any pixel that is plainly red, plainly blue, and magenta.
fn hues(folder: &Folder, name: &str) -> [bool; 3] {
    let image = tilecraft_formats::image::decode(&folder.read(name)).unwrap();
    let has = |hue: [bool; 3]| {
        image.pixels().iter().any(|pixel| (0..3).all(|i| if hue[i] { pixel[i] > 180 } else { pixel[i] < 40 }))
    };
    [[true, false, false], [false, false, true], [true, false, true]].map(has)
}

const DRAW: &str = "--size 64x64 --pitch 80";

#[test]
fn a_pack_draws_and_exports_as_its_world_did_once_the_kit_is_gone() {
    let folder = with_kit();
    folder.fails("pack w.tcw w.tcw --force", 1, "another name");
    folder.ok("pack w.tcw p.tcw --small");
    folder.fails("pack w.tcw p.tcw", 1, "add --force");
    let outputs = |world: &str| {
        folder.ok(&format!("check {world}"));
        folder.ok(&format!("render {world} a.png {DRAW}"));
        folder.ok(&format!("export {world} a.glb"));
        (folder.ok(&format!("dump {world}")), folder.read("a.png"), folder.read("a.glb"))
    };
    let before = outputs("w.tcw");
    assert_eq!(hues(&folder, "a.png"), [true, true, false]);
    std::fs::remove_dir_all(folder.path("kit")).unwrap();
    assert!(outputs("p.tcw") == before);
}

#[test]
fn init_adds_to_a_tileset_and_replaces_nothing_else_unasked() {
    let folder = with_kit();
    let edited = [&b"# Mine.\n"[..], &folder.read("kit/tileset.toml")].concat();
    folder.write("kit/tileset.toml", &edited);
    assert!(folder.ok("tileset init kit").contains("no new models"));
    assert_eq!(folder.read("kit/tileset.toml"), edited);
    folder.write("kit/pine.glb", folder.read("kit/tree.glb"));
    assert!(folder.ok("tileset init kit").contains("added: `pine`"));
    assert!(folder.read("kit/tileset.toml").starts_with(b"# Mine.\n"));
    folder.ok("edit w.tcw pin 1,1,4 pine");
    folder.ok("tileset init kit --force");
    assert!(!folder.read("kit/tileset.toml").starts_with(b"# Mine."));
    folder.write("notes.toml", "dear = 'diary'");
    folder.fails("tileset init kit --out notes.toml", 1, "add --force");
    assert_eq!(folder.read("notes.toml"), b"dear = 'diary'");
}

#[test]
fn a_pattern_names_its_files_in_a_folder_in_a_pack_and_where_nothing_can_be_listed() {
    let folder = with_kit();
    let text = "cell_size = 2\n[kinds.'way.*']\nmodel = 'road_*.glb'\ntags = ['road']\n\
        [kinds.'way.crossroad']\nmodel = 'tree.glb'\n[styles.any]\ntype = 'detail'\nkinds = 'way.*' # all";
    folder.write("kit/own.toml", text);
    folder.ok("new own.tcw --tileset kit/own.toml");
    folder.ok("edit own.tcw fill 0,0,0 0,0,0 way.intersection");
    folder.ok("pack own.tcw p.tcw");

    let error = tilecraft::Tileset::from_toml(text).unwrap_err();
    assert!(error.line == Some(3) && error.problem.contains("tileset init"), "{error}");
    for new in ["road_a.glb", "road_b.glb"] {
        folder.write(&format!("kit/{new}"), folder.read("kit/tree.glb"));
        folder.ok("tileset init kit --out kit/own.toml");
    }
    let listed =
        tilecraft::Tileset::from_toml(&String::from_utf8(folder.read("kit/own.toml")).unwrap()).unwrap();
    let is_road = |kind| listed.kinds().find(kind).map(|id| listed.kinds()[id].has_tag("road"));
    assert_eq!(
        ["way.a", "way.b", "way.crossroad", "road_a"].map(is_road),
        [Some(true), Some(true), Some(false), None]
    );

    std::fs::remove_dir_all(folder.path("kit")).unwrap();
    assert!(folder.ok("check p.tcw").contains("0 warning(s)"));
}

#[test]
fn a_missing_texture_is_reported_by_every_command_that_needs_it() {
    let folder = with_kit();
    std::fs::remove_file(folder.path("kit/art/blue sheet.png")).unwrap();
    for command in [&format!("render w.tcw a.png {DRAW}"), "export w.tcw a.glb"] {
        folder.fails(command, 0, "blue sheet.png");
    }
    assert_eq!(hues(&folder, "a.png"), [true, false, true]);
    assert!(folder.fails("check w.tcw", 1, "1 error(s)").contains("river-straight.glb"));
    folder.fails("pack w.tcw p.tcw", 1, "river-straight.glb");
    assert_eq!(folder.files(), ["a.glb", "a.png", "kit", "w.tcw"]);
}

#[test]
fn a_sheet_shows_the_models_under_their_names() {
    let folder = with_kit();
    folder.write(
        "kit/small.toml",
        "cell_size = 2\nkinds.bend.model = 'roadBend.glb'\nkinds.'é✓'.model = 'river-straight.glb'",
    );
    folder.ok("tileset sheet kit/small.toml s.png");
    assert_eq!(hues(&folder, "s.png"), [true, true, false]);
    let image = tilecraft_formats::image::decode(&folder.read("s.png")).unwrap();
    let captions = image.crop([0, 160], [320, 20]).unwrap();
    assert!(captions.pixels().iter().filter(|pixel| pixel[0] < 40).count() > 100);
}

#[test]
fn flags_that_do_not_suit_the_format_are_refused() {
    let folder = Folder::with_world("fill 0,0,0 1,0,0 stone");
    folder.fails("export w.tcw a.vox --merged", 2, "only for .glb");
    folder.fails("export w.tcw a.glb --merged --instanced", 2, "cannot be used with");
    folder.fails("export w.tcw a.tct --region 0,0,0 0,0,0", 2, "not for .tcw and .tct");
}

/// Leaves scenes of every sort in the folder that `cargo xtask gltf` names, for Khronos's validator.
#[test]
fn every_layout_exports() {
    let folder = with_kit();
    let more = "\n[kinds.pile]\nblock = { size = [2, 2, 2], fill = 'tree' }\ncollision = 'mesh'\n\
        [kinds.sign]\ntexture = 'art/blue sheet.png'\n[kinds.glass]\ncolour = '#80c0ff60'\nslot = 'wall'\n";
    folder.write("kit/tileset.toml", [folder.read("kit/tileset.toml"), more.into()].concat());
    let script = "fill 0,3,0 0,3,0 pile\nfill 1,3,0 2,3,0 sign\nfill 3,3,0 3,3,0 glass";
    assert_eq!(folder.run("edit w.tcw --script -", script).status, Some(0));
    folder.ok("new starter.tcw --cell-size 1,0.2,3");
    let script = "fill -9,0,-9 40,0,40 grass\nfill 20,1,-9 40,1,40 grass\npath a road 0,0 40,0\npath b river 9,-9 9,9\n\
        area c lake --circle 9,30 5\narea d room --rect 24,9 28,12\narea e forest --rect -9,-9 9,9";
    assert_eq!(folder.run("edit starter.tcw --script -", script).status, Some(0));
    // Mirrored and textured tiles, and an object, far from the origin.
    let map = r#"{"type":"map","orientation":"orthogonal","width":3,"height":1,"tilewidth":2,"tileheight":2,
        "tilesets":[{"firstgid":1,"name":"t","image":"kit/art/blue sheet.png","imagewidth":2,"imageheight":2,"tilewidth":2,"tileheight":2,"tilecount":1,"columns":1}],
        "layers":[{"type":"tilelayer","width":3,"height":1,"data":[1,2147483649,2684354561]},
        {"type":"objectgroup","objects":[{"id":1,"name":"a \"b\"","x":1,"y":1,"rotation":30,"point":true}]}]}"#;
    folder.write("m.tmj", map);
    folder.ok("new far.tcw");
    folder.ok("import m.tmj far.tcw --into --at 2000000000,0,-2000000000");
    folder.ok("new empty.tcw");

    let keep = std::env::var_os("TILECRAFT_KEEP_GLB").map(std::path::PathBuf::from);
    for world in ["w", "starter", "far", "empty"] {
        for flags in ["", " --instanced", " --merged", " --collision"] {
            let name = format!("{world}{}.glb", flags.trim());
            folder.ok(&format!("export {world}.tcw {name}{flags}"));
            let (path, none) = (
                tilecraft::stream::asset::AssetPath::new(&name).unwrap(),
                tilecraft::stream::asset::Embedded::new(),
            );
            let model = tilecraft_formats::gltf::read(&path, folder.read(&name).into(), &none);
            assert_eq!(model.is_ok(), world != "empty", "{name}: {:?}", model.err());
            keep.iter().for_each(|keep| std::fs::write(keep.join(&name), folder.read(&name)).unwrap());
        }
    }
}
