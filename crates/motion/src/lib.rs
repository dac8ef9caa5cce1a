//! Moving through a world. So far that is the [grid walker](walk), which `tilecraft::walk` re-exports.

#![warn(clippy::missing_errors_doc)]

pub mod walk;
