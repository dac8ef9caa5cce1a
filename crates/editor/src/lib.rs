//! The Tilecraft level editor, for the desktop and the browser. `docs/editor.md` is its tour.
//!
//! As a library it lets a studio build the editor with its own brush types, verbs and importers:
//!
//! ```no_run
//! use tilecraft::script::Verb;
//! use tilecraft::{CellBox, Transaction};
//!
//! fn main() -> std::process::ExitCode {
//!     let clear = Verb::new("clear", "", |_, _| Ok(Transaction::new().erase_tiles(CellBox::EVERYWHERE)));
//!     tilecraft_editor::run(tilecraft_editor::Studio::new().with_verb(clear))
//! }
//! ```
//!
//! It is in three layers. `editor` and the `tools` change a `document` and need no window. `session`
//! opens and saves documents through the `host`. `ui` and `app` show both, with egui.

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

pub use tilecraft_studio::Studio;

use std::ffi::OsString;
use std::process::ExitCode;

/// Opens the window, as the process's arguments say, and returns when it is closed. After `--help` it ends the
/// process. In a browser it starts the editor on the page's canvas, and returns at once.
pub fn run(studio: Studio) -> ExitCode {
    run_with(studio, std::env::args_os())
}

/// The same for other arguments, of which the first is the program's name. A browser takes the page's query instead.
pub fn run_with(studio: Studio, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    host::start(studio, arguments.into_iter().map(Into::into).collect())
}
