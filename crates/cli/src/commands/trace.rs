//! `tilecraft trace`.

use crate::Studio;
use crate::place::Place;
use std::io::{BufWriter, Write};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// The network, of any path style
    name: String,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    let mut world = crate::open::to_show(&args.world, studio)?;
    let chains = world.blocking(|world| world.trace(&args.name))?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    for (number, chain) in chains.iter().enumerate() {
        if number > 0 {
            writeln!(out)?;
        }
        chain.iter().try_for_each(|[x, y, z]| writeln!(out, "{x:.4} {y:.4} {z:.4}"))?;
    }
    Ok(out.flush()?)
}
