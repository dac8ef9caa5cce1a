//! The lines of OBJ and MTL files.

use super::ObjError;
use crate::models::short_name;
use std::borrow::Cow;
use tilecraft::codec::LfsPointer;

pub(super) fn text(bytes: &[u8]) -> Result<String, ObjError> {
    LfsPointer::refuse(bytes).map_err(ObjError::LfsPointer)?;
    Ok(tilecraft::decode_text(bytes)?)
}

/// A keyword and what follows it.
#[derive(Clone)]
pub(super) struct Statement<'a> {
    pub(super) line: usize,
    text: Cow<'a, str>,
}

/// Each line that is not empty, joined to the next where it ends in a backslash.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim));
    std::iter::from_fn(move || {
        let (line, first) = lines.find(|(_, text)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::Borrowed(first);
        while text.ends_with('\\') {
            text.to_mut().pop();
            text.to_mut().extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        Some(Statement { line, text })
    })
}

/// The first word of `text`, and the rest.
pub(super) fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

impl Statement<'_> {
    pub(super) fn keyword(&self) -> &str {
        split_word(&self.text).0
    }

    /// All that follows the keyword. A name may hold spaces and `#`.
    pub(super) fn rest(&self) -> &str {
        split_word(&self.text).1
    }

    /// The words that follow the keyword, up to a comment.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.rest().split('#').next().unwrap_or_default().split_whitespace()
    }

    pub(super) fn invalid(&self, problem: impl ToString) -> ObjError {
        ObjError::Invalid { line: self.line, problem: problem.to_string() }
    }

    pub(super) fn check_limit(&self, count: usize, limit: usize, what: &str) -> Result<(), ObjError> {
        if count > limit {
            Err(self.invalid(format_args!("there are more than {limit} {what}")))
        } else {
            Ok(())
        }
    }

    pub(super) fn number(&self, word: &str) -> Result<f32, ObjError> {
        match word.parse::<f32>() {
            Ok(number) if number.abs() <= 1e12 => Ok(number),
            Ok(_) => Err(self.invalid(format_args!("`{}` is not a usable number", short_name(word)))),
            Err(_) => {
                let hint =
                    if word.contains(',') { "; write a point for decimals, and no commas" } else { "" };
                Err(self.invalid(format_args!("`{}` is not a number{hint}", short_name(word))))
            }
        }
    }

    /// Its first `N` numbers, of which it must have `least`, and how many it has of those. The others are 0.
    pub(super) fn numbers<const N: usize>(&self, least: usize) -> Result<([f32; N], usize), ObjError> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for (number, word) in numbers.iter_mut().zip(self.words()) {
            (*number, count) = (self.number(word)?, count + 1);
        }
        if count < least {
            let (keyword, plural) = (self.keyword(), if least == 1 { "" } else { "s" });
            return Err(
                self.invalid(format_args!("`{keyword}` needs {least} number{plural}, and has {count}"))
            );
        }
        Ok((numbers, count))
    }
}
