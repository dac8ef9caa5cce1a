//! How a world is shown.

use std::time::Duration;
use tilecraft::CellPos;

/// How a [`TileWorld`](crate::TileWorld) is shown.
#[derive(Clone, Debug)]
#[must_use]
pub struct TileSettings {
    pub(crate) time: Duration,
    pub(crate) chunks: usize,
    pub(crate) entities: usize,
    pub(crate) occlusion: bool,
    pub(crate) models_to: u8,
    pub(crate) colliders_to: Option<u8>,
    pub(crate) pooled: Vec<String>,
    pub(crate) origin: CellPos,
}

impl Default for TileSettings {
    fn default() -> Self {
        Self {
            time: Duration::from_millis(2),
            chunks: 8,
            entities: 2000,
            occlusion: true,
            models_to: u8::MAX,
            colliders_to: Some(0),
            pooled: Vec::new(),
            origin: CellPos::ZERO,
        }
    }
}

impl TileSettings {
    /// How long a frame may spend on streaming, and how many chunks it may spawn or change. By default,
    /// 2 ms and 8.
    pub fn with_budget(self, time: Duration, chunks: usize) -> Self {
        Self { time, chunks, ..self }
    }

    /// How many entities a frame may spawn, move or despawn. By default, 2,000. A chunk with more than that takes several
    /// frames to come, and goes in one.
    pub fn with_entity_budget(self, entities: usize) -> Self {
        Self { entities, ..self }
    }

    /// Whether the inside corners of cubes are darkened, as they are by default.
    pub fn with_ambient_occlusion(self, occlusion: bool) -> Self {
        Self { occlusion, ..self }
    }

    /// The coarsest [level of detail](crate::TileViewer::with_levels) that has instanced models. By default
    /// all do.
    pub fn with_models(self, up_to_level: u8) -> Self {
        Self { models_to: up_to_level, ..self }
    }

    /// The coarsest level of detail that has [`Solids`](crate::Solids), if any does. By default, 0.
    pub fn with_colliders(self, up_to_level: Option<u8>) -> Self {
        Self { colliders_to: up_to_level, ..self }
    }

    /// The names of kinds that get a [`PooledTile`](crate::PooledTile) for each tile, besides those with the
    /// property `scene = true`.
    pub fn with_pooled(self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { pooled: kinds.into_iter().map(Into::into).collect(), ..self }
    }

    /// The cell whose low corner lies at the world entity's own position. By default, 0,0,0.
    pub fn with_origin(self, cell: impl Into<CellPos>) -> Self {
        Self { origin: cell.into(), ..self }
    }
}
