//! WebAssembly under `xtask/wasm/run.cjs`, which lends a clock and takes the rows.

use crate::results::Row;
use std::path::Path;
use std::time::Duration;

/// How long each contender runs in a round, with its set-up.
const ROUND: Duration = Duration::from_millis(150);

#[expect(
    unsafe_code,
    reason = "imports can be declared in no other way; they only read the text that they are given"
)]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn seconds() -> f64;
    safe fn wants(id: *const u8, len: usize) -> bool;
    safe fn log(text: *const u8, len: usize);
    safe fn finish(json: *const u8, len: usize);
}

/// A moment on the host's clock.
#[derive(Clone, Copy, Debug)]
pub struct Instant(f64);

impl Instant {
    /// The present.
    pub fn now() -> Self {
        Self(seconds())
    }

    /// The time since.
    pub fn elapsed(self) -> Duration {
        Duration::from_secs_f64(seconds() - self.0)
    }
}

pub(crate) struct Host;

impl Host {
    pub(crate) fn from_args() -> Self {
        std::panic::set_hook(Box::new(|panic| Self::log(&panic.to_string())));
        Self
    }

    pub(crate) fn wants(&self, id: &str) -> bool {
        wants(id.as_ptr(), id.len())
    }

    pub(crate) fn models_dir(&self) -> Option<&Path> {
        None
    }

    pub(crate) fn log(line: &str) {
        log(line.as_ptr(), line.len());
    }

    /// The fastest call of `run`, in nanoseconds.
    pub(crate) fn fastest(&mut self, _case: &str, _name: &str, mut run: impl FnMut() -> Duration) -> f64 {
        let (start, mut fastest) = (Instant::now(), run());
        while start.elapsed() < ROUND {
            fastest = fastest.min(run());
        }
        fastest.as_secs_f64() * 1e9
    }

    pub(crate) fn finish(self, rows: &[Row]) -> std::io::Result<()> {
        let json = serde_json::to_string(rows)?;
        finish(json.as_ptr(), json.len());
        Ok(())
    }
}
