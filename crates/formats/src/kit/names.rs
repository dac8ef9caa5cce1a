//! The words in a model's name.

use std::collections::BTreeSet;

/// A model file's name without its folder and extensions: some kits end theirs in `.gltf.glb`.
pub fn stem(path: &str) -> &str {
    let mut name = path.rsplit('/').next().unwrap_or_default();
    while let Some((stem, extension)) = name.rsplit_once('.')
        && ["glb", "gltf", "obj"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    {
        name = stem;
    }
    name
}

/// A name for a kind that is one word in a script, and is not yet taken.
pub(super) fn unique(wish: &str, taken: &mut BTreeSet<String>) -> String {
    let plain = |c: char| if c.is_alphanumeric() || "_-.".contains(c) { c } else { '_' };
    let wish: String = if wish.is_empty() || wish == "empty" {
        format!("{wish}_")
    } else {
        wish.chars().map(plain).collect()
    };
    let mut names = std::iter::once(wish.clone()).chain((2..).map(|number| format!("{wish}.{number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or(wish)
}

/// In lower case, split at punctuation, digits and capitals.
pub(super) struct Name(Vec<String>);

impl Name {
    pub(super) fn new(text: &str) -> Self {
        let (mut words, mut before) = (Vec::<String>::new(), ' ');
        for c in text.chars() {
            let goes_on = before.is_alphanumeric()
                && before.is_numeric() == c.is_numeric()
                && !(before.is_lowercase() && c.is_uppercase());
            match words.last_mut() {
                _ if !c.is_alphanumeric() => {}
                Some(word) if goes_on => word.extend(c.to_lowercase()),
                _ => words.push(c.to_lowercase().collect()),
            }
            before = c;
        }
        Self(words)
    }

    /// Whether it has any of the words, which have spaces between them.
    pub(super) fn has(&self, words: &str) -> bool {
        self.0.iter().any(|own| is_among(own, words))
    }

    /// Whether it has no words but these.
    pub(super) fn has_only(&self, words: &str) -> bool {
        self.0.iter().all(|own| is_among(own, words))
    }

    /// Its first word that `other` lacks.
    pub(super) fn beyond(&self, other: &Self) -> Option<&str> {
        let is_word = |own: &&String| own.len() > 2 && own.chars().all(char::is_alphabetic);
        self.0.iter().filter(is_word).find(|own| !other.0.contains(own)).map(String::as_str)
    }

    /// The plainest piece of its sort has the fewest words.
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
