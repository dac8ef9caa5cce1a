//! The pages of the index: a B-tree for each map, which a save never changes in place.

use super::key::{Key, KeyRun, Zxy, read_offset};
use super::record::{Extent, MAX_SHARED_LEN};
use crate::{ReadError, Reader, Writer};
use bytes::Bytes;

/// The most entries or children in a page.
pub(super) const PAGE_CAPACITY: usize = 64;
/// Enough for every possible key, and a bound on recursion.
const MAX_LEVEL: u8 = 32;

/// A key and its record. Only the directory of a data section has keys without one: deletions.
pub(super) type Entry = (Key, Option<Extent>);

/// What a parent knows of a page and all beneath it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    pub(super) first: Key,
    pub(super) count: u64,
    pub(super) min: Zxy,
    pub(super) max: Zxy,
}

impl Summary {
    fn of(key: &Key) -> Self {
        Self { first: key.clone(), count: 1, min: key.position(), max: key.position() }
    }

    fn include(self, count: u64, min: Zxy, max: Zxy) -> Self {
        Self {
            first: self.first,
            count: self.count.saturating_add(count),
            min: [0, 1, 2].map(|axis| self.min[axis].min(min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].max(max[axis])),
        }
    }
}

/// A pointer to a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Node {
    pub(super) page: Extent,
    pub(super) summary: Summary,
}

impl Node {
    pub(super) fn write(&self, writer: &mut Writer, keys: &mut KeyRun) {
        let Summary { first, count, min, max } = &self.summary;
        keys.write(writer, first, self.page.len.into());
        writer.varint(self.page.address);
        writer.varint(*count);
        if let Key::Chunk(first) = first {
            for corner in [min, max] {
                (0..3)
                    .for_each(|axis| writer.signed_varint(i64::from(corner[axis]) - i64::from(first[axis])));
            }
        }
    }

    pub(super) fn read(reader: &mut Reader, keys: &mut KeyRun, tree: &str) -> Result<Self, ReadError> {
        let (first, len) = keys.read(reader, tree)?;
        let len = u16::try_from(len).map_err(|_| reader.invalid("an index page is too long"))?;
        let page = Extent { address: reader.varint()?, len: len.into() };
        let mut summary = Summary { count: reader.varint()?, ..Summary::of(&first) };
        if let Key::Chunk(_) = first {
            for coordinate in summary.min.iter_mut().chain(&mut summary.max) {
                *coordinate = read_offset(reader, *coordinate)?;
            }
        }
        Ok(Self { page, summary })
    }
}

#[derive(Clone, Debug)]
pub(super) enum Contents {
    Leaf(Vec<Entry>),
    Branch { level: u8, children: Vec<Node> },
}

/// Between 1 and [`PAGE_CAPACITY`] entries or children, in ascending order.
#[derive(Clone, Debug)]
pub(super) struct Page {
    pub(super) contents: Contents,
    pub(super) summary: Summary,
}

impl Page {
    pub(super) fn leaf(entries: Vec<Entry>) -> Self {
        let positions = entries[1..].iter().map(|(key, _)| key.position());
        let summary = positions.fold(Summary::of(&entries[0].0), |all, at| all.include(1, at, at));
        Self { contents: Contents::Leaf(entries), summary }
    }

    pub(super) fn branch(level: u8, children: Vec<Node>) -> Self {
        let others = children[1..].iter().map(|child| &child.summary);
        let summary = others.fold(children[0].summary.clone(), |all, s| all.include(s.count, s.min, s.max));
        Self { contents: Contents::Branch { level, children }, summary }
    }

    pub(super) fn level(&self) -> u8 {
        match self.contents {
            Contents::Leaf(_) => 0,
            Contents::Branch { level, .. } => level,
        }
    }

    pub(super) fn last_key(&self) -> &Key {
        match &self.contents {
            Contents::Leaf(entries) => &entries[entries.len() - 1].0,
            Contents::Branch { children, .. } => &children[children.len() - 1].summary.first,
        }
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        match &self.contents {
            Contents::Leaf(entries) => write_leaf(writer, entries, None),
            Contents::Branch { level, children } => {
                writer.bytes(&[*level, children.len() as u8]);
                let mut keys = KeyRun::default();
                children.iter().for_each(|child| child.write(writer, &mut keys));
            }
        }
    }

    /// Decodes the verified contents of the record at `extent`.
    pub(super) fn decode(bytes: Bytes, extent: Extent, tree: &str) -> Result<Self, ReadError> {
        let reader = &mut Reader::at(bytes, extent.address);
        let (level, count) = (reader.u8()?, usize::from(reader.u8()?));
        if level > MAX_LEVEL || !(1..=PAGE_CAPACITY).contains(&count) {
            return Err(reader.invalid("an index page has an impossible level or count"));
        }
        let keys = &mut KeyRun::default();
        let (ascending, page) = if level == 0 {
            let entries = read_entries(reader, count, extent.end(), tree)?;
            (entries.is_sorted_by(|a, b| a.0 < b.0), Self::leaf(entries))
        } else {
            let children: Vec<_> =
                (0..count).map(|_| Node::read(reader, keys, tree)).collect::<Result<_, _>>()?;
            (children.is_sorted_by(|a, b| a.summary.first < b.summary.first), Self::branch(level, children))
        };
        reader.finish()?;
        if ascending { Ok(page) } else { Err(ReadError::invalid(extent.address, "keys are out of order")) }
    }
}

/// What an entry can say in place of a length.
const DELETED: u64 = 0;
const SHARED: u64 = 1;

/// Writes a leaf. An address is left out where its record follows the one before; `follows` is the
/// address that the first may leave out, which stands for the end of this page.
pub(super) fn write_leaf(writer: &mut Writer, entries: &[Entry], mut follows: Option<u64>) {
    writer.bytes(&[0, entries.len() as u8]);
    let mut keys = KeyRun::default();
    for (i, (key, extent)) in entries.iter().enumerate() {
        let Some(extent) = extent else {
            keys.write(writer, key, DELETED);
            continue;
        };
        let jumps = follows != Some(extent.address);
        if jumps
            && extent.len <= MAX_SHARED_LEN
            && let Some(earlier) = entries[..i].iter().position(|entry| entry.1 == Some(*extent))
        {
            keys.write(writer, key, SHARED);
            writer.u8(earlier as u8);
            continue;
        }
        keys.write(writer, key, (u64::from(extent.len) + 1) << 1 | u64::from(jumps));
        if jumps {
            writer.varint(extent.address);
        }
        follows = Some(extent.end());
    }
}

fn read_entries(
    reader: &mut Reader,
    count: usize,
    mut follows: u64,
    tree: &str,
) -> Result<Vec<Entry>, ReadError> {
    let mut keys = KeyRun::default();
    let mut entries: Vec<Entry> = Vec::with_capacity(count);
    for _ in 0..count {
        let (key, extra) = keys.read(reader, tree)?;
        let mut extent = None;
        if extra == SHARED {
            let earlier = entries.get(usize::from(reader.u8()?));
            extent = earlier.ok_or_else(|| reader.invalid("an entry repeats one that is not before it"))?.1;
        } else if let Some(len) = (extra >> 1).checked_sub(1) {
            let len = len.try_into().map_err(|_| reader.invalid("a record is too long"))?;
            let address = if extra & 1 == 1 { reader.varint()? } else { follows };
            follows = extent.insert(Extent { address, len }).end();
        }
        entries.push((key, extent));
    }
    Ok(entries)
}

/// What a page must agree with, besides its own [`Node`]. Holding every page to this means that no
/// walk meets a page twice, whatever the file's pointers say.
#[derive(Clone, Debug, Default)]
pub(super) struct Bound {
    /// `None` for a root.
    pub(super) level: Option<u8>,
    /// Every key is below this.
    pub(super) end: Option<Key>,
}

impl Bound {
    /// The bound of child `index` of a branch that has this bound.
    pub(super) fn of_child(&self, level: u8, children: &[Node], index: usize) -> Self {
        let next = children.get(index + 1).map(|next| &next.summary.first);
        Self { level: Some(level - 1), end: next.or(self.end.as_ref()).cloned() }
    }

    pub(super) fn admits(&self, node: &Node, page: &Page) -> bool {
        page.summary == node.summary
            && self.level.is_none_or(|level| level == page.level())
            && self.end.as_ref().is_none_or(|end| page.last_key() < end)
    }
}
