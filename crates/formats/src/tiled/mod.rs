//! Tiled maps, as XML (`.tmx`) or JSON (`.tmj`, `.json`), and `.world` files, which lay many side by side.
//!
//! A tile becomes cell `(column, tile layer from 0, row)`, of a kind named `TILESET.ID`, and its flips
//! become its orientation. Objects become placed objects. The map, its layers and its tilesets become
//! objects that hold their settings and properties. `docs/formats.md` lists them all.
//!
//! The `tiled` crate is not used because it reads no JSON, and allocates by the sizes in the file.

mod data;
mod element;
mod files;
mod grid;
mod images;
mod json;
mod kinds;
mod layers;
mod losses;
mod objects;
mod project;
mod properties;
mod tilesets;
mod world;
mod xml;

use crate::import::{Input, Output};
use crate::{ImportError, Linked};
use files::Files;
use layers::{Reader, Site};

/// The type of the object that stands for a `.world` file.
pub const WORLD: &str = "tiled.world";
/// The type of the objects that stand for maps.
pub const MAP: &str = "tiled.map";
/// The type of the objects that stand for layers and groups.
pub const LAYER: &str = "tiled.layer";
/// The type of the objects that stand for tilesets.
pub const TILESET: &str = "tiled.tileset";
/// The type of the objects that hold the class and properties of a kind of tile.
pub const TILE: &str = "tiled.tile";
/// The type of a placed object that has no class.
pub const OBJECT: &str = "tiled.object";

/// Why a map was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}{problem}", .file.as_ref().map(|file| format!("in {}: ", crate::import::quoted(file))).unwrap_or_default(), .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct TiledError {
    /// The map, tileset or template that is at fault, as a path from the imported file's folder; `None` for that file.
    pub file: Option<String>,
    /// Counted from 1, where it is known.
    pub line: Option<usize>,
    /// What is wrong.
    pub problem: String,
}

impl TiledError {
    fn new(problem: impl ToString) -> Self {
        Self { file: None, line: None, problem: crate::import::plain_name(&problem.to_string()) }
    }

    /// Names the file, unless one is named already. The imported file's own path is empty.
    fn in_file(mut self, path: &str) -> Self {
        self.file = self.file.or_else(|| (!path.is_empty()).then(|| path.to_owned()));
        self
    }
}

/// Text that begins as XML or a JSON object does.
pub(crate) fn recognises(head: &[u8]) -> bool {
    // The head may end within a character, or be no text at all.
    let (text, ..) = encoding_rs::UTF_8.decode(head);
    let mut text = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (text.next(), text.next()),
        (Some(b'<'), Some(b'?' | b'!' | b'a'..=b'z')) | (Some(b'{'), Some(b'"'))
    )
}

pub(crate) fn import(
    input: &mut dyn Input,
    linked: &Linked,
    out: &mut Output<'_>,
) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_tiled").entered();
    let mut files = Files::new(linked);
    let root = files.root(input)?;
    let mut reader = Reader::new(files, out);
    match root.name.as_str() {
        "world" => reader.world(&root)?,
        _ => reader.map(&root, Site { share: [0, 1], ..Site::default() })?,
    }
    reader.finish()
}
