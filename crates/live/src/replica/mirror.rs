//! Makes a world hold what the hub's holds. Chunks that it lacks stay lacking.

use crate::wire::Welcome;
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tilecraft_grid::ChunkKey;
use tilecraft_morsels as morsels;
use tilecraft_store::edit::{Delta, Maps};
use tilecraft_store::{ApplyError, CellError, Remote, Store};
use tilecraft_world::{RawCells, Transaction, World, WorldError};

/// The origin of a replica's chunks: the list of those that loads have wanted, each with its map's name.
#[derive(Debug, Default)]
pub(super) struct Wishes(Mutex<BTreeSet<(String, ChunkKey)>>);

impl Wishes {
    pub(super) fn list(&self) -> MutexGuard<'_, BTreeSet<(String, ChunkKey)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Remote for Wishes {
    fn request(&self, map: &str, keys: &[ChunkKey]) {
        self.list().extend(keys.iter().map(|key| (map.to_owned(), *key)));
    }
}

/// Takes in the kinds and objects of a welcome, and forgets the chunks that it says have changed.
pub(super) fn welcome(store: &mut Store, welcome: &Welcome) -> Result<(), ApplyError> {
    store.mirror(&welcome.kinds, welcome.objects.as_ref())?;
    if welcome.whole {
        store.forget_all_chunks();
    }
    welcome.chunks.iter().try_for_each(|(map, keys)| Ok(forget(store, map, keys)?))
}

fn forget(store: &mut Store, map: &str, keys: &[ChunkKey]) -> Result<(), CellError> {
    let map = store.find_or_add_map(map)?;
    keys.iter().for_each(|&key| store.forget_chunk((map, key)));
    Ok(())
}

/// Makes an edit of the hub's in the chunks that are here. Returns its delta if that is `wanted`.
pub(super) fn edit(
    world: &mut World,
    mut cells: Maps,
    objects: morsels::Transaction,
    wanted: bool,
) -> Result<Delta, WorldError> {
    for (name, cells) in &mut cells.0 {
        let map = world.with_store(|store| store.find_or_add_map(name))?;
        let lacking = Vec::from_iter(cells.keys().filter(|&key| world.contents().lacks((map, key))));
        world.with_store(|store| forget(store, name, &lacking))?;
        cells.remove_chunks(&lacking);
    }
    let mut edits = cells.into_edits();
    loop {
        match world.apply(&Transaction::from_raw(edits.clone(), objects.clone()).exact(None)) {
            // Someone wrote what this program's type cannot read, which shows when the chunk is next needed.
            Err(WorldError::Cells(CellError::MapValue { map, .. }))
                if edits.iter().any(|edit| *edit.map == map) =>
            {
                let unreadable = Maps::merged(edits.extract_if(.., |edit| *edit.map == map).collect());
                let keys = Vec::from_iter(unreadable.0.values().flat_map(RawCells::keys));
                world.with_store(|store| forget(store, &map, &keys))?;
            }
            Ok(applied) if wanted => return Ok(Delta::of(world.contents(), &applied.undo)?),
            outcome => return outcome.map(|_| Delta::default()),
        }
    }
}
