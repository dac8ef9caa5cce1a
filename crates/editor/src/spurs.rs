//! Keeping an edit of a network from leaving a spur: a dead end where the road should go on.
//!
//! There are two causes. Tiles run along the axes, so the edges of a node may all leave it the same way, and fork
//! only later. And a road that ends on another has no node in it, so it sticks out when the other is dragged.

use crate::document::Document;
use crate::gauges::{edges_of, find_node};
use crate::selection::{self, style_of};
use crate::space::between;
use crate::{outlines, padlocks};
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use tilecraft::World;
use tilecraft::brush::{Column, Course, Edge, Node, Point, Rect, Style};
use tilecraft::morsels::ObjectId;

/// In columns. Longer edges are left as they are.
const LONGEST: usize = 1 << 13;
/// Every combination of the courses of this many edges is tried.
const MOST_STEERED: usize = 5;
const MOST_ROUNDS: usize = 32;

/// An edge and the columns that it runs through, or would.
#[derive(Clone)]
struct Strand {
    edge: Edge,
    columns: Vec<Column>,
}

impl Strand {
    fn new(edge: &Edge) -> Option<Self> {
        let columns: Vec<_> = edge.columns().take(LONGEST).collect();
        (2..LONGEST).contains(&columns.len()).then_some(Self { edge: *edge, columns })
    }

    /// How far apart its ends are along the axis on which that is least.
    fn slant(&self) -> u32 {
        let [from, to] = self.edge.ends().map(|end| end.at.column);
        from.x.abs_diff(to.x).min(from.z.abs_diff(to.z))
    }

    fn bent(&self, course: Course) -> Self {
        let [from, to] = self.edge.ends().map(|end| end.at.column);
        let step = |at: &Column| {
            let [dx, dz] = between(*at, to).map(i32::signum);
            let is_along_x = dz == 0 || dx != 0 && course == Course::BendX;
            (*at != to).then(|| if is_along_x { at.offset(dx, 0) } else { at.offset(0, dz) })
        };
        Self { edge: self.edge, columns: std::iter::successors(Some(from), step).collect() }
    }

    /// Its column that is some steps away from its end at `point`, if it has an end there.
    fn leaving(&self, point: Point, steps: usize) -> Option<Column> {
        let end = self.edge.ends().iter().position(|end| end.at == point)?;
        let index = if end == 0 { steps } else { (self.columns.len() - 1).checked_sub(steps)? };
        self.columns.get(index).copied()
    }
}

/// The column up to which several edges leave a point as one, if they do.
fn fork(strands: &[&Strand], point: Point) -> Option<Column> {
    let arms: Vec<_> = strands.iter().filter(|strand| strand.leaving(point, 0).is_some()).collect();
    let (first, others) = arms.split_first().filter(|(_, others)| !others.is_empty())?;
    let shared = |steps| {
        first
            .leaving(point, steps)
            .filter(|own| others.iter().all(|arm| arm.leaving(point, steps) == Some(*own)))
    };
    (1..).map_while(shared).last()
}

/// The edges that an edit has changed, and those that they meet.
struct Web {
    changed: Vec<Strand>,
    others: Vec<Strand>,
    nodes: Vec<Node>,
}

/// The edges of one style that pass through some columns. Networks of one style make junctions with each other.
fn edges_in<'a>(world: &'a World, style: &str, columns: Rect) -> Vec<&'a Edge> {
    let mut edges = world.brushes().edges_in(columns);
    edges.retain(|edge| {
        selection::brush(world, edge.brush()).is_some_and(|own| own.style() == style && own.is_enabled())
    });
    edges
}

fn distinct<'a>(edges: impl Iterator<Item = &'a Edge>) -> Vec<Edge> {
    let mut seen = FxHashSet::default();
    edges.filter(|edge| seen.insert(edge.id())).copied().collect()
}

impl Web {
    fn new(world: &World, style: &str, changed: &[Edge]) -> Self {
        let is_curve = matches!(world.tileset().styles().get(style), Some(Style::Curve(_)));
        let mut nodes: Vec<_> = changed.iter().filter(|_| !is_curve).flat_map(Edge::ends).collect();
        nodes.sort_by_key(|node| node.at);
        nodes.dedup_by_key(|node| node.at);
        let near = nodes.iter().flat_map(|node| edges_in(world, style, Rect::single(node.at.column)));
        let others = distinct(near.filter(|edge| changed.iter().all(|own| own.id() != edge.id())));
        let strands = |edges: &[Edge]| edges.iter().filter_map(Strand::new).collect();
        Self { changed: strands(changed), others: strands(&others), nodes }
    }

    fn around(world: &World, moved: &[ObjectId]) -> Option<Self> {
        let changed = distinct(moved.iter().flat_map(|node| edges_of(world, *node)));
        Some(Self::new(world, selection::brush(world, changed.first()?.brush())?.style(), &changed))
    }

    /// The nodes that would be the tips of spurs, each with the column where its edges part.
    fn tips<'a>(&'a self, changed: impl IntoIterator<Item = &'a Strand>) -> Vec<(Node, Column)> {
        let all: Vec<_> = changed.into_iter().chain(&self.others).collect();
        self.nodes.iter().filter_map(|node| Some((*node, fork(&all, node.at)?))).collect()
    }

    /// Courses that leave fewer spurs, as few as can be. Among equals, the edges cross least, and then fewest change.
    fn courses(&self) -> Vec<(ObjectId, Course)> {
        let tips = self.tips(&self.changed);
        let Some((first, _)) = tips.first() else { return Vec::new() };
        // A course that mends one end of an edge can spoil the other, so the edges beyond have a say too.
        let distance = |strand: &&Strand| {
            let ends = strand.edge.ends().map(|end| outlines::distance(end.at.column, first.at.column));
            ends[0].min(ends[1]) as u64
        };
        let mut all = Vec::from_iter(&self.changed);
        all.sort_by_key(|strand| (strand.slant() == 0, distance(strand)));
        let (steered, kept) =
            all.split_at(all.iter().filter(|own| own.slant() > 0).count().min(MOST_STEERED));
        let ways = Vec::from_iter(steered.iter().map(|strand| {
            [None, Some(Course::BendX), Some(Course::BendZ)].map(|course| {
                (course, course.map_or_else(|| (*strand).clone(), |course| strand.bent(course)))
            })
        }));
        let best = (0..3usize.pow(ways.len() as u32)).filter_map(|number| {
            let choice = || ways.iter().zip(0..).map(|(own, digit)| &own[number / 3usize.pow(digit) % 3]);
            let strands = || choice().map(|(_, strand)| strand).chain(kept.iter().copied());
            let left = Some(self.tips(strands()).len()).filter(|left| *left < tips.len())?;
            let mut seen = FxHashSet::default();
            let twice =
                strands().chain(&self.others).flat_map(|own| &own.columns).filter(|own| !seen.insert(**own));
            let changes =
                Vec::from_iter(choice().filter_map(|(course, own)| Some((own.edge.id(), (*course)?))));
            Some(((left, twice.count(), changes.len()), changes))
        });
        best.min_by_key(|(cost, _)| *cost).map(|(_, changes)| changes).unwrap_or_default()
    }
}

/// The course that keeps an edge which is not in the world yet from making a spur, if it needs one.
pub(crate) fn course_for(world: &World, style: &str, edge: Edge) -> Option<Course> {
    Web::new(world, style, &[edge]).courses().pop().map(|(_, course)| course)
}

/// Gives the edges of one network's nodes that have moved the courses that avoid spurs. Says whether any needed one.
pub(crate) fn steer(document: &mut Document, moved: &[ObjectId]) -> Result<bool> {
    let courses = Web::around(document.world(), moved).map(|web| web.courses()).unwrap_or_default();
    document.edit_brushes("Change course", |edit| {
        courses.iter().try_for_each(|(edge, course)| edit.set_course(*edge, Some(*course)))
    })?;
    Ok(!courses.is_empty())
}

/// Like [`steer`], for any networks. Where no course helps, an edge gets a second bend, or the road is cut back to where it forks.
/// The nodes in `moved` stay, unless they fold onto each other.
pub(crate) fn mend(document: &mut Document, moved: &[ObjectId]) -> Result<bool> {
    let mut networks = BTreeMap::<_, Vec<_>>::new();
    moved
        .iter()
        .for_each(|node| networks.entry(document.world().objects().root_of(*node)).or_default().push(*node));
    networks.into_values().try_fold(false, |any, nodes| Ok(mend_network(document, nodes)? || any))
}

fn mend_network(document: &mut Document, mut moved: Vec<ObjectId>) -> Result<bool> {
    let (mut has_changed, mut has_split) = (false, false);
    for _ in 0..MOST_ROUNDS {
        if steer(document, &moved)? {
            has_changed = true;
            continue;
        }
        let Some(web) = Web::around(document.world(), &moved) else { break };
        // A dead end that takes in the edges of another layer is not this one's to mend.
        let is_own = |(tip, _): &(Node, Column)| edges_of(document.world(), tip.id).count() > 1;
        let Some((tip, fork)) = web.tips(&web.changed).into_iter().find(is_own) else { break };
        let is_arm = |strand: &&Strand| strand.edge.ends().iter().any(|end| end.id == tip.id);
        let slanting = web.changed.iter().filter(is_arm).find(|strand| strand.slant() > 1 && !has_split);
        let passed =
            edges_of(document.world(), tip.id).flat_map(Edge::ends).find(|end| end.at.column == fork);
        has_changed = true;
        document.edit_brushes("Move node", |edit| match (slanting, passed) {
            (Some(strand), _) => {
                let [from, to] = strand.edge.ends().map(|end| end.at);
                let column = selection::middle(Rect::new(from.column, to.column));
                let height = from.height.zip(to.height).map(|(from, to)| from.midpoint(to));
                has_split = true;
                edit.split_edge(strand.edge.id(), Point { column, height }).map(|node| moved.push(node))
            }
            (_, Some(passed)) if moved.contains(&tip.id) => edit.join_nodes(tip.id, passed.id),
            (_, Some(passed)) => edit.join_nodes(passed.id, tip.id),
            _ => edit.move_node(tip.id, Point { column: fork, ..tip.at }),
        })?;
    }
    Ok(has_changed)
}

/// The end of a road that lies on an edge which is being dragged. It stays on that edge as long as it can by
/// getting longer or shorter.
#[derive(Clone, Copy)]
pub(crate) struct Rider {
    /// Where it was before the drag.
    pub(crate) node: Node,
    /// The way that its road runs there.
    heading: [f64; 2],
}

impl Rider {
    /// Those on the edges of some nodes.
    pub(crate) fn on(world: &World, moved: &[ObjectId]) -> Vec<Self> {
        let is_end = |node: ObjectId| edges_of(world, node).count() == 1;
        // Two ends that meet are parted by dragging one.
        let ends = moved.iter().filter(|node| is_end(**node)).filter_map(|node| find_node(world, *node));
        let parting: Vec<_> = ends.map(|node| node.at).collect();
        let hosts = distinct(moved.iter().flat_map(|node| edges_of(world, *node)));
        let mut riders = Vec::<Self>::new();
        for host in hosts.iter().filter_map(Strand::new) {
            let Some(brush) = selection::brush(world, host.edge.brush()) else { continue };
            let ([from, to], is_curve) = (
                host.edge.ends().map(|end| end.at),
                matches!(style_of(world, brush.id()), Some(Style::Curve(_))),
            );
            let near = edges_in(world, brush.style(), Rect::new(from.column, to.column));
            let near = near.into_iter().filter(|edge| !padlocks::is_locked(world, Some(edge.brush())));
            for edge in near.filter(|edge| hosts.iter().all(|host| host.id() != edge.id())) {
                for node in edge.ends() {
                    let is_on = host.columns.contains(&node.at.column)
                        && [from, to].iter().all(|end| end.height == node.at.height);
                    let is_new = riders.iter().all(|own| own.node.id != node.id);
                    if is_on && is_new && is_end(node.id) && !parting.contains(&node.at) {
                        let behind = Strand::new(edge).and_then(|own| {
                            own.leaving(node.at, if is_curve { own.columns.len() - 1 } else { 1 })
                        });
                        let heading = behind.map(|behind| between(behind, node.at.column).map(f64::from));
                        riders.extend(heading.map(|heading| Self { node, heading }));
                    }
                }
            }
        }
        riders
    }

    /// Where it belongs now that the nodes have moved.
    pub(crate) fn place(&self, world: &World, moved: &[ObjectId]) -> Point {
        let (at, [x, z]) = (self.node.at, self.heading);
        let hosts = moved.iter().flat_map(|node| edges_of(world, *node));
        let in_line = hosts.flat_map(|edge| edge.columns().take(LONGEST)).filter_map(|column| {
            let [dx, dz] = between(at.column, column).map(f64::from);
            ((dx * z - dz * x).abs() <= 0.71 * x.hypot(z)).then_some((dx.hypot(dz), column))
        });
        in_line.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(at, |(_, column)| Point { column, ..at })
    }
}
