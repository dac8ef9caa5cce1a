//! One placement of a prefab: its pose, and what it overrides.

use super::things::{pose_of, text};
use super::{Cells, Content, Flat, Things, read_cells};
use crate::hash::mix;
use crate::schema::{self, Cause};
use crate::space::MICRO_PREFIX;
use crate::{Point, Pose, Rect, Rules, Shape};
use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{CellBox, CellPos, Loose, LooseCell, Slot, Tile};
use tilecraft_morsels::{Buffer, NAME, Object, ObjectId, ObjectRef};

/// The id that an object of a prefab has in one placement.
pub(crate) fn instance_id(placement: ObjectId, object: ObjectId) -> ObjectId {
    ObjectId::from_bits(mix(mix(placement.to_bits()).wrapping_add(object.to_bits())))
}

/// The name of a placement's property that overrides an object of its prefab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectKey<'a> {
    Set(ObjectId, &'a str),
    Unset(ObjectId, &'a str),
    Hide(ObjectId),
}

impl<'a> ObjectKey<'a> {
    pub(crate) fn parse(key: &'a str) -> Option<Self> {
        let mut words = key.splitn(3, ' ');
        match (words.next()?, words.next()?.parse().ok()?, words.next()) {
            ("set", id, Some(property)) => Some(Self::Set(id, property)),
            ("unset", id, Some(property)) => Some(Self::Unset(id, property)),
            ("hide", id, None) => Some(Self::Hide(id)),
            _ => None,
        }
    }

    pub(crate) fn object(self) -> ObjectId {
        let (Self::Set(id, _) | Self::Unset(id, _) | Self::Hide(id)) = self;
        id
    }
}

impl fmt::Display for ObjectKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(id, property) => write!(f, "set {id} {property}"),
            Self::Unset(id, property) => write!(f, "unset {id} {property}"),
            Self::Hide(id) => write!(f, "hide {id}"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Stamp {
    pub(crate) id: ObjectId,
    pub(crate) placement: Object,
    pub(crate) flat: Arc<Flat>,
    pub(crate) pose: Pose,
    /// As the prefab has its cells, so that they move with the placement.
    pub(crate) overrides: Cells,
    /// The prefab's box, where it is placed.
    pub(crate) area: CellBox,
    /// Around all that it may write.
    pub(crate) reach: CellBox,
}

impl Stamp {
    pub(crate) fn new(placement: ObjectRef<'_>, flat: Arc<Flat>) -> Result<Self, Cause> {
        let name = placement.get(NAME);
        let pose =
            pose_of(placement.data()).ok_or_else(|| format!("placement `{name}` has no upright pose"))?;
        let overrides = read_cells(placement.data())?;
        let reach =
            overrides.iter().fold(flat.reach, |reach, (_, cell, _)| reach.union(CellBox::single(cell)));
        let in_range =
            |area: &CellBox| [area.min(), area.max()].iter().all(|corner| Point::from(*corner).is_in_range());
        let posed = pose.area(flat.area).zip(pose.area(reach).filter(in_range));
        let (area, reach) = posed.ok_or_else(|| format!("placement `{name}` is out of range"))?;
        // A wall may pass to the next cell.
        let reach = reach.grown([1, 0, 1]);
        Ok(Self {
            id: placement.id(),
            placement: placement.data().clone(),
            flat,
            pose,
            overrides,
            area,
            reach,
        })
    }

    /// A prefab as it is, at the origin.
    pub(crate) fn unmoved(flat: Arc<Flat>) -> Self {
        let (id, placement) = (ObjectId::from_bits(0), Object::new(schema::PLACEMENT));
        let (area, reach) = (flat.area, flat.reach.grown([1, 0, 1]));
        Self { id, placement, flat, pose: Pose::default(), overrides: Cells::default(), area, reach }
    }

    pub(crate) fn name(&self) -> &str {
        text(&self.placement, NAME).unwrap_or_default()
    }

    /// Writes its cells where it is placed, inside a mask's shape or with `true` outside it.
    pub(crate) fn write(&self, cells: &mut Cells, mask: Option<&(Shape, bool)>) {
        let allows = |cell: CellPos| {
            mask.is_none_or(|(shape, is_inverted)| shape.contains(cell.into()) != *is_inverted)
        };
        for own in [&self.flat.cells, &self.overrides] {
            cells.overlay_where(own, self.pose, allows).expect("its reach is in range");
        }
    }

    /// The states of its blocks in some columns of the world, and a few around them.
    pub(crate) fn block_states(&self, columns: Rect) -> impl Iterator<Item = (CellPos, Slot, &Buffer)> {
        let local = self.local_columns(columns);
        let maps = [&self.flat.cells, &self.overrides].into_iter().flat_map(|cells| {
            cells
                .maps()
                .filter_map(move |map| Some((cells, map, Slot::from_name(map.strip_prefix(MICRO_PREFIX)?)?)))
        });
        maps.flat_map(move |(cells, map, slot)| {
            let (slot, pose, _) = self.pose.slot(slot);
            cells.within(map, local).filter_map(move |(cell, content)| match content {
                Content::Data(state) => Some((pose.cell(cell)?, slot, state)),
                _ => None,
            })
        })
    }

    /// What it has at a cell of the prefab.
    pub(crate) fn local(&self, map: &str, cell: CellPos) -> Option<&Content> {
        self.overrides.get(map, cell).or_else(|| self.flat.cells.get(map, cell))
    }

    /// What it has at a cell of the world.
    pub(crate) fn content(&self, map: &str, cell: CellPos) -> Option<Content> {
        let (local, back, turn) = self.pose.inverse().map(map);
        Some(self.local(&local, back.cell(cell)?)?.turned(map, turn.inverse()))
    }

    /// The prefab's columns that come to lie in or next to some of the world's.
    fn local_columns(&self, columns: Rect) -> Rect {
        let (near, y) = (columns.intersection(self.reach.into()).grown(1), self.area.min().y);
        if near.is_empty() {
            return near;
        }
        let near = CellBox::new(near.min().at(y), near.max().at(y));
        self.pose.inverse().area(near).map_or(Rect::EVERYWHERE, Rect::from)
    }

    /// Whether it has a cell of a slot, or a loose instance, in or next to some columns of the world.
    pub(crate) fn touches(&self, columns: Rect) -> bool {
        let local = self.local_columns(columns);
        let maps = || Slot::ALL.map(Slot::name).into_iter().chain([LooseCell::MAP]);
        let has = |cells: &Cells| maps().any(|map| cells.within(map, local).next().is_some());
        has(&self.flat.cells) || has(&self.overrides)
    }

    /// Whether any of its tiles may take more than one cell.
    pub(crate) fn has_footprints(&self, rules: &Rules) -> bool {
        self.flat.has_footprints || self.overrides.has_footprints(rules)
    }

    /// Visits its tiles in some columns of the world, and a few around them, with the rule that each is by.
    pub(crate) fn tiles(
        &self,
        columns: Rect,
        rules: &Rules,
        mut visit: impl FnMut(CellPos, Slot, Option<Tile>, &'static str),
    ) {
        let local = self.local_columns(columns);
        for (cells, rule) in [(&self.flat.cells, "prefab"), (&self.overrides, "override")] {
            for own in Slot::ALL {
                let (slot, pose, turn) = self.pose.slot(own);
                for (cell, content) in cells.within(own.name(), local) {
                    let tile = match content {
                        Content::Tile { kind, orientation, appearance } => match rules.kinds().find(kind) {
                            Some(kind) => Some(
                                Tile::new(kind)
                                    .with_orientation(orientation.then(turn))
                                    .with_appearance(*appearance),
                            ),
                            None => rules.fallback(),
                        },
                        _ => None,
                    };
                    pose.cell(cell).into_iter().for_each(|cell| visit(cell, slot, tile, rule));
                }
            }
        }
    }

    /// Visits its loose instances in some columns of the world, and a few around them.
    pub(crate) fn loose(&self, columns: Rect, rules: &Rules, mut visit: impl FnMut(CellPos, Loose)) {
        let (local, map) = (self.local_columns(columns), LooseCell::MAP);
        let own =
            self.flat.cells.within(map, local).filter(|(cell, _)| self.overrides.get(map, *cell).is_none());
        for (cell, content) in own.chain(self.overrides.within(map, local)) {
            let Some((cell, own)) = self.pose.cell(cell).zip(content.loose()) else { continue };
            own.instances(rules.kinds()).for_each(|loose| visit(cell, loose.turned(self.pose.turn())));
        }
    }

    /// Its prefab's objects with its overrides, not yet moved.
    pub(crate) fn local_things(&self, mut things: Things) -> Things {
        let mut hidden = Things::default();
        for (key, value) in self.placement.properties().filter(|(_, value)| !value.kind().owns()) {
            match ObjectKey::parse(key).and_then(|key| Some((key, things.0.get_mut(&key.object())?))) {
                Some((ObjectKey::Set(_, property), object)) => {
                    object.set_value(property, Some(value.clone()))
                }
                Some((ObjectKey::Unset(_, property), object)) => object.set_value(property, None),
                Some((ObjectKey::Hide(id), _)) => hidden.0.extend(things.remove(id).0),
                None => {}
            }
        }
        things.relink(|id| (!hidden.0.contains_key(&id)).then_some(id));
        things
    }

    /// Objects of its prefab as they are in this placement. Brushes get its name before their own.
    pub(crate) fn instantiate(&self, things: Things, rules: &Rules) -> Result<Things, Cause> {
        let posed = self.local_things(things).posed(self.pose, rules);
        let mut posed =
            posed.ok_or_else(|| format!("a brush of placement `{}` is out of range", self.name()))?;
        for brush in
            posed.0.values_mut().filter(|object| schema::BRUSHES.contains(&object.type_name().as_str()))
        {
            let name = format!("{}/{}", self.name(), text(brush, NAME).unwrap_or_default());
            brush.set_value(NAME, Some(name.into()));
        }
        Ok(posed.renamed(&|id| instance_id(self.id, id)))
    }

    pub(crate) fn instances(&self, rules: &Rules) -> Result<Things, Cause> {
        self.instantiate(self.flat.things.clone(), rules)
    }
}
