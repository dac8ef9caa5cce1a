//! A transport that blocks.

use crate::Url;
use crate::fetch::{Answer, Failure, Request, Retries, Transport};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use std::io::{self, Read};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use ureq::Agent;
use ureq::http::Uri;

/// How patient to be with a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HttpOptions {
    timeout: Duration,
    retries: Retries,
}

impl HttpOptions {
    /// How long to wait to connect, and again for an answer; 10 seconds by default. A body gets that long
    /// for each 256 KiB.
    #[must_use]
    pub const fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often to try again after a timeout, a broken connection or a status of 408, 429 or 5xx, and
    /// the first pause, which doubles each time. By default 3 times, from 200 ms. A server that is busy gets longer.
    #[must_use]
    pub const fn with_retries(self, retries: u32, pause: Duration) -> Self {
        Self { retries: Retries { count: retries, pause }, ..self }
    }
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), retries: Retries::default() }
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{BadUri, ConnectionFailed, HostNotFound, Http, Io, Protocol, Timeout};
        match error {
            Timeout(_) => Self::Passing(io::Error::new(io::ErrorKind::TimedOut, "the server took too long")),
            // This is how TLS refuses a certificate, which will be no better next time.
            Io(error) if error.kind() == io::ErrorKind::InvalidData => {
                Self::lasting(format!("the connection failed: {error}"))
            }
            Io(error) => Self::Passing(io::Error::other(format!("the connection failed: {error}"))),
            ConnectionFailed | HostNotFound => Self::Passing(io::Error::other(error.to_string())),
            // After a colon these quote what the server sent, such as a redirect with the query in it.
            Protocol(error) => {
                let problem = error.to_string();
                let problem = problem.split(':').next().unwrap_or_default();
                Self::Passing(io::Error::other(format!("the answer is not valid HTTP: {problem}")))
            }
            BadUri(_) | Http(_) => {
                Self::lasting("the URL, or one that it redirects to, is not a valid http or https URL")
            }
            error => Self::lasting(Url::hide_in(&error.to_string())),
        }
    }
}

#[derive(Clone)]
pub(super) struct Client {
    agent: Agent,
    options: HttpOptions,
}

/// The agent's connections are named by their URLs.
impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Client {
    pub(super) fn new(options: HttpOptions) -> Self {
        let timeout = Some(options.timeout);
        let config = (Agent::config_builder().http_status_as_error(false).max_redirects(0))
            .user_agent(concat!("tilecraft/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_send_request(timeout)
            .timeout_recv_response(timeout)
            .max_idle_connections_per_host(8);
        #[cfg(feature = "https")]
        let config = config.tls_config(trust());
        Self { agent: config.build().new_agent(), options }
    }
}

impl Transport for Client {
    async fn get(&self, request: &Request) -> Result<Answer, Failure> {
        let url = request.url.expose();
        let mut call = self.agent.get(url).header("Accept-Encoding", "identity");
        if let Some(range) = request.range_header() {
            call = call.header("Range", range);
        }
        let periods = (request.expected >> 18).saturating_add(1).min(1 << 16) as u32;
        let mut config = call.config().timeout_recv_body(Some(self.options.timeout.saturating_mul(periods)));
        // A proxy would look for these on its own machine.
        if url.parse::<Uri>().is_ok_and(|url| matches!(url.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
        {
            config = config.proxy(None);
        }
        let (head, body) = config.build().call()?.into_parts();
        let text = |value: &[u8]| String::from_utf8_lossy(value).into_owned();
        let answer = Answer {
            url: request.url.clone(),
            status: head.status.as_u16(),
            reason: head.status.canonical_reason().unwrap_or_default().to_owned(),
            headers: head
                .headers
                .iter()
                .map(|(name, value)| (name.to_string(), text(value.as_bytes())))
                .collect(),
            body: Default::default(),
        };
        if answer.status != request.good_status() {
            return Ok(answer);
        }
        // Some hosts store their files compressed, and send them so whatever was asked.
        let encoding = answer.encoding().filter(|_| request.range.is_none()).map(str::to_ascii_lowercase);
        let body: Box<dyn Read> = match encoding.as_deref() {
            None => Box::new(body.into_reader()),
            Some("gzip" | "x-gzip") => Box::new(MultiGzDecoder::new(body.into_reader())),
            Some("deflate") => Box::new(ZlibDecoder::new(body.into_reader())),
            Some(other) => {
                return Err(Failure::lasting(format!(
                    "the server sends it as {other:?}; serve it plain or as gzip"
                )));
            }
        };
        // Memory is taken as bytes come, not by what the server claims. Reading to the end lets the connection be
        // used again.
        let mut bytes = Vec::new();
        body.take(request.limit + 1).read_to_end(&mut bytes).map_err(ureq::Error::from)?;
        Ok(Answer { body: bytes.into(), ..answer })
    }

    async fn pause(&self, time: Duration) {
        std::thread::sleep(time);
    }

    fn retries(&self) -> Retries {
        self.options.retries
    }
}

/// The result of work that waits only for a [`Client`], which blocks and so is never pending.
pub(super) fn finish<T>(work: impl Future<Output = T>) -> T {
    match std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("a client blocks"),
    }
}

/// The system's certificates, or those that `SSL_CERT_FILE` names. With none, Mozilla's that are built in.
#[cfg(feature = "https")]
fn trust() -> ureq::tls::TlsConfig {
    use ureq::tls::{Certificate, RootCerts, TlsConfig};
    static ROOTS: std::sync::LazyLock<RootCerts> = std::sync::LazyLock::new(|| {
        let found = rustls_native_certs::load_native_certs().certs;
        let roots = found.iter().map(|der| Certificate::from_der(der).to_owned());
        if found.is_empty() { RootCerts::WebPki } else { roots.into() }
    });
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange; a program can install a provider that has"
    )]
    let ring = || rustls::crypto::ring::default_provider().into();
    let provider = rustls::crypto::CryptoProvider::get_default().map_or_else(ring, Clone::clone);
    TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(ROOTS.clone()).build()
}
