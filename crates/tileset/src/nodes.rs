//! The named pieces of a model's file, and which of them are drawn or collide.

use crate::{Model, Part};

/// A named piece of a model's file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelNode {
    /// It need not be unique.
    pub name: String,
    /// What it hangs from, by its place among the [`nodes`](Model::nodes).
    pub parent: Option<usize>,
    /// Where it stands in the file.
    pub origin: [f32; 3],
}

/// What a suffix of Godot's says about a node's triangles.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Collides,
    OnlyCollides,
    Unused,
}

const SUFFIXES: [(&str, Mark); 7] = [
    ("col", Mark::Collides),
    ("convcol", Mark::Collides),
    ("colonly", Mark::OnlyCollides),
    ("convcolonly", Mark::OnlyCollides),
    ("noimp", Mark::Unused),
    ("navmesh", Mark::Unused),
    ("occonly", Mark::Unused),
];

/// A name without its suffix, and what that says. Blender numbers its copies after the suffix: `wall-col.001`.
fn split(name: &str) -> (&str, Option<Mark>) {
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit() || "._ ".contains(c));
    let marked = unnumbered.rsplit_once(['-', '_', '$']).and_then(|(bare, suffix)| {
        Some((bare, Some(SUFFIXES.iter().find(|(known, _)| suffix.eq_ignore_ascii_case(known))?.1)))
    });
    marked.unwrap_or((name, None))
}

impl ModelNode {
    /// One with this name and parent, at the file's origin.
    pub fn new(name: impl Into<String>, parent: Option<usize>) -> Self {
        Self { name: name.into(), parent, origin: [0.0; 3] }
    }

    /// Its name without a suffix of Godot's, such as `-colonly`.
    pub fn bare_name(&self) -> &str {
        split(&self.name).0
    }

    /// Whether its suffix, if it has one, lets it be drawn.
    pub fn is_drawn(&self) -> bool {
        matches!(split(&self.name).1, None | Some(Mark::Collides))
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.bare_name() == name
    }
}

impl Model {
    /// A node, and then all that it hangs from.
    pub fn lineage(&self, node: Option<usize>) -> impl Iterator<Item = (usize, &ModelNode)> {
        let places = std::iter::successors(node, |&node| self.nodes.get(node)?.parent);
        places.take(self.nodes.len()).filter_map(|place| Some((place, self.nodes.get(place)?)))
    }

    /// The node that a tileset means by `name`: the one nearest to the root, and one that is drawn if there is.
    pub fn find_node(&self, name: &str) -> Option<&ModelNode> {
        let named = self.nodes.iter().enumerate().filter(|(_, node)| node.answers_to(name));
        named
            .min_by_key(|(place, node)| (self.lineage(Some(*place)).count(), !node.is_drawn()))
            .map(|own| own.1)
    }

    /// The parts that are drawn: those under the node `only`, or all, less those under the nodes to `hide`.
    pub fn drawn_parts(&self, only: Option<&str>, hide: &[String]) -> Vec<&Part> {
        let is_drawn = |(_, mark): &(_, _)| *mark != Some(Mark::OnlyCollides);
        self.marked_parts(only, hide).filter(is_drawn).map(|(part, _)| part).collect()
    }

    /// Those of the same nodes whose suffix says that they collide. Most files mark none.
    pub fn colliding_parts(&self, only: Option<&str>, hide: &[String]) -> Vec<&Part> {
        self.marked_parts(only, hide).filter_map(|(part, mark)| mark.map(|_| part)).collect()
    }

    fn marked_parts(
        &self,
        only: Option<&str>,
        hide: &[String],
    ) -> impl Iterator<Item = (&Part, Option<Mark>)> {
        // A collider often stands beside its model, under the same name and a suffix.
        let chosen = only.map(|name| (name, self.find_node(name).and_then(|node| node.parent)));
        self.parts.iter().filter_map(move |part| {
            let nodes = || self.lineage(part.node).map(|(_, node)| node);
            let is_chosen = chosen.is_none_or(|(name, parent)| {
                nodes().any(|node| node.parent == parent && node.answers_to(name))
            });
            let is_left_out =
                nodes().any(|node| hide.contains(&node.name) || split(&node.name).1 == Some(Mark::Unused));
            (is_chosen && !is_left_out).then(|| (part, nodes().next().and_then(|node| split(&node.name).1)))
        })
    }
}
