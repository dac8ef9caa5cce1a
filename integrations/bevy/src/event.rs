//! What the plugin tells the game.

use bevy::prelude::*;
use std::sync::Arc;
use tilecraft::{ChunkContent, ChunkKey, WorldError};

/// An error that names its file and its cause. The plugin has logged it.
pub type Problem = Arc<dyn std::error::Error + Send + Sync>;

/// A message about one chunk. Its entities are already as it says.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkEvent {
    /// The entity with the [`TileWorld`](crate::TileWorld).
    pub world: Entity,
    /// Which chunk.
    pub key: ChunkKey,
    /// What became of it.
    pub change: ChunkChange,
}

/// What became of a chunk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ChunkChange {
    /// It came into view or is no longer empty, and has this new [`Chunk`](crate::Chunk) entity.
    Entered(Entity, Arc<ChunkContent>),
    /// It was edited, or has another level of detail. Its entity is the same.
    Changed(Entity, Arc<ChunkContent>),
    /// It went out of view or became empty, and its entity is gone.
    Left,
    /// It is damaged or cannot be read. The rest of the world goes on.
    Failed(WorldError),
}

/// A message about a whole world.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WorldEvent {
    /// The entity with the [`TileWorld`](crate::TileWorld), or with the [`LoadWorld`](crate::LoadWorld).
    pub world: Entity,
    /// What happened.
    pub change: WorldChange,
}

/// What happened to a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WorldChange {
    /// A [`LoadWorld`](crate::LoadWorld) has given the entity a new [`TileWorld`](crate::TileWorld).
    Opened,
    /// The level, its tileset or the savegame could not be opened.
    OpenFailed(Problem),
    /// A model or a texture could not be loaded, and something stands in for it.
    AssetFailed(Problem),
    /// A [background save](crate::TileWorld::save_in_background) is durable.
    Saved,
    /// It is not, and the edits are still unsaved.
    SaveFailed(Problem),
    /// A [`FloatingOrigin`](crate::FloatingOrigin) has added this to the translations of the game's entities.
    OriginMoved(Vec3),
}

impl WorldEvent {
    /// Logs it if it is a failure, since few games listen for each.
    pub(crate) fn send(events: &mut MessageWriter<Self>, world: Entity, change: WorldChange) {
        use WorldChange::{AssetFailed, OpenFailed, SaveFailed};
        if let OpenFailed(problem) | AssetFailed(problem) | SaveFailed(problem) = &change {
            error!("{problem}");
        }
        events.write(Self { world, change });
    }
}
