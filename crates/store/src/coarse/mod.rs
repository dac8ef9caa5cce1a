//! Coarse ground: what a pack holds of it, and making it for any world. `docs/worlds.md` specifies the bytes.

mod bytes;
mod pack;
mod seal;
mod survey;
mod surveyor;

pub use survey::Survey;
pub use surveyor::{SealCache, Surveyor};

pub(crate) use seal::Seal;

use crate::layout::COARSE_PREFIX;
use crate::{Need, Store};
use rustc_hash::FxHashSet;
use tilecraft_brush::Rect;
use tilecraft_grid::{ChunkKey, ChunkSize};
use tilecraft_stream::FarKey;

/// The map and the key that the ground of a far chunk is stored under.
fn place_of(key: FarKey, size: ChunkSize) -> (String, ChunkKey) {
    let [wide, deep] = FarKey::stacks(size, key.level);
    (map_of(key.level), ChunkKey::new(key.x.div_euclid(wide), 0, key.z.div_euclid(deep)))
}

fn map_of(level: u8) -> String {
    format!("{COARSE_PREFIX}{level}")
}

/// Those of a far chunk, unless it or its border reaches past the end of space.
fn columns_of(key: FarKey, size: ChunkSize) -> Option<Rect> {
    let (columns, border) = (key.columns(size)?, 1 << key.level);
    columns.min().offset([-border, 0, -border]).and(columns.max().offset([border, 0, border]))?;
    Some(columns.into())
}

impl Store {
    /// What must be in memory for the objects to have the brushes of a far chunk's columns. Of stacks that would bring
    /// the same generated regions, it names one.
    pub fn far_brushes(&self, columns: Rect) -> Vec<Need> {
        if !self.contents.is_generated() {
            return self.contents.stored_regions_in(columns).collect();
        }
        let mut needs = Vec::from_iter(self.contents.brushes_in(columns));
        if let Some(grid) = self.storage.level.as_ref().and_then(|level| level.region_grid()) {
            let (size, mut wanted) = (self.contents.chunk_size(), FxHashSet::from_iter(grid.around(columns)));
            let regions = |need: &Need| grid.around(Rect::of_stack(need.1.into(), size));
            needs.retain(|need| regions(need).filter(|region| wanted.remove(region)).count() > 0);
        }
        needs
    }
}
