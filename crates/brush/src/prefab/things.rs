//! Objects outside any store, and moving them.

use crate::eval::LooseSlot;
use crate::schema;
use crate::space::Line;
use crate::{Column, Course, Point, Pose, Rect, Rules, Shape};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;
use tilecraft_grid::{CellPos, Orientation, Slot};
use tilecraft_morsels::{NAME, Object, ObjectId, Property, Snapshot, Value};

const POSITION: [&str; 3] = ["x", "y", "z"];
const ROTATION: [&str; 4] = ["rotation.x", "rotation.y", "rotation.z", "rotation.w"];
const WIDTH: &str = "scale.x";

/// Objects with all that they own.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Things(pub(crate) BTreeMap<ObjectId, Object>);

pub(crate) fn text(object: &Object, property: Property<String>) -> Option<&str> {
    if let Value::String(text) = object.value(property.name())? { Some(text) } else { None }
}

fn integer(object: &Object, property: Property<i64>) -> Option<i64> {
    if let Value::Integer(integer) = object.value(property.name())? { Some(*integer) } else { None }
}

fn float(object: &Object, property: &str) -> Option<f64> {
    if let Value::Float(float) = object.value(property)? { Some(*float) } else { None }
}

/// Where a placed object is.
pub(crate) fn position(object: &Object) -> Option<[f64; 3]> {
    let [x, y, z] = POSITION.map(|axis| float(object, axis));
    Some([x?, y?, z?])
}

fn orientation(object: &Object) -> Option<Orientation> {
    Orientation::from_index(integer(object, schema::ORIENTATION).unwrap_or(0).try_into().ok()?)
}

fn set_orientation(object: &mut Object, turn: Orientation) {
    object.set_value(schema::ORIENTATION, (turn.index() != 0).then(|| i64::from(turn.index()).into()));
}

/// A placement's pose, unless it is malformed.
pub(crate) fn pose_of(placement: &Object) -> Option<Pose> {
    let origin = text(placement, schema::AT)?.parse::<CellPos>().ok()?;
    Some(Pose::new(crate::space::wide(origin), orientation(placement)?)).filter(|pose| pose.is_upright())
}

/// `None` if it is tipped over or out of range.
pub(crate) fn with_pose(placement: Object, pose: Pose) -> Option<Object> {
    let origin =
        pose.cell([0; 3]).filter(|origin| pose.is_upright() && Point::from(*origin).is_in_range())?;
    let mut placement = placement.with(schema::AT, schema::cell_name(origin));
    set_orientation(&mut placement, pose.turn());
    Some(placement)
}

/// The cell and slot of a pin or a stroke. A loose instance counts as a prop.
pub(crate) fn mark_place(mark: &Object) -> Option<(CellPos, Slot)> {
    Some((
        text(mark, NAME)?.parse::<CellPos>().ok()?,
        text(mark, schema::SLOT).map_or(Some(Slot::Body), |slot| {
            Slot::from_name(slot).or_else(|| LooseSlot::parse(slot).map(|_| Slot::Prop))
        })?,
    ))
}

/// The brushes whose tile a pin overrides.
pub(crate) fn overridden(pin: &Object) -> impl Iterator<Item = ObjectId> {
    pin.value(schema::OVERRIDES.name()).into_iter().flat_map(Value::targets)
}

/// Makes a pin hold for its own cell, whatever brush paints there.
pub(crate) fn unbind(pin: &mut Object) {
    for property in [schema::OVERRIDES.name(), schema::STOREY.name(), schema::GROUNDED.name()] {
        pin.set_value(property, None);
    }
    pin.set_value(schema::OVER, text(pin, schema::OVER).map(|_| "".into()));
}

impl Things {
    pub(crate) fn under(snapshot: &Snapshot, roots: impl IntoIterator<Item = ObjectId>) -> Self {
        Self::among(snapshot, &snapshot.subtree(roots))
    }

    fn among(snapshot: &Snapshot, ids: &[ObjectId]) -> Self {
        let objects = ids.iter().filter_map(|&id| snapshot.object(id));
        Self(objects.map(|object| (object.id(), object.data().clone())).collect())
    }

    /// Those that none of the others owns.
    pub(crate) fn roots(&self) -> Vec<ObjectId> {
        let owned: FxHashSet<_> = self.0.values().flat_map(parts).collect();
        self.0.keys().copied().filter(|id| !owned.contains(id)).collect()
    }

    /// Takes an object out, with all that it owns.
    pub(crate) fn remove(&mut self, id: ObjectId) -> Self {
        let (mut waiting, mut removed) = (vec![id], Self::default());
        while let Some(id) = waiting.pop() {
            removed.0.extend(
                self.0.remove(&id).inspect(|object| waiting.extend(parts(object))).map(|object| (id, object)),
            );
        }
        removed
    }

    /// Leads every link through `map`. One for which that gives `None` is dropped.
    pub(crate) fn relink(&mut self, map: impl Fn(ObjectId) -> Option<ObjectId>) {
        for object in self.0.values_mut() {
            for (name, value) in
                object.clone().properties().filter(|(_, value)| value.targets().any(|id| map(id) != Some(id)))
            {
                let mut kept = value.targets().filter_map(&map);
                let value = match value {
                    Value::Reference(_) => kept.next().map(Value::Reference),
                    Value::SubObject(_) => kept.next().map(Value::SubObject),
                    Value::ReferenceSet(_) => Some(Value::ReferenceSet(kept.collect())),
                    _ => Some(Value::SubObjectSet(kept.collect())),
                };
                object.set_value(name, value);
            }
        }
    }

    /// Makes the pins that override a placement's tiles hold for their own cells. Inside a prefab, those
    /// tiles are cells like any other.
    pub(crate) fn unbind_from_placements(&mut self) {
        let is_placement = |id| self.0.get(&id).is_some_and(|own| *own.type_name() == schema::PLACEMENT);
        let is_bound = |pin: &Object| *pin.type_name() == schema::PIN && overridden(pin).any(is_placement);
        let pins: Vec<_> = self.0.iter().filter(|(_, own)| is_bound(own)).map(|(id, _)| *id).collect();
        for id in pins {
            self.0.entry(id).and_modify(unbind);
        }
    }

    /// Copies under new ids. Links among them follow, and others stay.
    pub(crate) fn renamed(&self, new_id: &dyn Fn(ObjectId) -> ObjectId) -> Self {
        let mut copies = Self(self.0.iter().map(|(id, object)| (new_id(*id), object.clone())).collect());
        copies.relink(|id| Some(if self.0.contains_key(&id) { new_id(id) } else { id }));
        copies
    }

    /// The same objects in a pose; `None` if a brush would be tipped over or out of range. What is
    /// malformed stays as it is.
    pub(crate) fn posed(&self, pose: Pose, rules: &Rules) -> Option<Self> {
        let mut posed = self.clone();
        for (id, object) in &self.0 {
            let moved = match object.type_name().as_str() {
                schema::NODE => posed_node(object, pose)?,
                schema::AREA => posed_area(object, pose)?,
                schema::PIN | schema::STROKE => posed_mark(object, pose)?,
                schema::PLACEMENT => match pose_of(object) {
                    Some(own) => with_pose(object.clone(), own.then(pose))?,
                    None => continue,
                },
                schema::NETWORK => {
                    let style = text(object, schema::STYLE).and_then(|style| rules.style(style)?.course());
                    let usual = style.map(|(course, _)| course).unwrap_or_default();
                    posed
                        .0
                        .extend(parts(object).filter_map(|id| Some((id, self.posed_bend(id, usual, pose)?))));
                    continue;
                }
                _ => continue,
            };
            posed.0.insert(*id, moved);
        }
        // In a mirror, what stands on the left of a path is on its right.
        for edge in
            posed.0.values_mut().filter(|own| pose.turn().is_mirrored() && *own.type_name() == schema::EDGE)
        {
            let [from, to] = [schema::FROM, schema::TO].map(|end| edge.value(end.name()).cloned());
            edge.set_value(schema::FROM, to);
            edge.set_value(schema::TO, from);
        }
        for id in self.roots() {
            posed.0.entry(id).and_modify(|object| pose_placed(object, pose));
        }
        Some(posed)
    }

    /// A bend is named from its end with the lower X, which may now be the other one.
    fn posed_bend(&self, id: ObjectId, usual: Course, pose: Pose) -> Option<Object> {
        let edge = self.0.get(&id).filter(|edge| *edge.type_name() == schema::EDGE)?;
        let end = |property: &str| {
            let node = self.0.get(&edge.value(property)?.targets().next()?)?;
            text(node, schema::AT)?.parse::<Point>().ok().map(|point| point.column)
        };
        let (from, to) = (end(schema::FROM.name())?, end(schema::TO.name())?);
        let course = text(edge, schema::COURSE).and_then(|course| course.parse().ok()).unwrap_or(usual);
        let bend = column(pose, Line::new(from, to, course, 1).bend()?)?;
        let x_first =
            Line::new(column(pose, from)?, column(pose, to)?, Course::BendX, 1).bend() == Some(bend);
        let new = if x_first { Course::BendX } else { Course::BendZ };
        (new != course).then(|| edge.clone().with(schema::COURSE, new.to_string()))
    }
}

pub(crate) fn parts(object: &Object) -> impl Iterator<Item = ObjectId> {
    object.properties().filter(|(_, value)| value.kind().owns()).flat_map(|(_, value)| value.targets())
}

fn column(pose: Pose, column: Column) -> Option<Column> {
    let level = Pose::new([pose.origin[0], 0, pose.origin[2]], pose.turn());
    level.cell(column.at(0)).map(Column::from).filter(|to| pose.is_upright() && Rect::ALLOWED.contains(*to))
}

fn posed_node(node: &Object, pose: Pose) -> Option<Object> {
    let Some(at) = text(node, schema::AT).and_then(|at| at.parse::<Point>().ok()) else {
        return Some(node.clone());
    };
    let to = match at.height {
        Some(y) => Point::from(pose.cell(at.column.at(y))?),
        None => Point::from(column(pose, at.column)?),
    };
    (pose.is_upright() && to.is_in_range()).then(|| node.clone().with(schema::AT, to.to_string()))
}

fn posed_area(area: &Object, pose: Pose) -> Option<Object> {
    let Some(shape) = text(area, schema::SHAPE).and_then(|shape| shape.parse().ok()) else {
        return Some(area.clone());
    };
    let to = |at| column(pose, at);
    let shape = match shape {
        Shape::Rect(rect) => Shape::rect(to(rect.min())?, to(rect.max())?),
        Shape::Circle { centre, radius } => Shape::circle(to(centre)?, radius),
        Shape::Polygon(corners) => Shape::Polygon(corners.into_iter().map(to).collect::<Option<_>>()?),
        Shape::Cells(selection) => Shape::Cells(selection.posed(to)?),
    };
    let mut area = area.clone().with(schema::SHAPE, shape.to_string());
    if let Some(height) = integer(&area, schema::HEIGHT) {
        area = area.with(schema::HEIGHT, height.checked_add(pose.origin[1])?);
    }
    Some(area)
}

fn posed_mark(mark: &Object, pose: Pose) -> Option<Object> {
    let Some(((cell, slot), own)) = mark_place(mark).zip(orientation(mark)) else {
        return Some(mark.clone());
    };
    let (slot, pose, turn) = pose.slot(slot);
    let loose = text(mark, schema::SLOT).and_then(LooseSlot::parse);
    let mut mark = mark.clone().with(NAME, schema::cell_name(pose.cell(cell)?));
    if let Some(loose) = loose {
        return Some(mark.with(schema::SLOT, loose.turned(turn).to_string()));
    }
    mark.set_value(schema::SLOT, (slot != Slot::Body).then(|| slot.name().into()));
    if text(&mark, schema::KIND).is_some_and(|kind| !kind.is_empty()) {
        set_orientation(&mut mark, own.then(turn));
    }
    Some(mark)
}

/// Moves and turns a placed object. In a mirror its own X is reversed, by the sign of its scale.
fn pose_placed(object: &mut Object, pose: Pose) {
    let Some(at) = position(object) else { return };
    POSITION
        .into_iter()
        .zip(pose.point(at))
        .for_each(|(axis, to)| object.set_value(axis, Some((to + 0.0).into())));
    if pose.turn() == Orientation::IDENTITY {
        return;
    }
    let unturned = [0.0, 0.0, 0.0, 1.0];
    let [x, mut y, mut z, w] =
        std::array::from_fn(|part| float(object, ROTATION[part]).unwrap_or(unturned[part]));
    if pose.turn().is_mirrored() {
        (y, z) = (-y, -z);
        let width = -float(object, WIDTH).unwrap_or(1.0);
        object.set_value(WIDTH, (width != 1.0).then_some(width.into()));
    }
    let turned = product(quaternion(pose.turn()), [x, y, z, w]).map(exact);
    let sign = turned.iter().rev().find(|part| **part != 0.0).map_or(1.0, |part| part.signum());
    for ((name, part), default) in ROTATION.into_iter().zip(turned.map(|part| part * sign)).zip(unturned) {
        object.set_value(name, (part != default).then_some((part + 0.0).into()));
    }
}

/// Takes the rounding out of quarter turns, so that four of them change nothing.
fn exact(part: f64) -> f64 {
    let near = [0.0, 0.5, FRAC_1_SQRT_2, 1.0].into_iter().find(|value| (part.abs() - value).abs() < 1e-14);
    near.map_or(part, |value| value.copysign(part))
}

/// The rotation that an orientation makes after its mirror, by the parts of its index.
fn quaternion(turn: Orientation) -> [f64; 4] {
    const S: f64 = FRAC_1_SQRT_2;
    let turns = [[0.0, 0.0, 0.0, 1.0], [0.0, S, 0.0, S], [0.0, 1.0, 0.0, 0.0], [0.0, -S, 0.0, S]];
    let tips = [
        turns[0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, -S, S],
        [0.0, 0.0, S, S],
        [S, 0.0, 0.0, S],
        [-S, 0.0, 0.0, S],
    ];
    let index = usize::from(turn.index());
    product(tips[index / 4 % 6], turns[index % 4])
}

/// The second rotation followed by the first.
fn product([ax, ay, az, aw]: [f64; 4], [bx, by, bz, bw]: [f64; 4]) -> [f64; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}
