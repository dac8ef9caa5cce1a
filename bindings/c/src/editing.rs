//! Verbs, and steps to undo.

use crate::foreign;
use crate::status::{Outcome, TcStatus};
use crate::world::{Open, from_world, on_world};
use crate::{TcString, TcTexts, TcWorld};
use std::mem::MaybeUninit;
use tilecraft::script::Verbs;
use tilecraft::{History, Transaction, World, WorldError};

impl Open {
    pub(crate) fn apply(&mut self, label: &str, edit: &Transaction) -> Outcome {
        Ok(self.history.apply_blocking(&mut self.world, label, edit)?)
    }

    /// Works an edit out and makes it, loading what either lacks.
    pub(crate) fn edit(
        &mut self,
        label: &str,
        mut describe: impl FnMut(&mut World) -> Result<Transaction, WorldError>,
    ) -> Outcome {
        let edit = self.world.blocking(|world| {
            // What it was worked out from must have been in memory at the time.
            describe(world).and_then(|edit| {
                Ok(world.contents().require_objects(edit.object_changes()).map(|()| edit)?)
            })
        })?;
        self.apply(label, &edit)
    }
}

/// Runs a script with one verb a line, as `tilecraft edit` does. It is one step to undo.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_run_blocking(world: *mut TcWorld, script: TcString<'_>) -> TcStatus {
    on_world(world, |open| {
        let edit = Verbs::new().describe_blocking(&mut open.world, script.get("script")?)?;
        open.apply("script", &edit)
    })
}

/// Runs one verb, given as its words, so that no name needs quoting. It costs less than a script of one line.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_verb_blocking(
    world: *mut TcWorld,
    words: *const TcString<'_>,
    count: usize,
) -> TcStatus {
    on_world(world, |open| {
        // SAFETY: The caller promises it.
        let words = unsafe { foreign::items(words, count, "words") }?;
        let words = words.iter().map(|word| word.get("words")).collect::<Outcome<Vec<_>>>()?;
        let edit = Verbs::new().describe_verb_blocking(&mut open.world, &words)?;
        open.apply(words[0], &edit)
    })
}

/// Makes one step of all edits until `tc_world_end_step`, such as the moves of a drag. Pairs of the two nest.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_begin_step(world: *mut TcWorld, label: TcString<'_>) -> TcStatus {
    on_world(world, |open| label.get("label").map(|label| open.history.begin(label)))
}

/// Ends the step that has begun. One that changed nothing is no step.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_end_step(world: *mut TcWorld) -> TcStatus {
    on_world(world, |open| Ok(open.history.end(&mut open.world)?))
}

/// Ends the step that has begun by taking its edits back, as Escape does in a drag.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_cancel_step_blocking(world: *mut TcWorld) -> TcStatus {
    on_world(world, |open| Ok(open.world.blocking(|world| open.history.cancel(world))?))
}

fn travel(
    world: *mut TcWorld,
    done: Option<&mut MaybeUninit<bool>>,
    step: fn(&mut History, &mut World) -> Result<Option<String>, WorldError>,
) -> TcStatus {
    from_world(world, (done, "done"), |open| Ok(step(&mut open.history, &mut open.world)?.is_some()))
}

/// Takes back the last step. `done` says whether there was one.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_undo_blocking(
    world: *mut TcWorld,
    done: Option<&mut MaybeUninit<bool>>,
) -> TcStatus {
    travel(world, done, History::undo_blocking)
}

/// Makes the step that was last undone again. `done` says whether there was one.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_redo_blocking(
    world: *mut TcWorld,
    done: Option<&mut MaybeUninit<bool>>,
) -> TcStatus {
    travel(world, done, History::redo_blocking)
}

/// The labels of the steps that can be undone, or else redone, the next first.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_steps(
    world: *const TcWorld,
    to_redo: bool,
    labels: Option<&mut MaybeUninit<TcTexts>>,
) -> TcStatus {
    from_world(world, (labels, "labels"), |Open { history, .. }| {
        Ok(if to_redo { TcTexts::new(history.redo_labels()) } else { TcTexts::new(history.undo_labels()) })
    })
}
