//! The editor without its window: a document, a view of it, and a tool. Tests drive this directly.

use crate::aim::{Aim, Level, Pointer};
use crate::arranging::Arrangement;
use crate::document::{Document, TilesetNews};
use crate::gauges::Gauge;
use crate::handles::Handles;
use crate::lock::{Lock, LockKeys};
use crate::notices::{Notices, Severity};
use crate::play::Play;
use crate::preview::{Preview, Tone};
use crate::rig::Rig;
use crate::routes::Routes;
use crate::selection::{Selection, Tweak};
use crate::shown::Shown;
use crate::space::{Lens, cell_at, cell_size};
use crate::styles::Drafts;
use crate::tools::{Bench, Kit, Lift, StepBack, Tool, ToolKind};
use anyhow::Result;
use glam::{DVec3, Vec2};
use std::sync::Arc;
use std::time::Duration;
use tilecraft::brush::{Column, Rect};
use tilecraft::live::Event;
use tilecraft::stream::asset::AssetEvent;
use tilecraft::stream::{Budget, Viewer, Workers};
use tilecraft::{CellPos, Clipboard, World};
use tilecraft_studio::Studio;

/// In cells: where each coarser level of detail begins.
const DETAIL: [f64; 3] = [192.0, 384.0, 768.0];

pub(crate) const TOO_FAR: &str = "That is only a sketch of far land. Zoom in on it to work there.";

pub(crate) struct Editor {
    pub(crate) document: Document,
    pub(crate) shown: Shown,
    pub(crate) rig: Rig,
    pub(crate) level: Level,
    pub(crate) kit: Kit,
    pub(crate) drafts: Drafts,
    pub(crate) selection: Selection,
    pub(crate) arrangement: Arrangement,
    pub(crate) notices: Notices,
    pub(crate) play: Option<Play>,
    /// What the program was built with.
    pub(crate) studio: Studio,
    /// The last copy, and the turn that a paste of it begins with. It outlives the document.
    pub(crate) copied: Option<(Arc<Clipboard>, tilecraft::Orientation)>,
    /// Of the view, in points.
    pub(crate) size: Vec2,
    /// How far around the camera's target the world is shown, in cells, unless the camera is far out.
    pub(crate) sight: f64,
    /// How far far chunks show, in cells.
    pub(crate) horizon: f64,
    /// Rises when the stream starts again, so that all that was drawn is void.
    pub(crate) epoch: u64,
    /// Rises when kinds may look different.
    pub(crate) art: u64,
    /// Whether some chunk could not be shown.
    pub(crate) has_failures: bool,
    /// Whether a live server has turned this editor away, so that it needs another URL or token.
    pub(crate) is_cut_off: bool,
    tool_kind: ToolKind,
    tool: Box<dyn Tool>,
    next_tool: Option<ToolKind>,
    is_pressed: bool,
    lock_keys: LockKeys,
    routes: Routes,
    handles: Handles,
    handles_are_of: Option<(u64, u64, Rect, Level, Option<crate::solo::Kept>)>,
    workers: Workers,
}

impl Editor {
    pub(crate) fn new(mut document: Document, workers: Workers) -> Self {
        Self {
            shown: Shown::new(document.world_mut(), workers.clone()),
            document,
            rig: Rig::default(),
            level: Level::default(),
            kit: Kit::default(),
            drafts: Drafts::default(),
            selection: Selection::Nothing,
            arrangement: Arrangement::default(),
            notices: Notices::default(),
            play: None,
            studio: Studio::new(),
            copied: None,
            size: Vec2::new(960.0, 720.0),
            sight: 320.0,
            horizon: 2048.0,
            epoch: 0,
            art: 0,
            has_failures: false,
            tool_kind: ToolKind::Move,
            tool: ToolKind::Move.start(),
            next_tool: None,
            is_pressed: false,
            lock_keys: LockKeys::default(),
            routes: Routes::default(),
            handles: Handles::default(),
            handles_are_of: None,
            workers,
            is_cut_off: false,
        }
    }

    pub(crate) fn open(&mut self, document: Document) {
        (self.document, self.play, self.selection, self.kit.layer) =
            (document, None, Selection::Nothing, None);
        (self.level, self.is_pressed, self.is_cut_off) = (Level::default(), false, false);
        self.notices.0.clear();
        self.arrangement = Arrangement::default();
        self.drafts = Drafts::default();
        self.kit.route = Default::default();
        self.set_tool(ToolKind::Move);
        self.restart();
    }

    /// Streams everything again, as after the world or its tileset has been replaced.
    pub(crate) fn restart(&mut self) {
        self.renew_solo(&self.workers.clone());
        self.notices.check(self.studio.equip(self.document.world_mut()).map_err(Into::into));
        let copy = self.play.as_mut().and_then(|play| play.copy.as_deref_mut());
        let copy = copy.or(self.arrangement.solo.as_mut().map(|solo| &mut solo.world));
        self.shown = Shown::new(copy.unwrap_or(self.document.world_mut()), self.workers.clone());
        self.kit.fit(self.document.world());
        (self.document.loose, self.routes) = (None, Routes::default());
        (self.tool, self.handles_are_of, self.has_failures) = (self.tool_kind.start(), None, false);
        (self.epoch, self.art) = (self.epoch + 1, self.art + 1);
    }

    /// Catches up with an edit of the tileset. What is in view stays until its new tiles have come, if it can.
    fn follow_tileset(&mut self) {
        let Some(news) = self.document.tileset_news.take() else { return };
        let world = self.document.world_mut();
        if world.asset_progress().total == 0 {
            world.preload_assets(self.workers.clone(), tilecraft_formats::asset_decoder());
        }
        if news == TilesetNews::OtherKinds || self.arrangement.solo.is_some() {
            return self.restart();
        }
        self.kit.fit(self.document.world());
        self.shown.forget_shapes();
        self.art += 1;
    }

    /// The world that is drawn.
    pub(crate) fn world(&self) -> &World {
        let copy = self.play.as_ref().and_then(|play| play.copy.as_deref());
        copy.or(self.arrangement.solo.as_ref().map(|solo| &solo.world)).unwrap_or(self.document.world())
    }

    /// Whether closing would lose work. A door that the walker has opened is none.
    pub(crate) fn is_unsaved(&self) -> bool {
        self.document.is_unsaved()
            && self.play.as_ref().is_none_or(|play| play.was_unsaved || play.copy.is_some())
    }

    pub(crate) fn lens(&self) -> Lens {
        let camera = self
            .play
            .as_ref()
            .map_or(self.rig.seen(cell_size(self.world())), |play| play.camera(self.world()));
        Lens { camera, size: self.size, cell: cell_size(self.world()) }
    }

    /// The cell that the camera turns about.
    pub(crate) fn focus(&self) -> CellPos {
        let lens = self.lens();
        cell_at(DVec3::from(lens.camera.target) / lens.cell)
    }

    /// How far around the camera's target chunks are shown, in the world's units.
    pub(crate) fn radius(&self) -> f64 {
        let cell = self.lens().cell;
        // Where far chunks show, they fill a view from far out at a fraction of the cost.
        let has_far = self.has_horizon() && (self.play.is_some() || !self.level.cuts);
        self.sight.max(self.reach().min(if has_far { 384.0 } else { 1536.0 })) * cell.x.max(cell.z)
    }

    /// In cells: how far around its target the camera sees the ground, from where it is.
    fn reach(&self) -> f64 {
        let Lens { camera, cell, .. } = self.lens();
        (2.0 * camera.distance / cell.x.max(cell.z) / 128.0).ceil() * 128.0
    }

    fn has_horizon(&self) -> bool {
        self.horizon > self.sight && self.world().store().can_survey()
    }

    /// How far around the camera's target far chunks are shown, if any are.
    pub(crate) fn far_radius(&self) -> Option<f64> {
        let cell = self.lens().cell;
        let far = self.horizon.max(self.reach()) * cell.x.max(cell.z);
        (far > self.radius() && self.has_horizon()).then_some(far)
    }

    /// Hears from the server. Call it before anything else in a frame.
    pub(crate) fn poll(&mut self) {
        // A server that has turned this client away says so at every poll.
        let events = if self.is_cut_off { Ok(Vec::new()) } else { self.document.poll() };
        self.is_cut_off |= events.is_err();
        for event in self.notices.check(events).into_iter().flatten() {
            match event {
                Event::Refused { reason, .. } => {
                    self.notices.add(Severity::Warning, format!("the server took an edit back: {reason}"));
                }
                Event::Overtaken { label } => {
                    self.notices
                        .note(format!("Someone else has changed what “{label}” did, and their work stays."));
                }
                _ => {}
            }
        }
    }

    /// Lets time pass, and streams.
    pub(crate) fn update(&mut self, time: Duration, budget: Budget) {
        self.follow_tileset();
        if let Some(play) = &mut self.play {
            self.notices.check(play.update(self.document.world_mut(), time, self.kit.walks_freely));
        } else {
            if self.tool.is_busy() {
                let result = self.with_tool(|tool, bench| tool.update(bench));
                self.notices.check(result);
            }
            self.routes.update(
                &mut self.document,
                self.kit.route,
                self.level.cut(),
                [self.art, self.shown.revision],
            );
        }
        self.follow_selection();
        self.follow_solo(budget);
        let lens = self.lens();
        let (target, radius) = (lens.camera.target, self.radius());
        let viewer = self
            .far_radius()
            .map_or(Viewer::cylinder(target, radius), |far| Viewer::horizon(target, radius, far));
        let viewer = viewer.with_levels(DETAIL.map(|cells| cells * lens.cell.x.max(lens.cell.z)));
        let copy = self.play.as_mut().and_then(|play| play.copy.as_deref_mut());
        let copy = copy.or(self.arrangement.solo.as_mut().map(|solo| &mut solo.world));
        let world = copy.unwrap_or(self.document.world_mut());
        for event in world.update_assets(budget) {
            self.art += 1;
            self.shown.forget_shapes();
            if let AssetEvent::Failed(error) = event {
                self.notices.add(Severity::Error, error.to_string());
            }
        }
        if let Some(error) = self.shown.update(world, viewer, budget).filter(|_| !self.has_failures) {
            self.has_failures = true;
            self.notices.add(Severity::Error, format!("a part of the world cannot be shown: {error}"));
        }
        self.selection = self.selection.surviving(self.document.world());
        self.kit.follow_layer(self.document.world());
        self.document.remarks.drain(..).for_each(|text| self.notices.note(text));
    }

    /// Whether there is more to do without any input.
    pub(crate) fn is_busy(&self) -> bool {
        let is_working = match &self.play {
            Some(play) => play.is_busy() || play.roam.is_some() != self.kit.walks_freely,
            None => self.tool.is_busy() || self.routes.is_busy(self.kit.route),
        };
        self.arrangement.solo.as_ref().is_some_and(|solo| !solo.is_settled)
            || !self.shown.is_settled
            || self.is_pressed
            || is_working
            || !self.world().asset_progress().is_done()
    }

    pub(crate) fn tool(&self) -> ToolKind {
        self.tool_kind
    }

    pub(crate) fn is_pressed(&self) -> bool {
        self.is_pressed
    }

    /// Takes up a tool, or starts the same one afresh. A drag under way is taken back.
    pub(crate) fn set_tool(&mut self, kind: ToolKind) {
        if std::mem::take(&mut self.is_pressed) {
            let result = self.document.rewind().and(self.document.end_gesture());
            self.notices.check(result);
        }
        if kind != self.tool_kind {
            self.kit.turn = tilecraft::Orientation::IDENTITY;
        }
        (self.tool_kind, self.tool, self.next_tool) = (kind, kind.start(), None);
    }

    /// Keeps the drag under way to an axis, or frees it again. Says whether there is such a drag.
    pub(crate) fn toggle_lock(&mut self, axis: Lock) -> bool {
        self.lock_keys.toggle(axis);
        self.is_pressed && LockKeys::suit(self.tool_kind)
    }

    /// The knobs that show.
    pub(crate) fn gauges(&self) -> Vec<Gauge> {
        // A tool that draws has the knobs of what it has drawn. Others would be in its way.
        let is_on_path = matches!(self.selection, Selection::Node { .. } | Selection::Edge { .. });
        let has_knobs = self.tool_kind == ToolKind::Move
            || self.tool_kind == if is_on_path { ToolKind::Path } else { ToolKind::Area };
        if has_knobs && !self.is_pressed && !self.tool.is_under_way() {
            Gauge::all(self.document.world(), self.selection)
        } else {
            Vec::new()
        }
    }

    pub(crate) fn handles(&mut self) -> &Handles {
        let lens = self.lens();
        let reach = (3.0 * lens.camera.distance / lens.cell.x / 64.0).ceil().clamp(1.0, 8.0) as u32 * 64;
        let range = Rect::single(Column::new(self.focus().x & !15, self.focus().z & !15)).grown(reach);
        let key = Some((self.document.revision(), self.shown.revision, range, self.level, self.soloed()));
        if self.handles_are_of != key {
            let mut handles = Handles::new(self.document.world(), range, self.level);
            self.keep_usable(&mut handles);
            (self.handles, self.handles_are_of) = (handles, key);
        }
        &self.handles
    }

    /// The handles as they were last asked for.
    pub(crate) fn known_handles(&self) -> &Handles {
        &self.handles
    }

    pub(crate) fn aim(&mut self, pointer: Pointer) -> Aim {
        let lens = self.lens();
        let ray = lens.ray(pointer.pixel);
        Aim {
            pointer,
            lens,
            ray,
            hits: self.shown.pick(self.document.world(), ray, self.level.cut()),
            level: self.level,
            lock: if self.is_pressed { self.lock_keys } else { LockKeys::default() }
                .lock(self.tool_kind, pointer.shift),
        }
    }

    /// What is in the middle of the view.
    pub(crate) fn aim_ahead(&mut self) -> Aim {
        // The very middle often lies on the border between two cells, where a ray meets neither.
        self.aim(Pointer { pixel: self.size / 2.0 + 0.01, ..Pointer::default() })
    }

    fn with_tool<T>(&mut self, work: impl FnOnce(&mut dyn Tool, &mut Bench<'_>) -> T) -> T {
        self.handles();
        let Self { document, shown, handles, kit, selection, level, next_tool, tool, .. } = self;
        work(&mut **tool, &mut Bench { document, shown, handles, kit, selection, level, next_tool })
    }

    pub(crate) fn press(&mut self, aim: &Aim) {
        if aim.far().is_some() && self.tool_kind != ToolKind::Move {
            return self.notices.note(TOO_FAR);
        }
        self.attempt(Document::end_gesture);
        if let Some(gauge) = self.gauges().into_iter().find(|gauge| gauge.is_under(aim, &self.handles)) {
            (self.tool, self.next_tool) = (Box::new(Lift::new(gauge, aim)), Some(self.tool_kind));
        }
        (self.is_pressed, self.lock_keys) = (true, LockKeys::at_press(self.tool_kind, aim.pointer.shift));
        self.document.begin_gesture();
        let result = self.with_tool(|tool, bench| tool.press(bench, aim));
        self.notices.check(result);
    }

    pub(crate) fn drag(&mut self, aim: &Aim) {
        if self.is_pressed {
            self.lock_keys.follow_shift(aim.pointer.shift);
            let result = self.with_tool(|tool, bench| tool.drag(bench, aim));
            self.notices.check(result);
        }
    }

    pub(crate) fn release(&mut self, aim: &Aim) {
        self.drag(aim);
        if std::mem::take(&mut self.is_pressed) {
            let result = self.with_tool(|tool, bench| tool.release(bench, aim));
            self.notices.check(result.and(self.document.end_gesture()));
            self.next_tool.take().into_iter().for_each(|kind| self.set_tool(kind));
        }
    }

    /// Ends a path or a polygon that is being clicked out.
    pub(crate) fn finish(&mut self) {
        self.with_tool(|tool, bench| tool.finish(bench));
    }

    /// Ends a drag that has had no release, and keeps what it has done.
    pub(crate) fn let_go(&mut self) {
        (self.is_pressed, self.tool, self.next_tool) = (false, self.tool_kind.start(), None);
        self.attempt(Document::end_gesture);
    }

    /// Backs out by one step: of Play, a drag, a path, the selection, or the tool.
    pub(crate) fn escape(&mut self) {
        if self.play.is_some() {
            self.toggle_play();
        } else if self.is_pressed || self.tool.is_under_way() {
            self.set_tool(self.tool_kind);
        } else if self.selection != Selection::Nothing && self.tool_kind != ToolKind::Stamp {
            self.selection = Selection::Nothing;
        } else {
            self.set_tool(ToolKind::Move);
        }
    }

    pub(crate) fn preview(&mut self, aim: Option<&Aim>) -> Preview {
        let mut preview = Preview::default();
        if self.play.is_none() {
            self.handles();
            crate::marks::of_handles(
                &self.document,
                &self.handles,
                self.selection,
                self.tool_kind,
                &mut preview,
            );
            self.mark_arrangement(&mut preview);
            crate::marks::of_selection(&self.document, &mut self.shown, self.selection, &mut preview);
            self.kit.route.aimed = None;
            self.routes.show(self.document.world(), &mut preview);
            let gauges = self.gauges();
            let hovered =
                gauges.iter().position(|gauge| aim.is_some_and(|aim| gauge.is_under(aim, &self.handles)));
            for (index, gauge) in gauges.iter().enumerate() {
                gauge.show(if hovered == Some(index) { Tone::Hovered } else { Tone::Selected }, &mut preview);
            }
            if let Some(index) = hovered {
                (preview.can_grab, preview.hint) = (true, Some(gauges[index].hint()));
            } else if let Some(aim) = aim {
                self.with_tool(|tool, bench| tool.preview(bench, aim, &mut preview));
            }
        }
        preview
    }

    /// Runs an edit that comes from a menu or a panel, and shows its error.
    pub(crate) fn attempt<T>(&mut self, edit: impl FnOnce(&mut Document) -> Result<T>) -> Option<T> {
        let result = edit(&mut self.document);
        self.follow_tileset();
        self.notices.check(result)
    }

    pub(crate) fn can_step_back(&self) -> bool {
        self.tool.is_under_way() || self.latest_draft().is_some() || !self.document.undo_labels().is_empty()
    }

    /// Undoes this many steps, or redoes them if it is negative.
    pub(crate) fn step_back(&mut self, steps: isize) {
        if steps == 1 && self.take_back_draft() {
            return;
        }
        let last = self.document.undo_labels().len();
        match (steps == 1 && !self.is_pressed).then(|| self.tool.step_back(last)).flatten() {
            Some(StepBack::Alone) => return,
            Some(StepBack::WithUndo) => {}
            None => self.set_tool(self.tool_kind),
        }
        // Its box would now hold only what it had been put among.
        if let Selection::Box(area) = self.selection
            && self.document.loose_in(area).is_some()
        {
            self.selection = Selection::Nothing;
        }
        self.document.loose = None;
        let step = if steps > 0 { Document::undo } else { Document::redo };
        self.attempt(|document| (0..steps.abs()).try_for_each(|_| step(document)));
    }

    /// Turns, flips or restyles what is about to be put down, or else the selection.
    pub(crate) fn tweak(&mut self, tweak: Tweak) {
        let world = self.document.world();
        if matches!(self.tool_kind, ToolKind::Stamp | ToolKind::Object) {
            self.kit.turn = self.kit.turn.then(tweak.orientation());
        } else if let Some(tile) = self.kit.tile(world).ok().filter(|_| self.tool_kind.uses_ink()) {
            let tile = tweak.on_tile(world, world.kinds()[tile.kind()].slot, tile);
            (self.kit.orientation, self.kit.appearance) = (tile.orientation(), tile.appearance());
        } else {
            self.notices.check(self.selection.tweak(&mut self.document, tweak));
        }
    }

    pub(crate) fn toggle_play(&mut self) {
        if self.soloed().is_some() {
            self.toggle_solo();
        }
        self.set_tool(self.tool_kind);
        let is_live = self.document.replica().is_some();
        if let Some(play) = self.play.take() {
            self.notices.check(play.stop(self.document.world_mut()));
        } else {
            let aim = self.aim_ahead();
            let cell = aim.hits.surface.map(|hit| match hit.slot {
                tilecraft::Slot::Floor => hit.cell,
                _ => crate::space::shifted(hit.cell, [0, 1, 0]),
            });
            let (yaw, workers) = (self.rig.camera.yaw, self.workers.clone());
            self.play = self.attempt(|document| {
                let mut copy = is_live.then(|| document.ask(World::fork_blocking)).transpose()?;
                copy.iter_mut().for_each(|copy| {
                    copy.preload_assets(workers.clone(), tilecraft_formats::asset_decoder())
                });
                Play::new(document.world(), copy, cell, yaw)
            });
        }
        if is_live {
            self.restart();
        }
    }
}
