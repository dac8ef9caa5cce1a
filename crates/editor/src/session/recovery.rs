//! Autosaves. Each holds the unsaved edits of one document, and says which save they were made to. The
//! user's own file is never written unasked.

use super::jobs::{Done, Jobs, Manner, Opened};
use super::{Source, open};
use crate::document::{Document, Origin};
use crate::host::{self, Shelf};
use anyhow::{Context, Result, bail};
use std::cell::Cell;
use std::rc::Rc;
use tilecraft::codec::{Bytes, from_bytes, to_bytes};
use tilecraft::{Transaction, World, document};
use web_time::{Duration, Instant, SystemTime};

/// The least time from an edit to its autosave.
const DELAY: Duration = Duration::from_secs(2);
/// Autosaving takes at most one part in this many of the time.
const THRIFT: u32 = 30;
const RETRY: Duration = Duration::from_secs(20);
const FORM: u8 = 1;

/// The form, the document's name, seconds since 1970, the sort of base, the base, and the edits.
type Stored = (u8, String, u64, String, Bytes, Bytes);

/// An autosave that no running editor owns.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) age: Duration,
}

fn now() -> u64 {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |time| time.as_secs())
}

async fn read(shelf: &Shelf, key: &str) -> Result<Stored> {
    let stored: Stored = from_bytes(shelf.get(key).await?).context("the autosave is damaged")?;
    if stored.0 != FORM {
        bail!("a later version of the editor made the autosave of {}", stored.1);
    }
    Ok(stored)
}

pub(super) async fn list(shelf: Shelf) -> Result<Done> {
    let mut records = Vec::new();
    for key in shelf.abandoned().await? {
        let (name, time) =
            read(&shelf, &key).await.map_or(("an unreadable world".into(), now()), |own| (own.1, own.2));
        records.push(Record { key, name, age: Duration::from_secs(now().saturating_sub(time)) });
    }
    records.sort_by_key(|record| record.age);
    Ok(Done::Recoverable(records))
}

pub(super) async fn recover(shelf: Shelf, key: String) -> Result<Opened> {
    let (_, name, _, sort, base, edits) = read(&shelf, &key).await?;
    let place = String::from_utf8_lossy(&base[..if sort == "bytes" { 0 } else { base.len() }]).into_owned();
    let source = match sort.as_str() {
        "path" => Source::Path(place.into()),
        "url" => Source::Url(place),
        _ => Source::Bytes(name.clone(), base),
    };
    let restored = async {
        let (mut opened, edits) = (open::source(source).await?, Transaction::from_bytes(edits)?);
        let restored = opened.document.world().restoring(&edits)?;
        host::patiently(|| opened.document.apply("Recover edits", &restored.transaction)).await?;
        match restored.left_out {
            0 => opened.recovered = Some(key),
            count => opened.warnings.push(format!(
                "{count} changes to brushes or objects no longer fit the file, and were left out. The autosave is kept."
            )),
        }
        Ok::<_, anyhow::Error>(opened)
    };
    restored.await.with_context(|| format!("cannot recover {name}; its autosave is kept"))
}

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
        shelf.put(bytes?).await?;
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
        Self { shelf, written: None, due: None, last, inherited: None }
    }

    /// Keeps the shelf in step with a document and its epoch, where `None` has nothing to keep. It waits a
    /// while after an edit, unless it `hurries`. Says when to ask again.
    pub(super) fn update(
        &mut self,
        document: Option<(&mut Document, u64)>,
        hurries: bool,
        jobs: &mut Jobs,
    ) -> Option<Duration> {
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
        (self.due, self.written) = (None, state);
        let encode = document.map(|(document, _)| encoder(document)).transpose();
        let (shelf, inherited, last, taken) =
            (self.shelf.clone(), self.inherited.take(), self.last.clone(), started.elapsed());
        last.set(Last::UnderWay);
        jobs.start(Manner::Silent, "Autosaving", |_| async move {
            let work = async { write(shelf, encode?, inherited).await }.await;
            last.set(work.as_ref().map_or(Last::Failed, |work| Last::Took(taken + *work)));
            work.map(|_| Done::Nothing).context("cannot autosave")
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
    let (name, origin, reader) =
        (document.name.clone(), document.origin.clone(), document.world().reader().cloned());
    let settings = document.world().settings().clone();
    Ok(move || {
        let (sort, base) = match origin {
            Origin::File(path) => ("path", Bytes::from(path.to_string_lossy().into_owned())),
            Origin::Url(url) => ("url", Bytes::from(url)),
            _ => {
                let reader = match reader {
                    Some(reader) => reader,
                    None => document::Document::empty(&settings)?.reader().clone(),
                };
                ("bytes", reader.source().read(0..reader.catalog().size())?)
            }
        };
        let stored: Stored = (
            FORM,
            name,
            now(),
            sort.into(),
            base,
            edits.into_transaction_blocking()?.to_bytes(&World::new())?.into(),
        );
        Ok(to_bytes(&stored)?)
    })
}
