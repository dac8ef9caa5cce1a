//! Draws the view from a summit of the endless hills with wgpu and no window, as `docs/far.md` shows it.
//!
//! `cargo run --release -p tilecraft-render --features gpu --example far_picture [OUT.png [cubes]]`

#[path = "common/gpu.rs"]
mod gpu;

use std::{env, error::Error};
use tilecraft::brush::Rect;
use tilecraft::samples::EndlessHills;
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Settings, Stream, Tileset, World};
use tilecraft_render::Camera;
use tilecraft_render::gpu::{Frame, Renderer};

fn main() -> Result<(), Box<dyn Error>> {
    let is_smooth = env::args().nth(2).is_none_or(|ground| ground != "cubes");
    let hills = EndlessHills::with_mountains(&World::new(), 7, is_smooth)?;
    let columns = Rect::new([-300; 2], [300; 2]).columns().step_by(7);
    let summit = columns.max_by_key(|column| hills.top(*column)).ok_or("there is no summit")?;
    let eye = [summit.x, hills.top(summit) + 12, summit.z].map(f64::from);
    let mut world = World::generated(Settings::default(), Tileset::starter(), hills)?;

    let mut frame = Frame::new(Camera::between(eye, [eye[0] + 130.0, eye[1] - 30.0, eye[2] - 75.0], 40.0));
    frame.view_distance = 4096.0;
    let mut stream = Stream::new(&mut world, Workers::rayon(), Renderer::stream_options());
    let mut studio = gpu::Studio::new([1280, 640])?;
    for event in stream.settle_blocking(&mut world, &[Viewer::horizon(eye, 192.0, frame.view_distance)]) {
        studio.renderer.apply(event)?;
    }
    studio.draw(&world, &frame, &env::args().nth(1).unwrap_or("summit.png".into()))
}
