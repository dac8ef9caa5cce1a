//! A bounding volume hierarchy with four children a node, which a ray tests at once.

use super::split::{Aabb, Item, Part};
use glam::{Vec3A, Vec4};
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

/// The nodes over `items`, which are put in the order of the leaves. The first node is the root.
fn build(items: &mut [Item], all: Part, leaf_size: usize) -> Vec<Node> {
    let (mut nodes, mut waiting) = (Vec::new(), vec![all]);
    while let Some(&top) = waiting.get(nodes.len()) {
        let mut children = SmallVec::<[Part; 4]>::from_slice(&[top]);
        while children.len() < 4 {
            let several = children.iter_mut().filter(|part| part.len > 1);
            let Some(largest) = several.max_by(|a, b| a.bounds.area().total_cmp(&b.bounds.area())) else {
                break;
            };
            let [low, high] = largest.split(items);
            *largest = low;
            children.push(high);
        }
        let mut node =
            Node { sides: [[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3], children: Default::default() };
        for (i, child) in children.into_iter().enumerate() {
            for (axis, [low, high]) in node.sides.iter_mut().enumerate() {
                (low[i], high[i]) = (child.bounds.min[axis], child.bounds.max[axis]);
            }
            node.children[i] = if child.len <= leaf_size {
                Child { first: child.first as u32, count: child.len as u32 }
            } else {
                waiting.push(child);
                Child { first: waiting.len() as u32 - 1, count: 0 }
            };
        }
        nodes.push(node);
    }
    nodes
}

impl<T: Copy> Hierarchy<T> {
    /// `None` if there are no items. A leaf holds `leaf_size` of them at most.
    pub(super) fn new(items: &[T], leaf_size: usize, bounds: impl Fn(&T) -> Aabb) -> Option<Self> {
        let mut boxes: Vec<_> =
            items.iter().enumerate().map(|(index, own)| Item { bounds: bounds(own), index }).collect();
        let all = (!items.is_empty()).then(|| Part::of(&boxes, 0))?;
        let nodes = build(&mut boxes, all, leaf_size);
        Some(Self { nodes, items: boxes.iter().map(|own| items[own.index]).collect(), bounds: all.bounds })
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Every box that a ray along X meets must be visited, and each just once.
    fn check(boxes: &[Aabb]) {
        let numbers = Vec::from_iter(0..boxes.len());
        let tree = Hierarchy::new(&numbers, 1, |&number| boxes[number]).unwrap();
        let direction = Vec3A::new(1.0, 1e-20, 1e-20);
        for origin in (0..100).map(|at| Vec3A::new(-1.0, (at / 10) as f32 + 0.5, (at % 10) as f32 + 0.5)) {
            let (ray, mut found) = (Ray { origin, direction, inverse: direction.recip() }, Vec::new());
            _ = tree.walk(&ray, &mut { f32::MAX }, |&number, _| {
                found.push(number);
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            let meets = |own: Aabb| (1..3).all(|axis| (own.min[axis]..own.max[axis]).contains(&origin[axis]));
            assert_eq!(found, Vec::from_iter((0..boxes.len()).filter(|&number| meets(boxes[number]))));
        }
    }

    #[test]
    fn a_ray_finds_the_boxes_that_it_meets() {
        let scattered = |number: u32| {
            let min = Vec3A::from([7, 11, 13].map(|modulus| (number * 31 % modulus) as f32));
            Aabb::new(min, min + (1 + number % 3) as f32)
        };
        for count in [1, 2, 3, 5, 17, 1000] {
            check(&Vec::from_iter((0..count).map(scattered)));
        }
    }

    #[test]
    fn boxes_that_no_plane_parts_are_found_too() {
        check(&[Aabb::new(Vec3A::ZERO, Vec3A::splat(3.0)); 300]);
        check(&Vec::from_iter((0..100).map(|power| Aabb::new(Vec3A::ZERO, Vec3A::splat(2f32.powi(power))))));
    }
}
