//! A tree of boxes, so that a ray or a sweep tries only the things that lie near it.

use super::ray::Ray;
use glam::{DAffine3, DVec3, Vec3};

/// A low corner and a high one.
pub(super) type Bounds = [DVec3; 2];

const LEAF: usize = 2;
/// Boxes are this much too large, so that neither rounding nor a ray along a side misses what is in them.
const SLACK: f64 = 1e-3;

/// The box around some points; inside out if there are none.
pub(super) fn around(points: impl IntoIterator<Item = [f32; 3]>) -> Bounds {
    union(points.into_iter().map(|point| [Vec3::from(point).as_dvec3(); 2]))
}

/// The box around a box that has been through a transform.
pub(super) fn transformed([min, max]: Bounds, transform: &DAffine3) -> Bounds {
    let middle = transform.transform_point3(min.midpoint(max));
    let half = transform.matrix3.abs() * (max - min) / 2.0;
    [middle - half, middle + half]
}

/// Boxes that only touch count too.
#[inline]
pub(super) fn overlaps(a: Bounds, b: Bounds) -> bool {
    (a[0].cmple(b[1]) & b[0].cmple(a[1])).all()
}

fn union(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    boxes.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |all, own| [all[0].min(own[0]), all[1].max(own[1])])
}

#[derive(Clone, Debug)]
pub(super) struct Tree<T> {
    /// Each before those under it.
    nodes: Box<[Node]>,
    things: Box<[(Bounds, T)]>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// The next node that is not under this one.
    after: u32,
    /// Empty unless it is a leaf.
    things: std::ops::Range<u32>,
}

impl<T> Tree<T> {
    pub(super) fn new(mut things: Vec<(Bounds, T)>) -> Self {
        things.retain(|([min, max], _)| min.cmple(*max).all());
        things.iter_mut().for_each(|([min, max], _)| (*min, *max) = (*min - SLACK, *max + SLACK));
        let mut nodes = Vec::new();
        if !things.is_empty() {
            split(&mut things, 0, &mut nodes);
        }
        Self { nodes: nodes.into(), things: things.into() }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.nodes.first().map(|root| root.bounds)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.things.iter().map(|(_, thing)| thing)
    }

    /// Hands `visit` each thing whose box the ray passes before `end`, which `visit` may bring nearer.
    #[inline]
    pub(super) fn search(&self, ray: &Ray, end: f64, visit: impl FnMut(&T, &mut f64)) {
        self.walk(end, |bounds, end| ray.passes(bounds, *end), visit);
    }

    /// Hands `visit` each thing whose box meets `area`.
    #[inline]
    pub(super) fn within(&self, area: Bounds, mut visit: impl FnMut(&T)) {
        self.walk((), |bounds, ()| overlaps(bounds, area), |thing, ()| visit(thing));
    }

    #[inline(always)]
    fn walk<S>(&self, mut state: S, is_near: impl Fn(Bounds, &S) -> bool, mut visit: impl FnMut(&T, &mut S)) {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if !is_near(node.bounds, &state) {
                at = node.after as usize;
                continue;
            }
            for (bounds, thing) in &self.things[node.things.start as usize..node.things.end as usize] {
                if is_near(*bounds, &state) {
                    visit(thing, &mut state);
                }
            }
            at += 1;
        }
    }
}

/// Adds the nodes over `things`, which begin at `first` among all.
fn split<T>(things: &mut [(Bounds, T)], first: usize, nodes: &mut Vec<Node>) {
    let (own, bounds) = (nodes.len(), union(things.iter().map(|(bounds, _)| *bounds)));
    let held = if things.len() <= LEAF { things.len() } else { 0 };
    nodes.push(Node { bounds, after: 0, things: first as u32..(first + held) as u32 });
    if held == 0 {
        let (axis, half) = ((bounds[1] - bounds[0]).max_position(), things.len() / 2);
        let middle = |[min, max]: &Bounds| min[axis] + max[axis];
        things.select_nth_unstable_by(half, |a, b| middle(&a.0).total_cmp(&middle(&b.0)));
        split(&mut things[..half], first, nodes);
        split(&mut things[half..], first + half, nodes);
    }
    nodes[own].after = nodes.len() as u32;
}
