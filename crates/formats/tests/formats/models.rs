//! glTF files made of boxes, and a kit of them. The command line's tests use these too.

use serde_json::{Value, json};
use tilecraft::Orientation;
use tilecraft::grid::Texture;

/// A box: its low corner, its high corner and its material.
pub(crate) type Solid = ([f32; 3], [f32; 3], usize);

pub(crate) const GREEN: usize = 0;
pub(crate) const RED: usize = 1;
/// Takes its colour from `art/blue sheet.png`.
pub(crate) const BLUE: usize = 2;

/// A file's JSON and its buffer, to be changed before they are put together.
pub(crate) struct Sketch {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Sketch {
    /// A node `box.N` for each solid, all under the node `all`, which comes last. It has no normals.
    pub(crate) fn new(solids: &[Solid]) -> Self {
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6u16]];
        let corners = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
        let mut buffer: Vec<u8> = corners.flat_map(u16::to_le_bytes).collect();
        let mut accessors =
            vec![json!({ "bufferView": 0, "componentType": 5123, "count": 36, "type": "SCALAR" })];
        let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
        for (i, (low, high, material)) in solids.iter().enumerate() {
            accessors.push(json!({ "bufferView": 0, "byteOffset": buffer.len(), "componentType": 5126, "count": 8, "type": "VEC3" }));
            let corner = |bits: usize| {
                [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] })
            };
            buffer.extend((0..8).flat_map(corner).flat_map(f32::to_le_bytes));
            meshes.push(json!({ "primitives": [{ "attributes": { "POSITION": i + 1 }, "indices": 0, "material": material }] }));
            nodes.push(json!({ "name": format!("box.{i}"), "mesh": i }));
        }
        nodes.push(json!({ "name": "all", "children": Vec::from_iter(0..solids.len()) }));
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [solids.len()] }],
            "nodes": nodes,
            "meshes": meshes,
            "accessors": accessors,
            "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
            "buffers": [{ "byteLength": buffer.len() }],
            "materials": [
                { "name": "green", "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1] } },
                { "name": "red", "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } },
                { "name": "blue", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } },
            ],
            "textures": [{ "source": 0 }],
            "images": [{ "uri": "art/blue%20sheet.png" }],
        });
        Self { json, buffer }
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Value)) -> Self {
        change(&mut self.json);
        self
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let head = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [head.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }
}

pub(crate) fn blue_sheet() -> Vec<u8> {
    tilecraft_formats::image::encode_png(&Texture::new(2, 2, vec![[0, 0, 255, 255]; 4]).unwrap())
}

/// A tile 2 units wide with a channel sunk into it. `open` has a bit each for +Z, +X, -Z and -X.
fn channel(open: u8, turn: i32, floor: usize) -> Vec<u8> {
    let span = |i: i32| [[-1.0, -0.4], [-0.4, 0.4], [0.4, 1.0]][(i + 1) as usize];
    let sides =
        [[0, 0, 1], [1, 0, 0], [0, 0, -1], [-1, 0, 0]].map(|side| Orientation::turn_y(turn).apply(side));
    let solid = |[x, _, z]: [i32; 3]| {
        let is_way = [x, z] == [0, 0] || (0..4).any(|i| open >> i & 1 != 0 && sides[i] == [x, 0, z]);
        let (top, material) = if is_way { (0.1, floor) } else { (0.2, GREEN) };
        ([span(x)[0], 0.0, span(z)[0]], [span(x)[1], top, span(z)[1]], material)
    };
    Sketch::new(&(0..9).map(|i| solid([i % 3 - 1, 0, i / 3 - 1])).collect::<Vec<_>>()).glb()
}

/// Red roads, a blue river, ground and a tree, with every piece turned `turn` quarters from how a style wants it.
pub(crate) fn kit(turn: i32) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("art/blue sheet.png", blue_sheet()),
        ("grass.glb", Sketch::new(&[([-1.0, 0.0, -1.0], [1.0, 0.2, 1.0], GREEN)]).glb()),
        ("river-straight.glb", channel(0b0101, turn, BLUE)),
        ("Road End.GLB", channel(0b0001, turn, RED)),
        ("roadBend.glb", channel(0b0011, turn, RED)),
        ("road_crossroad.glb", channel(0b1111, turn, RED)),
        // Some kits call their tee this.
        ("road_intersection.glb", channel(0b1011, turn, RED)),
        ("road_straight.gltf.glb", channel(0b0101, turn, RED)),
        ("tree.glb", Sketch::new(&[([-0.3, 0.0, -0.3], [0.3, 2.0, 0.3], GREEN)]).glb()),
    ]
}
