//! `tilecraft explain`.

use crate::Studio;
use crate::place::Place;
use std::io::Write;
use tilecraft::CellPos;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// The cell to explain
    #[arg(value_name = "X,Y,Z", allow_hyphen_values = true)]
    cell: CellPos,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    let mut world = crate::open::to_show(&args.world, studio)?;
    let explanation = world.blocking(|world| world.explain(args.cell))?;
    Ok(std::io::stdout().write_all(world.describe(&explanation).as_bytes())?)
}
