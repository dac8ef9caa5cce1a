//! Where a server is.

use super::failed;
use crate::{LiveError, Token};
use std::net::{SocketAddr, ToSocketAddrs};
use tilecraft_stream::Url;
use tungstenite::http::Uri;

#[derive(Debug)]
pub(super) struct Address {
    /// Without the token, which is never part of a request.
    pub(super) url: Url,
    pub(super) sockets: Vec<SocketAddr>,
    #[cfg(feature = "tls")]
    pub(super) tls: Option<super::tls::Tls>,
}

impl Address {
    /// Reads `ws://HOST:PORT/PATH?token=TOKEN`, and looks the host up. `token` serves if the URL has none.
    pub(super) fn open(url: &str, token: Option<Token>) -> Result<(Self, Token), LiveError> {
        let whole = Url::new(url);
        let url = whole.without_query();
        let unusable = |problem: &str| LiveError::Unusable(format!("{url}: {problem}"));
        let uri: Uri =
            url.expose().parse().map_err(|_| unusable("this is not a URL such as ws://127.0.0.1:7420"))?;
        let (host, is_secure) = match (uri.scheme_str(), uri.host()) {
            (Some(scheme @ ("ws" | "wss")), Some(host)) => (host.trim_matches(['[', ']']), scheme == "wss"),
            _ => return Err(unusable("a server's URL begins with ws:// or wss://")),
        };
        if is_secure && cfg!(not(feature = "tls")) {
            return Err(unusable("this program was built without TLS"));
        }
        let own = whole.parameter("token").map(Token::new).transpose()?;
        let token = own
            .or(token)
            .ok_or_else(|| unusable("the token is missing; use the whole URL that the server printed"))?;
        let port = uri.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        let sockets: Vec<_> =
            (host, port).to_socket_addrs().map_err(failed(format!("find {url}")))?.collect();
        if sockets.is_empty() {
            return Err(unusable("the host has no address"));
        }
        let address = Self {
            url: url.clone(),
            sockets,
            #[cfg(feature = "tls")]
            tls: is_secure.then(|| super::tls::Tls::open(host, &url)).transpose()?,
        };
        Ok((address, token))
    }
}
