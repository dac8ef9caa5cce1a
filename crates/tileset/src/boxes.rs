//! The mesh of a kind that is made of boxes.

use crate::Model;
use tilecraft_grid::{Boxes, Cuboid, Face, KindTable, TextureTurn};

/// How far a face on the cell's border stands out of the liquid, whose own face lies there.
const PROUD: f32 = 1.0 / 512.0;
/// How much the top of an overhanging box slopes along x and z.
const SLOPE: [f32; 2] = [1.0 / 4096.0, 1.0 / 512.0];

/// The low and high corners of a part of a face, along the two axes after the face's own.
type Patch = [[f32; 2]; 2];

fn patch(cuboid: &Cuboid, face: Face) -> Patch {
    [cuboid.min, cuboid.max].map(|corner| [1, 2].map(|step| corner[(face.axis() + step) % 3]))
}

fn plane(cuboid: &Cuboid, face: Face) -> f32 {
    if face.is_positive() { cuboid.max[face.axis()] } else { cuboid.min[face.axis()] }
}

/// What is left of a patch around a hole.
fn without([low, high]: Patch, hole: Patch) -> Vec<Patch> {
    let [from, to] = hole.map(|corner| [0, 1].map(|axis| corner[axis].max(low[axis]).min(high[axis])));
    let has_area = |[low, high]: &Patch| low[0] < high[0] && low[1] < high[1];
    if !has_area(&[from, to]) {
        return vec![[low, high]];
    }
    let beside = [[low, [from[0], high[1]]], [[to[0], low[1]], high]];
    let in_line = [[[from[0], low[1]], [to[0], from[1]]], [[from[0], to[1]], [to[0], high[1]]]];
    beside.into_iter().chain(in_line).filter(has_area).collect()
}

/// The parts of one box's face that lie on the outside of them all. Of two faces in one plane the later shows.
fn exposed(all: &[&Cuboid], index: usize, face: Face) -> Vec<Patch> {
    let outward = |cuboid, side| plane(cuboid, side) * if face.is_positive() { 1.0 } else { -1.0 };
    let (level, mut patches) = (outward(all[index], face), vec![patch(all[index], face)]);
    for (other, cuboid) in all.iter().enumerate() {
        let (near, far) = (outward(cuboid, face.opposite()), outward(cuboid, face));
        if near <= level && (far > level || far == level && other > index) {
            patches = patches.into_iter().flat_map(|own| without(own, patch(cuboid, face))).collect();
        }
    }
    patches
}

/// Boxes that overhang their cells overlap those of their neighbours. A slope too slight to see parts their tops as
/// it does shingles, so they do not flicker: a tile covers those that it reaches over along z.
fn lift(cuboid: &Cuboid, point: [f32; 3]) -> f32 {
    let from_cell =
        |axis: usize, at: f32| (-at).max(at - 1.0).max(0.0).min(cuboid.max[axis] - cuboid.min[axis]);
    let reach = |axis: usize| from_cell(axis, cuboid.min[axis]).max(from_cell(axis, cuboid.max[axis]));
    if point[1] < cuboid.max[1] || reach(0) + reach(2) == 0.0 {
        return 0.0;
    }
    SLOPE[0] * (1.0 + reach(0) - from_cell(0, point[0])) + SLOPE[1] * from_cell(2, point[2])
}

impl Model {
    /// The outside of the boxes of one appearance, without their liquid. Clear faces are left out.
    pub(crate) fn of_boxes(boxes: &Boxes, appearance: u8, kinds: &KindTable) -> Self {
        let (all, mut model) = (Vec::from_iter(boxes.of(appearance)), Self::default());
        for (index, face) in (0..all.len()).flat_map(|index| Face::ALL.map(|face| (index, face))) {
            let (cuboid, axis) = (all[index], face.axis());
            let material = &kinds.materials()[cuboid.material.unwrap_or(boxes.cube.material(face)).index()];
            if material.colour[3] == 0 {
                continue;
            }
            for [[u0, v0], [u1, v1]] in exposed(&all, index, face) {
                let mut points = [[u0, v0], [u1, v0], [u1, v1], [u0, v1]]
                    .map(|[u, v]| [0, 1, 2].map(|i| [plane(cuboid, face), u, v][(i + 3 - axis) % 3]));
                if !face.is_positive() {
                    points.reverse();
                }
                let corners = points.map(|point| {
                    let [x, y, z] = point.map(|at| match at {
                        0.0 if boxes.liquid.is_some() => -PROUD,
                        1.0 if boxes.liquid.is_some() => 1.0 + PROUD,
                        _ => at,
                    });
                    [x - 0.5, y + lift(cuboid, point), z - 0.5]
                });
                let part = model.part_mut(material.into());
                part.add_fan(&corners, face.normal().map(|v| v as f32));
                if part.material.texture.is_some() {
                    let share = |point: [f32; 3]| {
                        [0, 1, 2].map(|i| (point[i] - cuboid.min[i]) / (cuboid.max[i] - cuboid.min[i]))
                    };
                    part.uvs.extend(points.map(|point| TextureTurn::NONE.uv(face, share(point))));
                }
            }
        }
        model
    }
}
