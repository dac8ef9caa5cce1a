//! Where stored objects lie, as far as can be told without a tileset.

use crate::prefab::things::{mark_place, position, text};
use crate::prefab::{ObjectKey, read_cells};
use crate::{Column, Point, Rect, Shape, schema};
use rustc_hash::FxHashMap;
use tilecraft_grid::CellPos;
use tilecraft_morsels::{NAME, Object, ObjectId, Snapshot, Value};

/// A prefab that lies within more than this many others is taken to reach everywhere.
const DEEPEST: usize = 64;

/// Whether an object is a prefab, and so lies wherever it is placed.
pub fn is_prefab(object: &Object) -> bool {
    *object.type_name() == schema::PREFAB
}

/// Finds the columns around an object's geometry. Brushes paint up to their styles' reach beyond those.
#[derive(Debug)]
pub struct Extents<'a> {
    prefabs: &'a Snapshot,
    /// How far from its origin each prefab has anything.
    radii: FxHashMap<ObjectId, u32>,
}

fn radius(rect: Rect) -> u32 {
    let corners = [rect.min(), rect.max()].into_iter().filter(|_| !rect.is_empty());
    corners.flat_map(|Column { x, z }| [x.unsigned_abs(), z.unsigned_abs()]).max().unwrap_or(0)
}

fn around_cells(object: &Object) -> Rect {
    let cells = read_cells(object).unwrap_or_default();
    cells.iter().map(|(_, cell, _)| Rect::single(cell.into())).collect()
}

/// The columns that one property names, if it is one that places anything.
fn named_by(property: &str, value: &Value) -> Option<Rect> {
    match value {
        Value::Float(at) if ["x", "z"].contains(&property) => Some(Rect::single(Column::new(*at as i32, 0))),
        Value::String(text) if property == schema::SHAPE.name() => Some(text.parse::<Shape>().ok()?.bounds()),
        Value::String(text) if [schema::AT, schema::SIZE, NAME].iter().any(|own| own.name() == property) => {
            Some(Rect::single(text.parse::<Point>().ok()?.column))
        }
        _ => None,
    }
}

impl<'a> Extents<'a> {
    /// `prefabs` has those that the objects place.
    pub fn new(prefabs: &'a Snapshot) -> Self {
        Self { prefabs, radii: FxHashMap::default() }
    }

    /// Those of one object, without what it owns. They are empty if it has no place. A position counts only if the
    /// object has no owner.
    pub fn of(&mut self, object: &Object, is_owned: bool) -> Rect {
        let cell = position(object).filter(|_| !is_owned).and_then(CellPos::containing);
        let own = cell.map_or(Rect::EMPTY, |cell| Rect::single(cell.into()));
        own.union(self.of_brush(object, 0).unwrap_or(Rect::EMPTY))
    }

    fn of_brush(&mut self, object: &Object, depth: usize) -> Option<Rect> {
        let at = || Some(Rect::single(text(object, schema::AT)?.parse::<Point>().ok()?.column));
        match object.type_name().as_str() {
            schema::NODE => at(),
            schema::AREA => named_by(schema::SHAPE.name(), object.value(schema::SHAPE.name())?),
            schema::PIN | schema::STROKE => Some(Rect::single(mark_place(object)?.0.into())),
            schema::PLACEMENT => {
                let overrides = object.properties().filter_map(|(key, value)| match ObjectKey::parse(key)? {
                    ObjectKey::Set(_, property) => named_by(property, value),
                    _ => None,
                });
                let own = radius(overrides.chain([around_cells(object)]).collect());
                let prefab = object.value(schema::SOURCE.name()).and_then(|value| value.targets().next());
                // A turn or a wall may add a column.
                Some(at()?.grown(prefab.map_or(0, |id| self.of_prefab(id, depth)).max(own).saturating_add(2)))
            }
            _ => None,
        }
    }

    fn of_prefab(&mut self, id: ObjectId, depth: usize) -> u32 {
        if let Some(known) = self.radii.get(&id).copied().or((depth > DEEPEST).then_some(u32::MAX)) {
            return known;
        }
        // One that contains itself shows nothing.
        self.radii.insert(id, 0);
        let (prefabs, mut all) = (self.prefabs, Rect::EMPTY);
        for part in prefabs.subtree([id]).into_iter().filter_map(|id| Some(prefabs.object(id)?.data())) {
            let cells = is_prefab(part).then(|| around_cells(part));
            let named = part.properties().filter_map(|(property, value)| named_by(property, value));
            all = named.chain(cells).chain(self.of_brush(part, depth + 1)).fold(all, Rect::union);
        }
        self.radii.insert(id, radius(all));
        radius(all)
    }
}
