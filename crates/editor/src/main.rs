//! The Tilecraft level editor, for the desktop and the browser. `docs/editor.md` is its tour.
//!
//! It is in three layers. [`editor`] and the [`tools`] change a [`document`] and need no window. [`session`]
//! opens and saves documents through the [`host`]. [`ui`] and [`app`] show both, with egui.

mod aim;
mod app;
mod arranging;
mod bundle;
mod clipboard;
mod document;
mod editor;
mod framing;
mod gauges;
mod ground;
mod handles;
mod host;
mod layers;
mod lock;
mod loose;
mod maps;
mod marks;
mod notices;
mod objects;
mod outline;
mod outlines;
mod padlocks;
mod pins;
mod play;
mod preview;
mod rig;
mod roam;
mod roles;
mod routes;
mod scripts;
mod selection;
mod session;
mod several;
mod shown;
mod solo;
mod space;
mod spurs;
mod styles;
mod swatch;
#[cfg(test)]
mod tests;
mod toml_text;
mod tools;
mod ui;
mod views;
mod workshop;

fn main() -> std::process::ExitCode {
    host::start()
}
