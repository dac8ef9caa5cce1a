//! A chunk's solids, as nodes with invisible meshes.

use super::meshes::Primitives;
use super::nodes::Node;
use super::tiles::{Pose, Shape, rotation};
use super::{ExportError, Exporter};
use glam::{DMat3, DQuat, DVec3, Vec3};
use tilecraft::{Alpha, Collider, ComposedChunk, Model, ModelMaterial, Orientation, Solid, World};

#[derive(Clone, Copy)]
enum Unit {
    Box,
    Wedge,
}

pub(super) fn material() -> ModelMaterial {
    let mut material = ModelMaterial::default();
    (material.name, material.colour, material.alpha) = ("collision".into(), [0; 4], Alpha::Cutout(128));
    material
}

impl Exporter<'_> {
    /// A box of side 1 about the origin, or the half of it that rises towards +Z.
    fn unit_mesh(&mut self, unit: Unit) -> Result<Option<usize>, ExportError> {
        if self.solids[unit as usize].is_none() {
            // Corner `x + 2y + 4z`. A wedge has its two top corners at -Z down on the bottom ones.
            let corner = |bits: usize| {
                let bits = if matches!(unit, Unit::Wedge) && bits < 4 { bits & 1 } else { bits };
                [0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5)
            };
            let mut model = Model::default();
            for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
                model.add_polygon(&face.map(corner), [u8::MAX; 4]);
            }
            let mut part = model.parts.swap_remove(0);
            part.colours.clear();
            let parts = Primitives::from([(self.meshes.material(&material())?, part)]);
            self.solids[unit as usize] = self.meshes.mesh(["box", "wedge"][unit as usize], &parts, None)?;
        }
        Ok(self.solids[unit as usize])
    }

    /// A unit mesh, turned and stretched to fill the box between two corners.
    fn fitted(
        &mut self,
        unit: Unit,
        corners: [[f32; 3]; 2],
        turn: Orientation,
    ) -> Result<Node<'static>, ExportError> {
        let [a, b] = corners.map(|corner| self.in_units(corner));
        Ok(Node {
            mesh: self.unit_mesh(unit)?,
            translation: [0, 1, 2].map(|axis| a[axis].midpoint(b[axis])),
            rotation: rotation(turn),
            scale: turn.inverse().apply_size([0, 1, 2].map(|axis| (b[axis] - a[axis]).abs() as f32)),
            ..Node::named([r#""box-convcolonly""#, r#""wedge-convcolonly""#][unit as usize])
        })
    }

    /// The unit wedge, on corners that need not lie along the axes.
    fn slanted(&mut self, corners: [[f32; 3]; 6]) -> Result<Node<'static>, ExportError> {
        let [low, foot, top, _, _, far] = corners.map(|corner| DVec3::from(self.in_units(corner)));
        let (up, along) = (top - foot, foot - low);
        let (y, x) = (up.normalize(), up.cross(along).normalize());
        Ok(Node {
            mesh: self.unit_mesh(Unit::Wedge)?,
            translation: low.midpoint(far).into(),
            rotation: DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).as_quat().normalize().to_array(),
            scale: [far - top, up, along].map(|side| side.length() as f32),
            ..Node::named(r#""wedge-convcolonly""#)
        })
    }

    /// One node that holds them all, unless there are none. The chunk must be the one that was meshed last.
    pub(super) fn colliders(
        &mut self,
        world: &World,
        chunk: &ComposedChunk,
    ) -> Result<Option<usize>, ExportError> {
        let mut children = Vec::new();
        let surfaces = [Collider::of_ground(&self.tools.quads), world.bent_collider(chunk)];
        for collider in chunk.colliders(world.kinds()).into_iter().chain(surfaces.into_iter().flatten()) {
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
                    let scale = [1f32.to_bits(); 3];
                    let shape = Shape { tile, is_mirrored: turn.is_mirrored(), scale, is_collider: true };
                    let Some(mesh) = self.shared_mesh(world, shape)? else { continue };
                    let free = collider.loose.map_or(Pose::FIXED, |loose| [loose.turn(), loose.scale()]);
                    self.posed(
                        r#""mesh-colonly""#,
                        mesh,
                        Pose { foot: transform.map(|row| row[3]), turn, free },
                    )
                }
                Solid::Surface(surface) => {
                    let (mut model, mut parts) = (Model::default(), Primitives::new());
                    surface.corners().for_each(|corners| model.add_polygon(&corners, [u8::MAX; 4]));
                    for mut part in model.parts {
                        part.colours.clear();
                        let into = parts.entry(self.meshes.material(&material())?).or_default();
                        into.append(&part, world.cell_size(), Orientation::IDENTITY, [0.0; 3]);
                    }
                    children.extend(self.own_mesh("mesh-colonly", &parts)?);
                    continue;
                }
                _ => continue,
            };
            children.push(self.add(&node)?);
        }
        (!children.is_empty())
            .then(|| self.add(&Node { children: &children, ..Node::named(r#""collision""#) }))
            .transpose()
    }
}
