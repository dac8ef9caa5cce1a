//! The game's own objects, and their properties.

use crate::foreign::{self, given, utf8};
use crate::memory::Keep;
use crate::plain::no_such;
use crate::status::{Failure, Outcome, TC_REFUSED, TcStatus};
use crate::view::on_view;
use crate::world::{Open, from_world, on_world};
use crate::{TcBox, TcMemory, TcPoint, TcString, TcText, TcView, TcWorld};
use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use tilecraft::morsels::{Change, Edit, NAME, Object, ObjectId, Snapshot, StoreError, Value};
use tilecraft::placed::Transform;
use tilecraft::{CellBox, WorldError, WorldView};
use tilecraft_arrays::Space;

/// What a property holds, and in which of its fields.
pub type TcValueKind = u32;
/// Nothing. Setting it takes the property away.
pub const TC_VALUE_NONE: TcValueKind = 0;
/// 0 or 1 in `integer`.
pub const TC_VALUE_BOOL: TcValueKind = 1;
/// In `integer`.
pub const TC_VALUE_INTEGER: TcValueKind = 2;
/// In `number`.
pub const TC_VALUE_FLOAT: TcValueKind = 3;
/// In `text`.
pub const TC_VALUE_TEXT: TcValueKind = 4;
/// Any bytes, in `text`. Until a blocking view has read 16 KiB or more of them from the file, they are null and have a length.
pub const TC_VALUE_BYTES: TcValueKind = 5;
/// One object, in `ids`.
pub const TC_VALUE_REFERENCE: TcValueKind = 6;
/// A set of objects, in `ids`.
pub const TC_VALUE_REFERENCES: TcValueKind = 7;
/// One object that is a part of this one, in `ids`.
pub const TC_VALUE_PART: TcValueKind = 8;
/// A set of such parts, in `ids`.
pub const TC_VALUE_PARTS: TcValueKind = 9;

/// A name and a value. In one that you give, the texts and ids are yours, and need no zero at the end.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcProperty {
    /// Its name.
    pub key: TcText,
    /// Which of the following it has.
    pub kind: TcValueKind,
    /// A whole number or a truth.
    pub integer: i64,
    /// A float.
    pub number: f64,
    /// Text or bytes.
    pub text: TcText,
    /// Objects.
    pub ids: *const u64,
    /// How many.
    pub id_count: usize,
}

impl TcProperty {
    pub(crate) fn new(keep: &mut Keep, key: &str, value: &Value) -> Self {
        let (ids, id_count) = keep.array(value.targets().map(ObjectId::to_bits).collect());
        let own = Self { key: keep.text(key), ids, id_count, ..Self::default() };
        match value {
            Value::Bool(value) => Self { kind: TC_VALUE_BOOL, integer: (*value).into(), ..own },
            Value::Integer(value) => Self { kind: TC_VALUE_INTEGER, integer: *value, ..own },
            Value::Float(value) => Self { kind: TC_VALUE_FLOAT, number: *value, ..own },
            Value::String(text) => Self { kind: TC_VALUE_TEXT, text: keep.text(text), ..own },
            Value::Buffer(buffer) => {
                let unread = TcText { length: buffer.len(), ..TcText::default() };
                Self {
                    kind: TC_VALUE_BYTES,
                    text: buffer.loaded().map_or(unread, |own| keep.bytes(own)),
                    ..own
                }
            }
            Value::Reference(_) => Self { kind: TC_VALUE_REFERENCE, ..own },
            Value::ReferenceSet(_) => Self { kind: TC_VALUE_REFERENCES, ..own },
            Value::SubObject(_) => Self { kind: TC_VALUE_PART, ..own },
            Value::SubObjectSet(_) => Self { kind: TC_VALUE_PARTS, ..own },
        }
    }

    /// # Safety
    /// Its texts and ids must be as long as it says.
    unsafe fn read(&self) -> Outcome<Setting> {
        // SAFETY: The caller promises it.
        let (key, bytes, ids) = unsafe {
            (
                foreign::items(self.key.text.cast(), self.key.length, "key")?,
                foreign::items(self.text.text.cast(), self.text.length, "text")?,
                foreign::items(self.ids, self.id_count, "ids")?,
            )
        };
        let (key, set) = (utf8(key, "key")?, || ids.iter().copied().map(ObjectId::from_bits).collect());
        let value = match (self.kind, ids) {
            (TC_VALUE_NONE, _) => return Ok((key.to_owned(), None)),
            (TC_VALUE_BOOL, _) => Value::Bool(self.integer != 0),
            (TC_VALUE_INTEGER, _) => Value::Integer(self.integer),
            (TC_VALUE_FLOAT, _) => Value::Float(self.number),
            (TC_VALUE_TEXT, _) => utf8(bytes, "text")?.to_owned().into(),
            (TC_VALUE_BYTES, _) => Value::Buffer(bytes.into()),
            (TC_VALUE_REFERENCE, &[id]) => Value::Reference(ObjectId::from_bits(id)),
            (TC_VALUE_PART, &[id]) => Value::SubObject(ObjectId::from_bits(id)),
            (TC_VALUE_REFERENCE | TC_VALUE_PART, _) => {
                return Err(Failure::invalid(format_args!("`{key}` must have one id, not {}", ids.len())));
            }
            (TC_VALUE_REFERENCES, _) => Value::ReferenceSet(set()),
            (TC_VALUE_PARTS, _) => Value::SubObjectSet(set()),
            (kind, _) => return Err(no_such("kind of value", kind)),
        };
        Ok((key.to_owned(), Some(value)))
    }
}

type Setting = (String, Option<Value>);

/// Where an object is, in your space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcTransform {
    /// Its place.
    pub position: TcPoint,
    /// A quaternion: x, y, z and w. Zeros stand for no turn.
    pub rotation: [f32; 4],
    /// Along its own axes. Zeros stand for ones.
    pub scale: [f32; 3],
}

impl TcTransform {
    fn settings(&self, space: &Space) -> Outcome<impl Iterator<Item = Setting> + use<>> {
        if !self.rotation.iter().chain(&self.scale).all(|own| own.is_finite()) {
            return Err(Failure::invalid("an object's rotation and scale must be finite"));
        }
        let plain = Transform::at(self.position.finite("an object's position")?);
        let rotation = if self.rotation == [0.0; 4] { plain.rotation } else { self.rotation.map(f64::from) };
        let scale = if self.scale == [0.0; 3] { plain.scale } else { self.scale.map(f64::from) };
        let transform = space.world_transform(Transform { rotation, scale, ..plain });
        Ok(transform.properties().map(|(key, value)| (key.to_owned(), value)))
    }
}

/// One object.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcObject {
    /// It stays the same in every save.
    pub id: u64,
    /// The name of its type.
    pub type_name: TcText,
    /// What verbs call it; empty if it has no name.
    pub name: TcText,
    /// Where it is, if `is_placed`.
    pub transform: TcTransform,
    /// Whether it has a place.
    pub is_placed: bool,
    /// In order of key, with its type's defaults. Those of its place are in cells and in the world's axes.
    pub properties: *const TcProperty,
    /// How many.
    pub property_count: usize,
}

impl TcObject {
    /// `transform` is in the caller's space.
    pub(crate) fn new(
        keep: &mut Keep,
        all: &Snapshot,
        id: ObjectId,
        object: &Object,
        transform: Option<Transform>,
    ) -> Self {
        let declared = all.object_type(object.type_name()).into_iter().flat_map(|own| own.properties());
        let defaults = declared.filter_map(|own| Some((own.name().as_str(), own.default_value()?)));
        let mut values = BTreeMap::from_iter(defaults);
        values.extend(object.properties().map(|(key, value)| (key.as_str(), value)));
        let name = if let Some(Value::String(name)) = values.get(NAME.name()) { name.as_str() } else { "" };
        let (properties, property_count) =
            keep.list(values, |keep, (key, value)| TcProperty::new(keep, key, value));
        Self {
            id: id.to_bits(),
            type_name: keep.text(object.type_name()),
            name: keep.text(name),
            transform: transform.map_or_else(TcTransform::default, |own| TcTransform {
                position: own.position.into(),
                rotation: own.rotation.map(|part| part as f32),
                scale: own.scale.map(|part| part as f32),
            }),
            is_placed: transform.is_some(),
            properties,
            property_count,
        }
    }
}

/// Some objects, in order of id.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcObjects {
    /// Each.
    pub items: *const TcObject,
    /// How many.
    pub count: usize,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

type Found = Result<Vec<(ObjectId, Object)>, WorldError>;

fn list(view: &TcView, find: impl Fn(&WorldView) -> Found) -> Outcome<TcObjects> {
    view.read(|world| {
        let (mut found, mut keep) = (find(world)?, Keep::default());
        found.sort_unstable_by_key(|own| own.0);
        for (_, value) in found.iter().filter(|_| view.may_block()).flat_map(|own| own.1.properties()) {
            if let Value::Buffer(buffer) = value {
                buffer.load()?;
            }
        }
        let (items, count) = keep.list(found, |keep, (id, object)| {
            let transform = Transform::of(&object).map(|own| view.space.transform(own));
            TcObject::new(keep, world.objects(), id, &object, transform)
        });
        Ok(TcObjects { items, count, memory: keep.into_handle() })
    })
}

/// The objects of one type and with one name. Either may be null, for any. Brushes and their parts are objects too.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_objects(
    view: *const TcView,
    type_name: TcString<'_>,
    name: TcString<'_>,
    objects: Option<&mut MaybeUninit<TcObjects>>,
) -> TcStatus {
    on_view(view, (objects, "objects"), |view| {
        let (type_name, name) = (type_name.optional("type_name")?, name.optional("name")?);
        if (type_name, name) == (None, None) && view.read(|view| Ok(view.contents().has_regions()))? {
            return Err(Failure::new(
                TC_REFUSED,
                "a world that is open by place lists its objects only by type, name or place",
            ));
        }
        list(view, |view| {
            let mut found = match (name, type_name) {
                (Some(name), _) => view.objects_named(name)?,
                (None, Some(type_name)) => view.objects_of_type(type_name)?,
                (None, None) => view.objects().objects().collect(),
            };
            found.retain(|own| type_name.is_none_or(|of| own.type_name() == of));
            Ok(found.into_iter().map(|own| (own.id(), own.data().clone())).collect())
        })
    })
}

/// The object with an id, as a list of one or none.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_object(
    view: *const TcView,
    id: u64,
    objects: Option<&mut MaybeUninit<TcObjects>>,
) -> TcStatus {
    on_view(view, (objects, "objects"), |view| {
        let id = ObjectId::from_bits(id);
        list(view, |view| Ok(Vec::from_iter(view.object(id)?.map(|own| (id, own.data().clone())))))
    })
}

/// The objects that are placed in a box, with those of placed prefabs.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_objects_in(
    view: *const TcView,
    area: Option<&TcBox>,
    objects: Option<&mut MaybeUninit<TcObjects>>,
) -> TcStatus {
    on_view(view, (objects, "objects"), |view| {
        let area = CellBox::from(*given(area, "area")?);
        list(view, |view| {
            view.contents().require(view.contents().brushes_in(area.into()))?;
            Ok(view.placed_in(area).into_iter().map(|own| (own.id, own.object)).collect())
        })
    })
}

impl Open {
    /// # Safety
    /// Each array must be as long as its count says.
    unsafe fn settings(
        &self,
        transform: Option<&TcTransform>,
        properties: *const TcProperty,
        count: usize,
    ) -> Outcome<Vec<Setting>> {
        // SAFETY: The caller promises it.
        let own = unsafe { foreign::items(properties, count, "properties")?.iter().map(|own| own.read()) };
        let place = transform.map(|own| own.settings(&self.space)).transpose()?;
        own.chain(place.into_iter().flatten().map(Ok)).collect()
    }

    /// `ids` are the objects that `steps` reads.
    fn edit_objects(
        &mut self,
        label: &str,
        ids: &[u64],
        mut steps: impl FnMut(&mut Edit<'_>) -> Result<(), StoreError>,
    ) -> Outcome {
        self.edit(label, |world| {
            ids.iter().try_for_each(|id| world.object(ObjectId::from_bits(*id)).map(drop))?;
            let mut edit = world.object_edit();
            steps(&mut edit)?;
            Ok(edit.finish().into())
        })
    }
}

fn targets(settings: &[Setting]) -> impl Iterator<Item = u64> {
    settings.iter().filter_map(|own| own.1.as_ref()).flat_map(Value::targets).map(ObjectId::to_bits)
}

/// As with the verb `object`, what a type declares must be of its kind, and any other type or property is free.
fn set(edit: &mut Edit<'_>, id: ObjectId, settings: &[Setting]) -> Result<(), StoreError> {
    settings.iter().cloned().try_for_each(|(key, new)| {
        let free =
            edit.object(id).filter(|own| own.object_type().is_none_or(|of| of.property(&key).is_none()));
        match free.map(|own| own.data().value(&key).cloned()) {
            Some(old) => edit.apply((old != new).then(|| Change::replacing(id, key.into(), old, new))),
            None => edit.set_value(id, key, new),
        }
    })
}

/// Makes an object. If `transform` is null, it has no place. The property `name` names it.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_create_object_blocking(
    world: *mut TcWorld,
    type_name: TcString<'_>,
    transform: Option<&TcTransform>,
    properties: *const TcProperty,
    count: usize,
    id: Option<&mut MaybeUninit<u64>>,
) -> TcStatus {
    from_world(world, (id, "id"), |open| {
        let (data, mut id) = (Object::new(type_name.get("type_name")?.to_owned()), 0);
        // SAFETY: The caller promises it.
        let settings = unsafe { open.settings(transform, properties, count) }?;
        open.edit_objects("object", &Vec::from_iter(targets(&settings)), |edit| {
            let object = edit.new_id()?;
            id = object.to_bits();
            edit.apply([Change::Create { object, data: data.clone() }])?;
            set(edit, object, &settings)
        })?;
        Ok(id)
    })
}

/// Changes some of an object's properties, and its place unless `transform` is null.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_set_object_blocking(
    world: *mut TcWorld,
    id: u64,
    transform: Option<&TcTransform>,
    properties: *const TcProperty,
    count: usize,
) -> TcStatus {
    on_world(world, |open| {
        // SAFETY: The caller promises it.
        let settings = unsafe { open.settings(transform, properties, count) }?;
        let ids = Vec::from_iter(targets(&settings).chain([id]));
        open.edit_objects("object", &ids, |edit| set(edit, ObjectId::from_bits(id), &settings))
    })
}

/// Deletes an object with its parts, and clears the references to them.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_delete_object_blocking(world: *mut TcWorld, id: u64) -> TcStatus {
    on_world(world, |open| {
        open.edit_objects("remove", &[id], |edit| edit.delete_and_unlink(ObjectId::from_bits(id)))
    })
}
