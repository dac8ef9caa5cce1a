//! A tileset as it is written in TOML.

use crate::document::{Mistake, offer, parse_error};
use crate::kind::KindSource;
use crate::pattern::{self, Matches};
use crate::values::{Factors, Plain};
use crate::{Link, Tileset, TilesetError, placed, starter, style};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft_brush::Rules;
use tilecraft_grid::{Kind, KindTable, Look, PropertyValue};
use tilecraft_morsels::{ObjectType, PropertyDef, PropertyKind, Value};
use tilecraft_stream::asset::AssetPath;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    extends: Option<Parent>,
    cell_size: Option<Factors>,
    #[serde(default)]
    kinds: BTreeMap<String, KindSource>,
    /// Read in a second step, because serde loses the lines inside a tagged enum.
    #[serde(default)]
    styles: BTreeMap<String, toml::Table>,
    #[serde(default)]
    objects: BTreeMap<String, ObjectSource>,
    #[serde(default)]
    matches: BTreeMap<String, Matches>,
    /// What `tileset init` remembers between runs.
    #[serde(rename = "init")]
    _init: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Parent {
    Starter,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ObjectSource {
    placed: Option<bool>,
    #[serde(default)]
    properties: BTreeMap<String, Plain>,
    #[serde(default)]
    links: BTreeMap<String, Link>,
}

/// Adds what `text` describes to `tileset`, or to the tileset that it says it extends. `list` gives the
/// files in a folder, as far as they are known.
pub(crate) fn extend(
    tileset: Tileset,
    text: &str,
    list: &dyn Fn(&str) -> Vec<AssetPath>,
) -> Result<Tileset, TilesetError> {
    let mut source: Source = toml::from_str(text).map_err(|error| parse_error(text, &error))?;
    let parent = source.extends.as_ref().map_or(tileset, |Parent::Starter| source.starter());
    let whole = text.to_owned() + &pattern::complete(&source.kinds, &mut source.matches, list);
    source.add_to(Tileset { text: whole.into(), ..parent }).map_err(|mistake| mistake.locate(text))
}

pub(crate) fn check_name(name: &str) -> Result<(), Mistake> {
    let usable = !name.is_empty() && !name.contains(char::is_control);
    usable.then_some(()).ok_or_else(|| Mistake::whole("a name cannot be empty or hold tabs or line breaks"))
}

impl Source {
    /// The starter, without its models whose names are aliases here. A later starter may have more kinds, and
    /// stored worlds must go on finding the tileset's own by those names.
    fn starter(&self) -> Tileset {
        let (whole, is_alias) =
            (Tileset::starter(), |name: &str| self.kinds.values().any(|kind| kind.has_alias(name)));
        if whole.kinds.iter().all(|(_, kind)| !is_alias(&kind.name)) {
            return whole;
        }
        Tileset { kinds: Arc::new(starter::kinds(&is_alias).expect("the starter kinds are valid")), ..whole }
    }

    fn add_to(mut self, mut tileset: Tileset) -> Result<Tileset, Mistake> {
        if let Some(Factors(size)) = self.cell_size {
            if size.iter().any(|side| *side < 0.0) {
                return Err(Mistake::at("cell_size", "a cell's sides must be above 0"));
            }
            tileset.cell_size = size;
        }
        let written = BTreeSet::from_iter(self.kinds.keys().cloned());
        let made = pattern::expand(&mut self.kinds, &self.matches)?;
        let in_kind = |name: &String, Mistake { keys, problem }| {
            let maker = made.iter().find(|(_, names)| names.contains(name) && !written.contains(name));
            let name = maker.map_or(name, |(pattern, _)| pattern);
            Mistake { keys, problem: format!("kind `{name}`: {problem}") }.under(name).under("kinds")
        };
        // Each step may refer to any kind of the step before.
        let steps = [KindSource::define, KindSource::add_aliases, KindSource::add_block];
        for (step, (name, kind)) in
            steps.iter().flat_map(|step| self.kinds.iter().map(move |kind| (step, kind)))
        {
            step(kind, name, &mut tileset, &self.kinds).map_err(|mistake| in_kind(name, mistake))?;
        }
        if !self.styles.is_empty() && tileset.kinds.find("fallback").is_none() {
            let fallback = Kind::new("fallback", Look::Model(vec![starter::FALLBACK.to_owned()]));
            Arc::make_mut(&mut tileset.kinds).add(fallback).map_err(Mistake::whole)?;
        }
        // A kind that replaces one of the starter's may not suit a starter style, which the tileset then lacks.
        let kinds = tileset.kinds.clone();
        Arc::make_mut(&mut tileset.styles)
            .retain(|name, style| Rules::new(kinds.clone(), [(name, &*style)]).is_ok());
        let (own, in_style) =
            (Vec::from_iter(self.styles.keys().cloned()), |name: &str, mistake: Mistake| {
                mistake.under(name).under("styles")
            });
        for (name, mut table) in self.styles {
            table.iter_mut().for_each(|(_, value)| pattern::spread(value, &made));
            let style =
                style::read(&name, table, &mut tileset.kinds).map_err(|mistake| in_style(&name, mistake))?;
            Arc::make_mut(&mut tileset.styles).insert(name, style);
        }
        own.iter().try_for_each(|name| {
            style::check_joins(name, &tileset).map_err(|mistake| in_style(name, mistake))
        })?;
        for (name, object) in self.objects {
            let object_type = object.build(&name).map_err(|mistake| mistake.under(&name).under("objects"))?;
            Arc::make_mut(&mut tileset.object_types).push(object_type);
        }
        Ok(tileset)
    }
}

pub(crate) fn offer_kind(typed: &str, kinds: &KindTable) -> String {
    offer(typed, kinds.iter().map(|(_, kind)| kind.name.as_str()))
}

impl ObjectSource {
    fn build(self, name: &str) -> Result<ObjectType, Mistake> {
        check_name(name)?;
        if name.starts_with("brush.") {
            return Err(Mistake::whole(format!(
                "the object type `{name}` is Tilecraft's own; choose another name"
            )));
        }
        let mut object_type = if self.placed.unwrap_or(true) {
            placed::object_type(name)
        } else {
            ObjectType::new(name.to_owned())
        };
        let values = self.properties.into_iter().map(|(key, Plain(default))| {
            let default = match default {
                PropertyValue::Bool(value) => Value::Bool(value),
                PropertyValue::Integer(value) => Value::Integer(value),
                PropertyValue::Float(value) => Value::Float(value),
                PropertyValue::String(value) => Value::String(value.into()),
                _ => unreachable!("a tileset's properties are of these four types"),
            };
            ("properties", PropertyDef::with_default(key, default))
        });
        let links = self.links.into_iter().map(|(key, link)| {
            let kind = match link {
                Link::Reference => PropertyKind::Reference,
                Link::References => PropertyKind::ReferenceSet,
                Link::Child => PropertyKind::SubObject,
                Link::Children => PropertyKind::SubObjectSet,
            };
            ("links", PropertyDef::new(key, kind))
        });
        for (table, property) in values.chain(links) {
            let key = property.name().to_string();
            if object_type.property(&key).is_some() {
                return Err(Mistake::at(
                    &key,
                    format!("object type `{name}` has a property `{key}` already"),
                )
                .under(table));
            }
            object_type = object_type.with_property(property);
        }
        Ok(object_type)
    }
}
