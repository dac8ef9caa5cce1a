//! Finding nodes for a path between two points.
//!
//! The search strides over the land a few cells at a time, turning a little at each node, and carries the path's height
//! along. So it finds switchbacks by itself, and what it finds keeps to the style. Nodes that are not needed then go.

use crate::paint::{Canvas, Watch, in_cells};
use crate::rules::{Painting, StyleRules};
use crate::scene::Stratum;
use crate::space::Plane;
use crate::{Base, Brush, BrushError, Column, Evaluator, Form, Point, Rect, Region};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tilecraft_grid::StackKey;

/// How far apart the two points may be, along X and along Z.
const FARTHEST: u64 = 2048;
/// The search gives up after this many nodes.
const MOST_NODES: usize = 1_500_000;
/// How far a path may lie above or below the land.
const MOST_GAP: f64 = 12.0;

/// What a style allows.
struct Manner {
    /// In order round the compass.
    strides: Vec<[i32; 2]>,
    /// By how many of those it may turn at a node.
    turn: usize,
    /// The shortest stride.
    stride: f64,
    gradient: f64,
    /// `None` for tiles, which run along the axes.
    radius: Option<(f64, f64)>,
    is_river: bool,
}

impl Manner {
    fn of(style: &StyleRules) -> Option<Self> {
        let (is_river, turned) =
            (style.is_river(), |[x, z]: [i32; 2], quarters| (0..quarters).fold([x, z], |[x, z], _| [-z, x]));
        let Some(curve) = style.curve() else {
            let run = style.grading()?.run as i32 + style.grading()?.radius as i32 * 2;
            let strides = (0..4).map(|quarters| turned([run + 3, 0], quarters)).collect();
            let stride = f64::from(run + 3);
            return Some(Self { strides, turn: 1, stride, gradient: 1.01 / stride, radius: None, is_river });
        };
        // A stride is long enough to rise by a whole cell, and to turn by two headings at both ends.
        let least = (if is_river { 6.0 } else { 1.13 / curve.gradient }).max(1.02 * curve.radius).max(4.0);
        let unit = libm::ceil(least / 4.0) as i32;
        let strides = (0..4).flat_map(|quarters| {
            [[4, 0], [4, 2], [3, 3], [2, 4]].map(|own| turned(own.map(|v| v * unit), quarters))
        });
        let radius = Some((curve.radius, curve.round));
        Some(Self {
            strides: strides.collect(),
            turn: 2,
            stride: f64::from(4 * unit),
            gradient: 0.9 * curve.gradient,
            radius,
            is_river,
        })
    }

    /// Whether a path may go from one edge into the next.
    fn may_turn(&self, from: Plane, to: Plane) -> bool {
        match self.radius {
            None => from.dot(to) >= 0.0,
            // A sharper corner would cut off too much of its edges' length.
            Some((radius, _)) => {
                let angle = from.angle_to(to).abs();
                angle < 0.95 && 2.0 * radius * libm::tan(angle / 2.0) <= from.length().min(to.length())
            }
        }
    }

    fn may_climb(&self, way: Plane, rise: f64) -> bool {
        let is_straight = self.radius.is_some() || way.x * way.z == 0.0;
        is_straight && if self.is_river { rise <= 1e-9 } else { rise.abs() <= self.gradient * way.length() }
    }
}

#[derive(Clone, Copy)]
struct Stop {
    column: Column,
    y: f64,
}

struct Survey<'a> {
    canvas: Canvas<'a>,
    rank: i64,
    area: Rect,
    /// Rooms and placements.
    obstacles: Vec<&'a Brush>,
    /// The height that a path would have, and what it costs to be there.
    known: FxHashMap<Column, Option<(f64, f64)>>,
}

impl Survey<'_> {
    fn at(&mut self, column: Column) -> Option<(f64, f64)> {
        *self.known.entry(column).or_insert_with(|| {
            let land =
                self.area.contains(column).then(|| self.canvas.land((self.rank, Stratum::Path), column))?;
            let near = Rect::single(column).grown(2);
            let is_in_the_way =
                |own: &&Brush| own.shape.as_ref().is_some_and(|shape| !shape.bounds_in(near).is_empty());
            let toll = if self.obstacles.iter().any(is_in_the_way) { 200.0 } else { 0.0 };
            Some(if land.water.is_some() {
                (in_cells(land.top()?) + 0.6, toll + 4.0)
            } else {
                (in_cells(land.top()?), toll)
            })
        })
    }

    /// Its length, with more for earthworks, water and what is built; `None` if it leaves the land.
    fn cost(&mut self, from: Stop, to: Stop, pitch: f64) -> Option<f64> {
        let way = Plane::between(from.column, to.column);
        let (count, mut sum) = (libm::ceil(way.length() / pitch) as u32, 0.0);
        for share in (1..=count).map(|i| f64::from(i) / f64::from(count)) {
            let (land, toll) = self.at((way * share).column(from.column))?;
            let gap = Some((from.y + (to.y - from.y) * share - land).abs()).filter(|gap| *gap <= MOST_GAP)?;
            sum += 1.0 + toll + 0.5 * (gap - 0.5).max(0.0) + 0.15 * gap * gap;
        }
        Some(sum * way.length() / f64::from(count.max(1)))
    }
}

struct Node {
    stop: Stop,
    heading: usize,
    parent: usize,
    cost: f64,
}

/// The stops of a way from `start` to `goal`.
fn search(survey: &mut Survey<'_>, manner: &Manner, [start, goal]: [Stop; 2]) -> Option<Vec<Stop>> {
    let (count, pitch) = (manner.strides.len(), manner.stride / 2.9);
    let mut nodes = vec![Node { stop: start, heading: 0, parent: 0, cost: 0.0 }];
    let (mut open, mut best) = (BinaryHeap::from([(Reverse(0), Reverse(0))]), FxHashMap::default());
    let cell = (manner.stride / 2.0) as i32;
    while let Some((_, Reverse(index))) = open.pop().filter(|_| nodes.len() < MOST_NODES) {
        let Node { stop, heading, parent, cost } = nodes[index];
        let lineage =
            |from: usize| std::iter::successors(Some(from), |own| (*own > 0).then(|| nodes[*own].parent));
        if heading == count {
            return Some(
                Vec::from_iter(lineage(index).map(|own| nodes[own].stop)).into_iter().rev().collect(),
            );
        }
        let mut onward = Vec::new();
        let (before, rest) = (
            Plane::between(nodes[parent].stop.column, stop.column),
            Plane::between(stop.column, goal.column),
        );
        let may_go = |way: Plane| index == 0 || manner.may_turn(before, way);
        if (index == 0 || rest.length() < 3.0 * manner.stride)
            && may_go(rest)
            && manner.may_climb(rest, goal.y - stop.y)
        {
            onward.push((goal, count));
        }
        let headings = if index == 0 {
            0..count
        } else {
            heading + count - manner.turn..heading + count + manner.turn + 1
        };
        // Tiles can reach the goal only along its row or its file.
        let aligned = [[rest.x as i32, 0], [0, rest.z as i32]].into_iter().filter(|own| {
            manner.radius.is_none() && (2..2 * manner.stride as i32).contains(&(own[0] + own[1]).abs())
        });
        let aligned = aligned.filter_map(|own| {
            Some((
                own,
                manner.strides.iter().position(|other| other.map(i32::signum) == own.map(i32::signum))?,
            ))
        });
        for ([dx, dz], heading) in
            headings.map(|own| (manner.strides[own % count], own % count)).chain(aligned)
        {
            let column = stop.column.offset(dx, dz);
            let (Some((land, _)), way) = (survey.at(column), Plane::between(stop.column, column)) else {
                continue;
            };
            let rise = manner.gradient * way.length();
            let [low, high] = [libm::ceil(stop.y - rise), libm::floor(stop.y + rise)];
            // It may follow the land, or make for the goal's height whatever that costs.
            let wanted = [libm::round(land), libm::round(goal.y)].map(|y| y.max(low).min(high));
            let wanted = if manner.is_river { [land.min(stop.y).max(goal.y); 2] } else { wanted };
            let is_clear = lineage(parent)
                .skip(1)
                .take(16)
                .all(|own| Plane::between(nodes[own].stop.column, column).length() > 0.75 * manner.stride);
            let choices = wanted.into_iter().take(1 + usize::from(wanted[0] != wanted[1]));
            onward.extend(
                choices
                    .filter(|y| is_clear && may_go(way) && manner.may_climb(way, y - stop.y))
                    .map(|y| (Stop { column, y }, heading)),
            );
        }
        for (next, own) in onward {
            let Some(step) = survey.cost(stop, next, pitch) else { continue };
            let turn = if index == 0 || own == count {
                0
            } else {
                ((own + count - heading) % count).min((heading + count - own) % count)
            };
            let cost = cost + step + manner.stride * 2.0 * turn as f64 / count as f64;
            let key =
                (next.column.x.div_euclid(cell), next.column.z.div_euclid(cell), own, next.y as i32 >> 1);
            if best.get(&key).is_none_or(|old| cost < *old) {
                best.insert(key, cost);
                let climb = if manner.is_river { 0.0 } else { (goal.y - next.y).abs() / manner.gradient };
                let estimate = 1.6 * Plane::between(next.column, goal.column).length().max(climb);
                open.push((Reverse(((cost + estimate) * 64.0) as u64), Reverse(nodes.len())));
                nodes.push(Node { stop: next, heading: own, parent: index, cost });
            }
        }
    }
    None
}

/// Leaves out the stops that an edge can pass by at no more cost.
fn simplify(survey: &mut Survey<'_>, manner: &Manner, stops: &mut Vec<Stop>) {
    let way = |a: &Stop, b: &Stop| Plane::between(a.column, b.column);
    let mut first = 0;
    while first + 2 < stops.len() {
        let (from, mut cost, mut furthest) = (stops[first], 0.0, first + 1);
        for last in first + 1..stops.len().min(first + 64) {
            let to = stops[last];
            cost += survey.cost(stops[last - 1], to, 2.0).unwrap_or(f64::MAX);
            let fits = first
                .checked_sub(1)
                .is_none_or(|before| manner.may_turn(way(&stops[before], &from), way(&from, &to)))
                && stops.get(last + 1).is_none_or(|after| manner.may_turn(way(&from, &to), way(&to, after)))
                && from.column != to.column
                && manner.may_climb(way(&from, &to), to.y - from.y);
            if fits && survey.cost(from, to, 2.0).is_some_and(|own| own <= 1.04 * cost) {
                furthest = last;
            }
        }
        stops.drain(first + 1..furthest);
        first += 1;
    }
}

impl Evaluator {
    /// The columns in which [`connect`](Self::connect) looks for a way.
    pub fn connect_area(&self, from: Point, to: Point) -> Rect {
        let between = Rect::new(from.column, to.column);
        let longest = between.size()[0].max(between.size()[1]);
        if longest > FARTHEST {
            Rect::EMPTY
        } else {
            between.grown(longest.clamp(96, 256) as u32).intersection(Rect::ALLOWED)
        }
    }

    /// The stacks whose base chunks `connect` may read, sorted.
    pub fn connect_needs(&self, from: Point, to: Point) -> Vec<StackKey> {
        let area = self.connect_area(from, to);
        let mut reads = Region::from_iter([area]);
        self.scene.land_probes(i64::MAX, area, &mut |probe| reads.add_closely(Rect::single(probe)));
        let mut stacks = Vec::from_iter(reads.stacks(self.size));
        stacks.sort_unstable();
        stacks
    }

    /// The nodes of a path of some style from one point to another, for [`add_path`](crate::BrushEdit::add_path). It
    /// keeps to the style's gradient and radius, with switchbacks where it must, and goes round buildings and water
    /// where it can. A node is set on the ground unless the path needs it above or below that.
    ///
    /// # Errors
    /// If the style is not one for paths, the points are more than 2,048 cells apart, or no way is found.
    pub fn connect(
        &self,
        style: &str,
        from: Point,
        to: Point,
        base: &dyn Base,
    ) -> Result<Vec<Point>, BrushError> {
        let refuse = |cause| BrushError::NoWay { from, to, cause };
        let rules = self
            .scene
            .rules
            .style(style)
            .filter(|own| matches!(own.painting, Painting::Path(_) | Painting::Curve(_)));
        let (rules, manner) = rules
            .and_then(|own| Some((own, Manner::of(own)?)))
            .ok_or_else(|| BrushError::NotAPathStyle(style.to_owned()))?;
        let area = Some(self.connect_area(from, to))
            .filter(|own| !own.is_empty() && from.is_in_range() && to.is_in_range());
        let area = area.ok_or(refuse(
            "they are more than 2,048 cells apart, or out of range; connect some points between them",
        ))?;
        if from.column == to.column {
            return Err(refuse("they are in one column"));
        }
        let is_built = |own: &&Brush| {
            own.form == Form::Placement
                || own.form == Form::Area && matches!(own.painting(), Some(Painting::Room(_)))
        };
        let mut obstacles =
            Vec::from_iter(self.scene.find(area).filter_map(|found| found.brush).filter(is_built));
        obstacles.sort_unstable_by_key(|own| own.id);
        obstacles.dedup_by_key(|own| own.id);
        let (canvas, known) = (self.canvas(base, Watch::Nothing), FxHashMap::default());
        let mut survey = Survey { canvas, rank: rules.rank.into(), area, obstacles, known };
        let mut stop = |at: Point| {
            let y = at.height.map(f64::from).or_else(|| Some(survey.at(at.column)?.0));
            y.map(|y| Stop { column: at.column, y }).ok_or(refuse("there is no ground at one of them"))
        };
        let mut ends = [stop(from)?, stop(to)?];
        let is_reversed = manner.is_river && ends[0].y < ends[1].y;
        is_reversed.then(|| ends.reverse());
        let mut stops = search(&mut survey, &manner, ends)
            .ok_or(refuse("no way over the ground keeps to the style's gradient and radius"))?;
        simplify(&mut survey, &manner, &mut stops);
        is_reversed.then(|| stops.reverse());

        let mut points = vec![from];
        for i in 1..stops.len() - 1 {
            let Stop { column, y } = stops[i];
            let land = survey.at(column).map_or(y, |own| own.0);
            // A node on the ground gives way to its neighbours unless its edges have some gradient to spare.
            let fits =
                |other: Stop| manner.may_climb(Plane::between(other.column, column), (land - other.y) * 1.08);
            let is_free =
                manner.is_river || (land - y).abs() < 0.75 && fits(stops[i - 1]) && fits(stops[i + 1]);
            stops[i].y = if is_free { land } else { y };
            points.push(Point { column, height: (!is_free).then_some(y as i32) });
        }
        points.push(to);
        Ok(points)
    }
}
