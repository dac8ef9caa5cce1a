//! What the three formats have in common.

use super::{Cube, Model};
use crate::Row;
use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use tilecraft_grid::CellPos;

/// A file format for a [`Model`]. Streams need no buffering of their own.
pub trait Serializer {
    /// The usual file extension, without the dot.
    fn extension(&self) -> &'static str;

    /// Reads a model, and the stream to its end. Memory grows with the bytes read, never with a
    /// count that the file claims.
    ///
    /// # Errors
    /// If the stream fails, ends early or is not of this format.
    fn read(&self, input: &mut dyn Read) -> Result<Loaded, ReadError>;

    /// Writes a model. One that the format cannot hold is refused before anything is written.
    ///
    /// # Errors
    /// If the stream fails, or the format cannot hold the model.
    fn write(&self, model: &Model, output: &mut dyn Write) -> Result<(), WriteError>;
}

/// A model, and what was irregular about its file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// The model.
    pub model: Model,
    /// At most one of each kind.
    pub warnings: Vec<Warning>,
}

/// Something irregular that does not stop a file from being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// Cells are filled more than once. The later cube counts.
    Overlap {
        /// The lowest such cell.
        first: CellPos,
        /// How many cubes give way.
        cubes: u64,
    },
    /// Bytes follow the last row.
    TrailingBytes {
        /// Where they begin.
        offset: u64,
        /// How many there are.
        bytes: u64,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overlap { first, cubes } => {
                write!(f, "{cubes} cubes give way to later ones in the same cell, the first at {first}")
            }
            Self::TrailingBytes { offset, bytes } => {
                write!(f, "{bytes} bytes after the model, from byte {offset}, are ignored")
            }
        }
    }
}

/// Why a model could not be read. Offsets count bytes from where reading began.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum ReadError {
    #[error("byte {offset}: {cause}")]
    Io { offset: u64, cause: io::Error },
    #[error("byte {offset}: the file ends where {expected} should be")]
    EndsEarly { offset: u64, expected: &'static str },
    #[error("byte 0: this is not a .{extension} file")]
    WrongMagic { extension: &'static str },
    #[error("byte {offset}: version {found} is unknown; only {supported} can be read")]
    UnknownVersion { offset: u64, found: u8, supported: u8 },
    #[error("byte {offset}: the count {count} is negative")]
    NegativeCount { offset: u64, count: i32 },
    #[error("byte {offset}: the corner {corner} is above 124")]
    BadCorner { offset: u64, corner: u8 },
    #[error("byte {offset}: a row of {count} cubes from {start} passes x = 32767")]
    RowPastEnd { offset: u64, start: CellPos, count: u8 },
}

/// Why a model could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The format has 16-bit positions, and this cube lies beyond them.
    #[error("the cube at {0} does not fit in 16-bit positions, which run from -32768 to 32767")]
    OutOfRange(CellPos),
    /// The format's count is an `i32`, and there are this many records.
    #[error("{0} records are more than the format can count")]
    TooMany(u64),
}

/// A stream that knows how far it has been read.
pub(super) struct Input<'a> {
    stream: BufReader<&'a mut dyn Read>,
    pub(super) offset: u64,
}

impl<'a> Input<'a> {
    pub(super) fn new(stream: &'a mut dyn Read) -> Self {
        Self { stream: BufReader::new(stream), offset: 0 }
    }

    pub(super) fn bytes<const N: usize>(&mut self, expected: &'static str) -> Result<[u8; N], ReadError> {
        let (mut bytes, offset) = ([0; N], self.offset);
        self.stream.read_exact(&mut bytes).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => ReadError::EndsEarly { offset, expected },
            _ => ReadError::Io { offset, cause },
        })?;
        self.offset += N as u64;
        Ok(bytes)
    }

    pub(super) fn count(&mut self, decode: fn([u8; 4]) -> i32) -> Result<usize, ReadError> {
        let (offset, count) = (self.offset, decode(self.bytes("a count")?));
        usize::try_from(count).map_err(|_| ReadError::NegativeCount { offset, count })
    }

    pub(super) fn position<const N: usize>(
        &mut self,
        decode: fn([u8; N]) -> i32,
    ) -> Result<CellPos, ReadError> {
        let mut coordinate = || self.bytes("a position").map(decode);
        Ok(CellPos::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// Corners that [`Cube::new`] accepts.
    pub(super) fn corners(&mut self) -> Result<[u8; 8], ReadError> {
        let (start, corners) = (self.offset, self.bytes("corners")?);
        match (start..).zip(corners).find(|(_, corner)| *corner > Cube::MAX_CORNER) {
            Some((offset, corner)) => Err(ReadError::BadCorner { offset, corner }),
            None => Ok(corners),
        }
    }

    pub(super) fn is_at_end(&mut self) -> Result<bool, ReadError> {
        loop {
            match self.stream.fill_buf() {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                result => {
                    return result
                        .map(<[u8]>::is_empty)
                        .map_err(|cause| ReadError::Io { offset: self.offset, cause });
                }
            }
        }
    }

    pub(super) fn finish(mut self, model: Model) -> Result<Loaded, ReadError> {
        let offset = self.offset;
        let bytes =
            io::copy(&mut self.stream, &mut io::sink()).map_err(|cause| ReadError::Io { offset, cause })?;
        let overlap = model.overlap().map(|(first, cubes)| Warning::Overlap { first, cubes });
        let trailing = (bytes > 0).then_some(Warning::TrailingBytes { offset, bytes });
        Ok(Loaded { model, warnings: overlap.into_iter().chain(trailing).collect() })
    }
}

/// A row from fields that have been checked.
pub(super) fn row(start: CellPos, count: u8, materials: [u8; 6], corners: [u8; 8]) -> Row<Cube> {
    Cube::new(materials, corners).and_then(|cube| Row::new(start, count, cube)).expect("checked when read")
}

pub(super) fn check_16_bits(model: &Model) -> Result<(), WriteError> {
    let mut ends = model.rows().iter().flat_map(|row| [row.start(), row.end()]);
    let outside = ends.find(|pos| pos.to_array().into_iter().any(|v| i16::try_from(v).is_err()));
    outside.map_or(Ok(()), |pos| Err(WriteError::OutOfRange(pos)))
}

pub(super) fn checked_count(count: u64) -> Result<i32, WriteError> {
    i32::try_from(count).map_err(|_| WriteError::TooMany(count))
}

pub(super) fn buffered(
    output: &mut dyn Write,
    write: impl FnOnce(&mut BufWriter<&mut dyn Write>) -> io::Result<()>,
) -> Result<(), WriteError> {
    let mut output = BufWriter::new(output);
    write(&mut output)?;
    Ok(output.flush()?)
}
