//! Who is looking, and at what.

use std::fmt;
use std::sync::Arc;
use tilecraft_grid::CellBox;

/// A game's own idea of what can be seen, such as the rooms that doors lead to. A closure is one.
///
/// It is asked again when its viewer moves, when the viewer is given another `Arc`, and after
/// [`Streamer::replan`](crate::Streamer::replan).
pub trait Area: Send + Sync {
    /// Whether any of these cells can be seen. If it says so of a box, it must of any box around that.
    fn sees(&self, cells: CellBox) -> bool;
}

impl<F: Fn(CellBox) -> bool + Send + Sync> Area for F {
    fn sees(&self, cells: CellBox) -> bool {
        self(cells)
    }
}

#[derive(Clone)]
pub(crate) enum Shape {
    Sphere,
    Cylinder,
    /// A cylinder, with far chunks out to this radius.
    Horizon(f64),
    Cells(CellBox),
    /// Inward normals of planes through the position.
    Frustum([[f64; 3]; 5]),
    Custom(Arc<dyn Area>),
}

/// A place, and the area around it that should be in view.
///
/// Positions and distances are in the world's units: cells times the cell size.
#[derive(Clone)]
pub struct Viewer {
    pub(crate) position: [f64; 3],
    pub(crate) radius: f64,
    pub(crate) shape: Shape,
    /// Rising, and filled up with infinities.
    pub(crate) bands: [f64; Self::MAX_BANDS],
}

impl Viewer {
    /// How many distances [`with_levels`](Self::with_levels) takes.
    pub const MAX_BANDS: usize = 7;

    /// No [horizon](Self::horizon) is further off than this many cells.
    pub const MAX_HORIZON: f64 = 131_072.0;

    fn new(position: [f64; 3], radius: f64, shape: Shape) -> Self {
        Self { position, radius: radius.max(0.0), shape, bands: [f64::INFINITY; Self::MAX_BANDS] }
    }

    /// Sees everything within `radius`.
    pub fn sphere(position: [f64; 3], radius: f64) -> Self {
        Self::new(position, radius, Shape::Sphere)
    }

    /// Sees everything within `radius` horizontally, at any height.
    pub fn cylinder(position: [f64; 3], radius: f64) -> Self {
        Self::new(position, radius, Shape::Cylinder)
    }

    /// Sees everything within `near` as a [cylinder](Self::cylinder) does, and beyond that
    /// [far chunks](crate::Event::FarShown), out to `far`. They grow coarser at each doubling of the distance.
    pub fn horizon(position: [f64; 3], near: f64, far: f64) -> Self {
        Self::new(position, near.min(far), Shape::Horizon(far.max(0.0)))
    }

    /// Sees a box of cells, beginning with the chunks nearest its centre.
    pub fn region(area: CellBox) -> Self {
        Self::new([0.0; 3], 0.0, Shape::Cells(area))
    }

    /// A camera: sees what is within `radius` and in its field of view. `field_of_view` is the vertical
    /// angle in radians, and `aspect` is width over height.
    ///
    /// What it has seen stays while it is within `radius`, so turning round unloads nothing.
    pub fn frustum(
        position: [f64; 3],
        forward: [f64; 3],
        up: [f64; 3],
        field_of_view: f64,
        aspect: f64,
        radius: f64,
    ) -> Self {
        let cross =
            |a: [f64; 3], b: [f64; 3]| [1, 2, 0].map(|i| a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
        let unit = |v: [f64; 3]| v.map(|part| part / v[0].hypot(v[1]).hypot(v[2]));
        let (forward, right) = (unit(forward), unit(cross(forward, up)));
        let (up, tall) = (cross(right, forward), (field_of_view / 2.0).tan());
        let side = |axis: [f64; 3], sign: f64, spread: f64| {
            unit(std::array::from_fn(|a| forward[a] * spread + axis[a] * sign))
        };
        let wide = tall * aspect;
        let planes = [
            forward,
            side(right, 1.0, wide),
            side(right, -1.0, wide),
            side(up, 1.0, tall),
            side(up, -1.0, tall),
        ];
        // A camera with no direction, or one that sees behind itself, is safest taken to see all round.
        let is_sound = planes.as_flattened().iter().all(|v| v.is_finite()) && tall > 0.0 && wide > 0.0;
        Self::new(position, radius, if is_sound { Shape::Frustum(planes) } else { Shape::Sphere })
    }

    /// Sees what is within `radius` and in `area`.
    pub fn custom(position: [f64; 3], radius: f64, area: Arc<dyn Area>) -> Self {
        Self::new(position, radius, Shape::Custom(area))
    }

    /// With levels of detail: a chunk's level is the number of these distances that it lies beyond. With
    /// none, every chunk is at level 0. The viewer that wants a chunk finest decides.
    #[must_use]
    pub fn with_levels(mut self, distances: impl IntoIterator<Item = f64>) -> Self {
        let mut distances = distances.into_iter().filter(|distance| !distance.is_nan());
        self.bands = std::array::from_fn(|_| distances.next().unwrap_or(f64::INFINITY));
        self.bands.sort_unstable_by(f64::total_cmp);
        self
    }

    /// Whether it differs from `other` by no more than a move of `slack`.
    pub(crate) fn is_like(&self, other: &Self, slack: f64) -> bool {
        let same_shape = match (&self.shape, &other.shape) {
            (Shape::Sphere, Shape::Sphere) | (Shape::Cylinder, Shape::Cylinder) => true,
            (Shape::Horizon(a), Shape::Horizon(b)) => a == b,
            (Shape::Cells(a), Shape::Cells(b)) => a == b,
            (Shape::Frustum(a), Shape::Frustum(b)) => a == b,
            (Shape::Custom(a), Shape::Custom(b)) => Arc::ptr_eq(a, b) && self.position == other.position,
            _ => false,
        };
        let moved: f64 = (0..3).map(|a| (self.position[a] - other.position[a]).powi(2)).sum();
        let is_near =
            moved <= slack * slack || self.position.map(f64::to_bits) == other.position.map(f64::to_bits);
        same_shape && is_near && self.radius == other.radius && self.bands == other.bands
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Cells(area) => f.debug_tuple("Viewer").field(&area).finish(),
            _ => f
                .debug_struct("Viewer")
                .field("position", &self.position)
                .field("radius", &self.radius)
                .finish_non_exhaustive(),
        }
    }
}
