//! `tilecraft pack`.

use crate::files;
use crate::output::{message, spinner};
use anyhow::{Context, Result, bail};
use std::path::PathBuf;
use tilecraft::codec::chunk::Mode;
use tilecraft::codec::file::{FileStorage, IfExists};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The world to read
    world: PathBuf,
    /// The .tcw file to write
    out: PathBuf,
    /// Encode the chunks to be smaller, and slower to load
    #[arg(long)]
    small: bool,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    files::require_extension(&args.out, "tcw", "a pack")?;
    if args.out.canonicalize().is_ok_and(|out| args.world.canonicalize().is_ok_and(|world| world == out)) {
        bail!("pack {} under another name, so that it keeps following its tileset", args.world.display());
    }
    files::check_new_world(&args.out, args.force)?;
    let mut world = crate::open::to_read(&args.world)?;
    let spinner = spinner("packing");
    let storage =
        FileStorage::create(&args.out, if args.force { IfExists::Replace } else { IfExists::Refuse })?;
    let packed = world.save_pack_to(storage, tilecraft_formats::asset_decoder());
    packed.with_context(|| format!("cannot pack {}", args.world.display()))?;
    if args.small {
        world.compact(Some(Mode::Small))?;
    }
    drop(spinner);
    let (assets, bytes) = (world.tileset().asset_paths().len(), args.out.metadata()?.len());
    message(format_args!(
        "packed the world and {assets} model(s) and texture(s) into {}: {bytes} bytes",
        args.out.display()
    ));
    Ok(())
}
