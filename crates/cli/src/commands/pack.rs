//! `tilecraft pack`.

use crate::Studio;
use crate::output::{message, spinner};
use crate::place::Place;
use crate::{files, replace};
use anyhow::{Context, Result};
use std::path::PathBuf;
use tilecraft::codec::chunk::Mode;
use tilecraft::codec::file::FileStorage;

/// A pack holds the files as they are. They are decoded only to be checked, so little of an image stays in memory.
const CHECKED_SIDE: u32 = 256;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The world to read
    world: Place,
    /// The .tcw file to write
    out: PathBuf,
    /// Encode the chunks to be smaller, and slower to load
    #[arg(long)]
    small: bool,
    /// Also keep the models that the world does not use, for a game that builds with them
    #[arg(long)]
    all_models: bool,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    files::require_extension(&args.out, "tcw", "a pack")?;
    replace::spare(&args.out, args.world.file())?;
    let if_exists = replace::work(&args.out, args.force)?;
    let mut world = crate::open::to_read(&args.world, studio)?;
    let spinner = spinner("packing");
    let storage = FileStorage::create(&args.out, if_exists)?;
    let decode =
        tilecraft_formats::reducing_asset_decoder(CHECKED_SIDE, crate::art::scratch_beside(&args.out)?);
    let packed = if args.all_models {
        world.save_pack_to(storage, decode)
    } else {
        world.save_lean_pack_to(storage, decode)
    };
    packed.with_context(|| format!("cannot pack {}", args.world))?;
    if args.small {
        world.compact(Some(Mode::Small))?;
    }
    drop(spinner);
    let all = world.tileset().asset_paths().len();
    let assets = tilecraft::World::open_read_only(&args.out)?.tileset().asset_paths().len();
    let (path, bytes) = (args.out.display(), args.out.metadata()?.len());
    message(format_args!("packed the world and {assets} model(s) and texture(s) into {path}: {bytes} bytes"));
    if assets < all {
        message(format_args!("note: left out {} unused model(s); --all-models keeps them", all - assets));
    }
    Ok(())
}
