mod fit;
mod library;
mod roles;
mod shapes;
mod update;

use crate::gltf::{read, source, world_with};
use crate::models::{GREEN, RED, Sketch, kit};
use tilecraft::stream::asset::AssetPath;
use tilecraft::{Model, Slot, World, script};
use tilecraft_formats::{asset_decoder, kit::guess};

fn guessed(files: Vec<(&'static str, Vec<u8>)>, script: &str) -> (World, String) {
    let models = files
        .iter()
        .filter_map(|(name, bytes)| Some((AssetPath::new(name).unwrap(), read(bytes.clone()).ok()?)));
    let guess = guess(&models.collect::<Vec<_>>());
    let mut world = world_with(&guess.toml, source(files));
    assert_eq!(world.load_assets_blocking(asset_decoder()), []);
    script::run_blocking(&mut world, script).unwrap();
    (world, guess.notes.join("\n"))
}

/// Whether some of a model's red lies on the side of its cell that looks along `side`.
fn is_red_at(model: &Model, side: [f32; 3]) -> bool {
    let red = model.parts.iter().filter(|part| part.material.name == "red").flat_map(|part| &part.positions);
    red.into_iter().any(|point| point[0] * side[0] + point[2] * side[2] > 0.499)
}

#[test]
fn every_road_joins_whichever_way_the_kit_faces() {
    const SIDES: [[i32; 3]; 4] = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];
    let roads =
        "fill -2,0,-2 9,0,9 ground\npath a road 0,0 4,0 4,4 0,4 0,0\npath a road 2,2 2,7\nbranch a 4,2 7,2";
    for turn in 0..4 {
        let (world, notes) = guessed(kit(turn), roads);
        assert!(
            notes.contains("road tee: `road_intersection`") && notes.contains("road end: `Road_End`"),
            "{notes}"
        );
        assert_eq!(world.cell_size(), [2.0; 3]);
        let is_open = |[x, z]: [i32; 2], side: [i32; 3]| {
            world.composed(Slot::Body, [x, 1, z]).unwrap().is_some_and(|tile| {
                is_red_at(&world.model(tile), tile.orientation().inverse().apply(side).map(|v| v as f32))
            })
        };
        let mut joins = 0;
        for ([x, z], side) in (0..100).flat_map(|i| SIDES.map(|side| ([i % 10 - 1, i / 10 - 1], side))) {
            let is_joined = is_open([x, z], side);
            assert_eq!(
                is_joined,
                is_open([x + side[0], z + side[2]], side.map(|v| -v)),
                "{x},{z} turned {turn}"
            );
            joins += usize::from(is_joined);
        }
        assert_eq!(joins, 2 * (16 + 5 + 3));

        // The verge is level with the ground, and the ground under the road is out of the way.
        let [bed, road] = [0, 1].map(|y| world.composed(Slot::Body, [1, y, 0]).unwrap().unwrap());
        assert_eq!((world.model(bed).bounds(), world.model(road).bounds().unwrap()[1][1]), (None, 0.0));
    }
}

#[test]
fn walls_that_are_whole_blocks_stand_outside_their_room() {
    let block = |x: [f32; 2], y: f32| ([x[0], y, 0.0], [x[1], 1.0, 1.0], GREEN);
    let files = vec![
        ("wall.glb", Sketch::new(&[block([0.0, 1.0], 0.0)]).glb()),
        (
            "wall-opening.glb",
            Sketch::new(&[block([0.0, 0.2], 0.0), block([0.8, 1.0], 0.0), block([0.2, 0.8], 0.8)]).glb(),
        ),
    ];
    let (world, notes) = guessed(files, "area a room --rect 0,0 2,2\npath b corridor 1,0 1,-3");
    let reach = |x, z| world.raycast([1.5, 0.5, 1.5], [x, 0.0, z], 9.0).unwrap().map(|hit| hit.distance);
    assert_eq!(
        [reach(1.0, 0.0), reach(0.0, 1.0), reach(0.0, -1.0)],
        [Some(1.5), Some(1.5), Some(4.5)],
        "{notes}"
    );
    assert!(world.raycast([-0.5, 5.0, -0.5], [0.0, -1.0, 0.0], 9.0).unwrap().is_some());
}

#[test]
fn a_wall_whose_panel_is_a_node_of_its_own_is_no_door() {
    let part = |x: [f32; 2]| ([x[0], 0.0, -0.05], [x[1], 1.0, 0.05], GREEN);
    let wall = Sketch::new(&[part([-0.5, -0.4]), part([-0.4, 0.4]), part([0.4, 0.5])]).glb();
    let (_, notes) = guessed(vec![("wall_a.glb", wall.clone()), ("wall_b.glb", wall)], "");
    assert!(notes.contains("room wall: `wall_a`, `wall_b`") && !notes.contains("room door"), "{notes}");
}

#[test]
fn models_of_no_size_or_far_away_still_give_a_tileset() {
    let solids = [
        ([0.0; 3], [0.0; 3]),
        ([0.0; 3], [0.0, 1.0, 0.0]),
        ([1e8; 3], [2e8; 3]),
        ([0.0; 3], [1e-7; 3]),
        ([0.0; 3], [1.0, 0.0, 1.0]),
    ];
    let model = |(i, (low, high))| {
        Some((
            AssetPath::new(&format!("wall floor {i}.glb")).unwrap(),
            read(Sketch::new(&[(low, high, RED)]).glb()).ok()?,
        ))
    };
    let models = Vec::from_iter(solids.into_iter().enumerate().filter_map(model));
    for some in models.chunks(1).chain([&models[..], &[]]) {
        let world = world_with(&guess(some).toml, source([]));
        assert_eq!(world.tileset().asset_paths().len(), some.len());
    }
}

#[test]
fn walls_move_to_the_border_and_a_door_is_taken_out_of_its_doorway() {
    // These run along Z, and have their origin at one end.
    let slab = |z: [f32; 2], material| ([-0.2, 0.0, z[0]], [0.2, 3.0, z[1]], material);
    let doorway = Sketch::new(&[slab([0.0, 1.0], GREEN), slab([3.0, 4.0], GREEN), slab([1.0, 3.0], RED)]);
    let files = vec![
        ("wall.glb", Sketch::new(&[slab([0.0, 4.0], GREEN)]).glb()),
        ("wall \"door\".glb", doorway.with(|json| json["nodes"][2]["name"] = "Door".into()).glb()),
        ("floor.glb", Sketch::new(&[([0.0; 3], [4.0, 0.3, 4.0], GREEN)]).glb()),
    ];
    let (world, _) = guessed(files, "area a room --rect 0,0 2,2\npath b corridor 1,0 1,-3");
    assert_eq!(world.cell_size(), [4.0, 3.0, 4.0]);
    for (slot, x, bounds) in [
        (Slot::WallZ, 0, [[-0.5, 0.0, -0.55], [0.5, 1.0, -0.45]]),
        (Slot::WallZ, 1, [[-0.5, 0.0, -0.55], [0.5, 1.0, -0.45]]),
        (Slot::Floor, 0, [[-0.5, 0.0, -0.5], [0.5, 0.1, 0.5]]),
    ] {
        let tile = world.composed(slot, [x, 0, 0]).unwrap().unwrap();
        let model = world.model(tile);
        assert_eq!(model.bounds().unwrap().map(|corner| corner.map(|v| (v * 100.0).round() / 100.0)), bounds);
        assert_eq!(model.triangles().count(), if x == 1 { 24 } else { 12 });
    }
}
