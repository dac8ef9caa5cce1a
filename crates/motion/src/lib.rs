//! Moving through a world: [routes](nav), a [character mover](mover) and the [grid walker](walk), which `tilecraft`
//! re-exports.

#![warn(clippy::missing_errors_doc)]

pub mod mover;
pub mod nav;
pub mod walk;
