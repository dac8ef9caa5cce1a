//! Questions about prefabs and their placements.

use crate::prefab::{ObjectKey, Rooms};
use crate::scene::Item;
use crate::{Content, Doorway, Evaluator, Prefab, Rect, schema};
use tilecraft_grid::CellPos;
use tilecraft_morsels::{NAME, ObjectId, ObjectRef, Snapshot};

impl Evaluator {
    /// The stored objects, and with them a copy of each object of a prefab for each of its placements. A
    /// copy has no owner, is moved and turned to its place, and keeps its id for as long as it is shown.
    pub fn objects(&self) -> &Snapshot {
        &self.scene.snapshot
    }

    /// Every prefab, by name. This works out those that are not placed.
    pub fn prefabs(&self) -> Vec<Prefab> {
        let (stored, mut flats) = (&self.scene.placements.stored, self.scene.placements.flats.clone());
        let describe = |prefab: ObjectRef<'_>| {
            let flat = flats.get(stored, &self.scene.rules, prefab.id());
            let users = stored
                .referrers(prefab.id())
                .filter_map(|link| schema::typed(stored, link.from, schema::PLACEMENT));
            Prefab {
                id: prefab.id(),
                name: prefab.get(NAME).to_owned(),
                size: flat.as_ref().map_or([0; 3], |flat| flat.area.size().map(|cells| cells as u32)),
                placements: users.count(),
                fault: flat.err().map(|flaw| flaw.to_string()),
            }
        };
        let mut prefabs: Vec<_> = stored.of_type(schema::PREFAB).map(describe).collect();
        prefabs.sort_by(|a, b| a.name.cmp(&b.name));
        prefabs
    }

    /// The ways out of the placement `name`, in an order that does not depend on its pose: each wall tile on
    /// its outside that has the tag `doorway`, or is named `door`, `doorway` or a dotted name under those.
    pub fn doorways(&self, name: &str) -> Vec<Doorway> {
        let rooms = Rooms {
            snapshot: &self.scene.placements.stored,
            rules: &self.scene.rules,
            flats: self.scene.placements.flats.clone().into(),
            placements: Box::new(|columns| self.scene.placements_in(columns)),
        };
        self.brush(name).map_or(Vec::new(), |placement| rooms.doorways(placement.id))
    }

    /// What the last placement to have anything in this cell of a map has there. It is how to read the
    /// maps that are not slots, which no overlay has.
    pub fn placed_content(&self, map: &str, cell: CellPos) -> Option<Content> {
        let areas = self.scene.find(Rect::single(cell.into())).filter(|found| found.item == Item::Area);
        let brushes = areas.filter_map(|found| found.brush).filter(|brush| brush.allows(cell.into()));
        let contents = brushes.filter_map(|brush| Some((brush, brush.stamp.as_ref()?.content(map, cell)?)));
        contents.max_by(|a, b| a.0.order(b.0)).map(|(_, content)| content)
    }

    /// What is stored and shows nowhere, each with its description: a node, edge or stroke with no brush, a
    /// node with no edge, and a placement that overrides an object which its prefab no longer has.
    pub fn orphans(&self) -> Vec<(ObjectId, String)> {
        let (stored, mut orphans) = (&self.scene.placements.stored, Vec::new());
        for part in
            [schema::NODE, schema::EDGE, schema::STROKE].into_iter().flat_map(|name| stored.of_type(name))
        {
            let (id, is_node) = (part.id(), *part.type_name() == schema::NODE);
            match stored.owner(id).and_then(|link| stored.object(link.from)) {
                None => orphans.push((id, format!("{} {id} belongs to no brush", part.type_name()))),
                Some(brush) if is_node && stored.referrers(id).next().is_none() => {
                    orphans.push((
                        id,
                        format!("the node at {} of `{}` has no edge", part.get(schema::AT), brush.get(NAME)),
                    ));
                }
                Some(_) => {}
            }
        }
        for stamp in self.brushes().into_iter().filter_map(|brush| brush.stamp.as_ref()) {
            let mut keys = stamp.placement.properties().filter_map(|(key, _)| ObjectKey::parse(key));
            if let Some(key) = keys.find(|key| !stamp.flat.things.0.contains_key(&key.object())) {
                let (name, object) = (stamp.name(), key.object());
                orphans.push((
                    stamp.id,
                    format!("placement `{name}` overrides object {object}, which its prefab no longer has"),
                ));
            }
        }
        orphans
    }
}
