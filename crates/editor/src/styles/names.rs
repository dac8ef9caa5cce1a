//! Copying, renaming and deleting styles.

use super::Change;
use crate::document::TilesetHome;
use crate::editor::Editor;
use crate::objects::free_name;
use crate::toml_text;
use anyhow::{Result, bail, ensure};
use tilecraft::morsels::{ObjectId, Value};
use tilecraft::{Tileset, World};
use toml_edit::DocumentMut;

/// The networks, areas and edges that have a style, those in prefabs too.
fn users(world: &World, style: &str) -> Vec<ObjectId> {
    let brushes = world.objects().objects().filter(|object| object.type_name().starts_with("brush."));
    let users =
        brushes.filter(|own| matches!(own.value("style"), Some(Value::String(own)) if &**own == style));
    users.map(|object| object.id()).collect()
}

/// The paths of the `joins` that lead to a style.
fn joins_to(toml: &DocumentMut, style: &str) -> Vec<[String; 4]> {
    let all =
        toml.get("styles").and_then(|styles| styles.as_table_like()).into_iter().flat_map(|own| own.iter());
    let paths = all.map(|(name, _)| ["styles", name, "joins", style].map(str::to_owned));
    paths.filter(|path| toml_text::get(toml.as_item(), path).is_some()).collect()
}

impl Editor {
    pub(super) fn fresh_style_name(&self, stem: &str) -> String {
        let taken = self.style_names();
        free_name(stem, '.', |name| taken.contains(name))
    }

    /// Whether the tileset would have the starter's style of this name, if it had none of its own.
    pub(crate) fn has_starter_style(&self, style: &str) -> bool {
        Tileset::starter().styles().contains_key(style)
            && self.tileset_toml().is_ok_and(|toml| toml.contains_key("extends"))
    }

    /// Returns the copy's name.
    pub(crate) fn duplicate_style(&mut self, style: &str) -> Result<String> {
        let (item, name) = (self.drafted(style)?.0["styles"][style].clone(), self.fresh_style_name(style));
        self.change_style(&name, vec![Change::Create(item)]);
        Ok(name)
    }

    /// This world's brushes follow. Where saved worlds may need the old name, it stays as a copy.
    pub(crate) fn rename_style(&mut self, old: &str, new: &str) -> Result<()> {
        ensure!(!new.is_empty(), "a style needs a name");
        ensure!(!self.style_names().iter().any(|own| own == new), "there is a style named `{new}` already");
        if self.style_base(old).is_none() {
            self.drafts.rename(old, new);
            return Ok(());
        }
        let users = users(self.document.world(), old);
        let is_needed = !users.is_empty() && matches!(self.document.tileset_home(), TilesetHome::File(_));
        let is_starters = self.has_starter_style(old);
        self.document.in_one_step(|document| {
            let label = format!("Rename style {old}");
            document.edit_tileset(&label, |toml| {
                toml_text::own_style(toml, old)?;
                for path in joins_to(toml, old) {
                    toml_text::rename(toml, &path, new)?;
                }
                if is_needed {
                    let copy = toml["styles"][old].clone();
                    return toml_text::insert(toml, ["styles", new], &copy);
                }
                toml_text::rename(toml, &["styles", old], new)
            })?;
            document.edit(&label, |world| {
                let mut edit = world.object_edit();
                users.iter().try_for_each(|user| edit.set_value(*user, "style", Some(new.into())))?;
                Ok(edit.finish().into())
            })
        })?;
        if is_starters {
            self.notices.note(format!("“{old}” is one of the starter's styles, so that name stays too."));
        } else if is_needed {
            self.notices.note(format!(
                "“{old}” stays in the tileset, since saved worlds may use it. Delete it once none does."
            ));
        }
        for held in
            [&mut self.kit.path_style, &mut self.kit.area_style].into_iter().filter(|held| *held == old)
        {
            new.clone_into(held);
        }
        self.drafts.rename(old, new);
        Ok(())
    }

    /// Takes a style out of the tileset's text, which brings back the starter's of that name if there is one.
    pub(crate) fn delete_style(&mut self, style: &str) -> Result<()> {
        if self.style_base(style).is_some() {
            let (toml, world) = (self.tileset_toml()?, self.document.world());
            let is_own = toml_text::get(toml.as_item(), &["styles", style]).is_some();
            ensure!(is_own, "`{style}` is one of the starter's styles, which cannot be deleted");
            if !self.has_starter_style(style) {
                if let Some(user) = users(world, style).first() {
                    let name = world
                        .objects()
                        .object(*user)
                        .and_then(|user| user.data().name())
                        .map_or("", |name| name);
                    let user = if name.is_empty() { "an edge".into() } else { format!("`{name}`") };
                    bail!("{user} has the style `{style}`; give it another, or delete it first");
                }
                if let Some([_, other, ..]) = joins_to(&toml, style).iter().find(|path| path[1] != style) {
                    bail!("the style `{other}` has a piece that joins `{style}`; remove that first");
                }
            }
            let label = format!("Delete style {style}");
            self.document.edit_tileset(&label, |toml| toml_text::remove(toml, &["styles", style]))?;
        }
        self.drafts.discard(style);
        Ok(())
    }
}
