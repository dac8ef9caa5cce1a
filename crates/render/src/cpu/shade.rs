//! The light that comes along one ray from the eye.

use super::colour::{albedo, linear};
use super::geometry::{Geometry, Hit, Sees};
use crate::light::{GROUNDLIGHT, HORIZON, SKYLIGHT, SUN, ZENITH};
use glam::Vec3A;
use std::f32::consts::TAU;

/// In radians.
const SUN_RADIUS: f32 = 0.006;
/// How far away something still blocks the sky, in cells.
const OCCLUSION_REACH: f32 = 5.0;

/// One ray's light is `direct + albedo * ambient`. The two stay apart so that `ambient`, which comes
/// from one random direction, can be smoothed without blurring anything else.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub(super) direct: Vec3A,
    pub(super) albedo: Vec3A,
    pub(super) ambient: Vec3A,
    pub(super) point: Vec3A,
    /// Zero for the sky.
    pub(super) normal: Vec3A,
}

impl Sample {
    /// Lets `share` of `colour` take the place of as much of the sample.
    fn veil(&mut self, colour: Vec3A, share: f32) {
        self.direct = self.direct.lerp(colour, share);
        self.albedo *= 1.0 - share;
    }
}

pub(super) struct Shader<'a> {
    pub(super) geometry: &'a Geometry<'a>,
    pub(super) eye: Vec3A,
    pub(super) sun: Vec3A,
    /// The distances at which haze begins and is complete.
    pub(super) haze: Option<[f32; 2]>,
}

fn sky(direction: Vec3A) -> Vec3A {
    HORIZON.lerp(ZENITH, (direction.y * 3.0).clamp(0.0, 1.0))
}

/// A point of the unit disc across `axis`, from two numbers in `0..1`.
fn on_disc(axis: Vec3A, [area, turn]: [f32; 2]) -> Vec3A {
    let ((u, v), (sin, cos)) = (axis.any_orthonormal_pair(), (turn * TAU).sin_cos());
    (u * cos + v * sin) * area.sqrt()
}

impl Shader<'_> {
    /// `random` is two numbers in `0..1`.
    pub(super) fn sample(&self, direction: Vec3A, random: [f32; 2]) -> Sample {
        let backdrop = Sample { direct: sky(direction), ..Sample::default() };
        let Some(hit) = self.geometry.first_hit(self.eye, direction, f32::MAX, Sees::Everything) else {
            return backdrop;
        };
        let mut sample = if hit.surface.colour[3] == u8::MAX {
            self.opaque(self.eye, direction, &hit, random)
        } else {
            self.transparent(direction, &hit, backdrop, random)
        };
        if let Some([near, far]) = self.haze {
            let depth = ((hit.distance - near) / (far - near)).clamp(0.0, 1.0);
            sample.veil(backdrop.direct, depth * (0.3 + 0.7 * depth.powi(6)));
        }
        sample
    }

    /// The point hit, lifted off the surface by more than rounding could have sunk it.
    fn lifted(&self, origin: Vec3A, direction: Vec3A, hit: &Hit) -> Vec3A {
        // The facets of what is shaded as round must not shadow each other.
        let lift = if hit.face == hit.normal { 2e-3 } else { 0.04 };
        origin
            + direction * hit.distance
            + hit.face * (self.geometry.cell_length() * lift + hit.distance * 2e-6)
    }

    fn sunlight(&self, point: Vec3A, normal: Vec3A, random: [f32; 2]) -> Vec3A {
        let facing = normal.dot(self.sun);
        let lit =
            facing > 0.0 && self.geometry.is_clear(point, self.sun + on_disc(self.sun, random) * SUN_RADIUS);
        if lit { SUN * facing } else { Vec3A::ZERO }
    }

    /// What a surface would give back if nothing stood near it, for where a guess will do.
    fn unshadowed(&self, hit: &Hit) -> Vec3A {
        linear(hit.surface) * (SUN * hit.normal.dot(self.sun).max(0.0) * 0.5 + SKYLIGHT * 0.6)
    }

    fn opaque(&self, origin: Vec3A, direction: Vec3A, hit: &Hit, random: [f32; 2]) -> Sample {
        let (point, normal) = (self.lifted(origin, direction, hit), hit.normal);
        let albedo = albedo(hit.surface, self.geometry.cell_behind(point, normal));
        let outward = on_disc(normal, random) + normal * (1.0 - random[0]).sqrt();
        let open = GROUNDLIGHT.lerp(SKYLIGHT, (outward.y * 2.0 + 0.5).clamp(0.0, 1.0));
        let reach = OCCLUSION_REACH * self.geometry.cell_length();
        let ambient = self.geometry.first_hit(point, outward, reach, Sees::Shading).map_or(open, |blocker| {
            let apart = blocker.distance / reach;
            (self.unshadowed(&blocker) * (0.25 + apart)).lerp(open, apart * apart)
        });
        Sample { direct: albedo * self.sunlight(point, normal, random), albedo, ambient, point, normal }
    }

    /// Water or glass: what lies behind, tinted the more the deeper it lies, under a reflection.
    fn transparent(&self, direction: Vec3A, hit: &Hit, backdrop: Sample, random: [f32; 2]) -> Sample {
        let (point, cell) = (self.lifted(self.eye, direction, hit), self.geometry.cell_length());
        let behind = self.geometry.first_hit(point, direction, f32::MAX, Sees::Opaque);
        let mut sample =
            behind.as_ref().map_or(backdrop, |behind| self.opaque(point, direction, behind, random));
        let depth = behind.map_or(2.0, |behind| (behind.distance / cell).min(8.0));
        let clearness = (1.0 - f32::from(hit.surface.colour[3]) / 255.0).powf(0.7 + 0.45 * depth);
        let glow = self.sunlight(point, hit.normal, random) * 0.65 + SKYLIGHT;
        sample.veil(linear(hit.surface) * glow, 1.0 - clearness);

        let at = point / cell;
        let ripple = Vec3A::new(
            (at.x * 2.3 + (at.z * 1.7).sin() * 1.5).sin(),
            0.0,
            (at.z * 3.1 + (at.x * 1.3).sin() * 2.0).sin(),
        );
        let normal = (hit.normal + ripple * 0.018 * hit.normal.y).normalize();
        let mirrored = direction.reflect(normal);
        let seen = self.geometry.first_hit(point, mirrored, f32::MAX, Sees::Opaque);
        let fresnel = 0.08 + 0.7 * (1.0 + direction.dot(normal)).clamp(0.0, 1.0).powi(4);
        sample.veil(seen.map_or(sky(mirrored), |seen| self.unshadowed(&seen)), fresnel);
        sample
    }
}
