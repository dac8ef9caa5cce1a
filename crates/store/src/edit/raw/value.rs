//! One cell's value, as any world understands it.

use crate::CellError;
use crate::layout::StoredKind;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use tilecraft_codec::{Bytes, ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{KindId, KindTable, LooseCell, Orientation, Tile};

/// What a cell of any map holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RawValue {
    /// A tile.
    Tile(NamedTile),
    /// Any other value, as [`Value::write`] wrote it.
    Encoded {
        /// Its type's data version.
        version: u16,
        /// The value, without the version.
        bytes: Bytes,
    },
}

impl RawValue {
    /// Encodes a value of a map of your own.
    ///
    /// # Errors
    /// If the value refuses to be written.
    pub fn encode<T: Value>(value: &T) -> Result<Self, WriteError> {
        let mut writer = Writer::new();
        value.write(&mut writer)?;
        Ok(Self::Encoded { version: T::VERSION, bytes: writer.into_vec().into() })
    }

    /// Undoes [`encode`](Self::encode), migrating an older data version.
    ///
    /// # Errors
    /// If it is a tile, or not a `T`.
    pub fn decode<T: Value>(&self) -> Result<T, ReadError> {
        let Self::Encoded { version, bytes } = self else {
            return Err(ReadError::invalid(0, "it is a tile, and the map holds other values"));
        };
        let mut reader = Reader::new(bytes.clone());
        if *version != T::VERSION && !(1..T::VERSION).contains(version) {
            return Err(reader.unknown_version::<T>(*version));
        }
        let value = T::read(&mut reader, *version)?;
        reader.finish().map(|()| value)
    }

    /// A tile turned further by `turn`. Any other value stays as it is.
    #[must_use]
    pub fn turned(&self, turn: Orientation) -> Self {
        match self {
            Self::Tile(tile) => Self::Tile(NamedTile { pose: tile.pose.turned(turn), ..tile.clone() }),
            other => other.clone(),
        }
    }

    /// [`turned`](Self::turned) for a value of the map with this name, so that loose instances turn as well.
    #[must_use]
    pub fn turned_in(&self, map: &str, turn: Orientation) -> Self {
        let loose = (map == LooseCell::MAP).then(|| self.decode::<LooseCell>().ok()).flatten();
        loose.and_then(|loose| Self::encode(&loose.turned(turn)).ok()).unwrap_or_else(|| self.turned(turn))
    }
}

/// As a prefab holds it. Data is its version, in two bytes, and then the value.
impl From<&RawValue> for tilecraft_brush::Content {
    fn from(value: &RawValue) -> Self {
        match value {
            RawValue::Tile(tile) => Self::Tile {
                kind: tile.kind().into(),
                orientation: tile.orientation(),
                appearance: tile.appearance(),
            },
            RawValue::Encoded { version, bytes } => {
                Self::Data([&version.to_be_bytes()[..], bytes].concat().into())
            }
        }
    }
}

impl From<NamedTile> for RawValue {
    fn from(tile: NamedTile) -> Self {
        Self::Tile(tile)
    }
}

/// A tile that knows its kind by name.
///
/// A kind that belongs to a world and not to its tileset also brings its look along. A world that lacks
/// the name adopts that look, or else shows a placeholder.
#[derive(Clone, Debug)]
pub struct NamedTile {
    name: Arc<str>,
    pub(super) kind: Arc<StoredKind>,
    /// Its orientation and appearance, on kind 0.
    pub(super) pose: Tile,
}

const NO_KIND: KindId = KindId::from_index(0).expect("there is a first id");

impl NamedTile {
    /// `None` unless `appearance` is below [`Tile::APPEARANCES`].
    pub fn new(kind: &str, orientation: Orientation, appearance: u8) -> Option<Self> {
        (appearance < Tile::APPEARANCES).then(|| {
            let pose = Tile::new(NO_KIND).with_orientation(orientation).with_appearance(appearance);
            Self::from_parts(StoredKind::Named(kind.to_owned()), pose)
        })
    }

    pub(super) fn from_parts(kind: StoredKind, pose: Tile) -> Self {
        Self { name: kind.name().into(), kind: Arc::new(kind), pose: pose.with_kind(NO_KIND) }
    }

    /// Names a tile of `kinds`, whose first `from_tileset` kinds need no look.
    ///
    /// # Errors
    /// If `kinds` lacks its kind.
    pub fn of(tile: Tile, kinds: &KindTable, from_tileset: usize) -> Result<Self, CellError> {
        let name = &kinds.get(tile.kind()).ok_or(CellError::ForeignKind(tile.kind()))?.name;
        let kind = if tile.kind().index() < from_tileset {
            StoredKind::Named(name.clone())
        } else {
            StoredKind::with_look(kinds, tile.kind())
        };
        Ok(Self::from_parts(kind, tile))
    }

    /// The tile in `kinds`, which gains its kind if need be.
    pub(super) fn adopt(&self, kinds: &mut Arc<KindTable>) -> Result<Tile, CellError> {
        let kind = kinds.find(&self.name).map_or_else(|| self.kind.define(Arc::make_mut(kinds)), Ok)?;
        Ok(self.pose.with_kind(kind))
    }

    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.name
    }

    /// How it is turned.
    pub fn orientation(&self) -> Orientation {
        self.pose.orientation()
    }

    /// Which of its kind's appearances it shows.
    pub fn appearance(&self) -> u8 {
        self.pose.appearance()
    }
}

impl PartialEq for NamedTile {
    fn eq(&self, other: &Self) -> bool {
        self.pose == other.pose && self.name == other.name
    }
}

impl Eq for NamedTile {}

impl Hash for NamedTile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, self.pose).hash(state);
    }
}
