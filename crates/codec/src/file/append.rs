//! Writes a batch after the last save: its data, the index pages it changes, and a new root.

use super::batch::Content;
use super::key::Key;
use super::log::{Index, Log};
use super::page::{Bound, Contents, Entry, Node, Page};
use super::record::{Extent, SECTION_HEADER_LEN};
use super::root::Root;
use super::{Batch, FileError, FileReader, Storage};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A save that has been written but not synced.
pub(super) struct Appended {
    pub(super) root: Root,
    pub(super) old_pages: Vec<Extent>,
    pub(super) new_pages: Vec<(u64, Arc<Page>)>,
}

pub(super) fn append(
    storage: &mut dyn Storage,
    saved: &FileReader,
    batch: &Batch,
) -> Result<Appended, FileError> {
    let mut trees = BTreeMap::new();
    batch.trees().for_each(|(tree, changes)| drop(trees.insert(tree, Cow::Borrowed(changes))));
    for map in &batch.cleared {
        for (key, _) in saved.entries(map)? {
            trees.entry(map).or_default().to_mut().entry(key).or_insert(None);
        }
    }

    let mut root = Root::clone(&saved.catalog.root);
    let mut log = Log::new(storage, root.end(), root.checksum);
    root.generation += 1;
    root.dead += root.extent.size() + SECTION_HEADER_LEN;

    for (kind, section) in &batch.sections {
        if let Some(old) = root.sections.remove(kind) {
            root.dead += SECTION_HEADER_LEN + (old.body.end - old.body.start);
        }
        if let Some(section) = section {
            let (origin, body) = section.at(log.next_body())?;
            root.sections.insert(*kind, log.extra(*kind, section.version, origin, &body)?);
        }
    }

    let mut written = Vec::new();
    for (tree, changes) in &trees {
        let changes = Vec::from_iter(&**changes);
        let weights = changes.iter().map(|(key, content)| content.as_ref().map_or(0, |own| own.weight(key)));
        let stored = |&(key, content): &(&Key, &Option<Content>)| {
            Ok((key.clone(), content.as_ref().map(|own| own.stored(key)).transpose()?))
        };
        let mut entries = Vec::with_capacity(changes.len());
        for section in
            log.tree(tree, &Vec::from_iter(weights), &|run| changes[run].iter().map(stored).collect())?
        {
            root.dead += section.framing;
            entries.extend(section.entries);
        }
        written.push((tree.to_string(), entries));
    }

    let mut update = Update { saved, index: log.index(), old_pages: Vec::new(), freed: 0 };
    for (tree, changes) in written {
        let mut nodes = Vec::new();
        let level = match root.trees.remove(&tree) {
            Some(node) => update.node(&tree, &node, &Bound::default(), &changes, &mut nodes)?,
            None => update.leaf(&[], &changes, &mut nodes),
        };
        root.trees.extend(update.index.root_over(nodes, level).map(|node| (tree, node)));
    }
    root.dead += update.freed;
    log.finish(&update.index, &mut root)?;
    Ok(Appended { root, old_pages: update.old_pages, new_pages: update.index.pages })
}

/// Copies the pages on the way to each changed key. Thin pages are left for compaction to merge.
struct Update<'a> {
    saved: &'a FileReader,
    index: Index,
    old_pages: Vec<Extent>,
    freed: u64,
}

impl Update<'_> {
    /// Adds what takes the place of `node` to `nodes`, and returns its level.
    fn node(
        &mut self,
        tree: &str,
        node: &Node,
        bound: &Bound,
        mut changes: &[Entry],
        nodes: &mut Vec<Node>,
    ) -> Result<u8, FileError> {
        let page = self.saved.page(tree, node, bound)?;
        self.old_pages.push(node.page);
        self.freed += node.page.size();
        let (level, children) = match &page.contents {
            Contents::Leaf(entries) => return Ok(self.leaf(entries, changes, nodes)),
            Contents::Branch { level, children } => (*level, children),
        };
        let mut updated = Vec::with_capacity(children.len());
        for (i, child) in children.iter().enumerate() {
            let next = children.get(i + 1).map(|next| &next.summary.first);
            let count = changes.iter().take_while(|(key, _)| next.is_none_or(|next| key < next)).count();
            if count == 0 {
                updated.push(child.clone());
            } else {
                self.node(tree, child, &bound.of_child(level, children, i), &changes[..count], &mut updated)?;
                changes = &changes[count..];
            }
        }
        self.index.push_all(updated, |children| Page::branch(level, children), nodes);
        Ok(level)
    }

    fn leaf(&mut self, mut old: &[Entry], changes: &[Entry], nodes: &mut Vec<Node>) -> u8 {
        let mut merged = Vec::with_capacity(old.len() + changes.len());
        for change in changes {
            let before = old.partition_point(|entry| entry.0 < change.0);
            merged.extend_from_slice(&old[..before]);
            old = &old[before..];
            if let Some((_, replaced)) = old.first().filter(|entry| entry.0 == change.0) {
                self.freed += replaced.map_or(0, Extent::size);
                old = &old[1..];
            }
            merged.extend(change.1.map(|_| change.clone()));
        }
        merged.extend_from_slice(old);
        self.index.push_all(merged, Page::leaf, nodes);
        0
    }
}
