//! `tilecraft check`.

use crate::Studio;
use crate::output::{plain, spinner};
use crate::place::Place;
use crate::{open, replace};
use anyhow::{Result, bail};
use std::io::Write;
use std::path::PathBuf;
use tilecraft::codec::file::{self, FileErrorKind};
use tilecraft::nav::{self, Reach};
use tilecraft::stream::asset::AssetError;
use tilecraft::{Findings, OpenError, World, WorldError};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to check, which is never changed
    world: Place,
    /// Also write all that can be rescued to this new .tcw or .tct file
    #[arg(long, value_name = "OUT")]
    salvage: Option<PathBuf>,
    /// Replace OUT if it exists
    #[arg(long, requires = "salvage")]
    force: bool,
    /// Fail for every room and object that cannot be reached from the start, and not only for items that are walled off
    #[arg(long)]
    reachable: bool,
}

const ADVICE: &str = "; `check --salvage OUT` rescues all that it can";

/// What is wrong with the file, the models and textures that failed, and what cannot be reached.
type Report = (Findings, Vec<AssetError>, Reach);

fn of_world(mut world: World) -> Result<Report> {
    let (findings, assets) = (world.check_blocking()?, crate::art::failures(&mut world)?);
    // Where cells or shapes are missing, no way can be told from another.
    let is_whole = findings.errors.is_empty() && findings.unsupported.is_empty() && assets.is_empty();
    let reach = if is_whole { nav::check_blocking(&mut world)? } else { Reach::default() };
    Ok((findings, assets, reach))
}

fn findings(place: &Place, is_salvaging: bool, studio: &Studio) -> Result<Report> {
    let _spinner = spinner("checking");
    let error = match open::to_read(place, studio) {
        Ok(world) => return of_world(world),
        Err(error) => error,
    };
    let mut findings = Findings::default();
    match &error {
        WorldError::File(error) if matches!(error.kind(), FileErrorKind::Damaged(_)) => {}
        WorldError::Objects(_) => {}
        WorldError::Open(OpenError::Savegame(_)) => {
            findings.notes.push("of a savegame, only the checksums are checked".into())
        }
        WorldError::Text(text) if !text.is_unsupported && !is_salvaging => bail!("{text}{ADVICE}"),
        _ => return Err(error.into()),
    }
    // What keeps the world from opening need not be all that is wrong with it.
    let report = file::check(open::source(place)?)?;
    findings.errors.extend(report.damage.iter().map(ToString::to_string));
    findings
        .errors
        .extend((report.damage.is_empty() && findings.notes.is_empty()).then(|| error.to_string()));
    findings.chunks = report.chunks;
    Ok((findings, Vec::new(), Reach::default()))
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    // The exit status is the result, whether or not anyone reads the lines.
    let say = |label: &str, text: &str| drop(writeln!(std::io::stdout(), "{label}: {}", plain(text)));
    if let Some(out) = &args.salvage {
        replace::spare(out, args.world.file())?;
        let if_exists = replace::work(out, args.force)?;
        let salvaged = World::salvage_as(open::source(&args.world)?, out, if_exists)?;
        salvaged.mended.iter().for_each(|place| say("mended", place));
        salvaged.losses.iter().for_each(|loss| say("lost", loss));
        say("salvaged", &format!("{} chunks, in {}", salvaged.chunks, out.display()));
    }
    let (Findings { errors, unsupported, mut warnings, mut notes, chunks, .. }, assets, reach) =
        findings(&args.world, args.salvage.is_some(), studio)?;
    let mut unreached = Vec::new();
    for own in &reach.unreached {
        if own.is_error() || args.reachable { &mut unreached } else { &mut warnings }.push(own.to_string());
    }
    if args.reachable { &mut unreached } else { &mut warnings }.extend(reach.warnings);
    warnings.extend((reach.undecided > 0).then(|| {
        format!(
            "the world is too large to tell whether {} room(s) and object(s) can be reached",
            reach.undecided
        )
    }));
    notes.extend(reach.unreached.iter().any(|own| own.is_error()).then(|| {
        "give an object the property `reachable=false` if it is meant to be out of reach".to_owned()
    }));
    errors.iter().for_each(|error| say("error", error));
    assets.iter().for_each(|error| say("error", &error.to_string()));
    unreached.iter().for_each(|error| say("error", error));
    unsupported.iter().for_each(|chunk| say("unread", chunk));
    warnings.iter().for_each(|warning| say("warning", warning));
    notes.iter().for_each(|note| crate::output::message(format_args!("note: {}", plain(note))));
    let count = errors.len() + assets.len() + unreached.len();
    if count > 0 {
        let advice = if args.salvage.is_none() && !errors.is_empty() { ADVICE } else { "" };
        bail!("{} has {count} error(s){advice}", args.world);
    }
    say("ok", &format!("{chunks} chunks, {} warning(s)", warnings.len()));
    Ok(())
}
