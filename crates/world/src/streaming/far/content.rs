//! What a stream makes of one far chunk. It runs on a worker.

use super::land::Land;
use super::looks::{Looks, Palette};
use super::marks;
use super::mesh::Mesh;
use crate::{ChunkContent, WorldView};
use glam::Vec2;
use std::sync::Arc;
use tilecraft_brush::far::{Coarse, thinning};
use tilecraft_grid::Loose;
use tilecraft_store::CellError;
use tilecraft_store::coarse::Surveyor;
use tilecraft_stream::{Batches, Detail, FarKey};

/// Scatter that is smaller than this many cells is gone that much sooner.
const LARGE: f32 = 2.0;
/// A far chunk has the scatter that shows from this share of its least distance, since a finer one takes time to come.
const SPARE: f32 = 0.9;
/// Nothing is kept that is gone at this distance in cells.
const LEAST_RANGE: f32 = 100.0;

/// Everything that a far chunk is made from, apart from its ground.
pub(super) struct Recipe {
    pub(super) view: WorldView,
    pub(super) surveyor: Arc<Surveyor>,
    pub(super) looks: Arc<Looks>,
    pub(super) detail: Detail,
    pub(super) has_mesh: bool,
    pub(super) has_batches: bool,
}

impl Recipe {
    /// `None` if there is nothing to show.
    pub(super) fn make(&self, key: FarKey, base: &Coarse) -> Result<Option<ChunkContent>, CellError> {
        let (view, mut failure) = (&self.view, None);
        let coarse = view.brushes().sketch(base, &mut |column| {
            self.surveyor.sample_blocking(column).map_err(|error| failure = Some(error)).unwrap_or_default()
        });
        // Damage there is reported by the chunk that has it, and a lake has other columns to go by.
        failure.filter(|error| error.io_kind().is_some()).map_or(Ok(()), Err)?;
        let tops = coarse.samples.iter().filter_map(|own| own.ground.or(own.water));
        let Some(lowest) = tops.chain(coarse.marks().map(|mark| mark.top)).map(|top| top.y).min() else {
            return Ok(None);
        };
        let corner = view.chunk_size().key_of(coarse.columns().min().at(lowest));
        let (floor, mut palette) = (view.chunk_size().origin(corner)[1], Palette::new(view, &self.looks));
        let (land, mut mesh) = (Land::new(&coarse, view.kinds(), &mut palette, floor), Mesh::default());
        land.add_to(&mut mesh);
        let models = marks::add(&coarse, (&land, floor), &mut palette, &mut mesh);

        let (min, least) =
            (coarse.columns().min(), (self.detail.nearest(key.level) * SPARE).max(LEAST_RANGE));
        let scatter = coarse.scatter.iter().filter_map(|&(column, loose)| {
            let look = palette.of(loose.tile());
            let size =
                (look.high - look.low).max_element() * f32::from(loose.scale()) / f32::from(Loose::FULL_SIZE);
            let range = self.detail.whole_scatter() * thinning::reach(column) * (size / LARGE).min(1.0);
            let (cell, [x, _, z]) =
                (Vec2::new((column.x - min.x) as f32, (column.z - min.z) as f32), loose.offset());
            let foot = cell + 0.5 + Vec2::new(x.into(), z.into()) / Loose::CELL as f32;
            let y = (range > least).then(|| land.ground_at(foot, foot)).flatten()?;
            Some(([cell.x, y, cell.y], loose.with_offset([x, 0, z]), Some(range)))
        });
        let all = models.into_iter().map(|(cell, loose)| (cell.into(), loose, None)).chain(scatter);
        let batches = Batches::of_far(view.kinds(), all.take_while(|_| self.has_batches));
        let model = if self.has_mesh { mesh.finish() } else { Default::default() };
        let is_empty = model.parts.is_empty() && batches.is_empty();
        Ok((!is_empty)
            .then(|| ChunkContent::far(corner, key.level, view.contents().kinds().clone(), model, batches)))
    }
}
