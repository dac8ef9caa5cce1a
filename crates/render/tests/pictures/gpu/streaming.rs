//! What is uploaded and drawn as the world and the view change.

use super::{Stage, towards, with_shadows};
use crate::world;
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Settings, Slot, Stream, Tileset, World};
use tilecraft_render::gpu::{Renderer, wgpu};

/// A chunk's worth of ground, barrels and bricks, sixteen times over.
const YARD: &str = "fill -64,0,-64 63,0,63 grass\nfill -64,1,-40 63,1,-40 barrel\nfill -64,1,40 63,1,40 barrel\n\
                    fill -64,1,8 63,1,8 wall.bricks";

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn an_appearance_takes_one_draw_call_however_many_chunks_show_it() {
    let mut stage = Stage::new(world(YARD));
    let all = stage.shoot(&towards([0.0; 3], 320.0)).stats;
    // The ground, barrels, bricks and sky.
    assert_eq!((all.draw_calls, all.chunks_drawn, all.instances), (4, 16, 2 * 128 + 128 * 64));
    let corner = stage.shoot(&towards([48.0, 0.0, 50.0], 10.0)).stats;
    assert_eq!(
        (corner.draw_calls, corner.chunks_drawn, corner.chunks_resident, corner.instances),
        (3, 1, 16, 32)
    );
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn only_what_changed_is_uploaded() {
    let (mut stage, frame) = (Stage::new(world(YARD)), with_shadows(towards([0.0; 3], 60.0)));
    let first = stage.shoot(&frame).stats;
    let still = stage.shoot(&frame).stats;
    assert!(first.uploaded_bytes > 160_000 && still.uploaded_bytes == 0);
    assert!(still.draw_calls <= 4 && first.draw_calls > 4, "shadows and occlusion are kept");
    assert_eq!(stage.shoot(&towards([40.0, 0.0, 40.0], 30.0)).stats.uploaded_bytes, 0);

    // This chunk's one barrel, and neither its ground nor its bricks. A record is 20 bytes.
    stage.edit("fill 9,1,12 9,1,12 barrel");
    assert_eq!(stage.shoot(&frame).stats.uploaded_bytes, 20);
    stage.edit("erase 9,1,8 9,1,8");
    assert_eq!(stage.shoot(&frame).stats.uploaded_bytes, 31 * 64 * 20);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn an_edit_to_a_large_batch_uploads_two_pieces_at_most() {
    let (mut stage, frame) = (Stage::new(world("fill 0,0,0 31,7,31 barrel")), towards([0.0; 3], 60.0));
    assert!(stage.shoot(&frame).stats.uploaded_bytes > 4 * 2048 * 20);
    stage.edit("erase 0,0,0 0,0,0");
    assert_eq!(stage.shoot(&frame).stats.uploaded_bytes, (2048 + 2047) * 20);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn a_batch_that_begins_again_is_not_taken_for_the_old_one() {
    // A barrel, and a wall that moves. Either batch has the same key, size and history wherever it stands.
    let scene = |x: i32| format!("fill {x},0,2 {x},0,2 barrel\nfill {x},0,5 {x},0,5 wall.secret");
    let (mut stage, frame) = (Stage::new(world(&scene(1))), towards([4.0, 0.0, 4.0], 14.0));
    let mut last = stage.shoot(&frame);
    let mut check = |stage: &mut Stage, x| {
        let shot = stage.shoot(&frame);
        assert_eq!(shot.differences(&Stage::new(world(&scene(x))).shoot(&frame)), 0, "at {x}");
        assert!(shot.differences(&last) > 20, "at {x}");
        last = shot;
    };
    stage.edit(&format!("erase 0,0,0 9,0,9\n{}", scene(2)));
    check(&mut stage, 2);

    stage.world = world(&scene(3));
    check(&mut stage, 3);

    stage.edit(&format!("erase 0,0,0 9,0,9\n{}", scene(4)));
    stage.stream = Stream::new(&mut stage.world, Workers::blocking(), Renderer::stream_options());
    check(&mut stage, 4);

    // The chunk leaves and comes back, and the renderer hears only of its return.
    stage.stream.settle_blocking(&mut stage.world, &[Viewer::sphere([9000.0; 3], 1.0)]);
    stage.edit(&format!("erase 0,0,0 9,0,9\n{}", scene(5)));
    check(&mut stage, 5);
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn after_edits_and_travel_it_draws_as_a_new_renderer_does_even_with_tiny_buffers() {
    let tiny = wgpu::Limits { max_buffer_size: 16_384, ..wgpu::Limits::downlevel_webgl2_defaults() };
    let (mut stage, mut script, mut seed) = (Stage::within(world(YARD), tiny), YARD.to_owned(), 7u32);
    let mut random = |below: i32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as i32 % below
    };
    for step in 1..=24 {
        let (x, z) = (random(70) - 40, random(70) - 40);
        let cells = format!("{x},1,{z} {},{},{}", x + random(12), 1 + random(2), z + random(3));
        let edit = match ["stone", "water", "pillar", "wall.bricks", "wall.secret", ""][random(6) as usize] {
            "" => format!("erase {x},0,{z} {},3,{}", x + 20, z + 20),
            kind => format!("fill {cells} {kind}"),
        };
        stage.edit(&edit);
        script = format!("{script}\n{edit}");
        let mut frame = towards([x.into(), 0.0, z.into()], f64::from(30 + random(60)));
        (frame.camera.yaw, frame.cut_above) = (random(360).into(), (random(3) == 0).then_some(1));
        stage.viewer = Viewer::sphere(frame.camera.target, if step % 8 == 0 { 300.0 } else { 30.0 });
        frame.shadows = step > 21;
        let shot = stage.shoot(&frame);
        if step % 8 == 0 {
            let fresh = Stage::new(world(&script)).shoot(&frame);
            assert_eq!((shot.stats.instances, shot.stats.quads), (fresh.stats.instances, fresh.stats.quads));
            // Where two surfaces coincide, the order of drawing decides.
            assert!(shot.differences(&fresh) < 20, "{} pixels at step {step}", shot.differences(&fresh));
        }
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn another_tileset_shows_with_or_without_clearing() {
    let painted = |colour: &str| {
        let tileset = Tileset::from_toml(&format!("kinds.paint.colour = '{colour}'")).unwrap();
        let mut world = World::with_settings(Settings::default(), tileset).unwrap();
        let paint = world.tile("paint").unwrap();
        let tiles =
            tilecraft::Transaction::new().set(Slot::Body, [0; 3], paint).set(Slot::Prop, [2, 0, 0], paint);
        world.apply(&tiles).unwrap();
        world
    };
    let (mut stage, frame) = (Stage::new(painted("#ff0000")), towards([1.5, 0.5, 0.5], 9.0));
    let hues = |stage: &mut Stage| {
        let shot = stage.shoot(&frame);
        [[0.5, 1.0, 0.5], [2.5, 0.5, 0.5]].map(|point| shot.hue(point))
    };
    assert_eq!(hues(&mut stage), ['r'; 2]);
    stage.world = painted("#00ff00");
    assert_eq!(hues(&mut stage), ['g'; 2]);
    stage.renderer.clear();
    assert_eq!(stage.shoot(&frame).stats.chunks_resident, 0);
    stage.world = painted("#ff0000");
    stage.stream = Stream::new(&mut stage.world, Workers::blocking(), Renderer::stream_options());
    assert_eq!(hues(&mut stage), ['r'; 2]);
}
