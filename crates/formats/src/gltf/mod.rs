//! glTF 2.0: models in, for a tileset, and worlds out.
//!
//! The reader is this crate's own. Its module `schema` says why the `gltf` crate does not serve.

mod accessor;
mod container;
mod export;
mod material;
mod pose;
mod primitive;
mod scene;
mod schema;

pub use crate::models::asset_decoder;
pub use export::{ExportError, ExportOptions, Exported, Layout, write_blocking};

use crate::images::Images;
use tilecraft::Model;
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetPath, AssetSource};

/// The most vertices, and the most triangles, in one model. A mesh counts each time a node uses it.
pub const MAX_ELEMENTS: usize = 1 << 22;
/// The deepest that nodes may nest.
pub const MAX_DEPTH: usize = 256;

/// A model that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GltfError {
    /// It is of some other format, or of glTF 1.
    #[error("it is not a glTF 2.0 or GLB file")]
    Format,
    /// It only stands for the model.
    #[error(transparent)]
    LfsPointer(tilecraft::codec::LfsPointer),
    /// It is cut short, or breaks the specification.
    #[error("{place} {problem}")]
    Invalid {
        /// Such as `accessor 3`.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// It cannot be read without an extension, such as Draco compression.
    #[error("it needs the extension {0}, which is not supported; export it again without")]
    Extension(String),
    /// It is beyond a limit.
    #[error("it has more than {limit} {what}")]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
}

fn invalid(place: impl ToString, problem: impl ToString) -> GltfError {
    GltfError::Invalid { place: place.to_string(), problem: problem.to_string() }
}

/// The item that an index in the file refers to.
fn item<'a, T>(list: &'a [T], what: &str, index: usize) -> Result<&'a T, GltfError> {
    list.get(index)
        .ok_or_else(|| invalid(format_args!("{what} {index}"), "is referred to, and does not exist"))
}

/// Reads the default scene of a `.glb` or `.gltf` as one model, in the file's units and with its nodes'
/// transforms applied. The files that it names are read from `source`, beside `path`.
///
/// # Errors
/// If it or a file that it names is damaged, missing or too large, or it has no triangles.
pub fn read(path: &AssetPath, bytes: Bytes, source: &dyn AssetSource) -> Result<Model, GltfError> {
    scene::flatten(&container::Document::open(path, bytes, source)?, &Images::default())
}

/// The nodes that a file hides with `KHR_node_visibility`, each by its index and its name, for an engine that loads
/// the scene itself and lacks that extension. What hangs from them is hidden too.
///
/// # Errors
/// If its JSON cannot be read.
pub fn hidden_nodes(
    path: &AssetPath,
    bytes: Bytes,
    source: &dyn AssetSource,
) -> Result<Vec<(usize, String)>, GltfError> {
    let nodes = container::Document::open(path, bytes, source)?.root.nodes.into_iter().enumerate();
    Ok(nodes.filter(|(_, node)| node.is_hidden()).map(|(index, node)| (index, node.name)).collect())
}

/// As [`read`], and tells `source` of every file that the model names.
pub(crate) fn read_sharing(
    path: &AssetPath,
    bytes: Bytes,
    source: &dyn AssetSource,
    images: &Images,
) -> Result<Model, GltfError> {
    let document = container::Document::open(path, bytes, source)?;
    let model = scene::flatten(&document, images)?;
    document.mention_files();
    Ok(model)
}
