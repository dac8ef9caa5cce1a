//! One request, with its redirects and retries.

use super::address::follow;
use crate::Url;
use bytes::Bytes;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::time::Duration;

const MAX_REDIRECTS: u32 = 10;
/// The longest `Retry-After` that is waited for.
const MAX_WAIT: Duration = Duration::from_secs(60);
/// A server that is busy and does not say for how long gets pauses this many times as long. A page of another origin
/// seldom may see `Retry-After`.
const BUSY_FACTOR: u32 = 5;

/// What carries requests.
pub trait Transport {
    /// Makes one `GET`. It need not follow redirects.
    fn get(&self, request: &Request) -> impl Future<Output = Result<Answer, Failure>>;

    /// Lets some time pass.
    fn pause(&self, time: Duration) -> impl Future<Output = ()>;

    /// How often to try again.
    fn retries(&self) -> Retries {
        Retries::default()
    }
}

/// What to ask for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// An absolute URL.
    pub url: Url,
    /// Not empty. With none, the whole file.
    pub range: Option<Range<u64>>,
    /// About how long the body may be, for deciding how long it may take.
    pub expected: u64,
    /// The longest body that is of use. Reading may stop after more than this.
    pub limit: u64,
}

impl Request {
    /// The value of the header `Range`.
    pub fn range_header(&self) -> Option<String> {
        self.range.as_ref().map(|range| format!("bytes={}-{}", range.start, range.end - 1))
    }

    /// The one status whose body is wanted.
    pub fn good_status(&self) -> u16 {
        if self.range.is_some() { 206 } else { 200 }
    }
}

/// What a server answered.
#[derive(Clone)]
pub struct Answer {
    /// The request's URL, or the last one if the transport followed redirects.
    pub url: Url,
    /// Such as 404.
    pub status: u16,
    /// Such as `Not Found`, or empty.
    pub reason: String,
    /// Those that can be seen, by their names in lower case.
    pub headers: Vec<(String, String)>,
    /// Only needed with the [good status](Request::good_status). A whole file is given with its compression undone.
    pub body: Bytes,
}

/// Headers may hold cookies and signed URLs.
impl std::fmt::Debug for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Answer").field("url", &self.url).field("status", &self.status).finish_non_exhaustive()
    }
}

impl Answer {
    /// The header with this name, which is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0 == name).map(|header| header.1.trim())
    }

    /// How the body was compressed, if it was.
    pub fn encoding(&self) -> Option<&str> {
        self.header("content-encoding")
            .filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("identity"))
    }

    /// The failure that its status stands for, where another was wanted.
    pub(super) fn refusal(&self) -> Failure {
        let problem = format!("the server answered {} {}", self.status, self.reason);
        let error = |kind| io::Error::new(kind, problem.trim_end());
        match self.status {
            408 | 429 | 500.. => Failure::Passing(error(ErrorKind::Other)),
            404 | 410 => Failure::Lasting(error(ErrorKind::NotFound)),
            401 | 403 => Failure::Lasting(error(ErrorKind::PermissionDenied)),
            _ => Failure::Lasting(error(ErrorKind::Other)),
        }
    }

    /// The least time that the server wants before the next request, where `pause` is the usual one.
    fn wait(&self, pause: Duration) -> Duration {
        let date = |text| httpdate::parse_http_date(text).ok();
        let stated = self.header("retry-after").and_then(|text| match text.parse() {
            Ok(seconds) => Some(Duration::from_secs(seconds)),
            // By the server's own clock, as ours may be wrong.
            Err(_) => Some(date(text)?.duration_since(date(self.header("date")?)?).unwrap_or_default()),
        });
        let is_busy = matches!(self.status, 429 | 503);
        stated.unwrap_or(if is_busy {
            pause.saturating_mul(BUSY_FACTOR).min(MAX_WAIT)
        } else {
            Duration::ZERO
        })
    }
}

/// Why one attempt failed.
#[derive(Debug)]
pub enum Failure {
    /// Another may succeed.
    Passing(io::Error),
    /// Another would fail too.
    Lasting(io::Error),
}

impl Failure {
    pub(crate) fn lasting(problem: impl Into<String>) -> Self {
        Self::Lasting(io::Error::other(problem.into()))
    }
}

/// How often a request is tried again after a passing failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retries {
    /// 3 by default.
    pub count: u32,
    /// The first pause, which doubles each time; 200 ms by default.
    pub pause: Duration,
}

impl Default for Retries {
    fn default() -> Self {
        Self { count: 3, pause: Duration::from_millis(200) }
    }
}

/// Asks until `read` accepts the answer, following the redirects that `may_follow` allows.
pub(super) async fn ask<T>(
    transport: &impl Transport,
    request: Request,
    may_follow: impl Fn(&Url) -> bool,
    read: impl Fn(Answer) -> Result<T, Failure>,
) -> io::Result<T> {
    let (Retries { count, mut pause }, mut tries) = (transport.retries(), 0);
    loop {
        tries += 1;
        let answer = redirected(transport, request.clone(), &may_follow).await;
        let wait = answer.as_ref().map_or(Duration::ZERO, |answer| answer.wait(pause));
        match answer.and_then(&read) {
            Ok(value) => return Ok(value),
            Err(Failure::Lasting(error)) => return Err(error),
            Err(Failure::Passing(error)) if wait > MAX_WAIT => {
                return Err(io::Error::other(format!(
                    "{error}, and asks for a wait of {} s",
                    wait.as_secs()
                )));
            }
            Err(Failure::Passing(error)) if tries > count => {
                return Err(io::Error::new(error.kind(), format!("{error} (attempts: {tries})")));
            }
            Err(Failure::Passing(error)) => tracing::debug!(%error, "retrying"),
        }
        transport.pause(pause.max(wait)).await;
        pause = pause.saturating_mul(2);
    }
}

async fn redirected(
    transport: &impl Transport,
    mut request: Request,
    may_follow: &impl Fn(&Url) -> bool,
) -> Result<Answer, Failure> {
    for _ in 0..=MAX_REDIRECTS {
        let answer = transport.get(&request).await?;
        let location = answer.header("location").filter(|_| matches!(answer.status, 301..=303 | 307 | 308));
        let Some(location) = location else { return Ok(answer) };
        request.url = follow(&request.url, location);
        if !may_follow(&request.url) {
            return Err(Failure::lasting(format!(
                "it redirects to {}, which is outside its folder",
                request.url
            )));
        }
    }
    Err(Failure::lasting(format!("it redirects more than {MAX_REDIRECTS} times")))
}
