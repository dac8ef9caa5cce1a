//! Raising, lowering, flattening and smoothing the ground. A column keeps its top tile, so grass stays on top.
//! Cubes move by whole cells, and smooth ground by the steps of its fill.

use super::{Bench, Kit, Sculpting, Tool};
use crate::aim::Aim;
use crate::ground::Ground;
use crate::handles::Drape;
use crate::outlines::distance;
use crate::preview::{Mark, Preview, Tone};
use crate::space::{between, in_column, shifted};
use anyhow::Result;
use glam::DVec3;
use rustc_hash::FxHashMap;
use tilecraft::brush::{Column, Rect};
use tilecraft::grid::Fill;
use tilecraft::{CellPos, Premise, Slot, Tile};

/// Seconds between two dabs while the button is held, at a speed of 1.
const PERIOD: f64 = 0.5;
/// The preview shows the ground after this many dabs.
const AHEAD: f64 = 4.0;

#[derive(Default)]
pub(super) struct Sculpt(Option<Held>);

struct Held {
    sculpting: Sculpting,
    /// The height of the ground where it was pressed. The drag stays at this height, or a hill would grow towards the eye.
    y: f64,
    from: Column,
    centre: Column,
    due: f64,
    /// The part of a step that each column has yet to move.
    owed: FxHashMap<Column, f64>,
    has_changed: bool,
}

/// Moves the top of a column one cell up or down.
fn step(ground: &Ground<'_>, top: CellPos, up: bool, cells: &mut Vec<(CellPos, Option<Tile>)>) {
    let (Some(above), Some(below)) = (top.offset([0, 1, 0]), top.offset([0, -1, 0])) else { return };
    let (skin, cover) = (ground.tile(top), ground.tile(above));
    if up {
        cells.extend([(above, skin), (top, ground.tile(below).or(skin))]);
    } else {
        // Whatever covered the column, such as a lake, comes down with it.
        let is_deep = cover.is_some() && ground.top(top.into()) > Some(top.y);
        cells.extend([(below, skin), (top, cover)]);
        cells.extend((!is_deep).then_some((above, None)));
    }
}

/// Moves the top of a smooth column by up to a cell's worth of steps.
fn pour(ground: &Ground<'_>, top: CellPos, skin: Tile, steps: i32, cells: &mut Vec<(CellPos, Option<Tile>)>) {
    let (whole, sum) = (i32::from(Fill::STEPS), i32::from(skin.fill().steps()) + steps - 1);
    let (by, fill) = (sum.div_euclid(whole), Fill::new(sum.rem_euclid(whole) as u8 + 1));
    (by != 0).then(|| step(ground, top, by > 0, cells));
    let [new, under] = [by, by - 1].map(|dy| shifted(top, [0, dy, 0]));
    // On a slope, the cell under a partly full one shows too.
    let shows = by > 0 || ground.tile(under).is_some_and(|tile| ground.is_smooth(tile));
    cells.extend(shows.then_some((under, Some(skin.with_fill(Fill::FULL)))));
    cells.push((new, Some(skin.with_fill(fill))));
}

/// From 1 in the middle to nothing at the rim, and `None` outside.
fn strength(centre: Column, column: Column, radius: u32) -> Option<f64> {
    let out = distance(centre, column) / (f64::from(radius) + 0.5);
    (out < 1.0).then(|| (1.0 - out * out).powi(2))
}

fn sculpting(kit: &Kit, aim: &Aim) -> Sculpting {
    match (kit.sculpting, aim.pointer.ctrl, aim.pointer.shift) {
        (_, _, true) => Sculpting::Smooth,
        (Sculpting::Raise, true, _) => Sculpting::Lower,
        (Sculpting::Lower, true, _) => Sculpting::Raise,
        (own, ..) => own,
    }
}

/// Two cuts through the ground as a few dabs would leave it. Flattening goes towards `level`.
fn profiles(
    ground: &Ground<'_>,
    sculpting: Sculpting,
    centre: Column,
    radius: u32,
    level: f64,
) -> [Vec<DVec3>; 2] {
    let height = |column: Column| Some(ground.height_of(column.at(ground.solid_top(column)?)));
    let after = |column: Column| {
        let (y, strength) = (height(column)?, strength(centre, column, radius).unwrap_or(0.0));
        let is_smooth =
            ground.tile(column.at(ground.solid_top(column)?)).is_some_and(|own| ground.is_smooth(own));
        let rise = strength * AHEAD * if is_smooth { 0.5 } else { 1.0 };
        let around = || Vec::from_iter(Rect::single(column).grown(1).columns().filter_map(height));
        let y = match sculpting {
            Sculpting::Raise => y + rise,
            Sculpting::Lower => y - rise,
            Sculpting::Flatten if strength > 0.0 => level,
            Sculpting::Flatten => y,
            Sculpting::Smooth => Some(around()).map_or(y, |all| all.iter().sum::<f64>() / all.len() as f64),
        };
        Some(in_column(column, y))
    };
    let reach = radius as i32 + 1;
    [[1, 0], [0, 1]]
        .map(|[x, z]| (-reach..=reach).filter_map(|by| after(centre.offset(x * by, z * by))).collect())
}

impl Held {
    fn dab(&mut self, ground: &Ground<'_>, radius: u32) -> Vec<(CellPos, Option<Tile>)> {
        let columns = Rect::single(self.centre).grown(radius);
        let tops = columns.grown(1).columns().filter_map(|column| Some(column.at(ground.solid_top(column)?)));
        let tops: FxHashMap<Column, _> = tops.map(|top| (top.into(), (top, ground.height_of(top)))).collect();
        let mut cells = Vec::new();
        for (column, (top, y)) in columns.columns().filter_map(|column| Some((column, *tops.get(&column)?))) {
            let Some(strength) = strength(self.centre, column, radius) else { continue };
            let smooth = ground.tile(top).filter(|tile| ground.is_smooth(*tile));
            let grain = smooth.map_or(1.0, |_| Fill::STEPS.into());
            // Smooth ground would show the rim of the circle as a step.
            let eased = |cells: f64| (cells * grain * smooth.map_or(1.0, |_| strength.sqrt())).round();
            let steps = match self.sculpting {
                Sculpting::Raise | Sculpting::Lower => {
                    let owed = self.owed.entry(column).or_insert(0.7);
                    *owed += strength * smooth.map_or(1.0, |_| grain / 2.0);
                    let whole = owed.floor();
                    *owed -= whole;
                    if self.sculpting == Sculpting::Raise { whole } else { -whole }
                }
                Sculpting::Flatten => eased(self.y - y),
                Sculpting::Smooth => {
                    let around = Rect::single(column).grown(1).columns().filter_map(|near| tops.get(&near));
                    let rises: Vec<_> = around.map(|near| near.1 - y).collect();
                    eased(rises.iter().sum::<f64>() / rises.len() as f64)
                }
            };
            match smooth {
                _ if steps == 0.0 => {}
                Some(skin) => pour(ground, top, skin, steps.clamp(-grain, grain) as i32, &mut cells),
                None => step(ground, top, steps > 0.0, &mut cells),
            }
        }
        cells
    }
}

impl Tool for Sculpt {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(above) = aim.above_ground(bench.document.world()) else {
            anyhow::bail!("there is no ground here to shape; draw a rectangle of cubes first");
        };
        let sculpting = sculpting(bench.kit, aim);
        let ground = Ground::new(bench.document.world(), aim.level.cut());
        // At the side of a cliff, that is the height of the cube that was pressed.
        let (y, due) =
            (ground.height(above.into()).unwrap_or(f64::MAX).min(above.y.into()), aim.pointer.time);
        let centre = above.into();
        if ground.plateau_top(centre).is_some() {
            bench.document.remark(
                "This shapes the ground under the plateau. To raise the plateau, drag its knob with Move.",
            );
        }
        self.0 = Some(Held {
            sculpting,
            y,
            from: centre,
            centre,
            due,
            owed: FxHashMap::default(),
            has_changed: false,
        });
        self.drag(bench, aim)
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = self.0.as_mut().filter(|held| aim.pointer.time >= held.due) else { return Ok(()) };
        held.centre =
            aim.column_at(held.y.round() as i32).map_or(held.centre, |to| aim.lock.column(held.from, to));
        held.due = aim.pointer.time + PERIOD / f64::from(bench.kit.speed);
        let Some(around) = Rect::single(held.centre).grown(bench.kit.radius + 1).cells() else {
            return Ok(());
        };
        let read =
            bench.document.ask(|world| world.assuming(Premise::Cells(Slot::Body.name().into(), around)))?;
        let cells = held.dab(&Ground::new(bench.document.world(), aim.level.cut()), bench.kit.radius);
        held.has_changed |= !cells.is_empty();
        if cells.is_empty() {
            return Ok(());
        }
        let label =
            ["Raise ground", "Lower ground", "Flatten ground", "Smooth ground"][held.sculpting as usize];
        bench.document.apply(label, &read.put(Slot::Body, cells))
    }

    fn release(&mut self, bench: &mut Bench<'_>, _: &Aim) -> Result<()> {
        if let Some(held) = self.0.take().filter(|held| !held.has_changed) {
            bench.document.remark(match held.sculpting {
                Sculpting::Flatten => "The ground is flat here already.",
                Sculpting::Smooth => "The ground is as smooth here as its cells allow.",
                Sculpting::Raise | Sculpting::Lower => "There is no solid ground here to shape.",
            });
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let world = bench.document.world();
        let centre =
            self.0.as_ref().map(|held| held.centre).or_else(|| aim.above_ground(world).map(Column::from));
        let (Some(centre), drape) = (centre, Drape(Ground::new(world, aim.level.cut()))) else { return };
        preview
            .mark(Tone::Hovered, Mark::Line(drape.circle(centre, f64::from(bench.kit.radius) + 0.5, None)));
        let (at, y) = (drape.column(centre, None), drape.0.height(centre).unwrap_or(0.0));
        let (sculpting, level) =
            self.0.as_ref().map_or((sculpting(bench.kit, aim), y), |held| (held.sculpting, held.y));
        let lines = profiles(&drape.0, sculpting, centre, bench.kit.radius, level);
        let top = lines[0].get(lines[0].len() / 2).map_or(at.y, |middle| middle.y.max(at.y));
        lines.into_iter().for_each(|line| preview.mark(Tone::Selected, Mark::Trail(line)));
        if let Some(held) = &self.0 {
            aim.lock.show(drape.column(held.from, None), between(held.from, centre), preview);
        }
        let height = if sculpting == Sculpting::Flatten { level } else { y };
        preview.mark(Tone::Quiet, Mark::Dot(at));
        preview.mark(
            Tone::Quiet,
            Mark::Label(at.with_y(top), format!("height {}", (height * 10.0).round() / 10.0 + 0.0)),
        );
    }
}
