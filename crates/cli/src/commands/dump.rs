//! `tilecraft dump`.

use crate::Program;
use crate::args::Region;
use crate::output::{plain, progress};
use crate::place::Place;
use std::io::{BufWriter, IsTerminal, Write};
use tilecraft::View;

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

pub(crate) fn run(args: &Args, program: &Program) -> anyhow::Result<()> {
    let mut world = crate::open::to_show(&args.world, program)?;
    let names: Vec<_> = world.kinds().iter().map(|(_, kind)| plain(&kind.name).into_owned()).collect();
    // A bar would get in among the lines.
    let bar = (!std::io::stdout().is_terminal()).then(|| progress("listing"));
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let view = if args.base { View::Base } else { View::Composed };
    let tell = |done, total| bar.iter().for_each(|bar| bar(done, total));
    // Neighbours mostly hold the same tile, so the end of the line is kept.
    let (mut last, mut end) = (None, String::new());
    world.scan_tiles_blocking(args.region.area(), view, tell, |_, pos, slot, tile| {
        if last != Some((slot, tile)) {
            let (kind, turn, look) = (&names[tile.kind().index()], tile.orientation(), tile.appearance());
            (last, end) = (Some((slot, tile)), format!("{slot}\t{kind}\t{turn}\t{look}\n"));
        }
        let line = format!("{}\t{}\t{}\t{end}", pos.x, pos.y, pos.z);
        anyhow::Ok(out.write_all(line.as_bytes())?)
    })?;
    Ok(out.flush()?)
}
