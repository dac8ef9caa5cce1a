//! What a transaction was worked out from, so that it is refused once that has changed.

use super::State;
use crate::{ApplyError, Contents, Need};
use std::fmt;
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_morsels::{Digest, NAME, Query};

/// Something of a world that an edit has read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Premise {
    /// The base cells in a box of the map with this [name](Contents::map_names).
    Cells(String, CellBox),
    /// The base cells in a box of every map but these.
    OtherMaps(Vec<String>, CellBox),
    /// What a cell shows, and which brush or pin put it there.
    Seen(CellPos),
    /// All that a copy takes of a box.
    Copy(CellBox),
    /// The base tiles of some columns at every height, and the brushes and pins that may write in them.
    Columns(Rect),
    /// Something about the objects.
    Objects(Query),
}

impl fmt::Display for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells(map, area) => write!(f, "map `{map}` from {} to {}", area.min(), area.max()),
            Self::OtherMaps(_, area) | Self::Copy(area) => {
                write!(f, "the box from {} to {}", area.min(), area.max())
            }
            Self::Seen(cell) => write!(f, "cell {cell}"),
            Self::Columns(columns) => write!(f, "what lies from {} to {}", columns.min(), columns.max()),
            Self::Objects(query) => query.fmt(f),
        }
    }
}

/// A premise, and what was found.
#[derive(Clone, Debug)]
pub struct Fact {
    /// What was read.
    pub premise: Premise,
    /// What it was.
    pub digest: Digest,
    /// A state in which it is known to hold, so that most transactions need no second look.
    pub state: Option<State>,
}

impl Premise {
    /// The chunks that it covers. Brushes may read some more around them.
    pub fn chunks<'a>(&'a self, contents: &'a Contents) -> impl Iterator<Item = Need> {
        contents.maps_in_use().flat_map(move |(map, index)| {
            let area = match self {
                Self::Cells(name, area) => (name == index.name()).then_some(*area),
                Self::OtherMaps(known, area) => {
                    known.iter().all(|name| name != index.name()).then_some(*area)
                }
                Self::Seen(cell) => Some(CellBox::single(*cell)),
                Self::Copy(area) => Some(*area),
                Self::Columns(columns) => columns.cells().filter(|_| map.has_tiles()),
                Self::Objects(_) => None,
            };
            area.into_iter().flat_map(|area| index.keys_in(area)).map(move |key| (map, key))
        })
    }

    /// The error for when it has changed. It calls an object by the name of what it is part of.
    pub fn outdated(&self, contents: &Contents) -> ApplyError {
        let (objects, object) =
            (contents.objects(), if let Self::Objects(query) = self { query.object() } else { None });
        let root = object.and_then(|id| objects.object(objects.root_of(id)));
        let name = root.map(|root| root.get(NAME)).filter(|name| !name.is_empty());
        ApplyError::Outdated(name.map_or_else(|| self.to_string(), |name| format!("`{name}`")))
    }
}
