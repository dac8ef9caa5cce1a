//! Saving on a thread of its own while editing goes on.

use super::{Batch, Committed, FileError, WorldFile};
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

/// A save under way on another thread. Dropping it waits for the save to end.
#[derive(Debug)]
pub struct BackgroundSave {
    file: Arc<Mutex<WorldFile>>,
    /// An error if the thread could not be started, and `None` once it has been joined.
    thread: Option<std::io::Result<JoinHandle<Result<Committed, FileError>>>>,
}

impl WorldFile {
    /// Starts a thread that calls `prepare`, typically to encode a snapshot, and commits its batch.
    /// Clone the [`reader`](Self::reader) first to go on loading in the meantime.
    pub fn commit_in_background(
        self,
        prepare: impl FnOnce() -> Result<Batch, FileError> + Send + 'static,
    ) -> BackgroundSave {
        let file = Arc::new(Mutex::new(self));
        let shared = file.clone();
        let save = move || shared.lock().unwrap_or_else(PoisonError::into_inner).commit(&prepare()?);
        BackgroundSave {
            file,
            thread: Some(std::thread::Builder::new().name("tilecraft-save".into()).spawn(save)),
        }
    }
}

impl BackgroundSave {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.iter().flatten().all(JoinHandle::is_finished)
    }

    /// Blocks until the save has ended, and hands back the file with the outcome.
    ///
    /// # Panics
    /// If `prepare` did.
    pub fn wait(mut self) -> (WorldFile, Result<Committed, FileError>) {
        let outcome = match self.thread.take().expect("only `wait` and `drop` take the thread") {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(error) => Err(FileError::io("start a thread")(error)),
        };
        let file = self.file.clone();
        drop(self);
        let file = Arc::into_inner(file).expect("the thread has ended");
        (file.into_inner().unwrap_or_else(PoisonError::into_inner), outcome)
    }
}

impl Drop for BackgroundSave {
    fn drop(&mut self) {
        if let Some(Ok(Ok(Err(error)))) = self.thread.take().map(|thread| thread.map(JoinHandle::join)) {
            tracing::error!(%error, "a save that nobody waited for failed");
        }
    }
}
