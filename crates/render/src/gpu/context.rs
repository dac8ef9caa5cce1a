//! The device, and a count of what is sent to it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use wgpu::{Buffer, BufferUsages, Extent3d, Texture, TextureFormat, TextureUsages};

pub(super) struct Context {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// In bytes.
    pub(super) largest_buffer: u64,
    /// In pixels along a side.
    pub(super) largest_texture: u32,
    uploaded: AtomicU64,
}

impl Context {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let limits = device.limits();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            largest_buffer: limits.max_buffer_size.min(1 << 28) & !3,
            largest_texture: 1 << limits.max_texture_dimension_2d.min(8192).ilog2(),
            uploaded: AtomicU64::new(0),
        }
    }

    /// The bytes written since this was last called.
    pub(super) fn take_uploaded(&self) -> u64 {
        self.uploaded.swap(0, Relaxed)
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Buffer {
        let (label, usage) = (Some(label), usage | BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
    }

    pub(super) fn write(&self, buffer: &Buffer, offset: u64, words: &[u32]) {
        self.uploaded.fetch_add(size_of_val(words) as u64, Relaxed);
        self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(words));
    }

    pub(super) fn buffer_of(&self, label: &str, words: &[u32], usage: BufferUsages) -> Buffer {
        let buffer = self.buffer(label, size_of_val(words) as u64, usage);
        self.write(&buffer, 0, words);
        buffer
    }

    /// The resources are numbered from 0.
    pub(super) fn group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// A texture for shaders to read, to be filled by [`write_pixels`](Self::write_pixels).
    pub(super) fn texture(&self, label: &str, size: [u32; 2], levels: u32, format: TextureFormat) -> Texture {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let plain = texture_descriptor(label, size, format, usage);
        self.device.create_texture(&wgpu::TextureDescriptor { mip_level_count: levels, ..plain })
    }

    pub(super) fn write_pixels(
        &self,
        texture: &Texture,
        level: u32,
        at: [u32; 2],
        size: [u32; 2],
        bytes: &[u8],
    ) {
        self.uploaded.fetch_add(bytes.len() as u64, Relaxed);
        let origin = wgpu::Origin3d { x: at[0], y: at[1], z: 0 };
        let bytes_per_row = Some((bytes.len() / size[1] as usize) as u32);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level: level, origin, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        );
    }
}

/// Of one layer, level and sample.
pub(super) fn texture_descriptor(
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
