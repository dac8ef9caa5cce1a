//! Triangle meshes for the kinds that are not cubes.

use crate::ModelNode;
use tilecraft_grid::{Cube, Face, KindTable, Material, Opacity, Orientation, Slot, Texture, TextureTurn};

/// A mesh in cell units, with its origin at the middle of its cell's bottom face.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// A tile's model has one for each material.
    pub parts: Vec<Part>,
    /// The nodes of the file that it was read from, so that a tileset can hide some. Their transforms
    /// have been applied. A tile's model has none.
    pub nodes: Vec<ModelNode>,
}

/// Indexed triangles of one material, which wind anticlockwise seen from outside.
///
/// A point's colour is the product, in linear light, of the material's, the texture's and the vertices'.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// What it is made of.
    pub material: ModelMaterial,
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex, of length 1.
    pub normals: Vec<[f32; 3]>,
    /// One for each vertex if the material has a texture, and otherwise none: right and down from the
    /// texture's top left corner, in widths and heights.
    pub uvs: Vec<[f32; 2]>,
    /// One for each vertex, or none: red, green and blue in sRGB, then opacity.
    pub colours: Vec<[u8; 4]>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Which of its model's [`nodes`](Model::nodes) it came from.
    pub node: Option<usize>,
}

/// What a [`Part`] is made of, in glTF's terms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelMaterial {
    /// It need not be unique.
    pub name: String,
    /// Red, green and blue in sRGB, then opacity.
    pub colour: [u8; 4],
    /// The base colour's picture.
    pub texture: Option<Texture>,
    /// Whether the texture's pixels blend when magnified. Otherwise they show as squares.
    pub smooth: bool,
    /// What lies beyond the texture's sides, and beyond its top and bottom.
    pub wrap: [Wrap; 2],
    /// What opacity means.
    pub alpha: Alpha,
    /// Whether the back of a triangle shows.
    pub double_sided: bool,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The light that it gives off, in sRGB.
    pub emissive: [u8; 3],
    /// Whether it asks to be drawn without lighting.
    pub unlit: bool,
}

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its last pixel.
    Clamp,
}

/// What a material's opacity means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Below this opacity there is a hole, and from it up nothing shows through.
    Cutout(u8),
    /// How much it hides of what lies behind.
    Blend,
}

impl Default for ModelMaterial {
    /// White and matt.
    fn default() -> Self {
        Self {
            name: String::new(),
            colour: [u8::MAX; 4],
            texture: None,
            smooth: false,
            wrap: [Wrap::Repeat; 2],
            alpha: Alpha::Opaque,
            double_sided: false,
            metallic: 0.0,
            roughness: 1.0,
            emissive: [0; 3],
            unlit: false,
        }
    }
}

impl From<&Material> for ModelMaterial {
    /// The same look as a cube's face has.
    fn from(material: &Material) -> Self {
        let opacity = material.colour[3];
        Self {
            name: material.name.clone(),
            colour: if material.texture.is_some() { [255, 255, 255, opacity] } else { material.colour },
            texture: material.texture.clone(),
            alpha: match material.texture.as_ref().map_or(Opacity::Opaque, Texture::opacity) {
                Opacity::Opaque if opacity == u8::MAX => Alpha::Opaque,
                Opacity::Cutout if opacity == u8::MAX => Alpha::Cutout(128),
                _ => Alpha::Blend,
            },
            ..Self::default()
        }
    }
}

impl Model {
    /// Its part of this material, which is added if need be.
    pub fn part_mut(&mut self, material: ModelMaterial) -> &mut Part {
        let index = self.parts.iter().position(|part| part.material == material).unwrap_or_else(|| {
            self.parts.push(Part { material, ..Part::default() });
            self.parts.len() - 1
        });
        &mut self.parts[index]
    }

    /// Adds a flat convex polygon of one colour. One with no area is left out.
    pub fn add_polygon(&mut self, corners: &[[f32; 3]], colour: [u8; 4]) {
        let Some(normal) = polygon_normal(corners) else { return };
        let alpha = if colour[3] == u8::MAX { Alpha::Opaque } else { Alpha::Blend };
        let part = self.part_mut(ModelMaterial { alpha, ..ModelMaterial::default() });
        part.colours.resize(part.positions.len(), [u8::MAX; 4]);
        part.add_fan(corners, normal);
        part.colours.resize(part.positions.len(), colour);
    }

    /// The corners of each triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.parts.iter().flat_map(|part| {
            part.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| part.positions[i as usize]))
        })
    }

    /// The low and high corners of the box around it; `None` if it has no vertices.
    #[inline]
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let points = self.parts.iter().flat_map(|part| &part.positions).map(|&point| [point; 2]);
        points.reduce(|[low, high], [point, _]| {
            [[0, 1, 2].map(|i| low[i].min(point[i])), [0, 1, 2].map(|i| high[i].max(point[i]))]
        })
    }

    /// What is drawn for a cube outside the body's mesh: a box that fits the slot.
    pub(crate) fn of_cube(cube: &Cube, slot: Slot, kinds: &KindTable) -> Self {
        let [min, max] = match slot {
            Slot::Body => [[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]],
            Slot::Floor => [[-0.5, 0.0, -0.5], [0.5, 0.05, 0.5]],
            Slot::Ceiling => [[-0.5, 0.95, -0.5], [0.5, 1.0, 0.5]],
            Slot::WallX | Slot::WallZ => [[-0.5, 0.0, -0.55], [0.5, 1.0, -0.45]],
            Slot::Prop => [[-0.25, 0.0, -0.25], [0.25, 0.5, 0.25]],
        };
        Self::of_box([min, max], |face| (&kinds.materials()[cube.material(face).index()]).into())
    }

    /// A box from its low corner to its high one.
    pub(crate) fn of_box([min, max]: [[f32; 3]; 2], material: impl Fn(Face) -> ModelMaterial) -> Self {
        let mut model = Self::default();
        for face in Face::ALL {
            let (axis, out) = (face.axis(), f32::from(face.is_positive()));
            let mut unit = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
                .map(|[u, v]| [0, 1, 2].map(|i| [out, u, v][(i + 3 - axis) % 3]));
            if !face.is_positive() {
                unit.reverse();
            }
            let part = model.part_mut(material(face));
            let corners = unit.map(|point| [0, 1, 2].map(|i| if point[i] == 0.0 { min[i] } else { max[i] }));
            part.add_fan(&corners, face.normal().map(|v| v as f32));
            if part.material.texture.is_some() {
                part.uvs.extend(unit.map(|point| TextureTurn::NONE.uv(face, point)));
            }
        }
        model
    }
}

impl Part {
    /// Adds the triangles of `other`, stretched along its own axes, then turned about its origin, then
    /// moved. They face outwards even if that mirrors them. Vertices that no triangle uses are left out.
    #[inline]
    pub fn append(&mut self, other: &Self, stretch: [f32; 3], turn: Orientation, offset: [f32; 3]) {
        let is_mirrored = stretch.iter().fold(turn.is_mirrored(), |so_far, factor| so_far != (*factor < 0.0));
        let has_colours = !self.colours.is_empty() || !other.colours.is_empty();
        self.colours.resize(if has_colours { self.positions.len() } else { 0 }, [u8::MAX; 4]);
        let mut places = vec![None; other.positions.len()];
        for &[a, b, c] in other.indices.as_chunks().0 {
            for old in if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|i| i as usize) {
                let new = *places[old].get_or_insert_with(|| {
                    let point = turn.apply([0, 1, 2].map(|i| other.positions[old][i] * stretch[i]));
                    let normal = turn.apply([0, 1, 2].map(|i| other.normals[old][i] / stretch[i]));
                    let length = normal.iter().map(|v| v * v).sum::<f32>().sqrt();
                    self.positions.push([0, 1, 2].map(|i| point[i] + offset[i]));
                    self.normals.push(if length.is_normal() {
                        normal.map(|v| v / length)
                    } else {
                        [0.0, 1.0, 0.0]
                    });
                    self.uvs.extend(other.uvs.get(old));
                    self.colours.extend(has_colours.then(|| other.colours.get(old).unwrap_or(&[u8::MAX; 4])));
                    self.positions.len() as u32 - 1
                });
                self.indices.push(new);
            }
        }
    }

    pub(crate) fn add_fan(&mut self, corners: &[[f32; 3]], normal: [f32; 3]) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners);
        self.normals.resize(self.positions.len(), normal);
        let distinct = |i: &usize| {
            corners[*i] != corners[i - 1] && corners[*i] != corners[0] && corners[i - 1] != corners[0]
        };
        self.indices.extend(
            (2..corners.len()).filter(distinct).flat_map(|i| [first, first + i as u32 - 1, first + i as u32]),
        );
    }
}

/// Summing over the edges gives the normal even where corners coincide, as at a cone's tip.
fn polygon_normal(corners: &[[f32; 3]]) -> Option<[f32; 3]> {
    let mut normal = [0.0f32; 3];
    for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        for (axis, part) in normal.iter_mut().enumerate() {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            *part += (a[u] - b[u]) * (a[v] + b[v]);
        }
    }
    let length = normal.iter().map(|v| v * v).sum::<f32>().sqrt();
    (length >= 1e-7).then(|| normal.map(|v| v / length))
}
