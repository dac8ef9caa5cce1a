//! A bounding volume hierarchy with four children a node, which a ray tests at once.
//!
//! `obvhs` builds the tree. Its own wide form is packed for GPUs and is slower to walk on a CPU.

use glam::{Vec3A, Vec4};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::bvh2::node::Bvh2Node;
use smallvec::SmallVec;
use std::ops::ControlFlow;

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub(super) origin: Vec3A,
    /// No component is zero.
    pub(super) direction: Vec3A,
    pub(super) inverse: Vec3A,
}

/// A node if `count` is 0, and otherwise that many items.
#[derive(Clone, Copy, Default)]
struct Child {
    first: u32,
    count: u32,
}

struct Node {
    /// For each axis, the children's low sides and then their high sides.
    sides: [[Vec4; 2]; 3],
    children: [Child; 4],
}

pub(super) struct Hierarchy<T> {
    nodes: Vec<Node>,
    items: Vec<T>,
    pub(super) bounds: Aabb,
}

impl<T: Copy> Hierarchy<T> {
    /// `None` if there are no items. A leaf holds `leaf_size` of them at most.
    pub(super) fn new(items: &[T], leaf_size: u32, bounds: impl Fn(&T) -> Aabb) -> Option<Self> {
        let boxes: Vec<_> = items.iter().map(bounds).collect();
        let params = BvhBuildParams {
            max_prims_per_leaf: leaf_size,
            collapse_traversal_cost: 1.0,
            ..BvhBuildParams::medium_build()
        };
        let binary = (!items.is_empty()).then(|| build_bvh2(&boxes, params, &mut Default::default()))?;
        let (mut nodes, mut waiting) = (Vec::new(), vec![binary.nodes[0]]);
        while let Some(&top) = waiting.get(nodes.len()) {
            let mut node =
                Node { sides: [[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3], children: Default::default() };
            for (i, child) in widen(top, &binary.nodes).into_iter().enumerate() {
                for (axis, [low, high]) in node.sides.iter_mut().enumerate() {
                    (low[i], high[i]) = (child.aabb().min[axis], child.aabb().max[axis]);
                }
                let first = if child.is_leaf() { child.first_index } else { waiting.len() as u32 };
                node.children[i] = Child { first, count: child.prim_count };
                waiting.extend((!child.is_leaf()).then_some(child));
            }
            nodes.push(node);
        }
        let items = binary.primitive_indices.iter().map(|&i| items[i as usize]).collect();
        Some(Self { nodes, items, bounds: *binary.nodes[0].aabb() })
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// Hands `visit` the items whose boxes the ray meets within `reach`, roughly nearest first. It may
    /// shorten the reach, or stop the walk.
    #[inline(always)]
    pub(super) fn walk<'a>(
        &'a self,
        ray: &Ray,
        reach: &mut f32,
        mut visit: impl FnMut(&'a T, &mut f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (origin, inverse) =
            (ray.origin.to_array().map(Vec4::splat), ray.inverse.to_array().map(Vec4::splat));
        let near_side = ray.inverse.to_array().map(|v| usize::from(v < 0.0));
        let mut stack = SmallVec::<[(Child, f32); 32]>::new();
        let mut current = Child::default();
        loop {
            let mut next = None;
            if current.count > 0 {
                for item in &self.items[current.first as usize..][..current.count as usize] {
                    visit(item, reach)?;
                }
            } else {
                let node = &self.nodes[current.first as usize];
                let to =
                    |axis: usize, side: usize| (node.sides[axis][side & 1] - origin[axis]) * inverse[axis];
                let near =
                    to(0, near_side[0]).max(to(1, near_side[1])).max(to(2, near_side[2]).max(Vec4::ZERO));
                let far = to(0, !near_side[0])
                    .min(to(1, !near_side[1]))
                    .min(to(2, !near_side[2]).min(Vec4::splat(*reach)));
                let (mut met, near) = (near.cmple(far).bitmask(), near.to_array());
                while met != 0 {
                    let i = met.trailing_zeros() as usize % 4;
                    met &= met - 1;
                    let mut child = (node.children[i], near[i]);
                    match &mut next {
                        None => next = Some(child),
                        Some(nearest) => {
                            if child.1 < nearest.1 {
                                std::mem::swap(&mut child, nearest);
                            }
                            stack.push(child);
                        }
                    }
                }
            }
            match next.or_else(|| std::iter::from_fn(|| stack.pop()).find(|child| child.1 <= *reach)) {
                Some(child) => current = child.0,
                None => return ControlFlow::Continue(()),
            }
        }
    }
}

/// Up to four descendants that together hold all of `top`, found by opening the largest first.
fn widen(top: Bvh2Node, nodes: &[Bvh2Node]) -> Vec<Bvh2Node> {
    let mut children = vec![top];
    while children.len() < 4 {
        let inner = (0..children.len()).filter(|&i| !children[i].is_leaf());
        let area = |i: &usize| children[*i].aabb().half_area();
        let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
        let first = children.swap_remove(largest).first_index as usize;
        children.extend(&nodes[first..first + 2]);
    }
    children
}
