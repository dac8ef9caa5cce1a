//! The controller's state, and time passing.

use super::ground::Footing;
use super::input::Input;
use super::motion::{Look, Motion, Path};
use super::shape::Shape;
use super::tiles::Tiles;
use super::{Action, Event, Facing, Pose, Style, items};
use std::time::Duration;
use std::vec::Drain;
use tilecraft_grid::{CellPos, Face};
use tilecraft_morsels::ObjectRef;
use tilecraft_world::{Needs, Transaction, World, WorldError};

/// A held key or a bottomless fall would keep a longer update busy for as long as it was asked to.
const LONGEST_UPDATE: Duration = Duration::from_secs(60);

pub(super) type Apply<'a> = &'a mut dyn FnMut(&mut World, &Transaction) -> Result<(), WorldError>;

/// Someone in a cell, one cell tall, facing one of four ways. See the [module](super).
#[derive(Clone, Debug)]
pub struct Walker {
    pub(super) name: String,
    pub(super) style: Style,
    /// Where the motion under way will leave it.
    pub(super) footing: Footing,
    pub(super) facing: Facing,
    pub(super) input: Input,
    pub(super) events: Vec<Event>,
    motion: Option<Motion>,
    look: Look,
    /// Cells, in the fall under way.
    fallen: u32,
    /// The world's count of edits when the footing was last looked at.
    checked: Option<u64>,
    needs: Option<Needs>,
}

impl Walker {
    /// With its feet in `cell`. If nothing is under that, it falls on the first update.
    pub fn new(cell: impl Into<CellPos>, facing: Facing) -> Self {
        let (style, input, events, motion, look, fallen, checked, needs) = Default::default();
        let (name, footing) = ("player".to_owned(), Footing { cell: cell.into(), shape: Shape::Empty });
        Self { name, style, footing, facing, input, events, motion, look, fallen, checked, needs }
    }

    /// With another name than `player`. The world keeps what it carries under this name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its timing and rules.
    pub fn style(&self) -> &Style {
        &self.style
    }

    /// A change takes effect from the next movement.
    pub fn style_mut(&mut self) -> &mut Style {
        &mut self.style
    }

    /// The cell that its feet are in, or are on their way to.
    pub fn cell(&self) -> CellPos {
        self.footing.cell
    }

    /// The way that it faces, or is turning to.
    pub fn facing(&self) -> Facing {
        self.facing
    }

    /// Where its eye is now, with free look.
    pub fn pose(&self) -> Pose {
        let (mut eye, mut yaw, [aside, pitch]) =
            (self.footing.feet(), self.facing.yaw(), self.look.angles(&self.style));
        self.motion.iter().for_each(|motion| motion.rewind(&mut eye, &mut yaw, self.style.bob));
        eye[1] += self.style.eye_height;
        Pose { eye, yaw: yaw + aside, pitch }
    }

    /// Whether it has nothing under way and nothing to do next.
    pub fn is_idle(&self) -> bool {
        self.motion.is_none() && self.needs.is_none() && self.input.next().is_none()
    }

    /// The chunks that it is waiting for.
    pub fn needs(&self) -> Option<&Needs> {
        self.needs.as_ref()
    }

    /// The items that it carries, in order of id.
    pub fn carried<'a>(&self, world: &'a World) -> impl Iterator<Item = ObjectRef<'a>> + use<'a> {
        items::carried(world, &self.name)
    }

    /// Puts it somewhere else at once, and forgets what was queued. Held actions stay held.
    pub fn teleport(&mut self, cell: impl Into<CellPos>, facing: Facing) {
        let input = Input { held: std::mem::take(&mut self.input.held), ..Input::default() };
        (self.footing, self.facing, self.input) =
            (Footing { cell: cell.into(), shape: Shape::Empty }, facing, input);
        (self.motion, self.fallen, self.checked, self.needs) = (None, 0, None, None);
    }

    /// Asks for an action once, after those asked for before. Says whether the queue had room for it.
    pub fn press(&mut self, action: Action) -> bool {
        let has_room = self.input.queue.len() < self.style.queue.saturating_add(self.motion.is_none().into());
        self.input.queue.extend(has_room.then_some(action));
        has_room
    }

    /// Tells whether an action's key is down; call it every frame or only on changes. Going down is a
    /// [press](Self::press). While the queue is empty, the step or turn that went down last repeats.
    pub fn hold(&mut self, action: Action, down: bool) {
        if !down {
            self.input.held.retain(|&held| held != action);
        } else if !self.input.held.contains(&action) {
            self.input.held.push(action);
            self.press(action);
        }
    }

    /// Turns the view by radians to the left and up, without turning the walker. It stays there until
    /// [`release_look`](Self::release_look).
    pub fn look_by(&mut self, yaw: f64, pitch: f64) {
        self.look.turn([yaw, pitch], &self.style);
    }

    /// Lets the view swing back to straight ahead.
    pub fn release_look(&mut self) {
        self.look.release();
    }

    /// Lets `time` pass, up to a minute, and gives what happened. How time is cut into updates makes no
    /// difference. Where chunks are not loaded, it waits. When idle in an unchanged world, it does nothing.
    ///
    /// # Errors
    /// If a chunk that it needs is damaged, or the world refuses a change. That action is forgotten, and
    /// the events before it come with the next update.
    pub fn update(&mut self, world: &mut World, time: Duration) -> Result<Drain<'_, Event>, WorldError> {
        self.update_with(world, time, |world, transaction| world.apply(transaction).map(drop))
    }

    /// [`update`](Self::update), with its changes to doors and items made by `apply`, which may record
    /// them in a history or send them to other players.
    ///
    /// # Errors
    /// As for `update`, and those of `apply`.
    pub fn update_with(
        &mut self,
        world: &mut World,
        time: Duration,
        mut apply: impl FnMut(&mut World, &Transaction) -> Result<(), WorldError>,
    ) -> Result<Drain<'_, Event>, WorldError> {
        self.run(world, time, &mut apply, false)?;
        Ok(self.events.drain(..))
    }

    /// [`update`](Self::update), loading what it lacks instead of waiting.
    ///
    /// # Errors
    /// As for `update`, or if loading fails.
    pub fn update_blocking(
        &mut self,
        world: &mut World,
        time: Duration,
    ) -> Result<Drain<'_, Event>, WorldError> {
        self.run(world, time, &mut |world, transaction| world.apply(transaction).map(drop), true)?;
        Ok(self.events.drain(..))
    }

    fn run(
        &mut self,
        world: &mut World,
        time: Duration,
        apply: Apply<'_>,
        load: bool,
    ) -> Result<(), WorldError> {
        self.look.advance(time);
        let mut time = time.min(LONGEST_UPDATE);
        loop {
            if let Some(motion) = &mut self.motion {
                let Some(spare) = motion.advance(time) else { return Ok(()) };
                self.events.extend(motion.ending);
                (self.motion, time) = (None, spare);
            }
            let next = if load {
                world.blocking(|world| self.next_motion(world, apply))
            } else {
                self.next_motion(world, apply)
            };
            let was_waiting = self.needs.take().is_some();
            match next {
                Ok(None) => return Ok(()),
                Ok(motion) => self.motion = motion,
                Err(WorldError::NotLoaded(needs)) => {
                    self.events.extend((!was_waiting).then_some(Event::Waiting));
                    self.needs = Some(needs);
                    return Ok(());
                }
                Err(error) => {
                    self.input.next().into_iter().for_each(|(action, _)| self.input.block(action));
                    self.input.queue.pop_front();
                    return Err(error);
                }
            }
        }
    }

    fn next_motion(&mut self, world: &mut World, apply: Apply<'_>) -> Result<Option<Motion>, WorldError> {
        if self.checked != Some(world.store().edits()) {
            self.footing = Tiles::new(world).footing(self.footing.cell)?;
            self.checked = Some(world.store().edits());
            self.input.blocked.clear();
        }
        let Footing { cell, shape } = self.footing;
        if let (Shape::Empty, Some(below)) = (shape, cell.neighbour(Face::NegY)) {
            let path = Path::Fall { start: self.footing.feet()[1], cells: self.fallen };
            self.footing = Tiles::new(world).footing(below)?;
            self.events.extend((self.fallen == 0).then_some(Event::Fell(cell)));
            self.fallen = self.fallen.saturating_add(1);
            return Ok(Some(Motion::new(path, &self.style, false, None)));
        } else if self.fallen > 0 {
            // Steps that were asked for on the level above make no sense here.
            self.input.queue.clear();
            self.events.push(Event::Landed { cell, height: std::mem::take(&mut self.fallen) });
        }
        while let Some((action, repeat)) = self.input.next() {
            let motion = self.begin(action, repeat, world, apply)?;
            self.input.queue.pop_front();
            if motion.is_some() {
                return Ok(motion);
            }
        }
        Ok(None)
    }
}
