//! Bringing a tileset up to date with its folder.
//!
//! The kit is guessed twice: as it was at the last run, and as it is now. What differs between the two guesses is
//! carried into the file, wherever the file still has what the first guess says. Anything else there is an edit.

use super::pieces::{self, Source};
use super::plan::{key, list, quoted, ticked};
use super::{Guess, survey};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft::stream::asset::AssetPath;
use tilecraft::tileset::{FilePattern, TilesetError};
use tilecraft::{Model, Tileset};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

/// How `[init]` names a piece.
fn label((path, node): &Source) -> String {
    node.as_ref().map_or(path.to_string(), |node| format!("{path}#{node}"))
}

/// The table that lets the next run tell a new model from one whose kind was deleted.
pub(super) fn record<'a>(sources: impl Iterator<Item = &'a Source>) -> String {
    let seen = list(sources.map(|source| quoted(&label(source))));
    format!(
        "\n# The models that `tilecraft tileset init` has seen. It adds a kind for any other.\n[init]\nseen = {seen}\n"
    )
}

pub(super) fn entries<'a>(
    table: &'a Item,
    name: &str,
) -> impl Iterator<Item = (&'a str, &'a Item)> + use<'a> {
    table.get(name).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter)
}

/// The pieces that a kind names.
pub(super) fn sources_of(kind: &Item) -> Vec<Source> {
    let one = kind.get("model").cloned();
    let many = kind.get("models").and_then(|models| models.clone().into_value().ok());
    let many = many.iter().filter_map(Value::as_array).flatten().cloned().map(Item::Value);
    let source = |model: Item| {
        let file = model.as_str().or_else(|| model.get("file")?.as_str())?;
        let node = model.get("node").or(kind.get("node")).and_then(Item::as_str);
        Some((AssetPath::new(file).ok()?, node.map(str::to_owned)))
    };
    one.into_iter().chain(many).filter_map(source).collect()
}

/// An item as text that does not depend on its layout or its comments.
fn meaning(item: &Item) -> String {
    match (item.as_table_like(), item.clone().into_value()) {
        (Some(table), _) => {
            format!("{:?}", BTreeMap::from_iter(table.iter().map(|(key, own)| (key, meaning(own)))))
        }
        (_, Ok(Value::Array(all))) => {
            format!("{:?}", Vec::from_iter(all.into_iter().map(|own| meaning(&own.into()))))
        }
        (_, Ok(Value::String(text))) => quoted(text.value()),
        (_, Ok(Value::Integer(number))) => number.value().to_string(),
        (_, Ok(Value::Float(number))) => number.value().to_string(),
        (_, other) => other.map_or(String::new(), |own| own.decorated("", "").to_string()),
    }
}

pub(super) fn is_same(a: Option<&Item>, b: Option<&Item>) -> bool {
    a.map(meaning) == b.map(meaning)
}

/// Whether an item has any of these strings in it.
fn mentions(item: &Item, names: &BTreeSet<String>) -> bool {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().any(|(key, own)| key != "type" && mentions(own, names)),
        (_, Some(all)) => all.iter().any(|own| mentions(&own.clone().into(), names)),
        _ => item.as_str().is_some_and(|text| names.contains(text)),
    }
}

/// A copy for another document, without the keys that name a kind that is `gone`. A style cannot do without some.
pub(super) fn usable(item: &Item, gone: &BTreeSet<String>) -> Option<Item> {
    let Some(table) = item.as_table() else { return (!mentions(item, gone)).then(|| item.clone()) };
    let mut copy = Table::new();
    *copy.decor_mut() = table.decor().clone();
    for (key, own) in table {
        match usable(own, gone) {
            Some(own) => drop(copy.insert(key, own)),
            None if ["straight", "wall", "kinds", "top", "full", "slope"].contains(&key) => return None,
            None => {}
        }
    }
    Some(copy.into())
}

/// Makes in `ours` each change from `old` to `new` that undoes no edit and needs no kind that is `gone`. Returns the
/// keys that it changed.
fn carry(ours: &mut Item, old: Option<&Item>, new: &Item, gone: &BTreeSet<String>) -> Vec<String> {
    let (is_inline, mut changed) = (ours.is_inline_table(), Vec::new());
    let (Some(ours), Some(theirs)) = (ours.as_table_like_mut(), new.as_table_like()) else { return changed };
    for (key, wanted) in theirs.iter() {
        let before = old.and_then(|old| old.get(key));
        match ours.get_mut(key) {
            _ if is_same(before, Some(wanted)) => {}
            Some(own) if wanted.is_table() && before.is_some() => {
                let inner = carry(own, before, wanted, gone);
                changed.extend(inner.into_iter().map(|inner| format!("{key}.{inner}")));
            }
            own if !is_same(own.as_deref(), before) => {}
            own => {
                let Some(mut item) = usable(wanted, gone) else { continue };
                if is_inline {
                    item.make_value();
                }
                match (own.and_then(Item::as_value_mut), item.as_value()) {
                    (Some(own), Some(value)) => {
                        let comments = own.decor().clone();
                        *own = value.clone();
                        *own.decor_mut() = comments;
                    }
                    _ => drop(ours.insert(key, item)),
                }
                changed.push(key.to_owned());
            }
        }
    }
    changed
}

/// The table `name` of a document, which is added if need be.
pub(super) fn section<'a>(document: &'a mut DocumentMut, name: &str) -> &'a mut Item {
    document.entry(name).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        table.into()
    })
}

/// Writes down the files that each pattern matches, and returns the kind that each of those has.
fn list_matches(
    document: &mut DocumentMut,
    list_folder: &dyn Fn(&str) -> Vec<AssetPath>,
    notes: &mut Vec<String>,
) -> Result<BTreeMap<Source, String>, TilesetError> {
    let (mut kinds, mut text) = (BTreeMap::new(), BTreeMap::new());
    for (name, kind) in entries(document.as_item(), "kinds").filter(|(name, _)| name.contains('*')) {
        for (path, node) in sources_of(kind) {
            let Some(pattern) = FilePattern::new(&path) else { continue };
            let files = BTreeSet::from_iter(list_folder(pattern.folder()));
            let matched =
                Vec::from_iter(files.iter().filter_map(|file| Some((file, pattern.capture(file)?))));
            notes.push(format!("`{path}` matches {} files", matched.len()));
            kinds.extend(
                matched
                    .iter()
                    .map(|(file, middle)| (((*file).clone(), node.clone()), name.replace('*', middle))),
            );
            let files = list(matched.iter().map(|(file, _)| quoted(file.as_str())));
            text.insert(path.to_string(), format!("\n[matches.{}]\nfiles = {files}\n", key(path.as_str())));
        }
    }
    let listed = parse(&String::from_iter(text.into_values()))?;
    if let Some(new) = listed.get("matches") {
        let old = document.get("matches").cloned();
        carry(section(document, "matches"), old.as_ref(), new, &BTreeSet::new());
    }
    Ok(kinds)
}

pub(super) fn parse(text: &str) -> Result<DocumentMut, TilesetError> {
    text.parse().map_err(TilesetError::new)
}

/// Adds the models that a tileset does not know yet, and gives them their places in its styles. The tileset's cell
/// size, its comments and all that was edited or deleted in it stay as they are. `text` is its file, and
/// `list_folder` gives the files in a folder under its own, for its patterns.
///
/// # Errors
/// If the tileset has a mistake.
pub fn update(
    text: &str,
    models: &[(AssetPath, Model)],
    list_folder: &dyn Fn(&str) -> Vec<AssetPath>,
) -> Result<Guess, TilesetError> {
    let mut notes = Vec::new();
    // The tileset's reader words a mistake better.
    let mut ours = parse(text).map_err(|error| Tileset::from_toml(text).err().unwrap_or(error))?;
    let mut known = list_matches(&mut ours, list_folder, &mut notes)?;
    let tileset = Tileset::from_toml(&ours.to_string())?;
    let mut all = pieces::sources(models, &mut Vec::new());
    let written = Vec::from_iter(
        entries(ours.as_item(), "kinds")
            .flat_map(|(name, kind)| sources_of(kind).into_iter().map(move |source| (source, name))),
    );
    // A model may have several kinds, and the others' names begin with the first one's.
    for (source, name) in written.iter().filter(|(_, name)| !name.contains('*')) {
        let own = known.entry(source.clone()).or_insert_with(|| (*name).to_owned());
        if name.len() < own.len() {
            *own = (*name).to_owned();
        }
    }
    let read = BTreeSet::from_iter(models.iter().map(|(path, _)| path));
    let lost =
        BTreeSet::from_iter(known.iter().filter(|((path, _), _)| !read.contains(path)).map(|(_, name)| name));
    notes.extend(
        (!lost.is_empty())
            .then(|| format!("kept, though their models were not among those read: {}", ticked(lost))),
    );
    // A file that the tileset takes whole stays one piece.
    all.iter_mut()
        .filter(|((path, _), _)| known.contains_key(&(path.clone(), None)))
        .for_each(|(source, _)| source.1 = None);
    all.dedup_by(|a, b| a.0 == b.0);
    let seen = ours.get("init").and_then(|init| init.get("seen")?.as_array()).into_iter().flatten();
    let seen = BTreeSet::from_iter(seen.filter_map(Value::as_str).map(str::to_owned));
    let before = Vec::from_iter(
        all.iter().filter(|(source, _)| known.contains_key(source) || seen.contains(&label(source))).cloned(),
    );

    // Several models may share a kind, as its appearances or where it replaces a pattern's. One of them stands for it.
    let mut owners = BTreeMap::from_iter(known.iter().map(|(source, name)| (name.clone(), source.clone())));
    owners.extend(written.iter().rev().map(|(source, name)| ((*name).to_owned(), source.clone())));
    known.retain(|source, name| owners[name] == *source);

    let guess = |sources: &[(Source, &Model)]| {
        let mut names = BTreeSet::from_iter(tileset.kinds().iter().map(|(_, kind)| kind.name.clone()));
        names.insert("fallback".into());
        let pieces = pieces::read(sources, &known, &mut names);
        let taken = pieces.iter().map(|piece| piece.kind.clone()).collect();
        survey::plan(&pieces, Some(tileset.cell_size()), taken, Vec::new())
    };
    if before.len() < all.len() {
        let (old_plan, new_plan) = (guess(&before), guess(&all));
        let (old, mut new) = (parse(&old_plan.to_toml())?, parse(&new_plan.to_toml())?);
        // Worlds are built of the kinds that there are, so one changes only to take up its first role.
        for (name, kind) in entries(old.as_item(), "kinds") {
            let gains_role = new_plan.in_use.contains(name) && !old_plan.in_use.contains(name);
            let own = ours.get_mut("kinds").and_then(|kinds| kinds.as_table_like_mut()?.get_mut(name));
            let is_unmoved = |own: &&mut Item| {
                ["scale", "turn", "offset"].iter().all(|key| is_same(own.get(key), kind.get(key)))
            };
            if let Some(own) = own.filter(|_| gains_role).filter(is_unmoved) {
                carry(own, Some(kind), &new["kinds"][name], &BTreeSet::new());
                for (key, value) in
                    entries(&old["kinds"], name).filter(|(key, _)| new["kinds"][name].get(key).is_none())
                {
                    if is_same(own.get(key), Some(value)) {
                        own.as_table_like_mut().map(|own| own.remove(key));
                    }
                }
                notes.push(format!("`{name}` now has a role, and is placed to suit it"));
            }
        }
        let guessed = BTreeSet::from_iter(entries(new.as_item(), "kinds").map(|(name, _)| name.to_owned()));
        let is_old = |name: &str| old["kinds"].get(name).is_some() || tileset.kinds().find(name).is_some();
        new["kinds"].as_table_mut().into_iter().for_each(|kinds| kinds.retain(|name, _| !is_old(name)));
        let added = carry(section(&mut ours, "kinds"), None, &new["kinds"], &BTreeSet::new());
        let gone = guessed
            .into_iter()
            .filter(|name| !added.contains(name) && tileset.kinds().find(name).is_none())
            .collect();
        let changed = new
            .get("styles")
            .map(|styles| carry(section(&mut ours, "styles"), old.get("styles"), styles, &gone));
        notes.push(format!("added: {}", ticked(&added)));
        notes.extend(
            changed
                .filter(|keys| !keys.is_empty())
                .map(|keys| format!("set among the styles: {}", ticked(&keys))),
        );
    } else {
        notes.push("there are no new models".into());
    }
    if all.iter().any(|(source, _)| !seen.contains(&label(source))) {
        let (record, old) = (parse(&record(all.iter().map(|(source, _)| source)))?, ours.as_item().clone());
        carry(ours.as_item_mut(), Some(&old), record.as_item(), &BTreeSet::new());
    }
    let mut toml = ours.to_string();
    if text.contains("\r\n") {
        toml = toml.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Tileset::from_toml(&toml)
        .map_err(|error| TilesetError::new(format!("the new models do not fit in: {}", error.problem)))?;
    Ok(Guess { toml, notes })
}
