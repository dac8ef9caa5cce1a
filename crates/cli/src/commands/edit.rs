//! `tilecraft edit`.

use crate::Studio;
use crate::place::Place;
use crate::{WrongUsage, files};
use anyhow::{Context, Result};
use std::io::Read;
use std::path::{Path, PathBuf};
use tilecraft::decode_text;
use tilecraft::script::VerbError;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to change, or the ws:// URL that `serve` printed
    world: Place,
    /// A server's token, unless its URL has it [default: $TILECRAFT_TOKEN]
    #[arg(long)]
    token: Option<String>,
    /// A file with one verb a line, or - for standard input. On any error nothing is saved
    #[arg(long, value_name = "FILE", conflicts_with = "verb")]
    script: Option<PathBuf>,
    /// A file for `paste` to read, and for `copy` and `cut` to write, so that a copy lasts between runs and worlds
    #[arg(long, value_name = "FILE")]
    clipboard: Option<PathBuf>,
    /// A verb and its words
    #[arg(trailing_var_arg = true, required_unless_present = "script")]
    verb: Vec<String>,
}

pub(crate) fn verb_help(studio: &Studio) -> String {
    let lines: String = studio.verbs().usage().iter().map(|verb| format!("  {verb}\n")).collect();
    format!(
        "Verbs (A and B are opposite corners, each X,Y,Z and both included;\n\
         P is a column X,Z, set on the ground there, or X,Y,Z, fixed in height):\n{lines}"
    )
}

/// A script's name in messages, and its text.
fn read_script(path: &Path) -> Result<(String, String)> {
    let (name, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        ("standard input".to_owned(), bytes)
    } else {
        (path.display().to_string(), files::read(path)?)
    };
    tilecraft::codec::LfsPointer::refuse(&bytes).with_context(|| name.clone())?;
    let text = decode_text(&bytes).with_context(|| name.clone())?;
    Ok((name, text))
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    // Whoever writes to standard input may take a while, and need not keep the world locked meanwhile.
    let script = args.script.as_deref().map(read_script).transpose()?;
    if let Place::Url(url) = &args.world
        && url.is_websocket()
    {
        return super::edit_live::edit(
            url.expose(),
            args.token.as_deref(),
            args.clipboard.as_deref(),
            script,
            &args.verb,
            studio,
        );
    }
    let mut world = crate::open::to_edit(args.world.to_change()?, studio)?;
    let clipboard = crate::clipboard::Kept::read(args.clipboard.as_deref(), &mut world)?;
    match script {
        Some((name, text)) => drop(
            studio
                .verbs()
                .run_blocking(&mut world, &text)
                .with_context(|| format!("nothing was saved: {name}"))?,
        ),
        None => match studio.verbs().run_verb_blocking(&mut world, &args.verb) {
            Err(VerbError::Usage(problem)) => return Err(WrongUsage(problem).into()),
            result => drop(result?),
        },
    }
    // What was cut must be safe before it leaves the world.
    clipboard.write(&world, args.script.is_none())?;
    files::save_world(&mut world)
}
