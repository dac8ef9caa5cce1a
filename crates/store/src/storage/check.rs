//! Checking a store's file.

use crate::Store;
use crate::layout::{USER_TILES_PREFIX, each_chunk, holds_cells, objects, verify};
use std::collections::BTreeSet;
use tilecraft_codec::chunk::Outline;
use tilecraft_codec::file::{Damage, FileError, FileErrorKind, Place};
use tilecraft_grid::{LooseCell, Tile};

/// What a check found, in words for the user.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// Damage, broken references, and brushes or pins that share a name or a cell.
    pub errors: Vec<String>,
    /// The chunks that are whole, and that only another version of the program can read.
    pub unsupported: Vec<String>,
    /// What is whole but probably not as meant, such as a road that cannot be built.
    pub warnings: Vec<String>,
    /// What is in order, and could be tidied: prefabs and kinds of the tileset that nothing uses.
    pub notes: Vec<String>,
    /// How many chunks are whole.
    pub chunks: u64,
}

impl Store {
    /// Verifies every checksum and decodes every chunk of the last save.
    ///
    /// # Errors
    /// Only if the file cannot be read. Damage is a finding.
    pub fn check_file_blocking(&self) -> Result<Findings, FileError> {
        let mut findings = Findings::default();
        if let Some(reader) = self.reader() {
            let report = reader.check()?;
            findings.errors.extend(report.damage.iter().map(Damage::to_string));
            findings.chunks = report.chunks;
            if report.damage.is_empty() {
                match objects::verify_regions(reader) {
                    Err(error) if matches!(error.kind(), FileErrorKind::Io { .. }) => return Err(error),
                    verified => findings.errors.extend(verified.err().map(|error| error.to_string())),
                }
            }
            let index_is_whole = |map: &&str| {
                !report.damage.iter().any(|damage| damage.place == Place::MapIndex((*map).to_owned()))
            };
            for map in reader.catalog().maps().filter(|map| holds_cells(map)).filter(index_is_whole) {
                let verify = |key, bytes| {
                    verify(map, key, bytes, self.contents.chunk_size(), &self.storage.numbering).err()
                };
                let (unsupported, damaged): (Vec<_>, Vec<_>) =
                    each_chunk(reader, map, verify)?.into_iter().partition(FileError::is_unsupported);
                findings.chunks -= damaged.len() as u64;
                findings.errors.extend(damaged.iter().map(FileError::to_string));
                findings.unsupported.extend(unsupported.iter().map(FileError::to_string));
            }
        }
        Ok(findings)
    }

    /// The names of the kinds of the loose instances in the last save.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn kinds_of_loose_blocking(&self) -> Result<BTreeSet<String>, FileError> {
        let Some(reader) = self.reader() else { return Ok(BTreeSet::new()) };
        let names = each_chunk(reader, LooseCell::MAP, |_, bytes| {
            let values = Outline::read(bytes).ok()?.values;
            let cells =
                Vec::from_iter(values.iter().filter_map(|value| Some(LooseCell::from_bytes(value)?.0)));
            let names = BTreeSet::from_iter(cells.iter().flat_map(LooseCell::kinds));
            Some(Vec::from_iter(names.into_iter().map(str::to_owned)))
        })?;
        Ok(names.into_iter().flatten().collect())
    }

    /// The names of the kinds that the last save has in the user's own maps of tiles. One may come more than once.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn kinds_in_user_maps_blocking(&self) -> Result<Vec<String>, FileError> {
        let (Some(reader), mut names) = (self.reader(), Vec::new()) else { return Ok(Vec::new()) };
        for map in reader.catalog().maps().filter(|map| map.starts_with(USER_TILES_PREFIX)) {
            let values =
                each_chunk(reader, map, |_, bytes| Some(Outline::read(bytes).ok()?.values))?.concat();
            let tiles = values
                .into_iter()
                .filter_map(|value| Tile::from_bits(u32::from_be_bytes(*value.as_array()?)));
            names.extend(
                tiles.filter_map(|tile| Some(self.storage.numbering.stored.get(tile.kind().index())?.name())),
            );
        }
        Ok(names)
    }
}
