//! A Tiled file as a tree. JSON is given the shape that XML has, so one reader serves both.

use super::TiledError;
use crate::import::quoted;
use std::str::FromStr;
use tilecraft::morsels::Name;

/// Of elements, or of JSON arrays and objects, inside one another.
pub(super) const MAX_DEPTH: usize = 120;
/// Of memory, for the trees of a map and its tilesets and templates, and the objects made from them.
const MAX_MEMORY: usize = 384 << 20;

pub(super) type Parsed<T> = Result<T, TiledError>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Element {
    pub(super) name: Name,
    pub(super) attributes: Vec<(Name, Name)>,
    pub(super) children: Vec<Element>,
    pub(super) text: String,
    /// Layer data that was written as `<tile>` elements or as a JSON array.
    pub(super) gids: Vec<u32>,
    /// Counted from 1, or 0 in JSON.
    pub(super) line: usize,
}

impl Element {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(super) fn set(&mut self, attribute: &str, value: impl Into<Name>) {
        self.attributes.push((attribute.into(), value.into()));
    }

    /// An attribute that is there and not empty.
    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.get_or_empty(attribute).filter(|value| !value.is_empty())
    }

    pub(super) fn get_or_empty(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == attribute).map(|(_, value)| value.as_str())
    }

    pub(super) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The same, with nothing to tell where in its file it was.
    pub(super) fn without_lines(&self) -> Self {
        let children = self.children.iter().map(Self::without_lines).collect();
        let (name, attributes, text) =
            (self.name.clone(), self.attributes.clone(), self.text.trim().to_owned());
        Self { name, attributes, children, text, ..Self::default() }
    }

    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let attributes =
            self.attributes.iter().map(|(name, value)| 2 * size_of::<Name>() + name.len() + value.len());
        size_of::<Self>()
            + self.text.len()
            + attributes.chain(self.children.iter().map(Self::bytes)).sum::<usize>()
    }

    /// Tiled has called it both.
    pub(super) fn class(&self) -> Option<&str> {
        self.get("class").or_else(|| self.get("type"))
    }

    /// Says which element it is, for there are no lines in JSON.
    pub(super) fn error(&self, problem: impl std::fmt::Display) -> TiledError {
        let which = self.get("name").or_else(|| self.get("id")).map(|name| format!(" {}", quoted(name)));
        let error = TiledError::new(format!("{}{}: {problem}", self.name, which.unwrap_or_default()));
        TiledError { line: Some(self.line).filter(|&line| line > 0), ..error }
    }

    fn parse<T>(&self, attribute: &str, what: &str, parse: impl Fn(&str) -> Option<T>) -> Parsed<Option<T>> {
        let wrong = |text| self.error(format!("`{attribute}` is {}, not {what}", quoted(text)));
        self.get(attribute).map(|text| parse(text.trim()).ok_or_else(|| wrong(text))).transpose()
    }

    pub(super) fn whole<T: FromStr>(&self, attribute: &str) -> Parsed<Option<T>> {
        self.parse(attribute, "a whole number in range", |text| {
            text.strip_suffix(".0").unwrap_or(text).parse().ok()
        })
    }

    pub(super) fn required<T: FromStr>(&self, attribute: &str) -> Parsed<T> {
        self.whole(attribute)?.ok_or_else(|| self.error(format!("it has no `{attribute}`")))
    }

    pub(super) fn number(&self, attribute: &str) -> Parsed<Option<f64>> {
        self.parse(attribute, "a number", finite)
    }

    pub(super) fn flag(&self, attribute: &str) -> Parsed<Option<bool>> {
        self.parse(attribute, "true or false", flag)
    }
}

/// A number that stays finite through any sum or product of a few.
pub(super) fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.abs() < 1e50)
}

pub(super) fn flag(text: &str) -> Option<bool> {
    let is = |digit, word| text == digit || text.eq_ignore_ascii_case(word);
    (is("1", "true") || is("0", "false")).then(|| is("1", "true"))
}

/// Counts memory, so that a file of many small things is refused before they fill it.
#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn spent(&self) -> usize {
        self.0
    }

    pub(super) fn refund(&mut self, bytes: usize) {
        self.0 -= bytes;
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Parsed<()> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 > MAX_MEMORY {
            return Err(TiledError::new(format!("the map takes more than {} MiB to read", MAX_MEMORY >> 20)));
        }
        Ok(())
    }
}
