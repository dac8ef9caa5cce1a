//! What an edit would do, found without making it.

use crate::compose::{Composer, Scene, sorted};
use crate::{Change, ComposedChunk, Occupant, Transaction, WorldError, WorldView};
use tilecraft_brush::{Diagnostic, Overlay};
use tilecraft_grid::{CellBox, CellPos, ChunkKey, Slot};
use tilecraft_store::MapRef;

/// The most patches that a preview paints, and the most base cells that it compares.
const MOST_PATCHES: usize = 1024;
const MOST_CELLS: u128 = 1 << 22;

/// What a transaction would change of all that is seen. See [`WorldView::preview`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// The tiles and loose instances that would come, sorted.
    pub added: Vec<(CellPos, Occupant)>,
    /// Those that would go, sorted. A tile that is replaced is in both lists.
    pub removed: Vec<(CellPos, Occupant)>,
    /// What would then be wrong with the brushes, and is not now.
    pub diagnostics: Vec<Diagnostic>,
    /// The world as it would be, for any other question.
    pub view: WorldView,
}

impl Preview {
    fn compare(&mut self, cell: CellPos, [old, new]: [Option<Occupant>; 2]) {
        if old != new {
            self.removed.extend(old.map(|own| (cell, own)));
            self.added.extend(new.map(|own| (cell, own)));
        }
    }

    /// Compares the loose instances of a chunk, and some of its slots.
    fn compare_chunk(
        &mut self,
        key: ChunkKey,
        [old, new]: [&ComposedChunk; 2],
        places: impl Iterator<Item = (CellPos, Slot)>,
    ) {
        let size = self.view.chunk_size();
        for (cell, slot) in places {
            let tile =
                |chunk: &ComposedChunk| Some(Occupant::Tile(slot, chunk.tile(slot, size.split(cell).1)?));
            self.compare(cell, [tile(old), tile(new)]);
        }
        for (list, own, other) in [(&mut self.removed, old, new), (&mut self.added, new, old)] {
            let only = own.loose().iter().filter(|loose| other.loose().binary_search(loose).is_err());
            list.extend(
                only.filter_map(|&(pos, loose)| Some((size.join(key, pos)?, Occupant::Loose(loose)))),
            );
        }
    }
}

/// The diagnostics of `new` that `old` lacks.
fn fresh<'a>(old: &'a [Diagnostic], new: &'a [Diagnostic]) -> impl Iterator<Item = Diagnostic> {
    new.iter().filter(|own| !old.contains(own)).cloned()
}

/// The places that two overlays of a chunk do not write alike, and perhaps a few more.
fn unlike<'a>([old, new]: [&'a Overlay; 2], key: ChunkKey) -> impl Iterator<Item = (CellPos, Slot)> + 'a {
    let [old, new] = [old.changes(key), new.changes(key)];
    let first = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let last = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(|(a, b)| a == b).count();
    [old, new].into_iter().flat_map(move |all| &all[first..all.len() - last]).map(|own| (own.cell, own.slot))
}

impl Scene<'_> {
    pub(crate) fn preview(self, transaction: &Transaction) -> Result<Preview, WorldError> {
        let _span = tracing::debug_span!("preview").entered();
        let (contents, news) = self.contents.after(transaction)?;
        let (canvas, changes) = Composer::trial(self.canvas, [self.contents, &contents], &news);
        let (mut patches, mut written) = (Vec::new(), Vec::<(MapRef, CellBox)>::new());
        for change in changes {
            match change {
                Change::Cells(map, cells) if map.has_tiles() => written.push((map, cells)),
                Change::Ground(columns) | Change::Brushes(columns) => patches
                    .extend(canvas.grid.few_in(columns, MOST_PATCHES).ok_or(WorldError::TooLargeToPreview)?),
                Change::Everything => return Err(WorldError::TooLargeToPreview),
                _ => {}
            }
        }
        let key_of = |cells: &CellBox| self.contents.chunk_size().key_of(cells.min());
        let patches =
            sorted(patches.into_iter().chain(written.iter().map(|own| canvas.grid.key_of(key_of(&own.1)))));
        if patches.len() > MOST_PATCHES || written.iter().map(|own| own.1.volume()).sum::<u128>() > MOST_CELLS
        {
            return Err(WorldError::TooLargeToPreview);
        }
        let view = WorldView::new(contents, canvas);
        let scenes = [self, view.scene()];
        scenes.iter().try_for_each(|scene| scene.paint(&patches))?;
        let [old, new] = scenes.map(|scene| scene.brushes().diagnostics());
        let (added, removed, diagnostics) = (Vec::new(), Vec::new(), fresh(&old, &new).collect());
        let (mut preview, mut placed) =
            (Preview { added, removed, diagnostics, view: view.clone() }, Vec::new());
        let chunks = |key| Ok::<_, WorldError>([&scenes[0].seen(key)?.tiles, &scenes[1].seen(key)?.tiles]);
        for patch in patches {
            let both @ [old, new] =
                scenes.map(|scene| &*scene.canvas.patch(patch).expect("it has been painted").overlay);
            placed.extend(fresh(old.diagnostics(), new.diagnostics()));
            for key in new.chunks_unlike(old) {
                preview.compare_chunk(key, chunks(key)?, unlike(both, key));
            }
        }
        for (map, cells) in written {
            let slot = if let MapRef::Tiles(slot) = map { Some(slot) } else { None };
            let places = slot.into_iter().flat_map(|slot| cells.iter().map(move |cell| (cell, slot)));
            preview.compare_chunk(key_of(&cells), chunks(key_of(&cells))?, places);
        }
        for list in [&mut preview.added, &mut preview.removed] {
            list.sort_unstable();
            list.dedup();
        }
        preview.diagnostics.extend(Diagnostic::condense(placed));
        Ok(preview)
    }
}
