//! What can go wrong in live editing.

use crate::WorldError;
use crate::script::{ScriptError, VerbError};
use std::sync::Arc;
use tilecraft_codec::ReadError;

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
    /// A verb failed.
    #[error(transparent)]
    Verb(#[from] VerbError),
    /// A script failed.
    #[error(transparent)]
    Script(#[from] ScriptError),
}

impl LiveError {
    /// Whether the call only lacked chunks. They have been asked for, so it can be made again soon.
    pub fn is_not_loaded(&self) -> bool {
        match self {
            Self::World(error)
            | Self::Verb(VerbError::World(error))
            | Self::Script(ScriptError { cause: VerbError::World(error), .. }) => {
                matches!(error, WorldError::NotLoaded(_))
            }
            _ => false,
        }
    }
}
