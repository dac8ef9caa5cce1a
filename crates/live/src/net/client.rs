//! A replica at the end of a WebSocket.

use super::address::Address;
use super::dialer::Dialer;
use crate::{Event, LiveError, Replica, Token};
use std::io;
use std::ops::{Deref, DerefMut};
use std::time::Duration;
use tilecraft_world::Tileset;

/// A [`Client`] that the server has yet to answer.
#[derive(Debug)]
pub struct Joining {
    /// `None` once the client has it.
    dialer: Option<Dialer>,
    token: Token,
    tileset: Option<Tileset>,
}

impl Joining {
    /// Looks up the host of a URL such as `ws://127.0.0.1:7420/?token=TOKEN`, which may block. Nothing after
    /// that does. `token` serves if the URL has none.
    ///
    /// # Errors
    /// If the URL is not one, its host is unknown, or there is no token.
    pub fn open(url: &str, token: Option<Token>) -> Result<Self, LiveError> {
        let (address, token) = Address::open(url, token)?;
        Ok(Self { dialer: Some(Dialer::new(address)?), token, tileset: None })
    }

    /// With a copy of the world's tileset that has its models and textures, as for [`Replica::join`].
    #[must_use]
    pub fn with_tileset(self, tileset: Tileset) -> Self {
        Self { tileset: Some(tileset), ..self }
    }

    /// Carries on without blocking, and returns the client once, when it has joined.
    ///
    /// # Errors
    /// If no address of the host answers, or the server turns this client away.
    pub fn poll(&mut self) -> Result<Option<Client>, LiveError> {
        let Some(dialer) = &mut self.dialer else { return Ok(None) };
        let hello = dialer.dial().then(|| Replica::hello(&self.token));
        let mut messages = dialer.read().into_iter();
        dialer.write(hello.into_iter());
        let Some(answer) = messages.next() else {
            let has_tried_all = dialer.failures as usize >= dialer.address.sockets.len();
            return if has_tried_all { Err(dialer.failure("reach")) } else { Ok(None) };
        };
        let mut replica = Replica::join(self.token.clone(), answer, self.tileset.clone())?;
        messages.try_for_each(|message| replica.receive(message))?;
        Ok(self.dialer.take().map(|dialer| Client {
            replica,
            dialer,
            token: None,
            failure: None,
            held: Vec::new(),
        }))
    }

    /// Waits until the client has joined.
    ///
    /// # Errors
    /// As for [`poll`](Self::poll).
    pub fn finish_blocking(mut self) -> Result<Client, LiveError> {
        loop {
            match (self.poll()?, &mut self.dialer) {
                (Some(client), _) => return Ok(client),
                (None, Some(dialer)) => dialer.wait(Duration::MAX)?,
                (None, None) => return Err(LiveError::Unusable("the client has joined already".into())),
            }
        }
    }
}

/// A [`Replica`], to which it dereferences, and its connection to a server. When that breaks it connects
/// again, for as long as it is polled.
///
/// ```no_run
/// use tilecraft::live::{Event, Joining};
/// use tilecraft::{Slot, Transaction};
///
/// let mut client = Joining::open("ws://127.0.0.1:7420/?token=TOKEN", None)?.finish_blocking()?;
/// let paint = Transaction::new().set(Slot::Body, [0, 40, 0], client.world().tile("stone")?);
/// client.blocking(|replica| replica.apply("Paint", &paint))?;
/// loop {
///     for event in client.poll()? {
///         if let Event::Refused { reason, .. } = event {
///             eprintln!("{reason}");
///         }
///     }
///     // Draw client.world().
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Client {
    pub(super) replica: Replica,
    pub(super) dialer: Dialer,
    /// For the next connection, if it has changed.
    token: Option<Token>,
    /// Why it has stopped trying.
    failure: Option<LiveError>,
    /// Events from while a blocking call was waiting.
    pub(super) held: Vec<Event>,
}

impl Client {
    /// Sends and receives what it can without blocking, brings the world up to date, and returns what
    /// happened. Call it once a frame.
    ///
    /// # Errors
    /// If the server has turned this client away, or makes no sense. The world and its pending edits stay,
    /// and every poll fails until [`reopen`](Self::reopen).
    pub fn poll(&mut self) -> Result<Vec<Event>, LiveError> {
        self.turn()?;
        Ok(std::mem::take(&mut self.held))
    }

    pub(super) fn turn(&mut self) -> Result<(), LiveError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        if self.dialer.dial() {
            self.replica.reconnected(self.token.take());
        }
        let received = self.dialer.read().into_iter().try_for_each(|message| self.replica.receive(message));
        match received.and_then(|()| self.replica.update()) {
            Ok(events) => self.held.extend(events),
            Err(error) => self.failure = Some(error),
        }
        if self.failure.is_some() || self.replica.must_reconnect() {
            self.disconnect();
        }
        self.dialer.write(std::iter::from_fn(|| self.replica.next_message()));
        if !self.dialer.is_up() {
            self.replica.disconnected();
            self.held.extend(self.replica.update()?);
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Waits until a [`poll`](Self::poll) may have something to do, or `timeout` has passed. Edits made
    /// since the last poll are sent first.
    ///
    /// # Errors
    /// If the system cannot wait.
    pub fn wait_blocking(&mut self, timeout: Duration) -> Result<(), LiveError> {
        self.dialer.write(std::iter::from_fn(|| self.replica.next_message()));
        self.dialer.wait(timeout)
    }

    /// Breaks the connection, as a failing network would. Polling makes another.
    pub fn disconnect(&mut self) {
        if self.dialer.is_up() {
            self.dialer.hang_up(io::ErrorKind::ConnectionAborted.into());
        }
        self.replica.disconnected();
    }

    /// Carries on with the same world at another URL or with another token, as after its server has moved.
    ///
    /// # Errors
    /// As for [`Joining::open`].
    pub fn reopen(&mut self, url: &str, token: Option<Token>) -> Result<(), LiveError> {
        let (address, token) = Address::open(url, token)?;
        (self.dialer, self.token, self.failure) = (Dialer::new(address)?, Some(token), None);
        self.replica.disconnected();
        Ok(())
    }
}

/// Says goodbye, if no edits are pending. Those that are may be lost.
impl Drop for Client {
    fn drop(&mut self) {
        self.dialer.write(self.replica.goodbye().into_iter());
    }
}

impl Deref for Client {
    type Target = Replica;

    fn deref(&self) -> &Replica {
        &self.replica
    }
}

impl DerefMut for Client {
    fn deref_mut(&mut self) -> &mut Replica {
        &mut self.replica
    }
}
