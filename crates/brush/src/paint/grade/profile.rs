//! Heights along one span, between heights that are given.

/// How fast the gradient may change on leaving a pin, for each cell.
const EASING: f64 = 0.02;

/// A height that a span must have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub(crate) station: f64,
    pub(crate) y: f64,
    /// The gradient that it should have there, if it matters.
    pub(crate) slope: Option<f64>,
    /// How far to each side it should keep that.
    pub(crate) keeps: f64,
}

/// What the land asks of a path at one station.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wish {
    pub(crate) station: f64,
    pub(crate) y: Option<f64>,
    /// Whether it must not go lower.
    pub(crate) is_wet: bool,
}

/// Stations with their heights, in order. It runs straight between them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile(pub(crate) Vec<[f64; 2]>);

fn between([a, b]: [[f64; 2]; 2], station: f64) -> f64 {
    if b[0] > a[0] { a[1] + (b[1] - a[1]) * (station - a[0]) / (b[0] - a[0]) } else { a[1] }
}

impl Profile {
    pub(crate) fn at(&self, station: f64) -> f64 {
        let next = self.0.partition_point(|point| point[0] < station).clamp(1, self.0.len() - 1);
        let pair = [self.0[next - 1], self.0[next]];
        between(pair, station.max(pair[0][0]).min(pair[1][0]))
    }

    /// Moves each point toward the line between its neighbours, which makes no stretch steeper than one was.
    fn smooth(points: &mut [[f64; 2]], rounds: usize, is_free: impl Fn(f64) -> bool) {
        for first in (0..2 * rounds).map(|round| 1 + round % 2) {
            for i in (first..points.len() - 1).step_by(2) {
                let [station, y] = points[i];
                let straight = between([points[i - 1], points[i + 1]], station);
                points[i][1] = if is_free(station) { y + 0.7 * (straight - y) } else { y };
            }
        }
    }
}

/// The limits of a road.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) gradient: f64,
    pub(super) fill: f64,
    pub(super) cut: f64,
}

impl Pin {
    /// The heights that can be reached at a station.
    pub(super) fn reach(&self, station: f64, gradient: f64) -> [f64; 2] {
        [-1.0, 1.0].map(|way| self.y + way * gradient * (station - self.station).abs())
    }

    /// Those that can be reached with no kink.
    fn eased(&self, station: f64, gradient: f64) -> [f64; 2] {
        let Some(slope) = self.slope else { return self.reach(station, gradient) };
        let (distance, slope) = ((station - self.station).abs(), slope * (station - self.station).signum());
        [-1.0, 1.0].map(|way: f64| {
            let (free, spare) = ((distance - self.keeps).max(0.0), (gradient - way * slope).max(0.0));
            let bending = free.min(spare / EASING);
            self.y + slope * distance + way * (EASING * bending * bending / 2.0 + spare * (free - bending))
        })
    }
}

/// The highest line that is nowhere above `heights` (`way` 1), or the lowest that is nowhere below them (-1).
fn envelope(points: &[[f64; 2]], heights: impl Iterator<Item = f64>, gradient: f64, way: f64) -> Vec<f64> {
    let mut line = Vec::from_iter(heights.map(|y| y * way));
    let rise = |i: usize| gradient * (points[i][0] - points[i - 1][0]);
    (1..line.len()).for_each(|i| line[i] = line[i].min(line[i - 1] + rise(i)));
    (1..line.len()).rev().for_each(|i| line[i - 1] = line[i - 1].min(line[i] + rise(i)));
    line.into_iter().map(|y| y * way).collect()
}

/// A road from one pin to the next, both included. It follows the land where that is gentle enough. Elsewhere it keeps
/// nearer to the straight line, so it cuts through hills and spans valleys. If even that is too steep, it is the answer.
pub(super) fn road(
    [from, to]: [Pin; 2],
    wishes: &[Wish],
    Limits { gradient, fill, cut }: Limits,
) -> Vec<[f64; 2]> {
    let ends = [from, to].map(|pin| [pin.station, pin.y]);
    let wishes = Vec::from_iter(
        wishes.iter().filter(|own| from.station + 0.5 < own.station && own.station < to.station - 0.5),
    );
    if (to.y - from.y).abs() >= gradient * (to.station - from.station) {
        return ends.into();
    }
    let inner = wishes.iter().map(|own| [own.station, own.y.unwrap_or_else(|| between(ends, own.station))]);
    let wanted = Vec::from_iter([ends[0]].into_iter().chain(inner).chain([ends[1]]));
    let [low, high] =
        [1.0, -1.0].map(|way| envelope(&wanted, wanted.iter().map(|own| own[1]), gradient, way));
    let mut points = wanted.clone();
    (0..points.len()).for_each(|i| points[i][1] = between(ends, points[i][0]).max(low[i]).min(high[i]));

    // A tunnel or a bridge runs straight.
    let last = points.len() - 1;
    let gaps = Vec::from_iter((1..last).map(|i| (i, points[i][1] - wanted[i][1])));
    for run in gaps.chunk_by(|a, b| a.1.abs() > 1.0 && b.1.abs() > 1.0 && a.1 * b.1 > 0.0) {
        if run.iter().any(|(_, gap)| *gap > fill || -gap > cut) {
            let portals = [points[run[0].0 - 1], points[run[run.len() - 1].0 + 1]];
            run.iter().for_each(|&(i, _)| points[i][1] = between(portals, points[i][0]));
        }
    }
    let floors =
        (0..=last).map(|i| if i % last > 0 && wishes[i - 1].is_wet { wanted[i][1] } else { f64::MIN });
    for ([station, y], floor) in points.iter_mut().zip(envelope(&wanted, floors, gradient, -1.0)) {
        let bounds = [from.eased(*station, gradient), to.eased(*station, gradient)];
        let bounds = bounds.into_iter().chain([from, to].map(|pin| pin.reach(*station, gradient)));
        *y = bounds.fold(y.max(floor), |y, [low, high]| y.max(low).min(high));
    }
    [points[0], points[last]] = ends;
    let is_held =
        |pin: &Pin, station: f64| pin.slope.is_some() && (station - pin.station).abs() <= pin.keeps + 1.5;
    Profile::smooth(&mut points, 3, |station| !is_held(&from, station) && !is_held(&to, station));
    points
}

/// A river from one pin to the next, both included. It falls with the land, and never rises again. Dips and bumps of up
/// to `span` wishes are passed over.
pub(super) fn river([from, to]: [Pin; 2], wishes: &[Wish], span: usize, is_smooth: bool) -> Vec<[f64; 2]> {
    let (high, low, count) = (from.y.max(to.y), from.y.min(to.y), wishes.len());
    let ends = [from, to].map(|pin| [pin.station, pin.y]);
    let mut points = Vec::from_iter(
        [ends[0]].into_iter().chain(wishes.iter().map(|own| [own.station, low])).chain([ends[1]]),
    );
    let (mut level, mut near) = (high, Vec::new());
    for i in (0..count).map(|i| if from.y > to.y { i } else { count - 1 - i }) {
        if level == low {
            break;
        }
        let reach = span.min(i).min(count - 1 - i);
        near.clear();
        near.extend(wishes[i - reach..=i + reach].iter().filter_map(|own| own.y));
        near.sort_unstable_by(f64::total_cmp);
        let land = near.get(near.len() / 2).copied().unwrap_or_else(|| between(ends, wishes[i].station));
        level = level.min(land).max(low);
        points[i + 1][1] = level;
    }
    Profile::smooth(&mut points, if is_smooth { 2 } else { 0 }, |_| true);
    points
}
