//! The Move tool: [`Grab`] for one thing, and around it selecting several and dragging them together.

use super::grab::Grab;
use super::{Bench, Tool};
use crate::aim::Aim;
use crate::handles::{Grip, Handles};
use crate::padlocks;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::Selection;
use crate::several::{Several, Thing, nodes_of};
use crate::space::{Lens, Sheet, between, cell_at, low_corner, shifted};
use anyhow::Result;
use glam::{DVec3, Vec2};
use std::collections::BTreeMap;
use tilecraft::brush::Rect;
use tilecraft::{CellPos, World};

/// In points. A press that moves less than this is a click.
const SLACK: f32 = 4.0;

#[derive(Default)]
pub(super) struct Arrange {
    grab: Grab,
    held: Option<Held>,
}

struct Held {
    pressed_at: Vec2,
    /// Where the pointer last was, once it has left that.
    dragged_to: Option<Vec2>,
    /// What a click or a band adds to, if Shift or Ctrl was down.
    before: Option<Several>,
    /// What the press alone would select.
    clicked: Selection,
    drag: Drag,
}

enum Drag {
    One,
    Band,
    Several { sheet: Sheet, from: CellPos, moved: [i32; 3] },
}

/// The things that show inside a rectangle of the screen, and how many locked layers were left out.
pub(crate) fn within(
    world: &World,
    handles: &Handles,
    lens: Lens,
    cut: Option<i32>,
    [a, b]: [Vec2; 2],
) -> (Several, usize) {
    let is_inside = |point: &DVec3| lens.project(*point).is_some_and(|at| at.clamp(a.min(b), a.max(b)) == at);
    let (mut things, mut brushes) = (Vec::new(), BTreeMap::<_, (bool, Vec<_>)>::new());
    for (handle, brush) in handles.0.iter().filter_map(|own| Some((own, own.grip.brush()?))) {
        let (is_whole, nodes) = brushes.entry(brush).or_insert((true, Vec::new()));
        match handle.grip {
            Grip::Node { node, .. } => nodes.extend(is_inside(&handle.points[0]).then_some(node.id)),
            Grip::Edge { .. } | Grip::Middle { .. } => {}
            _ => *is_whole &= handle.points.iter().all(is_inside),
        }
    }
    let mut locked = 0;
    for (brush, (is_whole, nodes)) in brushes {
        let is_whole = is_whole && nodes.len() == nodes_of(world.objects(), brush).count();
        if padlocks::is_locked(world, Some(brush)) {
            locked += usize::from(is_whole || !nodes.is_empty());
        } else if is_whole {
            things.push(Thing::Brush(brush));
        } else {
            things.extend(nodes.into_iter().map(|node| Thing::Node { brush, node }));
        }
    }
    // There are handles for only the nearest objects.
    let target = cell_at(DVec3::from(lens.camera.target) / lens.cell);
    let range =
        Rect::single(target.into()).grown((3.0 * lens.camera.distance / lens.cell.x).max(64.0) as u32);
    for placed in range.cells().map_or(Vec::new(), |cells| world.placed_in(cells)) {
        let at = DVec3::from(placed.transform.position);
        if cut.is_none_or(|y| cell_at(at).y <= y) && is_inside(&at) && world.objects().contains(placed.id) {
            things.push(Thing::Object(placed.id));
        }
    }
    (things.into_iter().collect(), locked)
}

pub(crate) fn left_out(locked: usize) -> String {
    let layers = if locked == 1 { "layer was" } else { "layers were" };
    format!("{locked} locked {layers} left out of the selection.")
}

/// Whether a handle belongs to what is selected. An edge does if both of its ends do.
pub(crate) fn is_among(world: &World, several: &Several, grip: Grip) -> bool {
    match grip {
        Grip::Object(id) => several.holds(Thing::Object(id)),
        Grip::Node { brush, node } => several.holds(Thing::Node { brush, node: node.id }),
        Grip::Edge { brush, edge } | Grip::Middle { brush, edge } => {
            world.brushes().edge(edge).is_some_and(|edge| {
                edge.ends().iter().all(|end| several.holds(Thing::Node { brush, node: end.id }))
            })
        }
        _ => grip.brush().is_some_and(|brush| several.holds(Thing::Brush(brush))),
    }
}

/// The point of a selected thing's handle that is under the pointer.
fn handle_among(bench: &Bench<'_>, aim: &Aim) -> Option<DVec3> {
    let counts = |grip| is_among(bench.document.world(), &bench.document.several, grip);
    (*bench.selection == Selection::Several).then(|| bench.handles.under(aim, counts))?.map(|own| own.point)
}

impl Held {
    fn band(&self, bench: &mut Bench<'_>, aim: &Aim) -> usize {
        let corners = [self.pressed_at, aim.pointer.pixel];
        let (inside, locked) =
            within(bench.document.world(), bench.handles, aim.lens, aim.level.cut(), corners);
        *bench.selection =
            bench.document.select(inside.iter().chain(self.before.iter().flat_map(Several::iter)).collect());
        locked
    }
}

impl Arrange {
    /// Whether the press has taken hold of something, as it does of a building by any of its tiles.
    fn has_grabbed(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> bool {
        let mut held = Preview::default();
        self.grab.preview(bench, aim, &mut held);

        held.can_grab
    }
}

impl Tool for Arrange {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let (was, handle) = (*bench.selection, handle_among(bench, aim));
        let before = (aim.pointer.shift || aim.pointer.ctrl).then(|| was.things(bench.document));
        self.grab.press(bench, aim)?;
        let clicked = *bench.selection;
        let is_tile = matches!(clicked, Selection::Cell { .. } | Selection::Nothing);
        let is_own = clicked.brush().is_some_and(|id| bench.document.several.holds(Thing::Brush(id)));
        let tile = aim.hits.tile.filter(|_| was == Selection::Several && is_tile && is_own);
        let drag = match handle.or(tile.map(|hit| hit.point)).filter(|_| before.is_none()) {
            Some(point) => {
                *bench.selection = was;
                let sheet = match aim.lens.slice() {
                    Some(slice) => slice.sheet(),
                    None => Sheet::through(cell_at(point), point, 1),
                };
                Drag::Several {
                    sheet,
                    from: sheet.meet(aim.ray).map_or(cell_at(point), |own| own.0),
                    moved: [0; 3],
                }
            }
            None if is_tile && (before.is_some() || !self.has_grabbed(bench, aim)) => Drag::Band,
            None => Drag::One,
        };
        if !matches!(drag, Drag::One) {
            self.grab = Grab::default();
        }
        self.held = Some(Held { pressed_at: aim.pointer.pixel, dragged_to: None, before, clicked, drag });
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = &mut self.held else { return Ok(()) };
        let (pixel, last) = (aim.pointer.pixel, held.dragged_to);
        held.dragged_to = (last.is_some() || pixel.distance(held.pressed_at) >= SLACK).then_some(pixel);
        match &mut held.drag {
            Drag::One => return self.grab.drag(bench, aim),
            _ if held.dragged_to.is_none() => {}
            Drag::Band if last == Some(pixel) => {}
            Drag::Band => _ = held.band(bench, aim),
            Drag::Several { sheet, from, moved } => {
                let Some((to, _)) = sheet.meet(aim.ray) else { return Ok(()) };
                let [x, z] = aim.lock.keep(between((*from).into(), to.into()));
                let by = [x, to.y.saturating_sub(from.y), z];
                if by != *moved {
                    let step = [0, 1, 2].map(|axis| by[axis].saturating_sub(moved[axis]));
                    bench.document.several.clone().shift(bench.document, step)?;
                    *moved = by;
                }
            }
        }
        Ok(())
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        self.grab.release(bench, aim)?;
        let Some(held) = self.held.take() else { return Ok(()) };
        match (held.dragged_to, &held.drag, &held.before) {
            (Some(_), Drag::Band, _) => {
                if let locked @ 1.. = held.band(bench, aim) {
                    bench.document.remark(left_out(locked));
                }
            }
            (Some(_), Drag::Several { moved, .. }, _) if *moved != [0; 3] => {
                let nodes = bench.document.several.iter().filter(|own| matches!(own, Thing::Node { .. }));
                let nodes = Vec::from_iter(nodes.map(Thing::id));
                crate::spurs::mend(bench.document, &nodes)?;
            }
            (Some(_), ..) => {}
            (None, _, Some(before)) => {
                let own = held.clicked.things(bench.document).iter().next();
                let things = match own.or(held.clicked.brush().map(Thing::Brush)) {
                    Some(thing) => before.toggled(bench.document.world(), thing),
                    None => {
                        bench.document.remark(match held.clicked {
                            Selection::Object(_) => "That is part of a placed prefab. Click one of its tiles to add all of it.",
                            _ => "Only nodes, layers and objects are selected together. For tiles, drag a box with Select.",
                        });
                        before.clone()
                    }
                };
                // A second click on an edge takes its layer out again, and adds no node.
                (*bench.selection, self.grab) = (bench.document.select(things), Grab::default());
            }
            (None, Drag::Several { .. }, None) => *bench.selection = held.clicked,
            (None, Drag::Band, None) if aim.far().is_some() => bench.document.remark(crate::editor::TOO_FAR),
            (None, ..) => {}
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        match &self.held {
            Some(Held { drag: Drag::Band, pressed_at: a, dragged_to: Some(b), .. }) => {
                let corners = [*a, a.with_x(b.x), *b, a.with_y(b.y), *a];
                preview.mark(Tone::Hovered, Mark::Line(corners.map(|own| aim.lens.ray(own).at(2.0)).into()));
            }
            &Some(Held { drag: Drag::Several { from, moved: [x, y, z], .. }, .. }) => {
                preview.can_grab = true;
                aim.lock.show(low_corner(from) + 0.5, [x, z], preview);
                let text = if y == 0 { format!("{x:+}, {z:+}") } else { format!("{x:+}, {y:+}, {z:+}") };
                preview.mark(Tone::Hovered, Mark::Label(low_corner(shifted(from, [x, y, z])) + 0.5, text));
            }
            None if !aim.pointer.shift && !aim.pointer.ctrl && handle_among(bench, aim).is_some() => {
                preview.can_grab = true;
                preview.hint =
                    Some("Drag to move all that is selected. Shift+click takes this out of the selection.");
            }
            _ => self.grab.preview(bench, aim, preview),
        }
    }
}
