//! `tilecraft fly`: streams a world as a game would, and times every update.

use crate::Studio;
use crate::args::positive;
use crate::output::progress;
use crate::place::Place;
use anyhow::{Result, bail};
use indicatif::{HumanBytes, HumanCount};
use std::collections::HashMap;
use std::io::Write;
use std::time::{Duration, Instant};
use tilecraft::samples::Hills;
use tilecraft::stream::{Budget, Event, Viewer, Workers};
use tilecraft::{CellBox, ChunkContent, Settings, Stream, StreamOptions, Tileset, World};

/// The default flight is the world's diagonal, within these lengths.
const SHORTEST: f64 = 64.0;
const LONGEST: f64 = 8192.0;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The world to read: a file or a URL
    #[arg(required_unless_present = "hills")]
    world: Option<Place>,
    /// Fly over hills that are generated on the way, of this many cells, such as 1e9
    #[arg(long, value_name = "CELLS", value_parser = super::new::cells, conflicts_with = "world")]
    hills: Option<u64>,
    /// How far the viewer sees
    #[arg(long, value_name = "CELLS", default_value_t = 384, value_parser = clap::value_parser!(u32).range(1..=8192))]
    radius: u32,
    /// See far chunks beyond the radius, out to this distance
    #[arg(long, value_name = "CELLS", value_parser = clap::value_parser!(u32).range(1..=131_072))]
    horizon: Option<u32>,
    /// How far to fly, turning at the world's edges [default: its diagonal, up to 8192]
    #[arg(long, value_name = "CELLS", value_parser = positive)]
    distance: Option<f64>,
    /// Cells in a second
    #[arg(long, value_name = "CELLS", default_value_t = 480.0, value_parser = positive)]
    speed: f64,
    /// Updates in a second
    #[arg(long, default_value_t = 240, value_parser = clap::value_parser!(u32).range(1..))]
    fps: u32,
    /// The time that one update may take, in microseconds
    #[arg(long, value_name = "MICROS", default_value_t = 750)]
    budget: u32,
    /// Worker threads; with 0, all work is done within the budget [default: one less than the cores]
    #[arg(long, value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: Option<u16>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// A straight line from a corner of a box, which bounces off its sides.
struct Route(CellBox);

impl Route {
    fn diagonal(&self) -> f64 {
        let [x, _, z] = self.0.size();
        (x as f64).hypot(z as f64)
    }

    fn at(&self, distance: f64) -> [f64; 3] {
        let (min, size) = (self.0.min().to_array(), self.0.size());
        // The two axes are a little out of step, so that each crossing takes another way.
        let along = |axis: usize, pace: f64| {
            let crossings = (distance * pace / self.diagonal()) % 2.0;
            f64::from(min[axis]) + (1.0 - (crossings - 1.0).abs()) * size[axis] as f64
        };
        [along(0, 1.0), f64::from(min[1]) + size[1] as f64 * 0.75, along(2, 0.93)]
    }
}

#[derive(Default)]
struct Report {
    updates: Vec<Duration>,
    loads: u64,
    unloads: u64,
    most_shown: usize,
    most_waiting: usize,
    chunk_bytes: usize,
    /// The most that the process had in each quarter of the flight.
    memory: [usize; 4],
    failures: Vec<String>,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    let mut world = match &args.world {
        Some(path) => crate::open::to_show(path, studio)?,
        None => {
            let hills = Hills::new(&World::new(), args.hills.unwrap_or_default())?;
            let mut world = World::generated(Settings::default(), Tileset::starter(), hills.clone())?;
            world.edit_brushes(|edit| hills.lay(edit))?;
            crate::open::capped(world)
        }
    };
    let mut report = fly(&mut world, args)?;
    report.updates.sort_unstable();
    print(&report, args.json)?;
    match &report.failures[..] {
        [] => Ok(()),
        all => bail!("{} chunk(s) could not be loaded; the first: {}", all.len(), all[0]),
    }
}

fn workers(threads: Option<u16>) -> Result<Workers> {
    // A core is left for the frames, which would otherwise wait their turn behind the workers.
    let spare = || std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    Ok(match threads.map_or_else(spare, usize::from) {
        0 => Workers::blocking(),
        threads => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            Workers::new(move |job| pool.spawn(job))
        }
    })
}

fn fly(world: &mut World, args: &Args) -> Result<Report> {
    let route = Route(world.chunk_bounds().unwrap_or(CellBox::single([0; 3])));
    let step = args.speed / f64::from(args.fps);
    let frames = (args.distance.unwrap_or(route.diagonal().clamp(SHORTEST, LONGEST)) / step).ceil() as u64;
    let cell = world.cell_size().map(f64::from);
    let radius = f64::from(args.radius) * cell[0].min(cell[2]);
    // An engine keeps what it draws and collides with, and not the cells.
    let keep = |chunk: ChunkContent| (chunk.quads, chunk.bent, chunk.batches, chunk.colliders);
    let mut stream = Stream::with_finish(world, workers(args.threads)?, StreamOptions::default(), keep);
    let (mut report, mut shown, progress) = (Report::default(), HashMap::new(), progress("flying"));
    let (horizon, mut far) =
        (args.horizon.map(|cells| f64::from(cells) * cell[0].min(cell[2])), HashMap::new());
    for frame in 0.. {
        let at = route.at(step * frames.min(frame) as f64);
        let eye = std::array::from_fn(|axis| at[axis] * cell[axis]);
        let viewer = horizon.map_or(Viewer::cylinder(eye, radius), |far| Viewer::horizon(eye, radius, far));
        let viewers = [viewer.with_levels([radius / 3.0, radius * 2.0 / 3.0])];
        if frame > frames && stream.is_settled(world, &viewers) {
            break;
        }
        let start = Instant::now();
        let events = stream.update(world, &viewers, Budget::time(Duration::from_micros(args.budget.into())));
        report.updates.push(start.elapsed());
        for event in events {
            match event {
                Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                    report.loads += 1;
                    shown.insert(key, chunk);
                }
                Event::Left { key } => report.unloads += u64::from(shown.remove(&key).is_some()),
                Event::FarShown { key, chunk } => {
                    report.loads += 1;
                    far.insert(key, chunk);
                }
                Event::FarLeft { key } => report.unloads += u64::from(far.remove(&key).is_some()),
                Event::Failed { error, .. } => report.failures.push(error.to_string()),
                _ => {}
            }
        }
        report.most_shown = report.most_shown.max(shown.len() + far.len());
        report.most_waiting = report.most_waiting.max(stream.waiting());
        report.chunk_bytes = report.chunk_bytes.max(world.memory_use().bytes);
        let quarter = &mut report.memory[(frame.saturating_mul(4) / frames.max(1)).min(3) as usize];
        *quarter = (*quarter).max(memory_stats::memory_stats().map_or(0, |now| now.physical_mem));
        progress(frame.min(frames), frames);
        std::thread::sleep((Duration::from_secs(1) / args.fps).saturating_sub(start.elapsed()));
    }
    Ok(report)
}

fn print(report: &Report, json: bool) -> std::io::Result<()> {
    let Report { updates, loads, unloads, most_shown, most_waiting, chunk_bytes, memory, failures } = report;
    let percentile =
        |share: usize| updates[(updates.len() * share).div_ceil(100) - 1].as_nanos() as f64 / 1e6;
    let [median, p99, worst] = [50, 99, 100].map(percentile);
    let slow = updates.iter().filter(|update| **update > Duration::from_millis(2)).count();
    let (peak, mut out) = (memory.iter().copied().max().unwrap_or(0), std::io::stdout().lock());
    if json {
        let fields = serde_json::json!({
            "updates": updates.len(), "median_ms": median, "p99_ms": p99, "worst_ms": worst,
            "over_2_ms": slow,
            "loads": loads, "unloads": unloads, "failures": failures.len(),
            "most_shown": most_shown, "most_waiting": most_waiting,
            "peak_memory": peak, "memory_by_quarter": memory, "peak_chunk_memory": chunk_bytes,
            "memory_cap": crate::open::memory(),
        });
        return writeln!(out, "{fields}");
    }
    let bytes = |bytes: usize| HumanBytes(bytes as u64).to_string();
    writeln!(out, "updates      {}, of which {slow} took over 2 ms", HumanCount(updates.len() as u64))?;
    writeln!(out, "update time  median {median:.3} ms, 99th percentile {p99:.3} ms, worst {worst:.3} ms")?;
    writeln!(
        out,
        "chunks       {} loaded, {} unloaded, {} failed",
        HumanCount(*loads),
        HumanCount(*unloads),
        failures.len()
    )?;
    writeln!(out, "at most      {most_shown} shown, {most_waiting} waiting")?;
    writeln!(out, "peak memory  {}, of which base chunks {}", bytes(peak), bytes(*chunk_bytes))?;
    writeln!(out, "by quarter   {}", memory.map(bytes).join(", "))
}
