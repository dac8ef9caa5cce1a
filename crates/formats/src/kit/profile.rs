//! What a piece looks like from above along one side of a cell. Two pieces join where their profiles are alike.

use super::pose::{Pose, across, turned};
use super::shape::{Hit, mean, median, share};
use glam::Vec3;

const SAMPLES: usize = 25;
/// The samples that the way itself runs through.
const MIDDLE: std::ops::RangeInclusive<usize> = 9..=15;

#[derive(Clone)]
pub(super) struct Profile {
    spots: Vec<Option<Hit>>,
    /// The height in its middle.
    pub(super) level: f32,
}

impl Profile {
    /// Across the line that lies `out` from the middle of a `cell`, toward +Z after `side` quarter turns.
    pub(super) fn across(pose: &Pose<'_>, cell: [u8; 2], side: i32, out: f32) -> Self {
        let spot = |along| {
            let point = turned(Vec3::new(along, 0.0, out), side);
            pose.top(point.x + f32::from(cell[0]), point.z + f32::from(cell[1]))
        };
        let spots = Vec::from_iter(across(SAMPLES, 0.483).map(spot));
        let heights = |spots: &[Option<Hit>]| median(spots.iter().flatten().map(|hit| hit.at));
        Self { level: heights(&spots[MIDDLE]).or_else(|| heights(&spots)).unwrap_or(0.0), spots }
    }

    /// Just inside a side of a cell.
    pub(super) fn edge(pose: &Pose<'_>, cell: [u8; 2], side: i32) -> Self {
        Self::across(pose, cell, side, 0.487)
    }

    /// With heights from the level.
    fn spots(&self, level: f32) -> impl DoubleEndedIterator<Item = Option<Hit>> {
        self.spots.iter().map(move |spot| spot.map(|hit| Hit { at: hit.at - level, ..hit }))
    }

    /// What lies near its end, with the height from the level.
    pub(super) fn rim(&self) -> Option<Hit> {
        self.spots(self.level).next().flatten()
    }

    /// Whether there is anything in its middle.
    pub(super) fn has_deck(&self) -> bool {
        self.spots[MIDDLE].iter().all(Option::is_some)
    }

    /// Whether both its halves have something that is not as its middle is, as an open end has.
    pub(super) fn has_verges(&self) -> bool {
        let differ = |a: Option<Hit>, b: Option<Hit>| match a.zip(b) {
            Some((a, b)) => (a.at - b.at).abs() > 0.004 || !a.colour.is_like(b.colour),
            None => a.is_some() != b.is_some(),
        };
        let is_varied = |half: &[Option<Hit>]| half.windows(2).any(|pair| differ(pair[0], pair[1]));
        self.spots.iter().any(Option::is_some)
            && is_varied(&self.spots[..=SAMPLES / 2])
            && is_varied(&self.spots[SAMPLES / 2..])
    }

    /// How far its highest spot is above the level.
    pub(super) fn parapet(&self) -> f32 {
        self.spots(self.level).flatten().map(|hit| hit.at).fold(0.0, f32::max)
    }
}

/// From 0 to 1. Heights that differ by `step` are wholly unlike. Colour counts for less, as it may be paint.
fn unlike(a: Option<Hit>, b: Option<Hit>, step: f32) -> f32 {
    match (a, b) {
        (Some(a), Some(b)) => {
            let beyond_noise = |difference: f32| (difference * 1.5 - 0.5).clamp(0.0, 1.0);
            // Battlements differ from end to end, so above a step it matters less how far.
            let [low, high] = [a.at, b.at].map(|at| at.clamp(-step, step));
            let height =
                beyond_noise((low - high).abs() / step).max(beyond_noise((a.at - b.at).abs() / step) * 0.3);
            height.max(beyond_noise(a.colour.distance(b.colour) / 0.16) * 0.75)
        }
        (None, None) => 0.0,
        _ => 1.0,
    }
}

/// The open end of a way: something level in the middle, between two verges that are alike.
pub(super) struct Gauge {
    pub(super) profile: Profile,
    /// What runs through it. Between two rails that may be nothing.
    pub(super) way: Option<Hit>,
    step: f32,
    /// For each sample: 0 on the way, and 1 or 2 on a verge.
    zones: Vec<usize>,
}

impl Gauge {
    /// Above this, two profiles do not join.
    const TOLERANCE: f32 = 0.45;

    pub(super) fn new(profile: Profile) -> Option<Self> {
        let spots = Vec::from_iter(profile.spots(profile.level));
        let relief = spots.iter().flatten().map(|hit| hit.at.abs()).fold(0.0, f32::max);
        let step = (relief * 0.7).clamp(0.008, 0.12);
        let oddness = |own: &Option<Hit>| mean(spots[MIDDLE].iter().map(|other| unlike(*own, *other, step)));
        let way = *spots[MIDDLE].iter().min_by(|a, b| oddness(a).total_cmp(&oddness(b)))?;
        let zone = |(i, spot): (usize, &Option<Hit>)| match unlike(*spot, way, step) > 0.5 {
            true if !(11..=13).contains(&i) => 1 + usize::from(i > SAMPLES / 2),
            _ => 0,
        };
        let zones = Vec::from_iter(spots.iter().enumerate().map(zone));
        let is_level =
            share(spots[MIDDLE].iter().map(|spot| spot.is_none_or(|hit| hit.at.abs() < 0.015))) > 0.5;
        let gauge = Self { profile, way, step, zones };
        let is_symmetric = gauge.compare(spots.into_iter().rev()) < Self::TOLERANCE;
        (is_level && is_symmetric && gauge.zones.contains(&1) && gauge.zones.contains(&2)).then_some(gauge)
    }

    /// The way and each verge count alike, however narrow they are.
    fn compare(&self, spots: impl Iterator<Item = Option<Hit>>) -> f32 {
        let errors = self.profile.spots(self.profile.level).zip(spots).map(|(a, b)| unlike(a, b, self.step));
        let errors = Vec::from_iter(errors.zip(&self.zones));
        let of = |zone| mean(errors.iter().filter(|(_, own)| **own == zone).map(|(error, _)| *error));
        of(0).max(of(1)).max(of(2))
    }

    /// How unlike the open end a profile is, from 0 to 1, at whatever height.
    pub(super) fn error(&self, other: &Profile) -> f32 {
        self.compare(other.spots(other.level))
    }

    /// The [`error`](Self::error) of a profile that joins it.
    pub(super) fn joins(&self, other: &Profile) -> Option<f32> {
        Some(self.error(other)).filter(|error| *error < Self::TOLERANCE)
    }

    /// Whether a spot is on the way, in a piece where that has this level.
    pub(super) fn is_way(&self, spot: Option<Hit>, level: f32) -> bool {
        unlike(spot.map(|hit| Hit { at: hit.at - level, ..hit }), self.way, self.step) <= 0.5
    }

    /// The share of a closed side that is of another material than the verge.
    pub(super) fn stray(&self, side: &Profile) -> f32 {
        let is_stray = |spot: &Option<Hit>| {
            spot.zip(self.profile.rim()).is_some_and(|(a, b)| !a.colour.is_like(b.colour))
        };
        share(side.spots.iter().map(is_stray))
    }

    /// Whether no way leads out through a side, as half of one does from the corner of a square.
    pub(super) fn is_closed(&self, side: &Profile, level: f32) -> bool {
        match self.way {
            Some(_) => {
                share(side.spots.iter().map(|spot| self.is_way(*spot, level))) <= 0.3
                    && self.joins(side).is_none()
            }
            None => self.joins(side).is_none(),
        }
    }
}
