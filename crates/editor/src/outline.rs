//! A sorted list of all that a world holds, to search. It follows edits at the cost of what they change.

use crate::{objects, pins};
use std::collections::BTreeMap;
use tilecraft::World;
use tilecraft::morsels::{ObjectId, ObjectRef, Property, Snapshot};
use tilecraft::placed::Transform;

/// In the order of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Path,
    Area,
    Strokes,
    Placement,
    Prefab,
    Object,
    /// An object with no place.
    Data,
    Pin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) sort: Sort,
    pub(crate) id: ObjectId,
}

#[derive(Default)]
pub(crate) struct Outline {
    /// The objects that it lists, with those that placed prefabs show.
    objects: Snapshot,
    /// Each with the words that it is found by.
    entries: BTreeMap<(Sort, String, ObjectId), String>,
    /// The last search, and whether that was for pins.
    search: Option<(String, bool)>,
    found: Vec<Entry>,
}

/// A name in a form that puts `door 9` before `door 10`.
fn order(name: &str) -> String {
    let letters = Vec::from_iter(name.chars().flat_map(char::to_lowercase));
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let zeros = |run: &[char]| if run[0].is_ascii_digit() { 10_usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| std::iter::repeat_n('0', zeros(run)).chain(run.iter().copied())).collect()
}

/// What a row says beside the name: a style, a type, a placement's prefab, or a pin's tile.
pub(crate) fn detail<'a>(objects: &'a Snapshot, object: ObjectRef<'a>, sort: Sort) -> &'a str {
    let linked = |name| objects.object(object.value(name)?.targets().next()?).map(objects::title);
    match sort {
        Sort::Path | Sort::Area => object.get(Property::<String>::new("style")),
        Sort::Strokes => "strokes",
        Sort::Placement => linked("prefab").unwrap_or_default(),
        Sort::Prefab => "prefab",
        Sort::Object | Sort::Data => object.type_name(),
        Sort::Pin => pins::effect(object),
    }
}

fn entry(objects: &Snapshot, object: ObjectRef<'_>) -> Option<((Sort, String, ObjectId), String)> {
    let id = Some(object.id()).filter(|id| objects.owner(*id).is_none())?;
    let sort = match object.type_name().as_str() {
        "brush.network" => Sort::Path,
        "brush.area" => Sort::Area,
        "brush.layer" => Sort::Strokes,
        "brush.placement" => Sort::Placement,
        "brush.prefab" => Sort::Prefab,
        pins::PIN => Sort::Pin,
        own if own.starts_with("brush.") || own.starts_with("editor.") => return None,
        _ if Transform::of(object.data()).is_some() => Sort::Object,
        _ => Sort::Data,
    };
    let mut words = format!("{}\n{}", objects::title(object), detail(objects, object, sort));
    for brush in (sort == Sort::Pin)
        .then(|| objects.links(id))
        .into_iter()
        .flatten()
        .filter_map(|link| objects.object(link.to))
    {
        words.extend(["\n", objects::title(brush)]);
    }
    Some(((sort, order(objects::title(object)), id), words.to_lowercase()))
}

impl Outline {
    fn catch_up(&mut self, objects: &Snapshot) {
        if self.objects.ptr_eq(objects) {
            return;
        }
        let mut changed = objects.changed_since(&self.objects);
        if changed.len() > self.entries.len().max(objects.len()) / 2 {
            // Sorting once is quicker than inserting each.
            self.entries = objects.by_id().filter_map(|own| entry(objects, own)).collect();
            (self.search, changed) = (None, Vec::new());
        }
        // A pin is also found by its layer's name.
        let name = |objects: &Snapshot, id| objects.object(id).map(|own| own.data().name().cloned());
        let renamed = changed
            .iter()
            .filter(|id| name(objects, **id).zip(name(&self.objects, **id)).is_some_and(|(a, b)| a != b));
        changed.extend(Vec::from_iter(renamed.flat_map(|id| objects.referrers(*id)).map(|link| link.from)));
        for id in changed {
            let [old, new] = [&self.objects, objects].map(|own| entry(own, own.object(id)?));
            if old != new {
                old.into_iter().for_each(|old| _ = self.entries.remove(&old.0));
                self.entries.extend(new);
                self.search = None;
            }
        }
        self.objects = objects.clone();
    }

    /// The pins, or else all the rest, that have every word of a search in their name or beside it.
    pub(crate) fn find(&mut self, world: &World, search: &str, wants_pins: bool) -> &[Entry] {
        self.catch_up(world.brushes().objects());
        if self.search.as_ref().is_none_or(|own| own.0 != search || own.1 != wants_pins) {
            let words = Vec::from_iter(search.split_whitespace().map(str::to_lowercase));
            let found = self.entries.iter().filter(|((sort, _, id), text)| {
                // The brushes and pins that a placed prefab shows are edited in the prefab.
                (*sort == Sort::Pin) == wants_pins
                    && words.iter().all(|word| text.contains(word))
                    && (*sort == Sort::Object || world.objects().contains(*id))
            });
            self.found = found.map(|(&(sort, _, id), _)| Entry { sort, id }).collect();
            self.search = Some((search.to_owned(), wants_pins));
        }
        &self.found
    }
}
