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
use tilecraft::{Transaction, World};
use web_time::{Duration, Instant, SystemTime};

/// The least time from an edit to its autosave.
const DELAY: Duration = Duration::from_secs(2);
/// Autosaving takes at most one part in this many of the time.
const THRIFT: u32 = 30;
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
        host::patiently(|| opened.document.edit("Recover edits", |world| world.restoring(&edits))).await?;
        Ok::<_, anyhow::Error>(Opened { recovered: Some(key), ..opened })
    };
    restored.await.with_context(|| format!("cannot recover {name}; its autosave is kept"))
}

pub(super) struct Autosave {
    pub(super) shelf: Shelf,
    /// The epoch and revision of what the shelf has of this editor's, if it has anything.
    written: Option<(u64, u64)>,
    due: Option<Instant>,
    /// What the last autosave took; `None` while one is under way.
    cost: Rc<Cell<Option<Duration>>>,
    /// An autosave that was recovered, to delete once this editor has its own.
    pub(super) inherited: Option<String>,
}

impl Autosave {
    pub(super) fn new(shelf: Shelf) -> Self {
        Self {
            shelf,
            written: None,
            due: None,
            cost: Rc::new(Cell::new(Some(Duration::ZERO))),
            inherited: None,
        }
    }

    /// Keeps the shelf in step with `document`, where `None` has nothing to keep. Says when to ask again.
    pub(super) fn update(
        &mut self,
        document: Option<(&mut Document, u64)>,
        jobs: &mut Jobs,
    ) -> Result<Option<Duration>> {
        let Some(cost) = self.cost.get() else { return Ok(None) };
        let document =
            document.filter(|(document, _)| document.origin != Origin::Live && document.is_unsaved());
        let state = document.as_ref().map(|(document, epoch)| (*epoch, document.revision()));
        if state == self.written && self.inherited.is_none() {
            self.due = None;
            return Ok(None);
        }
        let due = *self.due.get_or_insert_with(|| Instant::now() + DELAY.max(cost * THRIFT));
        if state.is_some() && Instant::now() < due {
            return Ok(Some(due.saturating_duration_since(Instant::now())));
        }
        let started = Instant::now();
        (self.due, self.written) = (None, state);
        let encode =
            document.map(|(document, _)| encoder(document)).transpose().context("cannot autosave")?;
        let (shelf, inherited, cost) = (self.shelf.clone(), self.inherited.take(), self.cost.clone());
        let taken = started.elapsed();
        cost.set(None);
        jobs.start(Manner::Silent, "Autosaving", |_| async move {
            let result = async {
                let mut size = 0;
                match encode {
                    Some(encode) => {
                        let bytes = host::background(encode).await??;
                        size = bytes.len() as u64;
                        shelf.put(bytes).await?;
                    }
                    None => shelf.remove(shelf.own_key()).await?,
                }
                if let Some(key) = &inherited {
                    shelf.remove(key).await?;
                }
                Ok::<_, anyhow::Error>(size)
            };
            let result = result.await;
            // Writing counts as 10 ms a megabyte.
            cost.set(Some(taken + Duration::from_nanos(10 * *result.as_ref().unwrap_or(&0))));
            result.map(|_| Done::Nothing).context("cannot autosave")
        });
        Ok(None)
    }

    /// Whether the shelf has nothing of this editor's.
    pub(super) fn is_clear(&self) -> bool {
        self.written.is_none() && self.inherited.is_none() && self.cost.get().is_some()
    }
}

/// Takes what an autosave needs, and leaves the encoding to any thread.
fn encoder(document: &mut Document) -> Result<impl FnOnce() -> Result<Vec<u8>> + Send + use<>> {
    let edits = document.ask(|world| world.unsaved_edits())?;
    let (name, origin, reader) =
        (document.name.clone(), document.origin.clone(), document.world().reader().cloned());
    Ok(move || {
        let (sort, base) = match origin {
            Origin::File(path) => ("path", Bytes::from(path.to_string_lossy().into_owned())),
            Origin::Url(url) => ("url", Bytes::from(url)),
            _ => {
                let reader = reader.context("the world has no save")?;
                ("bytes", reader.source().read(0..reader.catalog().size())?)
            }
        };
        let stored: Stored = (FORM, name, now(), sort.into(), base, edits.to_bytes(&World::new())?.into());
        Ok(to_bytes(&stored)?)
    })
}
