//! What a glTF shows before anything moves: skins, morphs, hidden nodes, and what its materials mean.
#![cfg(feature = "gltf")]

use crate::gltf::{read, source, volume};
use crate::models::{GREEN, RED, Sketch};
use serde_json::{Value, json};
use tilecraft::stream::asset::AssetPath;
use tilecraft::{Alpha, Model};
use tilecraft_formats::gltf;

fn cube() -> Sketch {
    Sketch::new(&[([0.0; 3], [1.0; 3], RED)])
}

/// Adds an accessor, whose index is 2 for the first that is added to a cube.
fn add(sketch: &mut Sketch, shape: &str, component: u32, count: usize, bytes: impl IntoIterator<Item = u8>) {
    let accessor = json!({ "bufferView": 0, "byteOffset": sketch.buffer.len(), "componentType": component, "count": count, "type": shape });
    sketch.buffer.extend(bytes);
    sketch.json["accessors"].as_array_mut().unwrap().push(accessor);
    sketch.json["bufferViews"][0]["byteLength"] = sketch.buffer.len().into();
}

fn add_floats<const N: usize>(sketch: &mut Sketch, shape: &str, elements: &[[f32; N]]) {
    add(
        sketch,
        shape,
        5126,
        elements.len(),
        elements.as_flattened().iter().flat_map(|own| own.to_le_bytes()),
    );
}

/// A value for each corner of the cube, by whether it is at the top.
fn by_height<T: Copy>(low: T, high: T) -> [T; 8] {
    std::array::from_fn(|corner| if corner & 2 == 0 { low } else { high })
}

/// The cube's foot follows the joint `hip`, and its top lies half way between that and `head`, which is 4 above it.
fn skinned(change: impl FnOnce(&mut Value)) -> Result<Model, String> {
    let mut sketch = cube();
    add(&mut sketch, "VEC4", 5121, 8, [0, 1, 9, 9].repeat(8));
    add_floats(&mut sketch, "VEC4", &by_height([1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]));
    let bind = |x: f32| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, 0.0, 0.0, 1.0];
    add_floats(&mut sketch, "MAT4", &[bind(-1.0); 2]);
    let sketch = sketch.with(|json| {
        json["meshes"][0]["primitives"][0]["attributes"] =
            json!({ "POSITION": 1, "JOINTS_0": 2, "WEIGHTS_0": 3 });
        json["nodes"] = json!([
            { "mesh": 0, "skin": 0, "translation": [100, 0, 0] },
            { "name": "hip", "scale": [2, 1, 1], "children": [2] },
            { "name": "head", "translation": [0, 4, 0] },
        ]);
        json["scenes"][0]["nodes"] = json!([0, 1]);
        json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": 4 }]);
    });
    read(sketch.with(change).glb()).map_err(|error| error.to_string())
}

#[test]
fn a_skinned_mesh_stands_where_its_joints_put_it() {
    let model = skinned(|_| {}).unwrap();
    assert_eq!((model.bounds(), volume(&model)), (Some([[-2.0, 0.0, 0.0], [0.0, 3.0, 1.0]]), 6.0));
    assert_eq!(skinned(|json| json["scenes"][0]["nodes"] = json!([0])).unwrap().bounds(), model.bounds());
    let unbound = skinned(|json| json["skins"][0]["inverseBindMatrices"] = Value::Null).unwrap();
    assert_eq!(unbound.bounds(), Some([[0.0; 3], [2.0, 3.0, 1.0]]));
    let mirrored = skinned(|json| json["nodes"][1]["scale"] = json!([-2, 1, 1])).unwrap();
    assert_eq!((volume(&mirrored), mirrored.parts[0].normals[0]), (6.0, [1.0, 0.0, 0.0]));

    let error = |joints| skinned(|json| json["skins"][0]["joints"] = joints).unwrap_err();
    assert_eq!(error(json!([1])), "mesh 0 names a joint that its skin lacks");
    assert_eq!(error(json!([1, 2, 2])), "skin 0 does not have a matrix for each joint");
    assert!(error(json!([1, 7])).starts_with("node 7 is referred to"));
    let looped =
        skinned(|json| (json["scenes"][0]["nodes"], json["nodes"][2]["children"]) = (json!([0]), json!([1])));
    assert!(looped.unwrap_err().contains("levels of nested nodes"));
}

#[test]
fn morph_targets_count_by_the_weights_of_the_node_or_else_of_the_mesh() {
    let mut sketch = cube();
    add_floats(&mut sketch, "VEC3", &by_height([0.0; 3], [0.0, 4.0, 0.0]));
    let sketch = sketch.with(|json| {
        json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 2 }]);
        json["meshes"][0]["weights"] = json!([0.5]);
        json["nodes"] = json!([{ "mesh": 0, "scale": [1, 2, 1] }, { "mesh": 0, "weights": [0] }, { "mesh": 0, "weights": [1] }]);
        json["scenes"] = json!([]);
    });
    let top = |part: &tilecraft::Part| part.positions.iter().map(|own| own[1]).fold(0.0, f32::max);
    assert_eq!(Vec::from_iter(read(sketch.glb()).unwrap().parts.iter().map(top)), [6.0, 1.0, 5.0]);
}

#[test]
fn a_hidden_node_hides_all_that_hangs_from_it() {
    let visible = |own: bool| json!({ "KHR_node_visibility": { "visible": own } });
    let file = cube().with(|json| {
        json["extensionsRequired"] = json!(["KHR_node_visibility"]);
        json["nodes"] = json!([
            { "mesh": 0, "extensions": visible(true) },
            { "name": "spare", "mesh": 0, "translation": [5, 0, 0], "children": [2], "extensions": visible(false) },
            { "mesh": 0, "extensions": visible(true) },
            { "mesh": 0, "translation": [0, 9, 0], "scale": [0, 0, 0] },
        ]);
        json["scenes"] = json!([]);
    });
    let model = read(file.glb()).unwrap();
    assert_eq!((model.bounds(), model.nodes.len()), (Some([[0.0; 3], [1.0; 3]]), 4));
    let hidden = gltf::hidden_nodes(&AssetPath::new("m.glb").unwrap(), file.glb().into(), &source([]));
    assert_eq!(hidden.unwrap(), [(1, "spare".to_owned())]);
}

#[test]
fn glass_is_see_through_and_colours_with_no_alpha_are_opaque() {
    let file = Sketch::new(&[([0.0; 3], [1.0; 3], RED), ([0.0; 3], [1.0; 3], GREEN)]).with(|json| {
        json["materials"][RED]["extensions"] =
            json!({ "KHR_materials_transmission": { "transmissionFactor": 1 } });
        json["accessors"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "componentType": 5126, "count": 8, "type": "VEC3" }));
        json["meshes"][1]["primitives"][0]["attributes"]["COLOR_0"] = 3.into();
    });
    let parts = read(file.glb()).unwrap().parts;
    assert_eq!((parts[0].material.alpha, parts[0].material.colour), (Alpha::Blend, [255, 0, 0, 63]));
    assert_eq!((parts[1].material.alpha, parts[1].colours[0]), (Alpha::Opaque, [0, 0, 0, 255]));
}
