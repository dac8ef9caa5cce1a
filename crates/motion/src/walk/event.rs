//! What a walker tells the game.

use super::{Door, Facing};
use tilecraft_grid::{CellPos, Slot, Tile};
use tilecraft_morsels::ObjectId;

/// Something that happened during an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It finished a step. If nothing is under the new cell, a fall follows.
    Stepped {
        /// The cell that it left.
        from: CellPos,
        /// The cell that it is in.
        to: CellPos,
    },
    /// It finished a turn, and faces this way.
    Turned(Facing),
    /// It could not step, and begins to lean that way and back.
    Bumped {
        /// The way that it tried to go.
        towards: Facing,
        /// What stopped it.
        obstacle: Obstacle,
    },
    /// It began to fall out of this cell.
    Fell(CellPos),
    /// A fall ended.
    Landed {
        /// The cell that it is in.
        cell: CellPos,
        /// How many cells it fell.
        height: u32,
    },
    /// It opened a door, which is given as it was found.
    Opened(Door),
    /// It closed a door, which is given as it was found.
    Closed(Door),
    /// It does not carry the key to a door.
    Locked(Door),
    /// It reached for the cell ahead and found no door. A game's levers and signs can answer this.
    Used(CellPos),
    /// It picked an item up. One from a prefab has a new id.
    PickedUp(ObjectId),
    /// It put an item down.
    Dropped(ObjectId),
    /// It stands still until the chunks that it [needs](super::Walker::needs) are loaded.
    Waiting,
}

/// What stops a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// A wall, a solid or avoided tile, the side of a ramp, or a ceiling over stairs.
    Tile {
        /// Where it is stored.
        cell: CellPos,
        /// In which slot.
        slot: Slot,
        /// What it is.
        tile: Tile,
    },
    /// A closed door.
    Door(Door),
    /// A drop of more than [`max_drop`](super::Style::max_drop), or the end of space.
    Ledge,
}
