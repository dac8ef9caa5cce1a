//! Direct manipulation: dragging nodes, edges, borders, whole brushes and objects. The world changes with
//! every move, so the tiles follow during the drag.

use super::{Bench, Tool};
use crate::aim::Aim;
use crate::handles::{Border, Grabbed, Grip, outline};
use crate::objects;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::{self, Selection, brush_name};
use crate::space::{between, cell_at};
use anyhow::{Context, Result};
use glam::Vec2;
use tilecraft::World;
use tilecraft::brush::{Column, Point, Shape, Style};
use tilecraft::morsels::ObjectId;

/// In points. A press that moves less than this is a click.
const SLACK: f32 = 4.0;
/// In seconds.
const DOUBLE_CLICK: f64 = 0.4;

#[derive(Default)]
pub(super) struct Grab {
    held: Option<Held>,
    last_click: Option<(Grip, f64)>,
}

struct Held {
    grabbed: Grabbed,
    action: Action,
    /// Where the button went down, until the pointer has left it.
    pressed_at: Option<Vec2>,
    from: Column,
    moved: [i32; 2],
}

enum Action {
    Node(ObjectId, Point),
    Edge(ObjectId),
    Branch(String, Point),
    Whole(String),
    Border(String, Shape, Border),
    Object(ObjectId, [f64; 3]),
}

/// An area's border and its middle lie over much else, so only the selected area's come before other handles.
fn under(bench: &Bench<'_>, aim: &Aim) -> Option<Grabbed> {
    let selected = bench.selection.brush();
    let is_outer = |grip| matches!(grip, Grip::Border { .. } | Grip::Whole { .. });
    let first = bench.handles.under(aim, |grip| !is_outer(grip) || grip.brush() == selected);
    first.or_else(|| bench.handles.under(aim, |grip| matches!(grip, Grip::Border { .. })))
}

/// A shape whose border has been dragged by `[dx, dz]`, from the column `from`.
fn reshaped(shape: &Shape, border: Border, from: Column, [dx, dz]: [i32; 2]) -> Shape {
    let mut corners = outline(shape);
    let count = corners.len();
    match (shape, border) {
        (&Shape::Circle { centre, radius }, _) => {
            let reach = |column| between(centre, column).map(f64::from).into_iter().fold(0.0, f64::hypot);
            Shape::circle(
                centre,
                (f64::from(radius) + reach(from.offset(dx, dz)) - reach(from)).round().max(1.0) as u32,
            )
        }
        (Shape::Rect(_), Border::Corner(i)) => Shape::rect(corners[i].offset(dx, dz), corners[(i + 2) % 4]),
        (Shape::Rect(_), Border::Side(i)) => {
            let moved = if i % 2 == 0 { corners[i].offset(0, dz) } else { corners[i].offset(dx, 0) };
            Shape::rect(moved, corners[(i + 2) % 4])
        }
        _ => {
            let moved = match border {
                Border::Corner(i) => vec![i],
                Border::Side(i) => vec![i, (i + 1) % count],
                Border::Rim => Vec::new(),
            };
            moved.into_iter().for_each(|i| corners[i] = corners[i].offset(dx, dz));
            Shape::Polygon(corners)
        }
    }
}

fn action(world: &World, grabbed: Grabbed, aim: &Aim) -> Result<Action> {
    let Some(id) = grabbed.grip.brush() else {
        let Grip::Object(id) = grabbed.grip else { unreachable!("all else is of a brush") };
        return Ok(Action::Object(id, grabbed.point.into()));
    };
    let name = brush_name(world, id)?;
    Ok(match (grabbed.grip, grabbed.on_network(world)) {
        _ if aim.pointer.shift => Action::Whole(name),
        (_, Some(point)) if aim.pointer.ctrl => Action::Branch(name, point),
        (Grip::Node { node, .. }, _) => Action::Node(node.id, node.at),
        (Grip::Edge { edge, .. }, _) => Action::Edge(edge),
        (Grip::Border { border, .. }, _) => {
            let shape =
                selection::brush(world, id).and_then(|brush| brush.shape()).context("the area is gone")?;
            if let (Border::Side(side), true) = (border, aim.pointer.ctrl) {
                let mut corners = outline(shape);
                corners.insert(side + 1, cell_at(grabbed.point).into());
                return Ok(Action::Border(name, Shape::Polygon(corners), Border::Corner(side + 1)));
            }
            Action::Border(name, shape.clone(), border)
        }
        _ => Action::Whole(name),
    })
}

impl Held {
    fn column(grabbed: Grabbed, world: &World, aim: &Aim) -> Option<Column> {
        let y = grabbed.point.y.floor() as i32;
        match grabbed.grip {
            Grip::Object(_) => aim.free().map(|spot| spot.cell.into()),
            // A hill would get in the way of its own drag.
            grip if matches!(
                grip.brush().and_then(|id| selection::style_of(world, id)),
                Some(Style::Hill(_))
            ) =>
            {
                aim.column_at(y)
            }
            _ => aim.brush_column(world, grabbed.fixed, y),
        }
    }

    fn move_to(&mut self, bench: &mut Bench<'_>, aim: &Aim, by @ [dx, dz]: [i32; 2]) -> Result<()> {
        let (document, step) = (&mut *bench.document, [dx - self.moved[0], dz - self.moved[1]]);
        let moved = |point: &Point| Point { column: point.column.offset(dx, dz), ..*point };
        match &self.action {
            Action::Node(node, at) => {
                document.edit_brushes("Move node", |edit| edit.move_node(*node, moved(at)))?
            }
            Action::Edge(edge) => document.edit_brushes("Move edge", |edit| edit.move_edge(*edge, step))?,
            Action::Whole(name) => {
                document.edit_brushes("Move layer", |edit| edit.offset(name, [step[0], 0, step[1]]))?
            }
            Action::Border(name, shape, border) => {
                let shape = reshaped(shape, *border, self.from, by);
                document.edit_brushes("Reshape area", |edit| edit.reshape(name, &shape))?;
            }
            // The new end may split or join whatever it passes over, so each move starts again.
            Action::Branch(name, from) => {
                document.rewind()?;
                if by != [0, 0] {
                    let node = document
                        .edit_brushes("Pull a branch", |edit| edit.branch(name, *from, moved(from)))?;
                    *bench.selection = self
                        .grabbed
                        .grip
                        .brush()
                        .map_or(*bench.selection, |brush| Selection::Node { brush, node });
                }
            }
            Action::Object(id, [x, y, z]) => {
                let floor = aim.free().map_or(*y, |spot| spot.cell.y.into());
                let at = [x + f64::from(dx), floor + (y - y.floor()), z + f64::from(dz)];
                objects::set(
                    document,
                    "Move object",
                    *id,
                    ["x", "y", "z"].into_iter().zip(at.map(|at| Some(at.into()))),
                )?;
            }
        }
        self.moved = by;
        Ok(())
    }

    /// A node that is dropped on another of its network becomes that one.
    fn join(&self, bench: &mut Bench<'_>) -> Result<()> {
        let (Action::Node(own, at), Some(brush)) = (&self.action, self.grabbed.grip.brush()) else {
            return Ok(());
        };
        let at = Point { column: at.column.offset(self.moved[0], self.moved[1]), ..*at };
        let edges = bench.document.world().brushes().edges_in(tilecraft::brush::Rect::single(at.column));
        let nodes = edges.into_iter().flat_map(|edge| edge.ends().map(|node| (edge.brush(), node)));
        let met = nodes
            .filter(|(_, node)| node.id != *own && node.at == at)
            .max_by_key(|(network, _)| *network == brush);
        let Some((network, other)) = met else { return Ok(()) };
        if network != brush {
            let (own, other) =
                (brush_name(bench.document.world(), brush)?, brush_name(bench.document.world(), network)?);
            bench.document.remark(format!(
                "`{own}` and `{other}` are two layers, so their nodes meet here and do not become one."
            ));
            return Ok(());
        }
        *bench.selection = Selection::Node { brush, node: other.id };
        bench.document.edit_brushes("Move node", |edit| edit.join_nodes(other.id, *own))
    }
}

impl Tool for Grab {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(grabbed) = under(bench, aim) else {
            let hit = aim.hits.tile;
            *bench.selection = hit.map_or(Selection::Nothing, |hit| Selection::of_hit(bench.document, hit));
            // A placed prefab can be dragged by any of its tiles.
            let placement =
                bench.selection.brush().and_then(|id| selection::brush(bench.document.world(), id));
            if let Some((hit, brush)) = hit.zip(placement.filter(|brush| brush.placed().is_some())) {
                let grabbed = Grabbed {
                    grip: Grip::Whole { brush: brush.id() },
                    point: hit.point,
                    fixed: Some(hit.cell.y),
                };
                let (action, pressed_at) = (Action::Whole(brush.name().to_owned()), Some(aim.pointer.pixel));
                self.held = aim.column_at(hit.cell.y).map(|from| Held {
                    grabbed,
                    action,
                    pressed_at,
                    from,
                    moved: [0; 2],
                });
            }
            return Ok(());
        };
        *bench.selection = match grabbed.grip {
            Grip::Node { brush, node } => Selection::Node { brush, node: node.id },
            Grip::Edge { brush, edge } => {
                Selection::Edge { brush, edge, tile: aim.hits.tile.map(|hit| (hit.cell, hit.slot)) }
            }
            Grip::Border { brush, .. } | Grip::Whole { brush } => Selection::Brush(brush),
            Grip::Object(id) => Selection::Object(id),
        };
        let (world, time) = (bench.document.world(), aim.pointer.time);
        let is_second =
            self.last_click.take().is_some_and(|(grip, at)| grip == grabbed.grip && time - at < DOUBLE_CLICK);
        if let (Grip::Edge { brush, edge }, Some(at), true) =
            (grabbed.grip, grabbed.on_network(world), is_second)
        {
            let node = bench.document.edit_brushes("Add node", |edit| edit.split_edge(edge, at))?;
            *bench.selection = Selection::Node { brush, node };
            return Ok(());
        }
        let (action, pressed_at) = (action(world, grabbed, aim)?, Some(aim.pointer.pixel));
        self.held = Held::column(grabbed, world, aim).map(|from| Held {
            grabbed,
            action,
            pressed_at,
            from,
            moved: [0; 2],
        });
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = &mut self.held else { return Ok(()) };
        held.pressed_at = held.pressed_at.filter(|pixel| pixel.distance(aim.pointer.pixel) < SLACK);
        let to =
            Held::column(held.grabbed, bench.document.world(), aim).filter(|_| held.pressed_at.is_none());
        match to.map(|to| between(held.from, to)) {
            Some(by) if by != held.moved => held.move_to(bench, aim, by),
            _ => Ok(()),
        }
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = self.held.take() else { return Ok(()) };
        self.last_click = held.pressed_at.map(|_| (held.grabbed.grip, aim.pointer.time));
        if held.moved == [0, 0] { Ok(()) } else { held.join(bench) }
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        preview.can_grab = self.held.is_some();
        if preview.can_grab {
            return;
        }
        let world = bench.document.world();
        let Some(grabbed) = under(bench, aim) else {
            let bounds = aim.hits.tile.map(|hit| bench.shown.hit_bounds(world, hit));
            return bounds.into_iter().for_each(|bounds| preview.mark(Tone::Quiet, Mark::Box(bounds)));
        };
        for handle in &bench.handles.0 {
            let is_own = handle.grip.brush().is_some() && handle.grip.brush() == grabbed.grip.brush();
            if handle.grip == grabbed.grip || (is_own && aim.pointer.shift) {
                preview.mark(Tone::Hovered, crate::marks::of_handle(handle));
            } else if is_own && handle.points.len() > 1 && bench.selection.brush() != grabbed.grip.brush() {
                preview.mark(Tone::Quiet, crate::marks::of_handle(handle));
            }
        }
        if let Some(brush) = grabbed.grip.brush().and_then(|id| selection::brush(world, id)) {
            preview.mark(Tone::Hovered, Mark::Label(grabbed.point, brush.name().to_owned()));
        }
        preview.can_grab = true;
        preview.hint = Some(match grabbed.grip {
            Grip::Node { .. } => {
                "Drag the node. Ctrl pulls a branch out of it, and Shift moves the whole network."
            }
            Grip::Edge { .. } => {
                "Drag the edge. Ctrl pulls a branch, Shift moves the network, and a double click adds a node."
            }
            Grip::Border { .. } => "Drag the border. Ctrl adds a corner, and Shift moves the whole area.",
            Grip::Whole { .. } | Grip::Object(_) => "Drag to move it.",
        });
    }
}
