//! Worlds of either form on the file system.

use super::{Conflict, Document, Form, Side, merge, named, text};
use crate::DocumentError;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tilecraft_codec::file::{
    Batch, FileError, FileErrorKind, FileReader, FileSource, FileStorage, IfExists, MemoryStorage, Source,
    Storage, WorldFile,
};
use tilecraft_codec::{Bytes, to_bytes};
use tilecraft_store::layout::SETTINGS_BLOB;

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// How many bytes of a text are written or compared at a time.
const AT_A_TIME: usize = 1 << 20;

fn unread(source: &dyn Source) -> impl Fn(io::Error) -> FileError {
    |error| FileError::from(FileErrorKind::Io { action: "read", error }).in_file(source.name())
}

fn read_up_to(source: &dyn Source, most: usize) -> Result<Bytes, FileError> {
    source.size().and_then(|size| source.read(0..size.min(most as u64))).map_err(unread(source))
}

fn form_of(source: &dyn Source) -> Result<Form, FileError> {
    Ok(Form::of(source.name(), &read_up_to(source, Form::HEAD)?))
}

pub(crate) fn open_reader(path: &Path) -> Result<FileReader, DocumentError> {
    let source = FileSource::open(path)?;
    match form_of(&source)? {
        Form::Text => text::to_reader(&source.name(), &source, None),
        Form::Binary => Ok(FileReader::open(source)?),
    }
}

pub(crate) fn open_writer(path: &Path) -> Result<(WorldFile, Form), DocumentError> {
    let file = FileStorage::open(path)?;
    let source = file.source();
    if form_of(&source)? == Form::Binary {
        return Ok((WorldFile::open(file)?, Form::Binary));
    }
    // The hash comes first, so that a change during the reading shows as one.
    let (name, hash) = (source.name(), hash(&source).map_err(unread(&source))?);
    let (head, memory) = (read_up_to(&source, AT_A_TIME)?, text::read(&name, &source, None)?);
    let on_disk = OnDisk {
        file: Box::new(file),
        hash: Some(hash),
        has_mark: head.starts_with(BYTE_ORDER_MARK.as_bytes()),
        has_crlf: head.iter().position(|&byte| byte == b'\n').is_some_and(|end| head[..end].ends_with(b"\r")),
    };
    let written = Some(memory.source().size().unwrap_or_default());
    let storage = TextStorage { name, memory, on_disk: Arc::new(Mutex::new(on_disk)), written };
    Ok((WorldFile::open(storage)?, Form::Text))
}

/// An empty storage that becomes a text file when it is published.
pub(crate) fn create_text(path: &Path, if_exists: IfExists) -> Result<impl Storage + use<>, FileError> {
    let file = FileStorage::create(path, if_exists)?;
    let name = file.source().name();
    let on_disk = OnDisk { file: Box::new(file), hash: None, has_mark: false, has_crlf: false };
    Ok(TextStorage {
        name,
        memory: MemoryStorage::new(),
        on_disk: Arc::new(Mutex::new(on_disk)),
        written: None,
    })
}

fn hash(source: &dyn Source) -> io::Result<u64> {
    let (size, mut hasher) = (source.size()?, DefaultHasher::new());
    for start in (0..size).step_by(AT_A_TIME) {
        hasher.write(&source.read(start..size.min(start + AT_A_TIME as u64))?);
    }
    Ok(hasher.finish())
}

/// A text file under its writer's lock.
#[derive(Debug)]
struct OnDisk {
    file: Box<dyn Storage>,
    /// Of what it held when it was last read or written; `None` while it is an empty draft.
    hash: Option<u64>,
    /// A file keeps the line endings and the byte-order mark that it came with.
    has_mark: bool,
    has_crlf: bool,
}

impl OnDisk {
    /// An editor may write into the file itself, so it is not enough that the name still leads to it.
    fn is_current(&self) -> io::Result<bool> {
        let Some(own) = self.hash else { return Ok(true) };
        Ok(self.file.is_current()? && hash(&self.file.source())? == own)
    }

    /// Adds to the next version, in `draft` unless the file is one itself.
    fn append(&mut self, draft: &mut Option<Box<dyn Storage>>, address: u64, text: &str) -> io::Result<()> {
        if self.hash.is_some() && draft.is_none() {
            *draft = Some(self.file.draft()?);
        }
        draft.as_mut().unwrap_or(&mut self.file).write(address, text.as_bytes())
    }

    fn replace(&mut self, document: &Document) -> io::Result<()> {
        let mut waiting = String::from(if self.has_mark { BYTE_ORDER_MARK } else { "" });
        let (mut hasher, mut draft, mut written, mut outcome) = (DefaultHasher::new(), None, 0, Ok(()));
        let made = text::write(document, &mut |part| {
            if self.has_crlf {
                waiting.push_str(&part.replace('\n', "\r\n"))
            } else {
                waiting.push_str(part)
            }
            if waiting.len() >= AT_A_TIME {
                hasher.write(waiting.as_bytes());
                if outcome.is_ok() {
                    outcome = self.append(&mut draft, written, &waiting);
                }
                written += waiting.len() as u64;
                waiting.clear();
            }
        });
        made.map_err(io::Error::other).and(outcome)?;
        hasher.write(waiting.as_bytes());
        let new = Some(hasher.finish());
        if new == self.hash {
            return Ok(());
        }
        self.append(&mut draft, written, &waiting)?;
        let file = draft.as_mut().unwrap_or(&mut self.file);
        // An earlier try may have left more.
        file.truncate(written + waiting.len() as u64)?;
        file.sync()?;
        if !self.is_current()? {
            return Err(io::Error::other(FileErrorKind::Changed));
        }
        draft.as_mut().unwrap_or(&mut self.file).publish()?;
        draft.into_iter().for_each(|draft| self.file = draft);
        self.hash = new;
        self.file.sync()
    }
}

/// A world file in memory whose saves are made durable by writing them as text, each in one step.
#[derive(Debug)]
struct TextStorage {
    name: String,
    memory: MemoryStorage,
    on_disk: Arc<Mutex<OnDisk>>,
    /// The size of the save that the text stands for; `None` until this is published.
    written: Option<u64>,
}

impl TextStorage {
    fn on_disk(&self) -> MutexGuard<'_, OnDisk> {
        self.on_disk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_text(&mut self) -> io::Result<()> {
        let size = self.memory.source().size()?;
        if self.written != Some(size) {
            let reader = FileReader::open_shared(self.source()).map_err(io::Error::other)?;
            let document = Document::from_reader(reader);
            // A failure may come after the rename, and the save before must then be written again.
            self.written = self.written.map(|_| 0);
            self.on_disk().replace(&document.map_err(io::Error::other)?)?;
            self.written = Some(size);
        }
        Ok(())
    }
}

impl Storage for TextStorage {
    fn source(&self) -> Arc<dyn Source> {
        named(&self.name, self.memory.source())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.write(address, bytes)
    }

    fn truncate(&mut self, len: u64) -> io::Result<()> {
        self.memory.truncate(len)
    }

    fn sync(&mut self) -> io::Result<()> {
        if self.written.is_some() { self.write_text() } else { Ok(()) }
    }

    fn draft(&self) -> io::Result<Box<dyn Storage>> {
        let (name, on_disk) = (self.name.clone(), self.on_disk.clone());
        Ok(Box::new(Self { name, memory: MemoryStorage::new(), on_disk, written: None }))
    }

    fn publish(&mut self) -> io::Result<()> {
        self.write_text()
    }

    fn is_current(&self) -> io::Result<bool> {
        self.on_disk().is_current()
    }
}

impl Document {
    /// Opens the last save of a file of either form, whatever its name, beside any writer.
    ///
    /// # Errors
    /// If it cannot be read, is no world, or is damaged in what [`from_reader`](Self::from_reader) reads.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, DocumentError> {
        Self::from_reader(open_reader(path.as_ref())?)
    }

    /// Writes it to a new file in one step: as text if the name ends in `.tct`, and else as binary.
    /// `tileset` is the way from that file's folder to the tileset, if that is not as it was.
    ///
    /// # Errors
    /// If a part of it is damaged, the file cannot be written, or it exists and must not be replaced.
    pub fn save_as(
        &self,
        path: impl AsRef<Path>,
        if_exists: IfExists,
        tileset: Option<&str>,
    ) -> Result<(), DocumentError> {
        let (path, mut changes) = (path.as_ref(), Batch::new());
        if let Some(tileset) = tileset {
            let settings = self.settings.clone().with_tileset(tileset);
            settings.check_public().map_err(tilecraft_store::OpenError::from)?;
            changes.put_blob(SETTINGS_BLOB, to_bytes(&settings).map_err(FileError::from)?);
        }
        match Form::for_path(path) {
            Some(Form::Text) => {
                WorldFile::create_copy(create_text(path, if_exists)?, &self.reader, &changes)?
            }
            _ => WorldFile::create_copy(FileStorage::create(path, if_exists)?, &self.reader, &changes)?,
        };
        Ok(())
    }
}

/// [`merge`]s into the file `ours`, which keeps its form, as one save. Without a `base`, the two have
/// nothing in common. If theirs brings nothing new, no byte changes.
///
/// # Errors
/// If a world is damaged, or ours cannot be written or has another writer. It is then as it was.
pub fn merge_into_file(
    base: Option<&Document>,
    ours: impl AsRef<Path>,
    theirs: &Document,
    prefer: Side,
) -> Result<Vec<Conflict>, DocumentError> {
    let (mut file, _) = open_writer(ours.as_ref())?;
    let ours = Document::from_reader(file.reader().clone())?;
    let merged = match base {
        Some(base) => merge(base, &ours, theirs, prefer)?,
        None => {
            let nothing = tilecraft_store::Settings::default().with_chunk_size(ours.settings.chunk_size);
            merge(&Document::empty(&nothing)?, &ours, theirs, prefer)?
        }
    };
    file.commit(&merged.changes)?;
    Ok(merged.conflicts)
}
