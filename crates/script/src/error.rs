//! Why a verb or a script fails.

use tilecraft_brush::BrushError;
use tilecraft_world::WorldError;

/// Why one verb failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerbError {
    /// The words are not a verb as it is written.
    #[error("{0}")]
    Usage(String),
    /// There was no step to undo or redo.
    #[error("there is nothing to {0}")]
    NothingTo(&'static str),
    /// The clipboard is empty.
    #[error(
        "nothing has been copied; copy or cut earlier in the script, or give `edit` a `--clipboard FILE`"
    )]
    NothingCopied,
    /// A verb of your own cannot do its work, for this reason.
    #[error("{0}")]
    Other(String),
    /// A verb of your own applied a transaction where it should have returned it. That is not taken back.
    #[error("the verb `{0}` changed the world itself; it must only return its transaction")]
    Applied(String),
    /// The world refused the change.
    #[error(transparent)]
    World(#[from] WorldError),
}

impl From<BrushError> for VerbError {
    fn from(error: BrushError) -> Self {
        Self::World(error.into())
    }
}

/// Why a script failed. The world is as it was before the script.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct ScriptError {
    /// Counted from 1.
    pub line: usize,
    /// What went wrong there.
    pub cause: VerbError,
}
