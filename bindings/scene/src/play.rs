//! Running the steps.

use crate::checksum::{self, Models, Sum};
use anyhow::{Context, Result, bail};
use bytemuck::cast_slice as bytes;
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::FileReader;
use tilecraft::cubegroup::MeshOptions;
use tilecraft::nav::{Navigator, Unit};
use tilecraft::script::Verbs;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{History, Stream, StreamOptions, Tileset, World};
use tilecraft_arrays::{Chunk, Conventions, Flattener, Space};

struct Player {
    world: World,
    history: History,
    space: Space,
    flattener: Arc<Flattener>,
    stream: Stream<Chunk>,
    viewer: Option<Viewer>,
    chunks: FxHashMap<[u32; 4], u32>,
    models: Models,
    spent: Duration,
    /// Stands for an engine's buffer.
    staging: Vec<u8>,
}

impl Player {
    fn open(pack: &[u8], numbers: &[f64]) -> Result<Self> {
        let &[scale, left, z_up, clockwise, rows, threads] = numbers else {
            bail!("`open` takes six numbers")
        };
        let [left_handed, z_up, clockwise, matrix_rows] = [left, z_up, clockwise, rows].map(|own| own != 0.0);
        let reader = FileReader::open(Bytes::copy_from_slice(pack))?;
        let mut world = crate::with_assets(World::from_reader(reader, |_| Ok(Tileset::starter()))?)?;
        let space =
            Space::new(Conventions { scale, left_handed, z_up, clockwise, matrix_rows }, world.cell_size())?;
        let flattener = Arc::new(Flattener::new(&world, space));
        let (shared, workers) =
            (flattener.clone(), if threads == 0.0 { Workers::blocking() } else { Workers::rayon() });
        let options =
            StreamOptions::default().with_meshes(Some(MeshOptions::GREEDY.with_ambient_occlusion(true)));
        let stream = Stream::with_finish(&mut world, workers, options, move |content| shared.chunk(content));
        let (history, viewer, chunks, models, spent, staging) = Default::default();
        Ok(Self { world, history, space, flattener, stream, viewer, chunks, models, spent, staging })
    }

    /// Does what a line says, and gives the checksum of its answer.
    fn step(&mut self, line: &str, word: &str, numbers: &[f64]) -> Result<u32> {
        let Self { world, history, space, .. } = self;
        let cells = |at: usize| [0, 1, 2].map(|axis| numbers[at + axis] + 0.5);
        let point = |at: usize| space.world_point(space.from_cells(cells(at)));
        let mut answer = Sum::default();
        match word {
            "open" => {}
            "look" => {
                let [radius, horizon] = [numbers[3], numbers[4]].map(|own| space.world_length(own));
                let far = (horizon > 0.0).then(|| Viewer::horizon(point(0), radius, horizon));
                self.viewer = far.or(Some(Viewer::sphere(point(0), radius)));
            }
            "undo" => _ = history.undo_blocking(world)?,
            "redo" => _ = history.redo_blocking(world)?,
            "ray" => {
                let [from, to] = [0, 3].map(|at| space.from_cells(cells(at)));
                let direction = space.world_direction([0, 1, 2].map(|axis| to[axis] - from[axis]));
                let hit = world.blocking(|world| world.raycast(point(0), direction, f64::INFINITY))?;
                let hit = hit.context("the ray hits nothing")?;
                answer = answer.doubles(&space.point(hit.position)).doubles(&space.direction(hit.normal));
                answer = answer.cell(hit.cell.to_array()).words([hit.tile.to_bits()]);
            }
            "route" => {
                let route = Navigator::new(world, Unit::default())?
                    .blocking(world, |own| own.route(cells(0), cells(3)))?;
                let points = route.context("there is no route")?.smoothed();
                answer = points.into_iter().fold(answer, |sum, point| sum.doubles(&space.from_cells(point)));
            }
            _ => {
                let edit = Verbs::new().describe_blocking(world, line)?;
                history.apply_blocking(world, "script", &edit)?;
            }
        }
        Ok(answer.0)
    }

    fn play(&mut self, line: &str, word: &str, numbers: &[f64]) -> Result<u32> {
        let start = Instant::now();
        let answer = self.step(line, word, numbers)?;
        let events = self.stream.settle_blocking(&mut self.world, self.viewer.as_slice());
        events.iter().filter_map(content).for_each(|chunk| upload(chunk, &mut self.staging));
        self.spent += start.elapsed();
        for event in &events {
            let [x, y, z] = event.key().to_array().map(i32::cast_unsigned);
            let key = match event {
                Event::Failed { error, .. } => return Err(error.clone().into()),
                Event::FarShown { key, .. } | Event::FarLeft { key } => [x, y, z, key.level.into()],
                _ => [x, y, z, 0],
            };
            let art = (&*self.flattener, self.world.kinds());
            match content(event) {
                Some(chunk) => self.chunks.insert(key, checksum::chunk(key, chunk, art, &mut self.models)),
                None => self.chunks.remove(&key),
            };
        }
        let start = Instant::now();
        drop(events);
        self.spent += start.elapsed();
        Ok(answer)
    }
}

fn content<E>(event: &Event<Chunk, E>) -> Option<&Chunk> {
    match event {
        Event::Entered { chunk, .. } | Event::Changed { chunk, .. } | Event::FarShown { chunk, .. } => {
            Some(chunk)
        }
        _ => None,
    }
}

fn upload(chunk: &Chunk, staging: &mut Vec<u8>) {
    let mut copy = |array: &[u8]| {
        staging.clear();
        black_box(&mut *staging).extend_from_slice(array);
    };
    for mesh in &chunk.meshes {
        [
            bytes(&mesh.positions),
            bytes(&mesh.normals),
            bytes(&mesh.uvs),
            bytes(&mesh.colours),
            bytes(&mesh.triangles),
        ]
        .into_iter()
        .for_each(&mut copy);
    }
    chunk.instances.iter().for_each(|own| copy(bytes(&own.matrices)));
    let solids = &chunk.solids;
    [bytes(&solids.boxes), bytes(&solids.wedges), bytes(&solids.positions), bytes(&solids.triangles)]
        .into_iter()
        .for_each(copy);
}

/// What the steps print, and the time that counts.
pub fn play(pack: &[u8], steps: &str) -> Result<(String, Duration)> {
    let (mut player, mut printed) = (None, String::new());
    for line in steps.lines() {
        let word = line.split(' ').next().unwrap_or_default();
        let numbers = Vec::from_iter(line.split(' ').skip(1).map_while(|own| own.parse().ok()));
        if word == "open" {
            player = Some(Player::open(pack, &numbers)?);
        }
        let player = player.as_mut().context("the first step must be `open`")?;
        let answer = player.play(line, word, &numbers).with_context(|| line.to_owned())?;
        writeln!(
            printed,
            "{} {} {answer}",
            player.chunks.len(),
            checksum::total(player.chunks.values().copied())
        )?;
    }
    Ok((printed, player.map_or(Duration::ZERO, |own| own.spent)))
}
