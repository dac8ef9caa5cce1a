//! Families of pieces that join end to end: roads, rails, rivers and town walls.
//!
//! A straight piece shows what an open side looks like. Which sides of another piece look like that gives both
//! its junction and its turn.

use super::pose::{Pose, is_one};
use super::profile::{Gauge, Profile};
use super::shape::mean;
use super::stock::{Stock, grade};
use glam::Vec3;

/// The longest side of a curve or a ramp, in cells.
const LARGEST: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Junction {
    Straight,
    /// With the side of its footprint.
    Corner(u8),
    Tee,
    Cross,
    End,
    /// With its length.
    Ramp(u8),
}

impl Junction {
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Straight => "straight",
            Self::Corner(_) => "corner",
            Self::Tee => "tee",
            Self::Cross => "cross",
            Self::End => "end",
            Self::Ramp(_) => "ramp",
        }
    }

    pub(super) fn footprint(self) -> [u8; 2] {
        match self {
            Self::Corner(side) => [side; 2],
            Self::Ramp(length) => [1, length],
            _ => [1; 2],
        }
    }

    /// Each as a cell of the footprint and a side of it, in quarter turns from +Z.
    fn openings(self) -> Vec<([u8; 2], i32)> {
        let sides: &[i32] = match self {
            Self::Corner(side) => return vec![([0, side - 1], 0), ([side - 1, 0], 1)],
            Self::Ramp(length) => return vec![([0, 0], 2), ([0, length - 1], 0)],
            Self::Straight => &[0, 2],
            Self::Tee => &[0, 1, 3],
            Self::Cross => &[0, 1, 2, 3],
            Self::End => &[0],
        };
        sides.iter().map(|&side| ([0, 0], side)).collect()
    }

    fn closed_sides(self) -> Vec<([u8; 2], i32)> {
        let ([wide, long], open) = (self.footprint(), self.openings());
        let ends = (0..wide).flat_map(|x| [([x, long - 1], 0), ([x, 0], 2)]);
        let flanks = (0..long).flat_map(|z| [([wide - 1, z], 1), ([0, z], 3)]);
        ends.chain(flanks).filter(|side| !open.contains(side)).collect()
    }

    fn words(self) -> &'static str {
        match self {
            Self::Straight => "straight",
            Self::Corner(_) => "corner bend curve curved turn",
            Self::Tee => "tee t split tsplit tjunction junction",
            Self::Cross => "cross x crossing crossroad crossroads intersection junction",
            Self::End => "end deadend cap",
            Self::Ramp(_) => "ramp hill slope slant",
        }
    }
}

/// A piece as it would stand if it were a junction.
#[derive(Clone)]
pub(super) struct Candidate<'a> {
    pub(super) junction: Junction,
    pub(super) pose: Pose<'a>,
    /// In the order of the junction's openings.
    open: Vec<Profile>,
}

impl<'a> Candidate<'a> {
    /// All that its size allows. A piece need not fill its cells, but it reaches their open sides.
    fn all(pose: Pose<'a>) -> impl Iterator<Item = Self> {
        let size = pose.size();
        let cells = |length: f32| (length - 0.06).ceil() as u8;
        let ([wide, long], far) = ([cells(size.x), cells(size.z)], f32::from(cells(size.z)) - 0.5);
        let is_lane = size.x < 1.12;
        let places = [
            (is_lane && is_one(size.z)).then_some((Junction::Straight, pose, 0.0)),
            (wide == long && size.x.min(size.z) > far)
                .then(|| (Junction::Corner(long), pose.right_at(far).front_at(far), 0.0)),
            (is_one(size.x) && long == 1 && size.z > 0.5).then(|| (Junction::Tee, pose.front_at(0.5), 0.0)),
            // The arms of a cross may lie over the straights beside it, and the tip of an end in the cell beyond.
            ((size.x - size.z).abs() < 0.03 && (0.975..2.05).contains(&size.x)).then_some((
                Junction::Cross,
                pose,
                (size.x - 1.0).max(0.0) / 2.0,
            )),
            (is_lane && (0.5..1.6).contains(&size.z)).then(|| (Junction::End, pose.front_at(0.5), 0.0)),
            (is_lane && size.y > 0.05 && is_one(size.z - far + 0.5))
                .then(|| (Junction::Ramp(long), pose.front_at(far), 0.0)),
        ];
        let places = places.into_iter().flatten().filter(move |_| (1..=LARGEST).contains(&long));
        places.filter_map(|(junction, pose, beyond)| {
            let mut open = Vec::new();
            for (cell, side) in junction.openings() {
                open.push(
                    Some(Profile::across(&pose, cell, side, 0.487 + beyond)).filter(Profile::has_verges)?,
                );
            }
            let candidate = Self { junction, pose, open };
            let is_level = candidate.open.iter().all(|side| (side.level - candidate.level()).abs() < 0.02);
            let suits = if let Junction::Ramp(_) = junction { candidate.rise() > 0.05 } else { is_level };
            suits.then_some(candidate)
        })
    }

    /// Of the way, at a ramp's foot.
    pub(super) fn level(&self) -> f32 {
        let Junction::Ramp(length) = self.junction else { return self.open[0].level };
        // Profiles lie just inside the ends.
        self.open[0].level - self.rise() * 0.013 / f32::from(length)
    }

    pub(super) fn rise(&self) -> f32 {
        let Junction::Ramp(length) = self.junction else { return 0.0 };
        let measured = (self.open[1].level - self.open[0].level) / (1.0 - 0.026 / f32::from(length));
        // A ramp that eases in and out rises less than that, and kits are drawn to round numbers.
        let round = (measured * 40.0).round() / 40.0;
        if (round - measured).abs() < measured * 0.03 { round } else { measured }
    }

    /// How badly it suits the way of a gauge, unless it does not at all.
    fn error(&self, gauge: &Gauge) -> Option<f32> {
        let ends = mean(self.open.iter().map(|side| gauge.joins(side)).collect::<Option<Vec<_>>>()?);
        let level = self.open[0].level;
        // The tip of a long end lies beyond its cell.
        let is_tip = |side: i32| self.junction == Junction::End && self.pose.size().z > 1.12 && side == 2;
        let closed = self.junction.closed_sides().into_iter().filter(|(_, side)| !is_tip(*side));
        let closed = Vec::from_iter(closed.map(|(cell, side)| Profile::edge(&self.pose, cell, side)));
        let is_way = |x: f32, z: f32| gauge.is_way(self.pose.top(x, z), level);
        let inside = match self.junction {
            Junction::Ramp(_) => return Some(ends),
            _ if !closed.iter().all(|side| gauge.is_closed(side, level)) => return None,
            Junction::Straight => {
                let cuts = [-0.3, -0.1, 0.02, 0.22].map(|z| Profile::across(&self.pose, [0, 0], 0, z));
                let holes = if level > 0.55 { 1.0 - self.pose.cover(Vec3::X) } else { 0.0 };
                holes
                    + mean(
                        cuts.iter()
                            .map(|cut| gauge.error(cut).max((cut.level - level).abs() * 20.0).min(1.0)),
                    )
            }
            Junction::Corner(side) => {
                let arc = (f32::from(side) - 0.5) * 0.293;
                f32::from(![0.0, 0.08, arc, arc + 0.08].into_iter().any(|at| is_way(at, at))) * 0.3
            }
            _ => f32::from(!is_way(0.08, 0.1)) * 0.3,
        };
        let overhang = (self.pose.size() - Vec3::ONE).with_y(0.0).max_element();
        let stray = mean(closed.iter().map(|side| gauge.stray(side)));
        Some(ends + inside + stray + f32::from(self.junction.footprint() == [1; 2] && overhang > 0.12))
    }
}

pub(super) struct Way<'a> {
    pub(super) gauge: Gauge,
    /// The best of each junction, and all ramps. The straight comes first.
    pub(super) pieces: Vec<Candidate<'a>>,
    /// Further straights, which have something on them.
    pub(super) straights: Vec<Candidate<'a>>,
}

impl<'a> Way<'a> {
    fn new(straight: &Candidate<'a>, all: &[Candidate<'a>]) -> Option<(Self, f32)> {
        let gauge = Gauge::new(straight.open[0].clone())?;
        let (own, size, is_wall) = (straight.error(&gauge)?, straight.pose.size(), straight.level() > 0.55);
        if size.x < if is_wall { 0.15 } else { 0.3 } {
            return None;
        }
        let is_as_tall = |other: &&Candidate<'_>| match is_wall {
            true => (other.level() - straight.level()).abs() < 0.05,
            false => other.level() <= 0.55,
        };
        let mut suited = Vec::from_iter(
            all.iter().filter(is_as_tall).filter_map(|other| Some((other, other.error(&gauge)?))),
        );
        suited.sort_by_key(|(other, error)| {
            let piece = other.pose.piece;
            (other.junction, grade(*error, 0.12), !piece.name.has(other.junction.words()), piece.fuss())
        });
        let (mut pieces, mut straights) = (vec![straight.clone()], Vec::new());
        for (other, _) in suited {
            let is_new =
                pieces.iter().chain(&straights).all(|own| own.pose.piece.kind != other.pose.piece.kind);
            match other.junction {
                _ if !is_new => {}
                Junction::Straight => straights.push(other.clone()),
                Junction::Ramp(_) => pieces.push(other.clone()),
                junction => {
                    pieces.extend(pieces.iter().all(|own| own.junction != junction).then(|| other.clone()))
                }
            }
        }
        Some((Self { gauge, pieces, straights }, own))
    }

    pub(super) fn straight(&self) -> &Candidate<'a> {
        &self.pieces[0]
    }

    pub(super) fn ramps(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.pieces.iter().filter(|piece| matches!(piece.junction, Junction::Ramp(_)))
    }

    /// How many different junctions it has.
    pub(super) fn variety(&self) -> usize {
        self.pieces.len() - self.ramps().count().saturating_sub(1)
    }

    pub(super) fn is_wall(&self) -> bool {
        self.straight().level() > 0.55
    }

    /// The name of its style.
    pub(super) fn sort(&self) -> &'static str {
        let name = &self.straight().pose.piece.name;
        match () {
            () if self.is_wall() => "rampart",
            () if name.has("river stream canal creek water") => "river",
            () if name.has("rail rails railroad railway") => "rail",
            () if name.has("road path street lane") => "road",
            () if self.gauge.way.is_some_and(|hit| hit.colour.is_watery())
                && self.gauge.profile.parapet() > 0.01 =>
            {
                "river"
            }
            () => "road",
        }
    }

    /// Many things have two ends that are alike, so a straight needs a piece that joins it, or a name.
    fn is_credible(&self, others: &[Self], is_alone: bool) -> bool {
        let turns =
            self.pieces.iter().any(|piece| matches!(piece.junction, Junction::Corner(_) | Junction::Tee));
        let pose = self.straight().pose;
        let is_named = match self.is_wall() {
            true => pose.piece.name.has("wall rampart") && pose.size().x > 0.45,
            false => {
                pose.piece
                    .name
                    .has("road path street track lane straight river stream canal railroad railway")
                    || is_alone
                    || self.straight().level() < 0.2
                        && pose.is_square()
                        && self.ramps().any(|ramp| ramp.pose.size().x > 0.97)
                        && !pose.piece.name.has("bridge")
            }
        };
        // Two rails with nothing between them may be the barriers that go on a road.
        let is_barrier = self.gauge.way.is_none() && self.sort() != "rail" && !others.is_empty();
        match others.iter().any(|other| other.sort() == self.sort()) {
            _ if is_barrier => false,
            true => turns && !pose.piece.name.has("bridge"),
            false => turns || is_named,
        }
    }
}

/// The families, the richest first, and the straights that may be bridges.
pub(super) fn find<'a>(stock: &mut Stock<'a>) -> (Vec<Way<'a>>, Vec<Candidate<'a>>) {
    let mut all = Vec::from_iter(stock.sized(|_| true).flat_map(Candidate::all));
    let is_straight = |own: &&Candidate<'_>| own.junction == Junction::Straight && own.pose.turn < 2;
    let mut families =
        Vec::from_iter(all.iter().filter(is_straight).filter_map(|straight| Way::new(straight, &all)));
    families.sort_by_key(|(way, error)| {
        let piece = way.straight().pose.piece;
        (
            way.gauge.way.is_none(),
            std::cmp::Reverse(way.variety()),
            grade(*error, 0.12),
            !piece.name.has("straight"),
            piece.fuss(),
        )
    });
    let mut spare = Vec::from_iter(
        all.iter()
            .filter(is_straight)
            .filter(|own| own.open[0].has_deck() && Gauge::new(own.open[0].clone()).is_some())
            .cloned(),
    );
    let (mut ways, is_alone) = (Vec::new(), stock.free().count() == 1);
    for (family, _) in families {
        if !stock.has(&family.straight().pose) {
            continue;
        }
        // An earlier family may have taken some of its pieces.
        let Some((way, _)) =
            Way::new(family.straight(), &all).filter(|(way, _)| way.is_credible(&ways, is_alone))
        else {
            continue;
        };
        // A town wall may be a room's wall too.
        way.pieces
            .iter()
            .chain(&way.straights)
            .filter(|_| !way.is_wall())
            .for_each(|own| stock.take(&own.pose));
        all.retain(|own| own.open.iter().any(|side| way.gauge.joins(side).is_none()));
        spare.retain(|own| way.pieces.iter().all(|other| other.pose.piece.kind != own.pose.piece.kind));
        if !(way.is_wall() && ways.iter().any(Way::is_wall)) {
            ways.push(way);
        }
    }
    (ways, spare)
}
