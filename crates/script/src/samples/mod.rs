//! Ready-made ground and brushes, for demos, tests and a first look.
//!
//! ```
//! use tilecraft::samples::{Countryside, valley};
//! use tilecraft::{Transaction, World};
//!
//! let mut world = World::new();
//! let ground = valley().to_fragment(world.chunk_size(), |_, _| {})?;
//! world.apply(&Transaction::new().paste(ground, [0; 3]))?;
//! world.edit_brushes(|edit| Countryside::IN_VALLEY.lay(edit))?;
//! world.edit_brushes(|edit| Countryside::IN_VALLEY.drag_corner(edit))?;
//! # Ok::<(), tilecraft::WorldError>(())
//! ```

mod countryside;
mod dungeon;
mod endless;
mod hills;
mod mountains;
mod site;
mod valley;

pub use countryside::{Countryside, Viewpoint};
pub use dungeon::{Dungeon, DungeonError};
pub use endless::EndlessHills;
pub use hills::Hills;
pub use valley::{smooth_valley, valley};
