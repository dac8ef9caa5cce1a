//! Why a server ends a connection, and how it says so.

use std::io;
use tungstenite::Error;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::CloseFrame;
use tungstenite::protocol::frame::coding::CloseCode;

/// A control frame holds 125 bytes, of which the code takes two.
const MAX_REASON: usize = 123;

#[derive(Debug)]
pub(super) enum Ending {
    /// The other side has left, or speaks no language in which it could be told.
    Gone,
    /// A request that is not for a WebSocket gets this status.
    Http(&'static str),
    /// A WebSocket gets this frame.
    Close(CloseFrame),
}

impl Ending {
    pub(super) fn close(code: CloseCode, reason: &str) -> Self {
        Self::Close(CloseFrame { code, reason: reason[..reason.floor_char_boundary(MAX_REASON)].into() })
    }

    pub(super) fn response(status: &str) -> String {
        let body = "This is a Tilecraft live server. Open its ws:// or wss:// URL in the editor, or with `tilecraft edit`.\n";
        format!(
            "HTTP/1.1 {status}\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nAllow: GET\r\n\
             Connection: Upgrade, close\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
    }
}

/// For a read that failed.
impl From<io::Error> for Ending {
    fn from(error: io::Error) -> Self {
        use ProtocolError::*;
        match error.downcast() {
            Ok(Error::Protocol(error)) => match error {
                HttparseError(_) | HandshakeIncomplete | ResetWithoutClosingHandshake => Self::Gone,
                MissingConnectionUpgradeHeader
                | MissingUpgradeWebSocketHeader
                | MissingSecWebSocketVersionHeader
                | WrongHttpVersion => Self::Http("426 Upgrade Required"),
                WrongHttpMethod => Self::Http("405 Method Not Allowed"),
                MissingSecWebSocketKey | InvalidSecWebSocketKey | JunkAfterRequest => {
                    Self::Http("400 Bad Request")
                }
                other => Self::close(CloseCode::Protocol, &other.to_string()),
            },
            Ok(Error::HttpFormat(_) | Error::Capacity(_) | Error::AttackAttempt) => {
                Self::Http("400 Bad Request")
            }
            Ok(Error::Utf8(_)) => Self::close(CloseCode::Invalid, "a text is not UTF-8"),
            _ => Self::Gone,
        }
    }
}
