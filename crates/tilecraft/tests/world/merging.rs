//! Differences, merges, and saving over a file that changed.

use crate::game::{changed, decals, heat, id, object, put, run, set};
use crate::{Saved, small_world, tiles};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tilecraft::codec::file::{Batch, IfExists, MemoryStorage, WorldFile};
use tilecraft::document::{Document, Side, diff, merge};
use tilecraft::morsels::{SeededIds, Value};
use tilecraft::{Tileset, Transaction, View, World, WorldError, script};

pub(crate) fn open(document: &Document) -> World {
    World::from_reader(document.reader().clone(), |_| Ok(Tileset::starter())).unwrap()
}

pub(crate) fn saved(mut world: World) -> Document {
    world.save_to(MemoryStorage::new()).unwrap();
    Document::from_reader(world.reader().unwrap().clone()).unwrap()
}

pub(crate) fn edited(document: &Document, edit: impl FnOnce(&mut World)) -> Document {
    let mut world = open(document);
    edit(&mut world);
    saved(world)
}

fn scripted(lines: &str) -> impl Fn(&mut World) {
    move |world| run(world, lines)
}

/// Grass with a road, a pin, and a chest that holds a coin.
fn base() -> Document {
    let mut world = small_world();
    world.set_id_source(SeededIds::new(1));
    run(&mut world, "fill 0,0,0 15,0,15 grass\npath main road 1,1 9,1 9,9 14,9\npin 3,3,3 stone");
    let chest = object("chest", "vault", [("gold", 5.into()), ("loot", Value::SubObjectSet([id(2)].into()))]);
    put(&mut world, [(id(1), Some(chest)), (id(2), Some(object("coin", "penny", [])))]);
    saved(world)
}

pub(crate) fn lines<T: ToString>(items: &[T]) -> Vec<String> {
    items.iter().map(T::to_string).collect()
}

fn changes(old: &Document, new: &Document) -> Vec<String> {
    lines(&diff(old, new).unwrap())
}

/// The conflicts, and how the merged world differs from the base when ours wins and when theirs does.
#[track_caller]
fn merged(ours: impl FnOnce(&mut World), theirs: impl FnOnce(&mut World)) -> [Vec<String>; 3] {
    let base = base();
    let (ours, theirs) = (edited(&base, ours), edited(&base, theirs));
    let [(conflicts, kept), (again, taken)] = [Side::Ours, Side::Theirs].map(|side| {
        let merged = merge(&base, &ours, &theirs, side).unwrap();
        let world = merged.document().unwrap();
        assert_eq!(open(&world).check_blocking().unwrap().errors, [""; 0]);
        (lines(merged.conflicts()), changes(&base, &world))
    });
    assert_eq!(conflicts.len(), again.len());
    [conflicts, kept, taken]
}

#[test]
fn a_diff_tells_what_changed_in_words() {
    let new = edited(&base(), |world| {
        run(world, "fill 2,0,2 12,0,3 sand\nerase 0,0,0 0,0,0\nmove-node main 9,9 9,12\npin 3,3,3 dirt");
        run(world, "area woods forest --circle 4,4 3\ndisable main");
        set(world, id(1), "gold", 6);
        put(world, [changed(world, id(1), "loot", None), (id(2), None)]);
        let heat = heat(world);
        world
            .apply(&Transaction::new().put(heat, (0..10).map(|x| ([2 * x, 0, 0].into(), Some(258)))))
            .unwrap();
    });
    assert_eq!(
        changes(&base(), &new),
        [
            "area `woods`: added (shape \"circle 4,4 3\", style \"forest\")",
            "chest `vault`: gold changed from 5 to 6",
            "chest `vault`, coin `penny`: removed",
            "path `main`: switched off",
            "path `main`, node at 9,9: moved to 9,12",
            "pin at 3,3,3: stone became dirt",
            "body 0,0,0: removed grass",
            "body 2,0,2 to 12,0,3: grass became sand (22 cells)",
            "user/heat 0,0,0 to 18,0,0: added 0x0102 (in 10 of these cells)",
        ]
    );
}

#[test]
fn equal_chunks_are_not_decoded_even_if_the_files_number_their_kinds_differently() {
    let broken = |kind: &str| {
        let text = format!("tilecraft 1\n[map body]\n0,0,0 grass stone\n99,0,0 {kind}\n[end]");
        let (whole, mut batch) = (Document::from_bytes("w", text).unwrap(), Batch::new());
        let chunk = whole.reader().chunk("body", [0, 0, 0].into()).unwrap().unwrap();
        batch.put_chunk("body", [0, 0, 0].into(), chunk.slice(..chunk.len() - 3));
        let file = WorldFile::create_copy(MemoryStorage::new(), whole.reader(), &batch).unwrap();
        Document::from_reader(file.reader().clone()).unwrap()
    };
    assert!(broken("dirt").to_text().unwrap_err().to_string().contains("damaged"));
    assert_eq!(changes(&broken("dirt"), &broken("water")), ["body 99,0,0: dirt became water"]);
}

#[test]
fn equal_bytes_are_not_equal_cells_if_the_kinds_differ() {
    let world = |kind| edited(&saved(small_world()), |world| crate::fill(world, [0; 3], [0; 3], kind));
    assert_eq!(changes(&world("sand"), &world("dirt")), ["body 0,0,0: sand became dirt"]);
}

#[test]
fn edits_to_different_cells_and_properties_all_arrive() {
    let paint = |world: &mut World, x: i32, kind: &str| {
        let (heat, decals, tile) = (heat(world), decals(world), world.tile(kind).unwrap());
        let cells = Transaction::new().set(heat, [x, 0, 0], x as u16).set(decals, [x, 0, 0], tile);
        world.apply(&cells.set(decals, [x * 100, 0, 0], tile)).unwrap();
    };
    let [conflicts, kept, taken] = merged(
        |world| {
            run(world, "fill 1,0,1 1,0,1 stone\nmove-node main 9,1 8,2\npin 5,5,5 sand");
            paint(world, 1, "water");
            set(world, id(1), "gold", 6);
            set(world, id(1), "near", Value::ReferenceSet([id(1)].into()));
        },
        |world| {
            run(world, "fill 2,0,1 2,0,1 dirt\nmove-node main 9,9 10,10\npin 5,5,5 sand");
            paint(world, 2, "sand");
            set(world, id(1), "locked", true);
            set(world, id(1), "near", Value::ReferenceSet([id(2)].into()));
        },
    );
    assert_eq!((conflicts.len(), &kept), (0, &taken));
    assert_eq!(
        kept,
        [
            "chest `vault`: gold changed from 5 to 6",
            "chest `vault`: locked set to true",
            "chest `vault`: near set to chest `vault` and coin `penny`",
            "path `main`, node at 9,1: moved to 8,2",
            "path `main`, node at 9,9: moved to 10,10",
            "pin at 5,5,5: added (sand)",
            "body 1,0,1: grass became stone",
            "body 2,0,1: grass became dirt",
            "user/heat 1,0,0: added 0x0001",
            "user/heat 2,0,0: added 0x0002",
            "user/tiles/decals 1,0,0: added water",
            "user/tiles/decals 100,0,0: added water",
            "user/tiles/decals 2,0,0: added sand",
            "user/tiles/decals 200,0,0: added sand",
        ]
    );
}

#[test]
fn one_cell_or_property_changed_two_ways_is_a_conflict() {
    let [conflicts, kept, taken] = merged(
        |world| {
            run(world, "fill 6,0,1 9,0,1 stone\nmove-node main 9,9 9,12\npin 3,3,3 dirt\npin 5,5,5 dirt");
            set(world, id(1), "gold", 6);
        },
        |world| {
            run(world, "erase 7,0,1 10,0,1\nmove-node main 9,9 12,9\npin 3,3,3 empty\npin 5,5,5 sand");
            set(world, id(1), "gold", 7);
        },
    );
    assert_eq!(
        conflicts,
        [
            "chest `vault`, property `gold`: ours set it to 6, theirs set it to 7",
            "path `main`, node at 9,9: ours moved it to 9,12, theirs moved it to 12,9",
            "pin at 3,3,3: ours put dirt, theirs put empty",
            "pin at 5,5,5: ours put dirt, theirs put sand",
            "body 7,0,1 to 9,0,1: ours put stone, theirs erased it",
        ]
    );
    assert_eq!(
        kept[3..],
        [
            "pin at 5,5,5: added (dirt)",
            "body 6,0,1 to 9,0,1: grass became stone (4 cells)",
            "body 10,0,1: removed grass"
        ]
    );
    assert_eq!(
        taken,
        [
            "chest `vault`: gold changed from 5 to 7",
            "path `main`, node at 9,9: moved to 12,9",
            "pin at 3,3,3: stone became empty",
            "pin at 5,5,5: added (sand)",
            "body 6,0,1: grass became stone",
            "body 7,0,1 to 10,0,1: removed grass (4 cells)",
        ]
    );
}

#[test]
fn an_edit_against_a_delete_keeps_or_drops_the_whole_road() {
    let [conflicts, kept, taken] =
        merged(scripted("remove main"), scripted("move-node main 1,1 2,2\nbranch main 9,9 9,14"));
    assert_eq!(conflicts, ["path `main`: ours deleted it, theirs changed it"]);
    assert_eq!(kept, ["path `main`: removed (style \"road\", 3 edges, 4 nodes)"]);
    assert_eq!(
        taken,
        [
            "path `main`, edge from 9,9 to 9,14: added",
            "path `main`, node at 1,1: moved to 2,2",
            "path `main`, node at 9,14: added",
        ]
    );
}

#[test]
fn a_new_reference_to_a_deleted_object_is_a_conflict() {
    let [conflicts, kept, taken] = merged(
        |world| put(world, [(id(1), None), (id(2), None)]),
        |world| put(world, [(id(9), Some(object("quest", "heist", [("goal", Value::Reference(id(1)))])))]),
    );
    assert_eq!(conflicts, ["chest `vault`: ours deleted it, theirs used it in quest `heist`"]);
    assert_eq!(kept, ["chest `vault`: removed (gold 5, 1 coin)", "quest `heist`: added"]);
    assert_eq!(taken, ["quest `heist`: added (goal chest `vault`)"]);
}

#[test]
fn two_brushes_of_one_name_are_a_conflict() {
    let [conflicts, kept, taken] =
        merged(scripted("path east road 0,5 5,5"), scripted("area east lake --circle 4,4 2"));
    assert!(
        conflicts.len() == 1 && conflicts[0].starts_with("path `east`: ours gave the name"),
        "{conflicts:?}"
    );
    assert_eq!(kept, ["path `east`: added (style \"road\", 1 edge, 2 nodes)"]);
    assert_eq!(taken, ["area `east`: added (shape \"circle 4,4 2\", style \"lake\")"]);
}

#[test]
fn unknown_data_merges_whole() {
    let with = |blobs: &[(&str, &'static str)]| {
        let mut batch = Batch::new();
        for (name, bytes) in blobs {
            batch.put_blob(name, *bytes);
            batch.put_chunk(name, [0, 0, 0].into(), *bytes);
        }
        let file = WorldFile::create_copy(MemoryStorage::new(), base().reader(), &batch).unwrap();
        Document::from_reader(file.reader().clone()).unwrap()
    };
    let (old, ours) = (with(&[("a", "1"), ("b", "1")]), with(&[("a", "2"), ("b", "1")]));
    let merged = merge(&old, &ours, &with(&[("a", "3"), ("c", "1")]), Side::Ours).unwrap();
    assert_eq!(merged.conflicts().len(), 2);
    assert_eq!(merged.conflicts()[1].to_string(), "data `a`: ours changed it, theirs changed it");
    assert_eq!(changes(&with(&[("a", "2"), ("c", "1")]), &merged.document().unwrap()), [""; 0]);
}

/// One edit of any sort. Those that do not fit the world as it is do nothing.
fn meddle(world: &mut World, (what, a, b): (u8, u64, u64)) {
    let name = ["main", "east"][a as usize % 2];
    let node = ["1,1", "9,1", "9,9", "14,9"][b as usize];
    let line = match what {
        0 => format!("fill {a},0,{b} 9,0,{b} {}", ["sand", "dirt"][a as usize % 2]),
        1 => format!("move-node {name} {node} {a},12"),
        2 => format!("path {name} road {node} {a},15"),
        3 => format!("remove {name}"),
        11 => format!("offset {name} 0,0,{b}"),
        12 => format!("turn {name} {node} {a}"),
        13 => format!("split {name} {},1", 3 + b),
        4 => format!("pin 3,3,{b} {}", ["sand", "empty"][a as usize % 2]),
        _ => String::new(),
    };
    let _ = script::run_blocking(world, &line);
    let node = world.brush_edit().node_at(name, node.parse::<tilecraft::brush::Point>().unwrap());
    let _ = world.edit_brushes(|edit| if what == 5 { edit.delete_node(node?) } else { Ok(()) });
    let (mut edit, own, other) = (world.object_edit(), id(a + 1), id(b + 1));
    let mut holder = edit.object(own).map_or(object("box", "", []), |own| own.data().clone());
    let result = match what {
        6 => edit.delete_and_unlink(own),
        7..=10 => {
            let values = [
                Value::Reference(other),
                Value::SubObject(other),
                Value::SubObjectSet([other].into()),
                3.into(),
            ];
            holder.set_value("loot", Some(values[usize::from(what - 7)].clone()));
            let old = edit
                .object(own)
                .map(|old| tilecraft::morsels::Change::Delete { object: own, data: old.data().clone() });
            edit.apply(
                old.into_iter().chain([tilecraft::morsels::Change::Create { object: own, data: holder }]),
            )
        }
        _ => Ok(()),
    };
    if result.is_ok() {
        let changes = edit.finish();
        world.apply(&changes.into()).unwrap();
    }
}

#[test]
fn any_merge_is_valid_and_one_without_conflicts_is_the_same_from_both_sides() {
    let base =
        edited(&base(), |world| put(world, [3, 4].map(|number| (id(number), Some(object("box", "", []))))));
    let edits = || prop::collection::vec((0..14u8, 0..4u64, 0..4u64), 0..6);
    let config =
        Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    proptest!(config, |(ours in edits(), theirs in edits())| {
        let [ours, theirs] = [(2, ours), (3, theirs)].map(|(seed, edits)| edited(&base, |world| {
            world.set_id_source(SeededIds::new(seed));
            edits.into_iter().for_each(|edit| meddle(world, edit));
        }));
        let (there, back) = (merge(&base, &ours, &theirs, Side::Ours)?, merge(&base, &theirs, &ours, Side::Theirs)?);
        prop_assert_eq!(there.conflicts().len(), back.conflicts().len());
        prop_assert_eq!(there.document()?.to_text()?, back.document()?.to_text()?);
        let world = open(&there.document()?);
        prop_assert_eq!(world.objects().broken_links().count(), 0);
        prop_assert_eq!(world.brushes().diagnostics(), []);
        if there.conflicts().is_empty() {
            let other = merge(&base, &ours, &theirs, Side::Theirs)?.document()?;
            prop_assert_eq!(tiles(&mut open(&other), View::Composed), tiles(&mut open(&there.document()?), View::Composed));
        }
    });
}

#[test]
fn saving_over_a_changed_file_refuses_and_can_then_merge() {
    for (name, in_place) in [("w.tct", false), ("w.tct", true), ("w.tcw", false), ("w.tcw", true)] {
        let folder = Saved::new(small_world()).folder;
        let [path, pulled] = [name, &format!("pulled-{name}")].map(|name| folder.path().join(name));
        base().save_as(&path, IfExists::Refuse, None).unwrap();
        let mut world = World::open(&path).unwrap();
        run(&mut world, "fill 1,0,1 2,0,1 stone\nmove-node main 1,1 2,2");
        let theirs = edited(&base(), scripted("fill 2,0,1 3,0,1 sand\nmove-node main 14,9 14,14"));
        theirs.save_as(&pulled, IfExists::Refuse, None).unwrap();
        let bytes = std::fs::read(&pulled).unwrap();
        if in_place { std::fs::write(&path, &bytes) } else { std::fs::rename(&pulled, &path) }.unwrap();

        let refusal = world.save().unwrap_err().to_string();
        assert!(refusal.contains("changed on disk"), "{name}: {refusal}");
        let refusal = world.save_merging(None).unwrap_err();
        assert!(std::fs::read(&path).unwrap() == bytes && world.has_unsaved_edits());
        if in_place && name == "w.tcw" {
            assert!(refusal.to_string().contains("changed on disk"));
            continue;
        }
        let WorldError::Conflicts { conflicts, .. } = refusal else { panic!("{refusal}") };
        assert_eq!(lines(&conflicts), ["body 2,0,1: ours put stone, theirs put sand"]);
        let mut world = world.save_merging(Some(Side::Ours)).unwrap().unwrap();
        run(&mut world, "erase 0,0,0 0,0,0");
        assert!(world.save_merging(None).unwrap().is_none());
        assert_eq!(
            changes(&base(), &Document::open(&path).unwrap()),
            [
                "path `main`, node at 1,1: moved to 2,2",
                "path `main`, node at 14,9: moved to 14,14",
                "body 0,0,0: removed grass",
                "body 1,0,1 to 2,0,1: grass became stone (2 cells)",
                "body 3,0,1: grass became sand",
            ]
        );
    }
}

#[test]
fn halves_of_two_rotations_are_never_joined() {
    let [conflicts, kept, _] =
        merged(|world| set(world, id(1), "rotation.x", 1.0), |world| set(world, id(1), "rotation.y", 1.0));
    assert_eq!(conflicts, ["chest `vault`: ours turned it, theirs turned it"]);
    assert_eq!(kept, ["chest `vault`: rotation.x set to 1.0"]);
}

#[test]
fn a_diff_tells_of_prefabs_by_their_cells() {
    let old = edited(&base(), scripted("prefab slab 0,0,0 1,0,0\nplace a slab 0,5,0"));
    assert_eq!(
        changes(&base(), &old),
        [
            "placement `a`: added (at \"0,5,0\", prefab `slab`)",
            "prefab `slab`: added (size \"2,1,1\", 2 cells)",
        ]
    );
    assert_eq!(
        changes(&old, &edited(&old, scripted("prefab-set slab 1,0,0 sand\noverride a 0,5,0 dirt"))),
        [
            "placement `a`: in body 0,0,0, the prefab's became dirt",
            "prefab `slab`: in body 1,0,0, grass became sand",
        ]
    );
}

#[test]
fn micro_tiles_go_through_text_and_merge_by_block() {
    let brick = |x: i32| {
        let pos = tilecraft::grid::MicroPos::new([3, 3, 0]).unwrap();
        tilecraft::MicroTile { slot: tilecraft::Slot::WallZ, cell: [x, 1, 0].into(), pos }
    };
    let old = edited(&base(), scripted("fill 0,1,0 1,1,0 wall.bricks"));
    let [ours, theirs] = [0, 1].map(|x| {
        let restyled = edited(&old, |world| {
            let restyling = world.blocking(|world| world.restyling([(brick(x), 3 + x as u8)])).unwrap();
            world.apply_blocking(&restyling).unwrap();
        });
        Document::from_bytes("w", restyled.to_text().unwrap()).unwrap()
    });
    let merged = merge(&old, &ours, &theirs, Side::Ours).unwrap();
    assert_eq!(merged.conflicts(), []);
    let mut world = open(&merged.document().unwrap());
    run(&mut world, "copy 0,1,0 1,1,0\npaste 20,1,0 --turn 2");
    let turned = tilecraft::MicroTile { cell: [20, 1, 1].into(), ..brick(0) };
    for (brick, look) in [(brick(0), 3), (brick(1), 4), (turned, 4)] {
        let found = world.blocking(|world| world.micro_tiles(brick.slot, brick.cell)).unwrap();
        assert!(found.contains(&(brick, look)), "{brick:?}");
    }
}

#[test]
fn what_a_server_remembers_is_no_difference_and_no_conflict() {
    let served = |memory: &'static str| {
        let mut batch = Batch::new();
        batch.put_blob("live/sessions", memory);
        let file = WorldFile::create_copy(MemoryStorage::new(), base().reader(), &batch).unwrap();
        Document::from_reader(file.reader().clone()).unwrap()
    };
    assert_eq!(changes(&served("a"), &served("b")), [""; 0]);
    let merged = merge(&base(), &served("a"), &served("b"), Side::Theirs).unwrap();
    assert_eq!(merged.conflicts(), []);
    assert_eq!(merged.document().unwrap().reader().blob("live/sessions").unwrap().unwrap(), "a");
}

#[test]
fn a_link_that_is_changed_inside_a_placed_prefab_is_told_by_names() {
    let room =
        "object trap marker 1,1,1\nobject lever marker 2,1,2\nprefab room 0,1,0 4,2,4\nplace a room 20,1,0";
    let before = edited(&base(), scripted(room));
    let after = edited(&before, |world| {
        let shown = world.placed_in(tilecraft::CellBox::new([20, 0, 0], [30, 3, 9]));
        let [lever, trap] = ["lever", "trap"]
            .map(|name| shown.iter().find(|own| own.object.name().unwrap() == name).unwrap());
        let mut linked = lever.object.clone();
        linked.set_value("target", Some(Value::Reference(trap.id)));
        world.edit_brushes(|edit| edit.override_object("a", lever.id, Some(linked))).unwrap();
    });
    let told = lines(&diff(&before, &after).unwrap()).join("\n");
    assert!(told.contains("target of marker `lever` set to marker `trap`"), "{told}");
}

#[test]
fn cells_that_differ_alike_all_over_a_world_are_counted_and_told_once() {
    let dotted = |kind: &'static str| {
        move |world: &mut World| {
            let tile = world.tile(kind).unwrap();
            let dots = (0..1600).map(|n| ([n % 40 * 3, 9, n / 40 * 3].into(), Some(tile)));
            world.apply_blocking(&Transaction::new().put(tilecraft::Slot::Body, dots)).unwrap();
        }
    };
    let base = base();
    let [ours, theirs] = ["sand", "snow"].map(|kind| edited(&base, dotted(kind)));
    assert_eq!(changes(&base, &ours), ["body 0,9,0 to 117,9,117: added sand (in 1600 of these cells)"]);
    let merged = merge(&base, &ours, &theirs, Side::Theirs).unwrap();
    assert_eq!(
        lines(merged.conflicts()),
        ["body 0,9,0 to 117,9,117 (in 1600 of these cells): ours put sand, theirs put snow"]
    );
    assert_eq!(changes(&merged.document().unwrap(), &theirs), [""; 0]);
}
