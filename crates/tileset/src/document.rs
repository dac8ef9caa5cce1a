//! Telling the author of a TOML file where a mistake is, and what was probably meant.

use crate::TilesetError;
use crate::text::{hint, line_of, lookalike_hint, nearest};
use toml::de::{DeTable, DeValue};

/// Something wrong with the value of a key, or with its whole table if there is no key.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) keys: Vec<String>,
    pub(crate) problem: String,
}

impl Mistake {
    pub(crate) fn at(key: &str, problem: impl ToString) -> Self {
        Self { keys: vec![key.to_owned()], problem: problem.to_string() }
    }

    pub(crate) fn whole(problem: impl ToString) -> Self {
        Self { keys: Vec::new(), problem: problem.to_string() }
    }

    /// As seen from the table that holds this one under `key`.
    pub(crate) fn under(mut self, key: &str) -> Self {
        self.keys.insert(0, key.to_owned());
        self
    }

    /// With the line of the innermost key that `text` has. In a list, a key is a place, counted from 0.
    pub(crate) fn locate(self, text: &str) -> TilesetError {
        let root = DeTable::parse(text).ok().map(|root| DeValue::Table(root.into_inner()));
        let (mut value, mut offset) = (root.as_ref(), None);
        for name in &self.keys {
            let found = match value {
                Some(DeValue::Table(table)) => {
                    table.iter().find(|(key, _)| key.get_ref() == name).map(|(key, own)| (key.span(), own))
                }
                Some(DeValue::Array(list)) => {
                    name.parse().ok().and_then(|place: usize| list.get(place)).map(|own| (own.span(), own))
                }
                _ => None,
            };
            let Some((span, inner)) = found else { break };
            (value, offset) = (Some(inner.get_ref()), Some(span.start));
        }
        TilesetError { line: offset.map(|offset| line_of(text, offset)), ..TilesetError::new(self.problem) }
    }
}

/// The parser's own complaint, with its line.
pub(crate) fn parse_error(text: &str, error: &toml::de::Error) -> TilesetError {
    let line = error.span().map(|span| line_of(text, span.start));
    let written = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
    let mut problem = explain(error.message());
    if let Some(hint) = lookalike_hint(written) {
        problem += hint;
    } else if problem.contains("escape") || problem.contains("unicode") {
        problem += "; write / between the parts of a path";
    }
    TilesetError { line, ..TilesetError::new(problem) }
}

/// Words serde's complaints for a designer. It gives the names that it expected only as text.
pub(crate) fn explain(message: &str) -> String {
    let message = message.trim();
    let unknown = [("unknown field `", "key"), ("unknown variant `", "choice")]
        .into_iter()
        .find_map(|(start, what)| Some((message.strip_prefix(start)?.rsplit_once("`, expected ")?, what)));
    let Some(((typed, expected), what)) = unknown else {
        return [
            ("expected u8", "expected a whole number from 0 to 255"),
            ("expected u32", "expected a whole number from 0 up"),
            ("expected i32", "expected a whole number"),
            ("expected f32", "expected a number"),
            ("expected f64", "expected a number"),
            ("expected a sequence", "expected a list in [ ]"),
            ("missing field", "missing key"),
        ]
        .into_iter()
        .fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    };
    format!("there is no {what} `{typed}`{}", offer(typed, expected.split('`').skip(1).step_by(2)))
}

/// The end of a message: the nearest of `names`, or else all of them if they are few.
pub(crate) fn offer<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match nearest(typed, names.iter().copied()) {
        None if (1..=32).contains(&names.len()) => format!("; the choices are: {}", names.join(", ")),
        near => hint(&near),
    }
}
