//! One model in many places.

use crate::space::Local;
use tilecraft::stream::Batch;
use tilecraft::{Orientation, Tile};

/// The tiles, loose instances or micro-tiles of one chunk that show one model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instances {
    /// The unturned tile whose model they show, or else its mirror image. So no matrix mirrors, and one winding serves all.
    pub model: Tile,
    /// While this stays the same, so do the matrices of this model. It is never 0.
    pub revision: u64,
    /// How many there are: at least one.
    pub count: usize,
    /// 16 floats for each, or 12 with [`matrix_rows`](crate::Conventions::matrix_rows).
    pub matrices: Vec<f32>,
    /// In a far chunk, the [range](tilecraft::stream::Instance::range) of each in the engine's units, which may be infinite.
    /// It is empty if none has one.
    pub ranges: Vec<f32>,
}

impl Instances {
    /// One for each model, measured from `anchor`, which is in cells from the chunk's corner.
    pub(crate) fn of<'a>(
        batches: impl Iterator<Item = &'a Batch>,
        anchor: [f32; 3],
        local: &Local,
    ) -> Vec<Self> {
        let model = |batch: &&Batch| {
            let key = batch.key();
            if key.is_mirrored() { key.tile().with_orientation(Orientation::MIRROR_X) } else { key.tile() }
        };
        let mut batches = Vec::from_iter(batches);
        batches.sort_by_key(|batch| (model(batch).to_bits(), batch.key()));
        let joined = |alike: &[&Batch]| {
            let (model, count) =
                (model(&alike[0]), alike.iter().map(|own| own.instances().len()).sum::<usize>());
            let mut matrices = Vec::with_capacity(count * local.matrix_length());
            for mut rows in alike.iter().flat_map(|batch| batch.matrices()) {
                for (row, anchor) in rows.iter_mut().zip(anchor) {
                    row[0] = if model.orientation().is_mirrored() { -row[0] } else { row[0] };
                    row[3] -= anchor;
                }
                local.push_matrix(&rows, &mut matrices);
            }
            let all = alike.iter().flat_map(|batch| batch.instances()).map(|own| own.range());
            let mut ranges = Vec::new();
            if all.clone().any(|range| range.is_some()) {
                ranges
                    .extend(all.map(|range| range.map_or(f32::INFINITY, |cells| local.level_length(cells))));
            }
            // A batch that has lost its last instance counts too, since that is a change.
            let revision = alike.iter().map(|own| own.revision()).max()?;
            (count > 0).then_some(Self { model, revision, count, matrices, ranges })
        };
        batches.chunk_by(|a, b| model(a) == model(b)).filter_map(joined).collect()
    }
}
