//! Draws what streaming yields in real time, with wgpu. It stays within WebGL2's limits.
//!
//! ```no_run
//! use tilecraft::stream::{Budget, Viewer, Workers};
//! use tilecraft::{Stream, World};
//! use tilecraft_render::Camera;
//! use tilecraft_render::gpu::{Frame, Offscreen, Renderer, wgpu};
//!
//! # fn run(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Box<dyn std::error::Error>> {
//! let mut world = World::new();
//! let mut stream = Stream::new(&mut world, Workers::blocking(), Renderer::stream_options());
//! let mut renderer = Renderer::new(device, queue, Offscreen::FORMAT);
//! let target = Offscreen::new(device, [1280, 720]);
//!
//! // Once a frame:
//! let frame = Frame::new(Camera::default());
//! let viewers = [Viewer::sphere(frame.camera.eye(), frame.view_distance)];
//! for event in stream.update(&mut world, &viewers, Budget::count(8)) {
//!     renderer.apply(event)?;
//! }
//! let stats = renderer.draw(&world, &frame, target.view(), target.size());
//! # Ok(()) }
//! ```

mod arena;
mod art;
mod chunks;
mod context;
mod cubes;
mod frame;
mod loose;
mod materials;
mod mesh;
mod occlusion;
mod offscreen;
mod passes;
mod pipelines;
mod pool;
mod records;
mod renderer;
mod shadows;
mod shapes;
mod surface;
mod textures;
mod view;

pub use frame::{Frame, FrameStats, LooseTile};
pub use offscreen::{Offscreen, ReadError};
pub use renderer::Renderer;
pub use wgpu;
