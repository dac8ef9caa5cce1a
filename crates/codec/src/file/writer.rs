//! The one writer of a world file: the order of its writes and syncs.

use super::append::append;
use super::head::Mark;
use super::record::CHECKSUM_LEN;
use super::rewrite::Plan;
use super::{Batch, FileError, FileErrorKind, FileReader, Storage, fetch};
use crate::FileHeader;
use bytes::Bytes;
use std::sync::Arc;
use tilecraft_grid::ChunkKey;

/// Dead space below this is not worth a rewrite.
const DEFAULT_COMPACTION_FLOOR: u64 = 1 << 20;

/// A world file open for writing.
///
/// After a crash at any instant, the file opens as the last commit that returned or the one under
/// way, whole. `docs/format.md` argues why.
#[derive(Debug)]
pub struct WorldFile {
    storage: Box<dyn Storage>,
    saved: FileReader,
    /// The mark that names the last save. The next save overwrites the other one.
    slot: usize,
    /// A failure or crash may have left bytes after the last save, or its mark unwritten.
    unsettled: bool,
    compaction_floor: Option<u64>,
    /// After compaction has failed, the size at which to try again.
    retry_compaction_at: u64,
}

/// What a commit did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Committed {
    /// The bytes that it appended.
    pub bytes: u64,
    /// The outcome of the compaction that followed, if one did. The commit is durable either way.
    pub compaction: Option<Result<(), FileError>>,
}

impl WorldFile {
    /// Writes a new file that holds `contents` to the empty `draft`, and publishes it. The magic and
    /// format version in `header` are replaced by those of [`new_header`](super::new_header).
    ///
    /// # Errors
    /// If the draft fails or is not empty, or a name or a chunk is beyond the limits of the format.
    pub fn create(
        draft: impl Storage + 'static,
        header: &FileHeader,
        contents: &Batch,
    ) -> Result<Self, FileError> {
        Self::create_from(Box::new(draft), header, Plan::default(), contents)
    }

    /// "Save as": like [`create`](Self::create), with everything in `original` beneath `changes`.
    ///
    /// # Errors
    /// As for [`create`](Self::create), or if `original` is damaged.
    pub fn create_copy(
        draft: impl Storage + 'static,
        original: &FileReader,
        changes: &Batch,
    ) -> Result<Self, FileError> {
        Self::create_from(Box::new(draft), original.catalog.header(), Plan::copy_of(original)?, changes)
    }

    pub(super) fn create_from<'a>(
        mut draft: Box<dyn Storage>,
        header: &FileHeader,
        mut plan: Plan<'a>,
        changes: &'a Batch,
    ) -> Result<Self, FileError> {
        let _span = tracing::info_span!("create").entered();
        let source = draft.source();
        let mut create = || {
            if fetch::size(&*source)? != 0 {
                return Err(FileErrorKind::Exists.into());
            }
            plan.apply(changes)?;
            let catalog = plan.write(&mut *draft, header)?;
            draft.publish().map_err(FileError::io("create"))?;
            draft.sync().map_err(FileError::io("sync")).map(|()| catalog)
        };
        let catalog = create().map_err(|error| error.in_file(source.name()))?;
        Ok(Self::new(draft, FileReader { catalog, source }, 0))
    }

    /// [`create`](Self::create) on the file system. No file appears at `path` until it is whole.
    ///
    /// # Errors
    /// As for [`create`](Self::create) and [`FileStorage::create`](super::FileStorage::create).
    #[cfg(feature = "fs")]
    pub fn create_path(
        path: impl AsRef<std::path::Path>,
        if_exists: super::IfExists,
        header: &FileHeader,
        contents: &Batch,
    ) -> Result<Self, FileError> {
        Self::create(super::FileStorage::create(path, if_exists)?, header, contents)
    }

    /// Opens the last whole save, and clears away what a crash left of a later one.
    ///
    /// # Errors
    /// As for [`FileReader::open`], or if the storage fails.
    pub fn open(storage: impl Storage + 'static) -> Result<Self, FileError> {
        let saved = FileReader::open_shared(storage.source())?;
        let head = saved.catalog.head.clone();
        let (slot, marked) = head.newest_mark().expect("the file was opened by this mark");
        let mut file = Self::new(Box::new(storage), saved, slot);
        if marked != file.mark() || head.marks[1 - slot].is_err() {
            (file.slot, file.unsettled) = (1 - slot, true);
        }
        file.unsettled |= fetch::size(&*file.saved.source)? != file.saved.catalog.size();
        file.named(Self::settle)?;
        Ok(file)
    }

    /// [`open`](Self::open) on the file system.
    ///
    /// # Errors
    /// As for [`open`](Self::open), or [`FileErrorKind::Locked`] while another writer has the file.
    #[cfg(feature = "fs")]
    pub fn open_path(path: impl AsRef<std::path::Path>) -> Result<Self, FileError> {
        Self::open(super::FileStorage::open(path)?)
    }

    fn new(storage: Box<dyn Storage>, saved: FileReader, slot: usize) -> Self {
        let compaction_floor = Some(DEFAULT_COMPACTION_FLOOR);
        Self { storage, saved, slot, unsettled: false, compaction_floor, retry_compaction_at: 0 }
    }

    /// The last save. A clone goes on reading that save, whatever is committed later.
    pub fn reader(&self) -> &FileReader {
        &self.saved
    }

    /// A commit compacts the file when more than half of it is dead and that is at least `floor`
    /// bytes, by default 1 MiB. `None` turns this off.
    pub fn set_auto_compaction(&mut self, floor: Option<u64>) {
        self.compaction_floor = floor;
    }

    /// Saves `batch`, blocking until it is durable. An empty batch writes nothing.
    ///
    /// # Errors
    /// If the storage fails, as a full disk does, the file has changed, or the batch is beyond the limits of
    /// the format. The last save stands, and the same batch can be tried again.
    pub fn commit(&mut self, batch: &Batch) -> Result<Committed, FileError> {
        let _span = tracing::info_span!("save").entered();
        let before = self.saved.catalog.size();
        if !batch.is_empty() {
            self.named(|file| file.append_durably(batch))?;
        }
        let (size, dead) = (self.saved.catalog.size(), self.saved.catalog.dead_bytes());
        let worthwhile = self.compaction_floor.is_some_and(|floor| dead >= floor) && dead > size / 2;
        let compaction =
            (worthwhile && size > before && size >= self.retry_compaction_at).then(|| self.compact());
        if let Some(Err(error)) = &compaction {
            tracing::warn!(%error, "compaction failed");
            self.retry_compaction_at = size + size / 2;
        }
        Ok(Committed { bytes: size - before, compaction })
    }

    fn append_durably(&mut self, batch: &Batch) -> Result<(), FileError> {
        batch.validate()?;
        self.refuse_if_changed()?;
        self.settle()?;

        self.unsettled = true;
        let appended = append(&mut *self.storage, &self.saved, batch).and_then(|appended| {
            self.sync()?;
            // A save to a file that has lost its name would be gone when the file is closed.
            self.refuse_if_replaced().map(|()| appended)
        });
        let appended = appended.inspect_err(|_| {
            // Gives the space back at once. If this fails too, the next commit tries again.
            let _ = self.settle();
        })?;
        self.saved.catalog.root = Arc::new(appended.root);
        self.saved.catalog.pages.replace(&appended.old_pages, appended.new_pages);

        // The save is durable with or without its mark, which the next sync carries to the disk.
        self.slot = 1 - self.slot;
        self.unsettled = self.write_mark().is_err();
        Ok(())
    }

    /// Makes the disk hold the last save, its mark and nothing after it.
    fn settle(&mut self) -> Result<(), FileError> {
        if self.unsettled {
            self.storage.truncate(self.saved.catalog.size()).map_err(FileError::io("truncate"))?;
            // A save that was rolled forward may so far be only in the system's cache.
            self.sync()?;
            self.write_mark()?;
            self.sync()?;
            self.unsettled = false;
        }
        Ok(())
    }

    /// Rewrites the file without dead space, and puts the copy in its place in one step. Readers
    /// keep the old one.
    ///
    /// # Errors
    /// If the storage fails, or anything live is damaged. The file stays as it is.
    pub fn compact(&mut self) -> Result<(), FileError> {
        self.named(|file| file.replace_with_copy(None))
    }

    /// [`compact`](Self::compact) for shipping. It stores what `recode` makes of each chunk's map, key
    /// and bytes, which with the `rayon` feature runs on many chunks at once.
    ///
    /// It also gives up redundancy for size: each key is stored once rather than twice, and short
    /// chunks that are equal share their bytes. Damage is found just the same, but a fault that is too large to mend
    /// can then cost a salvage up to 64 chunks rather than one.
    ///
    /// # Errors
    /// As for [`compact`](Self::compact), or if `recode` fails.
    pub fn compact_with(
        &mut self,
        recode: impl Fn(&str, ChunkKey, Bytes) -> Result<Bytes, FileError> + Sync,
    ) -> Result<(), FileError> {
        self.named(|file| file.replace_with_copy(Some(&recode)))
    }

    fn replace_with_copy(&mut self, recode: Option<&super::rewrite::Recode<'_>>) -> Result<(), FileError> {
        let _span = tracing::info_span!("compact").entered();
        self.refuse_if_changed()?;
        let mut draft = self.storage.draft().map_err(FileError::io("create a copy"))?;
        let plan = Plan { recode, ..Plan::copy_of(&self.saved)? };
        let catalog = plan.write(&mut *draft, self.saved.catalog.header())?;
        self.refuse_if_changed()?;
        draft.publish().map_err(FileError::io("rename"))?;
        self.saved = FileReader { catalog, source: draft.source() };
        (self.storage, self.slot, self.unsettled, self.retry_compaction_at) = (draft, 0, false, 0);
        self.sync()
    }

    fn refuse_if_replaced(&self) -> Result<(), FileError> {
        let current = self.storage.is_current().map_err(FileError::io("inspect"))?;
        if current { Ok(()) } else { Err(FileErrorKind::Changed.into()) }
    }

    /// The lock binds only writers that ask for it; `git pull` and `cp` do not.
    fn refuse_if_changed(&self) -> Result<(), FileError> {
        self.refuse_if_replaced()?;
        let (source, root) = (&*self.saved.source, &self.saved.catalog.root);
        let size = fetch::size(source)?;
        let same = (size == root.end() || (self.unsettled && size > root.end()))
            && fetch::read(source, root.end() - CHECKSUM_LEN..root.end())? == root.checksum.to_be_bytes()[..];
        if same { Ok(()) } else { Err(FileErrorKind::Changed.into()) }
    }

    fn mark(&self) -> Mark {
        Mark { generation: self.saved.catalog.root.generation, root: self.saved.catalog.root.extent }
    }

    fn write_mark(&mut self) -> Result<(), FileError> {
        let address = self.saved.catalog.head.mark_address(self.slot);
        self.storage.write(address, &self.mark().encode(address)).map_err(FileError::io("write"))
    }

    fn sync(&mut self) -> Result<(), FileError> {
        self.storage.sync().map_err(FileError::io("sync"))
    }

    fn named(&mut self, work: impl FnOnce(&mut Self) -> Result<(), FileError>) -> Result<(), FileError> {
        work(self).map_err(|error| error.in_file(self.saved.source.name()))
    }
}
