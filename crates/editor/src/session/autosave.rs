//! Autosaves. Each holds the unsaved edits of one document, and says which save they were made to. The
//! user's own file is never written unasked.

use super::jobs::{Done, Jobs, Manner};
use super::recovery::{keep_refused, now};
use super::stored::{Address, Base, Stored};
use crate::document::{Document, Origin};
use crate::host::{self, Shelf};
use anyhow::{Context, Result};
use std::cell::Cell;
use std::rc::Rc;
use tilecraft::World;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use web_time::{Duration, Instant};

/// The least time from an edit to its autosave.
const DELAY: Duration = Duration::from_secs(2);
/// Autosaving takes at most one part in this many of the time.
const THRIFT: u32 = 30;
const RETRY: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
enum Last {
    UnderWay,
    Took(Duration),
    Failed,
}

pub(super) struct Autosave {
    pub(super) shelf: Shelf,
    /// The epoch and revision of what the shelf was last given of this editor's, if anything.
    written: Option<(u64, u64)>,
    due: Option<Instant>,
    last: Rc<Cell<Last>>,
    /// An autosave that was recovered, to delete once this editor has its own.
    pub(super) inherited: Option<String>,
    /// Whether a server has refused an edit that may be on the shelf, and nowhere else.
    is_refused: bool,
}

/// Replaces this editor's autosave, or without `encode` deletes it. Says how much work that was.
async fn write(
    shelf: Shelf,
    encode: Option<impl FnOnce() -> Result<Vec<u8>> + Send + 'static>,
    inherited: Option<String>,
) -> Result<Duration> {
    let mut work = Duration::ZERO;
    if let Some(encode) = encode {
        let timed = host::background(|| (Instant::now(), encode(), Instant::now()));
        let (began, bytes, ended) = timed.await?;
        work = ended - began;
        shelf.put(shelf.own_key(), bytes?).await?;
    } else {
        shelf.remove(shelf.own_key()).await?;
    }
    if let Some(key) = &inherited {
        shelf.remove(key).await?;
    }
    Ok(work)
}

impl Autosave {
    pub(super) fn new(shelf: Shelf) -> Self {
        let last = Rc::new(Cell::new(Last::Took(Duration::ZERO)));
        Self { shelf, written: None, due: None, last, inherited: None, is_refused: false }
    }

    /// Keeps the shelf in step with a document and its epoch, where `None` has nothing to keep. It waits a
    /// while after an edit, unless it `hurries`. Says when to ask again.
    pub(super) fn update(
        &mut self,
        mut document: Option<(&mut Document, u64)>,
        hurries: bool,
        jobs: &mut Jobs,
    ) -> Option<Duration> {
        if let Some((document, _)) = &mut document {
            let holds_edits = self.written.is_some() || self.inherited.is_some();
            self.is_refused |= std::mem::take(&mut document.was_refused) && holds_edits;
            // What was done offline stays on the shelf until the server has answered all of it.
            if holds_edits && document.is_unsaved() && document.replica().is_some_and(|own| own.has_joined())
            {
                return None;
            }
        }
        // A live server keeps the edits, for as long as it can be reached.
        let is_at_risk =
            |own: &Document| own.is_unsaved() && own.replica().is_none_or(|own| !own.has_joined());
        let document = document.filter(|(document, _)| is_at_risk(document));
        let state = document.as_ref().map(|(document, epoch)| (*epoch, document.revision()));
        let delay = match self.last.get() {
            Last::UnderWay => return None,
            Last::Failed if state.is_some() => RETRY,
            _ if state == self.written && self.inherited.is_none() => {
                self.due = None;
                return None;
            }
            Last::Took(work) if !hurries && state.is_some() => DELAY.max(work * THRIFT),
            _ => Duration::ZERO,
        };
        let (started, due) = (Instant::now(), *self.due.get_or_insert_with(|| Instant::now() + delay));
        if !delay.is_zero() && started < due {
            return Some(due - started);
        }
        let newest = self.written.map(|_| self.shelf.own_key().to_owned()).or(self.inherited.clone());
        let refused = newest.filter(|_| std::mem::take(&mut self.is_refused));
        (self.due, self.written) = (None, state);
        let encode = document.map(|(document, _)| encoder(document)).transpose();
        let (shelf, inherited, last, taken) =
            (self.shelf.clone(), self.inherited.take(), self.last.clone(), started.elapsed());
        last.set(Last::UnderWay);
        jobs.start(Manner::Silent, "Autosaving", |_| async move {
            let work = async {
                let done = match refused {
                    Some(key) => keep_refused(&shelf, &key).await?,
                    None => Done::Nothing,
                };
                anyhow::Ok((write(shelf, encode?, inherited).await?, done))
            };
            let work = work.await;
            last.set(work.as_ref().map_or(Last::Failed, |(work, _)| Last::Took(taken + *work)));
            work.map(|(_, done)| done).context("cannot autosave")
        });
        None
    }

    /// Whether the shelf has nothing of this editor's.
    pub(super) fn is_clear(&self) -> bool {
        self.written.is_none() && self.inherited.is_none() && !matches!(self.last.get(), Last::UnderWay)
    }
}

/// Takes what an autosave needs, and leaves the encoding to any thread.
fn encoder(document: &mut Document) -> Result<impl FnOnce() -> Result<Vec<u8>> + Send + use<>> {
    let edits = document.ask(|world| world.unsaved_edits())?;
    let (name, origin, home) = (document.name.clone(), document.origin.clone(), document.home.clone());
    let pending = document.replica().map(|replica| replica.pending_to_bytes()).transpose()?;
    let (world, reader) = (document.world(), document.world().reader().cloned());
    let held = edits.tileset().filter(|(_, path)| world.holds_tileset() || path.is_none());
    let held = held.filter(|_| pending.is_none()).map(|(tileset, _)| tileset.text().to_owned());
    // A server's path to its tileset means nothing here, so a copy holds the tileset itself.
    let (mut settings, tileset) = (world.settings().clone(), world.tileset().clone());
    settings.tileset = None;
    Ok(move || {
        let art =
            reader.as_ref().filter(|_| held.is_some()).map(|file| super::adding::unsaved(&tileset, file));
        let art = art.transpose()?.unwrap_or_default();
        let file = || -> Result<_> {
            let whole = |reader: &FileReader| reader.source().read(0..reader.catalog().size());
            let Some(reader) = reader else {
                let file = MemoryStorage::new();
                World::with_settings(settings, tileset)?.save_to(file.clone())?;
                return Ok(file.to_vec().into());
            };
            Ok(whole(&reader)?)
        };
        let base = match origin {
            Origin::File(path) => Base::Path(path),
            Origin::Url(url) => Base::Url((&url).into()),
            Origin::Memory => Base::Bytes(file()?, home.as_ref().map(Address::from)),
            Origin::Live(url) => Base::Live(
                Address { is_whole: false, ..(&url).into() },
                pending.unwrap_or_default().into(),
                file()?,
            ),
        };
        let edits = edits.into_transaction_blocking()?.to_bytes(&World::new())?.into();
        Stored { name, time: now(), base, edits, tileset: held, art }.encode()
    })
}
