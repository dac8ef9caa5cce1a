//! A process: criterion takes the samples, and the rows go to files.

use crate::results::{self, Row};
use criterion::{Criterion, SamplingMode};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use std::time::Instant;

pub(crate) struct Host {
    criterion: Criterion,
    filter: String,
    models: Option<PathBuf>,
    rows_file: Option<PathBuf>,
}

fn output_dir() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../target/bench")
}

impl Host {
    pub(crate) fn from_args() -> Self {
        let criterion = Criterion::default()
            .without_plots()
            .output_directory(&output_dir().join("criterion"))
            .sample_size(10)
            .nresamples(1001)
            .warm_up_time(Duration::from_millis(50))
            .measurement_time(Duration::from_millis(250));
        let mut host = Self { criterion, filter: String::new(), models: None, rows_file: None };
        let mut args = std::env::args().skip(1);
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--models" => host.models = args.next().map(PathBuf::from),
                "--rows" => host.rows_file = args.next().map(PathBuf::from),
                _ => host.filter = arg,
            }
        }
        host
    }

    pub(crate) fn wants(&self, id: &str) -> bool {
        id.contains(&self.filter)
    }

    pub(crate) fn models_dir(&self) -> Option<&Path> {
        self.models.as_deref()
    }

    pub(crate) fn log(line: &str) {
        eprintln!("{line}");
    }

    /// The fastest sample of `run`, in nanoseconds a call.
    pub(crate) fn fastest(&mut self, case: &str, name: &str, mut run: impl FnMut() -> Duration) -> f64 {
        let mut samples = Vec::new();
        let mut group = self.criterion.benchmark_group(case);
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let total: Duration = (0..calls).map(|_| run()).sum();
                samples.push(total.as_secs_f64() * 1e9 / calls as f64);
                total
            });
        });
        group.finish();
        samples.into_iter().fold(f64::INFINITY, f64::min)
    }

    pub(crate) fn finish(self, rows: &[Row]) -> std::io::Result<()> {
        std::fs::create_dir_all(output_dir())?;
        results::merge(&output_dir().join("results.json"), rows)?;
        match &self.rows_file {
            Some(path) => results::merge(path, rows)?,
            None => results::print_table(rows),
        }
        Ok(())
    }
}
