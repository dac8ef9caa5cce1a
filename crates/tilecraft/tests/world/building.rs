//! Previews, occupancy, digging and placing.

use crate::game::run;
use std::collections::BTreeSet;
use tilecraft::morsels::SeededIds;
use tilecraft::{
    CellBox, CellPos, Hit, Occupant, Orientation, Slot, Transaction, View, World, WorldError, script,
};

const TOWN: &str = "fill 0,0,0 47,3,39 grass
    fill 30,0,0 47,3,39 grass.smooth
    area knoll hill --circle 38,28 8 --rise 4
    area pond lake --circle 8,30 4
    area wood woods --rect 14,20 44,38
    path main street 2,10 26,10
    path lane road.curved 28,2 36,14 45,16
    area inn building --rect 2,17 7,21";

fn world_of(text: &str) -> World {
    let mut world = World::new();
    world.set_id_source(SeededIds::new(1));
    run(&mut world, text);
    world
}

fn seen(world: &mut World) -> BTreeSet<(CellPos, Occupant)> {
    let mut all = BTreeSet::new();
    let note = |_: &World, cell, occupant| {
        all.insert((cell, occupant));
        Ok::<_, WorldError>(())
    };
    world.scan_occupants_blocking(CellBox::EVERYWHERE, View::Composed, |_, _| {}, note).unwrap();
    all
}

fn describe(world: &mut World, line: &str) -> Transaction {
    script::Verbs::new().describe_verb_blocking(world, &Vec::from_iter(line.split(' '))).unwrap()
}

fn from_above(world: &World, x: f64, z: f64) -> Hit {
    world.raycast([x, 30.0, z], [0.0, -1.0, 0.0], 40.0).unwrap().unwrap()
}

#[test]
fn a_preview_is_what_the_edit_then_does_and_changes_nothing() {
    let mut world = world_of(TOWN);
    let (mut before, mut watcher) = (seen(&mut world), world.watch());
    for line in [
        "move-node main 26,10 26,14",
        "move-node lane 36,14 35,18",
        "erase 10,3,8 12,3,12",
        "offset knoll -3,0,-6",
        "fill 20,4,30 20,4,30 house",
        "path cut road 4,14 4,25",
        "pin 5,4,10 empty",
        "bake wood",
        "remove pond",
    ] {
        let (edit, other) = (describe(&mut world, line), describe(&mut world, "path ghost rail 1,1 9,3"));
        let (faults, held) = (world.brush_diagnostics_blocking().unwrap(), world.preview(&other).unwrap());
        world.changes(&mut watcher);
        let view = world.view();
        let preview =
            std::thread::scope(|scope| scope.spawn(|| view.preview(&edit)).join()).unwrap().unwrap();
        assert!(seen(&mut world) == before && !world.has_changes(&watcher), "{line}");
        assert!(
            held.view.brushes().brush("ghost").is_some() && preview.view.brushes().brush("ghost").is_none()
        );

        world.apply(&edit).unwrap();
        let after = seen(&mut world);
        assert!(preview.added.iter().eq(after.difference(&before)), "{line}");
        assert!(preview.removed.iter().eq(before.difference(&after)), "{line}");
        assert_eq!(preview.added.is_empty() && preview.removed.is_empty(), line == "bake wood");
        let mut fresh = world.brush_diagnostics_blocking().unwrap();
        fresh.retain(|own| !faults.contains(own));
        assert_eq!(
            preview.diagnostics.is_empty(),
            fresh.is_empty(),
            "{line}: {fresh:?} {:?}",
            preview.diagnostics
        );
        before = after;
    }
}

#[test]
fn a_preview_warns_before_a_road_takes_a_house_and_refuses_what_is_vast() {
    let mut world = world_of("fill 0,0,0 20,0,9 grass\nfill 5,1,4 5,1,4 house");
    let road = describe(&mut world, "path main road 0,4 20,4");
    let said = Vec::from_iter(world.preview(&road).unwrap().diagnostics.iter().map(ToString::to_string));
    assert_eq!(said, ["brush `main` at 5,1,4: removes `house` at 5,1,4"]);
    let vast = describe(&mut world, "area all forest --rect -90000,-90000 90000,90000");
    assert!(matches!(world.preview(&vast), Err(WorldError::TooLargeToPreview)));
}

#[test]
fn a_piece_of_several_cells_occupies_all_of_them_across_chunks() {
    let kinds =
        "extends = 'starter'\nkinds.barn = { invisible = true, collision = 'box', footprint = [3, 2, 2] }";
    let mut world =
        World::with_settings(Default::default(), tilecraft::Tileset::from_toml(kinds).unwrap()).unwrap();
    run(
        &mut world,
        "fill -9,-1,-9 9,-1,9 grass\nfill -1,0,-1 -1,0,-1 barn\nfill 5,0,0 5,0,0 wall --side -x
        fill 0,0,5 2,0,5 water\npath main road -8,-6 8,-6",
    );
    for cell in CellBox::new([-3, 0, -3], [3, 3, 3]).iter() {
        let anchors =
            Vec::from_iter(world.occupants(cell).unwrap().iter().map(|piece| piece.cell.to_array()));
        let is_inside = CellBox::new([-1, 0, -1], [1, 1, 0]).contains(cell);
        assert_eq!(anchors, Vec::from_iter(is_inside.then_some([-1, 0, -1])), "{cell}");
    }
    for (kind, turn, cell, in_the_way) in [
        ("stone", 0, [1, 1, 0], "barn"),
        ("stone", 0, [2, 0, 0], ""),
        ("barn", 0, [2, 0, 0], ""),
        ("barn", 2, [2, 0, 0], "barn"),
        ("barn", 0, [3, 0, 0], "wall"),
        ("barn", 0, [5, 0, 0], ""),
        ("barn", 0, [0, 0, 4], "water"),
        ("stone", 0, [0, 0, 5], ""),
        ("barn", 0, [0, 0, -7], "road.straight"),
        ("lamp", 0, [0, 0, -6], ""),
        ("lamp", 0, [0, -1, 3], "grass"),
    ] {
        let tile = world.tile(kind).unwrap().with_orientation(Orientation::turn_y(turn));
        let obstacles =
            world.obstacles(cell, if kind == "lamp" { Slot::Prop } else { Slot::Body }, tile).unwrap();
        let first = obstacles.first().map_or("", |piece| &world.kinds()[piece.occupant.tile().kind()].name);
        assert_eq!(first, in_the_way, "{kind} at {cell:?}");
    }
}

#[test]
fn digging_takes_just_what_was_hit_whoever_made_it() {
    let mut world = world_of(TOWN);
    let (start, mut undo) = (seen(&mut world), Vec::new());
    let mut before = start.clone();
    // Bare ground, a road and the ground beneath it, a lake's rim, a hill, a wood, a curve and a roof.
    for (x, z) in
        [(20.5, 2.5), (9.5, 10.5), (12.5, 30.5), (38.5, 28.5), (20.5, 30.5), (31.0, 6.3), (4.5, 19.5)]
    {
        for _ in 0..3 {
            let hit = from_above(&world, x, z);
            let dig = world.digging(&hit).unwrap();
            undo.push(world.apply(&dig).unwrap().undo);
            let after = seen(&mut world);
            let gone = hit.loose.map_or(Occupant::Tile(hit.slot, hit.tile), Occupant::Loose);
            assert_eq!(Vec::from_iter(before.symmetric_difference(&after)), [&(hit.cell, gone)], "{x},{z}");
            assert!(matches!(world.digging(&hit), Err(WorldError::Outdated(_))));
            before = after;
        }
    }
    assert_eq!(world.get(Slot::Body, [20, 3, 2]).unwrap(), None, "bare ground needs no pin");
    undo.iter().rev().for_each(|undo| drop(world.apply(undo).unwrap()));
    assert!(seen(&mut world) == start);
}

#[test]
fn a_tile_is_placed_against_what_was_hit_and_leaves_nothing_when_it_is_dug_again() {
    let mut world = world_of(TOWN);
    let (start, objects, stone) = (seen(&mut world), world.objects().len(), world.tile("stone").unwrap());
    for (x, z, y) in [(20.5, 2.5, 4), (9.5, 10.5, 5), (45.5, 3.5, 4)] {
        let place = world.placing(&from_above(&world, x, z), stone).unwrap();
        world.apply(&place).unwrap();
        let cell = CellPos::new(x as i32, y, z as i32);
        assert_eq!(
            Vec::from_iter(seen(&mut world).symmetric_difference(&start)),
            [&(cell, Occupant::Tile(Slot::Body, stone))]
        );
        let dig = world.digging(&from_above(&world, x, z)).unwrap();
        world.apply(&dig).unwrap();
        assert!(seen(&mut world) == start && world.objects().len() == objects);
    }
    let (wall, house) = (world.tile("wall").unwrap(), world.tile("house").unwrap());
    let place = world.placing(&from_above(&world, 20.9, 2.4), wall).unwrap();
    world.apply(&place).unwrap();
    assert!(world.composed(Slot::WallX, [21, 4, 2]).unwrap().is_some());
    let error = world.placing(&from_above(&world, 8.5, 30.5), house).unwrap_err().to_string();
    assert!(error.starts_with("there is no room for `house`: `water` at"), "{error}");
}
