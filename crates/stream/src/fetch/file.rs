//! One file, by range requests where its host allows them.

use super::Folder;
use super::address::typed;
use super::request::{Answer, Failure, Request, Transport, ask};
use crate::Url;
use bytes::Bytes;
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The largest file that is fetched whole, from a host that gives no ranges.
const MAX_WHOLE: u64 = 1 << 30;
/// A cache may round a range out to its own blocks, by this many bytes at most.
const MAX_SURPLUS: u64 = 16 << 20;

/// What tells one version of a file from the next.
#[derive(Debug)]
struct Version {
    size: u64,
    tag: Option<String>,
    modified: Option<String>,
}

impl Version {
    fn of(answer: &Answer, size: u64) -> Self {
        // A proxy may weaken a tag in some answers, and a server mark the tag of what it compresses.
        let plain =
            |tag: &str| tag.trim_start_matches("W/").trim_matches('"').trim_end_matches("-gzip").to_owned();
        let (tag, modified) =
            (answer.header("etag").map(plain), answer.header("last-modified").map(Into::into));
        Self { size, tag, modified }
    }

    fn require(&self, other: &Self) -> io::Result<()> {
        let differ = |a: &Option<String>, b: &Option<String>| Some(a.as_ref()? != b.as_ref()?);
        let marks = differ(&self.tag, &other.tag).or(differ(&self.modified, &other.modified));
        if self.size != other.size || marks == Some(true) {
            return Err(io::Error::other(
                "the file changed on the server since it was opened; open it again",
            ));
        }
        Ok(())
    }
}

/// Some of a file, from the start of what was asked for.
struct Part {
    version: Version,
    bytes: Bytes,
    /// Where redirects ended.
    source: Url,
}

/// A range was asked for, and the answer is of no use as one.
struct NoRange {
    /// The file's length, if the answer gives an idea of it.
    size: Option<u64>,
}

/// One version of a file on a web server. Any number of reads may be under way at once.
#[derive(Debug)]
pub struct File {
    url: Url,
    source: Url,
    version: Version,
    head: Bytes,
    /// All of it, once its host has failed to give a range.
    whole: OnceLock<Bytes>,
    is_fetching_whole: AtomicBool,
}

impl File {
    /// Finds the size and version of the file at an absolute URL, and keeps up to `head` bytes of its start. From a
    /// host that gives no ranges, it fetches and keeps all of it.
    ///
    /// # Errors
    /// If the server cannot be reached or lacks the file, or gives no ranges of a file of more than 1 GiB.
    pub async fn open(transport: &impl Transport, url: &str, head: u64) -> io::Result<Self> {
        let url = typed(url);
        let Part { version, bytes, source } = match part(transport, &url, 0..head.max(1)).await? {
            Ok(part) => part,
            Err(NoRange { size }) => whole(transport, &url, size).await?,
        };
        Ok(Self {
            url,
            source,
            version,
            head: bytes,
            whole: OnceLock::new(),
            is_fetching_whole: false.into(),
        })
    }

    /// The URL that it was opened by.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Its length in bytes when it was opened.
    pub fn size(&self) -> u64 {
        self.version.size
    }

    /// The folder that holds it, both where it was asked for and where a redirect found it.
    pub fn folder(&self) -> Folder {
        Folder::around_both(&self.url, &self.source)
    }

    /// The bytes in `range`, if they need no request.
    pub fn held(&self, range: Range<u64>) -> Option<Bytes> {
        let held = self.whole.get().unwrap_or(&self.head);
        (range.start <= range.end && range.end <= held.len() as u64)
            .then(|| held.slice(range.start as usize..range.end as usize))
    }

    /// Exactly the bytes in `range`.
    ///
    /// # Errors
    /// If the range is past the end, the server fails, or the file is no longer the one that was opened.
    pub async fn read(&self, transport: &impl Transport, range: Range<u64>) -> io::Result<Bytes> {
        if range.start > range.end || range.end > self.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // A server may send less than was asked for.
        let (mut pieces, mut next) = (Vec::new(), range.start);
        while next < range.end {
            if let Some(bytes) = self.held(range.clone()) {
                return Ok(bytes);
            }
            match part(transport, &self.url, next..range.end).await? {
                Ok(Part { version, bytes, .. }) => {
                    self.version.require(&version)?;
                    next += bytes.len() as u64;
                    pieces.push(bytes);
                }
                Err(NoRange { .. }) => self.fetch_whole(transport).await?,
            }
        }
        Ok(if let [only] = &pieces[..] { only.clone() } else { pieces.concat().into() })
    }

    /// One read fetches it, while the others wait.
    async fn fetch_whole(&self, transport: &impl Transport) -> io::Result<()> {
        struct Turn<'a>(&'a AtomicBool);
        impl Drop for Turn<'_> {
            fn drop(&mut self) {
                self.0.store(false, Ordering::Release);
            }
        }
        while self.is_fetching_whole.swap(true, Ordering::Acquire) {
            transport.pause(Duration::from_millis(20)).await;
        }
        let _turn = Turn(&self.is_fetching_whole);
        if self.whole.get().is_none() {
            let Part { version, bytes, .. } = whole(transport, &self.url, Some(self.size())).await?;
            self.version.require(&version)?;
            self.whole.get_or_init(|| bytes);
        }
        Ok(())
    }
}

/// The start of `range`: at least one byte, unless the file ends before it.
async fn part(transport: &impl Transport, url: &Url, range: Range<u64>) -> io::Result<Result<Part, NoRange>> {
    let expected = range.end - range.start;
    let request =
        Request { url: url.clone(), range: Some(range.clone()), expected, limit: expected + MAX_SURPLUS };
    let read = |answer: Answer| {
        let stated = answer.header("content-range").unwrap_or_default();
        let (span, size) = stated.split_once(' ').and_then(|(_, rest)| rest.split_once('/')).unzip();
        let size = match (answer.status, size.and_then(|size| size.parse::<u64>().ok())) {
            (200, _) => {
                return Ok(Err(NoRange {
                    size: answer.header("content-length").and_then(|own| own.parse().ok()),
                }));
            }
            (416, Some(size)) if size <= range.start => size,
            (206, Some(size)) if answer.encoding().is_none() => size,
            // A range of a compressed file is of no use, and nor is one that a page may not see the place of.
            (206 | 416, size) => return Ok(Err(NoRange { size })),
            _ => return Err(answer.refusal()),
        };
        let (version, source) = (Version::of(&answer, size), answer.url.clone());
        if size <= range.start {
            return Ok(Ok(Part { version, bytes: Bytes::new(), source }));
        }
        let ends = |span: &str| span.split_once('-').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        let covers = |&(first, last): &(u64, u64)| (first..=last).contains(&range.start) && last < size;
        let Some((first, last)) = span.and_then(ends).filter(covers) else {
            let wanted = format!("{}-{}", range.start, range.end.min(size) - 1);
            return Err(Failure::lasting(format!("asked for bytes {wanted}, the server sent {stated:?}")));
        };
        let (sent, length) = (answer.body.len() as u64, last + 1 - first);
        if sent != length {
            return Err(Failure::Passing(io::Error::other(format!(
                "the server sent {sent} bytes in place of {length}"
            ))));
        }
        let bytes =
            answer.body.slice((range.start - first) as usize..(range.end - first).min(length) as usize);
        Ok(Ok(Part { version, bytes, source }))
    };
    ask(transport, request, |_| true, read).await
}

async fn whole(transport: &impl Transport, url: &Url, size: Option<u64>) -> io::Result<Part> {
    const TOO_LARGE: &str =
        "the server gives no ranges, and the file is larger than 1 GiB; download it, or use another host";
    if size > Some(MAX_WHOLE) {
        return Err(io::Error::other(TOO_LARGE));
    }
    let request =
        Request { url: url.clone(), range: None, expected: size.unwrap_or(MAX_WHOLE), limit: MAX_WHOLE };
    let read = |answer: Answer| match answer.body.len() as u64 {
        _ if answer.status != 200 => Err(answer.refusal()),
        size if size > MAX_WHOLE => Err(Failure::lasting(TOO_LARGE)),
        size => Ok(Part { version: Version::of(&answer, size), bytes: answer.body, source: answer.url }),
    };
    ask(transport, request, |_| true, read).await
}
