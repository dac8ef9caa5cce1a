//! Reading and decoding assets without holding up a frame.

use super::{AssetPath, AssetSource, Cached};
use crate::{Budget, Task, Workers};
use bytes::Bytes;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

/// Whatever a decoder fails with.
pub type DecodeError = Box<dyn std::error::Error + Send + Sync>;

type Decoding<T> = Task<Result<T, DecodeError>>;
type Decode<T> = dyn Fn(&AssetPath, Bytes, &dyn AssetSource) -> Result<T, DecodeError> + Send + Sync;

/// An asset that could not be read or decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot load {location}: {problem}")]
#[non_exhaustive]
pub struct AssetError {
    /// What was asked for.
    pub path: AssetPath,
    /// Its whole path or URL.
    pub location: String,
    /// What went wrong.
    pub problem: String,
}

/// The end of one asset's loading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssetEvent {
    /// It is ready.
    Loaded(AssetPath),
    /// The default stands in for it from now on.
    Failed(AssetError),
}

/// How far loading has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Assets that have loaded or failed.
    pub done: usize,
    /// Assets asked for.
    pub total: usize,
}

impl Progress {
    /// Whether nothing is left to load.
    pub fn is_done(self) -> bool {
        self.done == self.total
    }

    /// From 0 to 1, for a loading bar.
    pub fn fraction(self) -> f32 {
        if self.is_done() { 1.0 } else { self.done as f32 / self.total as f32 }
    }
}

/// Turns files into values of `T`, each once. See the [module's page](super).
pub struct Loader<T> {
    source: Arc<Cached>,
    workers: Workers,
    decode: Arc<Decode<T>>,
    default: Arc<T>,
    /// `None` while it loads.
    assets: FxHashMap<AssetPath, Option<Arc<T>>>,
    /// Blocking workers are given a task only when there is budget for it.
    loading: VecDeque<(AssetPath, Option<Decoding<T>>)>,
}

impl<T: Send + 'static> Loader<T> {
    /// `default` stands in for an asset that fails, so make it easy to see. `decode` gets a file's path
    /// and bytes, and a source for the files that it names, such as textures; those too are read once.
    /// No file's bytes are kept once all is loaded.
    pub fn new(
        source: impl AssetSource + 'static,
        workers: Workers,
        default: T,
        decode: impl Fn(&AssetPath, Bytes, &dyn AssetSource) -> Result<T, DecodeError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            source: Arc::new(Cached::new(source)),
            workers,
            decode: Arc::new(decode),
            default: Arc::new(default),
            assets: FxHashMap::default(),
            loading: VecDeque::new(),
        }
    }

    /// Asks for assets, and returns at once. Those already asked for are passed over.
    pub fn preload(&mut self, paths: impl IntoIterator<Item = AssetPath>) {
        for path in paths {
            if !self.assets.contains_key(&path) {
                let task = (!self.workers.is_blocking()).then(|| self.start(&path));
                self.assets.insert(path.clone(), None);
                self.loading.push_back((path, task));
            }
        }
    }

    fn start(&self, path: &AssetPath) -> Decoding<T> {
        let (source, decode, path) = (self.source.clone(), self.decode.clone(), path.clone());
        self.workers.spawn(move || {
            let _span = tracing::debug_span!("load", asset = %path).entered();
            let decode = std::panic::AssertUnwindSafe(|| decode(&path, source.read(&path)?, &*source));
            std::panic::catch_unwind(decode).unwrap_or_else(|_| Err("its decoder panicked".into()))
        })
    }

    /// The call to make once a frame. With nothing loading, it allocates nothing.
    pub fn update(&mut self, mut budget: Budget) -> Vec<AssetEvent> {
        let mut events = Vec::new();
        for _ in 0..self.loading.len() {
            let Some((path, task)) = self.loading.pop_front() else { break };
            let mut task = task.unwrap_or_else(|| self.start(&path));
            let Some(result) = task.take() else {
                self.loading.push_back((path, Some(task)));
                continue;
            };
            let (asset, event) = match result {
                Ok(asset) => (Arc::new(asset), AssetEvent::Loaded(path.clone())),
                Err(cause) => {
                    let (location, problem) = (self.source.locate(&path), cause.to_string());
                    let error = AssetError { path: path.clone(), location, problem };
                    (self.default.clone(), AssetEvent::Failed(error))
                }
            };
            self.assets.insert(path, Some(asset));
            events.push(event);
            budget.spend();
            if budget.is_spent() {
                break;
            }
        }
        if self.loading.is_empty() && !events.is_empty() {
            self.source.forget();
        }
        events
    }

    /// The asset, or the default if it failed; `None` until an update has reported either.
    pub fn get(&self, path: &AssetPath) -> Option<&Arc<T>> {
        self.assets.get(path)?.as_ref()
    }

    /// How many of the assets asked for are done.
    pub fn progress(&self) -> Progress {
        Progress { done: self.assets.len() - self.loading.len(), total: self.assets.len() }
    }
}

impl<T> fmt::Debug for Loader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("assets", &self.assets.len()).finish_non_exhaustive()
    }
}
