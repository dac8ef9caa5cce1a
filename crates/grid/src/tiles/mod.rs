//! Tiles, and the table that says what each kind of tile is.

mod bend;
mod block;
mod boxes;
mod cube;
mod fill;
mod kind;
mod loose;
mod loose_cell;
mod reduced;
mod slot;
mod table;
mod texture;
mod tile;

pub use bend::{Bend, BendEnd};
pub use block::{Block, MicroPos};
pub use boxes::{Boxes, Cuboid};
pub use cube::{Corners, Cube, Material, MaterialId};
pub use fill::Fill;
pub use kind::{Collision, Kind, Look, PropertyValue};
pub use loose::Loose;
pub use loose_cell::LooseCell;
pub use reduced::Original;
pub use slot::Slot;
pub use table::KindTable;
pub use texture::{Opacity, Texture, TextureTurn};
pub use tile::{KindId, Tile};
