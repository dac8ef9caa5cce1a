//! A line of points that knows its length.

use glam::DVec3;
use std::sync::Arc;

/// Points in cells, about half a cell apart and on the running surface. The middle of cell 0 is 0.5. A clone shares them.
#[derive(Clone, Debug, PartialEq)]
pub struct CentreLine {
    /// Never empty.
    points: Arc<[[f64; 3]]>,
    /// How far along each is.
    pub(super) stations: Arc<[f64]>,
}

/// The share of the way from `a` to `b` that is closest to a point.
pub(super) fn closest(a: DVec3, b: DVec3, point: DVec3) -> f64 {
    ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0)
}

impl CentreLine {
    pub(super) fn new(mut points: Vec<[f64; 3]>) -> Self {
        let end = points[points.len() - 1];
        points.dedup_by(|a, b| DVec3::from(*a).distance((*b).into()) < 1e-9);
        points.last_mut().into_iter().for_each(|last| *last = end);
        let lengths = points.array_windows().map(|[a, b]| DVec3::from(*a).distance((*b).into()));
        let stations = std::iter::once(0.0).chain(lengths).scan(0.0, |sum, length| {
            *sum += length;
            Some(*sum)
        });
        Self { stations: stations.collect(), points: points.into() }
    }

    /// Its points, from one end to the other.
    pub fn points(&self) -> &[[f64; 3]] {
        &self.points
    }

    /// In cells, up and down included.
    pub fn length(&self) -> f64 {
        self.stations[self.stations.len() - 1]
    }

    /// The point that lies so far along, or else the nearer end.
    pub fn at(&self, distance: f64) -> [f64; 3] {
        let next = self.stations.partition_point(|own| *own <= distance);
        if next == 0 || next == self.points.len() {
            return self.points[next.saturating_sub(1)];
        }
        let share = (distance - self.stations[next - 1]) / (self.stations[next] - self.stations[next - 1]);
        DVec3::from(self.points[next - 1]).lerp(self.points[next].into(), share).into()
    }

    /// Its points from one distance to another, which may be the smaller.
    pub(super) fn between(&self, from: f64, to: f64) -> Vec<[f64; 3]> {
        let [first, end] =
            [from.min(to), from.max(to)].map(|at| self.stations.partition_point(|own| *own <= at));
        let mut points =
            [&[self.at(from.min(to))], &self.points[first..end], &[self.at(from.max(to))]].concat();
        if to < from {
            points.reverse();
        }
        points
    }

    /// How far along it passes closest to a point, and how close.
    pub(super) fn nearest(&self, point: [f64; 3]) -> (f64, f64) {
        let point = DVec3::from(point);
        let pieces = self.points.array_windows().zip(self.stations.array_windows());
        let found = pieces.map(|(ends, [from, to])| {
            let [a, b] = ends.map(DVec3::from);
            let share = closest(a, b, point);
            (from + (to - from) * share, a.lerp(b, share).distance(point))
        });
        found.fold(
            (0.0, point.distance(self.points[0].into())),
            |best, own| if own.1 < best.1 { own } else { best },
        )
    }
}
