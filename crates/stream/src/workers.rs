//! Where slow work runs.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

/// A piece of work for another thread.
pub type Job = Box<dyn FnOnce() + Send>;

/// Where loading, composing and meshing run. Cloning is cheap.
#[derive(Clone)]
pub struct Workers(Option<Arc<dyn Fn(Job) + Send + Sync>>);

impl Workers {
    /// No threads. Work, I/O included, happens inside the call that asks for it, one piece at a time
    /// and within that call's budget.
    pub const fn blocking() -> Self {
        Self(None)
    }

    /// Rayon's global pool.
    #[cfg(feature = "rayon")]
    pub fn rayon() -> Self {
        Self::new(rayon::spawn)
    }

    /// Your own threads, such as an engine's task pool. `spawn` must see that each job is run, at any
    /// time and in any order. Jobs may block on I/O, and never wait for each other.
    pub fn new(spawn: impl Fn(Job) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(spawn)))
    }

    /// Whether work happens inside the call that asks for it.
    pub fn is_blocking(&self) -> bool {
        self.0.is_none()
    }

    /// Starts `work`.
    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let Some(spawn) = &self.0 else { return Task(Arc::new(Mutex::new(Some(Ok(work()))))) };
        let task = Task(Arc::default());
        let outcome = Arc::downgrade(&task.0);
        spawn(Box::new(move || {
            if let Some(outcome) = outcome.upgrade() {
                let result = catch_unwind(AssertUnwindSafe(work));
                *outcome.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
            }
        }));
        task
    }
}

impl fmt::Debug for Workers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers").field("blocking", &self.is_blocking()).finish()
    }
}

/// Work that was handed to [`Workers`]. If this is dropped before the work begins, it never does.
#[must_use = "dropping a task cancels it"]
pub struct Task<T>(Arc<Mutex<Option<std::thread::Result<T>>>>);

impl<T> Task<T> {
    /// The result, once, if the work is done. This never waits.
    ///
    /// # Panics
    /// If the work did.
    pub fn take(&mut self) -> Option<T> {
        let outcome = self.0.try_lock().ok()?.take()?;
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}
