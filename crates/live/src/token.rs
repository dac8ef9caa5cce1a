//! The secret that lets a client in.

use crate::LiveError;
use std::fmt;
use subtle::ConstantTimeEq;

/// The secret that every client must show. Whoever has it can read and edit the whole world.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// The most characters that a token may have.
    pub const MAX_LEN: usize = 256;

    /// # Errors
    /// Unless it has 1 to 256 characters, each a letter, a digit or one of `-._~`, which a URL can carry.
    pub fn new(text: &str) -> Result<Self, LiveError> {
        let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        if text.is_empty() || text.len() > Self::MAX_LEN || !text.bytes().all(fits) {
            let problem = "a token has 1 to 256 characters, each a letter, a digit or one of `-._~`";
            return Err(LiveError::Unusable(problem.into()));
        }
        Ok(Self(text.to_owned()))
    }

    /// The secret itself.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Takes as long wherever the two differ.
    pub(crate) fn matches(&self, shown: &str) -> bool {
        self.0.as_bytes().ct_eq(shown.as_bytes()).into()
    }
}

/// Keeps the secret out of logs.
impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
