//! Making objects fit together that damage, or a merge by lines, has left in any state.

use super::labels::{self, is_mark};
use super::records::{self, Owner, Record, Records, depends_on, identity};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_morsels::{IdSet, NAME, Object, ObjectId, Snapshot, StoreError, Value};

/// Each object that has the name or the cell of another, after that other.
fn twins(records: &Records) -> Vec<(ObjectId, ObjectId)> {
    let mut first = BTreeMap::new();
    let pairs =
        records.iter().filter_map(|(id, record)| Some((*first.entry(identity(record)?).or_insert(*id), *id)));
    pairs.filter(|(first, id)| first != id).collect()
}

/// Says which brushes, prefabs and pins have the name or the cell of another.
pub fn namesakes(objects: &Snapshot) -> Vec<String> {
    let records = records::from_objects(objects);
    let says = |(first, id)| {
        let what = if is_mark(&records[&id]) { "cell" } else { "name" };
        format!(
            "{} shares its {what} with another {}",
            labels::object(&records, first),
            labels::noun(&records[&id])
        )
    };
    twins(&records).into_iter().map(says).collect()
}

/// Mends objects as a binary file has them. With `some_are_lost`, parts with no owner are taken to have had one.
pub(crate) fn objects(
    objects: Vec<(ObjectId, Object)>,
    some_are_lost: bool,
    losses: &mut Vec<String>,
) -> Result<Snapshot, StoreError> {
    let mut records = Records::new();
    for (id, object) in objects {
        if records.insert(id, Record { object, owner: None }).is_some() {
            losses.push(format!("an object that had the id of {}", labels::object(&records, id)));
        }
    }
    let mut mending = Mending::new(records, losses);
    if some_are_lost {
        mending.claim_strays();
    }
    mending.finish()
}

/// Mends the records of a text.
pub(crate) fn records(records: Records, losses: &mut Vec<String>) -> Result<Snapshot, StoreError> {
    Mending::new(records, losses).finish()
}

struct Mending<'a> {
    records: Records,
    /// As they came, for their labels.
    before: Records,
    losses: &'a mut Vec<String>,
}

impl<'a> Mending<'a> {
    /// Has each part that an object lists name its owner instead.
    fn new(mut records: Records, losses: &'a mut Vec<String>) -> Self {
        let mut missing = Vec::new();
        for (id, record) in records.clone() {
            for (property, value) in record.object.properties().filter(|(_, value)| value.kind().owns()) {
                records.entry(id).and_modify(|own| own.object.set_value(property, None));
                let owner = Owner { id, property: property.clone(), is_set: value.as_set().is_some() };
                let mut is_claimed = |part: &ObjectId| {
                    records
                        .get_mut(part)
                        .is_some_and(|part| *part.owner.get_or_insert(owner.clone()) == owner)
                };
                missing.push((
                    id,
                    property.clone(),
                    value.targets().filter(|part| !is_claimed(part)).count(),
                ));
            }
        }
        for (id, property, count) in missing.into_iter().filter(|(.., count)| *count > 0) {
            losses.push(format!("{count} of the `{property}` of {}", labels::object(&records, id)));
        }
        Self { before: records.clone(), records, losses }
    }

    fn label(&self, id: ObjectId) -> String {
        labels::object(if self.before.contains_key(&id) { &self.before } else { &self.records }, id)
    }

    /// Has the nodes, edges and strokes that nothing owns name an owner that is missing: one for the strokes, and
    /// one for each network that hangs together.
    fn claim_strays(&mut self) {
        let strays = |types: &[&str]| -> BTreeSet<_> {
            let is_stray = |record: &Record| record.owner.is_none() && types.contains(&record.type_name());
            self.records.iter().filter(|(_, record)| is_stray(record)).map(|(id, _)| *id).collect()
        };
        let mut groups = records::groups(&strays(&["brush.node", "brush.edge"]), &self.records);
        groups.push(strays(&["brush.stroke"]).into_iter().collect());
        for (group, member) in groups.iter().flat_map(|group| group.iter().map(move |member| (group, member)))
        {
            let id = ObjectId::from_bits(!group[0].to_bits());
            self.records.entry(*member).and_modify(|record| {
                let property = format!("{}s", labels::noun(record)).into();
                record.owner = Some(Owner { id, property, is_set: true });
            });
        }
    }

    fn finish(mut self) -> Result<Snapshot, StoreError> {
        self.drop_what_dangles();
        self.replace_owners();
        while let Some(cycle) = records::cycle(&self.records, |_| true) {
            let prefab = |id: &ObjectId| self.records[id].object.value("prefab")?.targets().next();
            match cycle.iter().find(|id| prefab(id).is_some_and(|prefab| cycle.contains(&prefab))) {
                Some(&id) => self.remove(id, "put a prefab inside itself"),
                None => self.set_free(cycle[0], "was inside it"),
            }
        }
        loop {
            self.part_namesakes();
            self.drop_what_dangles();
            match records::to_objects(&self.records) {
                Ok(objects) => return Snapshot::new().with_objects(objects),
                Err((id, _)) => self.set_free(id, "is gone or has no room for it"),
            }
        }
    }

    fn remove(&mut self, id: ObjectId, why: &str) {
        self.losses.push(format!("{}, which {why}", self.label(id)));
        self.records.remove(&id);
    }

    fn set_free(&mut self, id: ObjectId, why: &str) {
        self.losses.push(format!("the link from {} to its owner, which {why}", self.label(id)));
        self.records.entry(id).and_modify(|record| record.owner = None);
    }

    fn drop_what_dangles(&mut self) {
        let mut were_joined = BTreeSet::new();
        loop {
            let is_gone = |id: ObjectId| !self.records.contains_key(&id);
            let links = self
                .records
                .iter()
                .flat_map(|(id, record)| record.object.properties().map(move |link| (*id, link)));
            let dangling = links.filter(|(_, (_, value))| value.targets().any(is_gone)).map(
                |(id, (property, value))| {
                    (id, property.clone(), value.targets().filter(|id| !is_gone(*id)).collect::<IdSet>())
                },
            );
            let joined: BTreeSet<_> = self.records.values().flat_map(Record::targets).collect();
            let is_left_alone = |(id, record): &(&ObjectId, &Record)| {
                let is_stray = record.owner_id().is_some_and(is_gone);
                record.type_name() == "brush.node"
                    && !joined.contains(*id)
                    && (is_stray || were_joined.contains(*id))
            };
            let alone: Vec<_> = self.records.iter().filter(is_left_alone).map(|(id, _)| *id).collect();
            let dangling: Vec<_> = dangling.collect();
            if dangling.is_empty() && alone.is_empty() {
                return;
            }
            were_joined.extend(joined);
            alone.into_iter().for_each(|id| self.remove(id, "had no edge left"));
            for (id, property, left) in dangling {
                let label = self.label(id);
                let Some(record) = self.records.get_mut(&id) else { continue };
                if let Some(needed) = depends_on(record, &property).filter(|_| left.is_empty()) {
                    self.remove(id, &format!("needed a {needed} that is gone"));
                } else {
                    record
                        .object
                        .set_value(&property, (!left.is_empty()).then_some(Value::ReferenceSet(left)));
                    self.losses
                        .push(format!("the link from `{property}` of {label} to an object that is gone"));
                }
            }
        }
    }

    /// Gives the parts of a brush or a prefab that is gone a new one, and lets other parts stand alone.
    fn replace_owners(&mut self) {
        let (owners, mut number): (Vec<_>, _) =
            (self.records.iter().filter_map(|(id, record)| Some((*id, record.owner.clone()?))).collect(), 0);
        for (part, owner) in owners {
            let stand_in = match owner.property.as_str() {
                _ if self.records.contains_key(&owner.id) => continue,
                "nodes" | "edges" if self.records[&part].type_name().starts_with("brush.") => {
                    Object::new("brush.network")
                }
                "strokes" if is_mark(&self.records[&part]) => Object::new("brush.layer"),
                "parts" => Object::from_properties("brush.prefab", [("size".into(), "1,1,1".into())]),
                _ => {
                    self.set_free(part, "is gone");
                    continue;
                }
            };
            number += 1;
            let record = Record { object: stand_in.with(NAME, format!("lost.{number}")), owner: None };
            let (noun, part) = (labels::indefinite(labels::noun(&record)), self.label(part));
            self.losses.push(format!("{noun} itself; its {part} and any other parts are in `lost.{number}`"));
            self.records.insert(owner.id, record);
        }
    }

    fn part_namesakes(&mut self) {
        let mut names: BTreeSet<_> =
            self.records.values().filter_map(Record::name).map(str::to_owned).collect();
        for (first, id) in twins(&self.records) {
            let [kept, record] = [first, id].map(|id| &self.records[&id]);
            if is_mark(record) {
                let why = format!("put {} where another puts {}", labels::mark(record), labels::mark(kept));
                self.remove(id, &why);
            } else {
                let name = record.name().unwrap_or_default();
                let free =
                    (2..).map(|number| format!("{name}.{number}")).find(|name| names.insert(name.clone()));
                let free = free.expect("the numbers go on");
                self.losses.push(format!(
                    "the name of {}, which another has too; it is now `{free}`",
                    self.label(id)
                ));
                self.records.entry(id).and_modify(|record| record.object.set_value(NAME, Some(free.into())));
            }
        }
    }
}
