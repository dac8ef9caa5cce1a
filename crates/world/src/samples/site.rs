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
    /// On the flattest part of `ground`, facing its highest, and smaller if the ground is small. `None`
    /// if there is no ground.
    pub fn on(ground: &Map<Tile>) -> Option<Self> {
        let bounds = ground.bounds()?;
        let [width, _, depth] = bounds.size().map(|side| side as f64);
        let scale = (width.min(depth) / SPAN).clamp(LEAST_SCALE, 1.0);
        let survey = Survey::new(ground, bounds);
        // In probes: what the picture shows, and how far from the edge that must lie.
        let [reach, margin] = [32.0, SPAN / 2.0].map(|columns| {
            [width, depth]
                .map(|side| ((columns * scale / side * f64::from(PROBES)) as i32).clamp(1, PROBES / 2 - 1))
        });
        let places = (margin[1]..PROBES - margin[1])
            .flat_map(|j| (margin[0]..PROBES - margin[0]).map(move |i| [i, j]));
        let judged =
            places.flat_map(|place| (0..4).map(move |turns| (place, turns))).map(|(place, turns)| {
                let [dx, _, dz] = Orientation::turn_y(turns).apply([0, 0, -3]);
                let backdrop = survey.heights([place[0] + dx * reach[0], place[1] + dz * reach[1]], reach).0;
                let (level, roughness) = survey.heights(place, reach);
                (roughness - 0.05 * (backdrop - level), place, turns, level)
            });
        let (_, place, quarter_turns, level) = judged.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let [x, z] = column(bounds, place);
        Some(Self { centre: CellPos::new(x, level.round() as i32, z), quarter_turns, scale })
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
    bottom: i32,
}

impl Survey {
    fn new(ground: &Map<Tile>, bounds: CellBox) -> Self {
        let top = |probe: i32| {
            let [x, z] = column(bounds, [probe % PROBES, probe / PROBES]);
            let above = CellPos::new(x, bounds.max().y, z).centre();
            ground.raycast(above, [0.0, -1.0, 0.0], bounds.size()[1] as f64).map(|hit| hit.pos.y)
        };
        Self { tops: (0..PROBES * PROBES).map(top).collect(), bottom: bounds.min().y }
    }

    /// The mean height around a probe, and how far the ground strays from it. A hole strays far.
    fn heights(&self, [i, j]: [i32; 2], [across, along]: [i32; 2]) -> (f64, f64) {
        let probe = |n: i32| {
            let (i, j) = (i + across * (n % 7 - 3) / 3, j + along * (n / 7 - 3) / 3);
            self.tops[(j.clamp(0, PROBES - 1) * PROBES + i.clamp(0, PROBES - 1)) as usize]
        };
        let tops: [Option<i32>; 49] = std::array::from_fn(|n| probe(n as i32));
        let mean = tops.iter().map(|top| f64::from(top.unwrap_or(self.bottom))).sum::<f64>() / 49.0;
        (
            mean,
            tops.iter().map(|top| top.map_or(30.0, |top| (f64::from(top) - mean).abs())).sum::<f64>() / 49.0,
        )
    }
}
