//! Brings the scene up to date with the store, and notes where it changed.

use super::index::{Entry, Index, Item};
use super::seeds::Seeds;
use super::{
    Aim, Brush, Edge, Form, Known, Lots, Mark, Mask, Node, Over, PLACEMENT_RANK, Placements, STROKE_RANK,
    Scene,
};
use crate::eval::{LoosePin, LooseSlot};
use crate::rules::{Painting, StyleRules};
use crate::schema::{self, Cause};
use crate::space::{Dome, Line};
use crate::{Course, Diagnostic, Dice, Fault, Rect, Region, Rules, Shape};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft_grid::Tile;
use tilecraft_morsels::{Change, NAME, ObjectId, ObjectRef, Snapshot, Value};

impl Scene {
    pub(crate) fn new(rules: Arc<Rules>, stored: &Snapshot) -> Self {
        let (mut placements, mut lots) = (Placements::new(&rules, stored), Lots::default());
        lots.update(&rules, &mut placements);
        let snapshot = &placements.shown();
        let mut scene = Self {
            placements,
            lots,
            range: rules.range(),
            stray: rules.stray(),
            rules,
            snapshot: snapshot.clone(),
            brushes: FxHashMap::default(),
            edges: FxHashMap::default(),
            marks: FxHashMap::default(),
            aims: FxHashMap::default(),
            problems: BTreeMap::new(),
            index: Index::default(),
            sounded: Default::default(),
        };
        let types = schema::BRUSHES.into_iter().chain([schema::EDGE, schema::STROKE, schema::PIN]);
        let objects = types.flat_map(|name| snapshot.of_type(name)).map(ObjectRef::id).collect();
        scene.reload(snapshot, objects, None, &mut Seeds::ignored());
        scene
    }

    pub(crate) fn update(
        &mut self,
        stored: &Snapshot,
        changes: &[Change],
        known: Option<Known<'_>>,
    ) -> Region {
        let mut seeds = Seeds::default();
        self.follow(stored, changes, known, &mut seeds);
        self.spread(seeds)
    }

    pub(crate) fn catch_up(&mut self, stored: &Snapshot, changes: &[Change]) {
        self.follow(stored, changes, None, &mut Seeds::ignored());
    }

    fn follow(&mut self, stored: &Snapshot, changes: &[Change], known: Option<Known<'_>>, seeds: &mut Seeds) {
        let (shown, changes, mut touched) =
            self.placements.update(&self.rules, &self.snapshot, stored, changes);
        let snapshot = &shown;
        for change in changes.iter() {
            touched.insert(change.object());
            match change {
                Change::Set { old, new, .. } => {
                    let owned = old.iter().chain(new).filter(|value| value.kind().owns());
                    touched.extend(owned.flat_map(Value::targets));
                }
                Change::Create { data, .. } | Change::Delete { data, .. } => {
                    let owned = data.properties().map(|(_, value)| value).filter(|value| value.kind().owns());
                    touched.extend(owned.flat_map(Value::targets));
                }
            }
        }
        // Edges follow their nodes, and brushes their masks. A pin keeps nothing of its brushes but their ids.
        let referrers = touched.iter().flat_map(|id| snapshot.referrers(*id)).map(|link| link.from);
        let referrers: Vec<_> = referrers.filter(|id| !self.aims.contains_key(id)).collect();
        touched.extend(referrers);
        self.reload(snapshot, touched, known, seeds);
        for prefab in self.lots.update(&self.rules, &mut self.placements) {
            self.seed_rows_of(prefab, seeds);
        }
    }

    /// Seeds every line that may have this prefab along it.
    fn seed_rows_of(&self, prefab: &str, seeds: &mut Seeds) {
        for found in self.find(Rect::EVERYWHERE) {
            if found
                .rules
                .is_some_and(|rules| rules.along().iter().any(|rule| rule.prefabs().any(|own| own == prefab)))
            {
                seeds.at(found.rank).written.add_closely(found.footprint().grown(found.reach()));
            }
        }
    }

    fn reload(
        &mut self,
        snapshot: &Snapshot,
        mut objects: BTreeSet<ObjectId>,
        known: Option<Known<'_>>,
        seeds: &mut Seeds,
    ) {
        let before = std::mem::replace(&mut self.snapshot, snapshot.clone());
        let mut brushes = Vec::new();
        for id in objects.clone() {
            self.problems.remove(&id);
            let new = snapshot
                .object(id)
                .filter(|object| schema::is_brush(*object))
                .and_then(|o| self.read_brush(o));
            let old = self.brushes.get(&id);
            if old.is_some() || new.is_some() {
                if !old.zip(new.as_ref()).is_some_and(|(old, new)| paints_alike(snapshot, old, new)) {
                    seeds.renewed.insert(id);
                    objects.extend(
                        [&before, snapshot].iter().flat_map(|s| s.links(id)).filter(|l| l.owns).map(|l| l.to),
                    );
                }
                brushes.push((id, new));
            }
        }
        self.mark_joined(&objects, snapshot, seeds);
        let rivers =
            if seeds.is_ignored { Vec::new() } else { self.mark_edges(objects.iter().copied(), seeds) };
        let levels = self.river_levels(rivers, known);
        // Parts leave under their brush as it was, and come back under the brush as it is.
        objects.iter().for_each(|id| self.unload_part(*id, seeds));
        let mut entries = Vec::new();
        for (id, new) in brushes {
            self.replace_brush(id, new, &mut entries, seeds);
        }
        for object in objects.iter().filter_map(|id| snapshot.object(*id)) {
            self.load_part(object, &mut entries, seeds);
        }
        self.index.insert(entries);
        self.sounded = Default::default();
        if !seeds.is_ignored {
            // The neighbours of an edge that has gone lie otherwise now.
            let stayed = Vec::from_iter(seeds.neighbours.drain(..).filter(|id| !objects.contains(id)));
            let rivers = self.mark_edges(objects.iter().copied(), seeds);
            self.mark_whole(stayed, seeds);
            self.mark_levels(&levels, rivers, known, seeds);
        }
    }

    fn replace_brush(
        &mut self,
        id: ObjectId,
        new: Option<Brush>,
        entries: &mut Vec<Entry>,
        seeds: &mut Seeds,
    ) {
        let old = self.brushes.remove(&id);
        old.iter().flat_map(area_entries).for_each(|entry| self.index.remove(&entry));
        entries.extend(new.iter().flat_map(area_entries));
        match (&old, &new) {
            (Some(old), Some(new)) if !seeds.renewed.contains(&id) => {
                let mut within = Rect::EVERYWHERE;
                if let (Some(before), Some(after)) = (&old.shape, &new.shape) {
                    seeds.add_reshaped(new, [before, after], within);
                    within = before
                        .bounds()
                        .union(after.bounds())
                        .grown(new.margin().max(new.dressing.as_ref().map_or(0, |own| own.margin)));
                }
                if let (Some(before), Some(after)) = (&old.mask, &new.mask) {
                    seeds.add_reshaped(new, [&before.shape, &after.shape], within);
                }
            }
            _ => {
                for brush in old.iter().chain(&new) {
                    seeds.add(Some(brush), brush.shape.as_ref().map_or(Rect::EMPTY, Shape::bounds));
                }
            }
        }
        self.brushes.extend(new.map(|brush| (id, brush)));
    }

    fn unload_part(&mut self, id: ObjectId, seeds: &mut Seeds) {
        if let Some(edge) = self.edges.remove(&id) {
            edge_entries(&edge).for_each(|entry| self.index.remove(&entry));
            seeds.add_edge(&self.rules, &self.brushes[&edge.brush], &edge, -1);
        }
        if let Some(mark) = self.marks.remove(&id) {
            self.aims.remove(&id);
            self.index.remove(&mark_entry(id, &mark));
            self.seed_mark(&mark, seeds);
        }
    }

    fn load_part(&mut self, object: ObjectRef<'_>, entries: &mut Vec<Entry>, seeds: &mut Seeds) {
        let id = object.id();
        let form = match object.type_name().as_str() {
            schema::EDGE => Some(Form::Network),
            schema::STROKE => Some(Form::Strokes),
            schema::PIN => None,
            _ => return,
        };
        self.problems.remove(&id);
        let owner = self.snapshot.owner(id).map(|link| link.from);
        let brush = owner.and_then(|owner| self.brushes.get(&owner)).filter(|brush| Some(brush.form) == form);
        // A part of something else, such as a prefab's template, paints nothing here.
        if brush.is_none() && (form.is_some() || owner.is_some()) {
            return;
        }
        let name = brush.map_or("", Brush::name).to_owned();
        let fault = match brush.filter(|brush| brush.form == Form::Network) {
            Some(brush) => {
                read_edge(&self.snapshot, &self.rules, object, brush.id, &brush.style).map(|edge| {
                    entries.extend(edge_entries(&edge));
                    seeds.add_edge(&self.rules, brush, &edge, 1);
                    self.edges.insert(id, edge);
                    let style = object.get(schema::STYLE);
                    (edge.style.is_none() && !["", &brush.style].contains(&style))
                        .then(|| Fault::EdgeStyle(style.to_owned()))
                })
            }
            None => read_mark(&self.rules, object, brush.map(Brush::id)).and_then(|(mark, fault)| {
                if mark.brush.is_none() {
                    self.aims.insert(id, read_aim(&self.rules, object)?);
                }
                entries.push(mark_entry(id, &mark));
                self.marks.insert(id, mark);
                Ok(fault)
            }),
        };
        let mark = self.marks.get(&id).copied();
        mark.iter().for_each(|mark| self.seed_mark(mark, seeds));
        if let Some(fault) = fault.unwrap_or_else(|cause| Some(Fault::Malformed { object: id, cause })) {
            self.problems.insert(id, Diagnostic { brush: name, at: mark.map(|mark| mark.cell), fault });
        }
    }

    fn seed_mark(&self, mark: &Mark, seeds: &mut Seeds) {
        let column = Rect::single(mark.cell.into());
        if mark.brush.is_none() && self.is_obstacle(mark) {
            seeds.add_base(column);
        }
        seeds.add(mark.brush.map(|id| &self.brushes[&id]), column);
    }

    /// Whether a pin has a footprint, which brushes must see in order to keep out of it.
    pub(crate) fn is_obstacle(&self, pin: &Mark) -> bool {
        pin.tile.is_some_and(|tile| self.rules.has_footprint(tile))
    }

    fn give_stamp(&self, placement: &mut Brush) -> Option<Fault> {
        let stamp = match self.placements.stamps.get(&placement.id)? {
            Ok(stamp) => stamp,
            Err(flaw) => return Some(Fault::Prefab(flaw.to_string())),
        };
        (placement.stamp, placement.shape) = (Some(stamp.clone()), Some(Shape::Rect(stamp.reach.into())));
        let mut kinds = stamp.flat.unknown_kind.iter().chain(stamp.overrides.kinds());
        kinds
            .find(|kind| self.rules.kinds().find(kind).is_none())
            .map(|kind| Fault::UnknownKind(kind.to_string()))
    }

    fn read_brush(&mut self, object: ObjectRef<'_>) -> Option<Brush> {
        if self.snapshot.owner(object.id()).is_some() {
            return None;
        }
        let mut brush = read_brush(&self.snapshot, &self.rules, object);
        let fault = match &mut brush {
            Ok(brush) if brush.form == Form::Placement => self.give_stamp(brush),
            Ok(brush)
                if brush.rules.is_none() && (brush.form == Form::Network || !brush.style.is_empty()) =>
            {
                Some(Fault::UnknownStyle(brush.style.clone()))
            }
            Ok(brush) => (self.rules.lacking_type(&brush.style))
                .map(|name| Fault::NoBrushType { style: brush.style.clone(), brush_type: name.to_owned() }),
            Err(cause) => Some(Fault::Malformed { object: object.id(), cause: cause.clone() }),
        };
        let diagnostic =
            fault.map(|fault| Diagnostic { brush: object.get(NAME).to_owned(), at: None, fault });
        self.problems.extend(diagnostic.map(|diagnostic| (object.id(), diagnostic)));
        brush.ok()
    }
}

/// Whether two states of a brush differ only near where their shapes or their masks' shapes differ.
fn paints_alike(snapshot: &Snapshot, a: &Brush, b: &Brush) -> bool {
    let settings = |brush: &Brush| {
        (
            brush.form,
            brush.rank,
            brush.enabled,
            brush.seed,
            brush.height,
            (brush.storeys, brush.rise),
            brush.mask().map(|(_, inverted)| inverted),
        )
    };
    // A room's bounds say where its doorways are.
    let room = |brush: &Brush| {
        brush.shape().filter(|_| matches!(brush.painting(), Some(Painting::Room(_)))).map(Shape::bounds)
    };
    // Namesakes are put in order by their shapes.
    let keeps_its_turn = || {
        let [old_mask, new_mask] = [a, b].map(|brush| brush.mask.as_ref().map(|mask| &mask.shape));
        snapshot.named(&b.name).nth(1).is_none() || a.shape == b.shape && old_mask == new_mask
    };
    let same_stamp = a.stamp.as_ref().map(Arc::as_ptr) == b.stamp.as_ref().map(Arc::as_ptr);
    same_stamp
        && (a.dome.is_none() || a.shape == b.shape)
        && settings(a) == settings(b)
        && a.name == b.name
        && a.style == b.style
        && (&a.probes, room(a)) == (&b.probes, room(b))
        && keeps_its_turn()
}

fn area_entries(brush: &Brush) -> impl Iterator<Item = Entry> {
    let area =
        brush.shape.iter().map(|shape| (Item::Area, shape.bounds())).filter(|(_, rect)| !rect.is_empty());
    let probes = brush.probes.iter().map(|probe| (Item::Probe, Rect::single(*probe)));
    area.chain(probes).map(|(item, rect)| Entry { brush: Some(brush.id), item, rect, style: None })
}

fn edge_entries(edge: &Edge) -> impl Iterator<Item = Entry> {
    edge.line.cover().map(|rect| Entry {
        brush: Some(edge.brush),
        item: Item::Edge(edge.id),
        rect,
        style: edge.style,
    })
}

fn mark_entry(id: ObjectId, mark: &Mark) -> Entry {
    Entry { brush: mark.brush, item: Item::Mark(id), rect: Rect::single(mark.cell.into()), style: None }
}

fn read_brush(snapshot: &Snapshot, rules: &Rules, object: ObjectRef<'_>) -> Result<Brush, Cause> {
    let form = match object.type_name().as_str() {
        schema::NETWORK => Form::Network,
        schema::AREA => Form::Area,
        schema::PLACEMENT => Form::Placement,
        _ => Form::Strokes,
    };
    let (style, usual_rank) = match form {
        Form::Placement => ("", PLACEMENT_RANK),
        Form::Strokes => ("", STROKE_RANK),
        _ => (object.get(schema::STYLE), STROKE_RANK),
    };
    let suits = |rules: &StyleRules| {
        if form == Form::Area { rules.suits_area() } else { rules.suits_network() }
    };
    let named =
        rules.id_of(style).map(|id| rules.by_id(id)).filter(|named| !style.is_empty() && suits(&named.rules));
    let (rules, dressing) =
        (named.map(|named| named.rules.clone()), named.and_then(|named| named.dressing.clone()));
    let mask = object.get(schema::MASK).map(|area| {
        let found = schema::typed(snapshot, area, schema::AREA)
            .ok_or_else(|| format!("its mask {area} is not an area"))?;
        let shape = schema::shape(found).map_err(|cause| format!("its mask {area}: {cause}"))?;
        Ok::<_, Cause>(Mask { area, shape, inverted: object.get(schema::MASK_INVERTED) })
    });
    let shape = (form == Form::Area).then(|| schema::shape(object)).transpose()?;
    let (seed, height) = (object.get(schema::SEED) as u64, schema::height(object)?);
    let is_probed = height.is_none() && rules.as_ref().is_some_and(|rules| rules.is_level());
    Ok(Brush {
        id: object.id(),
        name: object.get(NAME).to_owned(),
        form,
        style: style.to_owned(),
        rank: schema::rank(object)?.unwrap_or(rules.as_ref().map_or(usual_rank, |rules| rules.rank)),
        enabled: schema::stored(object, schema::ENABLED).unwrap_or(true),
        dice: Dice::new(seed, style),
        mask: mask.transpose()?,
        probes: shape.as_ref().filter(|_| is_probed).map_or(Vec::new(), Shape::probes),
        storeys: schema::storeys(object)?,
        rise: schema::rise(object)?,
        dome: shape
            .as_ref()
            .filter(|_| rules.as_ref().is_some_and(|own| matches!(own.painting, Painting::Hill { .. })))
            .map(Dome::over),
        stamp: None,
        rules,
        dressing,
        seed,
        shape,
        height,
    })
}

/// An edge of the network `brush`, which has the style `style`.
pub(crate) fn read_edge(
    snapshot: &Snapshot,
    rules: &Rules,
    object: ObjectRef<'_>,
    brush: ObjectId,
    style: &str,
) -> Result<Edge, Cause> {
    let stored = schema::edge(snapshot, object)?;
    let (usual, step) =
        rules.style(style).and_then(|own| own.course()).unwrap_or((Course::default(), u32::MAX));
    let ends = stored.ends.map(|(id, at)| Node { id, at });
    let course = stored.course.filter(|_| rules.style(style).is_none_or(|own| own.curve().is_none()));
    let line = Line::new(ends[0].at.column, ends[1].at.column, course.unwrap_or(usual), step);
    let own = Some(object.get(schema::STYLE)).filter(|own| !["", style].contains(own));
    let (is_reversed, style) =
        (object.get(schema::FROM) != Some(ends[0].id), own.and_then(|own| rules.edge_style(style, own)));
    Ok(Edge { id: object.id(), brush, ends, line, is_reversed, style })
}

fn read_mark(
    rules: &Rules,
    object: ObjectRef<'_>,
    brush: Option<ObjectId>,
) -> Result<(Mark, Option<Fault>), Cause> {
    let schema::StoredMark { cell, slot, tile } = schema::mark(object)?;
    let (tile, fault) = match tile.map(|tile| (rules.kinds().find(tile.0), tile)) {
        Some((Some(kind), (_, orientation, appearance))) => {
            (Some(Tile::new(kind).with_orientation(orientation).with_appearance(appearance)), None)
        }
        Some((None, (name, ..))) => (rules.fallback(), Some(Fault::UnknownKind(name.to_owned()))),
        None => (None, None),
    };
    let tile = tile.filter(|_| LooseSlot::parse(object.get(schema::SLOT)).is_none());
    Ok((Mark { brush, cell, slot, tile }, fault))
}

fn read_aim(rules: &Rules, pin: ObjectRef<'_>) -> Result<Aim, Cause> {
    let over = |name| rules.kinds().find(name).map_or(Over::Nothing, Over::Kind);
    Ok(Aim {
        brushes: pin.get(schema::OVERRIDES).iter().collect(),
        storey: schema::storey(pin)?,
        is_grounded: pin.get(schema::GROUNDED),
        over: schema::stored(pin, schema::OVER).map_or(Over::Unknown, over),
        loose: LoosePin::read(rules, pin)?,
    })
}
