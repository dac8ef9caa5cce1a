//! `tilecraft render`.

use crate::Studio;
use crate::args::{Region, finite, numbers, positive};
use crate::output::{message, progress};
use crate::place::Place;
use crate::{files, replace};
use anyhow::Result;
use std::path::{Path, PathBuf};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::{CellPos, IfExists, Stream, StreamOptions, World};
use tilecraft_render::{Camera, Overview, Picture, Scene};

/// With a horizon, how many cells around the camera are drawn in full.
const NEAR: f64 = 192.0;
/// The same with less memory than that needs. The far view gets no coarser below this.
const LEAST_NEAR: f64 = 128.0;
const ROOM_FOR_NEAR: usize = 256_000_000;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// The .png file to write
    out: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = picture)]
    size: Picture,
    #[command(flatten)]
    region: Region,
    /// Where the camera stands: 0 is towards +Z and 90 towards +X
    #[arg(long, value_name = "DEGREES", default_value_t = Camera::default().yaw, value_parser = finite, allow_hyphen_values = true)]
    yaw: f64,
    /// How far the camera is above the horizontal
    #[arg(long, value_name = "DEGREES", default_value_t = Camera::default().pitch, value_parser = finite, allow_hyphen_values = true)]
    pitch: f64,
    /// The cell in the middle of the picture [default: the middle of everything]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    target: Option<CellPos>,
    /// From the target to the camera [default: far enough to see everything]
    #[arg(long, value_name = "UNITS", value_parser = positive)]
    distance: Option<f64>,
    /// See this far from the camera, with the distance drawn coarser and in haze. The camera is then 50 units from
    /// its target, unless --distance says otherwise
    #[arg(long, value_name = "CELLS", requires = "target", conflicts_with = "region", value_parser = clap::value_parser!(u32).range(1..=131_072))]
    horizon: Option<u32>,
}

pub(super) fn picture(text: &str) -> Result<Picture, String> {
    let [width, height] = numbers(text, &['x', 'X', ','], "a width and a height, such as 1280x720")?;
    Picture::new(width, height).map_err(|error| error.to_string())
}

pub(super) fn draw(
    scene: &mut Scene,
    world: &World,
    camera: &Camera,
    picture: &Picture,
    out: &Path,
) -> Result<()> {
    replace::write(out, IfExists::Replace, |file| {
        Ok(scene.draw(world, camera, picture, progress("drawing")).write_png(file)?)
    })
}

fn draw_to_horizon(args: &Args, world: &mut World, target: CellPos, horizon: u32) -> Result<()> {
    let mut camera = Camera::default().looking_at(target, world.cell_size());
    (camera.yaw, camera.pitch, camera.field_of_view) = (args.yaw, args.pitch, 40.0);
    camera.distance = args.distance.unwrap_or(camera.distance);
    let [x, _, z] = world.cell_size().map(f64::from);
    let (mut scene, far) = (Scene::new(world), f64::from(horizon) * x.min(z));
    let mut stream = Stream::new(world, Workers::rayon(), StreamOptions::default().with_colliders(None));
    let near = if crate::open::memory() < ROOM_FOR_NEAR { LEAST_NEAR } else { NEAR };
    let spinner = crate::output::spinner("loading");
    for event in stream.settle_blocking(world, &[Viewer::horizon(camera.eye(), near * x.min(z), far)]) {
        scene.apply_content(event)?;
    }
    drop(spinner);
    draw(&mut scene, world, &camera, &args.size.with_haze((far - camera.distance).max(far / 2.0)), &args.out)
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    // This also keeps swapped arguments from drawing over a world.
    files::require_extension(&args.out, "png", "the picture")?;
    replace::derived(&args.out)?;
    let mut world = crate::open::to_show(&args.world, studio)?;
    crate::art::load_to_draw(&mut world, &args.out)?;
    if let Some((target, horizon)) = args.target.zip(args.horizon) {
        return draw_to_horizon(args, &mut world, target, horizon);
    }
    let (mut area, cell_size) = (args.region.area(), world.cell_size());
    if let Some(overview) = Overview::if_needed_blocking(
        &mut world,
        area,
        crate::open::spare_memory() / 2,
        progress("surveying"),
    )? {
        let factor = overview.factor;
        message(format_args!(
            "note: drawn with {factor} cells to one, to fit in memory; for detail, use --region or --memory"
        ));
        (world, area) = (overview.world, tilecraft::CellBox::EVERYWHERE);
    }
    let mut scene = Scene::of_area_blocking(&mut world, area, progress("loading"))?;
    let mut camera = Camera::default();
    (camera.yaw, camera.pitch) = (args.yaw, args.pitch);
    match scene.bounds(&world) {
        Some(bounds) => camera = camera.framing(bounds, world.cell_size(), args.size.aspect()),
        None => message("note: there is nothing to draw but the sky"),
    }
    if let Some(target) = args.target {
        camera = camera.looking_at(target, cell_size);
    }
    camera.distance = args.distance.unwrap_or(camera.distance);
    draw(&mut scene, &world, &camera, &args.size, &args.out)
}
