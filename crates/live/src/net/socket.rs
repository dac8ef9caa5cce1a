//! One WebSocket, at either end, that never blocks and reads no more than it is allowed.

use super::ending::Ending;
use mio::net::TcpStream;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::sync::Arc;
use std::time::Instant;
use tilecraft_codec::Bytes;
use tungstenite::handshake::server::NoCallback;
use tungstenite::handshake::{HandshakeError, HandshakeRole, MidHandshake};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::{ClientHandshake, Error, Message, ServerHandshake, WebSocket};

const READ_BUFFER: usize = 16 * 1024;
/// How much is handed to the WebSocket between two flushes.
const WRITE_BATCH: usize = 64 * 1024;

pub(super) trait Stream: Read + Write + Send + Sync {}

impl<T: Read + Write + Send + Sync> Stream for T {}

/// The connection beneath a WebSocket. It is shared, since a handshake that fails does not give it back.
#[derive(Clone)]
pub(super) struct Tcp(Arc<TcpStream>);

impl Tcp {
    pub(super) fn new(stream: TcpStream) -> Self {
        Self(Arc::new(stream))
    }
}

impl Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        (&*self.0).flush()
    }
}

/// A stream that seems to have nothing more to read once its allowance is used up. Without that, a peer
/// that never stops sending could keep a single read going for ever.
struct Metered {
    stream: Box<dyn Stream>,
    allowance: usize,
}

/// Some systems say so of a socket that is still connecting.
fn unless_connecting(error: io::Error) -> io::Error {
    if error.kind() == ErrorKind::NotConnected { ErrorKind::WouldBlock.into() } else { error }
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let room = buffer.len().min(self.allowance);
        self.stream.read(&mut buffer[..room]).inspect(|len| self.allowance -= len).map_err(unless_connecting)
    }
}

impl Write for Metered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes).map_err(unless_connecting)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush().map_err(unless_connecting)
    }
}

enum Phase {
    Accepting(MidHandshake<ServerHandshake<Metered, NoCallback>>),
    Dialling(MidHandshake<ClientHandshake<Metered>>),
    Open(WebSocket<Metered>),
    Failed,
}

/// What a read gave.
pub(super) enum Arrival {
    Message(Bytes),
    /// A ping or a pong.
    Noise,
    /// A message that is too long, or is text.
    Unacceptable(CloseCode),
    Nothing,
}

pub(super) struct Socket {
    tcp: Tcp,
    phase: Phase,
    queue: VecDeque<Message>,
    /// The bytes in `queue`.
    pub(super) backlog: usize,
    /// When something last arrived.
    pub(super) heard: Instant,
}

fn config(max_message: usize) -> WebSocketConfig {
    let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER);
    config.max_message_size(Some(max_message)).max_frame_size(Some(max_message))
}

fn to_io(error: Error) -> io::Error {
    match error {
        Error::Io(error) => error,
        Error::Http(response) => {
            io::Error::other(format!("it answered with HTTP status {}", response.status()))
        }
        other => io::Error::other(other),
    }
}

fn would_block(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

fn advance<R: HandshakeRole>(
    step: Result<R::FinalResult, HandshakeError<R>>,
    done: impl FnOnce(R::FinalResult) -> WebSocket<Metered>,
    again: fn(MidHandshake<R>) -> Phase,
) -> io::Result<Phase> {
    match step {
        Ok(result) => Ok(Phase::Open(done(result))),
        Err(HandshakeError::Interrupted(handshake)) => Ok(again(handshake)),
        Err(HandshakeError::Failure(error)) => Err(to_io(error)),
    }
}

impl Socket {
    fn new(tcp: Tcp, phase: Phase) -> Self {
        Self { tcp, phase, queue: VecDeque::new(), backlog: 0, heard: Instant::now() }
    }

    pub(super) fn accept(tcp: Tcp, max_message: usize) -> Self {
        let stream = Metered { stream: Box::new(tcp.clone()), allowance: 0 };
        Self::new(
            tcp,
            Phase::Accepting(ServerHandshake::start(stream, NoCallback, Some(config(max_message)))),
        )
    }

    /// `stream` is `tcp`, or TLS over it.
    pub(super) fn dial(stream: Box<dyn Stream>, tcp: Tcp, url: &str, max_message: usize) -> io::Result<Self> {
        let request = tungstenite::client::IntoClientRequest::into_client_request(url).map_err(to_io)?;
        let handshake =
            ClientHandshake::start(Metered { stream, allowance: 0 }, request, Some(config(max_message)));
        Ok(Self::new(tcp, Phase::Dialling(handshake.map_err(to_io)?)))
    }

    /// How many more bytes reads may take.
    pub(super) fn allowance(&mut self) -> Option<&mut usize> {
        match &mut self.phase {
            Phase::Accepting(handshake) => Some(&mut handshake.get_mut().get_mut().allowance),
            Phase::Dialling(handshake) => Some(&mut handshake.get_mut().get_mut().allowance),
            Phase::Open(socket) => Some(&mut socket.get_mut().allowance),
            Phase::Failed => None,
        }
    }

    pub(super) fn allow(&mut self, bytes: usize) {
        self.allowance().into_iter().for_each(|allowance| *allowance = bytes);
    }

    pub(super) fn set_max_message(&mut self, bytes: usize) {
        if let Phase::Open(socket) = &mut self.phase {
            socket.set_config(|own| *own = config(bytes));
        }
    }

    /// Carries the handshake on, and returns the socket once that is over.
    fn open(&mut self) -> io::Result<Option<&mut WebSocket<Metered>>> {
        if !matches!(self.phase, Phase::Open(_)) {
            self.phase = match std::mem::replace(&mut self.phase, Phase::Failed) {
                Phase::Accepting(handshake) => {
                    advance(handshake.handshake(), |socket| socket, Phase::Accepting)?
                }
                Phase::Dialling(handshake) => {
                    // On Windows, reads and writes go on saying "not connected" after a connect has failed.
                    self.tcp.0.take_error()?.map_or(Ok(()), Err)?;
                    // Some systems refuse this until the connection is made, and it only saves time.
                    drop(self.tcp.0.set_nodelay(true));
                    advance(handshake.handshake(), |done| done.0, Phase::Dialling)?
                }
                _ => return Err(ErrorKind::ConnectionAborted.into()),
            };
        }
        Ok(if let Phase::Open(socket) = &mut self.phase { Some(socket) } else { None })
    }

    pub(super) fn read(&mut self) -> io::Result<Arrival> {
        let Some(socket) = self.open()? else { return Ok(Arrival::Nothing) };
        let allowance = socket.get_ref().allowance;
        let message = socket.read();
        if matches!(message, Ok(Message::Close(_))) {
            // This sends the answering frame.
            drop(socket.flush());
        }
        if socket.get_ref().allowance < allowance {
            self.heard = Instant::now();
        }
        match message {
            Ok(Message::Binary(bytes)) => Ok(Arrival::Message(bytes)),
            Ok(Message::Text(_)) => Ok(Arrival::Unacceptable(CloseCode::Unsupported)),
            Err(Error::Capacity(_)) => Ok(Arrival::Unacceptable(CloseCode::Size)),
            Ok(Message::Close(frame)) => {
                let reason = frame.map(|frame| frame.reason).filter(|reason| !reason.is_empty());
                let reason = reason.map_or(String::new(), |reason| format!(": {reason}"));
                Err(io::Error::new(ErrorKind::ConnectionAborted, format!("the other side closed{reason}")))
            }
            Ok(_) => Ok(Arrival::Noise),
            Err(error) if would_block(&error) => Ok(Arrival::Nothing),
            Err(error) => Err(to_io(error)),
        }
    }

    /// Reads and throws away what has arrived. Closing with unread bytes would reset the connection, and the
    /// other side might lose the last thing that it was sent.
    pub(super) fn discard(&mut self, most: usize) -> io::Result<()> {
        match io::copy(&mut (&mut self.tcp).take(most as u64), &mut io::sink()) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(()),
            Ok(len) if len == most as u64 => Ok(()),
            ended => ended.and(Err(ErrorKind::UnexpectedEof.into())),
        }
    }

    /// Tells the other side why the connection ends, after all else that it is sent. False if there is no way to.
    pub(super) fn end(&mut self, ending: Ending) -> bool {
        match (ending, &self.phase) {
            (Ending::Close(frame), Phase::Open(_)) => self.send(Message::Close(Some(frame))),
            // It is the first thing written, so the system has room for it.
            (Ending::Http(status), Phase::Failed) => {
                drop(self.tcp.write_all(Ending::response(status).as_bytes()))
            }
            _ => return false,
        }
        true
    }

    /// Lets the other side read to the end, once all has been [flushed](Self::flush).
    pub(super) fn finish_writing(&self) {
        drop(self.tcp.0.shutdown(Shutdown::Write));
    }

    /// Forgets the messages of which nothing has been written.
    pub(super) fn clear_queue(&mut self) {
        (self.queue, self.backlog) = (VecDeque::new(), 0);
    }

    pub(super) fn send(&mut self, message: Message) {
        self.backlog += message.len();
        self.queue.push_back(message);
    }

    /// Writes as much of the queue as the system takes, and returns whether that was all of it.
    pub(super) fn flush(&mut self) -> io::Result<bool> {
        let Phase::Open(socket) = &mut self.phase else { return Ok(self.queue.is_empty()) };
        let written = (|| {
            loop {
                socket.flush()?;
                if self.queue.is_empty() {
                    return Ok(());
                }
                let until = self.backlog.saturating_sub(WRITE_BATCH);
                while let Some(message) = self.queue.pop_front() {
                    self.backlog -= message.len();
                    socket.write(message)?;
                    if self.backlog < until {
                        break;
                    }
                }
            }
        })();
        match written {
            Err(error) if would_block(&error) => Ok(false),
            written => written.map(|()| true).map_err(to_io),
        }
    }
}

impl std::fmt::Debug for Socket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Socket").field("backlog", &self.backlog).finish_non_exhaustive()
    }
}
