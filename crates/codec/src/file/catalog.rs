//! Reads a world file without doing any I/O.

use super::fetch::{Fed, Fetch, Stop, answer};
use super::head::Head;
use super::key::{BLOBS, Key, chunk_key, index_place};
use super::page::{Bound, Contents, Node, Page, Summary};
use super::record::{self, Extent};
use super::root::Root;
use super::{FileError, Place, open};
use crate::{FileHeader, ReadError, Reader, Section, compress};
use bytes::Bytes;
use rustc_hash::FxHashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, PoisonError, RwLock};
use tilecraft_grid::ChunkKey;

/// About 10 MB, which indexes a quarter of a million chunks.
const CACHED_PAGES: usize = 4096;

/// Decoded pages by address. Saves only append, so all saves of one file share it.
#[derive(Default)]
pub(super) struct PageCache(RwLock<FxHashMap<u64, Arc<Page>>>);

impl PageCache {
    fn get(&self, address: u64) -> Option<Arc<Page>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&address).cloned()
    }

    pub(super) fn replace(&self, old: &[Extent], new: impl IntoIterator<Item = (u64, Arc<Page>)>) {
        let mut pages = self.0.write().unwrap_or_else(PoisonError::into_inner);
        old.iter().for_each(|page| drop(pages.remove(&page.address)));
        for (address, page) in new {
            if pages.len() == CACHED_PAGES {
                pages.clear();
            }
            pages.insert(address, page);
        }
    }
}

/// One save of a world file, read by asking for byte ranges and being fed them.
///
/// A question has three kinds of answer: [`Fetch::Ready`] (where `None` means absent),
/// [`Fetch::Needs`], and an error for damage. The index is fetched a page at a time as questions
/// reach it, and a bounded number of pages is remembered. Threads can share a catalog or its cheap
/// clones, each with its own [`Fed`]. [`FileReader`](super::FileReader) is the blocking twin.
///
/// ```
/// # use tilecraft_codec::file::*;
/// # let storage = MemoryStorage::new();
/// # WorldFile::create(storage.clone(), &new_header(), &Batch::new())?;
/// # let file = storage.to_vec();
/// # let download = |range: std::ops::Range<u64>| file[range.start as usize..range.end as usize].to_vec();
/// let mut fed = Fed::new();
/// let catalog = loop {
///     match Catalog::open(file.len() as u64, &fed)? {
///         Fetch::Ready(catalog) => break catalog,
///         Fetch::Needs(ranges) => ranges.into_iter().for_each(|range| fed.insert(range.start, download(range))),
///     }
/// };
/// assert_eq!(catalog.blob("settings", &fed)?, Fetch::Ready(None));
/// # Ok::<(), FileError>(())
/// ```
#[derive(Clone)]
pub struct Catalog {
    pub(super) head: Arc<Head>,
    pub(super) root: Arc<Root>,
    pub(super) pages: Arc<PageCache>,
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog").field("generation", &self.generation()).finish_non_exhaustive()
    }
}

impl Catalog {
    /// Finds the last whole save in a file of `size` bytes. It needs two small ranges, and after a
    /// crash also whatever follows the last marked save.
    ///
    /// # Errors
    /// If this is no world file of a known version, or its head or last save is damaged.
    pub fn open(size: u64, fed: &Fed) -> Result<Fetch<Self>, FileError> {
        answer(open::last_save(size, fed).map(|(head, root)| Self::new(head, root)))
    }

    pub(super) fn new(head: Head, root: Root) -> Self {
        Self { head: Arc::new(head), root: Arc::new(root), pages: Arc::default() }
    }

    /// The file's header.
    pub fn header(&self) -> &FileHeader {
        &self.head.header
    }

    /// Which save this is. It counts from 1, and starts again when the file is compacted.
    pub fn generation(&self) -> u64 {
        self.root.generation
    }

    /// The length of the file as of this save.
    pub fn size(&self) -> u64 {
        self.root.end()
    }

    /// About how many of those bytes compaction would free.
    pub fn dead_bytes(&self) -> u64 {
        self.root.dead
    }

    /// The names of the maps that hold any chunk, in order.
    pub fn maps(&self) -> impl Iterator<Item = &str> {
        self.root.trees.keys().map(String::as_str).filter(|name| *name != BLOBS)
    }

    /// How many chunks `map` holds.
    pub fn chunk_count(&self, map: &str) -> u64 {
        self.map(map).map_or(0, |node| node.summary.count)
    }

    /// The inclusive corners of the smallest box around the keys of `map`; `None` if it is empty.
    pub fn key_bounds(&self, map: &str) -> Option<(ChunkKey, ChunkKey)> {
        self.map(map).map(|node| (chunk_key(node.summary.min), chunk_key(node.summary.max)))
    }

    /// The types of the extra sections, in order.
    pub fn section_kinds(&self) -> impl Iterator<Item = u16> {
        self.root.sections.keys().copied()
    }

    /// Whether `map` has a chunk at `key`. This reads only the index.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn contains(&self, map: &str, key: ChunkKey, fed: &Fed) -> Result<Fetch<bool>, FileError> {
        answer(self.locate(map, self.map(map), &Key::chunk(key), fed).map(|extent| extent.is_some()))
    }

    /// The verified bytes of one chunk.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn chunk(&self, map: &str, key: ChunkKey, fed: &Fed) -> Result<Fetch<Option<Bytes>>, FileError> {
        answer(self.lookup(map, self.map(map), &Key::chunk(key), fed).map(|found| found.map(|found| found.1)))
    }

    /// Every key of `map`, ordered by z, then x, then y.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn keys(&self, map: &str, fed: &Fed) -> Result<Fetch<Vec<ChunkKey>>, FileError> {
        self.keys_in_columns(map, i32::MIN..=i32::MAX, i32::MIN..=i32::MAX, fed)
    }

    /// The keys of `map` in a rectangle of columns, at any y, ordered by z, then x, then y. Only the
    /// pages whose keys' box meets the rectangle are read.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn keys_in_columns(
        &self,
        map: &str,
        x: RangeInclusive<i32>,
        z: RangeInclusive<i32>,
        fed: &Fed,
    ) -> Result<Fetch<Vec<ChunkKey>>, FileError> {
        let meets = |s: &Summary| {
            s.min[0] <= *z.end() && s.max[0] >= *z.start() && s.min[1] <= *x.end() && s.max[1] >= *x.start()
        };
        let mut keys = Vec::new();
        let walked = self.walk(map, self.map(map), fed, &meets, &mut |key, _| {
            keys.extend(
                Some(chunk_key(key.position())).filter(|key| x.contains(&key.x) && z.contains(&key.z)),
            );
        });
        answer(walked.map(|()| keys))
    }

    /// The verified and decompressed bytes of a blob.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn blob(&self, name: &str, fed: &Fed) -> Result<Fetch<Option<Bytes>>, FileError> {
        let unpack = |(extent, packed)| unpack_blob(name, extent, packed).map_err(Stop::from);
        let found = self.lookup(BLOBS, self.root.trees.get(BLOBS), &Key::blob(name), fed);
        answer(found.and_then(|found| found.map(unpack).transpose()))
    }

    /// The names of all blobs, in order.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn blob_names(&self, fed: &Fed) -> Result<Fetch<Vec<String>>, FileError> {
        let mut names = Vec::new();
        let walked = self.walk(BLOBS, self.root.trees.get(BLOBS), fed, &|_| true, &mut |key, _| {
            if let Key::Blob(name) = key {
                names.push(name.to_string());
            }
        });
        answer(walked.map(|()| names))
    }

    /// The verified extra section of type `kind`. Its reader counts addresses from where the
    /// section was first written, wherever compaction has moved it since.
    ///
    /// # Errors
    /// If what it reads is damaged.
    pub fn section(&self, kind: u16, fed: &Fed) -> Result<Fetch<Option<Section>>, FileError> {
        let Some(kept) = self.root.sections.get(&kind) else { return Ok(Fetch::Ready(None)) };
        answer(fed.get(kept.body.clone()).and_then(|body| {
            Ok(Some(kept.open(kind, body).map_err(|error| FileError::damaged(Place::Section(kind), error))?))
        }))
    }

    fn map(&self, name: &str) -> Option<&Node> {
        self.root.trees.get(name).filter(|_| name != BLOBS)
    }

    /// The verified contents of a record.
    pub(super) fn record(&self, extent: Extent, fed: &Fed, place: impl Fn() -> Place) -> Result<Bytes, Stop> {
        let damaged = |error| FileError::damaged(place(), error);
        let bytes = fed.get(extent.range_within(self.size()).map_err(damaged)?)?;
        Ok(record::unseal(bytes, extent.address).map_err(damaged)?)
    }

    pub(super) fn page(&self, tree: &str, node: &Node, bound: &Bound, fed: &Fed) -> Result<Arc<Page>, Stop> {
        let damaged = |error| Stop::from(FileError::damaged(index_place(tree), error));
        let invalid = |what: &'static str| damaged(ReadError::invalid(node.page.address, what));
        let page = match self.pages.get(node.page.address) {
            Some(page) => page,
            None => {
                let bytes = self.record(node.page, fed, || index_place(tree))?;
                let page = Arc::new(Page::decode(bytes, node.page, tree).map_err(damaged)?);
                if matches!(&page.contents, Contents::Leaf(entries) if entries.iter().any(|e| e.1.is_none()))
                {
                    return Err(invalid("a key has no record"));
                }
                self.pages.replace(&[], [(node.page.address, page.clone())]);
                page
            }
        };
        if bound.admits(node, &page) { Ok(page) } else { Err(invalid("a page disagrees with its parent")) }
    }

    fn locate(&self, tree: &str, root: Option<&Node>, key: &Key, fed: &Fed) -> Result<Option<Extent>, Stop> {
        let (mut node, mut bound) = (root.cloned(), Bound::default());
        let at = key.position();
        let may_hold = |s: &Summary| (0..3).all(|axis| (s.min[axis]..=s.max[axis]).contains(&at[axis]));
        while let Some(current) = node.take().filter(|node| may_hold(&node.summary)) {
            match &self.page(tree, &current, &bound, fed)?.contents {
                Contents::Leaf(entries) => {
                    return Ok(entries
                        .binary_search_by(|entry| entry.0.cmp(key))
                        .ok()
                        .and_then(|i| entries[i].1));
                }
                Contents::Branch { level, children } => {
                    if let Some(i) =
                        children.partition_point(|child| child.summary.first <= *key).checked_sub(1)
                    {
                        (node, bound) = (Some(children[i].clone()), bound.of_child(*level, children, i));
                    }
                }
            }
        }
        Ok(None)
    }

    fn lookup(
        &self,
        tree: &str,
        root: Option<&Node>,
        key: &Key,
        fed: &Fed,
    ) -> Result<Option<(Extent, Bytes)>, Stop> {
        let Some(extent) = self.locate(tree, root, key, fed)? else { return Ok(None) };
        Ok(Some((extent, self.record(extent, fed, || key.place(tree))?)))
    }

    /// Visits the entries under the nodes that `wanted` accepts. All the pages that are missing at
    /// one depth are asked for together, so a walk takes as many rounds as the tree has levels.
    pub(super) fn walk(
        &self,
        tree: &str,
        root: Option<&Node>,
        fed: &Fed,
        wanted: &dyn Fn(&Summary) -> bool,
        visit: &mut dyn FnMut(&Key, Extent),
    ) -> Result<(), Stop> {
        let mut needs: Vec<Range<u64>> = Vec::new();
        let mut pending: Vec<_> = root.map(|root| (root.clone(), Bound::default())).into_iter().collect();
        while let Some((node, bound)) = pending.pop() {
            if !wanted(&node.summary) {
                continue;
            }
            match self.page(tree, &node, &bound, fed) {
                Ok(page) => match &page.contents {
                    Contents::Leaf(entries) => {
                        entries
                            .iter()
                            .for_each(|(key, extent)| extent.iter().for_each(|extent| visit(key, *extent)));
                    }
                    Contents::Branch { level, children } => {
                        let child = |i: usize| (children[i].clone(), bound.of_child(*level, children, i));
                        pending.extend((0..children.len()).rev().map(child));
                    }
                },
                Err(Stop::Needs(ranges)) => needs.extend(ranges),
                Err(failed) => return Err(failed),
            }
        }
        if needs.is_empty() { Ok(()) } else { Err(Stop::Needs(needs)) }
    }
}

pub(super) fn unpack_blob(name: &str, extent: Extent, packed: Bytes) -> Result<Bytes, FileError> {
    compress::unpack(Reader::at(packed, extent.address))
        .map_err(|error| FileError::damaged(Place::Blob(name.to_owned()), error))
}
