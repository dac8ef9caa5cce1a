//! Moves against changes that were made for the old place.
//!
//! A node, a stroke or a prefab's cell means something only beside the others. Before the objects are merged one
//! by one, this carries one side's changes along with the other's move, or else notes a conflict and makes the
//! loser's parts the winner's.

use super::{BASE, Conflict, OURS, Referee, THEIRS};
use crate::labels;
use crate::records::{self, Record, Records};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::{Column, Point};
use tilecraft_morsels::{Object, ObjectId};

type Ids = BTreeSet<ObjectId>;
/// Each side, and then the other.
const TURNS: [[usize; 2]; 2] = [[OURS, THEIRS], [THEIRS, OURS]];

pub(super) fn settle(all: &mut [Records; 3], referee: &mut Referee) {
    let parts = all.each_ref().map(records::parts);
    let is_kept = |id: &&ObjectId| all[..BASE].iter().all(|side| side.contains_key(*id));
    let holders: Vec<_> = parts[BASE].keys().flatten().filter(is_kept).copied().collect();
    let prefabs = all[BASE].iter().filter(|(id, record)| record.type_name() == "brush.prefab" && is_kept(id));
    let prefabs: Ids = prefabs.map(|(id, _)| *id).collect();
    for id in prefabs.into_iter().chain(holders).collect::<Ids>() {
        let (mut ids, mut waiting) = (Ids::new(), vec![id]);
        while let Some(owner) = waiting.pop() {
            waiting.extend(
                parts
                    .iter()
                    .filter_map(|side| side.get(&Some(owner)))
                    .flatten()
                    .filter(|id| ids.insert(**id)),
            );
        }
        let type_name = all.each_ref().map(|side| side.get(&id).map(|record| record.type_name().to_owned()));
        let mut whole = Whole { all, referee, id, parts: ids };
        match type_name[BASE].as_deref().filter(|_| type_name.iter().all(|own| *own == type_name[BASE])) {
            Some("brush.prefab") => whole.settle_redefinition(),
            Some("brush.layer") => _ = whole.settle_move(),
            Some("brush.network") if !whole.settle_move() => whole.settle_splits(),
            _ => {}
        }
    }
}

/// The property that says where a part is, and what it says.
fn place(record: &Record) -> Option<(&'static str, Point)> {
    let property = match record.type_name() {
        "brush.node" => "at",
        "brush.stroke" => "name",
        _ => return None,
    };
    Some((property, record.text(property)?.parse().ok()?))
}

/// What is set on the ground stays on it.
fn shifted(point: Point, [dx, dy, dz]: [i32; 3]) -> Option<Point> {
    let column = Column::new(point.column.x.checked_add(dx)?, point.column.z.checked_add(dz)?);
    Some(Point { column, height: point.height.map_or(Some(None), |y| y.checked_add(dy).map(Some))? })
}

/// Where one side has the parts that the base has too: as they were, and as they are.
struct Move(BTreeMap<ObjectId, (Point, Point)>);

impl Move {
    fn count(&self) -> usize {
        self.0.values().filter(|(from, to)| from != to).count()
    }

    /// The offset that explains all of it, unless it is the drag of one node.
    fn offset(&self) -> Option<[i32; 3]> {
        let (from, to) = self.0.values().next()?;
        let dy = self.0.values().find_map(|(from, to)| to.height?.checked_sub(from.height?)).unwrap_or(0);
        let by = [to.column.x.checked_sub(from.column.x)?, dy, to.column.z.checked_sub(from.column.z)?];
        let explains = self.0.values().all(|(from, to)| shifted(*from, by) == Some(*to));
        (explains && self.count() >= self.0.len().min(2)).then_some(by)
    }

    /// Whether the parts went together: all of them, or all but one about which they may have turned.
    fn is_whole(&self) -> bool {
        let stayed: Vec<_> = self.0.values().filter(|(from, to)| from == to).collect();
        let distance = |a: Column, b: Column| {
            u128::from(a.x.abs_diff(b.x)).pow(2) + u128::from(a.z.abs_diff(b.z)).pow(2)
        };
        let turns_about = |pivot: Column| {
            self.0.values().all(|(from, to)| {
                from.height == to.height && distance(from.column, pivot) == distance(to.column, pivot)
            })
        };
        self.count() > 0
            && match stayed[..] {
                [] => true,
                [(pivot, _)] if self.count() > 3 || turns_about(pivot.column) => true,
                _ => self.offset().is_some(),
            }
    }
}

/// A network, a layer or a prefab that both sides have.
struct Whole<'a> {
    all: &'a mut [Records; 3],
    referee: &'a mut Referee,
    id: ObjectId,
    /// What it holds, at any depth and in any version.
    parts: Ids,
}

impl Whole<'_> {
    fn record(&self, side: usize, id: &ObjectId) -> Option<&Record> {
        self.all[side].get(id)
    }

    fn move_of(&self, side: usize) -> Move {
        let at = |side, id| Some(place(self.record(side, id)?)?.1);
        Move(self.parts.iter().filter_map(|id| Some((*id, (at(BASE, id)?, at(side, id)?)))).collect())
    }

    /// The parts that a side added or changed, and that the other does not have just so.
    fn changes(&self, [side, other]: [usize; 2]) -> impl Iterator<Item = &ObjectId> {
        self.parts.iter().filter(move |id| {
            let own = self.record(side, id);
            own.is_some() && own != self.record(BASE, id) && own != self.record(other, id)
        })
    }

    /// Notes a conflict about `id`, and gives the loser the winner's version of `parts`.
    fn contest(&mut self, id: ObjectId, deeds: [(usize, &str); 2], parts: &Ids) {
        let deeds = [OURS, THEIRS].map(|side| deeds[usize::from(deeds[1].0 == side)].1.to_owned());
        let conflict = Conflict::new(labels::object(&self.all[BASE], id), deeds);
        self.referee.conflicts.push(Conflict { object: Some(id), ..conflict });
        let (winner, loser) = (self.referee.winner, 1 - self.referee.winner);
        for id in parts {
            match self.record(winner, id).cloned() {
                Some(record) => self.all[loser].insert(*id, record),
                None => self.all[loser].remove(id),
            };
        }
    }

    /// Says whether a side moved it as a whole, and that is now settled.
    fn settle_move(&mut self) -> bool {
        let moves = [OURS, THEIRS].map(|side| self.move_of(side));
        for [mover, other] in TURNS.into_iter().filter(|[mover, _]| moves[*mover].is_whole()) {
            let (own, others) = (&moves[mover].0, &moves[other].0);
            if own.iter().all(|(id, own)| own.0 == own.1 || others.get(id) == Some(own)) {
                continue;
            }
            if moves[other].count() == 0 && moves[mover].offset().is_some_and(|by| self.carry(other, by)) {
                return true;
            }
            let is_left_alone = |id: &ObjectId| own.get(id).is_some_and(|(from, to)| from == to);
            if !self.changes([other, mover]).all(is_left_alone) {
                let deed =
                    if moves[other].is_whole() { "moved it elsewhere" } else { "changed it where it was" };
                self.contest(self.id, [(mover, "moved it"), (other, deed)], &self.parts.clone());
                return true;
            }
        }
        false
    }

    /// Makes the move in the base and in `side` too, unless that takes a part out of range.
    fn carry(&mut self, side: usize, by: [i32; 3]) -> bool {
        let mut carried = Vec::new();
        for (side, id) in
            [BASE, side].into_iter().flat_map(|side| self.parts.iter().map(move |id| (side, id)))
        {
            let Some((property, from)) = self.record(side, id).and_then(place) else { continue };
            let Some(to) = shifted(from, by).filter(|to| property != "at" || to.is_in_range()) else {
                return false;
            };
            carried.push((side, *id, property, to));
        }
        for (side, id, property, to) in carried {
            self.all[side]
                .entry(id)
                .and_modify(|record| record.object.set_value(property, Some(to.to_string().into())));
        }
        true
    }

    /// A node that was put into an edge is off it once the other side has moved an end, or split it too.
    fn settle_splits(&mut self) {
        let mut contests: BTreeMap<ObjectId, (_, Ids)> = BTreeMap::new();
        for [splitter, other] in TURNS {
            let ends = |side, id: &ObjectId| self.record(side, id).map(|edge| Ids::from_iter(edge.targets()));
            let is_new = |id: &ObjectId| self.record(BASE, id).is_none();
            let drawn = self.changes([splitter, other]).filter(|id| ends(splitter, id) != ends(BASE, id));
            for run in records::groups(&drawn.copied().collect(), &self.all[splitter]) {
                for edge in
                    run.iter().filter(|id| ends(splitter, id).is_some_and(|ends| ends.iter().any(is_new)))
                {
                    let Some((old, others)) = ends(BASE, edge).zip(ends(other, edge)) else { continue };
                    let at = |side, id| self.record(side, &id).and_then(place);
                    let has_moved = |id: &&ObjectId| {
                        at(other, **id).is_some_and(|own| {
                            [BASE, splitter].iter().all(|side| at(*side, **id) != Some(own))
                        })
                    };
                    let moved: Vec<_> = old.iter().filter(has_moved).collect();
                    if !moved.is_empty() || others != old {
                        let deed = if others == old { "moved it" } else { "split it elsewhere" };
                        let deeds = [(splitter, "split it"), (other, deed)];
                        contests
                            .entry(*edge)
                            .or_insert((deeds, Ids::new()))
                            .1
                            .extend(run.iter().chain(moved));
                    }
                }
            }
        }
        contests.into_iter().for_each(|(edge, (deeds, parts))| self.contest(edge, deeds, &parts));
    }

    /// A prefab that was made anew from another box counts its cells from another corner, or has lost some.
    fn settle_redefinition(&mut self) {
        let contents = |side: usize| -> BTreeMap<_, _> {
            let prefab = &self.all[side][&self.id];
            let own = prefab
                .object
                .properties()
                .filter(|(name, _)| **name == "size" || labels::is_cell(prefab, name));
            own.map(|(name, value)| (name.clone(), value.clone())).collect()
        };
        let size = |side: usize| self.all[side][&self.id].text("size");
        let is_alike = |a, b| {
            contents(a) == contents(b) && self.parts.iter().all(|id| self.record(a, id) == self.record(b, id))
        };
        let has_only_grown = |side: usize| {
            let sides =
                |side| size(side)?.parse::<tilecraft_grid::CellPos>().ok().map(|size| size.to_array());
            let own = contents(side);
            sides(BASE).zip(sides(side)).is_some_and(|(old, new)| (0..3).all(|axis| old[axis] <= new[axis]))
                && contents(BASE).iter().all(|(name, value)| *name == "size" || own.get(name) == Some(value))
        };
        let is_upset = |&[side, other]: &[usize; 2]| {
            let keeps_its_cells =
                || size(side) == size(BASE) || size(other) == size(BASE) && has_only_grown(side);
            !(keeps_its_cells() || is_alike(other, BASE) || is_alike(other, side))
        };
        let Some([side, other]) = TURNS.into_iter().find(is_upset) else { return };
        let (winner, loser) = (self.referee.winner, 1 - self.referee.winner);
        let (mut properties, lost) = (contents(winner), contents(loser));
        self.contest(
            self.id,
            [(side, "gave it another size"), (other, "changed what it holds")],
            &self.parts.clone(),
        );
        self.all[loser].entry(self.id).and_modify(|prefab| {
            let rest = prefab.object.properties().filter(|(name, _)| !lost.contains_key(*name));
            properties.extend(rest.map(|(name, value)| (name.clone(), value.clone())));
            prefab.object = Object::from_properties(prefab.object.type_name(), properties);
        });
    }
}
