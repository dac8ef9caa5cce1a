//! `tilecraft serve`, and `tilecraft edit` as its client.

use crate::{WrongUsage, output};
use anyhow::{Context, Result};
use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tilecraft::live::{Joining, Limits, LiveError, Server, Token};
use tilecraft::script::VerbError;

const TOKEN_VARIABLE: &str = "TILECRAFT_TOKEN";
/// Nothing limits guessing but the network.
const LEAST_PUBLIC_TOKEN: usize = 16;

#[derive(Debug, clap::Args)]
#[command(after_help = "It prints its URL, with the token, and runs until it is stopped. Every edit is in \
                        WORLD before\nany client hears of it, so it can be stopped at any moment.")]
pub(crate) struct Args {
    /// The world to serve
    world: PathBuf,
    /// HOST:PORT, or just a port on loopback. With port 0 the system picks one
    #[arg(long, value_name = "ADDRESS", value_parser = address, default_value_t = Server::DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// The secret that clients must show [default: $TILECRAFT_TOKEN, or else a random one]
    #[arg(long)]
    token: Option<String>,
    /// The most messages a second that it takes from one client
    #[arg(long, value_name = "N", default_value_t = Limits::default().messages_per_second)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// The longest message from a client, and so the largest edit, in MiB
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().message_bytes >> 20) as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=512))]
    max_message: u16,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse() {
        return Ok(SocketAddr::new(Server::DEFAULT_ADDRESS.ip(), port));
    }
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; write HOST:PORT or a port"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the host has no address".into())
}

fn given_token(argument: Option<&str>) -> Result<Option<Token>, WrongUsage> {
    let variable = std::env::var(TOKEN_VARIABLE).ok().filter(|text| !text.is_empty());
    argument
        .or(variable.as_deref())
        .map(Token::new)
        .transpose()
        .map_err(|error| WrongUsage(error.to_string()))
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let token = given_token(args.token.as_deref())?.map_or_else(Token::random, Ok)?;
    let is_public = !args.listen.ip().is_loopback();
    if is_public && token.as_str().len() < LEAST_PUBLIC_TOKEN {
        let problem = format!("beyond loopback, a token must have at least {LEAST_PUBLIC_TOKEN} characters");
        return Err(WrongUsage(problem).into());
    }
    let mut limits = Limits::default();
    (limits.messages_per_second, limits.message_bytes) = (args.rate, usize::from(args.max_message) << 20);
    let mut server = Server::open(crate::open::to_edit(&args.world)?, args.listen, token, limits)?;
    if is_public {
        output::message(
            "warning: the token and the world cross the network unencrypted, unless a proxy adds TLS",
        );
    }
    writeln!(std::io::stdout(), "{}", server.url())?;
    loop {
        server.poll_blocking(Duration::MAX).context("stopped, with every acknowledged edit saved")?;
    }
}

pub(super) fn url(world: &Path) -> Option<&str> {
    world.to_str().filter(|text| text.starts_with("ws://") || text.starts_with("wss://"))
}

/// Runs a script, given as its name and its text, or else a verb.
pub(super) fn edit(
    url: &str,
    token: Option<&str>,
    clipboard: Option<&Path>,
    script: Option<(String, String)>,
    verb: &[String],
) -> Result<()> {
    let joining = Joining::open(url, given_token(token)?).map_err(|error| match error {
        LiveError::Unusable(problem) => WrongUsage(problem).into(),
        other => anyhow::Error::from(other),
    });
    let mut client = joining?.finish_blocking()?;
    let kept = crate::clipboard::Kept::read(clipboard, client.world_mut())?;
    let edit = match &script {
        Some((name, text)) => {
            client.apply_script_blocking(text).with_context(|| format!("nothing was saved: {name}"))?
        }
        None => match client.apply_verb_blocking(verb) {
            Err(LiveError::Verb(VerbError::Usage(problem))) => return Err(WrongUsage(problem).into()),
            result => result?,
        },
    };
    // What was cut must be safe before it leaves the world.
    kept.write(client.world(), script.is_none())?;
    match client.confirm_blocking(edit) {
        Err(error) if client.pending_edits() > 0 => {
            Err(error).context("the edit may or may not have been saved")
        }
        outcome => Ok(outcome?),
    }
}
