//! Saving without holding up a frame.

use crate::{TileWorld, WorldChange, WorldEvent};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{IoTaskPool, Task, block_on};
use std::sync::Arc;
use tilecraft::SaveOutcome;

#[derive(Default)]
pub(crate) struct Saving {
    pub(crate) is_wanted: bool,
    task: Option<Task<SaveOutcome>>,
}

impl Saving {
    pub(crate) fn is_busy(&self) -> bool {
        self.is_wanted || self.task.is_some()
    }

    /// Completes whatever was asked for, since a game often saves and quits in one frame.
    pub(crate) fn flush(&mut self, world: &mut tilecraft::World) {
        let under_way = self.task.take().map(|task| world.finish_save(block_on(task)));
        let wanted = std::mem::take(&mut self.is_wanted).then(|| world.save());
        if let Some(Err(error)) = wanted.or(under_way) {
            error!("{error}");
        }
    }
}

pub(crate) fn update(mut worlds: Query<(Entity, &mut TileWorld)>, mut events: MessageWriter<WorldEvent>) {
    for (entity, mut tiles) in &mut worlds {
        let TileWorld { world, saving, .. } = tiles.bypass_change_detection();
        let mut report = |change| WorldEvent::send(&mut events, entity, change);
        if let Some(outcome) = saving.task.as_mut().and_then(check_ready) {
            saving.task = None;
            report(match world.finish_save(outcome) {
                Ok(_) => WorldChange::Saved,
                Err(error) => WorldChange::SaveFailed(Arc::new(error)),
            });
        }
        if saving.task.is_none() && std::mem::take(&mut saving.is_wanted) {
            match world.begin_save() {
                Ok(job) => saving.task = Some(IoTaskPool::get().spawn(async move { job.run() })),
                Err(error) => report(WorldChange::SaveFailed(Arc::new(error))),
            }
        }
    }
}
