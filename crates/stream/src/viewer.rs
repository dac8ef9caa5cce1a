//! Who is looking, and how far.

use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize};

/// A place, and the area around it that should be in view. Everything is in cell units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    position: [f64; 3],
    area: Area,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Area {
    Sphere(f64),
    Cylinder(f64),
    Box(CellBox),
}

impl Viewer {
    /// Sees everything within `radius`.
    pub fn sphere(position: [f64; 3], radius: f64) -> Self {
        Self { position, area: Area::Sphere(radius) }
    }

    /// Sees everything within `radius` horizontally, at any height.
    pub fn cylinder(position: [f64; 3], radius: f64) -> Self {
        Self { position, area: Area::Cylinder(radius) }
    }

    /// Sees a box, beginning with the chunks nearest its centre.
    pub fn region(area: CellBox) -> Self {
        let (min, max) = (area.min().centre(), area.max().centre());
        Self { position: std::array::from_fn(|a| min[a].midpoint(max[a])), area: Area::Box(area) }
    }

    /// A box around everything it sees.
    pub(crate) fn bounds(&self) -> CellBox {
        let reach = match self.area {
            Area::Sphere(radius) => [radius; 3],
            Area::Cylinder(radius) => [radius, f64::INFINITY, radius],
            Area::Box(area) => return area,
        };
        let corner = |sign: f64| {
            CellPos::from(std::array::from_fn(|a| (self.position[a] + sign * (reach[a] + 1.0)) as i32))
        };
        CellBox::new(corner(-1.0), corner(1.0))
    }

    /// How far the nearest point of a chunk is along each axis.
    fn gaps(&self, size: ChunkSize, key: ChunkKey) -> [f64; 3] {
        let (low, size) = (size.origin(key), size.to_array());
        std::array::from_fn(|a| {
            let below = low[a] as f64 - self.position[a];
            below.max(-below - f64::from(size[a])).max(0.0)
        })
    }

    pub(crate) fn distance(&self, size: ChunkSize, key: ChunkKey) -> f64 {
        self.gaps(size, key).iter().map(|gap| gap * gap).sum::<f64>().sqrt()
    }

    /// Whether any of a chunk is in its area, widened by `margin`.
    pub(crate) fn sees(&self, size: ChunkSize, key: ChunkKey, margin: u32) -> bool {
        match self.area {
            Area::Sphere(radius) => self.distance(size, key) <= radius + f64::from(margin),
            Area::Cylinder(radius) => {
                let [x, _, z] = self.gaps(size, key);
                x.hypot(z) <= radius + f64::from(margin)
            }
            Area::Box(area) => size.clip(key, area.grown([margin; 3])).is_some(),
        }
    }
}
