//! Baking: a brush's tiles go into the base, and all that is seen stays as it is.

mod baked;
mod trial;

use crate::pace::Pace;
pub(crate) use baked::{Baked, Cells, putting, tiles_of};
pub(crate) use trial::Bake;

use crate::{Transaction, World, WorldError};
use tilecraft_brush::{Brush, BrushError, Evaluator, Form, Output, Rect};
use tilecraft_store::parallel;

impl World {
    /// The transaction that bakes a brush: what it paints becomes base cells, less what pins erase, and it is
    /// removed. An area that masks other brushes stays for them, with no style.
    ///
    /// All that is seen stays as it is. Where other brushes would answer differently to the baked cells, a
    /// level area gets a fixed height and other tiles get pins.
    ///
    /// # Errors
    /// If there is no such brush; it is switched off, at fault, or covers more than about a billion columns; it
    /// would take more than 16,384 pins; or a chunk within its reach is not loaded or is damaged.
    pub fn baking(&mut self, name: &str) -> Result<Transaction, WorldError> {
        self.baking_at(Pace::AtOnce, name)
    }

    /// [`baking`](Self::baking), loading what it lacks and keeping to the [memory cap](Self::set_memory_cap).
    /// [`apply_in_pieces_blocking`](Self::apply_in_pieces_blocking) then does so too.
    ///
    /// # Errors
    /// As for `baking`, or if loading fails.
    pub fn baking_blocking(&mut self, name: &str) -> Result<Transaction, WorldError> {
        let pace = self.pace();
        self.blocking(|world| world.baking_at(pace, name))
    }

    fn baking_at(&mut self, pace: Pace, name: &str) -> Result<Transaction, WorldError> {
        self.contents().require_named(name)?;
        let brush =
            self.brushes().brush(name).ok_or_else(|| BrushError::NoSuchBrush(name.to_owned()))?.clone();
        let refuse = |cause| Err(BrushError::CannotBake { name: name.to_owned(), cause }.into());
        if let Some(fault) = self.brushes().fault_of(brush.id()) {
            return Err(BrushError::BakeFaulty { name: name.to_owned(), fault: fault.clone() }.into());
        }
        match brush.form() {
            _ if !brush.is_enabled() => return refuse("it is switched off"),
            _ if !self.objects().contains(brush.id()) => {
                return refuse("it is part of a placement; unpack that first");
            }
            Form::Area if brush.style().is_empty() => return refuse("it is only a mask, and paints nothing"),
            Form::Placement => return self.unpacking_to_depth(name, true),
            _ => {}
        }
        let (removal, ids) = (self.describing(|edit| edit.retire(name))?.0, self.trial_ids());
        let blocks = self.scene().blocks_of(&self.brushes().parts_of(brush.id()))?;
        self.contents().require(blocks.iter().flat_map(|block| self.contents().brushes_in(*block)))?;
        let alone = self.brushes().without_peers(&brush, &blocks);
        let mut attempt = |brushes: Option<&Evaluator>| {
            let baked = self.baked(pace, &brush, &blocks, brushes)?;
            let bake = Bake { brush: &brush, blocks: &blocks, baked: &baked, pace };
            Ok::<_, WorldError>((
                self.keeping_seen(bake, removal.object_changes().clone(), ids.clone())?,
                baked,
            ))
        };
        // Networks that meet share their junctions. Each can join the other's baked pieces just as well, and
        // then neither has a gap or a stub when the other moves away.
        let (mut trial, baked) = match alone.map(|alone| attempt(Some(&alone))) {
            Some(Ok(alone)) if alone.0.pins == 0 => alone,
            Some(Err(error)) if !matches!(error, WorldError::Brush(_)) => return Err(error),
            Some(Ok(alone)) => match attempt(None) {
                Ok(joined) if joined.0.pins < alone.0.pins => joined,
                Ok(_) | Err(WorldError::Brush(_)) => alone,
                Err(error) => return Err(error),
            },
            _ => attempt(None)?,
        };
        trial.compared.extend(blocks);
        Ok(baked.putting().then(trial.finish(self, pace)?))
    }

    /// What a brush paints in `blocks` among the world's brushes, or among these others, less what pins erase.
    fn baked(
        &mut self,
        pace: Pace,
        brush: &Brush,
        blocks: &[Rect],
        others: Option<&Evaluator>,
    ) -> Result<Baked, WorldError> {
        let mut baked = Baked::default();
        self.in_groups(pace, blocks, &mut |world, group| {
            world.scene().require_columns(group)?;
            let (base, brushes) = (world.contents(), others.unwrap_or(world.brushes()));
            let parts = parallel::map(group, |&block| {
                let mut all = vec![brushes.whole_output_of(brush.id(), block, base)];
                all.extend(world.erased_from(brush, &[block])?);
                let mut cells = Cells::of_tiles(base, tiles_of(&all))?;
                cells.loose.change(base, all.into_iter().flat_map(|own| own.loose))?;
                Baked::new(world, &cells)
            });
            parts.into_iter().try_for_each(|part| part.map(|part| baked.extend(part)))
        })?;
        Ok(baked)
    }

    /// What is seen in the cells where pins erase a brush's tiles, and its loose instances that they erase.
    pub(crate) fn erased_from(&self, brush: &Brush, blocks: &[Rect]) -> Result<Vec<Output>, WorldError> {
        let is_pinned = |block: &Rect| self.brushes().parts(*block).any(|part| part.brush().is_none());
        let pinned: Vec<_> = blocks.iter().copied().filter(is_pinned).collect();
        self.scene().require_columns(&pinned)?;
        Ok(parallel::map(&pinned, |&block| self.brushes().erased_from(brush.id(), block, self.contents())))
    }
}
