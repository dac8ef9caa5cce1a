//! What a streamer tells its host.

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
}

impl<C, E> Event<C, E> {
    /// The chunk that it is about.
    pub fn key(&self) -> ChunkKey {
        let (Self::Entered { key, .. }
        | Self::Changed { key, .. }
        | Self::Left { key }
        | Self::Failed { key, .. }) = self;
        *key
    }

    /// The same event with other contents.
    pub fn map<D>(self, convert: impl FnOnce(C) -> D) -> Event<D, E> {
        match self {
            Self::Entered { key, chunk } => Event::Entered { key, chunk: convert(chunk) },
            Self::Changed { key, chunk } => Event::Changed { key, chunk: convert(chunk) },
            Self::Left { key } => Event::Left { key },
            Self::Failed { key, error } => Event::Failed { key, error },
        }
    }
}
