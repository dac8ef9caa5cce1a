//! The objects in a box of cells, lifted out of their store.

use super::flat::prefab_of;
use super::things::{mark_place, overridden, pose_of, position, text, unbind};
use super::{Flat, Things};
use crate::{Point, Pose, Rect, schema};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_grid::{CellBox, CellPos, Slot};
use tilecraft_morsels::{IdSet, NAME, Object, ObjectId, ObjectRef, Snapshot, StoreError, Value};

/// The paths, areas and placements that lie wholly in a box, and the strokes, pins and placed objects in
/// it, to paste or to make a prefab of. It also holds what they refer to that has no place, such as their prefabs.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub(crate) area: CellBox,
    pub(crate) things: Things,
    /// What another world must be given too.
    pub(crate) needs: Things,
}

/// What only the ground can tell of the brushes and pins in a box's columns.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    /// The brushes that are seen above or below the box.
    pub(crate) elsewhere: BTreeSet<ObjectId>,
    /// The cell where each pin acts, and the brush whose tile it takes the place of.
    pub(crate) pins: BTreeMap<ObjectId, (CellPos, Option<ObjectId>)>,
}

impl Group {
    /// Lifts out what `objects` has in `area`, with no regard to the ground: a brush that follows it lies
    /// at every height. [`Evaluator::group`](crate::Evaluator::group) goes by what is seen. It costs O(objects).
    pub fn in_area(objects: &Snapshot, area: CellBox) -> Self {
        Self::seen_in(objects, objects.objects().map(ObjectRef::id), area, &Seen::default())
    }

    /// `near` has, for each thing that may lie in `area`, itself or one of its parts, and each such stroke.
    pub(crate) fn seen_in(
        objects: &Snapshot,
        near: impl Iterator<Item = ObjectId>,
        area: CellBox,
        seen: &Seen,
    ) -> Self {
        let mut roots: BTreeMap<_, Vec<_>> = BTreeMap::new();
        near.for_each(|id| roots.entry(objects.root_of(id)).or_default().push(id));
        let (mut things, mut pins) = (Things::default(), Vec::new());
        for (id, parts) in roots.into_iter().filter(|(root, _)| !seen.elsewhere.contains(root)) {
            let Some(root) = objects.object(id) else { continue };
            match root.type_name().as_str() {
                schema::PIN => pins.push(root),
                schema::LAYER => things.0.extend(strokes_in(objects, root, parts, area).0),
                _ if lies_in(objects, root, area) == Some(true) => {
                    things.0.extend(Things::under(objects, [id]).0)
                }
                _ => {}
            }
        }
        for pin in pins {
            if let Some(lifted) = lifted_pin(pin.data(), seen.pins.get(&pin.id()), area, &things) {
                things.0.extend(Things::under(objects, [pin.id()]).0);
                things.0.insert(pin.id(), lifted);
            }
        }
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

fn holds_mark(area: CellBox, (cell, slot): (CellPos, Slot)) -> bool {
    Pose::extent(slot.name(), area).0.contains(cell)
}

/// A layer with only those of its `parts` that are strokes in `area`; nothing if there are none.
fn strokes_in(objects: &Snapshot, layer: ObjectRef<'_>, parts: Vec<ObjectId>, area: CellBox) -> Things {
    let is_inside = |id: &ObjectId| {
        let place = objects.object(*id).and_then(|own| mark_place(own.data()));
        layer.get(schema::STROKES).contains(*id) && place.is_some_and(|place| holds_mark(area, place))
    };
    let inside: IdSet = parts.into_iter().filter(is_inside).collect();
    if inside.is_empty() {
        return Things::default();
    }
    let cut = layer.data().clone().with(schema::STROKES, inside);
    let mut things = Things::under(objects, super::things::parts(&cut));
    things.0.insert(layer.id(), cut);
    things
}

/// A pin as it goes with the brushes in `taken`, if it does. A tile goes if it is seen in the box, and an
/// erasure stays with the brush whose tile it erases.
fn lifted_pin(
    pin: &Object,
    seen: Option<&(CellPos, Option<ObjectId>)>,
    area: CellBox,
    taken: &Things,
) -> Option<Object> {
    let (own, slot) = mark_place(pin)?;
    let &(cell, took) = seen.unwrap_or(&(own, None));
    let brushes: IdSet = overridden(pin).filter(|id| taken.0.contains_key(id)).collect();
    let is_taken = |id| taken.0.contains_key(&id);
    let goes = match text(pin, schema::KIND).unwrap_or_default() {
        "" if overridden(pin).next().is_some() => {
            let is_whole = |id| *taken.0[&id].type_name() != schema::LAYER;
            let y = if brushes.iter().any(is_whole) { area.min().y } else { cell.y };
            !brushes.is_empty() && holds_mark(area, (CellPos { y, ..cell }, slot))
        }
        "" => took.is_none_or(is_taken) && holds_mark(area, (cell, slot)),
        _ => holds_mark(area, (cell, slot)),
    };
    let mut pin = goes.then(|| pin.clone())?;
    if cell != own {
        pin.set_value(NAME, Some(schema::cell_name(cell).into()));
    }
    match brushes.is_empty() {
        false => pin.set_value(schema::OVERRIDES, Some(Value::ReferenceSet(brushes))),
        true if text(&pin, schema::KIND).is_some() => unbind(&mut pin),
        true => {}
    }
    Some(pin)
}

/// Whether all of an object is in `area`; `None` if it is not of a sort that has a place.
pub(crate) fn lies_in(objects: &Snapshot, object: ObjectRef<'_>, area: CellBox) -> Option<bool> {
    let holds = |point: Point| area.contains(point.column.at(point.height.unwrap_or(area.min().y)));
    let holds_mark =
        |mark: ObjectRef<'_>| mark_place(mark.data()).is_some_and(|place| holds_mark(area, place));
    let all = |parts: &IdSet, test: &dyn Fn(ObjectId) -> bool| !parts.is_empty() && parts.iter().all(test);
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
