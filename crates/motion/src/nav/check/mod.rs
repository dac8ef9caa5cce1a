//! Which rooms and objects cannot be reached from the `start`.

mod explore;
mod targets;

use super::{Doors, NavError, Navigator, Unit};
use explore::Verdict;
use std::fmt;
use targets::Target;
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_morsels::Value;
use tilecraft_world::World;
use tilecraft_world::placed::Placed;

/// After so many rounds of finding keys, the player is taken to have them all.
const MOST_ROUNDS: usize = 16;

/// What keeps the player from a room or an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hindrance {
    /// No walk, swim, fall, short jump, door or moving wall leads there or back.
    WalledOff,
    /// No walk leads there, though a jump, a swim or a moving wall may.
    NoWalk,
    /// A locked door, whose key the player cannot get first.
    Locked,
    /// It lies inside solid ground.
    Buried,
}

/// A room or an object that the player cannot walk to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// Such as "room `hall`" or "item `key`".
    pub what: String,
    /// Where it is.
    pub at: CellPos,
    /// Whether it is an object whose property `item` is true.
    pub is_item: bool,
    /// What is in the way.
    pub hindrance: Hindrance,
}

impl Unreached {
    /// Whether it is an item that is walled off, which is hardly ever meant.
    pub fn is_error(&self) -> bool {
        self.is_item && self.hindrance == Hindrance::WalledOff
    }
}

impl fmt::Display for Unreached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.hindrance {
            Hindrance::WalledOff => "it is walled off",
            Hindrance::NoWalk => "no walk leads there",
            Hindrance::Locked => "it is behind a locked door whose key is out of reach",
            Hindrance::Buried => "it is buried",
        };
        write!(f, "{} at {} cannot be reached from the start: {why}", self.what, self.at)
    }
}

/// What [`check_blocking`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// Items first, then other objects, then rooms.
    pub unreached: Vec<Unreached>,
    /// What is wrong with the starts themselves.
    pub warnings: Vec<String>,
    /// How many rooms and objects were left out because the world is too large.
    pub undecided: usize,
}

/// The player, by the properties of a start.
fn player(world: &World, start: &Placed) -> Unit {
    let value = |name| targets::value(world, start, name);
    let number = |name, default| match value(name) {
        Some(Value::Float(number)) => *number,
        Some(Value::Integer(number)) => *number as f64,
        _ => default,
    };
    Unit::new(1.0, number("unit.height", 1.0))
        .with_step(number("unit.step", 1.0))
        .with_drop(number("unit.drop", f64::INFINITY))
        .with_slope(number("unit.slope", 1.0))
        .with_swimming(value("unit.swims") == Some(&Value::Bool(true)))
        .with_diagonals(false)
}

/// Finds the rooms, storeys and placed objects that a player cannot walk to from any object of type `start`. With no start
/// there are none. Objects in the air are left out, as are those whose property `reachable` is false.
///
/// The player opens doors, and locked ones once it can get an item with their `key`. The properties `unit.height`,
/// `unit.step`, `unit.drop`, `unit.slope` and `unit.swims` of the first start describe it, and by default it drops any height.
///
/// The work is bounded, however large the world. Load the models first, since they give tiles their shapes.
///
/// # Errors
/// If a chunk cannot be loaded.
pub fn check_blocking(world: &mut World) -> Result<Reach, NavError> {
    world.load_all_objects_blocking()?;
    let placed = world.placed_in(CellBox::EVERYWHERE).into_iter();
    let (starts, objects): (Vec<_>, Vec<_>) = placed.partition(|own| own.object.type_name() == "start");
    let (mut reach, Some(first)) = (Reach::default(), starts.first()) else { return Ok(Reach::default()) };
    let player = player(world, first);
    if let Err(error) = player.check() {
        reach.warnings.push(format!("{}: {error}, so nothing was checked from it", targets::label(first)));
        return Ok(reach);
    }
    let mut agile =
        Unit::new(1.0, player.height.min(1.0)).with_step(player.step.max(1.0)).with_diagonals(false);
    agile =
        agile.with_drop(f64::INFINITY).with_slope(f64::INFINITY).with_swimming(true).with_doors(Doors::All);
    agile.moves_walls = true;
    let mut walking = Navigator::new(world, player.clone())?;
    let mut points = Vec::new();
    for start in &starts {
        match walking.blocking(world, |own| own.blocks.locate_start(start.transform.position.into())) {
            Ok(_) => points.push(start.transform.position),
            Err(error @ NavError::World(_)) => return Err(error),
            Err(error) => {
                reach.warnings.push(format!("nothing was checked from {}: {error}", targets::label(start)))
            }
        }
        if walking.blocks_read() >= targets::MOST_BLOCKS {
            break;
        }
    }
    if points.is_empty() {
        return Ok(reach);
    }
    let mut left = targets::gather(world, &mut walking, &objects, &mut reach)?;
    let (mut keys, mut is_locked) = (Vec::new(), false);
    for round in 1..=MOST_ROUNDS {
        let had = keys.len();
        let verdicts = explore::verdicts(world, &mut walking, &points, &left)?;
        for (target, verdict) in std::mem::take(&mut left).into_iter().zip(verdicts) {
            reach.undecided += usize::from(verdict == Verdict::Unknown);
            match verdict {
                Verdict::Unreached => left.push(target),
                _ => keys.extend(target.key.filter(|key| !keys.contains(key))),
            }
        }
        is_locked = walking.blocks.roles.has_met_a_lock;
        if left.is_empty() || !is_locked || keys.len() == had {
            break;
        }
        let doors = if round + 1 < MOST_ROUNDS { Doors::WithKeys(keys.clone()) } else { Doors::All };
        walking = Navigator::new(world, player.clone().with_doors(doors))?;
    }
    let mut unlocking = Navigator::new(world, player.with_doors(Doors::All))?;
    let unlocked =
        if is_locked { explore::verdicts(world, &mut unlocking, &points, &left)? } else { Vec::new() };
    let mut agile = Navigator::new(world, agile)?;
    let verdicts = explore::verdicts(world, &mut agile, &points, &left)?;
    let mut pockets = explore::Pockets::default();
    for (index, target) in left.iter().enumerate() {
        let hindrance = match (unlocked.get(index), verdicts[index]) {
            (Some(Verdict::Reached | Verdict::Unknown), _) => Hindrance::Locked,
            (_, Verdict::Unreached) if pockets.is_sealed(world, &mut agile, &points, target)? => {
                Hindrance::WalledOff
            }
            _ => Hindrance::NoWalk,
        };
        reach.unreached.push(Target::unreached(target, hindrance));
    }
    Ok(reach)
}
