//! `tilecraft dump`.

use crate::Studio;
use crate::args::Region;
use crate::output::{plain, progress};
use crate::place::Place;
use std::io::IsTerminal;
use tilecraft::View;
use tilecraft_formats::{ListError, list_tiles_blocking};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// The stored cells, without what brushes and pins make of them
    #[arg(long)]
    base: bool,
    #[command(flatten)]
    region: Region,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    let mut world = crate::open::to_show_in(&args.world, args.region.area(), studio)?;
    // A bar would get in among the lines.
    let bar = (!std::io::stdout().is_terminal()).then(|| progress("listing"));
    let view = if args.base { View::Base } else { View::Composed };
    let tell = |done, total| bar.iter().for_each(|bar| bar(done, total));
    let (show, out) = (|name: &str| plain(name).into_owned(), &mut std::io::stdout().lock());
    list_tiles_blocking(&mut world, (args.region.area(), view), &show, &tell, out).map_err(
        |error| match error {
            ListError::World(error) => error.into(),
            ListError::Write(error) => error.into(),
        },
    )
}
