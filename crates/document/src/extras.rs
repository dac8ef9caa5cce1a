//! What a file holds beside cells, kinds and objects: blobs and sections that are carried as they are.

use super::Document;
use std::collections::BTreeSet;
use std::fmt;
use tilecraft_codec::file::{Batch, FileError};
use tilecraft_codec::{Bytes, Version};
use tilecraft_store::layout::{COARSE_PREFIX, KINDS_BLOB, SETTINGS_BLOB, objects};
use tilecraft_tileset::pack::{ASSET_PREFIX, TILESET_BLOB};

/// Whether the text form writes what is in a blob rather than its bytes.
pub(crate) fn is_interpreted(blob: &str) -> bool {
    [SETTINGS_BLOB, KINDS_BLOB].contains(&blob) || objects::is_theirs(blob)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extra {
    Blob(String),
    Section(u16),
}

#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct Data {
    pub(crate) bytes: Bytes,
    /// A section's version.
    pub(crate) version: Version,
    /// The address that those in a section count from.
    pub(crate) origin: u64,
}

/// A section that was written again elsewhere with the same bytes has not changed.
impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && self.version == other.version
    }
}

impl Extra {
    /// Those that any of `documents` has.
    pub(crate) fn all(documents: &[&Document]) -> Result<BTreeSet<Self>, FileError> {
        let mut all = BTreeSet::new();
        for Document { reader, .. } in documents {
            let is_carried = |name: &String| !is_interpreted(name) && !name.starts_with(COARSE_PREFIX);
            all.extend(reader.blob_names()?.into_iter().filter(is_carried).map(Self::Blob));
            all.extend(reader.catalog().section_kinds().map(Self::Section));
        }
        Ok(all)
    }

    /// Whether it is a server's memory of its clients. That is no part of what anyone made, so it is never
    /// a difference, and a merge keeps ours.
    pub(crate) fn is_bookkeeping(&self) -> bool {
        matches!(self, Self::Blob(name) if name.starts_with("live/"))
    }

    /// Whether it is the text of a tileset that the file holds.
    pub(crate) fn is_tileset(&self) -> bool {
        matches!(self, Self::Blob(name) if name == TILESET_BLOB)
    }

    /// Whether it is a model or a texture of that tileset.
    pub(crate) fn is_asset(&self) -> bool {
        matches!(self, Self::Blob(name) if name.starts_with(ASSET_PREFIX))
    }

    pub(crate) fn read(&self, document: &Document) -> Result<Option<Data>, FileError> {
        Ok(match self {
            Self::Blob(name) => document.reader.blob(name)?.map(|bytes| Data { bytes, ..Data::default() }),
            Self::Section(kind) => document.reader.section(*kind)?.map(|section| Data {
                bytes: Bytes::copy_from_slice(section.body.rest()),
                version: section.version,
                origin: section.body.address(),
            }),
        })
    }

    pub(crate) fn write(&self, data: Option<Data>, batch: &mut Batch) {
        match (self, data) {
            (Self::Blob(name), Some(data)) => batch.put_blob(name, data.bytes),
            (Self::Blob(name), None) => batch.delete_blob(name),
            (Self::Section(kind), Some(data)) => {
                batch.copy_section(*kind, data.version, data.origin, data.bytes)
            }
            (Self::Section(kind), None) => batch.delete_section(*kind),
        }
    }
}

impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blob(name) => write!(f, "data `{name}`"),
            Self::Section(kind) => write!(f, "section {kind}"),
        }
    }
}
