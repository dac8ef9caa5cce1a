//! What one save changes.

use super::key::{BLOBS, Key, MAX_NAME, chunk_key};
use super::{FileError, FileReader};
use crate::{Version, WriteError, Writer};
use bytes::Bytes;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft_grid::ChunkKey;

/// Extra sections have this type or a higher one. Lower types belong to the format.
pub const FIRST_EXTRA_SECTION: u16 = 256;

/// The longest chunk.
const MAX_CHUNK: u64 = 1 << 30;

type WriteBody = dyn Fn(&mut Writer) -> Result<(), WriteError> + Send + Sync;

/// An extra section, written only when its address is known.
#[derive(Clone)]
pub(super) struct NewSection {
    pub(super) version: Version,
    /// Where its addresses count from, if not from where it is written.
    origin: Option<u64>,
    body: Arc<WriteBody>,
}

impl NewSection {
    /// Its origin and its body, if that is to be written at `address`.
    pub(super) fn at(&self, address: u64) -> Result<(u64, Vec<u8>), WriteError> {
        let mut body = Writer::at(address);
        (self.body)(&mut body)?;
        Ok((self.origin.unwrap_or(address), body.into_vec()))
    }
}

impl std::fmt::Debug for NewSection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NewSection").field("version", &self.version).finish_non_exhaustive()
    }
}

/// Puts and deletes that are saved together or not at all. The last one for a key counts, and
/// whatever a batch does not mention stays as it is.
///
/// A map's name takes 1 to 255 bytes, a blob's up to 255, and a chunk or blob up to 1 GiB. A commit
/// refuses a batch that breaks these limits before it writes anything.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(super) maps: BTreeMap<String, Changes>,
    pub(super) blobs: Changes,
    /// Maps whose saved chunks go before `maps` applies.
    pub(super) cleared: BTreeSet<String>,
    pub(super) sections: BTreeMap<u16, Option<NewSection>>,
}

/// `None` deletes.
pub(super) type Changes = BTreeMap<Key, Option<Content>>;

type MakeBytes = dyn Fn(usize) -> Result<Bytes, FileError> + Send + Sync;

/// The bytes of a chunk or blob, or the way to get them when they are written.
#[derive(Clone)]
pub(super) enum Content {
    Ready(Bytes),
    /// Many share one function, which tells them apart by the number.
    Deferred(Arc<MakeBytes>, usize),
}

impl Content {
    fn bytes(&self) -> Result<Bytes, FileError> {
        let bytes = match self {
            Self::Ready(bytes) => bytes.clone(),
            Self::Deferred(make, number) => make(*number)?,
        };
        WriteError::check_len("a chunk or blob", bytes.len(), MAX_CHUNK)?;
        Ok(bytes)
    }

    /// What the file holds for it under `key`: a blob is compressed.
    pub(super) fn stored(&self, key: &Key) -> Result<Bytes, FileError> {
        match key {
            Key::Chunk(_) => self.bytes(),
            Key::Blob(_) => Ok(crate::compress::pack(&self.bytes()?)?.into()),
        }
    }

    /// About how many bytes making it takes. A deferred blob may be any file, and so counts as large.
    pub(super) fn weight(&self, key: &Key) -> u64 {
        match (self, key) {
            (Self::Ready(bytes), _) => bytes.len() as u64,
            (Self::Deferred(..), Key::Chunk(_)) => 0,
            (Self::Deferred(..), Key::Blob(_)) => MAX_CHUNK,
        }
    }

    pub(super) fn ready(&self) -> Option<&Bytes> {
        if let Self::Ready(bytes) = self { Some(bytes) } else { None }
    }
}

impl std::fmt::Debug for Content {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Content").field(&self.ready().map(Bytes::len)).finish()
    }
}

impl Batch {
    /// Changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.maps.is_empty() && self.blobs.is_empty() && self.cleared.is_empty() && self.sections.is_empty()
    }

    /// Whether `file` is already as this batch would leave it. It reads up to the first difference, and what
    /// cannot be read counts as one, as does any change to a section. `alike` is asked about a saved chunk and
    /// a new one whose bytes differ.
    pub fn is_saved_in(&self, file: &FileReader, alike: impl Fn(&Bytes, &Bytes) -> bool) -> bool {
        let is_saved = |tree: &str, key: &Key, content: &Option<Content>| {
            let old = match key {
                Key::Chunk(position) => file.chunk(tree, chunk_key(*position)),
                Key::Blob(name) => file.blob(name),
            };
            match (old, content) {
                (Ok(Some(old)), Some(new)) => {
                    new.bytes().is_ok_and(|new| old == new || tree != BLOBS && alike(&old, &new))
                }
                (old, new) => matches!((old, new), (Ok(None), None)),
            }
        };
        self.sections.is_empty()
            && self.cleared.iter().all(|map| file.catalog().chunk_count(map) == 0)
            && self
                .trees()
                .all(|(tree, changes)| changes.iter().all(|(key, content)| is_saved(tree, key, content)))
    }

    /// Sets a chunk's bytes, which the file stores as they are.
    pub fn put_chunk(&mut self, map: &str, key: ChunkKey, bytes: impl Into<Bytes>) {
        self.change_chunk(map, key, Some(Content::Ready(bytes.into())));
    }

    /// Sets each chunk to what `make` gives for its number when the commit comes to it, so that a save need not
    /// fit in memory. If that fails, so does the commit.
    pub fn put_chunks_with(
        &mut self,
        map: &str,
        numbered: impl IntoIterator<Item = (usize, ChunkKey)>,
        make: impl Fn(usize) -> Result<Bytes, FileError> + Send + Sync + 'static,
    ) {
        let make: Arc<MakeBytes> = Arc::new(make);
        for (number, key) in numbered {
            self.change_chunk(map, key, Some(Content::Deferred(make.clone(), number)));
        }
    }

    /// Removes a chunk, if it is there.
    pub fn delete_chunk(&mut self, map: &str, key: ChunkKey) {
        self.change_chunk(map, key, None);
    }

    fn change_chunk(&mut self, map: &str, key: ChunkKey, bytes: Option<Content>) {
        match self.maps.get_mut(map) {
            Some(changes) => changes.insert(Key::chunk(key), bytes),
            None => self.maps.entry(map.to_owned()).or_default().insert(Key::chunk(key), bytes),
        };
    }

    /// Removes every chunk of a map, saved or put in this batch so far.
    pub fn delete_map(&mut self, map: &str) {
        self.maps.remove(map);
        self.cleared.insert(map.to_owned());
    }

    /// Sets a blob's bytes, which the commit compresses.
    pub fn put_blob(&mut self, name: &str, bytes: impl Into<Bytes>) {
        self.blobs.insert(Key::blob(name), Some(Content::Ready(bytes.into())));
    }

    /// Sets a blob to what `make` gives when the commit comes to it, with no other such blob in memory. If that
    /// fails, so does the commit.
    pub fn put_blob_with(
        &mut self,
        name: &str,
        make: impl Fn() -> Result<Bytes, FileError> + Send + Sync + 'static,
    ) {
        self.blobs.insert(Key::blob(name), Some(Content::Deferred(Arc::new(move |_| make()), 0)));
    }

    /// Removes a blob, if it is there.
    pub fn delete_blob(&mut self, name: &str) {
        self.blobs.insert(Key::blob(name), None);
    }

    /// Sets the extra section of type `kind`, which is at least [`FIRST_EXTRA_SECTION`]. `body` runs
    /// during the commit, on a writer whose addresses are the file's.
    pub fn put_section(
        &mut self,
        kind: u16,
        version: Version,
        body: impl Fn(&mut Writer) -> Result<(), WriteError> + Send + Sync + 'static,
    ) {
        self.sections.insert(kind, Some(NewSection { version, origin: None, body: Arc::new(body) }));
    }

    /// Sets an extra section to one from another file, whose addresses stay as they are: they count
    /// as if `body` began at `origin`.
    pub fn copy_section(&mut self, kind: u16, version: Version, origin: u64, body: impl Into<Bytes>) {
        let body = body.into();
        let write = move |writer: &mut Writer| {
            writer.bytes(&body);
            Ok(())
        };
        self.sections.insert(kind, Some(NewSection { version, origin: Some(origin), body: Arc::new(write) }));
    }

    /// Removes an extra section, if it is there.
    pub fn delete_section(&mut self, kind: u16) {
        self.sections.insert(kind, None);
    }

    /// Adds the changes of `later`, which win over those already here.
    pub fn append(&mut self, later: Self) {
        later.cleared.iter().for_each(|map| self.delete_map(map));
        for (map, changes) in later.maps {
            self.maps.entry(map).or_default().extend(changes);
        }
        self.blobs.extend(later.blobs);
        self.sections.extend(later.sections);
    }

    pub(super) fn validate(&self) -> Result<(), WriteError> {
        for map in self.maps.keys().chain(&self.cleared) {
            WriteError::check_len("the name of a map", map.len(), MAX_NAME as u64)?;
            if map == BLOBS {
                return Err(WriteError::Invalid("a map needs a name".into()));
            }
        }
        for (key, bytes) in self.maps.values().flatten().chain(&self.blobs) {
            let len = bytes.as_ref().and_then(Content::ready).map_or(0, Bytes::len);
            WriteError::check_len("a chunk or blob", len, MAX_CHUNK)?;
            if let Key::Blob(name) = key {
                WriteError::check_len("the name of a blob", name.len(), MAX_NAME as u64)?;
            }
        }
        match self.sections.keys().next() {
            Some(kind) if *kind < FIRST_EXTRA_SECTION => {
                Err(WriteError::Invalid(format!("section type {kind} belongs to the format").into()))
            }
            _ => Ok(()),
        }
    }

    /// The changes to each tree, in order of name.
    pub(super) fn trees(&self) -> impl Iterator<Item = (&str, &Changes)> {
        let maps = self.maps.iter().map(|(map, changes)| (map.as_str(), changes));
        [(BLOBS, &self.blobs)].into_iter().filter(|(_, blobs)| !blobs.is_empty()).chain(maps)
    }
}
