//! Wavefront OBJ with its MTL: models in, for a tileset.

mod geometry;
mod material;
mod polygon;
mod statement;

use crate::images::Images;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::{Model, NotText};

/// The most corners of one face.
pub const MAX_CORNERS: usize = 4096;

/// A model that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ObjError {
    /// It only stands for the model.
    #[error(transparent)]
    LfsPointer(tilecraft::codec::LfsPointer),
    /// It is not text.
    #[error(transparent)]
    NotText(#[from] NotText),
    /// A statement is wrong, is beyond a limit, or names a file that cannot be used.
    #[error("line {line}: {problem}")]
    Invalid {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The mistake is in one of its MTL files.
    #[error("in {file}, {error}")]
    Library {
        /// Where the source keeps that file.
        file: String,
        /// What is wrong there.
        error: Box<ObjError>,
    },
    /// It is empty, holds only points, lines or curves, or is of some other format.
    #[error("it has no faces")]
    NoFaces,
}

/// Whether a file's name ends in `.obj`, in any case. Nothing in its content marks an OBJ as one.
pub fn is_obj(path: &AssetPath) -> bool {
    path.as_str().rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("obj"))
}

/// Reads an `.obj` as one model, in the file's units. Its objects and groups are the model's nodes. Its MTL
/// files and their textures are read from `source`, beside `path`.
///
/// # Errors
/// If it, or a file that its faces need, is damaged, missing or too large, or it has no faces.
pub fn read(path: &AssetPath, bytes: &[u8], source: &dyn AssetSource) -> Result<Model, ObjError> {
    read_sharing(path, bytes, source, &Images::default())
}

pub(crate) fn read_sharing(
    path: &AssetPath,
    bytes: &[u8],
    source: &dyn AssetSource,
    images: &Images,
) -> Result<Model, ObjError> {
    let text = statement::text(bytes)?;
    geometry::read(&text, material::Materials::open(path, &text, source, images)?)
}
