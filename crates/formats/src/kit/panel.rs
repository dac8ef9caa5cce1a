//! Upright pieces that are one cell long, as seen from the front: walls, doorways and fences.

use super::names::Name;
use super::pose::{Pose, across, is_one};
use super::shape::{Colour, Hit, mean, median, share};
use super::stock::Stock;
use glam::Vec3;

const DOOR: &str = "door doorway gate";
/// Samples along each side.
const N: usize = 15;
const MIDDLE: usize = N / 2;
/// A wall that is thinner can stand on a border.
pub(super) const THIN: f32 = 0.42;

/// It runs along X, with the middle of its ends at Z = 0. Whatever stands out from it does so toward +Z.
#[derive(Clone)]
pub(super) struct Panel<'a> {
    pub(super) pose: Pose<'a>,
    pub(super) height: f32,
    /// At its ends.
    pub(super) thickness: f32,
    /// In rows from the bottom up.
    front: Vec<Option<Hit>>,
    back: Vec<Option<Hit>>,
}

fn places() -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..N * N).map(|i| (i % N, i / N))
}

impl<'a> Panel<'a> {
    /// The thin ones, or else those that are up to a cell thick. Only a name tells such a wall from a block.
    pub(super) fn all(stock: &Stock<'a>, are_thin: bool) -> Vec<Self> {
        let sized = stock.sized(|size| {
            is_one(size.x) && size.z < if are_thin { THIN } else { 1.06 } && (0.1..4.0).contains(&size.y)
        });
        let sized = sized.filter(|pose| {
            pose.turn < 2 && (are_thin || pose.piece.name.has("wall") && !pose.piece.name.has("corner"))
        });
        let mut all =
            Vec::from_iter(sized.filter_map(Self::new).filter(|panel| are_thin || panel.thickness > THIN));
        // A block suits at two turns, and any way through it must lead along Z.
        all.sort_by_key(|panel| (&panel.pose.piece.source, !panel.is_open()));
        all.dedup_by_key(|panel| &panel.pose.piece.source);
        all
    }

    pub(super) fn new(pose: Pose<'a>) -> Option<Self> {
        let height = pose.size().y;
        let view = |from| {
            let row =
                |y: f32| across(N, 0.47).map(move |x| pose.look(from, Vec3::new(x, (y + 0.5) * height, 0.0)));
            Vec::from_iter(across(N, 0.465).flat_map(row))
        };
        let (mut front, mut back) = (view(Vec3::Z), view(Vec3::NEG_Z));
        let at_ends = |view: &[Option<Hit>]| {
            median(
                places()
                    .filter(|(x, _)| *x == 0 || *x == N - 1)
                    .filter_map(|(x, y)| Some(view[y * N + x]?.at)),
            )
        };
        let (near, far) = (at_ends(&front)?, at_ends(&back)?);
        let middle = near.midpoint(far);
        front.iter_mut().chain(&mut back).flatten().for_each(|hit| hit.at -= middle);
        let panel =
            Self { pose: pose.moved(Vec3::NEG_Z * middle), height, thickness: near - far, front, back };
        let [low, high] = panel.pose.bounds();
        let is_backward = match [&panel.front, &panel.back].map(|view| Self::shows(view)) {
            [front, back] if front != back => back,
            _ => low.z + high.z < -0.01,
        };
        Some(if is_backward { panel.reversed() } else { panel })
    }

    fn shows(view: &[Option<Hit>]) -> bool {
        share(view.iter().flatten().map(|hit| hit.shows)) > 0.5
    }

    /// After a half turn.
    pub(super) fn reversed(&self) -> Self {
        let flip = |view: &[Option<Hit>]| {
            places().map(|(x, y)| view[y * N + N - 1 - x].map(|hit| Hit { at: -hit.at, ..hit })).collect()
        };
        Self { pose: self.pose.turns()[2], front: flip(&self.back), back: flip(&self.front), ..*self }
    }

    /// It without each thing that is the leaf of a door: a doorway is left, with a lintel unless it has the name.
    pub(super) fn opened(&self) -> impl Iterator<Item = Self> {
        let opened = self.pose.opened().filter(|pose| is_one(pose.size().x)).filter_map(Self::new);
        opened.filter(|own| {
            let piece = own.pose.piece;
            let is_named = piece.name.has(DOOR) || piece.hide.iter().any(|node| Name::new(node).has(DOOR));
            own.is_open() && own.ends() > 0.85 && (is_named || own.spans(2) && own.cover() > 0.4)
        })
    }

    /// Whether it cannot be seen from behind.
    pub(super) fn is_one_sided(&self) -> bool {
        !Self::shows(&self.back)
    }

    fn is_solid(&self, x: usize, y: usize) -> bool {
        self.front[y * N + x].is_some()
    }

    /// The share of its rectangle that it fills.
    pub(super) fn cover(&self) -> f32 {
        share(self.front.iter().map(Option::is_some))
    }

    /// The share of the height that the lower of its two ends has. Posts may stand a little way in.
    pub(super) fn ends(&self) -> f32 {
        let end = |columns: [usize; 2]| share((0..N).map(|y| columns.iter().any(|&x| self.is_solid(x, y))));
        end([0, 1]).min(end([N - 1, N - 2]))
    }

    /// Whether something reaches from end to end, in one of these rows from the top.
    pub(super) fn spans(&self, rows: usize) -> bool {
        (N - rows.min(N)..N).any(|y| (0..N).filter(|&x| self.is_solid(x, y)).count() >= N - 1)
    }

    /// How far its middle leans from the line between its ends.
    pub(super) fn lean(&self) -> f32 {
        let middles = self
            .front
            .iter()
            .zip(&self.back)
            .filter_map(|(a, b)| Some(a.as_ref()?.at.midpoint(b.as_ref()?.at)));
        mean(middles.map(f32::abs))
    }

    pub(super) fn colour(&self) -> Colour {
        Colour::commonest(self.front.iter().flatten().map(|hit| hit.colour)).unwrap_or_default()
    }

    /// How near it comes to having some of a colour, from 0.
    pub(super) fn distance_from(&self, colour: Colour) -> f32 {
        let mut all = Vec::from_iter(self.front.iter().flatten().map(|hit| hit.colour.distance(colour)));
        all.sort_by(f32::total_cmp);
        all.get(all.len() / 12).copied().unwrap_or(1.0)
    }

    /// The share that is not like its mirror image.
    pub(super) fn lopsidedness(&self) -> f32 {
        share(places().map(|(x, y)| self.is_solid(x, y) != self.is_solid(N - 1 - x, y)))
    }

    /// The places where someone would walk through it.
    fn passage() -> impl Iterator<Item = (usize, usize)> {
        places().filter(|(x, y)| x.abs_diff(MIDDLE) <= 1 && (1..=6).contains(y))
    }

    pub(super) fn is_open(&self) -> bool {
        Self::passage().all(|(x, y)| !self.is_solid(x, y))
    }

    fn differs(&self, other: &Self, (x, y): (usize, usize), depth: f32) -> bool {
        match (self.front[y * N + x], other.front[y * N + x]) {
            (Some(a), Some(b)) => !a.colour.is_like(b.colour) || (a.at - b.at).abs() > depth,
            (a, b) => a.is_some() != b.is_some(),
        }
    }

    /// The share that has the same colour as another, or the same holes.
    pub(super) fn likeness(&self, other: &Self) -> f32 {
        share(places().map(|place| !self.differs(other, place, f32::INFINITY)))
    }

    /// Whether nothing stands out from it as a pillar or a shelf does.
    fn is_flush_with(&self, plain: &Self) -> bool {
        self.pose.bounds()[1].z < plain.pose.bounds()[1].z + 0.055
    }

    /// Whether it is a plain wall with a door in it.
    pub(super) fn has_door(&self, plain: &Self) -> bool {
        let beside = places().filter(|(x, _)| x.abs_diff(MIDDLE) >= 6);
        share(Self::passage().map(|(x, y)| self.is_solid(x, y) && self.differs(plain, (x, y), 0.012))) > 0.8
            && share((MIDDLE - 1..=MIDDLE + 1).map(|x| self.differs(plain, (x, 1), 0.012))) > 0.6
            && share(beside.map(|place| self.differs(plain, place, 0.012))) < 0.3
            && self.cover() > 0.97
            && self.is_flush_with(plain)
    }

    /// Whether it is a plain wall with something set into its middle, clear of the floor.
    pub(super) fn has_window(&self, plain: &Self) -> bool {
        let differing = |keep: &dyn Fn(usize, usize) -> bool| {
            share(places().filter(|&(x, y)| keep(x, y)).map(|place| self.differs(plain, place, 0.012)))
        };
        self.is_flush_with(plain)
            && self.lopsidedness() < 0.02
            && differing(&|x, y| x.abs_diff(MIDDLE) <= 2 && (6..=9).contains(&y)) > 0.5
            && differing(&|_, y| y <= 1) < 0.15
    }
}
