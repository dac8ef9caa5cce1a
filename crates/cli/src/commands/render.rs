//! `tilecraft render`.

use crate::Program;
use crate::args::{Region, finite, numbers, positive};
use crate::output::{message, progress};
use crate::place::Place;
use crate::{files, replace};
use anyhow::Result;
use std::path::{Path, PathBuf};
use tilecraft::{CellPos, IfExists, World};
use tilecraft_render::{Camera, Overview, Picture, Scene};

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

pub(crate) fn run(args: &Args, program: &Program) -> Result<()> {
    // This also keeps swapped arguments from drawing over a world.
    files::require_extension(&args.out, "png", "the picture")?;
    replace::derived(&args.out)?;
    let mut world = crate::open::to_show(&args.world, program)?;
    crate::art::load_to_draw(&mut world, &args.out)?;
    let (mut area, cell_size) = (args.region.area(), world.cell_size());
    if let Some(overview) =
        Overview::if_needed_blocking(&mut world, area, crate::open::memory() / 2, progress("surveying"))?
    {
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
