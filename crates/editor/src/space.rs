//! Rays, planes and the screen. Everything here is in cells; only the camera is in the world's units.

use glam::{DVec3, Vec2};
use tilecraft::brush::Column;
use tilecraft::grid::Face;
use tilecraft::{CellBox, CellPos, World};
use tilecraft_render::Camera;

/// A ray that grazes a plane meets it so far away that the least move of the mouse would sweep a continent.
const FARTHEST: f64 = 4096.0;

pub(crate) fn cell_size(world: &World) -> DVec3 {
    DVec3::from(world.cell_size().map(f64::from))
}

pub(crate) fn cell_at(point: DVec3) -> CellPos {
    point.floor().as_ivec3().to_array().into()
}

pub(crate) fn low_corner(cell: CellPos) -> DVec3 {
    DVec3::from(cell.to_array().map(f64::from))
}

/// The middle of a column, at the height `y`.
pub(crate) fn in_column(column: Column, y: f64) -> DVec3 {
    DVec3::new(f64::from(column.x) + 0.5, y, f64::from(column.z) + 0.5)
}

pub(crate) fn corners(area: CellBox) -> [DVec3; 2] {
    [low_corner(area.min()), low_corner(area.max()) + 1.0]
}

pub(crate) fn shifted(cell: CellPos, by: [i32; 3]) -> CellPos {
    cell.offset(by).unwrap_or(cell)
}

/// `[dx, dz]` from one column to another.
pub(crate) fn between(from: Column, to: Column) -> [i32; 2] {
    [to.x.saturating_sub(from.x), to.z.saturating_sub(from.z)]
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) origin: DVec3,
    /// Of length 1.
    pub(crate) direction: DVec3,
}

impl Ray {
    pub(crate) fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// Where it crosses the plane at `coordinate` along an axis.
    pub(crate) fn meets_plane(self, axis: usize, coordinate: f64) -> Option<DVec3> {
        let distance = (coordinate - self.origin[axis]) / self.direction[axis];
        (0.0..FARTHEST).contains(&distance).then(|| self.at(distance))
    }

    /// How far away it enters a box, and by which face.
    pub(crate) fn meets_box(self, [low, high]: [DVec3; 2]) -> Option<(f64, Face)> {
        let (a, b) = ((low - self.origin) / self.direction, (high - self.origin) / self.direction);
        let (near, far) = (a.min(b), a.max(b));
        let axis = near.max_position();
        (near[axis] >= 0.0 && near[axis] <= far.min_element())
            .then(|| (near[axis], Face::on_axis(axis, self.direction[axis] < 0.0)))
    }

    /// The cells that it passes, each with the distance at which it enters.
    pub(crate) fn cells(self) -> impl Iterator<Item = (CellPos, f64)> {
        let (mut cell, sign, stride) =
            (self.origin.floor(), self.direction.signum(), self.direction.abs().recip());
        let mut next = (cell + sign.max(DVec3::ZERO) - self.origin).abs().max(DVec3::splat(1e-12)) * stride;
        let mut distance = 0.0;
        std::iter::from_fn(move || {
            let (here, axis) = ((cell_at(cell), distance), next.min_position());
            distance = next[axis];
            next[axis] += stride[axis];
            cell[axis] += sign[axis];
            (here.1 < FARTHEST).then_some(here)
        })
    }
}

/// A layer of cells to drag across, and where in it the pointer's ray is met.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sheet {
    pub(crate) axis: usize,
    cell: CellPos,
    point: DVec3,
}

impl Sheet {
    pub(crate) fn through(cell: CellPos, point: DVec3, axis: usize) -> Self {
        Self { axis, cell, point }
    }

    /// A view that sees it edge on drags along the line that it shows as.
    pub(crate) fn meet(self, ray: Ray) -> Option<(CellPos, DVec3)> {
        let (mut point, depth) = match ray.meets_plane(self.axis, self.point[self.axis]) {
            None if ray.direction[self.axis].abs() < 1e-9 => (ray.origin, ray.direction.abs().max_position()),
            point => (point?, self.axis),
        };
        let mut cell = cell_at(point).to_array();
        for axis in [self.axis, depth] {
            (cell[axis], point[axis]) = (self.cell.to_array()[axis], self.point[axis]);
        }
        Some((cell.into(), point))
    }
}

/// The upright layer of cells that a side view cuts the world at, and that tools then work in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slice {
    pub(crate) axis: usize,
    pub(crate) layer: i32,
    /// 1 if it is seen from the axis's positive end, and else -1.
    pub(crate) sign: f64,
}

impl Slice {
    pub(crate) fn of(camera: &Camera, cell: DVec3) -> Option<Self> {
        camera.orthographic.filter(|_| camera.pitch == 0.0 && camera.yaw % 90.0 == 0.0)?;
        let back = DVec3::from(camera.axes()[2]);
        let axis = back.abs().max_position();
        Some(Self {
            axis,
            layer: (camera.target[axis] / cell[axis]).floor() as i32,
            sign: back[axis].signum(),
        })
    }

    /// The coordinate of the face that is seen.
    pub(crate) fn front(self) -> f64 {
        f64::from(self.layer) + 0.5 + 0.5 * self.sign
    }

    pub(crate) fn sheet(self) -> Sheet {
        let middle = DVec3::splat(f64::from(self.layer) + 0.5);
        Sheet::through(cell_at(middle), middle, self.axis)
    }
}

/// Converts between cells and points on the screen, which count from the view's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub(crate) camera: Camera,
    pub(crate) size: Vec2,
    pub(crate) cell: DVec3,
}

impl Lens {
    pub(crate) fn ray(&self, pixel: Vec2) -> Ray {
        let direction = DVec3::from(self.camera.ray(pixel.into(), self.size.into())) / self.cell;
        let origin = DVec3::from(self.camera.ray_origin(pixel.into(), self.size.into())) / self.cell;
        // A ray that ran exactly between two cells would meet neither.
        let nudge = if self.camera.orthographic.is_some() { 1e-6 } else { 0.0 };
        Ray { origin: origin + nudge, direction: direction.normalize() }
    }

    pub(crate) fn slice(&self) -> Option<Slice> {
        Slice::of(&self.camera, self.cell)
    }

    pub(crate) fn project(&self, point: DVec3) -> Option<Vec2> {
        self.camera.project((point * self.cell).into(), self.size.into()).map(Vec2::from)
    }

    /// The part of a segment that is in front of the eye.
    pub(crate) fn project_segment(&self, ends: [DVec3; 2]) -> Option<[Vec2; 2]> {
        let (eye, back) = (self.ray(self.size / 2.0).origin * self.cell, DVec3::from(self.camera.axes()[2]));
        let margin = if self.camera.orthographic.is_some() { 0.001 } else { 0.1 };
        let [a, b] = ends.map(|end| (eye - end * self.cell).dot(back) - margin * self.cell.min_element());
        let crossing = || ends[0].lerp(ends[1], a / (a - b));
        let [from, to] = match (a > 0.0, b > 0.0) {
            (true, true) => ends,
            (true, false) => [ends[0], crossing()],
            (false, true) => [crossing(), ends[1]],
            (false, false) => return None,
        };
        Some([self.project(from)?, self.project(to)?])
    }
}
