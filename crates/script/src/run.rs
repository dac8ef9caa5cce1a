//! Running a script, line by line.

use crate::{ScriptError, VerbError, Verbs};
use tilecraft_world::{History, Transaction, World, WorldError};

impl Verbs {
    /// Runs a script with one verb a line, each of them one step for `undo` and `redo`. Words may be
    /// quoted, and `#` begins a comment. Returns how many verbs it ran.
    ///
    /// # Errors
    /// For the first line that fails, after taking back those before it.
    pub fn run_blocking(&self, world: &mut World, script: &str) -> Result<usize, ScriptError> {
        let (mut history, mut count) = (History::for_script(), 0);
        for (line, text) in (1..).zip(script.lines()) {
            match self.run_line(world, &mut history, text) {
                Ok(ran) => count += usize::from(!matches!(ran, Ran::Nothing)),
                Err(cause) => {
                    let undone = take_back(world, &mut history);
                    return Err(ScriptError { line, cause: undone.err().map_or(cause, Into::into) });
                }
            }
        }
        Ok(count)
    }

    pub(crate) fn run_line(
        &self,
        world: &mut World,
        history: &mut History,
        line: &str,
    ) -> Result<Ran, VerbError> {
        // Whatever followed it would pass for part of a comment.
        if line.contains('\r') {
            return Err(VerbError::Usage(
                "a carriage return stands alone; end lines with LF or CR LF".into(),
            ));
        }
        let words = shlex::split(line).ok_or_else(|| VerbError::Usage("a quotation is not closed".into()))?;
        match words.as_slice() {
            [] => Ok(Ran::Nothing),
            [word] if word == "undo" => {
                history.undo_blocking(world)?.map(|_| Ran::Undo).ok_or(VerbError::NothingTo("undo"))
            }
            [word] if word == "redo" => {
                history.redo_blocking(world)?.map(|_| Ran::Redo).ok_or(VerbError::NothingTo("redo"))
            }
            _ => {
                let transaction = self.describe_verb_blocking(world, &words)?;
                history.apply_blocking(world, &words[0], &transaction)?;
                Ok(Ran::Verb(transaction))
            }
        }
    }
}

pub(crate) fn take_back(world: &mut World, history: &mut History) -> Result<(), WorldError> {
    while history.undo_blocking(world)?.is_some() {}
    Ok(())
}

/// What a line did.
pub(crate) enum Ran {
    Nothing,
    Undo,
    Redo,
    Verb(Transaction),
}
