//! `tilecraft import`.

use crate::Studio;
use crate::args::{NewWorld, Reading};
use crate::{files, output};
use std::path::PathBuf;
use tilecraft::CellPos;
use tilecraft_formats::Report;

/// In bytes of chunks.
const MOST_KEPT: usize = 256_000_000;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A MagicaVoxel .vox, a Tiled .tmx, .tmj, .json or .world, a Minecraft .schem or .litematic, a heightmap (PNG, JPEG, TIFF, .raw, .r16, .r32 or .hgt) or a KoGaMa model
    file: PathBuf,
    /// The .tcw or .tct file to make, or to add to
    world: PathBuf,
    /// Add to an existing world
    #[arg(long, conflicts_with = "NewWorld")]
    into: bool,
    /// With --into, let the file's air empty the world's cells
    #[arg(long, requires = "into")]
    carve: bool,
    /// Where the file's origin goes
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", allow_hyphen_values = true)]
    at: CellPos,
    #[command(flatten)]
    new: NewWorld,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    crate::replace::spare(&args.world, [&args.file])?;
    let mut world = if args.into {
        crate::open::to_edit(&args.world, studio)?
    } else {
        args.new.make(&args.world, studio)?
    };
    // An import seldom comes back to a chunk, so there is nothing to gain from keeping more.
    world.set_memory_cap(world.memory_cap().map(|cap| cap.min(MOST_KEPT)));
    let Report { cells, objects, .. } =
        args.reading.import_into(&mut world, &args.file, args.at, args.carve, studio)?;
    if args.into {
        files::save_world(&mut world)?;
    } else {
        args.new.save(&mut world, &args.world)?;
    }
    let objects = if objects > 0 { format!(" and {objects} objects") } else { String::new() };
    output::message(format_args!("imported {cells} cells{objects} into {}", args.world.display()));
    Ok(())
}
