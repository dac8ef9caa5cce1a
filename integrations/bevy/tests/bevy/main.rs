//! The plugin in whole apps, with no window and no GPU.

mod drawing;
mod editing;
mod far;
mod game;
mod kit;
mod loading;
mod objects;
mod origin;
#[cfg(feature = "avian")]
mod physics;
mod pools;
