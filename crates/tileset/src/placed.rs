//! The properties that give an object a place of its own.

use tilecraft_morsels::{NAME, Object, ObjectType, PropertyDef, PropertyKind, Value};

const POSITION: [&str; 3] = ["x", "y", "z"];
const ROTATION: [&str; 4] = ["rotation.x", "rotation.y", "rotation.z", "rotation.w"];
const SCALE: [&str; 3] = ["scale.x", "scale.y", "scale.z"];

/// Where a placed object is, free of the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In cells.
    pub position: [f64; 3],
    /// A quaternion: x, y, z and w.
    pub rotation: [f64; 4],
    /// Along the object's own axes.
    pub scale: [f64; 3],
}

impl Transform {
    /// Unturned, at its own size.
    pub const fn at(position: [f64; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }

    /// An object's position alone, which is quicker to find than [all of it](Self::of).
    #[inline]
    pub fn position_of(object: &Object) -> Option<[f64; 3]> {
        let mut position = [None; 3];
        for (name, value) in object.properties() {
            if let (Value::Float(value), &[axis @ b'x'..=b'z']) = (value, name.as_bytes()) {
                position[usize::from(axis - b'x')] = Some(*value);
            }
        }
        Some([position[0]?, position[1]?, position[2]?])
    }

    /// What an object's properties say; `None` if it has no position.
    #[inline]
    pub fn of(object: &Object) -> Option<Self> {
        let float = |name| match object.value(name) {
            Some(Value::Float(value)) => Some(*value),
            _ => None,
        };
        let plain = Self::at(Self::position_of(object)?);
        Some(Self {
            rotation: std::array::from_fn(|i| float(ROTATION[i]).unwrap_or(plain.rotation[i])),
            scale: std::array::from_fn(|i| float(SCALE[i]).unwrap_or(plain.scale[i])),
            ..plain
        })
    }

    fn floats(self) -> impl Iterator<Item = (&'static str, f64)> {
        let names = POSITION.into_iter().chain(ROTATION).chain(SCALE);
        names.zip(self.position.into_iter().chain(self.rotation).chain(self.scale))
    }

    /// Its properties, to set on an object. A part of the rotation or scale that is at its default is unset.
    pub fn properties(self) -> impl Iterator<Item = (&'static str, Option<Value>)> {
        let defaults = Self::at([f64::NAN; 3]).floats();
        let property =
            |((name, value), (_, default))| (name, (value != default).then_some(Value::Float(value)));
        self.floats().zip(defaults).map(property)
    }

    /// `object` with this transform.
    pub fn on(self, mut object: Object) -> Object {
        self.properties().for_each(|(name, value)| object.set_value(name, value));
        object
    }
}

/// An object type that has the properties of a [`Transform`], to add your own to.
pub fn object_type(name: &str) -> ObjectType {
    Transform::at([0.0; 3]).floats().fold(ObjectType::new(name.to_owned()), |object_type, (name, default)| {
        object_type.with_property(PropertyDef::with_default(name, Value::Float(default)))
    })
}

/// The types that the editor and scripts can place in any world, unless it has others of their names: a `start`, a `marker`
/// and an `item`.
pub fn common_types() -> [ObjectType; 3] {
    let text = |name, text: &str| PropertyDef::with_default(name, text.into());
    let named = |name| object_type(name).with(NAME, "");
    let target = PropertyDef::new("target", PropertyKind::Reference);
    let item = PropertyDef::with_default("item", true.into());
    [
        named("start"),
        named("marker").with_property(text("kind", "")).with_property(target),
        named("item")
            .with_property(text("kind", "key"))
            .with_property(item)
            .with_property(text("key", "brass")),
    ]
}

/// An object that has the defaults of its type written out, for a game that does not know the type.
pub fn with_defaults(object_type: &ObjectType) -> Object {
    let mut object = Object::new(object_type.name().clone());
    object_type.properties().for_each(|own| object.set_value(own.name(), own.default_value().cloned()));
    object
}
