//! Rescuing what is whole from a damaged file.

use super::check::each_chunk;
use super::{KINDS_BLOB, SETTINGS_BLOB, StoredKind};
use crate::layer::kinds_in;
use crate::{Settings, TileChunk, World, WorldError};
use std::collections::BTreeSet;
use tilecraft_codec::file::{self, Batch, Damage, FileError, FileReader, Source, Storage};
use tilecraft_codec::{Bytes, chunk, to_bytes};
use tilecraft_grid::Slot;

/// What [`World::salvage`] rescued.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvaged {
    /// How many chunks the new file holds.
    pub chunks: u64,
    /// What was lost or had to be guessed, in words for the user.
    pub losses: Vec<String>,
}

impl World {
    /// Writes all that is whole in a damaged world file to a new one, which opens even if the settings or
    /// the names of the kinds were lost. `new` is an empty storage.
    ///
    /// # Errors
    /// If `damaged` is no world file, or a storage fails.
    pub fn salvage(
        damaged: impl Source + 'static,
        new: impl Storage + 'static,
    ) -> Result<Salvaged, WorldError> {
        let (mut file, report) = file::salvage(damaged, new)?;
        let mut losses: Vec<_> = report.damage.iter().map(Damage::to_string).collect();
        if !report.accounted_for {
            losses.push("the end of the last save is lost, so other chunks may be missing or be as an earlier save left them".into());
        }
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
            let size = chunk::read_size(bytes.clone())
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
