//! Draws the sample dungeon with wgpu and no window, as `docs/rendering.md` shows it.
//!
//! `cargo run --release -p tilecraft-render --features gpu --example gpu_picture [OUT.png]`

#[path = "common/gpu.rs"]
mod gpu;

use std::{env, error::Error};
use tilecraft::samples::Dungeon;
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Slot, Stream, World};
use tilecraft_render::Camera;
use tilecraft_render::gpu::{Frame, LooseTile, Renderer};

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    Dungeon::build_blocking(&mut world)?;
    let mut stream = Stream::new(&mut world, Workers::blocking(), Renderer::stream_options());
    let mut studio = gpu::Studio::new([960, 540])?;

    let mut frame = Frame::new(Camera::between([18.5, 22.0, 30.0], [11.0, -0.7, 8.5], 30.0));
    (frame.cut_above, frame.grid) = (Some(0), Some(0));
    let mut preview = LooseTile::new([15, 0, 14], Slot::Body, world.tile("tree.oak")?);
    preview.tint[3] = 0.6;
    frame.tiles.push(preview);

    // A game calls `update` in every frame, where this waits for everything.
    let viewer = Viewer::sphere(frame.camera.eye(), frame.view_distance);
    for event in stream.settle_blocking(&mut world, &[viewer]) {
        studio.renderer.apply(event)?;
    }
    studio.draw(&world, &frame, &env::args().nth(1).unwrap_or("dungeon.png".into()))
}
