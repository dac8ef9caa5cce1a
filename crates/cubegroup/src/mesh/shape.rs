//! The faces of a cube whose corners have moved, and what each hides.

use super::block::{plane_axes, winding};
use tilecraft_grid::{Corners, Face};

/// A point on the lattice of quarter cells.
pub(super) type Point = [u8; 3];

/// One of the 25 lattice points on a side of the cell is one bit.
const WHOLE_SIDE: u32 = (1 << 25) - 1;
/// Stands for any point that is not on the side. Nothing covers it.
const OFF_SIDE: u32 = 1 << 25;

#[derive(Clone, Copy, Debug)]
pub(super) struct FaceShape {
    /// Anticlockwise from outside, starting so that the face folds along the first and third.
    pub(super) points: [Point; 4],
    /// Which corner of the plain face, as `u + 2 * v`, each point has not moved from.
    pub(super) unmoved: [Option<u8>; 4],
    pub(super) has_area: bool,
    /// The points that must be covered to hide it.
    needs: u32,
    /// The points that it covers. It is convex if there are any, so it covers all between them.
    covers: u32,
}

/// Twice the area of a triangle, along its normal.
pub(super) fn area_normal(a: Point, b: Point, c: Point) -> [i32; 3] {
    let ([ux, uy, uz], [vx, vy, vz]) = (between(a, b), between(a, c));
    [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]
}

pub(super) fn between(from: Point, to: Point) -> [i32; 3] {
    [0, 1, 2].map(|axis| i32::from(to[axis]) - i32::from(from[axis]))
}

pub(super) fn dot(a: [i32; 3], b: [i32; 3]) -> i32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl FaceShape {
    pub(super) fn new(corners: Corners, face: Face) -> Self {
        let ([u, v], axis) = (plane_axes(face), face.axis());
        let corner_of = |uv: usize| usize::from(face.is_positive()) << axis | (uv & 1) << u | (uv >> 1) << v;
        let mut order = winding(face);
        if folds_the_other_way(order.map(|uv| corners.to_array()[corner_of(uv)])) {
            order.rotate_left(1);
        }
        let points @ [a, b, c, d] = order.map(|uv| corners.to_array()[corner_of(uv)]);
        let stayed =
            |uv: usize| corners.to_array()[corner_of(uv)] == Corners::PLAIN.to_array()[corner_of(uv)];
        let has_area = area_normal(a, b, c) != [0; 3] || area_normal(a, c, d) != [0; 3];

        let side = if face.is_positive() { 4 } else { 0 };
        let bit = |point: Point| if point[axis] == side { 1 << (point[u] + 5 * point[v]) } else { OFF_SIDE };
        let needs = points.into_iter().fold(0, |mask, point| mask | bit(point));
        let is_inside = |point: &Point| {
            (0..4).all(|i| dot(area_normal(points[i], points[(i + 1) % 4], *point), face.normal()) >= 0)
        };
        let mut covers = 0;
        if needs & OFF_SIDE == 0 && has_area && points.iter().all(is_inside) {
            let lattice = (0..25).map(|i| {
                let mut point = [side; 3];
                (point[u], point[v]) = (i % 5, i / 5);
                point
            });
            covers = lattice.filter(is_inside).fold(0, |mask, point| mask | bit(point));
        }
        Self { points, unmoved: order.map(|uv| stayed(uv).then_some(uv as u8)), has_area, needs, covers }
    }

    /// Whether `front` covers `behind`, two faces that meet across a cell's side. `None` is a face
    /// of a plain cube.
    pub(super) fn covers(front: Option<&Self>, behind: Option<&Self>) -> bool {
        behind.map_or(WHOLE_SIDE, |face| face.needs) & !front.map_or(WHOLE_SIDE, |face| face.covers) == 0
    }
}

/// A bent face folds outwards and a dented flat one through its dent. Neither depends on which
/// corner comes first, so a turned cube keeps its shape.
fn folds_the_other_way([a, b, c, d]: [Point; 4]) -> bool {
    let first = area_normal(a, b, c);
    match dot(first, between(a, d)) {
        0 => dot(first, area_normal(a, c, d)) < 0,
        height => height > 0,
    }
}
