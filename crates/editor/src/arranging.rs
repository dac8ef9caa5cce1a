//! The active layer, solo, and the commands on several things.

use crate::editor::Editor;
use crate::handles::Handles;
use crate::preview::{Preview, Tone};
use crate::selection::{self, Selection};
use crate::several::Thing;
use crate::solo::{self, Kept, Solo};
use crate::tools::{MapInk, Stamped, ToolKind, arrange};
use crate::workshop::Workshop;
use crate::{maps, padlocks, pins};
use anyhow::{Context, Result, ensure};
use glam::Vec2;
use tilecraft::brush::Form;
use tilecraft::morsels::{ObjectId, Snapshot};
use tilecraft::stream::{Budget, Viewer, Workers};

#[derive(Default)]
pub(crate) struct Arrangement {
    /// The layer that was last chosen, in the list or in the view. `None` is the base.
    pub(crate) active: Option<ObjectId>,
    pub(crate) solo: Option<Box<Solo>>,
    pub(crate) shows_pins: bool,
    /// Whether the list of pins is open, which shows them too.
    pub(crate) lists_pins: bool,
    wants_solo: bool,
    marked: pins::Marked,
    /// The objects as they were when the selection was last followed.
    objects: Snapshot,
    /// The revision, the selection and the layer of strokes that `active` has followed.
    followed: (u64, Selection, Option<ObjectId>),
}

impl Editor {
    /// The layers that solo leaves on, if it is on.
    pub(crate) fn soloed(&self) -> Option<Kept> {
        let own = &self.arrangement;
        own.solo.is_some().then_some([own.active, own.followed.2])
    }

    /// Keeps the active layer, the selection and the map that is painted in step with the world.
    pub(crate) fn follow_selection(&mut self) {
        let (world, own) = (self.document.world(), &mut self.arrangement);
        let strokes =
            self.kit.layer.as_ref().and_then(|name| world.brushes().brush(name)).map(|own| own.id());
        let now = (self.document.revision(), self.selection, strokes);
        let was = std::mem::replace(&mut own.followed, now);
        if was == now {
            return;
        }
        let before = std::mem::replace(&mut own.objects, world.objects().clone());
        if let Some(ink) = self.kit.map.take_if(|_| !before.ptr_eq(world.objects())) {
            let name = maps::name_now(world, &before, &ink.map);
            if name.is_none() {
                self.notices.note(format!(
                    "The map “{}” is gone, so tools draw tiles again.",
                    maps::short_name(&ink.map)
                ));
            }
            self.kit.map = name.map(|map| MapInk { map, ..ink });
        }
        let chosen = self.selection.brush().filter(|_| !matches!(self.selection, Selection::Cell { .. }));
        if was.1 != now.1 && chosen.is_some() {
            own.active = chosen;
        } else if was.2 != strokes {
            own.active = strokes;
        }
        own.active = own.active.filter(|id| world.objects().contains(*id));
        if self.selection == Selection::Several && was.0 != now.0 {
            let left =
                self.document.several.iter().filter(|own| world.objects().contains(own.id())).collect();
            self.selection = self.document.select(left);
        }
    }

    /// Selects a layer, or with `None` the base. The drawing tools draw on it if it is one of strokes.
    pub(crate) fn activate(&mut self, layer: Option<ObjectId>) {
        let brush = layer.and_then(|id| selection::brush(self.document.world(), id));
        self.kit.layer = brush.filter(|own| own.form() == Form::Strokes).map(|own| own.name().to_owned());
        self.selection = layer.map_or(Selection::Nothing, Selection::Brush);
        self.follow_selection();
        self.arrangement.active = layer;
    }

    pub(crate) fn toggle_solo(&mut self) {
        self.arrangement.wants_solo = self.arrangement.solo.is_none();
        self.set_tool(self.tool());
        self.restart();
    }

    pub(crate) fn renew_solo(&mut self, workers: &Workers) {
        let solo = self.arrangement.wants_solo.then(|| Solo::new(&mut self.document, workers)).transpose();
        self.arrangement.solo =
            self.notices.check(solo.context("solo cannot be shown")).flatten().map(Box::new);
        self.arrangement.wants_solo = self.arrangement.solo.is_some();
    }

    pub(crate) fn follow_solo(&mut self, budget: Budget) {
        let Some(kept) = self.soloed() else { return };
        let viewer = Viewer::cylinder(self.rig.camera.target, self.radius());
        let followed =
            self.arrangement.solo.as_mut().map(|own| own.follow(&mut self.document, kept, viewer, budget));
        match self.notices.check(followed.transpose().context("solo has ended")).flatten() {
            Some(true) => {}
            Some(false) => self.restart(),
            None => self.toggle_solo(),
        }
    }

    /// Drops the handles of what solo hides, and of the brushes inside placed prefabs, which move with those.
    pub(crate) fn keep_usable(&self, handles: &mut Handles) {
        let (world, kept) = (self.document.world(), self.soloed());
        let open = Workshop::of(world).and_then(|own| own.placement);
        handles.0.retain(|handle| {
            handle.grip.brush().is_none_or(|id| {
                world.objects().contains(id)
                    && open != Some(id)
                    && !kept.is_some_and(|kept| solo::hides(world, kept, id))
            })
        });
    }

    pub(crate) fn toggle_padlock(&mut self, layer: Option<ObjectId>) {
        self.notices.0.retain(|notice| !notice.text.ends_with(padlocks::ADVICE));
        self.attempt(|document| padlocks::toggle(document, layer));
    }

    /// Adds a thing to the selection, or takes it out.
    pub(crate) fn toggle_selected(&mut self, thing: Thing) {
        let things = self.selection.things(&self.document).toggled(self.document.world(), thing);
        self.selection = self.document.select(things);
    }

    pub(crate) fn select_all_in_view(&mut self) -> Result<()> {
        let (lens, cut) = (self.lens(), self.level.cut());
        self.handles();
        let (things, locked) =
            arrange::within(self.document.world(), self.known_handles(), lens, cut, [Vec2::ZERO, lens.size]);
        if locked > 0 {
            self.notices.note(arrange::left_out(locked));
        }
        ensure!(
            things.len() + locked > 0,
            "there are no layers or objects in view; for tiles, drag a box with Select"
        );
        self.set_tool(ToolKind::Move);
        self.selection = self.document.select(things);
        Ok(())
    }

    /// Takes up a copy of the selection, and leaves the clipboard as it is.
    pub(crate) fn duplicate(&mut self) -> Result<()> {
        let (copy, turn) = self.copy_selection()?;
        self.take_stamp(Stamped::Copy(copy));
        self.kit.turn = turn;
        Ok(())
    }

    pub(crate) fn open_prefab(&mut self, placement: ObjectId) -> Result<()> {
        self.set_tool(ToolKind::Move);
        Workshop::open(&mut self.document, placement)?;
        if self.soloed().is_some() {
            self.toggle_solo();
        }
        self.activate(None);
        Ok(())
    }

    /// Closes the open prefab, or else opens the selected one.
    pub(crate) fn toggle_prefab(&mut self) -> Result<()> {
        let Some(open) = Workshop::of(self.document.world()) else {
            return self
                .open_prefab(self.selection.brush().context("to edit a prefab, select a placed one")?);
        };
        self.set_tool(ToolKind::Move);
        open.close(&mut self.document)?;
        self.activate(open.placement);
        Ok(())
    }

    /// Marks several selected things, the pins, and the box of an open prefab.
    pub(crate) fn mark_arrangement(&mut self, preview: &mut Preview) {
        let (focus, cut, world) = (self.focus(), self.level.cut(), self.document.world());
        if self.arrangement.shows_pins || self.arrangement.lists_pins {
            self.arrangement.marked.show(world.objects(), focus, cut, preview);
        }
        if let Some(open) = Workshop::of(world) {
            preview.outline(Tone::Link, open.area);
        }
        let several = Some(&self.document.several).filter(|_| self.selection == Selection::Several);
        let Some(several) = several else { return };
        for handle in self.known_handles().0.iter().filter(|own| arrange::is_among(world, several, own.grip))
        {
            preview.mark(Tone::Selected, crate::marks::of_handle(handle));
        }
        let brushes =
            several.iter().map_while(|own| if let Thing::Brush(id) = own { Some(id) } else { None });
        for (area, _) in brushes.take(1000).filter_map(|id| selection::brush(world, id)?.placed()) {
            preview.outline(Tone::Selected, area);
        }
    }
}
