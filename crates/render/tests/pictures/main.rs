//! Small pictures, read pixel by pixel.

mod cameras;
#[cfg(feature = "gpu")]
mod gpu;

use tilecraft::stream::asset::{AssetPath, AssetSource, Embedded};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Asset, CellBox, Model, ModelMaterial, Orientation, Settings, Tileset, World, script};
use tilecraft::{Stream, StreamOptions};
use tilecraft_render::{Camera, Image, Picture, Scene};

fn world(script: &str) -> World {
    let mut world = World::new();
    script::run_blocking(&mut world, script).unwrap();
    world
}

/// From straight above a point, with +X to the right, +Z down and about four pixels a unit. The sun
/// is halfway up the sky towards -X.
fn draw(scene: &mut Scene, world: &World, [x, y, z]: [f64; 3]) -> Image {
    let camera = Camera::between([x, y + 458.0, z], [x, y, z], 2.0);
    scene.draw(world, &camera, &Picture::new(64, 64).unwrap().with_sun(-90.0, 45.0), |_, _| {})
}

fn plan(world: &mut World, target: [f64; 3]) -> Image {
    draw(&mut Scene::of_area_blocking(world, CellBox::EVERYWHERE, |_, _| {}).unwrap(), world, target)
}

/// The brightness `[x, z]` units from the middle of the picture.
fn light(image: &Image, [x, z]: [f64; 2]) -> u32 {
    image.pixel((32.0 + 4.0 * x) as u32, (32.0 + 4.0 * z) as u32).into_iter().map(u32::from).sum()
}

const TOWER: &str = "fill -9,-1,-9 9,-1,9 stone\nfill -1,0,-1 0,3,0 stone";

#[test]
fn a_tower_casts_a_shadow_and_darkens_the_ground_at_its_foot() {
    let image = plan(&mut world(TOWER), [0.0; 3]);
    let (open, shadow, foot) =
        (light(&image, [4.0, 6.0]), light(&image, [4.0, 0.0]), light(&image, [1.2, 0.0]));
    assert!(shadow * 10 < open * 7 && foot * 10 < shadow * 9, "{open} {shadow} {foot}");
    assert!(light(&image, [-4.0, 0.0]) * 10 > open * 9);
}

#[test]
fn a_scene_that_was_drawn_before_a_texture_came_is_drawn_like_a_new_one() {
    use tilecraft::grid::{Material, Texture};
    // The sand lies in a chunk of its own, and hides a side of the stone.
    let mut world = world("fill -9,-1,-9 9,-1,9 snow\nfill -3,0,0 -1,3,3 stone\nfill 0,0,0 2,3,3 sand");
    let mut scene = Scene::of_area_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {}).unwrap();
    let sand = world.kinds()[world.tile("sand").unwrap().kind()].cube().unwrap().materials[0];
    let (name, camera) = (
        world.kinds().material(sand).unwrap().name.clone(),
        Camera::between([20.0, 9.0, 2.0], [0.0, 2.0, 2.0], 30.0),
    );
    let draw = |scene: &mut Scene, world: &World| {
        scene.draw(world, &camera, &Picture::new(32, 32).unwrap(), |_, _| {})
    };
    let mut last = draw(&mut scene, &world);
    for pixel in [[200, 0, 0, 255], [0; 4]] {
        world.with_store(|store| {
            store.set_material(Material::textured(&name, Texture::new(1, 1, vec![pixel]).unwrap()))
        });
        let mut new = Scene::of_area_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {}).unwrap();
        let before = std::mem::replace(&mut last, draw(&mut scene, &world));
        assert!(last != before && last == draw(&mut new, &world));
    }
}

#[test]
fn a_model_is_turned_as_its_tile_is() {
    let mut world = world("fill -9,-1,-9 9,-1,9 snow\npath main road 0,0 0,7");
    let image = plan(&mut world, [0.5, 0.0, 0.5]);
    assert!(light(&image, [0.15, 4.5]) * 3 < light(&image, [4.5, 0.15]) * 2);
}

#[test]
fn a_single_sided_face_is_not_drawn_from_behind() {
    let mut world = world("fill -9,-1,-9 9,-1,9 snow\nfill 0,0,0 0,0,0 fallback");
    let mut scene = Scene::of_area_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {}).unwrap();
    let mut seen_from = |x| {
        let camera = Camera::between([x, 0.4, 0.5], [9.0, 2.0, 0.5], 2.0);
        scene.draw(&world, &camera, &Picture::new(8, 8).unwrap(), |_, _| {}).pixel(4, 4)
    };
    // From inside the magenta box, the sky shows.
    let ([red, green, ..], [sky_red, sky_green, ..]) = (seen_from(-0.5), seen_from(0.5));
    assert!(red / 2 > green && sky_green >= sky_red && sky_green > 128);
}

/// A world with one tile at the origin, which shows this model.
fn showing(model: Model) -> World {
    let files = Embedded::new().with(AssetPath::new("own.glb").unwrap(), &b"-"[..]);
    let tileset = Tileset::from_toml("kinds.own.model = \"own.glb\"").unwrap().with_assets(files);
    let mut world = World::with_settings(Settings::default(), tileset).unwrap();
    let decode = move |_: &AssetPath, _, _: &dyn AssetSource| Ok(Asset::Model(model.clone()));
    assert!(world.load_assets_blocking(decode).is_empty());
    script::run_blocking(&mut world, "fill 0,0,0 0,0,0 own").unwrap();
    world
}

/// A white box, perhaps in a black one that faces inwards.
fn boxed(has_outline: bool) -> World {
    let starter = World::new();
    let (cube, mut model) = (starter.model(starter.tile("snow").unwrap()), Model::default());
    for (size, colour) in
        [(0.8, [255; 4]), (-0.9, [0, 0, 0, 255])].into_iter().take(1 + usize::from(has_outline))
    {
        let mut material = ModelMaterial::default();
        material.colour = colour;
        let part = model.part_mut(material);
        for side in &cube.parts {
            part.append(
                side,
                [f32::abs(size); 3],
                Orientation::IDENTITY,
                [0.0, 0.5 - f32::abs(size) / 2.0, 0.0],
            );
        }
        (size < 0.0).then(|| part.indices.reverse());
    }
    showing(model)
}

#[test]
fn an_outline_does_not_shade_what_it_surrounds() {
    let [plain, outlined] = [false, true].map(|has_outline| {
        let mut world = boxed(has_outline);
        let mut scene = Scene::of_area_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {}).unwrap();
        [[0.5, 3.0, 0.6], [3.0, 0.5, 0.5], [-2.0, 0.5, 0.5]].map(|eye| {
            let camera = Camera::between(eye, [0.5; 3], 2.0);
            scene.draw(&world, &camera, &Picture::new(8, 8).unwrap(), |_, _| {}).pixel(4, 4)
        })
    });
    assert!(plain == outlined && plain[0][0] > 200, "{plain:?} {outlined:?}");
}

#[test]
fn vertex_colours_blend_across_a_triangle() {
    let mut model = Model::default();
    let part = model.part_mut(ModelMaterial::default());
    part.positions = vec![[-6.0, 0.0, -4.0], [0.0, 0.0, 9.0], [6.0, 0.0, -4.0]];
    part.colours = vec![[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    (part.normals, part.indices) = (vec![[0.0, 1.0, 0.0]; 3], vec![0, 1, 2]);
    let mut world = showing(model);
    let mut scene = Scene::of_area_blocking(&mut world, CellBox::EVERYWHERE, |_, _| {}).unwrap();
    let mut strongest = |[x, z]: [f64; 2]| {
        let camera = Camera::between([x, 2.0, z + 0.1], [x, 0.0, z], 2.0);
        let pixel = scene.draw(&world, &camera, &Picture::new(8, 8).unwrap(), |_, _| {}).pixel(4, 4);
        (0..3).max_by_key(|&channel| pixel[channel]).unwrap()
    };
    assert_eq!([[-4.0, -3.0], [0.5, 8.0], [5.0, -3.0]].map(&mut strongest), [0, 1, 2]);
}

#[test]
fn a_picture_is_the_same_far_from_the_origin() {
    let cube = |x: i32| {
        let mut world = world(&format!("fill {x},0,0 {x},0,0 water\nfill {},0,0 {},0,0 water", x + 2, x + 3));
        let image = plan(&mut world, [f64::from(x), 0.0, 0.0]);
        assert_ne!(light(&image, [0.5, 0.5]), light(&image, [1.5, 0.5]));
        image
    };
    assert!(cube(0) == cube(2_000_000_000));
}

#[test]
fn cells_need_not_be_cubes() {
    let mut world =
        World::with_settings(Settings::default().with_cell_size([5.0, 1.0, 1.0]), Tileset::starter())
            .unwrap();
    script::run_blocking(&mut world, "fill 0,0,0 0,0,0 dirt").unwrap();
    let image = plan(&mut world, [0.0; 3]);
    let sky = light(&image, [-4.0, -4.0]);
    assert!(
        light(&image, [4.5, 0.5]) < sky
            && light(&image, [5.5, 0.5]) == sky
            && light(&image, [0.5, 1.5]) == sky
    );
}

#[test]
fn a_scene_kept_up_by_events_draws_as_a_new_one_does() {
    let mut world = world(TOWER);
    let mut scene = Scene::new(&world);
    let mut tiles =
        Stream::with_finish(&mut world, Workers::blocking(), StreamOptions::TILES, |chunk| chunk.tiles);
    let mut look = |world: &mut World| {
        let events = tiles.settle_blocking(world, &[Viewer::sphere([0.0; 3], 50.0)]);
        events.into_iter().try_for_each(|event| scene.apply(event)).unwrap();
        draw(&mut scene, world, [0.0; 3])
    };
    let before = look(&mut world);
    // This uncovers the top of a chunk that does not itself change.
    script::run_blocking(&mut world, "erase 0,0,0 0,9,0").unwrap();
    let after = look(&mut world);
    assert!(after != before && after == plan(&mut world, [0.0; 3]));
}

#[test]
fn a_texture_turns_with_its_tile_and_its_holes_show_the_ground() {
    use tilecraft::grid::{Cube, Kind, Look, Material, Texture};
    use tilecraft::{Fragment, Orientation, Slot, Tile, Transaction};
    let pixels = vec![[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    // The first two are meshed with the cubes, side by side. The third is drawn as a model.
    let tiles = [(0, Orientation::IDENTITY), (1, Orientation::turn_y(1)), (2, Orientation::MIRROR_X)];
    let settings = Settings::default().with_cell_size([4.0, 0.1, 4.0]);
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    script::run_blocking(&mut world, "fill -9,-1,-9 9,-1,9 snow").unwrap();
    let mut fragment = Fragment::new(world.chunk_size());
    let material = Material::textured("flag", Texture::new(2, 2, pixels).unwrap());
    let mut cube = Cube::solid(fragment.kinds.set_material(Material::new("none", [0; 4])).unwrap());
    cube.materials[3] = fragment.kinds.set_material(material).unwrap();
    let kind = fragment.kinds.add(Kind::new("flag", Look::Cube(cube))).unwrap();
    for (x, turn) in &tiles[..2] {
        fragment.cells.set([*x, 0, 0], Tile::new(kind).with_orientation(*turn));
    }
    world.apply(&Transaction::new().paste(fragment, [0; 3])).unwrap();
    let prop = world.tile("flag").unwrap().with_orientation(tiles[2].1);
    world.apply(&Transaction::new().fill(Slot::Prop, CellBox::single([2, 0, 0]), prop)).unwrap();

    let image = plan(&mut world, [6.0, 0.0, 2.0]);
    let hue = |x: u32, y: u32| match image.pixel(12 + 8 * x, 28 + 8 * y).map(|v| v > 150) {
        [true, false, false] => 'r',
        [false, true, false] => 'g',
        [false, false, true] => 'b',
        _ => '.',
    };
    let row = |y| (0..6).map(|x| hue(x, y)).collect::<String>();
    assert_eq!([row(0), row(1)], ["rgg.gr", "b.rb.b"]);
}

#[test]
fn a_block_is_drawn_as_its_micro_tiles() {
    let text = "extends = 'starter'\nkinds.pair.block = { layers = [['s.', '.s']], key = { s = 'dirt' } }";
    let settings = Settings::default().with_cell_size([8.0, 1.0, 8.0]);
    let mut world = World::with_settings(settings, Tileset::from_toml(text).unwrap()).unwrap();
    script::run_blocking(&mut world, "fill 0,0,0 0,0,0 pair").unwrap();
    let image = plan(&mut world, [4.0, 0.0, 4.0]);
    let is_sky = |at| light(&image, at) == light(&image, [-7.0, -7.0]);
    assert_eq!([[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]].map(is_sky), [false, true, true, false]);
}
