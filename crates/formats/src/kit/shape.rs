//! A model's triangles, ready for rays along the axes.

use glam::{Vec2, Vec3};
use std::cell::OnceCell;
use tilecraft::Part;

/// Along each side of the grids that find the triangles in a ray's way.
const BUCKETS: usize = 16;
/// No piece that tiles has more triangles. A model with more is only measured.
const MAX_TRIANGLES: usize = 100_000;

/// Where a ray meets a model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    /// Along the ray's axis.
    pub(super) at: f32,
    pub(super) colour: Colour,
    /// Whether the triangle is drawn when seen from there.
    pub(super) shows: bool,
}

/// In sRGB, from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Colour(pub(super) Vec3);

impl Colour {
    pub(super) fn distance(self, other: Self) -> f32 {
        self.0.distance(other.0)
    }

    /// Whether it could be the same material, in another light or place of a gradient.
    pub(super) fn is_like(self, other: Self) -> bool {
        self.distance(other) < 0.11
    }

    pub(super) fn is_green(self) -> bool {
        self.0.y > self.0.x * 1.1 + 0.02 && self.0.y > self.0.z * 1.02 + 0.02
    }

    /// As water is, and bluish stone is not.
    pub(super) fn is_blue(self) -> bool {
        self.0.z > self.0.x + 0.2 && self.0.z > self.0.y * 0.98
    }

    /// Blue, or as pale a blue as some kits draw their rivers in.
    pub(super) fn is_watery(self) -> bool {
        self.is_blue() || self.0.z > 0.9 && self.0.z > self.0.x + 0.05
    }

    /// The one that the most others are like.
    pub(super) fn commonest(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        let all = Vec::from_iter(all);
        let some = all.iter().step_by(all.len() / 24 + 1);
        some.max_by_key(|own| all.iter().filter(|other| own.is_like(**other)).count()).copied()
    }
}

struct Triangle<'a> {
    corners: [[f32; 3]; 3],
    part: &'a Part,
    vertices: [u32; 3],
}

/// In the file's units, from the origin of the node that the model is.
pub(super) struct Shape<'a> {
    pub(super) bounds: [Vec3; 2],
    pub(super) triangle_count: usize,
    triangles: Vec<Triangle<'a>>,
    /// For rays along each axis.
    buckets: [OnceCell<Vec<Vec<u32>>>; 3],
}

impl<'a> Shape<'a> {
    pub(super) fn new(parts: &[&'a Part], origin: [f32; 3]) -> Self {
        let all = || {
            parts.iter().flat_map(|&part| {
                part.indices.as_chunks::<3>().0.iter().map(move |&vertices| {
                    let corner = |vertex: u32| {
                        let [x, y, z] = part.positions[vertex as usize];
                        [x - origin[0], y - origin[1], z - origin[2]]
                    };
                    Triangle { corners: vertices.map(corner), part, vertices }
                })
            })
        };
        let triangle_count = parts.iter().map(|part| part.indices.len() / 3).sum();
        Self {
            bounds: around(all().flat_map(|triangle| triangle.corners).map(Vec3::from)).unwrap_or_default(),
            triangle_count,
            triangles: if triangle_count <= MAX_TRIANGLES { all().collect() } else { Vec::new() },
            buckets: Default::default(),
        }
    }

    pub(super) fn size(&self) -> Vec3 {
        self.bounds[1] - self.bounds[0]
    }

    /// The longer of its level sides.
    pub(super) fn width(&self) -> f32 {
        self.size().x.max(self.size().z)
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.corners.map(Vec3::from))
    }

    fn bucket(&self, axis: usize, at: f32) -> usize {
        let (low, high) = (self.bounds[0][axis], self.bounds[1][axis]);
        (((at - low) / (high - low) * BUCKETS as f32) as usize).min(BUCKETS - 1)
    }

    fn sort(&self, [u, v]: [usize; 2]) -> Vec<Vec<u32>> {
        let mut buckets = vec![Vec::new(); BUCKETS * BUCKETS];
        for (index, Triangle { corners: [a, b, c], .. }) in (0..).zip(&self.triangles) {
            if (b[u] - a[u]) * (c[v] - a[v]) == (b[v] - a[v]) * (c[u] - a[u]) {
                continue;
            }
            let span = |i: usize| {
                self.bucket(i, a[i].min(b[i]).min(c[i]))..=self.bucket(i, a[i].max(b[i]).max(c[i]))
            };
            let columns = span(u);
            for row in span(v) {
                columns.clone().for_each(|column| buckets[row * BUCKETS + column].push(index));
            }
        }
        buckets
    }

    /// What is seen first along the line through `point`, from the high or the low end of an axis.
    pub(super) fn cast(&self, axis: usize, from_high: bool, point: [f32; 3]) -> Option<Hit> {
        let (u, v, sign) = ((axis + 1) % 3, (axis + 2) % 3, if from_high { 1.0 } else { -1.0 });
        let buckets = self.buckets[axis].get_or_init(|| self.sort([u, v]));
        let (pu, pv, mut best) = (point[u], point[v], None::<(f32, &Triangle<'_>, [f32; 3], bool)>);
        // Of two faces back to back, the one that shows wins.
        let nudge = self.width() * 1e-5;
        for &index in &buckets[self.bucket(v, pv) * BUCKETS + self.bucket(u, pu)] {
            let triangle = &self.triangles[index as usize];
            let [a, b, c] = &triangle.corners;
            let (au, av, bu, bv, cu, cv) = (a[u] - pu, a[v] - pv, b[u] - pu, b[v] - pv, c[u] - pu, c[v] - pv);
            let (wa, wb, wc) = (bu * cv - bv * cu, cu * av - cv * au, au * bv - av * bu);
            let area = wa + wb + wc;
            let (wa, wb, wc) = (wa / area, wb / area, wc / area);
            if wa >= -1e-5 && wb >= -1e-5 && wc >= -1e-5 {
                let shows = area * sign > 0.0 || triangle.part.material.double_sided;
                let near =
                    (wa * a[axis] + wb * b[axis] + wc * c[axis]) * sign - if shows { 0.0 } else { nudge };
                if near.is_finite() && best.is_none_or(|best| near > best.0) {
                    best = Some((near, triangle, [wa, wb, wc], shows));
                }
            }
        }
        best.map(|(near, triangle, weights, shows)| Hit {
            at: near * sign,
            colour: triangle.colour(weights),
            shows,
        })
    }
}

impl Triangle<'_> {
    fn colour(&self, weights: [f32; 3]) -> Colour {
        let (part, vertices) = (self.part, self.vertices.map(|vertex| vertex as usize));
        let texel = part.material.texture.as_ref().filter(|_| !part.uvs.is_empty()).map(|texture| {
            let uv: Vec2 = (0..3).map(|i| Vec2::from(part.uvs[vertices[i]]) * weights[i]).sum();
            let [x, y] = [(uv.x, texture.width()), (uv.y, texture.height())]
                .map(|(v, side)| ((v.rem_euclid(1.0) * side as f32) as u32).min(side - 1));
            texture.pixels()[(y * texture.width() + x) as usize]
        });
        let tints = [Some(part.material.colour), texel, part.colours.get(vertices[0]).copied()];
        let factors =
            tints.into_iter().flatten().map(|[r, g, b, _]| Vec3::new(r.into(), g.into(), b.into()) / 255.0);
        Colour(factors.product())
    }
}

/// The low and high corners of the box around some points.
pub(super) fn around(points: impl Iterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

pub(super) fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Zero if there are none.
pub(super) fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0f32), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

/// The share that is true.
pub(super) fn share(facts: impl IntoIterator<Item = bool>) -> f32 {
    mean(facts.into_iter().map(f32::from))
}
