//! Moving through a world: [routes](nav), the [graph of roads](roads), a [character mover](mover) and the
//! [grid walker](walk), which `tilecraft` re-exports.

#![warn(clippy::missing_errors_doc)]

pub mod mover;
pub mod nav;
pub mod roads;
pub mod walk;
