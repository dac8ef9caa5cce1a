//! The commit section, which ends a save and leads to everything in it.

use super::key::{KeyRun, MAX_NAME};
use super::page::Node;
use super::record::{self, CHECKSUM_LEN, COMMIT, Extent, SECTION_HEADER_LEN, SECTION_VERSION};
use crate::{Cause, ReadError, Reader, Section, Version, WriteError, Writer};
use bytes::Bytes;
use std::collections::BTreeMap;
use std::ops::Range;

/// A section that this crate keeps without understanding it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Kept {
    pub(super) version: Version,
    /// Where the body is now.
    pub(super) body: Range<u64>,
    /// Where the body was first written, which any addresses inside it count from.
    pub(super) origin: u64,
    pub(super) checksum: u32,
}

impl Kept {
    /// Verifies the body.
    pub(super) fn open(&self, kind: u16, body: Bytes) -> Result<Section, ReadError> {
        if record::checksum(0, &body) != self.checksum {
            return Err(ReadError::new(self.body.start, Cause::Checksum));
        }
        Ok(Section { kind, version: self.version, body: Reader::at(body, self.origin) })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Root {
    /// Counts the saves in this file, from 1.
    pub(super) generation: u64,
    /// The address of the save's first section.
    pub(super) start: u64,
    /// Of the bytes from `start` up to this section, continuing from the previous root's `checksum`.
    pub(super) span_checksum: u32,
    /// About how many bytes compaction would free.
    pub(super) dead: u64,
    pub(super) trees: BTreeMap<String, Node>,
    pub(super) sections: BTreeMap<u16, Kept>,
    /// The section as a record, its header included.
    pub(super) extent: Extent,
    /// That record's checksum.
    pub(super) checksum: u32,
}

impl Root {
    /// Writes the section, and notes where.
    pub(super) fn write(&mut self, out: &mut Writer) -> Result<(), WriteError> {
        let mut body = Writer::new();
        body.varint(self.generation);
        body.varint(self.start);
        body.u32(self.span_checksum);
        body.varint(self.dead);
        body.varint(self.trees.len() as u64);
        for (name, node) in &self.trees {
            body.text(name);
            node.write(&mut body, &mut KeyRun::default());
        }
        body.varint(self.sections.len() as u64);
        for (kind, kept) in &self.sections {
            body.u16(*kind);
            body.version(kept.version);
            body.varint(kept.body.start);
            body.varint(kept.body.end - kept.body.start);
            body.varint(kept.origin);
            body.u32(kept.checksum);
        }
        WriteError::check_len("the list of maps", body.as_slice().len(), 1 << 30)?;
        let address = out.address();
        write_section_header(out, COMMIT, SECTION_VERSION, body.address() + CHECKSUM_LEN);
        out.bytes(body.as_slice());
        self.extent = record::seal(out, address);
        self.checksum = record::stored_checksum(out.as_slice());
        Ok(())
    }

    /// Verifies and decodes the whole section that was read from `address`.
    pub(super) fn decode(section: Bytes, address: u64) -> Result<Self, ReadError> {
        let checksum = record::stored_checksum(&section);
        let reader = &mut Reader::at(record::unseal(section, address)?, address);
        let len = reader.rest().len().try_into().map_err(|_| reader.invalid("a commit is too long"))?;
        let extent = Extent { address, len };
        if (reader.u16()?, reader.version()?.major, reader.u64()?)
            != (COMMIT, SECTION_VERSION.major, extent.end())
        {
            return Err(ReadError::invalid(address, "this is not a commit section"));
        }
        let (generation, start, span_checksum) = (reader.varint()?, reader.varint()?, reader.u32()?);
        let dead = reader.varint()?;
        if generation > address || start > address || dead > address {
            return Err(reader.invalid("a commit claims more than comes before it"));
        }
        let mut root = Self { generation, start, span_checksum, dead, extent, checksum, ..Self::default() };
        for _ in 0..reader.count()? {
            let name = reader.text()?.to_owned();
            let node = Node::read(reader, &mut KeyRun::default(), &name)?;
            if name.len() > MAX_NAME || root.trees.insert(name, node).is_some() {
                return Err(reader.invalid("the name of a map is too long, or repeated"));
            }
        }
        // Pointers that overlap could make a small file look endless; these sums catch them.
        let mut claimed = root.trees.values().fold(0u64, |sum, node| sum.saturating_add(node.summary.count));
        for _ in 0..reader.count()? {
            let (kind, version, start, len) =
                (reader.u16()?, reader.version()?, reader.varint()?, reader.varint()?);
            let body = start..start.saturating_add(len);
            if body.end > address {
                return Err(reader.error(Cause::Address(body.end)));
            }
            claimed = claimed.saturating_add(len);
            root.sections
                .insert(kind, Kept { version, body, origin: reader.varint()?, checksum: reader.u32()? });
        }
        if claimed > address {
            return Err(reader.error(Cause::TooLarge { found: claimed, limit: address }));
        }
        reader.finish()?;
        Ok(root)
    }

    /// The length of the file as of this save.
    pub(super) fn end(&self) -> u64 {
        self.extent.end()
    }
}

/// Starts a section whose length is known, so that its body need not be in memory all at once.
pub(super) fn write_section_header(out: &mut Writer, kind: u16, version: Version, body_len: u64) {
    let next = out.address() + SECTION_HEADER_LEN + body_len;
    out.u16(kind);
    out.version(version);
    out.u64(next);
}
