//! A ray against boxes and triangles.

use glam::{DVec3, Vec3};

pub(crate) type Triangle = [[f32; 3]; 3];

/// A distance, and a normal of any length. That is zero if the ray began inside.
pub(crate) type Contact = (f64, DVec3);

/// In cells. A step of 1 along it is 1 of the world's units.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub(crate) origin: DVec3,
    pub(crate) direction: DVec3,
    /// The distance for one cell along each axis. Where it never moves, this is huge but finite.
    pub(crate) slope: DVec3,
}

pub(crate) fn nearest(contacts: impl Iterator<Item = Contact>) -> Option<Contact> {
    contacts.min_by(|a, b| a.0.total_cmp(&b.0))
}

impl Ray {
    pub(crate) fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction, slope: direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200)) }
    }

    /// Whether it passes through a box before `end`. One that runs along a side of it may count as either.
    #[inline]
    pub(crate) fn passes(&self, [min, max]: [DVec3; 2], end: f64) -> bool {
        let (a, b) = ((min - self.origin) * self.slope, (max - self.origin) * self.slope);
        let enter = a.min(b).max_element();
        (if enter > 0.0 { enter } else { 0.0 }) <= DVec3::splat(end).min(a.max(b)).min_element()
    }

    pub(crate) fn meets_box(&self, min: [f32; 3], max: [f32; 3]) -> Option<Contact> {
        let (mut enter, mut leave, mut normal) = (0.0, f64::INFINITY, DVec3::ZERO);
        for axis in 0..3 {
            let (low, high) =
                (f64::from(min[axis]) - self.origin[axis], f64::from(max[axis]) - self.origin[axis]);
            let step = self.direction[axis];
            if step == 0.0 {
                (low <= 0.0 && high > 0.0).then_some(())?;
                continue;
            }
            let (near, far) = ((low / step).min(high / step), (low / step).max(high / step));
            if near >= enter {
                (enter, normal) = (near, DVec3::ZERO);
                normal[axis] = -step.signum();
            }
            leave = leave.min(far);
        }
        (enter <= leave && leave > 0.0).then_some((enter, normal))
    }

    /// Whether it would meet the back of a triangle.
    pub(super) fn is_behind(&self, corners: Triangle) -> bool {
        let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
        (b - a).cross(c - a).dot(self.direction) > 0.0
    }

    pub(crate) fn meets_triangle(&self, corners: Triangle) -> Option<Contact> {
        // Rounding must not let a ray slip between two triangles.
        const SEAM: f64 = 1e-6;
        let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
        let (ab, ac, from) = (b - a, c - a, self.origin - a);
        let (normal, across) = (ab.cross(ac), from.cross(self.direction));
        let facing = -self.direction.dot(normal);
        let (u, v, distance) = (ac.dot(across) / facing, -ab.dot(across) / facing, from.dot(normal) / facing);
        (u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM && distance >= 0.0)
            .then(|| (distance, normal * facing.signum()))
    }
}
