//! The moves between the places of a survey.

use super::column::Gap;
use super::error::require;
use super::survey::Survey;
use super::unit::COSTS;
use super::{NavError, Unit};
use crate::walk::Facing;
use std::ops::Range;
use tilecraft_grid::CellPos;
use tilecraft_world::WorldView;

/// The eight moves along x and z: those of [`Facing::ALL`], and then the diagonal that follows each. Move `way ^ 2` is the
/// opposite of `way`.
pub(super) const WAYS: [[i32; 2]; 8] = [[0, -1], [-1, 0], [0, 1], [1, 0], [-1, -1], [-1, 1], [1, 1], [1, -1]];
pub(super) const NO_LINK: u32 = u32::MAX;

/// Every place of a survey, with where each move leads from it.
#[derive(Debug, Default)]
pub(super) struct Links {
    pub(super) gaps: Vec<Gap>,
    /// Where the gaps of each column begin, and where the last ends.
    starts: Vec<usize>,
    pub(super) moves: Vec<[u32; 8]>,
}

impl Links {
    /// The gaps of a column. One whose cost is infinite has no links, and is no place for the unit.
    pub(super) fn of_column(&self, column: usize) -> Range<usize> {
        self.starts[column]..self.starts[column + 1]
    }

    pub(super) fn is_two_way(&self, from: usize, way: usize) -> bool {
        self.moves.get(self.moves[from][way] as usize).is_some_and(|back| back[way ^ 2] as usize == from)
    }

    pub(super) fn find(
        &mut self,
        survey: &mut Survey,
        view: &WorldView,
        unit: &Unit,
    ) -> Result<(), NavError> {
        let (side, origin) = (survey.side, survey.origin);
        self.gaps.clear();
        self.starts.clear();
        for (index, column) in survey.columns().iter_mut().enumerate() {
            let first = self.gaps.len();
            self.starts.push(first);
            column.find_gaps(unit, &mut self.gaps);
            for gap in self.gaps[first..].iter_mut().filter(|_| !unit.maps.is_empty()) {
                let [x, z] = [origin[0] + (index % side) as i64, origin[1] + (index / side) as i64];
                gap.cost += added_cost(view, unit, CellPos::new(x as i32, gap.y, z as i32))?;
            }
        }
        self.starts.push(self.gaps.len());
        self.moves.clear();
        self.moves.resize(self.gaps.len(), [NO_LINK; 8]);
        for (z, x) in (0..side).flat_map(|z| (0..side).map(move |x| (z, x))) {
            let own = z * side + x;
            (x > 0).then(|| self.join(own, own - 1, Facing::West, survey, unit));
            (z > 0).then(|| self.join(own, own - side, Facing::North, survey, unit));
        }
        (1..unit.side()).for_each(|width| self.widen(if width % 2 == 1 { [2, 3] } else { [0, 1] }));
        if unit.has_diagonals {
            self.add_diagonals();
        }
        Ok(())
    }

    /// Links a column with the one that lies `towards` it, both ways.
    fn join(&mut self, own: usize, other: usize, towards: Facing, survey: &Survey, unit: &Unit) {
        let (walls, back) = (survey.column(own).walls(towards), towards.turned(2));
        for (a, b) in self.of_column(own).flat_map({
            let others = self.of_column(other);
            move |a| others.clone().map(move |b| (a, b))
        }) {
            for (from, to, way) in [(a, b, towards), (b, a, back)] {
                let (here, there) = (&self.gaps[from], &self.gaps[to]);
                if (here.cost + there.cost).is_finite() && here.leads_to(there, way, walls, unit) {
                    self.moves[from][way as usize] = to as u32;
                }
            }
        }
    }

    /// Makes each place stand for a square that is one cell wider, towards two `ways`. Its four corners must be places
    /// that lead to each other, and it moves where all four do.
    fn widen(&mut self, [a, b]: [usize; 2]) {
        let next =
            |from: usize, way: usize| self.is_two_way(from, way).then(|| self.moves[from][way] as usize);
        let square = |own: usize| {
            let (first, second) = (next(own, a)?, next(own, b)?);
            Some([own, first, second, next(first, b).filter(|far| Some(*far) == next(second, a))?])
        };
        let squares = Vec::from_iter((0..self.gaps.len()).map(square));
        let moves = squares.iter().map(|corners| {
            std::array::from_fn(|way| {
                let moved = corners.map(|corners| corners.map(|corner| self.moves[corner][way] as usize));
                let to = moved.filter(|moved| squares.get(moved[0]) == Some(&Some(*moved)));
                to.map_or(NO_LINK, |moved| moved[0] as u32)
            })
        });
        self.moves = moves.collect();
        let mean = |corners: [usize; 4]| corners.iter().map(|own| self.gaps[*own].cost / 4.0).sum();
        let costs = Vec::from_iter(squares.iter().map(|corners| corners.map_or(f64::INFINITY, mean)));
        self.gaps.iter_mut().zip(costs).for_each(|(gap, cost)| gap.cost = cost);
    }

    /// A diagonal needs both ways round the corner, and changes height by at most a cell.
    fn add_diagonals(&mut self) {
        for own in 0..self.gaps.len() {
            for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
                let round =
                    |a: usize, b: usize| self.moves.get(self.moves[own][a] as usize).map(|next| next[b]);
                if let Some(to) = round(a, b).filter(|to| *to != NO_LINK && Some(*to) == round(b, a))
                    && self.gaps[to as usize].y.abs_diff(self.gaps[own].y) <= 1
                {
                    self.moves[own][4 + a] = to;
                }
            }
        }
    }
}

/// What the game's maps add in a cell.
fn added_cost(view: &WorldView, unit: &Unit, cell: CellPos) -> Result<f64, NavError> {
    unit.maps.iter().try_fold(0.0, |sum, map| {
        let cost = match ((map.read)(view, cell)?, cell.offset([0, -1, 0])) {
            (None, Some(below)) => (map.read)(view, below)?,
            (cost, _) => cost,
        };
        match cost.unwrap_or(0.0) {
            f64::INFINITY => Ok(f64::INFINITY),
            cost @ 0.0.. => Ok(sum + cost.min(COSTS[1])),
            cost => {
                require(false, &format!("the cost that a map gives {cell}"), "0 or more", cost).map(|()| sum)
            }
        }
    })
}
