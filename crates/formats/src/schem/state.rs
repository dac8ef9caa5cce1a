//! Block states, such as `minecraft:oak_log[axis=y]`.

use std::collections::BTreeMap;
use std::fmt;

/// A block and its properties. It displays as its one name: with a namespace, and the properties in order.
pub(super) struct State<'a> {
    namespace: &'a str,
    /// Without the namespace.
    pub(super) block: &'a str,
    properties: BTreeMap<&'a str, &'a str>,
}

impl<'a> State<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let (id, list) = text.strip_suffix(']').and_then(|text| text.split_once('[')).unwrap_or((text, ""));
        let (namespace, block) = id.split_once(':').unwrap_or(("minecraft", id));
        let pairs = list.split(',').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let pairs = pairs.map(|(key, value)| (key.trim(), value.trim())).filter(|pair| *pair != ("", ""));
        Self { namespace, block, properties: pairs.collect() }
    }

    /// The block, with its namespace.
    pub(super) fn id(&self) -> String {
        format!("{}:{}", self.namespace, self.block)
    }

    /// Whether it is one of the game's own blocks with these names, which have spaces between them.
    pub(super) fn is_vanilla(&self, names: &str) -> bool {
        self.namespace == "minecraft" && self.is(names)
    }

    /// Whether it has one of these names in any namespace.
    pub(super) fn is(&self, names: &str) -> bool {
        names.split(' ').any(|name| name == self.block)
    }

    /// Whether its name ends in one of these, as whole words.
    pub(super) fn ends_in(&self, endings: &str) -> bool {
        let is_whole = |rest: &str| rest.is_empty() || rest.ends_with('_');
        endings.split(' ').any(|ending| self.block.strip_suffix(ending).is_some_and(is_whole))
    }

    /// A property's value, which is empty if it has none.
    pub(super) fn get(&self, key: &str) -> &'a str {
        self.properties.get(key).copied().unwrap_or_default()
    }

    /// Whether a property is there and is neither `false` nor `none`.
    pub(super) fn has(&self, key: &str) -> bool {
        !matches!(self.get(key), "" | "false" | "none")
    }

    /// A property that counts something, kept within its range. Without it, the least.
    pub(super) fn count(&self, key: &str, least: u8, most: u8) -> u8 {
        self.get(key).parse().unwrap_or(least).clamp(least, most)
    }
}

impl fmt::Display for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = Vec::from_iter(self.properties.iter().map(|(key, value)| format!("{key}={value}")));
        if pairs.is_empty() {
            f.write_str(&self.id())
        } else {
            write!(f, "{}[{}]", self.id(), pairs.join(","))
        }
    }
}
