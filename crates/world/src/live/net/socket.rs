//! One WebSocket, at either end, that never blocks and reads no more than it is allowed.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::time::Instant;
use tilecraft_codec::Bytes;
use tungstenite::handshake::server::NoCallback;
use tungstenite::handshake::{HandshakeError, HandshakeRole, MidHandshake};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{ClientHandshake, Error, Message, ServerHandshake, WebSocket};

const READ_BUFFER: usize = 16 * 1024;
/// How much is handed to the WebSocket between two flushes.
const WRITE_BATCH: usize = 64 * 1024;

pub(super) trait Stream: Read + Write + Send + Sync {}

impl<T: Read + Write + Send + Sync> Stream for T {}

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
    Unacceptable,
    Nothing,
}

pub(super) struct Socket {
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
    fn new(phase: Phase) -> Self {
        Self { phase, queue: VecDeque::new(), backlog: 0, heard: Instant::now() }
    }

    pub(super) fn accept(stream: Box<dyn Stream>, max_message: usize) -> Self {
        let stream = Metered { stream, allowance: 0 };
        Self::new(Phase::Accepting(ServerHandshake::start(stream, NoCallback, Some(config(max_message)))))
    }

    pub(super) fn dial(stream: Box<dyn Stream>, url: &str, max_message: usize) -> io::Result<Self> {
        let request = tungstenite::client::IntoClientRequest::into_client_request(url).map_err(to_io)?;
        let handshake =
            ClientHandshake::start(Metered { stream, allowance: 0 }, request, Some(config(max_message)));
        Ok(Self::new(Phase::Dialling(handshake.map_err(to_io)?)))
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
                Phase::Dialling(handshake) => advance(handshake.handshake(), |done| done.0, Phase::Dialling)?,
                _ => return Err(ErrorKind::ConnectionAborted.into()),
            };
        }
        Ok(if let Phase::Open(socket) = &mut self.phase { Some(socket) } else { None })
    }

    pub(super) fn read(&mut self) -> io::Result<Arrival> {
        let Some(socket) = self.open()? else { return Ok(Arrival::Nothing) };
        let allowance = socket.get_ref().allowance;
        let message = socket.read();
        if socket.get_ref().allowance < allowance {
            self.heard = Instant::now();
        }
        match message {
            Ok(Message::Binary(bytes)) => Ok(Arrival::Message(bytes)),
            Ok(Message::Text(_)) | Err(Error::Capacity(_)) => Ok(Arrival::Unacceptable),
            Ok(Message::Close(_)) => {
                Err(io::Error::new(ErrorKind::ConnectionAborted, "the other side closed"))
            }
            Ok(_) => Ok(Arrival::Noise),
            Err(error) if would_block(&error) => Ok(Arrival::Nothing),
            Err(error) => Err(to_io(error)),
        }
    }

    /// Reads and throws away what has arrived. Closing with unread bytes would reset the connection, and the
    /// other side might lose the last thing that it was sent.
    pub(super) fn discard(&mut self) -> io::Result<()> {
        let Phase::Open(socket) = &mut self.phase else { return Err(ErrorKind::ConnectionAborted.into()) };
        match io::copy(socket.get_mut(), &mut io::sink()) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(()),
            ended => ended.and(Err(ErrorKind::UnexpectedEof.into())),
        }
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
