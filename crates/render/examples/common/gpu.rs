//! A renderer with no window, which writes its frames to files.

use std::{error::Error, fs::File, io::BufWriter};
use tilecraft::World;
use tilecraft_render::gpu::{Frame, Offscreen, Renderer, wgpu};

pub(crate) struct Studio {
    pub(crate) renderer: Renderer,
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    target: Offscreen,
}

impl Studio {
    pub(crate) fn new(size: [u32; 2]) -> Result<Self, Box<dyn Error>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
        let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let (renderer, target) =
            (Renderer::new(&device, &queue, Offscreen::FORMAT), Offscreen::new(&device, size));
        Ok(Self { renderer, adapter, device, queue, target })
    }

    pub(crate) fn draw(&mut self, world: &World, frame: &Frame, path: &str) -> Result<(), Box<dyn Error>> {
        let size @ [width, height] = self.target.size();
        let stats = self.renderer.draw(world, frame, self.target.view(), size);
        let pixels = self.target.read_blocking(&self.device, &self.queue)?;
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        println!("{path} on {}: {stats:?}", self.adapter.get_info().name);
        Ok(())
    }
}
