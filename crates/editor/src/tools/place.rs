//! Placing objects, and linking one to another.

use super::{Bench, Tool};
use crate::aim::Aim;
use crate::handles::{Grabbed, Grip};
use crate::objects;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::Selection;
use crate::space::in_column;
use anyhow::{Result, bail};
use glam::DVec3;
use tilecraft::morsels::{ObjectId, Value};
use tilecraft::placed::Transform;

pub(super) struct Place;

/// The middle of a cell's floor, or with Shift the very point.
fn position(aim: &Aim) -> Option<DVec3> {
    let spot = aim.free()?;
    Some(if aim.pointer.shift { spot.point } else { in_column(spot.cell.into(), spot.cell.y.into()) })
}

impl Tool for Place {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(at) = position(aim) else { return Ok(()) };
        let transform =
            objects::turned(Transform::at(at.into()), 90.0 * f64::from(bench.kit.turn.index() % 4));
        *bench.selection =
            Selection::Object(objects::place(bench.document, &bench.kit.object_type, transform)?);
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let (Some(at), world) = (position(aim), bench.document.world()) else { return };
        let ahead = DVec3::from(
            tilecraft::Orientation::turn_y((bench.kit.turn.index() % 4).into()).apply([0.0, 0.0, -0.9]),
        );
        preview.mark(Tone::Hovered, Mark::Arrow([at, at + ahead]));
        preview.mark(Tone::Hovered, Mark::Dot(at));
        let kind = world
            .objects()
            .object_type(&bench.kit.object_type)
            .and_then(|own| own.property("kind")?.default_value());
        if let Some(Value::String(kind)) = kind {
            let cell = crate::space::cell_at(at);
            preview.ghost(world.tile(kind).ok().map(|tile| (cell, world.kinds()[tile.kind()].slot, tile)));
        }
    }
}

#[derive(Default)]
pub(super) struct Link(Option<(ObjectId, DVec3)>);

fn object_under(bench: &Bench<'_>, aim: &Aim) -> Option<(ObjectId, DVec3)> {
    match bench.handles.under(aim, |grip| matches!(grip, Grip::Object(_)))? {
        Grabbed { grip: Grip::Object(id), point, .. } => Some((id, point)),
        _ => None,
    }
}

impl Tool for Link {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        self.0 = object_under(bench, aim);
        let Some((id, _)) = self.0 else { bail!("a link is dragged from one object to another") };
        *bench.selection = Selection::Object(id);
        Ok(())
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        match self.0.take().zip(object_under(bench, aim)) {
            Some(((from, _), (to, _))) if from != to => objects::link(bench.document, from, to),
            _ => Ok(()),
        }
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let over = object_under(bench, aim).map(|(_, point)| point);
        preview.can_grab = over.is_some();
        over.into_iter().for_each(|at| preview.mark(Tone::Hovered, Mark::Dot(at)));
        if let Some(((_, from), to)) = self.0.zip(over.or_else(|| Some(aim.free()?.point))) {
            preview.mark(Tone::Link, Mark::Arrow([from, to]));
        }
    }
}
