//! Saving without holding up a frame.

use crate::host::Save;
use crate::{TileWorld, WorldChange, WorldEvent};
use bevy::prelude::*;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Saving {
    pub(crate) is_wanted: bool,
    task: Option<Save>,
}

impl Saving {
    pub(crate) fn is_busy(&self) -> bool {
        self.is_wanted || self.task.is_some()
    }

    /// Completes whatever was asked for, since a game often saves and quits in one frame.
    pub(crate) fn flush(&mut self, world: &mut tilecraft::World) {
        let under_way = self.task.take().and_then(Save::finish).map(|outcome| world.finish_save(outcome));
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
        if let Some(outcome) = saving.task.as_mut().and_then(Save::check) {
            saving.task = None;
            report(match world.finish_save(outcome) {
                Ok(_) => WorldChange::Saved,
                Err(error) => WorldChange::SaveFailed(Arc::new(error)),
            });
        }
        if saving.task.is_none() && std::mem::take(&mut saving.is_wanted) {
            match world.begin_save() {
                Ok(job) => saving.task = Some(Save::start(job)),
                Err(error) => report(WorldChange::SaveFailed(Arc::new(error))),
            }
        }
    }
}
