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
    let var = |name: &str, or: f64| env::var(name).map_or(or, |own| own.parse().unwrap());
    let (x, z) = (var("X", 0.0) as i32, var("Z", 0.0) as i32);
    let r = var("R", 300.0) as i32;
    let summit = Rect::new([x - r, z - r], [x + r, z + r])
        .columns()
        .step_by(7)
        .max_by_key(|column| hills.top(*column))
        .ok_or("no column")?;
    let eye = [summit.x, hills.top(summit) + var("UP", 12.0) as i32, summit.z].map(f64::from);
    println!("{eye:?}");
    let mut world = World::generated(Settings::default(), Tileset::starter(), hills)?;

    let mut stream = Stream::new(&mut world, Workers::rayon(), Renderer::stream_options());
    let mut studio = gpu::Studio::new([1280, 640])?;
    let start = std::time::Instant::now();
    for event in stream.settle_blocking(&mut world, &[Viewer::horizon(eye, var("NEAR", 192.0), 4096.0)]) {
        studio.renderer.apply(event)?;
    }
    println!("{:?}", start.elapsed());
    for yaw in env::var("YAWS").unwrap_or("0".into()).split(',') {
        let (s, c) = yaw.parse::<f64>()?.to_radians().sin_cos();
        let mut frame = Frame::new(Camera::between(
            eye,
            [eye[0] + 150.0 * s, eye[1] - var("DOWN", 30.0), eye[2] + 150.0 * c],
            40.0,
        ));
        frame.view_distance = 4096.0;
        studio.draw(
            &world,
            &frame,
            &format!("{}{yaw}.png", env::args().nth(1).unwrap_or("summit".into())),
        )?;
    }
    Ok(())
}
