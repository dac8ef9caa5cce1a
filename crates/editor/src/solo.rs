//! Showing one layer alone. The picture comes from a copy of the world in which the others are switched off, and
//! which follows every edit. The document is never touched, so nothing of this is saved, exported or sent.

use crate::document::Document;
use crate::selection::style_of;
use anyhow::Result;
use tilecraft::brush::Style;
use tilecraft::morsels::{self, ObjectId, Snapshot};
use tilecraft::stream::{Budget, Event, Viewer, Workers};
use tilecraft::{CellBox, Change, Stream, StreamOptions, Transaction, Watcher, World};

/// The layers that stay on: the active one, and the one that is drawn on.
pub(crate) type Kept = [Option<ObjectId>; 2];

pub(crate) struct Solo {
    pub(crate) world: World,
    /// What the copy's objects were last made from, and what that came to.
    source: Option<(Snapshot, Kept)>,
    objects: Snapshot,
    watcher: Watcher,
    /// Keeps the document's own ground in memory, since the tools aim at that.
    stream: Stream,
    pub(crate) is_settled: bool,
}

/// Hills are ground to the other layers, so they stay.
pub(crate) fn hides(world: &World, kept: Kept, layer: ObjectId) -> bool {
    !kept.contains(&Some(layer)) && !matches!(style_of(world, layer), Some(Style::Hill(_)))
}

impl Solo {
    pub(crate) fn new(document: &mut Document, workers: &Workers) -> Result<Self> {
        let mut world = document.ask(World::fork_blocking)?;
        world.load_all_objects_blocking()?;
        world.preload_assets(workers.clone(), tilecraft_formats::asset_decoder());
        let real = document.world_mut();
        let stream = Stream::new(real, workers.clone(), StreamOptions::TILES);
        let (objects, watcher) = (real.objects().clone(), real.watch());
        Ok(Self { world, source: None, objects, watcher, stream, is_settled: false })
    }

    /// Catches up with the document. Returns whether it could, or must be made anew.
    pub(crate) fn follow(
        &mut self,
        document: &mut Document,
        kept: Kept,
        viewer: Viewer,
        budget: Budget,
    ) -> Result<bool> {
        let (is_live, real, viewers) = (document.replica().is_some(), document.world_mut(), [viewer]);
        real.update_assets(budget);
        let events = Vec::from_iter(self.stream.update(real, &viewers, budget));
        self.is_settled = self.stream.is_settled(real, &viewers);
        for change in real.changes(&mut self.watcher) {
            match change {
                Change::Cells(map, area) => {
                    self.copy_cells(real, real.contents().map_index(map).name(), area)?
                }
                Change::Everything => return Ok(false),
                _ => {}
            }
        }
        // The copy of a live world has no server to load from.
        for event in events.iter().filter(|_| is_live) {
            if let Event::Entered { key, .. } = event
                && let Some(area) = real.chunk_size().chunk_box(*key)
            {
                real.map_names().iter().try_for_each(|map| self.copy_cells(real, map, area))?;
            }
        }
        if !self.source.as_ref().is_some_and(|own| own.0.ptr_eq(real.objects()) && own.1 == kept) {
            self.copy_objects(real, kept)?;
        }
        Ok(true)
    }

    /// Cells that the document has not loaded are left for when it has.
    fn copy_cells(&mut self, real: &World, map: &str, area: CellBox) -> Result<()> {
        if let Some(Ok(cells)) = (!crate::maps::is_own(map)).then(|| real.read_raw(map, area))
            && self.world.read_raw(map, area).ok().as_ref() != Some(&cells)
        {
            let writing = Transaction::new().fill_raw(map, area, None).write_raw(map, cells);
            self.world.apply_blocking(&writing.exact(None))?;
        }
        Ok(())
    }

    fn copy_objects(&mut self, real: &World, kept: Kept) -> Result<()> {
        let hidden = real.brushes().brushes().into_iter().filter(|own| own.is_enabled());
        let hidden = hidden
            .filter(|own| hides(real, kept, own.id()))
            .filter_map(|own| real.objects().object(own.id()));
        let off = morsels::Transaction::from_iter(hidden.map(|own| {
            let old = own.data().value("enabled").cloned();
            morsels::Change::replacing(own.id(), "enabled".into(), old, Some(false.into()))
        }));
        let objects = real.objects().applied(&off)?;
        self.world.apply_blocking(&Transaction::from(objects.changes_since(&self.objects)).exact(None))?;
        (self.objects, self.source) = (objects, Some((real.objects().clone(), kept)));
        Ok(())
    }
}
