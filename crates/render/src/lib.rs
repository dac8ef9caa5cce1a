//! Draws what streaming yields, on the CPU: sun, shadows, ambient occlusion, water and anti-aliasing,
//! with no GPU or window.
//!
//! ```
//! use tilecraft::stream::{Viewer, Workers};
//! use tilecraft::{Stream, StreamOptions};
//! use tilecraft::{CellBox, Slot, Transaction, World};
//! use tilecraft_render::{Camera, Picture, Scene};
//!
//! let mut world = World::new();
//! let island = CellBox::new([0, 0, 0], [7, 1, 7]);
//! world.apply(&Transaction::new().fill(Slot::Body, island, world.tile("grass")?))?;
//!
//! let mut scene = Scene::new(&world);
//! let mut tiles = Stream::with_finish(&mut world, Workers::blocking(), StreamOptions::TILES, |chunk| chunk.tiles);
//! for event in tiles.settle_blocking(&mut world, &[Viewer::region(island)]) {
//!     scene.apply(event)?;
//! }
//! let picture = Picture::new(96, 64)?;
//! let image = scene.draw(&world, &Camera::default().framing(island, world.cell_size(), &picture), &picture, |_, _| {});
//! let [red, green, blue] = image.pixel(48, 28);
//! assert!(green > red && green > blue);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `render` opens no file and decides nothing about what is in view.

mod camera;
mod cpu;
mod image;
mod overview;
mod scene;
mod sheet;

pub use camera::Camera;
pub use image::{Image, Picture, PictureSizeError};
pub use overview::Overview;
pub use scene::Scene;
pub use sheet::draw_sheet;
