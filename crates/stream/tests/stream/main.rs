//! The crate on its own, through its public API.

mod assets;
mod batches;
mod fetch;
mod pools;
mod streamer;

use std::sync::{Arc, Mutex};
use tilecraft_stream::{Job, Workers};

/// Workers whose jobs wait until the test runs them.
#[derive(Clone, Default)]
struct Jobs(Arc<Mutex<Vec<Job>>>);

impl Jobs {
    fn workers(&self) -> Workers {
        let jobs = self.clone();
        Workers::new(move |job| jobs.0.lock().unwrap().push(job))
    }

    /// Runs the `count` that came last.
    fn run(&self, count: usize) {
        std::iter::from_fn(|| self.0.lock().unwrap().pop()).take(count).for_each(|job| job());
    }
}
