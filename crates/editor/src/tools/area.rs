//! Dragging out an area: a forest, a lake, a room.

use super::path::{is_indoors, point_under};
use super::{AreaShape, Bench, Tool};
use crate::aim::{Aim, Level};
use crate::ground::Ground;
use crate::handles::Drape;
use crate::objects::fresh_name;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::Selection;
use crate::space::between;
use anyhow::Result;
use tilecraft::brush::{Column, Shape, Style};

/// A lasso gets a corner each time that it has come this many columns.
const LASSO_STEP: f64 = 5.0;

#[derive(Default)]
pub(super) struct Area(Option<Held>);

struct Held {
    name: String,
    height: Option<i32>,
    /// The height that the drag keeps to. A hill would get in its way.
    plane: Option<i32>,
    /// Where the drag began, and a lasso's further corners.
    corners: Vec<Column>,
    to: Column,
    shape: Option<Shape>,
}

fn distance(a: Column, b: Column) -> f64 {
    between(a, b).map(f64::from).into_iter().fold(0.0, f64::hypot)
}

impl Tool for Area {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let (world, style) = (bench.document.world(), &bench.kit.area_style);
        let name = fresh_name(world, if style.is_empty() { "mask" } else { style });
        let is_hill = matches!(world.tileset().styles().get(style), Some(Style::Hill(_)));
        self.0 = point_under(world, aim, style).map(|at| Held {
            name,
            height: at.height,
            plane: at.height.or_else(|| Some(aim.above_ground(world).filter(|_| is_hill)?.y)),
            corners: vec![at.column],
            to: at.column,
            shape: None,
        });
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let Some(held) = &mut self.0 else { return Ok(()) };
        let to = aim.brush_column(bench.document.world(), held.plane, aim.level.y);
        let Some(to) = to.filter(|to| *to != held.to) else { return Ok(()) };
        held.to = to;
        let shape = match bench.kit.area_shape {
            AreaShape::Rectangle => Shape::rect(held.corners[0], to),
            AreaShape::Circle => {
                Shape::circle(held.corners[0], distance(held.corners[0], to).round().max(1.0) as u32)
            }
            AreaShape::Lasso => {
                if held.corners.last().is_none_or(|last| distance(*last, to) < LASSO_STEP) {
                    return Ok(());
                }
                held.corners.push(to);
                if held.corners.len() < 3 {
                    return Ok(());
                }
                Shape::Polygon(held.corners.clone())
            }
        };
        let id = bench.document.edit_brushes("Draw area", |edit| {
            let id = edit.set_area(&held.name, &bench.kit.area_style, &shape)?;
            edit.set_height(&held.name, held.height).map(|()| id)
        })?;
        (held.shape, *bench.selection) = (Some(shape), Selection::Brush(id));
        // A room is of no use to look at from above its roof.
        if let Some(y) = held.height.filter(|_| is_indoors(bench.document.world(), &bench.kit.area_style)) {
            *bench.level = Level { y, cuts: true };
        }
        Ok(())
    }

    fn release(&mut self, _: &mut Bench<'_>, _: &Aim) -> Result<()> {
        self.0 = None;
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let world = bench.document.world();
        let drape = Drape(Ground::new(world, None));
        let Some(held) = &self.0 else {
            let at =
                point_under(world, aim, &bench.kit.area_style).map(|at| drape.column(at.column, at.height));
            return at.into_iter().for_each(|at| preview.mark(Tone::Hovered, Mark::Square(at)));
        };
        let at = drape.column(held.to, held.height);
        match &held.shape {
            Some(Shape::Circle { radius, .. }) => {
                preview.mark(Tone::Hovered, Mark::Label(at, format!("radius {radius}")))
            }
            Some(Shape::Rect(columns)) => {
                let [x, z] = columns.size();
                preview.mark(Tone::Hovered, Mark::Label(at, format!("{x} × {z}")));
            }
            _ => {
                let trail = held.corners.iter().map(|corner| drape.column(*corner, held.height));
                preview.mark(Tone::Hovered, Mark::Line(trail.chain([at]).collect()));
            }
        }
    }
}
