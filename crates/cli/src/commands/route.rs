//! `tilecraft route`.

use crate::Studio;
use crate::output::{message, plain};
use crate::place::Place;
use anyhow::{Context, Result};
use std::io::{BufWriter, Write};
use tilecraft::CellPos;
use tilecraft::nav::{Doors, Navigator, Search, Unit};

/// A route of up to so many cells is looked for again, for the very cheapest.
const EXACT_UP_TO: usize = 1000;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// The cell that the unit stands in: above a cube, or in a cell with a road, stairs or a floor
    #[arg(value_name = "X,Y,Z", allow_hyphen_values = true)]
    from: CellPos,
    /// The cell to get to
    #[arg(value_name = "X,Y,Z", allow_hyphen_values = true)]
    to: CellPos,
    /// The unit's width, in cells
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    width: f64,
    /// Its height
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    height: f64,
    /// The highest ledge that it steps up
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    step: f64,
    /// The highest ledge that it steps down
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    drop: f64,
    /// The steepest ramp or smooth ground that it takes, as the rise for each cell
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    slope: f64,
    /// It swims
    #[arg(long)]
    swim: bool,
    /// The closed doors that it opens
    #[arg(long, value_enum, default_value = "all")]
    doors: Opened,
    /// It also moves diagonally
    #[arg(long)]
    diagonal: bool,
    /// What a cell with a tag costs, where others cost 1; `inf` keeps it out
    #[arg(long, value_name = "TAG=COST", value_parser = cost)]
    cost: Vec<(String, f64)>,
    /// List the points of a smoothed route, not cells
    #[arg(long)]
    smooth: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Opened {
    All,
    Unlocked,
    None,
}

fn cost(text: &str) -> Result<(String, f64), &'static str> {
    let cost = text.rsplit_once('=').and_then(|(tag, cost)| Some((tag.to_owned(), cost.parse().ok()?)));
    cost.ok_or("write a tag and a number, such as road=0.5")
}

impl Args {
    fn unit(&self) -> Unit {
        let doors = match self.doors {
            Opened::All => Doors::All,
            Opened::Unlocked => Doors::WithKeys(Vec::new()),
            Opened::None => Doors::Never,
        };
        let unit = Unit::new(self.width, self.height)
            .with_step(self.step)
            .with_drop(self.drop)
            .with_slope(self.slope);
        let unit =
            unit.with_swimming(self.swim).with_doors(doors).with_diagonals(self.diagonal || self.smooth);
        self.cost.iter().fold(unit, |unit, (tag, cost)| unit.with_cost(tag, *cost))
    }
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    let (mut world, from, to) = (crate::open::to_show(&args.world, studio)?, args.from, args.to);
    for error in crate::art::failures(&mut world)? {
        message(format_args!("warning: {}; a solid box stands in for it", plain(&error.to_string())));
    }
    for (tag, _) in args.cost.iter().filter(|own| !world.kinds().iter().any(|(_, kind)| kind.has_tag(&own.0)))
    {
        message(format_args!("warning: no kind has the tag `{}`", plain(tag)));
    }
    let mut navigator = Navigator::new(&mut world, args.unit())?;
    let mut find = |mut search: Search| {
        let found = navigator.blocking(&mut world, |own| own.finish(&mut search));
        found.with_context(|| format!("no route from {from} to {to} in {}", args.world))
    };
    let mut route =
        find(Search::new(from, to))?.with_context(|| format!("there is no way from {from} to {to}"))?;
    if route.cells().len() <= EXACT_UP_TO {
        route = find(Search::new(from, to).exact())?.unwrap_or(route);
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    if args.smooth {
        route.smoothed().iter().try_for_each(|[x, y, z]| writeln!(out, "{x:.4} {y:.4} {z:.4}"))?;
    } else {
        // On smooth ground either of two cells may be meant, and the ends are listed as they were given.
        let between = route.cells().get(1..route.cells().len() - 1).unwrap_or_default();
        let mut cells = [&from].into_iter().chain(between).chain((from != to).then_some(&to));
        cells.try_for_each(|CellPos { x, y, z }| writeln!(out, "{x} {y} {z}"))?;
    }
    Ok(out.flush()?)
}
