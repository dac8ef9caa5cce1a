//! A client's connection, which is made again whenever it breaks.

use super::address::Address;
use super::socket::{Arrival, Socket, Tcp};
use super::{SILENCE, failed, wait};
use crate::LiveError;
use mio::net::TcpStream;
use mio::{Events, Interest, Poll};
use std::io;
use std::time::{Duration, Instant};
use tilecraft_codec::Bytes;
use tungstenite::Message;

/// The longest message from a server. A welcome holds all of a world's objects.
const MAX_MESSAGE: usize = 1 << 30;
/// What one poll reads at most, so that a frame stays short.
const TURN_BYTES: usize = 256 * 1024;
/// How long an attempt to connect may go unanswered.
const PATIENCE: Duration = Duration::from_secs(15);
/// The pause after a failure doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(20), Duration::from_secs(2)];

#[derive(Debug)]
pub(super) struct Dialer {
    pub(super) address: Address,
    poll: Poll,
    events: Events,
    socket: Option<Socket>,
    has_heard: bool,
    has_more: bool,
    /// Which of the host's addresses to try.
    choice: usize,
    /// How many attempts in a row have failed, and how the last did.
    pub(super) failures: u32,
    pub(super) last_failure: Option<io::Error>,
    retry_at: Instant,
}

impl Dialer {
    pub(super) fn new(address: Address) -> Result<Self, LiveError> {
        Ok(Self {
            address,
            poll: Poll::new().map_err(failed("wait for the network"))?,
            events: Events::with_capacity(4),
            socket: None,
            has_heard: false,
            has_more: false,
            choice: 0,
            failures: 0,
            last_failure: None,
            retry_at: Instant::now(),
        })
    }

    pub(super) fn is_up(&self) -> bool {
        self.socket.is_some()
    }

    /// Begins a connection if there is none and it is time, and returns whether it did.
    pub(super) fn dial(&mut self) -> bool {
        if self.is_up() || Instant::now() < self.retry_at {
            return false;
        }
        match self.connect() {
            Ok(socket) => (self.socket, self.has_heard) = (Some(socket), false),
            Err(error) => self.hang_up(error),
        }
        self.is_up()
    }

    fn connect(&self) -> io::Result<Socket> {
        let mut stream = TcpStream::connect(self.address.sockets[self.choice % self.address.sockets.len()])?;
        self.poll.registry().register(&mut stream, mio::Token(0), Interest::READABLE | Interest::WRITABLE)?;
        let (tcp, url) = (Tcp::new(stream), self.address.url.expose());
        #[cfg(feature = "tls")]
        if let Some(tls) = &self.address.tls {
            return Socket::dial(tls.wrap(tcp.clone())?, tcp, url, MAX_MESSAGE);
        }
        Socket::dial(Box::new(tcp.clone()), tcp, url, MAX_MESSAGE)
    }

    pub(super) fn hang_up(&mut self, cause: io::Error) {
        if std::mem::take(&mut self.has_heard) {
            self.failures = 0;
        } else {
            self.choice += 1;
        }
        self.retry_at = Instant::now() + (PAUSES[0] * (1 << self.failures.min(10))).min(PAUSES[1]);
        (self.socket, self.last_failure, self.has_more) = (None, Some(cause), false);
        self.failures = self.failures.saturating_add(1);
    }

    /// The messages that have arrived, up to the end of the connection if that has come.
    pub(super) fn read(&mut self) -> Vec<Bytes> {
        let (mut messages, Some(socket)) = (Vec::new(), &mut self.socket) else { return Vec::new() };
        socket.allow(TURN_BYTES);
        let failure = loop {
            match socket.read() {
                Ok(Arrival::Message(message)) => messages.push(message),
                Ok(Arrival::Noise) => {}
                Ok(Arrival::Nothing) => {
                    let patience = if self.has_heard { SILENCE } else { PATIENCE };
                    break (socket.heard.elapsed() > patience).then(|| io::ErrorKind::TimedOut.into());
                }
                Ok(Arrival::Unacceptable(_)) => break Some(io::Error::other("it is not a Tilecraft server")),
                Err(error) => break Some(error),
            }
        };
        self.has_more = socket.allowance().is_some_and(|left| *left == 0);
        self.has_heard |= !messages.is_empty();
        failure.into_iter().for_each(|cause| self.hang_up(cause));
        messages
    }

    pub(super) fn write(&mut self, messages: impl Iterator<Item = Bytes>) {
        let Some(socket) = &mut self.socket else { return };
        messages.for_each(|message| socket.send(Message::Binary(message)));
        // If that fails, the next read finds the end too, after whatever the server said last.
        self.has_more |= socket.flush().is_err();
    }

    /// Waits until there may be something to do, or `timeout` has passed.
    pub(super) fn wait(&mut self, timeout: Duration) -> Result<(), LiveError> {
        let due = match &self.socket {
            _ if self.has_more => Duration::ZERO,
            Some(_) => PAUSES[1],
            None => self.retry_at.saturating_duration_since(Instant::now()),
        };
        wait(&mut self.poll, &mut self.events, timeout.min(due))
    }

    pub(super) fn failure(&mut self, action: &str) -> LiveError {
        let cause = self.last_failure.take().filter(|_| !self.has_heard);
        failed(format!("{action} {}", self.address.url))(cause.unwrap_or(io::ErrorKind::TimedOut.into()))
    }
}
