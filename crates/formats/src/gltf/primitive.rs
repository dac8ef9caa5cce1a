//! One primitive of a mesh, as a part of a model.

use super::container::Document;
use super::material::Materials;
use super::pose::{Pose, Poses};
use super::schema::Primitive;
use super::{GltfError, invalid};
use crate::models::to_srgb;
use glam::{Affine2, DAffine3, DMat3, DVec3, Vec2};
use tilecraft::Part;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

impl Primitive {
    /// `None` for points and lines, which are left out.
    fn positions(&self) -> Option<usize> {
        self.attributes
            .get("POSITION")
            .copied()
            .filter(|_| (TRIANGLES..=FAN).contains(&self.mode.unwrap_or(TRIANGLES)))
    }

    /// The most vertices and triangles that reading it makes.
    pub(super) fn size(&self, document: &Document<'_>) -> Result<[usize; 2], GltfError> {
        let Some(positions) = self.positions() else { return Ok([0; 2]) };
        let (vertices, corners) =
            (document.count(positions)?, document.count(self.indices.unwrap_or(positions))?);
        let triangles = if self.mode.unwrap_or(TRIANGLES) == TRIANGLES { corners / 3 } else { corners };
        let is_flat = !self.attributes.contains_key("NORMAL");
        Ok([if is_flat { vertices.max(triangles.saturating_mul(3)) } else { vertices }, triangles])
    }

    /// `None` if it has no triangles.
    pub(super) fn read(
        &self,
        mesh: usize,
        document: &Document<'_>,
        materials: &mut Materials<'_>,
        pose: Option<(&mut Poses<'_>, &Pose<'_>)>,
    ) -> Result<Option<Part>, GltfError> {
        let Some(positions) = self.positions() else { return Ok(None) };
        let wrong = |problem: &str| invalid(format_args!("mesh {mesh}"), problem);
        let (mut part, count) = (Part::default(), document.count(positions)?);
        let attribute = |name: &str| match self.attributes.get(name) {
            Some(&index) if document.count(index)? != count => {
                Err(wrong("has attributes of different lengths"))
            }
            index => Ok(index.copied()),
        };
        let single = |numbers: [f64; 3]| numbers.map(|v| v as f32);
        part.positions = document.elements(positions, 3, [0.0; 3], single)?;
        let corners = match self.indices {
            Some(indices) => document.elements(indices, 1, [0.0], |[index]| index as u32)?,
            None => (0..count as u32).collect(),
        };
        if corners.iter().any(|&corner| corner as usize >= count) {
            return Err(wrong("refers to a vertex that it does not have"));
        }
        let windows = corners.windows(3);
        part.indices = match self.mode {
            Some(STRIP) => {
                windows.enumerate().flat_map(|(i, own)| [own[0], own[1 + i % 2], own[2 - i % 2]]).collect()
            }
            Some(FAN) => windows.flat_map(|own| [corners[0], own[1], own[2]]).collect(),
            _ => corners[..corners.len() / 3 * 3].to_vec(),
        };

        let (material, texture) = materials.get(self.material)?;
        part.material = material;
        if let Some(texture) = texture {
            let moved = &texture.extensions.transform;
            let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
            let transform =
                Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into());
            let uv = |uv: [f64; 2]| transform.transform_point2(uv.map(|v| v as f32).into()).to_array();
            part.uvs = match attribute(&format!("TEXCOORD_{}", moved.tex_coord.unwrap_or(texture.tex_coord)))?
            {
                Some(index) => document.elements(index, 2, [0.0; 2], uv)?,
                None => vec![[0.0; 2]; count],
            };
            if !part.uvs.as_flattened().iter().all(|v| v.is_finite()) {
                return Err(wrong("has texture coordinates that are not finite"));
            }
        }
        if let Some(index) = attribute("COLOR_0")? {
            part.colours =
                document.elements(index, 3, [1.0; 4], |colour| to_srgb(colour.map(|v| v as f32)))?;
        }
        if let Some(index) = attribute("NORMAL")? {
            part.normals = document.elements(index, 3, [0.0; 3], single)?;
        }
        if let Some((poses, pose)) = pose {
            poses.apply(pose, self, mesh, &mut part)?;
        }
        if part.normals.is_empty() {
            shade_flat(&mut part);
        }
        Ok((!part.indices.is_empty()).then_some(part))
    }
}

/// Gives each triangle vertices of its own, with its normal.
fn shade_flat(part: &mut Part) {
    fn spread<T: Copy>(values: &mut Vec<T>, indices: &[u32]) {
        *values = indices.iter().filter_map(|&i| values.get(i as usize).copied()).collect();
    }
    spread(&mut part.positions, &part.indices);
    spread(&mut part.uvs, &part.indices);
    spread(&mut part.colours, &part.indices);
    part.indices = (0..part.positions.len() as u32).collect();
    let normal = |corners: &[[f32; 3]; 3]| {
        let [a, b, c] = corners.map(|corner| DVec3::from(corner.map(f64::from)));
        [(b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3().to_array(); 3]
    };
    part.normals = part.positions.as_chunks().0.iter().flat_map(normal).collect();
}

/// Moves each vertex by its own matrix. The triangles still face outwards.
pub(super) fn transform(part: &mut Part, matrix_of: impl Fn(usize) -> DAffine3) {
    for (vertex, position) in part.positions.iter_mut().enumerate() {
        *position = matrix_of(vertex).transform_point3(position.map(f64::from).into()).as_vec3().to_array();
    }
    for (vertex, normal) in part.normals.iter_mut().enumerate() {
        // The cofactors turn normals as the inverse's transpose does, and exist for a flattened part too.
        let matrix = matrix_of(vertex).matrix3;
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum();
        *normal =
            (cofactors * DVec3::from(normal.map(f64::from))).normalize_or(DVec3::Y).as_vec3().to_array();
    }
    for corners in part.indices.as_chunks_mut::<3>().0 {
        if matrix_of(corners[0] as usize).matrix3.determinant() < 0.0 {
            corners.swap(1, 2);
        }
    }
}
