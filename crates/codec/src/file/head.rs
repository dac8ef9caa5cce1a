//! The start of a world file: its header, and two marks that say where the last save ends.

use super::record::{self, CHECKSUM_LEN, Extent};
use crate::{Cause, FileHeader, ReadError, Reader, Version, WriteError, Writer};
use bytes::Bytes;

/// The first bytes of every world file. The high bit and the line ending show a file that was
/// mangled as text.
pub const MAGIC: [u8; 8] = *b"\x89TCW\r\n\x1a\n";

/// The version of the world file format that this crate writes.
pub const FORMAT: Version = Version::new(1, 3, 0);

/// The longest title, in UTF-16 code units.
const MAX_TITLE: u64 = 255;
/// No head is longer.
pub(super) const MAX_HEAD_LEN: u64 = 34 + 2 * MAX_TITLE + CHECKSUM_LEN + 2 * MARK_LEN;
pub(super) const MARK_LEN: u64 = 24;

/// A header for a new world file. Its name, if it is given one, holds up to 255 UTF-16 code units.
pub fn new_header() -> FileHeader {
    FileHeader::new(MAGIC, FORMAT)
}

/// A note that the save ending in the commit section `root` was made durable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) generation: u64,
    pub(super) root: Extent,
}

impl Mark {
    pub(super) fn encode(self, address: u64) -> Vec<u8> {
        let mut writer = Writer::at(address);
        writer.u64(self.generation);
        writer.u64(self.root.address);
        writer.u32(self.root.len);
        record::seal(&mut writer, address);
        writer.into_vec()
    }

    fn decode(bytes: Bytes, address: u64) -> Result<Self, ReadError> {
        let mut reader = Reader::at(record::unseal(bytes, address)?, address);
        Ok(Self { generation: reader.u64()?, root: Extent { address: reader.u64()?, len: reader.u32()? } })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Head {
    pub(super) header: FileHeader,
    /// The header's checksum, from which the chain of saves starts.
    pub(super) checksum: u32,
    /// The address of the first mark.
    marks_address: u64,
    /// The marks as they were when the file was opened.
    pub(super) marks: [Result<Mark, ReadError>; 2],
}

impl Head {
    /// The head of a new file and its bytes, in which the marks are still blank.
    pub(super) fn new(header: &FileHeader, format: Version) -> Result<(Self, Vec<u8>), WriteError> {
        WriteError::check_len("the name in the header", header.name.encode_utf16().count(), MAX_TITLE)?;
        let header = FileHeader { magic: MAGIC, format, ..header.clone() };
        let mut writer = Writer::new();
        header.write(&mut writer)?;
        let marks_address = record::seal(&mut writer, 0).end();
        let checksum = record::stored_checksum(writer.as_slice());
        writer.bytes(&[0; 2 * MARK_LEN as usize]);
        let marks = [Ok(Mark::default()), Ok(Mark::default())];
        Ok((Self { header, checksum, marks_address, marks }, writer.into_vec()))
    }

    /// Reads the first [`MAX_HEAD_LEN`] bytes of a file, or all of a shorter one.
    pub(super) fn decode(bytes: Bytes) -> Result<Self, ReadError> {
        // The checksum comes first, so that a flipped bit in the version is not taken for a later format.
        let (checksum, mut reader) = Self::unseal(&bytes).map_err(|error| {
            let with_magic = [&MAGIC, bytes.get(MAGIC.len()..).unwrap_or_default()].concat();
            let is_magic_hit = error.cause == Cause::Magic && Self::unseal(&with_magic.into()).is_ok();
            if is_magic_hit { ReadError::new(0, Cause::Checksum) } else { error }
        })?;
        let header = FileHeader::read(&mut Reader::new(bytes), MAGIC, FORMAT)?;
        let marks_address = reader.address();
        let mut mark = || {
            let address = reader.address();
            reader.bytes(MARK_LEN as usize).map(|bytes| Mark::decode(bytes, address))
        };
        Ok(Self { header, checksum, marks_address, marks: [mark()?, mark()?] })
    }

    /// Verifies a header of any format version, and returns its checksum and what follows.
    pub(super) fn unseal(bytes: &Bytes) -> Result<(u32, Reader), ReadError> {
        let mut reader = Reader::new(bytes.clone());
        FileHeader::read(&mut reader, MAGIC, Version::new(u16::MAX, 0, 0))?;
        let checksum = reader.u32()?;
        record::unseal(bytes.slice(..reader.address() as usize), 0)?;
        Ok((checksum, reader))
    }

    pub(super) fn mark_address(&self, slot: usize) -> u64 {
        self.marks_address + slot as u64 * MARK_LEN
    }

    /// The address of the first section.
    pub(super) fn end(&self) -> u64 {
        self.mark_address(2)
    }

    /// The whole mark with the highest generation, and its slot.
    pub(super) fn newest_mark(&self) -> Result<(usize, Mark), ReadError> {
        match &self.marks {
            [Ok(first), Ok(second)] if second.generation > first.generation => Ok((1, *second)),
            [Ok(first), _] => Ok((0, *first)),
            [Err(_), second] => Ok((1, second.clone()?)),
        }
    }
}
