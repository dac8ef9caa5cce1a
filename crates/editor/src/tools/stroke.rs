//! Drawing and erasing by hand, along a line, or in a rectangle.

use super::ink::{Dab, How, Ink, erase_loose, is_wall};
use super::{Bench, Tool};
use crate::aim::{Aim, Spot};
use crate::lock::Lock;
use crate::preview::{Mark, Preview, Tone};
use crate::shown::Hits;
use crate::space::{cell_at, low_corner, shifted};
use anyhow::Result;
use glam::DVec3;
use rustc_hash::FxHashSet;
use tilecraft::{CellBox, CellPos, Loose, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Figure {
    Free,
    Line,
    Rectangle,
}

pub(super) struct Stroke {
    figure: Figure,
    erases: bool,
    held: Option<Held>,
}

struct Held {
    ink: Ink,
    slot: Slot,
    from: Spot,
    to: Spot,
    /// Whether it began by replacing a piece on the ground, and so keeps to that level and spares the ground.
    is_on_piece: bool,
    /// The loose instance that an eraser began on. It then takes only loose instances.
    loose: Option<Loose>,
    done: FxHashSet<Dab>,
}

/// The cells from one to another, each touching the last at a face, an edge or a corner.
fn line(from: CellPos, to: CellPos) -> impl Iterator<Item = CellPos> {
    let (from, to) = (low_corner(from) + 0.5, low_corner(to) + 0.5);
    let steps = (to - from).abs().max_element();
    (0..=steps as u32).map(move |step| cell_at(from.lerp(to, f64::from(step) / steps.max(1.0))))
}

/// The walls along the grid line nearest to `from`, as far as `to`, in the layer `y`.
fn wall_run(from: DVec3, to: DVec3, y: i32) -> Dab {
    let (moved, off_line) = ((to - from).abs(), (from - from.round()).abs());
    let runs_along_x = if moved.x.max(moved.z) > 0.6 { moved.x > moved.z } else { off_line.z < off_line.x };
    let cell = |end: DVec3| {
        let on_line = if runs_along_x { end.with_z(from.z.round()) } else { end.with_x(from.x.round()) };
        cell_at(on_line.with_y(y.into()))
    };
    (if runs_along_x { Slot::WallZ } else { Slot::WallX }, CellBox::new(cell(from), cell(to)))
}

/// The walls around a box.
fn walls_around(area: CellBox) -> Vec<Dab> {
    let (low, high, past) = (area.min(), area.max(), shifted(area.max(), [1, 0, 1]));
    let along_x = |z| (Slot::WallZ, CellBox::new([low.x, low.y, z], [high.x, high.y, z]));
    let along_z = |x| (Slot::WallX, CellBox::new([x, low.y, low.z], [x, high.y, high.z]));
    vec![along_x(low.z), along_x(past.z), along_z(low.x), along_z(past.x)]
}

impl Stroke {
    pub(super) fn new(figure: Figure, erases: bool) -> Self {
        Self { figure, erases, held: None }
    }

    fn begin(&self, bench: &Bench<'_>, aim: &Aim) -> Result<Option<Held>> {
        let ink = Ink::of(bench.kit, bench.document.world(), self.erases || aim.pointer.ctrl)?;
        let Some((from, slot)) = ink.spot(bench.kit, aim) else { return Ok(None) };
        let is_on_piece = bench.kit.replaces && aim.piece().is_some_and(|piece| piece.cell == from.cell);
        // A layer hides the loose instances of the base, and cannot reach those of brushes.
        let is_beneath = |cell, loose| {
            bench.kit.layer.is_some()
                && bench.document.world().explain(cell).is_ok_and(|why| why.base_loose.contains(&loose))
        };
        let loose = aim
            .hits
            .tile
            .filter(|_| matches!(ink, Ink::Eraser))
            .and_then(|hit| hit.loose.filter(|own| !is_beneath(hit.cell, *own)));
        Ok(Some(Held { ink, slot, from, to: from, is_on_piece, loose, done: FxHashSet::default() }))
    }

    fn label(&self, ink: &Ink) -> &'static str {
        if ink.erases() { "Erase" } else { ["Draw", "Line", "Rectangle"][self.figure as usize] }
    }
}

impl Held {
    fn draws_walls(&self) -> bool {
        is_wall(self.slot) && !self.ink.erases()
    }

    /// Whether it is put down as the pointer goes. Anything else waits for the release.
    fn is_free(&self, figure: Figure) -> bool {
        figure == Figure::Free && !self.draws_walls()
    }

    /// Whether it leaves the surface where it is, and so can follow it. Cubes that did would pile up towards
    /// the eye, and an eraser would drill a hole.
    fn follows_surface(&self, bench: &Bench<'_>) -> bool {
        match self.ink {
            Ink::Tile(_, Slot::Body) if self.is_on_piece => false,
            Ink::Tile(tile, Slot::Body) => {
                bench.kit.replaces == bench.document.world().kinds()[tile.kind()].is_voxel()
            }
            Ink::Tile(..) | Ink::Value(..) => true,
            Ink::Eraser => false,
        }
    }

    fn put(&self, bench: &mut Bench<'_>, label: &str, dabs: &[Dab]) -> Result<()> {
        if let Some(loose) = self.loose {
            let is_click = matches!(dabs, [(_, area)] if area.volume() == 1);
            return erase_loose(bench, label, dabs, is_click.then_some((self.from.cell, loose)));
        }
        let how = How { replaces: bench.kit.replaces, read: None };
        self.ink.apply(bench, label, dabs, how)
    }

    fn rectangle(&self, thickness: u32) -> CellBox {
        let inwards = if matches!(self.ink, Ink::Eraser) { -1 } else { 1 };
        let depth = self.from.face.normal().map(|part| part * inwards * (thickness.max(1) as i32 - 1));
        CellBox::new(self.from.cell, shifted(self.to.cell, depth))
    }

    fn dabs(&self, figure: Figure, thickness: u32) -> Vec<Dab> {
        match (figure, self.draws_walls()) {
            (Figure::Rectangle, true) => walls_around(self.rectangle(thickness)),
            (Figure::Rectangle, false) => vec![(self.slot, self.rectangle(thickness))],
            (_, true) => vec![wall_run(self.from.point, self.to.point, self.from.cell.y)],
            (_, false) => {
                line(self.from.cell, self.to.cell).map(|cell| (self.slot, CellBox::single(cell))).collect()
            }
        }
    }
}

impl Tool for Stroke {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        self.held = self.begin(bench, aim)?;
        self.drag(bench, aim)
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(mut held) = self.held.take() else { return Ok(()) };
        let (last, is_free) = (held.to, held.is_free(self.figure));
        let sheet = if is_wall(held.slot) { held.from.level_sheet() } else { held.from.sheet() };
        let lock = if self.figure == Figure::Rectangle { Lock::Free } else { aim.lock };
        let to = if is_free && lock == Lock::Free && held.follows_surface(bench) {
            // A stroke along the ground passes under the trees and the roads.
            let beneath = Aim { hits: Hits { tile: aim.hits.surface, ..aim.hits }, ..*aim };
            held.ink.spot(bench.kit, &beneath).map(|(spot, _)| spot)
        } else {
            // The pointer may be on the crown of a tree, well away from its cell, so the drag goes by its move.
            let (start, now) = (cell_at(held.from.point), sheet.meet(aim.ray));
            now.map(|(_, point)| {
                let mut by = (low_corner(cell_at(point)) - low_corner(start)).as_ivec3().to_array();
                by[sheet.axis] = 0;
                // On a wall, up and down takes the place of the axis that leads into it.
                let [x, z] = [0, 2].map(|axis| if axis == sheet.axis { 1 } else { axis });
                [by[x], by[z]] = lock.keep([by[x], by[z]]);
                Spot { cell: shifted(held.from.cell, by), point, ..held.from }
            })
        };
        held.to = to.unwrap_or(last);
        let mut result = Ok(());
        if is_free {
            let is_level = last.cell.to_array()[sheet.axis] == held.to.cell.to_array()[sheet.axis];
            let cells = line(if is_level { last.cell } else { held.to.cell }, held.to.cell);
            let dabs = cells.map(|cell| (held.slot, CellBox::single(cell)));
            let dabs: Vec<_> = dabs.filter(|dab| held.done.insert(*dab)).collect();
            if !dabs.is_empty() {
                result = held.put(bench, self.label(&held.ink), &dabs);
            }
        }
        self.held = Some(held);
        result
    }

    fn release(&mut self, bench: &mut Bench<'_>, _: &Aim) -> Result<()> {
        let Some(held) = self.held.take().filter(|held| !held.is_free(self.figure)) else { return Ok(()) };
        held.put(bench, self.label(&held.ink), &held.dabs(self.figure, bench.kit.thickness))
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let idle = if self.held.is_none() { self.begin(bench, aim).ok().flatten() } else { None };
        let Some(held) = self.held.as_ref().or(idle.as_ref()) else { return };
        let tone = if held.ink.erases() { Tone::Danger } else { Tone::Hovered };
        if let (Ink::Eraser, Some(hit), true) = (&held.ink, aim.hits.tile, idle.is_some()) {
            let bounds = bench.shown.hit_bounds(bench.document.world(), hit);
            return preview.mark(tone, Mark::Box(bounds));
        }
        if held.is_free(self.figure) && idle.is_none() {
            return preview.outline(tone, CellBox::single(held.to.cell));
        }
        let dabs = held.dabs(self.figure, bench.kit.thickness);
        held.ink.preview(&dabs, preview);
        match self.figure {
            Figure::Rectangle => preview.measure(tone, held.rectangle(bench.kit.thickness)),
            _ if held.draws_walls() => {}
            _ => dabs.iter().take(256).for_each(|dab| preview.outline(tone, dab.1)),
        }
    }
}
