//! Each kind of look, mostly against the ray tracer.

use super::{SIDE, Shot, Stage, towards, with_shadows};
use crate::world;
use tilecraft::grid::Texture;
use tilecraft::morsels::{Object, PropertyDef, Value};
use tilecraft::placed::{self, Transform};
use tilecraft::stream::Viewer;
use tilecraft::stream::asset::{AssetPath, Embedded};
use tilecraft::{
    Alpha, Asset, CellBox, Model, ModelMaterial, Orientation, Settings, Slot, Tileset, Transaction, World,
};
use tilecraft_render::gpu::{Frame, LooseTile};
use tilecraft_render::{Picture, Scene};

/// The share of pixels that the two back ends plainly disagree on.
fn disagreement(stage: &mut Stage, frame: Frame) -> f64 {
    let [yaw, pitch] = frame.sun;
    let shot = stage.shoot(&with_shadows(frame));
    let mut scene = Scene::of_area_blocking(&mut stage.world, CellBox::EVERYWHERE, |_, _| {}).unwrap();
    let picture = Picture::new(SIDE, SIDE).unwrap().with_sun(yaw, pitch);
    let image = scene.draw(&stage.world, &shot.camera, &picture, |_, _| {});
    let differs = |(pixel, i): &(&[u8], u32)| {
        image.pixel(i % SIDE, i / SIDE).iter().zip(*pixel).any(|(traced, drawn)| traced.abs_diff(*drawn) > 40)
    };
    shot.pixels.chunks(4).zip(0..).filter(differs).count() as f64 / f64::from(SIDE * SIDE)
}

/// A tile in each of the 48 orientations, two cells apart.
fn every_way(world: &World, kind: &str) -> Vec<LooseTile> {
    let place = |(turn, i): (Orientation, i32)| {
        LooseTile::new(
            [i % 7 * 2, 1, i / 7 * 2],
            Slot::Body,
            world.tile(kind).unwrap().with_orientation(turn),
        )
    };
    Orientation::all().zip(0..).map(place).collect()
}

fn set(world: &mut World, tiles: impl Iterator<Item = LooseTile>) {
    world.apply(&tiles.fold(Transaction::new(), |all, own| all.set(own.slot, own.cell, own.tile))).unwrap();
}

const KIT: &str = r##"
    extends = "starter"
    kinds.flag.texture = "flag.png"
    kinds.banner.model = "banner.glb"
    [kinds.wedge]
    colour = "#d04030"
    top = "#3050e0"
    corners = [[0, 0, 0], [4, 0, 0], [0, 1, 0], [4, 2, 0], [0, 0, 4], [4, 0, 4], [0, 4, 4], [3, 4, 3]]
"##;

fn kit(cell_size: [f32; 3]) -> World {
    let files = ["flag.png", "banner.glb"].map(|name| AssetPath::new(name).unwrap());
    let files = files.into_iter().fold(Embedded::new(), |all, path| all.with(path, &b"-"[..]));
    let tileset = Tileset::from_toml(KIT).unwrap().with_assets(files);
    World::with_settings(Settings::default().with_cell_size(cell_size), tileset).unwrap()
}

/// The flag is red and green over blue and a hole. The banner is that flag, lying on top of its cell.
fn load(world: &mut World) {
    let failures =
        world.load_assets_blocking(|path: &AssetPath, _, _: &dyn tilecraft::stream::asset::AssetSource| {
            let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
            let flag =
                Texture::new(24, 24, (0..24 * 24).map(|i| quarters[i % 24 / 12 + i / 288 * 2]).collect())
                    .unwrap();
            let (mut model, mut material) = (Model::default(), ModelMaterial::default());
            (material.texture, material.alpha, material.double_sided) =
                (Some(flag.clone()), Alpha::Cutout(128), true);
            let part = model.part_mut(material);
            part.uvs = vec![[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
            part.positions = part.uvs.iter().map(|[u, v]| [u - 0.5, 1.0, v - 0.5]).collect();
            (part.normals, part.indices) = (vec![[0.0, 1.0, 0.0]; 4], vec![0, 1, 2, 0, 2, 3]);
            Ok(if path.as_str() == "flag.png" { Asset::Texture(flag) } else { Asset::Model(model) })
        });
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_landscape_looks_as_the_ray_tracer_draws_it() {
    let mut stage = Stage::new(world(
        "fill -12,-2,-12 12,-1,12 grass\nfill -6,0,-6 -4,3,-4 stone\nfill 3,-1,3 6,-1,6 water\n\
         path main road -8,1 1,1 1,-8\narea wood forest --circle 6,-5 4",
    ));
    let share = disagreement(&mut stage, towards([0.0; 3], 36.0));
    assert!(share < 0.03, "{share}");
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn an_outlined_model_looks_as_the_ray_tracer_draws_it() {
    let share = disagreement(&mut Stage::new(crate::boxed(true)), towards([0.5; 3], 2.5));
    assert!(share < 0.05, "{share}");
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn every_look_turns_and_mirrors_as_traced_whether_streamed_or_loose() {
    for (kind, cell_size) in
        [("wedge", [1.0; 3]), ("stairs", [1.0, 0.6, 1.3]), ("wall.bricks", [1.0; 3]), ("banner", [1.0; 3])]
    {
        let mut stage = Stage::new(kit(cell_size));
        load(&mut stage.world);
        stage.edit("fill -20,-9,-30 30,-9,20 stone");
        let mut frame = towards([6.5, 1.0, 6.5 * f64::from(cell_size[2])], 30.0);
        let empty = stage.shoot(&frame);
        frame.tiles = every_way(&stage.world, kind);
        let loose = stage.shoot(&frame);
        set(&mut stage.world, frame.tiles.drain(..));
        let streamed = stage.shoot(&frame);
        let (drawn, differing) = (streamed.differences(&empty), loose.differences(&streamed));
        assert!(drawn > 1000 && differing < drawn / 20, "{kind}: {differing} of {drawn} differ when loose");
        let share = disagreement(&mut stage, frame);
        assert!(share < 0.06, "{kind}: {share}");
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_textured_cube_is_the_same_streamed_or_loose_every_way() {
    let mut stage = Stage::new(kit([1.0; 3]));
    load(&mut stage.world);
    let tiles = every_way(&stage.world, "flag");
    let close_ups = |stage: &mut Stage, loose: &[LooseTile]| {
        Vec::from_iter(tiles.iter().map(|own| {
            let mut frame = towards(own.cell.centre(), 3.0);
            frame.tiles = loose.into();
            stage.shoot(&frame)
        }))
    };
    let loose = close_ups(&mut stage, &tiles);
    set(&mut stage.world, tiles.iter().copied());
    // A quarter of a face is over a thousand pixels. Its edges are filtered otherwise in the atlas.
    assert!(loose[0].differences(&loose[1]) > 1000);
    for (number, (loose, streamed)) in loose.iter().zip(close_ups(&mut stage, &[])).enumerate() {
        assert!(loose.differences(&streamed) < 600, "{} pixels at {number}", loose.differences(&streamed));
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn textures_and_models_show_when_they_arrive_and_turn_with_their_tiles() {
    let mut stage = Stage::new(kit([1.0, 0.02, 1.0]));
    stage.edit("fill -4,-1,-4 7,-1,4 stone");
    let [flag, banner] = ["flag", "banner"].map(|name| stage.world.tile(name).unwrap());
    let tiles = [flag, flag.turned(Orientation::turn_y(1)), banner, banner.turned(Orientation::MIRROR_X)];
    let row = tiles
        .into_iter()
        .zip(0..)
        .fold(Transaction::new(), |all, (tile, x)| all.set(Slot::Body, [x, 0, 0], tile));
    stage.world.apply(&row).unwrap();
    let frame = towards([2.0, 0.0, 0.5], 9.0);
    let hues = |shot: Shot| {
        [0.25, 0.75]
            .map(|z| (0..8).map(|x| shot.hue([0.25 + f64::from(x) / 2.0, 0.02, z])).collect::<String>())
    };
    assert!(!hues(stage.shoot(&frame)).concat().contains('g'));
    load(&mut stage.world);
    assert_eq!(hues(stage.shoot(&frame)), ["rgg.rggr", "b.rbb..b"]);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn water_shows_what_lies_under_it() {
    let pond = "fill -4,-1,-4 -1,-1,4 snow\nfill 0,-1,-4 4,-1,4 dirt\nfill -4,0,-4 4,0,4 water";
    let shot = Stage::new(world(pond)).shoot(&towards([0.0; 3], 16.0));
    let [over_snow, over_dirt] = [-2.0, 2.0].map(|x| [x, 0.0, 0.0]);
    assert!(shot.hue(over_snow) == 'b' && shot.light(over_snow) > shot.light(over_dirt) + 20);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_picture_is_the_same_at_the_ends_of_the_world() {
    let shot = |x: i32| {
        let (left, right) = (x - 4, x + 4);
        let mut stage = Stage::new(world(&format!(
            "fill {left},0,-4 {right},0,4 water\nfill {left},1,0 {x},1,0 wall.bricks\nfill {x},1,2 {x},1,2 house"
        )));
        stage.viewer = Viewer::sphere([x.into(), 0.0, 0.0], 50.0);
        stage.shoot(&towards([x.into(), 1.0, 0.0], 14.0))
    };
    let near = shot(0);
    assert!(near.stats.instances > 300);
    assert_eq!([2_147_483_584, -2_147_483_584].map(|x| shot(x).differences(&near) / 4), [0; 2]);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_placed_object_shows_its_kind_or_else_a_marker() {
    let mut stage = Stage::new(world("fill -5,-1,-5 5,-1,5 stone"));
    let kind = PropertyDef::with_default("kind", Value::from("grass"));
    stage.world.register_type(placed::object_type("lawn").with_property(kind));
    stage.world.register_type(placed::object_type("spawn"));
    let mut edit = stage.world.object_edit();
    let mut large = Transform::at([-1.0, 0.0, 0.0]);
    large.scale = [-1.5, 1.0, 1.5];
    edit.create_with(large.on(Object::new("lawn"))).unwrap();
    edit.create_with(Transform::at([1.0, 0.0, 0.0]).on(Object::new("spawn"))).unwrap();
    let changes = edit.finish();
    stage.world.apply(&changes.into()).unwrap();
    let mut frame = towards([0.0; 3], 8.0);
    let hues = |shot: Shot| [[-1.65, 1.0, 0.0], [1.0, 0.3, 0.0]].map(|point| shot.hue(point));
    assert_eq!(hues(stage.shoot(&frame)), ['g', 'r']);
    frame.markers = false;
    assert_eq!(hues(stage.shoot(&frame)), ['g', '.']);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn every_starter_kind_fills_its_thumbnail_and_leaves_the_edge_clear() {
    let mut stage = Stage::new(World::new());
    for (id, kind) in stage.world.kinds().iter().filter(|own| !own.1.is_unseen()) {
        stage.renderer.draw_thumbnail(&stage.world, tilecraft::Tile::new(id), stage.target.view(), [SIDE; 2]);
        let pixels = stage.read();
        let covered =
            pixels.chunks(4).zip(0..).filter(|(pixel, _)| pixel[3] > 0).map(|(_, i)| (i % SIDE, i / SIDE));
        let reach = covered.map(|(x, y)| x.abs_diff(SIDE / 2).max(y.abs_diff(SIDE / 2))).max();
        assert!(matches!(reach, Some(50..62)), "{}: {reach:?}", kind.name);
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn loose_instances_are_drawn_as_traced() {
    for kind in ["stairs", "wall.bricks", "stone"] {
        let mut stage = Stage::new(kit([1.0, 0.8, 1.0]));
        stage.edit("fill -20,-9,-30 30,-9,20 sand");
        let frame = towards([6.5, 1.0, 6.5], 30.0);
        let empty = stage.shoot(&frame);
        for (own, i) in every_way(&stage.world, kind).into_iter().zip(0u8..) {
            let loose = tilecraft::Loose::new(own.tile).with_offset([i as i8 * 2, 0, -60]);
            let loose = loose.with_turn(i.wrapping_mul(37)).with_scale(40 + i);
            stage.world.apply(&stage.world.adding_loose(own.cell, loose).unwrap()).unwrap();
        }
        assert!(stage.shoot(&frame).differences(&empty) > 1000, "{kind}");
        let share = disagreement(&mut stage, frame);
        assert!(share < 0.04, "{kind}: {share}");
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn smooth_ground_and_curves_are_as_traced_before_and_after_a_drag() {
    let mut stage = Stage::new(world(
        "fill -24,-3,-24 24,-1,24 grass.smooth\narea knoll hill --circle -6,-6 9 --rise 5\npath main road.curved -20,8 4,5 12,-18",
    ));
    let frame = || towards([0.0; 3], 46.0);
    let before = stage.shoot(&frame());
    for edit in ["", "move-node main 4,5 9,9"] {
        stage.edit(edit);
        let (share, shot) = (disagreement(&mut stage, frame()), stage.shoot(&frame()));
        let line = stage.world.trace("main").unwrap().remove(0);
        let mut seen = line.iter().filter(|at| at[0].hypot(at[2]) < 11.0 && at[2] > 3.0).peekable();
        assert!(seen.peek().is_some() && seen.all(|at| shot.hue(*at) != 'g'), "after `{edit}`");
        assert!(share < 0.03 && shot.hue([-6.0, 5.0, -6.0]) == 'g', "after `{edit}`: {share}");
    }
    assert!(stage.shoot(&frame()).differences(&before) > 500);
}
