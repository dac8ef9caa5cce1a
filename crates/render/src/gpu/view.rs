//! What the camera and the sun see, worked out in double precision and handed to the GPU relative to the eye.

use super::Frame;
use crate::camera::direction;
use glam::{DMat3, DMat4, DVec3, DVec4};

/// The sun's shadow maps, from the nearest and finest.
pub(super) const CASCADES: usize = 3;
/// The cascades come first.
pub(super) const CAMERA: usize = CASCADES;
/// The camera's view, as far as ambient occlusion reaches.
pub(super) const NEARBY: usize = CASCADES + 1;
pub(super) const VIEWS: usize = CASCADES + 2;

/// In cells: how far apart things shade each other, and how far from the eye that has faded out.
const OCCLUSION_RADIUS: f64 = 1.2;
const OCCLUSION_REACH: f64 = 100.0;

/// In cells. An orthographic depth is spread evenly over all that it reaches.
const DEEPEST: f64 = 16384.0;

/// The occlusion shader's `Lens`.
pub(super) type Lens = [f32; 4];

/// The shader's `Globals`.
pub(super) type Globals = [[u32; 4]; 21];

/// A box in cells.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

impl Bounds {
    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// The inside of six planes, in cells from `origin`.
pub(super) struct Volume {
    origin: DVec3,
    planes: [DVec4; 6],
}

impl Volume {
    pub(super) fn meets(&self, bounds: Bounds) -> bool {
        let (centre, half) = ((bounds.min + bounds.max) / 2.0 - self.origin, (bounds.max - bounds.min) / 2.0);
        self.planes
            .iter()
            .all(|plane| plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half) >= 0.0)
    }
}

/// A box along the sun's axes. It moves in steps, so that its map lasts through small moves of the camera
/// and the edges of shadows do not crawl.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cascade {
    sun: [f64; 2],
    centre: DVec3,
    radius: f64,
    /// How far it reaches towards the sun and away from it.
    depth: f64,
}

/// One frame's camera. Lengths are in world units.
pub(super) struct View<'a> {
    frame: &'a Frame,
    /// Of an orthographic camera, the middle of the plane at which its picture begins.
    eye: DVec3,
    cell_size: DVec3,
    half_view: [f64; 2],
    far: f64,
    /// From the world's axes to the sun's: right, up, and towards it.
    to_sun: DMat3,
    /// Texels along a side of a shadow map.
    resolution: f64,
}

impl<'a> View<'a> {
    pub(super) fn new(frame: &'a Frame, cell_size: [f32; 3], size: [u32; 2], resolution: u32) -> Self {
        let [yaw, pitch] = frame.sun;
        let axes =
            DMat3::from_cols(direction(yaw + 90.0, 0.0), direction(yaw, pitch + 90.0), direction(yaw, pitch));
        let nearer = frame.camera.orthographic.map_or(0.0, |front| frame.camera.distance - front);
        let most = if frame.camera.orthographic.is_some() { DEEPEST * f64::from(cell_size[0]) } else { 1e9 };
        Self {
            frame,
            eye: frame.camera.front(),
            cell_size: cell_size.map(f64::from).into(),
            half_view: frame.camera.half_view(f64::from(size[0]) / f64::from(size[1])),
            far: if frame.view_distance > 0.0 {
                (frame.view_distance - nearer).max(1e-3).min(most)
            } else {
                most
            },
            to_sun: axes.transpose(),
            resolution: resolution.into(),
        }
    }

    /// The length of a cell, for what should scale with it.
    fn cell(&self) -> f64 {
        self.cell_size.x.min(self.cell_size.z)
    }

    /// OpenGL keeps only 24 bits of a depth, so the near plane is as far out as it can be.
    fn near(&self) -> f64 {
        (0.005 * self.frame.camera.distance).max(0.02 * self.cell_size.min_element())
    }

    fn is_orthographic(&self) -> bool {
        self.frame.camera.orthographic.is_some()
    }

    /// Ambient occlusion is worked out in perspective only.
    fn nearby(&self) -> f64 {
        if self.is_orthographic() { 1e-6 } else { self.far.min(OCCLUSION_REACH * self.cell()) }
    }

    pub(super) fn lens(&self) -> Lens {
        [self.half_view[0], self.half_view[1], self.near(), OCCLUSION_RADIUS * self.cell()].map(|v| v as f32)
    }

    pub(super) fn cascade(&self, number: usize) -> Cascade {
        let first = (0.8 * self.frame.camera.distance).max(5.0 * self.cell());
        let end = |number: usize| (first * [0.0, 1.0, 2.8, 9.0][number]).min(self.far);
        // The smallest sphere around this slice of the view.
        let (near, far, spread) = (end(number), end(number + 1), self.half_view[0].hypot(self.half_view[1]));
        let middle = ((near + far) / 2.0 * (1.0 + spread * spread)).min(far);
        let (middle, needed) = match self.frame.camera.orthographic {
            Some(front) => (front, self.frame.camera.distance * spread * [1.1, 2.5, 6.0][number]),
            None => (middle, (far - middle).hypot(far * spread) * 1.07),
        };
        let radius = ((needed.log2() * 3.0).ceil() / 3.0).exp2();
        let (centre, step) = (self.eye - self.frame.camera.basis()[2] * middle, radius / 8.0);
        let depth = 2.0 * radius + 192.0 * self.cell_size.max_element();
        Cascade { sun: self.frame.sun, centre: (self.to_sun * centre / step).round() * step, radius, depth }
    }

    /// From the eye's surroundings to clip space. Depth falls from 1 with distance, which suits floats.
    fn clip(&self, view: usize) -> DMat4 {
        let rows = if view >= CASCADES && self.is_orthographic() {
            let [right, up, back] = self.frame.camera.basis();
            let [across, tall] = self.half_view.map(|half| half * self.frame.camera.distance);
            [(right / across).extend(0.0), (up / tall).extend(0.0), (back / self.far).extend(1.0), DVec4::W]
        } else if view >= CASCADES {
            let ([right, up, back], [across, tall]) = (self.frame.camera.basis(), self.half_view);
            [
                (right / across).extend(0.0),
                (up / tall).extend(0.0),
                DVec4::W * self.near(),
                (-back).extend(0.0),
            ]
        } else {
            let Cascade { centre, radius, depth, .. } = self.cascade(view);
            let row = |axis: usize| self.to_sun.row(axis).extend((self.to_sun * self.eye - centre)[axis]);
            [row(0) / radius, row(1) / radius, (row(2) / depth + DVec4::W) / 2.0, DVec4::W]
        };
        DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose()
    }

    pub(super) fn volume(&self, view: usize) -> Volume {
        let clip = self.clip(view);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        let back = self.frame.camera.basis()[2];
        let far = match view {
            CAMERA => back.extend(self.far),
            NEARBY => back.extend(self.nearby()),
            _ => z,
        };
        let planes = [w + x, w - x, w + y, w - y, w - z, far].map(|plane| plane * self.cell_size.extend(1.0));
        Volume { origin: self.eye / self.cell_size, planes }
    }

    pub(super) fn globals(&self, view: usize) -> Globals {
        let (frame, flag) = (self.frame, |on: bool| f64::from(u8::from(on)));
        let ([right, up, back], [across, tall]) = (frame.camera.basis(), self.half_view);
        let (clip, origin) = (self.clip(view), (self.eye / self.cell_size).floor());
        let cut = frame.cut_above.map_or(1e9, |cut| (f64::from(cut) - origin.y).clamp(-1e9, 1e9));
        let [near, middle, far] = [0, 1, 2].map(|number| self.cascade(number));
        let place = |own: Cascade| (own.centre - self.to_sun * self.eye).extend(own.radius.recip());
        let haze_from = frame.camera.orthographic.unwrap_or(frame.camera.distance).min(0.6 * self.far);
        // Parallel rays all meet the same sky.
        let spread = flag(!self.is_orthographic());
        let grid_y = f64::from(frame.grid.unwrap_or(0)) * self.cell_size.y;
        let grid = DVec3::from(frame.camera.target).with_y(grid_y) - self.eye;
        let floats = [
            clip.x_axis,
            clip.y_axis,
            clip.z_axis,
            clip.w_axis,
            (self.eye - origin * self.cell_size).extend(0.0),
            self.cell_size.extend(self.cell()),
            (right * across * spread).extend(0.0),
            (up * tall * spread).extend(0.0),
            back.extend(0.0),
            self.to_sun.x_axis.extend(0.0),
            self.to_sun.y_axis.extend(0.0),
            self.to_sun.z_axis.extend(0.0),
            self.to_sun.row(2).extend(0.0),
            place(near),
            place(middle),
            place(far),
            DVec3::new(near.depth, middle.depth, far.depth).recip().extend(self.resolution.recip()),
            grid.extend((1.5 * frame.camera.distance).max(24.0 * self.cell())),
            DVec4::new(haze_from, (self.far - haze_from).recip(), self.nearby().recip(), 0.0),
            DVec4::new(
                flag(frame.shadows),
                flag(frame.lamp),
                flag(self.is_orthographic() && view >= CASCADES),
                0.0,
            ),
        ];
        let mut words = [[0; 4]; 21];
        words
            .iter_mut()
            .zip(floats)
            .for_each(|(words, own)| *words = own.as_vec4().to_array().map(f32::to_bits));
        words[20] = origin.as_i64vec3().as_uvec3().extend(cut as i32 as u32).to_array();
        words
    }
}
