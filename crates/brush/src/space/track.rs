//! The centre line of a curved edge: a straight, with half of a round corner at either end.
//!
//! Its sines and arc tangents are libm's, which works them out with the four basic operations, alike everywhere.

use crate::{Column, Rect};
use smallvec::SmallVec;
use std::ops::{Add, Mul, Neg, Sub};

/// A place or a direction on the map, in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Plane {
    pub(crate) x: f64,
    pub(crate) z: f64,
}

impl Plane {
    /// From the middle of one column to that of another.
    pub(crate) fn between(from: Column, to: Column) -> Self {
        Self { x: f64::from(to.x) - f64::from(from.x), z: f64::from(to.z) - f64::from(from.z) }
    }

    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.z * other.z
    }

    /// Positive if `other` lies toward [`across`](Self::across).
    pub(crate) fn cross(self, other: Self) -> f64 {
        self.x * other.z - self.z * other.x
    }

    /// With a quarter turn that takes +X to +Z.
    pub(crate) fn across(self) -> Self {
        Self { x: -self.z, z: self.x }
    }

    pub(crate) fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub(crate) fn unit(self) -> Self {
        self * self.length().recip()
    }

    /// From -π to π, toward [`across`](Self::across).
    pub(crate) fn angle_to(self, other: Self) -> f64 {
        libm::atan2(self.cross(other), self.dot(other))
    }

    /// The column that it lies in, counted from the middle of `origin`.
    pub(crate) fn column(self, origin: Column) -> Column {
        let along = |from: i32, by: f64| (i64::from(from) + libm::floor(by + 0.5) as i64) as i32;
        Column::new(along(origin.x, self.x), along(origin.z, self.z))
    }
}

impl Add for Plane {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl Sub for Plane {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Mul<f64> for Plane {
    type Output = Self;

    fn mul(self, by: f64) -> Self {
        Self { x: self.x * by, z: self.z * by }
    }
}

impl Neg for Plane {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

/// A place on a line, and the way that the line leads there, of length 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bearing {
    pub(crate) at: Plane,
    pub(crate) ahead: Plane,
}

impl Bearing {
    /// After going some way while turning by `curvature` for each cell.
    pub(crate) fn after(self, distance: f64, curvature: f64) -> Self {
        let Self { at, ahead } = self;
        if curvature == 0.0 {
            return Self { at: at + ahead * distance, ahead };
        }
        let (sin, cos) = libm::sincos(distance * curvature);
        let at = at + (ahead * sin + ahead.across() * (1.0 - cos)) * curvature.recip();
        Self { at, ahead: ahead * cos + ahead.across() * sin }
    }
}

/// How an edge leaves a corner.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounding {
    /// From the node to where the edge is straight.
    lead: f64,
    /// Of half the arc.
    length: f64,
    /// On the way toward the node.
    curvature: f64,
    /// Whether the edges are too short for the least radius.
    pub(crate) is_too_sharp: bool,
}

impl Rounding {
    /// For the edge that leads along `own` from a node that it shares with one along `other`. The turn begins `round`
    /// cells from the node, or as much sooner as the `least` radius needs, and takes at most half of each edge.
    pub(crate) fn new(own: Plane, other: Plane, least: f64, round: f64) -> Self {
        let turn = (-own).angle_to(other);
        if turn.abs() < 1e-6 {
            return Self::default();
        }
        let tangent = libm::tan(turn.abs() / 2.0);
        let lead = round.max(least * tangent).min(own.length().min(other.length()) / 2.0);
        let (radius, is_too_sharp) = (lead / tangent, lead < least * tangent - 1e-9);
        if radius < 0.05 {
            return Self { is_too_sharp, ..Self::default() };
        }
        Self { lead, length: radius * turn.abs() / 2.0, curvature: turn.signum() / radius, is_too_sharp }
    }

    pub(crate) fn turns(&self) -> bool {
        self.length > 0.0
    }
}

/// Places along it are *stations*. On the straight those count from the world's origin, so that an edge keeps them
/// when it is made longer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    /// Its places count from the middle of this column.
    pub(crate) origin: Column,
    ahead: Plane,
    /// The station of the origin.
    zero: f64,
    /// The stations between which it is straight.
    straight: [f64; 2],
    pub(crate) roundings: [Rounding; 2],
}

/// No stretch is covered by more rectangles than this.
const MOST_PARTS: f64 = 1024.0;

impl Track {
    /// The two columns must differ.
    pub(crate) fn new([from, to]: [Column; 2], roundings: [Rounding; 2]) -> Self {
        let way = Plane::between(from, to);
        let zero = Plane::between(Column::default(), from).dot(way.unit());
        let straight = [zero + roundings[0].lead, zero + way.length() - roundings[1].lead];
        Self { origin: from, ahead: way.unit(), zero, straight, roundings }
    }

    /// Its first and its last station.
    pub(crate) fn ends(&self) -> [f64; 2] {
        [self.straight[0] - self.roundings[0].length, self.straight[1] + self.roundings[1].length]
    }

    pub(crate) fn at(&self, station: f64) -> Bearing {
        let on_straight = station.max(self.straight[0]).min(self.straight[1]);
        let bearing = Bearing { at: self.ahead * (on_straight - self.zero), ahead: self.ahead };
        let curvature = match station - on_straight {
            0.0 => return bearing,
            ..0.0 => -self.roundings[0].curvature,
            _ => self.roundings[1].curvature,
        };
        bearing.after(station - on_straight, curvature)
    }

    /// The most that it turns for each cell, within one of a station.
    pub(crate) fn curvature_near(&self, station: f64) -> f64 {
        let is_near = [station - 1.0 < self.straight[0], station + 1.0 > self.straight[1]];
        (0..2).filter(|end| is_near[*end]).map(|end| self.roundings[end].curvature.abs()).fold(0.0, f64::max)
    }

    pub(crate) fn column(&self, station: f64) -> Column {
        self.at(station).at.column(self.origin)
    }

    /// The stations from which it is all but straight to the next.
    pub(crate) fn corners(&self) -> SmallVec<[f64; 18]> {
        let arc = |from: f64, to: f64| {
            let parts = if from < to { 8 } else { 0 };
            (0..parts).map(move |i| from + (to - from) * f64::from(i) / 8.0)
        };
        let [first, last] = self.ends();
        arc(first, self.straight[0])
            .chain([self.straight[0]])
            .chain(arc(self.straight[1], last))
            .chain([last])
            .collect()
    }

    /// Its [corners](Self::corners) with their places.
    pub(crate) fn outline(&self) -> Outline {
        Outline(self.corners().into_iter().map(|station| (station, self.at(station).at)).collect())
    }

    /// Rectangles around the columns that a stretch passes through, each with its own stations.
    pub(crate) fn cover(&self, [from, to]: [f64; 2]) -> impl Iterator<Item = (Rect, [f64; 2])> {
        let parts = ((to - from) / 8.0).clamp(0.0, MOST_PARTS) as u32 + 1;
        let station = move |part: u32| from + (to - from) * f64::from(part) / f64::from(parts);
        (0..parts).map(move |part| {
            let stations @ [from, to] = [station(part), station(part + 1)];
            let mut rect = Rect::new(self.column(from), self.column(to));
            // An arc bulges from its chords.
            if from < self.straight[0] || self.straight[1] < to {
                let inner = self.corners().into_iter().filter(|own| (from..to).contains(own));
                rect = inner.fold(rect, |rect, own| rect.union(Rect::single(self.column(own)))).grown(1);
            }
            (rect, stations)
        })
    }

    /// A stretch that holds all of it that lies in `rect`.
    pub(crate) fn within(&self, rect: Rect) -> Option<[f64; 2]> {
        let ([first, last], (min, max)) = (self.ends(), (rect.min(), rect.max()));
        let corners = [min, max, Column::new(min.x, max.z), Column::new(max.x, min.z)];
        let along = corners.map(|corner| self.zero + Plane::between(self.origin, corner).dot(self.ahead));
        let (from, to) = (
            along.into_iter().fold(f64::MAX, f64::min) - 1.0,
            along.into_iter().fold(f64::MIN, f64::max) + 1.0,
        );
        // Off the straight, how far along a place lies says little of its station.
        let from = if from < self.straight[0] { first } else { from.min(self.straight[1]) };
        let to = if to > self.straight[1] { last } else { to.max(self.straight[0]) };
        let mut inside = self.cover([from, to]).filter(|part| part.0.intersects(rect)).map(|part| part.1);
        let start = inside.next()?;
        Some([start[0], inside.last().unwrap_or(start)[1]])
    }
}

/// Where two stretches cross, as the share of each that lies before that.
pub(crate) fn crossing([a, b]: [Plane; 2], [c, d]: [Plane; 2]) -> Option<[f64; 2]> {
    let slant = (b - a).cross(d - c);
    let shares = [(c - a).cross(d - c) / slant, (c - a).cross(b - a) / slant];
    (slant.abs() > 1e-9 && shares.iter().all(|share| (-1e-9..=1.0 + 1e-9).contains(share))).then_some(shares)
}

/// A track as straight stretches between stations.
pub(crate) struct Outline(pub(crate) SmallVec<[(f64, Plane); 18]>);

impl Outline {
    /// No more than its distance from another that is moved by `shift`.
    pub(crate) fn gap_to(&self, other: &Self, shift: Plane) -> f64 {
        let most =
            |outline: &Self, way: Plane| outline.0.iter().map(|own| own.1.dot(way)).fold(f64::MIN, f64::max);
        let ways = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, z)| Plane { x, z });
        ways.map(|way| shift.dot(way) - most(other, -way) - most(self, way)).into_iter().fold(0.0, f64::max)
    }

    /// The station nearest to a place, and how far off that is.
    pub(crate) fn nearest(&self, place: Plane) -> (f64, f64) {
        let on_stretch = |&[(from, a), (to, b)]: &[(f64, Plane); 2]| {
            let share = ((place - a).dot(b - a) / (b - a).dot(b - a).max(1e-12)).clamp(0.0, 1.0);
            (from + (to - from) * share, (a + (b - a) * share - place).length())
        };
        self.0.array_windows().map(on_stretch).min_by(|a, b| a.1.total_cmp(&b.1)).expect("it has two ends")
    }
}
