//! Saves the objects of a [`Store`](tilecraft_morsels::Store).
//!
//! An object is saved as what it holds, with no reference to its registered type. So types and
//! properties that a program does not know are kept, and those it has added read as their defaults.
//!
//! [`Object`], [`Snapshot`], [`Transaction`] and their parts are [`Value`]s, with buffers inline.
//! [`encode_objects`] and [`decode_objects`] can instead keep large buffers elsewhere, to be loaded
//! on demand.
//!
//! ```
//! use tilecraft_codec::{from_bytes, to_bytes};
//! use tilecraft_morsels::{Object, ObjectId, Property, Snapshot};
//!
//! let door = Object::new("door").with(Property::<bool>::new("open"), true);
//! let saved = Snapshot::new().with_objects([(ObjectId::from_bits(1), door)])?;
//! assert_eq!(from_bytes::<Snapshot>(to_bytes(&saved)?)?, saved);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::{FROZEN, ReadError, Reader, Value, WriteError, Writer};
use bytes::Bytes;
use tilecraft_morsels::{
    self as morsels, Buffer, Change, IdSet, Name, Object, ObjectId, Snapshot, Transaction,
};

/// Decides where a buffer goes. It returns the name under which it has stored the bytes, or `None`
/// to have them written inline.
pub type PutBuffer<'a> = dyn FnMut(&Buffer) -> Result<Option<String>, WriteError> + 'a;

/// Given the name and length of a buffer that was stored elsewhere, returns it, typically as
/// [`Buffer::deferred`], or `None` if it has no such buffer.
pub type GetBuffer<'a> = dyn FnMut(&str, usize) -> Option<Buffer> + 'a;

/// The data version of everything here.
const VERSION: u16 = 1;

/// No count in a file sets room aside for more objects or properties than this.
const MOST_RESERVED: usize = 512;

/// Encodes any number of objects: a whole store, one chunk's, or just one. The bytes do not depend
/// on their order.
///
/// # Errors
/// If `put` fails, or a deferred buffer cannot be loaded.
pub fn encode_objects<'a>(
    objects: impl IntoIterator<Item = (ObjectId, &'a Object)>,
    put: &mut PutBuffer<'_>,
) -> Result<Vec<u8>, WriteError> {
    let mut writer = Writer::new();
    writer.u16(VERSION);
    write_objects(&mut writer, objects, put)?;
    Ok(writer.into_vec())
}

/// Decodes what [`encode_objects`] made, ready for [`Snapshot::with_objects`].
///
/// # Errors
/// If the bytes are not such objects, or `get` lacks a buffer.
pub fn decode_objects(
    bytes: impl Into<Bytes>,
    get: &mut GetBuffer<'_>,
) -> Result<Vec<(ObjectId, Object)>, ReadError> {
    let mut reader = Reader::new(bytes);
    reader.data_version::<Snapshot>()?;
    let objects = read_objects(&mut reader, get)?;
    reader.finish().map(|()| objects)
}

/// The objects that can be made out in damaged bytes from [`encode_objects`], and how many there were if that
/// can. Nothing vouches for their values.
pub fn rescue_objects(bytes: Bytes, get: &mut GetBuffer<'_>) -> (Vec<(ObjectId, Object)>, Option<usize>) {
    let is_name = |name: &Name| (1..256).contains(&name.len()) && !name.contains(char::is_control);
    let is_sound = |object: &Object| {
        let has_zeros =
            |value: &morsels::Value| matches!(value, morsels::Value::String(text) if text.contains('\0'));
        is_name(object.type_name())
            && object.properties().all(|(name, value)| is_name(name) && !has_zeros(value))
    };
    let mut reader = Reader::new(bytes.clone());
    let count = reader.data_version::<Snapshot>().and_then(|_| reader.count()).ok();
    let (mut objects, mut start, mut is_in_step) = (Vec::new(), reader.address() as usize, count.is_some());
    // False starts cost reading too, and the bytes may consist of nothing else.
    let mut allowance = bytes.len().saturating_mul(256);
    while start < bytes.len() && allowance > 0 {
        let mut reader = Reader::new(bytes.slice(start..));
        let read = reader.value().and_then(|id| Ok((id, read_object(&mut reader, get)?)));
        allowance = allowance.saturating_sub(reader.address() as usize);
        // Any short text with a zero after it looks like an object with no properties.
        let found =
            read.ok().filter(|(_, object)| is_sound(object) && (is_in_step || object.properties().len() > 0));
        is_in_step = found.is_some();
        start += if is_in_step { reader.address() as usize } else { 1 };
        objects.extend(found);
    }
    (objects, count)
}

fn write_objects<'a>(
    writer: &mut Writer,
    objects: impl IntoIterator<Item = (ObjectId, &'a Object)>,
    put: &mut PutBuffer<'_>,
) -> Result<(), WriteError> {
    let mut objects = Vec::from_iter(objects);
    objects.sort_unstable_by_key(|(id, object)| (object.type_name(), *id));
    writer.varint(objects.len() as u64);
    objects.into_iter().try_for_each(|(id, object)| {
        writer.u64(id.to_bits());
        write_object(writer, object, put)
    })
}

fn read_objects(reader: &mut Reader, get: &mut GetBuffer<'_>) -> Result<Vec<(ObjectId, Object)>, ReadError> {
    let count = reader.count()?;
    let mut objects: Vec<(ObjectId, Object)> = Vec::with_capacity(count.min(MOST_RESERVED));
    for _ in 0..count {
        let object = (reader.value()?, read_object_like(reader, objects.last().map(|last| &last.1), get)?);
        objects.push(object);
    }
    Ok(objects)
}

/// Reads a name that is probably `likely`, which then needs no checking.
#[inline]
fn read_name(reader: &mut Reader, likely: Option<&Name>) -> Result<Name, ReadError> {
    // A short text's length is one byte.
    let is_next = |name: &&Name| match reader.rest() {
        [len @ ..0x80, text @ ..] => {
            text.get(..usize::from(*len)).is_some_and(|text| text.iter().eq(name.as_bytes()))
        }
        _ => false,
    };
    match likely.filter(is_next) {
        Some(name) => reader.slice(1 + name.len()).map(|_| name.clone()),
        None => reader.value(),
    }
}

fn write_object(writer: &mut Writer, object: &Object, put: &mut PutBuffer<'_>) -> Result<(), WriteError> {
    writer.text(object.type_name());
    writer.varint(object.properties().len() as u64);
    object.properties().try_for_each(|(name, value)| {
        writer.text(name);
        write_property(writer, value, put)
    })
}

fn read_object(reader: &mut Reader, get: &mut GetBuffer<'_>) -> Result<Object, ReadError> {
    read_object_like(reader, None, get)
}

/// Objects are sorted by type, so most have the same properties as the one `before`.
fn read_object_like(
    reader: &mut Reader,
    before: Option<&Object>,
    get: &mut GetBuffer<'_>,
) -> Result<Object, ReadError> {
    let type_name = read_name(reader, before.map(Object::type_name))?;
    let mut likely = before.map(Object::properties);
    let count = reader.count()?;
    let mut properties = Vec::with_capacity(count.min(MOST_RESERVED));
    for _ in 0..count {
        let name = read_name(reader, likely.as_mut().and_then(Iterator::next).map(|(name, _)| name))?;
        properties.push((name, read_property(reader, get)?));
    }
    Ok(Object::from_properties(type_name, properties))
}

mod tag {
    pub(super) const BOOL: u8 = 0;
    pub(super) const INTEGER: u8 = 1;
    pub(super) const FLOAT: u8 = 2;
    pub(super) const STRING: u8 = 3;
    pub(super) const BUFFER: u8 = 4;
    pub(super) const REFERENCE: u8 = 5;
    pub(super) const SUB_OBJECT: u8 = 6;
    pub(super) const REFERENCE_SET: u8 = 7;
    pub(super) const SUB_OBJECT_SET: u8 = 8;
    pub(super) const BUFFER_ELSEWHERE: u8 = 9;
}

fn write_property(
    writer: &mut Writer,
    value: &morsels::Value,
    put: &mut PutBuffer<'_>,
) -> Result<(), WriteError> {
    match value {
        morsels::Value::Bool(value) => writer.value(&(tag::BOOL, *value)),
        morsels::Value::Integer(value) => {
            writer.u8(tag::INTEGER);
            writer.signed_varint(*value);
            Ok(())
        }
        morsels::Value::Float(value) => writer.value(&(tag::FLOAT, *value)),
        morsels::Value::String(text) => writer.value(&(tag::STRING, text.clone())),
        morsels::Value::Buffer(buffer) => match put(buffer)? {
            Some(name) => writer.value(&(tag::BUFFER_ELSEWHERE, Name::from(name), buffer.len())),
            None => {
                let bytes = buffer.load().map_err(|error| WriteError::Invalid(error.to_string().into()))?;
                writer.value(&(tag::BUFFER, bytes.clone()))
            }
        },
        morsels::Value::Reference(id) => writer.value(&(tag::REFERENCE, *id)),
        morsels::Value::SubObject(id) => writer.value(&(tag::SUB_OBJECT, *id)),
        morsels::Value::ReferenceSet(set) => writer.value(&(tag::REFERENCE_SET, set.clone())),
        morsels::Value::SubObjectSet(set) => writer.value(&(tag::SUB_OBJECT_SET, set.clone())),
    }
}

fn read_property(reader: &mut Reader, get: &mut GetBuffer<'_>) -> Result<morsels::Value, ReadError> {
    Ok(match reader.u8()? {
        tag::BOOL => morsels::Value::Bool(reader.bool()?),
        tag::INTEGER => morsels::Value::Integer(reader.signed_varint()?),
        tag::FLOAT => morsels::Value::Float(reader.f64()?),
        tag::STRING => morsels::Value::String(reader.value()?),
        tag::BUFFER => morsels::Value::Buffer(reader.buffer()?.into()),
        tag::REFERENCE => morsels::Value::Reference(reader.value()?),
        tag::SUB_OBJECT => morsels::Value::SubObject(reader.value()?),
        tag::REFERENCE_SET => morsels::Value::ReferenceSet(reader.value()?),
        tag::SUB_OBJECT_SET => morsels::Value::SubObjectSet(reader.value()?),
        tag::BUFFER_ELSEWHERE => {
            let (name, len): (Name, usize) = reader.value()?;
            let missing = || reader.invalid(format!("buffer `{name}` is stored elsewhere, and not at hand"));
            morsels::Value::Buffer(get(&name, len).ok_or_else(missing)?)
        }
        other => return Err(reader.unknown_variant("a property", other)),
    })
}

impl Value for ObjectId {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.value(&self.to_bits())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        reader.u64().map(Self::from_bits)
    }
}

impl Value for Name {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.text(self);
        Ok(())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        reader.text().map(Self::from)
    }
}

impl Value for IdSet {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.varint(self.len() as u64);
        self.iter().try_for_each(|id| writer.value(&id))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        (0..reader.count()?).map(|_| reader.value()).collect()
    }
}

impl Value for morsels::Value {
    const VERSION: u16 = VERSION;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        write_property(writer, self, &mut |_| Ok(None))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        read_property(reader, &mut |_, _| None)
    }
}

impl Value for Object {
    const VERSION: u16 = VERSION;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        write_object(writer, self, &mut |_| Ok(None))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        read_object(reader, &mut |_, _| None)
    }
}

/// The objects alone. Types belong to the program, which registers them before or after loading.
impl Value for Snapshot {
    const VERSION: u16 = VERSION;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        write_objects(writer, self.objects().map(|object| (object.id(), object.data())), &mut |_| Ok(None))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let (address, objects) = (reader.address(), read_objects(reader, &mut |_, _| None)?);
        Self::new().with_objects(objects).map_err(|error| ReadError::invalid(address, error.to_string()))
    }
}

impl Value for Change {
    const VERSION: u16 = VERSION;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        match self.clone() {
            Self::Create { object, data } => writer.value(&(0u8, object, data)),
            Self::Delete { object, data } => writer.value(&(1u8, object, data)),
            Self::Set { object, property, old, new } => writer.value(&(2u8, object, property, old, new)),
        }
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        Ok(match reader.value::<(u8, ObjectId)>()? {
            (0, object) => Self::Create { object, data: reader.value()? },
            (1, object) => Self::Delete { object, data: reader.value()? },
            (2, object) => {
                Self::Set { object, property: reader.value()?, old: reader.value()?, new: reader.value()? }
            }
            (other, _) => return Err(reader.unknown_variant("a change", other)),
        })
    }
}

impl Value for Transaction {
    const VERSION: u16 = VERSION;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.data_version::<Change>();
        writer.array(self.changes(), |writer, change| change.write(writer))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        reader.value::<Vec<Change>>().map(Self::from)
    }
}
