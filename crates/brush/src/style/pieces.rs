//! The kinds that may fill one role of a style.

/// One kind in a role, and how to turn it so that it faces as the role expects.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Piece {
    /// The kind's name.
    pub kind: String,
    /// Quarter turns about Y, each of which takes +Z to +X.
    pub turn: u8,
    /// Its share among the variants of the role.
    pub weight: u32,
    /// The appearance to use; with `None`, any of the kind's.
    pub appearance: Option<u8>,
}

impl Piece {
    /// The kind unturned, with weight 1.
    pub fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), turn: 0, weight: 1, appearance: None }
    }
}

/// The weighted variants of one role; none if the style lacks it.
///
/// In TOML it is a name, a table such as `{ kind = "bend", turn = 1, weight = 3 }`, or a list of either.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pieces(pub Vec<Piece>);

impl Pieces {
    /// No variants.
    pub const NONE: Self = Self(Vec::new());
}

impl From<&str> for Pieces {
    fn from(kind: &str) -> Self {
        Self(vec![Piece::new(kind)])
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Pieces {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] if *only == Piece::new(&only.kind) => serializer.serialize_str(&only.kind),
            all => serializer.collect_seq(all),
        }
    }
}

#[cfg(feature = "serde")]
mod read {
    use super::{Piece, Pieces};
    use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
    use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
    use std::fmt;

    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Table {
        #[serde(alias = "prefab")]
        kind: String,
        #[serde(default)]
        turn: u8,
        weight: Option<u32>,
        appearance: Option<u8>,
    }

    /// Written out because an untagged enum would hide which key of a table is misspelt.
    struct AnyForm;

    impl<'de> Visitor<'de> for AnyForm {
        type Value = Pieces;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("the name of a kind, a table with `kind`, or a list of these")
        }

        fn visit_str<E: Error>(self, kind: &str) -> Result<Pieces, E> {
            Ok(kind.into())
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Pieces, A::Error> {
            let Table { kind, turn, weight, appearance } =
                Table::deserialize(MapAccessDeserializer::new(map))?;
            Ok(Pieces(vec![Piece { kind, turn, weight: weight.unwrap_or(1), appearance }]))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Pieces, A::Error> {
            let list = Vec::<Pieces>::deserialize(SeqAccessDeserializer::new(list))?;
            Ok(Pieces(list.into_iter().flat_map(|pieces| pieces.0).collect()))
        }
    }

    impl<'de> Deserialize<'de> for Pieces {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(AnyForm)
        }
    }
}
