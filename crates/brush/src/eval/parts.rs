//! Where brushes may write, found at the cost of what they cover and not of their bounds.

use crate::scene::{Entry, Found, Item, Scene};
use crate::space::Share;
use crate::{Brush, Column, Evaluator, Rect};
use tilecraft_grid::{ChunkSize, StackKey};
use tilecraft_morsels::ObjectId;

/// Something that writes: an area, a placement, a stretch of an edge, a stroke or a pin.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    scene: &'a Scene,
    pub(super) found: Found<'a>,
}

impl<'a> Part<'a> {
    pub(super) fn of_column(scene: &'a Scene, column: Column) -> Self {
        Self { scene, found: Found::of_pin(Item::Probe, Rect::single(column)) }
    }

    /// Its brush; `None` for a pin.
    pub fn brush(&self) -> Option<&'a Brush> {
        self.found.brush
    }

    /// Around all that it may write.
    pub fn bounds(&self) -> Rect {
        self.found.footprint()
    }

    /// Whether it writes only in columns that have ground, as a forest does.
    pub fn needs_ground(&self) -> bool {
        self.found.brush.is_some_and(Brush::needs_ground)
    }

    /// Whether it may write in `columns`.
    pub fn touches(&self, columns: Rect) -> bool {
        let (Found { brush, item, rect, .. }, margin) = (self.found, self.found.margin());
        let near = columns.grown(margin).intersection(rect);
        let Some(brush) = brush.filter(|_| !near.is_empty()) else { return !near.is_empty() };
        let has_geometry = match (item, &brush.stamp, &brush.shape) {
            (Item::Edge(id), ..) => self.scene.edges[&id].line.runs_in(near).next().is_some(),
            (Item::Area, Some(stamp), _) => stamp.touches(near),
            (Item::Area, _, Some(shape)) => shape.share_of(near) != Share::Nothing,
            _ => true,
        };
        has_geometry && brush.allows_any(columns.grown(margin))
    }

    /// The stacks of chunks of this size in which it may write inside `columns`, each once. There may be
    /// very many, so take no more than you can use.
    pub fn stacks(self, columns: Rect, size: ChunkSize) -> impl Iterator<Item = StackKey> + use<'a> {
        let mut waiting: smallvec::SmallVec<[Rect; 4]> =
            smallvec::smallvec![self.bounds().intersection(columns)];
        std::iter::from_fn(move || {
            while let Some(rect) = waiting.pop() {
                if !self.touches(rect) {
                    continue;
                }
                let (min, max) = (rect.min().stack(size), rect.max().stack(size));
                if min == max {
                    return Some(min);
                }
                // Halves it across its longer side, along a border between stacks.
                let middle = |low: i32, high: i32| ((i64::from(low) + i64::from(high)) >> 1) as i32;
                let last = match min.x.abs_diff(max.x) >= min.z.abs_diff(max.z) {
                    true => StackKey::new(middle(min.x, max.x), max.z),
                    false => StackKey::new(max.x, middle(min.z, max.z)),
                };
                let half = Rect::new(rect.min(), Rect::of_stack(last, size).max()).intersection(rect);
                waiting.extend(rect.without(half).chain([half]));
            }
            None
        })
    }
}

impl std::fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Part")
            .field("brush", &self.brush().map(Brush::name))
            .field("bounds", &self.bounds())
            .finish()
    }
}

impl Evaluator {
    /// The parts of brushes, and the pins, whose bounds touch `columns`.
    pub fn parts(&self, columns: Rect) -> impl Iterator<Item = Part<'_>> {
        let near = self.scene.find(columns.grown(self.scene.range));
        near.filter(move |found| found.footprint().intersects(columns))
            .map(|found| Part { scene: &self.scene, found })
    }

    /// The parts of one brush, unless it paints nothing.
    pub fn parts_of(&self, brush: ObjectId) -> Vec<Part<'_>> {
        let scene = &self.scene;
        let Some(own) = scene.brushes.get(&brush).filter(|own| own.paints()) else { return Vec::new() };
        let mut items: Vec<_> = own.shape.iter().map(|shape| (Item::Area, shape.bounds(), None)).collect();
        for id in scene.snapshot.links(brush).filter(|link| link.owns).map(|link| link.to) {
            let edge = scene.edges.get(&id).into_iter();
            items.extend(
                edge.flat_map(|edge| edge.line.cover().map(|rect| (Item::Edge(id), rect, edge.style))),
            );
            items.extend(
                scene.marks.get(&id).map(|mark| (Item::Mark(id), Rect::single(mark.cell.into()), None)),
            );
        }
        let entries =
            items.into_iter().map(|(item, rect, style)| Entry { brush: Some(brush), item, rect, style });
        entries.flat_map(|entry| scene.passes(entry)).map(|found| Part { scene, found }).collect()
    }
}
