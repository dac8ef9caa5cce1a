//! Draws what streaming yields, with sun, shadows, ambient occlusion, water and anti-aliasing. The feature
//! `cpu` (default) is a ray tracer that needs no GPU or window, and the feature `gpu` adds the module of
//! that name, which draws in real time with wgpu.
//!
//! ```
//! # #[cfg(feature = "cpu")] {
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
//! let image = scene.draw(&world, &Camera::default().framing(island, world.cell_size(), picture.aspect()), &picture, |_, _| {});
//! let [red, green, blue] = image.pixel(48, 28);
//! assert!(green > red && green > blue);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `render` opens no file and decides nothing about what is in view. `docs/rendering.md` is the manual.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

#[cfg_attr(not(any(feature = "cpu", feature = "gpu")), allow(dead_code, reason = "the back ends use it"))]
mod camera;
#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "cpu")]
mod image;
#[cfg(any(feature = "cpu", feature = "gpu"))]
mod light;
#[cfg(any(feature = "cpu", feature = "gpu"))]
mod name;
#[cfg(any(feature = "cpu", feature = "gpu"))]
mod outline;
#[cfg(feature = "cpu")]
mod overview;
#[cfg(feature = "cpu")]
mod scene;
#[cfg(feature = "cpu")]
mod sheet;

pub use camera::Camera;
#[cfg(feature = "cpu")]
pub use image::{Image, Picture, PictureSizeError};
#[cfg(feature = "cpu")]
pub use overview::Overview;
#[cfg(feature = "cpu")]
pub use scene::Scene;
#[cfg(feature = "cpu")]
pub use sheet::draw_sheet;
