//! The cells of a prefab, and those that a placement overrides. Each is a property named `MAP X,Y,Z`,
//! so that they merge one by one.

use crate::schema::{self, Cause};
use crate::{Pose, Rect, Rules};
use std::collections::BTreeMap;
use tilecraft_grid::{CellPos, LooseCell, Orientation, Tile};
use tilecraft_morsels::{Buffer, Name, Object, Value};

/// What a prefab has in one cell of one map.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Nothing, whatever lies beneath.
    Empty,
    /// A tile.
    Tile {
        /// The name of its kind.
        kind: Name,
        /// How it is turned.
        orientation: Orientation,
        /// Below [`Tile::APPEARANCES`].
        appearance: u8,
    },
    /// A value of a map that does not hold tiles.
    Data(Buffer),
}

impl Content {
    /// A tile is `kind@orientation#appearance`, less what is 0 unless the kind's name has such a sign.
    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Empty => "".into(),
            Self::Data(data) => data.clone().into(),
            Self::Tile { kind, orientation, appearance } => {
                let spell_out = kind.is_empty() || kind.contains(['@', '#']);
                let part = |sign, number| {
                    if number == 0 && !spell_out { String::new() } else { format!("{sign}{number}") }
                };
                format!("{kind}{}{}", part('@', orientation.index()), part('#', *appearance)).into()
            }
        }
    }

    fn from_value(value: &Value) -> Option<Self> {
        fn split(text: &str, sign: char) -> Option<(&str, u8)> {
            text.rsplit_once(sign)
                .map_or(Some((text, 0)), |(rest, number)| Some((rest, number.parse().ok()?)))
        }
        match value {
            Value::Buffer(data) => Some(Self::Data(data.clone())),
            Value::String(text) if text.is_empty() => Some(Self::Empty),
            Value::String(text) => {
                let (rest, appearance) = split(text, '#').filter(|(_, look)| *look < Tile::APPEARANCES)?;
                let (kind, turn) = split(rest, '@')?;
                Some(Self::Tile {
                    kind: kind.into(),
                    orientation: Orientation::from_index(turn)?,
                    appearance,
                })
            }
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> Option<&Name> {
        if let Self::Tile { kind, .. } = self { Some(kind) } else { None }
    }

    /// The instances, if it is a value of the map of loose instances. Data begins with its version, which is 1.
    pub(crate) fn loose(&self) -> Option<LooseCell> {
        let Self::Data(data) = self else { return None };
        Some(LooseCell::from_bytes(data.load().ok()?.strip_prefix(&[0, 1])?)?.0)
    }

    /// As a value of the map with this name.
    pub(crate) fn turned(&self, map: &str, turn: Orientation) -> Self {
        if let Some(loose) = (map == LooseCell::MAP).then(|| self.loose()).flatten() {
            return Self::Data([vec![0, 1], loose.turned(turn).to_bytes()].concat().into());
        }
        let mut turned = self.clone();
        if let Self::Tile { orientation, .. } = &mut turned {
            *orientation = orientation.then(turn);
        }
        turned
    }
}

/// The names of the kinds that a pin, a stroke, a prefab or a placement has tiles of; none for any other
/// object. A name may come more than once.
pub fn kinds_named_by(object: &Object) -> Vec<Name> {
    match (object.type_name().as_str(), object.value(schema::KIND.name())) {
        (schema::PIN | schema::STROKE, Some(Value::String(kind))) if !kind.is_empty() => vec![kind.clone()],
        (schema::PREFAB | schema::PLACEMENT, _) => {
            let cells = read_cells(object).unwrap_or_default();
            cells.kinds().cloned().chain(cells.loose_kinds()).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn cell_key(map: &str, cell: CellPos) -> Name {
    format!("{map} {}", schema::cell_name(cell)).into()
}

/// Contents by map, and then by z, x and y.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cells(BTreeMap<Name, BTreeMap<[i32; 3], Content>>);

impl Cells {
    pub(crate) fn len(&self) -> usize {
        self.0.values().map(BTreeMap::len).sum()
    }

    pub(crate) fn get(&self, map: &str, cell: CellPos) -> Option<&Content> {
        self.0.get(map)?.get(&[cell.z, cell.x, cell.y])
    }

    pub(crate) fn insert(&mut self, map: &str, cell: CellPos, content: Content) {
        self.0.entry(map.into()).or_default().insert([cell.z, cell.x, cell.y], content);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Name, CellPos, &Content)> {
        self.0.iter().flat_map(|(map, cells)| {
            cells.iter().map(move |(&[z, x, y], own)| (map, CellPos::new(x, y, z), own))
        })
    }

    pub(crate) fn maps(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Name> {
        self.iter().filter_map(|(.., content)| content.kind())
    }

    pub(crate) fn loose_kinds(&self) -> impl Iterator<Item = Name> {
        let cells = self.0.get(LooseCell::MAP).into_iter().flat_map(BTreeMap::values);
        cells.filter_map(Content::loose).flat_map(|cell| Vec::from_iter(cell.kinds().map(Name::from)))
    }

    pub(crate) fn has_footprints(&self, rules: &Rules) -> bool {
        self.kinds().filter_map(|kind| rules.kinds().find(kind)).any(|kind| rules.has_footprint(kind.into()))
    }

    /// Those of one map in some columns. It costs the rows that have any.
    pub(crate) fn within(&self, map: &str, columns: Rect) -> impl Iterator<Item = (CellPos, &Content)> {
        let (cells, min, max) =
            (self.0.get(map).filter(|_| !columns.is_empty()), columns.min(), columns.max());
        let row_from =
            move |z: i32| Some(cells?.range([z, i32::MIN, i32::MIN]..).next()?.0[0]).filter(|z| *z <= max.z);
        let rows = std::iter::successors(row_from(min.z), move |z| row_from(z.checked_add(1)?));
        rows.filter_map(move |z| Some(cells?.range([z, min.x, i32::MIN]..=[z, max.x, i32::MAX])))
            .flatten()
            .map(|(&[z, x, y], content)| (CellPos::new(x, y, z), content))
    }

    /// Writes `other` over these, in a pose; `None` if a cell lands past the ends of `i32`.
    pub(crate) fn overlay(&mut self, other: &Self, pose: Pose) -> Option<()> {
        self.overlay_where(other, pose, |_| true)
    }

    /// [`overlay`](Self::overlay), only where `allows` says yes to the cell written.
    pub(crate) fn overlay_where(
        &mut self,
        other: &Self,
        pose: Pose,
        allows: impl Fn(CellPos) -> bool,
    ) -> Option<()> {
        for (map, cells) in &other.0 {
            let (map, pose, turn) = pose.map(map);
            let own = self.0.entry(map.as_str().into()).or_default();
            for (&[z, x, y], content) in cells {
                let to = pose.cell([x, y, z])?;
                if allows(to) {
                    own.insert([to.z, to.x, to.y], content.turned(&map, turn));
                }
            }
        }
        Some(())
    }
}

/// Properties that are not named like a cell are passed over.
pub(crate) fn read_cells(object: &Object) -> Result<Cells, Cause> {
    let mut cells = Cells::default();
    for (key, value) in object.properties().filter(|(key, _)| super::ObjectKey::parse(key).is_none()) {
        if let Some((map, cell)) =
            key.rsplit_once(' ').and_then(|(map, cell)| Some((map, cell.parse::<CellPos>().ok()?)))
        {
            let content =
                Content::from_value(value).ok_or_else(|| format!("`{key}` is neither a tile nor data"))?;
            cells.insert(map, cell, content);
        }
    }
    Ok(cells)
}
