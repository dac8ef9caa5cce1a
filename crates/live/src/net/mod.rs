//! The protocol over WebSocket. Everything runs on the caller's thread, with sockets that never block.

mod address;
mod blocking;
mod client;
mod dialer;
mod ending;
mod server;
mod socket;
mod throttle;
#[cfg(feature = "tls")]
mod tls;

pub use client::{Client, Joining};
pub use server::Server;

use super::{LiveError, Token};
use std::io;
use std::time::Duration;

/// A server pings this often, and either side gives a connection up after this long without a sound.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const SILENCE: Duration = Duration::from_secs(60);

fn failed(action: impl ToString) -> impl FnOnce(io::Error) -> LiveError {
    move |cause| LiveError::Network { action: action.to_string(), cause: cause.into() }
}

fn random() -> Result<u64, LiveError> {
    getrandom::u64().map_err(|error| failed("get random numbers")(io::Error::other(error.to_string())))
}

/// Waits until a socket may have something to do. A signal ends the wait early.
fn wait(poll: &mut mio::Poll, events: &mut mio::Events, timeout: Duration) -> Result<(), LiveError> {
    match poll.poll(events, Some(timeout)) {
        Err(error) if error.kind() != io::ErrorKind::Interrupted => {
            Err(failed("wait for the network")(error))
        }
        _ => Ok(()),
    }
}

impl Token {
    /// 128 random bits from the system.
    ///
    /// # Errors
    /// If the system has none to give.
    pub fn random() -> Result<Self, LiveError> {
        Self::new(&format!("{:016x}{:016x}", random()?, random()?))
    }
}
