//! A whole script as one transaction.

use super::{ScriptError, VerbError, lines, run_line, take_back};
use crate::{History, Transaction, World, WorldError};

/// The net change of a script, found by running it and taking it back.
///
/// In a world whose chunks come over a network, a line may fail for lack of them. The later lines are then
/// run all the same, so that one round trip fetches what they lack too.
pub(crate) fn describe(world: &mut World, script: &str) -> Result<Transaction, ScriptError> {
    let (mut history, start, mut failure, mut last) =
        (History::for_script(), world.objects().clone(), None, 0);
    let clipboard = world.clipboard.clone();
    for (line, text) in lines(script) {
        last = line;
        let Err(cause) = run_line(world, &mut history, &text) else { continue };
        let first = failure.get_or_insert(ScriptError { line, cause });
        if !matches!(first.cause, VerbError::World(WorldError::NotLoaded(_))) {
            break;
        }
    }
    let at_end = |error: WorldError| ScriptError { line: last, cause: error.into() };
    let objects = world.objects().changes_since(&start);
    let cells = world.blocking(|world| history.written(world));
    take_back(world, &mut history).map_err(at_end)?;
    if failure.is_some() {
        world.clipboard = clipboard;
    }
    failure.map_or_else(|| Ok(Transaction::from_raw(cells.map_err(at_end)?.into_edits(), objects)), Err)
}
