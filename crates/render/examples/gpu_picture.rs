//! Draws the sample dungeon with wgpu and no window, as `docs/rendering.md` shows it.
//!
//! `cargo run --release -p tilecraft-render --features gpu --example gpu_picture [OUT.png]`

use std::{env, error::Error, fs::File, io::BufWriter};
use tilecraft::samples::Dungeon;
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Slot, Stream, World};
use tilecraft_render::Camera;
use tilecraft_render::gpu::{Frame, LooseTile, Offscreen, Renderer, wgpu};

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;

    let mut world = World::new();
    Dungeon::build_blocking(&mut world)?;
    let mut stream = Stream::new(&mut world, Workers::blocking(), Renderer::stream_options());
    let mut renderer = Renderer::new(&device, &queue, Offscreen::FORMAT);
    let target = Offscreen::new(&device, [960, 540]);

    let mut frame = Frame::new(Camera::between([18.5, 22.0, 30.0], [11.0, -0.7, 8.5], 30.0));
    (frame.cut_above, frame.grid) = (Some(0), Some(0));
    let mut preview = LooseTile::new([15, 0, 14], Slot::Body, world.tile("tree.oak")?);
    preview.tint[3] = 0.6;
    frame.tiles.push(preview);

    // A game calls `update` in every frame, where this waits for everything.
    let viewer = Viewer::sphere(frame.camera.eye(), frame.view_distance);
    for event in stream.settle_blocking(&mut world, &[viewer]) {
        renderer.apply(event)?;
    }
    let stats = renderer.draw(&world, &frame, target.view(), target.size());
    let pixels = target.read_blocking(&device, &queue)?;

    let path = env::args_os().nth(1).unwrap_or("dungeon.png".into());
    let [width, height] = target.size();
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(&path)?), width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    println!("{} on {}: {stats:?}", path.display(), adapter.get_info().name);
    Ok(())
}
