//! The vertices, faces and groups of an OBJ file.

use super::material::Materials;
use super::statement::{Statement, statements};
use super::{MAX_CORNERS, ObjError, polygon};
use crate::gltf::MAX_ELEMENTS;
use crate::models::{MAX_PARTS, short_name};
use glam::{DVec3, Vec3};
use std::collections::HashMap;
use tilecraft::{Model, ModelNode, Part};

/// The most groups that one face is in.
const MAX_GROUPS: usize = 16;

/// Where a vertex's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shading {
    /// Its place among the file's normals.
    Given(usize),
    /// The faces of this smoothing group that share its position.
    Smooth(u64),
    /// This face alone.
    Flat(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: usize,
    uv: Option<usize>,
    shading: Shading,
}

#[derive(Default)]
struct Reader {
    positions: Vec<(Vec3, Option<[u8; 4]>)>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<Vec3>,
    model: Model,
    /// Each node by its parent and name.
    nodes: HashMap<(Option<usize>, String), usize>,
    /// Each part by its node and material.
    parts: HashMap<(Option<usize>, Option<usize>), usize>,
    /// The place in a part of each of its vertices.
    vertices: HashMap<(usize, Corner), u32>,
    /// The sum of the normals of the faces that meet at a position, where the file gives none.
    sums: HashMap<(usize, Shading), DVec3>,
    object: Option<usize>,
    node: Option<usize>,
    smoothing: Option<u64>,
    triangles: usize,
}

pub(super) fn read(text: &str, mut materials: Materials<'_>) -> Result<Model, ObjError> {
    let mut reader = Reader::default();
    // A material is looked up when a face first uses it, so one that none uses may be missing.
    let (mut chosen, mut material) = (None, None);
    for statement in statements(text) {
        match statement.keyword() {
            "v" => {
                let ([x, y, z, r, g, b], count) = statement.numbers(3)?;
                let colour = (count == 6).then(|| [r, g, b, 1.0].map(|v| (v * 255.0 + 0.5) as u8));
                reader.positions.push((Vec3::new(x, y, z), colour));
            }
            "vt" => reader.uvs.push(statement.numbers(1).map(|([u, v], _)| [u, v])?),
            "vn" => reader.normals.push(statement.numbers(3)?.0.into()),
            "o" => {
                reader.object = Some(reader.node_under(None, statement.rest()));
                reader.node = reader.object;
            }
            "g" => reader.enter_groups(&statement),
            "s" => {
                let group = statement.words().next().filter(|word| !matches!(*word, "off" | "0"));
                reader.smoothing = group.map(|word| word.parse().unwrap_or(1));
            }
            "usemtl" => chosen = Some(statement.clone()),
            "f" => {
                if let Some(chosen) = chosen.take() {
                    material = materials.find(&chosen)?;
                }
                reader.add_face(&statement, material, &materials)?;
            }
            _ => {}
        }
        let listed = reader.positions.len().max(reader.uvs.len()).max(reader.normals.len());
        statement.check_limit(listed.max(reader.vertices.len()), MAX_ELEMENTS, "vertices")?;
        statement.check_limit(reader.triangles, MAX_ELEMENTS, "triangles")?;
        statement.check_limit(reader.nodes.len().max(reader.parts.len()), MAX_PARTS, "groups")?;
    }
    reader.finish()
}

impl Reader {
    fn node_under(&mut self, parent: Option<usize>, name: &str) -> usize {
        *self.nodes.entry((parent, short_name(name))).or_insert_with_key(|(_, name)| {
            self.model.nodes.push(ModelNode::new(name, parent));
            self.model.nodes.len() - 1
        })
    }

    /// `g left door` names two groups, though many tools mean one. The faces hang from all three names.
    fn enter_groups(&mut self, statement: &Statement<'_>) {
        let whole = statement.rest();
        let words = statement.words().filter(|word| *word != whole).take(MAX_GROUPS);
        self.node = self.object;
        for name in words.chain([whole]).filter(|name| !name.is_empty()) {
            self.node = Some(self.node_under(self.node, name));
        }
    }

    fn corner(&self, statement: &Statement<'_>, word: &str) -> Result<Corner, ObjError> {
        let malformed = || {
            let word = short_name(word);
            statement.invalid(format_args!("`{word}` is not a face's corner, such as 1, 1/2, 1//3 or 1/2/3"))
        };
        let mut indices = word.splitn(3, '/');
        let mut next = |count: usize, what: &str| {
            let Some(index) = indices.next().filter(|index| !index.is_empty()) else { return Ok(None) };
            let index: isize = index.parse().map_err(|_| malformed())?;
            let place =
                if index < 0 { count.checked_add_signed(index) } else { index.unsigned_abs().checked_sub(1) };
            place.filter(|place| *place < count).map(Some).ok_or_else(|| {
                statement.invalid(format_args!(
                    "the face uses {what} {index}, and the lines before it give {count}, counted from 1"
                ))
            })
        };
        let position = next(self.positions.len(), "vertex")?.ok_or_else(malformed)?;
        let uv = next(self.uvs.len(), "texture coordinate")?;
        let shading = match next(self.normals.len(), "normal")? {
            Some(normal) if self.normals[normal].try_normalize().is_some() => Shading::Given(normal),
            _ => self.smoothing.map_or(Shading::Flat(self.triangles), Shading::Smooth),
        };
        Ok(Corner { position, uv, shading })
    }

    fn add_face(
        &mut self,
        statement: &Statement<'_>,
        material: Option<usize>,
        materials: &Materials<'_>,
    ) -> Result<(), ObjError> {
        let words = statement.words().take(MAX_CORNERS + 1);
        let corners: Vec<_> = words.map(|word| self.corner(statement, word)).collect::<Result<_, _>>()?;
        statement.check_limit(corners.len(), MAX_CORNERS, "corners in the face")?;
        if corners.len() < 3 {
            return Err(statement.invalid(format_args!("a face needs 3 corners, and has {}", corners.len())));
        }
        let points: Vec<_> =
            corners.iter().map(|corner| self.positions[corner.position].0.as_dvec3()).collect();
        let (normal, mut triangles) = (polygon::normal(&points), Vec::new());
        polygon::triangulate(&points, normal, &mut triangles);
        self.triangles += corners.len() - 2;
        for corner in corners.iter().filter(|corner| !matches!(corner.shading, Shading::Given(_))) {
            *self.sums.entry((corner.position, corner.shading)).or_default() += normal;
        }

        let surface = materials.get(material);
        let index = *self.parts.entry((self.node, material)).or_insert_with(|| {
            let mut part = Part::default();
            (part.material, part.node) = (surface.material.clone(), self.node);
            self.model.parts.push(part);
            self.model.parts.len() - 1
        });
        let part = &mut self.model.parts[index];
        for corner in triangles.into_iter().map(|place| corners[place as usize]) {
            let vertex = *self.vertices.entry((index, corner)).or_insert_with(|| {
                let (position, colour) = self.positions[corner.position];
                if colour.is_some() || !part.colours.is_empty() {
                    part.colours.resize(part.positions.len(), [u8::MAX; 4]);
                    part.colours.push(colour.unwrap_or([u8::MAX; 4]));
                }
                if part.material.texture.is_some() {
                    part.uvs.push(surface.place(corner.uv.map_or([0.0; 2], |uv| self.uvs[uv])));
                }
                part.positions.push(position.into());
                part.normals.push([0.0; 3]);
                part.positions.len() as u32 - 1
            });
            part.indices.push(vertex);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Model, ObjError> {
        for ((part, corner), vertex) in self.vertices {
            let normal = match corner.shading {
                Shading::Given(normal) => self.normals[normal].as_dvec3(),
                shading => self.sums[&(corner.position, shading)],
            };
            self.model.parts[part].normals[vertex as usize] = normal.normalize_or(DVec3::Y).as_vec3().into();
        }
        self.model.parts.retain(|part| !part.indices.is_empty());
        if self.model.parts.is_empty() { Err(ObjError::NoFaces) } else { Ok(self.model) }
    }
}
