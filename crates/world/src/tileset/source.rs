//! A tileset as it is written in TOML.

use super::{Tileset, TilesetError};
use crate::text::line_of;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use tilecraft_brush::{Rules, Style};
use tilecraft_grid::{Collision, Cube, Face, Kind, KindTable, Look, Material, Property, Slot, Tile};
use toml::Spanned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    extends: Option<Parent>,
    #[serde(default)]
    kinds: BTreeMap<String, Spanned<KindSource>>,
    #[serde(default)]
    styles: BTreeMap<String, Spanned<Style>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Parent {
    Starter,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KindSource {
    #[serde(alias = "color")]
    colour: Option<Colour>,
    top: Option<Colour>,
    bottom: Option<Colour>,
    models: Option<Vec<String>>,
    #[serde(default)]
    tags: Vec<String>,
    slot: Option<String>,
    footprint: Option<[u8; 3]>,
    collision: Option<CollisionSource>,
    #[serde(default)]
    properties: BTreeMap<String, toml::Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum CollisionSource {
    None,
    Box,
    Ramp,
    Mesh,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Colour([u8; 4]);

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

/// Adds what `text` describes to `tileset`, or to the tileset that it says it extends.
pub(super) fn extend(mut tileset: Tileset, text: &str) -> Result<Tileset, TilesetError> {
    let at = |span: Option<Range<usize>>, problem: String| TilesetError {
        line: span.map(|span| line_of(text, span.start)),
        ..TilesetError::new(problem)
    };
    let source: Source =
        toml::from_str(text).map_err(|error| at(error.span(), error.message().to_owned()))?;
    if let Some(Parent::Starter) = source.extends {
        tileset = Tileset::starter();
    }
    for (name, kind) in source.kinds {
        let span = kind.span();
        let added = kind.into_inner().add_to(Arc::make_mut(&mut tileset.kinds), &name);
        added.map_err(|problem| at(Some(span), format!("kind `{name}`: {problem}")))?;
    }
    for (name, style) in source.styles {
        Rules::new(tileset.kinds.clone(), [(&name, style.get_ref())])
            .map_err(|error| at(Some(style.span()), error.to_string()))?;
        Arc::make_mut(&mut tileset.styles).insert(name, style.into_inner());
    }
    Ok(tileset)
}

impl KindSource {
    fn add_to(self, table: &mut KindTable, name: &str) -> Result<(), String> {
        if name.is_empty() || name.contains(char::is_control) {
            return Err("a name cannot be empty or hold tabs or line breaks".into());
        }
        let mut kind = Kind::new(name, self.look(table, name)?).with_tags(self.tags);
        if let Some(slot) = self.slot {
            let names = Slot::ALL.map(Slot::name).join(", ");
            kind.slot = Slot::from_name(&slot)
                .ok_or_else(|| format!("there is no slot `{slot}`; there are {names}"))?;
        }
        kind.footprint = self.footprint.unwrap_or(kind.footprint);
        if kind.footprint.contains(&0) {
            return Err("a footprint is at least 1 cell each way".into());
        }
        kind.collision = match self.collision {
            Some(CollisionSource::None) => Collision::None,
            Some(CollisionSource::Box) | None => Collision::Box,
            Some(CollisionSource::Ramp) => Collision::Ramp,
            Some(CollisionSource::Mesh) => Collision::Mesh,
        };
        for (key, value) in self.properties {
            let property = match value {
                toml::Value::Boolean(value) => Property::Bool(value),
                toml::Value::Integer(value) => Property::Integer(value),
                toml::Value::Float(value) => Property::Float(value),
                toml::Value::String(value) => Property::String(value),
                other => {
                    return Err(format!(
                        "property `{key}` is of type {}, not a boolean, number or string",
                        other.type_str()
                    ));
                }
            };
            kind.properties.insert(key, property);
        }
        table.set(kind).map(drop).map_err(|error| error.to_string())
    }

    fn look(&self, table: &mut KindTable, name: &str) -> Result<Look, String> {
        let mut material = |name: String, Colour(colour)| {
            table.set_material(Material::new(name, colour)).map_err(|e| e.to_string())
        };
        match (self.colour, &self.models) {
            (Some(colour), None) => {
                let mut cube = Cube::solid(material(name.to_owned(), colour)?);
                for (face, part, colour) in
                    [(Face::PosY, "top", self.top), (Face::NegY, "bottom", self.bottom)]
                {
                    if let Some(colour) = colour {
                        cube.materials[face.index()] = material(format!("{name}.{part}"), colour)?;
                    }
                }
                Ok(Look::Cube(cube))
            }
            (None, Some(models)) if self.top.is_none() && self.bottom.is_none() => {
                let fits = (1..=usize::from(Tile::APPEARANCES)).contains(&models.len());
                fits.then(|| Look::Model(models.clone()))
                    .ok_or_else(|| format!("give from 1 to {} models", Tile::APPEARANCES))
            }
            _ => Err("give either `colour`, for a cube, or `models`".into()),
        }
    }
}
