//! What can go wrong in live editing.

use std::sync::Arc;
use tilecraft_codec::ReadError;
use tilecraft_store::CellError;
use tilecraft_world::WorldError;

/// A failed call on a hub, a replica or their sockets.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LiveError {
    /// The world refused, lacks chunks, or could not be saved.
    #[error(transparent)]
    World(#[from] WorldError),
    /// An edit breaks a rule or a limit, and has changed nothing.
    #[error("the edit was refused: {0}")]
    Refused(String),
    /// The server will have nothing more to do with this client, as after a wrong token.
    #[error("the server turned this client away: {0}")]
    Rejected(String),
    /// A message is not what the protocol allows.
    #[error("the server sent a message that makes no sense: {0}")]
    Protocol(#[from] ReadError),
    /// A token, an address or a world cannot be used for live editing.
    #[error("{0}")]
    Unusable(String),
    /// A socket failed, or nothing came from it in time.
    #[error("cannot {action}: {cause}")]
    Network {
        /// What was being done, with the address.
        action: String,
        /// What the system said.
        cause: Arc<std::io::Error>,
    },
}

impl LiveError {
    /// Whether the call only lacked chunks. They have been asked for, so it can be made again soon.
    pub fn is_not_loaded(&self) -> bool {
        matches!(self, Self::World(WorldError::NotLoaded(_)))
    }
}

impl From<CellError> for LiveError {
    fn from(error: CellError) -> Self {
        Self::World(error.into())
    }
}
