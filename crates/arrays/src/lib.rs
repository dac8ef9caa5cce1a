//! A world's chunks as flat arrays that an engine can upload as they are, in its own axes, units and winding.
//!
//! ```
//! use tilecraft::stream::{Event, Viewer, Workers};
//! use tilecraft::{Stream, StreamOptions, World, script};
//! use tilecraft_arrays::{Conventions, Flattener, Space};
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass")?;
//! let space = Space::new(Conventions { z_up: true, scale: 100.0, ..Conventions::GLTF }, world.cell_size())?;
//! let flattener = Flattener::new(&world, space);
//! let finish = move |content| flattener.chunk(content);
//! let mut stream = Stream::with_finish(&mut world, Workers::blocking(), StreamOptions::default(), finish);
//!
//! let events = stream.settle_blocking(&mut world, &[Viewer::sphere([0.0; 3], 20.0)]);
//! let [Event::Entered { chunk, .. }] = &events[..] else { panic!("there is one chunk") };
//! assert_eq!(chunk.meshes[0].bounds, [[0.0, -1000.0, 0.0], [1000.0, 0.0, 100.0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The bindings for other languages hand out these arrays. `arrays` draws nothing, and knows no engine.

#![warn(clippy::missing_errors_doc)]

mod chunk;
mod instances;
mod mesh;
mod palette;
mod solids;
mod space;

pub use chunk::{Chunk, Flattener, Mover};
pub use instances::Instances;
pub use mesh::Mesh;
pub use palette::Palette;
pub use solids::Solids;
pub use space::{BadScale, Conventions, Space};
