//! Why text, a style or an edit was refused.

use crate::{MAX_COORDINATE, Point};
use tilecraft_grid::CellPos;
use tilecraft_morsels::{ObjectId, StoreError};

/// Text that is not the position, shape or course that was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not {expected}")]
pub struct ParseError {
    text: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(text: &str, expected: &'static str) -> Self {
        Self { text: text.chars().take(60).collect(), expected }
    }
}

/// Why a style does not fit its table of kinds.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum StyleError {
    #[error("style `{style}`: `{key}` names the kind `{kind}`, which the tileset lacks")]
    UnknownKind { style: String, key: &'static str, kind: String },
    #[error("style `{style}`: `{key}` is {value}, but must be from {min} to {max}")]
    OutOfRange { style: String, key: &'static str, value: f64, min: u32, max: u32 },
    #[error("style `{style}` needs `{key}`")]
    Missing { style: String, key: &'static str },
    #[error("style `{style}` needs a kind named `fallback`, to show what cannot be built")]
    NoFallback { style: String },
    #[error("style `{style}`: `{key}`: {problem}")]
    Invalid { style: String, key: &'static str, problem: String },
    #[error("style `{style}`: there is no key `{key}`")]
    UnknownKey { style: String, key: String, known: Vec<&'static str> },
    /// A mistake in one of the tables of a list such as `along`. `index` counts from 0.
    #[error("{error} (in `{key}` number {})", index + 1)]
    InList { key: &'static str, index: usize, error: Box<StyleError> },
    /// A mistake in a table such as `top`.
    #[error("{error} (in `{key}`)")]
    InTable { key: &'static str, error: Box<StyleError> },
}

impl StyleError {
    /// The name of the style at fault.
    pub fn style(&self) -> &str {
        match self {
            Self::UnknownKind { style, .. }
            | Self::OutOfRange { style, .. }
            | Self::Missing { style, .. }
            | Self::Invalid { style, .. }
            | Self::UnknownKey { style, .. }
            | Self::NoFallback { style } => style,
            Self::InList { error, .. } | Self::InTable { error, .. } => error.style(),
        }
    }
}

/// Why an edit of a brush was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum BrushError {
    #[error("there is no brush `{0}`")]
    NoSuchBrush(String),
    #[error("a brush `{0}` exists already")]
    NameTaken(String),
    #[error("there is a {sort} named `{name}` already")]
    Namesake { sort: &'static str, name: String },
    #[error("a brush needs a name with no control characters, not {0:?}")]
    BadName(String),
    #[error("brush `{name}` is not {expected}")]
    WrongForm { name: String, expected: &'static str },
    #[error("there is no style `{style}` for {form}; the tileset has: {}", known.join(", "))]
    NoSuchStyle { style: String, form: &'static str, known: Vec<String> },
    #[error("network `{name}` has the style `{has}`, not `{given}`")]
    OtherStyle { name: String, has: String, given: String },
    #[error("a path needs two points in different columns")]
    TooFewPoints,
    #[error("{0} and the point before it share a column but not a height")]
    Vertical(Point),
    #[error("an area needs at least one column, and a polygon three corners")]
    EmptyShape,
    #[error("{0} lies more than {MAX_COORDINATE} cells from the origin, which is the limit for brushes")]
    OutOfRange(String),
    #[error("a building has from 1 to {most} storeys, not {0}", most = crate::RoomStyle::MOST_STOREYS)]
    Storeys(u32),
    #[error("a hill cannot rise {0} cells; the most is 512 either way")]
    Rise(i32),
    #[error("`{0}` is not a style for roads, rails or rivers")]
    NotAPathStyle(String),
    #[error("cannot connect {from} to {to}: {cause}")]
    NoWay { from: Point, to: Point, cause: &'static str },
    #[error("brush `{name}` cannot be traced: {cause}")]
    CannotTrace { name: String, cause: &'static str },
    #[error("network `{name}` has no node at {at}{}", nearest.map_or(String::new(), |n| format!("; the nearest is at {n}")))]
    NoNodeAt { name: String, at: Point, nearest: Option<Point> },
    #[error("network `{name}` does not pass through {at}")]
    NoEdgeAt { name: String, at: Point },
    #[error("brush `{name}` cannot be baked: {cause}")]
    CannotBake { name: String, cause: &'static str },
    #[error("brush `{name}` cannot be baked until it is mended: {fault}")]
    BakeFaulty { name: String, fault: crate::Fault },
    #[error(
        "brush `{name}` cannot be baked without changing what is seen: `{other}` would show something else at {at} and beyond; bake `{other}` first"
    )]
    BakeChanges { name: String, other: String, at: CellPos },
    #[error(
        "brush `{name}` cannot be baked or unpacked, as `{other}` is near it and needs a brush type that this program lacks"
    )]
    BakeUnseen { name: String, other: String },
    #[error(
        "brush `{0}` covers too many columns to go through; keep to a smaller region, or make it smaller"
    )]
    TooLarge(String),
    #[error("there is no prefab `{0}`")]
    NoSuchPrefab(String),
    #[error("a prefab cannot contain itself, as in `{}`", .0.join("` > `"))]
    PrefabCycle(Vec<String>),
    #[error("prefab `{name}` is still used by `{user}`")]
    PrefabInUse { name: String, user: String },
    #[error("{0}")]
    BadPrefab(String),
    #[error("prefab `{prefab}` cannot join the doorway at {at}: {cause}")]
    CannotSnap { prefab: String, at: CellPos, cause: String },
    #[error("placement `{0}` has no doorway that is free")]
    NoFreeDoorway(String),
    #[error(
        "paths, areas and placed prefabs can be turned about Y and mirrored in X or Z, but not tipped over"
    )]
    Tipped,
    #[error("nothing is pinned at {0}")]
    NoPinAt(CellPos),
    #[error("object {id} is not {expected}")]
    WrongObject { id: ObjectId, expected: &'static str },
    #[error("the tile's kind is not in the table of kinds")]
    UnknownKind,
    #[error(transparent)]
    Store(#[from] StoreError),
}
