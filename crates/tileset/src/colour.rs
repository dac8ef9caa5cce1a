//! Tiles as single colours, for maps, voxel files and distant views.

use crate::{Model, Models};
use glam::Vec3;
use tilecraft_grid::{Face, Kind, KindTable, Tile};

impl Models {
    /// One sRGB colour and opacity for a tile: that of a cube's top, or the mean of a model's surface.
    pub fn colour(&self, kinds: &KindTable, tile: Tile) -> [u8; 4] {
        let kind = kinds.get(tile.kind());
        // A block's first micro-tile stands for all.
        let tile = kind.and_then(|kind| kind.block()?.tiles().first()).map_or(tile, |(_, micro)| *micro);
        let kind = kinds.get(tile.kind());
        if let Some(cube) = kind.and_then(|kind| kind.boxes().map(|boxes| &boxes.cube).or(kind.cube())) {
            return kinds.materials()[cube.turned(tile.orientation()).material(Face::PosY).index()].colour;
        }
        if let Some([material]) = kind.map(Kind::materials) {
            return kinds.materials()[material.index()].colour;
        }
        self.model(kinds, tile).mean_colour(|_| true).unwrap_or([0, 0, 0, u8::MAX])
    }
}

impl Model {
    /// The mean sRGB colour of the triangles whose middles pass a test, if they have any area. It is opaque.
    pub fn mean_colour(&self, counts: impl Fn([f32; 3]) -> bool) -> Option<[u8; 4]> {
        let (mut sum, mut total) = ([0.0; 3], 0.0);
        for part in &self.parts {
            let texture = part.material.texture.as_ref();
            for corners in
                part.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| index as usize))
            {
                let [a, b, c] = corners.map(|index| Vec3::from(part.positions[index]).as_dvec3());
                if !counts(((a + b + c) / 3.0).as_vec3().to_array()) {
                    continue;
                }
                let area = (b - a).cross(c - a).length();
                // A kit's texture is often a chart of colours, so look where the triangle lies on it.
                let pixel = texture.zip(part.uvs.get(corners[0])).map(|(texture, uv)| {
                    let at = |axis: usize, side: u32| {
                        ((uv[axis].rem_euclid(1.0) * side as f32) as u32).min(side - 1)
                    };
                    texture.pixels()
                        [(at(1, texture.height()) * texture.width() + at(0, texture.width())) as usize]
                });
                let factors = [Some(part.material.colour), pixel, part.colours.get(corners[0]).copied()];
                let channel = |i: usize| {
                    factors.iter().flatten().fold(255.0, |value, own| value * f64::from(own[i]) / 255.0)
                };
                sum = std::array::from_fn(|i| sum[i] + area * channel(i));
                total += area;
            }
        }
        let [red, green, blue] = sum.map(|part| (part / total).round() as u8);
        (total > 0.0).then_some([red, green, blue, u8::MAX])
    }
}
