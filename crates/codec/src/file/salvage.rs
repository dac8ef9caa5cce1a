//! Copies all that is whole in a damaged file into a new one.

use super::head::{Head, MAX_HEAD_LEN};
use super::key::BLOBS;
use super::record::{CHECKSUM_LEN, Extent};
use super::replay::Replay;
use super::rewrite::{Extra, Item, Plan};
use super::survey::Survey;
use super::{
    Batch, Catalog, Damage, FileError, FileErrorKind, FileReader, Place, Source, Storage, WorldFile,
};
use super::{fetch, new_header};
use crate::ReadError;
use std::sync::Arc;

/// What [`salvage`] rescued.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SalvageReport {
    /// How many chunks the new file holds.
    pub chunks: u64,
    /// How many blobs it holds.
    pub blobs: u64,
    /// The damage that was met. A chunk, blob or section named here is left out of the new file.
    pub damage: Vec<Damage>,
    /// Whether every key of the last save is known to be either rescued or named in `damage`. If not,
    /// as when the file was cut short, others may be missing or be as an earlier save left them.
    pub accounted_for: bool,
}

/// Writes everything that is whole in `source` to the empty `draft`, publishes that, and returns it open.
///
/// The index is believed where it is whole; elsewhere the data sections, which name their own keys,
/// stand in for it. A damaged chunk is left out, never replaced by an older version of itself.
///
/// # Errors
/// If the source or the draft fails, nothing of a world file is found, or its format is a later one.
pub fn salvage(
    source: impl Source + 'static,
    draft: impl Storage + 'static,
) -> Result<(WorldFile, SalvageReport), FileError> {
    let _span = tracing::info_span!("salvage").entered();
    let source: Arc<dyn Source> = Arc::new(source);
    let mut report = SalvageReport::default();
    let Found { reader, mut replay, has_index } = match FileReader::open_shared(source.clone()) {
        Ok(reader) => Found { replay: Replay::of(&*source, reader.catalog.size())?, reader, has_index: true },
        Err(error) => search(source, error, &mut report.damage)?,
    };

    let (mut survey, mut plan) = (Survey::new(&reader), Plan { old: Some(&reader), ..Plan::default() });
    let mut trees = Vec::new();
    report.accounted_for = has_index;
    if has_index {
        for (tree, root) in &reader.catalog.root.trees {
            let (mut entries, gaps) = survey.index(tree, root)?;
            let replayed = replay.trees.remove(tree).unwrap_or_default();
            for gap in &gaps {
                entries.extend(replayed.range(gap.clone()).map(|(key, extent)| (key.clone(), *extent)));
            }
            let complete = entries.len() as u64 == root.summary.count && replay.damage.is_empty();
            report.accounted_for &= gaps.is_empty() || complete;
            trees.push((tree.clone(), entries));
        }
    } else {
        trees.extend(replay.trees.into_iter().map(|(tree, entries)| (tree, Vec::from_iter(entries))));
    }

    for (tree, entries) in trees {
        let whole = survey.records(&tree, &entries)?;
        *(if tree == BLOBS { &mut report.blobs } else { &mut report.chunks }) += whole.len() as u64;
        plan.trees.insert(tree, whole.into_iter().map(|(key, extent)| (key, Item::Saved(extent))).collect());
    }
    for kind in reader.catalog.section_kinds() {
        let section = survey.attempt(reader.section(kind))?.flatten();
        plan.sections.extend(section.map(|section| (kind, Extra::Saved(section))));
    }
    report.damage.extend(survey.damage.into_iter().chain(replay.damage));
    let file = WorldFile::create_from(Box::new(draft), reader.catalog.header(), plan, &Batch::new())?;
    Ok((file, report))
}

struct Found {
    reader: FileReader,
    replay: Replay,
    /// Whether the reader's root is that of the last save, rather than the last that is whole.
    has_index: bool,
}

/// Does without the header, the marks or the last commit section, one of which gave `error`.
fn search(source: Arc<dyn Source>, error: FileError, damage: &mut Vec<Damage>) -> Result<Found, FileError> {
    if let FileErrorKind::Io { .. } = error.kind() {
        return Err(error);
    }
    let size = fetch::size(&*source)?;
    let start = fetch::read(&*source, 0..size.min(MAX_HEAD_LEN))?;
    let mut replay = Replay::of(&*source, size)?;
    let has_index = !matches!(error.kind(), FileErrorKind::Damaged(Damage { place: Place::LastSave, .. }))
        && replay.root.as_ref().is_some_and(|root| root.end() == size);
    replay.accept_uncommitted();
    let found_nothing = replay.root.is_none() && replay.trees.is_empty();
    damage.push(match error.kind() {
        _ if found_nothing || Head::unseal(&start).is_ok() && Head::decode(start.clone()).is_err() => {
            return Err(error);
        }
        FileErrorKind::Damaged(damage) => damage.clone(),
        other => Damage { place: Place::Header, error: ReadError::invalid(0, other.to_string()) },
    });

    let head = Head::decode(start).or_else(|_| Head::new(&new_header()).map(|(head, _)| head))?;
    let mut root = replay.root.take().unwrap_or_default();
    // Records may lie anywhere up to the end of the file.
    root.extent = Extent { address: size - CHECKSUM_LEN, len: 0 };
    Ok(Found { reader: FileReader { catalog: Catalog::new(head, root), source }, replay, has_index })
}
