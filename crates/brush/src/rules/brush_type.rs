//! Binds a style that is plain data to the code of its brush type.

use super::StyleRules;
use super::compile::Compiler;
use crate::{CustomBrush, CustomStyle, Pieces, StyleError, Tiles};
use serde::de::DeserializeOwned;
use std::{fmt, ops::RangeInclusive, sync::Arc};
use tilecraft_grid::KindTable;

type Make = dyn Fn(&mut Keys<'_>) -> Result<Arc<dyn CustomBrush>, StyleError> + Send + Sync;

/// The code behind the styles that have `type = "custom"` and name it as their `brush`. Cloning is cheap.
#[derive(Clone)]
pub struct BrushType {
    name: Arc<str>,
    make: Arc<Make>,
}

impl BrushType {
    /// `make` reads the keys of one style. It is called again whenever a world gains a kind, and must
    /// give the same brush each time.
    pub fn new<B: CustomBrush + 'static>(
        name: &str,
        make: impl Fn(&mut Keys<'_>) -> Result<B, StyleError> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), make: Arc::new(move |keys| Ok(Arc::new(make(keys)?))) }
    }

    /// The name by which styles find it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for BrushType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BrushType").field(&self.name).finish()
    }
}

/// The keys of one style, for its [`BrushType`] to read. A key that it never asks for is a mistake in the
/// style, so ask for all of them every time.
pub struct Keys<'a> {
    compiler: &'a Compiler<'a>,
    given: &'a toml::Table,
    asked: Vec<&'static str>,
}

impl Keys<'_> {
    /// The value of a key as any type that serde can read, or `None` if the style does not give it.
    ///
    /// # Errors
    /// If the value is not of that type.
    pub fn get<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<Option<T>, StyleError> {
        self.asked.push(key);
        let value = self.given.get(key).map(|value| value.clone().try_into());
        value.transpose().map_err(|error: toml::de::Error| self.invalid(key, error.message().trim()))
    }

    /// A whole number, if the style gives it.
    ///
    /// # Errors
    /// If the value is no number within `range`.
    pub fn number(
        &mut self,
        key: &'static str,
        range: RangeInclusive<u32>,
    ) -> Result<Option<u32>, StyleError> {
        self.get(key)?.map(|value| self.compiler.number(key, value, range)).transpose()
    }

    /// The tiles of a key that is written as [`Pieces`] are.
    ///
    /// # Errors
    /// If the style gives none, or names an unknown kind.
    pub fn tiles(&mut self, key: &'static str) -> Result<Tiles, StyleError> {
        let tiles = self.optional_tiles(key)?;
        self.compiler.require(key, !tiles.is_empty()).map(|()| tiles)
    }

    /// As [`tiles`](Self::tiles), but they are empty if the style gives none.
    ///
    /// # Errors
    /// If the style names an unknown kind.
    pub fn optional_tiles(&mut self, key: &'static str) -> Result<Tiles, StyleError> {
        let pieces: Pieces = self.get(key)?.unwrap_or_default();
        Ok(Tiles::new(key, self.compiler.variants(key, &pieces)?))
    }

    /// The table of kinds.
    pub fn kinds(&self) -> &KindTable {
        self.compiler.kinds
    }

    /// An error of your own about a key.
    pub fn invalid(&self, key: &'static str, problem: impl fmt::Display) -> StyleError {
        StyleError::Invalid { style: self.compiler.name.to_owned(), key, problem: problem.to_string() }
    }
}

impl fmt::Debug for Keys<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keys").field("style", &self.compiler.name).field("given", self.given).finish()
    }
}

impl Compiler<'_> {
    /// Of several types with one name, the last counts.
    pub(super) fn bound(&self, style: &CustomStyle, types: &[BrushType]) -> Result<StyleRules, StyleError> {
        self.require("brush", !style.brush.is_empty())?;
        let brush = match types.iter().rfind(|own| own.name() == style.brush) {
            Some(brush_type) => Ok(self.make(brush_type, &style.keys)?),
            None => Err(style.brush.clone()),
        };
        let rules = self.custom(brush, style.course, self.number("step", style.step, 1..=u32::MAX)?)?;
        Ok(StyleRules { rank: style.rank.unwrap_or(rules.rank), ..rules })
    }

    fn make(&self, brush_type: &BrushType, given: &toml::Table) -> Result<Arc<dyn CustomBrush>, StyleError> {
        let mut keys = Keys { compiler: self, given, asked: vec!["rank", "course", "step"] };
        let brush = (brush_type.make)(&mut keys)?;
        match given.keys().find(|key| !keys.asked.contains(&key.as_str())) {
            Some(key) => Err(StyleError::UnknownKey {
                style: self.name.to_owned(),
                key: key.clone(),
                known: keys.asked,
            }),
            None => Ok(brush),
        }
    }
}
