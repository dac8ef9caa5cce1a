//! The autosaves that other runs of the editor have left: listing, recovering and discarding them.

use super::jobs::{Done, Opened};
use super::stored::{Address, Base, Stored};
use super::{Source, open};
use crate::host::{self, Shelf};
use anyhow::{Context, Result};
use tilecraft::{Transaction, Url};
use web_time::{Duration, SystemTime};

/// How long a discarded autosave can still be recovered.
pub(crate) const KEPT_DAYS: u64 = 30;
/// Begins the key of a discarded autosave, and is followed by when that was.
const DISCARDED: &str = "discarded-";

/// An autosave that no running editor owns.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) age: Duration,
    pub(crate) is_discarded: bool,
    /// Where its world or its art is, if the user must give that URL's secrets again.
    pub(crate) lacks: Option<Url>,
}

pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |time| time.as_secs())
}

async fn read(shelf: &Shelf, key: &str) -> Result<Stored> {
    Stored::decode(shelf.get(key).await?)
}

fn discarded_key(key: &str) -> String {
    format!("{DISCARDED}{}-{key}", now())
}

fn discarded_at(key: &str) -> Option<u64> {
    key.strip_prefix(DISCARDED)?.split('-').next()?.parse().ok()
}

/// The latest first. Those that were discarded long ago are deleted.
pub(super) async fn list(shelf: &Shelf) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for key in shelf.abandoned().await? {
        let discarded = discarded_at(&key);
        if discarded.is_some_and(|then| now().saturating_sub(then) > KEPT_DAYS * 24 * 60 * 60) {
            shelf.remove(&key).await?;
        } else if key != shelf.own_key() {
            let stored = read(shelf, &key).await.ok();
            let address = stored.as_ref().and_then(|stored| stored.base.address());
            records.push(Record {
                key,
                is_discarded: discarded.is_some(),
                lacks: address.filter(|address| !address.is_whole).map(|address| address.url.clone()),
                age: Duration::from_secs(
                    stored.as_ref().map_or(0, |stored| now().saturating_sub(stored.time)),
                ),
                name: stored.map_or("an unreadable world".into(), |stored| stored.name),
            });
        }
    }
    records.sort_by_key(|record| record.age);
    Ok(records)
}

/// Puts an autosave where it is no longer offered at the start, and can be found for [`KEPT_DAYS`].
pub(super) async fn discard(shelf: Shelf, key: String) -> Result<Done> {
    shelf.put(&discarded_key(&key), shelf.get(&key).await?.into()).await?;
    shelf.remove(&key).await?;
    Ok(Done::Notes(vec![format!("Discarded. File > Recover unsaved work has it for {KEPT_DAYS} days.")]))
}

/// Keeps a live world as it was seen before its server refused some edits, for [`KEPT_DAYS`].
pub(super) async fn keep_refused(shelf: &Shelf, key: &str) -> Result<Done> {
    let stored = read(shelf, key).await?;
    let Base::Live(_, _, file) = stored.base else { return Ok(Done::Nothing) };
    let copy = Stored { name: "refused-edits".into(), base: Base::Bytes(file, None), ..stored };
    shelf.put(&discarded_key(key), copy.encode()?).await?;
    Ok(Done::Notes(vec![format!(
        "The server refused some of what you did offline. File > Recover unsaved work has a copy with all of \
         it for {KEPT_DAYS} days."
    )]))
}

/// `given` is the URL that the autosave lacks. Without it, this recovers what it can.
pub(super) async fn recover(shelf: Shelf, key: String, given: Option<Url>) -> Result<Opened> {
    let Stored { name, base, edits, tileset, art, .. } = read(&shelf, &key).await?;
    let url = |address: Address| given.clone().or(address.is_whole.then_some(address.url));
    let restored = async {
        let mut opened = match base {
            Base::Path(path) => open::source(Source::Path(path)).await?,
            Base::Url(address) => {
                open::source(Source::Url(url(address).context("its URL is needed")?)).await?
            }
            Base::Bytes(file, home) => open::download(&name, file, home.and_then(url)).await?,
            Base::Live(_, pending, _) if let Some(url) = given.clone() => {
                let mut opened = open::join(url, String::new()).await?;
                opened.document.replica_mut().context("it is no live world")?.resume(pending)?;
                return Ok(Opened { recovered: Some(key), ..opened });
            }
            Base::Live(server, _, file) => {
                let mut opened = open::download("live-copy", file, None).await?;
                opened.warnings.push(format!(
                    "this is a copy of what had been in sight, and is not joined to {}. Save it to keep it.",
                    server.url
                ));
                opened
            }
        };
        if let Some(text) = tileset {
            super::adding::hold(opened.document.world_mut(), art)?;
            opened.document.set_tileset_text("Recover the tileset", &text)?;
        }
        let restored = opened.document.world().restoring(&Transaction::from_bytes(edits)?)?;
        host::patiently(|| opened.document.apply("Recover edits", &restored.transaction)).await?;
        opened.document.is_only_here = opened.document.origin == crate::document::Origin::Memory;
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
