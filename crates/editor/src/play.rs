//! Walking the level. Whatever the walker changes, such as a door, is taken back at the end.

use crate::objects;
use crate::roam::Roam;
use crate::space::{cell_at, cell_size};
use anyhow::{Context, Result};
use glam::DVec3;
use std::time::Duration;
use tilecraft::walk::{Action, Event, Facing, Obstacle, Walker};
use tilecraft::{CellPos, History, Slot, World};
use tilecraft_render::Camera;

/// In cells. It is enough for terraces, and keeps the walker on the world.
const MOST_DROP: u32 = 4;
/// Enough for the walker to land, or to finish any action.
const AT_ONCE: Duration = Duration::from_secs(1);
const MESSAGE_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Play {
    /// In a free walk it only opens doors and carries items, from wherever the mover has come to.
    pub(crate) walker: Walker,
    /// While the walk is free of the grid.
    pub(crate) roam: Option<Roam>,
    /// What the walker has yet to do, in a free walk.
    asked: Vec<Action>,
    /// How long the message has been up, in a free walk.
    said_for: Duration,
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
            roam: None,
            asked: Vec::new(),
            said_for: Duration::ZERO,
            copy: copy.map(Box::new),
            changes,
            was_unsaved: world.has_unsaved_edits(),
            message: None,
        })
    }

    pub(crate) fn update(&mut self, level: &mut World, time: Duration, is_free: bool) -> Result<()> {
        if is_free && self.roam.is_none() {
            // It must have landed, or have found the road that it stands on.
            self.walk(level, AT_ONCE)?;
            let pose = self.walker.pose();
            let feet = DVec3::from(pose.eye) - DVec3::Y * self.walker.style().eye_height;
            self.roam = Some(Roam::new(self.copy.as_deref().unwrap_or(level), feet, pose.yaw)?);
        }
        self.roam.take_if(|_| !is_free);
        let (Some(roam), world) = (&mut self.roam, self.copy.as_deref_mut().unwrap_or(level)) else {
            return self.walk(level, time);
        };
        self.said_for += time;
        self.message.take_if(|_| self.said_for > MESSAGE_TIME);
        if let Some(words) = roam.update(world, time)? {
            (self.message, self.said_for) = (Some(words.into()), Duration::ZERO);
        }
        let (cell, facing) = roam.stance(world);
        self.walker.teleport(cell, facing);
        for action in std::mem::take(&mut self.asked) {
            self.walk(level, AT_ONCE)?;
            self.walker.press(action);
            self.walk(level, AT_ONCE)?;
        }
        Ok(())
    }

    pub(crate) fn is_busy(&self) -> bool {
        let is_roaming = |roam: &Roam| roam.is_busy() || !self.asked.is_empty() || self.message.is_some();
        self.roam.as_ref().map_or(!self.walker.is_idle(), is_roaming)
    }

    /// Opens a door, or picks up or puts down an item.
    pub(crate) fn act(&mut self, action: Action) {
        // Picking up nothing has no event. Any that comes puts its own words here.
        let words = (action == Action::PickUp).then(|| "There is nothing here to pick up.".into());
        (self.message, self.said_for) = (words, Duration::ZERO);
        if self.roam.is_some() { self.asked.push(action) } else { _ = self.walker.press(action) }
    }

    pub(crate) fn look_by(&mut self, yaw: f64, pitch: f64) {
        match &mut self.roam {
            Some(roam) => roam.look_by(yaw, pitch),
            None => self.walker.look_by(yaw, pitch),
        }
    }

    fn walk(&mut self, level: &mut World, time: Duration) -> Result<()> {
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
                Event::Used(_) => match &mut self.roam {
                    Some(roam) => {
                        roam.jumps = true;
                        None
                    }
                    None => Some("There is no door ahead.".into()),
                },
                Event::Locked(_) => Some("It is locked.".into()),
                Event::Bumped { obstacle: Obstacle::Door(_), .. } => {
                    Some("The door is shut. Open it first.".into())
                }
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
        match item {
            Some(item) => self.act(Action::Drop(item)),
            None => (self.message, self.said_for) = (Some("You carry nothing.".into()), Duration::ZERO),
        }
    }

    pub(crate) fn camera(&self, world: &World) -> Camera {
        let (pose, cell) = (self.walker.pose(), cell_size(world));
        if let Some((eye, forward)) = self.roam.as_ref().map(Roam::sight) {
            return Camera::between(eye.into(), (eye + forward * cell.x).into(), 68.0);
        }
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
