//! Walks the whole index of a save and verifies every record, going on past damage.

use super::key::Key;
use super::page::{Bound, Contents, Node, PAGE_CAPACITY};
use super::record::Extent;
use super::{Damage, FileError, FileReader, Place};
use crate::ReadError;
use std::ops::Bound::{Excluded, Included, Unbounded};

/// The keys under a page that could not be read.
pub(super) type Gap = (std::ops::Bound<Key>, std::ops::Bound<Key>);

pub(super) type Entries = Vec<(Key, Extent)>;

pub(super) struct Survey<'a> {
    reader: &'a FileReader,
    pub(super) damage: Vec<Damage>,
    /// The bytes of records that the file can still hold. Pointers that overlap run it out.
    room: u64,
}

impl<'a> Survey<'a> {
    pub(super) fn new(reader: &'a FileReader) -> Self {
        Self { reader, damage: Vec::new(), room: reader.catalog.size() }
    }

    /// Notes damage and gives `None` for it. Other errors end the survey.
    pub(super) fn attempt<T>(&mut self, result: Result<T, FileError>) -> Result<Option<T>, FileError> {
        result.map(Some).or_else(|error| {
            self.damage.push(error.into_damage()?);
            Ok(None)
        })
    }

    /// The entries of `tree` in the pages that are whole, and the gaps that the others leave.
    pub(super) fn index(&mut self, tree: &str, root: &Node) -> Result<(Entries, Vec<Gap>), FileError> {
        let (mut entries, mut gaps) = (Vec::new(), Vec::new());
        let mut pending = vec![(root.clone(), Bound::default())];
        while let Some((node, bound)) = pending.pop() {
            self.take_room(node.page.size())?;
            match self.attempt(self.reader.page(tree, &node, &bound))?.as_deref().map(|page| &page.contents) {
                Some(Contents::Leaf(leaf)) => {
                    entries.extend(leaf.iter().filter_map(|(key, extent)| Some((key.clone(), (*extent)?))));
                }
                Some(Contents::Branch { level, children }) => {
                    let child = |i: usize| (children[i].clone(), bound.of_child(*level, children, i));
                    pending.extend((0..children.len()).rev().map(child));
                }
                None => gaps.push((Included(node.summary.first), bound.end.map_or(Unbounded, Excluded))),
            }
        }
        Ok((entries, gaps))
    }

    /// Those of `entries` whose records are whole.
    pub(super) fn records(&mut self, tree: &str, entries: &[(Key, Extent)]) -> Result<Entries, FileError> {
        let mut whole = Vec::with_capacity(entries.len());
        for entries in entries.chunks(PAGE_CAPACITY) {
            for (_, extent) in entries.iter().filter(|entry| entry.1.end() <= self.reader.catalog.size()) {
                self.take_room(extent.unshared_size())?;
            }
            let fed = self.reader.prefetch(entries.iter().map(|entry| entry.1))?;
            for (key, extent) in entries {
                let record = self.reader.record(tree, key, *extent, &fed).and_then(|bytes| match key {
                    Key::Blob(name) => super::catalog::unpack_blob(name, *extent, bytes),
                    Key::Chunk(_) => Ok(bytes),
                });
                whole.extend(self.attempt(record)?.map(|_| (key.clone(), *extent)));
            }
        }
        Ok(whole)
    }

    fn take_room(&mut self, bytes: u64) -> Result<(), FileError> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| {
            let error = ReadError::invalid(self.reader.catalog.root.extent.address, "its records overlap");
            FileError::damaged(Place::LastSave, error).in_file(self.reader.source.name())
        })?;
        Ok(())
    }
}
