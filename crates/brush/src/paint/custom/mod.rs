//! Brushes written by the user.

mod spot;
mod track;

pub use spot::{Spot, Tiles};

use super::{Area, Canvas, Plan, Stage};
use crate::space::Share;
use crate::{Column, Edge, Form, Rect};
use rustc_hash::FxHashMap;
use spot::Figure;
use std::fmt;
use track::Track;

/// A brush of your own, for areas, paths or both.
///
/// It is saved, masked, ordered, baked and explained like any other. A [`Spot`] shows it only what lies
/// within its reach and lets it write only its own column, so the result cannot depend on the chunk size or
/// the order of loading.
///
/// For a tileset's styles to use it, make a `BrushType` of it. With no tileset, give it to the rules as
/// [`Style::Custom`](crate::Style::Custom), as `examples/fence.rs` does.
pub trait CustomBrush: fmt::Debug + Send + Sync {
    /// Where it comes among the styles; lower ranks apply first.
    fn rank(&self) -> i32;

    /// How many columns away from the one that it paints it looks, along X or Z; at most 64. It can
    /// always look as far as its [`margin`](Self::margin).
    fn reach(&self) -> u32;

    /// How many columns outside its area, or beside its path, it paints too; at most 16. Default 0.
    fn margin(&self) -> u32 {
        0
    }

    /// Whether it paints areas, networks or both. By default, only areas.
    fn forms(&self) -> &[Form] {
        &[Form::Area]
    }

    /// Paints one column. It must depend on nothing but `self` and `spot`.
    ///
    /// Where paths pass over each other, it is called once for each, from the lowest up.
    fn paint(&self, spot: &mut Spot<'_, '_>);
}

pub(super) fn plan_area(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'_>,
    area: Area<'_>,
    custom: &dyn CustomBrush,
) {
    let (Area { order, brush, shape, .. }, margin) = (area, area.brush.margin());
    let is_near = |column: Column| {
        let around = Rect::single(column).grown(margin);
        margin > 0 && shape.share_of(around) != Share::Nothing && around.columns().any(|c| shape.contains(c))
    };
    let mut spot = Spot::new(canvas, Figure::Area(shape), brush);
    for column in shape.bounds().grown(margin).intersection(plan.stage.output).columns() {
        if shape.contains(column) || is_near(column) {
            spot.paint(custom, brush, column, brush.height).for_each(|op| plan.push(order, None, column, op));
        }
    }
}

/// `edges` are those of one style, and there is at least one.
pub(super) fn plan_paths(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'_>,
    edges: &[(u32, &Edge)],
    custom: &dyn CustomBrush,
) {
    let stage = plan.stage;
    let any = stage.brushes[edges[0].0 as usize];
    let track = Track::new(stage, edges, stage.output.grown(any.reach()));
    let mut spot = Spot::new(canvas, Figure::Track(&track), any);
    for (column, nearest) in track.columns_near(any.margin(), stage.output) {
        for cell in track.at(nearest) {
            let (order, edge) = edges[cell.edge as usize];
            let steps = spot.paint(custom, stage.brushes[order as usize], column, cell.height);
            steps.for_each(|op| plan.push(order, Some(edge.id), column, op));
        }
    }
}

/// What [`super::heights`] gives for a custom style.
pub(super) fn heights(
    canvas: &mut Canvas<'_>,
    stage: &Stage<'_>,
    edges: &[(u32, &Edge)],
) -> FxHashMap<Column, Vec<(i32, bool)>> {
    let track = Track::new(stage, edges, stage.output);
    let levels = |(column, _)| {
        let on_top = canvas.level(column).map_or(0, |y| y + 1);
        let cells = track.at(column).iter();
        (column, cells.map(|cell| (cell.height.unwrap_or(on_top), cell.height.is_none())).collect())
    };
    track.columns_near(0, stage.output).into_iter().map(levels).collect()
}
