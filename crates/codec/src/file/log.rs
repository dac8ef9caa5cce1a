//! Appends the sections of one save to a storage.

use super::key::Key;
use super::page::{self, Entry, Node, PAGE_CAPACITY, Page};
use super::record::{
    self, CHECKSUM_LEN, DATA, Extent, INDEX, MAX_SHARED_LEN, SECTION_HEADER_LEN, SECTION_VERSION,
};
use super::root::{Kept, Root, write_section_header};
use super::{FileError, Storage};
use crate::{Version, Writer};
use bytes::Bytes;
use std::ops::Range;
use std::sync::Arc;

/// Bytes gather until there are this many, so that most saves are one write.
const FLUSH_AT: usize = 1 << 20;

/// A data section is in memory whole while it is written, so it ends once it has this many bytes.
const FULL_SECTION: u64 = 4 << 20;

/// A key, and the bytes to store under it. `None` deletes.
pub(super) type Change = (Key, Option<Bytes>);

/// How many changes with these lengths fill a section, if they do.
pub(super) fn filling(lengths: impl Iterator<Item = u64>) -> Option<usize> {
    let mut total = 0;
    let mut counted = (1..).zip(lengths);
    let last = counted.find(|(count, len)| {
        total += len;
        *count == PAGE_CAPACITY || total >= FULL_SECTION
    });
    last.map(|(count, _)| count)
}

pub(super) struct Log<'a> {
    storage: &'a mut dyn Storage,
    out: Writer,
    start: u64,
    /// Of everything flushed so far.
    checksum: u32,
    /// Whether short chunks that are equal get one record.
    pub(super) shares_records: bool,
}

/// A data section that has been written.
pub(super) struct DataSection {
    /// Its list of keys, which is also a valid leaf if it deletes nothing.
    pub(super) directory: Extent,
    pub(super) entries: Vec<Entry>,
    /// Its bytes up to the first chunk.
    pub(super) framing: u64,
}

impl<'a> Log<'a> {
    /// A save that starts at address `start`, after a header or root with this `checksum`.
    pub(super) fn new(storage: &'a mut dyn Storage, start: u64, checksum: u32) -> Self {
        Self { storage, out: Writer::with_capacity(start, 1 << 16), start, checksum, shares_records: false }
    }

    /// The address that the body of the next section will have.
    pub(super) fn next_body(&self) -> u64 {
        self.out.address() + SECTION_HEADER_LEN
    }

    fn flush(&mut self) -> Result<(), FileError> {
        let bytes = self.out.as_slice();
        self.storage.write(self.out.address() - bytes.len() as u64, bytes).map_err(FileError::io("write"))?;
        self.out.drain();
        Ok(())
    }

    fn flush_if_full(&mut self) -> Result<(), FileError> {
        if self.out.as_slice().len() >= FLUSH_AT {
            self.checksum = record::checksum(self.checksum, self.out.as_slice());
            self.flush()?;
        }
        Ok(())
    }

    /// Writes sorted changes to `tree`. `load` gives a few of them at a time, as many as their `weights` allow. Where
    /// the sections end depends only on what it gives.
    pub(super) fn tree(
        &mut self,
        tree: &str,
        weights: &[u64],
        load: &dyn Fn(Range<usize>) -> Result<Vec<Change>, FileError>,
    ) -> Result<Vec<DataSection>, FileError> {
        let (mut sections, mut waiting, mut next) = (Vec::new(), Vec::new(), 0);
        let len = |change: &Change| change.1.as_ref().map_or(0, |bytes| bytes.len() as u64);
        while next < weights.len() || !waiting.is_empty() {
            let rest = (next == weights.len()).then_some(waiting.len());
            if let Some(count) = filling(waiting.iter().map(len)).or(rest) {
                sections.push(self.data(tree, &waiting[..count])?);
                waiting.drain(..count);
            } else {
                let end =
                    filling(weights[next..].iter().copied()).map_or(weights.len(), |count| next + count);
                waiting.extend(load(next..end)?);
                next = end;
            }
        }
        Ok(sections)
    }

    /// Writes up to [`PAGE_CAPACITY`] changes. The section names its own keys, so that it can be salvaged without
    /// the index.
    fn data(&mut self, tree: &str, changes: &[Change]) -> Result<DataSection, FileError> {
        let (mut entries, mut records, mut records_len) = (Vec::<Entry>::new(), Vec::new(), 0);
        for (key, bytes) in changes {
            let extent = bytes.as_ref().map(|bytes| {
                let may_share = self.shares_records && bytes.len() <= MAX_SHARED_LEN as usize;
                let mut earlier =
                    changes.iter().zip(&entries).filter(|(change, _)| change.1.as_ref() == Some(bytes));
                may_share.then(|| earlier.next()?.1.1).flatten().unwrap_or_else(|| {
                    let extent = Extent { address: records_len, len: bytes.len() as u32 };
                    records.push(bytes);
                    records_len = extent.end();
                    extent
                })
            });
            entries.push((key.clone(), extent));
        }
        let mut directory = Writer::new();
        page::write_leaf(&mut directory, &entries, Some(0));

        let start = self.out.address();
        let label_len = 1 + tree.len() as u64 + 2 + CHECKSUM_LEN;
        let body_len = label_len + directory.address() + CHECKSUM_LEN + records_len;
        write_section_header(&mut self.out, DATA, SECTION_VERSION, body_len);
        self.out.u8(tree.len() as u8);
        self.out.bytes(tree.as_bytes());
        self.out.u16(directory.address() as u16);
        record::seal(&mut self.out, start);
        let directory = self.record(directory.as_slice())?;

        records.into_iter().try_for_each(|bytes| self.record(bytes).map(drop))?;
        entries
            .iter_mut()
            .flat_map(|entry| &mut entry.1)
            .for_each(|extent| extent.address += directory.end());
        Ok(DataSection { directory, entries, framing: directory.end() - start })
    }

    fn record(&mut self, contents: &[u8]) -> Result<Extent, FileError> {
        let address = self.out.address();
        self.out.bytes(contents);
        let extent = record::seal(&mut self.out, address);
        self.flush_if_full().map(|()| extent)
    }

    fn section(&mut self, kind: u16, version: Version, body: &[u8]) -> Result<(), FileError> {
        write_section_header(&mut self.out, kind, version, body.len() as u64);
        self.out.bytes(body);
        self.flush_if_full()
    }

    /// Writes an extra section whose body was first written at `origin`.
    pub(super) fn extra(
        &mut self,
        kind: u16,
        version: Version,
        origin: u64,
        body: &[u8],
    ) -> Result<Kept, FileError> {
        let start = self.next_body();
        self.section(kind, version, body)?;
        Ok(Kept { version, body: start..self.out.address(), origin, checksum: record::checksum(0, body) })
    }

    /// Starts the index section. Nothing else may be written until [`finish`](Self::finish).
    pub(super) fn index(&self) -> Index {
        Index { out: Writer::at(self.next_body()), pages: Vec::new() }
    }

    /// Writes the index and the commit section, and hands everything to the storage unsynced.
    pub(super) fn finish(mut self, index: &Index, root: &mut Root) -> Result<(), FileError> {
        if !index.pages.is_empty() {
            self.section(INDEX, SECTION_VERSION, index.out.as_slice())?;
        }
        root.start = self.start;
        root.span_checksum = record::checksum(self.checksum, self.out.as_slice());
        root.dead = root.dead.min(self.out.address());
        root.write(&mut self.out)?;
        self.flush()
    }
}

/// The pages that a save adds.
pub(super) struct Index {
    out: Writer,
    /// By address.
    pub(super) pages: Vec<(u64, Arc<Page>)>,
}

impl Index {
    pub(super) fn push(&mut self, page: Page) -> Node {
        let address = self.out.address();
        page.write(&mut self.out);
        let node = Node { page: record::seal(&mut self.out, address), summary: page.summary.clone() };
        self.pages.push((address, Arc::new(page)));
        node
    }

    /// Spreads `items` evenly over as few pages as hold them.
    pub(super) fn push_all<T>(
        &mut self,
        items: Vec<T>,
        page: impl Fn(Vec<T>) -> Page,
        nodes: &mut Vec<Node>,
    ) {
        match items.len().div_ceil(PAGE_CAPACITY) {
            1 => nodes.push(self.push(page(items))),
            pages => {
                let mut items = items.into_iter();
                for left in (1..=pages).rev() {
                    let share = items.len().div_ceil(left);
                    nodes.push(self.push(page(items.by_ref().take(share).collect())));
                }
            }
        }
    }

    /// Adds branches above `nodes`, which are at `level`, until one root is left.
    pub(super) fn root_over(&mut self, mut nodes: Vec<Node>, mut level: u8) -> Option<Node> {
        while nodes.len() > 1 {
            level += 1;
            self.push_all(std::mem::take(&mut nodes), |children| Page::branch(level, children), &mut nodes);
        }
        nodes.pop()
    }
}
