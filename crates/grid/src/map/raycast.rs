//! Finding the first cell along a ray. It steps from cell to cell only where there is something, and leaps
//! over empty bricks and chunks.

use super::Map;
use crate::chunk::Window;
use crate::{BRICK_SIDE, CellBox, CellPos, Chunk, ChunkKey, ChunkSize, Face, LocalPos, PackedChunk, Value};
use std::array::from_fn;
use std::hint::select_unpredictable;
use std::ops::ControlFlow::{self, Break, Continue};

/// The cell at which a brick ends along a ray, and its cells.
type Brick<'a, T> = ([i32; 3], Window<'a, T>);

/// Where a ray met a filled cell.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<'a, T> {
    /// The cell.
    pub cell: CellPos,
    /// What it holds.
    pub value: &'a T,
    /// The face that the ray came in by; `None` if it began inside the cell.
    pub face: Option<Face>,
    /// From the ray's origin, in cells.
    pub distance: f64,
}

struct Ray {
    origin: [f64; 3],
    /// Of length 1.
    direction: [f64; 3],
    /// The distance along the ray for one cell along each axis, with its sign. Infinite where it never moves.
    slope: [f64; 3],
    /// 1 or -1.
    step: [i32; 3],
    /// Added to a cell's coordinate, how far its far side is from the origin.
    to_far_side: [f64; 3],
}

/// A ray as it enters a cell.
#[derive(Clone, Copy)]
struct Step {
    pos: [i32; 3],
    /// The one that it crossed to come in; [`INSIDE`] if it began there.
    axis: usize,
    distance: f64,
}

const INSIDE: usize = 3;

/// Unlike `f64::min`, this is one instruction.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// The axis with the least value, and the first of equal ones.
#[inline(always)]
fn least(values: [f64; 3]) -> usize {
    let first = usize::from(values[1] < values[0]);
    select_unpredictable(values[2] < lesser(values[0], values[1]), 2, first)
}

#[inline(always)]
fn within(corner: [i32; 3], pos: [i32; 3]) -> LocalPos {
    from_fn(|a| pos[a].wrapping_sub(corner[a]) as u32).into()
}

impl Ray {
    fn new(origin: [f64; 3], direction: [f64; 3]) -> Option<Self> {
        let square: f64 = direction.iter().map(|part| part * part).sum();
        let length = if square.is_normal() {
            square.sqrt()
        } else {
            direction[0].hypot(direction[1]).hypot(direction[2])
        };
        if !(length.is_normal() && origin.iter().all(|part| part.is_finite())) {
            return None;
        }
        let slope = direction
            .map(|part| length / part)
            .map(|slope| if slope.is_finite() { slope } else { f64::INFINITY });
        Some(Self {
            origin,
            direction: direction.map(|part| part / length),
            slope,
            step: slope.map(|slope| if slope < 0.0 { -1 } else { 1 }),
            to_far_side: from_fn(|a| if slope[a] < 0.0 { -origin[a] } else { 1.0 - origin[a] }),
        })
    }

    /// The distance at which it leaves the cells with this coordinate.
    #[inline(always)]
    fn exit(&self, axis: usize, cell: i32) -> f64 {
        (f64::from(cell) + self.to_far_side[axis]) * self.slope[axis]
    }

    /// One coordinate of the cell at `distance`, on a way from `first` to `last`. Rounding cannot put it outside those.
    #[inline(always)]
    fn coordinate(&self, axis: usize, distance: f64, first: i32, last: i32) -> i32 {
        let low = first.min(last);
        let beyond_low = (self.origin[axis] - f64::from(low) + self.direction[axis] * distance) as u32;
        low.wrapping_add_unsigned(beyond_low.min(first.abs_diff(last)))
    }

    /// The cell in which it enters the block from `first` to `last`, across `axis` and at `distance`.
    #[inline(always)]
    fn entry(&self, axis: usize, distance: f64, first: [i32; 3], last: [i32; 3]) -> Step {
        let pos = from_fn(|a| {
            select_unpredictable(a == axis, first[a], self.coordinate(a, distance, first[a], last[a]))
        });
        Step { pos, axis, distance }
    }

    /// Where it comes into `area` from outside, if it does.
    fn enter(&self, area: CellBox) -> Option<Step> {
        let (min, max) = (area.min().to_array(), area.max().to_array());
        let [first, last] = [1, -1].map(|way| from_fn(|a| if self.step[a] == way { min[a] } else { max[a] }));
        let entries: [f64; 3] = from_fn(|a| match self.slope[a] {
            f64::INFINITY if self.origin[a] >= f64::from(min[a]) => f64::NEG_INFINITY,
            slope => (f64::from(first[a]) - f64::from(self.step[a]) + self.to_far_side[a]) * slope,
        });
        let axis = least(entries.map(|entry| -entry));
        let distance = entries[axis];
        let meets = distance >= 0.0 && (0..3).all(|a| distance < self.exit(a, last[a]));
        meets.then(|| self.entry(axis, distance, first, last))
    }

    /// The far corner of a block of cells, from a cell that is at `local` in the frame of `low` and `high`.
    #[inline(always)]
    fn last_of(&self, pos: [i32; 3], local: [u32; 3], low: [u32; 3], high: [u32; 3]) -> [i32; 3] {
        let to = |a: usize| if self.step[a] < 0 { low[a] } else { high[a] };
        from_fn(|a| pos[a].saturating_add(to(a) as i32 - local[a] as i32))
    }

    /// The first cell beyond the block that ends at `last`; `None` past the ends of `i32`.
    #[inline(always)]
    fn leap(&self, mut from: [i32; 3], last: [i32; 3]) -> Option<Step> {
        let exits = from_fn(|a| self.exit(a, last[a]));
        let axis = least(exits);
        from[axis] = last[axis].checked_add(self.step[axis])?;
        Some(self.entry(axis, exits[axis], from, last))
    }

    /// Goes brick by brick through the part of a chunk that ends at `end`, from the brick that ends at `last`,
    /// until one has something in the layers that the ray passes. `corner` is the chunk's.
    #[inline(always)]
    fn seek<'a, T: Value>(
        &self,
        at: Step,
        [mut last, end, corner]: [[i32; 3]; 3],
        reach: f64,
        chunk: &'a PackedChunk<T>,
    ) -> Option<(Step, Option<Brick<'a, T>>)> {
        let (Step { pos: mut first, mut axis, mut distance }, mut exits) =
            (at, from_fn(|a| self.exit(a, last[a])));
        loop {
            let out = least(exits);
            if let Some(brick) = chunk.brick_at(within(corner, first)) {
                let [a, b] = [distance, exits[out]].map(|at| self.coordinate(1, at, first[1], last[1]));
                let layers = [a.min(b), a.max(b)].map(|y| y.wrapping_sub(corner[1]) as u32);
                if brick.has_any_in(layers) {
                    let is_first = first == at.pos;
                    return Some((
                        if is_first { at } else { self.entry(axis, distance, first, last) },
                        Some((last, brick)),
                    ));
                }
            }
            (axis, distance) = (out, exits[out]);
            let left = end[axis].abs_diff(last[axis]);
            first[axis] = last[axis].checked_add(self.step[axis]).filter(|_| distance <= reach)?;
            if left == 0 {
                return Some((self.entry(axis, distance, first, last), None));
            }
            last[axis] += self.step[axis] * left.min(BRICK_SIDE) as i32;
            exits[axis] = self.exit(axis, last[axis]);
        }
    }

    /// Goes cell by cell through the block that ends at `last`, until `find` finds something or the ray ends.
    #[inline(always)]
    fn walk<'a, T>(
        &self,
        mut at: Step,
        last: [i32; 3],
        reach: f64,
        mut find: impl FnMut([i32; 3]) -> Option<&'a T>,
    ) -> ControlFlow<Option<RayHit<'a, T>>, Option<Step>> {
        let mut exits = from_fn(|a| self.exit(a, at.pos[a]));
        while at.distance <= reach {
            if let Some(value) = find(at.pos) {
                let face = (at.axis != INSIDE).then(|| Face::on_axis(at.axis, self.step[at.axis] < 0));
                return Break(Some(RayHit {
                    cell: at.pos.into(),
                    value,
                    face,
                    distance: at.distance.max(0.0),
                }));
            }
            // Which axis comes next cannot be predicted, so all three are worked out and one is kept.
            (at.axis, at.distance) = (least(exits), exits.into_iter().reduce(lesser).unwrap_or_default());
            let is_leaving = (0..3).fold(false, |any, a| any | (a == at.axis) & (at.pos[a] == last[a]));
            if is_leaving {
                let Some(beyond) = last[at.axis].checked_add(self.step[at.axis]) else { break };
                return Continue(Some(Step {
                    pos: from_fn(|a| if a == at.axis { beyond } else { at.pos[a] }),
                    ..at
                }));
            }
            at.pos = from_fn(|a| at.pos[a] + select_unpredictable(a == at.axis, self.step[a], 0));
            exits = from_fn(|a| self.exit(a, at.pos[a]));
        }
        Break(None)
    }
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// The first filled cell within `max_distance`, which may be infinite. Positions and distances are
    /// in cells, and `direction` may have any length. A zero or non-finite ray hits nothing.
    pub fn raycast(&self, origin: [f64; 3], direction: [f64; 3], max_distance: f64) -> Option<RayHit<'_, T>> {
        self.raycast_where(origin, direction, max_distance, |_, _| true)
    }

    /// Like [`raycast`](Self::raycast), passing through the cells that `stops` says no to.
    pub fn raycast_where(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        max_distance: f64,
        stops: impl FnMut(CellPos, &T) -> bool,
    ) -> Option<RayHit<'_, T>> {
        let mut absent_chunks = 0;
        let skip = |ray: &Ray, at: Step| {
            absent_chunks += 1;
            if absent_chunks <= self.chunk_count() {
                return Some(at);
            }
            // By now it is cheaper to try every chunk than to go on through empty space.
            absent_chunks = 0;
            let entries = self.chunks().filter_map(|(key, _)| ray.enter(self.size.chunk_box(key)?));
            let ahead = entries.filter(|next| next.distance >= at.distance);
            ahead.min_by(|a, b| a.distance.total_cmp(&b.distance))
        };
        let chunks = |key| Continue(self.chunk(key).map(|chunk| &**chunk));
        trace(self.size, [origin, direction], max_distance, chunks, skip, stops)
    }
}

/// [`Map::raycast_where`], through chunks that are kept anywhere. `chunks` is asked for each as the ray comes to
/// it, perhaps more than once, and may end the ray. It costs every chunk on the way, empty or not.
#[inline]
pub fn raycast_chunks<'a, C: Chunk>(
    size: ChunkSize,
    origin: [f64; 3],
    direction: [f64; 3],
    max_distance: f64,
    chunks: impl FnMut(ChunkKey) -> ControlFlow<(), Option<&'a C>>,
    stops: impl FnMut(CellPos, &C::Value) -> bool,
) -> Option<RayHit<'a, C::Value>> {
    trace(size, [origin, direction], max_distance, chunks, |_, at| Some(at), stops)
}

/// After each empty chunk, `skip` may move the ray on to the next that is not.
#[inline(always)]
fn trace<'a, C: Chunk>(
    size: ChunkSize,
    [origin, direction]: [[f64; 3]; 2],
    max_distance: f64,
    mut chunks: impl FnMut(ChunkKey) -> ControlFlow<(), Option<&'a C>>,
    mut skip: impl FnMut(&Ray, Step) -> Option<Step>,
    mut stops: impl FnMut(CellPos, &C::Value) -> bool,
) -> Option<RayHit<'a, C::Value>> {
    let ray = Ray::new(origin, direction)?;
    let mut at = match CellPos::containing(origin) {
        Some(pos) => Step { pos: pos.to_array(), axis: INSIDE, distance: 0.0 },
        None => ray.enter(CellBox::EVERYWHERE)?,
    };
    let top = size.to_array().map(|cells| cells - 1);
    while at.distance <= max_distance {
        let (key, local) = match size.is_default() {
            true => ChunkSize::DEFAULT.split(at.pos.into()),
            false => size.split(at.pos.into()),
        };
        let last_of = |low, high| ray.last_of(at.pos, local.to_array(), low, high);
        let Some(chunk) = chunks(key).continue_value()? else {
            at = ray.leap(at.pos, last_of([0; 3], top))?;
            at = skip(&ray, at)?;
            continue;
        };
        let corner: [i32; 3] = from_fn(|a| at.pos[a].wrapping_sub_unsigned(local.to_array()[a]));
        let end = last_of([0; 3], top);
        let next = match chunk.as_packed().filter(|packed| packed.has_bricks()) {
            Some(packed) => {
                let brick = local.to_array().map(|cell| cell & !(BRICK_SIDE - 1));
                let last = last_of(brick, from_fn(|a| (brick[a] + BRICK_SIDE - 1).min(top[a])));
                match ray.seek(at, [last, end, corner], max_distance, packed)? {
                    (beyond, None) => Continue(Some(beyond)),
                    (at, Some((last, brick))) => ray.walk(at, last, max_distance, |pos| {
                        brick.get_local(within(corner, pos)).filter(|value| stops(pos.into(), value))
                    }),
                }
            }
            None => ray.walk(at, end, max_distance, |pos| {
                chunk.get(within(corner, pos)).filter(|value| stops(pos.into(), value))
            }),
        };
        match next {
            Continue(next) => at = next?,
            Break(hit) => return hit,
        }
    }
    None
}
