//! Triangle meshes for the kinds that are not cubes.

/// An indexed triangle mesh in cell units, with its origin at the middle of its cell's bottom face.
/// Triangles wind anticlockwise seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex, of length 1.
    pub normals: Vec<[f32; 3]>,
    /// One for each vertex: red, green and blue in sRGB, then opacity.
    pub colours: Vec<[u8; 4]>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

impl Model {
    /// Adds a flat convex polygon of one colour. One with no area is left out.
    pub fn add_polygon(&mut self, corners: &[[f32; 3]], colour: [u8; 4]) {
        // Summing over the edges gives the normal even where corners coincide, as at a cone's tip.
        let mut normal = [0.0f32; 3];
        for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            for (axis, part) in normal.iter_mut().enumerate() {
                let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
                *part += (a[u] - b[u]) * (a[v] + b[v]);
            }
        }
        let length = normal.iter().map(|v| v * v).sum::<f32>().sqrt();
        if length < 1e-7 {
            return;
        }
        let first = self.positions.len() as u32;
        self.positions.extend(corners);
        self.normals.resize(self.positions.len(), normal.map(|v| v / length));
        self.colours.resize(self.positions.len(), colour);
        let distinct = |i: &usize| {
            corners[*i] != corners[i - 1] && corners[*i] != corners[0] && corners[i - 1] != corners[0]
        };
        self.indices.extend(
            (2..corners.len()).filter(distinct).flat_map(|i| [first, first + i as u32 - 1, first + i as u32]),
        );
    }

    /// The corners of each triangle, and the colour of its first.
    pub fn triangles(&self) -> impl Iterator<Item = ([[f32; 3]; 3], [u8; 4])> {
        let triangle = |corners: &[u32; 3]| {
            (corners.map(|i| self.positions[i as usize]), self.colours[corners[0] as usize])
        };
        self.indices.as_chunks().0.iter().map(triangle)
    }
}
