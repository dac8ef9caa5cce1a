//! The list of a file's regions, and reading what it leads to.

use super::{FIRST_COUNT, Key, Shard};
use crate::layout::damaged_blob;
use crate::layout::objects::{self, PREFIX, Page};
use crate::parallel;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::Rect;
use tilecraft_codec::file::{FileError, FileErrorKind, FileReader};
use tilecraft_codec::{Bytes, ReadError, Reader, Writer};
use tilecraft_morsels::Digest;

/// The number of the region that has the prefabs, the objects with no place, and all that those lead to.
pub(crate) const COMMON: u32 = 0;

const VERSION: u16 = 1;

/// What is known of a region without its objects.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// Around the geometry of its objects. It is empty for the common region.
    pub(crate) bounds: Rect,
    pub(super) objects: usize,
    pub(super) pages: usize,
    /// The sum of its pages' [checks](check).
    pub(super) check: u32,
}

impl Entry {
    pub(super) const VACANT: Self = Self { bounds: Rect::EMPTY, objects: 0, pages: 0, check: 0 };
}

/// Ties a blob to the table, so that one which a salvage took from another save is noticed.
pub(super) fn check(bytes: &[u8]) -> u32 {
    Digest::default().bytes(bytes).to_bits() as u32
}

pub(super) fn table_name() -> String {
    format!("{PREFIX}{FIRST_COUNT}/0/regions")
}

pub(super) fn shard_name(shard: u32) -> String {
    format!("{PREFIX}{FIRST_COUNT}/0/keys/{shard}")
}

pub(super) fn page_name(region: u32, page: usize) -> String {
    format!("{PREFIX}{}/{page}", FIRST_COUNT + u64::from(region))
}

/// The regions of one save.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// By number. There is at least the common one.
    pub(crate) regions: Vec<Entry>,
    /// The [check] of each shard of keys. There is at least one.
    pub(super) shards: Vec<u32>,
}

fn mismatch(file: &FileReader, blob: &str) -> FileError {
    damaged_blob(file, blob, ReadError::invalid(0, "it is not what the table of regions lists"))
}

impl Table {
    /// `None` if the file has none that can be used. Its objects can then still be read all at once.
    pub(crate) fn read(file: &FileReader) -> Result<Option<Self>, FileError> {
        match file.blob(&table_name()) {
            Err(error) if matches!(error.kind(), FileErrorKind::Io { .. }) => Err(error),
            bytes => {
                Ok(bytes.ok().flatten().and_then(|bytes| Self::decode(bytes, file.catalog().size()).ok()))
            }
        }
    }

    /// `size` is that of the file.
    fn decode(bytes: Bytes, size: u64) -> Result<Self, ReadError> {
        let (reader, mut pages) = (&mut Reader::new(bytes), size.min(u32::MAX.into()) as usize);
        if reader.u16()? != VERSION {
            return Err(reader.invalid("it is of a later version"));
        }
        let shards: Vec<_> = (0..reader.count()?).map(|_| reader.u32()).collect::<Result<_, _>>()?;
        let count = reader.count()?;
        let entry = |_| {
            let own = reader.varint_up_to(pages)?;
            pages -= own;
            if own == 0 {
                return Ok(Entry::VACANT);
            }
            let (objects, check) = (reader.varint_up_to(u32::MAX as usize)?, reader.u32()?);
            let low = [reader.signed_varint()? as i32, reader.signed_varint()? as i32];
            let high =
                [low[0].wrapping_add(reader.varint()? as i32), low[1].wrapping_add(reader.varint()? as i32)];
            Ok(Entry { bounds: Rect::new(low, high), objects, pages: own, check })
        };
        let mut regions: Vec<_> = (0..count).map(entry).collect::<Result<_, ReadError>>()?;
        match regions.first_mut().filter(|_| !shards.is_empty()) {
            Some(common) => common.bounds = Rect::EMPTY,
            None => return Err(reader.invalid("it lists nothing")),
        }
        reader.finish().map(|()| Self { regions, shards })
    }

    pub(super) fn encode(&self) -> Bytes {
        let mut writer = Writer::new();
        writer.u16(VERSION);
        writer.varint(self.shards.len() as u64);
        self.shards.iter().for_each(|check| writer.u32(*check));
        writer.varint(self.regions.len() as u64);
        for &Entry { bounds, objects, pages, check } in &self.regions {
            writer.varint(pages as u64);
            if pages > 0 {
                let bounds = if bounds.is_empty() { Rect::new([0, 0], [0, 0]) } else { bounds };
                writer.varint(objects as u64);
                writer.u32(check);
                [bounds.min().x, bounds.min().z].into_iter().for_each(|low| writer.signed_varint(low.into()));
                bounds.size().into_iter().for_each(|side| writer.varint(side - 1));
            }
        }
        writer.into_vec().into()
    }

    /// How many shards the keys are in.
    pub(crate) fn shard_count(&self) -> usize {
        self.shards.len()
    }

    /// The pages of each of some regions, fetched together.
    pub(crate) fn read_regions(
        &self,
        file: &FileReader,
        regions: &[u32],
        in_parallel: bool,
    ) -> Result<Vec<Vec<Page>>, FileError> {
        let pages = |region: &u32| self.regions[*region as usize].pages;
        let names =
            Vec::from_iter(regions.iter().flat_map(|own| (0..pages(own)).map(|page| page_name(*own, page))));
        let blobs = Vec::from_iter(names.iter().zip(file.blobs(&names)?));
        let decode = |(name, bytes): &(&String, Option<Bytes>)| {
            let bytes = bytes.clone().ok_or_else(|| mismatch(file, name))?;
            objects::decode(file, name, bytes)
        };
        let mut read =
            if in_parallel { parallel::map(&blobs, decode) } else { blobs.iter().map(decode).collect() }
                .into_iter();
        let region = |region: &u32| {
            let own: Vec<_> = read.by_ref().take(pages(region)).collect::<Result<_, _>>()?;
            let sum = own.iter().map(|page| check(&page.bytes)).fold(0, u32::wrapping_add);
            if sum == self.regions[*region as usize].check {
                Ok(own)
            } else {
                Err(mismatch(file, &page_name(*region, 0)))
            }
        };
        regions.iter().map(region).collect()
    }

    /// Some shards of keys, fetched together.
    pub(crate) fn read_shards(&self, file: &FileReader, shards: &[u32]) -> Result<Vec<Shard>, FileError> {
        let names = Vec::from_iter(shards.iter().copied().map(shard_name));
        let decode = |((shard, name), bytes): ((&u32, &String), Option<Bytes>)| {
            let bytes = bytes.filter(|bytes| check(bytes) == self.shards[*shard as usize]);
            Shard::decode(bytes.ok_or_else(|| mismatch(file, name))?, self.regions.len())
                .map_err(|error| damaged_blob(file, name, error))
        };
        shards.iter().zip(&names).zip(file.blobs(&names)?).map(decode).collect()
    }

    /// Adds to `known` those of some shards that it lacks.
    pub(super) fn fill(
        &self,
        file: &FileReader,
        shards: impl Iterator<Item = u32>,
        known: &mut BTreeMap<u32, Shard>,
    ) -> Result<(), FileError> {
        let lacking = Vec::from_iter(BTreeSet::from_iter(shards.filter(|shard| !known.contains_key(shard))));
        known.extend(lacking.iter().copied().zip(self.read_shards(file, &lacking)?));
        Ok(())
    }

    /// The regions that may have any of `keys`. `known` keeps the shards that this reads.
    pub(crate) fn find(
        &self,
        file: &FileReader,
        keys: &[Key<'_>],
        known: &mut BTreeMap<u32, Shard>,
    ) -> Result<BTreeSet<u32>, FileError> {
        let addresses = Vec::from_iter(keys.iter().map(|key| key.address(self.shards.len())));
        self.fill(file, addresses.iter().map(|own| own.0), known)?;
        Ok(addresses.iter().flat_map(|(shard, mark)| known[shard].find(*mark)).collect())
    }

    /// Fails unless the file has just the pages and shards that it lists.
    pub(in crate::layout) fn verify(file: &FileReader) -> Result<(), FileError> {
        let table = Self::read(file)?.ok_or_else(|| {
            damaged_blob(file, &table_name(), ReadError::invalid(0, "it is missing or cannot be read"))
        })?;
        let pages = file.blob_names()?.iter().filter(|name| objects::is_page(name)).count();
        if pages != table.regions.iter().map(|entry| entry.pages).sum::<usize>() {
            return Err(damaged_blob(
                file,
                &table_name(),
                ReadError::invalid(0, "it lists other pages than the file has"),
            ));
        }
        for regions in Vec::from_iter(0..table.regions.len() as u32).chunks(objects::READ_TOGETHER) {
            table.read_regions(file, regions, true)?;
        }
        table.read_shards(file, &Vec::from_iter(0..table.shards.len() as u32)).map(drop)
    }
}
