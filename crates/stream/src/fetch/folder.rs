//! Assets under one URL.

use super::address::{Parts, escaped, typed};
use super::request::{Answer, Failure, Request, Transport, ask};
use crate::Url;
use crate::asset::{AssetPath, MAX_ASSET_BYTES};
use bytes::Bytes;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What an asset is expected to weigh at most, when deciding how long its body may take.
const LARGE_ASSET: u64 = 8 << 20;

/// The files in and under a folder of a web server.
///
/// The query of the folder's URL may be a signature for all of them, or for one file alone. So an asset is asked for
/// without it, and then with it. It is never sent to another host.
#[derive(Clone, Debug)]
pub struct Folder {
    /// The ways to ask, of which there is at least one. Each has a path that ends with a slash, and may have a query.
    roots: Vec<Url>,
    /// The one that last gave a file, which is tried first.
    best: Arc<AtomicUsize>,
}

impl Folder {
    /// The folder at an absolute URL.
    pub fn new(url: &str) -> Self {
        let url = typed(url);
        let parts = Parts::of(&url);
        Self::of(ways(&parts, parts.path.trim_end_matches('/')))
    }

    /// The folder that holds the file at an absolute URL.
    pub fn around(url: &str) -> Self {
        let url = typed(url);
        Self::around_both(&url, &url)
    }

    /// The folder of a file that was asked for at `url` and found at `source`.
    pub(super) fn around_both(url: &Url, source: &Url) -> Self {
        let mut both = [url, source].map(Parts::of);
        // Another host is often a store of downloads, which has no folders.
        if both[0].shares_host(&both[1]) {
            both.reverse();
        }
        Self::of(both.iter().flat_map(|parts| ways(parts, parts.folder())))
    }

    fn of(ways: impl IntoIterator<Item = Url>) -> Self {
        let mut roots = Vec::new();
        for way in ways {
            if !roots.contains(&way) {
                roots.push(way);
            }
        }
        Self { roots, best: Arc::default() }
    }

    /// The folder that `path` leads to from this one, on the same host; `None` if it climbs above the
    /// host's root or is not relative.
    pub fn folder(&self, path: &str) -> Option<Self> {
        let moved = |root: &Url| {
            let Parts { site, path: start, query } = Parts::of(root);
            let mut own = start.to_owned();
            for part in path.split(['/', '\\']) {
                match part {
                    _ if path.starts_with(['/', '\\']) || part.contains(':') => return None,
                    "" | "." => {}
                    ".." => own.truncate(own.strip_suffix('/')?.rfind('/')? + 1),
                    _ => own += &(escaped(part) + "/"),
                }
            }
            Some(Url::new(&[site, &own, query].concat()))
        };
        Some(Self::of(self.roots.iter().filter_map(moved))).filter(|folder| !folder.roots.is_empty())
    }

    /// The folder of the file that `path` leads to from this one, and the file's name in it.
    ///
    /// # Errors
    /// If the path leaves the host, or names no file.
    pub fn beside(&self, path: &str) -> io::Result<(Self, AssetPath)> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let leaves = || io::Error::other(format!("the path {:?} leaves the world's host", Url::hide(path)));
        Ok((self.folder(folder).ok_or_else(leaves)?, AssetPath::new(name).map_err(io::Error::other)?))
    }

    /// The first URL at which a file is looked for.
    pub fn url(&self, path: &AssetPath) -> Url {
        join(&self.roots[0], path)
    }

    /// All of a file.
    ///
    /// # Errors
    /// If the server fails or lacks it, it is larger than 1 GiB, or it redirects to outside the folder.
    pub async fn read(&self, transport: &impl Transport, path: &AssetPath) -> io::Result<Bytes> {
        let read = |answer: Answer| match answer.status {
            200 if answer.body.len() as u64 > MAX_ASSET_BYTES => {
                Err(Failure::lasting("it is larger than 1 GiB"))
            }
            200 => Ok(answer.body),
            _ => Err(answer.refusal()),
        };
        let (best, mut errors) = (self.best.load(Ordering::Relaxed), Vec::new());
        for way in (best..self.roots.len()).chain(0..best) {
            let url = join(&self.roots[way], path);
            let request =
                Request { url: url.clone(), range: None, expected: LARGE_ASSET, limit: MAX_ASSET_BYTES };
            match ask(transport, request, |to| self.may_follow(&url, to), read).await {
                Ok(bytes) => {
                    self.best.store(way, Ordering::Relaxed);
                    return Ok(bytes);
                }
                Err(error) => errors.push(error),
            }
        }
        // That one way is forbidden says less than what another found.
        let telling = errors.iter().position(|error| error.kind() != io::ErrorKind::PermissionDenied);
        Err(errors.swap_remove(telling.unwrap_or(0)))
    }

    /// A redirect could lead anywhere. It may stay in the folder, keep the file's name and host, or lead to the other
    /// host that the world came from, where a store of downloads has names of its own.
    fn may_follow(&self, from: &Url, to: &Url) -> bool {
        let (from, to, first) = (Parts::of(from), Parts::of(to), Parts::of(&self.roots[0]));
        (self.roots.iter().map(Parts::of).filter(|root| root.shares_host(&to))).any(|root| {
            to.path.starts_with(root.path) || to.name() == from.name() || !root.shares_host(&first)
        })
    }
}

/// `folder` on the site of `url`, without its query and with it.
fn ways(url: &Parts<'_>, folder: &str) -> [Url; 2] {
    ["", url.query].map(|query| Url::new(&[url.site, folder, "/", query].concat()))
}

fn join(root: &Url, path: &AssetPath) -> Url {
    let Parts { site, path: folder, query } = Parts::of(root);
    Url::new(&[site, folder, &escaped(path.as_str()), query].concat())
}
