//! The text form, which `docs/text-form.md` specifies.

mod cells;
mod gather;
mod kinds;
mod objects;
mod read;
mod salvage;
mod words;
mod write;

pub(super) use cells::{tile_word, value_word};
pub(super) use objects::float_word;
#[cfg(feature = "fs")]
pub(super) use read::read;
pub(super) use read::to_reader;
pub(crate) use salvage::salvage;
pub(super) use words::quoted;
pub(super) use write::write;

const FIRST_WORD: &str = "tilecraft";
const VERSION: u32 = 1;
/// How the lines begin that git leaves around a conflict.
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// A fault in a world's text form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: line {line}: {problem}")]
#[non_exhaustive]
pub struct TextError {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub problem: String,
    /// Whether a newer version wrote the text, so that it may well be whole.
    pub is_unsupported: bool,
}

impl TextError {
    fn new(file: &str, (line, problem): Fault) -> Self {
        Self { file: file.to_owned(), line, problem, is_unsupported: false }
    }
}

/// A line's number, and what is wrong with it.
type Fault = (usize, String);

/// Whether a file that begins with these bytes is meant as the text form.
pub(super) fn begins(head: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(head);
    [FIRST_WORD, CONFLICT_MARKERS[0]].iter().any(|word| text.trim_start().starts_with(word))
}
