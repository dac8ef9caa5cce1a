//! Triangles of one material.

use crate::space::{Local, Space};
use glam::Vec3;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use tilecraft::cubegroup::{Pass, Quads, Triangles};
use tilecraft::grid::Material;
use tilecraft::{Alpha, Model, ModelMaterial, Orientation, Part};

/// The light that is left at each degree of ambient occlusion.
const SHADES: [f32; 4] = [1.0, 0.72, 0.56, 0.42];

/// What one draw call can draw. A point's colour is the product of the material's, the texture's and the vertices'.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// What it is made of.
    pub material: ModelMaterial,
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex, of length 1.
    pub normals: Vec<[f32; 3]>,
    /// One for each vertex if the material has a texture, and otherwise none. The first pixel is at 0, 0.
    pub uvs: Vec<[f32; 2]>,
    /// One for each vertex: red, green and blue in linear light, then opacity.
    pub colours: Vec<[f32; 4]>,
    /// The corners of each triangle. There is at least one.
    pub triangles: Vec<[u32; 3]>,
    /// The low and the high corner of the box around it.
    pub bounds: [[f32; 3]; 2],
}

impl Mesh {
    /// Cubes and smooth ground: one mesh for each texture, one for the plain colours, and one for those that are seen
    /// through, such as water's.
    pub fn of_quads(quads: &Quads, materials: &[Material], space: &Space) -> Vec<Self> {
        let (local, mut all, mut meshes) = (space.local(), Triangles::new(), Vec::new());
        for pass in Pass::ALL {
            quads.triangulate(pass, materials, &mut all);
            let (mut groups, mut corners) = (BTreeMap::<_, Vec<_>>::new(), all.indices.as_chunks().0.iter());
            for run in all.materials.chunk_by(|a, b| a == b) {
                let index = run[0].index();
                let is_textured = materials.get(index).is_some_and(|own| own.texture.is_some());
                groups
                    .entry(is_textured.then_some(index))
                    .or_default()
                    .extend(corners.by_ref().take(run.len()));
            }
            // No vertex belongs to two materials, so one table of new numbers serves all groups.
            let mut numbers = vec![u32::MAX; all.positions.len()];
            meshes.extend(groups.into_iter().map(|(texture, triangles)| {
                let material = texture.map_or_else(|| plain(pass), |index| (&materials[index]).into());
                Self::picked(&all, triangles, &mut numbers, material, &local)
            }));
        }
        meshes
    }

    fn picked(
        all: &Triangles,
        mut triangles: Vec<[u32; 3]>,
        numbers: &mut [u32],
        material: ModelMaterial,
        local: &Local,
    ) -> Self {
        let mut vertices = Vec::with_capacity(2 * triangles.len());
        for corners in &mut triangles {
            for corner in &mut *corners {
                let number = &mut numbers[*corner as usize];
                if *number == u32::MAX {
                    *number = vertices.len() as u32;
                    vertices.push(*corner as usize);
                }
                *corner = *number;
            }
            *corners = local.wound(*corners);
        }
        let (is_textured, light) = (material.texture.is_some(), &*LIGHT);
        let colour = |&vertex: &usize| {
            let [r, g, b, a] = if is_textured { [1.0; 4] } else { linear(light, all.colours[vertex]) };
            let shade = SHADES[usize::from(all.occlusion[vertex])];
            [r * shade, g * shade, b * shade, a]
        };
        let positions = Vec::from_iter(vertices.iter().map(|&vertex| local.point(all.positions[vertex])));
        Self {
            material,
            bounds: bounds(&positions),
            positions,
            normals: vertices.iter().map(|&vertex| local.normal(all.normals[vertex])).collect(),
            uvs: vertices.iter().take_while(|_| is_textured).map(|&vertex| all.uvs[vertex]).collect(),
            colours: vertices.iter().map(colour).collect(),
            triangles,
        }
    }

    /// One mesh for each of a model's parts. Its mirror image, which [`Instances`](crate::Instances) may ask for, is
    /// turned over along the world's X, and faces outwards.
    pub fn of_model(model: &Model, is_mirrored: bool, space: &Space) -> Vec<Self> {
        let (local, parts) = (space.local(), model.parts.iter().filter(|part| !part.indices.is_empty()));
        let mesh = |part: &Part| {
            let mut mirrored = Part::default();
            if is_mirrored {
                mirrored.append(part, [1.0; 3], Orientation::MIRROR_X, [0.0; 3]);
            }
            Self::of_part(if is_mirrored { &mirrored } else { part }, part.material.clone(), &local)
        };
        parts.map(mesh).collect()
    }

    fn of_part(part: &Part, material: ModelMaterial, local: &Local) -> Self {
        let (positions, light) =
            (Vec::from_iter(part.positions.iter().map(|own| local.point(*own))), &*LIGHT);
        let mut colours = Vec::from_iter(part.colours.iter().map(|own| linear(light, *own)));
        colours.resize(positions.len(), [1.0; 4]);
        let mut uvs = part.uvs.clone();
        uvs.resize(if material.texture.is_some() { positions.len() } else { 0 }, [0.0; 2]);
        Self {
            material,
            bounds: bounds(&positions),
            positions,
            normals: part.normals.iter().map(|own| local.normal(*own)).collect(),
            uvs,
            colours,
            triangles: part.indices.as_chunks().0.iter().map(|own| local.wound(*own)).collect(),
        }
    }

    /// An sRGB colour and its opacity, as [`colours`](Self::colours) has them.
    pub fn linear(colour: [u8; 4]) -> [f32; 4] {
        linear(&LIGHT, colour)
    }
}

/// The light of each sRGB value. By way of `f64`, it rounds alike on every platform.
static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let of = |v: f64| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|value| of(value as f64 / 255.0) as f32)
});

#[inline]
fn linear(light: &[f32; 256], [r, g, b, a]: [u8; 4]) -> [f32; 4] {
    [light[usize::from(r)], light[usize::from(g)], light[usize::from(b)], f32::from(a) / 255.0]
}

fn bounds(positions: &[[f32; 3]]) -> [[f32; 3]; 2] {
    let grow =
        |[low, high]: [Vec3; 2], point: &[f32; 3]| [low.min((*point).into()), high.max((*point).into())];
    positions.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], grow).map(|own| (own + 0.0).into())
}

fn plain(pass: Pass) -> ModelMaterial {
    let mut material = ModelMaterial::default();
    if pass == Pass::Transparent {
        (material.alpha, material.roughness) = (Alpha::Blend, 0.3);
    }
    material
}
