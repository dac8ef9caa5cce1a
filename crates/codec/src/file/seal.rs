//! Blobs that hold only until the file is next saved, by whatever version.
//!
//! Every writer keeps the maps and blobs that it does not know. So what is derived from the rest of a file cannot tell
//! by itself that it is out of date. A *seal* can: it begins with the checksum of the commit before its own, and so fits
//! no later save and no copy.

use super::fetch::{answer, block_on};
use super::record::{CHECKSUM_LEN, stored_checksum};
use super::{Batch, FileError, FileReader, WorldFile};
use bytes::Bytes;

impl WorldFile {
    /// Commits a blob and nothing else. [`FileReader::seal`] gives it back until the next commit or compaction.
    ///
    /// # Errors
    /// As for [`commit`](Self::commit).
    pub fn seal(&mut self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        // A compaction that this commit sets off breaks the seal, and leaves no cause for another.
        for _ in 0..2 {
            let mut batch = Batch::new();
            batch.put_blob(name, [&self.reader().save_checksum().to_be_bytes(), bytes].concat());
            if !matches!(self.commit(&batch)?.compaction, Some(Ok(()))) {
                break;
            }
        }
        Ok(())
    }
}

impl FileReader {
    /// Tells this save from all others, of this file and of any other.
    pub fn save_checksum(&self) -> u32 {
        self.catalog.root.checksum
    }

    /// What [`WorldFile::seal`] wrote under this name, if that was the last thing to happen to the file.
    ///
    /// # Errors
    /// If the source fails, or what it reads is damaged.
    pub fn seal(&self, name: &str) -> Result<Option<Bytes>, FileError> {
        let root = &self.catalog.root;
        let Some(end) = root.start.checked_sub(CHECKSUM_LEN).filter(|_| root.generation > 1) else {
            return Ok(None);
        };
        let Some(blob) = self.blob(name)? else { return Ok(None) };
        let before = block_on(&*self.source, |fed| answer(fed.get(end..root.start)))?;
        let checksum = stored_checksum(&before).to_be_bytes();
        Ok(blob.starts_with(&checksum).then(|| blob.slice(checksum.len()..)))
    }
}
