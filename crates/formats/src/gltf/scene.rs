//! From a tree of nodes to one model.

use super::container::Document;
use super::material::Materials;
use super::pose::Poses;
use super::primitive::transform;
use super::schema::{Node, Root};
use super::{GltfError, Images, MAX_DEPTH, MAX_ELEMENTS, invalid, item};
use crate::models::{MAX_MATERIALS, MAX_PARTS, short_name};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};
use std::collections::BTreeMap;
use tilecraft::{Model, ModelNode};

fn compose(scale: [f64; 3], rotation: [f64; 4], translation: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, DVec3::from(translation))
}

impl Node {
    /// Whether it hides itself and all that hangs from it.
    pub(super) fn is_hidden(&self) -> bool {
        self.extensions.visibility.visible == Some(false)
    }

    pub(super) fn transform(&self) -> DAffine3 {
        match &self.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
            None => {
                compose(self.scale.unwrap_or([1.0; 3]), self.rotation.unwrap_or_default(), self.translation)
            }
        }
    }

    fn instance_count(&self, document: &Document<'_>) -> Result<usize, GltfError> {
        let mut attributes =
            self.extensions.instancing.iter().flat_map(|instancing| instancing.attributes.values());
        attributes.try_fold(1, |most: usize, &index| Ok(most.max(document.count(index)?)))
    }

    /// Where its mesh stands, from the node itself.
    fn instances(&self, document: &Document<'_>) -> Result<Vec<DAffine3>, GltfError> {
        fn column<const N: usize>(
            node: &Node,
            document: &Document<'_>,
            name: &str,
        ) -> Result<Vec<[f64; N]>, GltfError> {
            let index =
                node.extensions.instancing.as_ref().and_then(|instancing| instancing.attributes.get(name));
            index.map_or(Ok(Vec::new()), |&index| document.elements(index, N, [0.0; N], |numbers| numbers))
        }
        let scales = column(self, document, "SCALE")?;
        let rotations = column(self, document, "ROTATION")?;
        let translations = column(self, document, "TRANSLATION")?;
        let instance = |i: usize| {
            let scale = scales.get(i).copied().unwrap_or([1.0; 3]);
            compose(
                scale,
                rotations.get(i).copied().unwrap_or_default(),
                translations.get(i).copied().unwrap_or_default(),
            )
        };
        Ok((0..self.instance_count(document)?).map(instance).collect())
    }
}

/// The default scene's top nodes. A file with no scenes shows every node that has no parent.
fn roots(root: &Root) -> Result<Vec<usize>, GltfError> {
    if !root.scenes.is_empty() {
        return Ok(item(&root.scenes, "scene", root.scene.unwrap_or(0))?.nodes.clone());
    }
    let mut is_root = vec![true; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| &node.children) {
        is_root.get_mut(child).into_iter().for_each(|is_root| *is_root = false);
    }
    Ok((0..root.nodes.len()).filter(|&node| is_root[node]).collect())
}

/// A node that has a mesh: its place among the model's nodes, itself, and where it is.
type Use<'a> = (usize, &'a Node, DAffine3);

/// Lists the scene's nodes in `model`, and returns the uses of each mesh.
fn walk<'a>(root: &'a Root, model: &mut Model) -> Result<BTreeMap<usize, Vec<Use<'a>>>, GltfError> {
    let (mut uses, mut seen) = (BTreeMap::<_, Vec<_>>::new(), vec![false; root.nodes.len()]);
    // Each list of siblings that is still being gone through, with their parent, its transform, and whether it shows.
    let roots = roots(root)?;
    let mut stack = vec![(roots.iter(), None, DAffine3::IDENTITY, true)];
    while let Some((siblings, parent, above, shows)) = stack.last_mut() {
        let Some(&index) = siblings.next() else {
            stack.pop();
            continue;
        };
        let node = item(&root.nodes, "node", index)?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(invalid(format_args!("node {index}"), "is its own ancestor, or has two parents"));
        }
        let (own, transform) = (model.nodes.len(), *above * node.transform());
        let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh)).filter(|_| node.name.is_empty());
        let mut named = ModelNode::new(short_name(mesh.map_or(&node.name, |mesh| &mesh.name)), *parent);
        named.origin = transform.translation.as_vec3().to_array();
        model.nodes.push(named);
        let shows = *shows && !node.is_hidden();
        // A scale of 0 is the older way to hide something. Only its joints move a skinned mesh.
        if let Some(mesh) =
            node.mesh.filter(|_| shows && (transform.matrix3 != DMat3::ZERO || node.skin.is_some()))
        {
            uses.entry(mesh).or_default().push((own, node, transform));
        }
        if stack.len() > MAX_DEPTH {
            return Err(GltfError::TooLarge { what: "levels of nested nodes", limit: MAX_DEPTH });
        }
        stack.push((node.children.iter(), Some(own), transform, shows));
    }
    Ok(uses)
}

pub(super) fn flatten(document: &Document<'_>, images: &Images) -> Result<Model, GltfError> {
    let (root, mut model) = (&document.root, Model::default());
    let uses = walk(root, &mut model)?;

    // A small file can use a large mesh many times, so the whole is measured before any of it is made.
    let mut totals = [0usize; 3];
    for (&mesh, uses) in &uses {
        let mut times = 0usize;
        for (_, node, _) in uses {
            times = times.saturating_add(node.instance_count(document)?);
        }
        // An empty mesh still has its instances worked out.
        totals[2] = totals[2]
            .saturating_add(times * usize::from(item(&root.meshes, "mesh", mesh)?.primitives.is_empty()));
        for primitive in &root.meshes[mesh].primitives {
            let [vertices, triangles] = primitive.size(document)?;
            for (total, size) in totals.iter_mut().zip([vertices, triangles, 1]) {
                *total = total.saturating_add(size.saturating_mul(times));
            }
        }
    }
    let limits = [
        ("vertices", MAX_ELEMENTS),
        ("triangles", MAX_ELEMENTS),
        ("primitives", MAX_PARTS),
        ("materials", MAX_MATERIALS),
    ];
    let mut counts = totals.into_iter().chain([root.materials.len()]).zip(limits);
    if let Some((_, (what, limit))) = counts.find(|(total, (_, limit))| total > limit) {
        return Err(GltfError::TooLarge { what, limit });
    }

    let (mut materials, mut poses) = (Materials::new(document, images), Poses::new(document));
    for (mesh, uses) in uses {
        let mut plain = None;
        for (own, node, place) in uses {
            let pose = poses.of(node, place)?;
            let mut read = || {
                let mut parts = Vec::new();
                for primitive in &root.meshes[mesh].primitives {
                    parts.extend(primitive.read(
                        mesh,
                        document,
                        &mut materials,
                        pose.as_ref().map(|pose| (&mut poses, pose)),
                    )?);
                }
                Ok::<_, GltfError>(parts)
            };
            let parts = match (&pose, &plain) {
                (Some(_), _) => &read()?,
                (None, Some(parts)) => parts,
                (None, None) => &*plain.insert(read()?),
            };
            for instance in node.instances(document)? {
                // A skin has put its mesh in place already.
                let matrix = if node.skin.is_some() { instance } else { place * instance };
                for mut part in parts.iter().cloned() {
                    transform(&mut part, |_| matrix);
                    if !part.positions.as_flattened().iter().all(|v| v.abs() <= 1e12) {
                        return Err(invalid(format_args!("mesh {mesh}"), "lies absurdly far away"));
                    }
                    part.node = Some(own);
                    model.parts.push(part);
                }
            }
        }
    }
    if model.parts.is_empty() { Err(invalid("its scene", "has no triangles")) } else { Ok(model) }
}
