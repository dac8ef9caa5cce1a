//! The pieces in a kit's files. A file may be one piece, or hold many as its root nodes.

use super::names::{self, Name};
use super::shape::{Shape, share};
use glam::Vec3Swizzles;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft::Model;
use tilecraft::stream::asset::AssetPath;

/// A door is looked for among the nodes of a model that has no more than these.
const MAX_WALL_NODES: usize = 32;

/// A file with more root nodes is a scene, and not a kit.
const MAX_ROOTS: usize = 2048;

/// A file, and one of its nodes if it holds many pieces.
pub(super) type Source = (AssetPath, Option<String>);

pub(super) struct Piece<'a> {
    pub(super) source: Source,
    pub(super) kind: String,
    pub(super) name: Name,
    pub(super) shape: Shape<'a>,
    /// Whether its file marks nodes that collide.
    pub(super) has_collider: bool,
    /// The nodes that are left out.
    pub(super) hide: Vec<String>,
    /// It without each thing that may be the leaf of a door.
    pub(super) opened: Vec<Piece<'a>>,
}

impl<'a> Piece<'a> {
    pub(super) fn new(source: &Source, model: &'a Model, kind: &str, hide: Vec<String>) -> Self {
        let node = source.1.as_deref();
        let origin = node.and_then(|node| model.find_node(node)).map_or([0.0; 3], |node| node.origin);
        Self {
            source: source.clone(),
            kind: kind.to_owned(),
            name: Name::new(title(source)),
            shape: Shape::new(&model.drawn_parts(node, &hide), origin),
            has_collider: !model.colliding_parts(node, &hide).is_empty(),
            hide,
            opened: Vec::new(),
        }
    }

    /// Of pieces that suit a role alike, the one with the least of this is the plainest.
    pub(super) fn fuss(&self) -> (usize, usize) {
        (self.name.len(), self.shape.triangle_count)
    }

    fn with_opened(self, model: &'a Model) -> Self {
        let size = self.shape.size();
        let parts = model.drawn_parts(self.source.1.as_deref(), &[]);
        let nodes = parts.iter().flat_map(|part| model.lineage(part.node)).map(|(_, node)| node.name.clone());
        let nodes = BTreeSet::from_iter(nodes.filter(|name| !name.is_empty()));
        if size.x.min(size.z) > self.shape.width() * 0.7 || nodes.len() > MAX_WALL_NODES {
            return self;
        }
        let has_frame = |hide: &[String]| !model.drawn_parts(self.source.1.as_deref(), hide).is_empty();
        let alone = Vec::from_iter(nodes.into_iter().map(|node| vec![node]).filter(|hide| has_frame(hide)));
        // A double door has two leaves.
        let named = alone.iter().flatten().filter(|node| Name::new(node).has("door doors gate leaf"));
        let named = Some(Vec::from_iter(named.cloned())).filter(|named| named.len() > 1 && has_frame(named));
        let opened =
            alone.into_iter().chain(named).map(|hide| Self::new(&self.source, model, &self.kind, hide));
        Self { opened: opened.collect(), ..self }
    }
}

fn title((path, node): &Source) -> &str {
    node.as_deref().unwrap_or_else(|| names::stem(path.as_str()))
}

/// The pieces of some sources. `known` has the names that some of them must have, and `taken` those that are in use.
pub(super) fn read<'a>(
    sources: &[(Source, &'a Model)],
    known: &BTreeMap<Source, String>,
    taken: &mut BTreeSet<String>,
) -> Vec<Piece<'a>> {
    let piece = |(source, model): &(Source, &'a Model)| {
        let kind = known.get(source).cloned().unwrap_or_else(|| names::unique(title(source), taken));
        Piece::new(source, model, &kind, Vec::new()).with_opened(model)
    };
    sources.iter().map(piece).collect()
}

/// What may be a piece of a file that holds many.
struct Root<'a> {
    name: &'a str,
    origin: [f32; 3],
    shape: Shape<'a>,
}

/// The drawn nodes at the top of a file, and whether they lie inside a node that only groups them.
fn roots(model: &Model) -> (Vec<Root<'_>>, bool) {
    let parts = model.drawn_parts(None, &[]);
    let chains = parts.iter().map(|part| Vec::from_iter(model.lineage(part.node).map(|(place, _)| place)));
    let chains = Vec::from_iter(chains);
    for depth in 0.. {
        let mut groups = BTreeMap::<usize, Vec<_>>::new();
        for (&part, chain) in parts.iter().zip(&chains) {
            let Some(&node) = chain.iter().rev().nth(depth) else { return (Vec::new(), false) };
            groups.entry(node).or_default().push(part);
        }
        if groups.len() != 1 {
            let root = |(node, parts): (usize, Vec<_>)| {
                let node = &model.nodes[node];
                Root { name: node.bare_name(), origin: node.origin, shape: Shape::new(&parts, [0.0; 3]) }
            };
            return (groups.into_iter().map(root).collect(), depth > 0);
        }
    }
    unreachable!("every chain of nodes ends")
}

/// Whether they stand side by side, as pieces do that are laid out to be seen. The parts of one model touch.
fn is_spread(roots: &[Root<'_>]) -> bool {
    let stands_clear = |(place, own): (usize, &Root<'_>)| {
        roots.iter().enumerate().filter(|(other, _)| *other != place).all(|(_, other)| {
            let ([a, b], [c, d]) = (own.shape.bounds, other.shape.bounds);
            let gap = (a.max(c) - b.min(d)).xz().max_element() / own.shape.width().max(other.shape.width());
            gap > if own.origin == other.origin { 0.01 } else { -0.01 }
        })
    };
    // A sample is enough, and keeps a file of thousands of nodes quick.
    let sample = roots.iter().enumerate().step_by(roots.len() / 64 + 1);
    roots.len() > 1 && share(sample.map(stands_clear)) >= 0.7
}

/// Every piece in the files, in order, with a note on each file that holds several.
pub(super) fn sources<'a>(
    models: &'a [(AssetPath, Model)],
    notes: &mut Vec<String>,
) -> Vec<(Source, &'a Model)> {
    let mut files = Vec::from_iter(models.iter().map(|(path, model)| (path, model, roots(model))));
    files.sort_by_key(|(path, ..)| *path);
    let width =
        |model: &Model| model.bounds().map_or(0.0, |[low, high]| (high[0] - low[0]).max(high[2] - low[2]));
    let singles = files.iter().filter(|(.., (roots, _))| !is_spread(roots));
    let widest = singles.map(|(_, model, _)| width(model)).fold(0.0, f32::max);
    let mut sources = Vec::new();
    for (path, model, (roots, is_grouped)) in files {
        // A clump of flowers is spread too, but over no more than other models cover. And one model is no kit, so
        // a lone file's roots are pieces even if they are piled on the origin.
        let is_pile = models.len() == 1 && roots.len() > 2 && !is_grouped && !crate::obj::is_obj(path);
        let is_library = is_pile || is_spread(&roots) && width(model) > widest * 1.5;
        let names = BTreeSet::from_iter(roots.iter().map(|root| root.name).filter(|name| !name.is_empty()));
        if is_library && roots.len() > MAX_ROOTS {
            notes.push(format!("{path}: it has more than {MAX_ROOTS} root nodes, and stays one piece"));
            sources.push(((path.clone(), None), model));
        } else if is_library && names.len() == roots.len() {
            notes.push(format!("{path}: each of its {} root nodes is a piece", roots.len()));
            sources.extend(names.into_iter().map(|name| ((path.clone(), Some(name.to_owned())), model)));
        } else {
            if is_library {
                notes.push(format!(
                    "{path}: it seems to hold several pieces; give each of its root nodes a name of its own"
                ));
            }
            sources.push(((path.clone(), None), model));
        }
    }
    sources
}
