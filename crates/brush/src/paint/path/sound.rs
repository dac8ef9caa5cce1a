//! Sounds the ground under one path cell: the height it would like, and the heights it must keep.

use super::super::Canvas;
use crate::rules::{Grading, PathRules, Role, Way};
use crate::space::{Dir, Links};
use crate::{Column, Edge, Rect};
use smallvec::SmallVec;

/// Bumps and pits up to this long are smoothed away however low they are.
const ROUGHNESS: i32 = 2;
/// A bridge has no ramp within this many cells of a bank.
const ABUTMENT: i32 = 3;

/// Heights are those of the path's piece.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sounding {
    pub(super) wish: Option<i32>,
    pub(super) at_least: Option<i32>,
    pub(super) at_most: Option<i32>,
    /// Whether the cell cannot be a ramp.
    pub(super) is_flat: bool,
    /// The height at which the piece would need no earthworks, where the column is dry land.
    pub(super) natural: Option<i32>,
}

impl Sounding {
    pub(super) fn fix_at(&mut self, y: i32) {
        (self.wish, self.at_least, self.at_most, self.is_flat) = (Some(y), Some(y), Some(y), true);
    }
}

pub(super) fn sound(
    canvas: &mut Canvas<'_>,
    column: Column,
    links: Links,
    edges: &[(u32, &Edge)],
    grading: &Grading,
    path: Option<&PathRules>,
) -> Sounding {
    let own = canvas.surface(column);
    let axes: &[Dir] = match links.axis() {
        Some(Dir::POS_X) => &[Dir::POS_X],
        Some(_) => &[Dir::POS_Z],
        None => &[Dir::POS_X, Dir::POS_Z],
    };
    let span = grading.span as i32;
    let mut sounding = Sounding { is_flat: links.straight().is_none(), ..Sounding::default() };
    let smoothed = own.level().map(|level| smooth(canvas, column, level, axes, span));
    let lift = grading.sink.map_or(1, |sink| -(sink as i32));
    sounding.natural = own.ground.filter(|_| own.water.is_none()).map(|ground| ground.y + lift);
    sounding.wish = smoothed.map(|level| level + lift);
    if grading.sink.is_some() {
        sounding.is_flat &= grading.radius == 0;
        sounding.wish = own.water.map(|water| water.y).or(sounding.wish);
        return sounding;
    }
    if sounding.natural.is_none() {
        // Over water or a void, keep to the height of the lower bank.
        let mut banks: Banks = axes.iter().flat_map(|axis| banks_of(canvas, column, *axis, span)).collect();
        sounding.is_flat |= banks.iter().any(|bank| bank.1 <= ABUTMENT);
        // A sideways step in mid-river leads to no bank itself, and would sag between its corners.
        if let (true, Some(_), &[axis]) = (banks.is_empty(), own.water, axes) {
            let across = if axis == Dir::POS_X { Dir::POS_Z } else { Dir::POS_X };
            let turns = turns_ahead(edges, column, axis, grading.turn_sight as i32);
            banks.extend(turns.flat_map(|turn| banks_of(canvas, turn, across, span)));
        }
        sounding.at_least = own.water.map(|water| water.y + 1);
        sounding.wish = sounding.wish.max(banks.iter().map(|bank| bank.0).min()).max(sounding.at_least);
    }
    if let (Some(other), Some(path)) = (own.top.filter(|top| canvas.rules.role(top.tile) == Role::Way), path)
    {
        let (y, wish) = (other.y, sounding.wish.unwrap_or(other.y));
        let is_raised = own.ground.is_none_or(|ground| ground.y < y - 1);
        match canvas.rules.way(other.tile) {
            Way::Flat(has) | Way::Ramp(has) if path.owns(other.tile) && has.union(links) == has => {}
            _ if wish.abs_diff(y) < 2 && path.gates.find(other.tile).is_some() => sounding.fix_at(y),
            _ if wish <= y - 3 || wish == y - 2 && is_raised => {
                sounding.at_most = Some(y - 3 + i32::from(is_raised))
            }
            Way::Flat(_) | Way::Open | Way::Crossing | Way::Closed if wish < y + 2 => sounding.fix_at(y),
            _ => {
                (sounding.wish, sounding.at_least, sounding.is_flat) =
                    (Some(wish.max(y + 2)), Some(y + 2), true)
            }
        }
    }
    sounding
}

/// The height of a piece on each, and how far away it is.
type Banks = SmallVec<[(i32, i32); 4]>;

/// The first dry land within `span` of a column, both ways along an axis.
fn banks_of(canvas: &mut Canvas<'_>, column: Column, axis: Dir, span: i32) -> Banks {
    let bank = |dir: Dir| {
        let dry = |i| Some(canvas.surface(dir.step(column, i))).filter(|s| s.water.is_none())?.ground;
        (1..=span).map(dry).zip(1..).find_map(|(ground, i)| Some((ground?.y + 1, i)))
    };
    [axis, axis.opposite()].into_iter().filter_map(bank).collect()
}

/// The columns within `sight`, both ways along an axis, at which one of `edges` runs across it.
fn turns_ahead(
    edges: &[(u32, &Edge)],
    column: Column,
    axis: Dir,
    sight: i32,
) -> impl Iterator<Item = Column> {
    let ahead = Rect::new(axis.step(column, -sight), axis.step(column, sight));
    let is_across =
        move |(from, to): &(Column, Column)| if axis == Dir::POS_X { from.z != to.z } else { from.x != to.x };
    let runs = edges.iter().flat_map(move |(_, edge)| edge.line.runs_in(ahead));
    runs.filter(is_across).map(move |(from, to)| Rect::new(from, to).clamp(column))
}

/// A median of the heights along the path's axes. Steps and steady slopes come through unchanged,
/// while roughness goes, and so do hills and dips of two cells or more that are no longer than `span`.
fn smooth(canvas: &mut Canvas<'_>, column: Column, own: i32, axes: &[Dir], span: i32) -> i32 {
    // Only pairs count, or the rim of the world would tilt the median.
    #[inline(always)]
    fn pair(canvas: &mut Canvas<'_>, Column { x, z }: Column, dir: Dir, i: i32) -> Option<[i32; 2]> {
        let (dx, dz) = if dir == Dir::POS_X { (i, 0) } else { (0, i) };
        Some([canvas.level(Column::new(x + dx, z + dz))?, canvas.level(Column::new(x - dx, z - dz))?])
    }
    // Nearly always the column lies between the two of every pair, and so is the median itself.
    let is_between = |[ahead, behind]: [i32; 2]| (ahead.min(behind) <= own) & (own <= ahead.max(behind));
    if axes.iter().all(|dir| (1..span + 1).all(|i| pair(canvas, column, *dir, i).is_none_or(is_between))) {
        return own;
    }
    let (mut heights, mut near): (SmallVec<[i32; 32]>, _) = (smallvec::smallvec![own], 1);
    for i in 1..=span {
        axes.iter()
            .filter_map(|dir| pair(canvas, column, *dir, i))
            .flatten()
            .for_each(|height| heights.push(height));
        near = if i <= ROUGHNESS { heights.len() } else { near };
    }
    let mut close = SmallVec::<[i32; 16]>::from_slice(&heights[..near]);
    let wide = median(&mut heights);
    if close.iter().any(|height| height.abs_diff(wide) >= 2) { wide } else { median(&mut close) }
}

fn median(odd_many: &mut [i32]) -> i32 {
    odd_many.sort_unstable();
    odd_many[odd_many.len() / 2]
}
