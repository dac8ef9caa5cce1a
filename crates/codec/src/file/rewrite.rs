//! Writes a whole file with no dead space. Creating, compacting and salvaging all end here.

use super::batch::{Content, NewSection};
use super::head::{FORMAT, Head, Mark};
use super::key::{Key, chunk_key};
use super::log::{Change, DataSection, Log};
use super::page::{Node, Page};
use super::record::{CHECKSUM_LEN, Extent};
use super::root::Root;
use super::{Batch, Catalog, FileError, FileReader, Place, Storage};
use crate::{FileHeader, ReadError, Section, WriteError, parallel};
use bytes::Bytes;
use std::collections::BTreeMap;
use tilecraft_grid::ChunkKey;

/// Gives the bytes to store for a chunk, from its map's name, its key and its present bytes.
pub(super) type Recode<'a> = dyn Fn(&str, ChunkKey, Bytes) -> Result<Bytes, FileError> + Sync + 'a;

/// The most that a compacted file spends on framing for each chunk.
const FRAMING_PER_CHUNK: u64 = 16;

pub(super) enum Item<'a> {
    /// A record of the old file.
    Saved(Extent),
    New(&'a Content),
}

pub(super) enum Extra {
    Saved(Section),
    New(NewSection),
}

/// Everything that the new file will hold.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub(super) old: Option<&'a FileReader>,
    pub(super) trees: BTreeMap<String, BTreeMap<Key, Item<'a>>>,
    pub(super) sections: BTreeMap<u16, Extra>,
    /// With this, the file is also laid out for size rather than for surviving damage.
    pub(super) recode: Option<&'a Recode<'a>>,
}

impl<'a> Plan<'a> {
    /// All of one save.
    pub(super) fn copy_of(old: &'a FileReader) -> Result<Self, FileError> {
        let mut plan = Self { old: Some(old), ..Self::default() };
        let mut total = 0u64;
        for tree in old.catalog.root.trees.keys() {
            let entries = old.entries(tree)?;
            total =
                entries.iter().fold(total, |total, (_, extent)| total.saturating_add(extent.unshared_size()));
            plan.trees
                .insert(tree.clone(), entries.into_iter().map(|(key, at)| (key, Item::Saved(at))).collect());
        }
        if total > old.catalog.size() {
            let error = ReadError::invalid(old.catalog.root.extent.address, "its records overlap");
            return Err(FileError::damaged(Place::LastSave, error).in_file(old.source.name()));
        }
        for kind in old.catalog.section_kinds() {
            plan.sections.extend(old.section(kind)?.map(|section| (kind, Extra::Saved(section))));
        }
        Ok(plan)
    }

    pub(super) fn apply(&mut self, batch: &'a Batch) -> Result<(), FileError> {
        batch.validate()?;
        self.trees.retain(|tree, _| !batch.cleared.contains(tree));
        for (tree, changes) in batch.trees() {
            let items = self.trees.entry(tree.to_owned()).or_default();
            for (key, bytes) in changes {
                match bytes {
                    Some(bytes) => items.insert(key.clone(), Item::New(bytes)),
                    None => items.remove(key),
                };
            }
        }
        for (kind, section) in &batch.sections {
            match section {
                Some(section) => self.sections.insert(*kind, Extra::New(section.clone())),
                None => self.sections.remove(kind),
            };
        }
        Ok(())
    }

    /// Fills the empty `draft` and syncs it. Equal contents give equal bytes, whatever their history.
    pub(super) fn write(&self, draft: &mut dyn Storage, header: &FileHeader) -> Result<Catalog, FileError> {
        // A copy keeps all that a later minor version wrote, and so its number too.
        let format = self.old.map_or(FORMAT, |old| old.catalog.header().format.max(FORMAT));
        let (mut head, bytes) = Head::new(header, format)?;
        draft.write(0, &bytes).map_err(FileError::io("write"))?;
        let mut log = Log::new(draft, head.end(), head.checksum);
        log.shares_records = self.recode.is_some();
        let mut root = Root { generation: 1, ..Root::default() };

        for (kind, section) in &self.sections {
            let kept = match section {
                Extra::Saved(old) => log.extra(*kind, old.version, old.body.address(), old.body.rest())?,
                Extra::New(new) => {
                    let (origin, body) = new.at(log.next_body())?;
                    log.extra(*kind, new.version, origin, &body)?
                }
            };
            root.sections.insert(*kind, kept);
        }

        let mut written = Vec::new();
        for (tree, items) in &self.trees {
            let items = Vec::from_iter(items);
            let weights = items.iter().map(|(key, item)| match item {
                Item::Saved(extent) => extent.size(),
                Item::New(content) => content.weight(key),
            });
            written
                .push((tree, log.tree(tree, &Vec::from_iter(weights), &|run| self.load(tree, &items[run]))?));
        }

        let mut index = log.index();
        for (tree, sections) in written {
            let spare = self.recode.is_none() && spare_framing(&sections);
            let leaves = sections.into_iter().map(|section| match Page::leaf(section.entries) {
                page if spare => index.push(page),
                page => Node { page: section.directory, summary: page.summary },
            });
            let leaves = leaves.collect();
            root.trees.extend(index.root_over(leaves, 0).map(|node| (tree.clone(), node)));
        }
        log.finish(&index, &mut root)?;

        let mark = Mark { generation: root.generation, root: root.extent };
        let marks = [0, 1].map(|slot| mark.encode(head.mark_address(slot))).concat();
        draft.write(head.mark_address(0), &marks).map_err(FileError::io("write"))?;
        draft.sync().map_err(FileError::io("sync"))?;
        head.marks = [Ok(mark), Ok(mark)];
        Ok(Catalog::new(head, root))
    }

    fn load(&self, tree: &str, items: &[(&Key, &Item)]) -> Result<Vec<Change>, FileError> {
        let saved =
            items.iter().filter_map(|(_, item)| if let Item::Saved(at) = item { Some(*at) } else { None });
        let old = self.old.map(|old| old.prefetch(saved).map(|fed| (old, fed))).transpose()?;
        let load = |&(key, item): &(&Key, &Item)| {
            let mut bytes = match item {
                Item::New(content) => content.stored(key)?,
                Item::Saved(extent) => {
                    let (old, fed) = old.as_ref().expect("saved items come with their file");
                    old.record(tree, key, *extent, fed)?
                }
            };
            if let (Some(recode), Key::Chunk(position)) = (self.recode, key) {
                bytes = recode(tree, chunk_key(*position), bytes)?;
                WriteError::check_len("a chunk", bytes.len(), 1 << 30)?;
            }
            Ok((key.clone(), Some(bytes)))
        };
        if self.recode.is_some()
            || items.iter().any(|(_, item)| matches!(item, Item::New(Content::Deferred(..))))
        {
            parallel::map(items, load).into_iter().collect()
        } else {
            items.iter().map(load).collect()
        }
    }
}

/// Whether a map can afford leaves of its own. They repeat the sections' directories, so that no
/// one fault loses a key. Widely scattered keys are too long for that, and the index then uses the
/// directories as its leaves.
fn spare_framing(sections: &[DataSection]) -> bool {
    /// A pointer from the branch above, generously.
    const NODE_LEN: u64 = 48;
    /// What each map may take from the file's fixed allowance.
    const ALLOWANCE: u64 = 256;
    let chunks: u64 = sections.iter().map(|section| section.entries.len() as u64).sum();
    let framing: u64 =
        sections.iter().map(|section| section.framing + section.directory.size() + NODE_LEN).sum();
    framing + chunks * CHECKSUM_LEN <= chunks * FRAMING_PER_CHUNK + ALLOWANCE
}
