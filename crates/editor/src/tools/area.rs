//! Dragging or clicking out an area: a forest, a lake, a room.

use super::path::{NOTHING_THERE, is_indoors, point_under};
use super::{AreaShape, Bench, StepBack, Tool};
use crate::aim::{Aim, Level};
use crate::ground::{Ground, is_landform};
use crate::handles::Drape;
use crate::lock::Lock;
use crate::objects::fresh_name;
use crate::outlines::{self, distance};
use crate::preview::{Mark, Preview, Tone};
use crate::selection::Selection;
use crate::space::between;
use anyhow::{Context, Result};
use tilecraft::World;
use tilecraft::brush::{Column, Shape, Style};

/// A lasso gets a corner each time that it has come this many columns.
const LASSO_STEP: f64 = 5.0;
/// In points. A click this near to the first or the last corner ends a polygon.
const CLOSING: f32 = 10.0;
/// In columns. No larger area is searched for whether it paints anything.
const MOST_CHECKED: u64 = 128 * 128;

#[derive(Default)]
pub(super) struct Area(Option<Held>);

struct Held {
    name: String,
    kind: AreaShape,
    height: Option<i32>,
    /// The height that the drag keeps to. A hill or a plateau would get in its way.
    plane: Option<i32>,
    /// Where the drag began, and the further corners of a lasso or a polygon.
    corners: Vec<Column>,
    to: Column,
    shape: Option<Shape>,
    /// How many steps the document had after the last click of a polygon.
    steps: usize,
}

/// The name of the number that says how tall a style's areas are, and the style's own.
pub(crate) fn tallness(world: &World, style: &str) -> Option<(&'static str, i32)> {
    match world.tileset().styles().get(style)? {
        Style::Room(room) => Some(("Storeys", room.storeys as i32)),
        Style::Corners(plateau) => Some(("Levels", plateau.storeys as i32)),
        Style::Hill(hill) => Some(("Rise", hill.rise)),
        _ => None,
    }
}

/// Why an area that has just been drawn may not be seen.
fn remark(world: &World, name: &str) -> Option<String> {
    let area = world.brushes().brush(name)?;
    let columns = area.shape()?.bounds().grown(1);
    if area.style().is_empty() {
        return Some(format!("`{name}` paints nothing. Choose it as the mask of another layer."));
    }
    let is_known =
        columns.size().iter().product::<u64>() <= MOST_CHECKED && world.require_columns(&[columns]).is_ok();
    let output = is_known.then(|| world.brushes().whole_output_of(area.id(), columns, world.contents()))?;
    (output.tiles.is_empty() && output.loose.is_empty())
        .then(|| format!("`{name}` finds nowhere to paint here. Make it larger, or move it to other ground."))
}

impl Held {
    fn column(&self, world: &World, aim: &Aim) -> Option<Column> {
        let (from, to) = (*self.corners.last()?, aim.brush_column(world, self.plane, aim.level.y)?);
        let [dx, dz] = between(from, to);
        let side = dx.saturating_abs().max(dz.saturating_abs());
        Some(match (self.kind, aim.lock) {
            (AreaShape::Rectangle, Lock::Nearer) => {
                from.offset(side * (dx.signum() | 1), side * (dz.signum() | 1))
            }
            (AreaShape::Polygon, lock) => lock.column(from, to),
            _ => to,
        })
    }

    fn is_closing(&self, world: &World, aim: &Aim) -> bool {
        let drape = Drape(Ground::new(world, None));
        let is_near = |corner: &Column| {
            let pixel = aim.lens.project(drape.column(*corner, self.plane));
            pixel.is_some_and(|pixel| pixel.distance(aim.pointer.pixel) <= CLOSING) && self.corners.len() > 2
                || self.column(world, aim) == Some(*corner)
        };
        self.corners.first().into_iter().chain(self.corners.last()).any(is_near)
    }

    fn draw(&mut self, bench: &mut Bench<'_>, shape: Shape) -> Result<()> {
        let (world, style) = (bench.document.world(), &bench.kit.area_style);
        let styled = tallness(world, style).map(|(_, own)| own);
        let tall =
            bench.kit.tallness.get(style).copied().filter(|own| styled.is_some_and(|styled| styled != *own));
        let is_hill = matches!(world.tileset().styles().get(style), Some(Style::Hill(_)));
        let id = bench.document.edit_brushes("Draw area", |edit| {
            let id = edit.set_area(&self.name, style, &shape)?;
            edit.set_rise(&self.name, tall.filter(|_| is_hill))?;
            edit.set_storeys(&self.name, tall.filter(|_| !is_hill).map(|count| count.max(1) as u32))?;
            edit.set_height(&self.name, self.height).map(|()| id)
        })?;
        (self.shape, *bench.selection) = (Some(shape), Selection::Brush(id));
        // A room is of no use to look at from above its roof.
        if let Some(y) = self.height.filter(|_| is_indoors(bench.document.world(), style)) {
            *bench.level = Level { y, cuts: true };
        }
        Ok(())
    }

    fn add_corner(&mut self, bench: &mut Bench<'_>, at: Column) -> Result<()> {
        self.corners.push(at);
        if self.corners.len() < 3 { Ok(()) } else { self.draw(bench, Shape::Polygon(self.corners.clone())) }
    }

    fn finish(self, bench: &mut Bench<'_>) {
        let words = match (&self.shape, self.kind) {
            (Some(_), _) => remark(bench.document.world(), &self.name),
            (None, AreaShape::Polygon) => Some("A polygon needs three corners.".into()),
            (None, AreaShape::Lasso) => {
                Some("Hold the button, and draw a wider loop around the area.".into())
            }
            (None, _) => Some("Hold the button, and drag out the area.".into()),
        };
        words.into_iter().for_each(|words| bench.document.remark(words));
    }
}

impl Tool for Area {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let (world, style, kind) = (bench.document.world(), &bench.kit.area_style, bench.kit.area_shape);
        // A polygon that was being clicked out ends when it is deleted, or another shape is chosen.
        self.0.take_if(|held| {
            held.kind != kind || held.shape.is_some() && world.brushes().brush(&held.name).is_none()
        });
        if let Some(held) = self.0.take_if(|held| held.is_closing(world, aim)) {
            held.finish(bench);
            return Ok(());
        }
        if let Some(held) = &mut self.0 {
            return held.add_corner(bench, held.column(world, aim).context(NOTHING_THERE)?);
        }
        let at = point_under(world, aim, style).context(NOTHING_THERE)?;
        let is_land = is_landform(world.tileset().styles().get(style));
        self.0 = Some(Held {
            name: fresh_name(world, if style.is_empty() { "mask" } else { style }),
            kind,
            // What is drawn on a plateau of its own style begins at the top of that.
            height: at.height.or_else(|| {
                let is_plateau = matches!(world.tileset().styles().get(style), Some(Style::Corners(_)));
                Ground::new(world, None).plateau_top(at.column).filter(|_| is_plateau).map(|top| top + 1)
            }),
            plane: at.height.or_else(|| Some(aim.above_ground(world).filter(|_| is_land)?.y)),
            corners: vec![at.column],
            to: at.column,
            shape: None,
            steps: 0,
        });
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = &mut self.0 else { return Ok(()) };
        let Some(to) = held.column(bench.document.world(), aim).filter(|to| *to != held.to) else {
            return Ok(());
        };
        held.to = to;
        let (first, last) = (held.corners[0], held.corners[held.corners.len() - 1]);
        match held.kind {
            AreaShape::Rectangle => held.draw(bench, Shape::rect(first, to)),
            AreaShape::Circle => {
                held.draw(bench, Shape::circle(first, distance(first, to).round().max(1.0) as u32))
            }
            AreaShape::Lasso if distance(last, to) >= LASSO_STEP => held.add_corner(bench, to),
            AreaShape::Lasso | AreaShape::Polygon => Ok(()),
        }
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        match self.0.take() {
            Some(mut held) if held.kind == AreaShape::Polygon => {
                // A side can be dragged as well as clicked.
                let to = held.column(bench.document.world(), aim);
                let to = to.filter(|to| held.corners.last().is_some_and(|last| distance(*last, *to) >= 2.0));
                let result = to.map_or(Ok(()), |to| held.add_corner(bench, to));
                held.steps = bench.document.undo_labels().len();
                self.0 = Some(held);
                return result;
            }
            held => held.into_iter().for_each(|held| held.finish(bench)),
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let world = bench.document.world();
        let drape = Drape(Ground::new(world, None));
        let Some(held) = &self.0 else {
            if bench.kit.area_shape == AreaShape::Polygon {
                preview.hint = Some("Click the corners of the area, one after another.");
            }
            let at =
                point_under(world, aim, &bench.kit.area_style).map(|at| drape.column(at.column, at.height));
            return at.into_iter().for_each(|at| preview.mark(Tone::Hovered, Mark::Square(at)));
        };
        let to = held.column(world, aim).unwrap_or(held.to);
        let at = drape.column(to, held.height);
        let trail = Vec::from_iter(held.corners.iter().map(|corner| drape.column(*corner, held.height)));
        match (held.kind, &held.shape) {
            (AreaShape::Polygon, _) => {
                let (last, is_closing) = (held.corners[held.corners.len() - 1], held.is_closing(world, aim));
                let words =
                    if is_closing { "done".into() } else { format!("{:.0} cells", distance(last, to) + 1.0) };
                aim.lock.show(trail[trail.len() - 1], between(last, to), preview);
                trail
                    .iter()
                    .chain([&at])
                    .for_each(|corner| preview.mark(Tone::Hovered, Mark::Square(*corner)));
                preview.mark(Tone::Quiet, Mark::Line(vec![at, trail[0]]));
                preview.mark(Tone::Hovered, Mark::Line(trail.iter().copied().chain([at]).collect()));
                if !is_closing || held.shape.is_some() {
                    preview.mark(Tone::Hovered, Mark::Label(at, words));
                }
                preview.hint = Some(
                    "Click the next corner; Shift keeps to an axis. {Finish the path or area} ends the area.",
                );
            }
            (AreaShape::Lasso, _) | (_, None) => {
                preview.mark(Tone::Hovered, Mark::Line(trail.into_iter().chain([at]).collect()))
            }
            (_, Some(shape)) => {
                preview.mark(Tone::Hovered, Mark::Label(at, outlines::size(shape)));
                preview.hint = (held.kind == AreaShape::Rectangle).then_some("Shift makes a square.");
            }
        }
    }

    fn finish(&mut self, bench: &mut Bench<'_>) {
        self.0.take().into_iter().for_each(|held| held.finish(bench));
    }

    fn is_under_way(&self) -> bool {
        self.0.is_some()
    }

    fn step_back(&mut self, steps: usize) -> Option<StepBack> {
        let mut held = self.0.take().filter(|held| held.steps == steps)?;
        let had_edit = held.corners.len() > 2;
        held.corners.pop();
        held.shape = held.shape.filter(|_| held.corners.len() > 2);
        held.steps = steps.saturating_sub(had_edit.into());
        self.0 = Some(held).filter(|held| !held.corners.is_empty());
        Some(if had_edit { StepBack::WithUndo } else { StepBack::Alone })
    }
}
