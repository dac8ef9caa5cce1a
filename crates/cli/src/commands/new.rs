//! `tilecraft new`.

use crate::args::NewWorld;
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to make
    world: PathBuf,
    #[command(flatten)]
    new: NewWorld,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    args.new.save(&mut args.new.make(&args.world)?, &args.world)
}
