//! Direct manipulation: dragging nodes, edges, borders, whole brushes and objects. The world changes with
//! every move, so the tiles follow during the drag.

use super::{Bench, Tool};
use crate::aim::{Aim, Pointer};
use crate::gauges::find_node;
use crate::ground::is_landform;
use crate::handles::{Border, Grabbed, Grip, outline};
use crate::objects;
use crate::outlines::{self, reshaped, shape_of, with_corner};
use crate::preview::{Mark, Preview, Tone};
use crate::selection::{self, Selection, brush_name};
use crate::space::{between, cell_at};
use crate::spurs::{self, Rider};
use anyhow::{Context, Result};
use glam::{DVec3, Vec2};
use tilecraft::World;
use tilecraft::brush::{Column, Node, Point, Rect, Shape, Style};
use tilecraft::morsels::ObjectId;

/// In points. A press that moves less than this is a click.
const SLACK: f32 = 4.0;
/// In seconds.
const DOUBLE_CLICK: f64 = 0.4;

#[derive(Default)]
pub(super) struct Grab {
    held: Option<Held>,
    last_click: Option<Pointer>,
}

struct Held {
    grabbed: Grabbed,
    action: Action,
    /// Where the button went down, until the pointer has left it.
    pressed_at: Option<Vec2>,
    from: Column,
    moved: [i32; 2],
    /// Whether the last move made or deleted parts of a network. The next then starts again from the press.
    starts_again: bool,
}

enum Action {
    /// One node, or the two of an edge, as they were at the press.
    Nodes(Vec<Node>, Vec<Rider>),
    Branch(String, Point),
    /// A new node in an edge.
    Bend(ObjectId, Point),
    Whole(String),
    Border(String, Shape, Border),
    Object(ObjectId, [f64; 3]),
}

/// An area's border and its middle lie over much else, so only the selected area's come before other handles.
fn under(bench: &Bench<'_>, aim: &Aim) -> Option<Grabbed> {
    let selected = bench.selection.brush();
    let is_outer = |grip| matches!(grip, Grip::Border { .. } | Grip::Whole { .. } | Grip::Middle { .. });
    let first = bench.handles.under(aim, |grip| !is_outer(grip) || grip.brush() == selected);
    first.or_else(|| bench.handles.under(aim, |grip| matches!(grip, Grip::Border { .. })))
}

fn action(world: &World, grabbed: Grabbed, aim: &Aim) -> Result<Action> {
    let Some(id) = grabbed.grip.brush() else {
        let Grip::Object(id) = grabbed.grip else { unreachable!("all else is of a brush") };
        return Ok(Action::Object(id, grabbed.point.into()));
    };
    let name = brush_name(world, id)?;
    let nodes = |nodes: &[Node]| {
        Action::Nodes(nodes.to_vec(), Rider::on(world, &Vec::from_iter(nodes.iter().map(|node| node.id))))
    };
    Ok(match (grabbed.grip, grabbed.on_network(world)) {
        _ if aim.pointer.shift => Action::Whole(name),
        (_, Some(point)) if aim.pointer.ctrl => Action::Branch(name, point),
        (Grip::Node { node, .. }, _) => nodes(&[node]),
        (Grip::Edge { edge, .. }, _) => {
            nodes(&world.brushes().edge(edge).context("the edge is gone")?.ends())
        }
        (Grip::Middle { edge, .. }, Some(point)) => Action::Bend(edge, point),
        (Grip::Border { border: Border::Side(side), .. }, _) if aim.pointer.ctrl => {
            let shape = with_corner(shape_of(world, id)?, side, cell_at(grabbed.point).into());
            Action::Border(name, shape, Border::Corner(side + 1))
        }
        (Grip::Border { border, .. }, _) => Action::Border(name, shape_of(world, id)?.clone(), border),
        _ => Action::Whole(name),
    })
}

impl Held {
    fn new(grabbed: Grabbed, action: Action, aim: &Aim, from: Column) -> Self {
        let pressed_at = Some(aim.pointer.pixel);
        Self { grabbed, action, pressed_at, from, moved: [0; 2], starts_again: false }
    }

    fn column(grabbed: Grabbed, world: &World, aim: &Aim) -> Option<Column> {
        let y = grabbed.point.y.floor() as i32;
        match grabbed.grip {
            Grip::Object(_) => aim.free().map(|spot| spot.cell.into()),
            // A hill or a plateau would get in the way of its own drag.
            grip if is_landform(grip.brush().and_then(|id| selection::style_of(world, id))) => {
                aim.column_at(y)
            }
            _ => aim.brush_column(world, grabbed.fixed, y),
        }
    }

    fn move_to(&mut self, bench: &mut Bench<'_>, aim: &Aim, by @ [dx, dz]: [i32; 2]) -> Result<()> {
        let document = &mut *bench.document;
        // A drag that has come back to where it began leaves no step to undo.
        if std::mem::take(&mut self.starts_again) || by == [0, 0] {
            document.rewind()?;
            self.moved = [0, 0];
        }
        let moved = |point: &Point| Point { column: point.column.offset(dx, dz), ..*point };
        let mut new_node = None;
        match &self.action {
            _ if by == [0, 0] => {}
            Action::Nodes(nodes, riders) => {
                let label = if nodes.len() == 1 { "Move node" } else { "Move edge" };
                let ids: Vec<_> = nodes.iter().map(|node| node.id).collect();
                document.edit_brushes(label, |edit| {
                    nodes.iter().try_for_each(|node| edit.move_node(node.id, moved(&node.at)))
                })?;
                self.starts_again = spurs::mend(document, &ids)?;
                for rider in riders {
                    let (id, to) = (rider.node.id, rider.place(document.world(), &ids));
                    if find_node(document.world(), id).is_some_and(|now| now.at != to) {
                        document.edit_brushes(label, |edit| edit.move_node(id, to))?;
                        self.starts_again |= spurs::mend(document, &[id])?;
                    }
                }
            }
            Action::Whole(name) => {
                let step = [dx - self.moved[0], 0, dz - self.moved[1]];
                document.edit_brushes("Move layer", |edit| edit.offset(name, step))?
            }
            Action::Border(name, shape, border) => {
                let new = reshaped(shape, *border, self.from, by);
                document.edit_brushes("Reshape area", |edit| edit.reshape(name, &new))?;
                if let (Some(brush), Border::Corner(index)) = (self.grabbed.grip.brush(), *border) {
                    // A rectangle's corners change places when it is turned inside out.
                    let (corners, at) = (outline(&new), outline(shape)[index].offset(dx, dz));
                    let mut indices = [index].into_iter().chain(0..corners.len());
                    let index = indices.find(|own| corners[*own] == at).unwrap_or(index);
                    *bench.selection = Selection::Corner { brush, index };
                }
            }
            // The new end may split or join whatever it passes over.
            Action::Branch(name, from) => {
                new_node = Some(
                    document.edit_brushes("Pull a branch", |edit| edit.branch(name, *from, moved(from)))?,
                )
            }
            Action::Bend(edge, from) => {
                new_node =
                    Some(document.edit_brushes("Bend edge", |edit| edit.split_edge(*edge, moved(from)))?)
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
        if let Some((node, brush)) = new_node.zip(self.grabbed.grip.brush()) {
            (*bench.selection, self.starts_again) = (Selection::Node { brush, node }, true);
            spurs::steer(document, &[node])?;
        }
        self.moved = by;
        Ok(())
    }

    /// A node that is dropped on another of its network becomes that one, and so does a corner.
    fn drop(&self, bench: &mut Bench<'_>) -> Result<()> {
        let Some(brush) = self.grabbed.grip.brush() else { return Ok(()) };
        match &self.action {
            Action::Nodes(nodes, _) => nodes.iter().try_for_each(|node| join(bench, brush, node.id)),
            Action::Border(_, Shape::Polygon(_), Border::Corner(index)) => {
                let corners = outline(shape_of(bench.document.world(), brush)?);
                let (count, own) = (corners.len(), corners.get(*index));
                if count > 3 && [1, count - 1].iter().any(|by| corners.get((index + by) % count) == own) {
                    *bench.selection = Selection::Brush(brush);
                    outlines::delete_corner(bench.document, brush, *index)?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn show(&self, world: &World, aim: &Aim, preview: &mut Preview) {
        let ([dx, dz], from) = (self.moved, self.grabbed.point);
        let shape = self.grabbed.grip.brush().and_then(|id| shape_of(world, id).ok());
        let text = match (&self.action, shape) {
            (Action::Border(..), Some(shape)) => outlines::size(shape),
            _ => match self.moved {
                [_, 0] => format!("x {dx:+}"),
                [0, _] => format!("z {dz:+}"),
                _ => format!("x {dx:+}, z {dz:+}"),
            },
        };
        aim.lock.show(from, self.moved, preview);
        preview.mark(Tone::Hovered, Mark::Label(from + DVec3::new(dx.into(), 0.0, dz.into()), text));
        preview.hint = Some(
            "{Keep a drag to X} or {Keep a drag to Z} keeps the drag to that axis, and Shift to the nearer one. Escape takes it back.",
        );
    }
}

fn join(bench: &mut Bench<'_>, brush: ObjectId, own: ObjectId) -> Result<()> {
    let world = bench.document.world();
    let Some(Node { at, .. }) = find_node(world, own) else { return Ok(()) };
    let edges = world.brushes().edges_in(Rect::single(at.column));
    let nodes = edges.into_iter().flat_map(|edge| edge.ends().map(|node| (edge.brush(), node)));
    let met = nodes
        .filter(|(_, node)| node.id != own && node.at == at)
        .max_by_key(|(network, _)| *network == brush);
    let Some((network, other)) = met else { return Ok(()) };
    let name = brush_name(world, brush)?;
    if network != brush {
        let other = brush_name(world, network)?;
        bench.document.remark(format!(
            "`{name}` and `{other}` are two layers, so their nodes meet here and do not become one."
        ));
        return Ok(());
    }
    *bench.selection = Selection::Node { brush, node: other.id };
    let is_gone = bench.document.edit_brushes("Move node", |edit| {
        edit.join_nodes(other.id, own)?;
        let is_bare = edit.draft().links(brush).all(|link| !link.owns);
        if is_bare { edit.remove(&name).map(|()| true) } else { Ok(false) }
    })?;
    if is_gone {
        bench.document.remark(format!("The two ends of `{name}` have met, so it is gone."));
    }
    spurs::mend(bench.document, &[other.id]).map(drop)
}

/// What a double click does: it puts a node into an edge, or a corner into a side. Says whether it was on either.
fn divide(bench: &mut Bench<'_>, grabbed: Grabbed) -> Result<bool> {
    let world = bench.document.world();
    *bench.selection = match (grabbed.grip, grabbed.on_network(world)) {
        (Grip::Edge { brush, edge } | Grip::Middle { brush, edge }, Some(at)) => {
            let node = bench.document.edit_brushes("Add node", |edit| edit.split_edge(edge, at))?;
            spurs::steer(bench.document, &[node])?;
            Selection::Node { brush, node }
        }
        (Grip::Border { brush, border: Border::Side(side) }, _) => {
            let shape = with_corner(shape_of(world, brush)?, side, cell_at(grabbed.point).into());
            let name = brush_name(world, brush)?;
            bench.document.edit_brushes("Add corner", |edit| edit.reshape(&name, &shape))?;
            Selection::Corner { brush, index: side + 1 }
        }
        _ => return Ok(false),
    };
    Ok(true)
}

impl Tool for Grab {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(grabbed) = under(bench, aim) else {
            let hit = aim.hits.tile;
            *bench.selection = hit.map_or(Selection::Nothing, |hit| Selection::of_hit(bench.document, hit));
            // A placed prefab or a building can be dragged by any of its tiles.
            let world = bench.document.world();
            let is_built = |brush: &&tilecraft::brush::Brush| {
                let style = selection::style_of(world, brush.id());
                let has_roof = matches!(style, Some(Style::Room(room)) if room.roof.is_some());
                brush.placed().is_some() || has_roof && brush.shape().is_some()
            };
            let built = bench.selection.brush().and_then(|id| selection::brush(world, id)).filter(is_built);
            if let Some((hit, brush)) = hit.zip(built) {
                let grabbed = Grabbed {
                    grip: Grip::Whole { brush: brush.id() },
                    point: hit.point,
                    fixed: Some(hit.cell.y),
                };
                let action = Action::Whole(brush.name().to_owned());
                self.held = aim.column_at(hit.cell.y).map(|from| Held::new(grabbed, action, aim, from));
            }
            return Ok(());
        };
        *bench.selection = match grabbed.grip {
            Grip::Node { brush, node } => Selection::Node { brush, node: node.id },
            Grip::Edge { brush, edge } | Grip::Middle { brush, edge } => {
                Selection::Edge { brush, edge, tile: aim.hits.tile.map(|hit| (hit.cell, hit.slot)) }
            }
            Grip::Border { brush, border: Border::Corner(index) } => Selection::Corner { brush, index },
            Grip::Border { brush, .. } | Grip::Whole { brush } => Selection::Brush(brush),
            Grip::Object(id) => Selection::Object(id),
        };
        let is_second = self.last_click.take().is_some_and(|first| {
            aim.pointer.time - first.time < DOUBLE_CLICK
                && first.pixel.distance(aim.pointer.pixel) < 2.0 * SLACK
        });
        if is_second && divide(bench, grabbed)? {
            return Ok(());
        }
        let world = bench.document.world();
        let from = Held::column(grabbed, world, aim)
            .context("it cannot be dragged from this angle; look at it from higher up")?;
        self.held = Some(Held::new(grabbed, action(world, grabbed, aim)?, aim, from));
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = &mut self.held else { return Ok(()) };
        held.pressed_at = held.pressed_at.filter(|pixel| pixel.distance(aim.pointer.pixel) < SLACK);
        let to =
            Held::column(held.grabbed, bench.document.world(), aim).filter(|_| held.pressed_at.is_none());
        match to.map(|to| aim.lock.keep(between(held.from, to))) {
            Some(by) if by != held.moved => held.move_to(bench, aim, by),
            _ => Ok(()),
        }
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = self.held.take() else { return Ok(()) };
        self.last_click = held.pressed_at.map(|_| aim.pointer);
        if held.moved == [0, 0] { Ok(()) } else { held.drop(bench) }
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let world = bench.document.world();
        if let Some(held) = &self.held {
            preview.can_grab = true;
            if held.pressed_at.is_none() {
                held.show(world, aim, preview);
            }
            return;
        }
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
        // A selected brush may have a knob there.
        let named = grabbed.grip.brush().filter(|id| bench.selection.brush() != Some(*id));
        if let Some(brush) = named.and_then(|id| selection::brush(world, id)) {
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
            Grip::Middle { .. } => "Drag to bend the curve here.",
            Grip::Border { border: Border::Corner(_), .. } => {
                "Drag the corner, or click it and press {Delete}. Shift moves the whole area."
            }
            Grip::Border { border: Border::Side(_), .. } => {
                "Drag the side. Ctrl or a double click adds a corner, and Shift moves the whole area."
            }
            Grip::Border { .. } => "Drag the rim. Shift moves the whole area.",
            Grip::Whole { .. } | Grip::Object(_) => "Drag to move it.",
        });
    }
}
