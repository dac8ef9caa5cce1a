//! Choosing the two ends of the route that is shown. It changes nothing in the world.

use super::{Bench, Tool};
use crate::aim::Aim;
use crate::preview::{Mark, Preview, Tone};
use crate::space::{cell_at, in_column};
use anyhow::{Context, Result};
use glam::DVec3;

/// In points.
const REACH: f32 = 12.0;

/// Which end is held, and where the button went down until the pointer has left that.
#[derive(Default)]
pub(super) struct Route(Option<(usize, Option<DVec3>)>);

/// The middle of the column under the pointer, at the height of what is seen there.
fn point_under(aim: &Aim) -> Option<DVec3> {
    let hit = aim.hits.tile?;
    Some(in_column(cell_at(hit.point + aim.ray.direction * 1e-6).into(), (hit.point.y * 2.0).round() / 2.0))
}

fn end_under(bench: &Bench<'_>, aim: &Aim) -> Option<usize> {
    let pixels = bench.kit.route.ends.map(|end| aim.lens.project(end?));
    pixels.iter().rposition(|pixel| pixel.is_some_and(|pixel| pixel.distance(aim.pointer.pixel) <= REACH))
}

impl Tool for Route {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let at = point_under(aim);
        if let Some(end) = end_under(bench, aim) {
            self.0 = Some((end, at));
            return Ok(());
        }
        let ends = &mut bench.kit.route.ends;
        let end = Some(at.context("there is nothing to stand on under the pointer")?);
        *ends = if let [Some(start), None] = *ends { [Some(start), end] } else { [end, None] };
        self.0 = Some((1, at));
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        if let Some(((end, pressed_at), at)) = self.0.as_mut().zip(point_under(aim))
            && *pressed_at != Some(at)
        {
            (bench.kit.route.ends[*end], *pressed_at) = (Some(at), None);
        }
        Ok(())
    }

    fn release(&mut self, _: &mut Bench<'_>, _: &Aim) -> Result<()> {
        self.0 = None;
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        preview.can_grab = self.0.is_some() || end_under(bench, aim).is_some();
        let Some(at) = point_under(aim).filter(|_| !preview.can_grab) else { return };
        if let [Some(_), None] = bench.kit.route.ends {
            (bench.kit.route.aimed, preview.hint) = (Some(at), Some("Click where the route ends."));
        }
        preview.mark(Tone::Quiet, Mark::Dot(at));
    }
}
