//! A style of one of the game's own brush types, as plain data.

use crate::{Course, Pieces};
use std::collections::BTreeMap;

/// A style that names a [`BrushType`](crate::BrushType), and has that type's own keys.
///
/// It holds no code, so a program that lacks the type still reads it, and can edit and save its brushes.
/// They then paint nothing, and each has a [`Fault::NoBrushType`](crate::Fault::NoBrushType).
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct CustomStyle {
    /// The name of the brush type.
    pub brush: String,
    /// With `None`, the [type's own](crate::CustomBrush::rank).
    pub rank: Option<i32>,
    /// The course of edges that choose none.
    #[serde(default)]
    pub course: Course,
    /// The least sideways length of a step in a staircase. Default 6.
    #[serde(default = "usual_step")]
    pub step: u32,
    #[serde(flatten)]
    pub(crate) keys: toml::Table,
}

fn usual_step() -> u32 {
    super::USUAL_STEP
}

impl CustomStyle {
    /// A style of the brush type with this name, with none of its keys given.
    pub fn new(brush: impl Into<String>) -> Self {
        let (course, step) = (Course::default(), usual_step());
        Self { brush: brush.into(), rank: None, course, step, keys: toml::Table::new() }
    }

    /// With one of the type's own keys.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<KeyValue>) -> Self {
        self.keys.insert(key.into(), value.into().0);
        self
    }
}

/// The value of a key in a [`CustomStyle`]: a boolean, a number, text, [`Pieces`], or a list or table of these.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyValue(toml::Value);

macro_rules! plain_values {
    ($($plain:ty),*) => {$(
        impl From<$plain> for KeyValue {
            fn from(value: $plain) -> Self {
                Self(value.into())
            }
        }
    )*};
}
plain_values!(bool, u8, i32, u32, i64, f32, f64, &str, String);

impl From<Pieces> for KeyValue {
    fn from(pieces: Pieces) -> Self {
        Self(toml::Value::try_from(pieces).expect("pieces are text and small numbers"))
    }
}

impl<T: Into<Self>> From<Vec<T>> for KeyValue {
    fn from(list: Vec<T>) -> Self {
        Self(toml::Value::Array(list.into_iter().map(|item| item.into().0).collect()))
    }
}

impl<T: Into<Self>> From<BTreeMap<String, T>> for KeyValue {
    fn from(table: BTreeMap<String, T>) -> Self {
        Self(toml::Value::Table(table.into_iter().map(|(key, item)| (key, item.into().0)).collect()))
    }
}
