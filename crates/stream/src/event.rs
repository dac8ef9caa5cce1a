//! What a streamer tells its host.

use crate::FarKey;
use tilecraft_grid::ChunkKey;

/// Something that the host should mirror.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<C, E> {
    /// A chunk came into view, or one in view is no longer empty.
    Entered {
        /// Which.
        key: ChunkKey,
        /// Its contents.
        chunk: C,
    },
    /// A chunk that the host has was edited, or has another level of detail.
    Changed {
        /// Which.
        key: ChunkKey,
        /// Its new contents.
        chunk: C,
    },
    /// A chunk that the host has went out of view, or became empty.
    Left {
        /// Which.
        key: ChunkKey,
    },
    /// A chunk in view could not be made, which is not the same as its being empty. What the host has of it
    /// stands. It is tried again when it is invalidated, comes back into view, or is
    /// [retried](crate::Streamer::retry_failed).
    Failed {
        /// Which.
        key: ChunkKey,
        /// Why.
        error: E,
    },
    /// A far chunk came into view, or takes the place of the one with its key. Only a viewer with a
    /// [horizon](crate::Viewer::horizon) brings any.
    FarShown {
        /// Which.
        key: FarKey,
        /// Its contents.
        chunk: C,
    },
    /// A far chunk that the host has went out of view, became empty, or gave way to finer or coarser chunks.
    FarLeft {
        /// Which.
        key: FarKey,
    },
}

impl<C, E> Event<C, E> {
    /// The chunk that it is about. For a far chunk, that is the one at its low corner and at y = 0.
    pub fn key(&self) -> ChunkKey {
        match self {
            Self::Entered { key, .. }
            | Self::Changed { key, .. }
            | Self::Left { key }
            | Self::Failed { key, .. } => *key,
            Self::FarShown { key, .. } | Self::FarLeft { key } => key.corner().at(0),
        }
    }

    /// The same event with other contents.
    pub fn map<D>(self, convert: impl FnOnce(C) -> D) -> Event<D, E> {
        match self {
            Self::Entered { key, chunk } => Event::Entered { key, chunk: convert(chunk) },
            Self::Changed { key, chunk } => Event::Changed { key, chunk: convert(chunk) },
            Self::Left { key } => Event::Left { key },
            Self::Failed { key, error } => Event::Failed { key, error },
            Self::FarShown { key, chunk } => Event::FarShown { key, chunk: convert(chunk) },
            Self::FarLeft { key } => Event::FarLeft { key },
        }
    }
}
