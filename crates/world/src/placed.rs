//! Objects with a place of their own: a spawn point, a light, a trigger.
//!
//! An object of any type is *placed* if it has the float properties `x`, `y` and `z`, in cells, and no
//! owner. It may also have `rotation.x`, `.y`, `.z` and `.w`, a quaternion, and `scale.x`, `.y` and `.z`.
//! The position, the rotation and the scale each merge as one, so one person can move an object that another turns.
//!
//! ```
//! use tilecraft::morsels::Object;
//! use tilecraft::placed::Transform;
//! use tilecraft::{CellBox, World};
//!
//! let mut world = World::new();
//! world.register_type(tilecraft::placed::object_type("lamp"));
//! let mut edit = world.object_edit();
//! let lamp = edit.create_with(Transform::at([2.5, 1.0, -7.25]).on(Object::new("lamp")))?;
//! let changes = edit.finish();
//! world.apply(&changes.into())?;
//!
//! assert_eq!(world.placed_in(CellBox::single([2, 1, -8]))[0].id, lamp);
//! # Ok::<(), tilecraft::WorldError>(())
//! ```

use crate::World;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::{MutexGuard, PoisonError};
use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize};
use tilecraft_morsels::{Object, ObjectId, Snapshot};

pub use tilecraft_tileset::placed::{Transform, object_type};

/// A placed object as it was at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placed {
    /// Its id.
    pub id: ObjectId,
    /// Where it is.
    pub transform: Transform,
    /// Its type and properties.
    pub object: Object,
}

impl Placed {
    fn find(objects: &Snapshot, id: ObjectId) -> Option<(CellPos, Self)> {
        let object = objects.object(id)?.data();
        let transform = Transform::of(object).filter(|_| objects.owner(id).is_none())?;
        Some((CellPos::containing(transform.position)?, Self { id, transform, object: object.clone() }))
    }
}

/// The placed objects of each chunk. It catches up with the objects when it is asked something.
#[derive(Debug, Default)]
pub(crate) struct PlacedIndex {
    seen: Snapshot,
    /// By the stack's x and z, then by key y.
    stacks: FxHashMap<[i32; 2], BTreeSet<(i32, ObjectId)>>,
    /// Chunks whose objects have changed, and that no stream has been told of.
    pub(crate) changed: FxHashSet<ChunkKey>,
}

impl PlacedIndex {
    fn catch_up(&mut self, objects: &Snapshot, size: ChunkSize) {
        let mut ids = objects.changed_since(&self.seen);
        // An object is also placed or no longer so when another takes or gives up ownership of it.
        let owned =
            ids.iter().flat_map(|&id| [&self.seen, objects].map(|snapshot| snapshot.object(id))).flatten();
        let owned =
            owned.flat_map(|object| object.data().properties()).filter(|(_, value)| value.kind().owns());
        let owned: Vec<_> = owned.flat_map(|(_, value)| value.targets()).collect();
        ids.extend(owned);
        for id in ids {
            let [old, new] = [&self.seen, objects].map(|objects| Placed::find(objects, id));
            if old == new {
                continue;
            }
            if let Some(key) = old.map(|(cell, _)| size.key_of(cell)) {
                self.changed.insert(key);
                let stack = self.stacks.entry([key.x, key.z]).or_default();
                stack.remove(&(key.y, id));
                if stack.is_empty() {
                    self.stacks.remove(&[key.x, key.z]);
                }
            }
            if let Some(key) = new.map(|(cell, _)| size.key_of(cell)) {
                self.changed.insert(key);
                self.stacks.entry([key.x, key.z]).or_default().insert((key.y, id));
            }
        }
        self.seen = objects.clone();
    }

    /// The objects of the chunks that touch `area`, each with its chunk.
    pub(crate) fn near(&self, size: ChunkSize, area: CellBox) -> Vec<(ChunkKey, ObjectId)> {
        let (min, max) = (size.key_of(area.min()), size.key_of(area.max()));
        let mut found = Vec::new();
        let mut search = |[x, z]: [i32; 2], stack: &BTreeSet<_>| {
            let heights = (min.y, ObjectId::from_bits(0))..=(max.y, ObjectId::from_bits(u64::MAX));
            found.extend(stack.range(heights).map(|&(y, id)| (ChunkKey::new(x, y, z), id)));
        };
        let count = (u128::from(max.x.abs_diff(min.x)) + 1) * (u128::from(max.z.abs_diff(min.z)) + 1);
        if count <= self.stacks.len() as u128 {
            for at in (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| [x, z])) {
                self.stacks.get(&at).into_iter().for_each(|stack| search(at, stack));
            }
        } else {
            let inside = |[x, z]: &[i32; 2]| (min.x..=max.x).contains(x) && (min.z..=max.z).contains(z);
            self.stacks.iter().filter(|(at, _)| inside(at)).for_each(|(at, stack)| search(*at, stack));
        }
        found
    }
}

impl World {
    pub(crate) fn placed_index(&self) -> MutexGuard<'_, PlacedIndex> {
        let mut index = self.placed.lock().unwrap_or_else(PoisonError::into_inner);
        index.catch_up(self.brushes.objects(), self.chunk_size());
        index
    }

    /// The [placed](crate::placed) objects whose position is in `area`, in order of id. It costs about
    /// the answer, and needs no chunk to be loaded.
    pub fn placed_in(&self, area: CellBox) -> Vec<Placed> {
        let near = self.placed_index().near(self.chunk_size(), area);
        let found = near.into_iter().filter_map(|(_, id)| Placed::find(self.brushes.objects(), id));
        let mut placed: Vec<_> =
            found.filter(|(cell, _)| area.contains(*cell)).map(|(_, placed)| placed).collect();
        placed.sort_unstable_by_key(|placed| placed.id);
        placed
    }
}
