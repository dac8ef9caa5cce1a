//! A prefab with those inside it worked in.

use super::{Cells, Content, Stamp, Things, read_cells};
use crate::schema::{self, Cause};
use crate::{Pose, Rules, Shape};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{CellBox, Slot};
use tilecraft_morsels::{NAME, Name, ObjectId, ObjectRef, Snapshot};

/// Over all its maps, and with every prefab inside it.
const MOST_CELLS: usize = 1 << 21;
const MOST_OBJECTS: usize = 1 << 16;
const MOST_LEVELS: usize = 32;

/// Why a prefab shows nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Flaw {
    /// The names of prefabs of which each holds the next, from one back to itself.
    Cycle(Vec<String>),
    Other(Cause),
}

impl From<Cause> for Flaw {
    fn from(cause: Cause) -> Self {
        Self::Other(cause)
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cycle(chain) => {
                write!(f, "a prefab cannot contain itself, as in `{}`", chain.join("` > `"))
            }
            Self::Other(cause) => f.write_str(cause),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Flat {
    /// Its low corner is 0,0,0.
    pub(crate) area: CellBox,
    /// Around that and every cell, of which some may lie outside.
    pub(crate) reach: CellBox,
    pub(crate) cells: Cells,
    pub(crate) things: Things,
    /// A kind that it has and the tileset lacks.
    pub(crate) unknown_kind: Option<Name>,
    pub(crate) has_footprints: bool,
    levels: usize,
}

impl Flat {
    pub(crate) fn area_of(prefab: ObjectRef<'_>) -> Result<CellBox, Cause> {
        let size = prefab
            .get(schema::SIZE)
            .parse::<tilecraft_grid::CellPos>()
            .ok()
            .filter(|size| size.x > 0 && size.y > 0 && size.z > 0);
        let size = size.ok_or_else(|| format!("prefab `{}` has no size", prefab.get(NAME)))?;
        Ok(CellBox::new([0; 3], size.to_array().map(|cells| cells - 1)))
    }

    /// A prefab's own cells and objects. The placements in it are just objects.
    pub(crate) fn own(snapshot: &Snapshot, prefab: ObjectRef<'_>) -> Result<Self, Cause> {
        let (area, mut cells) = (Self::area_of(prefab)?, Cells::default());
        if prefab.get(schema::CLEARS) {
            Self::check_size(prefab.get(NAME), area.volume().saturating_mul(Slot::COUNT as u128), 0)?;
            for slot in Slot::ALL.map(Slot::name) {
                let inner = Pose::extent(slot, area).1.into_iter().flat_map(CellBox::iter);
                inner.for_each(|cell| cells.insert(slot, cell, Content::Empty));
            }
        }
        cells.overlay(&read_cells(prefab.data())?, Pose::default());
        let things = Things::under(snapshot, prefab.get(schema::PARTS).iter());
        Ok(Self { area, reach: area, cells, things, unknown_kind: None, has_footprints: false, levels: 1 })
    }

    pub(crate) fn check_size(name: &str, cells: u128, objects: usize) -> Result<(), Cause> {
        let fits = cells <= MOST_CELLS as u128 && objects <= MOST_OBJECTS;
        fits.then_some(()).ok_or_else(|| {
            format!("prefab `{name}` has more than {MOST_CELLS} cells or {MOST_OBJECTS} objects")
        })
    }
}

/// The prefabs of one snapshot, each worked out once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flats(FxHashMap<ObjectId, Result<Arc<Flat>, Flaw>>);

impl Flats {
    pub(crate) fn forget(&mut self, prefab: ObjectId) {
        self.0.remove(&prefab);
    }

    pub(crate) fn get(
        &mut self,
        snapshot: &Snapshot,
        rules: &Rules,
        prefab: ObjectId,
    ) -> Result<Arc<Flat>, Flaw> {
        if let Some(known) = self.0.get(&prefab) {
            return known.clone();
        }
        let flat = self.flatten(snapshot, rules, prefab, &mut Vec::new());
        self.0.insert(prefab, flat.clone());
        flat
    }

    /// What a placement shows.
    pub(crate) fn stamp(
        &mut self,
        snapshot: &Snapshot,
        rules: &Rules,
        placement: ObjectRef<'_>,
    ) -> Result<Stamp, Flaw> {
        Ok(Stamp::new(placement, self.get(snapshot, rules, prefab_of(placement)?)?)?)
    }

    /// `outer` are the prefabs that this one is being worked into. A flaw may be theirs, and is not kept.
    fn flatten(
        &mut self,
        snapshot: &Snapshot,
        rules: &Rules,
        id: ObjectId,
        outer: &mut Vec<ObjectId>,
    ) -> Result<Arc<Flat>, Flaw> {
        let name = |id: &ObjectId| snapshot.object(*id).map_or("", |prefab| prefab.get(NAME)).to_owned();
        if let Some(first) = outer.iter().position(|outer| *outer == id) {
            return Err(Flaw::Cycle(outer[first..].iter().chain([&id]).map(name).collect()));
        }
        let known = self.0.get(&id).and_then(|known| known.as_ref().ok());
        if outer.len() + known.map_or(1, |flat| flat.levels) > MOST_LEVELS {
            return Err(format!("prefabs nest more than {MOST_LEVELS} deep").into());
        }
        if let Some(flat) = known {
            return Ok(flat.clone());
        }
        let prefab =
            schema::typed(snapshot, id, schema::PREFAB).ok_or_else(|| format!("there is no prefab {id}"))?;
        let mut flat = Flat::own(snapshot, prefab)?;
        // Nested placements may cover the same cells, so it is the work that is limited.
        let mut work = flat.cells.len() as u128;
        outer.push(id);
        for placement in nested(snapshot, prefab) {
            flat.things.remove(placement.id());
            if schema::stored(placement, schema::ENABLED) == Some(false) {
                continue;
            }
            let stamp = Stamp::new(placement, self.flatten(snapshot, rules, prefab_of(placement)?, outer)?)?;
            work += stamp.flat.cells.len() as u128;
            Flat::check_size(&name(&id), work, flat.things.0.len() + stamp.flat.things.0.len())?;
            stamp.write(&mut flat.cells, nested_mask(snapshot, id, placement).as_ref());
            flat.things.0.extend(stamp.instances(rules)?.0);
            flat.levels = flat.levels.max(stamp.flat.levels + 1);
        }
        outer.pop();
        Flat::check_size(&name(&id), work, flat.things.0.len())?;
        flat.reach =
            flat.cells.iter().fold(flat.area, |reach, (_, cell, _)| reach.union(CellBox::single(cell)));
        flat.unknown_kind = flat
            .cells
            .kinds()
            .cloned()
            .chain(flat.cells.loose_kinds())
            .find(|kind| rules.kinds().find(kind).is_none());
        flat.has_footprints = flat.cells.has_footprints(rules);
        let flat = Arc::new(flat);
        self.0.insert(id, Ok(flat.clone()));
        Ok(flat)
    }
}

pub(crate) fn prefab_of(placement: ObjectRef<'_>) -> Result<ObjectId, Cause> {
    placement.get(schema::SOURCE).ok_or_else(|| format!("placement `{}` has no prefab", placement.get(NAME)))
}

/// The shape that masks a placement inside a prefab, and whether it shows outside that. An area of the
/// world has no place in the prefab, and does not count.
fn nested_mask(snapshot: &Snapshot, prefab: ObjectId, placement: ObjectRef<'_>) -> Option<(Shape, bool)> {
    let mask = placement.get(schema::MASK).filter(|mask| snapshot.root_of(*mask) == prefab)?;
    let shape = schema::shape(schema::typed(snapshot, mask, schema::AREA)?).ok()?;
    Some((shape, placement.get(schema::MASK_INVERTED)))
}

/// The placements in a prefab, in the order of applying.
pub(crate) fn nested<'a>(snapshot: &'a Snapshot, prefab: ObjectRef<'a>) -> Vec<ObjectRef<'a>> {
    let parts = prefab.get(schema::PARTS).iter();
    let mut nested: Vec<_> = parts.filter_map(|id| schema::typed(snapshot, id, schema::PLACEMENT)).collect();
    let rank = |placement| schema::rank(placement).ok().flatten().unwrap_or(crate::scene::PLACEMENT_RANK);
    nested.sort_by_key(|placement| (rank(*placement), placement.get(NAME)));
    nested
}
