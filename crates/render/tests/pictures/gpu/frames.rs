//! What a frame asks for.

use super::{Stage, towards, with_shadows};
use crate::{TOWER, world};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Slot, Stream, World};
use tilecraft_render::Camera;
use tilecraft_render::gpu::wgpu::util::TextureBlitter;
use tilecraft_render::gpu::{Frame, LooseTile, Offscreen, Renderer, wgpu};

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_shadow_goes_when_the_sun_moves_or_its_tower_is_cut_away_or_erased() {
    let (mut stage, mut frame) = (Stage::new(world(TOWER)), with_shadows(towards([0.0; 3], 26.0)));
    let is_shaded = |stage: &mut Stage, frame: &Frame| {
        let shot = stage.shoot(frame);
        shot.light([3.0, 0.0, -2.3]) * 10 < shot.light([3.0, 0.0, 3.0]) * 7
    };
    assert!(is_shaded(&mut stage, &frame));
    frame.sun[0] += 180.0;
    assert!(!is_shaded(&mut stage, &frame));
    frame.sun[0] -= 180.0;
    frame.cut_above = Some(0);
    assert!(!is_shaded(&mut stage, &frame));
    frame.cut_above = None;
    assert!(is_shaded(&mut stage, &frame));
    stage.edit("erase -1,1,-1 0,3,0");
    assert!(!is_shaded(&mut stage, &frame));
    let stone = stage.world.tile("stone").unwrap();
    frame.tiles = [[-1, 3, -1], [0, 3, 0], [0, 2, 0], [0, 3, -1], [0, 2, -1]]
        .map(|cell| LooseTile::new(cell, Slot::Body, stone))
        .into();
    assert!(is_shaded(&mut stage, &frame));
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_model_shades_the_ground_at_its_foot_until_it_goes_at_any_size() {
    let mut stage = Stage::new(world("fill -9,-1,-9 9,-1,9 stone\nfill -3,0,0 3,0,0 wall"));
    let mut frame = with_shadows(towards([0.0; 3], 7.0));
    // The sun is in front of the wall, so this is not in its shadow.
    let foot = [0.5, 0.0, 0.15];
    let open = stage.shoot(&towards([0.0; 3], 7.0)).light(foot);
    let is_shaded = |stage: &mut Stage, frame: &Frame| stage.shoot(frame).light(foot) + 8 < open;
    assert!(is_shaded(&mut stage, &frame));
    let other = Offscreen::new(&stage.gpu.0, [33, 1]);
    stage.renderer.draw(&stage.world, &frame, other.view(), other.size());
    assert!(is_shaded(&mut stage, &frame));
    frame.camera.yaw = -30.0;
    assert!(is_shaded(&mut stage, &frame));
    stage.edit("erase -3,0,0 3,0,0");
    assert!(!is_shaded(&mut stage, &frame));
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn an_srgb_target_gets_the_same_picture() {
    let (mut stage, frame) = (Stage::new(world(TOWER)), towards([0.0; 3], 40.0));
    let encoded = stage.shoot(&frame).pixels;
    let ((device, queue), format) = (&stage.gpu, wgpu::TextureFormat::Rgba8UnormSrgb);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: stage.target.view().texture().size(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let (mut renderer, view) =
        (Renderer::new(device, queue, format), texture.create_view(&Default::default()));
    let mut stream = Stream::new(&mut stage.world, Workers::blocking(), Renderer::stream_options());
    for event in stream.settle_blocking(&mut stage.world, std::slice::from_ref(&stage.viewer)) {
        renderer.apply(event).unwrap();
    }
    renderer.draw(&stage.world, &frame, &view, stage.target.size());

    // Sampling it gives linear light.
    let mut encoder = device.create_command_encoder(&Default::default());
    TextureBlitter::new(device, Offscreen::FORMAT).copy(device, &mut encoder, &view, stage.target.view());
    queue.submit([encoder.finish()]);
    let linear = |value: u8| 255.0 * ((f64::from(value) / 255.0 + 0.055) / 1.055).powf(2.4);
    let differs = |(a, b): &(u8, u8)| (linear(*a) - f64::from(*b)).abs() > 4.0;
    // Edges are blended in another space.
    assert!(encoded.iter().copied().zip(stage.read()).filter(differs).count() < encoded.len() / 25);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_cut_looks_as_if_what_is_above_had_been_erased() {
    let hill = "fill -4,-3,-4 3,2,3 dirt\nfill -1,-3,-1 1,4,1 grass\nfill 4,-3,-4 5,1,3 water\nfill 0,5,0 0,5,0 house";
    let mut stage = Stage::new(world(hill));
    // The first is the top layer of a chunk.
    for cut in [-1, 0, 2] {
        let mut frame = towards([0.0; 3], 24.0);
        let mut erased = Stage::new(world(&format!("{hill}\nerase -9,{},-9 9,9,9", cut + 1)));
        let expected = erased.shoot(&frame);
        frame.cut_above = Some(cut);
        let differing = stage.shoot(&frame).differences(&expected);
        assert!(differing < 10, "{differing} pixels at {cut}");
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_coarse_chunk_has_fewer_quads_and_is_capped_too() {
    let steps = (0..8).map(|y| format!("fill {y},{y},{y} {0},{y},{0} grass\n", 23 - y)).collect::<String>();
    let (mut stage, mut frame) = (Stage::new(world(&steps)), towards([12.0, 4.0, 12.0], 60.0));
    let fine = stage.shoot(&frame);
    stage.viewer = Viewer::sphere([200.0, 0.0, 0.0], 300.0).with_levels([10.0, 20.0]);
    assert!(stage.shoot(&frame).stats.quads * 2 < fine.stats.quads);
    frame.cut_above = Some(6);
    let shot = stage.shoot(&frame);
    assert_eq!([4.5, 12.0].map(|x| shot.hue([x, 7.0, 4.5])), ['g'; 2]);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_cut_takes_the_ceilings_off_its_layer() {
    let mut stage = Stage::new(world("fill -4,-1,-4 4,-1,4 grass\nfill -4,0,-4 4,0,4 ceiling"));
    let mut frame = towards([0.0; 3], 12.0);
    let mut sees_grass = |cut| {
        frame.cut_above = cut;
        stage.shoot(&frame).hue([0.0; 3]) == 'g'
    };
    assert_eq!(
        [None, Some(0), Some(1), Some(i32::MIN), Some(i32::MAX)].map(&mut sees_grass),
        [false, true, false, false, false]
    );
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_hidden_tile_can_be_drawn_loose_and_moved() {
    for kind in ["door", "wall.secret"] {
        let mut stage = Stage::new(world(&format!("fill -4,-1,-4 4,-1,4 grass\nfill 0,0,0 0,0,0 {kind}")));
        let mut frame = towards([0.5, 0.5, 0.0], 8.0);
        let shut = stage.shoot(&frame);
        frame.hidden.push(([0; 3].into(), Slot::WallZ));
        assert_eq!([&shut, &stage.shoot(&frame)].map(|shot| shot.hue([0.5, 0.5, 0.0]) == 'g'), [false, true]);
        frame.tiles.push(LooseTile::new([0; 3], Slot::WallZ, stage.world.tile(kind).unwrap()));
        assert!(stage.shoot(&frame).differences(&shut) < 60, "{kind}");
        frame.tiles[0].transform[3][0] = 1.0;
        let moved = stage.shoot(&frame);
        assert_eq!([0.5, 1.5].map(|x| moved.hue([x, 0.5, 0.0]) == 'g'), [true, false]);
        assert_eq!(stage.shoot(&towards([0.5, 0.5, 0.0], 8.0)).differences(&shut), 0);
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_ghost_in_a_streamed_cube_tints_it_evenly_from_near_and_far() {
    let mut stage = Stage::new(world("fill -40,0,-40 40,0,40 snow"));
    for (distance, field_of_view) in [(6.0, 40.0), (300.0, 0.8)] {
        let mut frame = towards([0.5, 1.0, 0.5], distance);
        (frame.camera.field_of_view, frame.camera.pitch) = (field_of_view, 25.0);
        let mut ghost = LooseTile::new([0; 3], Slot::Body, stage.world.tile("snow").unwrap());
        ghost.tint = [1.0, 0.0, 0.0, 0.5];
        frame.tiles.push(ghost);
        let shot = stage.shoot(&frame);
        for point in (0..36).map(|i| [0.2 + 0.12 * f64::from(i % 6), 1.0, 0.2 + 0.12 * f64::from(i / 6)]) {
            let [red, green, _] = shot.at(point);
            assert!(red > 200 && (100..135).contains(&green), "{red}, {green} at {point:?} from {distance}");
        }
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn the_grid_shows_in_an_empty_world_and_not_through_cubes() {
    let (mut stage, mut frame) = (Stage::new(World::new()), towards([0.0; 3], 12.0));
    frame.grid = Some(0);
    let lined = stage.shoot(&frame);
    assert!(lined.light([0.0, 0.0, 0.5]) + 30 < lined.light([0.5, 0.0, 0.5]));
    stage.edit("fill -20,0,-20 20,0,20 snow");
    assert_eq!(stage.shoot(&frame).differences(&stage.shoot(&towards([0.0; 3], 12.0))), 0);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn the_lamp_lights_what_is_near_and_haze_hides_what_is_far() {
    let mut stage = Stage::new(world("fill -4,-1,-30 4,4,4 snow\nerase -1,0,-20 1,1,2"));
    let mut frame = Frame::new(Camera::between([0.5, 1.0, 0.0], [0.5, 1.0, -1.0], 80.0));
    let (near, far) = ([0.5, 0.0, -1.5], [0.5, 1.0, -20.0]);
    let dark = stage.shoot(&frame);
    frame.lamp = true;
    let lit = stage.shoot(&frame);
    assert!(lit.at(near)[0] > dark.at(near)[0] + 30 && lit.light(far) < dark.light(far));
    frame.view_distance = 15.0;
    assert_eq!(stage.shoot(&frame).at(far), Stage::new(World::new()).shoot(&frame).at(far));
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn nonsense_in_a_frame_spoils_only_that_frame() {
    let (mut stage, good) = (Stage::new(world(TOWER)), with_shadows(towards([0.0; 3], 26.0)));
    let before = stage.shoot(&good);
    for bad in [f64::NAN, f64::INFINITY, 0.0, -1.0, 1e300] {
        let mut frame = with_shadows(towards([bad; 3], bad));
        (frame.view_distance, frame.camera.field_of_view, frame.grid) = (bad, bad, Some(i32::MIN));
        frame.sun = [bad; 2];
        let mut tile = LooseTile::new(
            [i32::MAX; 3],
            Slot::Prop,
            tilecraft::Tile::from_bits(u32::MAX).unwrap_or(stage.world.tile("gem").unwrap()),
        );
        (tile.transform[0][0], tile.tint[0]) = (bad as f32, bad as f32);
        (frame.tiles, frame.hidden) = (vec![tile], vec![([i32::MIN; 3].into(), Slot::Body)]);
        stage.shoot(&frame);
    }
    for size in [[0, 9], [9, u32::MAX]] {
        assert_eq!(stage.renderer.draw(&stage.world, &good, stage.target.view(), size).draw_calls, 0);
    }
    assert_eq!(stage.shoot(&good).differences(&before), 0);
}
