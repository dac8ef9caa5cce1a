//! Which brushes and pins are seen in a box.

use super::schedule::Schedule;
use crate::paint::Watch;
use crate::prefab::{Seen, lies_in};
use crate::scene::Item;
use crate::{Base, Brush, Column, Evaluator, Form, Group, MAX_COORDINATE, Part, Rect, schema};
use std::collections::BTreeSet;
use tilecraft_grid::CellBox;
use tilecraft_morsels::ObjectId;

/// What the ground has told so far of the objects in a box, for [`Evaluator::group`].
#[derive(Debug, Default)]
pub struct Sighting {
    seen: Seen,
    /// The brushes that have a tile anywhere.
    shown: BTreeSet<ObjectId>,
    /// Those that are set on ground above or below the box.
    grounded_elsewhere: BTreeSet<ObjectId>,
}

impl Evaluator {
    /// The parts whose tiles decide what a [`group`](Self::group) of `area` takes.
    pub fn parts_to_lift(&self, area: CellBox) -> Vec<Part<'_>> {
        let may_follow = |part: &Part<'_>| match part.found.item {
            Item::Mark(id) => self.scene.aims.get(&id).is_some_and(|aim| {
                aim.storey.is_some()
                    || aim.is_grounded
                    || aim.brushes.is_empty() && self.scene.marks[&id].tile.is_none()
            }),
            _ => false,
        };
        let mut parts: Vec<_> = self.parts(Rect::from(area).grown(1)).filter(may_follow).collect();
        for brush in self.following_in(area) {
            parts.extend(self.parts_of(brush.id));
            parts.extend(self.samples(brush).into_iter().map(|column| Part::of_column(&self.scene, column)));
        }
        parts
    }

    /// Notes what `blocks` show of the objects in `area`. Load their stacks, and what they [need](Self::needs).
    pub fn sight(&self, area: CellBox, blocks: &[Rect], base: &dyn Base, sighting: &mut Sighting) {
        let (heights, following) = (area.min().y..=area.max().y, self.following_in(area));
        let candidates: BTreeSet<_> = following.iter().map(|brush| brush.id).collect();
        let Sighting { seen, shown, grounded_elsewhere } = sighting;
        for &block in blocks {
            let (schedule, mut canvas) =
                (Schedule::new(&self.scene, block), self.canvas(base, Watch::Nothing));
            schedule.run_stages(&mut canvas);
            let acts = schedule.acts(&mut canvas).into_iter();
            seen.pins.extend(
                acts.map(|act| (act.pin, (act.cell, act.took.map(|brush| self.scene.host_of(brush))))),
            );
            let mut columns = canvas.written(block);
            canvas
                .visit_loose(block, |cell, entry| columns.extend(entry.brush().map(|_| Column::from(cell))));
            for column in columns {
                let deeds = canvas.deeds(column);
                let loose = canvas.loose_entries(column);
                let pieces = || {
                    deeds
                        .0
                        .iter()
                        .filter(|deed| deed.is_piece)
                        .filter_map(|deed| Some((deed.brush?.id, deed.y)))
                        .chain(loose.iter().filter_map(|entry| Some((entry.brush()?.id, entry.y))))
                };
                for (brush, _) in pieces().filter(|(brush, _)| candidates.contains(brush)) {
                    shown.insert(brush);
                    if !pieces().any(|(own, y)| own == brush && heights.contains(&y)) {
                        seen.elsewhere.insert(brush);
                    }
                }
            }
        }
        let mut canvas = self.canvas(base, Watch::Nothing);
        for brush in following.iter().filter(|brush| !shown.contains(&brush.id)) {
            let samples = self
                .samples(brush)
                .into_iter()
                .filter(|column| blocks.iter().any(|block| block.contains(*column)));
            let mut levels = samples.filter_map(|column| canvas.base_surface(column).level());
            grounded_elsewhere
                .extend(levels.any(|level| !heights.contains(&(level + 1))).then_some(brush.id));
        }
    }

    /// Lifts out the objects that are seen in `area`. A path or an area that follows the ground is inside if
    /// it has a tile at the box's heights in each column where it has any. If it shows nothing, the ground
    /// under it decides.
    ///
    /// `sighting` must have [covered](Self::sight) the [`parts_to_lift`](Self::parts_to_lift). `placed` are the objects with a
    /// position of their own that may be in the box.
    pub fn group(&self, area: CellBox, sighting: Sighting, placed: &[ObjectId]) -> Group {
        let Sighting { mut seen, shown, grounded_elsewhere } = sighting;
        seen.elsewhere.extend(grounded_elsewhere.difference(&shown));
        let unseen = self.following_in(area).into_iter().filter(|brush| !shown.contains(&brush.id));
        // A bare mask goes where the brushes go that it shapes.
        let stored = &self.scene.placements.stored;
        for mask in unseen {
            let users = stored.referrers(mask.id).filter(|link| *link.property == schema::MASK.name());
            let mut users = users.filter_map(|link| stored.object(link.from));
            if users
                .any(|user| !seen.elsewhere.contains(&user.id()) && lies_in(stored, user, area) == Some(true))
            {
                seen.elsewhere.remove(&mask.id);
            }
        }
        Group::seen_in(stored, self.objects_near(area).chain(placed.iter().copied()), area, &seen)
    }

    /// The brushes, strokes and pins in and beside the columns of `area`, and what is too faulty to have a place.
    fn objects_near(&self, area: CellBox) -> impl Iterator<Item = ObjectId> {
        let near = self.scene.index.find(Rect::from(area).grown(1)).filter_map(|entry| match entry.item {
            Item::Mark(id) => Some(id),
            _ => entry.brush,
        });
        near.chain(self.scene.problems.keys().copied())
    }

    /// The stored brushes within the columns of `area` of which only the ground can say whether they are in it.
    fn following_in(&self, area: CellBox) -> Vec<&Brush> {
        if area.min().y <= -MAX_COORDINATE && MAX_COORDINATE <= area.max().y {
            return Vec::new();
        }
        let stored = &self.scene.placements.stored;
        let is_inside =
            |brush: &&Brush| stored.object(brush.id).and_then(|own| lies_in(stored, own, area)) == Some(true);
        let near = BTreeSet::from_iter(self.objects_near(area).map(|id| stored.root_of(id)));
        let near = near.into_iter().filter_map(|id| self.scene.brushes.get(&id));
        let styled = near.filter(|brush| matches!(brush.form, Form::Network | Form::Area));
        styled.filter(is_inside).filter(|brush| !self.samples(brush).is_empty()).collect()
    }

    /// Columns in which a brush is set on the ground.
    fn samples(&self, brush: &Brush) -> Vec<Column> {
        let objects = &self.scene.snapshot;
        let nodes =
            objects.object(brush.id).into_iter().flat_map(|network| network.get(schema::NODES).iter());
        let free =
            nodes.filter_map(|node| schema::point(objects, node).ok()).filter(|at| at.height.is_none());
        let has_height = brush.height.is_some() && !brush.needs_ground();
        let rim = brush.shape().filter(|_| !has_height).into_iter().flat_map(|shape| shape.probes());
        free.map(|at| at.column).chain(rim).collect()
    }
}
