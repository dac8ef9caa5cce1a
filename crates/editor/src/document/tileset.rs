//! Changing the open tileset by its text, as steps of the world's own history.
//!
//! The world takes each change at once. A tileset that has a file is written when the step ends, and only if the
//! file is still what the step began from. Any other tileset is held by the world, and saved with it.

use super::{Backing, Document};
use crate::{host, toml_text};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tilecraft::tileset::pack::embed_blocking;
use tilecraft::{World, decode_text};
use toml_edit::DocumentMut;

/// Where the changes to a tileset are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TilesetHome {
    File(PathBuf),
    /// In the world's own file, from the next save on.
    World,
    /// Nowhere, for this reason.
    Locked(&'static str),
}

/// Why a text is no tileset.
#[derive(Debug)]
pub(crate) struct TilesetMistake(pub(crate) String);

impl std::fmt::Display for TilesetMistake {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// How a tileset has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TilesetNews {
    /// Kinds and materials have the ids that they had.
    SameKinds,
    OtherKinds,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    Back,
    Forth,
}

/// What a step did to the text.
pub(super) struct Rewrite {
    before: String,
    after: String,
}

#[derive(Default)]
pub(super) struct Rewrites {
    /// Of the step that has begun. The file has yet to be written.
    open: Option<Rewrite>,
    /// By the number of their step.
    finished: BTreeMap<u64, Rewrite>,
}

fn text_in(file: &Path) -> Result<String> {
    decode_text(&host::read_file(file)?).with_context(|| format!("cannot read {}", file.display()))
}

/// Replaces the text `before` in a file, in the encoding that it has.
fn replace_in(file: &Path, Rewrite { before, after }: &Rewrite) -> Result<()> {
    let old = host::read_file(file)?;
    ensure!(decode_text(&old).is_ok_and(|text| text == *before), "{}", changed_on_disk(file));
    let units = || "\u{FEFF}".encode_utf16().chain(after.encode_utf16());
    let bytes = match old[..] {
        [0xFF, 0xFE, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => format!("\u{FEFF}{after}").into_bytes(),
        _ => after.clone().into_bytes(),
    };
    host::write_file(file, |out| Ok(out.write_all(&bytes)?))
}

fn changed_on_disk(file: &Path) -> String {
    format!("{} has changed on disk, and was left as it is; try again once it has reloaded", file.display())
}

/// What gives kinds and materials their ids.
fn names(world: &World) -> Vec<String> {
    let kinds = world.kinds().iter().map(|(_, kind)| kind.name.clone());
    kinds.chain(world.kinds().materials().iter().map(|material| material.name.clone())).collect()
}

impl Document {
    pub(crate) fn tileset_home(&self) -> TilesetHome {
        let world = self.world();
        let has_path = world.settings().tileset.is_some() && !world.holds_tileset();
        match host::file_of(world.tileset()) {
            _ if self.replica().is_some() => TilesetHome::Locked(
                "a live world keeps its server's tileset, so that everyone sees the same; change it there, and \
                 start the server again",
            ),
            Some(file) if !world.holds_tileset() => TilesetHome::File(file),
            // The starter stands in for it.
            None if has_path && world.tileset().is_starter() => {
                TilesetHome::Locked("this world's tileset could not be read, so it cannot be changed")
            }
            _ => TilesetHome::World,
        }
    }

    /// Whether a file has the very text of the world's tileset.
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a browser watches no files"))]
    pub(crate) fn has_tileset_in(&self, file: &Path) -> bool {
        text_in(file).is_ok_and(|text| self.world().tileset().was_read_from(&text))
    }

    /// The text that the next change is made to.
    fn tileset_text(&self) -> Result<String> {
        match (&self.rewrites.open, self.tileset_home()) {
            (_, TilesetHome::Locked(why)) => bail!(why),
            (Some(open), _) => Ok(open.after.clone()),
            (None, TilesetHome::World) => Ok(self.world().tileset().text().to_owned()),
            (None, TilesetHome::File(file)) => {
                let text = text_in(&file)?;
                ensure!(self.world().tileset().was_read_from(&text), "{}", changed_on_disk(&file));
                Ok(text)
            }
        }
    }

    /// Changes the tileset as one step, or as a part of the gesture's. A change that gives the tileset a mistake is
    /// refused.
    pub(crate) fn edit_tileset(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut DocumentMut) -> Result<()>,
    ) -> Result<()> {
        let text = toml_text::edited(&self.tileset_text()?, edit)?;
        self.set_tileset_text(label, &text)
    }

    /// [`edit_tileset`](Self::edit_tileset), with the whole of the new text.
    pub(crate) fn set_tileset_text(&mut self, label: &str, text: &str) -> Result<()> {
        let old = self.tileset_text()?;
        if old == text {
            return Ok(());
        }
        self.take_text(text)?;
        self.in_one_step(|document| {
            document.begin_step(label);
            let before = document.rewrites.open.take().map_or(old, |open| open.before);
            if let Backing::Local(_, history) = &mut document.backing {
                history.keep_step(before != text);
            }
            document.rewrites.open = Some(Rewrite { before, after: text.to_owned() });
            Ok(())
        })
    }

    /// Gives the world the tileset with this text, or fails and leaves it as it was.
    fn take_text(&mut self, text: &str) -> Result<()> {
        let is_held = self.tileset_home() == TilesetHome::World;
        let world = self.world_mut();
        let mut tileset =
            world.tileset().with_text(text).map_err(|error| anyhow!(TilesetMistake(error.problem)))?;
        if is_held && world.settings().tileset.is_some() && !world.holds_tileset() {
            tileset = embed_blocking(&tileset, tilecraft_formats::asset_decoder())
                .context("the world must have its own copy of the tileset before that can be changed")?;
        }
        let old = names(world);
        world.set_tileset_blocking(tileset)?;
        if is_held {
            world.hold_tileset();
        }
        let news = if names(world) == old { TilesetNews::SameKinds } else { TilesetNews::OtherKinds };
        self.tileset_news = self.tileset_news.max(Some(news));
        (self.loose, self.revision) = (None, self.revision + 1);
        Ok(())
    }

    /// Keeps what the gesture has done to the tileset. If that cannot be, the whole gesture is taken back.
    pub(super) fn write_tileset(&mut self) -> Result<Option<Rewrite>> {
        if let (Some(open), TilesetHome::File(file)) = (&self.rewrites.open, self.tileset_home())
            && open.before != open.after
            && let Err(error) = replace_in(&file, open)
        {
            self.rewind()?;
            return Err(error.context("the change was taken back"));
        }
        Ok(self.rewrites.open.take().filter(|open| open.before != open.after))
    }

    pub(super) fn rewind_tileset(&mut self) -> Result<()> {
        self.rewrites.open.take().map_or(Ok(()), |open| self.take_text(&open.before))
    }

    fn next_step(&self, way: Way) -> Option<u64> {
        match (&self.backing, way) {
            (Backing::Local(_, history), Way::Back) => history.next_undo(),
            (Backing::Local(_, history), Way::Forth) => history.next_redo(),
            (Backing::Live(_), _) => None,
        }
    }

    /// Notes what the step that has just ended did.
    pub(super) fn remember(&mut self, rewrite: Option<Rewrite>) {
        self.rewrites.finished.extend(self.next_step(Way::Back).zip(rewrite));
    }

    /// Undoes or redoes a step: the tileset's part of it here, and the world's by `travel`.
    pub(super) fn travel_with_tileset<T>(
        &mut self,
        way: Way,
        travel: impl FnOnce(&mut Backing) -> Result<T>,
    ) -> Result<T> {
        if self.rewrites.open.is_some() {
            self.end_gesture()?;
        }
        let Some(step) = self.next_step(way).filter(|step| self.rewrites.finished.contains_key(step)) else {
            return travel(&mut self.backing);
        };
        let (now, Rewrite { before, after }) = (self.tileset_text()?, &self.rewrites.finished[&step]);
        let wanted = toml_text::patched(&now, after, before);
        let wanted = wanted.filter(|text| self.world().tileset().with_text(text).is_ok());
        if wanted.is_none() {
            self.remark(
                "That part of the tileset has been changed in its file since, and stays as it is there.",
            );
        }
        let done = Rewrite { after: wanted.unwrap_or_else(|| now.clone()), before: now };
        self.rewrite(&done)?;
        let travelled = travel(&mut self.backing);
        if travelled.is_err() {
            self.rewrite(&Rewrite { before: done.after, after: done.before })?;
            return travelled;
        }
        self.rewrites.finished.remove(&step);
        let back = self.next_step(if let Way::Back = way { Way::Forth } else { Way::Back });
        self.rewrites.finished.extend(back.map(|step| (step, done)));
        travelled
    }

    /// Changes the world's tileset and its file, or neither.
    fn rewrite(&mut self, rewrite: &Rewrite) -> Result<()> {
        if rewrite.before == rewrite.after {
            return Ok(());
        }
        self.take_text(&rewrite.after)?;
        let TilesetHome::File(file) = self.tileset_home() else { return Ok(()) };
        replace_in(&file, rewrite).or_else(|error| self.take_text(&rewrite.before).and(Err(error)))
    }
}
