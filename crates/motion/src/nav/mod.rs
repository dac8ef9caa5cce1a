//! Routes over the world as it is seen: ground, bridges, tunnels, stairs, storeys, walls, doors and curved roads.
//!
//! ```
//! use tilecraft::nav::{Navigator, Unit};
//! use tilecraft::{World, script};
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 40,0,20 grass\npath main road 2,2 2,8 38,8 38,2")?;
//! let mut navigator = Navigator::new(&mut world, Unit::default().with_cost("road", 0.5))?;
//! let route = navigator.route([2, 1, 2], [38, 1, 2])?.expect("there is a way");
//! assert!(route.cells().contains(&[20, 1, 8].into()));
//!
//! script::run_blocking(&mut world, "fill 20,1,0 20,2,20 stone\nremove main")?;
//! navigator.update(&mut world);
//! assert!(!navigator.is_current(&route));
//! assert!(!navigator.is_reachable([2, 1, 2], [38, 1, 2])?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What blocks and what holds is as for the [walker](crate::walk). It finds ways, and moves nobody: units do not block
//! each other, and the game opens the doors that a route leads through.

// From tiles to a graph: `roles` says what a tile is to the unit, `survey` sorts tiles into `column`s, `links` joins the
// gaps in those, and a `block` keeps the result. Searches then go `across` blocks, or `flood` from cell to cell.
mod across;
mod block;
mod blocks;
mod check;
mod column;
mod error;
mod flood;
mod flow;
mod links;
mod metric;
mod navigator;
mod place;
mod region;
mod roles;
mod route;
mod search;
mod smooth;
mod straighten;
mod survey;
mod unit;

pub use check::{Hindrance, Reach, Unreached, check_blocking};
pub use error::NavError;
pub use flow::FlowField;
pub use navigator::Navigator;
pub use place::Place;
pub use route::Route;
pub use search::{Progress, Search};
pub use unit::{Doors, Unit};
