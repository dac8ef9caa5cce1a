//! Dragging a gauge's knob. It stands in for the tool in hand from the press to the release.

use super::{Bench, Tool};
use crate::aim::Aim;
use crate::gauges::Gauge;
use crate::preview::{Preview, Tone};
use anyhow::Result;

pub(crate) struct Lift {
    /// As it was at the press.
    gauge: Gauge,
    /// The pointer's height at the press, and how far it goes for a step. Both are in points.
    from: f32,
    stride: f32,
    value: i32,
    /// Whether the pointer has gone a step at any time.
    has_moved: bool,
}

impl Lift {
    pub(crate) fn new(gauge: Gauge, aim: &Aim) -> Self {
        let (from, stride) = (aim.pointer.pixel.y, gauge.points_a_step(&aim.lens));
        Self { gauge, from, stride, value: gauge.value, has_moved: false }
    }
}

impl Tool for Lift {
    fn press(&mut self, _: &mut Bench<'_>, _: &Aim) -> Result<()> {
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let (steps, range) =
            (((self.from - aim.pointer.pixel.y) / self.stride).round() as i32, self.gauge.range());
        let value = self.gauge.value.saturating_add(steps).clamp(*range.start(), *range.end());
        self.has_moved |= steps != 0;
        if value == self.value {
            return Ok(());
        }
        // Back where it began, what followed the ground does so again.
        bench.document.rewind()?;
        self.value = value;
        if value == self.gauge.value { Ok(()) } else { self.gauge.set(bench.document, Some(value)) }
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let (range, is_down) = (self.gauge.range(), aim.pointer.pixel.y > self.from + self.stride / 2.0);
        if !self.has_moved && aim.pointer.ctrl && self.gauge.is_set {
            return self.gauge.set(bench.document, None);
        } else if !self.has_moved {
            bench.document.remark("Drag the knob up or down to change it.");
        } else if self.value == self.gauge.value && self.value == *range.start() && is_down {
            bench.document.remark(format!("{} cannot be less than {}.", self.gauge.name(), self.value));
        } else if self.value == *range.end() {
            bench.document.remark(format!("{} cannot be more than {}.", self.gauge.name(), self.value));
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, _: &Aim, preview: &mut Preview) {
        let all = Gauge::all(bench.document.world(), *bench.selection);
        all.iter()
            .filter(|own| own.name() == self.gauge.name())
            .for_each(|own| own.show(Tone::Hovered, preview));
        (preview.can_grab, preview.hint) = (true, Some(self.gauge.hint()));
    }
}
