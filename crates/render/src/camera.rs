//! Where a picture is seen from.

use glam::{DVec2, DVec3, Vec2};
use tilecraft::{CellBox, CellPos};

/// A camera that orbits a target. Lengths are in world units: cells times the cell size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: [f64; 3],
    /// From the target to the eye.
    pub distance: f64,
    /// Where the eye is around the target, in degrees: 0 is towards +Z and 90 towards +X.
    pub yaw: f64,
    /// How far the eye is above the horizontal, in degrees.
    pub pitch: f64,
    /// The angle from the picture's bottom to its top, in degrees.
    pub field_of_view: f64,
    /// Makes the projection orthographic, at the scale that the target would have in perspective. The picture begins
    /// this far in front of the target, and anything nearer is cut away.
    pub orthographic: Option<f64>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: [0.0; 3],
            distance: 50.0,
            yaw: 35.0,
            pitch: 30.0,
            field_of_view: 30.0,
            orthographic: None,
        }
    }
}

/// The unit vector at a yaw and pitch in degrees.
pub(crate) fn direction(yaw: f64, pitch: f64) -> DVec3 {
    let ((x, z), (y, level)) = (yaw.to_radians().sin_cos(), pitch.to_radians().sin_cos());
    DVec3::new(x * level, y, z * level)
}

impl Camera {
    /// A camera at `eye` that looks at `target`.
    pub fn between(eye: [f64; 3], target: [f64; 3], field_of_view: f64) -> Self {
        let back = DVec3::from(eye) - DVec3::from(target);
        let (yaw, pitch) = (back.x.atan2(back.z), back.y.atan2(back.x.hypot(back.z)));
        Self {
            target,
            distance: back.length(),
            yaw: yaw.to_degrees(),
            pitch: pitch.to_degrees(),
            field_of_view,
            orthographic: None,
        }
    }

    /// Where it is.
    pub fn eye(&self) -> [f64; 3] {
        (DVec3::from(self.target) + direction(self.yaw, self.pitch) * self.distance).to_array()
    }

    /// Keeps the angles and the distance, and aims at the middle of a cell.
    #[must_use]
    pub fn looking_at(self, cell: CellPos, cell_size: [f32; 3]) -> Self {
        Self {
            target: (DVec3::from(cell.centre()) * DVec3::from(cell_size.map(f64::from))).to_array(),
            ..self
        }
    }

    /// Keeps the angles, and moves so that `area` just fills a picture whose width over its height is `aspect`.
    #[must_use]
    pub fn framing(self, area: CellBox, cell_size: [f32; 3], aspect: f64) -> Self {
        let scale = DVec3::from(cell_size.map(f64::from));
        let (min, max) = (
            (DVec3::from(area.min().centre()) - 0.5) * scale,
            (DVec3::from(area.max().centre()) + 0.5) * scale,
        );
        let ([right, up, back], half) = (self.basis(), (max - min) / 2.0);
        let [across, tall] = self.half_view(aspect).map(|tangent| tangent * 0.94);
        let needed = |corner: i32| {
            let corner = half * DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let nearer = if self.orthographic.is_some() { 0.0 } else { corner.dot(back) };
            nearer + (corner.dot(right).abs() / across).max(corner.dot(up).abs() / tall)
        };
        Self { target: (min + half).to_array(), distance: (0..8).map(needed).fold(0.0, f64::max), ..self }
    }

    /// The direction, of length 1, from the [origin](Self::ray_origin) through a point of a picture of this size.
    /// Both are in pixels, or both in points, from the top left.
    pub fn ray(&self, pixel: [f32; 2], size: [f32; 2]) -> [f64; 3] {
        self.line(self.aside(pixel, size))[1].to_array()
    }

    /// Where the [ray](Self::ray) through a point begins. In perspective, that is the [eye](Self::eye).
    pub fn ray_origin(&self, pixel: [f32; 2], size: [f32; 2]) -> [f64; 3] {
        self.line(self.aside(pixel, size))[0].to_array()
    }

    /// From the middle of the picture to a pixel, at a distance of 1.
    fn aside(&self, pixel: [f32; 2], size: [f32; 2]) -> DVec3 {
        let ([right, up, _], size) = (self.basis(), Vec2::from(size).as_dvec2());
        let from_middle = Vec2::from(pixel).as_dvec2() / size * 2.0 - 1.0;
        let aside = from_middle * DVec2::from(self.half_view(size.x / size.y));
        right * aside.x - up * aside.y
    }

    /// The origin and the direction of the ray that lies so far from the middle, at a distance of 1.
    fn line(&self, aside: DVec3) -> [DVec3; 2] {
        let back = self.basis()[2];
        match self.orthographic {
            Some(_) => [self.front() + aside * self.distance, -back],
            None => [self.front(), (aside - back).normalize_or(-back)],
        }
    }

    /// Where the ray through the middle of the picture begins.
    pub(crate) fn front(&self) -> DVec3 {
        DVec3::from(self.target)
            + direction(self.yaw, self.pitch) * self.orthographic.unwrap_or(self.distance)
    }

    /// Where a point shows in a picture of this size, which may be outside it; `None` behind the origins of rays.
    pub fn project(&self, point: [f64; 3], size: [f32; 2]) -> Option<[f32; 2]> {
        let point = DVec3::from(point);
        let is_ahead = self.basis()[2].dot(point - self.front()) < 0.0;
        let pixel = self.pixel(point, Vec2::from(size).as_dvec2()).as_vec2();
        (is_ahead && pixel.is_finite()).then(|| pixel.to_array())
    }

    /// Right, up and back, each of length 1.
    pub fn axes(&self) -> [[f64; 3]; 3] {
        self.basis().map(|axis| axis.to_array())
    }

    /// The pixel at which a point in front of it shows.
    pub(crate) fn pixel(&self, point: DVec3, size: DVec2) -> DVec2 {
        let [x, y, back] = self.basis().map(|axis| axis.dot(point - DVec3::from(self.eye())));
        let depth = if self.orthographic.is_some() { self.distance } else { -back };
        let from_middle = DVec2::new(x, -y) / depth / DVec2::from(self.half_view(size.x / size.y));
        (from_middle + 1.0) / 2.0 * size
    }

    /// Right, up and back.
    pub(crate) fn basis(&self) -> [DVec3; 3] {
        [
            direction(self.yaw + 90.0, 0.0),
            direction(self.yaw, self.pitch + 90.0),
            direction(self.yaw, self.pitch),
        ]
    }

    /// Half the picture's width and height at a distance of 1.
    pub(crate) fn half_view(&self, aspect: f64) -> [f64; 2] {
        let tall = (self.field_of_view.to_radians() / 2.0).tan();
        [tall * aspect, tall]
    }
}
