//! Verbs and scripts as live edits.

use crate::{ScriptError, VerbError, Verbs};
#[cfg(feature = "live-sockets")]
use tilecraft_live::Client;
use tilecraft_live::{EditId, LiveError, Replica};
use tilecraft_world::WorldError;

/// Why a verb or a script was not made as a live edit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LiveEditError {
    /// The replica refused the edit, lacks chunks for it, or has lost its server.
    #[error(transparent)]
    Live(#[from] LiveError),
    /// The verb failed.
    #[error(transparent)]
    Verb(VerbError),
    /// A line of the script failed.
    #[error(transparent)]
    Script(ScriptError),
}

impl LiveEditError {
    /// Whether it only lacked chunks. They have been asked for, so it can be tried again soon.
    pub fn is_not_loaded(&self) -> bool {
        matches!(self, Self::Live(error) if error.is_not_loaded())
    }

    /// A lack of chunks is the replica's to mend, whichever line met it.
    fn unless_lacking(self) -> Self {
        match self {
            Self::Verb(VerbError::World(lack @ WorldError::NotLoaded(_)))
            | Self::Script(ScriptError {
                cause: VerbError::World(lack @ WorldError::NotLoaded(_)), ..
            }) => Self::Live(lack.into()),
            error => error,
        }
    }
}

impl Verbs {
    /// [`Replica::apply`] for one verb, given as its words.
    ///
    /// # Errors
    /// If the verb fails, or as for `apply`.
    pub fn apply_verb(
        &self,
        replica: &mut Replica,
        words: &[impl AsRef<str>],
    ) -> Result<EditId, LiveEditError> {
        let described = replica.describing(|world| self.describe_verb_blocking(world, words));
        let transaction = described.map_err(|error| LiveEditError::Verb(error).unless_lacking())?;
        Ok(replica.apply(words[0].as_ref(), &transaction)?)
    }

    /// The same for a script, as one edit, so that all of it happens or none.
    ///
    /// # Errors
    /// If a line fails, or as for [`Replica::apply`].
    pub fn apply_script(&self, replica: &mut Replica, text: &str) -> Result<EditId, LiveEditError> {
        let clipboard = replica.world().clipboard().cloned();
        let described = replica.describing(|world| self.describe_blocking(world, text));
        let transaction = described.map_err(|error| LiveEditError::Script(error).unless_lacking())?;
        // Another try must paste what this one did.
        Ok(replica
            .apply("script", &transaction)
            .inspect_err(|_| replica.world_mut().restore_clipboard(clipboard))?)
    }

    /// [`apply_verb`](Self::apply_verb), after fetching what it lacks. Like any edit it is sent by the next call that polls.
    ///
    /// # Errors
    /// If the verb fails, or as for [`Client::blocking`].
    #[cfg(feature = "live-sockets")]
    pub fn apply_verb_blocking(
        &self,
        client: &mut Client,
        words: &[impl AsRef<str>],
    ) -> Result<EditId, LiveEditError> {
        fetching(client, &mut |replica| self.apply_verb(replica, words))
    }

    /// [`apply_script`](Self::apply_script), after fetching what it lacks.
    ///
    /// # Errors
    /// If a line fails, or as for [`Client::blocking`].
    #[cfg(feature = "live-sockets")]
    pub fn apply_script_blocking(&self, client: &mut Client, text: &str) -> Result<EditId, LiveEditError> {
        fetching(client, &mut |replica| self.apply_script(replica, text))
    }
}

#[cfg(feature = "live-sockets")]
fn fetching(
    client: &mut Client,
    edit: &mut dyn FnMut(&mut Replica) -> Result<EditId, LiveEditError>,
) -> Result<EditId, LiveEditError> {
    client.blocking(|replica| match edit(replica) {
        Err(LiveEditError::Live(error)) => Err(error),
        outcome => Ok(outcome),
    })?
}
