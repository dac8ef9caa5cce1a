//! The loose instances of one cell, as they are stored.

use super::{Bend, KindId, KindTable, Loose, Tile};
use crate::Orientation;
use std::sync::Arc;

/// Ends a name, and the list. No UTF-8 and no orientation has this byte.
const END: u8 = 0xFF;
/// Added to the orientation of an instance that is bent.
const BENT: u8 = 0x80;
const NO_KIND: KindId = KindId::from_index(0).expect("there is a first id");

/// The [loose instances](Loose) of one cell, with their kinds by name, so that it means the same with any table.
///
/// ```
/// use tilecraft_grid::{Kind, KindTable, Look, Loose, LooseCell};
///
/// let mut kinds = KindTable::new();
/// let lamp = Loose::new(kinds.add(Kind::new("lamp", Look::Placeholder))?.into()).with_turn(20);
/// let mut cell = LooseCell::default();
/// cell.insert(&kinds, lamp);
/// let (read, _) = LooseCell::from_bytes(&cell.to_bytes()).unwrap();
/// assert_eq!(Vec::from_iter(read.instances(&kinds)), [lamp]);
/// # Ok::<(), tilecraft_grid::KindError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LooseCell(
    /// Sorted, each once, and each on kind 0.
    Vec<(Arc<str>, Loose)>,
);

impl LooseCell {
    /// The name of the map that holds these, in a world and in a prefab.
    pub const MAP: &str = "loose";

    /// Whether it has no instance.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name of each instance's kind.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    /// Its instances. One whose kind the table lacks has the kind `fallback`, and is left out if the table lacks
    /// that too.
    pub fn instances<'a>(&'a self, kinds: &'a KindTable) -> impl Iterator<Item = Loose> + 'a {
        self.0.iter().filter_map(|own| resolve(kinds, own))
    }

    /// Adds an instance, unless it has the very same or the table lacks its kind.
    pub fn insert(&mut self, kinds: &KindTable, loose: Loose) {
        let name = kinds.get(loose.tile().kind()).map(|kind| kind.name.as_str().into());
        self.add(name.map(|name| (name, loose.with_tile(loose.tile().with_kind(NO_KIND)))));
    }

    /// Adds all the instances of another.
    pub fn append(&mut self, other: &Self) {
        self.add(other.0.iter().cloned());
    }

    /// Takes away one of its [`instances`](Self::instances), if it has that.
    pub fn remove(&mut self, kinds: &KindTable, loose: Loose) {
        self.0.retain(|own| resolve(kinds, own) != Some(loose));
    }

    /// With each instance [turned](Loose::turned).
    #[must_use]
    pub fn turned(&self, by: Orientation) -> Self {
        let mut turned = Self::default();
        turned.add(self.0.iter().map(|(name, loose)| (name.clone(), loose.turned(by))));
        turned
    }

    fn add(&mut self, more: impl IntoIterator<Item = (Arc<str>, Loose)>) {
        self.0.extend(more);
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// For each instance: a byte each for its orientation, appearance, offset along x, y and z, turn and scale, then
    /// its kind's name in UTF-8 and the byte `FF`. Another `FF` ends the list. One that is bent has 128 added to its
    /// orientation, and its [bend](Bend::to_bytes) before the name.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, loose) in &self.0 {
            let (tile, [x, y, z]) = (loose.tile(), loose.offset().map(i8::cast_unsigned));
            bytes.extend([
                tile.orientation().index() | loose.bend().map_or(0, |_| BENT),
                tile.appearance(),
                x,
                y,
                z,
                loose.turn(),
                loose.scale(),
            ]);
            bytes.extend(loose.bend().into_iter().flat_map(Bend::to_bytes));
            bytes.extend(name.bytes().chain([END]));
        }
        bytes.push(END);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, and returns the bytes after it too; `None` if it is malformed.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<(Self, &[u8])> {
        let mut read = Vec::new();
        while *bytes.first()? != END {
            let (&[orientation, appearance, x, y, z, turn, scale], rest) = bytes.split_first_chunk()?;
            let (bend, rest) =
                rest.split_at_checked(if orientation & BENT == 0 { 0 } else { Bend::BYTES })?;
            let (name, rest) = rest.split_at(rest.iter().position(|byte| *byte == END)?);
            let tile = Tile::new(NO_KIND)
                .with_orientation(Orientation::from_index(orientation & !BENT)?)
                .with_appearance(Some(appearance).filter(|own| *own < Tile::APPEARANCES)?);
            let loose =
                bend.try_into().map_or(Loose::new(tile), |bend| Loose::bent(tile, Bend::from_bytes(bend)));
            let loose = loose.with_offset([x, y, z].map(u8::cast_signed));
            read.push((str::from_utf8(name).ok()?.into(), loose.with_turn(turn).with_scale(scale)));
            bytes = &rest[1..];
        }
        let mut cell = Self::default();
        cell.add(read);
        Some((cell, &bytes[1..]))
    }
}

fn resolve(kinds: &KindTable, (name, loose): &(Arc<str>, Loose)) -> Option<Loose> {
    let kind = kinds.find(name).or_else(|| kinds.find("fallback"))?;
    Some(loose.with_tile(loose.tile().with_kind(kind)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_that_end_early_or_are_out_of_range_are_refused() {
        let whole = [&[1, 2, 0xF0, 0, 9, 77, 64][..], b"oak", &[END, END]].concat();
        assert_eq!(LooseCell::from_bytes(&whole).unwrap().0.to_bytes(), whole);
        assert!((0..whole.len()).all(|end| LooseCell::from_bytes(&whole[..end]).is_none()));
        for (place, byte) in [(0, 48), (1, 16), (7, 0xC0)] {
            let mut bad = whole.clone();
            bad[place] = byte;
            assert_eq!(LooseCell::from_bytes(&bad), None);
        }
    }
}
