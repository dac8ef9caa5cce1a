//! Copy, cut, paste and move.

use crate::game::{decals, heat, id, object, put, run};
use crate::{Saved, small_world, tiles};
use tilecraft::codec::{from_bytes, to_bytes};
use tilecraft::morsels::Value;
use tilecraft::placed::Transform;
use tilecraft::{
    CellBox, Clipboard, Fragment, Orientation, Paste, Settings, Slot, Solid, Tileset, Transaction, View,
    World,
};

pub(crate) fn hut_area() -> CellBox {
    CellBox::new([0, 0, 0], [4, 1, 2])
}

/// A hut with something in every sort of map, and a lever that opens a chest whose loot has no place.
pub(crate) fn hut() -> World {
    let mut world = small_world();
    run(&mut world, "fill 0,0,0 4,0,2 floor\nfill 0,1,0 4,1,2 ceiling\nfill 1,0,0 1,0,0 stairs");
    for side in ["-x", "+x", "-z", "+z"] {
        run(&mut world, &format!("fill 0,0,0 4,1,2 wall --side {side}"));
    }
    run(&mut world, "fill 4,0,0 4,0,0 doorway --side +x\nfill 1,0,2 1,0,2 door --side +z\npin 2,0,2 sand");
    let (heat, decals, stairs) = (heat(&mut world), decals(&mut world), world.tile("stairs").unwrap());
    world.apply(&Transaction::new().set(heat, [4, 0, 0], 70).set(decals, [4, 0, 2], stairs)).unwrap();
    let lever = object("lever", "lever", [("opens", Value::Reference(id(2)))]);
    let chest =
        object("chest", "chest", [("loot", Value::Reference(id(3))), ("lid", Value::SubObject(id(4)))]);
    put(
        &mut world,
        [
            (id(1), Some(Transform::at([0.25, 0.5, 0.5]).on(lever))),
            (id(2), Some(Transform::at([3.5, 0.0, 2.5]).on(chest))),
            (id(3), Some(object("loot", "gems", []))),
            (id(4), Some(Transform::at([0.0, 1.0, 0.0]).on(object("lid", "", [])))),
        ],
    );
    world
}

pub(crate) fn paste(world: &mut World, copy: &Clipboard, how: Paste) {
    let paste = world.blocking(|world| world.pasting(copy, how)).unwrap();
    world.apply_blocking(&paste).unwrap();
}

/// Every tile, every value of the game's maps, and every placed object with what it refers to.
pub(crate) fn seen(world: &mut World) -> Vec<String> {
    let (mut lines, heat, decals) = (tiles(world, View::Composed), heat(world), decals(world));
    let near = CellBox::new([-10, -1, -8], [10, 1, 10]);
    world.load_area_blocking(near).unwrap();
    for cell in near.iter() {
        lines.extend(world.composed_value(heat, cell).unwrap().map(|heat| format!("{cell} heat {heat}")));
        lines.extend(
            world
                .composed_value(decals, cell)
                .unwrap()
                .map(|tile| format!("{cell} decal {}", tile.orientation())),
        );
    }
    let objects = world.brushes().objects();
    for placed in world.placed_in(CellBox::EVERYWHERE) {
        let targets = objects.links(placed.id).map(|link| objects.object(link.to).unwrap().data());
        let targets: Vec<_> = targets
            .map(|target| (target.type_name(), Transform::of(target).map(|own| own.position)))
            .collect();
        lines.push(format!(
            "{} {:?} {targets:?} {:?}",
            placed.object.type_name(),
            placed.transform,
            placed.object.value("gold")
        ));
    }
    lines.sort();
    lines
}

#[test]
fn a_turned_paste_moves_walls_to_their_new_owners_and_turns_all_that_is_in_it() {
    let mut world = World::new();
    paste(&mut world, &hut().copy(hut_area()).unwrap(), Paste::at([5, 0, 5]).turned(Orientation::turn_y(1)));
    let seen = seen(&mut world);
    let has = |start: &str| assert!(seen.iter().any(|line| line.starts_with(start)), "{start} in {seen:#?}");
    // A quarter turn takes +X to -Z and +Z to +X, so the hut's 0,0 comes to 5,9.
    has("5,0,5 wall_z doorway ");
    has("8,0,8 wall_x door ");
    has("5,0,8 body stairs 1 ");
    has("7,0,7 body sand 1 ");
    has("5,0,5 heat 70");
    has("7,0,5 decal 1");
    has(
        "lever Transform { position: [5.5, 0.5, 9.75], rotation: [0.0, 0.7071067811865476, 0.0, 0.7071067811865476]",
    );
    assert!(seen.iter().any(|line| line.contains("[(\"chest\", Some([7.5, 0.0, 6.5]))]")), "{seen:#?}");
    assert!(
        seen.iter().any(|line| line.contains("(\"lid\", Some([0.0, 1.0, 0.0])), (\"loot\", None)")),
        "{seen:#?}"
    );

    let mut built = World::new();
    ["-x", "+x", "-z", "+z"]
        .iter()
        .for_each(|side| run(&mut built, &format!("fill 5,0,5 7,1,9 wall --side {side}")));
    let walls = |world: &World| {
        [Slot::WallX, Slot::WallZ].map(|slot| {
            let walls = world.loaded_map(slot).unwrap();
            let walls = walls.iter();
            // Whatever its orientation, a wall must stand on the side of its cell that its slot is for.
            let middle = |tile: &tilecraft::Tile| {
                let (kind, turn) = (&world.kinds()[tile.kind()], tile.orientation());
                [0, 1, 2].map(|axis| 2 * kind.pivot(slot, turn)[axis] + turn.apply([0, 0, -1])[axis])
            };
            walls
                .map(|(cell, tile)| (cell.to_array(), middle(tile)))
                .collect::<std::collections::BTreeSet<_>>()
        })
    };
    assert_eq!(walls(&world), walls(&built));
}

#[test]
fn any_two_upright_turns_in_a_row_are_the_same_as_both_at_once() {
    let mut original = hut();
    run(
        &mut original,
        "path track rail 0,1,0 3,1,2\ncourse track 0,0 bend-x\narea lawn meadow --polygon 0,0 4,0 0,2",
    );
    run(&mut original, "paint rubble 2,1,1 stone\nfill 4,1,2 4,1,2 house --turn 2");
    let copy = original.copy(hut_area()).unwrap();
    let upright = || Orientation::all().filter(|turn| turn.apply([0, 1, 0]) == [0, 1, 0]);
    for (first, second) in
        upright().zip(upright().cycle().skip(3)).chain(upright().map(|turn| (turn, turn.inverse())))
    {
        let (mut between, mut twice, mut once) = (World::new(), small_world(), World::new());
        paste(&mut between, &copy, Paste::at([-3, 2, 7]).turned(first));
        let [x, _, z] = first.apply_size([4, 1, 2]);
        paste(
            &mut twice,
            &between.copy(CellBox::new([-3, 2, 7], [x - 3, 3, z + 7])).unwrap(),
            Paste::at([0; 3]).turned(second),
        );
        paste(&mut once, &copy, Paste::at([0; 3]).turned(first.then(second)));
        let twice = seen(&mut twice);
        assert_eq!(twice, seen(&mut once), "{first} then {second}");
        assert!(second != first.inverse() || twice == seen(&mut original));
    }
}

#[test]
fn a_footprint_and_a_bend_land_where_their_cells_do() {
    let mut world = World::new();
    run(&mut world, "fill 0,0,0 0,0,0 house\npath track rail 0,1,0 5,1,3\ncourse track 0,0 bend-x");
    run(&mut world, "copy 0,0,0 5,1,3\npaste 10,0,0 --mirror x");
    let house = world.composed(Slot::Body, [15, 0, 0]).unwrap().unwrap();
    assert_eq!(
        world.kinds()[house.kind()].cells_at([15, 0, 0].into(), house.orientation()),
        Some(CellBox::new([14, 0, 0], [15, 0, 2]))
    );
    let copy = world.brushes().brush("track.2").unwrap().id();
    let edges = world.brushes().edges_in(tilecraft::brush::Rect::single([10, 0].into()));
    assert_eq!(edges.iter().map(|edge| edge.brush()).collect::<Vec<_>>(), [copy]);
}

#[test]
fn tipping_makes_walls_of_floors_and_is_refused_for_brushes() {
    let (mut world, tip) = (World::new(), Paste::at([0; 3]).turned(Orientation::turn_z(1)));
    paste(&mut world, &hut().copy(hut_area()).unwrap(), tip);
    let floor = *world.get(Slot::WallX, [2, 0, 0]).unwrap().unwrap();
    assert_eq!(
        (floor.kind(), floor.orientation().apply([0, -1, 0])),
        (world.tile("floor").unwrap().kind(), [1, 0, 0])
    );
    run(&mut world, "path main road 0,0 1,1");
    let copy = world.copy(hut_area()).unwrap();
    assert!(world.pasting(&copy, tip).unwrap_err().to_string().contains("tipped"));
    assert!(world.pasting(&copy, Paste::at([i32::MAX; 3])).is_err());
}

#[test]
fn a_copy_goes_as_bytes_into_a_world_with_another_tileset_and_comes_back_whole() {
    let mut from = hut();
    let mut fragment = Fragment::new(from.chunk_size());
    for (x, colour) in [(0, [1, 2, 3]), (50, [4, 5, 6])] {
        let tile = fragment.colour_tile(colour).unwrap();
        fragment.cells.set([x, 0, 1], tile);
    }
    from.apply(&Transaction::new().paste(fragment, [0; 3])).unwrap();
    run(&mut from, "pin 3,1,1 rgb.040506\nerase 50,0,1 50,0,1");
    let saved = Saved::new(from);
    let bytes = to_bytes(&saved.open().blocking(|world| world.copy(hut_area())).unwrap()).unwrap();

    let tileset =
        Tileset::from_toml("[kinds.sand]\ncolour = \"#ff0000\"\n[kinds.floor]\ncolour = \"#00ff00\"\n")
            .unwrap();
    let mut other = World::with_settings(Settings::default().with_tileset("other.toml"), tileset).unwrap();
    paste(&mut other, &from_bytes(bytes.clone()).unwrap(), Paste::at([100, 0, 0]));
    assert_eq!(other.get(Slot::Floor, [100, 0, 0]).unwrap(), Some(&other.tile("floor").unwrap()));
    let pinned = other.composed(Slot::Body, [103, 1, 1]).unwrap().unwrap();
    assert_eq!(
        other.kinds().material(other.kinds()[pinned.kind()].cube().unwrap().materials[0]).unwrap().colour,
        [4, 5, 6, 255]
    );

    let mut back = World::new();
    paste(&mut back, &other.copy(hut_area().offset([100, 0, 0]).unwrap()).unwrap(), Paste::at([0; 3]));
    assert_eq!(seen(&mut back), seen(&mut saved.open()));
    assert!((0..bytes.len()).all(|len| from_bytes::<Clipboard>(bytes[..len].to_vec()).is_err()));
}

#[test]
fn a_paste_replaces_its_box_unless_it_is_an_overlay_and_shares_what_has_no_place() {
    let mut world = hut();
    run(
        &mut world,
        "fill 6,0,0 30,0,2 dirt\npin 12,0,2 water\ncopy 0,0,0 4,1,2\npaste 10,0,0\npaste 20,0,0 --overlay",
    );
    let dirt = world.tile("dirt").unwrap();
    assert_eq!(
        [9, 10, 20].map(|x| world.get(Slot::Body, [x, 0, 1]).unwrap().copied()),
        [Some(dirt), None, Some(dirt)]
    );
    assert_eq!(["loot", "chest", "brush.pin"].map(|name| world.objects().of_type(name).count()), [1, 3, 3]);
}

#[test]
fn a_cut_takes_all_that_it_copied_and_a_move_keeps_references_from_outside() {
    let mut world = hut();
    put(&mut world, [(id(9), Some(object("quest", "heist", [("goal", Value::Reference(id(2)))])))]);
    let (before, objects) = (seen(&mut world), world.objects().clone());
    let (_, cut) = world.cutting(hut_area()).unwrap();
    let undo = world.apply(&cut).unwrap().undo;
    assert_eq!((seen(&mut world), world.objects().len()), (vec![], 2));
    world.apply(&undo).unwrap();
    assert_eq!((&seen(&mut world), world.objects()), (&before, &objects));

    run(&mut world, "move 0,0,0 4,1,2 1,0,1 --turn 2");
    let goal = world.objects().links(id(9)).next().unwrap().to;
    assert_eq!(
        Transform::of(world.objects().object(goal).unwrap().data()).unwrap().position,
        [2.5, 0.0, 1.5]
    );
    run(&mut world, "move 1,0,1 5,1,3 0,0,0 --turn 2");
    assert_eq!((&seen(&mut world), world.objects()), (&before, &objects));
}

/// The corners of every model that is drawn and of every collider, in hundredths of a cell from `centre`,
/// after a turn about that point.
fn drawn_and_solid(world: &mut World, centre: f32, turn: Orientation) -> [Vec<[i32; 3]>; 2] {
    let chunk = world.compose([0, 0, 0].into()).unwrap();
    let moved = |matrix: [[f32; 4]; 3], tile| {
        let points = world.model(tile).triangles().flatten().collect::<Vec<_>>();
        points
            .into_iter()
            .map(move |[x, y, z]| matrix.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]))
    };
    let (mut drawn, mut solid) = (Vec::new(), Vec::new());
    for batch in chunk.batches(world.kinds()).at_rest() {
        drawn.extend(batch.matrices().flat_map(|matrix| moved(matrix, batch.key().tile())));
    }
    for collider in chunk.colliders(world.kinds()) {
        match collider.solid {
            Solid::Mesh { tile, transform } => solid.extend(moved(transform, tile)),
            Solid::Box { min, max } => {
                solid.extend((0..8).map(|i| [0, 1, 2].map(|axis| [min, max][i >> axis & 1][axis])))
            }
            other => panic!("{other:?}"),
        }
    }
    [drawn, solid].map(|points| {
        let rounded =
            |point: [f32; 3]| turn.apply(point.map(|v| ((v - centre) * 100.0 + 0.001).round() as i32));
        let mut points: Vec<_> = points.into_iter().map(rounded).collect();
        points.sort_unstable();
        points
    })
}

#[test]
fn walls_turn_as_rigid_bodies_and_keep_their_faces() {
    // An open door's leaf stands out from one face, at one end.
    let walls = "fill 4,4,4 4,4,4 door.open --side -z\nfill 6,4,5 6,4,5 door --side +x --turn 2
                 pin 5,5,7 door.open\npaint trim 6,6,4 door\nfill 5,6,5 5,6,5 floor\nfill 4,6,6 4,6,6 wall.bricks --side -x";
    let built = |more: &str| {
        let mut world = World::new();
        run(&mut world, &format!("{walls}\n{more}"));
        world
    };
    let area = CellBox::new([4; 3], [6; 3]);
    let same = |world: &mut World, turn: Orientation| {
        let [got, expected] =
            [drawn_and_solid(world, 5.5, Orientation::IDENTITY), drawn_and_solid(&mut built(""), 5.5, turn)];
        // Rounding may differ by one, and so may the order.
        let near = |a: &[i32; 3], all: &[[i32; 3]]| {
            all[all.partition_point(|b| b[0] < a[0] - 1)..]
                .iter()
                .any(|b| (0..3).all(|i| a[i].abs_diff(b[i]) <= 1))
        };
        let is_same =
            |i: usize| got[i].len() == expected[i].len() && got[i].iter().all(|a| near(a, &expected[i]));
        assert!(!got[0].is_empty() && is_same(0), "drawn after {turn}");
        assert!(turn.apply([0, 1, 0])[1] == 0 || is_same(1), "solid after {turn}");
    };
    for turn in Orientation::all() {
        let mut moved = built("");
        let shift = moved.moving(area, Paste::at([4; 3]).turned(turn)).unwrap();
        moved.apply(&shift).unwrap();
        same(&mut moved, turn);
        if turn.apply([0, 1, 0]) == [0, 1, 0] {
            let mut placed = built("cut 4,4,4 6,6,6\nprefab walls --clipboard");
            placed.edit_brushes(|edit| edit.place("one", "walls", [4; 3], turn)).unwrap();
            same(&mut placed, turn);
        }
    }
}

#[test]
fn many_pastes_are_numbered_in_turn_and_each_looks_at_few_names() {
    let mut world = small_world();
    run(&mut world, "path lane road 0,1,0 2,1,0\ncopy 0,0,0 3,3,1");
    run(&mut world, &String::from_iter((1..200).map(|n| format!("paste 0,0,{}\n", n * 4))));
    assert!((2..=200).all(|n| world.brushes().brush(&format!("lane.{n}")).is_some()));
    let copy = world.clipboard().unwrap().clone();
    let paste = world.pasting(&copy, Paste::at([9, 0, 0])).unwrap();
    assert!(paste.object_changes().queries().count() < 40);

    run(&mut world, "remove lane.3\npaste 9,0,0");
    assert!(world.brushes().brush("lane.3").is_some());
}
