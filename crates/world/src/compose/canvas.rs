//! All that is derived from a store's contents at one moment. Readers fill it in as they go.

use super::composer::Spares;
use super::{Patch, PatchGrid};
use crate::collide::Meshes;
use crate::memo::{Memo, MemoKey};
use crate::placed::PlacedIndex;
use std::sync::{Arc, Mutex, OnceLock};
use tilecraft_brush::{Evaluator, Overlay, Rect, Region};
use tilecraft_grid::{ChunkKey, StackKey};
use tilecraft_store::Contents;
use tilecraft_tileset::Models;

/// A rectangle of more patches than this is compared with each patch that is kept.
const MOST_LOOKED_UP: usize = 1024;

impl MemoKey for StackKey {
    #[inline(always)]
    fn root(self) -> usize {
        (self.x & 15 | self.z << 4) as usize
    }
}

/// What is kept of a patch.
#[derive(Clone, Default)]
struct Kept {
    now: OnceLock<Arc<Patch>>,
    /// As it was, and the columns in which that may be out of date.
    before: Option<(Arc<Patch>, Rect)>,
}

impl Kept {
    fn latest(&self) -> Option<&Arc<Patch>> {
        self.now.get().or(self.before.as_ref().map(|(patch, _)| patch))
    }

    fn latest_mut(&mut self) -> Option<&mut Patch> {
        // A reader that has painted it could not drop what it began from.
        self.before.take_if(|_| self.now.get().is_some());
        self.now.get_mut().or(self.before.as_mut().map(|(patch, _)| patch)).map(Arc::make_mut)
    }

    /// Says whether it had been painted.
    fn outdate(&mut self, columns: Rect) -> bool {
        if let Some(now) = self.now.take() {
            self.before = Some((now, Rect::EMPTY));
        }
        self.before.as_mut().map(|(_, stale)| *stale = stale.union(columns)).is_some()
    }
}

#[derive(Clone)]
pub(crate) struct Canvas {
    pub(crate) grid: PatchGrid,
    pub(crate) brushes: Arc<Evaluator>,
    /// The copies of the brushes that previews have used, for the next.
    pub(super) tried: Arc<Mutex<Spares>>,
    pub(crate) placed: PlacedIndex,
    pub(crate) meshes: Arc<Meshes>,
    /// How many cells a tile's footprint may reach beyond its own.
    pub(crate) reach: u32,
    patches: Memo<StackKey, Kept, 256>,
}

impl Canvas {
    /// With nothing painted.
    pub(super) fn new(contents: &Contents, brushes: Evaluator, models: Models) -> Self {
        let size = contents.chunk_size();
        Self {
            grid: PatchGrid::new(size),
            placed: PlacedIndex::new(brushes.objects(), size),
            brushes: Arc::new(brushes),
            tried: Arc::default(),
            meshes: Arc::new(Meshes::new(models)),
            reach: contents.tileset().reach(),
            patches: Memo::default(),
        }
    }

    /// A patch, if it is up to date.
    #[inline(always)]
    pub(crate) fn patch(&self, key: StackKey) -> Option<&Arc<Patch>> {
        self.patches.find(key)?.now.get()
    }

    /// The latest evaluation of each patch.
    pub(crate) fn overlays(&self) -> impl Iterator<Item = &Overlay> {
        self.patches.iter().filter_map(|(_, kept)| Some(&*kept.latest()?.overlay))
    }

    /// The columns in which a patch is out of date, if it has been painted before.
    pub(super) fn stale(&self, key: StackKey) -> Option<Rect> {
        self.patches.find(key)?.before.as_ref().map(|(_, stale)| *stale)
    }

    /// Brings a patch up to date with an evaluation of its [stale](Self::stale) columns, or of all of them and no
    /// others. Of several readers that do so at once, one counts.
    pub(crate) fn finish(&self, key: StackKey, overlay: &Arc<Overlay>) -> &Arc<Patch> {
        let kept = self.patches.entry(key);
        kept.now.get_or_init(|| {
            let before = kept.before.as_ref();
            Arc::new(before.map_or_else(|| Patch::new(overlay.clone()), |(patch, _)| patch.spliced(overlay)))
        })
    }

    pub(super) fn is_blank(&self) -> bool {
        self.patches.is_empty()
    }

    /// Notes that brushes may paint something else in `region`, and tells `outdated` of each patch there that had
    /// been painted.
    pub(super) fn outdate(&mut self, region: &Region, outdated: &mut dyn FnMut(StackKey)) {
        let (grid, mut vast) = (self.grid, Region::default());
        for &rect in region.rects() {
            let Some(keys) = grid.few_in(rect, MOST_LOOKED_UP) else {
                vast.add(rect);
                continue;
            };
            for key in keys {
                if self
                    .patches
                    .find_mut(key)
                    .is_some_and(|kept| kept.outdate(rect.intersection(grid.columns(key))))
                {
                    outdated(key);
                }
            }
        }
        if !vast.is_empty() {
            self.patches.retain(&mut |key, kept| {
                let stale = vast.bounds_in(grid.columns(key));
                if !stale.is_empty() && kept.outdate(stale) {
                    outdated(key);
                }
                true
            });
        }
    }

    /// Notes that a base chunk has changed or left memory, and says whether its patch had been painted.
    pub(super) fn forget(&mut self, key: ChunkKey) -> bool {
        self.patch_mut(self.grid.key_of(key)).map(|patch| patch.forget(key)).is_some()
    }

    pub(super) fn patch_mut(&mut self, key: StackKey) -> Option<&mut Patch> {
        self.patches.find_mut(key)?.latest_mut()
    }

    /// Takes other models, which rays go by.
    pub(super) fn set_models(&mut self, models: Models) {
        self.meshes = Arc::new(Meshes::new(models));
        self.patches.retain(&mut |_, kept| kept.latest_mut().map(Patch::forget_all).is_some());
    }

    /// Drops the patches whose columns `keep` says no to.
    pub(super) fn retain(&mut self, keep: &dyn Fn(Rect) -> bool) {
        self.patches.retain(&mut |key, _| keep(self.grid.columns(key)));
    }
}
