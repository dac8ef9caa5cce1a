//! Times contenders in turn and turns the timings into rows.

use crate::host::{Host, Instant};
use crate::results::Row;
use std::hint::black_box;
use std::time::Duration;

/// Contenders take turns this many times and each keeps its fastest sample, so that a spell of noise
/// does not land on one side only.
const ROUNDS: usize = 3;

/// One side of a comparison.
pub struct Contender<'a> {
    name: &'a str,
    run: Box<dyn FnMut() -> (u64, Duration) + 'a>,
}

impl<'a> Contender<'a> {
    /// `work` does the job once and returns a checksum of its result.
    pub fn new(name: &'a str, mut work: impl FnMut() -> u64 + 'a) -> Self {
        Self::self_timed(name, move || {
            let start = Instant::now();
            let checksum = black_box(work());
            (checksum, start.elapsed())
        })
    }

    /// For work with set-up or checking that must stay off the clock: `run` returns the checksum
    /// and the time that counts.
    pub fn self_timed(name: &'a str, run: impl FnMut() -> (u64, Duration) + 'a) -> Self {
        Self { name, run: Box::new(run) }
    }
}

impl std::fmt::Debug for Contender<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Our cost and the best peer's on one data set; lower is better.
#[derive(Clone, Debug)]
pub struct Measured {
    /// Tilecraft's cost.
    pub ours: f64,
    /// The best peer's cost.
    pub peer: f64,
    /// Which peer that was.
    pub peer_name: String,
}

impl Measured {
    /// Costs that are not times, such as sizes. The cheapest of `peers` counts.
    pub fn new(ours: f64, peers: &[(&str, f64)]) -> Self {
        let (name, peer) = peers.iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("at least one peer");
        Self { ours, peer: *peer, peer_name: (*name).to_owned() }
    }

    /// Divides both costs: by a count of operations, or by 1,000 to go from ns to µs.
    #[must_use]
    pub fn per(self, divisor: f64) -> Self {
        Self { ours: self.ours / divisor, peer: self.peer / divisor, ..self }
    }
}

/// A run of benchmarks. Its arguments are `[FILTER] [--models DIR] [--rows FILE]`.
pub struct Suite {
    host: Host,
    rows: Vec<Row>,
}

impl std::fmt::Debug for Suite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Suite").field("rows", &self.rows).finish_non_exhaustive()
    }
}

impl Suite {
    /// Reads the process's arguments.
    pub fn from_args() -> Self {
        Self { host: Host::from_args(), rows: Vec::new() }
    }

    /// Whether the filter selects row `id`. Ask before building its data.
    pub fn wants(&self, id: &str) -> bool {
        self.host.wants(id)
    }

    /// The folder of `.vox` files given with `--models`.
    pub fn models_dir(&self) -> Option<&std::path::Path> {
        self.host.models_dir()
    }

    /// Times `contenders`, ours first, in nanoseconds a call. `case` names the row and data set.
    ///
    /// # Panics
    /// If the checksums of their first calls differ, since they then did different work.
    pub fn time(&mut self, case: &str, contenders: &mut [Contender<'_>]) -> Measured {
        Self::take_turns(case, contenders, |round, Contender { name, run }| {
            self.host.fastest(case, &format!("{name}/{round}"), || run().1)
        })
    }

    /// [`time`](Self::time) for work that takes seconds, with one call in each round.
    pub fn time_slow(&mut self, case: &str, contenders: &mut [Contender<'_>]) -> Measured {
        Self::take_turns(case, contenders, |_, contender| (contender.run)().1.as_secs_f64() * 1e9)
    }

    fn take_turns(
        case: &str,
        contenders: &mut [Contender<'_>],
        mut sample: impl FnMut(usize, &mut Contender<'_>) -> f64,
    ) -> Measured {
        let checksums: Vec<_> = contenders.iter_mut().map(|c| (c.name, (c.run)().0)).collect();
        assert!(checksums.iter().all(|c| c.1 == checksums[0].1), "{case}: checksums differ: {checksums:?}");
        let mut best: Vec<_> = contenders.iter().map(|c| (c.name, f64::INFINITY)).collect();
        for round in 0..ROUNDS {
            for (contender, best) in contenders.iter_mut().zip(&mut best) {
                best.1 = best.1.min(sample(round, contender));
            }
        }
        Host::log(&format!("{case}: {best:.0?} ns"));
        Measured::new(best[0].1, &best[1..])
    }

    /// Records row `id` as the geometric mean over its data sets.
    pub fn row(&mut self, id: &str, target: f64, unit: &str, data_sets: &[Measured]) {
        let mean = |cost: fn(&Measured) -> f64| {
            (data_sets.iter().map(|m| cost(m).ln()).sum::<f64>() / data_sets.len() as f64).exp()
        };
        let (ours, peer) = (mean(|m| m.ours), mean(|m| m.peer));
        let mut names: Vec<_> = data_sets.iter().map(|m| m.peer_name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let (id, unit, peer_name) = (id.to_owned(), unit.to_owned(), names.join(", "));
        self.rows.push(Row { id, ours, peer, unit, peer_name, ratio: peer / ours, target });
    }

    /// Merges the rows into `target/bench/results.json`, and into the `--rows` file or else a
    /// table on standard output.
    pub fn finish(self) -> std::io::Result<()> {
        self.host.finish(&self.rows)
    }
}
