//! A tileset from code. It is written out as TOML and read back, so that it is checked as a file is, and a
//! world can hold and send it.

mod kind;
mod look;
mod object;

pub use kind::KindDef;
pub use look::{BlockDef, CubeDef, MaterialDef, ModelDef};
pub use object::{Link, ObjectDef};

use crate::pack::{PackError, embed_blocking};
use crate::{DecodeAsset, Tileset, TilesetError};
use std::io;
use std::sync::Arc;
use tilecraft_brush::{BrushType, Style};
use tilecraft_codec::Bytes;
use tilecraft_grid::PropertyValue;
use tilecraft_stream::asset::{AssetPath, AssetSource, Embedded};
use toml::{Table, Value};

/// Adds kinds, styles and object types to a tileset. A name that the tileset has already is replaced.
///
/// ```
/// use tilecraft_tileset::{CubeDef, KindDef, MaterialDef, ObjectDef, Tileset};
///
/// let mut field = tilecraft_brush::FillStyle::default();
/// field.surface = "lava".into();
/// let tileset = Tileset::starter()
///     .to_builder()
///     .kind("lava", KindDef::cube(CubeDef::new(MaterialDef::colour([255, 90, 31]))).tags(["hot"]))
///     .style("lava.field", field)
///     .object_type("spawn", ObjectDef::placed().property("team", 1))
///     .build()?;
/// assert!(tileset.kinds().find("lava").is_some() && tileset.styles().contains_key("road"));
/// # Ok::<(), tilecraft_tileset::TilesetError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TilesetBuilder {
    document: Table,
    files: Embedded,
    base: Tileset,
    /// The first thing that could not be written down.
    error: Option<TilesetError>,
}

impl Tileset {
    /// A builder that starts from nothing.
    pub fn builder() -> TilesetBuilder {
        Self::default().to_builder()
    }

    /// A builder that starts from all that this tileset has, its files and brush types included.
    pub fn to_builder(&self) -> TilesetBuilder {
        let document = self.text.parse().expect("a tileset's text has been read before");
        TilesetBuilder { document, files: Embedded::new(), base: self.clone(), error: None }
    }
}

impl TilesetBuilder {
    /// A cell's sides in the units of the models.
    pub fn cell_size(mut self, sides: [f32; 3]) -> Self {
        self.document.insert("cell_size".into(), list(sides));
        self
    }

    /// With a kind of tile.
    pub fn kind(mut self, name: &str, kind: KindDef) -> Self {
        put(&mut self.document, "kinds", name, kind.0);
        self
    }

    /// With a brush style. For a brush of your own, give a [`CustomStyle`](tilecraft_brush::CustomStyle) and
    /// its [`brush_type`](Self::brush_type).
    pub fn style(mut self, name: &str, style: impl Into<Style>) -> Self {
        let Ok(keys) = Table::try_from(style.into()) else {
            return self.failed(format!(
                "style `{name}` is code, which a world cannot save; give a `CustomStyle` that names a `BrushType`"
            ));
        };
        put(&mut self.document, "styles", name, keys);
        self
    }

    /// With the code for the custom styles that name it.
    pub fn brush_type(mut self, brush_type: BrushType) -> Self {
        Arc::make_mut(&mut self.base.brush_types).push(brush_type);
        self
    }

    /// With a type of the game's objects.
    pub fn object_type(mut self, name: &str, object_type: ObjectDef) -> Self {
        put(&mut self.document, "objects", name, object_type.0);
        self
    }

    /// With the bytes of a model, of a texture, or of a file that a model names.
    pub fn file(mut self, path: &str, bytes: impl Into<Bytes>) -> Self {
        match AssetPath::new(path) {
            Ok(path) => self.files = self.files.with(path, bytes),
            Err(error) => return self.failed(error),
        }
        self
    }

    /// The tileset. A world that has it saves it whole in its own file, with the models and textures.
    ///
    /// # Errors
    /// For the first mistake, as in a file. Also if a model or a texture is not among the
    /// [`file`](Self::file)s or those that the first tileset embeds, since a world could then not hold it all:
    /// use [`build_blocking`](Self::build_blocking) for files in a folder or on the web.
    pub fn build(self) -> Result<Tileset, TilesetError> {
        let tileset = self.read_back()?;
        let held = tileset.source.list();
        match tileset.asset_paths().into_iter().find(|path| !held.contains(path)) {
            Some(path) => Err(TilesetError::new(format!(
                "a world could not hold `{path}`; give its bytes with `file`, or read it in with `build_blocking`"
            ))),
            None => Ok(tileset),
        }
    }

    /// As [`build`](Self::build), and reads into memory every model and texture, and the files that the
    /// models name.
    ///
    /// # Errors
    /// For the first mistake, or if a file cannot be read or decoded.
    pub fn build_blocking(self, decode: impl DecodeAsset) -> Result<Tileset, TilesetError> {
        embed_blocking(&self.read_back()?, decode).map_err(|error| match error {
            PackError::Tileset(error) => error,
            other => TilesetError::new(other),
        })
    }

    fn failed(mut self, problem: impl ToString) -> Self {
        self.error.get_or_insert_with(|| TilesetError::new(problem));
        self
    }

    fn read_back(self) -> Result<Tileset, TilesetError> {
        self.error.map_or(Ok(()), Err)?;
        let text = self.document.to_string();
        let tileset = Tileset::from_toml(&text).and_then(|tileset| tileset.with_brush_types_of(&self.base));
        let tileset = tileset.map_err(|error| without_line(error, &text))?;
        Ok(tileset.with_assets(Layered { over: self.files, under: self.base.source }))
    }
}

/// The caller has never seen the text, so the place is given as the table and the key in that line.
fn without_line(error: TilesetError, text: &str) -> TilesetError {
    let lines: Vec<_> = text.lines().take(error.line.unwrap_or(0)).collect();
    let table = lines.iter().rfind(|line| line.starts_with('[')).map(|line| line.trim_matches(['[', ']']));
    let key = lines.last().and_then(|line| Some(line.split_once(" = ")?.0));
    let place: Vec<_> = table.into_iter().chain(key).collect();
    if place.is_empty() {
        error
    } else {
        TilesetError::new(format!("{}: {}", place.join("."), error.problem))
    }
}

/// Sets `key` in the table `inner` of `table`.
fn put(table: &mut Table, inner: &str, key: &str, value: impl Into<Value>) {
    if let Value::Table(inner) = table.entry(inner).or_insert_with(|| Table::new().into()) {
        inner.insert(key.into(), value.into());
    }
}

fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::Array(items.into_iter().map(Into::into).collect())
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Table {
    Table::from_iter(entries.map(|(key, value)| (key.to_owned(), value)))
}

fn plain(value: PropertyValue) -> Value {
    match value {
        PropertyValue::Bool(value) => value.into(),
        PropertyValue::Integer(value) => value.into(),
        PropertyValue::Float(value) => value.into(),
        PropertyValue::String(value) => value.into(),
        _ => unreachable!("a tileset's properties are of these four types"),
    }
}

#[derive(Debug)]
struct Layered {
    over: Embedded,
    under: Arc<dyn AssetSource>,
}

impl AssetSource for Layered {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.over.read(path).or_else(|_| self.under.read(path))
    }

    fn locate(&self, path: &AssetPath) -> String {
        if self.over.read(path).is_ok() { path.to_string() } else { self.under.locate(path) }
    }

    fn list(&self) -> Vec<AssetPath> {
        [self.over.list(), self.under.list()].concat()
    }

    fn is_near(&self) -> bool {
        self.under.is_near()
    }
}
