//! `tilecraft compact`.

use crate::Studio;
use crate::output::spinner;
use crate::place::Place;
use std::io::Write;
use tilecraft::World;
use tilecraft::codec::chunk::Mode;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to rewrite
    world: Place,
    /// Also encode every chunk as small as it will go, which is slower to load
    #[arg(long)]
    small: bool,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    let mut world = crate::open::to_edit(args.world.to_change()?, studio)?;
    let size = |world: &World| crate::files::size_of_world(&args.world, world).unwrap_or(0);
    let (before, spinner) = (size(&world), spinner("compacting"));
    world.compact(args.small.then_some(Mode::Small))?;
    drop(spinner);
    Ok(writeln!(std::io::stdout(), "{before} bytes before, {} after", size(&world))?)
}
