//! Finding what is wrong with a world, and rescuing what is not.

use super::{KINDS_BLOB, SETTINGS_BLOB, StoredKind, USER_MAP_PREFIX, holds_cells};
use crate::layer::kinds_in;
use crate::{Settings, TileChunk, World, WorldError, parallel};
use std::collections::BTreeSet;
use tilecraft_codec::chunk::{self, RawChunk};
use tilecraft_codec::file::{self, Batch, Damage, FileError, FileReader, Place, Source, Storage, WorldFile};
use tilecraft_codec::{Bytes, ReadError, to_bytes};
use tilecraft_grid::{Chunk, ChunkKey, Look, Slot};

/// Chunks read at a time, which bounds the memory that a check takes.
const BATCH: usize = 1024;

/// What [`World::check_blocking`] found, in words for the user.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// Damage and broken references.
    pub errors: Vec<String>,
    /// What is whole but probably not as meant, such as a road that cannot be built.
    pub warnings: Vec<String>,
    /// What is in order, and could be tidied: prefabs and kinds of the tileset that nothing uses.
    pub notes: Vec<String>,
    /// How many chunks are whole.
    pub chunks: u64,
}

/// What [`World::salvage`] rescued.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvaged {
    /// How many chunks the new file holds.
    pub chunks: u64,
    /// What was lost or had to be guessed, in words for the user.
    pub losses: Vec<String>,
}

/// Hands `visit` the verified bytes of each chunk of a map, on rayon's threads, and gathers what it
/// returns. Chunks whose checksums fail are passed over.
pub(super) fn each_chunk<T: Send>(
    reader: &FileReader,
    map: &str,
    visit: impl Fn(ChunkKey, Bytes) -> Option<T> + Sync + Send,
) -> Result<Vec<T>, FileError> {
    let mut results = Vec::new();
    for keys in reader.keys(map)?.chunks(BATCH) {
        let whole: Vec<_> = keys
            .iter()
            .zip(reader.chunks(map, keys)?)
            .filter_map(|(key, bytes)| Some((*key, bytes.ok()??)))
            .collect();
        results
            .extend(parallel::map(&whole, |(key, bytes)| visit(*key, bytes.clone())).into_iter().flatten());
    }
    Ok(results)
}

impl World {
    /// Verifies every checksum and decodes every chunk of the last save, and checks the references, orphans,
    /// kinds, prefabs and brushes of the world as it is now.
    ///
    /// # Errors
    /// Only if the file cannot be read. Damage is a finding.
    pub fn check_blocking(&mut self) -> Result<Findings, WorldError> {
        let mut findings = Findings::default();
        if let Some(reader) = self.reader() {
            let report = reader.check()?;
            findings.errors.extend(report.damage.iter().map(Damage::to_string));
            findings.chunks = report.chunks;
            let index_is_whole = |map: &&str| {
                !report.damage.iter().any(|damage| damage.place == Place::MapIndex((*map).to_owned()))
            };
            for map in reader.catalog().maps().filter(|map| holds_cells(map)).filter(index_is_whole) {
                let damage = |key, bytes| {
                    Some(FileError::damaged(
                        Place::Chunk { map: map.to_owned(), key },
                        self.verify(map, key, bytes).err()?,
                    ))
                };
                let undecodable = each_chunk(reader, map, damage)?;
                findings.chunks -= undecodable.len() as u64;
                findings.errors.extend(undecodable.iter().map(FileError::to_string));
            }
        }
        let is_whole = findings.errors.is_empty();
        for link in self.objects.broken_links() {
            let holder = self.objects.object(link.from).map(super::unused::label).unwrap_or_default();
            findings.errors.push(format!(
                "property `{}` of {holder} refers to {}, which is missing",
                link.property, link.to
            ));
        }
        self.find_orphans(&mut findings);
        let placeholders = self.kinds.iter().filter(|(_, kind)| kind.look == Look::Placeholder);
        findings
            .warnings
            .extend(placeholders.map(|(_, kind)| format!("the tileset lacks the kind `{}`", kind.name)));
        match self.brush_diagnostics_blocking() {
            Ok(diagnostics) => findings.warnings.extend(diagnostics.iter().map(ToString::to_string)),
            Err(_) if !findings.errors.is_empty() => {
                findings.warnings.push("the brushes lie on damaged ground, and were not checked".into())
            }
            Err(error) => return Err(error),
        }
        if is_whole {
            self.find_unused_kinds(&mut findings)?;
        }
        Ok(findings)
    }

    fn verify(&self, map: &str, key: ChunkKey, bytes: Bytes) -> Result<(), ReadError> {
        let size = self.chunk_size();
        let bounds = if map.starts_with(USER_MAP_PREFIX) || map.starts_with(crate::micro::MICRO_PREFIX) {
            RawChunk::decode(bytes, size)?.cells.bounds()
        } else {
            let mut tiles: TileChunk = chunk::decode(bytes, size)?;
            self.storage.numbering.to_memory(&mut tiles)?;
            tiles.bounds()
        };
        let fits = bounds
            .is_none_or(|bounds| size.join(key, bounds.min()).and(size.join(key, bounds.max())).is_some());
        fits.then_some(())
            .ok_or_else(|| ReadError::invalid(0, "it has cells beyond the range of coordinates"))
    }

    /// Writes all that is whole in a damaged world file to a new one, which opens even if the settings or
    /// the names of the kinds were lost. `new` is an empty storage, and `reopen` opens it again once it
    /// has been written.
    ///
    /// # Errors
    /// If `damaged` is no world file, or a storage fails.
    pub fn salvage(
        damaged: impl Source + 'static,
        new: impl Storage + 'static,
        reopen: impl FnOnce() -> Result<WorldFile, FileError>,
    ) -> Result<Salvaged, WorldError> {
        let report = file::salvage(damaged, new)?;
        let mut losses: Vec<_> = report.damage.iter().map(Damage::to_string).collect();
        if !report.accounted_for {
            losses.push("the end of the last save is lost, so other chunks may be missing or be as an earlier save left them".into());
        }
        let mut file = reopen()?;
        let repairs = stand_ins(file.reader(), &mut losses)?;
        file.commit(&repairs)?;
        Ok(Salvaged { chunks: report.chunks, losses })
    }
}

/// Makes up settings and kind names where a salvaged file has none.
fn stand_ins(reader: &FileReader, losses: &mut Vec<String>) -> Result<Batch, FileError> {
    let (mut batch, blobs) = (Batch::new(), reader.blob_names()?);
    let (mut sizes, mut numbers) = (Vec::new(), BTreeSet::new());
    for slot in Slot::ALL {
        let survey = |_, bytes: Bytes| {
            let size = chunk::size_of(bytes.clone())
                .ok()
                .filter(|size| size.volume() <= Settings::MAX_CHUNK_CELLS)?;
            Some((size, kinds_in(&chunk::decode::<TileChunk>(bytes, size).ok()?)))
        };
        for (size, kinds) in each_chunk(reader, slot.name(), survey)? {
            sizes.push(size);
            numbers.extend(kinds);
        }
    }
    if !blobs.iter().any(|name| name == SETTINGS_BLOB) {
        batch.put_blob(
            SETTINGS_BLOB,
            to_bytes(&Settings::default().with_chunk_size(sizes.pop().unwrap_or_default()))?,
        );
        losses
            .push("the settings are lost; the cell size is now 1,1,1 and the tileset is the starter".into());
    }
    let mut kinds: Vec<StoredKind> = super::read_blob(reader, KINDS_BLOB)?.unwrap_or_default();
    let unnamed = kinds.len()..numbers.last().map_or(0, |last| last.index() + 1);
    if !unnamed.is_empty() {
        losses.push(format!(
            "the names of {} kind(s) are lost; they are now lost.{} and up",
            unnamed.len(),
            unnamed.start
        ));
        kinds.extend(unnamed.map(|number| StoredKind::Named(format!("lost.{number}"))));
        batch.put_blob(KINDS_BLOB, to_bytes(&kinds)?);
    }
    Ok(batch)
}
