//! A chunk's models, in each of the layouts.

use super::meshes::Primitives;
use super::nodes::{Node, UNTURNED};
use super::{ExportError, Exporter, Layout};
use glam::{Mat3, Quat, Vec3};
use serde_json::{Map, Value, json};
use tilecraft::grid::{Kind, PropertyValue};
use tilecraft::stream::Batch;
use tilecraft::{ComposedChunk, Loose, Orientation, Part, Tile, World};

/// A merged mesh is written and begun again at this many vertices, so that a chunk full of large models
/// does not have to fit in memory.
const MERGED_VERTICES: usize = 1 << 20;

/// What the nodes that share a mesh have in common.
///
/// A mirror image is a mesh of its own, wound to face outwards: not every engine turns the faces of a node
/// with a negative scale, and none can for one instance among many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) tile: Tile,
    pub(super) is_mirrored: bool,
    /// The bits of three floats.
    pub(super) scale: [u32; 3],
    pub(super) is_collider: bool,
}

/// The rotation that is left of an orientation once its mesh has been mirrored in x.
pub(super) fn rotation(turn: Orientation) -> [f32; 4] {
    let turn = if turn.is_mirrored() { Orientation::MIRROR_X.then(turn) } else { turn };
    let matrix = Mat3::from_cols_array_2d(&turn.matrix().map(|row| row.map(|v| v as f32))).transpose();
    Quat::from_mat3(&matrix).normalize().to_array()
}

/// Where a mesh stands: its origin in cells from its chunk's low corner, and its turn.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub(super) foot: [f32; 3],
    pub(super) turn: Orientation,
    /// The free turn and the scale of a loose instance, in its units.
    pub(super) free: [u8; 2],
}

impl Pose {
    /// The [`free`](Self::free) of any other tile.
    pub(super) const FIXED: [u8; 2] = [0, Loose::FULL_SIZE];

    /// What follows its orientation: a rotation and a scale.
    fn freely(self) -> (Quat, f32) {
        let [turn, scale] = self.free.map(f32::from);
        let angle = turn / f32::from(Loose::QUARTER_TURN) * std::f32::consts::FRAC_PI_2;
        (Quat::from_rotation_y(angle), scale / f32::from(Loose::FULL_SIZE))
    }

    /// Adds `part` to a mesh, stretched along its own axes and with its origin at `foot`.
    fn append(self, into: &mut Part, part: &Part, stretch: [f32; 3], foot: Vec3) {
        if self.free == Self::FIXED {
            return into.append(part, stretch, self.turn, foot.into());
        }
        let ((rotation, scale), first) = (self.freely(), into.positions.len());
        into.append(part, stretch.map(|own| own * scale), self.turn, [0.0; 3]);
        into.positions[first..].iter_mut().for_each(|own| *own = (rotation * Vec3::from(*own) + foot).into());
        into.normals[first..].iter_mut().for_each(|own| *own = (rotation * Vec3::from(*own)).into());
    }
}

fn poses(batch: &Batch) -> impl Iterator<Item = Pose> {
    let places = batch.matrices().zip(batch.instances());
    places.map(|(matrix, instance)| Pose {
        foot: matrix.map(|row| row[3]),
        turn: instance.orientation(),
        free: [instance.turn(), instance.scale()],
    })
}

fn shape_of(batch: &Batch) -> Shape {
    let key = batch.key();
    Shape {
        tile: key.tile(),
        is_mirrored: key.is_mirrored(),
        scale: key.scale().map(f32::to_bits),
        is_collider: false,
    }
}

fn extras(kind: &Kind) -> Option<Value> {
    let value = |property: &PropertyValue| match property {
        PropertyValue::Bool(value) => json!(value),
        PropertyValue::Integer(value) => json!(value),
        PropertyValue::Float(value) => json!(value),
        PropertyValue::String(value) => json!(value),
        _ => Value::Null,
    };
    let properties: Map<_, _> =
        kind.properties.iter().map(|(key, property)| (key.clone(), value(property))).collect();
    (!kind.tags.is_empty() || !properties.is_empty())
        .then(|| json!({ "tags": kind.tags, "properties": properties }))
}

impl Exporter<'_> {
    /// A kind's name as JSON.
    fn name(&mut self, world: &World, tile: Tile) -> String {
        self.names
            .entry(tile.kind())
            .or_insert_with(|| json!(world.kinds()[tile.kind()].name).to_string())
            .clone()
    }

    /// The mesh that all nodes of this shape share, in the game's units; `None` if it has no triangles.
    pub(super) fn shared_mesh(&mut self, world: &World, shape: Shape) -> Result<Option<usize>, ExportError> {
        if let Some(mesh) = self.shared.get(&shape) {
            return Ok(*mesh);
        }
        let stretch = [0, 1, 2].map(|axis| f32::from_bits(shape.scale[axis]) * world.cell_size()[axis]);
        let mirror = if shape.is_mirrored { Orientation::MIRROR_X } else { Orientation::IDENTITY };
        let (mut parts, kind) = (Primitives::new(), &world.kinds()[shape.tile.kind()]);
        let model =
            if shape.is_collider { world.collider_model(shape.tile) } else { world.model(shape.tile) };
        for mut part in model.parts {
            if shape.is_collider {
                (part.material, part.uvs, part.colours) =
                    (super::colliders::material(), Vec::new(), Vec::new());
            }
            parts
                .entry(self.meshes.material(&part.material)?)
                .or_default()
                .append(&part, stretch, mirror, [0.0; 3]);
        }
        let mut name = kind.name.clone();
        name.extend((shape.tile.appearance() > 0).then(|| format!("/{}", shape.tile.appearance())));
        name.extend(shape.is_mirrored.then_some(" mirrored"));
        let mesh = self.meshes.mesh(&name, &parts, extras(kind))?;
        self.shared.insert(shape, mesh);
        Ok(mesh)
    }

    /// A node for a shared mesh. It is scaled only if it is loose, or its turn swaps sides of the cell that differ in
    /// length.
    pub(super) fn posed<'a>(
        &self,
        name: &'a str,
        mesh: usize,
        pose @ Pose { foot, turn, .. }: Pose,
    ) -> Node<'a> {
        let (free_turn, scale) = pose.freely();
        let sides = turn.inverse().apply_size(self.cell_size);
        Node {
            mesh: Some(mesh),
            translation: self.in_units(foot),
            rotation: (free_turn * Quat::from_array(rotation(turn))).to_array(),
            scale: [0, 1, 2].map(|axis| (sides[axis] / self.cell_size[axis]) as f32 * scale),
            ..Node::named(name)
        }
    }

    /// Adds a plain node for each instance to `nodes`, from the point `from` of the chunk.
    fn plain(
        &mut self,
        world: &World,
        batch: &Batch,
        from: [f32; 3],
        nodes: &mut Vec<usize>,
    ) -> Result<(), ExportError> {
        let Some(mesh) = self.shared_mesh(world, shape_of(batch))? else { return Ok(()) };
        let name = self.name(world, batch.key().tile());
        for pose in poses(batch) {
            let foot = [0, 1, 2].map(|axis| pose.foot[axis] - from[axis]);
            nodes.push(self.add(&self.posed(&name, mesh, Pose { foot, ..pose }))?);
        }
        self.report.instances += batch.instances().len() as u64;
        Ok(())
    }

    fn instanced(&mut self, world: &World, batch: &Batch) -> Result<Option<usize>, ExportError> {
        let Some(mesh) = self.shared_mesh(world, shape_of(batch))? else { return Ok(None) };
        let nodes: Vec<_> = poses(batch).map(|pose| self.posed("", mesh, pose)).collect();
        let translations: Vec<_> = nodes.iter().map(|node| node.translation.map(|v| v as f32)).collect();
        let mut attributes = json!({ "TRANSLATION": self.meshes.column(&translations)? });
        if nodes.iter().any(|node| node.rotation != UNTURNED) {
            attributes["ROTATION"] =
                self.meshes.column(&Vec::from_iter(nodes.iter().map(|node| node.rotation)))?.into();
        }
        if nodes.iter().any(|node| node.scale != [1.0; 3]) {
            attributes["SCALE"] =
                self.meshes.column(&Vec::from_iter(nodes.iter().map(|node| node.scale)))?.into();
        }
        let more = format!(
            r#","extensions":{}"#,
            json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } })
        );
        let name = self.name(world, batch.key().tile());
        self.has_instancing = true;
        self.report.instances += nodes.len() as u64;
        self.add(&Node { mesh: Some(mesh), more: &more, ..Node::named(&name) }).map(Some)
    }

    fn merge(
        &mut self,
        world: &World,
        batch: &Batch,
        merged: &mut Primitives,
        nodes: &mut Vec<usize>,
    ) -> Result<(), ExportError> {
        let (model, scale) = (world.model(batch.key().tile()), batch.key().scale());
        self.name(world, batch.key().tile());
        for part in &model.parts {
            let material = self.meshes.material(&part.material)?;
            for pose @ Pose { foot, turn, .. } in poses(batch) {
                let sides = turn.inverse().apply_size(world.cell_size());
                let (stretch, into) =
                    ([0, 1, 2].map(|axis| scale[axis] * sides[axis]), merged.entry(material).or_default());
                pose.append(into, part, stretch, self.in_units(foot).map(|v| v as f32).into());
                if into.positions.len() > MERGED_VERTICES {
                    nodes.extend(self.own_mesh("tiles", &std::mem::take(merged))?);
                }
            }
        }
        self.report.instances += if model.parts.is_empty() { 0 } else { batch.instances().len() as u64 };
        Ok(())
    }

    /// A node with a mesh that no other uses.
    pub(super) fn own_mesh(&mut self, name: &str, parts: &Primitives) -> Result<Option<usize>, ExportError> {
        let mesh = self.meshes.mesh(name, parts, None)?;
        mesh.map(|_| self.add(&Node { mesh, ..Node::named(&json!(name).to_string()) })).transpose()
    }

    /// The nodes of all that shows in a chunk, given the mesh of its cubes.
    pub(super) fn tiles(
        &mut self,
        world: &World,
        chunk: &ComposedChunk,
        mut cubes: Primitives,
    ) -> Result<Vec<usize>, ExportError> {
        let (batches, mut nodes, layout) = (chunk.batches(world.kinds()), Vec::new(), self.options.layout);
        for batch in batches.iter().filter(|batch| !batch.instances().is_empty()) {
            match layout {
                Layout::Nodes => self.plain(world, batch, [0.0; 3], &mut nodes)?,
                Layout::Instanced => nodes.extend(self.instanced(world, batch)?),
                Layout::Merged => self.merge(world, batch, &mut cubes, &mut nodes)?,
            }
        }
        nodes.extend(self.own_mesh(if layout == Layout::Merged { "tiles" } else { "cubes" }, &cubes)?);
        let mut bent = Primitives::new();
        for part in world.bent_model(chunk).parts {
            let into = bent.entry(self.meshes.material(&part.material)?).or_default();
            into.append(&part, world.cell_size(), Orientation::IDENTITY, [0.0; 3]);
        }
        nodes.extend(self.own_mesh("curves", &bent)?);
        // A tile that the game moves keeps a node of its own in every layout.
        for mover in batches.movers() {
            let (centre, mut children) = (mover.place().0.to_array().map(|v| v as f32 + 0.5), Vec::new());
            mover.batches().try_for_each(|batch| self.plain(world, batch, centre, &mut children))?;
            let (name, translation) = (self.name(world, mover.tile()), self.in_units(centre));
            nodes.push(self.add(&Node { translation, children: &children, ..Node::named(&name) })?);
        }
        Ok(nodes)
    }
}
