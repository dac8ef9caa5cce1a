//! The wgpu back end, within WebGL2's limits. `WGPU_BACKEND=gl` runs these on the code path that WebGL2 takes.

mod frames;
mod looks;
mod streaming;

use std::sync::LazyLock;
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Stream, World, script};
use tilecraft_render::Camera;
use tilecraft_render::gpu::{Frame, FrameStats, Offscreen, Renderer, wgpu};

const SIDE: u32 = 128;

fn device_with(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter")
    });
    pollster::block_on(
        ADAPTER.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
    )
    .unwrap()
}

/// A world that streams to a renderer.
struct Stage {
    world: World,
    stream: Stream,
    viewer: Viewer,
    renderer: Renderer,
    target: Offscreen,
    gpu: (wgpu::Device, wgpu::Queue),
}

struct Shot {
    pixels: Vec<u8>,
    camera: Camera,
    stats: FrameStats,
}

impl Stage {
    fn new(world: World) -> Self {
        Self::within(world, wgpu::Limits::downlevel_webgl2_defaults())
    }

    fn within(mut world: World, limits: wgpu::Limits) -> Self {
        let (device, queue) = device_with(limits);
        Self {
            stream: Stream::new(&mut world, Workers::blocking(), Renderer::stream_options()),
            viewer: Viewer::sphere([0.0; 3], 300.0),
            renderer: Renderer::new(&device, &queue, Offscreen::FORMAT),
            target: Offscreen::new(&device, [SIDE; 2]),
            gpu: (device, queue),
            world,
        }
    }

    fn edit(&mut self, script: &str) {
        script::run_blocking(&mut self.world, script).unwrap();
    }

    fn read(&self) -> Vec<u8> {
        self.target.read_blocking(&self.gpu.0, &self.gpu.1).unwrap()
    }

    fn shoot(&mut self, frame: &Frame) -> Shot {
        let events = self.stream.settle_blocking(&mut self.world, std::slice::from_ref(&self.viewer));
        events.into_iter().try_for_each(|event| self.renderer.apply(event)).unwrap();
        let stats = self.renderer.draw(&self.world, frame, self.target.view(), self.target.size());
        Shot { pixels: self.read(), camera: frame.camera, stats }
    }
}

impl Shot {
    /// The colour where a point shows.
    fn at(&self, point: [f64; 3]) -> [u8; 3] {
        let [x, y] = self.camera.project(point, [SIDE as f32; 2]).unwrap().map(|v| v as usize);
        assert!(x.max(y) < SIDE as usize, "{point:?} is out of the picture");
        std::array::from_fn(|channel| self.pixels[4 * (y * SIDE as usize + x) + channel])
    }

    fn light(&self, point: [f64; 3]) -> u32 {
        self.at(point).into_iter().map(u32::from).sum()
    }

    /// The channel that stands out there, or `.` for a grey.
    fn hue(&self, point: [f64; 3]) -> char {
        let colour = self.at(point).map(i32::from);
        let leads = |i: &usize| colour[*i] > 20 + colour[(i + 1) % 3].max(colour[(i + 2) % 3]);
        (0..3).find(leads).map_or('.', |i| ['r', 'g', 'b'][i])
    }

    /// How many pixels are plainly other than those of `other`.
    fn differences(&self, other: &Self) -> usize {
        let differ = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 12);
        self.pixels.chunks(4).zip(other.pixels.chunks(4)).filter(differ).count()
    }
}

#[test]
fn a_renderer_can_be_shared_between_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Renderer, Frame, Offscreen)>();
}

/// From `distance` away, above and to one side. It has no shadows, which cost a software rasteriser the most.
fn towards(target: [f64; 3], distance: f64) -> Frame {
    let mut camera = Camera::default();
    (camera.target, camera.distance, camera.yaw, camera.pitch) = (target, distance, 20.0, 50.0);
    let mut frame = Frame::new(camera);
    frame.shadows = false;
    frame
}

fn with_shadows(mut frame: Frame) -> Frame {
    frame.shadows = true;
    frame
}
