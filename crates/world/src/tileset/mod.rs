//! The kinds and brush styles that a world is built from.

mod source;

use crate::starter;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use tilecraft_brush::Style;
use tilecraft_grid::KindTable;

/// Kinds, materials and brush styles. `docs/tilesets.md` describes the file. Cloning is cheap.
///
/// ```
/// let tileset = tilecraft::Tileset::from_toml(r##"
///     extends = "starter"
///
///     [kinds.lava]
///     colour = "#ff5a1f"
///     tags = ["hot"]
/// "##)?;
/// assert!(tileset.kinds().find("lava").is_some() && tileset.kinds().find("grass").is_some());
/// # Ok::<(), tilecraft::TilesetError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tileset {
    kinds: Arc<KindTable>,
    styles: Arc<BTreeMap<String, Style>>,
}

/// A tileset that cannot be used, and where the mistake is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tileset{}{}: {problem}", .file.as_ref().map(|file| format!(" {file}")).unwrap_or_default(), .line.map(|line| format!(", line {line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct TilesetError {
    /// Its path, if it came from a file.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub problem: String,
}

impl TilesetError {
    pub(crate) fn new(problem: impl ToString) -> Self {
        Self { file: None, line: None, problem: problem.to_string() }
    }
}

impl Tileset {
    /// The tileset that comes with Tilecraft: ground, roads, rails, rivers, trees and rooms.
    pub fn starter() -> Self {
        static STARTER: LazyLock<Tileset> = LazyLock::new(|| {
            let kinds = starter::kinds().expect("the starter kinds are valid");
            source::extend(Tileset { kinds: Arc::new(kinds), ..Tileset::default() }, starter::STYLES)
                .expect("the starter styles are valid")
        });
        STARTER.clone()
    }

    /// Reads a tileset from TOML.
    ///
    /// # Errors
    /// For the first mistake.
    pub fn from_toml(text: &str) -> Result<Self, TilesetError> {
        source::extend(Self::default(), text)
    }

    /// Reads a tileset file.
    ///
    /// # Errors
    /// If it cannot be read, or has a mistake.
    #[cfg(feature = "fs")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, TilesetError> {
        let path = path.as_ref();
        let read = || {
            let bytes = std::fs::read(path).map_err(TilesetError::new)?;
            Self::from_toml(&crate::decode_text(&bytes).map_err(TilesetError::new)?)
        };
        read().map_err(|error| TilesetError { file: Some(path.display().to_string()), ..error })
    }

    /// Its kinds and materials. A world's own table begins with the same ones, under the same ids.
    pub fn kinds(&self) -> &Arc<KindTable> {
        &self.kinds
    }

    /// Its brush styles, by name.
    pub fn styles(&self) -> &BTreeMap<String, Style> {
        &self.styles
    }
}
