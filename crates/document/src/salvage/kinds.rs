//! Rescuing the list of kinds.

use super::{Found, Rescue};
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, Reader, Value, chunk, from_bytes, to_bytes};
use tilecraft_grid::{ChunkSize, KindId, Slot};
use tilecraft_store::TileChunk;
use tilecraft_store::kinds_in;
use tilecraft_store::layout::each_chunk;
use tilecraft_store::layout::{KINDS_BLOB, StoredKind};

/// Where the count and the first kind are in the list's bytes.
const COUNT_AT: usize = 2;
const KINDS_AT: usize = 14;
/// How far past a fault the next kind is looked for.
const MOST_SKIPPED: usize = 4096;

impl Rescue<'_> {
    /// Returns a kind for every number that the chunks use, unless a newer version wrote the list.
    pub(super) fn kinds(&mut self, size: ChunkSize) -> Result<Option<Vec<StoredKind>>, FileError> {
        let mut in_use = 0;
        for (map, _) in
            self.maps().filter(|(_, of)| Slot::from_name(of).is_some() || of.starts_with("user/tiles/"))
        {
            let highest = |_, bytes| kinds_in(&chunk::decode::<TileChunk>(bytes, size).ok()?).pop();
            in_use = each_chunk(&self.file, map, highest)?
                .into_iter()
                .fold(in_use, |count, kind| count.max(kind.index() + 1));
        }
        let mut kinds = match self.find::<Vec<StoredKind>>(KINDS_BLOB)? {
            Found::Unsupported => return Ok(None),
            Found::Whole(kinds) if kinds.len() >= in_use => return Ok(Some(kinds)),
            Found::Whole(kinds) => kinds.into_iter().map(Some).collect(),
            Found::Lost(remains) => {
                let mut kinds = remains.unverified.map(make_out).unwrap_or_default();
                // The list only grows, so an earlier one is how it begins.
                let sure: Vec<StoredKind> =
                    remains.earlier.and_then(|bytes| from_bytes(bytes).ok()).unwrap_or_default();
                let unsure: Vec<_> = kinds.iter().skip(sure.len()).flatten().map(StoredKind::name).collect();
                if !unsure.is_empty() {
                    self.losses.push(format!(
                        "the checksum of these kinds, of which one may be wrong: {}",
                        unsure.join(", ")
                    ));
                }
                kinds.splice(..sure.len().min(kinds.len()), sure.into_iter().map(Some));
                kinds
            }
        };
        kinds.resize(kinds.len().max(in_use), None);
        let unnamed: Vec<_> = (0..kinds.len()).filter(|number| kinds[*number].is_none()).collect();
        if let (Some(first), Some(last)) = (unnamed.first(), unnamed.last()) {
            self.losses.push(match unnamed.len() {
                1 => format!("the name of a kind, which is now lost.{first}"),
                count => format!("the names of {count} kinds, which are now lost.{first} to lost.{last}"),
            });
        }
        let named =
            |(number, kind): (usize, Option<_>)| kind.unwrap_or(StoredKind::Named(format!("lost.{number}")));
        let kinds: Vec<_> = kinds.into_iter().enumerate().map(named).collect();
        match kinds.is_empty() {
            true if self.blobs.iter().any(|blob| blob == KINDS_BLOB) => self.batch.delete_blob(KINDS_BLOB),
            true => {}
            false => self.batch.put_blob(KINDS_BLOB, to_bytes(&kinds)?),
        }
        Ok(Some(kinds))
    }
}

/// The kinds before and after the fault in a damaged list, each in its place.
fn make_out(bytes: Bytes) -> Vec<Option<StoredKind>> {
    // The kinds from `start` on, and where they stop making sense.
    let run = |start: usize| {
        let (mut reader, mut kinds, mut end) = (Reader::new(bytes.slice(start..)), Vec::new(), start);
        let is_sound = |kind: &StoredKind| !kind.name().is_empty() && !kind.name().contains(char::is_control);
        while let Some(kind) = StoredKind::read(&mut reader, StoredKind::VERSION).ok().filter(is_sound) {
            kinds.push(Some(kind));
            end = start + reader.address() as usize;
        }
        (kinds, end)
    };
    let Some(count) = bytes.get(COUNT_AT..KINDS_AT).and_then(<[u8]>::first_chunk) else { return Vec::new() };
    let (count, (mut kinds, end)) = (u32::from_be_bytes(*count) as usize, run(KINDS_AT));
    let mut runs = (end + 1..bytes.len()).take(MOST_SKIPPED).map(run);
    if let Some((last, _)) = runs.find(|(_, end)| *end == bytes.len())
        && (kinds.len() + last.len()..=bytes.len().min(KindId::COUNT)).contains(&count)
    {
        kinds.resize(count - last.len(), None);
        kinds.extend(last);
    }
    kinds
}
