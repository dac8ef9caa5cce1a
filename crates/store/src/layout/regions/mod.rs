//! Objects in a file by where they lie, so that a world can load those of one place. `docs/worlds.md` has the format.
//!
//! Objects that are linked, either way, share a *region*. The exception is the *common* region, which is always in
//! memory and which any other may link to. So whoever has an object has all that it leads to.

mod deal;
mod keys;
mod table;
mod write;

pub(crate) use deal::prefabs_around;
pub(crate) use keys::{Key, Shard};
pub(crate) use table::{COMMON, Table};
pub(super) use write::write;

/// What a region's blobs have in place of the number of pages, plus its own number. No world has nearly so many, so a
/// version that knows no regions deals every object out again when it changes one. That deletes the tables, which are
/// named like buffers, and so they are never out of date.
pub(super) const FIRST_COUNT: u64 = 9_000_000_000_000;

/// How many objects a region is made with, at most, unless they are all linked.
const REGION_OBJECTS: usize = 256;
