//! Text that people write.

/// The text of a file as an editor saved it: UTF-8, or UTF-16 with a byte-order mark.
///
/// # Errors
/// With the line, counted from 1, of the first bytes that are not valid text.
#[inline]
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(NotText { line: line_of(&text, at) }),
        None => Ok(text.into_owned()),
    }
}

/// A file that is not in an encoding that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not UTF-8 text; save the file as UTF-8")]
#[non_exhaustive]
pub struct NotText {
    /// Counted from 1.
    pub line: usize,
}

/// The line, counted from 1, that holds a byte.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The one of `names` that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed = typed.to_lowercase();
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name.to_owned())
}

/// The name that `typed` is one slip away from, where any other word would be a new name.
pub fn mistyped<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let is_slip = |name: &&str| {
        typed.eq_ignore_ascii_case(name) || typed.len() > 3 && strsim::osa_distance(typed, name) == 1
    };
    names.into_iter().find(is_slip).map(str::to_owned)
}

/// The end of an error message about text that has a character which word processors and web pages put in place of
/// a plain one.
pub fn lookalike_hint(text: &str) -> Option<&'static str> {
    text.chars().find_map(|c| match c {
        '“' | '”' | '‘' | '’' => Some("; write straight quotes"),
        '–' | '—' | '−' => Some("; write - in place of the long dash"),
        '\u{A0}' | '\u{202F}' => Some("; write a plain space in place of the no-break space"),
        _ => None,
    })
}

/// The end of an error message that offers a suggestion, if there is one.
pub fn hint(suggestion: &Option<String>) -> String {
    suggestion.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
