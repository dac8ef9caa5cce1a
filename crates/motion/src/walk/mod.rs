//! A first-person controller that moves a cell and turns a quarter at a time, as in the classic dungeon
//! crawlers. It draws nothing and reads no device: give it [`Action`]s and time, and put your camera at
//! its [`Pose`].
//!
//! ```
//! use std::time::Duration;
//! use tilecraft::walk::{Action, Event, Facing, Walker};
//! use tilecraft::{CellBox, Slot, Transaction, World};
//!
//! let mut world = World::new();
//! let ground = CellBox::new([0, 0, -3], [0, 0, 0]);
//! world.apply(&Transaction::new().fill(Slot::Body, ground, world.tile("stone")?))?;
//!
//! let mut walker = Walker::new([0, 1, 0], Facing::North);
//! walker.press(Action::Forward);
//! let events: Vec<_> = walker.update(&mut world, Duration::from_secs(1))?.collect();
//! assert!(matches!(events[..], [Event::Stepped { .. }]));
//! assert_eq!(walker.pose().eye, [0.5, 1.6, -0.5]);
//! # Ok::<(), tilecraft::WorldError>(())
//! ```
//!
//! It reads the composed tiles, so it walks through what brushes and prefabs make. Doors and items change
//! through transactions, so they are saved with the world. `docs/walking.md` has the rules.

mod acts;
pub(crate) mod doors;
mod event;
mod facing;
mod ground;
mod input;
mod items;
mod motion;
pub(crate) mod shape;
mod style;
mod tiles;
mod walker;

pub use doors::Door;
pub use event::{Event, Obstacle};
pub use facing::Facing;
pub use input::Action;
pub use motion::Pose;
pub use style::{Easing, Style};
pub use walker::Walker;
