//! Changing the outline of an area.

use crate::document::Document;
use crate::handles::{Border, outline};
use crate::selection::{self, brush_name};
use crate::space::between;
use anyhow::{Context, Result, ensure};
use tilecraft::World;
use tilecraft::brush::{Column, Shape};
use tilecraft::morsels::ObjectId;

pub(crate) fn shape_of(world: &World, area: ObjectId) -> Result<&Shape> {
    selection::brush(world, area).and_then(|brush| brush.shape()).context("the area is gone")
}

pub(crate) fn distance(a: Column, b: Column) -> f64 {
    between(a, b).map(f64::from).into_iter().fold(0.0, f64::hypot)
}

/// A shape whose border has been dragged by `[dx, dz]`, from the column `from`.
pub(crate) fn reshaped(shape: &Shape, border: Border, from: Column, [dx, dz]: [i32; 2]) -> Shape {
    let mut corners = outline(shape);
    let count = corners.len();
    match (shape, border) {
        (&Shape::Circle { centre, radius }, _) => {
            let further = distance(centre, from.offset(dx, dz)) - distance(centre, from);
            Shape::circle(centre, (f64::from(radius) + further).round().max(1.0) as u32)
        }
        (Shape::Rect(_), Border::Corner(i)) => Shape::rect(corners[i].offset(dx, dz), corners[(i + 2) % 4]),
        (Shape::Rect(_), Border::Side(i)) => {
            let moved = if i % 2 == 0 { corners[i].offset(0, dz) } else { corners[i].offset(dx, 0) };
            Shape::rect(moved, corners[(i + 2) % 4])
        }
        _ => {
            let moved = match border {
                Border::Corner(i) => vec![i],
                Border::Side(i) => vec![i, (i + 1) % count],
                Border::Rim => Vec::new(),
            };
            moved.into_iter().for_each(|i| corners[i] = corners[i].offset(dx, dz));
            Shape::Polygon(corners)
        }
    }
}

/// With a new corner in one side. Its index is `side + 1`.
pub(crate) fn with_corner(shape: &Shape, side: usize, at: Column) -> Shape {
    let mut corners = outline(shape);
    corners.insert(side + 1, at);
    Shape::Polygon(corners)
}

/// The size of a shape, in words.
pub(crate) fn size(shape: &Shape) -> String {
    match (shape, shape.bounds().size()) {
        (Shape::Circle { radius, .. }, _) => format!("radius {radius}"),
        (_, [x, z]) => format!("{x} × {z}"),
    }
}

pub(crate) fn delete_corner(document: &mut Document, area: ObjectId, index: usize) -> Result<()> {
    let (name, mut corners) =
        (brush_name(document.world(), area)?, outline(shape_of(document.world(), area)?));
    ensure!(index < corners.len(), "that corner is gone");
    ensure!(
        corners.len() > 3,
        "an area needs three corners; to delete all of `{name}`, select it under Layers"
    );
    corners.remove(index);
    document.edit_brushes("Delete corner", |edit| edit.reshape(&name, &Shape::Polygon(corners)))
}
