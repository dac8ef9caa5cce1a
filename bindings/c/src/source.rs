//! Files that the host reads for the library.

use crate::status::{CALLER, Caller, Failure, Outcome, TC_OK, TC_PENDING, TcStatus};
use std::ffi::{CString, c_char, c_void};
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, Source};
use tilecraft::stream::asset::{AssetPath, AssetSource, MAX_ASSET_BYTES};
use tilecraft::{Tileset, TilesetError};

/// Your own files. The functions are called on any thread, several at once, and may not call the library. `size` and `read`
/// give `TC_OK`, or `TC_FILE` if they fail, or `TC_PENDING` if they have begun to fetch the answer and are to be asked again.
/// A stream asks again by itself, and any other call gives `TC_PENDING`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcSource {
    /// What the functions are given.
    pub user: *mut c_void,
    /// Gives a file's length.
    pub size:
        Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, size: *mut u64) -> TcStatus>,
    /// Fills all of `buffer` with a file's bytes from `offset`.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            offset: u64,
            buffer: *mut u8,
            length: usize,
        ) -> TcStatus,
    >,
    /// Called once for each `tc_world_open_source`, when nothing needs the files any more, also if that fails. It may be null.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Has a worker make each call on a thread that ends after it. Mono cannot shut down while any thread that has called it lives.
    pub fresh_threads: bool,
}

#[derive(Debug)]
struct Functions {
    source: TcSource,
    has_been_pending: AtomicBool,
}

// SAFETY: `Host::new` has the promise that the functions may be called on any thread, and only they follow `user`.
unsafe impl Send for Functions {}
// SAFETY: And that several may be called at once.
unsafe impl Sync for Functions {}

impl Functions {
    fn run<T: Send>(&self, call: impl FnOnce(TcSource) -> T + Send) -> io::Result<T> {
        let call = || {
            let (before, result) = (CALLER.replace(Caller::Library), call(self.source()));
            CALLER.set(before);
            result
        };
        if !self.source.fresh_threads || CALLER.get() == Caller::Host {
            return Ok(call());
        }
        let ended = |_| io::Error::other("the source's thread failed");
        std::thread::scope(|scope| {
            std::thread::Builder::new().spawn_scoped(scope, call)?.join().map_err(ended)
        })
    }

    /// A closure that named the field would take it alone, and that is not `Sync`.
    fn source(&self) -> TcSource {
        self.source
    }

    fn call(
        &self,
        path: &AssetPath,
        call: impl FnOnce(TcSource, *const c_char) -> Option<TcStatus> + Send,
    ) -> io::Result<()> {
        let path = CString::new(path.as_str())?;
        match self.run(|source| call(source, path.as_ptr()))? {
            Some(TC_OK) => Ok(()),
            Some(TC_PENDING) => {
                self.has_been_pending.store(true, Ordering::Relaxed);
                Err(ErrorKind::WouldBlock.into())
            }
            Some(_) => Err(io::Error::other("the source could not read it")),
            None => Err(io::Error::other("the source's `size` or `read` is null")),
        }
    }

    fn size(&self, path: &AssetPath) -> io::Result<u64> {
        let mut length = 0;
        // SAFETY: `Host::new` has the promise, and both pointers outlive the call.
        self.call(path, |own, path| Some(unsafe { own.size?(own.user, path, &raw mut length) }))?;
        Ok(length)
    }

    fn read(&self, path: &AssetPath, range: Range<u64>) -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        let length = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
        bytes.try_reserve_exact(length)?;
        bytes.resize(length, 0);
        self.call(path, |own, path| {
            // SAFETY: `Host::new` has the promise, and the buffer has that length.
            Some(unsafe { own.read?(own.user, path, range.start, bytes.as_mut_ptr(), length) })
        })?;
        Ok(bytes.into())
    }
}

impl Drop for Functions {
    fn drop(&mut self) {
        // SAFETY: `Host::new` has the promise, and no other function is called after this.
        _ = self.run(|own| own.release.map(|release| unsafe { release(own.user) }));
    }
}

/// The files under the host's root.
#[derive(Clone, Debug)]
pub(crate) struct Host(Arc<Functions>);

impl Host {
    /// # Safety
    /// The functions must do as [`TcSource`] says, until `release` is called.
    pub(crate) unsafe fn new(source: &TcSource) -> Self {
        Self(Arc::new(Functions { source: *source, has_been_pending: false.into() }))
    }

    /// The result of `call`, unless one of its reads was pending. To a tileset or a model, that looks like a failure.
    pub(crate) fn patiently<T>(&self, call: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let result = call();
        if self.0.has_been_pending.load(Ordering::Relaxed) {
            return Err(Failure::new(TC_PENDING, "the source has yet to bring some of the world's files"));
        }
        result
    }

    pub(crate) fn reader(&self, world: &AssetPath) -> Outcome<FileReader> {
        Ok(FileReader::open(HostFile { host: self.clone(), path: world.clone(), size: OnceLock::new() })?)
    }

    /// The tileset at a path from a world's folder.
    pub(crate) fn tileset(&self, world: &AssetPath, way: &str) -> Result<Tileset, TilesetError> {
        Tileset::open_in(self.clone(), &world.sibling(way).map_err(TilesetError::new)?)
    }
}

impl AssetSource for Host {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        match self.0.size(path)? {
            size if size > MAX_ASSET_BYTES => Err(io::Error::other("it is larger than 1 GiB")),
            size => self.0.read(path, 0..size),
        }
    }
}

#[derive(Debug)]
struct HostFile {
    host: Host,
    path: AssetPath,
    size: OnceLock<u64>,
}

impl Source for HostFile {
    fn size(&self) -> io::Result<u64> {
        let size = self.size.get().map_or_else(|| self.host.0.size(&self.path), |known| Ok(*known))?;
        Ok(*self.size.get_or_init(|| size))
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        // The host may trust that a range lies within the file.
        if range.start > range.end || range.end > self.size()? {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.host.0.read(&self.path, range)
    }

    fn name(&self) -> String {
        self.path.to_string()
    }
}
