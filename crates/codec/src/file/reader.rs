//! Reads a world file from a [`Source`], blocking while it does.

use super::fetch::{self, Fed, Fetch, answer, block_on};
use super::key::Key;
use super::page::{Bound, Node, Page};
use super::record::Extent;
use super::{Catalog, FileError, Source};
use crate::Section;
use bytes::Bytes;
use std::ops::RangeInclusive;
use std::sync::Arc;
use tilecraft_grid::ChunkKey;

type Asked = Result<Fetch<Option<Bytes>>, FileError>;

/// One save of a world file: a [`Catalog`] and the [`Source`] to feed it from.
///
/// It goes on reading the same save while a writer commits and compacts. Clones are cheap, and any
/// number of threads can read at once.
#[derive(Clone, Debug)]
pub struct FileReader {
    pub(super) catalog: Catalog,
    pub(super) source: Arc<dyn Source>,
}

impl FileReader {
    /// Opens the last whole save. It changes nothing, even after a crash.
    ///
    /// # Errors
    /// If the source fails, this is no world file of a known version, or its head or last save is damaged.
    pub fn open(source: impl Source + 'static) -> Result<Self, FileError> {
        Self::open_shared(Arc::new(source))
    }

    /// Opens the last whole save of the file at `path`, whether or not a writer has it open.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    #[cfg(feature = "fs")]
    pub fn open_path(path: impl AsRef<std::path::Path>) -> Result<Self, FileError> {
        Self::open(super::FileSource::open(path)?)
    }

    /// [`open`](Self::open) for a source that is shared.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_shared(source: Arc<dyn Source>) -> Result<Self, FileError> {
        let _span = tracing::debug_span!("open").entered();
        let mut size = fetch::size(&*source)?;
        for _ in 0..16 {
            match block_on(&*source, |fed| Catalog::open(size, fed)) {
                Ok(catalog) => return Ok(Self { catalog, source }),
                // A writer may have marked a new save, or cut off a failed one, since the size was taken.
                Err(error) if std::mem::replace(&mut size, fetch::size(&*source)?) == size => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
        Ok(Self { catalog: block_on(&*source, |fed| Catalog::open(size, fed))?, source })
    }

    /// What is known without reading: the header, the maps, their counts and bounds.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Where the bytes come from.
    pub fn source(&self) -> &Arc<dyn Source> {
        &self.source
    }

    /// Whether `map` has a chunk at `key`. This reads only the index.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn contains(&self, map: &str, key: ChunkKey) -> Result<bool, FileError> {
        block_on(&*self.source, |fed| self.catalog.contains(map, key, fed))
    }

    /// The verified bytes of one chunk; `None` if there is none.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn chunk(&self, map: &str, key: ChunkKey) -> Result<Option<Bytes>, FileError> {
        block_on(&*self.source, |fed| self.catalog.chunk(map, key, fed))
    }

    /// [`chunk`](Self::chunk) for each of `keys`, in fewer reads.
    ///
    /// # Errors
    /// If the source fails. A damaged chunk fails alone.
    pub fn chunks(
        &self,
        map: &str,
        keys: &[ChunkKey],
    ) -> Result<Vec<Result<Option<Bytes>, FileError>>, FileError> {
        let _span = tracing::debug_span!("load", map, chunks = keys.len()).entered();
        self.together(keys.len(), &|i, fed| self.catalog.chunk(map, keys[i], fed))
    }

    /// [`blob`](Self::blob) for each of `names`, in fewer reads.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn blobs(&self, names: &[String]) -> Result<Vec<Option<Bytes>>, FileError> {
        let _span = tracing::debug_span!("load", blobs = names.len()).entered();
        self.together(names.len(), &|i, fed| self.catalog.blob(&names[i], fed))?.into_iter().collect()
    }

    /// Asks so many questions, and reads what all of them need in each round.
    fn together(
        &self,
        count: usize,
        ask: &dyn Fn(usize, &Fed) -> Asked,
    ) -> Result<Vec<Result<Option<Bytes>, FileError>>, FileError> {
        let mut answers: Vec<_> = (0..count).map(|_| Ok(None)).collect();
        let mut open: Vec<_> = (0..count).collect();
        block_on(&*self.source, |fed| {
            let mut needs = Vec::new();
            open.retain(|&i| {
                answers[i] = match ask(i, fed) {
                    Ok(Fetch::Needs(ranges)) => {
                        needs.extend(ranges);
                        return true;
                    }
                    Ok(Fetch::Ready(chunk)) => Ok(chunk),
                    Err(error) => Err(error.in_file(self.source.name())),
                };
                false
            });
            Ok(if needs.is_empty() { Fetch::Ready(()) } else { Fetch::Needs(needs) })
        })?;
        Ok(answers)
    }

    /// Every key of `map`, ordered by z, then x, then y.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn keys(&self, map: &str) -> Result<Vec<ChunkKey>, FileError> {
        block_on(&*self.source, |fed| self.catalog.keys(map, fed))
    }

    /// The keys of `map` in a rectangle of columns, at any y, ordered by z, then x, then y.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn keys_in_columns(
        &self,
        map: &str,
        x: RangeInclusive<i32>,
        z: RangeInclusive<i32>,
    ) -> Result<Vec<ChunkKey>, FileError> {
        block_on(&*self.source, |fed| self.catalog.keys_in_columns(map, x.clone(), z.clone(), fed))
    }

    /// The verified and decompressed bytes of a blob; `None` if there is none.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn blob(&self, name: &str) -> Result<Option<Bytes>, FileError> {
        let _span = tracing::debug_span!("load", blob = name).entered();
        block_on(&*self.source, |fed| self.catalog.blob(name, fed))
    }

    /// The names of all blobs, in order.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn blob_names(&self) -> Result<Vec<String>, FileError> {
        block_on(&*self.source, |fed| self.catalog.blob_names(fed))
    }

    /// The verified extra section of type `kind`; `None` if there is none.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn section(&self, kind: u16) -> Result<Option<Section>, FileError> {
        block_on(&*self.source, |fed| self.catalog.section(kind, fed))
    }

    pub(super) fn page(&self, tree: &str, node: &Node, bound: &Bound) -> Result<Arc<Page>, FileError> {
        block_on(&*self.source, |fed| answer(self.catalog.page(tree, node, bound, fed)))
    }

    /// Every entry of `tree`, in order.
    pub(super) fn entries(&self, tree: &str) -> Result<Vec<(Key, Extent)>, FileError> {
        block_on(&*self.source, |fed| {
            let mut entries = Vec::new();
            let visit = &mut |key: &Key, extent| entries.push((key.clone(), extent));
            let walked = self.catalog.walk(tree, self.catalog.root.trees.get(tree), fed, &|_| true, visit);
            answer(walked.map(|()| entries))
        })
    }

    /// Reads those of `extents` that lie in the save, ready for [`record`](Self::record).
    pub(super) fn prefetch(&self, extents: impl Iterator<Item = Extent>) -> Result<Fed, FileError> {
        let mut fed = Fed::new();
        fed.fill(
            &*self.source,
            extents.flat_map(|extent| extent.range_within(self.catalog.size())).collect(),
        )?;
        Ok(fed)
    }

    /// The verified contents of the record under `key`, from `prefetched` if it is there.
    pub(super) fn record(
        &self,
        tree: &str,
        key: &Key,
        extent: Extent,
        prefetched: &Fed,
    ) -> Result<Bytes, FileError> {
        let ask = |fed: &Fed| answer(self.catalog.record(extent, fed, || key.place(tree)));
        match ask(prefetched) {
            Ok(Fetch::Ready(bytes)) => Ok(bytes),
            _ => block_on(&*self.source, ask),
        }
    }
}
