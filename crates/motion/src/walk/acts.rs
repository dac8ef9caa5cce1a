//! What each action comes to. Everything is read before anything is changed, so an action that lacks
//! chunks can be tried again.

use super::ground::{Step, Stop};
use super::motion::{Motion, Path};
use super::tiles::Tiles;
use super::walker::Apply;
use super::{Action, Door, Event, Walker, items};
use tilecraft_morsels::{ObjectId, Value};
use tilecraft_world::{World, WorldError};

/// How far ahead of the feet an item is put down, in cells.
const DROP_AHEAD: f64 = 0.3;

impl Walker {
    /// `None` if there was nothing to do.
    pub(super) fn begin(
        &mut self,
        action: Action,
        repeat: bool,
        world: &mut World,
        apply: Apply<'_>,
    ) -> Result<Option<Motion>, WorldError> {
        let (path, ending) = match (action, action.step()) {
            (_, Some(quarters)) => return self.step(action, quarters, repeat, world),
            (Action::TurnLeft | Action::TurnRight, _) => {
                let quarters = if action == Action::TurnLeft { 1 } else { -1 };
                self.facing = self.facing.turned(quarters);
                self.input.blocked.clear();
                (Path::Turn(quarters), Some(Event::Turned(self.facing)))
            }
            _ => {
                let event = match action {
                    Action::PickUp => self.pick_up(world, apply)?,
                    Action::Drop(item) => self.put_down(item, world, apply)?,
                    _ => self.reach_ahead(world, apply)?,
                };
                let Some(event) = event else { return Ok(None) };
                self.events.push(event);
                (Path::Still, None)
            }
        };
        Ok(Some(Motion::new(path, &self.style, repeat, ending)))
    }

    fn step(
        &mut self,
        action: Action,
        quarters: i32,
        repeat: bool,
        world: &mut World,
    ) -> Result<Option<Motion>, WorldError> {
        let (from, towards) = (self.footing, self.facing.turned(quarters));
        let (path, ending) = match Tiles::new(world).step(from, towards, &self.style) {
            Ok(Step { to, sill }) => {
                (self.footing, self.input.bumped) = (to, [false; 4]);
                self.input.blocked.clear();
                (
                    Path::Step { start: from.feet(), sill },
                    Some(Event::Stepped { from: from.cell, to: to.cell }),
                )
            }
            Err(Stop::Blocked(obstacle)) => {
                self.input.block(action);
                // A held key bumps once, however often the world changes elsewhere.
                if std::mem::replace(&mut self.input.bumped[towards as usize], true) && repeat {
                    return Ok(None);
                }
                self.events.push(Event::Bumped { towards, obstacle });
                (Path::Bump(towards), None)
            }
            Err(Stop::World(error)) => return Err(error),
        };
        Ok(Some(Motion::new(path, &self.style, repeat, ending)))
    }

    fn reach_ahead(&self, world: &mut World, apply: Apply<'_>) -> Result<Option<Event>, WorldError> {
        let from = self.footing.exit(self.facing);
        let Some(door) = Door::beside(world, from, self.facing)? else {
            return Ok(from.neighbour(self.facing.face()).map(Event::Used));
        };
        let has = |key: &str| self.carried(world).any(|item| item.value("key") == Some(&Value::from(key)));
        if !door.is_open && !door.key(world).is_none_or(has) {
            return Ok(Some(Event::Locked(door)));
        }
        let transaction = door.toggling(world)?;
        apply(world, &transaction)?;
        Ok(Some(if door.is_open { Event::Closed(door) } else { Event::Opened(door) }))
    }

    /// The cell ahead may be solid, as a table is, but not behind a wall.
    fn pick_up(&self, world: &mut World, apply: Apply<'_>) -> Result<Option<Event>, WorldError> {
        let (from, face) = (self.footing.exit(self.facing), self.facing.face());
        let open = Tiles::new(world).barrier(from, face)?.is_none();
        let near = tilecraft_brush::Rect::new(self.footing.cell, from).grown(1);
        world.contents().require(world.contents().brushes_in(near))?;
        let mut cells = [self.footing.cell].into_iter().chain(from.neighbour(face).filter(|_| open));
        let Some(item) = cells.find_map(|cell| items::nearest(world, cell, self.before_feet())) else {
            return Ok(None);
        };
        let (transaction, item) = items::picking_up(world, &self.name, item)?;
        apply(world, &transaction).map(|()| Some(Event::PickedUp(item)))
    }

    fn put_down(
        &self,
        item: ObjectId,
        world: &mut World,
        apply: Apply<'_>,
    ) -> Result<Option<Event>, WorldError> {
        let Some(transaction) = items::dropping(world, &self.name, item, self.before_feet()) else {
            return Ok(None);
        };
        apply(world, &transaction).map(|()| Some(Event::Dropped(item)))
    }

    /// A point on the ground a little ahead, within its own cell.
    fn before_feet(&self) -> [f64; 3] {
        let ([x, _, z], [dx, _, dz], shape) =
            (self.footing.feet(), self.facing.face().normal().map(f64::from), self.footing.shape);
        let height = shape.height() + (shape.height_towards(self.facing) - shape.height()) * 2.0 * DROP_AHEAD;
        [x + dx * DROP_AHEAD, f64::from(self.footing.cell.y) + height.max(0.0), z + dz * DROP_AHEAD]
    }
}
