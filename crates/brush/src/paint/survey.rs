//! The rules of a detail style, held against the ground.

use super::Canvas;
use super::ground::Surface;
use crate::rules::{DetailRules, Distance, WHOLE};
use crate::{Column, Rect, Refusal};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tilecraft_grid::{Slot, Tile};

/// The rule that refuses a place. It is turned into words only when someone asks.
#[derive(Clone, Copy, Debug)]
pub(super) enum Veto {
    NoGround,
    Taken,
    On,
    NeverOn,
    Avoid(usize),
    Near(usize),
    Slope,
    Height,
    Clearing,
    Border,
    Fade(usize),
    Passage,
}

impl Veto {
    pub(super) fn refusal(self, rules: &DetailRules) -> Refusal {
        match self {
            Self::NoGround => Refusal::NoGround,
            Self::Taken => Refusal::Taken,
            Self::On => Refusal::On,
            Self::NeverOn => Refusal::NeverOn,
            Self::Avoid(i) => {
                Refusal::Avoid { tag: rules.avoid[i].tag.clone(), distance: rules.avoid[i].cells }
            }
            Self::Near(i) => Refusal::Near { tag: rules.near[i].tag.clone(), distance: rules.near[i].cells },
            Self::Slope => Refusal::Slope,
            Self::Height => Refusal::Height,
            Self::Clearing => Refusal::Clearing,
            Self::Border => Refusal::Border,
            Self::Fade(i) => Refusal::Fade { tag: rules.fade_near[i].tag.clone() },
            Self::Passage => Refusal::Passage,
        }
    }
}

pub(super) struct Survey<'a> {
    rules: &'a DetailRules,
    /// The tile whose footprint takes a column.
    reserved: FxHashMap<Column, Tile>,
    /// The loose instances of a column, with their heights.
    loose: FxHashMap<Column, SmallVec<[(i32, Tile); 1]>>,
    /// The tiles around the place in hand, each with the square of its least distance.
    seen: Vec<(Tile, u64)>,
    /// The size of the last footprint, and what lies in sight of it, relative to its low corner.
    sight: ([u64; 2], Vec<(Column, u64)>),
}

impl<'a> Survey<'a> {
    /// For footprints that lie within `columns`.
    pub(super) fn new(canvas: &mut Canvas<'_>, rules: &'a DetailRules, columns: Rect) -> Self {
        let (mut reserved, reach) = (FxHashMap::default(), canvas.rules.footprint_reach());
        let anchors = if reach == 0 { Rect::EMPTY } else { columns.grown(rules.sight + reach) };
        for column in canvas.unusual_columns(anchors) {
            if let Some(top) = canvas.surface(column).top.filter(|top| canvas.rules.has_footprint(top.tile)) {
                let cells =
                    canvas.rules.kinds()[top.tile.kind()].cells_at(column.at(top.y), top.tile.orientation());
                reserved
                    .extend(cells.map_or(Rect::EMPTY, Rect::from).columns().map(|column| (column, top.tile)));
            }
        }
        let mut loose = FxHashMap::<_, SmallVec<_>>::default();
        for (cell, instance) in canvas.loose_within(columns.grown(rules.sight)) {
            loose.entry(cell.into()).or_default().push((cell.y, instance.tile()));
        }
        Self { rules, reserved, loose, seen: Vec::new(), sight: Default::default() }
    }

    /// The height at which something can stand on `footprint`.
    pub(super) fn judge(&mut self, canvas: &mut Canvas<'_>, footprint: Rect) -> Result<i32, Veto> {
        let (rules, mut height) = (self.rules, None);
        for column in footprint.columns() {
            let Surface { top, ground, floor, .. } = canvas.surface(column);
            let ground = ground.ok_or(Veto::NoGround)?;
            match ground.tile {
                _ if top != Some(ground) || floor.is_some() || self.reserved.contains_key(&column) => {
                    return Err(Veto::Taken);
                }
                _ if self
                    .loose
                    .get(&column)
                    .is_some_and(|own| own.iter().any(|(y, _)| *y == ground.y + 1)) =>
                {
                    return Err(Veto::Taken);
                }
                tile if rules.on.as_ref().is_some_and(|on| !on.has(tile)) => return Err(Veto::On),
                tile if rules.never_on.has(tile) => return Err(Veto::NeverOn),
                _ if *height.get_or_insert(ground.y) != ground.y => return Err(Veto::Slope),
                _ if !rules.heights.contains(&(ground.y + 1)) => return Err(Veto::Height),
                _ => {}
            }
        }
        let height = height.ok_or(Veto::NoGround)?;
        if let Some(limit) = rules.max_slope {
            let is_steep = |(column, _)| {
                canvas.surface(column).ground.is_some_and(|ground| ground.y.abs_diff(height) > limit)
            };
            if around(footprint, 1).any(is_steep) {
                return Err(Veto::Slope);
            }
        }
        self.judge_surroundings(canvas, footprint, None).map(|()| height + 1)
    }

    /// As `judge`, for a place on the floors at `y` that is known to be free.
    pub(super) fn judge_storey(
        &mut self,
        canvas: &mut Canvas<'_>,
        footprint: Rect,
        y: i32,
    ) -> Result<i32, Veto> {
        if !self.rules.heights.contains(&y) {
            return Err(Veto::Height);
        }
        self.judge_surroundings(canvas, footprint, Some(y)).map(|()| y)
    }

    /// For the place that was last judged, the share that each of `fade_near` keeps.
    pub(super) fn fades(&self) -> impl Iterator<Item = (usize, u32)> {
        self.rules.fade_near.iter().enumerate().filter_map(|(place, rule)| {
            let nearest = self.seen.iter().filter(|seen| rule.kinds.has(seen.0)).map(|seen| seen.1).min()?;
            let distance = (nearest * u64::from(WHOLE).pow(2)).isqrt() as u32;
            Some((place, distance.checked_div(rule.cells)?))
        })
    }

    fn judge_surroundings(
        &mut self,
        canvas: &mut Canvas<'_>,
        footprint: Rect,
        storey: Option<i32>,
    ) -> Result<(), Veto> {
        let rules = self.rules;
        if !(rules.avoid.is_empty() && rules.near.is_empty() && rules.fade_near.is_empty()) {
            self.look_around(canvas, footprint, storey);
        }
        let is_near = |rule: &Distance| {
            self.seen
                .iter()
                .any(|&(tile, squared)| squared <= u64::from(rule.cells).pow(2) && rule.kinds.has(tile))
        };
        if let Some(i) = rules.avoid.iter().position(is_near) {
            return Err(Veto::Avoid(i));
        }
        rules.near.iter().position(|rule| !is_near(rule)).map_or(Ok(()), |i| Err(Veto::Near(i)))
    }

    /// Most places see one tile all round, so the rules are matched once for each tile and not for each column.
    fn look_around(&mut self, canvas: &mut Canvas<'_>, footprint: Rect, storey: Option<i32>) {
        self.seen.clear();
        let Column { x, z } = footprint.min();
        if self.sight.0 != footprint.size() {
            let at_origin = Rect::new([0, 0], footprint.max().offset(-x, -z));
            self.sight = (footprint.size(), around(at_origin, self.rules.sight).collect());
        }
        for &(offset, squared) in &self.sight.1 {
            let column = Column::new(x + offset.x, z + offset.z);
            let mut see = |tile: Tile| match self.seen.iter_mut().find(|seen| seen.0 == tile) {
                Some(seen) => seen.1 = seen.1.min(squared),
                None => self.seen.push((tile, squared)),
            };
            let loose = self.loose.get(&column).into_iter().flatten();
            if let Some(y) = storey {
                loose.filter(|own| own.0 == y).for_each(|own| see(own.1));
                let far_walls = [(Slot::WallX, column.offset(1, 0)), (Slot::WallZ, column.offset(0, 1))];
                let slots = Slot::ALL.map(|slot| (slot, column)).into_iter();
                // The columns at the edge of sight are there only for these walls.
                if squared < u64::from(self.rules.sight).pow(2) {
                    slots
                        .chain(far_walls)
                        .filter_map(|(slot, own)| canvas.tile(slot, own.at(y)))
                        .for_each(see);
                }
                continue;
            }
            for &(y, tile) in loose {
                if canvas.surface(column).ground.is_none_or(|ground| ground.y < y) {
                    see(tile);
                }
            }
            self.reserved.get(&column).copied().into_iter().for_each(&mut see);
            if let Some(ground) = canvas.bare_ground(column) {
                see(ground.tile);
            } else {
                let Surface { top, water, ground, floor } = canvas.surface(column);
                [top, water, ground].into_iter().flatten().map(|layer| layer.tile).chain(floor).for_each(see);
            }
        }
    }
}

/// The columns within `distance` of a footprint, each with the square of its own distance.
#[inline]
fn around(footprint: Rect, distance: u32) -> impl Iterator<Item = (Column, u64)> {
    let columns = footprint.grown(distance).columns();
    let measured = columns.map(move |column| (column, footprint.clamp(column).distance_squared(column)));
    measured.filter(move |(_, squared)| *squared <= u64::from(distance).pow(2))
}
