//! The shape that a node's skin and morph weights give its mesh, before any animation.

use super::container::Document;
use super::schema::{Node, Primitive, Root};
use super::{GltfError, MAX_DEPTH, MAX_ELEMENTS, invalid, item};
use glam::{DAffine3, DMat4, DVec3};
use tilecraft::Part;

/// A vertex can name no more.
const MAX_JOINTS: usize = 1 << 16;
/// The most joints, weights and displacements that are worked through for one model.
const MAX_WORK: usize = 8 * MAX_ELEMENTS;

/// The shapes of a file's nodes.
pub(super) struct Poses<'a> {
    document: &'a Document<'a>,
    parents: Vec<Option<usize>>,
    work: usize,
}

/// What one node does to its mesh.
pub(super) struct Pose<'a> {
    weights: &'a [f64],
    /// From the mesh to the scene, for each joint of its skin.
    joints: Vec<DAffine3>,
    /// The same for what no joint moves.
    rest: DAffine3,
}

impl Node {
    fn morph_weights<'a>(&'a self, root: &'a Root) -> &'a [f64] {
        let own = self.mesh.and_then(|mesh| root.meshes.get(mesh)).map_or(&[][..], |mesh| &mesh.weights);
        self.weights.as_deref().unwrap_or(own)
    }
}

impl<'a> Poses<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        let mut parents = vec![None; document.root.nodes.len()];
        for (parent, node) in document.root.nodes.iter().enumerate() {
            for &child in &node.children {
                parents.get_mut(child).into_iter().for_each(|own| *own = Some(parent));
            }
        }
        Self { document, parents, work: 0 }
    }

    fn spend(&mut self, work: usize) -> Result<(), GltfError> {
        self.work = self.work.saturating_add(work);
        let too_much = GltfError::TooLarge { what: "joints, weights and morphed vertices", limit: MAX_WORK };
        if self.work > MAX_WORK { Err(too_much) } else { Ok(()) }
    }

    /// Where a node is, whether or not the scene has it.
    fn place(&mut self, node: usize) -> Result<DAffine3, GltfError> {
        let (nodes, mut place) = (&self.document.root.nodes, DAffine3::IDENTITY);
        let mut next = node;
        for depth in 1..=MAX_DEPTH {
            place = item(nodes, "node", next)?.transform() * place;
            match self.parents[next] {
                Some(parent) => next = parent,
                None => return self.spend(depth).map(|()| place),
            }
        }
        Err(GltfError::TooLarge { what: "levels of nested nodes", limit: MAX_DEPTH })
    }

    /// `None` if the node, which lies at `rest`, leaves its mesh as it is.
    pub(super) fn of(&mut self, node: &'a Node, rest: DAffine3) -> Result<Option<Pose<'a>>, GltfError> {
        let document = self.document;
        let weights = node.morph_weights(&document.root);
        self.spend(weights.len())?;
        let Some(index) = node.skin else {
            return Ok(weights.iter().any(|&own| own != 0.0).then_some(Pose {
                weights,
                joints: Vec::new(),
                rest: DAffine3::IDENTITY,
            }));
        };
        let (skin, mut binds) = (item(&document.root.skins, "skin", index)?, None);
        if let Some(accessor) = skin.inverse_bind_matrices {
            let count = document.count(accessor)?;
            if !(skin.joints.len()..=MAX_JOINTS).contains(&count) {
                return Err(invalid(format_args!("skin {index}"), "does not have a matrix for each joint"));
            }
            self.spend(count)?;
            let matrix = |numbers| DAffine3::from_mat4(DMat4::from_cols_array(&numbers));
            binds = Some(document.elements(accessor, 16, [0.0; 16], matrix)?);
        }
        let bind = |joint: usize| binds.as_ref().map_or(DAffine3::IDENTITY, |all| all[joint]);
        let joints = skin.joints.iter().enumerate().map(|(joint, &node)| Ok(self.place(node)? * bind(joint)));
        Ok(Some(Pose { weights, joints: joints.collect::<Result<_, _>>()?, rest }))
    }

    /// Morphs a primitive's vertices, and moves those of a skin to where they lie in the scene. It may have no normals yet.
    pub(super) fn apply(
        &mut self,
        pose: &Pose<'_>,
        primitive: &Primitive,
        mesh: usize,
        part: &mut Part,
    ) -> Result<(), GltfError> {
        let (document, count) = (self.document, part.positions.len());
        let wrong = |problem| invalid(format_args!("mesh {mesh}"), problem);
        let mut check = |accessor: usize| match document.count(accessor)? == count {
            true => self.spend(count.max(1)).map(|()| accessor),
            false => Err(wrong("has attributes of different lengths")),
        };
        for (target, &weight) in
            primitive.targets.iter().zip(pose.weights).filter(|(_, weight)| **weight != 0.0)
        {
            for (name, values) in [("POSITION", &mut part.positions), ("NORMAL", &mut part.normals)] {
                let Some(&accessor) = target.get(name) else { continue };
                for (value, shift) in
                    values.iter_mut().zip(document.elements(check(accessor)?, 3, [0.0; 3], DVec3::from)?)
                {
                    *value = (DVec3::from(value.map(f64::from)) + weight * shift).as_vec3().to_array();
                }
            }
        }

        // For each vertex, the weighted sum of its joints' matrices, and the sum of the weights.
        let mut sums = vec![(DAffine3::ZERO, 0.0); count];
        let attribute = |name: &str, set: usize| primitive.attributes.get(&format!("{name}_{set}")).copied();
        let sets = (0..).map_while(|set| attribute("JOINTS", set).zip(attribute("WEIGHTS", set)));
        for (joints, weights) in sets.filter(|_| !pose.joints.is_empty()) {
            let joints =
                document.elements(check(joints)?, 4, [0.0; 4], |own| own.map(|joint| joint as u16))?;
            let weights =
                document.elements(check(weights)?, 4, [0.0; 4], |own| own.map(|weight| weight as f32))?;
            for ((sum, total), (joints, weights)) in sums.iter_mut().zip(joints.into_iter().zip(weights)) {
                for (joint, weight) in
                    joints.into_iter().zip(weights.map(f64::from)).filter(|own| own.1 > 0.0)
                {
                    let joint = pose
                        .joints
                        .get(usize::from(joint))
                        .ok_or_else(|| wrong("names a joint that its skin lacks"))?;
                    sum.matrix3 += joint.matrix3 * weight;
                    sum.translation += joint.translation * weight;
                    *total += weight;
                }
            }
        }
        let matrix = |vertex: usize| match sums[vertex] {
            (sum, total) if total > 0.0 => {
                DAffine3::from_mat3_translation(sum.matrix3 / total, sum.translation / total)
            }
            _ => pose.rest,
        };
        super::primitive::transform(part, matrix);
        Ok(())
    }
}
