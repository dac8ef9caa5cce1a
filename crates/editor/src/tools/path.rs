//! Clicking out a path. It joins a network of its style where it begins or ends on one.

use super::draft::Draft;
use super::finder::{Finder, Question};
use super::{Bench, StepBack, Tool};
use crate::aim::Aim;
use crate::ground::Ground;
use crate::handles::Drape;
use crate::objects::fresh_name;
use crate::outlines::distance;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::{self, Selection};
use crate::space::between;
use crate::{host, spurs};
use anyhow::{Context, Result, anyhow, ensure};
use tilecraft::brush::{Course, Edge, Point, Rect, Style};
use tilecraft::morsels::ObjectId;
use tilecraft::{Transaction, World};

pub(super) const NOTHING_THERE: &str =
    "there is no ground under the pointer, and the working level is out of sight; look down on it";
const STILL_LOOKING: &str = "A way is still being looked for. Escape gives up.";

#[derive(Default)]
pub(super) struct Path {
    /// Where the path has come to.
    last: Option<Stop>,
    /// The end of the stretch that the button is still down on.
    next: Option<Stop>,
    /// The start of each stretch so far, with how many steps the document had once that was laid.
    laid: Vec<(Stop, usize)>,
    finder: Finder,
    /// The end that was clicked, while a way to it is being looked for.
    awaited: Option<Stop>,
    drafted: Option<Drafted>,
}

/// What the next click would lay.
struct Drafted {
    /// The document's revision, the style and the nodes.
    is_of: (u64, String, Vec<Point>),
    draft: Draft,
    edge: Option<Edge>,
}

#[derive(Clone, Debug, PartialEq)]
struct Stop {
    point: Point,
    /// The network that is there.
    network: Option<String>,
}

/// Whether the style builds rooms and corridors, which keep to one height and are seen from inside. A building
/// stands on the ground.
pub(super) fn is_indoors(world: &World, style: &str) -> bool {
    matches!(world.tileset().styles().get(style), Some(Style::Room(room)) if room.roof.is_none())
}

/// The point under the pointer: on the ground, or at a fixed height if there is no ground or the level cuts.
pub(super) fn point_under(world: &World, aim: &Aim, style: &str) -> Option<Point> {
    match aim.above_ground(world).filter(|_| !aim.level.cuts) {
        Some(cell) if is_indoors(world, style) => Some(cell.into()),
        Some(cell) => Some(tilecraft::brush::Column::from(cell).into()),
        None => Some(aim.column_at(aim.level.y)?.at(aim.level.y).into()),
    }
}

/// A stretch that is ready to be applied.
struct Laying {
    transaction: Transaction,
    end: ObjectId,
    /// If it is one edge, that edge.
    edge: Option<Edge>,
}

fn laying(world: &mut World, name: &str, style: &str, points: &[Point]) -> Result<Laying> {
    // An edit that is never applied tells which course a single edge would take.
    let alone = |world: &mut World, course: Option<Course>| {
        let (scratch, &[_, to]) = (fresh_name(world, "preview"), points) else { return None };
        let mut edit = world.brush_edit();
        edit.add_path(&scratch, style, points).ok()?;
        edit.set_course(edit.edge_at(&scratch, to).ok()?.id(), course).ok()?;
        edit.edge_at(&scratch, to).ok()
    };
    let course = alone(world, None).and_then(|edge| spurs::course_for(world, style, edge));
    let edge = alone(world, course);
    let mut edit = world.brush_edit();
    let nodes = edit.add_path(name, style, points)?;
    let edges =
        |node| Vec::from_iter(edit.draft().referrers(node).filter(|link| !link.owns).map(|link| link.from));
    if let Some(new) =
        edges(nodes[0]).into_iter().find(|own| course.is_some() && edges(nodes[1]).contains(own))
    {
        edit.set_course(new, course)?;
    }
    Ok(Laying { transaction: edit.finish().into(), end: nodes[nodes.len() - 1], edge })
}

impl Path {
    fn stop_under(&self, bench: &Bench<'_>, aim: &Aim, snaps: bool) -> Option<Stop> {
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
        let stop =
            snapped.or_else(|| Some(Stop { point: point_under(world, aim, style)?, network: None }))?;
        let column = self
            .last
            .as_ref()
            .map_or(stop.point.column, |last| aim.lock.column(last.point.column, stop.point.column));
        let network = stop.network.filter(|name| {
            let mut edges = world.brushes().edges_in(Rect::single(column)).into_iter();
            column == stop.point.column
                || edges.any(|edge| world.brushes().brush(name).is_some_and(|own| own.id() == edge.brush()))
        });
        Some(Stop { point: Point { column, ..stop.point }, network })
    }

    fn name(&self, bench: &Bench<'_>, to: &Stop) -> String {
        let known = self.last.iter().chain([to]).find_map(|stop| stop.network.clone());
        known.unwrap_or_else(|| fresh_name(bench.document.world(), &bench.kit.path_style))
    }

    /// The ends of the stretch to a stop, unless it has no length.
    fn stretch(&self, to: &Stop) -> Option<[Point; 2]> {
        self.last
            .as_ref()
            .filter(|last| last.point.column != to.point.column)
            .map(|last| [last.point, to.point])
    }

    fn lay_through(&mut self, bench: &mut Bench<'_>, points: &[Point], to: Stop) -> Result<()> {
        let name = self.name(bench, &to);
        let laying = laying(bench.document.world_mut(), &name, &bench.kit.path_style, points)?;
        bench.document.apply("Lay path", &laying.transaction)?;
        if let Some(brush) = bench.document.world().brushes().brush(&name) {
            *bench.selection = Selection::Node { brush: brush.id(), node: laying.end };
        }
        self.next = Some(to);
        Ok(())
    }

    /// Lays the stretch to `to`, in place of the one that this press has laid so far.
    fn lay(&mut self, bench: &mut Bench<'_>, to: Stop) -> Result<()> {
        bench.document.rewind()?;
        self.next = None;
        self.stretch(&to).map_or(Ok(()), |ends| self.lay_through(bench, &ends, to))
    }

    /// Goes on from the end of the stretch that has been laid.
    fn advance(&mut self, bench: &mut Bench<'_>) -> Result<()> {
        let Some(next) = self.next.take() else { return Ok(()) };
        let (world, brush) = (bench.document.world(), bench.selection.brush());
        let network = brush.map(|id| selection::brush_name(world, id)).transpose()?;
        if let Some(off) = brush.and_then(|id| selection::brush(world, id)).filter(|own| !own.is_enabled()) {
            bench.document.remark(format!("`{}` is switched off, so the path does not show.", off.name()));
        }
        self.laid.extend(self.last.take().map(|start| (start, bench.document.undo_labels().len())));
        // A path that has come to a network has arrived.
        self.last = next.network.is_none().then_some(Stop { network, ..next });
        Ok(())
    }

    fn question(bench: &Bench<'_>, ends: [Point; 2]) -> Question {
        Question { style: bench.kit.path_style.clone(), ends, revision: bench.document.revision() }
    }

    /// The nodes that a click at `to` would lay, or words for why they are not known.
    fn points(&mut self, bench: &Bench<'_>, ends: [Point; 2]) -> Result<Vec<Point>, (Tone, String)> {
        if !bench.kit.finds_way {
            return Ok(ends.into());
        }
        let (world, workers) = (bench.document.world(), host::workers());
        let is_loaded = world.require_columns(&[world.brushes().connect_area(ends[0], ends[1])]).is_ok();
        // With one thread, a search for each move of the pointer would hold the window.
        if self.awaited.is_none() && (workers.is_blocking() || !is_loaded) {
            return Err((Tone::Hovered, "click to find a way".into()));
        }
        match self.finder.ask(world, &workers, &Self::question(bench, ends)) {
            Some(answer) => answer.clone().map_err(|cause| (Tone::Danger, cause)),
            None => Err((Tone::Hovered, "looking for a way…".into())),
        }
    }

    fn show_draft(&mut self, bench: &mut Bench<'_>, to: &Stop, points: Vec<Point>, preview: &mut Preview) {
        let (name, style) = (self.name(bench, to), &bench.kit.path_style);
        let key = (bench.document.revision(), style.clone(), points);
        if self.drafted.as_ref().is_none_or(|own| own.is_of != key) {
            let world = bench.document.world_mut();
            self.drafted = laying(world, &name, style, &key.2).ok().map(|laying| {
                let draft = Draft::new(world, &laying.transaction, &name, &key.2);
                Drafted { is_of: key, draft, edge: laying.edge }
            });
        }
        let (world, Some(Drafted { is_of: (.., points), draft, edge })) =
            (bench.document.world(), &self.drafted)
        else {
            return;
        };
        let drape = Drape(Ground::new(world, None));
        let nodes = Vec::from_iter(points.iter().map(|point| drape.column(point.column, point.height)));
        nodes.iter().for_each(|node| preview.mark(Tone::Quiet, Mark::Dot(*node)));
        let line = edge.map(|edge| drape.edge(&edge, world.tileset().styles().get(style), Rect::EVERYWHERE));
        preview.mark(Tone::Quiet, Mark::Line(line.unwrap_or(nodes)));
        draft.show(preview);
    }
}

impl Tool for Path {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        ensure!(!bench.kit.path_style.is_empty(), "this tileset has no style for paths");
        if self.awaited.is_some() {
            bench.document.remark(STILL_LOOKING);
            return Ok(());
        }
        let stop = self.stop_under(bench, aim, true).context(NOTHING_THERE)?;
        match &self.last {
            None => (self.last, self.laid) = (Some(stop), Vec::new()),
            Some(last) if last.point.column == stop.point.column => self.finish(bench),
            Some(_) if bench.kit.finds_way => {}
            Some(_) => self.lay(bench, stop)?,
        }
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(at) = self.next.as_ref().or(self.last.as_ref()).filter(|_| !bench.kit.finds_way) else {
            return Ok(());
        };
        // A stop that has snapped holds on until the pointer has really left it.
        let holds = at.network.is_some() && self.stop_under(bench, aim, true).is_some_and(|stop| stop == *at);
        match self.stop_under(bench, aim, false).filter(|to| !holds && to.point.column != at.point.column) {
            Some(to) => self.lay(bench, to),
            None => Ok(()),
        }
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let to = self.stop_under(bench, aim, true).filter(|_| bench.kit.finds_way && self.awaited.is_none());
        if let Some(([from, end], to)) = to.and_then(|to| Some((self.stretch(&to)?, to))) {
            bench.document.ask(|world| world.require_columns(&[world.brushes().connect_area(from, end)]))?;
            self.awaited = Some(to);
        }
        self.advance(bench)
    }

    fn update(&mut self, bench: &mut Bench<'_>) -> Result<()> {
        self.finder.poll();
        let Some(ends) = self.awaited.as_ref().and_then(|to| self.stretch(to)) else { return Ok(()) };
        let answer = self.finder.ask(bench.document.world(), &host::workers(), &Self::question(bench, ends));
        let Some((answer, to)) = answer.cloned().and_then(|answer| Some((answer, self.awaited.take()?)))
        else {
            return Ok(());
        };
        self.lay_through(bench, &answer.map_err(|cause| anyhow!("the path was not laid: {cause}"))?, to)?;
        self.advance(bench)
    }

    fn is_busy(&self) -> bool {
        self.awaited.is_some() || self.finder.is_searching()
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let to = self.awaited.clone().or_else(|| self.stop_under(bench, aim, true));
        let Some(to) = to.filter(|_| self.next.is_none()) else { return };
        let place = |point: Point| {
            Drape(Ground::new(bench.document.world(), None)).column(point.column, point.height)
        };
        let (at, from) = (place(to.point), self.last.as_ref().map(|last| place(last.point)));
        let is_new = self.last.as_ref().is_none_or(|last| last.point != to.point);
        let mut label =
            to.network.as_ref().filter(|_| is_new).map(|name| (Tone::Hovered, format!("join {name}")));
        if let Some((ends, from)) = self.stretch(&to).zip(from) {
            aim.lock.show(from, between(ends[0].column, ends[1].column), preview);
            match self.points(bench, ends) {
                Ok(points) => {
                    let length: f64 = points.array_windows().map(|[a, b]| distance(a.column, b.column)).sum();
                    label = label.or(Some((Tone::Hovered, format!("{length:.0} cells"))));
                    self.show_draft(bench, &to, points, preview);
                }
                Err((tone, words)) => {
                    preview.mark(tone, Mark::Line(vec![from, at]));
                    label = Some((tone, words));
                }
            }
        }
        if let Some(from) = from {
            preview.mark(Tone::Selected, Mark::Dot(from));
            preview.hint = Some(
                "Click the next point; Shift keeps to an axis. {Finish the path or area} ends the path.",
            );
        }
        preview.mark(Tone::Hovered, Mark::Dot(at));
        label.into_iter().for_each(|(tone, words)| preview.mark(tone, Mark::Label(at, words)));
    }

    fn finish(&mut self, bench: &mut Bench<'_>) {
        if self.awaited.is_some() {
            bench.document.remark(STILL_LOOKING);
        } else if self.last.take().is_some() && self.laid.is_empty() {
            bench.document.remark("A path needs two points. Click where it begins, and then somewhere else.");
        }
    }

    fn is_under_way(&self) -> bool {
        self.last.is_some()
    }

    fn step_back(&mut self, steps: usize) -> Option<StepBack> {
        if self.awaited.take().is_some() {
            return Some(StepBack::Alone);
        }
        self.last.take()?;
        let Some((start, own)) = self.laid.pop() else { return Some(StepBack::Alone) };
        self.last = Some(start);
        (own == steps).then_some(StepBack::WithUndo)
    }
}
