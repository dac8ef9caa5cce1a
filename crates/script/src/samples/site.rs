//! Finds a place for the countryside on ground that was not made for it.

use super::Countryside;
use tilecraft_grid::{CellBox, CellPos, Map, Orientation, Tile};

/// How many columns across the countryside is at full size, with its outskirts.
const SPAN: f64 = 150.0;
/// Below this scale its paths would run into each other.
const LEAST_SCALE: f64 = 0.4;
/// The ground is judged by this many probes each way.
const PROBES: i32 = 120;

impl Countryside {
    /// On flat ground with a view of the highest, and smaller if the ground is small. `None` if there is
    /// no ground.
    pub fn on(ground: &Map<Tile>) -> Option<Self> {
        let bounds = ground.bounds()?;
        let [width, _, depth] = bounds.size().map(|side| side as f64);
        let scale = (width.min(depth) / SPAN).clamp(LEAST_SCALE, 1.0);
        let survey = Survey::new(ground, bounds);
        let summit =
            (0..PROBES * PROBES).map(|n| survey.cell([n % PROBES, n / PROBES])).max_by_key(|cell| cell.y)?;
        // In probes: what the foreground spans, and how far from the edge that must lie.
        let [reach, margin] = [28.0, SPAN / 2.0].map(|columns| {
            [width, depth]
                .map(|side| ((columns * scale / side * f64::from(PROBES)) as i32).clamp(1, PROBES / 2 - 1))
        });
        let places = (margin[1]..PROBES - margin[1])
            .flat_map(|j| (margin[0]..PROBES - margin[0]).map(move |i| [i, j]));
        let judged = places.flat_map(|place| {
            let (level, roughness) = survey.heights(place, reach);
            let (centre, survey) = (CellPos { y: level.round() as i32, ..survey.cell(place) }, &survey);
            (0..4).map(move |quarter_turns| {
                let site = Self { centre, quarter_turns, scale, summit, is_curved: false };
                (roughness + survey.flaws_in_view(&site), site)
            })
        });
        judged.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, site)| site)
    }
}

fn column(bounds: CellBox, [i, j]: [i32; 2]) -> [i32; 2] {
    let along = |low: i32, side: u64, probe: i32| {
        low.wrapping_add((side * (2 * probe as u64 + 1) / (2 * PROBES as u64)) as i32)
    };
    [along(bounds.min().x, bounds.size()[0], i), along(bounds.min().z, bounds.size()[2], j)]
}

/// The height of the ground at each probe.
struct Survey {
    tops: Vec<Option<i32>>,
    bounds: CellBox,
}

impl Survey {
    fn new(ground: &Map<Tile>, bounds: CellBox) -> Self {
        let top = |probe: i32| {
            let [x, z] = column(bounds, [probe % PROBES, probe / PROBES]);
            let above = CellPos::new(x, bounds.max().y, z).centre();
            ground.raycast(above, [0.0, -1.0, 0.0], bounds.size()[1] as f64).map(|hit| hit.cell.y)
        };
        Self { tops: (0..PROBES * PROBES).map(top).collect(), bounds }
    }

    /// The top cell at a probe; for a hole, the bottom of everything.
    fn cell(&self, [i, j]: [i32; 2]) -> CellPos {
        let [x, z] = column(self.bounds, [i, j]);
        CellPos::new(x, self.tops[(j * PROBES + i) as usize].unwrap_or(self.bounds.min().y), z)
    }

    /// How badly the summit shows from a site, on the same scale as its roughness in cells.
    fn flaws_in_view(&self, site: &Countryside) -> f64 {
        let (eye, summit) = (site.eye(), site.summit.centre());
        let way: [f64; 3] = std::array::from_fn(|a| summit[a] - eye[a]);
        let [right, up, back] = Orientation::turn_y(-site.quarter_turns).apply(way);
        let (distance, bearing) = (right.hypot(back).max(1.0), right.atan2(-back).to_degrees());
        let probe = |axis: usize, share: f64| {
            let from_edge = eye[axis] + way[axis] * share - f64::from(self.bounds.min().to_array()[axis]);
            ((from_edge / self.bounds.size()[axis] as f64 * f64::from(PROBES)) as i32).clamp(0, PROBES - 1)
        };
        let slope_at = |share: f64| {
            (f64::from(self.cell([probe(0, share), probe(2, share)]).y) - eye[1]) / (distance * share)
        };
        let nearer_ground = (1..=16).map(|step| slope_at(f64::from(step) / 30.0)).fold(f64::MIN, f64::max);
        let (rise, hidden) = (up.atan2(distance).to_degrees(), nearer_ground.atan().to_degrees());
        let beyond = |value: f64, limit: f64| (value - limit).max(0.0);
        (beyond((bearing + 10.0).abs(), 15.0) * 0.1
            + beyond(rise, 12.5) * 0.5
            + beyond(9.0, rise - hidden) * 0.3)
            .min(4.0)
    }

    /// The mean height around a probe, and how far the ground strays from it. A hole strays far.
    fn heights(&self, [i, j]: [i32; 2], [across, along]: [i32; 2]) -> (f64, f64) {
        let probe = |n: i32| {
            let (i, j) = (i + across * (n % 7 - 3) / 3, j + along * (n / 7 - 3) / 3);
            self.tops[(j.clamp(0, PROBES - 1) * PROBES + i.clamp(0, PROBES - 1)) as usize]
        };
        let tops: [Option<i32>; 49] = std::array::from_fn(|n| probe(n as i32));
        let mean = tops.iter().map(|top| f64::from(top.unwrap_or(self.bounds.min().y))).sum::<f64>() / 49.0;
        (
            mean,
            tops.iter().map(|top| top.map_or(30.0, |top| (f64::from(top) - mean).abs())).sum::<f64>() / 49.0,
        )
    }
}
