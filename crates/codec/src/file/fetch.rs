//! The exchange between a reader that does no I/O and whoever does it.

use super::{FileError, Source};
use bytes::Bytes;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

/// An answer, or the byte ranges without which there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Fetch<T> {
    /// The answer.
    Ready(T),
    /// Put these ranges of the file in the [`Fed`] and ask again. There is at least one.
    Needs(Vec<Range<u64>>),
}

/// Pieces of a file that have been fetched. Drop it once the question is answered.
#[derive(Clone, Debug, Default)]
pub struct Fed {
    /// No piece lies inside another, so only the last one that starts by an address can hold it.
    pieces: BTreeMap<u64, Bytes>,
}

impl Fed {
    /// Holds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the bytes that start at `address`. One piece may cover many ranges that were asked for,
    /// but a range must not be split over several pieces.
    pub fn insert(&mut self, address: u64, bytes: impl Into<Bytes>) {
        let bytes = bytes.into();
        let end = address.saturating_add(bytes.len() as u64);
        if self.get(address..end).is_err() {
            let inside = |start: &u64, piece: &mut Bytes| piece.len() as u64 <= end - start;
            self.pieces.extract_if(address..end, inside).for_each(drop);
            self.pieces.insert(address, bytes);
        }
    }

    pub(super) fn get(&self, range: Range<u64>) -> Result<Bytes, Stop> {
        match self.pieces.range(..=range.start).next_back() {
            _ if range.is_empty() => Ok(Bytes::new()),
            Some((start, piece)) if range.end - start <= piece.len() as u64 => {
                Ok(piece.slice((range.start - start) as usize..(range.end - start) as usize))
            }
            _ => Err(Stop::Needs(vec![range])),
        }
    }

    /// Reads `ranges` from `source`, near neighbours in one piece.
    pub(super) fn fill(&mut self, source: &dyn Source, mut ranges: Vec<Range<u64>>) -> Result<(), FileError> {
        join_ranges(&mut ranges, source.join_gap());
        for range in ranges {
            self.insert(range.start, read(source, range)?);
        }
        Ok(())
    }
}

/// Sorts `ranges` and joins those at most `gap` bytes apart, so that they take fewer requests.
pub fn join_ranges(ranges: &mut Vec<Range<u64>>, gap: u64) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, joined| {
        let near = next.start <= joined.end.saturating_add(gap);
        if near {
            joined.end = joined.end.max(next.end);
        }
        near
    });
}

/// Why a question has no answer yet. It lets `?` carry a need as well as an error.
#[derive(Debug)]
pub(super) enum Stop {
    Needs(Vec<Range<u64>>),
    Failed(FileError),
}

impl From<FileError> for Stop {
    fn from(error: FileError) -> Self {
        Self::Failed(error)
    }
}

pub(super) fn answer<T>(result: Result<T, Stop>) -> Result<Fetch<T>, FileError> {
    match result {
        Ok(value) => Ok(Fetch::Ready(value)),
        Err(Stop::Needs(ranges)) => Ok(Fetch::Needs(ranges)),
        Err(Stop::Failed(error)) => Err(error),
    }
}

/// Asks until there is an answer, reading what it needs from `source`.
pub(super) fn block_on<T>(
    source: &dyn Source,
    mut ask: impl FnMut(&Fed) -> Result<Fetch<T>, FileError>,
) -> Result<T, FileError> {
    let mut fed = Fed::new();
    loop {
        match ask(&fed).map_err(|error| error.in_file(source.name()))? {
            Fetch::Ready(value) => return Ok(value),
            Fetch::Needs(ranges) => fed.fill(source, ranges)?,
        }
    }
}

/// Reads `range`, and holds the source to its promise of the whole of it.
pub(super) fn read(source: &dyn Source, range: Range<u64>) -> Result<Bytes, FileError> {
    let len = range.end - range.start;
    let whole = |bytes: Bytes| {
        (bytes.len() as u64 == len).then_some(bytes).ok_or(io::ErrorKind::UnexpectedEof.into())
    };
    source.read(range).and_then(whole).map_err(|error| FileError::io("read")(error).in_file(source.name()))
}

pub(super) fn size(source: &dyn Source) -> Result<u64, FileError> {
    source.size().map_err(|error| FileError::io("read")(error).in_file(source.name()))
}
