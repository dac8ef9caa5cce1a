//! Linked prefabs, and what `check` says of them.

use crate::clipboard::{hut, hut_area, paste, seen};
use crate::game::{changed, id, object, put, run, set};
use crate::{Saved, small_world, tiles};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tilecraft::codec::file::MemoryStorage;
use tilecraft::document::{Document, Side, merge};
use tilecraft::grid::Face;
use tilecraft::morsels::{Object, ObjectId, Value};
use tilecraft::placed::Placed;
use tilecraft::{CellBox, Fragment, Orientation, Paste, Slot, Tileset, Transaction, View, World, script};

/// An empty world that has the prefab `hut`.
fn with_hut() -> World {
    let (mut world, mut hut) = (small_world(), hut());
    run(&mut hut, "path track rail 0,1,0 3,1,2\ncourse track 0,0 bend-x");
    let prefab = world.making_prefab("hut", &hut.copy(hut_area()).unwrap()).unwrap();
    world.apply(&prefab).unwrap();
    world
}

fn named(world: &World, name: &str) -> ObjectId {
    world.objects().named(name).next().unwrap().id()
}

fn chests(world: &World) -> Vec<Placed> {
    let mut chests = world.placed_in(CellBox::EVERYWHERE);
    chests.retain(|placed| placed.object.type_name() == "chest");
    chests.sort_by(|a, b| a.transform.position[0].total_cmp(&b.transform.position[0]));
    chests
}

fn kind_at(world: &mut World, slot: Slot, cell: [i32; 3]) -> String {
    let tile = world.blocking(|world| world.composed(slot, cell)).unwrap();
    tile.map_or("empty".into(), |tile| world.kinds()[tile.kind()].name.clone())
}

#[track_caller]
fn refuses(world: &mut World, line: &str, words: &str) {
    let error = script::run_blocking(world, line).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

fn document(world: &mut World) -> Document {
    world.save_to(MemoryStorage::new()).unwrap();
    Document::from_reader(world.reader().unwrap().clone()).unwrap()
}

fn open(document: &Document) -> World {
    World::from_reader(document.reader().clone(), |_| Ok(Tileset::starter())).unwrap()
}

#[test]
fn a_placement_looks_like_a_paste_before_and_after_it_is_unpacked() {
    let mut original = hut();
    run(&mut original, "path track rail 0,1,0 3,1,2\ncourse track 0,0 bend-x");
    for turn in Orientation::all().filter(|turn| turn.apply([0, 1, 0]) == [0, 1, 0]) {
        let (mut placed, mut pasted) = (with_hut(), World::new());
        paste(&mut pasted, &original.copy(hut_area()).unwrap(), Paste::at([-2, -1, 6]).turned(turn));
        placed.edit_brushes(|edit| edit.place("one", "hut", [-2, -1, 6], turn)).unwrap();
        assert_eq!(seen(&mut placed), seen(&mut pasted), "{turn}");
        assert_eq!(tiles(&mut placed, View::Base), [""; 0]);
        let chest = chests(&placed)[0].id;
        run(&mut placed, "unpack one\nremove-prefab hut");
        assert_eq!(seen(&mut placed), seen(&mut pasted), "{turn}");
        assert!(placed.objects().contains(chest));
    }
}

#[test]
fn a_tile_in_a_cell_in_a_room_follows_an_edit_at_any_level() {
    let mut world = small_world();
    run(
        &mut world,
        "prefab post --tile stone\nfill 0,0,0 0,0,0 floor\nfill 0,0,0 0,0,0 wall --side +x\nplace p post 0,0,0",
    );
    run(
        &mut world,
        "cut 0,0,0 0,0,0\nprefab nook --clipboard\nplace a nook 0,0,0\nplace b nook 2,0,0 --turn 2",
    );
    run(
        &mut world,
        "cut 0,0,0 2,0,0\nprefab room --clipboard\nplace x room 7,0,7\nplace y room -9,0,-9 --turn 1",
    );
    let posts =
        |world: &mut World| [[7, 0, 7], [9, 0, 7], [-9, 0, -7]].map(|cell| kind_at(world, Slot::Body, cell));
    assert_eq!(posts(&mut world), ["stone"; 3]);
    run(&mut world, "prefab post --tile sand");
    assert_eq!(posts(&mut world), ["sand"; 3]);
    run(&mut world, "prefab-set nook 0,0,0 door --side +x");
    assert_eq!([[8, 0, 7], [9, 0, 7]].map(|cell| kind_at(&mut world, Slot::WallX, cell)), ["door"; 2]);
    assert_eq!(kind_at(&mut world, Slot::WallZ, [-9, 0, -7]), "door");
    let why = world.describe(&world.explain([7, 0, 7]).unwrap());
    assert!(why.contains("brush `x` (prefab `room`): rule `prefab` puts sand in body"), "{why}");

    run(&mut world, "override x 9,0,7 water\nunpack x\nbake y\nprefab post --tile dirt");
    assert_eq!(posts(&mut world), ["dirt", "water", "sand"]);
    assert_eq!(
        world.brushes().brushes().iter().map(|brush| brush.name()).collect::<Vec<_>>(),
        ["x/a", "x/b"]
    );
    refuses(&mut world, "remove-prefab post", "still used by `nook`");
}

#[test]
fn overrides_move_with_their_placement_and_the_rest_follows_the_prefab() {
    let mut world = with_hut();
    run(
        &mut world,
        "place a hut -10,0,0\nplace b hut 0,0,0 --turn 2\noverride b 0,0,1 door --side -x\noverride b 3,0,2 empty",
    );
    let [mut chest, lever] = ["chest", "lever"].map(|name| {
        world
            .placed_in(CellBox::new([0; 3], [9; 3]))
            .into_iter()
            .find(|own| own.object.type_name() == name)
            .unwrap()
    });
    chest.object.set_value("gold", Some(9.into()));
    chest.object.set_value("x", Some(2.5.into()));
    chest.object.set_value("loot", None);
    world
        .edit_brushes(|edit| {
            edit.override_object("b", chest.id, Some(chest.object.clone()))
                .and(edit.override_object("b", lever.id, None))
        })
        .unwrap();
    assert_eq!((&chests(&world)[1].object, world.placed_in(CellBox::EVERYWHERE).len()), (&chest.object, 3));

    let template = named(&world, "chest");
    set(&mut world, template, "gold", 1);
    set(&mut world, template, "y", 0.5);
    run(&mut world, "place b hut 20,0,0");
    let facts = |world: &World| {
        chests(world)
            .iter()
            .map(|own| (own.transform.position, own.object.value("gold").cloned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(facts(&world), [([-6.5, 0.5, 2.5], Some(1.into())), ([22.5, 0.5, 2.5], Some(9.into()))]);
    assert_eq!([[-5, 0, 1], [25, 0, 1]].map(|cell| kind_at(&mut world, Slot::WallX, cell)), ["wall", "door"]);
    assert_eq!(
        [[-9, 0, 0], [21, 0, 0]].map(|cell| kind_at(&mut world, Slot::Body, cell)),
        ["stairs", "empty"]
    );

    // Unpack one, change it, and make it the prefab again.
    run(&mut world, "unpack a\nfill -8,0,1 -8,0,1 water\nprefab hut -10,0,0 -6,1,2");
    assert_eq!(
        (kind_at(&mut world, Slot::Body, [22, 0, 1]), &facts(&world)[1].1),
        ("water".into(), &Some(9.into()))
    );
    assert_eq!(
        world.check_blocking().unwrap().warnings.iter().filter(|warning| warning.contains("orphan")).count(),
        0
    );
    run(&mut world, "revert b");
    assert_eq!(
        (kind_at(&mut world, Slot::WallX, [25, 0, 1]), &facts(&world)[1].1),
        ("wall".into(), &Some(1.into()))
    );
    refuses(&mut world, "override b 0,0,0 stone", "is outside");
}

#[test]
fn unpacking_hands_overrides_down_to_the_prefabs_inside() {
    let mut world = with_hut();
    run(
        &mut world,
        "place inner hut 0,0,0 --turn 1\ncut 0,0,0 5,1,5\nprefab yard --clipboard\nplace outer yard 1,0,1 --mirror z",
    );
    let mut chest = chests(&world).remove(0);
    chest.object.set_value("gold", Some(9.into()));
    world.edit_brushes(|edit| edit.override_object("outer", chest.id, Some(chest.object))).unwrap();
    let before = seen(&mut world);
    run(&mut world, "unpack outer");
    assert_eq!(seen(&mut world), before);
    assert!(
        before.iter().any(|line| line.ends_with("Some(Integer(9))"))
            && world.brushes().brush("outer/inner").is_some()
    );
}

#[test]
fn a_prefab_that_clears_hollows_the_rock_and_a_pin_still_wins() {
    let mut world = with_hut();
    run(&mut world, "fill -1,0,-1 9,1,9 stone\nplace a hut 0,0,0\npin 0,0,2 water");
    let row =
        |world: &mut World| [[-1, 0, 1], [0, 0, 1], [0, 0, 2]].map(|cell| kind_at(world, Slot::Body, cell));
    assert_eq!(row(&mut world), ["stone", "stone", "water"]);
    run(&mut world, "prefab-clears hut on");
    assert_eq!(row(&mut world), ["stone", "empty", "water"]);
    run(&mut world, "disable a");
    assert_eq!((row(&mut world)[1].as_str(), chests(&world).len()), ("stone", 0));
}

#[test]
fn rooms_snap_together_at_their_doorways_and_never_overlap() {
    let mut world = with_hut();
    run(
        &mut world,
        "place a hut 0,0,0\nsnap b hut a --near 4,0,0 --doorway 2\nsnap c hut a\nsnap d hut c --mirror x",
    );
    let doorways = |name| world.brushes().doorways(name);
    assert_eq!(
        doorways("a").iter().map(|own| (own.cell.to_array(), own.face, own.is_free)).collect::<Vec<_>>(),
        [([4, 0, 0], Face::PosX, false), ([1, 0, 2], Face::PosZ, false)]
    );
    assert_eq!((doorways("b")[1].cell, doorways("b")[1].face), ([5, 0, 0].into(), Face::NegX));
    for (from, to) in [("a", "c"), ("c", "d")] {
        let meets = |own: &tilecraft::brush::Doorway| {
            doorways(to).iter().any(|other| {
                Some(other.cell) == own.cell.neighbour(own.face) && other.face == own.face.opposite()
            })
        };
        assert!(doorways(from).iter().any(meets), "{from} to {to}");
    }
    let floors = tiles(&mut world, View::Composed).into_iter().filter(|line| line.contains(" floor floor "));
    assert_eq!(floors.count(), 4 * 15);
    refuses(&mut world, "snap e hut a", "no doorway that is free");
    run(&mut world, "snap b hut a --doorway 1\nremove c\nremove d\nplace wall hut -1,0,4");
    refuses(&mut world, "snap e hut a", "another room is in the way");
    refuses(&mut world, "prefab post --tile stone\nsnap e post a", "it has no doorway");
}

#[test]
fn a_prefab_that_contains_itself_is_refused() {
    let mut world = with_hut();
    run(&mut world, "prefab yard --tile stone\nplace inner hut 0,0,0 --in yard\nplace a hut 0,0,0");
    refuses(&mut world, "place again hut 0,0,0 --in hut", "cannot contain itself, as in `hut` > `hut`");
    refuses(&mut world, "place again yard 0,0,0 --in hut", "`hut` > `yard` > `hut`");
    refuses(&mut world, "prefab hut 0,0,0 9,9,9", "cannot contain itself");

    let (inner, yard) = (named(&world, "inner"), named(&world, "yard"));
    run(&mut world, "remove a\nplace b yard 0,0,0");
    let before = seen(&mut world);
    set(&mut world, inner, "prefab", Value::Reference(yard));
    let mut reopened = open(&document(&mut world));
    assert_eq!((seen(&mut world), seen(&mut reopened)), (vec![], vec![]));
    assert_eq!(
        reopened.check_blocking().unwrap().errors,
        ["prefab `yard` shows nothing: a prefab cannot contain itself, as in `yard` > `yard`"]
    );
    run(&mut world, "place inner hut 0,0,0 --in yard");
    assert_eq!(seen(&mut world), before);
}

#[test]
fn nesting_that_would_explode_is_refused() {
    let mut world = small_world();
    run(&mut world, "prefab 0 --tile stone");
    let doubling = (1..40).map(|n| {
        format!("prefab {n} --tile sand\nplace a {0} 0,0,0 --in {n}\nplace b {0} 0,0,0 --in {n}\n", n - 1)
    });
    refuses(&mut world, &doubling.collect::<String>(), "more than 32 deep");
    refuses(&mut world, "prefab huge 0,0,0 199,199,199\nprefab-clears huge on", "more than 2097152 cells");
}

#[test]
fn prefabs_merge_by_cell_and_a_cycle_made_by_two_is_a_conflict() {
    let mut world = with_hut();
    run(&mut world, "prefab yard --tile stone\nplace a hut 0,0,0");
    let base = document(&mut world);
    let [mut ours, mut theirs] = [open(&base), open(&base)];
    let template = named(&ours, "chest");
    set(&mut ours, template, "gold", 3);
    run(&mut ours, "prefab-set hut 2,0,1 sand\nplace x yard 0,0,1 --in hut");
    run(&mut theirs, "prefab-set hut 3,0,1 dirt\nplace y hut 0,0,0 --in yard\nplace b hut 10,0,0");
    let merged = merge(&base, &document(&mut ours), &document(&mut theirs), Side::Ours).unwrap();
    assert!(
        merged.conflicts().len() == 1
            && merged.conflicts()[0].to_string().starts_with("prefab `yard`, placement `y`")
    );
    let text = merged.document().unwrap().to_text().unwrap();
    let mut world = open(&Document::from_bytes("w", text).unwrap());
    assert_eq!([10, 12, 13].map(|x| kind_at(&mut world, Slot::Body, [x, 0, 1])), ["stone", "sand", "dirt"]);
    assert_eq!(chests(&world)[1].object.value("gold"), Some(&3.into()));
}

#[test]
fn a_pasted_placement_brings_its_prefab_along_once() {
    let (mut from, mut to) = (with_hut(), World::new());
    run(&mut from, "place a hut 0,0,0");
    run(&mut to, "prefab hut --tile stone");
    let copy = from.copy(hut_area()).unwrap();
    paste(&mut to, &copy, Paste::at([0; 3]));
    assert_eq!(seen(&mut to), seen(&mut from));
    paste(&mut to, &copy, Paste::at([9, 0, 0]));
    let prefabs: Vec<_> = to.brushes().prefabs().into_iter().map(|own| (own.name, own.placements)).collect();
    assert_eq!(prefabs, [("hut".to_owned(), 0), ("hut.2".to_owned(), 2)]);
}

#[test]
fn edits_leave_what_a_fresh_world_would_show_and_undoing_them_leaves_the_start() {
    let verb = (0..12usize, 0..2usize, 0..2usize, -3..4i32).prop_map(|(verb, a, b, n)| {
        let (name, prefab, other) = (["a", "b"][a], ["hut", "yard"][b], ["hut", "yard"][a]);
        match verb {
            0 | 1 => format!("place {name} {prefab} {n},0,{a} --turn {n}"),
            2 => format!("place {name} {prefab} {n},0,0 --mirror x --in {other}"),
            3 => format!("prefab-set {prefab} 0,0,0 door --side +z"),
            4 => format!("override {name} {n},0,1 water"),
            5 => format!("unpack {name}"),
            6 => format!("prefab {prefab} 0,0,0 6,1,{}", n + 3),
            7 => format!("{} {name}", ["remove", "disable", "enable", "bake"][n.unsigned_abs() as usize]),
            8 => format!("move -4,0,-4 5,1,5 {n},0,-4 --turn 1"),
            9 => format!("snap {name} hut {}", ["a", "b"][b]),
            10 => format!("prefab-clears {prefab} on"),
            _ => format!("turn {name} 0,0 {n}"),
        }
    });
    let config =
        Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    proptest!(config, |(lines in prop::collection::vec(verb, 4..12))| {
        let mut world = with_hut();
        run(&mut world, "fill -6,-1,-6 9,-1,9 grass\nprefab yard --tile stone\nplace a hut 0,0,0");
        let (start, objects, mut undo) = (seen(&mut world), world.brushes().objects().clone(), Vec::new());
        for line in lines {
            undo.extend(script::run_verb_blocking(&mut world, &line.split(' ').map(str::to_owned).collect::<Vec<_>>()));
            kind_at(&mut world, Slot::Body, [0; 3]);
        }
        let mut fresh = open(&document(&mut world));
        prop_assert_eq!(world.brushes().objects(), fresh.brushes().objects());
        prop_assert_eq!(seen(&mut world), seen(&mut fresh));
        undo.iter().rev().for_each(|undo| drop(world.apply_blocking(undo).unwrap()));
        prop_assert_eq!((seen(&mut world), world.brushes().objects()), (start, &objects));
    });
}

#[test]
fn check_reports_broken_references_orphans_and_unused_kinds() {
    let mut world = with_hut();
    let mut fragment = Fragment::new(world.chunk_size());
    for (x, colour) in [(0, [1, 1, 1]), (1, [2, 2, 2])] {
        let tile = fragment.colour_tile(colour).unwrap();
        fragment.cells.set([x, 0, 0], tile);
    }
    world.apply(&Transaction::new().paste(fragment, [0; 3])).unwrap();
    let stray = Object::from_properties("orc", [("self".into(), Value::Reference(id(7)))]);
    put(
        &mut world,
        [
            (id(7), Some(stray)),
            (id(8), Some(object("quest", "heist", []))),
            (id(9), Some(Object::new("brush.node"))),
        ],
    );
    let goal = changed(&world, id(8), "goal", Some(Value::Reference(id(9))));
    put(&mut world, [goal]);
    let saved = Saved::new(world);
    let mut world = saved.open();
    run(&mut world, "prefab dot 1,0,0 1,0,0\nerase 0,0,0 1,0,0\nplace a dot 0,0,0");
    let text = document(&mut world)
        .to_text()
        .unwrap()
        .replace("goal = #0000000000000009", "goal = #00000000000000aa");
    let findings = open(&Document::from_bytes("w", text).unwrap()).check_blocking().unwrap();
    assert_eq!(
        findings.errors,
        ["property `goal` of quest `heist` refers to 00000000000000aa, which is missing"]
    );
    assert_eq!(
        findings.warnings,
        [
            "orphan: brush.node 0000000000000009 belongs to no brush",
            "orphan: orc 0000000000000007 has no name or place, and nothing that has refers to it",
            "1 of the world's own kinds unused: `rgb.010101`",
        ]
    );
    assert_eq!(findings.notes[0], "prefab `hut` is placed nowhere");
    assert!(findings.notes[1].contains("`grass`") && !findings.notes[1].contains("`sand`"));
}

#[test]
fn a_stream_follows_the_tiles_and_the_objects_of_a_prefab() {
    let (mut world, viewer) = (with_hut(), tilecraft::stream::Viewer::sphere([0.0; 3], 60.0));
    run(&mut world, "place a hut 0,0,0\nplace b hut 24,0,0");
    let mut host = crate::host::Host::of_tiles(&mut world);
    host.look(&mut world, viewer.clone());
    let (template, keys) = (named(&world, "chest"), [[0, 0, 0].into(), [3, 0, 0].into()]);
    set(&mut world, template, "gold", 4);
    assert_eq!(host.look(&mut world, viewer.clone()), keys);
    let is_rich = |placed: &Placed| placed.object.value("gold") == Some(&4.into());
    assert!(keys.iter().all(|key| host.mirror[key].objects.iter().any(is_rich)));

    run(&mut world, "prefab-set hut 3,0,1 water");
    assert_eq!(host.look(&mut world, viewer), keys);
    let water = world.tile("water").ok();
    assert!(keys.iter().all(|key| host.tiles()[key].tile(Slot::Body, [3, 0, 1].into()) == water));
}

#[test]
fn a_large_prefab_is_replaced_whole_and_stays_linked() {
    let mut world = small_world();
    run(
        &mut world,
        "fill 0,0,0 39,0,39 sand\nprefab slab --tile stone\nplace a slab 0,9,0\nprefab slab 0,0,0 39,0,39",
    );
    assert_eq!(kind_at(&mut world, Slot::Body, [39, 9, 39]), "sand");
}

#[test]
fn a_prefab_that_only_a_style_places_is_in_use() {
    let street = "extends = 'starter'\n[styles.lane]\ntype = 'path'\nstraight = 'road.straight'\nalong = [{ prefabs = 'hut', offset = 1 }]";
    let tileset = Tileset::from_toml(street).unwrap();
    let mut world = World::with_settings(Default::default(), tileset).unwrap();
    script::run_blocking(&mut world, "prefab hut --tile stone\nprefab shed --tile sand").unwrap();
    let mut notes = world.check_blocking().unwrap().notes;
    notes.retain(|note| note.contains("placed nowhere"));
    assert_eq!(notes, ["prefab `shed` is placed nowhere"]);
}
