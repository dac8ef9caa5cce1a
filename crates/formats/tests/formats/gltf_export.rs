use crate::gltf::{read, source, volume, world_with};
use crate::models::{BLUE, RED, Sketch, blue_sheet};
use serde_json::{Value, json};
use std::io::Cursor;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::morsels::Object;
use tilecraft::placed::Transform;
use tilecraft::{CellBox, Loose, Model, Orientation, Slot, Tileset, Transaction, World, script};
use tilecraft_formats::asset_decoder;
use tilecraft_formats::gltf::{ExportOptions, Layout, write_blocking};

const SET: &str = r##"
    cell_size = [2, 1, 4]
    kinds.'odd "one"' = { model = "odd.glb", collision = "mesh", properties = { hot = true } }
    kinds.rock.colour = "#336699"
    kinds.sign.texture = "art/blue sheet.png"
    kinds.slope = { invisible = true, collision = "ramp" }
    kinds.pile.block = { size = [2, 1, 2], fill = "rock" }
    objects.spawn.properties = { team = 1, label = "" }
"##;

fn world(script: &str) -> World {
    // In cells, the first is a quarter of the cell on its +X +Z side, and half as tall.
    let odd = Sketch::new(&[([0.0; 3], [1.0, 0.5, 2.0], RED), ([0.0, 0.5, 0.0], [0.5, 0.75, 0.5], BLUE)]);
    let mut world = world_with(SET, source([("odd.glb", odd.glb()), ("art/blue sheet.png", blue_sheet())]));
    assert_eq!(world.load_assets_blocking(asset_decoder()), []);
    script::run_blocking(&mut world, script).unwrap();
    world
}

/// The file's JSON, and its scene as the reader sees it, unless that is empty.
fn export(world: &mut World, change: impl FnOnce(&mut ExportOptions)) -> (Value, Model) {
    let (mut options, mut bytes) = (ExportOptions::default(), Vec::new());
    change(&mut options);
    let report =
        write_blocking(world, &options, || Ok(Cursor::new(Vec::new())), &mut bytes, |_, _| {}).unwrap();
    assert_eq!(report.bytes, bytes.len() as u64);
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), read(bytes).unwrap_or_default())
}

/// Each triangle's corners in thousandths, in no order that depends on the layout.
fn sorted(triangles: impl Iterator<Item = [[f32; 3]; 3]>) -> Vec<[[i32; 3]; 3]> {
    let mut all = Vec::from_iter(
        triangles.map(|corners| corners.map(|corner| corner.map(|v| (v * 1e3).round() as i32))),
    );
    all.iter_mut().for_each(|corners| corners.sort_unstable());
    all.sort_unstable();
    all
}

#[test]
fn every_layout_puts_every_orientation_where_the_world_has_it_and_facing_outwards() {
    let mut world = world("");
    let (odd, mut expected) = (world.tile("odd \"one\"").unwrap(), Vec::new());
    for (turn, z) in Orientation::all().zip(-20..) {
        let tile = odd.with_orientation(turn);
        world.apply(&Transaction::new().fill(Slot::Prop, CellBox::single([-1, 0, z]), tile)).unwrap();
        let place = |[x, y, own_z]: [f32; 3]| {
            let [x, y, own_z] = turn.apply([x, y - 0.5, own_z]);
            [(x - 0.5) * 2.0, y + 0.5, (own_z + z as f32 + 0.5) * 4.0]
        };
        expected.extend(world.model(odd).triangles().map(|corners| corners.map(place)));
    }
    for (layout, meshes) in [(Layout::Nodes, 2), (Layout::Instanced, 2), (Layout::Merged, 2)] {
        let (json, model) = export(&mut world, |options| options.layout = layout);
        assert_eq!(sorted(model.triangles()), sorted(expected.iter().copied()), "{layout:?}");
        assert!((volume(&model) - 48.0 * 1.0625).abs() < 0.05, "{layout:?}: {}", volume(&model));
        assert_eq!(json["meshes"].as_array().unwrap().len(), meshes);
        assert_eq!(json["images"].as_array().unwrap().len(), 1);
        assert_eq!(json["extensionsRequired"].is_array(), layout == Layout::Instanced);
        let scales =
            json["nodes"].as_array().unwrap().iter().filter_map(|node| node["scale"].as_array()).flatten();
        assert!(scales.into_iter().all(|factor| factor.as_f64() > Some(0.0)));
    }
}

#[test]
fn cubes_have_no_faces_between_chunks_and_a_region_is_closed() {
    let mut world = world("fill -1,0,-40 0,0,100 rock\nfill 0,5,0 2,5,0 sign\nfill 0,9,0 0,9,0 pile");
    let (_, model) = export(&mut world, |_| {});
    assert_eq!(volume(&model).round(), (2.0 * 141.0 + 3.0 + 1.0) * 8.0);
    let rock = model.parts.iter().filter(|part| part.material.name == "rock");
    let ends = rock
        .flat_map(|part| part.positions.iter().zip(&part.normals))
        .filter(|(at, normal)| at[1] < 2.0 && normal[2] != 0.0);
    assert!(ends.into_iter().all(|(at, _)| at[2] == -160.0 || at[2] == 404.0));
    assert!(model.parts.iter().any(|part| part.material.colour == [0x33, 0x66, 0x99, 255]));
    let sign = model.parts.iter().find(|part| part.material.texture.is_some()).unwrap();
    assert!(sign.uvs.iter().any(|uv| uv[0] == 3.0) && !sign.material.smooth);

    let (_, model) = export(&mut world, |options| options.area = CellBox::new([0, 0, 30], [9, 0, 33]));
    assert_eq!((model.bounds(), volume(&model)), (Some([[0.0, 0.0, 120.0], [2.0, 1.0, 136.0]]), 32.0));
    let (json, _) = export(&mut world, |options| options.area = CellBox::single([99; 3]));
    assert!(json["buffers"].is_null() && json["nodes"].as_array().unwrap().len() == 1);
}

#[test]
fn a_world_far_from_the_origin_stays_exact() {
    let scene = |x: i32| format!("fill {x},0,0 {},0,0 rock\nfill {0},1,0 {0},1,0 pile", x + 33);
    let (_, near) = export(&mut world(&scene(0)), |_| {});
    let mut far = world(&scene(2_000_000_000));
    let (json, _) = export(&mut far, |_| {});
    let (top, others) = json["nodes"].as_array().unwrap().split_last().unwrap();
    assert_eq!(top["translation"], json!([4e9, 0.0, 0.0]));
    assert!(others.iter().all(|node| node["translation"][0].as_f64().unwrap_or(0.0) <= 64.0));
    assert_eq!(export(&mut far, |options| options.origin = [2_000_000_000, 0, 0].into()).1.parts, near.parts);
}

#[test]
fn colliders_and_objects_become_nodes() {
    let mut world = world("fill 0,0,0 3,0,0 rock\nfill 0,0,9 0,0,9 'odd \"one\"'");
    let slope = world.tile("slope").unwrap().with_orientation(Orientation::turn_y(1));
    world.apply(&Transaction::new().fill(Slot::Body, CellBox::single([0, 3, 0]), slope)).unwrap();
    let mut edit = world.object_edit();
    edit.create_with(Transform::at([1.5, 2.0, -0.25]).on(Object::new("spawn"))).unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();

    let (json, model) = export(&mut world, |options| options.collision = true);
    let solid = |name: &str| {
        let mut solid = model.clone();
        solid.parts.retain(|part| model.nodes[part.node.unwrap()].name.starts_with(name));
        assert!(solid.parts.iter().all(|part| part.material.colour[3] == 0));
        solid
    };
    assert_eq!(
        (volume(&solid("terrain")), volume(&solid("wedge")), volume(&solid("mesh"))),
        (32.0, 4.0, 1.063)
    );
    assert!(json["nodes"].as_array().unwrap().iter().all(|node| node["scale"].is_null()));
    // Turned, the ramp rises towards +X.
    assert!(solid("wedge").parts[0].positions.iter().all(|at| at[1] < 3.01 || at[0] > 1.99));
    let spawn = json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "spawn").unwrap();
    assert_eq!(spawn["translation"], json!([3.0, 2.0, -1.0]));
    assert_eq!(spawn["extras"]["properties"], json!({ "team": 1, "label": "" }));
}

#[test]
fn the_terrain_is_one_skin_with_no_face_between_chunks_or_kinds_and_none_for_water() {
    let mut world = World::new();
    let scene = "fill -5,-3,-5 40,-1,4 stone\nfill -5,0,-5 40,1,4 grass\nfill 0,2,0 3,2,3 water\nfill 9,2,0 9,2,0 rock.small";
    script::run_blocking(&mut world, scene).unwrap();
    let (_, mut model) = export(&mut world, |options| options.collision = true);
    let nodes = model.nodes.clone();
    model.parts.retain(|part| nodes[part.node.unwrap()].name == "terrain-colonly");
    let area = |corners: [[f32; 3]; 3]| {
        let [a, b, c] = corners.map(glam::Vec3::from);
        (b - a).cross(c - a).length() / 2.0
    };
    assert_eq!(model.triangles().map(area).sum::<f32>(), 2.0 * (46.0 * 10.0 + 46.0 * 5.0 + 10.0 * 5.0));
}

#[test]
fn every_layout_has_loose_instances_where_the_world_has_them_with_their_colliders() {
    let set = Tileset::from_toml("kinds.slab = { colour = '#336699', slot = 'floor' }");
    let settings = tilecraft::Settings::default().with_cell_size([2.0, 1.0, 2.0]);
    let (mut world, mut expected) = (World::with_settings(settings, set.unwrap()).unwrap(), Vec::new());
    let slab = world.tile("slab").unwrap();
    for (turn, z) in Orientation::all().zip(-20..) {
        let loose = Loose::new(slab.with_orientation(turn))
            .with_offset([33, -5, 90])
            .with_turn(z as u8)
            .with_scale(128);
        world.apply(&world.adding_loose([-1, 0, z], loose).unwrap()).unwrap();
        let place = |[x, y, own_z]: [f32; 3]| {
            let [x, y, own_z] = loose.matrix().map(|[a, b, c, d]| a * x + b * y + c * own_z + d);
            [(x - 1.0) * 2.0, y, (own_z + z as f32) * 2.0]
        };
        expected.extend(world.model(slab).triangles().flatten().map(place));
    }
    let is_among = |point: &[f32; 3], all: &[[f32; 3]]| {
        all.iter().any(|own| (0..3).all(|i| (own[i] - point[i]).abs() < 1e-3))
    };
    for (layout, collision) in [(Layout::Nodes, false), (Layout::Instanced, false), (Layout::Merged, true)] {
        let (json, model) =
            export(&mut world, |options| (options.layout, options.collision) = (layout, collision));
        assert!(!collision || json["nodes"].as_array().unwrap().iter().all(|node| node["scale"].is_null()));
        let corners = Vec::from_iter(model.triangles().flatten());
        assert!(corners.iter().all(|own| is_among(own, &expected)), "{layout:?}");
        assert!(expected.iter().all(|own| is_among(own, &corners)), "{layout:?}");
        // The colliders fill the slabs exactly.
        let whole = 48.0 * 0.05 * 8.0 * 4.0 * if collision { 2.0 } else { 1.0 };
        assert!((volume(&model) - whole).abs() < 0.1, "{layout:?}: {}", volume(&model));
    }
}

#[test]
fn every_layout_has_smooth_ground_and_curves_where_rays_find_them() {
    let mut world = World::new();
    let scene = "fill -20,0,-20 20,2,20 grass.smooth\narea knoll hill --circle 0,0 12 --rise 2\npath main road.curved -17,-9 1,2 16,-7";
    script::run_blocking(&mut world, scene).unwrap();
    for layout in [Layout::Nodes, Layout::Instanced, Layout::Merged] {
        let (_, model) = export(&mut world, |options| options.layout = layout);
        let triangles = Vec::from_iter(model.triangles());
        for (x, z) in (0..60).map(|i| (i as f32 * 0.5 - 15.13, (i * 7 % 12) as f32 - 8.27)) {
            let above = |&[a, b, c]: &[[f32; 3]; 3]| {
                let area = |p: [f32; 3], q: [f32; 3]| (p[2] - z) * (q[0] - x) - (p[0] - x) * (q[2] - z);
                let shares = [area(b, c), area(c, a), area(a, b)];
                let y = (shares[0] * a[1] + shares[1] * b[1] + shares[2] * c[1]) / shares.iter().sum::<f32>();
                shares.iter().all(|own| *own >= 0.0).then_some(y)
            };
            let drawn = triangles.iter().filter_map(above).fold(f32::MIN, f32::max);
            let hit = world.raycast([x.into(), 50.0, z.into()], [0.0, -1.0, 0.0], 99.0).unwrap().unwrap();
            assert!(
                (hit.position[1] - f64::from(drawn)).abs() < 0.01,
                "{layout:?} at {x},{z}: {drawn}, {hit:?}"
            );
        }
    }
}

#[test]
fn a_lean_pack_has_the_models_that_its_world_can_come_to_show() {
    let names = ["placed", "pinned", "straight", "corner", "dropped", "idle", "spare"];
    let kinds = String::from_iter(names.map(|name| format!("kinds.{name}.model = '{name}.glb'\n")));
    let styles = "styles.lane = { type = 'path', straight = 'straight', corner = 'corner' }
        styles.weeds = { type = 'detail', kinds = 'idle' }";
    let model = Sketch::new(&[([0.0; 3], [0.5; 3], RED)]).glb();
    let files =
        ["placed.glb", "pinned.glb", "straight.glb", "corner.glb", "dropped.glb", "idle.glb", "spare.glb"];
    let mut world = world_with(
        &format!("extends = 'starter'\n{kinds}{styles}"),
        source(files.map(|name| (name, model.clone()))),
    );
    let scene = "fill 0,0,0 0,0,0 placed\npin 3,0,3 pinned\npath main lane 5,5 9,5\nobject loot item 1,0,1 kind=dropped";
    script::run_blocking(&mut world, scene).unwrap();
    let repacked = |world: &mut World| {
        let storage = MemoryStorage::new();
        world.save_lean_pack_to(storage.clone(), asset_decoder()).unwrap();
        let reader = FileReader::open(Bytes::from(storage.to_vec())).unwrap();
        let blobs = reader.blob_names().unwrap();
        let kept =
            Vec::from_iter(names.into_iter().filter(|name| blobs.contains(&format!("assets/{name}.glb"))));
        let mut world = World::from_reader(reader, |path| panic!("asked for {path}")).unwrap();
        assert_eq!(world.load_assets_blocking(asset_decoder()), []);
        (world, kept)
    };
    let (mut world, kept) = repacked(&mut world);
    assert_eq!(kept, names[..5]);
    assert_eq!(world.check_blocking().unwrap().errors, [""; 0]);
    script::run_blocking(&mut world, "remove main\nfill 1,0,0 1,0,0 spare").unwrap();
    let (mut world, kept) = repacked(&mut world);
    assert_eq!(kept, ["placed", "pinned", "dropped"]);
    assert_eq!(world.check_blocking().unwrap().errors, ["the model of `spare` was left out of this pack"]);
}
