//! A small dungeon to walk through.

use crate::ScriptError;
use tilecraft_morsels::{Change, NAME, Object, SeededIds};
use tilecraft_motion::walk::{Action, Facing, Walker};
use tilecraft_world::placed::Transform;
use tilecraft_world::{CellBox, Transaction, World, WorldError};

/// The prefabs are built side by side in a world of their own, and copied from there.
const WORKSHOP: &str = "
    fill 0,0,0 0,1,0 pillar

    fill 10,0,0 12,0,1 floor
    fill 10,0,0 12,0,1 ceiling
    fill 10,0,0 12,0,1 wall --side -x
    fill 10,0,0 12,0,1 wall --side +x
    fill 10,0,0 12,0,1 wall --side -z
    fill 10,0,0 12,0,1 wall --side +z
    fill 11,0,0 11,0,0 door --side -z
    fill 10,0,0 10,0,1 barrel
    fill 12,0,1 12,0,1 barrel

    fill 20,0,0 22,0,2 floor
    fill 20,0,0 22,0,2 ceiling
    fill 20,0,0 22,0,2 wall --side -x
    fill 20,0,0 22,0,2 wall --side +x
    fill 20,0,0 22,0,2 wall --side -z
    fill 20,0,0 22,0,2 wall --side +z
    fill 20,0,1 20,0,1 gate --side -x
    fill 22,0,0 22,0,0 brazier
    fill 22,0,2 22,0,2 brazier
    fill 22,0,1 22,0,1 plinth
";

const PREFABS: [(&str, [i32; 3], [i32; 3]); 3] =
    [("column", [0, 0, 0], [0, 1, 0]), ("store", [10, 0, 0], [12, 0, 1]), ("vault", [20, 0, 0], [22, 0, 2])];

const PLAN: &str = "
    fill 0,-1,0 22,-1,16 stone
    fill 11,0,0 22,0,6 stone
    area entrance room --rect 1,11 5,14
    area hall room --rect 0,1 6,7
    area gallery room --rect 12,1 18,5
    path passages corridor 3,11 3,7
    path passages corridor 6,4 9,4 9,11 12,11 15,11 15,5
    path passages corridor 12,11 12,13
    path passages corridor 15,11 18,11

    place hall.nw column 1,0,2
    place hall.ne column 5,0,2
    place hall.sw column 1,0,6
    place hall.se column 5,0,6
    place gallery.n column 17,1,2
    place gallery.s column 17,1,4
    place pantry store 11,0,14
    place cellar store 19,0,10 --turn 1
    place treasury vault 19,1,2
    pin 3,0,2 brazier
    pin 1,0,11 barrel
    pin 5,0,11 brazier
    pin 13,1,3 brazier
";

/// Three rooms, corridors with stairs, and prefabs, in the starter tileset. The key is behind the door of
/// one of two store rooms, and the gem is behind the gate that it opens.
///
/// ```
/// use std::time::Duration;
/// use tilecraft::samples::Dungeon;
///
/// let (mut world, mut walker) = (tilecraft::World::new(), Dungeon::walker());
/// Dungeon::build_blocking(&mut world)?;
/// for action in Dungeon::walkthrough() {
///     walker.press(action);
///     walker.update(&mut world, Duration::from_secs(1))?;
/// }
/// assert!(walker.carried(&world).any(|item| item.type_name() == "gem"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Dungeon;

/// Why the dungeon could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DungeonError {
    /// The world lacks a kind or a style of the starter tileset, or has a brush of the same name.
    #[error(transparent)]
    Script(#[from] ScriptError),
    /// The world refused a prefab or an item.
    #[error(transparent)]
    World(#[from] WorldError),
}

/// An item whose `kind` says what to draw.
fn item(world: &mut World, kind: &str, at: [f64; 3], key: Option<&str>) -> Result<(), WorldError> {
    let mut data = Transform::at(at).on(Object::new(kind).with(NAME, kind));
    for (name, value) in
        [("item", Some(true.into())), ("kind", Some(kind.into())), ("key", key.map(Into::into))]
    {
        data.set_value(name, value);
    }
    let create = Change::Create { object: world.new_id(), data };
    world.apply(&Transaction::new().change_objects([create].into_iter().collect())).map(drop)
}

impl Dungeon {
    /// Adds it to a world, between columns 0,0 and 22,16.
    ///
    /// # Errors
    /// If the world's tileset does not extend the starter tileset, or its chunks there cannot be loaded.
    pub fn build_blocking(world: &mut World) -> Result<(), DungeonError> {
        let mut workshop = World::new();
        workshop.set_id_source(SeededIds::new(1));
        crate::run_blocking(&mut workshop, WORKSHOP)?;
        item(&mut workshop, "gem", [22.5, 0.36, 1.5], None)?;
        for (name, low, high) in PREFABS {
            let copy = workshop.copy(CellBox::new(low, high))?;
            let prefab = world.blocking(|world| world.making_prefab(name, &copy))?;
            world.apply_blocking(&prefab)?;
        }
        crate::run_blocking(world, PLAN)?;
        Ok(item(world, "key", [12.5, 0.0, 15.5], Some("brass"))?)
    }

    /// A walker at the entrance.
    pub fn walker() -> Walker {
        Walker::new([3, 0, 14], Facing::North)
    }

    /// The way from the entrance to the key, up the stairs and through the gate to the gem.
    pub fn walkthrough() -> impl Iterator<Item = Action> {
        use Action::{Forward, PickUp, TurnLeft, TurnRight, Use};
        let to_the_door = [
            (Forward, 10),
            (TurnRight, 1),
            (Forward, 6),
            (TurnRight, 1),
            (Forward, 7),
            (TurnLeft, 1),
            (Forward, 3),
            (TurnRight, 1),
            (Forward, 2),
        ];
        let to_the_key = [(Use, 1), (Forward, 1), (PickUp, 1)];
        let to_the_gate = [
            (TurnLeft, 2),
            (Forward, 3),
            (TurnRight, 1),
            (Forward, 3),
            (TurnLeft, 1),
            (Forward, 8),
            (TurnRight, 1),
            (Forward, 3),
        ];
        let to_the_gem = [(Use, 1), (Forward, 2), (PickUp, 1)];
        let legs = to_the_door.into_iter().chain(to_the_key).chain(to_the_gate).chain(to_the_gem);
        legs.flat_map(|(action, times)| std::iter::repeat_n(action, times))
    }
}
