//! What every benchmark shares: the data sets, and a [`Suite`] that measures Tilecraft beside its
//! peers in one process and records the rows.
//!
//! The benchmarks are the packages in `suites/`, one for each crate. `cargo xtask bench` runs them, and
//! `cargo xtask bench-wasm` runs those that `wasm/` takes from them under Node.

pub mod arrays;
pub mod data;
mod host;
mod results;
mod suite;

pub use host::Instant;
pub use results::{Row, print_table, read_rows};
pub use suite::{Contender, Measured, Suite};
