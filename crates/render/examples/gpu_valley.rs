//! Draws the sample valley with wgpu, with no window.
//!
//! `cargo run --release -p tilecraft-render --features gpu --example gpu_valley [OUT.png]`

use std::{env, error::Error, fs::File, io::BufWriter};
use tilecraft::samples::{Countryside, valley};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Stream, Transaction, World};
use tilecraft_render::Camera;
use tilecraft_render::gpu::{Frame, Offscreen, Renderer, wgpu};

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;

    let (mut world, site) = (World::new(), Countryside::IN_VALLEY);
    let ground = valley().to_fragment(world.chunk_size(), |_, _| {})?;
    world.apply(&Transaction::new().paste(ground, [0; 3]))?;
    world.edit_brushes(|edit| site.lay(edit))?;

    let view = site.viewpoint();
    let mut frame = Frame::new(Camera::between(view.eye, view.target, view.field_of_view));
    frame.view_distance = frame.camera.distance + view.radius;
    let mut renderer = Renderer::new(&device, &queue, Offscreen::FORMAT);
    let mut stream = Stream::new(&mut world, Workers::blocking(), Renderer::stream_options());
    for event in stream.settle_blocking(&mut world, &[Viewer::cylinder(view.target, view.radius)]) {
        renderer.apply(event)?;
    }
    let target = Offscreen::new(&device, [1440, 810]);
    let stats = renderer.draw(&world, &frame, target.view(), target.size());
    let pixels = target.read_blocking(&device, &queue)?;

    let path = env::args_os().nth(1).unwrap_or("valley.png".into());
    let [width, height] = target.size();
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(&path)?), width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    println!("{} on {}: {stats:?}", path.display(), adapter.get_info().name);
    Ok(())
}
