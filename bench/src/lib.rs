//! What every benchmark shares: the data sets, and a [`Suite`] that measures Tilecraft beside its
//! peers in one process and records the rows.
//!
//! The benchmarks are the packages in `suites/`, one for each crate. `cargo xtask bench` runs them.

pub mod arrays;
pub mod data;
mod results;
mod suite;

pub use results::{Row, print_table, read_rows};
pub use suite::{Contender, Measured, Suite};
