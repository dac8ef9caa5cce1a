//! Walks the whole index of a save and verifies every record, going on past damage.

use super::key::{Key, index_place};
use super::log::filling;
use super::mend::Mended;
use super::page::{Bound, Contents, Node};
use super::record::Extent;
use super::{Damage, FileError, FileReader, Place};
use crate::{ReadError, Section};
use std::ops::Bound::{Excluded, Included, Unbounded};

/// The keys under a page that could not be read.
pub(super) type Gap = (std::ops::Bound<Key>, std::ops::Bound<Key>);

pub(super) type Entries = Vec<(Key, Extent)>;

pub(super) struct Survey<'a> {
    reader: &'a FileReader,
    /// The reader's source, if small faults are to be mended on the way.
    mended: Option<&'a Mended>,
    pub(super) damage: Vec<Damage>,
    /// The bytes of records that the file can still hold. Pointers that overlap run it out.
    room: u64,
}

impl<'a> Survey<'a> {
    pub(super) fn new(reader: &'a FileReader, mended: Option<&'a Mended>) -> Self {
        Self { reader, mended, damage: Vec::new(), room: reader.catalog.size() }
    }

    /// Notes damage and gives `None` for it. Other errors end the survey.
    pub(super) fn attempt<T>(&mut self, result: Result<T, FileError>) -> Result<Option<T>, FileError> {
        result.map(Some).or_else(|error| {
            self.damage.push(error.into_damage()?);
            Ok(None)
        })
    }

    /// [`attempt`](Self::attempt), with a second try if `mend` can put the fault right.
    fn read<T>(
        &mut self,
        read: impl Fn(&FileReader) -> Result<T, FileError>,
        mend: impl FnOnce(&Mended) -> Result<bool, FileError>,
    ) -> Result<Option<T>, FileError> {
        let mut result = read(self.reader);
        if result.is_err() && self.mended.map_or(Ok(false), mend)? {
            result = read(self.reader);
        }
        self.attempt(result)
    }

    /// The extra sections that are whole.
    pub(super) fn sections(&mut self) -> Result<Vec<Section>, FileError> {
        let mut whole = Vec::new();
        for (&kind, kept) in &self.reader.catalog.root.sections {
            let mend = |mended: &Mended| mended.body(kept.body.clone(), kept.checksum, Place::Section(kind));
            whole.extend(self.read(|reader| reader.section(kind), mend)?.flatten());
        }
        Ok(whole)
    }

    /// The entries of `tree` in the pages that are whole, and the gaps that the others leave.
    pub(super) fn index(&mut self, tree: &str, root: &Node) -> Result<(Entries, Vec<Gap>), FileError> {
        let (mut entries, mut gaps) = (Vec::new(), Vec::new());
        let mut pending = vec![(root.clone(), Bound::default())];
        while let Some((node, bound)) = pending.pop() {
            self.take_room(node.page.size())?;
            let mend = |mended: &Mended| mended.record(node.page, index_place(tree));
            match self
                .read(|reader| reader.page(tree, &node, &bound), mend)?
                .as_deref()
                .map(|page| &page.contents)
            {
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
    pub(super) fn records(&mut self, tree: &str, mut rest: &[(Key, Extent)]) -> Result<Entries, FileError> {
        let mut whole = Vec::with_capacity(rest.len());
        while !rest.is_empty() {
            let count = filling(rest.iter().map(|entry| entry.1.size())).unwrap_or(rest.len());
            let entries = rest.split_off(..count).unwrap_or_default();
            for (_, extent) in entries.iter().filter(|entry| entry.1.end() <= self.reader.catalog.size()) {
                self.take_room(extent.unshared_size())?;
            }
            let fed = self.reader.prefetch(entries.iter().map(|entry| entry.1))?;
            for (key, extent) in entries {
                let read = |reader: &FileReader| match (key, reader.record(tree, key, *extent, &fed)?) {
                    (Key::Blob(name), bytes) => super::catalog::unpack_blob(name, *extent, bytes),
                    (Key::Chunk(_), bytes) => Ok(bytes),
                };
                let record = self.read(read, |mended| mended.record(*extent, key.place(tree)))?;
                whole.extend(record.map(|_| (key.clone(), *extent)));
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
