//! Where placed rooms can be joined.

use super::{Content, Flat, Flats, Stamp};
use crate::space::wide;
use crate::{Column, Pose, Rect, Rules, schema};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use tilecraft_grid::{CellBox, CellPos, Face, Orientation, Slot};
use tilecraft_morsels::{ObjectId, Snapshot};

/// A way out of a placed prefab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doorway {
    /// The cell just inside.
    pub cell: CellPos,
    /// The side of that cell that it is in.
    pub face: Face,
    /// Whether no other room lies beyond it.
    pub is_free: bool,
}

/// The doorways and the floor of a prefab, where it is placed.
struct Room {
    id: ObjectId,
    area: CellBox,
    /// `None` if it has no floor, and so counts as filling its box.
    floor: Option<FxHashSet<Column>>,
    doorways: Vec<(CellPos, Face)>,
}

fn is_doorway(rules: &Rules, content: Option<&Content>) -> bool {
    content.and_then(Content::kind).is_some_and(|name| rules.is_doorway(name))
}

impl Room {
    /// The doorways go by the prefab's own z, x and y, so their order does not depend on the pose.
    fn new(id: ObjectId, flat: &Flat, overrides: Option<&Stamp>, pose: Pose, rules: &Rules) -> Option<Self> {
        let get = |slot: Slot, cell| {
            overrides.map_or_else(|| flat.cells.get(slot.name(), cell), |own| own.local(slot.name(), cell))
        };
        let cells_of = |slot: Slot| {
            let all = [Some(&flat.cells), overrides.map(|own| &own.overrides)].into_iter().flatten();
            all.flat_map(move |cells| cells.within(slot.name(), Rect::EVERYWHERE)).map(|(cell, _)| cell)
        };
        let has_floor = |cell| get(Slot::Floor, cell).and_then(Content::kind).is_some();
        let mut doorways = Vec::new();
        for (slot, low) in [(Slot::WallX, Face::NegX), (Slot::WallZ, Face::NegZ)] {
            let is_door = |cell: Option<CellPos>| cell.is_some_and(|cell| is_doorway(rules, get(slot, cell)));
            for owner in
                cells_of(slot).filter(|cell| is_door(Some(*cell)) && !is_door(cell.neighbour(Face::NegY)))
            {
                let sides = [(owner, low), (owner.neighbour(low)?, low.opposite())];
                let only = |test: &dyn Fn(CellPos) -> bool| {
                    (test(sides[0].0) != test(sides[1].0)).then(|| sides[usize::from(test(sides[1].0))])
                };
                doorways.extend(only(&has_floor).or_else(|| only(&|cell| flat.area.contains(cell))));
            }
        }
        doorways.sort_unstable_by_key(|(cell, face)| (cell.z, cell.x, cell.y, *face));
        doorways.dedup();
        let doorways =
            doorways.into_iter().map(|(cell, face)| Some((pose.cell(cell)?, pose.turn().apply_face(face))));
        let floor: FxHashSet<_> = cells_of(Slot::Floor)
            .filter(|cell| has_floor(*cell))
            .filter_map(|cell| pose.cell(cell).map(Column::from))
            .collect();
        Some(Self {
            id,
            area: pose.area(flat.area)?,
            floor: (!floor.is_empty()).then_some(floor),
            doorways: doorways.collect::<Option<_>>()?,
        })
    }

    fn holds(&self, cell: CellPos) -> bool {
        self.area.contains(cell) && self.floor.as_ref().is_none_or(|floor| floor.contains(&cell.into()))
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.area.intersection(other.area).is_some_and(|both| {
            match self.floor.as_ref().or(other.floor.as_ref()) {
                Some(floor) => floor
                    .iter()
                    .map(|column| column.at(both.min().y))
                    .any(|cell| self.holds(cell) && other.holds(cell)),
                None => true,
            }
        })
    }
}

/// Gives the placements that may lie in some columns, each once.
type Near<'a> = dyn Fn(Rect) -> Vec<ObjectId> + 'a;

/// The placements of a snapshot. One with no doorway is furniture, and is in no room's way.
pub(crate) struct Rooms<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) rules: &'a Rules,
    pub(crate) flats: RefCell<Flats>,
    pub(crate) placements: Box<Near<'a>>,
}

impl Rooms<'_> {
    fn stamp(&self, id: ObjectId) -> Option<Stamp> {
        let placement = schema::typed(self.snapshot, id, schema::PLACEMENT).filter(|placement| {
            self.snapshot.owner(id).is_none() && schema::stored(*placement, schema::ENABLED) != Some(false)
        })?;
        self.flats.borrow_mut().stamp(self.snapshot, self.rules, placement).ok()
    }

    fn near(&self, area: CellBox) -> impl Iterator<Item = Room> {
        let near = (self.placements)(area.into()).into_iter().filter_map(|id| self.stamp(id));
        near.filter(move |stamp| stamp.area.intersection(area).is_some())
            .filter_map(|stamp| Room::new(stamp.id, &stamp.flat, Some(&stamp), stamp.pose, self.rules))
            .filter(|room| !room.doorways.is_empty())
    }

    pub(crate) fn doorways(&self, placement: ObjectId) -> Vec<Doorway> {
        let Some(stamp) = self.stamp(placement) else { return Vec::new() };
        let rooms: Vec<_> = self.near(stamp.reach).collect();
        let is_taken = |cell| rooms.iter().any(|room| room.id != placement && room.holds(cell));
        let own = rooms.iter().filter(|room| room.id == placement).flat_map(|room| &room.doorways);
        own.map(|&(cell, face)| Doorway {
            cell,
            face,
            is_free: cell.neighbour(face).is_some_and(|beyond| !is_taken(beyond)),
        })
        .collect()
    }

    /// For each doorway of a prefab, the pose that joins it to `to`, unless another room is in the way.
    /// `moving` is in nobody's way.
    pub(crate) fn joins(
        &self,
        flat: &Flat,
        to: Doorway,
        mirror: Orientation,
        moving: Option<ObjectId>,
    ) -> Vec<Option<Pose>> {
        let nobody = ObjectId::from_bits(0);
        let join = |(cell, face): (CellPos, Face)| {
            let mut turns = (0..4).map(|quarters| mirror.then(Orientation::turn_y(quarters)));
            let turn = turns.find(|turn| turn.apply_face(face) == to.face.opposite())?;
            let (beyond, turned) = (wide(to.cell.neighbour(to.face)?), turn.apply(wide(cell)));
            let pose = Pose::new(std::array::from_fn(|axis| beyond[axis] - turned[axis]), turn);
            let room = Room::new(nobody, flat, None, pose, self.rules)?;
            self.near(room.area)
                .all(|other| Some(other.id) == moving || !other.overlaps(&room))
                .then_some(pose)
        };
        let unturned = Room::new(nobody, flat, None, Pose::default(), self.rules);
        unturned.into_iter().flat_map(|room| room.doorways).map(join).collect()
    }
}
