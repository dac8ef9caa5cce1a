//! A chunk's solids, as nodes with invisible meshes. No node is scaled, as physics engines take that badly.

use super::cubes::Tools;
use super::meshes::Primitives;
use super::nodes::Node;
use super::tiles::{Pose, Shape, rotation};
use super::{ExportError, Exporter, Window};
use glam::{DMat3, DQuat, DVec3, Vec3};
use tilecraft::cubegroup::{MeshOptions, Pass};
use tilecraft::grid::{Cube, Kind, KindTable, Look, Material};
use tilecraft::{Alpha, ChunkKey, Collider, Model, ModelMaterial, Orientation, Part, Solid, World};

/// How far colliders lie off what is seen, in cells. A path tracer such as Blender's misses a face that lies in one plane
/// with a transparent one.
const ASIDE: [f32; 3] = [1.0 / 16_384.0, -1.0 / 4096.0, 1.0 / 8192.0];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    Box,
    Wedge,
}

pub(super) fn material() -> ModelMaterial {
    let mut material = ModelMaterial::default();
    (material.name, material.colour, material.alpha) = ("collision".into(), [0; 4], Alpha::Cutout(128));
    material
}

/// The same ids, with one opaque cube for each plain cell and no look for anything else.
fn plain_kinds(kinds: &KindTable) -> KindTable {
    let mut plain = KindTable::new();
    let material = plain.set_material(Material::new("solid", [u8::MAX; 4])).expect("the table is empty");
    for (id, _) in kinds.iter() {
        let is_plain = Collider::is_plain(kinds, id.into());
        let look = if is_plain { Look::Cube(Cube::solid(material)) } else { Look::Model(Vec::new()) };
        plain.add(Kind::new(id.index().to_string(), look)).expect("the other table holds as many");
    }
    plain
}

impl Exporter<'_> {
    /// A box of this size about the origin, or the half of it that rises towards +Z.
    fn sized_mesh(&mut self, unit: Unit, size: [f32; 3]) -> Result<Option<usize>, ExportError> {
        // Sizes that differ only by the noise of arithmetic share a mesh.
        let size = size.map(|side| f32::from_bits((side.to_bits() + 64) & !127));
        let key = (unit, size.map(f32::to_bits));
        if !self.solids.contains_key(&key) {
            // Corner `x + 2y + 4z`. A wedge has its two top corners at -Z down on the bottom ones.
            let corner = |bits: usize| {
                let bits = if matches!(unit, Unit::Wedge) && bits < 4 { bits & 1 } else { bits };
                [0, 1, 2].map(|axis| ((bits >> axis & 1) as f32 - 0.5) * size[axis])
            };
            let mut model = Model::default();
            for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
                model.add_polygon(&face.map(corner), [u8::MAX; 4]);
            }
            let parts = self.invisible(model, [1.0; 3])?;
            let mesh = self.meshes.mesh(["box", "wedge"][unit as usize], &parts, None)?;
            self.solids.insert(key, mesh);
        }
        Ok(self.solids[&key])
    }

    fn invisible(&mut self, model: Model, stretch: [f32; 3]) -> Result<Primitives, ExportError> {
        let mut whole = Part::default();
        for mut part in model.parts {
            part.colours.clear();
            whole.append(&part, stretch, Orientation::IDENTITY, [0.0; 3]);
        }
        Ok(Primitives::from([(self.meshes.material(&material())?, whole)]))
    }

    /// The outside of a chunk's plain cells and its smooth ground, which must have been meshed last.
    fn terrain(&mut self, world: &World, window: &Window, key: ChunkKey) -> Result<Primitives, ExportError> {
        let (mut whole, Tools { mesher, quads, triangles }) = (Part::default(), &mut self.tools);
        let ground = quads.smooth(Pass::Opaque);
        (whole.positions, whole.normals) = (ground.positions.clone(), ground.normals.clone());
        whole.indices.extend(ground.triangles.as_flattened());
        if self.plain_kinds.len() != world.kinds().len() {
            self.plain_kinds = plain_kinds(world.kinds());
        }
        if let Some(chunks) = super::cubes::bodies(window, key) {
            mesher.mesh_chunk(&chunks, &self.plain_kinds, MeshOptions::GREEDY, quads);
            quads.triangulate(Pass::Opaque, self.plain_kinds.materials(), triangles);
            let first = whole.positions.len() as u32;
            whole.indices.extend(triangles.indices.iter().map(|index| first + index));
            whole.positions.extend(&triangles.positions);
            whole.normals.extend(&triangles.normals);
        }
        let mut model = Model::default();
        model.parts.push(whole);
        self.invisible(model, world.cell_size())
    }

    /// A box or a wedge, turned, that fills the box between two corners.
    fn fitted(
        &mut self,
        unit: Unit,
        corners: [[f32; 3]; 2],
        turn: Orientation,
    ) -> Result<Node<'static>, ExportError> {
        let [a, b] = corners.map(|corner| self.in_units(corner));
        let size = turn.inverse().apply_size([0, 1, 2].map(|axis| (b[axis] - a[axis]).abs() as f32));
        Ok(Node {
            mesh: self.sized_mesh(unit, size)?,
            translation: [0, 1, 2].map(|axis| a[axis].midpoint(b[axis])),
            rotation: rotation(turn),
            ..Node::named([r#""box-convcolonly""#, r#""wedge-convcolonly""#][unit as usize])
        })
    }

    /// A wedge, on corners that need not lie along the axes.
    fn slanted(&mut self, corners: [[f32; 3]; 6]) -> Result<Node<'static>, ExportError> {
        let [low, foot, top, _, _, far] = corners.map(|corner| DVec3::from(self.in_units(corner)));
        let (up, along) = (top - foot, foot - low);
        let (y, x) = (up.normalize(), up.cross(along).normalize());
        Ok(Node {
            mesh: self.sized_mesh(Unit::Wedge, [far - top, up, along].map(|side| side.length() as f32))?,
            translation: low.midpoint(far).into(),
            rotation: DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).as_quat().normalize().to_array(),
            ..Node::named(r#""wedge-convcolonly""#)
        })
    }

    /// One node that holds them all, unless there are none. The chunk must be the one that was meshed last.
    pub(super) fn colliders(
        &mut self,
        world: &World,
        window: &Window,
        key: ChunkKey,
    ) -> Result<Option<usize>, ExportError> {
        let (chunk, terrain) = (&window[&key], self.terrain(world, window, key)?);
        let mut children = Vec::from_iter(self.own_mesh("terrain-colonly", &terrain)?);
        let shaped = chunk.colliders(world.kinds()).into_iter().filter(|own| own.tile.is_some());
        for collider in shaped.chain(world.bent_collider(chunk)) {
            let turn = collider.tile.map_or(Orientation::IDENTITY, |(_, tile)| tile.orientation());
            let node = match collider.solid {
                Solid::Box { min, max } => self.fitted(Unit::Box, [min, max], Orientation::IDENTITY)?,
                Solid::Wedge(corners) if collider.loose.is_some() => self.slanted(corners)?,
                Solid::Wedge(corners) => {
                    let ends =
                        [Vec3::min, Vec3::max].map(|pick| corners.map(Vec3::from).into_iter().reduce(pick));
                    self.fitted(Unit::Wedge, ends.map(|end| end.unwrap_or_default().to_array()), turn)?
                }
                Solid::Mesh { tile, transform } => {
                    let free = collider.loose.map_or(Pose::FIXED, |loose| [loose.turn(), loose.scale()]);
                    let node = self.posed(
                        r#""mesh-colonly""#,
                        0,
                        Pose { foot: transform.map(|row| row[3]), turn, free },
                    );
                    let scale = node.scale.map(f32::to_bits);
                    let shape = Shape { tile, is_mirrored: turn.is_mirrored(), scale, is_collider: true };
                    let mesh @ Some(_) = self.shared_mesh(world, shape)? else { continue };
                    Node { mesh, scale: [1.0; 3], ..node }
                }
                Solid::Surface(surface) => {
                    let mut model = Model::default();
                    surface.corners().for_each(|corners| model.add_polygon(&corners, [u8::MAX; 4]));
                    let parts = self.invisible(model, world.cell_size())?;
                    children.extend(self.own_mesh("mesh-colonly", &parts)?);
                    continue;
                }
                _ => continue,
            };
            children.push(self.add(&node)?);
        }
        let translation = self.in_units(ASIDE);
        (!children.is_empty())
            .then(|| self.add(&Node { children: &children, translation, ..Node::named(r#""collision""#) }))
            .transpose()
    }
}
