//! The centre lines of a network.

use super::route::{Leg, Route};
use crate::paint::{Grader, Watch};
use crate::space::{Bearing, Plane};
use crate::{Base, Brush, BrushError, Column, Edge, Evaluator, Form, Region};
use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft_grid::{CellPos, StackKey};

/// The most cells that the edges of a traced network may run through.
const LONGEST: u64 = 1 << 22;
/// How far apart points lie at most, with room for their being rounded.
const PITCH: f64 = 0.49;

/// Edges that follow each other, each with whether it is walked from its second end.
type Chain<'a> = Vec<(&'a Edge, bool)>;

impl Evaluator {
    /// The stretches of a network between its ends and junctions, and its rings, by place.
    fn chains(&self, name: &str) -> Result<(&Brush, Vec<Chain<'_>>), BrushError> {
        let brush = self.brush(name).ok_or_else(|| BrushError::NoSuchBrush(name.to_owned()))?;
        let refuse = |cause| Err(BrushError::CannotTrace { name: name.to_owned(), cause });
        let owned = self.scene.snapshot.links(brush.id).filter(|link| link.owns);
        let mut edges = Vec::from_iter(
            owned.filter_map(|link| self.scene.edges.get(&link.to)).filter(|own| own.line.length() > 0),
        );
        match brush {
            _ if brush.form != Form::Network => return refuse("it is not a path"),
            _ if !brush.paints() => return refuse("it is switched off, or the tileset lacks its style"),
            _ if edges.iter().map(|edge| edge.line.length()).sum::<u64>() > LONGEST => {
                return refuse("it is more than 4,194,304 cells long");
            }
            _ => edges.sort_by_key(|edge| (edge.ends.map(|end| end.at), edge.id)),
        }
        let mut arms = FxHashMap::<_, Vec<_>>::default();
        edges.iter().for_each(|edge| {
            (0..2).for_each(|end| arms.entry(edge.ends[end].at).or_default().push((*edge, end == 1)))
        });
        let mut starts = Vec::from_iter(edges.iter().flat_map(|edge| [(*edge, false), (*edge, true)]));
        // Where it can, a chain goes the way that it was drawn.
        starts.sort_by_key(|(edge, is_back)| {
            (arms[&edge.ends[usize::from(*is_back)].at].len() == 2, *is_back != edge.is_reversed)
        });
        let (mut walked, mut chains) = (FxHashSet::default(), Vec::new());
        for start in starts {
            let onward = |&(edge, is_back): &(&Edge, bool)| match arms[&edge.ends[usize::from(!is_back)].at][..]
            {
                [a, b] => Some(if a.0.id == edge.id { b } else { a }),
                _ => None,
            };
            let chain = Vec::from_iter(
                std::iter::successors(Some(start), onward).take_while(|own| walked.insert(own.0.id)),
            );
            chains.extend((!chain.is_empty()).then_some(chain));
        }
        Ok((brush, chains))
    }

    /// The stacks whose base chunks [`trace`](Self::trace) may read, sorted.
    ///
    /// # Errors
    /// As for `trace`.
    pub fn trace_needs(&self, name: &str) -> Result<Vec<StackKey>, BrushError> {
        let ((brush, chains), mut stacks) = (self.chains(name)?, Vec::new());
        for chain in chains {
            if !is_curved(brush) {
                stacks.extend(self.route_needs(&route_along(brush, &chain)));
                continue;
            }
            for run in chain.iter().filter_map(|own| self.scene.run(own.0)) {
                for span in run.span_at(run.ends()[0])..=run.span_at(run.ends()[1]) {
                    let (mut reads, [from, to]) = (Region::default(), run.between([span, span + 1]));
                    self.scene.soundings(&run, [from.midpoint(to); 2], &mut |rect| reads.add_closely(rect));
                    stacks.extend(reads.stacks(self.size));
                }
            }
        }
        stacks.sort_unstable();
        stacks.dedup();
        Ok(stacks)
    }

    /// The centre lines of a network of any path style: one for each stretch between ends and junctions, and for each
    /// ring. Points are in cells, at most half a cell apart, and on the running surface. The middle of cell 0 is 0.5.
    ///
    /// # Errors
    /// If there is no such network, it is switched off, or it is more than about four million cells long.
    pub fn trace(&self, name: &str, base: &dyn Base) -> Result<Vec<Vec<[f64; 3]>>, BrushError> {
        let (brush, chains) = self.chains(name)?;
        let line = |chain: Chain<'_>| {
            let is_sunk = brush.rules.as_ref().is_some_and(|style| style.is_river());
            let points = match is_curved(brush) {
                true => self.along_curves(&chain, base),
                false => through_cells(&self.route_levels(&route_along(brush, &chain), base), is_sunk),
            };
            evened(&points)
        };
        Ok(chains.into_iter().map(line).filter(|line| !line.is_empty()).collect())
    }

    fn along_curves(&self, chain: &Chain<'_>, base: &dyn Base) -> Vec<[f64; 3]> {
        let mut points = Vec::new();
        for (run, is_back) in chain.iter().filter_map(|own| Some((self.scene.run(own.0)?, own.1))) {
            let (Some((_, track)), [first, last]) = (run.curve, run.ends()) else { continue };
            let graded =
                Grader::new(&self.scene).grade(&mut self.canvas(base, Watch::Nothing), &run, run.ends());
            let count = libm::ceil((last - first) / 0.4) as u32;
            points.pop();
            points.extend((0..=count).map(|i| {
                let station = first
                    + (last - first) * f64::from(if is_back { count - i } else { i }) / f64::from(count);
                point(track.origin, track.at(station).at, graded.profile.at(station))
            }));
        }
        points
    }
}

fn is_curved(brush: &Brush) -> bool {
    brush.rules.as_ref().is_some_and(|style| style.curve().is_some())
}

fn route_along(brush: &Brush, chain: &Chain<'_>) -> Route {
    let leg = |&(edge, is_back): &(&Edge, bool)| {
        let [from, to] = [is_back, !is_back].map(|is_end| u64::from(is_end) * edge.line.length());
        Leg { edge: *edge, from, to }
    };
    Route { network: brush.id, legs: chain.iter().map(leg).collect() }
}

fn point(origin: Column, at: Plane, y: f64) -> [f64; 3] {
    [f64::from(origin.x) + 0.5 + at.x, y, f64::from(origin.z) + 0.5 + at.z]
}

/// The line through the cells of a tiled path, each with the size of its piece. It is round at corners.
fn through_cells(cells: &[(CellPos, u32)], is_sunk: bool) -> Vec<[f64; 3]> {
    let way = |i: usize| Plane::between(cells[i].0.into(), cells[i + 1].0.into());
    // Border `i` lies after cell `i`. A ramp lies on the lower level, and a fall on the upper.
    let mut borders = Vec::from_iter(
        cells
            .array_windows()
            .map(|[a, b]| if is_sunk { a.0.y.min(b.0.y) + 1 } else { a.0.y.max(b.0.y) })
            .map(f64::from),
    );
    let turns = |i: usize| i > 0 && i + 1 < cells.len() && way(i - 1).dot(way(i)) == 0.0;
    for i in (1..borders.len()).filter(|i| cells[*i].1 > 1 && !turns(*i)) {
        let (length, rise) = (cells[i].1 as usize, (borders[i] - borders[i - 1]).signum() as isize);
        let top = if rise > 0 { i } else { i - 1 };
        for down in (1..length).filter(|_| borders[i] != borders[i - 1]).collect::<Vec<_>>() {
            let y = borders[top] - down as f64 / length as f64;
            top.checked_add_signed(-rise * down as isize)
                .and_then(|own| borders.get_mut(own))
                .into_iter()
                .for_each(|own| *own = y);
        }
    }
    let mut lines = Vec::from_iter((0..cells.len()).map(|i| {
        let (cell, y) = (cells[i].0, f64::from(cells[i].0.y + i32::from(is_sunk)));
        let is_end = i == 0 || i + 1 == cells.len();
        let middle = is_end.then(|| point(cell.into(), Plane::default(), y));
        let border = borders.get(i).map(|y| point(cell.into(), way(i) * 0.5, *y));
        Vec::from_iter(middle.into_iter().chain(border))
    }));
    for i in (0..cells.len()).filter(|i| turns(*i)) {
        let size = (cells[i].1 as usize).min(i).min(cells.len() - 1 - i);
        let (radius, count, y) = (size as f64 - 0.5, 4 * size as u32, borders[i]);
        let (start, curvature) =
            (Bearing { at: way(i - 1) * -radius, ahead: way(i - 1) }, way(i - 1).cross(way(i)) / radius);
        let before = borders[i - size];
        lines[i + 1 - size..i + size].iter_mut().for_each(Vec::clear);
        lines[i].extend((1..=count).map(|step| f64::from(step) / f64::from(count)).map(|share| {
            point(
                cells[i].0.into(),
                start.after(radius * share * std::f64::consts::FRAC_PI_2, curvature).at,
                before + (y - before) * share,
            )
        }));
    }
    lines.concat()
}

/// With more points wherever two lie too far apart.
fn evened(points: &[[f64; 3]]) -> Vec<[f64; 3]> {
    let mut all = Vec::from_iter(points.first().copied());
    for [a, b] in points.array_windows() {
        let count =
            libm::ceil((0..3).map(|i| (b[i] - a[i]) * (b[i] - a[i])).sum::<f64>().sqrt() / PITCH) as u32;
        let count = count.min(4096);
        all.extend(
            (1..=count)
                .map(|step| [0, 1, 2].map(|i| a[i] + (b[i] - a[i]) * f64::from(step) / f64::from(count))),
        );
    }
    all
}
