//! One `[styles.NAME]` table, and the brush types that its custom styles name.

use crate::document::{Mistake, explain, offer};
use crate::source::{check_name, offer_kind};
use crate::{Tileset, TilesetError};
use std::sync::Arc;
use tilecraft_brush::{BrushType, Rules, Style, StyleError};
use tilecraft_grid::KindTable;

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
pub(crate) fn read(name: &str, table: toml::Table, kinds: &Arc<KindTable>) -> Result<Style, Mistake> {
    check_name(name)?;
    let is_custom = match table.get("type") {
        Some(sort) => sort.as_str() == Some("custom"),
        None => {
            let problem = format!("style `{name}` needs a `type`: path, fill, room, detail or custom");
            return Err(Mistake::whole(problem));
        }
    };
    let parse = |key: &str, table: toml::Table| {
        let mistake = |error: toml::de::Error| {
            Mistake::at(key, format!("style `{name}`: {}", explain(error.message())))
        };
        table.try_into::<Style>().map_err(mistake)
    };
    // Every other key has a default, so reading each alone with these finds the one at fault.
    let required: &[&str] = if is_custom { &["brush", "type"] } else { &["type"] };
    for key in required.iter().copied().chain(table.keys().map(String::as_str)) {
        let mut few = table.clone();
        few.retain(|own, _| own == key || required.contains(&own));
        parse(key, few)?;
    }
    let style = parse("type", table)?;
    Rules::new(kinds.clone(), [(name, &style)]).map_err(|error| mistake(&error, kinds))?;
    Ok(style)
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
        _ => Mistake::whole(error),
    }
}
