//! Objects in the making, and the user's own properties on them.

use super::element::{Budget, Element, MAX_DEPTH, Parsed, finite, flag};
use super::files::resolve;
use super::losses::{Loss, Losses};
use super::project::Classes;
use crate::import::plain_name;
use std::collections::{BTreeMap, HashMap, HashSet};
use tilecraft::WorldError;
use tilecraft::morsels::{Name, Object, ObjectId, Snapshot, Value};

/// Names that mean something on any object, whether or not this one has them.
const RESERVED: [&str; 12] = [
    "x",
    "y",
    "z",
    "name",
    "kind",
    "rotation.x",
    "rotation.y",
    "rotation.z",
    "rotation.w",
    "scale.x",
    "scale.y",
    "scale.z",
];
/// Roughly what an object and each of its properties cost, by the time they are in a world.
const OBJECT_BYTES: usize = 512;
const PROPERTY_BYTES: usize = 160;

enum Pending {
    Value(Value),
    /// To the object with this id in the map with this number, which may come later.
    Reference(usize, u32),
}

pub(super) struct Draft {
    type_name: Name,
    /// The class whose defaults it takes.
    pub(super) class: Option<String>,
    values: BTreeMap<Name, Value>,
    custom: BTreeMap<String, Pending>,
}

impl Draft {
    pub(super) fn new(type_name: &str) -> Self {
        Self { type_name: type_name.into(), class: None, values: BTreeMap::new(), custom: BTreeMap::new() }
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.values.insert(name.into(), value.into());
    }

    pub(super) fn link(&mut self, name: &str, to: Option<ObjectId>) {
        to.into_iter().for_each(|to| self.set(name, Value::Reference(to)));
    }

    /// Copies those of `attributes` that `element` has, as text.
    pub(super) fn copy(&mut self, element: &Element, attributes: &[&str]) {
        for (name, text) in attributes.iter().filter_map(|name| Some((name, element.get(name)?))) {
            self.set(name, plain_name(text));
            if *name == "class" {
                self.class = Some(text.to_owned());
            }
        }
    }

    /// Copies those of `attributes` that `element` has, as whole numbers.
    pub(super) fn copy_whole(&mut self, element: &Element, attributes: &[&str]) -> Parsed<()> {
        for name in attributes {
            element.whole::<i64>(name)?.into_iter().for_each(|number| self.set(name, number));
        }
        Ok(())
    }
}

/// All the objects of an import.
#[derive(Default)]
pub(super) struct Drafts {
    drafts: Vec<Draft>,
    by_map_id: HashMap<(usize, u32), ObjectId>,
    /// The number of the map that is being read. Each has its own ids.
    pub(super) map: usize,
    pub(super) classes: Classes,
    pub(super) losses: Losses,
}

/// The properties of one draft, as they are gathered.
struct Gathering<'a> {
    custom: &'a mut BTreeMap<String, Pending>,
    budget: &'a mut Budget,
    /// The types that have been stated, by property. JSON states none for the members of a class.
    types: HashMap<String, Name>,
    /// The classes whose defaults are in, each with the prefix of its members.
    classes: HashSet<(String, String)>,
}

fn id_of(index: usize) -> ObjectId {
    ObjectId::from_bits(index as u64 + 1)
}

impl Drafts {
    /// Adds a draft with its class's defaults and the properties of each of `owners`, the later over the earlier.
    /// Each comes with
    /// the path of the file that it is in.
    pub(super) fn add(
        &mut self,
        mut draft: Draft,
        owners: &[(&Element, &str)],
        budget: &mut Budget,
    ) -> Parsed<ObjectId> {
        let text =
            draft.values.values().map(|value| if let Value::String(text) = value { text.len() } else { 0 });
        budget.spend(
            OBJECT_BYTES + draft.type_name.len() + PROPERTY_BYTES * draft.values.len() + text.sum::<usize>(),
        )?;
        let (types, classes) = Default::default();
        let mut into = Gathering { custom: &mut draft.custom, budget, types, classes };
        self.read_defaults(draft.class.as_deref(), "", 0, &mut into)?;
        for (owner, file) in owners {
            self.read(owner, "", file, 0, &mut into)?;
        }
        self.drafts.push(draft);
        Ok(id_of(self.drafts.len() - 1))
    }

    /// Sets a property of a draft that has been added, unless it is set.
    pub(super) fn set_once(&mut self, id: ObjectId, name: &str, value: impl FnOnce() -> Value) {
        self.drafts[id.to_bits() as usize - 1].values.entry(name.into()).or_insert_with(value);
    }

    /// Lets references find an object. Of two with one id the first counts.
    pub(super) fn identify(&mut self, map_id: u32, id: ObjectId) {
        self.by_map_id.entry((self.map, map_id)).or_insert(id);
    }

    fn read_defaults(
        &mut self,
        class: Option<&str>,
        prefix: &str,
        depth: usize,
        into: &mut Gathering<'_>,
    ) -> Parsed<()> {
        let Some((name, class)) = class.and_then(|name| Some((name, self.classes.get(name)?))) else {
            return Ok(());
        };
        let (members, file) = &*class;
        if depth > MAX_DEPTH {
            return Err(members.error("the class has itself as a member").in_file(file));
        }
        let is_new = into.classes.insert((prefix.to_owned(), name.to_owned()));
        if is_new { self.read(members, prefix, file, depth, into) } else { Ok(()) }
    }

    /// The members of a class or a list are named `outer.inner`.
    fn read(
        &mut self,
        owner: &Element,
        prefix: &str,
        file: &str,
        depth: usize,
        into: &mut Gathering<'_>,
    ) -> Parsed<()> {
        let members = owner.all("properties").chain([owner]).flat_map(|list| list.all("property"));
        for (index, property) in members.chain(owner.all("item")).enumerate() {
            let text = property.get_or_empty("value").or(property.get("default")).unwrap_or(&property.text);
            let name =
                prefix.to_owned() + &property.get("name").map_or_else(|| index.to_string(), plain_name);
            into.budget.spend(PROPERTY_BYTES + name.len() + text.len())?;
            let whole = text.trim().trim_end_matches(".0");
            into.types.extend(property.get("type").map(|own| (name.clone(), own.into())));
            let stated =
                property.get("apparenttype").map(|own| into.types.get(&name).map_or(own, Name::as_str));
            let value = match property.get("type").or(stated) {
                Some("class" | "list") => {
                    let prefix = name + ".";
                    self.read_defaults(property.get("propertytype"), &prefix, depth + 1, into)?;
                    self.read(property, &prefix, file, depth + 1, into)?;
                    continue;
                }
                Some("bool") => flag(text.trim()).map(|on| Pending::Value(on.into())),
                Some("int") => whole.parse::<i64>().ok().map(|number| Pending::Value(number.into())),
                Some("float") => finite(text.trim()).map(|number| Pending::Value(number.into())),
                Some("object") => whole.parse().ok().map(|id| Pending::Reference(self.map, id)),
                Some("file") if !text.is_empty() => Some(Pending::Value(resolve(file, text).into())),
                None | Some("string" | "color" | "file") => Some(Pending::Value(text.into())),
                Some(_) => None,
            };
            self.losses.count(Loss::BadProperty, value.is_none());
            into.custom.insert(name, value.unwrap_or_else(|| Pending::Value(text.into())));
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<(Snapshot, Losses), WorldError> {
        let mut objects = Vec::new();
        for Draft { type_name, mut values, custom, .. } in self.drafts {
            for (mut name, pending) in custom {
                let value = match pending {
                    Pending::Value(value) => value,
                    Pending::Reference(map, to) if let Some(id) = self.by_map_id.get(&(map, to)) => {
                        Value::Reference(*id)
                    }
                    Pending::Reference(_, to) => {
                        self.losses.count(Loss::BrokenReference, to != 0);
                        continue;
                    }
                };
                let taken = |name: &str| RESERVED.contains(&name) || values.contains_key(name);
                self.losses.count(Loss::RenamedProperty, taken(&name));
                while taken(&name) {
                    name.insert_str(0, "property.");
                }
                values.insert(name.into(), value);
            }
            objects.push((id_of(objects.len()), Object::from_properties(type_name, values)));
        }
        Ok((Snapshot::new().with_objects(objects)?, self.losses))
    }
}
