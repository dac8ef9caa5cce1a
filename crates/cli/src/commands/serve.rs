//! `tilecraft serve`.

use crate::Studio;
use crate::place::Place;
use crate::{WrongUsage, output};
use anyhow::{Context, Result};
use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::time::Duration;
use tilecraft::live::{Limits, Server, Token};

const TOKEN_VARIABLE: &str = "TILECRAFT_TOKEN";
/// Nothing limits guessing but the network.
const LEAST_PUBLIC_TOKEN: usize = 16;

#[derive(Debug, clap::Args)]
#[command(after_help = "It prints its URL, with the token, and runs until it is stopped. Every edit is in \
                        WORLD before\nany client hears of it, so it can be stopped at any moment.")]
pub(crate) struct Args {
    /// The world to serve
    world: Place,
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

pub(super) fn given_token(argument: Option<&str>) -> Result<Option<Token>, WrongUsage> {
    let variable = std::env::var(TOKEN_VARIABLE).ok().filter(|text| !text.is_empty());
    argument
        .or(variable.as_deref())
        .map(Token::new)
        .transpose()
        .map_err(|error| WrongUsage(error.to_string()))
}

/// The world is served whatever is wrong with its art, as clients may have their own.
fn serve_art(server: &mut Server) -> Result<()> {
    let warn = |text: String| output::message(output::plain(&format!("warning: {text}")));
    let tileset = server.world().tileset();
    let ((files, failures), _) =
        crate::art::within_memory(Path::new(""), |decode| tilecraft_formats::art_of(tileset, decode))?;
    failures.iter().for_each(|(path, error)| warn(format!("clients will not get {path}: {error}")));
    server
        .serve_files(&files)
        .unwrap_or_else(|error| warn(format!("clients will get no models or textures: {error}")));
    Ok(())
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    let token = given_token(args.token.as_deref())?.map_or_else(Token::random, Ok)?;
    let is_public = !args.listen.ip().is_loopback();
    if is_public && token.as_str().len() < LEAST_PUBLIC_TOKEN {
        let problem = format!("beyond loopback, a token must have at least {LEAST_PUBLIC_TOKEN} characters");
        return Err(WrongUsage(problem).into());
    }
    let mut limits = Limits::default();
    (limits.messages_per_second, limits.message_bytes) = (args.rate, usize::from(args.max_message) << 20);
    let world = crate::open::to_edit(args.world.to_change()?, studio)?;
    let mut server = Server::open(world, args.listen, token, limits)?;
    serve_art(&mut server)?;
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
