//! A target with no window.

use super::context::texture_descriptor;
use std::{fmt, sync::mpsc};
use wgpu::{BufferUsages, TextureUsages};

/// A texture to draw into and read back, for tools and tests.
#[derive(Clone, Debug)]
pub struct Offscreen {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
}

/// Pixels could not be read back, as when the device has been lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(String);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read a picture back from the GPU: {}", self.0)
    }
}

impl std::error::Error for ReadError {}

fn failed(cause: impl ToString) -> ReadError {
    ReadError(cause.to_string())
}

impl Offscreen {
    /// The format to make its [`Renderer`](super::Renderer) with.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// Each side is brought within 1 and the device's limit.
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        let size = size.map(|side| side.clamp(1, device.limits().max_texture_dimension_2d));
        let usage =
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
        let texture = device.create_texture(&texture_descriptor("offscreen", size, Self::FORMAT, usage));
        Self { view: texture.create_view(&Default::default()), texture }
    }

    /// What to draw into. It can also be sampled.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Pixels across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// Waits for what has been drawn, and returns its red, green, blue and alpha bytes in sRGB, row by row
    /// from the top left.
    ///
    /// # Errors
    /// If the device is lost, or cannot be waited for, as in a browser.
    pub fn read_blocking(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Vec<u8>, ReadError> {
        let [width, height] = self.size();
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = (device.limits().max_buffer_size / u64::from(stride)).clamp(1, height.into()) as u32;
        let mut pixels = Vec::new();
        for y in (0..height).step_by(band as usize) {
            let rows = band.min(height - y);
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("read back"),
                size: u64::from(stride) * u64::from(rows),
                usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
                mapped_at_creation: false,
            });
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let origin = wgpu::Origin3d { x: 0, y, z: 0 };
            let mut encoder = device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
            );
            queue.submit([encoder.finish()]);
            let (sender, receiver) = mpsc::channel();
            buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
            device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
            let mapped =
                if cfg!(target_arch = "wasm32") { receiver.try_recv().ok() } else { receiver.recv().ok() };
            mapped.ok_or_else(|| failed("the device did not answer"))?.map_err(failed)?;
            let bytes = buffer.get_mapped_range(..).map_err(failed)?;
            bytes
                .chunks(stride as usize)
                .for_each(|row| pixels.extend_from_slice(&row[..4 * width as usize]));
        }
        Ok(pixels)
    }
}
