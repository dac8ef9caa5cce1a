//! How brushes and pins are stored as objects. These names are part of the file format.

use crate::eval::LooseSlot;
use crate::{Course, HillStyle, MAX_COORDINATE, Point, Rect, RoomStyle, Shape};
use tilecraft_grid::{CellPos, Orientation, Slot, Tile};
use tilecraft_morsels::{
    NAME, ObjectId, ObjectRef, ObjectType, Property, PropertyType, Reference, ReferenceSet, Snapshot,
    SubObjectSet,
};

pub(crate) const NETWORK: &str = "brush.network";
pub(crate) const AREA: &str = "brush.area";
pub(crate) const LAYER: &str = "brush.layer";
pub(crate) const NODE: &str = "brush.node";
pub(crate) const EDGE: &str = "brush.edge";
/// A stroke and a pin are named after their cell, so that the store's index of names finds them.
pub(crate) const STROKE: &str = "brush.stroke";
pub(crate) const PIN: &str = "brush.pin";
/// A prefab and a placement also have a property for each cell, and a placement for each object override.
pub(crate) const PREFAB: &str = "brush.prefab";
pub(crate) const PLACEMENT: &str = "brush.placement";
pub(crate) const BRUSHES: [&str; 4] = [NETWORK, AREA, LAYER, PLACEMENT];

pub(crate) const STYLE: Property<String> = Property::new("style");
pub(crate) const ENABLED: Property<bool> = Property::new("enabled");
/// Unset means the rank of the style.
pub(crate) const RANK: Property<i64> = Property::new("rank");
pub(crate) const SEED: Property<i64> = Property::new("seed");
pub(crate) const MASK: Property<Reference> = Property::new("mask");
pub(crate) const MASK_INVERTED: Property<bool> = Property::new("mask_inverted");
pub(crate) const NODES: Property<SubObjectSet> = Property::new("nodes");
pub(crate) const EDGES: Property<SubObjectSet> = Property::new("edges");
pub(crate) const STROKES: Property<SubObjectSet> = Property::new("strokes");
pub(crate) const SHAPE: Property<String> = Property::new("shape");
/// Unset means that the ground decides.
pub(crate) const HEIGHT: Property<i64> = Property::new("height");
/// Unset means as many as the style has.
pub(crate) const STOREYS: Property<i64> = Property::new("storeys");
/// Unset means as far as the style's hills rise.
pub(crate) const RISE: Property<i64> = Property::new("rise");
/// One property rather than three, so that two different drags of a node conflict in a merge.
pub(crate) const AT: Property<String> = Property::new("at");
pub(crate) const FROM: Property<Reference> = Property::new("from");
pub(crate) const TO: Property<Reference> = Property::new("to");
/// Empty means the course of the style.
pub(crate) const COURSE: Property<String> = Property::new("course");
/// A pin may name a [loose instance](LooseSlot) instead.
pub(crate) const SLOT: Property<String> = Property::new("slot");
/// Empty means an erasure.
pub(crate) const KIND: Property<String> = Property::new("kind");
pub(crate) const ORIENTATION: Property<i64> = Property::new("orientation");
pub(crate) const APPEARANCE: Property<i64> = Property::new("appearance");
/// The brushes whose tile a pin overrides. A placement stands for the brushes that it shows too.
pub(crate) const OVERRIDES: Property<ReferenceSet> = Property::new("brushes");
/// Which of their pieces in the column, from the bottom up. Unset means the one in the pin's own cell.
pub(crate) const STOREY: Property<i64> = Property::new("storey");
/// Whether a pinned tile stands on the ground, at whatever height that is.
pub(crate) const GROUNDED: Property<bool> = Property::new("grounded");
/// The kind that lay beneath when the pin was made. Empty means none, and unset that it is not known.
pub(crate) const OVER: Property<String> = Property::new("over");
pub(crate) const SIZE: Property<String> = Property::new("size");
pub(crate) const CLEARS: Property<bool> = Property::new("clears");
pub(crate) const PARTS: Property<SubObjectSet> = Property::new("parts");
pub(crate) const SOURCE: Property<Reference> = Property::new("prefab");

/// The object types of brushes and pins. Register them all with the store before editing brushes.
pub fn object_types() -> impl Iterator<Item = ObjectType> {
    let brush = |name| {
        let named = ObjectType::new(name).with(NAME, "").with(ENABLED, true).with(RANK, 0);
        named.with_link(MASK).with(MASK_INVERTED, false)
    };
    let styled = |name| brush(name).with(STYLE, "").with(SEED, 0);
    let mark = |name| {
        let placed = ObjectType::new(name).with(NAME, "").with(SLOT, Slot::Body.name());
        placed.with(KIND, "").with(ORIENTATION, 0).with(APPEARANCE, 0)
    };
    [
        styled(NETWORK).with_link(NODES).with_link(EDGES),
        styled(AREA).with(SHAPE, "").with(HEIGHT, 0).with(STOREYS, 0).with(RISE, 0),
        brush(LAYER).with_link(STROKES),
        ObjectType::new(NODE).with(AT, ""),
        ObjectType::new(EDGE).with_link(FROM).with_link(TO).with(COURSE, "").with(STYLE, ""),
        mark(STROKE),
        mark(PIN).with_link(OVERRIDES).with(STOREY, 0).with(GROUNDED, false).with(OVER, ""),
        ObjectType::new(PREFAB).with(NAME, "").with(SIZE, "").with(CLEARS, false).with_link(PARTS),
        brush(PLACEMENT).with_link(SOURCE).with(AT, "").with(ORIENTATION, 0),
    ]
    .into_iter()
}

/// Why an object cannot be read.
pub(crate) type Cause = String;

pub(crate) fn is_brush(object: ObjectRef<'_>) -> bool {
    BRUSHES.contains(&object.type_name().as_str())
}

/// The brush called `name`. Those inside prefabs do not count.
pub(crate) fn find_brush<'a>(snapshot: &'a Snapshot, name: &str) -> Option<ObjectRef<'a>> {
    snapshot.named(name).find(|object| is_brush(*object) && snapshot.owner(object.id()).is_none())
}

/// Object `id`, if it has this type.
pub(crate) fn typed<'a>(snapshot: &'a Snapshot, id: ObjectId, type_name: &str) -> Option<ObjectRef<'a>> {
    snapshot.object(id).filter(|object| *object.type_name() == type_name)
}

/// The object of type `owner_type` that owns `id`.
pub(crate) fn owner<'a>(snapshot: &'a Snapshot, id: ObjectId, owner_type: &str) -> Option<ObjectRef<'a>> {
    typed(snapshot, snapshot.owner(id)?.from, owner_type)
}

/// A property's value if it has been set, whether or not its type is registered.
pub(crate) fn stored<'a, T: PropertyType>(
    object: ObjectRef<'a>,
    property: Property<T>,
) -> Option<T::Read<'a>> {
    object
        .data()
        .value(property.name())
        .filter(|value| value.kind() == T::KIND)
        .map(|value| T::read(Some(value)))
}

fn stored_within(
    object: ObjectRef<'_>,
    property: Property<i64>,
    min: i32,
    max: i32,
) -> Result<Option<i32>, Cause> {
    match stored(object, property) {
        Some(value) if value < min.into() || value > max.into() => {
            Err(format!("`{}` is {value}, but must be from {min} to {max}", property.name()))
        }
        value => Ok(value.map(|value| value as i32)),
    }
}

pub(crate) fn rank(brush: ObjectRef<'_>) -> Result<Option<i32>, Cause> {
    stored_within(brush, RANK, i32::MIN, i32::MAX)
}

pub(crate) fn height(area: ObjectRef<'_>) -> Result<Option<i32>, Cause> {
    stored_within(area, HEIGHT, -MAX_COORDINATE, MAX_COORDINATE)
}

pub(crate) fn storeys(area: ObjectRef<'_>) -> Result<Option<u32>, Cause> {
    Ok(stored_within(area, STOREYS, 1, RoomStyle::MOST_STOREYS as i32)?.map(i32::unsigned_abs))
}

pub(crate) fn rise(area: ObjectRef<'_>) -> Result<Option<i32>, Cause> {
    stored_within(area, RISE, -HillStyle::MOST_RISE, HillStyle::MOST_RISE)
}

pub(crate) fn storey(pin: ObjectRef<'_>) -> Result<Option<u32>, Cause> {
    Ok(stored_within(pin, STOREY, 0, i32::MAX)?.map(i32::unsigned_abs))
}

pub(crate) fn shape(area: ObjectRef<'_>) -> Result<Shape, Cause> {
    let shape = area.get(SHAPE).parse::<Shape>().map_err(|error| error.to_string())?;
    if Rect::ALLOWED.encloses(shape.bounds()) {
        Ok(shape)
    } else {
        Err(format!("its shape reaches more than {MAX_COORDINATE} cells from the origin"))
    }
}

pub(crate) fn point(snapshot: &Snapshot, node: ObjectId) -> Result<Point, Cause> {
    let object = typed(snapshot, node, NODE).ok_or_else(|| format!("there is no node {node}"))?;
    match object.get(AT).parse::<Point>() {
        Ok(point) if point.is_in_range() => Ok(point),
        Ok(point) => {
            Err(format!("node {node} at {point} is more than {MAX_COORDINATE} cells from the origin"))
        }
        Err(error) => Err(format!("node {node}: {error}")),
    }
}

/// An edge as it is stored.
pub(crate) struct StoredEdge {
    /// The one in the lower column first.
    pub(crate) ends: [(ObjectId, Point); 2],
    pub(crate) course: Option<Course>,
}

pub(crate) fn edge(snapshot: &Snapshot, edge: ObjectRef<'_>) -> Result<StoredEdge, Cause> {
    let end = |property: Property<Reference>| {
        let node = edge.get(property).ok_or_else(|| format!("the edge has no `{}` node", property.name()))?;
        point(snapshot, node).map(|point| (node, point))
    };
    let mut ends = [end(FROM)?, end(TO)?];
    ends.sort_by_key(|(_, point)| *point);
    let course = Some(edge.get(COURSE)).filter(|text| !text.is_empty()).map(str::parse::<Course>);
    Ok(StoredEdge { ends, course: course.transpose().map_err(|error| error.to_string())? })
}

/// A pin or a stroke as it is stored.
pub(crate) struct StoredMark<'a> {
    pub(crate) cell: CellPos,
    pub(crate) slot: Slot,
    /// The kind's name, the orientation and the appearance.
    pub(crate) tile: Option<(&'a str, Orientation, u8)>,
}

pub(crate) fn cell_name(cell: CellPos) -> String {
    Point::from(cell).to_string()
}

pub(crate) fn mark(mark: ObjectRef<'_>) -> Result<StoredMark<'_>, Cause> {
    let cell = mark.get(NAME).parse::<CellPos>().map_err(|error| error.to_string())?;
    let slot = stored(mark, SLOT).unwrap_or(Slot::Body.name());
    let is_loose = *mark.type_name() == PIN && LooseSlot::parse(slot).is_some();
    let slot = Slot::from_name(slot)
        .or(is_loose.then_some(Slot::Prop))
        .ok_or_else(|| format!("there is no slot `{slot}`"))?;
    let orientation =
        stored_within(mark, ORIENTATION, 0, 47)?.and_then(|index| Orientation::from_index(index as u8));
    let appearance = stored_within(mark, APPEARANCE, 0, i32::from(Tile::APPEARANCES) - 1)?.unwrap_or(0) as u8;
    let kind = Some(mark.get(KIND)).filter(|kind| !kind.is_empty());
    let tile = kind.map(|kind| (kind, orientation.unwrap_or(Orientation::IDENTITY), appearance));
    Ok(StoredMark { cell, slot, tile })
}
