//! `tilecraft new`.

use crate::Studio;
use crate::args::NewWorld;
use anyhow::Context;
use std::path::PathBuf;
use tilecraft::samples::{Dungeon, Hills};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to make
    world: PathBuf,
    /// Begin with hills, woods and roads of this many cells, such as 1e9
    #[arg(long, value_name = "CELLS", value_parser = cells)]
    hills: Option<u64>,
    /// Begin with the sample dungeon: rooms, corridors and prefabs, with stairs, a key and a gate
    #[arg(long, conflicts_with = "hills")]
    dungeon: bool,
    #[command(flatten)]
    new: NewWorld,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    let mut world = args.new.make(&args.world, studio)?;
    if let Some(cells) = args.hills {
        let hills = Hills::new(&world, cells)?;
        world.generate_blocking(&hills, crate::output::progress("making hills"))?;
        world.edit_brushes(|edit| hills.lay(edit))?;
    }
    if args.dungeon {
        Dungeon::build_blocking(&mut world).context("cannot build the dungeon")?;
    }
    args.new.save(&mut world, &args.world)
}

pub(super) fn cells(text: &str) -> Result<u64, String> {
    let cells = text.parse().ok().filter(|cells| (1.0..=1e15).contains(cells));
    cells.map(|cells: f64| cells as u64).ok_or_else(|| "write a number from 1 to 1e15, such as 1e9".into())
}
