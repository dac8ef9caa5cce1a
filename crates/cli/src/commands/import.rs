//! `tilecraft import`.

use crate::args::{NewWorld, Reading};
use crate::{files, output};
use std::path::PathBuf;
use tilecraft::script::parse_cell;
use tilecraft::{CellPos, Transaction};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The other tool's file
    file: PathBuf,
    /// The .tcw file to make, or to add to
    world: PathBuf,
    /// Add to an existing world
    #[arg(long, conflicts_with = "NewWorld")]
    into: bool,
    /// Where the file's origin goes
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = parse_cell, allow_hyphen_values = true)]
    at: CellPos,
    #[command(flatten)]
    new: NewWorld,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let mut world =
        if args.into { crate::open::to_edit(&args.world)? } else { args.new.make(&args.world)? };
    let fragment = args.reading.import(&args.file, world.chunk_size())?;
    let cells = fragment.cells.len();
    world.apply_blocking(&Transaction::new().paste(fragment, args.at.to_array()))?;
    if args.into {
        files::save_world(&mut world)?;
    } else {
        args.new.save(&mut world, &args.world)?;
    }
    output::message(format_args!("imported {cells} cells into {}", args.world.display()));
    Ok(())
}
