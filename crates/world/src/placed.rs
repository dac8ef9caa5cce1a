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

use std::collections::BTreeSet;

use std::sync::Arc;
use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize, StackKey};
use tilecraft_morsels::{Change, Object, ObjectId, ObjectRef, Snapshot};
use tilecraft_store::Atlas;

pub use tilecraft_tileset::placed::{Transform, common_types, object_type, with_defaults};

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

/// The placed objects of each chunk. A clone shares its memory.
#[derive(Clone, Debug)]
pub(crate) struct PlacedIndex {
    objects: Snapshot,
    size: ChunkSize,
    /// Each with the key y of its chunk.
    stacks: Atlas<StackKey, Arc<BTreeSet<(i32, ObjectId)>>>,
}

impl PlacedIndex {
    pub(crate) fn new(objects: &Snapshot, size: ChunkSize) -> Self {
        let place = |object: ObjectRef<'_>| {
            let key = size.key_of(CellPos::containing(Transform::position_of(object.data())?)?);
            objects.owner(object.id()).is_none().then(|| (StackKey::from(key), (key.y, object.id())))
        };
        let mut placed = Vec::from_iter(objects.in_any_order().filter_map(place));
        placed.sort_unstable_by_key(|(stack, _)| u64::from(stack.z as u32) << 32 | u64::from(stack.x as u32));
        let mut stacks = Atlas::default();
        for own in placed.chunk_by(|a, b| a.0 == b.0) {
            stacks.put(own[0].0, Some(Arc::new(own.iter().map(|(_, own)| *own).collect())));
        }
        Self { objects: objects.clone(), size, stacks }
    }

    fn set(&mut self, key: ChunkKey, id: ObjectId, is_there: bool) {
        self.stacks.change(key.into(), |own| {
            let stack = Arc::make_mut(own.get_or_insert_default());
            _ = if is_there { stack.insert((key.y, id)) } else { stack.remove(&(key.y, id)) };
            own.take_if(|stack| stack.is_empty());
        });
    }

    /// Takes later objects, and tells `changed` of each chunk whose own differ.
    pub(crate) fn catch_up(&mut self, objects: &Snapshot, changed: &mut dyn FnMut(ChunkKey)) {
        let before = std::mem::replace(&mut self.objects, objects.clone());
        let mut ids = Vec::new();
        for change in objects.changes_since(&before) {
            let (data, values) = match &change {
                Change::Create { data, .. } | Change::Delete { data, .. } => (Some(data), [None; 2]),
                Change::Set { old, new, .. } => (None, [old.as_ref(), new.as_ref()]),
            };
            // An object is also placed or no longer so when another takes or gives up ownership of it.
            let values = data
                .iter()
                .flat_map(|data| data.properties().map(|own| own.1))
                .chain(values.into_iter().flatten());
            ids.extend(values.filter(|value| value.kind().owns()).flat_map(|value| value.targets()));
            ids.push(change.object());
        }
        ids.dedup();
        for id in ids {
            let [old, new] = [&before, objects].map(|objects| Placed::find(objects, id));
            if old == new {
                continue;
            }
            for (placed, is_there) in [(old, false), (new, true)] {
                let Some(key) = placed.map(|(cell, _)| self.size.key_of(cell)) else { continue };
                self.set(key, id, is_there);
                changed(key);
            }
        }
    }

    /// The objects of the chunks that touch `area`, each with its chunk.
    pub(crate) fn near(&self, area: CellBox) -> Vec<(ChunkKey, ObjectId)> {
        let (min, max) = (self.size.key_of(area.min()), self.size.key_of(area.max()));
        let mut found = Vec::new();
        let mut search = |at: StackKey, stack: &BTreeSet<_>| {
            let heights = (min.y, ObjectId::from_bits(0))..=(max.y, ObjectId::from_bits(u64::MAX));
            found.extend(stack.range(heights).map(|&(y, id)| (at.at(y), id)));
        };
        let count = (u128::from(max.x.abs_diff(min.x)) + 1) * (u128::from(max.z.abs_diff(min.z)) + 1);
        if count <= self.stacks.len() as u128 {
            for at in (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| StackKey::new(x, z))) {
                self.stacks.get(at).into_iter().for_each(|stack| search(at, stack));
            }
        } else {
            let inside =
                |StackKey { x, z }: &StackKey| (min.x..=max.x).contains(x) && (min.z..=max.z).contains(z);
            self.stacks.iter().filter(|(at, _)| inside(at)).for_each(|(at, stack)| search(at, stack));
        }
        found
    }

    /// Those whose position is in `area`, in order of id.
    pub(crate) fn inside(&self, area: CellBox) -> Vec<Placed> {
        let found = self.near(area).into_iter().filter_map(|(_, id)| Placed::find(&self.objects, id));
        let mut placed: Vec<_> =
            found.filter(|(cell, _)| area.contains(*cell)).map(|(_, placed)| placed).collect();
        placed.sort_unstable_by_key(|placed| placed.id);
        placed
    }
}
