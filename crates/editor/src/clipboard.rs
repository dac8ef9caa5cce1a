//! Copies. On the system's clipboard one is text, so that it can go to another window or a browser's tab.

use crate::editor::Editor;
use crate::selection::Selection;
use crate::tools::{Stamped, ToolKind};
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::sync::Arc;
use tilecraft::codec::{ReadError, from_bytes, to_bytes};
use tilecraft::{CellBox, Clipboard, Orientation};

const PREFIX: &str = "tilecraft:";
/// A larger copy stays in this editor.
const MOST_BYTES: usize = 8 << 20;

/// A copy as text, and after a colon its turn, if it has one.
fn decode(text: &str) -> Result<(Arc<Clipboard>, Orientation)> {
    let (copy, turn) = text.split_once(':').unwrap_or((text, "0"));
    let turn = Orientation::from_index(turn.parse()?).context("no such turn")?;
    Ok((Arc::new(from_bytes(BASE64_STANDARD.decode(copy)?)?), turn))
}

impl Editor {
    /// The cells that copying would take.
    pub(crate) fn copyable(&self) -> Option<CellBox> {
        let is_boxed =
            matches!(self.selection, Selection::Box(_) | Selection::Cell { .. } | Selection::Object(_));
        self.selection.extent(self.document.world(), |_| 0).filter(|_| is_boxed)
    }

    /// The cells that a prefab of the selection would take. A tile stands for the layer that painted it.
    pub(crate) fn prefab_box(&self) -> Option<CellBox> {
        let whole = self.selection.brush().map_or(self.selection, Selection::Brush);
        let things = whole.things(&self.document).extent(self.document.world(), self.level.y);
        things.map(|area| self.shown.with_all_above(area).unwrap_or(area)).or_else(|| self.copyable())
    }

    /// A copy of the selected things, or else of the selected cells, and the turn that makes it lie as they do.
    pub(crate) fn copy_selection(&mut self) -> Result<(Arc<Clipboard>, Orientation)> {
        let things = self.selection.things(&self.document);
        if things.len() > 0 {
            return Ok((things.copy(&mut self.document)?.into(), Orientation::IDENTITY));
        }
        let is_shown = matches!(self.selection, Selection::Object(_));
        ensure!(!is_shown, "that is part of a placed prefab, or has no place; copy the prefab, or edit it");
        let (copy, turn) =
            self.document.copy_box(self.copyable().context("select something to copy first")?)?;
        if !copy.has_cells() && copy.objects().is_empty() {
            self.document
                .remark("The copy is empty. What a brush paints is copied only with all of that brush.");
        }
        Ok((copy, turn))
    }

    /// Copies or cuts the selection, and returns the text for the system's clipboard.
    pub(crate) fn copy(&mut self, cuts: bool) -> Result<String> {
        let (copy, turn) = self.copy_selection()?;
        let bytes = to_bytes(&*copy)?;
        self.copied = Some((copy, turn));
        if cuts {
            let things = self.selection.things(&self.document);
            match self.copyable().filter(|_| things.len() == 0) {
                Some(area) => self.document.delete_box("Cut", area)?,
                None => things.copied(self.document.world()).delete(&mut self.document, "Cut")?,
            }
            self.selection = Selection::Nothing;
        }
        Ok(match bytes.len() <= MOST_BYTES {
            true => format!("{PREFIX}{}:{}", BASE64_STANDARD.encode(bytes), turn.index()),
            false => PREFIX.into(),
        })
    }

    /// Takes up the copy in `text`, or else this editor's last one, to be put down with a click.
    pub(crate) fn paste(&mut self, text: &str) -> Result<()> {
        if let Some(shared) = text.trim().strip_prefix(PREFIX).filter(|shared| !shared.is_empty()) {
            self.copied = Some(decode(shared).map_err(|error| {
                let is_newer = error.downcast_ref().is_some_and(ReadError::is_unsupported);
                let fault = if is_newer { "needs a newer version" } else { "is damaged" };
                error.context(format!("the copy on the clipboard {fault}"))
            })?);
        }
        let (copy, turn) =
            self.copied.clone().context("there is nothing to paste; select a box and copy it")?;
        self.take_stamp(Stamped::Copy(copy));
        self.kit.turn = turn;
        Ok(())
    }

    pub(crate) fn take_stamp(&mut self, stamp: Stamped) {
        (self.kit.stamp, self.kit.turn) = (Some(stamp), Orientation::IDENTITY);
        self.set_tool(ToolKind::Stamp);
    }

    /// Makes a prefab of a box, or gives the one of that name these contents, and takes it up.
    pub(crate) fn make_prefab(&mut self, area: CellBox, name: &str) -> Result<()> {
        self.document.copy_of(area)?;
        self.document.edit("Make prefab", |world| world.making_prefab_of(name, area))?;
        self.selection = Selection::Nothing;
        self.take_stamp(Stamped::Prefab(name.into()));
        Ok(())
    }
}
