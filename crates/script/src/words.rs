//! The words after a verb.

use crate::VerbError;
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_tileset::text::lookalike_hint;

pub(crate) struct Words<'a> {
    verb: &'a str,
    arguments: &'a str,
    all: &'a [&'a str],
    rest: &'a [&'a str],
}

impl<'a> Words<'a> {
    pub(crate) fn new(verb: &'a str, arguments: &'a str, rest: &'a [&'a str]) -> Self {
        Self { verb, arguments, all: rest, rest }
    }

    pub(crate) fn mistake(&self, problem: impl std::fmt::Display) -> VerbError {
        let hint = self.all.iter().find_map(|word| lookalike_hint(word)).unwrap_or_default();
        VerbError::Usage(format!("{problem}{hint} (usage: {} {})", self.verb, self.arguments))
    }

    /// The next word, which the usage calls `what`.
    pub(crate) fn word(&mut self, what: &str) -> Result<&'a str, VerbError> {
        self.rest.split_off_first().copied().ok_or_else(|| self.mistake(format_args!("{what} is missing")))
    }

    /// What the next word stands for, among some.
    pub(crate) fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T, VerbError> {
        let word = self.word(what)?;
        choices.iter().find(|(own, _)| *own == word).map(|(_, choice)| *choice).ok_or_else(|| {
            let known: Vec<_> = choices.iter().map(|(own, _)| *own).collect();
            self.mistake(format_args!("`{word}` is not one of {}", known.join(", ")))
        })
    }

    pub(crate) fn peek(&self) -> Option<&'a str> {
        self.rest.first().copied()
    }

    pub(crate) fn cell(&mut self, what: &str) -> Result<CellPos, VerbError> {
        self.word(what)?.parse::<CellPos>().map_err(|problem| self.mistake(problem))
    }

    pub(crate) fn corners(&mut self) -> Result<CellBox, VerbError> {
        Ok(CellBox::new(self.cell("A")?, self.cell("B")?))
    }

    pub(crate) fn finish(&self) -> Result<(), VerbError> {
        self.rest
            .first()
            .map_or(Ok(()), |word| Err(self.mistake(format_args!("`{word}` is one word too many"))))
    }
}
