//! The words of a line: names, quoted text, numbers and bytes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::borrow::Cow;
use std::fmt::Write;
use std::str::FromStr;

/// What is wrong with a line.
pub(super) type Problem = String;

/// What stands for empty cells, and so is no name.
pub(super) const GAP: &str = ".";

fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | '+' | ':' | '/' | ',')
}

pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            // An editor might break the line at these, drop them, or reorder what they surround.
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => out.extend(c.escape_unicode()),
            c if c.is_control() => out.extend(c.escape_unicode()),
            c => out.push(c),
        }
    }
    out + "\""
}

/// A name, in quotes only if it needs them.
pub(super) fn name(name: &str) -> Cow<'_, str> {
    if !name.is_empty() && name != GAP && name.chars().all(is_bare) {
        name.into()
    } else {
        quoted(name).into()
    }
}

pub(super) fn bytes(bytes: &[u8]) -> String {
    format!("<{}>", STANDARD.encode(bytes))
}

pub(super) fn hex(bytes: &[u8]) -> String {
    let mut out = String::from("0x");
    bytes.iter().for_each(|byte| write!(out, "{byte:02x}").expect("a string takes anything"));
    out
}

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub(super) fn new(line: &'a str) -> Self {
        Self(line.trim())
    }

    pub(super) fn rest(self) -> &'a str {
        self.0
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(len);
        self.0 = rest.trim_start();
        taken
    }

    /// Says what should have come here.
    pub(super) fn expected(self, what: &str) -> Problem {
        match self.0.split_whitespace().next() {
            Some(word) => format!("expected {what}, found `{}`", word.chars().take(40).collect::<String>()),
            None => format!("expected {what}, but the line ends"),
        }
    }

    pub(super) fn eat(&mut self, sign: char) -> bool {
        self.0.starts_with(sign) && !self.take(sign.len_utf8()).is_empty()
    }

    pub(super) fn expect(&mut self, sign: char) -> Result<(), Problem> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub(super) fn finish(self) -> Result<(), Problem> {
        if self.0.is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// The next word if it has no quotes, or else nothing.
    pub(super) fn bare(&mut self) -> &'a str {
        self.take(self.0.find(|c| !is_bare(c)).unwrap_or(self.0.len()))
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.bare() == keyword;
        *self = if found { ahead } else { *self };
        found
    }

    /// What `parse` makes of the next word.
    pub(super) fn word<T>(
        &mut self,
        what: &str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Problem> {
        let before = *self;
        parse(self.bare()).ok_or_else(|| before.expected(what))
    }

    pub(super) fn number<T: FromStr>(&mut self, what: &str) -> Result<T, Problem> {
        self.word(what, |word| word.parse().ok())
    }

    /// Three numbers with `separator` between them.
    pub(super) fn triple<T: FromStr>(&mut self, what: &str, separator: char) -> Result<[T; 3], Problem> {
        self.word(what, |word| {
            word.split(separator)
                .map(|number| number.parse().ok())
                .collect::<Option<Vec<T>>>()?
                .try_into()
                .ok()
        })
    }

    pub(super) fn name(&mut self, what: &str) -> Result<Cow<'a, str>, Problem> {
        match self.quoted()? {
            Some(text) => Ok(text.into()),
            None => self.word(what, |word| (!word.is_empty()).then_some(word.into())),
        }
    }

    /// Text in quotes, if that comes next.
    pub(super) fn quoted(&mut self) -> Result<Option<String>, Problem> {
        let Some(inside) = self.0.strip_prefix('"') else { return Ok(None) };
        let (mut text, mut chars) = (String::new(), inside.chars());
        loop {
            text.push(match chars.next().ok_or("a quote is never closed")? {
                '"' => break,
                '\\' => {
                    escaped(&mut chars).ok_or(r#"a `\` in quotes must begin one of \\ \" \n \r \t \u{…}"#)?
                }
                c => c,
            });
        }
        self.0 = chars.as_str().trim_start();
        Ok(Some(text))
    }

    /// Base64 in angle brackets.
    pub(super) fn bytes(&mut self) -> Result<Vec<u8>, Problem> {
        self.expect('<')?;
        let encoded = self.take(self.0.find('>').ok_or("a `<` is never closed")?);
        self.expect('>')?;
        STANDARD.decode(encoded).map_err(|error| format!("the bytes are not Base64: {error}"))
    }

    pub(super) fn hex(&mut self, what: &str) -> Result<Vec<u8>, Problem> {
        self.word(what, |word| {
            let (pairs, []) = word.strip_prefix("0x")?.as_bytes().as_chunks() else { return None };
            let digit = |byte: u8| char::from(byte).to_digit(16);
            pairs.iter().map(|&[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8)).collect()
        })
    }
}

fn escaped(chars: &mut std::str::Chars<'_>) -> Option<char> {
    Some(match chars.next()? {
        c @ ('"' | '\\') => c,
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
        }
        _ => return None,
    })
}
