//! What Minecraft's blocks mean in a world, and their shapes.
#![cfg(feature = "schem")]

use crate::schem::version_2;
use crate::{listing, world_of};
use std::io::Cursor;
use std::time::Duration;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};
use tilecraft::grid::Kind;
use tilecraft::script::run_blocking;
use tilecraft::walk::{Action, Facing, Walker};
use tilecraft::{CellBox, ChunkKey, Slot, Solid, Tileset, Transaction, View, World};
use tilecraft_formats::{ImportOptions, import, import_into_blocking};

fn build(size: [u16; 3], state_at: impl Fn([u16; 3]) -> &'static str) -> Vec<u8> {
    let (mut states, mut data) = (Vec::new(), Vec::new());
    for (y, z, x) in
        (0..size[1]).flat_map(|y| (0..size[2]).flat_map(move |z| (0..size[0]).map(move |x| (y, z, x))))
    {
        let state = state_at([x, y, z]);
        if !states.contains(&state) {
            states.push(state);
        }
        data.push(states.iter().position(|own| *own == state).unwrap() as u8);
    }
    version_2(size, &Vec::from_iter(states.into_iter().zip(0..)), &data)
}

fn row(states: &[&'static str]) -> Vec<u8> {
    build([states.len() as u16, 1, 1], |[x, ..]| states[usize::from(x)])
}

fn alone(state: &'static str) -> World {
    world_of(row(&[state]), &ImportOptions::default()).0
}

fn last_kind(world: &World) -> &Kind {
    world.kinds().iter().last().unwrap().1
}

/// What collides, in sixteenths, as each box's low corner and then its high one.
fn solids(state: &'static str) -> Vec<[u8; 6]> {
    let mut world = alone(state);
    let colliders = world.compose_blocking(ChunkKey::new(0, 0, 0)).unwrap().colliders(world.kinds());
    let measures = |solid| match solid {
        Solid::Box { min, max } => std::array::from_fn(|i| ([min, max][i / 3][i % 3] * 16.0) as u8),
        other => panic!("{other:?} is no box"),
    };
    colliders.into_iter().map(|own| measures(own.solid)).collect()
}

#[test]
fn a_state_shapes_its_block() {
    const SLAB: [u8; 6] = [0, 0, 0, 16, 8, 16];
    let cases: &[(_, &[[u8; 6]])] = &[
        ("oak_slab[type=bottom]", &[SLAB]),
        ("oak_slab[type=top]", &[[0, 8, 0, 16, 16, 16]]),
        ("oak_slab[type=double]", &[[0, 0, 0, 16, 16, 16]]),
        ("mod:zinc_stairs[facing=east]", &[SLAB, [8, 8, 0, 16, 16, 16]]),
        ("oak_stairs[facing=south,shape=outer_left]", &[SLAB, [8, 8, 8, 16, 16, 16]]),
        ("oak_stairs[facing=north,shape=inner_right]", &[SLAB, [0, 8, 0, 16, 16, 8], [8, 8, 8, 16, 16, 16]]),
        ("oak_stairs[facing=west,half=top]", &[[0, 8, 0, 16, 16, 16], [0, 0, 0, 8, 8, 16]]),
        ("oak_door[facing=south,open=false]", &[[0, 0, 0, 16, 16, 3]]),
        ("oak_door[facing=south,hinge=left,open=true]", &[[13, 0, 0, 16, 16, 16]]),
        ("oak_door[facing=south,hinge=right,open=true]", &[[0, 0, 0, 3, 16, 16]]),
        ("oak_trapdoor[facing=east,half=top,open=false]", &[[0, 13, 0, 16, 16, 16]]),
        ("oak_trapdoor[facing=east,half=top,open=true]", &[[0, 0, 0, 3, 16, 16]]),
        (
            "oak_fence[east=true,west=false]",
            &[[6, 0, 6, 10, 16, 10], [10, 6, 7, 16, 9, 9], [10, 12, 7, 16, 15, 9]],
        ),
        ("glass_pane[south=true]", &[[7, 0, 7, 9, 16, 9], [7, 0, 9, 9, 16, 16]]),
        (
            "brick_wall[east=none,north=low,south=tall,up=false]",
            &[[5, 0, 0, 11, 14, 8], [5, 0, 8, 11, 16, 16]],
        ),
        ("snow[layers=3]", &[[0, 0, 0, 16, 6, 16]]),
        ("snow[layers=200]", &[[0, 0, 0, 16, 16, 16]]),
        ("chain[axis=x]", &[[0, 7, 7, 16, 9, 9]]),
        ("sea_lantern", &[[0, 0, 0, 16, 16, 16]]),
        ("mushroom_stem", &[[0, 0, 0, 16, 16, 16]]),
        ("snow[layers=1]", &[]),
        ("tall_grass[half=upper]", &[]),
        ("oak_wall_sign[facing=east]", &[]),
    ];
    for (state, expected) in cases {
        assert_eq!(solids(state), *expected, "{state}");
    }
    let button = alone("stone_button[face=wall,facing=east]");
    let bounds = button.model(button.tile(&last_kind(&button).name).unwrap()).bounds();
    assert_eq!(bounds, Some([[-0.5, 0.375, -0.1875], [-0.375, 0.625, 0.1875]]));
}

#[test]
fn only_the_outside_of_joined_boxes_is_drawn() {
    let world = alone("oak_stairs");
    let area = |[a, b, c]: [[f32; 3]; 3]| {
        let [u, v] = [b, c].map(|end| [0, 1, 2].map(|i| end[i] - a[i]));
        (0..3).map(|i| (u[i] * v[(i + 1) % 3] - v[i] * u[(i + 1) % 3]).abs() / 2.0).sum::<f32>()
    };
    assert_eq!(
        world.model(world.tile("minecraft:oak_stairs").unwrap()).triangles().map(area).sum::<f32>(),
        5.5
    );
}

#[test]
fn one_state_has_one_name_and_a_worlds_own_spelling_is_kept() {
    let spellings = ["minecraft:oak_log[b=1,a=2]", "oak_log[a=2, b=1]", "minecraft:stone[]"];
    let (mut world, _) = world_of(row(&spellings), &ImportOptions::default());
    assert_eq!(
        listing(&mut world),
        ["0,0,0 minecraft:oak_log[a=2,b=1]", "1,0,0 minecraft:oak_log[a=2,b=1]", "2,0,0 minecraft:stone"]
    );
    let tileset = Tileset::from_toml("[kinds.\"minecraft:oak_log[b=1,a=2]\"]\ncolour = \"#102030\"").unwrap();
    let mut world = World::with_settings(Default::default(), tileset).unwrap();
    import_into_blocking(
        &mut world,
        Cursor::new(row(&spellings[1..2])),
        [0; 3],
        &Default::default(),
        |_, _| {},
    )
    .unwrap();
    assert_eq!(listing(&mut world), ["0,0,0 minecraft:oak_log[b=1,a=2]"]);
}

#[test]
fn air_empties_cells_only_when_it_carves_and_technical_blocks_never_do() {
    let file =
        row(&["air", "structure_void", "barrier", "light[level=9]", "light[waterlogged=true]", "cave_air"]);
    for (carve, is_whole) in [(false, false), (true, false), (true, true)] {
        let (mut world, mut options) = (World::new(), ImportOptions::default());
        run_blocking(&mut world, "fill 30,0,0 36,0,0 stone").unwrap();
        world.apply(&Transaction::new().set(Slot::Prop, [35, 0, 0], world.tile("sand").unwrap())).unwrap();
        options.carve = carve;
        if is_whole {
            let edit =
                import(&file, &options, |_, _| {}).unwrap().into_transaction(&mut world, [30, 0, 0]).unwrap();
            world.apply(&edit).unwrap();
        } else {
            let report =
                import_into_blocking(&mut world, Cursor::new(&file), [30, 0, 0], &options, |_, _| {})
                    .unwrap();
            assert_eq!(report.notes, ["left out 3 technical block(s), such as `minecraft:barrier`"]);
        }
        let kept = [
            "31,0,0 stone",
            "32,0,0 stone",
            "33,0,0 stone",
            "34,0,0 minecraft:water[level=0]",
            "36,0,0 stone",
        ];
        let mut expected = kept.to_vec();
        expected.extend(["30,0,0 stone", "35,0,0 sand", "35,0,0 stone"].iter().filter(|_| !carve));
        let mut found = listing(&mut world);
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn water_has_no_faces_inside_it_where_something_stands_in_it() {
    let states =
        ["water[level=0]", "kelp[age=3]", "seagrass", "oak_fence[waterlogged=true]", "bubble_column"];
    let (mut world, _) = world_of(row(&states), &ImportOptions::default());
    let chunk = world.compose_blocking(ChunkKey::new(0, 0, 0)).unwrap();
    let (body, mut quads, mut mesh) =
        (&**chunk.slot(Slot::Body).unwrap(), Quads::default(), Triangles::new());
    Mesher::default().mesh_chunk(
        &Neighbourhood::new(body, |_| None).unwrap(),
        world.kinds(),
        MeshOptions::GREEDY,
        &mut quads,
    );
    quads.triangulate(Pass::Transparent, world.kinds().materials(), &mut mesh);
    assert_eq!(
        (mesh.len(), chunk.batches(world.kinds()).len(), chunk.colliders(world.kinds()).len()),
        (12, 3, 1)
    );
    assert!(last_kind(&alone("oak_fence[waterlogged=false]")).cube().is_none());
}

#[test]
fn roads_and_forests_keep_to_the_terrain() {
    let roofs = ["oak_planks", "oak_leaves", "cobblestone", "glass", "oak_stairs", "mod:thatch"];
    let file = build([30, 6, 24], |[x, y, _]| match y {
        0 => "grass_block[snowy=false]",
        5 if (6..24).contains(&x) => roofs[usize::from(x) % roofs.len()],
        _ => "air",
    });
    let (mut world, _) = world_of(file, &ImportOptions::default());
    run_blocking(&mut world, "path r road 0,12 29,12\narea f forest --rect 0,0 29,23").unwrap();
    let (mut roads, mut trees) = (0, 0);
    let visit = |world: &World, pos: tilecraft::CellPos, _, tile: tilecraft::Tile| {
        let name = &world.kinds()[tile.kind()].name;
        assert!(name.contains(':') || pos.y == 1, "{name} at {pos:?}");
        roads += u32::from(name.starts_with("road."));
        trees += u32::from(name.starts_with("tree."));
        Ok::<_, tilecraft::WorldError>(())
    };
    world.scan_tiles_blocking(CellBox::EVERYWHERE, View::Composed, |_, _| {}, visit).unwrap();
    assert!(roads == 30 && trees > 0, "{roads} {trees}");
}

#[test]
fn a_walker_passes_open_doors_and_climbs_stairs() {
    for (state, end) in [
        ("oak_door[facing=east,open=true]", [2, 1, 0]),
        ("oak_door[facing=east,open=false]", [0, 1, 0]),
        ("oak_fence_gate[facing=east,open=true]", [2, 1, 0]),
        ("oak_fence_gate[facing=east,open=false]", [0, 1, 0]),
        ("red_carpet", [2, 1, 0]),
        ("oak_stairs[facing=east]", [2, 2, 0]),
        ("oak_stairs[facing=east,half=top]", [0, 1, 0]),
    ] {
        let file = build([3, 2, 1], |[x, y, _]| match (x, y) {
            (1, 1) => state,
            (2, 1) if state.contains("stairs") => "stone",
            (_, 0) => "stone",
            _ => "air",
        });
        let (mut world, mut walker) =
            (world_of(file, &ImportOptions::default()).0, Walker::new([0, 1, 0], Facing::East));
        for _ in 0..2 {
            walker.press(Action::Forward);
            walker.update_blocking(&mut world, Duration::from_secs(5)).unwrap().for_each(drop);
        }
        assert_eq!(walker.cell().to_array(), end, "{state}");
    }
}

#[test]
fn boxes_are_saved_as_tags_of_a_cube_and_bad_ones_leave_the_cube() {
    use tilecraft::store::layout::StoredKind;
    let (mut world, file) = (alone("lantern[waterlogged=true]"), MemoryStorage::new());
    world.save_to(file.clone()).unwrap();
    let reader =
        tilecraft::codec::file::FileReader::open(tilecraft::codec::Bytes::from(file.to_vec())).unwrap();
    assert_eq!(
        last_kind(&World::from_reader(reader, |_| Ok(Tileset::starter())).unwrap()),
        last_kind(&world)
    );

    let stored = StoredKind::with_look(world.kinds(), world.kinds().iter().last().unwrap().0);
    let StoredKind::Cube { name, tags, materials, corners } = stored else { panic!("it is no cube") };
    assert_eq!(tags[3..5], ["tilecraft.boxes", "tilecraft.box 0 0.3125,0,0.3125 0.6875,0.4375,0.6875"]);
    for bad in [
        "0 0,0,0 1,1,NaN",
        "0 0,0,0 1,1,1e9",
        "0 0,0,0 1,0,1",
        "16 0,0,0 1,1,1",
        "0 0,0 1,1",
        "0 0,0,0 1,1,1 x",
    ] {
        let (tags, mut table) =
            ([tags.clone(), vec![format!("tilecraft.box {bad}")]].concat(), Default::default());
        let kind = StoredKind::Cube {
            name: name.clone(),
            tags: tags.clone(),
            materials: materials.clone(),
            corners,
        };
        let id = kind.define(&mut table).unwrap();
        assert!(table[id].boxes().is_none() && table[id].tags == tags, "{bad}");
    }
}
