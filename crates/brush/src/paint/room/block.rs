//! The stretch of a building within which one door and one flight of stairs are chosen.

use super::super::Stage;
use super::super::path::{Graph, Tier};
use super::{Near, Room};
use crate::rules::Painting;
use crate::space::{Dir, Links};
use crate::{Column, Edge, Rect};
use rustc_hash::FxHashMap;

/// One of a building's [blocks](crate::rules::RoomRules::blocks), with the rooms and corridors around it.
pub(super) struct Block<'a, 'b> {
    pub(super) room: &'b Room<'a>,
    pub(super) rect: Rect,
    pub(super) near: Near<'a, 'b>,
    /// The ways that corridors lead from a column at any height, and whether one has a fixed height there.
    pub(super) corridors: FxHashMap<Column, (Links, bool)>,
}

/// Some columns of a block.
#[derive(Clone)]
pub(super) struct Columns {
    rect: Rect,
    has: Vec<bool>,
}

impl Columns {
    pub(super) fn contains(&self, column: Column) -> bool {
        self.rect.contains(column) && self.has[self.rect.index_of(column)]
    }

    /// By Z and X.
    pub(super) fn iter(&self) -> impl Iterator<Item = Column> {
        self.rect.columns().zip(&self.has).filter(|(_, has)| **has).map(|(column, _)| column)
    }

    pub(super) fn those(&self, keep: impl Fn(Column) -> bool) -> Self {
        let has = self.rect.columns().zip(&self.has).map(|(column, has)| *has && keep(column)).collect();
        Self { rect: self.rect, has }
    }

    fn remove(&mut self, column: Column) -> bool {
        self.rect.contains(column) && std::mem::take(&mut self.has[self.rect.index_of(column)])
    }

    /// Takes out the first column, and all that can be reached from it.
    fn take_part(&mut self) -> Option<Self> {
        let mut part = Self { rect: self.rect, has: vec![false; self.has.len()] };
        let mut waiting = vec![self.iter().next()?];
        while let Some(column) = waiting.pop() {
            if self.remove(column) {
                part.has[self.rect.index_of(column)] = true;
                waiting.extend(Dir::ALL.map(|dir| dir.step(column, 1)));
            }
        }
        Some(part)
    }

    /// Whether the others can all be reached from each other once `barred` are gone.
    pub(super) fn stay_joined_without(&self, barred: impl Iterator<Item = Column>) -> bool {
        let mut rest = self.clone();
        for column in barred {
            rest.remove(column);
        }
        rest.take_part().is_some() && rest.iter().next().is_none()
    }
}

/// The columns of a block that can be reached from each other.
pub(super) struct Part {
    pub(super) columns: Columns,
    /// Whether it opens into another block, or into a room that overlaps it. Those may have the door and the stairs.
    pub(super) goes_on: bool,
}

impl<'a, 'b> Block<'a, 'b> {
    pub(super) fn new(
        stage: &Stage<'_>,
        rooms: &'b [Room<'a>],
        room: &'b Room<'a>,
        networks: &[(&Painting, Vec<(u32, &Edge)>)],
        rect: Rect,
    ) -> Self {
        let (seen, mut corridors) = (rect.grown(room.rules.block_sight()), FxHashMap::default());
        for (_, edges) in networks.iter().filter(|(painting, _)| matches!(painting, Painting::Room(_))) {
            for cell in Graph::new(stage, edges, seen).cells {
                let (links, is_fixed): &mut (Links, bool) = corridors.entry(cell.column).or_default();
                (*links, *is_fixed) = (links.union(cell.links), *is_fixed || cell.tier != Tier::Ground);
            }
        }
        Self { room, rect, near: Near::new(rooms, seen), corridors }
    }

    /// Where rooms overlap, the door and the stairs are those of the one that reaches highest.
    fn is_own(&self, column: Column) -> bool {
        let rank = |room: &Room<'_>| (room.heights.end, room.area.order);
        let prevails = |other: &&Room<'_>| {
            rank(other) > rank(self.room)
                && other.heights.start < self.room.heights.end
                && other.covers(column)
        };
        self.room.covers(column) && !self.near.0.iter().any(prevails)
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Part> {
        let mut rest =
            Columns { rect: self.rect, has: self.rect.columns().map(|own| self.is_own(own)).collect() };
        std::iter::from_fn(move || rest.take_part()).map(|columns| {
            let goes_on = (columns.iter().flat_map(|column| Dir::ALL.map(|dir| dir.step(column, 1))))
                .any(|next| !columns.contains(next) && self.room.covers(next));
            Part { columns, goes_on }
        })
    }
}
