//! Finds the last whole save in a file, whatever a crash left behind it.

use super::fetch::{Fed, Stop};
use super::head::{Head, MAX_HEAD_LEN};
use super::record::{self, COMMIT, SECTION_HEADER_LEN};
use super::root::Root;
use super::{FileError, Place};
use crate::{ReadError, Reader};
use bytes::Bytes;

pub(super) fn last_save(size: u64, fed: &Fed) -> Result<(Head, Root), Stop> {
    let head = Head::decode(fed.get(0..size.min(MAX_HEAD_LEN))?).map_err(FileError::in_header)?;
    let (_, mark) = head.newest_mark().map_err(|error| FileError::damaged(Place::Marks, error))?;

    // A mark is written only once its save is durable, so a fault up to here is damage.
    let damaged = |error| FileError::damaged(Place::LastSave, error);
    let section = fed.get(mark.root.range_within(size).map_err(damaged)?)?;
    let mut root = Root::decode(section, mark.root.address).map_err(damaged)?;
    if root.generation != mark.generation {
        return Err(damaged(ReadError::invalid(mark.root.address, "its generation is not the mark's")).into());
    }

    // Beyond it, a fault is a save that never finished.
    if size - root.end() >= SECTION_HEADER_LEN {
        let first = fed.get(root.end()..root.end() + SECTION_HEADER_LEN)?;
        if next_address(&first).is_some_and(|next| next > root.end() && next <= size) {
            let mut tail = fed.get(root.end()..size)?;
            while let Some(next) = next_save(&root, &tail) {
                tail = tail.slice((next.end() - root.end()) as usize..);
                root = next;
            }
        }
    }

    // A crash that tears a mark leaves that mark's save whole. A broken mark and a broken save are
    // therefore damage, and passing over them could mean silently opening an older world.
    if head.marks.iter().any(Result::is_err) && root.generation == mark.generation && size > root.end() {
        return Err(damaged(ReadError::invalid(root.end(), "neither it nor its mark is whole")).into());
    }
    Ok((head, root))
}

/// The last field of the section header that `bytes` starts with.
pub(super) fn next_address(bytes: &[u8]) -> Option<u64> {
    bytes.get(10..)?.first_chunk().map(|next| u64::from_be_bytes(*next))
}

/// The save that `tail` starts with, if it follows on from `previous` and all of it is there.
fn next_save(previous: &Root, tail: &Bytes) -> Option<Root> {
    let start = previous.end();
    let mut reader = Reader::at(tail.clone(), start);
    let body = reader.find_section(COMMIT).ok()??.body;
    let address = body.address() - SECTION_HEADER_LEN;
    let (span, end) = ((address - start) as usize, (reader.address() - start) as usize);
    let root = Root::decode(tail.slice(span..end), address).ok()?;
    let follows = root.generation == previous.generation + 1 && root.start == start;
    (follows && root.span_checksum == record::checksum(previous.checksum, &tail[..span])).then_some(root)
}
