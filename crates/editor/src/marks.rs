//! The marks that do not depend on the pointer: handles, the selection and links.

use crate::document::Document;
use crate::handles::{Border, Grip, Handle, Handles};
use crate::objects;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::{self, Selection};
use crate::shown::Shown;
use crate::tools::ToolKind;
use glam::DVec3;
use tilecraft::CellBox;

/// With more objects than this in reach, only the selected one is named.
const MOST_NAMED: usize = 24;

pub(crate) fn of_handle(handle: &Handle) -> Mark {
    match (&handle.points[..], handle.grip) {
        (&[at], Grip::Node { .. } | Grip::Object(_)) => Mark::Dot(at),
        (&[at], Grip::Middle { .. }) => Mark::Plus(at),
        (&[at], _) => Mark::Square(at),
        (points, _) => Mark::Line(points.to_vec()),
    }
}

pub(crate) fn of_handles(
    document: &Document,
    handles: &Handles,
    selection: Selection,
    tool: ToolKind,
    preview: &mut Preview,
) {
    let world = document.world();
    let shows_objects = matches!(tool, ToolKind::Move | ToolKind::Object | ToolKind::Link);
    let count = handles.0.iter().filter(|handle| matches!(handle.grip, Grip::Object(_))).count();
    for handle in &handles.0 {
        let is_selected = handle.grip.brush().is_some() && handle.grip.brush() == selection.brush();
        let tone = match (handle.grip, selection) {
            (Grip::Object(id), _) if shows_objects => {
                let (at, is_selected) = (handle.points[0], selection == Selection::Object(id));
                let tone = if is_selected { Tone::Selected } else { Tone::Link };
                for link in world.brushes().objects().links(id).filter(|link| !link.owns) {
                    let to = objects::transform(world, link.to).map(|to| DVec3::from(to.position));
                    to.into_iter().for_each(|to| preview.mark(tone, Mark::Arrow([at, to])));
                }
                if let Some(object) = objects::find(world, id).filter(|_| is_selected || count <= MOST_NAMED)
                {
                    preview.mark(tone, Mark::Label(at, objects::title(object).to_owned()));
                }
                tone
            }
            _ if !matches!(tool, ToolKind::Move | ToolKind::Path | ToolKind::Area) => continue,
            (Grip::Node { node, .. }, Selection::Node { node: own, .. }) if node.id == own => Tone::Hovered,
            (Grip::Edge { edge, .. }, Selection::Edge { edge: own, .. }) if edge == own => {
                // It points the way that the edge was drawn, which says where its left and right are.
                let from =
                    world.objects().links(edge).find(|link| *link.property == "from").map(|link| link.to);
                let is_forward =
                    world.brushes().edge(edge).is_some_and(|edge| Some(edge.ends()[0].id) == from);
                let index = (handle.points.len() - 1) / 4;
                let [a, b] = [handle.points[index], handle.points[index + 1]];
                preview.mark(
                    Tone::Hovered,
                    Mark::Arrow(if is_forward { [a, a.midpoint(b)] } else { [b, a.midpoint(b)] }),
                );
                Tone::Hovered
            }
            (Grip::Border { border, .. }, Selection::Corner { index, .. })
                if is_selected && border == Border::Corner(index) =>
            {
                Tone::Hovered
            }
            (Grip::Middle { .. }, _) if tool != ToolKind::Move => continue,
            _ if is_selected => Tone::Selected,
            (Grip::Node { .. }, _) if tool != ToolKind::Area => Tone::Quiet,
            _ => continue,
        };
        preview.mark(tone, of_handle(handle));
    }
}

pub(crate) fn of_selection(
    document: &Document,
    shown: &mut Shown,
    selection: Selection,
    preview: &mut Preview,
) {
    let world = document.world();
    if let Some((area, _)) = selection.brush().and_then(|id| selection::brush(world, id)?.placed()) {
        preview.outline(Tone::Selected, area);
    }
    match selection {
        Selection::Cell { cell, loose: Some(loose), .. } => {
            preview.mark(Tone::Hovered, Mark::Box(shown.loose_bounds(world, cell, loose)))
        }
        Selection::Cell { cell, slot, .. } => match shown.tile(slot, cell) {
            Some(tile) => preview.mark(Tone::Hovered, Mark::Box(shown.tile_bounds(world, cell, slot, tile))),
            None => preview.outline(Tone::Hovered, CellBox::single(cell)),
        },
        Selection::Box(area) => preview.measure(Tone::Selected, area),
        _ => {}
    }
}
