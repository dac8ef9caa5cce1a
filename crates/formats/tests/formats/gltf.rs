use crate::models::{BLUE, GREEN, RED, Sketch, blue_sheet};
use serde_json::{Value, json};
use std::io;
use std::sync::{Arc, Mutex};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::stream::asset::{AssetPath, AssetSource, Embedded};
use tilecraft::stream::{Budget, Workers};
use tilecraft::{Model, Settings, Tileset, World};
use tilecraft_formats::gltf::{self, GltfError};
use tilecraft_formats::{asset_decoder, image};

fn path(text: &str) -> AssetPath {
    AssetPath::new(text).unwrap()
}

pub(crate) fn source(files: impl IntoIterator<Item = (&'static str, Vec<u8>)>) -> Embedded {
    files.into_iter().fold(Embedded::new(), |source, (name, bytes)| source.with(path(name), bytes))
}

pub(crate) fn read(bytes: Vec<u8>) -> Result<Model, GltfError> {
    gltf::read(&path("m.glb"), bytes.into(), &source([("art/blue sheet.png", blue_sheet())]))
}

/// Positive if the triangles face outwards.
pub(crate) fn volume(model: &Model) -> f32 {
    let cone = |[a, b, c]: [[f32; 3]; 3]| {
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f32>()
    };
    (model.triangles().map(cone).sum::<f32>() / 6.0 * 1e3).round() / 1e3
}

pub(crate) fn world_with(toml: &str, files: impl AssetSource + 'static) -> World {
    let tileset = Tileset::from_toml(toml).unwrap().with_assets(files);
    World::with_settings(
        Settings::default().with_tileset("set.toml").with_cell_size(tileset.cell_size()),
        tileset,
    )
    .unwrap()
}

fn brick(material: usize) -> Sketch {
    Sketch::new(&[([0.0; 3], [1.0, 2.0, 3.0], material)])
}

#[test]
fn nodes_are_applied_and_a_mirrored_one_still_faces_outwards() {
    let model = read(
        brick(RED)
            .with(|json| {
                json["nodes"][0]["scale"] = json!([-2, 1, 1]);
                json["nodes"][1]["translation"] = json!([0, 10, 0]);
            })
            .glb(),
    )
    .unwrap();
    assert_eq!((model.bounds(), volume(&model)), (Some([[-2.0, 10.0, 0.0], [0.0, 12.0, 3.0]]), 12.0));
    // The first face was the one at x = 0 that looks towards -X.
    assert_eq!(
        (model.parts[0].normals[0], model.parts[0].material.colour),
        ([1.0, 0.0, 0.0], [255, 0, 0, 255])
    );
}

#[test]
fn a_text_file_reads_as_its_binary_twin_does() {
    let sketch = brick(BLUE).with(|json| json["buffers"][0]["uri"] = "../data/m.bin".into());
    let text = format!("\u{FEFF}{:#}", sketch.json).replace('\n', "\r\n");
    let files = source([("data/m.bin", sketch.buffer), ("models/art/blue sheet.png", blue_sheet())]);
    let model = gltf::read(&path("models/m.gltf"), text.into(), &files).unwrap();
    assert_eq!(model, read(brick(BLUE).glb()).unwrap());
    assert_eq!(model.parts[0].material.texture.as_ref().unwrap().pixels()[0], [0, 0, 255, 255]);
}

#[test]
fn whole_numbers_may_have_a_point() {
    let pointed = brick(RED).with(|json| {
        (json["accessors"][1]["count"], json["nodes"][0]["mesh"]) = (8.0.into(), 0.0.into());
        (json["nodes"][0]["name"], json["nodes"][0]["scale"]) = ("\"1.0\"".into(), json!([1.05, 1, 1]));
    });
    let model = read(pointed.glb()).unwrap();
    assert_eq!((model.nodes[1].name.as_str(), volume(&model)), ("\"1.0\"", 6.3));
}

#[test]
fn strips_sparse_and_quantised_accessors_and_texture_transforms_are_read() {
    // The bytes are 0, 255, 0, 0 and then the index 1: a first pair (0, 1), which replaces vertex 1's.
    let model = read(brick(BLUE).with(|json| {
        json["buffers"] = json!([{}, { "uri": "data:application/octet-stream;base64,AP8AAAE=" }]);
        json["bufferViews"] = json!([json["bufferViews"][0], { "buffer": 1, "byteLength": 5 }]);
        let sparse = json!({ "count": 1, "values": { "bufferView": 1 }, "indices": { "bufferView": 1, "byteOffset": 4, "componentType": 5121 } });
        json["accessors"][0] = json!({ "componentType": 5121, "normalized": true, "count": 8, "type": "VEC2", "sparse": sparse });
        json["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 1, "TEXCOORD_0": 0 }, "mode": 5, "material": BLUE });
        json["materials"][BLUE]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
            json!({ "KHR_texture_transform": { "offset": [0.25, 0], "scale": [1, 0.5] } });
    }).glb()).unwrap();
    let part = &model.parts[0];
    assert_eq!((part.indices.len(), part.normals[0]), (18, part.normals[3]));
    assert_eq!(part.uvs[..3], [[0.25, 0.0], [0.25, 0.5], [0.25, 0.0]]);
}

#[test]
fn a_bad_model_is_refused_with_its_cause() {
    let chain = |json: &mut Value| {
        json["nodes"] = (0..100_000).map(|i| json!({ "children": [i + 1] })).collect();
        json["scenes"][0]["nodes"] = json!([0]);
    };
    let bomb = |json: &mut Value| {
        json["accessors"][1] = json!({ "componentType": 5126, "count": 1_000_000, "type": "VEC3" });
        json["nodes"] = vec![json!({ "mesh": 0 }); 1000].into();
        json["scenes"] = json!([]);
    };
    type Change<'a> = &'a dyn Fn(&mut Value);
    let cases: [(Change<'_>, &str); 13] = [
        (&|json| json["nodes"][0]["children"] = json!([1]), "node 1 is its own ancestor"),
        (&chain, "more than 256 levels"),
        (&bomb, "more than 4194304 vertices"),
        (&|json| json["accessors"][0]["count"] = u64::MAX.into(), "more than 4194304"),
        (&|json| json["accessors"][1]["count"] = 9.into(), "accessor 1 reaches past the end"),
        (&|json| json["accessors"][1]["count"] = 7.into(), "mesh 0 refers to a vertex"),
        (&|json| json["bufferViews"][0]["byteOffset"] = u64::MAX.into(), "buffer view 0 reaches past"),
        (&|json| json["nodes"][0]["mesh"] = 5.into(), "mesh 5 is referred to"),
        (&|json| json["nodes"][0]["scale"] = json!([1e300, 1, 1]), "absurdly far"),
        (&|json| json["images"][0]["uri"] = "..%2Fsecret.png".into(), "leaves the folder"),
        (&|json| json["images"][0]["uri"] = "gone.png".into(), "image 0 is gone.png, which cannot be read"),
        (
            &|json| json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
        (&|json| *json = json!({ "asset": { "version": "1.0" }, "nodes": {} }), "not a glTF 2.0"),
    ];
    for (change, words) in cases {
        let error = read(brick(BLUE).with(change).glb()).map(drop).expect_err(words).to_string();
        assert!(error.contains(words), "{error}");
    }
    let nested = format!(r#"{{"asset":{{"version":"2.0"}},"extras":{}"#, "[".repeat(1_000_000));
    assert!(read(nested.into_bytes()).unwrap_err().to_string().contains("not valid glTF"));
    let whole = brick(RED).glb();
    for length in 4..whole.len() {
        assert!(read(whole[..length].to_vec()).unwrap_err().to_string().contains("cut short"));
    }
}

#[test]
fn an_image_that_is_cut_short_or_claims_too_much_is_refused() {
    let sized = |side: u32| {
        let mut bytes = Vec::new();
        drop(png::Encoder::new(&mut bytes, side, side).write_header());
        image::decode(&bytes).unwrap_err().to_string()
    };
    assert!(sized(100_000).contains("100000 by 100000 pixels") && sized(8000).contains("too short"));
    let whole = blue_sheet();
    assert!((0..whole.len() - 20).all(|length| image::decode(&whole[..length]).is_err()));
    let jpeg = b"\xFF\xD8\xFF\xC0\0\x0B\x08\xFF\xFF\xFF\xFF\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\x3F\0";
    assert!(image::decode(jpeg).unwrap_err().to_string().contains("65535 by 65535"));
}

#[test]
fn a_jpeg_is_read_whole_or_not_at_all() {
    for (file, colour) in
        [(&include_bytes!("red.jpg")[..], [200, 40, 40]), (include_bytes!("grey.jpg"), [128; 3])]
    {
        let found = image::decode(file).unwrap().mean_colour();
        assert!((0..3).all(|i| found[i].abs_diff(colour[i]) < 3), "{found:?}");
        assert!((0..file.len()).all(|length| image::decode(&file[..length]).is_err()));
        // A phone's thumbnail has an end of its own, and its video may hold any bytes.
        let rich = [&file[..2], b"\xFF\xE2\0\x06\xFF\xDA\xFF\xD9", &file[2..]].concat();
        assert!(image::decode(&rich[..rich.len() - 3]).is_err());
        assert_eq!(image::decode(&[&rich[..], b"\0 video \xFF\xDA"].concat()), image::decode(file));
        let changed = (2..file.len()).map(|at| [&file[..at], &[file[at] ^ 0x15], &file[at + 1..]].concat());
        assert!(changed.filter(|bytes| image::decode(bytes).is_err()).count() > 20);
    }
}

#[test]
fn no_change_to_a_model_makes_the_reader_panic() {
    let (whole, mut outcomes) = (brick(BLUE).glb(), [0; 2]);
    for seed in 1..4000u64 {
        let (mut changed, bits) = (whole.clone(), seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        // Changing digits keeps the JSON whole, and so reaches what lies behind the parser.
        let places =
            (0..whole.len()).filter(|&at| seed % 4 == 0 || whole[at].is_ascii_digit()).collect::<Vec<_>>();
        for shift in [16, 40] {
            let at = places[(bits >> shift) as usize % places.len()];
            changed[at] = if seed % 4 == 0 { bits as u8 } else { b'0' + (bits >> (shift - 8)) as u8 % 10 };
        }
        let model = read(changed);
        assert!(
            model
                .iter()
                .flat_map(Model::triangles)
                .all(|corners| corners.as_flattened().iter().all(|v| v.is_finite()))
        );
        outcomes[usize::from(model.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 200), "{outcomes:?}");
}

/// Lists every read.
#[derive(Debug)]
struct Watched(Embedded, Mutex<Vec<String>>);

impl AssetSource for Watched {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.1.lock().unwrap().push(path.to_string());
        self.0.read(path)
    }
}

const SET: &str = r#"
    cell_size = 2
    kinds.a = { models = ["a.glb", { file = "a.glb", turn = 1, scale = [-1, 1, 1] }], offset = [0, 1, 0] }
    kinds.b = { model = "b.glb", hide = ["box.1"] }
    kinds.tile = { texture = { file = "art/blue sheet.png", rect = [0, 0, 1, 2] } }
"#;

fn files() -> Embedded {
    let two = Sketch::new(&[([0.0; 3], [2.0; 3], BLUE), ([0.0; 3], [9.0; 3], GREEN)]);
    source([
        ("a.glb", brick(BLUE).glb()),
        ("b.glb", two.glb()),
        ("art/blue sheet.png", blue_sheet()),
        ("unused.glb", vec![]),
    ])
}

#[track_caller]
fn assert_loaded(world: &World) {
    let model = |name, appearance| world.model(world.tile(name).unwrap().with_appearance(appearance));
    assert_eq!(model("a", 0).bounds(), Some([[0.0, 1.0, 0.0], [0.5, 2.0, 1.5]]));
    assert_eq!(
        (model("a", 1).bounds(), volume(&model("a", 1))),
        (Some([[0.0, 1.0, 0.0], [1.5, 2.0, 0.5]]), 0.75)
    );
    assert_eq!(volume(&model("b", 0)), 1.0);
    assert_eq!(model("tile", 0).parts[0].material.texture.as_ref().map(|own| own.pixels().len()), Some(2));
}

#[test]
fn assets_load_in_the_background_and_each_is_read_once() {
    let (files, jobs) = (Arc::new(Watched(files(), Mutex::default())), Arc::new(Mutex::new(Vec::new())));
    let (mut world, queue) = (world_with(SET, files.clone()), jobs.clone());
    world.preload_assets(Workers::new(move |job| queue.lock().unwrap().push(job)), asset_decoder());
    assert!(world.update_assets(Budget::UNLIMITED).is_empty() && files.1.lock().unwrap().is_empty());
    jobs.lock().unwrap().drain(..).for_each(|job| job());
    assert!(world.update_assets(Budget::UNLIMITED).len() == 3 && world.asset_progress().is_done());
    assert_loaded(&world);
    assert_eq!(*files.1.lock().unwrap(), ["a.glb", "art/blue sheet.png", "b.glb"]);
    let pixels = |name| {
        world.model(world.tile(name).unwrap()).parts[0].material.texture.as_ref().unwrap().pixels().as_ptr()
    };
    assert_eq!(pixels("a"), pixels("b"));
}

#[test]
fn a_file_that_fails_is_reported_and_shows_the_fallback() {
    let fallback = World::new().model(World::new().tile("fallback").unwrap());
    for (look, words) in [
        ("model = 'gone.glb'", "gone.glb: there is no such file"),
        ("model = 'a.glb', scale = 1e6", "would reach 3000000 cells"),
        ("model = 'unused.glb'", "not a glTF"),
        ("model = 'art/blue sheet.png'", "used as a model"),
        ("model = 'b.glb', hide = ['box1']", "did you mean `box.1`?"),
    ] {
        let mut world = world_with(&format!("kinds.k = {{ {look} }}"), files());
        let errors = world.load_assets_blocking(asset_decoder());
        assert!(errors.len() == 1 && errors[0].to_string().contains(words), "{errors:?}");
        assert_eq!(world.model(world.tile("k").unwrap()), fallback);
        assert!(
            world
                .save_pack_to(MemoryStorage::new(), asset_decoder())
                .unwrap_err()
                .to_string()
                .contains(words)
        );
    }
    let mut world =
        world_with("kinds.k.texture = { file = 'art/blue sheet.png', rect = [1, 1, 2, 2] }", files());
    assert!(world.load_assets_blocking(asset_decoder())[0].problem.contains("2 by 2 pixels"));
    assert_eq!(world.kinds().materials()[0].colour, [255, 0, 255, 255]);
}

#[test]
fn a_pack_opens_with_no_other_file_and_packs_again() {
    let mut world = world_with(SET, files());
    for _ in 0..2 {
        let storage = MemoryStorage::new();
        world.save_pack_to(storage.clone(), asset_decoder()).unwrap();
        let reader = FileReader::open(Bytes::from(storage.to_vec())).unwrap();
        assert!(!reader.blob_names().unwrap().concat().contains("unused"));
        world = World::from_reader(reader, |path| panic!("asked for {path}")).unwrap();
        assert_eq!(world.load_assets_blocking(asset_decoder()), []);
        assert_loaded(&world);
    }
}
