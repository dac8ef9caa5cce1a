//! The picture of a pattern rule as cells, and the letters that it is drawn with.

use std::collections::BTreeMap;

pub(crate) const ANY: char = '?';
pub(crate) const EMPTY: char = '.';
pub(crate) const FILLED: char = '*';
/// How far a pattern may reach from its middle.
pub(crate) const MOST_REACH: i32 = 4;

/// The cells that ask for something, by their offset from the middle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pattern(BTreeMap<[i32; 3], char>);

/// Each item with its offset from the middle one.
fn centred<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (i32, T)> {
    let items = Vec::from_iter(items);
    (-(items.len() as i32 / 2)..).zip(items)
}

impl Pattern {
    pub(crate) fn read<'a>(layers: impl IntoIterator<Item = &'a str>) -> Self {
        let mut pattern = Self::default();
        for (y, layer) in centred(layers) {
            for (z, row) in centred(layer.split_whitespace()) {
                centred(row.chars()).for_each(|(x, letter)| pattern.set([x, y, z], letter));
            }
        }
        pattern
    }

    pub(crate) fn get(&self, cell: [i32; 3]) -> char {
        self.0.get(&cell).copied().unwrap_or(ANY)
    }

    pub(crate) fn set(&mut self, cell: [i32; 3], letter: char) {
        _ = if letter == ANY { self.0.remove(&cell) } else { self.0.insert(cell, letter) };
    }

    /// How far from the middle it asks for something, along each axis.
    pub(crate) fn reach(&self) -> [i32; 3] {
        [0, 1, 2].map(|axis| self.0.keys().map(|cell| cell[axis].abs()).max().unwrap_or(0))
    }

    /// Without the cells that lie further out.
    pub(crate) fn within(mut self, reach: [i32; 3]) -> Self {
        self.0.retain(|cell, _| (0..3).all(|axis| cell[axis].abs() <= reach[axis]));
        self
    }

    /// The value of `layers`, no larger than it must be.
    pub(crate) fn layers(&self) -> Vec<String> {
        let [across, up, deep] = self.reach().map(|reach| -reach..=reach);
        let row = |y, z| String::from_iter(across.clone().map(|x| self.get([x, y, z])));
        up.map(|y| Vec::from_iter(deep.clone().map(|z| row(y, z))).join(" ")).collect()
    }
}

/// What a cell is asked to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    Any,
    Empty,
    Filled,
    /// Tags and kinds, as a letter of the style's `key` has them.
    Words(String),
}

impl Ink {
    pub(crate) fn of(letter: char, key: &BTreeMap<char, String>) -> Self {
        match letter {
            EMPTY => Self::Empty,
            FILLED => Self::Filled,
            _ => key.get(&letter).cloned().map_or(Self::Any, Self::Words),
        }
    }

    /// A mix of words with and without `!` has no opposite that one letter could say.
    pub(crate) fn opposite(&self) -> Option<Self> {
        let Self::Words(words) = self else {
            return Some(match self {
                Self::Empty => Self::Filled,
                Self::Filled => Self::Empty,
                _ => Self::Any,
            });
        };
        let (barred, plain): (Vec<_>, Vec<_>) =
            words.split_whitespace().partition(|word| word.starts_with('!'));
        let opposite = match (&barred[..], &plain[..]) {
            ([], plain) => format!("!{}", plain.join(" !")),
            (barred, []) => barred.join(" ").replace('!', ""),
            _ => return None,
        };
        Some(Self::Words(opposite))
    }

    /// Its letter. Words that have none in `key` get a free one, their initial if that can be.
    pub(crate) fn letter(&self, key: &BTreeMap<char, String>) -> Option<char> {
        let words = match self {
            Self::Any => return Some(ANY),
            Self::Empty => return Some(EMPTY),
            Self::Filled => return Some(FILLED),
            Self::Words(words) => words,
        };
        let own = words.chars().filter(char::is_ascii_alphabetic);
        let own = own.map(|own| if words.starts_with('!') { own.to_ascii_uppercase() } else { own });
        let mut free =
            own.chain('a'..='z').chain('A'..='Z').chain('0'..='9').filter(|own| !key.contains_key(own));
        key.iter().find(|(_, own)| *own == words).map(|(letter, _)| *letter).or_else(|| free.next())
    }
}
