//! The questions that a host asks in order to bake a brush into the base and keep all that is seen.

use super::schedule::Schedule;
use crate::paint::{self, Watch};
use crate::rules::CustomRules;
use crate::scene::Item;
use crate::{Base, Brush, CellChange, Effect, Evaluator, Fault, Form, Rect};
use tilecraft_grid::{CellPos, Loose};
use tilecraft_morsels::ObjectId;

/// All that a brush does in some columns, or all that pins take back of that. Each list is in the order of doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// What is written in slots.
    pub tiles: Vec<CellChange>,
    /// Each loose instance with its cell, and whether it is added rather than taken away.
    pub loose: Vec<(CellPos, Loose, bool)>,
}

impl Evaluator {
    /// [`output_of`](Self::output_of) with the loose instances.
    pub fn whole_output_of(&self, brush: ObjectId, columns: Rect, base: &dyn Base) -> Output {
        let (mut canvas, mut output) = (self.canvas(base, Watch::Brush(brush)), Output::default());
        Schedule::new(&self.scene, columns).run(&mut canvas);
        for (cell, reason) in canvas.log.into_iter().filter(|(cell, _)| columns.contains((*cell).into())) {
            match reason.effect {
                Effect::Wrote { slot, tile, .. } => output.tiles.push(CellChange { cell, slot, tile }),
                Effect::Added { loose, .. } => output.loose.push((cell, loose, true)),
                Effect::Removed { loose, .. } => output.loose.push((cell, loose, false)),
                _ => {}
            }
        }
        output
    }

    /// The first fault in a brush's stored objects, such as an unknown style or kind. Baking such a brush would
    /// store fallback tiles, or nothing, in place of what was meant.
    pub fn fault_of(&self, brush: ObjectId) -> Option<&Fault> {
        let parts = self.scene.snapshot.links(brush).filter(|link| link.owns).map(|link| link.to);
        [brush].into_iter().chain(parts).find_map(|id| Some(&self.scene.problems.get(&id)?.fault))
    }

    /// A brush whose [type the program lacks](Fault::NoBrushType), and that may be near enough to this one
    /// for either to change what the other paints.
    pub fn lacking_near(&self, brush: &Brush) -> Option<&Brush> {
        let (rules, range) = (&self.scene.rules, brush.reach() + CustomRules::MOST_RANGE);
        rules.area_styles().find_map(|style| rules.lacking_type(style))?;
        let near =
            self.parts_of(brush.id).into_iter().flat_map(|own| self.scene.find(own.bounds().grown(range)));
        let lacking =
            near.filter_map(|found| found.brush).filter(|other| rules.lacking_type(&other.style).is_some());
        lacking.min_by(|a, b| a.order(b))
    }

    /// The cells of `columns` in which pins erase a brush's tiles, each with the tile that it shows instead, and the
    /// brush's loose instances that they erase.
    /// Load what `columns` [needs](Self::needs).
    pub fn erased_from(&self, brush: ObjectId, columns: Rect, base: &dyn Base) -> Output {
        let (schedule, mut canvas) = (Schedule::new(&self.scene, columns), self.canvas(base, Watch::Nothing));
        schedule.run_stages(&mut canvas);
        let mut acts = schedule.acts(&mut canvas);
        acts.retain(|act| {
            act.took.is_some_and(|took| took.id == brush) && self.scene.marks[&act.pin].tile.is_none()
        });
        let in_slots = acts.iter().filter(|act| act.loose.is_none());
        Output {
            tiles: in_slots
                .map(|act| CellChange { cell: act.cell, slot: act.slot, tile: act.tile })
                .collect(),
            loose: acts.iter().filter_map(|act| Some((act.cell, act.loose?, false))).collect(),
        }
    }

    /// Whether no other brush and no pin is near enough to read or write in `columns`. If so, baking the brush
    /// there changes nothing else.
    pub fn is_alone(&self, brush: ObjectId, columns: Rect) -> bool {
        let is_idle = |id| id == brush || !self.scene.brushes[&id].paints();
        self.scene.index.find(columns.grown(self.scene.range)).all(|entry| entry.brush.is_some_and(is_idle))
    }

    /// A copy in which the other networks of this one's style and rank are switched off, if they may write in
    /// `blocks`; `None` if there are none. Such networks are graded as one, so the copy shows what `network` paints
    /// by itself. It costs O(brush parts).
    pub fn without_peers(&self, network: &Brush, blocks: &[Rect]) -> Option<Self> {
        let is_peer = |other: &&Brush| {
            other.id != network.id
                && [network.form, other.form] == [Form::Network; 2]
                && (other.rank, &other.style) == (network.rank, &network.style)
        };
        let mut peers = blocks
            .iter()
            .flat_map(|block| self.parts(*block))
            .filter_map(|part| part.brush())
            .filter(is_peer)
            .peekable();
        let mut alone = peers.peek().map(|_| self.clone())?;
        for peer in peers {
            alone.scene.brushes.entry(peer.id).and_modify(|peer| peer.enabled = false);
        }
        Some(alone)
    }

    /// A rectangle around the columns that may look different once cells or brushes in `columns` have changed,
    /// if every level area keeps its height. [`levelled_by`](Self::levelled_by) names those that may not.
    pub fn spread_of(&self, columns: Rect) -> Rect {
        self.scene.spread_of(columns)
    }

    /// The level areas that take their height from one of `columns`, once for each such column, which comes
    /// with it.
    pub fn levelled_by(&self, columns: Rect) -> impl Iterator<Item = (&Brush, Rect)> {
        let probes = self.scene.index.find(columns).filter(|entry| entry.item == Item::Probe);
        probes
            .filter_map(|entry| Some((&self.scene.brushes[&entry.brush?], entry.rect)))
            .filter(|(brush, _)| brush.paints())
    }

    /// The Y of an area's surface or floor, if it has one height. Load what any of its columns needs.
    pub fn level_of(&self, area: &Brush, base: &dyn Base) -> Option<i32> {
        paint::level(&mut self.canvas(base, Watch::Nothing), area)
    }
}
