//! Several nodes, layers and objects that are selected together, and move, turn and go as one.

use crate::document::Document;
use crate::ground::Ground;
use crate::objects;
use crate::selection::{self, Selection};
use crate::space::cell_at;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use tilecraft::brush::{Column, Edge, Form, Group, Point, Pose, Rect, is_prefab};
use tilecraft::morsels::{self, Change, NAME, ObjectId, Snapshot};
use tilecraft::placed::Transform;
use tilecraft::{CellBox, CellPos, Clipboard, Orientation, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thing {
    /// A path, an area, a layer of strokes or a placed prefab.
    Brush(ObjectId),
    Node {
        brush: ObjectId,
        node: ObjectId,
    },
    Object(ObjectId),
}

impl Thing {
    /// A stored layer or placed object.
    pub(crate) fn of(world: &World, id: ObjectId) -> Option<Self> {
        let object = world.objects().object(id).filter(|_| world.objects().owner(id).is_none())?;
        match selection::brush(world, id).filter(|brush| brush.id() == id) {
            Some(_) => Some(Self::Brush(id)),
            None => Transform::of(object.data()).map(|_| Self::Object(id)),
        }
    }

    pub(crate) fn id(self) -> ObjectId {
        let (Self::Brush(id) | Self::Node { node: id, .. } | Self::Object(id)) = self;
        id
    }

    pub(crate) fn brush(self) -> Option<ObjectId> {
        if let Self::Brush(brush) | Self::Node { brush, .. } = self { Some(brush) } else { None }
    }
}

/// No node in it belongs to a layer that is in it too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Several(BTreeSet<Thing>);

impl FromIterator<Thing> for Several {
    fn from_iter<I: IntoIterator<Item = Thing>>(things: I) -> Self {
        let all = BTreeSet::from_iter(things);
        let is_part =
            |own: &Thing| matches!(own, Thing::Node { brush, .. } if all.contains(&Thing::Brush(*brush)));
        Self(all.iter().copied().filter(|own| !is_part(own)).collect())
    }
}

fn node_at(objects: &Snapshot, node: ObjectId) -> Option<Point> {
    objects.object(node)?.get(morsels::Property::<String>::new("at")).parse().ok()
}

pub(crate) fn nodes_of(objects: &Snapshot, brush: ObjectId) -> impl Iterator<Item = ObjectId> {
    objects.links(brush).filter(|link| link.owns && *link.property == "nodes").map(|link| link.to)
}

/// Some objects with all that they own, and whatever they refer to that has no place, such as their prefabs.
pub(crate) fn subset(objects: &Snapshot, roots: impl IntoIterator<Item = ObjectId>) -> Result<Snapshot> {
    let mut waiting = objects.subtree(roots);
    let mut taken = BTreeSet::from_iter(waiting.iter().copied());
    while let Some(id) = waiting.pop() {
        for root in objects.links(id).filter_map(|link| objects.object(objects.root_of(link.to))) {
            let has_place = root.type_name().starts_with("brush.") || Transform::of(root.data()).is_some();
            if !taken.contains(&root.id()) && (is_prefab(root.data()) || !has_place) {
                waiting.extend(objects.subtree([root.id()]).into_iter().filter(|id| taken.insert(*id)));
            }
        }
    }
    let taken = taken.into_iter().filter_map(|id| Some((id, objects.object(id)?.data().clone())));
    Ok(objects.types().cloned().fold(Snapshot::new(), Snapshot::with_type).with_objects(taken)?)
}

impl Several {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Thing> + Clone {
        self.0.iter().copied()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has this thing, or the layer that it is a node of.
    pub(crate) fn holds(&self, thing: Thing) -> bool {
        self.0.contains(&thing) || thing.brush().is_some_and(|brush| self.0.contains(&Thing::Brush(brush)))
    }

    /// Without a thing if it holds it, and else with it.
    pub(crate) fn toggled(&self, world: &World, thing: Thing) -> Self {
        let mut all = self.0.clone();
        match thing {
            _ if !self.holds(thing) => _ = all.insert(thing),
            Thing::Node { brush, .. } if all.remove(&Thing::Brush(brush)) => {
                all.extend(nodes_of(world.objects(), brush).map(|node| Thing::Node { brush, node }));
                all.remove(&thing);
            }
            _ => _ = all.remove(&thing),
        }
        all.into_iter().collect()
    }

    /// The layers and objects, with the pins that are on those layers alone.
    fn roots(&self, objects: &Snapshot) -> Vec<ObjectId> {
        let whole = self.iter().filter(|own| !matches!(own, Thing::Node { .. })).map(Thing::id);
        let is_own_pin = |id: &ObjectId| {
            crate::pins::is_pin(objects, *id)
                && objects.links(*id).all(|link| self.holds(Thing::Brush(link.to)))
        };
        let pins =
            whole.clone().flat_map(|id| objects.referrers(id)).map(|link| link.from).filter(is_own_pin);
        whole.chain(pins).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The box around all of it. What lies on the ground is at the ground's height, or with none at `level`.
    pub(crate) fn extent(&self, world: &World, level: i32) -> Option<CellBox> {
        let (objects, ground) = (world.objects(), Ground::new(world, None));
        let height = |column| ground.height(column).map_or(level, |y| y.ceil() as i32);
        let cell = |at: Point| CellBox::single(at.column.at(at.height.unwrap_or_else(|| height(at.column))));
        let of_thing = |thing: Thing| match thing {
            Thing::Node { node, .. } => node_at(objects, node).map(cell),
            Thing::Object(id) => Selection::Object(id).extent(world, height),
            Thing::Brush(id) => {
                let parts = objects.links(id).filter(|link| link.owns).filter_map(|link| {
                    let stroke = || objects.object(link.to)?.get(NAME).parse::<CellPos>().ok();
                    node_at(objects, link.to).map(cell).or_else(|| stroke().map(CellBox::single))
                });
                parts.reduce(CellBox::union).or_else(|| Selection::Brush(id).extent(world, height))
            }
        };
        self.iter().filter_map(of_thing).reduce(CellBox::union)
    }

    /// Whether nothing in it has a height of its own that objects might stand at.
    fn lies_on_ground(&self, world: &World) -> bool {
        let mut brushes = self.iter().filter_map(|own| selection::brush(world, own.brush()?));
        brushes.all(|brush| matches!(brush.form(), Form::Network | Form::Area) && brush.height().is_none())
    }

    /// Moves it by whole cells. Objects that stand on the ground stay on it, unless it goes up or down.
    pub(crate) fn shift(&self, document: &mut Document, by: [i32; 3]) -> Result<()> {
        let (world, mut heights) = (document.world(), morsels::Transaction::new());
        let (ground, follows) = (Ground::new(world, None), by[1] == 0 && self.lies_on_ground(world));
        for id in self.iter().filter(|own| follows && matches!(own, Thing::Object(_))).map(Thing::id) {
            let Some(at) = objects::transform(world, id).map(|own| own.position) else { continue };
            let column = Column::from(cell_at(at.into()));
            if let Some((from, to)) = ground.height(column).zip(ground.height(column.offset(by[0], by[2])))
                && (from.floor()..=from.ceil()).contains(&at[1])
                && to.ceil() != from.ceil()
            {
                let y = at[1] + to.ceil() - from.ceil();
                heights.push(Change::replacing(id, "y".into(), Some(at[1].into()), Some(y.into())));
            }
        }
        document.in_one_step(|document| {
            document.apply("Move", &heights.into())?;
            self.pose(document, "Move", Pose::of(CellBox::single(CellPos::ZERO), by, Orientation::IDENTITY))
        })
    }

    /// Turns or flips it about its middle.
    pub(crate) fn turn(&self, document: &mut Document, label: &str, turn: Orientation) -> Result<()> {
        let area = self.extent(document.world(), 0).context("nothing that is selected has a place")?;
        self.pose(document, label, Pose::of(area, selection::turned_in_place(area, turn), turn))
    }

    fn pose(&self, document: &mut Document, label: &str, pose: Pose) -> Result<()> {
        let objects = document.world().objects().clone();
        let group = Group::in_area(&subset(&objects, self.roots(&objects))?, CellBox::EVERYWHERE);
        let mut nodes = Vec::new();
        for node in self.iter().filter(|own| matches!(own, Thing::Node { .. })).map(Thing::id) {
            let at = node_at(&objects, node).context("a selected node is gone")?;
            let to =
                pose.cell(at.column.at(at.height.unwrap_or(0))).context("that is beyond the world's end")?;
            nodes.push((node, Point { column: to.into(), height: at.height.map(|_| to.y) }));
        }
        document.edit_brushes(label, |edit| {
            edit.shift(&group, pose)?;
            nodes.into_iter().try_for_each(|(node, to)| edit.move_node(node, to))
        })
    }

    /// What a copy takes of it: all but the nodes that have no neighbour in it.
    pub(crate) fn copied(&self, world: &World) -> Self {
        let is_taken = |thing: &Thing| match *thing {
            Thing::Node { brush, node } => crate::gauges::edges_of(world, node)
                .any(|edge| edge.ends().iter().all(|end| self.holds(Thing::Node { brush, node: end.id }))),
            _ => true,
        };
        self.iter().filter(is_taken).collect()
    }

    /// A copy with no cells. Of a path it takes the edges that have both ends selected.
    pub(crate) fn copy(&self, document: &mut Document) -> Result<Clipboard> {
        let world = document.world();

        let is_node = |own: &Thing| matches!(own, Thing::Node { .. });
        let networks = BTreeSet::from_iter(self.iter().filter(is_node).filter_map(Thing::brush));
        let parts = networks.iter().flat_map(|brush| world.objects().links(*brush));
        let (kept, cut): (Vec<&Edge>, Vec<&Edge>) =
            parts.filter_map(|link| world.brushes().edge(link.to)).partition(|edge| {
                edge.ends().iter().all(|end| self.holds(Thing::Node { brush: edge.brush(), node: end.id }))
            });
        let taken = self.copied(world);
        let area = taken
            .extent(world, 0)
            .context("a node alone cannot be copied; select both ends of an edge, or its layer")?;
        let mut roots = self.roots(world.objects());
        // A pinned tile may stand higher or lower than anything else that is taken.
        let pins = roots.iter().filter_map(|id| crate::pins::cell(world.objects(), *id));
        let near = pins.filter(|cell| Rect::from(area).grown(4).contains(Column::from(*cell)));
        let area = near.map(CellBox::single).fold(area, CellBox::union);
        roots.extend(BTreeSet::from_iter(kept.iter().map(|edge| edge.brush())));

        let cut = Vec::from_iter(cut.iter().map(|edge| edge.id()));
        let mut edit = document.world_mut().brush_edit();
        cut.into_iter().try_for_each(|edge| edit.delete_edge(edge))?;
        roots.retain(|id| edit.draft().contains(*id));
        let group = Group::in_area(&subset(edit.draft(), roots)?, area);
        drop(edit);
        if taken.len() < self.len() {
            document.remark("A node with no selected neighbour is not in the copy.");
        }
        Ok(document.world().copy_group(group)?)
    }

    pub(crate) fn delete(&self, document: &mut Document, label: &str) -> Result<()> {
        document.in_one_step(|document| {
            document.edit(label, |world| {
                let mut edit = world.object_edit();
                for own in self.iter().filter(|own| matches!(own, Thing::Object(_))) {
                    edit.delete_and_unlink(own.id())?;
                }
                Ok(edit.finish().into())
            })?;
            document.edit_brushes(label, |edit| {
                for (thing, brush) in self.iter().filter_map(|own| Some((own, own.brush()?))) {
                    // A node goes with its last edge.
                    if thing.id() != brush && edit.draft().contains(thing.id()) {
                        edit.delete_node(thing.id())?;
                    }
                    let is_bare = thing.id() == brush || edit.draft().links(brush).all(|link| !link.owns);
                    let name =
                        edit.draft().object(brush).filter(|_| is_bare).map(|own| own.get(NAME).to_owned());
                    name.into_iter().try_for_each(|name| edit.remove(&name))?;
                }
                Ok(())
            })
        })
    }
}

impl Selection {
    /// The things that it stands for. A tile of a placed prefab stands for all of that, and any other tile for nothing.
    pub(crate) fn things(self, document: &Document) -> Several {
        let world = document.world();
        let thing = match self {
            Self::Several => return document.several.clone(),
            Self::Node { brush, node } => Some(Thing::Node { brush, node }),
            Self::Object(id) => Thing::of(world, id),
            Self::Cell { brush: Some(id), .. } => {
                selection::brush(world, id).and_then(|brush| brush.placed()).map(|_| Thing::Brush(id))
            }
            _ => self.brush().map(Thing::Brush),
        };
        thing.into_iter().filter(|own| world.objects().contains(own.id())).collect()
    }
}

impl Document {
    /// The selection of just these things.
    pub(crate) fn select(&mut self, things: Several) -> Selection {
        let selection = match things.0.first().copied() {
            None => Selection::Nothing,
            Some(_) if things.len() > 1 => Selection::Several,
            Some(Thing::Brush(id)) => Selection::Brush(id),
            Some(Thing::Node { brush, node }) => Selection::Node { brush, node },
            Some(Thing::Object(id)) => Selection::Object(id),
        };
        self.several = things;
        selection
    }
}
