//! Cells in few bytes.

use super::{Budget, Maps};
use crate::{CellError, Contents, Transaction};
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, Reader, Writer};

/// Cells of any maps, in about as many bytes as a file would take for them. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct EncodedCells {
    bytes: Bytes,
    chunks: usize,
}

impl EncodedCells {
    /// Encodes cells.
    ///
    /// # Errors
    /// If a value refuses to be written.
    pub fn new(maps: &Maps) -> Result<Self, CellError> {
        if maps.0.is_empty() {
            return Ok(Self::default());
        }
        let mut writer = Writer::new();
        maps.write(&mut writer).map_err(FileError::from)?;
        let chunks = maps.0.values().map(|cells| cells.indices.chunks().count()).sum();
        Ok(Self { bytes: Bytes::copy_from_slice(writer.as_slice()), chunks })
    }

    /// Encodes what a transaction writes. `contents` are those whose map ids and tiles it was built with.
    ///
    /// # Errors
    /// As for [`Transaction::raw_edits`].
    ///
    /// # Panics
    /// If it fills a box.
    pub fn of(transaction: &Transaction, contents: &Contents) -> Result<Self, CellError> {
        Self::new(&Maps::merged(transaction.raw_edits(contents)?))
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// How many chunks its cells lie in, over all maps.
    pub(super) fn chunks(&self) -> usize {
        self.chunks
    }

    /// The cells of several, each over those before it.
    ///
    /// # Panics
    /// If two have cells of one map in chunks of different sizes.
    pub fn decode<'a>(all: impl IntoIterator<Item = &'a Self>) -> Maps {
        let mut budget = Budget::UNLIMITED;
        let edits = all.into_iter().filter(|own| !own.is_empty()).flat_map(|own| {
            Maps::read(&mut Reader::new(own.bytes.clone()), &mut budget).expect("it reads back").into_edits()
        });
        Maps::merged(edits.collect())
    }
}
