//! Requests with timeouts and bounded retries.

use crate::Url;
use std::io::{self, Read};
use std::ops::Range;
use std::time::Duration;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body};

/// How patient to be with a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HttpOptions {
    timeout: Duration,
    retries: u32,
    pause: Duration,
}

impl HttpOptions {
    /// How long to wait to connect, and again for an answer; 10 seconds by default. A body gets that long
    /// for each 256 KiB.
    #[must_use]
    pub const fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often to try again after a timeout, a broken connection or a status of 408, 429 or 5xx, and
    /// the first pause, which doubles each time. By default 3 times, from 200 ms.
    #[must_use]
    pub const fn with_retries(self, retries: u32, pause: Duration) -> Self {
        Self { retries, pause, ..self }
    }
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), retries: 3, pause: Duration::from_millis(200) }
    }
}

/// Why one attempt failed.
pub(super) enum Failure {
    /// Another may succeed.
    Passing(io::Error),
    Lasting(io::Error),
}

impl Failure {
    pub(super) fn lasting(problem: impl Into<String>) -> Self {
        Self::Lasting(io::Error::other(problem.into()))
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
    /// A client for the host of `url`.
    pub(super) fn new(url: &Url, options: HttpOptions, redirects: u32) -> Self {
        let timeout = Some(options.timeout);
        let mut config = (Agent::config_builder().http_status_as_error(false).max_redirects(redirects))
            .user_agent(concat!("tilecraft/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_send_request(timeout)
            .timeout_recv_response(timeout)
            .max_idle_connections_per_host(8);
        // A proxy would look for these on its own machine.
        if url
            .expose()
            .parse::<Uri>()
            .is_ok_and(|url| matches!(url.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
        {
            config = config.proxy(None);
        }
        #[cfg(feature = "https")]
        let config = config.tls_config(trust());
        Self { agent: config.build().new_agent(), options }
    }

    /// Asks for `url`, or a range of it, until `read` accepts the answer. `expected` is about how long
    /// its body may be.
    pub(super) fn get<T>(
        &self,
        url: &Url,
        range: Option<Range<u64>>,
        expected: u64,
        read: impl Fn(Response<Body>) -> Result<T, Failure>,
    ) -> io::Result<T> {
        let HttpOptions { timeout, retries, mut pause } = self.options;
        let for_body = timeout.saturating_mul((expected >> 18).saturating_add(1).min(1 << 16) as u32);
        let attempt = || {
            let mut request = self.agent.get(url.expose()).header("Accept-Encoding", "identity");
            if let Some(range) = &range {
                request = request.header("Range", format!("bytes={}-{}", range.start, range.end - 1));
            }
            let response = request.config().timeout_recv_body(Some(for_body)).build().call()?;
            let status = response.status();
            let error = |kind| io::Error::new(kind, format!("the server answered {status}"));
            match status.as_u16() {
                408 | 429 | 500.. => Err(Failure::Passing(error(io::ErrorKind::Other))),
                404 | 410 => Err(Failure::Lasting(error(io::ErrorKind::NotFound))),
                401 | 403 => Err(Failure::Lasting(error(io::ErrorKind::PermissionDenied))),
                400.. if status != 416 => Err(Failure::Lasting(error(io::ErrorKind::Other))),
                _ => read(response),
            }
        };
        let mut tries = 0;
        loop {
            tries += 1;
            match attempt() {
                Ok(value) => return Ok(value),
                Err(Failure::Lasting(error)) => return Err(error),
                Err(Failure::Passing(error)) if tries > retries => {
                    return Err(io::Error::new(error.kind(), format!("{error} (attempts: {tries})")));
                }
                Err(Failure::Passing(error)) => tracing::debug!(%error, "retrying"),
            }
            std::thread::sleep(pause);
            pause = pause.saturating_mul(2);
        }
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

pub(super) fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// At most `limit` bytes of a body. Memory is taken as they come, not by what the server claims.
pub(super) fn body(response: Response<Body>, limit: u64) -> Result<Vec<u8>, Failure> {
    if let Some(encoding) = header(&response, "Content-Encoding").filter(|name| *name != "identity") {
        return Err(Failure::lasting(format!("the server sends it as {encoding:?}; serve it uncompressed")));
    }
    let mut bytes = Vec::new();
    response.into_body().into_reader().take(limit).read_to_end(&mut bytes).map_err(ureq::Error::from)?;
    Ok(bytes)
}
