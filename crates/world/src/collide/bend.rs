//! Bending a model along a stretch of a curve.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use tilecraft_grid::{Bend, Orientation};
use tilecraft_tileset::{Model, Part};

/// Vertices are rounded to this many parts of a cell, so that two chunks agree on those that they share.
const GRAIN: f32 = 4096.0;

/// A model that is ready to be bent: its centre line runs from Z 0 to 1, and it has vertices where it may fold.
#[derive(Clone, Debug)]
pub(super) struct Bendable(Vec<Part>);

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    colour: Vec4,
}

impl Vertex {
    fn of(part: &Part, index: u32) -> Self {
        let index = index as usize;
        Self {
            position: part.positions[index].into(),
            normal: part.normals[index].into(),
            uv: part.uvs.get(index).copied().unwrap_or_default().into(),
            colour: part.colours.get(index).copied().unwrap_or_default().map(f32::from).into(),
        }
    }

    /// Where the edge to `other` passes `z`. Both triangles along an edge get the same point.
    fn cut(self, other: Self, z: f32) -> Self {
        let (a, b) = if self.position.z < other.position.z { (self, other) } else { (other, self) };
        let share = (z - a.position.z) / (b.position.z - a.position.z);
        Self {
            position: a.position.lerp(b.position, share).with_z(z),
            normal: a.normal.lerp(b.normal, share).normalize_or(a.normal),
            uv: a.uv.lerp(b.uv, share),
            colour: a.colour.lerp(b.colour, share),
        }
    }
}

/// The part of a convex polygon that lies between two values of Z.
fn band(corners: [Vertex; 3], [low, high]: [f32; 2]) -> Vec<Vertex> {
    let mut kept = Vec::new();
    for (a, b) in [0, 1, 2].map(|i| (corners[i], corners[(i + 1) % 3])) {
        let (from, to) = (a.position.z, b.position.z);
        kept.extend((low..=high).contains(&from).then_some(a));
        let planes = if from < to { [low, high] } else { [high, low] };
        kept.extend(
            planes.into_iter().filter(|z| from.min(to) < *z && *z < from.max(to)).map(|z| a.cut(b, z)),
        );
    }
    kept
}

impl Bendable {
    /// How many bands keep a bend looking round.
    pub(super) fn bands_for(bend: Bend) -> u8 {
        let [from, to] = bend.0.map(|end| Vec3::from(end.heading.map(f32::from)).normalize_or(Vec3::Z));
        [0.06, 0.14, 0.4]
            .into_iter()
            .fold(1, |bands, turn| if from.distance(to) > turn { 2 * bands } else { bands })
    }

    /// The model of a kind with this footprint, which runs along Z once it has had `turn`, cut into `bands`.
    pub(super) fn new(model: &Model, footprint: [u8; 3], turn: Orientation, bands: u8) -> Self {
        let far = Vec3::from(turn.apply(footprint.map(|side| f32::from(side.max(1)) - 1.0)));
        let (start, length) = (Vec3::new(far.x / 2.0, 0.0, far.z.min(0.0) - 0.5), far.z.abs() + 1.0);
        let straight = |own: &Part| {
            let mut part = empty_like(own);
            part.append(own, [1.0; 3], turn, (-start).into());
            part.positions.iter_mut().for_each(|point| point[2] /= length);
            if bands > 1 { in_bands(&part, bands) } else { part }
        };
        Self(model.parts.iter().map(straight).collect())
    }

    /// Adds it to `model`, bent. `foot` is the middle of the bottom face of the cell that the bend belongs to.
    pub(super) fn add_to(&self, model: &mut Model, bend: Bend, foot: [f32; 3]) {
        // Most vertices share a few values of Z.
        let mut frames: Vec<(f32, [Vec3; 4])> = Vec::new();
        let mut frame = |z: f32| {
            if let Some(known) = frames.iter().rev().take(16).find(|own| own.0 == z) {
                return known.1;
            }
            let [at, ahead] = bend.point(z.clamp(0.0, 1.0)).map(Vec3::from);
            let right = Vec3::Y.cross(ahead).normalize_or(Vec3::X);
            let own = [at + ahead * (z - z.clamp(0.0, 1.0)), right, ahead.cross(right), ahead];
            frames.push((z, own));
            own
        };
        for own in &self.0 {
            let part = model.part_mut(own.material.clone());
            let first = part.positions.len();
            for (&[x, y, z], &[u, v, w]) in own.positions.iter().zip(&own.normals) {
                // It is sheared and not tilted, so that posts stay upright on a slope.
                let [at, right, up, ahead] = frame(z);
                let point = ((at + right * x + Vec3::Y * y) * GRAIN + 0.5).floor() / GRAIN;
                part.positions.push((point + Vec3::from(foot)).into());
                part.normals.push((right * u + up * v + ahead * w).normalize_or(Vec3::Y).into());
            }
            part.uvs.extend(&own.uvs);
            if !(own.colours.is_empty() && part.colours.is_empty()) {
                part.colours.resize(first, [u8::MAX; 4]);
                part.colours.extend(&own.colours);
                part.colours.resize(part.positions.len(), [u8::MAX; 4]);
            }
            part.indices.extend(own.indices.iter().map(|index| first as u32 + index));
        }
    }
}

fn empty_like(other: &Part) -> Part {
    let mut part = Part::default();
    part.material = other.material.clone();
    part
}

fn in_bands(whole: &Part, bands: u8) -> Part {
    let (mut part, mut numbers) = (empty_like(whole), FxHashMap::default());
    let plane = |i: u8| match i {
        0 => f32::MIN,
        _ if i == bands => f32::MAX,
        _ => f32::from(i) / f32::from(bands),
    };
    for corners in
        whole.indices.as_chunks::<3>().0.iter().map(|own| own.map(|index| Vertex::of(whole, index)))
    {
        for planes in (0..bands).map(|i| [plane(i), plane(i + 1)]) {
            let polygon = band(corners, planes);
            // A face that lies in a plane belongs to the band after it.
            if polygon.len() < 3 || polygon.iter().all(|own| own.position.z == planes[1]) {
                continue;
            }
            let indices =
                Vec::from_iter(polygon.into_iter().map(|Vertex { position, normal, uv, colour }| {
                    let colour = colour.round().to_array().map(|v| v as u8);
                    let bits = [position, normal, uv.extend(0.0)].map(|own| own.to_array().map(f32::to_bits));
                    *numbers.entry((bits, colour)).or_insert_with(|| {
                        part.positions.push(position.into());
                        part.normals.push(normal.into());
                        part.uvs.extend((!whole.uvs.is_empty()).then_some(uv.to_array()));
                        part.colours.extend((!whole.colours.is_empty()).then_some(colour));
                        part.positions.len() as u32 - 1
                    })
                }));
            part.indices.extend(indices[1..].windows(2).flat_map(|pair| [indices[0], pair[0], pair[1]]));
        }
    }
    part
}
