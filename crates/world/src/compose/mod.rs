//! Base cells and brushes, put together a chunk at a time.
//!
//! Every reader, on any thread, goes through a [`Scene`]: the contents of a store, and the [`Canvas`] that keeps
//! what has been painted of them. The [`Composer`] is the one writer. After each edit it puts out of date what may
//! have changed, in a copy of the canvas if a view still has that, and writes the change log.

mod canvas;
mod columns;
mod composer;
mod cover;
mod patch;
mod scene;

pub(crate) use canvas::Canvas;
pub(crate) use composer::Composer;
pub(crate) use cover::sorted;
pub(crate) use patch::{Patch, PatchGrid, Seen};
pub(crate) use scene::{Painting, Scene, in_slots};
