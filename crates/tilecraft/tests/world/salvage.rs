//! Salvage mends what it can, loses only what was hit, and gives a world that checks.

use crate::game::run;
use crate::merging::{edited, open, saved};
use crate::{small_world, tiles};
use tilecraft::codec::Bytes;
use tilecraft::codec::chunk::Mode;
use tilecraft::codec::file::{FileReader, IfExists, MemoryStorage};
use tilecraft::document::Document;
use tilecraft::morsels::SeededIds;
use tilecraft::{Salvaged, Settings, Tileset, View, World};

const LEVEL: &str = "fill 0,0,0 9,0,9 grass\nfill 0,1,0 1,1,1 stone\nfill 5,1,0 5,1,1 sand\npath main road 2,4 8,4 8,9
    area woods forest --circle 5,5 3\npin 1,5,1 dirt\nprefab hut --tile snow\nplace a hut 9,9,9\npaint l 3,3,3 sand";

fn level() -> World {
    let mut world = small_world();
    world.set_id_source(SeededIds::new(5));
    run(&mut world, LEVEL);
    world
}

fn bytes_of(mut world: World, mode: Option<Mode>) -> Vec<u8> {
    let file = MemoryStorage::new();
    world.save_to(file.clone()).unwrap();
    world.compact(mode).unwrap();
    file.to_vec()
}

fn salvaged(file: impl Into<Bytes>) -> (FileReader, Salvaged) {
    let new = MemoryStorage::new();
    let salvaged = World::salvage(file.into(), new.clone()).unwrap();
    (FileReader::open(Bytes::from(new.to_vec())).unwrap(), salvaged)
}

#[track_caller]
fn checked(file: FileReader) -> World {
    let mut world = World::from_reader(file, |_| Ok(Tileset::starter())).unwrap();
    assert_eq!(world.check_blocking().unwrap().errors, [""; 0]);
    world
}

fn text_of(file: FileReader) -> String {
    Document::from_reader(file).unwrap().to_text().unwrap()
}

fn wiped(file: &[u8], part: &[u8]) -> Vec<u8> {
    let (mut file, at) =
        (file.to_vec(), file.windows(part.len()).rposition(|window| window == part).unwrap());
    file[at..at + part.len()].fill(0);
    file
}

#[test]
fn one_flipped_bit_costs_nothing_in_a_world_a_pack_or_a_savegame() {
    let sample =
        |name| std::fs::read(format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for sound in
        [bytes_of(level(), None), bytes_of(level(), Some(Mode::Small)), sample("1.0.tcw"), sample("1.0.save")]
    {
        let rescued = |file: &[u8]| {
            let new = MemoryStorage::new();
            assert_eq!(World::salvage(Bytes::copy_from_slice(file), new.clone()).unwrap().losses, [""; 0]);
            new.to_vec()
        };
        let whole = rescued(&sound);
        let blobs =
            |file: &[u8]| FileReader::open(Bytes::copy_from_slice(file)).unwrap().blob_names().unwrap();
        assert_eq!(blobs(&whole), blobs(&sound));
        for at in (0..sound.len()).step_by(1 + sound.len() / 400) {
            let mut file = sound.clone();
            file[at] ^= 1 << (at % 8);
            assert!(rescued(&file) == whole, "byte {at}");
        }
    }
}

#[test]
fn worse_damage_gives_a_world_that_checks_and_never_a_loss_without_a_word() {
    for mode in [None, Some(Mode::Small)] {
        let sound = bytes_of(level(), mode);
        let whole = text_of(salvaged(sound.clone()).0);
        for at in (0..sound.len() - 8).step_by(3) {
            let mut file = sound.clone();
            (0..8).for_each(|i| file[at + i] = if at % 2 == 0 { 0 } else { (at * 31 + i * i * 57) as u8 });
            let (file, report) = salvaged(file);
            assert!(text_of(file.clone()) == whole || !report.losses.is_empty(), "byte {at}");
            checked(file);
        }
    }
}

#[test]
fn a_hit_in_the_list_of_kinds_costs_the_kind_that_it_hit() {
    let (file, report) = salvaged(wiped(&bytes_of(level(), None), b"\x04sand"));
    assert_eq!(report.losses[1], "the name of a kind, which is now lost.1");
    let seen = tiles(&mut checked(file), View::Base).concat();
    assert!(seen.contains("grass") && seen.contains("stone") && !seen.contains("sand"));
}

#[test]
fn blobs_whose_names_are_lost_are_told_by_their_bytes() {
    let sound = bytes_of(level(), Some(Mode::Small));
    let (file, report) = salvaged(wiped(&sound, b"objects/1/0"));
    assert!(report.losses[0].starts_with("the names of 3 blob(s)"), "{report:?}");
    assert_eq!(text_of(file), text_of(salvaged(sound).0));
}

#[test]
fn objects_that_are_wiped_out_come_back_from_an_earlier_save() {
    let (mut world, file) = (level(), MemoryStorage::new());
    world.save_to(file.clone()).unwrap();
    let (earlier, end) = (tiles(&mut world, View::Composed), file.to_vec().len());
    run(&mut world, "move-node main 8,9 8,7");
    world.save().unwrap();
    let mut bytes = file.to_vec();
    let len = bytes.len();
    bytes[end + 48..len - 170].fill(0);
    let (file, report) = salvaged(bytes);
    assert!(report.losses[0].contains("as an earlier save left them: "), "{report:?}");
    assert_eq!(tiles(&mut checked(file), View::Composed), earlier);
}

#[test]
fn damage_to_a_savegame_never_deletes_or_strips_the_levels_objects() {
    let base = saved(level());
    let mut game = open(&base).new_game().unwrap();
    run(&mut game, "move-node main 8,9 8,7\ndisable woods\nfill 0,7,0 0,7,0 snow");
    let sound = bytes_of(game, None);
    for at in (0..sound.len() - 8).step_by(3) {
        let mut file = sound.clone();
        file[at..at + 8].fill(0);
        let game = open(&base).resume_read_only(salvaged(file).0).unwrap();
        assert!(["main", "woods"].iter().all(|name| game.brushes().brush(name).is_some()), "byte {at}");
    }
}

/// What salvage says of a text, and the tiles that are then seen.
#[track_caller]
fn check_text(text: &str, losses: &[&str], seen: &[&str]) -> World {
    let (file, report) = salvaged(text.replace(';', "\n").replace('#', "#000000000000000"));
    let said = Vec::from_iter(report.losses.iter().map(|loss| loss.replace("#000000000000000", "#")));
    assert_eq!(said, losses);
    let mut world = checked(file);
    assert_eq!(tiles(&mut world, View::Composed), seen);
    world
}

#[test]
fn references_that_a_merge_by_lines_left_dangling_are_taken_out() {
    check_text(
        r#"tilecraft 1;[objects];brush.placement "z" #1;at = "5,0,5";prefab = #9;brush.layer "l" #2;mask = #8;
        brush.stroke "0,0,0" #3 in #2 strokes;kind = "sand";brush.network "main" #4;style = "road";
        brush.edge #5 in #4 edges;from = #6;to = #7;brush.node #6 in #4 nodes;at = "0,0";[end]"#,
        &[
            "placement `z`, which needed a prefab that is gone",
            "the link from `mask` of layer `l` to an object that is gone",
            "path `main`, edge #5, which needed a node that is gone",
            "path `main`, node at 0,0, which had no edge left",
        ],
        &["0,0,0 body sand 0 0"],
    );
}

#[test]
fn parts_whose_owner_is_gone_get_another_or_stand_alone() {
    let world = check_text(
        r#"tilecraft 1;[objects];brush.stroke "0,0,0" #1 in #9 strokes;kind = "sand";coin "penny" #2 in #8 loot;
        brush.pin "1,0,0" #3 in #7 parts;kind = "dirt";box "a" #4 as #5 lid;box "b" #5 as #4 lid;[end]"#,
        &[
            "a layer itself; its stroke at 0,0,0 and any other parts are in `lost.1`",
            "the link from coin `penny` to its owner, which is gone",
            "a prefab itself; its pin at 1,0,0 and any other parts are in `lost.2`",
            "the link from box `b`, box `a` to its owner, which was inside it",
        ],
        &["0,0,0 body sand 0 0"],
    );
    assert_eq!(world.objects().len(), 7);
}

#[test]
fn twins_are_errors_and_are_parted() {
    let text = r#"tilecraft 1;[objects];brush.layer "l" #1;brush.area "l" #2;shape = "circle 0,0 1";
        brush.pin "0,0,0" #3;kind = "sand";brush.pin "0,0,0" #4;kind = "dirt";[end]"#;
    let document =
        Document::from_bytes("w", text.replace(';', "\n").replace('#', "#000000000000000")).unwrap();
    assert_eq!(
        open(&document).check_blocking().unwrap().errors,
        ["layer `l` shares its name with another area", "pin at 0,0,0 shares its cell with another pin"]
    );
    check_text(
        text,
        &[
            "the name of area `l`, which another has too; it is now `l.2`",
            "pin at 0,0,0, which put dirt where another puts sand",
        ],
        &["0,0,0 body sand 0 0"],
    );
}

#[test]
fn a_prefab_that_contains_itself_loses_the_placement_that_does_it() {
    check_text(
        r#"tilecraft 1;[objects];brush.prefab "p" #1;size = "1,1,1";"body 0,0,0" = "sand";
        brush.placement "in" #2 in #1 parts;at = "0,0,0";prefab = #1;brush.placement "a" #3;at = "4,0,0";prefab = #1;[end]"#,
        &["prefab `p`, placement `in`, which put a prefab inside itself"],
        &["4,0,0 body sand 0 0"],
    );
}

#[test]
fn lines_that_do_not_read_are_left_out_with_those_that_depend_on_them() {
    check_text(
        r#"tilecraft 1;cell 0,0,0;[objects];brush.pin "0,1,0" #1;kind = "sand";brush.pin "0,2,0" #1;kind = "dirt";[map body];0,0,0 2*stone;1,0,0 snow;what;[mop floor];5,5,5 dirt"#,
        &[
            "whatever followed line 13, since `[end]` is missing",
            "line 2, `cell 0,0,0`: a cell's sides must be from 0.000001 to 1000000, not 0, 0 and 0",
            "lines 6 to 7, `brush.pin \"0,2,0\" #1`: the object on line 4 has this id too",
            "line 11, `what`: expected a row's first cell, such as 4,0,-2 or 4,0..7,-2, found `what`",
            "lines 12 to 13, `[mop floor]`: expected `kinds`, `objects`, `map`, `data` or `end`, found `mop`",
            "line 10, `1,0,0 snow`: line 9 gives some of these cells too",
        ],
        &["0,0,0 body stone 0 0", "1,0,0 body stone 0 0", "0,1,0 body sand 0 0"],
    );
}

#[test]
fn both_sides_of_a_conflict_are_kept_where_they_agree() {
    check_text(
        r#"tilecraft 1;[objects];<<<<<<< HEAD;brush.pin "0,1,0" #1;=======;brush.pin "0,2,0" #2;>>>>>>> other;kind = "sand";
        [map body];<<<<<<< HEAD;0,0,0 stone;||||||| base;0,0,0 snow;=======;0,0,0 2*dirt;>>>>>>> other;[end]"#,
        &["their side of a conflict: body 0,0,0: ours put stone, theirs put dirt"],
        &["0,0,0 body stone 0 0", "1,0,0 body dirt 0 0", "0,1,0 body sand 0 0", "0,2,0 body sand 0 0"],
    );
}

#[test]
fn a_text_that_is_whole_loses_nothing() {
    let text = edited(&saved(level()), |_| {}).to_text().unwrap();
    let (file, report) = salvaged(text.replace('\n', "\r\n"));
    assert_eq!((text_of(file), report.losses.len()), (text, 0));
}

#[test]
fn a_world_that_is_salvaged_into_another_folder_finds_its_tileset() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    std::fs::create_dir(at("sub")).unwrap();
    std::fs::write(at("set.toml"), "[kinds.moss]\ncolour = '#102030'").unwrap();
    let mut world =
        World::with_settings(Settings::default(), Tileset::open(at("set.toml")).unwrap()).unwrap();
    world.save_as(at("w.tcw"), IfExists::Refuse).unwrap();
    for out in ["sub/s.tcw", "sub/s.tct"] {
        let source = tilecraft::codec::file::FileSource::open(at("w.tcw")).unwrap();
        World::salvage_as(source, at(out), IfExists::Refuse).unwrap();
        assert!(World::open(at(out)).unwrap().tile("moss").is_ok());
    }
}
