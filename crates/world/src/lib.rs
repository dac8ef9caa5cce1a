//! Worlds.

pub use tilecraft_grid as grid;
