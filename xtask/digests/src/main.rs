//! Writes, meshes and encodes some scenes, and prints a digest of each result. Every processor must print the same.

use tilecraft_codec::chunk::{self, Mode};
use tilecraft_cubegroup::{Instructions, MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};
use tilecraft_grid::*;

fn print(line: &str) {
    cfg_select! {
        target_arch = "wasm32" => {
            #[expect(unsafe_code, reason = "an import can be declared in no other way; it only reads the text")]
            #[link(wasm_import_module = "host")]
            unsafe extern "C" {
                safe fn print(text: *const u8, len: usize);
            }
            print(line.as_ptr(), line.len());
        }
        _ => println!("{line}"),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Digest(u64);

impl Digest {
    fn add<T: Into<u64>>(&mut self, numbers: impl IntoIterator<Item = T>) {
        for number in numbers {
            self.0 =
                (self.0.rotate_left(23) ^ number.into()).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1);
        }
    }
}

/// Kinds for each of the mesher's routes, by the name of the scene that they make.
fn palettes(kinds: &mut KindTable) -> [(&'static str, Vec<Tile>); 5] {
    for i in 0..400u32 {
        let opacity = if i < 2 { 99 } else { 255 };
        kinds.set_material(Material::new(i.to_string(), [i as u8, 0, 0, opacity])).expect("few materials");
    }
    let mut tiles = |looks: Vec<Look>| {
        let mut add =
            |look| kinds.add(Kind::new(format!("kind{}", kinds.iter().count()), look)).expect("a new name");
        Vec::from_iter(looks.into_iter().map(|look| Tile::new(add(look))))
    };
    let solid = |material| Look::Cube(Cube::solid(MaterialId(material)));
    let cube =
        |materials: [u32; 6], corners| Look::Cube(Cube { materials: materials.map(MaterialId), corners });
    let ramp = Corners::new(Corners::PLAIN.to_array().map(|[x, y, z]| [x, y.min(z), z])).expect("a ramp");
    [
        ("plain", tiles((2..7).map(solid).collect())),
        ("many", tiles((2..400).map(solid).collect())),
        ("shared", tiles(vec![solid(2), solid(3), cube([2, 3, 4, 2, 3, 4], Corners::PLAIN)])),
        ("special", tiles(vec![solid(2), solid(0), solid(1), cube([3; 6], ramp)])),
        ("smooth", tiles((2..5).map(|material| Look::Smooth(MaterialId(material))).collect())),
    ]
}

/// Boxes and noise over the borders of four chunks.
fn scene(tiles: &[Tile], kinds: &KindTable) -> Map<Tile> {
    let (mut map, mut random) = (Map::default(), Digest(tiles.len() as u64));
    let mut below = |bound: usize| {
        random.add([1u8]);
        (random.0 >> 40) as usize % bound
    };
    let mut cell = || {
        let (pos, tile) =
            ([below(44) as i32 - 4, below(32) as i32, below(44) as i32 - 42], tiles[below(tiles.len())]);
        (pos, if kinds.is_smooth(tile) { tile.with_fill(Fill::new(1 + below(15) as u8)) } else { tile })
    };
    for i in 0..24 {
        let ((from, tile), (to, _)) = (cell(), cell());
        if i % 3 == 2 {
            map.erase(CellBox::new(from, to));
        } else {
            map.fill(CellBox::new(from, to), tile).expect("a small box");
        }
    }
    map.set_many(&Vec::from_iter((0..1000).map(|_| cell())));
    map
}

fn keys(map: &Map<Tile>) -> Vec<ChunkKey> {
    let mut keys = Vec::from_iter(map.chunks().map(|(key, _)| key));
    keys.sort_unstable();
    keys
}

fn cells(map: &Map<Tile>) -> Digest {
    let (mut digest, mut cursor) = (Digest(map.len()), map.cursor());
    for pos in map.bounds().iter().flat_map(|bounds| bounds.iter()) {
        digest.add([cursor.get(pos).map_or(0, |tile| tile.to_bits())]);
    }
    digest
}

fn meshes(map: &Map<Tile>, kinds: &KindTable, options: MeshOptions, instructions: Instructions) -> Digest {
    let (mut mesher, mut quads, mut triangles) =
        (Mesher::with_instructions(instructions), Quads::new(), Triangles::new());
    let mut digest = Digest::default();
    for key in keys(map) {
        mesher.mesh_chunk(&Neighbourhood::of_map(map, key), kinds, options, &mut quads);
        for pass in Pass::ALL {
            digest.add(quads.packed(pass).iter().map(|quad| quad.to_bits()));
            digest.add(quads.shaped(pass).iter().flat_map(|face| face.corners).flatten());
            quads.smooth(pass).triangulate(kinds.materials(), &mut triangles);
            digest.add(triangles.positions.iter().chain(&triangles.normals).flatten().map(|v| v.to_bits()));
            digest.add(triangles.indices.iter().copied());
        }
    }
    digest
}

fn encoded(map: &Map<Tile>, mode: Mode) -> Digest {
    let mut digest = Digest::default();
    for (key, bytes) in chunk::encode_map(map, mode).expect("tiles encode") {
        digest.add(bytes.iter().copied());
        let decoded: PackedChunk<Tile> =
            chunk::decode(bytes, map.chunk_size()).expect("what was encoded decodes");
        assert!(map.chunk(key).is_some_and(|chunk| **chunk == decoded), "chunk {key} decodes to other cells");
    }
    digest
}

fn main() {
    #[cfg(target_arch = "wasm32")]
    std::panic::set_hook(Box::new(|panic| print(&panic.to_string())));
    let mut kinds = KindTable::new();
    for (name, tiles) in palettes(&mut kinds) {
        let map = scene(&tiles, &kinds);
        let report = |what: &str, Digest(digest)| print(&format!("{name} {what} {digest:016x}"));
        report("cells", cells(&map));
        report("fast", encoded(&map, Mode::Fast));
        report("small", encoded(&map, Mode::Small));
        for (what, options) in [
            ("greedy", MeshOptions::GREEDY),
            ("culled", MeshOptions::CULLED),
            ("shaded", MeshOptions::GREEDY.with_ambient_occlusion(true)),
            ("coarse", MeshOptions::GREEDY.with_level(1)),
        ] {
            let safe = meshes(&map, &kinds, options, Instructions::SAFE);
            assert_eq!(meshes(&map, &kinds, options, Instructions::best()), safe, "{name} {what}");
            report(what, safe);
        }
    }
}
