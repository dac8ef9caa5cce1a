//! What differs between two worlds, in words.

mod objects;

use super::boxes::{Patch, Patches};
use super::chunks::{Cell, Content, Dense, Stored, Versions, map_names};
use super::extras::Extra;
use super::{Document, labels};
use crate::DocumentError;
use std::collections::BTreeSet;
use std::fmt;
use tilecraft_grid::CellBox;
use tilecraft_morsels::ObjectId;

/// A change that lies in more boxes than this is told once, with the box around them.
const MOST_BOXES: usize = 8;

/// One thing that differs between two worlds. It displays as a line for a designer to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    place: String,
    change: String,
    cells: Option<CellBox>,
    object: Option<ObjectId>,
}

impl Difference {
    fn new(place: impl ToString, change: impl Into<String>) -> Self {
        Self { place: place.to_string(), change: change.into(), cells: None, object: None }
    }

    /// The box around the cells that differ, if it is about cells.
    pub fn cells(&self) -> Option<CellBox> {
        self.cells
    }

    /// The object that differs, if it is about one.
    pub fn object(&self) -> Option<ObjectId> {
        self.object
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.change)
    }
}

/// What changed from `old` to `new`: settings, kinds, objects, base cells and other data, in that order.
/// Chunks that are equal are not decoded.
///
/// # Errors
/// If a part of either world that it needs is damaged.
pub fn diff(old: &Document, new: &Document) -> Result<Vec<Difference>, DocumentError> {
    let _span = tracing::debug_span!("diff").entered();
    let mut found = Vec::new();
    for ((setting, old), (_, new)) in
        labels::settings(&old.settings).iter().zip(labels::settings(&new.settings))
    {
        found.extend((*old != new).then(|| Difference::new(setting, format!("changed from {old} to {new}"))));
    }
    let kinds = [old, new].map(|document| document.kinds.defined());
    for name in kinds.iter().flat_map(|kinds| kinds.keys()).collect::<BTreeSet<_>>() {
        let change = fate(kinds[0].get(name), kinds[1].get(name));
        found.extend(change.map(|change| Difference::new(format!("kind `{name}`"), change)));
    }
    objects::compare(&old.objects, &new.objects, &mut found);
    let old = old.in_chunks_of(new.settings.chunk_size)?;
    let worlds = Versions::new([&old, new])?;
    for map in map_names(&worlds.documents) {
        compare_map(&worlds, map, &mut found)?;
    }
    for extra in Extra::all(&worlds.documents)?.into_iter().filter(|extra| !extra.is_bookkeeping()) {
        found.extend(fate(extra.read(&old)?, extra.read(new)?).map(|change| Difference::new(extra, change)));
    }
    Ok(found)
}

/// What became of something that can only be compared whole.
pub(super) fn fate<T: PartialEq>(old: Option<T>, new: Option<T>) -> Option<&'static str> {
    match (old, new) {
        (old, new) if old == new => None,
        (None, _) => Some("added"),
        (_, None) => Some("removed"),
        _ => Some("changed"),
    }
}

fn compare_map(
    worlds: &Versions<'_, 2>,
    map: &str,
    found: &mut Vec<Difference>,
) -> Result<(), DocumentError> {
    let size = worlds.documents[0].settings.chunk_size;
    let compare = |stored: &Stored<'_, 2>| {
        if stored.look_alike(0, 1) {
            return Ok((None, None));
        }
        let contents = [stored.content(0)?, stored.content(1)?];
        let [old, new] = contents
            .each_ref()
            .map(|content| if let Content::Opaque(bytes) = content { Some(bytes) } else { None });
        let place = labels::chunk(map, stored.key, size);
        let opaque = fate(old, new).map(|change| Difference::new(place, format!("data {change}")));
        let differ = |[old, new]: [u32; 2]| (old != new).then_some([old, new]);
        Ok((opaque, Dense::new(&contents).map(|dense| Patches::in_chunk(&dense, (size, stored.key), differ))))
    };
    let mut patches = Patches::default();
    worlds.each_chunk(map, compare, |(opaque, own)| {
        found.extend(opaque);
        own.into_iter().for_each(|own| patches.add(own));
    })?;
    for (values, patches) in patches.finish(MOST_BOXES) {
        let [old, new] = values.map(|value| value.map(|value: Cell| labels::cell(worlds.word(map, &value))));
        let change = match (old, new) {
            (Some(old), Some(new)) => format!("{old} became {new}"),
            (None, Some(new)) => format!("added {new}"),
            (old, None) => format!("removed {}", old.unwrap_or_default()),
        };
        for Patch { area: around, cells } in patches {
            let change = match cells {
                1 => change.clone(),
                all if all == around.volume() => format!("{change} ({all} cells)"),
                some => format!("{change} (in {some} of these cells)"),
            };
            found.push(Difference {
                cells: Some(around),
                ..Difference::new(labels::cells(map, around), change)
            });
        }
    }
    Ok(())
}
