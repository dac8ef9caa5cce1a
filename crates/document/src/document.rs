//! One save of a world, in either form.

use crate::DocumentError;
use crate::kinds::Kinds;
use crate::{chunks, text};
use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use tilecraft_codec::file::{
    Batch, FileError, FileReader, MAGIC, MemoryStorage, Source, WorldFile, new_header,
};
use tilecraft_codec::{Bytes, to_bytes};
use tilecraft_grid::ChunkSize;
use tilecraft_morsels::Snapshot;
use tilecraft_store::Settings;
use tilecraft_store::layout::{self, KINDS_BLOB, SETTINGS_BLOB, read_blob};

/// The two ways to write a world down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// `.tcw`: small, and read and saved a chunk at a time.
    Binary,
    /// `.tct`: readable and canonical, and read and saved whole.
    Text,
}

impl Form {
    /// How many of a file's first bytes [`of`](Self::of) looks at.
    pub const HEAD: usize = 256;

    /// The form that a path's extension stands for, if any.
    pub fn for_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        let known = [("tcw", Self::Binary), ("tct", Self::Text)];
        known.into_iter().find(|(own, _)| extension.eq_ignore_ascii_case(own)).map(|(_, form)| form)
    }

    /// The form of a file that begins with `head`. Its name counts only if that is like neither.
    pub fn of(name: impl AsRef<Path>, head: &[u8]) -> Self {
        match &head[..head.len().min(Self::HEAD)] {
            head if head.starts_with(&MAGIC[..4]) => Self::Binary,
            head if text::begins(head) => Self::Text,
            _ => Self::for_path(name).unwrap_or(Self::Binary),
        }
    }
}

/// One save of a world, in either form.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) reader: FileReader,
    pub(crate) settings: Settings,
    pub(crate) kinds: Kinds,
    pub(crate) objects: Snapshot,
}

impl Document {
    /// A world with nothing in it, such as two worlds with no common ancestor are merged from.
    ///
    /// # Errors
    /// If the settings are out of range.
    pub fn empty(settings: &Settings) -> Result<Self, DocumentError> {
        let mut batch = Batch::new();
        batch.put_blob(SETTINGS_BLOB, to_bytes(settings).map_err(FileError::from)?);
        Self::from_reader(WorldFile::create(MemoryStorage::new(), &new_header(), &batch)?.reader().clone())
    }

    /// Reads a whole file of either form. `name` is for error messages.
    ///
    /// # Errors
    /// If it is no world, or is damaged in what [`from_reader`](Self::from_reader) reads.
    pub fn from_bytes(name: &str, bytes: impl Into<Bytes>) -> Result<Self, DocumentError> {
        let (name, bytes) = (&*tilecraft_stream::Url::hide(name), bytes.into());
        Self::from_reader(match Form::of(name, &bytes) {
            Form::Binary => FileReader::open_shared(named(name, Arc::new(bytes)))?,
            Form::Text => text::to_reader(name, &bytes, None)?,
        })
    }

    /// Reads the settings, the kinds and the objects of a save, and no chunk.
    ///
    /// # Errors
    /// If one of those is damaged.
    pub fn from_reader(reader: FileReader) -> Result<Self, DocumentError> {
        if reader.blob(layout::SAVEGAME_BLOB)?.is_some() {
            let name = reader.source().name();
            return Err(DocumentError::Open(tilecraft_store::OpenError::Savegame(format!(
                "{name} is a savegame, which has no text form and cannot be merged"
            ))));
        }
        let settings = layout::read_settings(&reader)?;
        let kinds = Kinds::new(read_blob(&reader, KINDS_BLOB)?.unwrap_or_default());
        let objects = Snapshot::new().with_objects(layout::objects::read(&reader)?)?;
        Ok(Self { reader, settings, kinds, objects })
    }

    /// Its binary form, for `World::from_reader`.
    pub fn reader(&self) -> &FileReader {
        &self.reader
    }

    /// Its chunk size, cell size and tileset.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its text form. Equal worlds give equal text, whatever their history.
    ///
    /// # Errors
    /// If any part of it is damaged.
    pub fn to_text(&self) -> Result<String, DocumentError> {
        let mut all = String::new();
        text::write(self, &mut |part| all.push_str(part)).map(|()| all)
    }

    /// The same world in chunks of `size`, so that it can be compared with one that has those.
    pub(crate) fn in_chunks_of(&self, size: ChunkSize) -> Result<Cow<'_, Self>, DocumentError> {
        if size == self.settings.chunk_size {
            return Ok(Cow::Borrowed(self));
        }
        // Cells that cannot be read cannot be dealt into other chunks.
        let versions = chunks::Versions::new([self])?;
        for map in self.reader.catalog().maps() {
            versions.each_chunk(map, |stored| stored.check_supported(0), drop)?;
        }
        let reader =
            text::to_reader(&self.reader.source().name(), &Bytes::from(self.to_text()?), Some(size))?;
        Self::from_reader(reader).map(Cow::Owned)
    }
}

/// Bytes in memory that error messages call by the name of the file they came from.
pub(crate) fn named(name: &str, source: Arc<dyn Source>) -> Arc<dyn Source> {
    #[derive(Debug)]
    struct Named(String, Arc<dyn Source>);

    impl Source for Named {
        fn size(&self) -> io::Result<u64> {
            self.1.size()
        }

        fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
            self.1.read(range)
        }

        fn name(&self) -> String {
            self.0.clone()
        }

        fn is_near(&self) -> bool {
            self.1.is_near()
        }
    }
    Arc::new(Named(name.to_owned(), source))
}
