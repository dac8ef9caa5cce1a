//! The small values of a tileset file, each checked as it is read.

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;
use std::marker::PhantomData;
use tilecraft_grid::{Corners, PropertyValue};
use tilecraft_stream::asset::{AssetPath, PathError};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Colour(pub(crate) [u8; 4]);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits =
            text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
            Some((6, Ok(rgb))) => Ok(Self((rgb << 8 | 0xFF).to_be_bytes())),
            Some((8, Ok(rgba))) => Ok(Self(rgba.to_be_bytes())),
            _ => Err(format!("{text:?} is not a colour; write \"#rrggbb\" or \"#rrggbbaa\"")),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct File(pub(crate) AssetPath);

impl TryFrom<String> for File {
    type Error = PathError;

    fn try_from(text: String) -> Result<Self, PathError> {
        AssetPath::new(&text).map(Self)
    }
}

/// Quarter turns about Y, from 0 to 3.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub(crate) struct Turn(pub(crate) u8);

impl TryFrom<i64> for Turn {
    type Error = String;

    fn try_from(turn: i64) -> Result<Self, String> {
        match turn {
            -3..=3 => Ok(Self(turn.rem_euclid(4) as u8)),
            _ if turn % 90 == 0 => {
                Err(format!("a turn is counted in quarters, so for {turn} degrees write {}", turn / 90 % 4))
            }
            _ => Err(format!("a turn is counted in quarters, from 0 to 3, not {turn}")),
        }
    }
}

/// From one to four different turns.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<Turn>")]
pub(crate) struct Copies(pub(crate) Vec<u8>);

impl TryFrom<Vec<Turn>> for Copies {
    type Error = &'static str;

    fn try_from(turns: Vec<Turn>) -> Result<Self, Self::Error> {
        let different = Vec::from_iter((0..4).filter(|turn| turns.iter().any(|own| own.0 == *turn)));
        let is_usable = !turns.is_empty() && different.len() == turns.len();
        is_usable.then_some(Self(different)).ok_or("write from one to four different turns, such as [0, 1]")
    }
}

/// Three finite numbers, or one for all three.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factors(pub(crate) [f32; 3]);

/// Three finite numbers.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(crate) struct Vector(pub(crate) [f32; 3]);

impl TryFrom<Vec<f32>> for Vector {
    type Error = &'static str;

    fn try_from(numbers: Vec<f32>) -> Result<Self, Self::Error> {
        let numbers = <[f32; 3]>::try_from(numbers).ok().filter(|all| all.iter().all(|v| v.abs() <= 1e6));
        numbers.map(Self).ok_or("write three numbers from -1000000 to 1000000, as [x, y, z]")
    }
}

/// Three sides, each of at least one cell.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<u8>")]
pub(crate) struct Sides(pub(crate) [u8; 3]);

impl TryFrom<Vec<u8>> for Sides {
    type Error = &'static str;

    fn try_from(numbers: Vec<u8>) -> Result<Self, Self::Error> {
        let numbers = <[u8; 3]>::try_from(numbers).ok().filter(|all| !all.contains(&0));
        numbers.map(Self).ok_or("write three whole numbers, each at least 1, as [x, y, z]")
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<Vec<u8>>")]
pub(crate) struct CornersSource(pub(crate) Corners);

impl TryFrom<Vec<Vec<u8>>> for CornersSource {
    type Error = &'static str;

    fn try_from(points: Vec<Vec<u8>>) -> Result<Self, Self::Error> {
        let points: Option<Vec<[u8; 3]>> = points.into_iter().map(|point| point.try_into().ok()).collect();
        let corners = points.and_then(|points| Corners::new(points.try_into().ok()?));
        corners.map(Self).ok_or("write eight corners, each [x, y, z] in quarter cells from 0 to 4")
    }
}

impl<'de> Deserialize<'de> for Factors {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrThree;

        impl<'de> Visitor<'de> for OneOrThree {
            type Value = Vector;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, or three as [x, y, z]")
            }

            fn visit_f64<E: Error>(self, number: f64) -> Result<Vector, E> {
                vec![number as f32; 3].try_into().map_err(E::custom)
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Vector, E> {
                self.visit_f64(number as f64)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vector, A::Error> {
                Vector::deserialize(SeqAccessDeserializer::new(list))
            }
        }

        let Vector(factors) = deserializer.deserialize_any(OneOrThree)?;
        let usable = factors.iter().all(|factor| factor.abs() >= 1e-6);
        usable.then_some(Self(factors)).ok_or_else(|| Error::custom("a size or a scale cannot be 0"))
    }
}

/// A table, or text that stands for one. An untagged enum would hide which key is misspelt.
#[derive(Clone, Debug)]
pub(crate) struct Short<T>(pub(crate) T);

pub(crate) trait FromText: Sized {
    fn from_text(text: &str) -> Result<Self, String>;
}

impl<'de, T: FromText + Deserialize<'de>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrTable<T>(PhantomData<T>);

        impl<'de, T: FromText + Deserialize<'de>> Visitor<'de> for TextOrTable<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes, or a table in { }")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
                T::from_text(text).map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_any(TextOrTable(PhantomData)).map(Self)
    }
}

/// An image, or the part of it at `[left, top, width, height]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TextureSource {
    pub(crate) file: File,
    pub(crate) rect: Option<[u32; 4]>,
}

impl FromText for TextureSource {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(Self { file: File(AssetPath::new(text).map_err(|error| error.to_string())?), rect: None })
    }
}

/// What covers a cube's face.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "TextureSource")]
pub(crate) enum Coat {
    Colour(Colour),
    Texture(TextureSource),
}

impl From<TextureSource> for Coat {
    fn from(texture: TextureSource) -> Self {
        Self::Texture(texture)
    }
}

impl FromText for Coat {
    fn from_text(text: &str) -> Result<Self, String> {
        if text.contains('.') {
            TextureSource::from_text(text).map(Self::Texture)
        } else {
            text.to_owned().try_into().map(Self::Colour)
        }
    }
}

/// One of the game's own values.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Plain(pub(crate) PropertyValue);

impl TryFrom<toml::Value> for Plain {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        Ok(Self(match value {
            toml::Value::Boolean(value) => PropertyValue::Bool(value),
            toml::Value::Integer(value) => PropertyValue::Integer(value),
            toml::Value::Float(value) => PropertyValue::Float(value),
            toml::Value::String(value) => PropertyValue::String(value),
            other => {
                return Err(format!(
                    "a property is a boolean, a number or a string, and not of type {}",
                    other.type_str()
                ));
            }
        }))
    }
}
