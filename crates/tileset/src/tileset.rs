//! The kinds, brush styles and object types that a world is built from, and the files that they name.

use crate::{ModelFile, source, starter, values};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, LazyLock};
use tilecraft_brush::{BrushType, Style};
use tilecraft_codec::Bytes;
use tilecraft_grid::{KindTable, Look, MaterialId};
use tilecraft_morsels::ObjectType;
use tilecraft_stream::Url;
use tilecraft_stream::asset::{AssetPath, AssetSource, Embedded};

const STARTER_TEXT: &str = "extends = \"starter\"";

/// Kinds, materials, brush styles and object types. `docs/tilesets.md` describes the file. Cloning is
/// cheap. Reading one reads none of its models and textures: see [`Assets`](crate::Assets).
///
/// ```
/// let tileset = tilecraft_tileset::Tileset::from_toml(r##"
///     extends = "starter"
///
///     [kinds.lava]
///     colour = "#ff5a1f"
///     tags = ["hot"]
/// "##)?;
/// assert!(tileset.kinds().find("lava").is_some() && tileset.kinds().find("grass").is_some());
/// # Ok::<(), tilecraft_tileset::TilesetError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tileset {
    pub(crate) kinds: Arc<KindTable>,
    pub(crate) styles: Arc<BTreeMap<String, Style>>,
    pub(crate) brush_types: Arc<Vec<BrushType>>,
    pub(crate) object_types: Arc<Vec<ObjectType>>,
    pub(crate) art: Arc<Art>,
    pub(crate) cell_size: [f32; 3],
    /// The files of models that a pack has left out.
    pub(crate) left_out: Arc<BTreeSet<AssetPath>>,
    pub(crate) text: Arc<str>,
    pub(crate) source: Arc<dyn AssetSource>,
    /// The real path of the file that it was read from.
    #[cfg(feature = "fs")]
    pub(crate) file: Option<Arc<std::path::Path>>,
}

/// Which files make which looks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Art {
    /// By the name in a kind's look. An invisible kind has `None`.
    pub(crate) models: BTreeMap<String, Option<ModelFile>>,
    /// By the same names, each with its material.
    pub(crate) sections: BTreeMap<String, (crate::section::Section, MaterialId)>,
    pub(crate) textures: BTreeMap<MaterialId, values::TextureSource>,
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
    /// A problem that is in no particular line.
    pub fn new(problem: impl ToString) -> Self {
        Self { file: None, line: None, problem: Url::hide_in(&problem.to_string()) }
    }

    /// The same, in a file. A URL is shown without its secrets.
    #[must_use]
    pub fn in_file(self, file: impl ToString) -> Self {
        Self { file: Some(Url::hide(&file.to_string()).into_owned()), ..self }
    }
}

impl Default for Tileset {
    /// With nothing in it.
    fn default() -> Self {
        Self {
            kinds: Arc::default(),
            styles: Arc::default(),
            brush_types: Arc::default(),
            object_types: Arc::default(),
            art: Arc::default(),
            cell_size: [1.0; 3],
            left_out: Arc::default(),
            text: "".into(),
            source: Arc::new(Embedded::new()),
            #[cfg(feature = "fs")]
            file: None,
        }
    }
}

impl Tileset {
    /// The tileset that comes with Tilecraft: ground, roads, rails, rivers, trees and rooms.
    pub fn starter() -> Self {
        static STARTER: LazyLock<Tileset> = LazyLock::new(|| {
            let kinds = Arc::new(starter::kinds(&|_| false).expect("the starter kinds are valid"));
            let tileset =
                source::extend(Tileset { kinds, ..Tileset::default() }, starter::STYLES, &|_| Vec::new());
            Tileset { text: STARTER_TEXT.into(), ..tileset.expect("the starter styles are valid") }
        });
        STARTER.clone()
    }

    /// Reads a tileset from TOML. If it names files, say where they are [`with_assets`](Self::with_assets).
    ///
    /// # Errors
    /// For the first mistake.
    pub fn from_toml(text: &str) -> Result<Self, TilesetError> {
        Self::from_toml_among(text, &|_| Vec::new())
    }

    /// `list` gives the files in a folder, for patterns.
    fn from_toml_among(text: &str, list: &dyn Fn(&str) -> Vec<AssetPath>) -> Result<Self, TilesetError> {
        tilecraft_codec::LfsPointer::refuse(text.as_bytes()).map_err(TilesetError::new)?;
        source::extend(Self::default(), text, list)
    }

    /// The TOML of the starter's styles, to copy one from.
    pub fn starter_styles() -> &'static str {
        starter::STYLES
    }

    /// The tileset that `text` describes, in this one's place: with the same folder or pack, and the same brush
    /// types. It is for an editor, which then writes `text` to the tileset's file, if it has one.
    ///
    /// # Errors
    /// For the first mistake.
    pub fn with_text(&self, text: &str) -> Result<Self, TilesetError> {
        let new = Self::from_toml_among(text, &|_folder| {
            #[cfg(feature = "fs")]
            if let Some(file) = self.file() {
                return crate::file::files_in(&file.with_file_name(""), _folder);
            }
            self.source.list()
        })?;
        let new = Self {
            left_out: self.left_out.clone(),
            source: self.source.clone(),
            #[cfg(feature = "fs")]
            file: self.file.clone(),
            ..new
        };
        new.with_brush_types_of(self)
    }

    /// Whether `text` is what it was read from. Its own [`text`](Self::text) may also list what patterns matched.
    pub fn was_read_from(&self, text: &str) -> bool {
        self.text
            .strip_prefix(text)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(crate::pattern::ADDED))
    }

    /// With the files that it names under the root of `source`.
    #[must_use]
    pub fn with_assets(self, source: impl AssetSource + 'static) -> Self {
        Self { source: Arc::new(source), ..self }
    }

    /// Reads the tileset at `path` in any source. Its files lie in or under its own folder there.
    ///
    /// # Errors
    /// If it cannot be read, or has a mistake.
    pub fn open_in(source: impl AssetSource + 'static, path: &AssetPath) -> Result<Self, TilesetError> {
        let (bytes, name) = (source.read(path), source.locate(path));
        let beside = Beside { source, file: path.clone() };
        let tileset = Self::from_bytes(bytes, &|_| beside.list()).map_err(|error| error.in_file(name))?;
        Ok(tileset.with_assets(beside))
    }

    pub(crate) fn from_bytes(
        bytes: io::Result<Bytes>,
        list: &dyn Fn(&str) -> Vec<AssetPath>,
    ) -> Result<Self, TilesetError> {
        Self::from_toml_among(
            &crate::decode_text(&bytes.map_err(TilesetError::new)?).map_err(TilesetError::new)?,
            list,
        )
    }

    /// The TOML that it was read from, or that its builder wrote. It lists the files that its patterns matched.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it is the starter, with nothing added.
    pub fn is_starter(&self) -> bool {
        self.text() == STARTER_TEXT
    }

    /// Whether it is sure to have the same text and files.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        self.text == other.text && Arc::ptr_eq(&self.source, &other.source)
    }

    /// Its kinds and materials. A world's own table begins with the same ones, under the same ids.
    pub fn kinds(&self) -> &Arc<KindTable> {
        &self.kinds
    }

    /// Its brush styles, by name.
    pub fn styles(&self) -> &BTreeMap<String, Style> {
        &self.styles
    }

    /// How many cells a tile's footprint or a curve's piece may reach beyond its own.
    pub fn reach(&self) -> u32 {
        let sides = self.kinds.iter().flat_map(|(_, kind)| kind.footprint);
        let curves = self.styles.values().map(|style| match style {
            Style::Curve(curve) => (curve.width / 2.0) as u32,
            _ => 0,
        });
        sides.map(|cells| cells.saturating_sub(1).into()).chain(curves).max().unwrap_or(0)
    }

    /// The game's own object types, which every world with this tileset knows.
    pub fn object_types(&self) -> &[ObjectType] {
        &self.object_types
    }

    /// A cell's sides in the units of its models. A world with this cell size draws them undistorted.
    pub fn cell_size(&self) -> [f32; 3] {
        self.cell_size
    }

    /// The file behind a name in a [`Look::Model`], and how it lies in its cell, for an engine that loads
    /// models itself. Starter models and invisible kinds have none.
    pub fn model_file(&self, model: &str) -> Option<&ModelFile> {
        self.art.models.get(model)?.as_ref()
    }

    /// Whether a kind of this look is drawn as nothing, by `invisible = true`.
    pub fn is_invisible(&self, look: &Look) -> bool {
        let has_no_file = |model: &String| matches!(self.art.models.get(model), Some(None));
        matches!(look, Look::Model(models) if !models.is_empty() && models.iter().all(has_no_file))
    }

    /// Every model and image that it names, sorted. A model may name further files.
    pub fn asset_paths(&self) -> Vec<AssetPath> {
        let models = self.art.models.values().flatten().map(ModelFile::file);
        let textures = self.art.textures.values().map(|texture| &texture.file.0);
        models
            .filter(|file| !self.left_out.contains(file))
            .chain(textures)
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Where those files are.
    pub fn asset_source(&self) -> &Arc<dyn AssetSource> {
        &self.source
    }
}

/// The part of a source that lies in or under the folder of one file.
#[derive(Debug)]
struct Beside<S> {
    source: S,
    file: AssetPath,
}

impl<S: AssetSource> AssetSource for Beside<S> {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.source.read(&self.file.sibling(path.as_str()).map_err(io::Error::other)?)
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.file.sibling(path.as_str()).map_or_else(|_| path.to_string(), |path| self.source.locate(&path))
    }

    fn list(&self) -> Vec<AssetPath> {
        let folder = self.file.as_str().trim_end_matches(|letter| letter != '/');
        let inside = |path: &AssetPath| AssetPath::new(path.as_str().strip_prefix(folder)?).ok();
        self.source.list().iter().filter(|path| **path != self.file).filter_map(inside).collect()
    }

    fn is_near(&self) -> bool {
        self.source.is_near()
    }
}
