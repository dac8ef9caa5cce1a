//! The words after a verb.

use super::VerbError;
use tilecraft_grid::{CellBox, CellPos};

/// Reads a cell written as `x,y,z`.
///
/// # Errors
/// With a message that says how to write one.
pub fn parse_cell(text: &str) -> Result<CellPos, String> {
    let numbers: Option<Vec<i32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| <[i32; 3]>::try_from(numbers).ok()).map(CellPos::from).ok_or_else(|| {
        format!(
            "`{text}` is not a cell: write x,y,z with no spaces, each a whole number from {} to {}",
            i32::MIN,
            i32::MAX
        )
    })
}

pub(super) struct Words<'a> {
    verb: &'a str,
    arguments: &'a str,
    rest: &'a [String],
}

impl<'a> Words<'a> {
    pub(super) fn new(verb: &'a str, arguments: &'a str, rest: &'a [String]) -> Self {
        Self { verb, arguments, rest }
    }

    pub(super) fn mistake(&self, problem: impl std::fmt::Display) -> VerbError {
        VerbError::Usage(format!("{problem} (usage: {} {})", self.verb, self.arguments))
    }

    /// The next word, which the usage calls `what`.
    pub(super) fn word(&mut self, what: &str) -> Result<&'a str, VerbError> {
        self.rest
            .split_off_first()
            .map(String::as_str)
            .ok_or_else(|| self.mistake(format_args!("{what} is missing")))
    }

    /// What the next word stands for, among some.
    pub(super) fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T, VerbError> {
        let word = self.word(what)?;
        choices.iter().find(|(own, _)| *own == word).map(|(_, choice)| *choice).ok_or_else(|| {
            let known: Vec<_> = choices.iter().map(|(own, _)| *own).collect();
            self.mistake(format_args!("`{word}` is not one of {}", known.join(", ")))
        })
    }

    pub(super) fn peek(&self) -> Option<&'a str> {
        self.rest.first().map(String::as_str)
    }

    pub(super) fn cell(&mut self, what: &str) -> Result<CellPos, VerbError> {
        parse_cell(self.word(what)?).map_err(|problem| self.mistake(problem))
    }

    pub(super) fn corners(&mut self) -> Result<CellBox, VerbError> {
        Ok(CellBox::new(self.cell("A")?, self.cell("B")?))
    }

    pub(super) fn finish(&self) -> Result<(), VerbError> {
        self.rest
            .first()
            .map_or(Ok(()), |word| Err(self.mistake(format_args!("`{word}` is one word too many"))))
    }
}
