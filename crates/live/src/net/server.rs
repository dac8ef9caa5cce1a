//! A hub behind a listening socket.

use super::ending::Ending;
use super::socket::{Arrival, Socket, Tcp};
use super::throttle::Throttle;
use super::{PING_INTERVAL, SILENCE, failed, random, wait};
use crate::wire::ToReplica;
use crate::{Hub, Limits, LiveError, Outgoing, PeerId, Token};
use mio::net::TcpListener;
use mio::{Events, Interest, Poll};
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use tilecraft_codec::Bytes;
use tilecraft_stream::asset::AssetPath;
use tilecraft_world::World;
use tungstenite::Message;
use tungstenite::protocol::frame::coding::CloseCode;

/// The longest message from someone who has not shown the token.
const HELLO_BYTES: usize = 1024;
/// How many connections may be waiting to show it. Beyond that the oldest goes.
const STRANGERS: usize = 128;
/// What one client may have read in one turn, so that the others get theirs soon.
const TURN_MESSAGES: usize = 64;
const TURN_BYTES: usize = 1 << 20;
/// A client with this much to read is not listened to, since whatever it asks for would only add to it.
const BUSY_BACKLOG: usize = 1 << 20;
/// How long a connection that is being closed has to take its last messages.
const LINGER: Duration = Duration::from_secs(2);
/// How often deadlines are looked at while nothing happens.
const TICK: Duration = Duration::from_millis(250);

/// Serves a world over WebSocket, on the thread that calls [`poll_blocking`](Self::poll_blocking).
///
/// ```no_run
/// use std::time::Duration;
/// use tilecraft::World;
/// use tilecraft::live::{Limits, Server, Token};
///
/// let world = World::open("valley.tcw")?;
/// let mut server = Server::open(world, Server::DEFAULT_ADDRESS, Token::random()?, Limits::default())?;
/// println!("{}", server.url());
/// loop {
///     server.poll_blocking(Duration::from_secs(1))?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Server {
    hub: Hub,
    token: Token,
    limits: Limits,
    listener: TcpListener,
    address: SocketAddr,
    poll: Poll,
    events: Events,
    connections: BTreeMap<PeerId, Connection>,
    pinged: Instant,
    /// How soon there is work that no socket will announce.
    delay: Duration,
}

#[derive(Debug)]
struct Connection {
    socket: Socket,
    /// When it is dropped, if it has not joined or is being closed.
    deadline: Option<Instant>,
    is_closing: bool,
    /// What its Close frame says if the hub rejects it.
    rejection: CloseCode,
    messages: Throttle,
    bytes: Throttle,
    /// How much of its backlog is its welcome, which may be of any size.
    welcome_bytes: Option<usize>,
    /// Whether it was passed over because of its backlog.
    was_busy: bool,
}

impl Connection {
    /// Says why it ends, and gives it `linger` to hear that. False if it can be dropped at once.
    fn end(&mut self, ending: Ending, linger: Duration) -> bool {
        let was_closing = std::mem::replace(&mut self.is_closing, true);
        self.deadline = Some(Instant::now() + linger);
        !was_closing && self.socket.end(ending)
    }

    /// The same with no time to wait.
    fn end_now(&mut self, code: CloseCode, reason: &str) {
        if self.end(Ending::close(code, reason), Duration::ZERO) {
            drop((self.socket.discard(TURN_BYTES), self.socket.flush()));
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.end_now(CloseCode::Away, "the server is stopping");
    }
}

impl Server {
    /// Port 7420 on loopback, which only this computer can reach.
    pub const DEFAULT_ADDRESS: SocketAddr =
        SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 7420);

    /// Starts listening. With port 0 the system picks one.
    ///
    /// # Errors
    /// If the address cannot be listened on, or as for [`Hub::open`].
    pub fn open(world: World, address: SocketAddr, token: Token, limits: Limits) -> Result<Self, LiveError> {
        let hub = Hub::open(world, token.clone(), limits.clone(), random()?)?;
        let listen = || {
            let (mut listener, poll) = (TcpListener::bind(address)?, Poll::new()?);
            poll.registry().register(&mut listener, mio::Token(0), Interest::READABLE)?;
            Ok((listener.local_addr()?, listener, poll))
        };
        let (address, listener, poll) = listen().map_err(failed(format!("listen on {address}")))?;
        let (events, connections) = (Events::with_capacity(1024), BTreeMap::new());
        let (pinged, delay) = (Instant::now(), Duration::ZERO);
        Ok(Self { hub, token, limits, listener, address, poll, events, connections, pinged, delay })
    }

    /// As [`Hub::serve_files`].
    ///
    /// # Errors
    /// If they come to more than 1 GiB.
    pub fn serve_files(&mut self, files: &BTreeMap<AssetPath, Bytes>) -> Result<(), LiveError> {
        self.hub.serve_files(files)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL for a [`Client`](super::Client), with the token in it.
    pub fn url(&self) -> String {
        format!("ws://{}/?token={}", self.address, self.token.as_str())
    }

    /// How many clients have joined and are connected.
    pub fn clients(&self) -> usize {
        self.connections.keys().filter(|&&peer| self.hub.has_joined(peer)).count()
    }

    /// The world, with every edit so far.
    pub fn world(&self) -> &World {
        self.hub.world()
    }

    /// Drops every connection and gives the world back.
    pub fn into_world(self) -> World {
        self.hub.into_world()
    }

    /// Waits up to `timeout` for something to do. Then it takes in what the clients have sent, saves all
    /// their edits in one commit, and answers.
    ///
    /// # Errors
    /// If the save fails, as on a full disk. Its edits have not been acknowledged, so their clients still
    /// have them, and the next call tries again.
    pub fn poll_blocking(&mut self, timeout: Duration) -> Result<(), LiveError> {
        wait(&mut self.poll, &mut self.events, timeout.min(self.delay))?;
        self.delay = TICK;
        self.accept();
        let mut connections = std::mem::take(&mut self.connections);
        let mut clients = connections.keys().filter(|&&peer| self.hub.has_joined(peer)).count();
        connections.retain(|&peer, connection| {
            let Err(ending) = self.listen_to(peer, connection, &mut clients) else { return true };
            self.hub.disconnect(peer);
            connection.end(ending, LINGER)
        });
        self.connections = connections;
        let outgoing = self.hub.save()?;
        self.answer(outgoing);
        Ok(())
    }

    fn accept(&mut self) {
        for _ in 0..STRANGERS / 2 {
            // Besides there being nobody, the process may be out of descriptors. The next tick tries again.
            let Ok((mut stream, _)) = self.listener.accept() else { return };
            let interest = Interest::READABLE | Interest::WRITABLE;
            if stream
                .set_nodelay(true)
                .and(self.poll.registry().register(&mut stream, mio::Token(1), interest))
                .is_err()
            {
                continue;
            }
            let mut strangers = self.connections.keys().copied().filter(|&peer| !self.hub.has_joined(peer));
            if let Some(oldest) = strangers.next().filter(|_| strangers.count() + 1 >= STRANGERS) {
                if let Some(mut connection) = self.connections.remove(&oldest) {
                    connection.end_now(CloseCode::Again, "too many connections have yet to show the token");
                }
                self.hub.disconnect(oldest);
            }
            let now = Instant::now();
            let connection = Connection {
                socket: Socket::accept(Tcp::new(stream), HELLO_BYTES),
                deadline: now.checked_add(self.limits.join_time),
                is_closing: false,
                rejection: CloseCode::Policy,
                messages: Throttle::new(self.limits.messages_per_second, now),
                bytes: Throttle::new(self.limits.bytes_per_second, now),
                welcome_bytes: None,
                was_busy: false,
            };
            self.connections.insert(self.hub.connect(), connection);
        }
        self.delay = Duration::ZERO;
    }

    /// Takes one turn's worth from a client. An error ends the connection.
    fn listen_to(
        &mut self,
        peer: PeerId,
        connection: &mut Connection,
        clients: &mut usize,
    ) -> Result<(), Ending> {
        let now = Instant::now();
        let Connection { socket, messages, bytes, .. } = connection;
        if connection.deadline.is_some_and(|deadline| now > deadline) {
            return Err(Ending::close(CloseCode::Policy, "the token did not come in time"));
        }
        let allowed = bytes.available(now).min(TURN_BYTES);
        socket.allow(allowed);
        if connection.is_closing {
            return Ok(socket.discard(allowed)?);
        }
        connection.was_busy = socket.backlog > BUSY_BACKLOG;
        let mut turn = if connection.was_busy { 0 } else { messages.available(now).min(TURN_MESSAGES) };
        while turn > 0 {
            let had_joined = self.hub.has_joined(peer);
            let cost = match socket.read()? {
                Arrival::Nothing => break,
                Arrival::Noise => 1,
                Arrival::Message(_) if !had_joined && *clients >= self.limits.clients => {
                    let reason = format!("the server is full; it takes {} client(s)", self.limits.clients);
                    return Err(Ending::close(CloseCode::Again, &reason));
                }
                Arrival::Message(message) => self.hub.receive_blocking(peer, message),
                Arrival::Unacceptable(code) => {
                    connection.rejection = code;
                    let limit = if had_joined { self.limits.message_bytes } else { HELLO_BYTES };
                    self.hub.reject(peer, &format!("a message must be binary, and of {limit} bytes at most"));
                    break;
                }
            };
            messages.spend(cost);
            turn = turn.saturating_sub(cost);
            if !had_joined && self.hub.has_joined(peer) {
                socket.set_max_message(self.limits.message_bytes);
                (connection.deadline, *clients) = (None, *clients + 1);
            }
        }
        let left = socket.allowance().map_or(0, |left| *left);
        bytes.spend(allowed - left);
        if !connection.was_busy && (turn == 0 || left == 0) {
            self.delay = self.delay.min(messages.delay().max(bytes.delay()));
        } else if now.saturating_duration_since(socket.heard) > SILENCE {
            return Err(Ending::close(CloseCode::Policy, "nothing has come for too long"));
        }
        Ok(())
    }

    fn answer(&mut self, outgoing: Vec<Outgoing>) {
        let now = Instant::now();
        for (index, order) in outgoing.iter().enumerate() {
            let (Outgoing::Send(peer, _) | Outgoing::Close(peer)) = *order;
            let Some(connection) = self.connections.get_mut(&peer).filter(|own| !own.is_closing) else {
                continue;
            };
            if let Outgoing::Send(_, bytes) = order {
                connection.welcome_bytes.get_or_insert(bytes.len());
                connection.socket.send(Message::Binary(bytes.clone()));
            } else if let [.., Outgoing::Send(to, last)] = &outgoing[..index]
                && *to == peer
                && let Ok(ToReplica::Rejected(reason)) = ToReplica::decode(last.clone())
            {
                connection.end(Ending::close(connection.rejection, &reason), LINGER);
            } else {
                let reason = "the session has ended, or has moved to another connection";
                connection.end(Ending::close(CloseCode::Normal, reason), LINGER);
            }
        }
        let is_ping_due = now.saturating_duration_since(self.pinged) > PING_INTERVAL;
        if is_ping_due {
            self.pinged = now;
        }
        self.connections.retain(|&peer, connection| {
            let Connection { socket, welcome_bytes, was_busy, is_closing, .. } = connection;
            if is_ping_due && self.hub.has_joined(peer) {
                socket.send(Message::Ping(Default::default()));
            }
            let (before, flushed) = (socket.backlog, socket.flush());
            welcome_bytes.iter_mut().for_each(|left| *left = left.saturating_sub(before - socket.backlog));
            if *was_busy && socket.backlog < before {
                // It is reading, which is as good as being heard from.
                socket.heard = now;
                self.delay = Duration::ZERO;
            }
            match flushed {
                Ok(true) if *is_closing => socket.finish_writing(),
                Ok(_)
                    if *is_closing
                        || socket.backlog - welcome_bytes.unwrap_or(0) <= self.limits.backlog_bytes => {}
                _ => {
                    self.hub.disconnect(peer);
                    self.delay = Duration::ZERO;
                    socket.clear_queue();
                    // It has much to read before it comes to this.
                    let ending =
                        Ending::close(CloseCode::Again, "this client fell too far behind in reading");
                    return flushed.is_ok() && connection.end(ending, SILENCE);
                }
            }
            true
        });
    }
}
