//! JSON to the tree that the same file has in XML.

use super::TiledError;
use super::element::{Budget, Element, MAX_DEPTH, Parsed};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use std::fmt;
use tilecraft::morsels::Name;

/// Unlike `serde_json`'s own value, it counts its memory and keeps layer data at four bytes a tile.
enum Json {
    Null,
    /// Its text, and Tiled's name for its type.
    Plain(Name, &'static str),
    Gids(Vec<u32>),
    Array(Vec<Json>),
    Object(Vec<(Name, Json)>),
}

struct Seed<'a> {
    budget: &'a mut Budget,
    depth: usize,
    /// Whether an array here is layer data.
    gids: bool,
    /// Whether this is within properties, where `data` is a name like any other.
    custom: bool,
}

impl Seed<'_> {
    fn spend<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.budget.spend(bytes).map_err(E::custom)
    }

    fn inner<E: de::Error>(&mut self, key: &str) -> Result<Seed<'_>, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format!("arrays and objects are nested more than {MAX_DEPTH} deep")));
        }
        // A value takes room here, and then again as an element or an attribute.
        self.spend(key.len() + 3 * size_of::<(Name, Json)>())?;
        let custom = self.custom || key.ends_with("properties") || key == "members";
        Ok(Seed { budget: self.budget, depth: self.depth + 1, gids: key == "data" && !custom, custom })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Json;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Plain(value.to_string().into(), "bool"))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Plain(value.to_string().into(), "int"))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Plain(value.to_string().into(), "int"))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Json::Plain(format!("{value:?}").into(), "float"))
    }

    fn visit_str<E: de::Error>(mut self, value: &str) -> Result<Json, E> {
        self.spend(value.len()).map(|()| Json::Plain(value.into(), "string"))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Json, A::Error> {
        if self.gids {
            let mut gids = Vec::new();
            // Other tools write whole numbers as `1.0`.
            while let Some(gid) = items.next_element::<f64>()? {
                if f64::from(gid as u32) != gid {
                    return Err(de::Error::custom(format!("{gid:?} is not a tile's number")));
                }
                self.spend(2 * size_of::<u32>())?;
                gids.push(gid as u32);
            }
            return Ok(Json::Gids(gids));
        }
        let mut array = Vec::new();
        while let Some(item) = items.next_element_seed(self.inner("")?)? {
            array.push(item);
        }
        Ok(Json::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Json, A::Error> {
        // It becomes an element, with lists of children and attributes.
        self.spend(4 * size_of::<Element>())?;
        let mut object = Vec::new();
        while let Some(key) = entries.next_key::<String>()? {
            let value = entries.next_value_seed(self.inner(&key)?)?;
            object.push((key.into(), value));
        }
        Ok(Json::Object(object))
    }
}

pub(super) fn parse(text: &str, budget: &mut Budget) -> Parsed<Element> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let json = Seed { budget, depth: 0, gids: false, custom: false }.deserialize(&mut reader);
    let json = json.and_then(|json| reader.end().map(|()| json)).map_err(|error| {
        let (message, place) =
            (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        let cause: String = message.trim_end_matches(&place).chars().take(300).collect();
        let cause = if error.is_eof() { "the file is cut short" } else { &cause };
        TiledError {
            line: Some(error.line()),
            ..TiledError::new(format!("{cause} (column {})", error.column()))
        }
    })?;
    // Old files do not say what they are.
    let roots = [
        ("layers", "map"),
        ("object", "template"),
        ("image", "tileset"),
        ("tiles", "tileset"),
        ("maps", "world"),
        ("patterns", "world"),
        ("propertyTypes", "project"),
        ("folders", "project"),
    ];
    let root = roots.into_iter().find(|(key, _)| json.get(key).is_some()).map(|(_, root)| root);
    let root = Name::from(root.or(json.text("type")).unwrap_or("JSON"));
    element(&root, json)
}

impl Json {
    fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(entries) = self else { return None };
        entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    fn text(&self, key: &str) -> Option<&str> {
        if let Self::Plain(text, _) = self.get(key)? { Some(text) } else { None }
    }
}

fn element(name: &str, json: Json) -> Parsed<Element> {
    let mut own = Element::named(name);
    let Json::Object(entries) = json else { return Err(own.error("it is not a JSON object")) };
    let (mut data, mut image, mut old_types, mut old_tiles) =
        (Element::named("data"), Element::named("image"), None, Vec::new());
    let layer = matches!(name, "layer" | "objectgroup" | "imagelayer" | "group");
    for (key, value) in entries {
        match (key.as_str(), value) {
            (_, Json::Null) => {}
            // Only on an object or a tile is it the class.
            ("type", _) if layer || matches!(name, "map" | "tileset") => {}
            ("data", Json::Gids(gids)) => data.gids = gids,
            ("data", Json::Plain(text, _)) => data.text = text.to_string(),
            ("encoding" | "compression", Json::Plain(text, _)) => data.set(&key, text),
            ("chunks", Json::Array(chunks)) => data.children = elements("chunk", chunks)?,
            ("image", Json::Plain(path, _)) => image.set("source", path),
            ("imagewidth" | "imageheight", Json::Plain(side, _)) => image.set(&key["image".len()..], side),
            ("transparentcolor", Json::Plain(colour, _)) => image.set("trans", colour),
            ("ellipse" | "point" | "capsule", Json::Plain(on, _)) => {
                own.children.extend((on == "true").then(|| Element::named(&key)))
            }
            ("polygon" | "polyline", Json::Array(points)) => {
                let point = |point: &Json| ["x", "y"].map(|axis| point.text(axis).unwrap_or("?")).join(",");
                let mut shape = Element::named(&key);
                shape.set("points", points.iter().map(point).collect::<Vec<_>>().join(" "));
                own.children.push(shape);
            }
            ("text", text @ Json::Object(_)) => {
                let words = text.text("text").unwrap_or_default().to_owned();
                own.children.push(Element { text: words, ..element("text", text)? });
            }
            ("layers", Json::Array(layers)) => {
                for layer in layers {
                    let name =
                        Name::from(layer.text("type").filter(|own| *own != "tilelayer").unwrap_or("layer"));
                    own.children.push(element(&name, layer)?);
                }
            }
            ("propertyTypes", Json::Array(types)) => own.children.extend(elements("propertytype", types)?),
            ("tilesets" | "objects" | "tiles" | "maps" | "patterns", Json::Array(items)) => {
                own.children.extend(elements(&key[..key.len() - 1], items)?)
            }
            ("animation" | "wangsets" | "terrains", Json::Array(items)) if !items.is_empty() => {
                own.children.push(Element::named(&key))
            }
            ("object" | "tileset" | "objectgroup" | "tileoffset", inner @ Json::Object(_)) => {
                own.children.push(element(&key, inner)?)
            }
            ("properties" | "members", value) => own.children.push(properties(value)),
            // Before Tiled 1.2, tiles and properties were keyed by id and name.
            ("propertytypes", types) => old_types = Some(types),
            ("tiles", Json::Object(tiles)) => old_tiles.extend(tiles),
            ("tileproperties", Json::Object(tiles)) => {
                old_tiles.extend(
                    tiles.into_iter().map(|(id, own)| (id, Json::Object(vec![("properties".into(), own)]))),
                );
            }
            ("layers" | "tilesets" | "objects" | "chunks" | "data" | "maps" | "patterns", _) => {
                return Err(own.error(format!("`{key}` is not an array")));
            }
            (_, Json::Plain(value, _)) if own.attributes.len() < 256 => own.attributes.push((key, value)),
            _ => {}
        }
    }
    if let Some(Json::Object(types)) = old_types {
        retype(&mut own, types);
    }
    for (id, tile) in old_tiles {
        let mut tile = element("tile", tile)?;
        tile.set("id", id);
        own.children.push(tile);
    }
    match name {
        "chunk" => (own.gids, own.text) = (data.gids, data.text),
        "layer" => own.children.push(data),
        _ => own.children.extend(image.get("source").is_some().then_some(image)),
    }
    Ok(own)
}

fn elements(name: &str, items: Vec<Json>) -> Parsed<Vec<Element>> {
    items.into_iter().map(|item| element(name, item)).collect()
}

/// Gives the properties of an old file the types that it lists apart from them.
fn retype(owner: &mut Element, types: Vec<(Name, Json)>) {
    let types: std::collections::HashMap<_, _> = types.into_iter().collect();
    let lists = owner.children.iter_mut().filter(|child| child.name == "properties");
    for property in lists.flat_map(|list| &mut list.children) {
        if let Some(Json::Plain(own, _)) = property.get("name").and_then(|name| types.get(name)) {
            property.attributes.insert(0, ("type".into(), own.clone()));
        }
    }
}

/// From a list of `{name, type, value}`, or from the members of a class.
fn properties(json: Json) -> Element {
    let children = match json {
        Json::Array(items) => (0..).zip(items).map(|(index, item)| described(index, item)).collect(),
        Json::Object(members) => {
            members.into_iter().map(|(name, value)| property(name, None, value)).collect()
        }
        _ => Vec::new(),
    };
    Element { children, ..Element::named("properties") }
}

/// The items of a list have no names, so they are numbered.
fn described(index: usize, item: Json) -> Element {
    let name = item.text("name").map_or_else(|| index.to_string().into(), Name::from);
    let declared = item.text("type").map(Name::from);
    // Maps spell it one way, and projects the other.
    let class = item.text("propertytype").or(item.text("propertyType")).map(Name::from);
    let value = match item {
        Json::Object(entries) => {
            entries.into_iter().find(|entry| entry.0 == "value").map_or(Json::Null, |entry| entry.1)
        }
        bare => bare,
    };
    let mut property = property(name, declared, value);
    class.into_iter().for_each(|class| property.set("propertytype", class));
    property
}

fn property(name: Name, declared: Option<Name>, value: Json) -> Element {
    let mut property = Element::named("property");
    property.set("name", name);
    match value {
        Json::Plain(text, own) => {
            property.set(
                if declared.is_some() { "type" } else { "apparenttype" },
                declared.unwrap_or(own.into()),
            );
            property.set("value", text);
        }
        Json::Null => declared.into_iter().for_each(|declared| property.set("type", declared)),
        members => {
            property.set("type", "class");
            property.children.push(properties(members));
        }
    }
    property
}
