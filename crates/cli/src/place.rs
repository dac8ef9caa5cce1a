//! Arguments that name a file or a URL. A URL is never held as a path, which a message would show whole.

use anyhow::{Result, bail};
use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser};
use clap::{Arg, ArgMatches, Command};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use tilecraft::Url;

/// Where a world is.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    File(PathBuf),
    Url(Url),
}

impl Place {
    pub(crate) fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The path of a world that is to be changed.
    pub(crate) fn to_change(&self) -> Result<&Path> {
        match self {
            Self::File(path) => Ok(path),
            Self::Url(url) if url.is_web() => bail!(
                "a world on a web server can only be read; download it, or export it to a .tcw, to change it"
            ),
            Self::Url(url) => {
                bail!("{url} is not a file, and only `edit` takes a server's ws:// or wss:// URL")
            }
        }
    }
}

/// A file or its folder may have any name, such as a download that kept its query.
fn url_in(argument: &OsStr) -> Option<Url> {
    let is_here = || Path::new(argument).ancestors().take(2).any(Path::exists);
    Url::recognise(&argument.to_string_lossy()).filter(|_| !is_here())
}

impl From<OsString> for Place {
    fn from(argument: OsString) -> Self {
        url_in(&argument).map_or_else(|| Self::File(argument.into()), Self::Url)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => url.fmt(f),
        }
    }
}

/// Makes every argument that is a path refuse a URL.
fn refusing_urls(command: Command) -> Command {
    let refuse =
        |path: PathBuf| url_in(path.as_os_str()).map_or(Ok(path), |_| Err("it must be a file, not a URL"));
    let for_argument = |argument: Arg| {
        let is_path = argument.get_value_parser().type_id() == ValueParser::path_buf().type_id();
        if is_path { argument.value_parser(PathBufValueParser::new().try_map(refuse)) } else { argument }
    };
    command.mut_args(for_argument).mut_subcommands(refusing_urls)
}

/// Reads the command line, or exits with a message that holds no secret.
pub(crate) fn parse(program: Command, arguments: &[OsString]) -> ArgMatches {
    let program = refusing_urls(program);
    program.clone().try_get_matches_from(arguments).unwrap_or_else(|error| {
        // Its messages quote the arguments, so the one to show is that for the same line without its secrets.
        let public =
            arguments.iter().cloned().map(|word| url_in(&word).map_or(word, |url| url.to_string().into()));
        let shown = program.clone().try_get_matches_from(public).err();
        shown.unwrap_or_else(|| clap::Error::new(error.kind()).with_cmd(&program)).exit()
    })
}
