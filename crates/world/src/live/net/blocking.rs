//! A client's calls that wait for the server, for tools and tests.

use super::Client;
use crate::live::{EditId, Event, LiveError, Replica};
use crate::{WorldError, script};
use std::time::{Duration, Instant};

/// How long a blocking call waits while nothing arrives.
const PATIENCE: Duration = Duration::from_secs(30);

impl Client {
    /// Polls until `is_done`. The events are kept for the next [`poll`](Self::poll).
    fn until(&mut self, action: &str, is_done: impl Fn(&Replica) -> bool) -> Result<(), LiveError> {
        let (mut progress, mut seen) = (Instant::now(), self.held.len());
        loop {
            self.turn()?;
            if is_done(&self.replica) {
                return Ok(());
            }
            let is_progress =
                |event: &Event| matches!(event, Event::Saved(_) | Event::Refused { .. } | Event::Loaded);
            if self.held[seen..].iter().any(is_progress) {
                progress = Instant::now();
            }
            seen = self.held.len();
            let left = PATIENCE.checked_sub(progress.elapsed()).ok_or_else(|| self.dialer.failure(action))?;
            self.dialer.wait(left)?;
        }
    }

    /// Runs a call, fetching what it lacks, until it lacks nothing.
    ///
    /// # Errors
    /// The call's own, those of [`poll`](Self::poll), or if no chunk arrives for 30 seconds.
    pub fn blocking<T>(
        &mut self,
        mut call: impl FnMut(&mut Replica) -> Result<T, LiveError>,
    ) -> Result<T, LiveError> {
        loop {
            match call(&mut self.replica) {
                Err(LiveError::World(WorldError::NotLoaded(needs))) => self.replica.fetch(&needs),
                Err(error) if error.is_not_loaded() && self.replica.is_loading() => {}
                result => return result,
            }
            self.until("get chunks from", |replica| !replica.is_loading())?;
        }
    }

    /// Waits until every edit has been saved or refused, and every chunk that was asked for has come.
    ///
    /// # Errors
    /// Those of [`poll`](Self::poll), or if none of that happens for 30 seconds.
    pub fn flush_blocking(&mut self) -> Result<(), LiveError> {
        self.until("get an answer from", |replica| replica.pending_edits() == 0 && !replica.is_loading())
    }

    /// Applies one [verb](script), given as its words, after fetching what it lacks. Like any edit it is
    /// sent by the next call that polls.
    ///
    /// # Errors
    /// If the verb fails, or as for [`blocking`](Self::blocking).
    pub fn apply_verb_blocking(&mut self, words: &[impl AsRef<str>]) -> Result<EditId, LiveError> {
        self.blocking(|replica| {
            let transaction = script::describe_verb(replica.world_mut(), words)?;
            replica.apply(words[0].as_ref(), &transaction)
        })
    }

    /// The same for a [script], as one edit, so that all of it happens or none.
    ///
    /// # Errors
    /// If a line fails, or as for [`blocking`](Self::blocking).
    pub fn apply_script_blocking(&mut self, text: &str) -> Result<EditId, LiveError> {
        self.blocking(|replica| {
            let transaction = script::describe(replica.world_mut(), text)?;
            replica.apply("script", &transaction)
        })
    }

    /// [`flush_blocking`](Self::flush_blocking), for an edit that was made since the last [`poll`](Self::poll).
    ///
    /// # Errors
    /// If the server has refused that edit, or as for `flush_blocking`.
    pub fn confirm_blocking(&mut self, own: EditId) -> Result<(), LiveError> {
        self.flush_blocking()?;
        self.held.iter().try_for_each(|event| match event {
            Event::Refused { edit, reason } if *edit == own => Err(LiveError::Refused(reason.clone())),
            _ => Ok(()),
        })
    }
}
