//! Objects in a file: split by id into pages, so that a save rewrites only the pages that changed.
//! Large buffers are blobs of their own, which load when they are first read.

use super::damaged_blob;
use crate::WorldError;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_codec::file::{Batch, FileError, FileReader};
use tilecraft_codec::store::{decode_objects, encode_objects};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_morsels::{Buffer, Object, ObjectId, Snapshot};

const PREFIX: &str = "objects/";
const OBJECTS_PER_PAGE: usize = 256;
const LARGE_BUFFER: usize = 16 * 1024;

/// The page that a blob is or belongs to, and whether it is the page itself.
fn page_of_blob(name: &str) -> Option<(u64, bool)> {
    let rest = name.strip_prefix(PREFIX)?;
    Some((rest.split('/').next()?.parse().ok()?, !rest.contains('/')))
}

fn is_page(name: &str) -> bool {
    page_of_blob(name).is_some_and(|(_, is_page)| is_page)
}

pub(super) fn read(reader: &FileReader) -> Result<Vec<(ObjectId, Object)>, FileError> {
    let mut objects = Vec::new();
    for page in reader.blob_names()?.iter().filter(|name| is_page(name)) {
        let mut defer = |name: &str, len| {
            let (reader, name) = (reader.clone(), name.to_owned());
            let missing = ReadError::invalid(0, "it is missing");
            Some(Buffer::deferred(len, move || {
                reader.blob(&name)?.ok_or_else(|| damaged_blob(&reader, &name, missing.clone()))
            }))
        };
        let bytes = reader.blob(page)?.unwrap_or_default();
        objects.extend(decode_objects(bytes, &mut defer).map_err(|error| damaged_blob(reader, page, error))?);
    }
    Ok(objects)
}

/// Adds to `batch` what turns the objects in `file` into `objects`, which differ only in `changed`.
pub(super) fn write(
    objects: &Snapshot,
    changed: &[ObjectId],
    file: Option<&FileReader>,
    batch: &mut Batch,
) -> Result<(), WorldError> {
    if changed.is_empty() {
        return Ok(());
    }
    let old_blobs = file.map(FileReader::blob_names).transpose()?.unwrap_or_default();
    let old_count = old_blobs.iter().filter(|name| is_page(name)).count();
    // The count stays as it is until it is well off, so that a save seldom has to deal everything out again.
    let fitting = objects.len().div_ceil(OBJECTS_PER_PAGE);
    let count =
        if (old_count.div_ceil(4)..=old_count * 2).contains(&fitting) { old_count } else { fitting } as u64;
    let page_of = |id: ObjectId| id.to_bits().checked_rem(count);
    let stale: BTreeSet<u64> = if count == old_count as u64 {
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
                large.push_mut((format!("{PREFIX}{page}/{}", large.len()), buffer.clone())).0.clone()
            }))
        };
        blobs.insert(
            format!("{PREFIX}{page}"),
            encode_objects(members, &mut set_apart).map_err(FileError::from)?.into(),
        );
        for (name, buffer) in large {
            blobs.insert(name, buffer.load()?.clone());
        }
    }
    for name in &old_blobs {
        let is_stale = page_of_blob(name).is_some_and(|(page, _)| page >= count || stale.contains(&page));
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
