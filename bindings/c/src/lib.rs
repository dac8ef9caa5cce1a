//! Tilecraft's C interface. `docs/c.md` is its manual, and `include/tilecraft.h` is generated from these items.
//!
//! Each function checks its arguments, converts them, and makes one or two calls of `tilecraft` or `tilecraft-arrays`.
//!
//! A handle is a number in a table, so no address that a caller gives for one is ever followed. A pointer to one value is
//! an `Option` of a reference. The other pointers are followed in `foreign` alone, and `source` calls the host's functions.

// Exporting a name is `unsafe`, and so is passing on a caller's promise about a pointer.
#![allow(unsafe_code)]

mod art;
mod brushes;
mod cells;
mod chunk;
mod editing;
mod foreign;
mod handle;
mod memory;
mod objects;
mod opening;
mod plain;
mod rays;
mod routes;
mod saving;
mod source;
mod status;
mod stream;
mod view;
mod world;

pub use foreign::TcString;
pub use {art::*, brushes::*, cells::*, chunk::*, editing::*, memory::*, objects::*, opening::*, plain::*};
pub use {rays::*, routes::*, saving::*, source::*, status::*, stream::*, view::*, world::*};
