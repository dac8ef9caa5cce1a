//! A client's calls that wait for the server, for tools and tests.

use super::Client;
use crate::{EditId, Event, LiveError, Replica};
use std::time::{Duration, Instant};
use tilecraft_world::WorldError;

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

    /// Makes an edit and waits until it is saved. If someone else's comes first and changes what this one
    /// read, `edit` is called again to work it out afresh, for up to 30 seconds.
    ///
    /// ```no_run
    /// # let mut client = tilecraft::live::Joining::open("ws://localhost", None)?.finish_blocking()?;
    /// let verbs = tilecraft::script::Verbs::new();
    /// client.commit_blocking(|client| verbs.apply_verb_blocking(client, &["offset", "main", "1,0,0"]))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of `edit` and of [`confirm_blocking`](Self::confirm_blocking).
    pub fn commit_blocking<E: From<LiveError>>(
        &mut self,
        mut edit: impl FnMut(&mut Self) -> Result<EditId, E>,
    ) -> Result<(), E> {
        let (start, clipboard, mut refused) = (Instant::now(), self.world().clipboard().cloned(), None);
        loop {
            let own = edit(self)?;
            let sent = self.replica.bytes_of(own);
            match self.confirm_blocking(own) {
                // The same edit with the same premises would only be refused again.
                Err(LiveError::Refused(_)) if sent != refused && start.elapsed() < PATIENCE => refused = sent,
                outcome => return Ok(outcome?),
            }
            self.held.retain(|event| !matches!(event, Event::Refused { edit, .. } if *edit == own));
            self.world_mut().restore_clipboard(clipboard.clone());
        }
    }
}
