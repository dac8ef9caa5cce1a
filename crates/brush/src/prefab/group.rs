//! The objects in a box of cells, lifted out of their store.

use super::flat::prefab_of;
use super::things::{mark_place, pose_of, position};
use super::{Flat, Things};
use crate::{Point, Pose, Rect, schema};
use std::collections::BTreeSet;
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_morsels::{Object, ObjectId, ObjectRef, Snapshot, StoreError};

/// The brushes, pins, placements and placed objects that lie wholly in a box, to paste or to make a
/// prefab of. It also holds what they refer to that has no place, such as their prefabs.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub(crate) area: CellBox,
    pub(crate) things: Things,
    /// What another world must be given too.
    pub(crate) needs: Things,
}

impl Group {
    /// Lifts out what `objects` has in `area`. A brush that follows the ground lies at every height.
    /// It costs O(objects).
    pub fn in_area(objects: &Snapshot, area: CellBox) -> Self {
        let roots = objects.objects().filter(|object| objects.owner(object.id()).is_none());
        let inside = roots.filter(|object| lies_in(objects, *object, area) == Some(true));
        let things = Things::under(objects, inside.map(ObjectRef::id));
        let (mut needs, mut waiting) = (Things::default(), Vec::from_iter(things.0.keys().copied()));
        let mut seen: BTreeSet<_> = things.0.keys().copied().collect();
        while let Some(id) = waiting.pop() {
            for root in objects.links(id).filter(|link| !link.owns).map(|link| objects.root_of(link.to)) {
                if seen.insert(root)
                    && objects.object(root).is_some_and(|root| lies_in(objects, root, area).is_none())
                {
                    let needed = Things::under(objects, [root]);
                    waiting.extend(needed.0.keys());
                    needs.0.extend(needed.0);
                }
            }
        }
        Self { area, things, needs }
    }

    /// The box that it was lifted from.
    pub fn area(&self) -> CellBox {
        self.area
    }

    /// The objects in the box, without their sub-objects.
    pub fn roots(&self) -> Vec<ObjectId> {
        self.things.roots()
    }

    /// Everything that it holds. [`in_area`](Self::in_area) makes the same group of this again.
    ///
    /// # Errors
    /// Never, unless the store that it came from was damaged.
    pub fn to_snapshot(&self) -> Result<Snapshot, StoreError> {
        Snapshot::new().with_objects(self.objects().map(|(id, object)| (id, object.clone())))
    }

    /// Everything that it holds, sub-objects too.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.things.0.iter().chain(&self.needs.0).map(|(id, object)| (*id, object))
    }
}

/// Whether all of an object is in `area`; `None` if it is not of a sort that has a place.
fn lies_in(objects: &Snapshot, object: ObjectRef<'_>, area: CellBox) -> Option<bool> {
    let holds = |point: Point| area.contains(point.column.at(point.height.unwrap_or(area.min().y)));
    let holds_mark = |mark: ObjectRef<'_>| {
        mark_place(mark.data()).is_some_and(|(cell, slot)| Pose::extent(slot.name(), area).0.contains(cell))
    };
    let all = |parts: &tilecraft_morsels::IdSet, test: &dyn Fn(ObjectId) -> bool| {
        !parts.is_empty() && parts.iter().all(test)
    };
    Some(match object.type_name().as_str() {
        schema::PIN => holds_mark(object),
        schema::LAYER => all(object.get(schema::STROKES), &|id| objects.object(id).is_some_and(holds_mark)),
        schema::NETWORK => all(object.get(schema::NODES), &|id| schema::point(objects, id).is_ok_and(holds)),
        schema::AREA => {
            schema::shape(object).ok().zip(schema::height(object).ok()).is_some_and(|(shape, height)| {
                Rect::from(area).encloses(shape.bounds())
                    && holds(Point { column: shape.bounds().min(), height })
            })
        }
        schema::PLACEMENT => {
            let own = || Flat::area_of(objects.object(prefab_of(object).ok()?)?).ok();
            pose_of(object.data()).and_then(|pose| pose.area(own()?)).is_some_and(|own| area.encloses(own))
        }
        _ => CellPos::containing(position(object.data())?).is_some_and(|cell| area.contains(cell)),
    })
}
