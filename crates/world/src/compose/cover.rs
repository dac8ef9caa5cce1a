//! The patches in which brushes paint.

use super::Scene;
use crate::WorldError;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use tilecraft_brush::{BrushError, Part, Rect};
use tilecraft_grid::{Slot, StackKey};
use tilecraft_store::MapRef;

/// No more patches of one brush are gone through. That is about a billion columns.
const MOST_PATCHES: usize = 1 << 20;
/// For a part that needs ground and covers more than this, it is the ground that is searched.
const MOST_PATCHES_TRIED: usize = 1 << 16;

/// The patches in which some brushes may paint.
#[derive(Default)]
pub(crate) struct Cover {
    /// Each once, by z and then x.
    pub(crate) patches: Vec<StackKey>,
    /// The brushes that cover too many. Of theirs, `patches` has only those with base cells.
    pub(crate) too_large: BTreeSet<String>,
}

impl Cover {
    /// Its patches, unless some are left out.
    pub(crate) fn whole(mut self) -> Result<Vec<StackKey>, WorldError> {
        self.too_large.pop_first().map_or(Ok(self.patches), |name| Err(BrushError::TooLarge(name).into()))
    }
}

impl Scene<'_> {
    /// Where any brush or pin may paint inside `columns`, now or once there is ground.
    pub(crate) fn cover_to_watch(self, columns: Rect) -> Cover {
        self.with_unloaded(self.cover_by(self.brushes().parts(columns), columns, |_, _| true), columns)
    }

    /// Where any brush or pin may paint inside `columns`. Their [outline](tilecraft_store::Contents::outline) must be loaded.
    pub(crate) fn cover(self, columns: Rect) -> Cover {
        let (size, body) = (self.canvas.grid.size, self.contents.map_index(MapRef::Tiles(Slot::Body)));
        // Ground that a brush makes lies in that brush's own patches.
        let has_ground = |patch| body.stacks_in(Rect::of_stack(patch, size)).next().is_some();
        let cover = self.cover_by(self.brushes().parts(columns), columns, |part, patch| {
            !part.needs_ground() || has_ground(patch)
        });
        if self.contents.is_generated() { self.with_unloaded(cover, columns) } else { cover }
    }

    /// With each patch to which a region may bring brushes or objects, unless those are too many to go through.
    fn with_unloaded(self, cover: Cover, columns: Rect) -> Cover {
        let stacks = || self.contents.brushes_in(columns).filter(|(_, key)| key.y == 0);
        if stacks().next().is_none()
            || columns.cells().is_none_or(|cells| self.contents.check_bounded(cells).is_err())
        {
            return cover;
        }
        let patches = stacks().map(|(_, key)| self.canvas.grid.key_of(key)).chain(cover.patches);
        Cover { patches: sorted(patches), ..cover }
    }

    /// The columns of each patch in which these parts may paint.
    pub(crate) fn blocks_of(self, parts: &[Part<'_>]) -> Result<Vec<Rect>, WorldError> {
        let size = self.canvas.grid.size;

        let is_vast =
            |part: &&Part<'_>| part.stacks(Rect::EVERYWHERE, size).nth(MOST_PATCHES_TRIED).is_some();
        let vast = Vec::from_iter(parts.iter().filter(|part| part.needs_ground()).filter(is_vast));
        self.contents.require(vast.iter().flat_map(|part| self.contents.outline(part.bounds())))?;
        let mut patches = self.cover_by(parts.iter().copied(), Rect::EVERYWHERE, |_, _| true).whole()?;
        for part in vast {
            let on_any_ground = self.cover(part.bounds()).whole()?.into_iter();
            patches.extend(on_any_ground.filter(|patch| part.touches(Rect::of_stack(*patch, size))));
        }
        Ok(sorted(patches).into_iter().map(|patch| Rect::of_stack(patch, size)).collect())
    }

    fn cover_by<'a>(
        self,
        parts: impl Iterator<Item = Part<'a>>,
        columns: Rect,
        is_wanted: impl Fn(&Part<'_>, StackKey) -> bool,
    ) -> Cover {
        let (size, mut patches, mut too_large) =
            (self.canvas.grid.size, FxHashSet::default(), BTreeSet::new());
        let (mut counts, mut own) = (FxHashMap::default(), Vec::new());
        for part in parts {
            let Some(brush) = part.brush() else {
                patches.extend(part.stacks(columns, size));
                continue;
            };
            let (count, before): (&mut usize, _) = (counts.entry(brush.id()).or_default(), patches.len());
            let most =
                if part.needs_ground() { MOST_PATCHES_TRIED } else { MOST_PATCHES.saturating_sub(*count) };
            own.clear();
            own.extend(part.stacks(columns, size).take(most + 1));
            if own.len() > most {
                let within = part.bounds().intersection(columns);
                let is_endless =
                    within.cells().is_some_and(|cells| self.contents.check_bounded(cells).is_err());
                too_large.extend((is_endless || !part.needs_ground()).then(|| brush.name().to_owned()));
                *count = MOST_PATCHES;
                let stacks = (!is_endless)
                    .then(|| self.contents.map_index(MapRef::Tiles(Slot::Body)).stacks_in(within));
                own.clear();
                own.extend(stacks.into_iter().flatten().map(|stack| self.canvas.grid.key_of(stack.at(0))));
                own.retain(|patch| part.touches(Rect::of_stack(*patch, size)));
            }
            patches.extend(own.iter().filter(|patch| is_wanted(&part, **patch)));
            *count += patches.len() - before;
        }
        Cover { patches: sorted(patches), too_large }
    }
}

pub(crate) fn sorted(patches: impl IntoIterator<Item = StackKey>) -> Vec<StackKey> {
    let mut patches = Vec::from_iter(patches);
    patches.sort_unstable_by_key(|patch| (patch.z, patch.x));
    patches.dedup();
    patches
}
