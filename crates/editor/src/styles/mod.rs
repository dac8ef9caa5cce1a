//! Editing the tileset's brush styles.
//!
//! Some changes cannot be made one at a time: a roof needs a slope, and a slope needs a roof. So changes that leave
//! a style unable to paint wait as its *draft*, and all of them reach the tileset with the one that completes it.

pub(crate) mod keys;
mod names;
pub(crate) mod pattern;
pub(crate) mod templates;

use crate::document::TilesetMistake;
use crate::editor::Editor;
use crate::toml_text;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use tilecraft::brush::Style;
use toml::Value;
use toml_edit::{DocumentMut, Item};

/// The keys that lead from a style to one of its values.
pub(crate) type Path = Vec<String>;

#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// Makes the style itself.
    Create(Item),
    Set(Path, toml_edit::Value),
    Push(Path, toml_edit::Value),
    Remove(Path),
    /// Swaps a place in a list with the next.
    Swap(Path, usize),
}

fn apply(toml: &mut DocumentMut, style: &str, changes: &[Change]) -> Result<()> {
    if !matches!(changes.first(), Some(Change::Create(_))) {
        toml_text::own_style(toml, style)?;
    }
    let whole = |path: &Path| [&["styles".to_owned(), style.to_owned()], &path[..]].concat();
    changes.iter().try_for_each(|change| match change {
        Change::Create(item) => toml_text::insert(toml, ["styles", style], item),
        Change::Set(path, value) => toml_text::set(toml, &whole(path), value.clone()),
        Change::Push(path, value) => toml_text::push(toml, &whole(path), value.clone()),
        Change::Remove(path) => toml_text::remove(toml, &whole(path)),
        Change::Swap(path, place) => toml_text::swap(toml, &whole(path), *place),
    })
}

pub(crate) struct Draft {
    /// Why the style cannot paint with these changes, once that has been tried.
    problem: Option<String>,
    changes: Vec<Change>,
    /// The style that they were made to. They mean nothing once it has changed.
    base: Option<String>,
    /// The document's, at the last of them.
    revision: u64,
}

/// A style with its draft, as the form shows it.
#[derive(Clone, PartialEq)]
pub(crate) struct Sheet {
    pub(crate) written: Value,
    /// With every default, and every value in its one long form.
    pub(crate) full: Value,
    /// Whether it is the starter's, and not in the tileset's own text.
    pub(crate) is_inherited: bool,
}

/// The value at a path.
pub(crate) fn at<'a>(value: &'a Value, path: &[impl AsRef<str>]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| match value {
        Value::Array(list) => list.get(key.as_ref().parse::<usize>().ok()?),
        _ => value.get(key.as_ref()),
    })
}

#[derive(Default)]
pub(crate) struct Drafts {
    by_style: BTreeMap<String, Draft>,
    /// Rises whenever one changes.
    pub(crate) revision: u64,
}

impl Drafts {
    pub(crate) fn get(&self, style: &str) -> Option<&Draft> {
        self.by_style.get(style)
    }

    pub(crate) fn problem(&self, style: &str) -> Option<&str> {
        self.get(style)?.problem.as_deref()
    }

    pub(crate) fn discard(&mut self, style: &str) -> Option<Draft> {
        self.revision += 1;
        self.by_style.remove(style)
    }

    fn rename(&mut self, old: &str, new: &str) {
        let Some(draft) = self.discard(old) else { return };
        let problem = draft
            .problem
            .map(|problem| problem.replace(&format!("style `{old}`"), &format!("style `{new}`")));
        self.by_style.insert(new.to_owned(), Draft { problem, ..draft });
    }
}

impl Editor {
    /// The tileset's styles, and those that are only drafts so far.
    pub(crate) fn style_names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.document.world().tileset().styles().keys().cloned());
        names.extend(self.drafts.by_style.keys().cloned());
        names.sort();
        names.dedup();
        names
    }

    /// A style whose draft has changed since the document last did.
    pub(crate) fn latest_draft(&self) -> Option<&String> {
        let mut drafts = self.drafts.by_style.iter();
        drafts.find(|(_, draft)| draft.revision == self.document.revision()).map(|(style, _)| style)
    }

    /// Undoes that draft, and says whether there was one.
    pub(crate) fn take_back_draft(&mut self) -> bool {
        let Some(style) = self.latest_draft().cloned() else { return false };
        self.notices.note(format!("Dropped the unfinished change to “{style}”."));
        self.drafts.discard(&style).is_some()
    }

    fn tileset_toml(&self) -> Result<DocumentMut> {
        Ok(self.document.world().tileset().text().parse()?)
    }

    /// A style of the tileset in a form that can be compared.
    fn style_base(&self, style: &str) -> Option<String> {
        self.document.world().tileset().styles().get(style).map(|style| format!("{style:?}"))
    }

    /// Drops a draft whose style has been changed by something else, such as an undo or the file.
    fn drop_outdated_draft(&mut self, style: &str) {
        if self.drafts.get(style).is_some_and(|draft| draft.base != self.style_base(style)) {
            self.drafts.discard(style);
            self.notices.note(format!("“{style}” has changed, so its unfinished change was dropped."));
        }
    }

    /// A document that has the style with its draft, and whether the style is the starter's.
    fn drafted(&mut self, style: &str) -> Result<(DocumentMut, bool)> {
        self.drop_outdated_draft(style);
        let (mut toml, changes) = (self.tileset_toml()?, self.drafts.get(style).map(|own| &own.changes[..]));
        let is_known = self.document.world().tileset().styles().contains_key(style);
        anyhow::ensure!(is_known || changes.is_some(), "the tileset has no style `{style}`");
        let is_inherited = is_known && toml_text::get(toml.as_item(), &["styles", style]).is_none();
        apply(&mut toml, style, changes.unwrap_or_default())?;
        Ok((toml, is_inherited))
    }

    pub(crate) fn style_sheet(&mut self, style: &str) -> Result<Sheet> {
        let (toml, is_inherited) = self.drafted(style)?;
        let mut alone = DocumentMut::new();
        toml_text::insert(&mut alone, ["styles", "own"], &toml["styles"][style])?;
        let written = toml::from_str::<Value>(&alone.to_string())?["styles"]["own"].clone();
        let full = written.clone().try_into::<Style>().ok().and_then(|style| Value::try_from(style).ok());
        Ok(Sheet { full: full.unwrap_or_else(|| written.clone()), written, is_inherited })
    }

    /// Those of a style's draft, and then some more.
    fn changes_with(&mut self, style: &str, new: Vec<Change>) -> Vec<Change> {
        self.drop_outdated_draft(style);
        let mut changes = self.drafts.get(style).map_or(Vec::new(), |draft| draft.changes.clone());
        for change in new {
            // A drag sets one key over and over.
            changes
                .pop_if(|last| matches!((&*last, &change), (Change::Set(a, _), Change::Set(b, _)) if a == b));
            changes.push(change);
        }
        changes
    }

    fn keep_draft(&mut self, style: &str, changes: Vec<Change>, problem: Option<String>) {
        let (base, revision) = (self.style_base(style), self.document.revision());
        self.drafts.by_style.insert(style.to_owned(), Draft { problem, changes, base, revision });
    }

    /// Adds to a style's draft, and leaves trying it to the next [`change_style`](Self::change_style).
    pub(crate) fn put_off(&mut self, style: &str, new: Vec<Change>) {
        let changes = self.changes_with(style, new);
        let problem = self.drafts.discard(style).and_then(|draft| draft.problem);
        self.keep_draft(style, changes, problem);
    }

    /// Makes some changes as one step, or adds them to the style's draft.
    pub(crate) fn change_style(&mut self, style: &str, new: Vec<Change>) {
        let changes = self.changes_with(style, new);
        let label = match &changes[..] {
            [Change::Create(_), ..] => format!("New style {style}"),
            [
                ..,
                Change::Set(path, _) | Change::Push(path, _) | Change::Remove(path) | Change::Swap(path, _),
            ] => {
                let key = path.iter().rfind(|key| key.parse::<usize>().is_err());
                format!("Change {style}: {}", key.map_or("", |key| key))
            }
            _ => return,
        };
        let problem = self.attempt(|document| {
            let result = document.edit_tileset(&label, |toml| apply(toml, style, &changes));
            result
                .map(|()| None)
                .or_else(|error| error.downcast().map(|TilesetMistake(problem)| Some(problem)))
        });
        // A change that failed for another reason has been reported, and leaves the draft as it was.
        let was_tried = self.drafts.get(style).is_some_and(|draft| draft.problem.is_some());
        if problem.is_some() || !was_tried {
            self.drafts.discard(style);
        }
        if let Some(problem @ Some(_)) = problem {
            self.keep_draft(style, changes, problem);
        }
    }

    /// Begins a style from the text of its keys, and returns its name.
    pub(crate) fn new_style(&mut self, stem: &str, keys: &str) -> Result<String> {
        let item = format!("{keys}\n").parse::<DocumentMut>().context("the template has a mistake")?;
        let name = self.fresh_style_name(stem);
        self.change_style(&name, vec![Change::Create(item.into_item())]);
        Ok(name)
    }
}
