//! Objects in a file: split into pages, so that a save rewrites only those that changed. A few are split by id, and many
//! by where they lie.
//! Large buffers are blobs of their own, which load when they are first read.

use super::damaged_blob;
use super::regions::{self, FIRST_COUNT, Table};
use crate::{SaveError, parallel};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_codec::file::{Batch, FileError, FileReader};
use tilecraft_codec::store::{decode_objects, encode_objects};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_morsels::{Buffer, Object, ObjectId, Snapshot};

pub(super) const PREFIX: &str = "objects/";
const OBJECTS_PER_PAGE: usize = 256;
/// How many pages are fetched at a time.
pub(super) const READ_TOGETHER: usize = 256;
const LARGE_BUFFER: usize = 16 * 1024;
/// A file gets regions once it has more objects than this.
const FEW: usize = 1024;

/// What a blob's name says: `objects/COUNT/PAGE` is a page, and `objects/COUNT/PAGE/N` one of its buffers.
struct BlobName {
    count: u64,
    page: u64,
    is_page: bool,
}

fn parse(name: &str) -> Option<BlobName> {
    let mut parts = name.strip_prefix(PREFIX)?.split('/');
    Some(BlobName {
        count: parts.next()?.parse().ok()?,
        page: parts.next()?.parse().ok()?,
        is_page: parts.next().is_none(),
    })
}

/// Whether a blob is one of those that hold the objects.
pub fn is_theirs(blob: &str) -> bool {
    parse(blob).is_some()
}

/// Whether a blob is a page of objects.
pub fn is_page(blob: &str) -> bool {
    parse(blob).is_some_and(|name| name.is_page)
}

/// A large buffer, which loads from its blob when it is first read.
pub fn deferred(reader: &FileReader, name: &str, len: usize) -> Buffer {
    let (reader, name) = (reader.clone(), name.to_owned());
    let missing = ReadError::invalid(0, "it is missing");
    Buffer::deferred(len, move || {
        reader.blob(&name)?.ok_or_else(|| damaged_blob(&reader, &name, missing.clone()))
    })
}

/// Every object of a file.
///
/// # Errors
/// If a page cannot be read or is damaged.
pub fn read(reader: &FileReader) -> Result<Vec<(ObjectId, Object)>, FileError> {
    let pages = Vec::from_iter(reader.blob_names()?.into_iter().filter(|name| is_page(name)));
    let mut objects = Vec::new();
    for pages in pages.chunks(READ_TOGETHER) {
        let read = Vec::from_iter(pages.iter().zip(reader.blobs(pages)?));
        for page in
            parallel::map(&read, |(name, bytes)| decode(reader, name, bytes.clone().unwrap_or_default()))
        {
            objects.append(&mut page?.objects);
        }
    }
    Ok(objects)
}

/// A page as it was read.
pub(crate) struct Page {
    pub(super) bytes: Bytes,
    pub(crate) objects: Vec<(ObjectId, Object)>,
    /// The blobs of its large buffers.
    pub(super) buffers: Vec<String>,
}

pub(super) fn decode(reader: &FileReader, page: &str, bytes: Bytes) -> Result<Page, FileError> {
    let mut buffers = Vec::new();
    let mut defer = |name: &str, len| Some(deferred(reader, buffers.push_mut(name.to_owned()), len));
    let objects =
        decode_objects(bytes.clone(), &mut defer).map_err(|error| damaged_blob(reader, page, error))?;
    Ok(Page { bytes, objects, buffers })
}

/// The names of the blobs that hold a file's objects.
pub(super) fn blobs_of(file: Option<&FileReader>) -> Result<Vec<String>, FileError> {
    let names = file.map(FileReader::blob_names).transpose()?;
    Ok(names.into_iter().flatten().filter(|name| is_theirs(name)).collect())
}

fn has_regions(file: Option<&FileReader>) -> Result<bool, FileError> {
    let is_of_region = |name: &String| parse(name).is_some_and(|name| name.count >= FIRST_COUNT);
    Ok(file.map(Table::read).transpose()?.flatten().is_some() || blobs_of(file)?.iter().any(is_of_region))
}

/// Fails if a file has regions, and its tables do not lead to just its pages.
///
/// # Errors
/// Also if it cannot be read, or a page is damaged.
pub fn verify_regions(file: &FileReader) -> Result<(), FileError> {
    if has_regions(Some(file))? { Table::verify(file) } else { Ok(()) }
}

/// Adds to `batch` what gives regions to a file of an older version that has `objects`, if they are enough for that.
pub(crate) fn upgrade(
    objects: &Snapshot,
    file: Option<&FileReader>,
    batch: &mut Batch,
) -> Result<(), SaveError> {
    if objects.len() > FEW && !has_regions(file)? {
        regions::write(objects, &[], file, false)?.finish(file, batch);
    }
    Ok(())
}

/// Blobs to write, and those that they replace.
#[derive(Default)]
pub(super) struct Rewrite {
    pub(super) blobs: BTreeMap<String, Bytes>,
    pub(super) stale: BTreeSet<String>,
}

impl Rewrite {
    /// Adds a page and its large buffers, and returns the page's bytes.
    pub(super) fn put_page(
        &mut self,
        name: String,
        members: &[(ObjectId, &Object)],
    ) -> Result<Bytes, SaveError> {
        let mut large = Vec::new();
        let mut set_apart = |buffer: &Buffer| {
            Ok((buffer.len() >= LARGE_BUFFER)
                .then(|| large.push_mut((format!("{name}/{}", large.len()), buffer.clone())).0.clone()))
        };
        let bytes =
            Bytes::from(encode_objects(members.iter().copied(), &mut set_apart).map_err(FileError::from)?);
        for (name, buffer) in large {
            self.blobs.insert(name, buffer.load()?.clone());
        }
        self.blobs.insert(name, bytes.clone());
        Ok(bytes)
    }

    /// Adds to `batch` those that differ from the file's.
    fn finish(mut self, file: Option<&FileReader>, batch: &mut Batch) {
        for name in &self.stale {
            match (self.blobs.get(name), file) {
                (Some(bytes), Some(file)) if file.blob(name).is_ok_and(|old| old.as_ref() == Some(bytes)) => {
                    drop(self.blobs.remove(name))
                }
                (None, _) => batch.delete_blob(name),
                _ => {}
            }
        }
        self.blobs.into_iter().for_each(|(name, bytes)| batch.put_blob(&name, bytes));
    }
}

/// The count stays as it is until it is well off, so that a save seldom has to deal everything out again.
pub(super) fn page_count(fitting: u64, old: u64) -> u64 {
    if (old.div_ceil(4)..=old.saturating_mul(2)).contains(&fitting) { old } else { fitting }
}

/// Adds to `batch` what turns the objects in `file` into `objects`, which differ only in `changed`. If the file
/// has regions, `objects` may lack any that a world need not have in memory.
///
/// # Errors
/// If the file or a buffer cannot be read, or a value refuses to be written.
pub fn write(
    objects: &Snapshot,
    changed: &[ObjectId],
    file: Option<&FileReader>,
    batch: &mut Batch,
) -> Result<(), SaveError> {
    if changed.is_empty() {
        return Ok(());
    }
    let is_partial = has_regions(file)?;
    let rewrite = match is_partial || objects.len() > FEW {
        true => regions::write(objects, changed, file, is_partial)?,
        false => by_id(objects, changed, blobs_of(file)?)?,
    };
    rewrite.finish(file, batch);
    Ok(())
}

fn by_id(objects: &Snapshot, changed: &[ObjectId], mut old_blobs: Vec<String>) -> Result<Rewrite, SaveError> {
    let old_count = old_blobs.iter().find_map(|name| parse(name)).map_or(0, |name| name.count);
    let count = page_count(objects.len().div_ceil(OBJECTS_PER_PAGE) as u64, old_count);
    let page_of = |id: ObjectId| id.to_bits().checked_rem(count);
    let stale: BTreeSet<u64> = if count == old_count {
        changed.iter().filter_map(|&id| page_of(id)).collect()
    } else {
        (0..count).collect()
    };

    let mut pages: BTreeMap<u64, Vec<_>> = stale.iter().map(|&page| (page, Vec::new())).collect();
    for object in objects.objects() {
        if let Some(page) = page_of(object.id()).and_then(|page| pages.get_mut(&page)) {
            page.push((object.id(), object.data()));
        }
    }
    old_blobs
        .retain(|name| parse(name).is_some_and(|name| name.count != count || stale.contains(&name.page)));
    let mut rewrite = Rewrite { stale: old_blobs.into_iter().collect(), ..Rewrite::default() };
    for (page, members) in pages {
        rewrite.put_page(format!("{PREFIX}{count}/{page}"), &members)?;
    }
    Ok(rewrite)
}
