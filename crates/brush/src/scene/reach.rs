//! How far each way of painting looks and writes.
//!
//! Marking what an edit can change and scheduling what to paint ask the same questions from opposite ends,
//! so their answers stand together. A painter that looks farther must say so here.

use super::{Found, Item, Scene};
use crate::rules::{Grading, Painting, RoomRules, StyleRules};
use crate::{Edge, Rect};

/// `columns` with all that the cells of a piece of a line sound from there. They look along the line only.
fn sounded(columns: Rect, piece: Rect, grading: &Grading) -> Rect {
    columns.stretched(piece.size().map(|side| if side > 1 { grading.span } else { 0 }))
}

impl StyleRules {
    fn large_reach(&self) -> u32 {
        self.path().map_or(0, |path| path.large_reach)
    }

    /// How far beside its line a path looks at the ground inside a large corner.
    fn curve_depth(&self) -> u32 {
        self.path().map_or(0, |path| path.longest - 1)
    }

    /// How far from a column that it writes an area reads the cells of lower ranks.
    fn sight(&self, footprint_reach: u32) -> u32 {
        match &self.painting {
            Painting::Fill(fill) => fill.cover.surface.is_empty().into(),
            Painting::Room(_) => 0,
            Painting::Corners(_) => 0,
            Painting::Curve(curve) => curve.sight(),
            Painting::Detail(detail) => 2 * detail.radius + (detail.sight + footprint_reach).max(1),
            _ => self.reach,
        }
    }
}

impl Scene {
    /// Around the columns of `columns` in which a part may write.
    pub(crate) fn writes(&self, found: &Found<'_>, columns: Rect) -> Rect {
        let margin = found.margin();
        let near = columns.grown(margin).intersection(found.rect);
        let geometry = match (found.item, found.brush.and_then(|brush| brush.shape.as_ref())) {
            _ if near.is_empty() => near,
            (Item::Edge(id), _) => self.edges[&id].line.bounds_in(near),
            (Item::Area, Some(shape)) => shape.bounds_in(near),
            _ => near,
        };
        geometry.grown(margin).intersection(columns)
    }

    /// Visits the columns outside `output` whose cells a part may read in order to paint `output`.
    pub(crate) fn reads(&self, found: &Found<'_>, output: Rect, mut visit: impl FnMut(Rect)) {
        let Some(rules) = found.rules.map(|rules| &**rules) else { return };
        match (found.item, rules.grading(), &rules.painting) {
            (Item::Edge(id), Some(grading), _) => {
                // The whole edge is traced, and not only this part of it.
                let traced = output.grown(rules.margin + grading.influence() + rules.large_reach());
                for piece in self.edges[&id].line.pieces_in(traced) {
                    visit(sounded(piece.intersection(traced), piece, grading).grown(rules.curve_depth()));
                }
            }
            (Item::Area, _, Painting::Room(room @ RoomRules { door: Some(door), .. })) => {
                let blocks = found.brush.map(|area| room.around_blocks(area, output.grown(rules.margin)));
                visit(blocks.unwrap_or(Rect::EMPTY).grown(door.sight));
            }
            _ => visit(self.writes(found, output).grown(rules.sight(self.rules.footprint_reach()))),
        }
    }

    /// Around the columns of `window` whose cells decide what a dressing proposes. It reads no others, however far
    /// its things push each other along the line.
    pub(crate) fn lots(&self, dressing: &Found<'_>, window: Rect) -> Rect {
        let around = self.rules.footprint_reach() + 1;
        self.writes(dressing, window.grown(around)).grown(around).intersection(window)
    }

    /// What a part does when the cells of lower ranks change in `dirty`: it may write something else in some
    /// columns, or its line may find other ground in some.
    pub(super) fn feel(
        &self,
        found: &Found<'_>,
        rules: &StyleRules,
        dirty: Rect,
        mut visit: impl FnMut(Response),
    ) {
        match (found.item, rules.grading()) {
            (Item::Edge(id), Some(grading)) => {
                let dirty = dirty.grown(rules.curve_depth());
                let near = dirty.grown(grading.span).intersection(found.rect);
                for piece in self.edges[&id].line.pieces_in(near) {
                    visit(Response::Moved(sounded(dirty, piece, grading).intersection(piece)));
                }
            }
            _ if found.is_dressing() => visit(Response::Moved(self.lots(found, dirty))),
            _ => {
                let near = dirty.grown(rules.sight(self.rules.footprint_reach()));
                visit(Response::Written(self.writes(found, near)));
                if let (Painting::Room(room @ RoomRules { door: Some(door), .. }), Some(area)) =
                    (&rules.painting, found.brush)
                {
                    visit(Response::Written(
                        room.around_blocks(area, dirty.grown(door.sight)).grown(rules.margin),
                    ));
                }
            }
        }
    }

    /// Visits the columns in which a part may write something else, once the geometry of a brush of its rank
    /// has changed in `moved`. That brush has the style `cause`, and may be the part's own.
    pub(super) fn sway(
        &self,
        found: &Found<'_>,
        cause: &StyleRules,
        moved: Rect,
        mut visit: impl FnMut(Rect),
    ) {
        let Some(rules) = found.rules.map(|rules| &**rules) else { return };
        let is_same = std::ptr::eq(rules, cause);
        let mut along = |edge: &Edge, steps: u32| {
            for piece in edge.line.pieces_in(moved.grown(steps).intersection(found.rect)) {
                // The steps that lead across to the piece are not left for going along it.
                let [x, z] = moved.gap_to(piece).map(|gap| steps.saturating_sub(gap));
                visit(moved.stretched([z, x]).intersection(piece).grown(rules.margin));
            }
        };
        let distance = match (&cause.painting, &rules.painting, found.item) {
            // Large pieces hinder each other across the gaps between lines too.
            (_, Painting::Path(path), _) if is_same && path.large_reach > 0 => {
                path.grading.influence() + path.large_reach + rules.margin
            }
            (_, Painting::Path(path), Item::Edge(id)) if is_same => {
                return along(&self.edges[&id], path.grading.influence());
            }
            // A corridor that ends next to a room takes that room's height.
            (Painting::Room(_), Painting::Room(room), Item::Edge(id)) => {
                return along(&self.edges[&id], room.grading.influence() + 1);
            }
            (Painting::Room(_), Painting::Room(room), Item::Area) => {
                let Some(area) = found.brush else { return };
                visit(room.around_blocks(area, moved.grown(room.block_sight())).grown(rules.margin));
                room.outline_sight(area)
            }
            (Painting::Detail(rival), Painting::Detail(own), _) => {
                let fade = if is_same { own.fade } else { 0 };
                (rival.spacing.min(own.spacing) - 1).max(rival.radius + own.radius).max(fade) + own.radius
            }
            (_, Painting::Fill(_) | Painting::Corners(_) | Painting::Custom(_), _) if is_same => rules.reach,
            (Painting::Along(_), Painting::Along(_), _) => rules.reach,
            _ => return,
        };
        visit(self.writes(found, moved.grown(distance)));
    }
}

/// How a part answers a change in the cells beneath it.
pub(super) enum Response {
    /// It may write something else in these columns.
    Written(Rect),
    /// In these columns its line may ask for other heights, or its things may find other room.
    Moved(Rect),
}
