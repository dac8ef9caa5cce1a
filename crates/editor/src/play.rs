//! Walking the level. Whatever the walker changes, such as a door, is taken back at the end.

use crate::objects;
use crate::space::{cell_at, cell_size};
use anyhow::{Context, Result};
use glam::DVec3;
use std::time::Duration;
use tilecraft::walk::{Action, Event, Facing, Obstacle, Walker};
use tilecraft::{CellPos, History, Slot, World};
use tilecraft_render::Camera;

/// In cells. It is enough for terraces, and keeps the walker on the world.
const MOST_DROP: u32 = 4;

pub(crate) struct Play {
    pub(crate) walker: Walker,
    /// A live world is everyone's, so it is a copy that is walked.
    pub(crate) copy: Option<Box<World>>,
    changes: History,
    pub(crate) was_unsaved: bool,
    /// What last happened, in words.
    pub(crate) message: Option<String>,
}

fn facing(degrees: f64) -> Facing {
    Facing::North.turned((degrees / 90.0).round() as i32)
}

impl Play {
    /// At the world's start object, or else in `cell`, looking the way of `yaw`.
    pub(crate) fn new(world: &World, copy: Option<World>, cell: Option<CellPos>, yaw: f64) -> Result<Self> {
        let starts = world.brushes().objects().of_type(objects::START);
        let start = starts.filter_map(|start| objects::transform(world, start.id())).next();
        let start = start.map(|start| (cell_at(start.position.into()), objects::heading(start)));
        let (cell, degrees) = start.or(cell.map(|cell| (cell, yaw))).context(
            "there is nothing to stand on in the middle of the view; look at the ground, or place a start object",
        )?;
        let mut walker = Walker::new(cell, facing(degrees));
        walker.style_mut().max_drop = Some(MOST_DROP);
        let mut changes = History::new();
        changes.set_byte_cap(usize::MAX);
        Ok(Self {
            walker,
            copy: copy.map(Box::new),
            changes,
            was_unsaved: world.has_unsaved_edits(),
            message: None,
        })
    }

    pub(crate) fn update(&mut self, level: &mut World, time: Duration) -> Result<()> {
        let world = self.copy.as_deref_mut().unwrap_or(level);
        if let Some(needs) = self.walker.needs().cloned() {
            // What comes over a network is not here yet, and the walker waits for it.
            _ = world.load_blocking(&needs);
        }
        // Voxel ground has to be climbed. Indoors, that would put the walker on the furniture.
        if let Ok(floor) = world.composed(Slot::Floor, self.walker.cell()) {
            self.walker.style_mut().climbs = floor.is_none();
        }
        let changes = &mut self.changes;
        let events =
            self.walker.update_with(world, time, |world, change| changes.apply(world, "Play", change))?;
        for event in events {
            let name = |id| objects::find(world, id).map_or("item", objects::title);
            self.message = match event {
                Event::Locked(_) => Some("It is locked.".into()),
                Event::Bumped { obstacle: Obstacle::Door(_), .. } => Some("Space opens the door.".into()),
                Event::PickedUp(item) => Some(format!("You have the {}.", name(item))),
                Event::Dropped(item) => Some(format!("You put the {} down.", name(item))),
                Event::Waiting => Some("Loading…".into()),
                _ => None,
            };
        }
        Ok(())
    }

    /// Whether the level is still as it was.
    pub(crate) fn is_untouched(&self) -> bool {
        self.copy.is_some() || self.changes.undo_labels().next().is_none()
    }

    pub(crate) fn carried<'a>(&'a self, level: &'a World) -> Vec<&'a str> {
        self.walker.carried(self.copy.as_deref().unwrap_or(level)).map(objects::title).collect()
    }

    pub(crate) fn drop_item(&mut self, level: &World) {
        let item = self.walker.carried(self.copy.as_deref().unwrap_or(level)).next().map(|item| item.id());
        item.into_iter().for_each(|item| _ = self.walker.press(Action::Drop(item)));
    }

    pub(crate) fn camera(&self, world: &World) -> Camera {
        let (pose, cell) = (self.walker.pose(), cell_size(world));
        let (eye, forward) = (DVec3::from(pose.eye) * cell, DVec3::from(pose.forward()));
        // From a little behind the cell's middle, its own walls and floor are in the picture.
        let eye = eye - forward.with_y(0.0) * cell * 0.3;
        Camera::between(eye.into(), (eye + forward * cell.x).into(), 68.0)
    }

    /// Leaves the level as it was.
    pub(crate) fn stop(mut self, level: &mut World) -> Result<()> {
        while self.copy.is_none() && level.blocking(|world| self.changes.undo(world))?.is_some() {}
        Ok(())
    }
}
