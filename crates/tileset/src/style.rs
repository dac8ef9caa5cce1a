//! One `[styles.NAME]` table, and the brush types that its custom styles name.

use crate::document::{Mistake, explain, offer};
use crate::source::{check_name, offer_kind};
use crate::{Tileset, TilesetError};
use std::sync::Arc;
use tilecraft_brush::{BrushType, CurveStyle, Rules, Style, StyleError};
use tilecraft_grid::{Collision, Kind, KindTable, Look};
use toml::Value;

impl Tileset {
    /// With the code for the styles that have `type = "custom"` and name this type as their `brush`. It
    /// replaces a type of the same name. The text stays as it is.
    ///
    /// # Errors
    /// For the first mistake in the keys of such a style.
    pub fn with_brush_type(self, brush_type: BrushType) -> Result<Self, TilesetError> {
        let mut types = Vec::clone(&self.brush_types);
        types.retain(|own| own.name() != brush_type.name());
        types.push(brush_type);
        let tileset = Self { brush_types: Arc::new(types), ..self };
        tileset.rules(&tileset.kinds)?;
        Ok(tileset)
    }

    /// With those brush types of `other` that it lacks, as when a tileset's file is read again.
    ///
    /// # Errors
    /// As for [`with_brush_type`](Self::with_brush_type).
    pub fn with_brush_types_of(self, other: &Self) -> Result<Self, TilesetError> {
        let own = self.brush_types.clone();
        let is_lacking = |theirs: &&BrushType| own.iter().all(|own| own.name() != theirs.name());
        other.brush_types.iter().filter(is_lacking).cloned().try_fold(self, Self::with_brush_type)
    }

    /// Its styles, ready to paint with. `kinds` must begin with its own.
    ///
    /// # Errors
    /// If a style does not suit those kinds, or its brush type.
    pub fn rules(&self, kinds: &Arc<KindTable>) -> Result<Rules, TilesetError> {
        Rules::with_brush_types(kinds.clone(), self.styles(), &self.brush_types).map_err(|error| {
            let error = mistake(&error, kinds).under(error.style()).under("styles").locate(&self.text);
            #[cfg(feature = "fs")]
            if let Some(file) = &self.file {
                return error.in_file(file.display());
            }
            error
        })
    }
}

/// The keys of a custom style's own are checked once its brush type is known.
pub(crate) fn read(name: &str, table: toml::Table, kinds: &mut Arc<KindTable>) -> Result<Style, Mistake> {
    check_name(name)?;
    if !table.contains_key("type") {
        let problem = format!(
            "style `{name}` needs a `type`: path, curve, fill, hill, room, detail, corners, patterns or custom"
        );
        return Err(Mistake::whole(problem));
    }
    let table = Value::Table(table);
    let style = table.clone().try_into::<Style>().map_err(|error| {
        let refuse = |value: Value| value.try_into::<Style>().err();
        let (keys, error) = narrow(&table, &refuse).unwrap_or((Vec::new(), error));
        Mistake { keys, problem: format!("style `{name}`: {}", explain(error.message())) }
    })?;
    if let Style::Curve(curve) = &style {
        add_cell_kind(name, curve, kinds)?;
    }
    Rules::new(kinds.clone(), [(name, &style)]).map_err(|error| mistake(&error, kinds))?;
    Ok(style)
}

/// Adds the kind with which a curve claims its cells, unless there is one. It has the tags of the straight piece.
fn add_cell_kind(style: &str, curve: &CurveStyle, kinds: &mut Arc<KindTable>) -> Result<(), Mistake> {
    let name = CurveStyle::cell_kind(style);
    if kinds.find(&name).is_some() {
        return Ok(());
    }
    let straight = curve.straight.0.first().and_then(|piece| kinds.find(&piece.kind));
    let mut tags = straight.map(|id| kinds[id].tags.clone()).unwrap_or_default();
    if curve.depth > 0.0 && !tags.iter().any(|tag| tag == "water") {
        tags.push("water".into());
    } else if tags.is_empty() {
        tags.push("road".into());
    }
    let kind = Kind::new(name, Look::Model(Vec::new())).with_tags(tags).with_collision(Collision::None);
    Arc::make_mut(kinds).add(kind).map(drop).map_err(Mistake::whole)
}

/// Checks that the `joins` of a style name path styles.
pub(crate) fn check_joins(name: &str, tileset: &Tileset) -> Result<(), Mistake> {
    let Some(Style::Path(path)) = tileset.styles.get(name) else { return Ok(()) };
    let paths =
        || tileset.styles.iter().filter(|own| matches!(own.1, Style::Path(_))).map(|own| own.0.as_str());
    let Some(other) = path.joins.keys().find(|other| paths().all(|known| known != *other)) else {
        return Ok(());
    };
    let problem =
        format!("style `{name}`: `joins`: there is no path style `{other}`{}", offer(other, paths()));
    Err(Mistake::at(other, problem).under("joins"))
}

type Refusal = toml::de::Error;

/// The keys that lead to the part of `value` that `refuse` finds fault with, and that fault. Serde does not say,
/// but all keys apart from a few have defaults, so reading each alone with those few finds it.
fn narrow(value: &Value, refuse: &dyn Fn(Value) -> Option<Refusal>) -> Option<(Vec<String>, Refusal)> {
    const REQUIRED: [&str; 4] = ["brush", "type", "kind", "prefab"];
    let blame = |key: String, part: &Value, alone: &dyn Fn(Value) -> Value| {
        let error = refuse(alone(part.clone()))?;
        let (mut keys, error) = narrow(part, &|part| refuse(alone(part))).unwrap_or((Vec::new(), error));
        keys.insert(0, key);
        Some((keys, error))
    };
    match value {
        Value::Array(list) if list.iter().any(Value::is_table) => (list.iter().enumerate())
            .find_map(|(place, own)| blame(place.to_string(), own, &|own| Value::Array(vec![own]))),
        Value::Table(table) => {
            let is_custom = table.get("type").and_then(Value::as_str) == Some("custom");
            let mut few = table.clone();
            few.retain(|key, _| REQUIRED.contains(&key) && (is_custom || key != "brush"));
            let alone = |key: &str, part| {
                Value::Table(few.clone().into_iter().chain([(key.to_owned(), part)]).collect())
            };
            let mut keys = REQUIRED
                .into_iter()
                .filter(|key| few.contains_key(*key))
                .chain(table.keys().map(String::as_str));
            keys.find_map(|key| blame(key.to_owned(), &table[key], &|part| alone(key, part)))
        }
        _ => None,
    }
}

fn mistake(error: &StyleError, kinds: &KindTable) -> Mistake {
    match error {
        StyleError::UnknownKind { key, kind, .. } => {
            Mistake::at(key, format!("{error}{}", offer_kind(kind, kinds)))
        }
        StyleError::UnknownKey { key, known, .. } => {
            Mistake::at(key, format!("{error}{}", offer(key, known.iter().copied())))
        }
        StyleError::Invalid { style, key, problem } => {
            Mistake::at(key, format!("style `{style}`: `{key}`: {}", explain(problem)))
        }
        StyleError::OutOfRange { key, .. } => Mistake::at(key, error),
        StyleError::InTable { key, error } => mistake(error, kinds).under(key),
        StyleError::InList { key, index, error } => {
            mistake(error, kinds).under(&index.to_string()).under(key)
        }
        _ => Mistake::whole(error),
    }
}
