//! Merging the settings, and the tileset that they name or that the file holds.

use super::{Conflict, OURS, Referee, THEIRS, pick};
use crate::extras::Extra;
use crate::{Document, labels};
use tilecraft_codec::file::{Batch, FileError};
use tilecraft_codec::to_bytes;
use tilecraft_store::layout::SETTINGS_BLOB;
use tilecraft_tileset::pack::TILESET_BLOB;

/// Returns the side whose models and textures to take, if the tilesets were in conflict.
pub(super) fn merge(
    worlds: [&Document; 3],
    referee: &mut Referee,
    changes: &mut Batch,
) -> Result<Option<usize>, FileError> {
    let all = worlds.map(|world| &world.settings);
    let words = all.map(labels::settings);
    let [cell_sizes, paths] = [1, 2].map(|setting| words.each_ref().map(|words| &words[setting].1));
    let deeds = [OURS, THEIRS].map(|side| format!("made it {}", cell_sizes[side]));
    let cell_size = all[referee.choose(&cell_sizes, || Conflict::new("cell size", deeds))].cell_size;

    // A tileset that the file holds hides the path, so the two are one choice.
    let blob = Extra::Blob(TILESET_BLOB.into());
    let [ours, theirs, base] = worlds.map(|world| blob.read(world));
    let held = [ours?, theirs?, base?];
    let tilesets = [0, 1, 2].map(|side| held[side].as_ref().ok_or(paths[side]));
    let deeds = [OURS, THEIRS].map(|side| match tilesets[side] {
        Ok(_) => "changed the one in the file".to_owned(),
        Err(path) => format!("made it {path}"),
    });
    let side = referee.choose(&tilesets, || Conflict::new("tileset", deeds));
    if held[side] != held[OURS] {
        blob.write(held[side].clone(), changes);
    }
    let of_path = pick(&paths).filter(|_| held.iter().all(Option::is_some)).unwrap_or(side);
    let settings = all[of_path].clone().with_chunk_size(all[OURS].chunk_size).with_cell_size(cell_size);
    if settings != *all[OURS] {
        changes.put_blob(SETTINGS_BLOB, to_bytes(&settings)?);
    }
    Ok(pick(&tilesets).is_none().then_some(side))
}
