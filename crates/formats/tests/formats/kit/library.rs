//! Files that hold many pieces, or colliders beside what is drawn.

use super::guessed;
use crate::gltf::{source, world_with};
use crate::models::{GREEN, RED, Sketch, Solid};
use serde_json::json;
use tilecraft::{Model, Tileset, World};
use tilecraft_formats::asset_decoder;

/// With a root node for each solid, which has a name and stands at some X.
fn scene(nodes: &[(&str, f32, Solid)]) -> Vec<u8> {
    let sketch = Sketch::new(&Vec::from_iter(nodes.iter().map(|node| node.2))).with(|json| {
        let node = |(i, (name, x, _)): (usize, &(&str, f32, _))| json!({ "name": name, "mesh": i, "translation": [x, 0, 0] });
        json["nodes"] = nodes.iter().enumerate().map(node).collect();
        json["scenes"][0]["nodes"] = (0..nodes.len()).collect();
    });
    sketch.glb()
}

fn slab([x, y, z]: [f32; 3]) -> Solid {
    ([-x, 0.0, -z], [x, y, z], RED)
}

fn corners(model: &Model) -> [[f32; 3]; 2] {
    model.bounds().unwrap().map(|corner| corner.map(|v| (v * 100.0).round() / 100.0))
}

/// Of what is drawn and of what collides.
fn boxes(world: &World, kind: &str) -> [[[f32; 3]; 2]; 2] {
    let tile = world.tile(kind).unwrap();
    [world.model(tile), world.collider_model(tile)].map(|model| corners(&model))
}

#[test]
fn each_root_node_of_a_whole_kit_is_a_piece_whether_they_are_spread_or_piled() {
    for step in [3.0, 0.0] {
        let file = scene(&[
            ("floor", 0.0, slab([1.0, 0.1, 1.0])),
            ("wall", step, slab([1.0, 2.0, 0.1])),
            ("wall-colonly", step, slab([1.0, 2.0, 0.2])),
            ("crate-col", step * 2.0, slab([0.4, 0.8, 0.4])),
        ]);
        let (world, notes) = guessed(vec![("all.glb", file)], "area a room --rect 0,0 1,1");
        assert!(notes.contains("each of its 3 root nodes is a piece"), "{notes}");
        assert_eq!(
            boxes(&world, "wall"),
            [[[-0.5, 0.0, -0.55], [0.5, 1.0, -0.45]], [[-0.5, 0.0, -0.6], [0.5, 1.0, -0.4]]]
        );
        assert_eq!(boxes(&world, "crate"), [[[-0.2, 0.0, -0.2], [0.2, 0.4, 0.2]]; 2]);
    }
}

#[test]
fn a_clump_among_other_models_stays_one_piece() {
    let stalk = ([-0.05, 0.0, -0.05], [0.05, 0.3, 0.05], GREEN);
    let clump = scene(&[("a", -0.3, stalk), ("b", 0.0, stalk), ("c", 0.3, stalk)]);
    let (world, _) =
        guessed(vec![("reeds.glb", clump), ("floor.glb", Sketch::new(&[slab([0.5, 0.1, 0.5])]).glb())], "");
    assert_eq!(world.model(world.tile("reeds").unwrap()).triangles().count(), 36);
}

#[test]
fn godots_suffixes_say_what_is_drawn_and_what_collides() {
    let [small, large] = [0.1, 0.4].map(|side| [[-side, 0.0, -side], [side; 3]]);
    for (name, drawn, solid) in [
        ("b-colonly", small, large),
        ("b_ConvColOnly.001", small, large),
        ("b-col", large, large),
        ("b-noimp", small, small),
        ("b-navmesh", small, small),
        ("protocolonly", large, large),
    ] {
        let file = scene(&[("a", 0.0, slab([0.1; 3])), (name, 0.0, slab([0.4; 3]))]);
        let mut world =
            world_with("kinds.k = { model = 'm.glb', collision = 'mesh' }", source([("m.glb", file)]));
        assert_eq!(world.load_assets_blocking(asset_decoder()), []);
        assert_eq!(boxes(&world, "k"), [drawn, solid], "{name}");
    }
}

#[test]
fn a_node_is_placed_by_its_own_origin_and_may_be_copied_and_boxed() {
    let file =
        scene(&[("arm", 7.0, ([-0.1, 0.0, 0.0], [0.1, 1.0, 0.5], RED)), ("other", 0.0, slab([3.0; 3]))]);
    let kinds = "kinds.l = { model = 'm.glb', node = 'arm', copies = [0, 1], collision = 'bounds' }";
    let mut world = world_with(kinds, source([("m.glb", file.clone())]));
    assert_eq!(world.load_assets_blocking(asset_decoder()), []);
    assert_eq!(boxes(&world, "l"), [[[-0.1, 0.0, -0.1], [0.5, 1.0, 0.5]]; 2]);
    assert_eq!(world.collider_model(world.tile("l").unwrap()).triangles().count(), 12);

    let mut world = world_with("kinds.l = { model = 'm.glb', node = 'arms' }", source([("m.glb", file)]));
    assert!(world.load_assets_blocking(asset_decoder())[0].to_string().contains("it has no node `arms`"));
    for (keys, problem) in [
        ("model = 'm.glb', copies = [1, 1]", "different turns"),
        ("colour = '#ffffff', collision = 'bounds'", "only a model"),
    ] {
        assert!(
            Tileset::from_toml(&format!("kinds.k = {{ {keys} }}")).unwrap_err().problem.contains(problem)
        );
    }
}
