//! The records of objects: a heading, and a line for each property.

use super::Fault;
use super::words::{self, Problem, Words, quoted};
use crate::DocumentError;
use crate::records::{self, Misfit, Owner, Record, Records};
use std::collections::BTreeMap;
use tilecraft_morsels::{IdSet, NAME, Name, Object, ObjectId, Snapshot, StoreError, Value};

/// The shortest text that reads back as the same bits, and never as an integer.
pub(crate) fn float_word(float: f64) -> String {
    if float.is_nan() { format!("nan:{:016x}", float.to_bits()) } else { format!("{float:?}") }
}

fn value_word(value: &Value) -> Result<String, DocumentError> {
    let ids = || value.targets().map(|id| format!("#{id}")).collect::<Vec<_>>().join(" ");
    Ok(match value {
        Value::Bool(bool) => bool.to_string(),
        Value::Integer(integer) => integer.to_string(),
        Value::Float(float) => float_word(*float),
        Value::String(text) => quoted(text),
        Value::Buffer(buffer) => words::bytes(buffer.load()?),
        Value::Reference(_) => ids(),
        Value::ReferenceSet(_) => format!("{{{}}}", ids()),
        Value::SubObject(_) => format!("owns {}", ids()),
        Value::SubObjectSet(_) => format!("owns {{{}}}", ids()),
    })
}

/// Writes the objects by name, each followed by its parts.
pub(super) fn write(objects: &Snapshot, out: &mut String) -> Result<(), DocumentError> {
    let records = records::from_objects(objects);
    let mut parts = records::parts(&records);
    let mut backwards = |owner| {
        let mut ids = parts.remove(&owner).unwrap_or_default();
        ids.sort_by_cached_key(|id| {
            let record = &records[id];
            let property = record.owner.as_ref().map(|owner| &owner.property);
            std::cmp::Reverse((property, record.name().is_none(), record.name(), record.type_name(), *id))
        });
        ids
    };
    let mut waiting = backwards(None);
    while let Some(id) = waiting.pop() {
        let record = &records[&id];
        *out += &words::name(record.type_name());
        out.extend(record.name().map(|name| format!(" {}", quoted(name))));
        *out += &format!(" #{id}");
        if let Some(Owner { id, property, is_set }) = &record.owner {
            *out += &format!(" {} #{id} {}", if *is_set { "in" } else { "as" }, words::name(property));
        }
        for (name, value) in record.object.properties() {
            if *name != NAME.name() || record.name().is_none() {
                *out += &format!("\n  {} = {}", words::name(name), value_word(value)?);
            }
        }
        *out += "\n\n";
        waiting.extend(backwards(Some(id)));
    }
    Ok(())
}

/// A record as far as it has been read.
struct Draft {
    line: usize,
    type_name: Name,
    owner: Option<Owner>,
    properties: BTreeMap<Name, Value>,
}

/// The objects of a text, as far as it has been read.
#[derive(Default)]
pub(super) struct Objects {
    drafts: BTreeMap<ObjectId, Draft>,
    last: Option<ObjectId>,
}

impl Objects {
    pub(super) fn line(&mut self, line: usize, mut words: Words<'_>) -> Result<(), Problem> {
        let first = Name::from(&*words.name("an object's type, or the name of a property")?);
        if words.eat('=') {
            let draft = self.last.and_then(|id| self.drafts.get_mut(&id));
            let properties = &mut draft.ok_or("a property must follow the heading of its object")?.properties;
            let earlier = properties.insert(first.clone(), value(&mut words)?);
            return earlier
                .map_or(words.finish(), |_| Err(format!("the object already has a property `{first}`")));
        }
        let name = words.quoted()?.map(|name| (NAME.name().into(), name.into()));
        if !words.rest().starts_with('#') {
            return Err(words.expected("`=` and a value, or an object's #id"));
        }
        let (own, is_set) = (id(&mut words)?, words.keyword("in"));
        let mut owner = None;
        if is_set || words.keyword("as") {
            let (id, property) = (id(&mut words)?, words.name("the owner's property")?);
            owner = Some(Owner { id, property: Name::from(&*property), is_set });
        }
        self.last = Some(own);
        match self
            .drafts
            .insert(own, Draft { line, type_name: first, owner, properties: name.into_iter().collect() })
        {
            Some(earlier) => Err(format!("the object on line {} has this id too", earlier.line)),
            None => words.finish(),
        }
    }

    pub(super) fn into_records(self) -> Records {
        let record = |draft: Draft| Record {
            object: Object::from_properties(draft.type_name, draft.properties),
            owner: draft.owner,
        };
        self.drafts.into_iter().map(|(id, draft)| (id, record(draft))).collect()
    }

    pub(super) fn finish(self) -> Result<Snapshot, Fault> {
        let lines: BTreeMap<_, _> = self.drafts.iter().map(|(id, draft)| (*id, draft.line)).collect();
        let objects = records::to_objects(&self.into_records()).map_err(|(id, misfit)| {
            let problem = match misfit {
                Misfit::NoOwner => "the object's owner is not in the file",
                Misfit::Taken => "that property of the object's owner already holds something else",
            };
            (lines[&id], problem.to_owned())
        })?;
        Snapshot::new().with_objects(objects).map_err(|error| {
            let culprit = match error {
                StoreError::OwnershipCycle(id) | StoreError::TwoOwners { second: id, .. } => lines.get(&id),
                _ => None,
            };
            (culprit.copied().unwrap_or(1), error.to_string())
        })
    }
}

fn id(words: &mut Words<'_>) -> Result<ObjectId, Problem> {
    words.expect('#')?;
    words.number("an id of 16 hexadecimal digits")
}

fn value(words: &mut Words<'_>) -> Result<Value, Problem> {
    if let Some(text) = words.quoted()? {
        return Ok(text.into());
    }
    if words.rest().starts_with('<') {
        return Ok(Value::Buffer(words.bytes()?.into()));
    }
    let owns = words.keyword("owns");
    if words.eat('{') {
        let mut ids = IdSet::new();
        while !words.eat('}') {
            ids.insert(id(words)?);
        }
        return Ok(if owns { Value::SubObjectSet(ids) } else { Value::ReferenceSet(ids) });
    }
    if owns || words.rest().starts_with('#') {
        return id(words).map(if owns { Value::SubObject } else { Value::Reference });
    }
    words.word(r#"a value, such as true, 3, 0.5 or "text""#, |word| match word.strip_prefix("nan:") {
        Some(bits) => Some(f64::from_bits(u64::from_str_radix(bits, 16).ok()?).into()),
        None if word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+')) => {
            word.parse::<i64>().ok().map(Value::Integer)
        }
        None => word.parse().map(Value::Bool).ok().or_else(|| word.parse().map(Value::Float).ok()),
    })
}
