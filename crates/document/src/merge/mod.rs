//! Three-way merges, by cell and by property.

mod bonds;
mod cells;
mod deletions;
mod moves;
mod objects;
mod repairs;
mod settings;

use super::Document;
use super::chunks::{Versions, map_names};
use super::diff::fate;
use super::extras::Extra;
use crate::DocumentError;
use std::collections::BTreeSet;
use std::fmt;
use tilecraft_codec::file::{Batch, FileError, FileReader, MemoryStorage, WorldFile};
use tilecraft_codec::to_bytes;
use tilecraft_grid::CellBox;
use tilecraft_morsels::ObjectId;
use tilecraft_store::layout::{self, KINDS_BLOB, StoredKind};

/// Where each version is in an array of three.
const OURS: usize = 0;
const THEIRS: usize = 1;
const BASE: usize = 2;

/// One of the two worlds of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The one that is merged into.
    Ours,
    /// The one that is brought in.
    Theirs,
}

impl Side {
    fn index(self) -> usize {
        if self == Self::Ours { OURS } else { THEIRS }
    }
}

/// Something that the two sides changed in different ways. It displays as a line for a designer to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    place: String,
    /// What ours did, and what theirs did.
    deeds: [String; 2],
    cells: Option<CellBox>,
    object: Option<ObjectId>,
}

impl Conflict {
    fn new(place: impl ToString, deeds: [String; 2]) -> Self {
        Self { place: place.to_string(), deeds, cells: None, object: None }
    }

    /// The cells, if it is about cells.
    pub fn cells(&self) -> Option<CellBox> {
        self.cells
    }

    /// The object, if it is about one.
    pub fn object(&self) -> Option<ObjectId> {
        self.object
    }

    /// As the other side sees it.
    #[cfg(feature = "fs")]
    pub(crate) fn swapped(mut self) -> Self {
        self.deeds.reverse();
        self
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ours {}, theirs {}", self.place, self.deeds[OURS], self.deeds[THEIRS])
    }
}

/// The outcome of a [`merge`], which is always a valid world.
#[derive(Clone, Debug)]
pub struct Merged {
    ours: FileReader,
    /// What turns ours into the merged world.
    pub(crate) changes: Batch,
    pub(super) conflicts: Vec<Conflict>,
}

impl Merged {
    /// Where the sides disagreed, and the preferred one had its way.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The merged world, in memory.
    ///
    /// # Errors
    /// If a part of ours is damaged.
    pub fn document(&self) -> Result<Document, DocumentError> {
        let file = WorldFile::create_copy(MemoryStorage::new(), &self.ours, &self.changes)?;
        Document::from_reader(file.reader().clone())
    }
}

/// Which side has the value to take, given what ours, theirs and the base have; `None` in a conflict.
fn pick<T: PartialEq>([ours, theirs, base]: &[T; 3]) -> Option<usize> {
    if theirs == base || ours == theirs { Some(OURS) } else { (ours == base).then_some(THEIRS) }
}

/// The conflicts so far, and who wins them.
struct Referee {
    winner: usize,
    conflicts: Vec<Conflict>,
}

impl Referee {
    /// Like [`pick`], and notes a conflict.
    fn choose<T: PartialEq>(&mut self, values: &[T; 3], conflict: impl FnOnce() -> Conflict) -> usize {
        pick(values).unwrap_or_else(|| {
            self.conflicts.push(conflict());
            self.winner
        })
    }

    /// [`choose`](Self::choose) for what can only be compared whole.
    fn choose_whole<T: PartialEq>(&mut self, place: impl ToString, values: &[Option<T>; 3]) -> usize {
        let deed = |side: usize| fate(values[BASE].as_ref(), values[side].as_ref()).unwrap_or("kept");
        self.choose(values, || Conflict::new(place, [OURS, THEIRS].map(|side| format!("{} it", deed(side)))))
    }
}

/// Brings into `ours` what `theirs` changed since `base`. Where both changed one cell or property in
/// different ways, or one deleted what the other edited, `prefer` has its way and a conflict is listed.
/// The result has the chunk size of ours.
///
/// # Errors
/// If a part of a world that it needs is damaged.
pub fn merge(
    base: &Document,
    ours: &Document,
    theirs: &Document,
    prefer: Side,
) -> Result<Merged, DocumentError> {
    let _span = tracing::debug_span!("merge").entered();
    let size = ours.settings.chunk_size;
    let (base, theirs) = (base.in_chunks_of(size)?, theirs.in_chunks_of(size)?);
    let worlds = Versions::new([ours, &theirs, &base])?;
    let (mut changes, mut referee) =
        (Batch::new(), Referee { winner: prefer.index(), conflicts: Vec::new() });

    let assets = settings::merge(worlds.documents, &mut referee, &mut changes)?;
    let kinds = merge_kinds(&worlds, &mut referee);
    let objects = objects::merge(worlds.documents.map(|document| &document.objects), &mut referee)?;
    layout::objects::write(
        &objects,
        &objects.changed_since(&ours.objects),
        Some(&ours.reader),
        &mut changes,
    )?;
    for map in map_names(&worlds.documents) {
        cells::merge(&worlds, map, &mut referee, &mut changes)?;
    }
    let is_redefined = |(number, kind): (usize, &StoredKind)| {
        ours.kinds.stored.get(number).map_or(!matches!(kind, StoredKind::Named(_)), |own| own != kind)
    };
    if kinds != ours.kinds.stored && (!changes.is_empty() || kinds.iter().enumerate().any(is_redefined)) {
        changes.put_blob(KINDS_BLOB, to_bytes(&kinds).map_err(FileError::from)?);
    }
    for extra in Extra::all(&worlds.documents)?
        .into_iter()
        .filter(|extra| !extra.is_bookkeeping() && !extra.is_tileset())
    {
        let mut values = [extra.read(ours)?, extra.read(&theirs)?, extra.read(&base)?];
        let side =
            assets.filter(|_| extra.is_asset()).unwrap_or_else(|| referee.choose_whole(&extra, &values));
        if side == THEIRS && values[THEIRS] != values[OURS] {
            extra.write(values[THEIRS].take(), &mut changes);
        }
    }
    Ok(Merged { ours: ours.reader.clone(), changes, conflicts: referee.conflicts })
}

/// The kinds of ours in their order, and then those that only theirs has.
fn merge_kinds(worlds: &Versions<'_, 3>, referee: &mut Referee) -> Vec<StoredKind> {
    let defined = worlds.documents.map(|document| document.kinds.defined());
    let in_use: BTreeSet<_> = worlds.documents[..BASE].iter().flat_map(|world| &world.kinds.names).collect();
    let names = worlds.kinds.names.iter().take_while(|name| in_use.contains(name));
    let merged = names.map(|name| {
        let kinds = defined.each_ref().map(|defined| defined.get(name.as_str()).copied());
        // One side may have begun to use a kind that the other dropped, so a definition is never lost.
        let kind = match kinds {
            [Some(_), Some(_), _] => kinds[referee.choose_whole(format!("kind `{name}`"), &kinds)],
            [ours, theirs, _] => ours.or(theirs),
        };
        kind.cloned().unwrap_or_else(|| StoredKind::Named(name.clone()))
    });
    merged.collect()
}
