//! The words after a verb.

use crate::VerbError;
use std::{fmt::Display, ops::RangeInclusive, str::FromStr};
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_tileset::text::lookalike_hint;

/// The words after a verb, to be read from the first on. Each error ends with the verb's usage, and `what` is
/// how that calls the word.
#[derive(Debug)]
pub struct Words<'a> {
    verb: &'a str,
    arguments: &'a str,
    all: &'a [&'a str],
    rest: &'a [&'a str],
}

impl<'a> Words<'a> {
    pub(crate) fn new(verb: &'a str, arguments: &'a str, rest: &'a [&'a str]) -> Self {
        Self { verb, arguments, all: rest, rest }
    }

    /// An error about the words.
    pub fn mistake(&self, problem: impl Display) -> VerbError {
        let hint = self.all.iter().find_map(|word| lookalike_hint(word)).unwrap_or_default();
        VerbError::Usage(format!("{problem}{hint} (usage: {} {})", self.verb, self.arguments))
    }

    /// The next word.
    ///
    /// # Errors
    /// If there is none.
    pub fn word(&mut self, what: &str) -> Result<&'a str, VerbError> {
        self.rest.split_off_first().copied().ok_or_else(|| self.mistake(format_args!("{what} is missing")))
    }

    /// What the next word stands for, among some.
    ///
    /// # Errors
    /// If it is missing, or none of them.
    pub fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T, VerbError> {
        let word = self.word(what)?;
        choices.iter().find(|(own, _)| *own == word).map(|(_, choice)| *choice).ok_or_else(|| {
            let known: Vec<_> = choices.iter().map(|(own, _)| *own).collect();
            self.mistake(format_args!("`{word}` is not one of {}", known.join(", ")))
        })
    }

    /// The next word, which stays to be read. Use it for options.
    pub fn peek(&self) -> Option<&'a str> {
        self.rest.first().copied()
    }

    /// The next word as any type that parses, such as a brush's `Point` or `Column`.
    ///
    /// # Errors
    /// If it is missing, or does not parse.
    pub fn parse<T: FromStr<Err: Display>>(&mut self, what: &str) -> Result<T, VerbError> {
        self.word(what)?.parse().map_err(|problem| self.mistake(problem))
    }

    /// The next word as a number.
    ///
    /// # Errors
    /// If it is missing, or no such number within `range`.
    pub fn number<T: FromStr + PartialOrd + Display>(
        &mut self,
        what: &str,
        range: RangeInclusive<T>,
    ) -> Result<T, VerbError> {
        let (word, low, high) = (self.word(what)?, range.start(), range.end());
        let sort = if "0.5".parse::<T>().is_ok() { "number" } else { "whole number" };
        word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            self.mistake(format_args!("{what} must be a {sort} from {low} to {high}, not `{word}`"))
        })
    }

    /// The next word as `X,Y,Z`.
    ///
    /// # Errors
    /// If it is missing, or no cell.
    pub fn cell(&mut self, what: &str) -> Result<CellPos, VerbError> {
        self.parse(what)
    }

    /// The box between the next two cells, `A` and `B`.
    ///
    /// # Errors
    /// As for [`cell`](Self::cell).
    pub fn corners(&mut self) -> Result<CellBox, VerbError> {
        Ok(CellBox::new(self.cell("A")?, self.cell("B")?))
    }

    pub(crate) fn finish(&self) -> Result<(), VerbError> {
        self.rest
            .first()
            .map_or(Ok(()), |word| Err(self.mistake(format_args!("`{word}` is one word too many"))))
    }
}
