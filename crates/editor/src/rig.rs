//! Moving the camera: orbit, pan, zoom and fly.

use crate::space::Slice;
use glam::{DVec3, Vec2};
use tilecraft_render::Camera;

const DEGREES_A_POINT: f64 = 0.3;
/// In cells.
const DISTANCES: [f64; 2] = [1.5, 1500.0];
/// In cells: how far in front of the target an orthographic picture begins, and how far in front of a slice.
const HEADROOM: f64 = 512.0;
const GAP: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rig {
    pub(crate) camera: Camera,
    /// Whether turning keeps the eye in its place, and the keys move along the line of sight.
    pub(crate) flies: bool,
    /// The camera as it was before it looked straight from a side.
    pub(crate) free: Camera,
}

impl Default for Rig {
    fn default() -> Self {
        let mut camera = Camera::default();
        (camera.yaw, camera.pitch, camera.field_of_view, camera.distance) = (20.0, 42.0, 45.0, 40.0);
        Self { camera, flies: false, free: camera }
    }
}

impl Rig {
    /// The camera to draw with. A side view begins just in front of its slice, and any other that has no perspective
    /// well above whatever may stand there.
    pub(crate) fn seen(&self, cell: DVec3) -> Camera {
        let mut camera = self.camera;
        let front = Slice::of(&camera, cell).map_or(HEADROOM * cell.y, |slice| {
            ((slice.front() + slice.sign * GAP) * cell[slice.axis] - camera.target[slice.axis]) * slice.sign
        });
        camera.orthographic = camera.orthographic.map(|_| front);
        camera
    }

    /// Whether it looks straight down or from a side.
    fn is_straight(&self) -> bool {
        self.camera.orthographic.is_some() && self.camera.pitch % 90.0 == 0.0 && self.camera.yaw % 90.0 == 0.0
    }

    fn shift(&mut self, by: DVec3) {
        self.camera.target = (DVec3::from(self.camera.target) + by).into();
    }

    /// Right, and forward along the ground.
    fn level_axes(&self) -> [DVec3; 2] {
        let right = DVec3::from(self.camera.axes()[0]);
        [right, DVec3::Y.cross(right)]
    }

    /// Turning out of a straight view brings back the projection from before it, as in Blender.
    pub(crate) fn turn(&mut self, points: Vec2) {
        if self.is_straight() && points != Vec2::ZERO {
            self.camera.orthographic = self.free.orthographic;
        }
        let eye = DVec3::from(self.camera.eye());
        self.camera.yaw = (self.camera.yaw - f64::from(points.x) * DEGREES_A_POINT).rem_euclid(360.0);
        self.camera.pitch = (self.camera.pitch + f64::from(points.y) * DEGREES_A_POINT).clamp(-89.0, 89.0);
        if self.flies {
            self.shift(eye - DVec3::from(self.camera.eye()));
        }
    }

    /// Drags the ground along with the pointer, in a view that is `height` points tall.
    pub(crate) fn pan(&mut self, points: Vec2, height: f32) {
        let Camera { distance, field_of_view, pitch, .. } = self.camera;
        let step = 2.0 * distance * (field_of_view.to_radians() / 2.0).tan() / f64::from(height);
        let [right, forward] = self.level_axes();
        let up = if self.flies || self.is_straight() {
            self.camera.axes()[1].into()
        } else {
            forward / pitch.to_radians().sin().max(0.3)
        };
        self.shift((up * f64::from(points.y) - right * f64::from(points.x)) * step);
    }

    /// Scales the distance by `factor`. The point `towards` keeps its place on the screen.
    pub(crate) fn zoom(&mut self, factor: f64, towards: Option<DVec3>, cell: f64) {
        let distance = (self.camera.distance * factor).clamp(DISTANCES[0] * cell, DISTANCES[1] * cell);
        if let Some(point) = towards {
            let (way, back) = (point - DVec3::from(self.camera.target), DVec3::from(self.camera.axes()[2]));
            let way = if self.camera.orthographic.is_some() { way.reject_from_normalized(back) } else { way };
            self.shift(way * (1.0 - distance / self.camera.distance));
        }
        self.camera.distance = distance;
    }

    /// Moves right, up and forward by `way` for some seconds, faster the farther it looks.
    pub(crate) fn travel(&mut self, way: DVec3, seconds: f64, cell: f64) {
        let [right, level] = self.level_axes();
        let forward = if self.flies { -DVec3::from(self.camera.axes()[2]) } else { level };
        // In a straight view the keys pan, and leave the slice where it is.
        let (forward, way) = match self.is_straight() {
            true => (self.camera.axes()[1].into(), DVec3::new(way.x, 0.0, way.z + way.y)),
            false => (forward, way),
        };
        let speed = self.camera.distance.max(8.0 * cell) * 0.9;
        self.shift((right * way.x + DVec3::Y * way.y + forward * way.z) * speed * seconds);
    }

    /// Keeps the picture, and from now on turns about the point of its middle that is `distance` away.
    pub(crate) fn pivot_at(&mut self, distance: f64) {
        self.shift(DVec3::from(self.camera.axes()[2]) * (self.camera.distance - distance));
        self.camera.distance = distance;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: [f32; 2] = [800.0, 600.0];

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let (mut rig, point) = (Rig::default(), DVec3::new(7.0, 0.0, -3.0));
        let before = Vec2::from(rig.camera.project(point.into(), SIZE).unwrap());
        rig.zoom(0.5, Some(point), 1.0);
        assert_eq!(rig.camera.distance, 20.0);
        assert!(before.distance(rig.camera.project(point.into(), SIZE).unwrap().into()) < 0.01);
    }

    #[test]
    fn panning_drags_the_ground_with_the_pointer() {
        let mut rig = Rig::default();
        rig.pan(Vec2::new(10.0, -6.0), SIZE[1]);
        let moved = Vec2::from(rig.camera.project([0.0; 3], SIZE).unwrap()) - Vec2::from(SIZE) / 2.0;
        assert!(moved.distance(Vec2::new(10.0, -6.0)) < 0.5, "{moved}");
    }

    #[test]
    fn orbiting_keeps_the_target_and_flying_keeps_the_eye() {
        let (mut orbit, mut fly) = (Rig::default(), Rig { flies: true, ..Rig::default() });
        let eye = DVec3::from(fly.camera.eye());
        [&mut orbit, &mut fly].into_iter().for_each(|rig| rig.turn(Vec2::new(90.0, 30.0)));
        assert_eq!(orbit.camera.target, [0.0; 3]);
        assert!(eye.distance(orbit.camera.eye().into()) > 10.0);
        assert!(eye.distance(fly.camera.eye().into()) < 1e-9);
    }
}
