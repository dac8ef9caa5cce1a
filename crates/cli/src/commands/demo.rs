//! `tilecraft demo`: the whole job, with what each step costs.

use super::render::{draw, picture};
use crate::Studio;
use crate::args::Reading;
use crate::output::progress;
use crate::{files, replace};
use anyhow::{Context, Result, bail};
use indicatif::{HumanBytes, HumanCount};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::document::{self, Document};
use tilecraft::morsels::SeededIds;
use tilecraft::samples::{Countryside, smooth_valley, valley};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{Fragment, IfExists, Stream, StreamOptions, Transaction, World};
use tilecraft_render::{Camera, Picture, Scene};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The folder for valley.tcw, before.png and after.png
    #[arg(long, value_name = "DIR", default_value = "demo")]
    out: PathBuf,
    /// A heightmap or .vox file to build on, in place of the generated valley
    #[arg(long, value_name = "FILE")]
    ground: Option<PathBuf>,
    /// Make ground of cubes with tiled paths, in place of smooth ground with curves
    #[arg(long, conflicts_with = "smooth")]
    blocky: bool,
    /// The pictures' size in pixels
    #[arg(long, value_name = "WxH", default_value = "1440x810", value_parser = picture)]
    size: Picture,
    /// Replace valley.tcw even if it has been edited
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: Reading,
}

/// Prints each step with the time since the last.
struct Steps(Instant);

impl Steps {
    fn done(&mut self, name: &str, what: std::fmt::Arguments<'_>) {
        let milliseconds = self.0.elapsed().as_secs_f64() * 1e3;
        // The files are the result, so a reader that has gone away is no reason to stop.
        let _ = writeln!(std::io::stdout(), "{name:<10} {milliseconds:>9.1} ms  {what}");
        self.0 = Instant::now();
    }
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    let (mut steps, path) = (Steps(Instant::now()), args.out.join("valley.tcw"));
    let (before, after) = (args.out.join("before.png"), args.out.join("after.png"));
    [&path, &before, &after].into_iter().try_for_each(|out| replace::spare(out, &args.ground))?;
    [&before, &after].into_iter().try_for_each(|out| replace::derived(out))?;
    let site = build(args, studio, &path, &mut steps)?;

    let mut world = World::open(&path)?;
    steps.done(
        "reopen",
        format_args!("{} objects, {} chunks in memory", world.objects().len(), world.loaded_chunks()),
    );

    let view = site.viewpoint();
    let (camera, picture) =
        (Camera::between(view.eye, view.target, view.field_of_view), args.size.with_haze(view.radius));
    let viewers = [Viewer::cylinder(view.target, view.radius)];
    let mut tiles =
        Stream::with_finish(&mut world, Workers::rayon(), StreamOptions::TILES, |chunk| chunk.tiles);
    let mut scene = Scene::new(&world);
    let mut stream = |world: &mut World, scene: &mut Scene| {
        let events = tiles.settle_blocking(world, &viewers);
        let count = events.len();
        events.into_iter().try_for_each(|event| scene.apply(event)).map(|()| count)
    };
    let in_view = stream(&mut world, &mut scene)?;
    steps
        .done("stream", format_args!("{in_view} chunks loaded and composed within {:.0} cells", view.radius));
    draw(&mut scene, &world, &camera, &picture, &before)?;
    steps.done("draw", format_args!("{}", before.display()));

    world.edit_brushes(|edit| site.drag_corner(edit))?;
    let recomposed = stream(&mut world, &mut scene)?;
    steps.done("drag", format_args!("one road corner moved; {recomposed} of {in_view} chunks recomposed"));
    let saved = world.save()?;
    steps.done("save", format_args!("{} chunks, {} appended", saved.chunks, HumanBytes(saved.bytes)));
    draw(&mut scene, &world, &camera, &picture, &after)?;
    steps.done("draw", format_args!("{}", after.display()));
    Ok(())
}

fn generated_ground(is_blocky: bool) -> Result<(Fragment, Countryside)> {
    let site = Countryside::IN_VALLEY;
    let (terrain, site) = if is_blocky { (valley(), site) } else { (smooth_valley(), site.curved()) };
    Ok((terrain.to_fragment(World::new().chunk_size(), progress("making ground"))?, site))
}

fn world_on(ground: Fragment) -> Result<World> {
    let mut world = World::new();
    world.set_id_source(SeededIds::new(1));
    world.apply(&Transaction::new().paste(ground, [0; 3]))?;
    Ok(world)
}

/// Whether `old` is what the demo makes of `world`, before or after it drags the road.
fn is_made_from(old: &Document, mut world: World, site: &Countryside) -> Result<bool> {
    let is_same = |world: &mut World| {
        world.save_to(MemoryStorage::new())?;
        let new = Document::from_reader(world.reader().context("the world has no save")?.clone())?;
        anyhow::Ok(document::diff(old, &new).is_ok_and(|differences| differences.is_empty()))
    };
    if is_same(&mut world)? {
        return Ok(true);
    }
    world.edit_brushes(|edit| site.drag_corner(edit))?;
    is_same(&mut world)
}

/// Whether the file at `path` holds nobody's work: it is the demo of `world`, or of the generated valley.
fn is_unedited(path: &Path, world: &mut World, site: &Countryside) -> Result<bool> {
    let Ok(old) = Document::open(path) else { return Ok(false) };
    if is_made_from(&old, world.fork_blocking()?, site)? {
        return Ok(true);
    }
    for is_blocky in [false, true] {
        let (ground, site) = generated_ground(is_blocky)?;
        let mut world = world_on(ground)?;
        world.edit_brushes(|edit| site.lay(edit))?;
        if is_made_from(&old, world, &site)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Makes the world, saves it at `path` and drops it.
fn build(args: &Args, studio: &Studio, path: &Path, steps: &mut Steps) -> Result<Countryside> {
    let (ground, site) = match &args.ground {
        None => generated_ground(args.blocky)?,
        Some(file) => {
            let ground =
                args.reading.smoothed(!args.blocky).import(file, World::new().chunk_size(), studio)?;
            let site = Countryside::on(&ground.cells)
                .with_context(|| format!("{} has no cells to build on", file.display()))?;
            let is_smooth = ground.kinds.find("grass.smooth").is_some();
            (ground, if is_smooth { site.curved() } else { site })
        }
    };
    let (cells, [width, _, depth]) =
        (ground.cells.len(), ground.cells.bounds().map_or([0; 3], |bounds| bounds.size()));
    let mut world = world_on(ground)?;
    steps.done("ground", format_args!("{width}x{depth} columns, {} cells", HumanCount(cells)));

    world.edit_brushes(|edit| site.lay(edit))?;
    let names: Vec<_> = world.brushes().brushes().iter().map(|brush| brush.name()).collect();
    steps.done("brushes", format_args!("{}", names.join(", ")));

    let if_exists = if path.exists() { IfExists::Replace } else { IfExists::Refuse };
    if if_exists == IfExists::Replace && !args.force && !is_unedited(path, &mut world, &site)? {
        bail!(
            "{} has been edited, or has other ground; choose another folder with --out, or add --force to replace it",
            path.display()
        );
    }
    // Comparing is no part of the step's cost.
    steps.0 = Instant::now();
    std::fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot make the folder {}", args.out.display()))?;
    let saved = files::save_new_world(&mut world, path, if_exists)?;
    steps.done(
        "save",
        format_args!("{} chunks, {} in {}", saved.chunks, HumanBytes(saved.bytes), path.display()),
    );
    Ok(site)
}
