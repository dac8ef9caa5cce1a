//! The ray tracer: four samples a pixel, each with one ray to the sun and one to the sky.

mod colour;
mod geometry;
mod hierarchy;
mod paint;
mod shade;
mod split;

pub(crate) use geometry::{Geometry, Mesh, MeshBuilder, Placed};

use crate::camera::direction;
use crate::light::to_srgb;
use crate::{Camera, Image, Picture};
use glam::{IVec3, Vec3A};
use rayon::prelude::*;
use shade::{Sample, Shader};
use std::sync::atomic::{AtomicU64, Ordering};

/// Rows of pixels that one task draws.
const BAND: usize = 32;
/// Columns that it draws at a time, whose samples take under 2 MB.
const TILE: usize = 128;
/// Sky rays repeat their pattern every four samples, and these weights count each place in the
/// pattern equally, so smoothing leaves none of it behind.
const SMOOTHING: [f32; 7] = [1.0, 2.0, 3.0, 4.0, 3.0, 2.0, 1.0];
const APRON: usize = SMOOTHING.len() / 2;

pub(crate) fn draw(
    geometry: &Geometry<'_>,
    camera: &Camera,
    picture: &Picture,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Image {
    let [yaw, pitch] = picture.sun.unwrap_or([camera.yaw - 72.0, 36.0]);
    let to_target = camera.orthographic.unwrap_or(camera.distance);
    let shader = Shader {
        geometry,
        eye: camera.front().as_vec3a(),
        sun: direction(yaw, pitch).as_vec3a(),
        haze: picture.haze.map(|far| [to_target as f32, (to_target + far) as f32]),
    };
    let ([right, up, back], [across, tall]) = (camera.basis(), camera.half_view(picture.aspect()));
    let (width, height) = (picture.width as usize, picture.height as usize);
    let sample = |x: i32, y: i32| {
        // The four samples of a pixel lie on a turned grid, which smooths near-level edges best.
        let (fx, fy) =
            (f64::from(x) + 0.25 + 0.5 * f64::from(y & 1), f64::from(y) + 0.75 - 0.5 * f64::from(x & 1));
        let aside = right * across * (fx / width as f64 - 1.0) + up * tall * (1.0 - fy / height as f64);
        if camera.orthographic.is_some() {
            let eye = shader.eye + (aside * camera.distance).as_vec3a();
            return Shader { eye, ..shader }.sample(-back.as_vec3a(), random(x, y));
        }
        shader.sample((aside - back).normalize().as_vec3a(), random(x, y))
    };

    let mut pixels = vec![[0; 3]; width * height];
    let done = AtomicU64::new(0);
    pixels.par_chunks_mut(width * BAND).enumerate().for_each(|(band, pixels)| {
        let rows = pixels.len() / width;
        for left in (0..width).step_by(TILE) {
            let wide = TILE.min(width - left);
            let stride = 2 * (wide + APRON);
            let at = |i: usize| {
                let [x, y] = [i % stride + 2 * left, i / stride + 2 * BAND * band];
                sample(x as i32 - APRON as i32, y as i32 - APRON as i32)
            };
            let mut samples: Vec<_> = (0..stride * 2 * (rows + APRON)).map(at).collect();
            for step in [1, stride] {
                smooth(&mut samples, step, geometry.cell_length());
            }
            for (x, y) in (0..rows).flat_map(|y| (0..wide).map(move |x| (x, y))) {
                let first = (y * 2 + APRON) * stride + x * 2 + APRON;
                let four = [0, 1, stride, stride + 1].map(|offset| &samples[first + offset]);
                let light: Vec3A = four.iter().map(|s| colour::expose(s.direct + s.albedo * s.ambient)).sum();
                pixels[y * width + left + x] = to_srgb(light / 4.0);
            }
        }
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, height.div_ceil(BAND) as u64);
    });
    Image { width: picture.width, pixels }
}

/// Two numbers in `0..1`. Each 4x4 block of samples covers the unit square evenly.
fn random(x: i32, y: i32) -> [f32; 2] {
    let (x4, y4) = (x & 3, y & 3);
    // Swapping the bits spreads the four samples of one pixel apart too.
    let spread = |v: i32| (v >> 1 | v << 1 & 2) as f32;
    let jitter = |salt| colour::hash(IVec3::new(x, y, salt));
    [(spread(x4) + (y4 as f32 + jitter(1)) / 4.0) / 4.0, (spread(y4) + (x4 as f32 + jitter(2)) / 4.0) / 4.0]
}

/// Averages ambient light over samples `step` apart that lie on the same surface.
fn smooth(samples: &mut [Sample], step: usize, cell: f32) {
    let average = |i: usize| {
        let (centre, mut sum, mut total) = (&samples[i], Vec3A::ZERO, 0.0);
        for (tap, weight) in SMOOTHING.into_iter().enumerate() {
            let other = &samples[i + tap * step - APRON * step];
            let off_plane = (other.point - centre.point).dot(centre.normal).abs();
            if other.normal.dot(centre.normal) > 0.8 && off_plane < 0.25 * cell {
                (sum, total) = (sum + other.ambient * weight, total + weight);
            }
        }
        sum / total.max(1.0)
    };
    let inner = APRON * step..samples.len() - APRON * step;
    let smoothed: Vec<_> = inner.clone().map(average).collect();
    samples[inner].iter_mut().zip(smoothed).for_each(|(sample, ambient)| sample.ambient = ambient);
}
