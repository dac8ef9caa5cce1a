//! Clicking out a path. It joins a network of its style where it begins or ends on one.

use super::{Bench, StepBack, Tool};
use crate::aim::Aim;
use crate::ground::Ground;
use crate::handles::Drape;
use crate::objects::fresh_name;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::{self, Selection};
use anyhow::{Result, ensure};
use tilecraft::World;
use tilecraft::brush::{Point, Rect, Style};

#[derive(Default)]
pub(super) struct Path {
    /// Where the path has come to.
    last: Option<Stop>,
    /// The end of the stretch that the button is still down on.
    next: Option<Stop>,
    /// The start of each stretch so far, with how many steps the document had once that was laid.
    laid: Vec<(Stop, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
struct Stop {
    point: Point,
    /// The network that is there.
    network: Option<String>,
}

/// Whether the style builds rooms and corridors, which keep to one height.
pub(super) fn is_indoors(world: &World, style: &str) -> bool {
    matches!(world.tileset().styles().get(style), Some(Style::Room(_)))
}

/// The point under the pointer: on the ground, or at a fixed height if there is no ground or the level cuts.
pub(super) fn point_under(world: &World, aim: &Aim, style: &str) -> Option<Point> {
    match aim.above_ground(world).filter(|_| !aim.level.cuts) {
        Some(cell) if is_indoors(world, style) => Some(cell.into()),
        Some(cell) => Some(tilecraft::brush::Column::from(cell).into()),
        None => Some(aim.column_at(aim.level.y)?.at(aim.level.y).into()),
    }
}

fn stop_under(bench: &Bench<'_>, aim: &Aim, snaps: bool) -> Option<Stop> {
    let (world, style) = (bench.document.world(), &bench.kit.path_style);
    let network = |grip: crate::handles::Grip| {
        grip.brush().and_then(|id| selection::brush(world, id)).filter(|brush| brush.style() == style)
    };
    let snapped = bench.handles.under(aim, |grip| snaps && network(grip).is_some()).and_then(|grabbed| {
        Some(Stop {
            point: grabbed.on_network(world)?,
            network: Some(network(grabbed.grip)?.name().to_owned()),
        })
    });
    snapped.or_else(|| Some(Stop { point: point_under(world, aim, style)?, network: None }))
}

impl Path {
    fn name(&self, bench: &Bench<'_>, to: &Stop) -> String {
        let known = self.last.iter().chain([to]).find_map(|stop| stop.network.clone());
        known.unwrap_or_else(|| fresh_name(bench.document.world(), &bench.kit.path_style))
    }

    /// Lays the stretch to `to`, in place of the one that this press has laid so far.
    fn lay(&mut self, bench: &mut Bench<'_>, to: Stop) -> Result<()> {
        bench.document.rewind()?;
        self.next = None;
        let Some(last) = self.last.as_ref().filter(|last| last.point.column != to.point.column) else {
            return Ok(());
        };
        let (name, style) = (self.name(bench, &to), &bench.kit.path_style);
        let nodes = bench
            .document
            .edit_brushes("Lay path", |edit| edit.add_path(&name, style, &[last.point, to.point]))?;
        if let Some(brush) = bench.document.world().brushes().brush(&name) {
            *bench.selection = Selection::Node { brush: brush.id(), node: nodes[1] };
        }
        self.next = Some(to);
        Ok(())
    }
}

impl Tool for Path {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        ensure!(!bench.kit.path_style.is_empty(), "this tileset has no style for paths");
        let Some(stop) = stop_under(bench, aim, true) else { return Ok(()) };
        match &self.last {
            None => *self = Self { last: Some(stop), ..Self::default() },
            Some(last) if last.point.column == stop.point.column => self.last = None,
            Some(_) => self.lay(bench, stop)?,
        }
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(at) = self.next.as_ref().or(self.last.as_ref()) else { return Ok(()) };
        // A stop that has snapped holds on until the pointer has really left it.
        let holds = at.network.is_some() && stop_under(bench, aim, true).is_some_and(|stop| stop == *at);
        match stop_under(bench, aim, false).filter(|to| !holds && to.point.column != at.point.column) {
            Some(to) => self.lay(bench, to),
            None => Ok(()),
        }
    }

    fn release(&mut self, bench: &mut Bench<'_>, _: &Aim) -> Result<()> {
        if let Some(next) = self.next.take() {
            let network = bench
                .selection
                .brush()
                .map(|id| selection::brush_name(bench.document.world(), id))
                .transpose()?;
            self.laid.extend(self.last.take().map(|start| (start, bench.document.undo_labels().len())));
            // A path that has come to a network has arrived.
            self.last = next.network.is_none().then_some(Stop { network, ..next });
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let Some(to) = stop_under(bench, aim, true).filter(|_| self.next.is_none()) else { return };
        // An edit that is never applied tells which course the stretch would take.
        let stretch = self.last.as_ref().and_then(|last| {
            let name = fresh_name(bench.document.world(), "preview");
            let mut edit = bench.document.world_mut().brush_edit();
            edit.add_path(&name, &bench.kit.path_style, &[last.point, to.point]).ok()?;
            edit.edge_at(&name, to.point).ok()
        });
        let drape = Drape(Ground::new(bench.document.world(), None));
        if let Some(edge) = stretch {
            let style = bench.document.world().tileset().styles().get(&bench.kit.path_style);
            preview.mark(Tone::Hovered, Mark::Line(drape.edge(&edge, style, Rect::EVERYWHERE)));
        }
        if let Some(last) = &self.last {
            preview.mark(Tone::Selected, Mark::Dot(drape.column(last.point.column, last.point.height)));
            preview.hint =
                Some("Click the next point. To end the path, click its last point again or press Enter.");
        }
        let at = drape.column(to.point.column, to.point.height);
        preview.mark(Tone::Hovered, Mark::Dot(at));
        if let Some(network) =
            to.network.filter(|_| self.last.as_ref().is_none_or(|last| last.point != to.point))
        {
            preview.mark(Tone::Hovered, Mark::Label(at, format!("join {network}")));
        }
    }

    fn is_under_way(&self) -> bool {
        self.last.is_some()
    }

    fn step_back(&mut self, steps: usize) -> Option<StepBack> {
        self.last.take()?;
        let Some((start, own)) = self.laid.pop() else { return Some(StepBack::Alone) };
        self.last = Some(start);
        (own == steps).then_some(StepBack::WithUndo)
    }
}
