//! Roads, rivers, rooms and forests that stay editable: move the road, and the tiles, the bridge and
//! the trees follow.
//!
//! A brush is a few objects in a [`Store`](tilecraft_morsels::Store), and its tiles are never
//! stored. An [`Evaluator`] works them out for any columns on demand, from the brushes, the
//! [`Style`]s and the [`Base`] cells nearby.
//!
//! ```
//! use tilecraft_brush::{Evaluator, MemoryBase, PathStyle, Rect, Rules, Style, object_types};
//! use tilecraft_brush::grid::{CellBox, ChunkKey, ChunkSize, Kind, KindTable, Look, Slot};
//! use tilecraft_brush::morsels::{SeededIds, Store};
//!
//! let mut kinds = KindTable::new();
//! let grass = kinds.add(Kind::new("grass", Look::Placeholder).with_tags(["ground"]))?;
//! for name in ["straight", "corner", "fallback"] {
//!     kinds.add(Kind::new(name, Look::Model(vec![format!("{name}.glb")])))?;
//! }
//! let mut road = PathStyle::default();
//! (road.straight, road.corner) = ("straight".into(), "corner".into());
//! let rules = Rules::new(kinds, [("road", &Style::Path(road))])?;
//!
//! let mut base = MemoryBase::new(ChunkSize::DEFAULT);
//! base.fill(Slot::Body, CellBox::new([0, 0, 0], [99, 0, 99]), Some(grass.into()))?;
//! let (store, mut ids) = (Store::new(), SeededIds::new(1));
//! object_types().for_each(|object_type| store.register(object_type));
//! let mut brushes = Evaluator::new(rules, ChunkSize::DEFAULT, &store.snapshot());
//! let mut overlay = brushes.overlay(Rect::new([0, 0], [99, 99]), &base);
//!
//! // An edit is a transaction. The evaluator hears of it, and says where to look again.
//! let mut edit = brushes.edit(&mut ids);
//! edit.add_path("main", "road", &[[2, 2], [9, 2], [9, 6]])?;
//! let changes = edit.finish();
//! store.apply(&changes)?;
//! let dirty = brushes.update(&store.snapshot(), changes.changes());
//!
//! let changed = overlay.splice(&brushes.overlay(dirty.bounds_in(overlay.columns()), &base));
//! assert_eq!(changed, [ChunkKey::new(0, 0, 0)]);
//! assert_eq!(overlay.changes(changed[0]).len(), 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A cell depends only on the styles, the brushes, the pins and the base columns within a
//! [reach](Rules::reach): never on the order of edits, the chunk size, the platform or object ids.
//!
//! A placed prefab is a brush too: see [`BrushEdit::set_prefab`] and [`BrushEdit::place`].
//!
//! `brush` never opens a file, starts a thread or keeps a tile. Loading chunks, caching overlays and
//! undo are left to `tilecraft`.
//!
//! # Features
//! - `serde`: [`Style`] and its parts can be serialised and deserialised, and a `CustomStyle` can name a
//!   `BrushType` and give it keys of its own.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod base;
mod edit;
mod error;
mod eval;
mod extent;
pub mod far;
mod hash;
mod paint;
mod prefab;
mod report;
mod rules;
mod scene;
mod schema;
mod space;
mod style;

pub use tilecraft_grid as grid;
pub use tilecraft_morsels as morsels;

pub use base::{Base, MemoryBase};
pub use edit::{BrushEdit, check_names};
pub use error::{BrushError, ParseError, StyleError};
pub use eval::{CellChange, Evaluator, Output, Overlay, Part, Route, Sighting};
pub use extent::{Extents, is_prefab};
pub use hash::{Dice, Roll};
pub use paint::{CustomBrush, Spot, Tiles};
pub use prefab::{Content, Doorway, Group, Prefab, kinds_named_by};
pub use report::{Diagnostic, Effect, Explanation, Fault, Harm, Reason, Refusal, Victim};
pub use rules::Rules;
#[cfg(feature = "serde")]
pub use rules::{BrushType, Keys};
pub use scene::{Brush, Edge, Form, Node};
pub use schema::object_types;
pub use space::{Column, Course, MAX_COORDINATE, Point, Pose, Rect, Region, Selection, Shape};
pub use style::{Along, Facing, Place, Side};
pub use style::{Clumps, CornerPieces, CornerStyle, Jitter, PatternRule, PatternStyle};
pub use style::{CurveStyle, HillStyle};
#[cfg(feature = "serde")]
pub use style::{CustomStyle, KeyValue};
pub use style::{
    DetailStyle, FillStyle, GroundStorey, PathStyle, Piece, Pieces, RoofForm, RoofStyle, RoomStyle, Style,
};
