//! What stands in one column, and where that leaves room for a unit.

use super::Unit;
use super::roles::Role;
use super::unit::Liking;
use crate::walk::Facing;
use crate::walk::shape::{HIGHEST_LIP, HIGHEST_STEP, Shape, TOP_OF_SLOPE};
use tilecraft_grid::Slot;

/// Heights that differ by less are the same. Smooth ground comes in fifteenths of a cell.
const SLACK: f64 = 0.04;
/// A surface this thin, such as a road, is no step.
pub(super) const THIN: f64 = 0.25;
/// No narrower gap between two things is looked into.
const CRACK: f64 = 0.75;

/// What the top of a piece is like.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Top {
    /// There is no standing on it.
    None,
    Flat,
    Floor,
    /// A surface inside the cell that is stood in.
    Within(Shape),
    Smooth,
    /// A curved road, with the cell that it claims.
    Deck(i32),
    Water,
}

/// Something that takes up a range of heights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    low: f64,
    high: f64,
    top: Top,
    liking: Liking,
}

impl Piece {
    pub(super) fn ground(low: f64, high: f64, liking: Liking) -> Self {
        Self { low, high, top: Top::Flat, liking }
    }

    pub(super) fn obstacle(low: f64, high: f64) -> Self {
        Self { low, high, top: Top::None, liking: Liking::PLAIN }
    }

    /// Of pieces that touch, the one with the highest rank is stood on.
    fn rank(&self) -> f64 {
        self.high
            + match self.top {
                Top::Deck(_) => 0.6,
                Top::Floor => 0.002,
                Top::Within(_) => 0.001,
                Top::Water => -0.001,
                _ => 0.0,
            }
    }

    /// Where the room above it is measured from. A cell that holds a surface counts as free.
    fn base(&self) -> f64 {
        match self.top {
            Top::Within(_) => self.low,
            Top::Water => self.high - 1.0,
            _ => self.high,
        }
    }
}

/// A place to stand, and the room above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// The cell that is stood in.
    pub(super) y: i32,
    /// Of the feet, in the middle of the column.
    pub(super) height: f64,
    pub(super) cost: f64,
    /// Whether its height changes gradually from column to column.
    pub(super) is_graded: bool,
    is_slope: bool,
    /// The height of each side, by [`Facing`].
    edges: [f64; 4],
    base: f64,
    roof: f64,
    /// The underside of what is stood on.
    underside: f64,
}

#[derive(Debug, Default)]
pub(super) struct Column {
    pieces: Vec<Piece>,
    /// What is not in the way, and has a cost.
    airs: Vec<Piece>,
    waters: Vec<Piece>,
    /// Loose instances that stand off the middle.
    aside: Vec<Piece>,
    /// The heights of the walls on its -X side and its -Z side.
    walls: [Vec<[f64; 2]>; 2],
}

impl Column {
    pub(super) fn clear(&mut self) {
        [&mut self.pieces, &mut self.airs, &mut self.waters, &mut self.aside]
            .into_iter()
            .for_each(Vec::clear);
        self.walls.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.is_empty() && self.waters.is_empty() && self.aside.is_empty()
    }

    /// Adds the same tile in a range of cells.
    #[inline]
    pub(super) fn add(&mut self, [first, last]: [i32; 2], slot: Slot, role: Role, liking: Liking) {
        let (low, high) = (f64::from(first), f64::from(last) + 1.0);
        let each = (first..=last).map(f64::from);
        match (role, slot) {
            (Role::Ground, _) => self.stack(Piece { low, high, top: Top::Flat, liking }),
            (Role::Smooth(fill), _) => {
                self.stack(Piece { low, high: high - 1.0 + fill, top: Top::Smooth, liking })
            }
            (Role::Obstacle, _) => self.stack(Piece::obstacle(low, high)),
            (Role::Barrier, Slot::WallX) => self.walls[0].push([low, high]),
            (Role::Barrier, Slot::WallZ) => self.walls[1].push([low, high]),
            (Role::Barrier, _) => self.pieces.extend(each.map(|y| {
                let y = y + f64::from(slot == Slot::Ceiling);
                Piece { low: y, high: y, top: Top::Floor, liking }
            })),
            (Role::Surface(shape), _) => self.pieces.extend(each.map(|low| {
                let rise =
                    Facing::ALL.into_iter().fold(0.0, |most, side| shape.height_towards(side).max(most));
                Piece { low, high: low + rise, top: Top::Within(shape), liking }
            })),
            (Role::Water, _) => self.waters.push(Piece { low, high, top: Top::Water, liking }),
            (Role::Air | Role::Deck(_), Slot::Body | Slot::Prop | Slot::Floor) => {
                self.airs.push(Piece { low, high, top: Top::None, liking });
            }
            (Role::Air | Role::Deck(_), _) => {}
        }
    }

    /// Ground comes from the bottom up, so most of it only raises the last piece.
    #[inline]
    fn stack(&mut self, piece: Piece) {
        match self.pieces.last_mut() {
            Some(last) if last.high == piece.low && matches!(last.top, Top::Flat | Top::Smooth) => {
                *last = Piece { low: last.low, ..piece };
            }
            _ => self.pieces.push(piece),
        }
    }

    pub(super) fn add_loose(&mut self, piece: Piece, is_aside: bool) {
        if is_aside { &mut self.aside } else { &mut self.pieces }.push(piece);
    }

    pub(super) fn add_deck(&mut self, y: i32, height: f64, liking: Liking) {
        self.pieces.push(Piece { low: height - 0.3, high: height, top: Top::Deck(y), liking });
    }

    /// Adds the places where the unit can stand, from the lowest up.
    pub(super) fn find_gaps(&mut self, unit: &Unit, gaps: &mut Vec<Gap>) {
        // A lamp at the kerb leaves the road open.
        let is_road = |piece: &&Piece| matches!(piece.top, Top::Deck(_) | Top::Within(_));
        self.aside
            .retain(|own| !self.pieces.iter().filter(is_road).any(|road| (own.low - road.low).abs() <= 1.0));
        self.pieces.append(&mut self.aside);
        if unit.swims {
            self.pieces.append(&mut self.waters);
        }
        self.pieces.sort_by(|a, b| a.low.total_cmp(&b.low));
        let mut rest = self.pieces.iter().peekable();
        while let Some(mut top) = rest.next() {
            let (underside, mut high) = (top.low, top.high);
            while let Some(next) =
                rest.next_if(|next| next.low < high + SLACK || next.low - top.base() < CRACK.min(unit.height))
            {
                high = high.max(next.high);
                top = if next.rank() >= top.rank() { next } else { top };
            }
            gaps.extend(self.gap(unit, top, underside, rest.peek().map_or(f64::INFINITY, |next| next.low)));
        }
    }

    fn gap(&self, unit: &Unit, top: &Piece, underside: f64, roof: f64) -> Option<Gap> {
        let base = top.base();
        let (y, height, edges) = match top.top {
            _ if roof - base < unit.height - SLACK => return None,
            Top::None => return None,
            Top::Within(Shape::Slope { low, high, .. }) if high - low > unit.slope + SLACK => return None,
            Top::Within(Shape::Level(rise)) if rise <= THIN => (base, base + rise, [base; 4]),
            Top::Within(shape) => {
                (base, base + shape.height(), Facing::ALL.map(|side| base + shape.height_towards(side)))
            }
            Top::Deck(y) => (y.into(), base, [base; 4]),
            Top::Water => (base, top.high, [top.high; 4]),
            Top::Smooth => (base.ceil(), base, [base; 4]),
            Top::Flat | Top::Floor => (base.round(), base, [base; 4]),
        };
        let is_deck = matches!(top.top, Top::Deck(_));
        let is_under =
            |water: &Piece| water.high > base + if is_deck { 1.0 } else { SLACK } && water.low < roof;
        if y > f64::from(i32::MAX) || self.waters.iter().any(is_under) {
            return None;
        }
        let met = self.airs.iter().filter(|air| air.high > y && air.low < y + unit.height);
        let cost = met.fold(top.liking, |all, air| all.and(air.liking)).cost();
        let (is_graded, is_slope) =
            (is_deck || top.top == Top::Smooth, matches!(top.top, Top::Within(Shape::Slope { .. })));
        cost.is_finite().then_some(Gap {
            y: y as i32,
            height,
            cost,
            is_graded,
            is_slope,
            edges,
            base,
            roof,
            underside,
        })
    }

    /// The walls on a border that this column owns, which is that of its -X or its -Z side.
    pub(super) fn walls(&self, side: Facing) -> &[[f64; 2]] {
        &self.walls[usize::from(matches!(side, Facing::North | Facing::South))]
    }
}

impl Gap {
    /// The height from which there must be room, to pass one side. The head of stairs leads into the level above.
    fn sill(&self, side: Facing) -> f64 {
        self.base + f64::from(self.is_slope && self.edges[side as usize] - self.base > TOP_OF_SLOPE)
    }

    /// Whether a unit gets from here to a gap of the next column, past the `walls` between the two.
    pub(super) fn leads_to(&self, to: &Self, towards: Facing, walls: &[[f64; 2]], unit: &Unit) -> bool {
        let back = towards.turned(2);
        let leaving = self.edges[towards as usize];
        let (rise, sill) = (to.edges[back as usize] - leaving, self.sill(towards).max(to.sill(back)));
        let is_in_reach = if self.is_graded && to.is_graded {
            // What is steeper than one in one is a ledge.
            rise.abs() <= unit.slope + SLACK || (rise < -1.0 && -rise <= unit.drop + SLACK)
        } else {
            let step = if to.is_slope { unit.step.min(HIGHEST_LIP) } else { unit.step };
            rise <= step + SLACK && -rise <= unit.drop + SLACK
        };
        // It climbs a ledge, but not a wall, nor onto a floor that hangs in the air.
        let climbs = rise > HIGHEST_STEP;
        if !is_in_reach
            || self.roof.min(to.roof) - sill < unit.height - SLACK
            || (climbs && to.underside > leaving + HIGHEST_STEP)
        {
            return false;
        }
        let from = if climbs { leaving.min(sill) } else { sill } + SLACK;
        let up_to = (sill + unit.height - SLACK).max(f64::from(self.y.max(to.y)) + SLACK);
        !walls.iter().any(|&[low, high]| high > from && low < up_to)
    }
}
