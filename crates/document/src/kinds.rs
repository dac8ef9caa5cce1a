//! A file's list of kinds, by name, and one numbering for the tiles of several files.

use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tilecraft_codec::Bytes;
use tilecraft_grid::{KindError, KindId, Tile};
use tilecraft_store::layout::StoredKind;

/// The tile that a cell's stored bytes stand for.
pub(crate) fn tile_of(value: &[u8]) -> Option<Tile> {
    Tile::from_bits(u32::from_be_bytes(value.try_into().ok()?))
}

pub(crate) fn bytes_of(tile: Tile) -> Bytes {
    Bytes::copy_from_slice(&tile.to_bits().to_be_bytes())
}

/// Kinds in the order of their numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kinds {
    pub(crate) stored: Vec<StoredKind>,
    pub(crate) names: Vec<String>,
}

impl Kinds {
    pub(crate) fn new(stored: Vec<StoredKind>) -> Self {
        Self { names: stored.iter().map(StoredKind::name).collect(), stored }
    }

    /// Those that the world defines itself. Of two with one name the first counts.
    pub(crate) fn defined(&self) -> BTreeMap<&str, &StoredKind> {
        let all: BTreeMap<_, _> = self.names.iter().map(String::as_str).zip(&self.stored).rev().collect();
        all.into_iter().filter(|(_, kind)| !matches!(kind, StoredKind::Named(_))).collect()
    }
}

/// The first file's numbering, with the names that only later files have added to it.
#[derive(Debug, Default)]
pub(crate) struct Common {
    pub(crate) names: Vec<String>,
    /// For each file, the common number of each of its own.
    numbers: Vec<Vec<KindId>>,
    /// For each file, whether those are the same.
    unchanged: Vec<bool>,
}

impl Common {
    pub(crate) fn new(files: &[&Kinds]) -> Result<Self, KindError> {
        let mut common = Self { names: files[0].names.clone(), ..Self::default() };
        let mut known: FxHashMap<&str, usize> =
            files[0].names.iter().enumerate().rev().map(|(number, name)| (name.as_str(), number)).collect();
        for file in files {
            let mut numbers = Vec::new();
            for name in &file.names {
                let number = *known.entry(name).or_insert_with(|| {
                    common.names.push(name.clone());
                    common.names.len() - 1
                });
                numbers.push(KindId::from_index(number).ok_or_else(|| KindError::Full(name.clone()))?);
            }
            common.unchanged.push(numbers.iter().enumerate().all(|(own, common)| own == common.index()));
            common.numbers.push(numbers);
        }
        Ok(common)
    }

    pub(crate) fn keeps_numbers_of(&self, file: usize) -> bool {
        self.unchanged[file]
    }

    /// A tile of one of the files with its common number; `None` if it is no tile of that file.
    pub(crate) fn translate(&self, file: usize, value: &[u8]) -> Option<Bytes> {
        let tile = tile_of(value)?;
        Some(bytes_of(tile.with_kind(*self.numbers[file].get(tile.kind().index())?)))
    }
}
