//! Merging one map, cell by cell.

use super::{BASE, Conflict, OURS, Referee, THEIRS, pick};
use crate::DocumentError;
use crate::boxes::{Patch, Patches};
use crate::chunks::{Content, Dense, Stored, Versions};
use crate::labels;
use tilecraft_codec::Bytes;
use tilecraft_codec::chunk::{Mode, RawChunk};
use tilecraft_codec::file::{Batch, FileError};
use tilecraft_grid::{Chunk, ChunkSize, PackedChunk};

/// What becomes of one chunk of ours.
#[derive(Default)]
struct Outcome {
    /// `None` keeps it, and `Some(None)` deletes it.
    bytes: Option<Option<Bytes>>,
    /// The cells in conflict, by what ours and theirs have there.
    contested: Patches,
    /// Whether the chunk is in conflict as a whole.
    is_contested: bool,
}

pub(super) fn merge(
    worlds: &Versions<'_, 3>,
    map: &str,
    referee: &mut Referee,
    changes: &mut Batch,
) -> Result<(), DocumentError> {
    let (size, winner) = (worlds.documents[OURS].settings.chunk_size, referee.winner);
    let mut contested = Patches::default();
    let merge = |stored: &Stored<'_, 3>| Ok((stored.key, chunk(stored, size, winner)?));
    worlds.each_chunk(map, merge, |(key, outcome)| {
        match outcome.bytes {
            Some(Some(bytes)) => changes.put_chunk(map, key, bytes),
            Some(None) => changes.delete_chunk(map, key),
            None => {}
        }
        contested.add(outcome.contested);
        if outcome.is_contested {
            let deeds = ["changed this chunk", "changed it in a way that cannot be compared by cell"];
            let conflict = Conflict::new(labels::chunk(map, key, size), deeds.map(str::to_owned));
            referee.conflicts.push(Conflict { cells: size.chunk_box(key), ..conflict });
        }
    })?;
    for (values, patches) in contested.finish(usize::MAX) {
        let deeds = values.map(|value| {
            value
                .map_or("erased it".into(), |value| format!("put {}", labels::cell(worlds.word(map, &value))))
        });
        for Patch { area, cells } in patches {
            let some =
                if cells < area.volume() { format!(" (in {cells} of these cells)") } else { String::new() };
            let place = labels::cells(map, area) + &some;
            referee.conflicts.push(Conflict { cells: Some(area), ..Conflict::new(place, deeds.clone()) });
        }
    }
    Ok(())
}

fn chunk(stored: &Stored<'_, 3>, size: ChunkSize, winner: usize) -> Result<Outcome, DocumentError> {
    let take_theirs = || {
        let bytes = match (!stored.is_portable(THEIRS)).then(|| stored.content(THEIRS)).transpose()? {
            Some(Content::Cells(chunk)) => Some(chunk.encode(Mode::Fast).map_err(FileError::from)?),
            _ => stored.bytes[THEIRS].clone(),
        };
        Ok::<_, DocumentError>(Outcome { bytes: Some(bytes), ..Outcome::default() })
    };
    if stored.look_alike(THEIRS, BASE) || stored.look_alike(THEIRS, OURS) {
        return Ok(Outcome::default());
    }
    if stored.look_alike(OURS, BASE) {
        return take_theirs();
    }
    let contents = [stored.content(OURS)?, stored.content(THEIRS)?, stored.content(BASE)?];
    let version =
        |side: usize| if let Content::Cells(chunk) = &contents[side] { Some(chunk.version) } else { None };
    let versions_differ = version(OURS).zip(version(THEIRS)).is_some_and(|(ours, theirs)| ours != theirs);
    let is_opaque = contents[..BASE].iter().any(|content| matches!(content, Content::Opaque(_)));
    if is_opaque || versions_differ {
        let outcome = if winner == THEIRS { take_theirs()? } else { Outcome::default() };
        return Ok(Outcome { is_contested: true, ..outcome });
    }
    let Some(dense) = Dense::new(&contents) else { return Ok(Outcome::default()) };

    let contest = |cell: [u32; 3]| pick(&cell).is_none().then_some([cell[OURS], cell[THEIRS]]);
    let contested = Patches::in_chunk(&dense, (size, stored.key), contest);
    let (mut cells, mut differs) = (PackedChunk::new(size), false);
    let choose = |cell: [u32; 3]| {
        let number = cell[pick(&cell).unwrap_or(winner)];
        Some((number, number != cell[OURS]))
    };
    dense.runs(choose, |run, (number, is_new)| {
        differs |= is_new;
        dense.value(number).into_iter().for_each(|(_, value)| cells.fill(run, Some(value)));
    });
    let merged = RawChunk { version: version(OURS).or(version(THEIRS)).unwrap_or_default(), cells };
    let bytes = (differs && !merged.cells.is_empty()).then(|| merged.encode(Mode::Fast)).transpose();
    Ok(Outcome { bytes: differs.then_some(bytes.map_err(FileError::from)?), contested, is_contested: false })
}
