//! A tileset with a glTF and textures, written by code.

use crate::game::{Game, fill, settings};
use bevy::prelude::*;
use serde_json::json;
use tilecraft::Tileset;

pub(crate) const GREEN: [u8; 4] = [20, 200, 60, 255];

const TILESET: &str = r##"
    extends = "starter"

    [kinds.moss]
    texture = "art/moss #1.png"

    [kinds.post]
    model = "lamp.gltf"
    hide = ["arm", "spare"]
    collision = "mesh"

    [kinds.lamp]
    models = ["lamp.gltf", { file = "lamp.gltf", hide = ["arm", "spare"] }]
    hide = ["spare"]
    properties = { scene = true }

    [kinds.lift]
    model = "lamp.gltf"
    moves = true
    properties = { scene = true }

    [kinds.gate]
    model = "lamp.gltf"
    moves = true

    [objects.spawn]
    properties = { team = 1, label = "", speed = 1.5, kind = "" }
"##;

fn png(pixel: [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 2);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixel.repeat(8)).unwrap();
    bytes
}

/// Three cubes of side 0.5: a post on the ground, an arm above it and towards +X with a light, and a spare.
/// There is a camera too, as modellers leave them.
fn lamp() -> (String, Vec<u8>) {
    let cube = Mesh::from(Cuboid::from_length(0.5));
    let mut bytes = Vec::new();
    for attribute in [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL, Mesh::ATTRIBUTE_UV_0] {
        bytes.extend(cube.attribute(attribute).unwrap().get_bytes());
    }
    bytes.extend(cube.indices().unwrap().iter().flat_map(|index| (index as u16).to_le_bytes()));
    let views = [(0, 288), (288, 288), (576, 192), (768, 72)];
    let file = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "name": "glow" }] } },
        "scene": 0,
        "scenes": [{ "nodes": [0, 3, 4] }],
        "nodes": [
            { "name": "post", "mesh": 0, "translation": [0, 0.25, 0], "children": [1] },
            { "name": "arm", "mesh": 0, "translation": [0.25, 0.5, 0], "children": [2] },
            { "name": "bulb", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "name": "spare", "mesh": 0, "translation": [0, 5, 0] },
            { "name": "camera", "camera": 0 },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }],
        "meshes": [{ "primitives": [
            { "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3, "material": 0 },
        ] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "normalTexture": { "index": 1 } }],
        "textures": [{ "source": 0 }, { "source": 1 }],
        "images": [{ "uri": "art/green%20paint.png" }, { "uri": "art/bumps.png" }],
        "buffers": [{ "uri": "lamp.bin", "byteLength": bytes.len() }],
        "bufferViews": views.map(|(start, length)| json!({ "buffer": 0, "byteOffset": start, "byteLength": length })),
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 24, "type": "VEC3",
              "min": [-0.25, -0.25, -0.25], "max": [0.25, 0.25, 0.25] },
            { "bufferView": 1, "componentType": 5126, "count": 24, "type": "VEC3" },
            { "bufferView": 2, "componentType": 5126, "count": 24, "type": "VEC2" },
            { "bufferView": 3, "componentType": 5123, "count": 36, "type": "SCALAR" },
        ],
    });
    (file.to_string(), bytes)
}

/// Writes the kit into `kit`, and gives a mossy world that is to be saved in a folder beside that.
pub(crate) fn world(game: &Game, cell_size: [f32; 3]) -> tilecraft::World {
    let (gltf, buffer) = lamp();
    for (file, bytes) in [
        ("set.toml", TILESET.into()),
        ("lamp.gltf", gltf.into()),
        ("lamp.bin", buffer),
        ("art/moss #1.png", png(GREEN)),
        ("art/green paint.png", png(GREEN)),
        ("art/bumps.png", png([128, 128, 255, 255])),
    ] {
        std::fs::write(game.path(&format!("kit/{file}")), bytes).unwrap();
    }
    let tileset = Tileset::open(game.path("kit/set.toml")).unwrap();
    let settings = settings().with_tileset("../kit/set.toml").with_cell_size(cell_size);
    let mut world = tilecraft::World::with_settings(settings, tileset).unwrap();
    fill(&mut world, [0, 0, 0], [7, 0, 7], "moss");
    world
}

/// Packs a world into `file`, and deletes the kit.
pub(crate) fn pack(game: &Game, mut world: tilecraft::World, file: &str) {
    let storage = tilecraft::codec::file::MemoryStorage::new();
    world.save_pack_to(storage.clone(), tilecraft_formats::asset_decoder()).unwrap();
    std::fs::write(game.path(file), storage.to_vec()).unwrap();
    std::fs::remove_dir_all(game.path("kit")).unwrap();
}
