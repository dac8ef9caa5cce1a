//! Rescuing what is whole from a damaged file.

mod kinds;
mod objects;
mod settings;

use crate::{DocumentError, Form};
use std::collections::BTreeMap;
use tilecraft_codec::file::{
    self, Batch, FileError, FileErrorKind, FileReader, Place, Remains, SalvageReport, Source, Storage,
    WorldFile,
};
use tilecraft_codec::{Value, chunk, from_bytes};
use tilecraft_grid::{ChunkSize, KindTable};
use tilecraft_store::Settings;
use tilecraft_store::layout::{self, EMPTIED, Numbering, StoredKind, each_chunk, holds_cells, verify};

/// What [`salvage`] rescued.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvaged {
    /// How many chunks the new file holds.
    pub chunks: u64,
    /// What was damaged and is now exactly as it was saved, in words for the user.
    pub mended: Vec<String>,
    /// What was lost or had to be guessed.
    pub losses: Vec<String>,
}

/// Writes all that can be rescued of a damaged world, pack or savegame, in either form, to the empty storage
/// `new`, in the binary form.
///
/// A flipped bit is put right by its checksum. After worse damage, or a merge by lines, the new file still
/// opens, and its objects fit together. What a newer version wrote stays as it is.
///
/// # Errors
/// If `damaged` is no world file or is of a later format, or a storage fails.
pub fn salvage(
    damaged: impl Source + 'static,
    new: impl Storage + 'static,
) -> Result<Salvaged, DocumentError> {
    Ok(rescue(damaged, new)?.1)
}

/// [`salvage`] to a file: as text if its name ends in `.tct`, and else as binary. If `damaged`
/// is a file too, the new one has the path to the tileset from its own folder.
///
/// # Errors
/// As for [`salvage`], or if the file exists and must not be replaced.
#[cfg(feature = "fs")]
pub fn salvage_as(
    damaged: impl Source + 'static,
    path: impl AsRef<std::path::Path>,
    if_exists: file::IfExists,
) -> Result<Salvaged, DocumentError> {
    let (path, from) = (path.as_ref(), std::path::PathBuf::from(damaged.name()));
    let is_text = Form::for_path(path) == Some(Form::Text);
    let (mut file, salvaged) = match is_text {
        true => rescue(damaged, file::MemoryStorage::new())?,
        false => rescue(damaged, file::FileStorage::create(path, if_exists)?)?,
    };
    let settings = layout::read_blob::<Settings>(file.reader(), layout::SETTINGS_BLOB).ok().flatten();
    let moved = settings.and_then(|settings| {
        let tileset = from.canonicalize().ok()?.with_file_name("").join(settings.tileset.as_ref()?);
        let [old, new] =
            [&from, path].map(|world| tilecraft_tileset::Tileset::path_from_world(world, &tileset).ok());
        Some(settings.with_tileset(new.filter(|new| Some(new) != old.as_ref())?))
    });
    if let Some(settings) = moved {
        let mut batch = Batch::new();
        batch.put_blob(layout::SETTINGS_BLOB, tilecraft_codec::to_bytes(&settings).map_err(FileError::from)?);
        file.commit(&batch)?;
    }
    if is_text {
        crate::Document::from_reader(file.reader().clone())?.save_as(path, if_exists, None)?;
    }
    Ok(salvaged)
}

fn rescue(
    damaged: impl Source + 'static,
    new: impl Storage + 'static,
) -> Result<(WorldFile, Salvaged), DocumentError> {
    let (name, mut losses) = (damaged.name(), Vec::new());
    let read = |most: u64| {
        let bytes = damaged.size().and_then(|size| damaged.read(0..size.min(most)));
        bytes.map_err(|error| FileError::from(FileErrorKind::Io { action: "read", error }).in_file(&name))
    };
    let (file, mended) = if Form::of(&name, &read(Form::HEAD as u64)?) == Form::Text {
        let document = crate::text::salvage(&name, &read(u64::MAX)?, &mut losses)?;
        (WorldFile::create_copy(new, document.reader(), &Batch::new())?, Vec::new())
    } else {
        let (mut file, report) = file::salvage(damaged, new)?;
        let mut rescue = Rescue::new(file.reader().clone(), &report, &mut losses)?;
        rescue.run()?;
        file.commit(&rescue.batch)?;
        let mended =
            report.mended.iter().map(|damage| format!("{}, at byte {}", damage.place, damage.error.address));
        (file, mended.collect())
    };
    let catalog = file.reader().catalog();
    let chunks = catalog.maps().map(|map| catalog.chunk_count(map)).sum();
    Ok((file, Salvaged { chunks, mended, losses }))
}

/// Turns the whole records of a binary file into a world that opens.
struct Rescue<'a> {
    file: FileReader,
    report: &'a SalvageReport,
    blobs: Vec<String>,
    /// What is left of the damaged blobs that nothing has seen to yet.
    remains: BTreeMap<String, Remains>,
    batch: Batch,
    losses: &'a mut Vec<String>,
}

/// What the file has under the name of a blob.
enum Found<T> {
    Whole(T),
    /// A newer version wrote it, and it stays as it is.
    Unsupported,
    /// It is damaged, or is not there.
    Lost(Remains),
}

impl<'a> Rescue<'a> {
    fn new(
        file: FileReader,
        report: &'a SalvageReport,
        losses: &'a mut Vec<String>,
    ) -> Result<Self, FileError> {
        let (blobs, remains) = (file.blob_names()?, report.remains.clone());
        Ok(Self { file, report, blobs, remains, batch: Batch::new(), losses })
    }

    fn run(&mut self) -> Result<(), DocumentError> {
        self.tell_of_records();
        let size = self.size_of_chunks()?;
        let is_savegame =
            self.blobs.iter().chain(self.remains.keys()).any(|blob| layout::is_of_savegame(blob))
                || self.file.catalog().maps().any(|map| layout::changed_map(map).is_some());
        let size = if is_savegame { self.savegame(size)? } else { self.settings(size)? };
        let kinds = self.kinds(size.unwrap_or_default())?;
        if let Some((size, kinds)) = size.zip(kinds) {
            self.drop_undecodable(size, kinds)?;
        }
        if is_savegame { self.changes() } else { self.objects() }?;
        let others = std::mem::take(&mut self.remains).into_keys();
        self.losses.extend(others.map(|blob| Place::Blob(blob).to_string()));
        Ok(())
    }

    fn tell_of_records(&mut self) {
        let places = self.report.damage.iter().map(|damage| &damage.place);
        self.losses.extend(places.filter_map(|place| match place {
            Place::Chunk { .. } | Place::Section(_) => Some(place.to_string()),
            Place::Header => Some("the header, with any title".into()),
            _ => None,
        }));
        for (map, count) in &self.report.lost_keys {
            self.losses.push(match map.as_str() {
                "" => format!(
                    "the names of {count} blob(s), and those of them that could not be told by their bytes"
                ),
                map => format!(
                    "{count} chunk(s) of map `{map}`, with the part of the index that said where they lie"
                ),
            });
        }
        if !self.report.accounted_for {
            let is_cut = self.report.lost_keys.is_empty();
            let what = if is_cut { "the end of the last save" } else { "a part of the index" };
            self.losses
                .push(format!("{what}, so other chunks may be missing or be as an earlier save left them"));
        }
    }

    /// The maps of cells, each with the name of the map whose values it holds.
    fn maps(&self) -> impl Iterator<Item = (&str, &str)> {
        self.file.catalog().maps().filter_map(|map| match layout::changed_map(map).unwrap_or(map) {
            of if !holds_cells(of) => None,
            _ if map.starts_with(EMPTIED) => Some((map, layout::USER_MAP_PREFIX)),
            of => Some((map, of)),
        })
    }

    fn size_of_chunks(&self) -> Result<Option<ChunkSize>, FileError> {
        for (map, _) in self.maps() {
            for key in self.file.keys(map)? {
                let size = self.file.chunk(map, key)?.and_then(|bytes| chunk::read_size(bytes).ok());
                if size.is_some_and(|size| size.volume() <= Settings::MAX_CHUNK_CELLS) {
                    return Ok(size);
                }
            }
        }
        Ok(None)
    }

    /// Leaves out the chunks that pass their checksums and are no cells.
    fn drop_undecodable(&mut self, size: ChunkSize, kinds: Vec<StoredKind>) -> Result<(), DocumentError> {
        let (numbering, mut bad) = (Numbering::read(kinds, &mut KindTable::new())?, Vec::new());
        for (map, of) in self.maps() {
            let is_bad = |key, bytes| {
                verify(of, key, bytes, size, &numbering)
                    .is_err_and(|error| !error.is_unsupported())
                    .then_some(key)
            };
            bad.extend(each_chunk(&self.file, map, is_bad)?.into_iter().map(|key| (map.to_owned(), key)));
        }
        for (map, key) in bad {
            self.batch.delete_chunk(&map, key);
            self.losses.push(Place::Chunk { map, key }.to_string());
        }
        Ok(())
    }

    /// Reads a blob. One whose name is lost counts if it is the last that reads as a `T`.
    fn find<T: Value>(&mut self, name: &str) -> Result<Found<T>, FileError> {
        let mut remains = self.remains.remove(name).unwrap_or_default();
        let mut bytes = self.file.blob(name)?;
        if bytes.is_none() {
            bytes =
                self.report.nameless.iter().rfind(|bytes| from_bytes::<T>((*bytes).clone()).is_ok()).cloned();
            bytes.iter().for_each(|bytes| self.batch.put_blob(name, bytes.clone()));
        }
        Ok(match bytes.clone().map(from_bytes) {
            Some(Ok(value)) => Found::Whole(value),
            Some(Err(error)) if error.is_unsupported() => Found::Unsupported,
            _ => {
                remains.unverified = remains.unverified.or(bytes);
                Found::Lost(remains)
            }
        })
    }
}
