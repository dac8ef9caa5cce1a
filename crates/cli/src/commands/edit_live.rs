//! `tilecraft edit`, as the client of a live server.

use super::serve::given_token;
use crate::Studio;
use crate::WrongUsage;
use anyhow::{Context, Result};
use std::path::Path;
use tilecraft::live::{Joining, LiveError};
use tilecraft::script::{LiveEditError, VerbError};

/// Runs a script, given as its name and its text, or else a verb.
pub(super) fn edit(
    url: &str,
    token: Option<&str>,
    clipboard: Option<&Path>,
    script: Option<(String, String)>,
    verb: &[String],
    studio: &Studio,
) -> Result<()> {
    let joining = Joining::open(url, given_token(token)?).map_err(|error| match error {
        LiveError::Unusable(problem) => WrongUsage(problem).into(),
        other => anyhow::Error::from(other),
    });
    let mut client = joining?.finish_blocking()?;
    studio.equip(client.world_mut())?;
    let kept = crate::clipboard::Kept::read(clipboard, client.world_mut())?;
    let committed = client.commit_blocking(|client| -> Result<_> {
        let edit = match &script {
            Some((name, text)) => studio
                .verbs()
                .apply_script_blocking(client, text)
                .with_context(|| format!("nothing was saved: {name}"))?,
            None => match studio.verbs().apply_verb_blocking(client, verb) {
                Err(LiveEditError::Verb(VerbError::Usage(problem))) => return Err(WrongUsage(problem).into()),
                result => result?,
            },
        };
        // What was cut must be safe before it leaves the world.
        kept.write(client.world(), script.is_none())?;
        Ok(edit)
    });
    match committed {
        Err(error) if error.is::<LiveError>() && client.pending_edits() > 0 => {
            Err(error).context("the edit may or may not have been saved")
        }
        outcome => outcome,
    }
}
