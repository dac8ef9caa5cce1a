//! The text form.

use crate::game::{decals, heat, id, object, put, run};
use crate::{Saved, small_world, tiles};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tilecraft::codec::file::{Batch, IfExists, WorldFile};
use tilecraft::codec::{Bytes, Version};
use tilecraft::document::{Document, diff};
use tilecraft::grid::{Corners, Cube, Kind, Look, Material, Texture};
use tilecraft::morsels::{Object, SeededIds, Value};
use tilecraft::{CellBox, Fragment, Orientation, Slot, Transaction, View, World, WorldError};

pub(crate) const ODD: &str = "a \"b\"\\\n<<<<<<< é\u{2028}\0 = #1";

/// Adds every sort of cell, kind and property.
pub(crate) fn with_everything(mut world: World) -> World {
    world.set_id_source(SeededIds::new(1));
    run(&mut world, "fill -9,-1,-9 9,0,9 grass\nerase 0,0,0 1,0,0\npath main road -5,4 5,4\npin 1,1,4 stone");
    let (heat, decals) = (heat(&mut world), decals(&mut world));
    let turned = world.tile("sand").unwrap().with_orientation(Orientation::MIRROR_Z).with_appearance(15);
    let mut fragment = Fragment::new(world.chunk_size());
    let picture = Texture::new(2, 1, vec![[1, 2, 3, 255], [4, 5, 6, 0]]).unwrap();
    let mut cube = Cube::solid(fragment.kinds.set_material(Material::new(ODD, [9, 8, 7, 6])).unwrap());
    cube.materials[3] = fragment.kinds.set_material(Material::textured("top", picture)).unwrap();
    cube.corners = Corners::new([[1, 2, 3]; 8]).unwrap();
    let own = fragment.kinds.add(Kind::new(ODD, Look::Cube(cube)).with_tags(["ground", "a b"])).unwrap();
    let gap = fragment.kinds.add(Kind::new(".", Look::Placeholder)).unwrap();
    for (x, tile) in
        [own.into(), gap.into(), fragment.colour_tile([1, 2, 3]).unwrap()].into_iter().enumerate()
    {
        fragment.cells.set([x as i32, 0, 0], tile);
    }
    let cells = Transaction::new()
        .paste(fragment, [0, 5, 0])
        .set(Slot::WallZ, [i32::MIN, i32::MAX, i32::MIN], turned)
        .set(Slot::Prop, [i32::MAX; 3], turned)
        .set(decals, [3, 3, 3], world.tile("water").unwrap())
        .fill(heat, CellBox::new([6, 0, 0], [9, 1, 0]), 513);
    world.apply(&cells).unwrap();
    let chest = object(
        "chest",
        ODD,
        [
            (ODD, ODD.into()),
            ("big", Value::Buffer(vec![7; 20_000].into())),
            ("floats", Value::Float(-0.0)),
            ("nan", Value::Float(f64::from_bits(0x7ff8_0000_0000_0123))),
            ("whole", Value::Float(1e21)),
            ("infinite", Value::Float(f64::NEG_INFINITY)),
            ("gold", i64::MIN.into()),
            ("locked", true.into()),
            ("lid", Value::SubObject(id(2))),
            ("loot", Value::SubObjectSet([id(3)].into())),
            ("key", Value::Reference(id(3))),
            ("near", Value::ReferenceSet([id(1), id(2)].into())),
        ],
    );
    let nameless = Object::from_properties("", [("name".into(), 5.into())]);
    put(&mut world, [(id(1), Some(chest)), (id(2), Some(nameless)), (id(3), Some(object("coin", "", [])))]);
    world
}

/// What a later version might add to a file.
pub(crate) fn from_later() -> Batch {
    let mut later = Batch::new();
    later.put_blob("weather/\n", "rain");
    later.put_chunk("navmesh", [1, -2, 3].into(), "not cells");
    later.put_section(300, Version::new(2, 1, 7), |writer| {
        writer.u64(writer.address());
        Ok(())
    });
    later
}

/// Some of everything that a file can hold.
fn full_world() -> Saved {
    let saved = Saved::new(with_everything(small_world()));
    WorldFile::open_path(&saved.path).unwrap().commit(&from_later()).unwrap();
    saved
}

fn text_of(saved: &Saved) -> String {
    Document::open(&saved.path).unwrap().to_text().unwrap()
}

fn read(text: impl Into<Bytes>) -> Result<Document, WorldError> {
    Ok(Document::from_bytes("w.tct", text)?)
}

#[test]
fn binary_to_text_to_binary_loses_nothing() {
    let saved = full_world();
    let [text, back] = ["w.tct", "back.tcw"].map(|name| saved.folder.path().join(name));
    saved.open().save_as(&text, IfExists::Refuse).unwrap();
    World::open(&text).unwrap().save_as(&back, IfExists::Refuse).unwrap();
    assert_eq!(std::fs::read_to_string(&text).unwrap(), text_of(&saved));

    let (mut before, mut after) = (saved.open(), World::open(&back).unwrap());
    assert_eq!(tiles(&mut after, View::Composed), tiles(&mut before, View::Composed));
    assert_eq!(after.objects(), before.objects());
    let look = |world: &World| {
        let kind = &world.kinds()[world.tile(ODD).unwrap().kind()];
        let cube = kind.cube().unwrap();
        (kind.tags.clone(), cube.corners, cube.materials.map(|id| world.kinds().material(id).cloned()))
    };
    assert_eq!(look(&after), look(&before));
    let (heat, decals) = (heat(&mut after), decals(&mut after));
    after.load_area_blocking(CellBox::EVERYWHERE).unwrap();
    assert_eq!(after.loaded_map(heat).unwrap().iter().map(|(_, heat)| *heat).collect::<Vec<_>>(), [513; 8]);
    assert_eq!(after.get(decals, [3, 3, 3]).unwrap(), Some(&after.tile("water").unwrap()));
    let file = after.reader().unwrap();
    assert_eq!(file.blob("weather/\n").unwrap().unwrap(), "rain");
    assert_eq!(file.chunk("navmesh", [1, -2, 3].into()).unwrap().unwrap(), "not cells");
    let mut section = file.section(300).unwrap().unwrap();
    assert_eq!(
        (section.version, section.body.address()),
        (Version::new(2, 1, 7), section.body.u64().unwrap())
    );
    assert_eq!(Document::open(&back).unwrap().to_text().unwrap(), text_of(&saved));
}

#[test]
fn the_manual_shows_a_canonical_file() {
    let manual = include_str!("../../../../docs/text-form.md").replace("\r\n", "\n");
    let example = manual.split("```text\n").nth(1).unwrap().split("```").next().unwrap().to_owned();
    assert_eq!(read(example.clone()).unwrap().to_text().unwrap(), example);
}

#[test]
fn equal_worlds_give_equal_text_whatever_their_history() {
    let text = |scripts: &[&str]| {
        let saved = Saved::new(small_world());
        for script in scripts {
            let mut world = saved.open();
            run(&mut world, script);
            world.save().unwrap();
        }
        text_of(&saved)
    };
    let winding = text(&["fill 0,0,0 20,3,3 water", "fill 0,0,0 9,3,3 stone", "fill 10,0,0 20,3,3 dirt"]);
    assert_eq!(winding, text(&["fill 10,0,0 20,3,3 dirt\nfill 0,0,0 9,3,3 stone"]));
    assert!(winding.contains("\n0,0..3,2 8*stone\n\n8,0..3,2 2*stone 6*dirt\n"), "{winding}");
}

#[test]
fn a_save_changes_only_the_lines_of_the_edit_and_keeps_windows_line_endings() {
    let saved = full_world();
    let path = saved.folder.path().join("w.tct");
    let original = format!("\u{feff}{}", text_of(&saved).replace('\n', "\r\n"));
    std::fs::write(&path, &original).unwrap();
    let mut world = World::open(&path).unwrap();
    assert!(World::open(&path).unwrap_err().to_string().contains("another writer"));
    run(&mut world, "fill 3,0,3 3,0,3 stone\nfill 3,0,3 3,0,3 grass");
    world.save().unwrap();
    world.compact(None).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), original);

    run(&mut world, "fill 3,0,3 3,0,3 dirt");
    world.save().unwrap();
    let expected = original.replace("\n0,0,3 8*grass\r", "\n0,0,3 3*grass dirt 4*grass\r");
    assert_ne!(expected, original);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    assert_eq!(std::fs::read_dir(saved.folder.path()).unwrap().count(), 2);
}

#[test]
fn a_long_text_is_written_in_parts_and_a_change_at_its_end_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rows) = (folder.path().join("w.tct"), 70_000);
    let lines = String::from_iter((0..rows).map(|i| format!("0,{},{} grass sand\n", i % 16 * 2, i / 16)));
    std::fs::write(&path, format!("tilecraft 1\n[map body]\n{lines}[end]\n")).unwrap();
    let mut world = World::open(&path).unwrap();
    run(&mut world, "fill 2,0,0 2,0,0 dirt");
    world.save().unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.len() > 1 << 20 && text == Document::open(&path).unwrap().to_text().unwrap());
    assert_eq!(text.matches(" grass sand").count(), rows);

    std::fs::write(&path, text.replace("0,30,4374 grass", "0,30,4374 stone")).unwrap();
    run(&mut world, "fill 3,0,0 3,0,0 dirt");
    assert!(world.save().is_err() && std::fs::read_to_string(&path).unwrap().contains("stone"));
}

#[test]
fn rows_written_by_hand_may_cross_chunks_and_come_in_any_order() {
    let by_hand =
        read("tilecraft 1\nchunk 4,4,4\n[map body]\n  0,9,0   sand\n-2,0..5,0\t3 * stone . dirt\n[end]")
            .unwrap();
    let mut world = small_world();
    run(&mut world, "fill -2,0,0 0,5,0 stone\nfill 2,0,0 2,5,0 dirt\nfill 0,9,0 0,9,0 sand");
    let found = diff(&by_hand, &Document::open(&Saved::new(world).path).unwrap()).unwrap();
    assert_eq!(
        found.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["chunk size: changed from 4,4,4 to 8,8,8"]
    );
}

#[test]
fn a_fault_is_told_with_its_line() {
    let (a, b) = (id(10), id(11));
    for (body, line, words) in [
        ("[map body]\n0,0,0 a\n<<<<<<< HEAD\n0,0,0 b\n=======\n>>>>>>> x", 4, "conflict marker"),
        ("[map body]\n0,0,0 3*a\n\n2,0,0 b", 5, "line 3 gives some of these cells too"),
        ("[map body]\n0,0 a", 3, "found `0,0`"),
        ("[map body]\n0,0,0 0*a", 3, "a count of cells"),
        ("[map body]\n0,0,0 a@48", 3, "0 to 47"),
        ("[map body]\n0,0,0", 3, "the line ends"),
        ("[map body]\n2147483647,0,0 2*a", 3, "beyond the range"),
        ("[map body]\n0,0..2000000000,0 2000000000*a", 3, "chunk borders"),
        ("[map body]\nchunk 0,0,0 <AAAA>", 3, "written as rows"),
        ("[map user/heat]\n0,0,0 0x01 0x02@2", 3, "another data version"),
        ("[map user/heat]\n0,0,0 0x1", 3, "a value, such as"),
        ("chunk 4096,4096,4096", 2, "cells"),
        ("cell 1,nan,1", 2, "sides"),
        ("[objects]\n  hp = 3", 3, "must follow the heading"),
        (&format!("[objects]\norc #{a}\n  hp = three"), 4, "found `three`"),
        (&format!("[objects]\norc #{a}\n  hp = 99999999999999999999"), 4, "a value"),
        (&format!("[objects]\norc #{a}\n  hp = 1\n  hp = 2"), 5, "already has a property `hp`"),
        (&format!("[objects]\norc #{a}\nelf #{a}"), 4, "line 3 has this id too"),
        (&format!("[objects]\norc #{a} in #{b} gang"), 3, "owner is not in the file"),
        (&format!("[objects]\norc #{a} as #{a} twin"), 3, "would own itself"),
        ("[data]\nblob settings <AA==>", 3, "belongs to the format"),
        ("[end]", 3, "nothing may follow"),
    ] {
        let Err(WorldError::Text(error)) = read(format!("tilecraft 1\n{body}\n[end]\n")) else {
            panic!("{body}")
        };
        assert!(error.line == line && error.problem.contains(words), "{body}: {error}");
    }
    let problem = |text: &'static str| read(text).unwrap_err().to_string();
    assert!(problem("tilecraft 1\n[map body]\n0,0,0 gra").starts_with("w.tct: line 3: the file stops here"));
    assert!(problem("tilecraft 2\n[end]").contains("newer"));
    assert!(problem("hello").contains("not a Tilecraft world"));
}

#[test]
fn a_text_too_long_to_keep_as_it_is_reads_the_same_and_still_tells_its_faults() {
    // Each line comes back to the same chunks, with a kind that sorts before those so far.
    let row = |z: usize| format!("0,{},{}{}\n", z / 32, z % 32, format!(" k{} sand", 999 - z).repeat(512));
    let body = String::from_iter((0..300).map(row));
    let text = read(format!("tilecraft 1\n[map body]\n{body}[end]\n")).unwrap().to_text().unwrap();
    assert_eq!(text.matches(" sand").count(), 300 * 512);
    for z in [0, 150, 299] {
        let line = format!("\n992,{},{}{}\n", z / 32, z % 32, format!(" k{} sand", 999 - z).repeat(16));
        assert!(text.contains(&line), "{line}");
    }

    let twice = read(format!("tilecraft 1\n[map body]\n{body}40,0,1 stone\n[end]\n")).unwrap_err();
    assert_eq!(twice.to_string(), "w.tct: line 303: a line from 3 to 258 gives some of these cells too");
}

#[test]
fn a_mutated_text_is_refused_or_reads_as_a_world_that_writes_itself_again() {
    let text = text_of(&full_world()).lines().filter(|line| line.len() < 999).collect::<Vec<_>>().join("\n");
    let config =
        Config { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    proptest!(config, |(edits in prop::collection::vec((0..text.len(), 0..text.len(), 0..12usize, 0..6usize), 1..3))| {
        let mut bytes = text.clone().into_bytes();
        for (to, from, taken, cut) in edits {
            let to = to.min(bytes.len());
            bytes.splice(to..(to + cut).min(bytes.len()), text.bytes().skip(from).take(taken));
        }
        match read(bytes) {
            Ok(world) => {
                let canonical = world.to_text().unwrap();
                prop_assert_eq!(read(canonical.clone()).unwrap().to_text().unwrap(), canonical);
            }
            Err(error) => prop_assert!(matches!(error, WorldError::Text(_)), "{error}"),
        }
    });
}
