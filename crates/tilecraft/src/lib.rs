//! Boundless, streamed 3D tile and voxel worlds in which roads, rivers and forests stay editable.
//!
//! ```
//! use tilecraft::brush::Shape;
//! use tilecraft::{CellBox, Slot, Transaction, World};
//!
//! let mut world = World::new();
//! let grass = world.tile("grass")?;
//! world.apply(&Transaction::new().fill(Slot::Body, CellBox::new([0, 0, 0], [63, 0, 63]), grass))?;
//!
//! world.edit_brushes(|edit| {
//!     edit.set_area("woods", "forest", &Shape::circle([32, 32], 24))?;
//!     edit.add_path("main", "road", &[[4, 4], [20, 4], [20, 60]])
//! })?;
//! assert_eq!(world.composed(Slot::Body, [20, 1, 4])?.unwrap().kind(), world.tile("road.corner")?.kind());
//!
//! // Drag the corner. The tiles follow, and the trees make way.
//! world.edit_brushes(|edit| edit.move_node(edit.node_at("main", [20, 4])?, [40, 30]))?;
//! assert_eq!(world.composed(Slot::Body, [20, 1, 4])?, None);
//! # Ok::<(), tilecraft::WorldError>(())
//! ```
//!
//! A [`World`] is base cells, in [`Slot`]s and maps of your own, and objects, of which brushes are
//! some. It changes only through [`World::apply`]. What the brushes make of the base is worked out a
//! chunk at a time, by [`World::compose`] or a [`Stream`], and never stored.
//!
//! A call does I/O only if its name says so: `open`, `save`, `compact`, `salvage` or `blocking`. Any
//! other call that lacks chunks fails with [`WorldError::NotLoaded`], which lists them. No thread starts unasked,
//! apart from rayon's pool.
//!
//! Other tools' files are left to `tilecraft-formats`, and drawing to `tilecraft-render` or your engine.
//!
//! # Features
//! - `fs` (default): worlds and tilesets on the file system.
//! - `rayon` (default): loads, composes and saves in parallel, with the same results.
//! - `zstd` (default): compresses with the C library.
//! - `http`, `https`: worlds on a web server, by range requests.
//! - `live`: the protocol of live editing, with no I/O. `live-sockets` adds its server and client, and
//!   `live-tls` lets that client reach `wss://` URLs.
//! - `glam032`: conversions to and from glam 0.32.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

#[cfg(all(doctest, feature = "fs"))]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;

pub use tilecraft_brush as brush;
pub use tilecraft_codec as codec;
pub use tilecraft_cubegroup as cubegroup;
pub use tilecraft_document as document;
pub use tilecraft_grid as grid;
#[cfg(feature = "live")]
pub use tilecraft_live as live;
pub use tilecraft_morsels as morsels;
pub use tilecraft_script as script;
pub use tilecraft_store as store;
pub use tilecraft_stream as stream;
pub use tilecraft_tileset as tileset;

pub use tilecraft_motion::{mover, nav, roads, walk};
pub use tilecraft_script::{Terrain, samples};
pub use tilecraft_stream::Url;
pub use tilecraft_tileset::text::{NotText, decode_text};
pub use tilecraft_tileset::{Alpha, Asset, DecodeAsset, ModelFile, ModelMaterial, ModelNode, Part, Wrap};
#[doc(inline)]
pub use tilecraft_world::*;
