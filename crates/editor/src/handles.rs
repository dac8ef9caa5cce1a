//! The parts of brushes and objects that can be grabbed, and finding them on the screen.

use crate::aim::{Aim, Level};
use crate::ground::Ground;
use crate::selection::{middle, style_of};
use crate::space::{cell_at, in_column};
use glam::{DVec3, Vec2};
use rustc_hash::FxHashSet;
use tilecraft::World;
use tilecraft::brush::{Brush, Column, Edge, Node, Rect, Shape, Style};
use tilecraft::morsels::ObjectId;

/// In points on the screen.
const DOT_REACH: f32 = 12.0;
const LINE_REACH: f32 = 7.0;
/// Of edges, and of objects. Beyond this many the nearest are taken.
const MOST: usize = 1500;
/// Lines float this far above what they lie on.
const LIFT: f64 = 0.15;

/// A part of an area's outline. A rectangle counts as a polygon of four corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Border {
    Corner(usize),
    /// From this corner to the next.
    Side(usize),
    Rim,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Grip {
    Node {
        brush: ObjectId,
        node: Node,
    },
    Edge {
        brush: ObjectId,
        edge: ObjectId,
    },
    /// The middle of a curve's edge, which bends it.
    Middle {
        brush: ObjectId,
        edge: ObjectId,
    },
    Border {
        brush: ObjectId,
        border: Border,
    },
    /// All of an area or a placed prefab.
    Whole {
        brush: ObjectId,
    },
    Object(ObjectId),
}

impl Grip {
    pub(crate) fn brush(self) -> Option<ObjectId> {
        match self {
            Self::Node { brush, .. }
            | Self::Edge { brush, .. }
            | Self::Middle { brush, .. }
            | Self::Border { brush, .. }
            | Self::Whole { brush } => Some(brush),
            Self::Object(_) => None,
        }
    }
}

/// A dot if it has one point, and else a line.
pub(crate) struct Handle {
    pub(crate) grip: Grip,
    pub(crate) points: Vec<DVec3>,
    /// Its height, unless it lies on the ground.
    pub(crate) fixed: Option<i32>,
}

/// A handle under the pointer, and the nearest point of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grabbed {
    pub(crate) grip: Grip,
    pub(crate) point: DVec3,
    pub(crate) fixed: Option<i32>,
}

#[derive(Default)]
pub(crate) struct Handles(pub(crate) Vec<Handle>);

/// The corners of a rectangle or a polygon, in order.
pub(crate) fn outline(shape: &Shape) -> Vec<Column> {
    match shape {
        Shape::Polygon(corners) => corners.clone(),
        _ => {
            let (low, high) = (shape.bounds().min(), shape.bounds().max());
            vec![low, Column::new(high.x, low.z), high, Column::new(low.x, high.z)]
        }
    }
}

/// Lays lines on the ground.
pub(crate) struct Drape<'a>(pub(crate) Ground<'a>);

impl Drape<'_> {
    fn point(&self, x: f64, z: f64, fixed: Option<i32>) -> DVec3 {
        let ground = || self.0.height(cell_at(DVec3::new(x, 0.0, z)).into()).unwrap_or(0.0);
        DVec3::new(x, fixed.map_or_else(ground, f64::from) + LIFT, z)
    }

    pub(crate) fn column(&self, column: Column, fixed: Option<i32>) -> DVec3 {
        let flat = in_column(column, 0.0);
        self.point(flat.x, flat.z, fixed)
    }

    fn side(&self, from: Column, to: Column, fixed: Option<i32>) -> Vec<DVec3> {
        let (from, to) = (in_column(from, 0.0), in_column(to, 0.0));
        let steps = if fixed.is_some() { 1.0 } else { (from.distance(to) / 3.0).ceil().clamp(1.0, 48.0) };
        let flat = (0..=steps as u32).map(|step| from.lerp(to, f64::from(step) / steps));
        flat.map(|point| self.point(point.x, point.z, fixed)).collect()
    }

    pub(crate) fn circle(&self, centre: Column, radius: f64, fixed: Option<i32>) -> Vec<DVec3> {
        let centre = in_column(centre, 0.0);
        let around = (0..=48).map(|step| (f64::from(step) / 48.0 * std::f64::consts::TAU).sin_cos());
        around.map(|(x, z)| self.point(centre.x + x * radius, centre.z + z * radius, fixed)).collect()
    }

    /// Through the bends of the part of an edge that is in `range`, and a column now and then. That of a curve runs
    /// straight from node to node.
    pub(crate) fn edge(&self, edge: &Edge, style: Option<&Style>, range: Rect) -> Vec<DVec3> {
        let columns: Vec<_> = edge.columns().take(1 << 16).collect();
        let [from, to] = edge.ends().map(|end| end.at);
        let fixed = (from.height.is_some() || to.height.is_some())
            .then(|| [from, to].map(|end| self.column(end.column, end.height).y));
        let last = columns.len().saturating_sub(1);
        let is_curve = matches!(style, Some(Style::Curve(_)));
        let is_bend = |i: usize| {
            !is_curve && columns[i - 1].x != columns[i + 1].x && columns[i - 1].z != columns[i + 1].z
        };
        let kept = (0..columns.len())
            .filter(|&i| (i % 3 == 0 || i == last || is_bend(i)) && range.contains(columns[i]));
        let point = |i: usize| {
            let share = i as f64 / last.max(1) as f64;
            let straight = in_column(from.column, 0.0).lerp(in_column(to.column, 0.0), share);
            let flat = if is_curve { straight } else { in_column(columns[i], 0.0) };
            fixed.map_or_else(
                || self.point(flat.x, flat.z, None),
                |[from, to]| flat.with_y(from + (to - from) * share),
            )
        };
        kept.map(point).collect()
    }
}

fn keep_nearest<T>(items: &mut Vec<T>, centre: Column, column: impl Fn(&T) -> Column) {
    if items.len() > MOST {
        let distance = |own: Column| own.x.abs_diff(centre.x).max(own.z.abs_diff(centre.z));
        items.select_nth_unstable_by_key(MOST, |item| distance(column(item)));
        items.truncate(MOST);
    }
}

impl Handles {
    /// Those of everything in `range` that the level does not cut away.
    pub(crate) fn new(world: &World, range: Rect, level: Level) -> Self {
        let (mut handles, drape) = (Self::default(), Drape(Ground::new(world, None)));
        let (mut edges, mut nodes) = (world.brushes().edges_in(range), FxHashSet::default());
        keep_nearest(&mut edges, middle(range), |edge| edge.ends()[0].at.column);
        for edge in edges {
            let (brush, [from, to]) = (edge.brush(), edge.ends());
            let points = drape.edge(edge, style_of(world, brush), range);
            let (fixed, half) =
                (from.at.height.and(to.at.height), middle(Rect::new(from.at.column, to.at.column)));
            let is_curve = matches!(style_of(world, brush), Some(Style::Curve(_)));
            if is_curve && range.contains(half) && points.len() > 2 {
                let flat = in_column(from.at.column, 0.0).midpoint(in_column(to.at.column, 0.0));
                let nearest = points.iter().min_by_key(|point| point.with_y(0.0).distance(flat) as u32);
                let at = flat.with_y(nearest.map_or(0.0, |point| point.y));
                handles.add(Grip::Middle { brush, edge: edge.id() }, vec![at], fixed.map(|_| at.y as i32));
            }
            if points.len() > 1 {
                handles.add(Grip::Edge { brush, edge: edge.id() }, points, fixed);
            }
            for node in
                [from, to].into_iter().filter(|node| range.contains(node.at.column) && nodes.insert(node.id))
            {
                let point = drape.column(node.at.column, node.at.height);
                handles.add(Grip::Node { brush, node }, vec![point], node.at.height);
            }
        }
        for brush in world.brushes().brushes() {
            if let Some(shape) = brush.shape().filter(|shape| shape.bounds().intersects(range)) {
                handles.add_area(&drape, brush, shape);
            } else if let Some((area, _)) =
                brush.placed().filter(|(area, _)| range.intersects((*area).into()))
            {
                let fixed = Some(area.min().y);
                handles.add(
                    Grip::Whole { brush: brush.id() },
                    vec![drape.column(middle(area.into()), fixed)],
                    fixed,
                );
            }
        }
        let mut placed = range.cells().map_or(Vec::new(), |cells| world.placed_in(cells));
        keep_nearest(&mut placed, middle(range), |placed| cell_at(placed.transform.position.into()).into());
        for placed in placed {
            handles.add(Grip::Object(placed.id), vec![placed.transform.position.into()], None);
        }
        let top = level.cut().map_or(f64::INFINITY, |y| f64::from(y) + 1.0);
        handles.0.retain(|handle| handle.points.iter().any(|point| point.y < top));
        handles
    }

    fn add(&mut self, grip: Grip, points: Vec<DVec3>, fixed: Option<i32>) {
        self.0.push(Handle { grip, points, fixed });
    }

    fn add_area(&mut self, drape: &Drape<'_>, area: &Brush, shape: &Shape) {
        let (brush, fixed) = (area.id(), area.height());
        self.add(Grip::Whole { brush }, vec![drape.column(middle(shape.bounds()), fixed)], fixed);
        if let Shape::Circle { centre, radius } = shape {
            let rim = drape.circle(*centre, (*radius).into(), fixed);
            return self.add(Grip::Border { brush, border: Border::Rim }, rim, fixed);
        }
        let corners = outline(shape);
        for (index, &corner) in corners.iter().enumerate() {
            let side = drape.side(corner, corners[(index + 1) % corners.len()], fixed);
            // A painted selection has no border to drag, so its box moves it.
            if let Shape::Cells(_) = shape {
                self.add(Grip::Whole { brush }, side, fixed);
            } else {
                self.add(Grip::Border { brush, border: Border::Corner(index) }, vec![side[0]], fixed);
                self.add(Grip::Border { brush, border: Border::Side(index) }, side, fixed);
            }
        }
    }

    /// The nodes of networks, and where each is drawn.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (Node, DVec3)> {
        self.0.iter().filter_map(|own| {
            if let Grip::Node { node, .. } = own.grip { Some((node, own.points[0])) } else { None }
        })
    }

    /// The handle under the pointer, of those that `counts` says yes to. A dot wins over a line.
    pub(crate) fn under(&self, aim: &Aim, counts: impl Fn(Grip) -> bool) -> Option<Grabbed> {
        let pixel = aim.pointer.pixel;
        let on_segment = |ends: &[DVec3]| {
            let (a, b): (Vec2, Vec2) = (aim.lens.project(ends[0])?, aim.lens.project(ends[1])?);
            let along = ((pixel - a).dot(b - a) / a.distance_squared(b).max(1e-6)).clamp(0.0, 1.0);
            let distance = pixel.distance(a.lerp(b, along));
            (distance <= LINE_REACH).then(|| (DOT_REACH + distance, ends[0].lerp(ends[1], along.into())))
        };
        let nearest = |handle: &Handle| match handle.points[..] {
            [dot] => Some((aim.lens.project(dot)?.distance(pixel), dot))
                .filter(|(distance, _)| *distance <= DOT_REACH),
            _ => handle.points.windows(2).filter_map(on_segment).min_by(|a, b| a.0.total_cmp(&b.0)),
        };
        let near =
            self.0.iter().filter(|handle| counts(handle.grip)).filter_map(|own| Some((nearest(own)?, own)));
        let ((_, point), handle) = near.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        Some(Grabbed { grip: handle.grip, point, fixed: handle.fixed })
    }
}

impl Grabbed {
    /// The point of the network that is grabbed, if a node or an edge is.
    pub(crate) fn on_network(self, world: &World) -> Option<tilecraft::brush::Point> {
        match self.grip {
            Grip::Node { node, .. } => Some(node.at),
            Grip::Edge { edge, .. } | Grip::Middle { edge, .. } => {
                let distance =
                    |column: &Column| in_column(*column, self.point.y).distance_squared(self.point);
                let columns = world.brushes().edge(edge)?.columns().take(1 << 16);
                let column = columns.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
                Some(self.fixed.map_or(column.into(), |_| column.at(self.point.y.floor() as i32).into()))
            }
            _ => None,
        }
    }
}
