//! Objects in a file: split by id into pages, so that a save rewrites only the pages that changed.
//! Large buffers are blobs of their own, which load when they are first read.

use super::damaged_blob;
use crate::{SaveError, parallel};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_codec::file::{Batch, FileError, FileReader};
use tilecraft_codec::store::{decode_objects, encode_objects};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_morsels::{Buffer, Object, ObjectId, Snapshot};

const PREFIX: &str = "objects/";
const OBJECTS_PER_PAGE: usize = 256;
/// How many pages are fetched at a time.
const READ_TOGETHER: usize = 256;
const LARGE_BUFFER: usize = 16 * 1024;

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
            objects.append(&mut page?);
        }
    }
    Ok(objects)
}

fn decode(reader: &FileReader, page: &str, bytes: Bytes) -> Result<Vec<(ObjectId, Object)>, FileError> {
    decode_objects(bytes, &mut |name, len| Some(deferred(reader, name, len)))
        .map_err(|error| damaged_blob(reader, page, error))
}

/// Adds to `batch` what turns the objects in `file` into `objects`, which differ only in `changed`.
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
    let old_blobs = file.map(FileReader::blob_names).transpose()?.unwrap_or_default();
    let old_count = old_blobs.iter().find_map(|name| parse(name)).map_or(0, |name| name.count);
    // The count stays as it is until it is well off, so that a save seldom has to deal everything out again.
    let fitting = objects.len().div_ceil(OBJECTS_PER_PAGE) as u64;
    let count = if (old_count.div_ceil(4)..=old_count.saturating_mul(2)).contains(&fitting) {
        old_count
    } else {
        fitting
    };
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
    let mut blobs: BTreeMap<String, Bytes> = BTreeMap::new();
    for (page, members) in pages {
        let mut large = Vec::new();
        let mut set_apart = |buffer: &Buffer| {
            Ok((buffer.len() >= LARGE_BUFFER).then(|| {
                large.push_mut((format!("{PREFIX}{count}/{page}/{}", large.len()), buffer.clone())).0.clone()
            }))
        };
        blobs.insert(
            format!("{PREFIX}{count}/{page}"),
            encode_objects(members, &mut set_apart).map_err(FileError::from)?.into(),
        );
        for (name, buffer) in large {
            blobs.insert(name, buffer.load()?.clone());
        }
    }
    for name in &old_blobs {
        let is_stale = parse(name).is_some_and(|name| name.count != count || stale.contains(&name.page));
        match (blobs.get(name), file) {
            (Some(bytes), Some(file)) if file.blob(name).is_ok_and(|old| old.as_ref() == Some(bytes)) => {
                drop(blobs.remove(name))
            }
            (None, _) if is_stale => batch.delete_blob(name),
            _ => {}
        }
    }
    blobs.into_iter().for_each(|(name, bytes)| batch.put_blob(&name, bytes));
    Ok(())
}
