//! Saving the document, in the background where that is possible.

use super::jobs::{Done, Manner};
use super::{Dialog, Purpose, Session, Step};
use crate::document::Origin;
use crate::editor::Editor;
use crate::host;
use crate::notices::Severity;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use tilecraft::codec::file::FileErrorKind;
use tilecraft::document::Side;
use tilecraft::{SaveError, SaveOutcome, World, WorldError};

impl Session {
    pub(super) fn save(&mut self, editor: &mut Editor) -> Result<()> {
        let document = &mut editor.document;
        let job = match document.origin {
            Origin::Live(_) if document.replica().is_some_and(|own| own.has_joined()) => {
                editor.notices.note("The server saves each edit as it arrives.");
                return Ok(());
            }
            Origin::File(_) => document.world_mut().begin_save(),
            Origin::Memory | Origin::Url(_) | Origin::Live(_) => Err(WorldError::Save(SaveError::NoFile)),
        };
        match job {
            Ok(job) => self.jobs.start(Manner::Saving, "Saving", |_| async {
                Ok(Done::Saved(Box::new(host::background(|| job.run()).await?)))
            }),
            Err(WorldError::Save(SaveError::NoFile)) if !host::HAS_FILES => {
                self.request(Step::SaveAs(Purpose::SaveAs.suggested_name(&editor.document).into()));
            }
            // A merge that was put off has given up the file.
            Err(WorldError::Save(SaveError::NoFile)) if matches!(editor.document.origin, Origin::File(_)) => {
                self.merge(editor, None)?
            }
            Err(WorldError::Save(SaveError::NoFile)) => self.request(Step::Choose(Purpose::SaveAs)),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub(super) fn finish_save(&mut self, editor: &mut Editor, outcome: SaveOutcome) -> Result<()> {
        match editor.document.world_mut().finish_save(outcome) {
            Err(WorldError::File(error)) if matches!(error.kind(), FileErrorKind::Changed) => {
                self.steps.push_front(Step::Merge(None));
                Ok(())
            }
            result => {
                if let Some(error) = result.context("nothing was saved")?.compaction_error {
                    editor.notices.add(Severity::Warning, format!("saved, but not compacted: {error}"));
                }
                self.saved(editor);
                Ok(())
            }
        }
    }

    /// Saves into a file that has changed on disk.
    pub(super) fn merge(&mut self, editor: &mut Editor, prefer: Option<Side>) -> Result<()> {
        let merged = host::save_merging(editor.document.world_mut(), prefer);
        self.finish_merge(editor, merged)
    }

    fn finish_merge(&mut self, editor: &mut Editor, merged: Result<Option<World>, WorldError>) -> Result<()> {
        match merged {
            Ok(merged) => {
                if let Some(world) = merged {
                    editor.document.replace_world(world);
                    editor.notices.note("The file had changed on disk, and your edits were merged into it.");
                    self.show(editor);
                }
                self.saved(editor);
            }
            Err(WorldError::Conflicts { conflicts, .. }) => {
                self.dialog = Some(Dialog::Conflicts(conflicts.iter().map(ToString::to_string).collect()));
            }
            // It was opened only to read.
            Err(WorldError::Save(SaveError::NoFile)) => self.request(Step::Choose(Purpose::SaveAs)),
            Err(error) => return Err(error).context("nothing was saved; try Save as"),
        }
        Ok(())
    }

    pub(super) fn save_as(&mut self, editor: &mut Editor, path: &Path) -> Result<()> {
        let origin = editor.document.origin.clone();
        if let Origin::Live(_) = origin {
            let mut copy = editor.document.ask(World::fork_blocking)?;
            // The server's path to its tileset means nothing here.
            if host::file_of(copy.tileset()).is_none() {
                copy.hold_tileset();
            }
            host::save_as(&mut copy, &origin, None, path)?;
            editor.notices.note(format!("Saved a copy as {}", path.display()));
            return Ok(());
        }
        if matches!(&origin, Origin::File(own) if host::is_same_file(own, path)) {
            // Writing over it would lose whatever others have saved there since.
            let merged = host::save_merging(editor.document.world_mut(), None);
            ensure!(
                !matches!(merged, Err(WorldError::Save(SaveError::NoFile))),
                "{} is open only to read; save it under another name",
                path.display()
            );
            return self.finish_merge(editor, merged);
        }
        if !matches!(origin, Origin::File(_) | Origin::Memory)
            && editor.document.world().settings().tileset.is_some()
        {
            editor.notices.add(Severity::Warning, "unless it is a pack, the saved world needs its tileset beside it; exporting a pack keeps both");
        }
        let home = editor.document.home.clone();
        editor.document.origin = host::save_as(editor.document.world_mut(), &origin, home.as_ref(), path)
            .context("nothing was saved")?;
        editor.document.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.saved(editor);
        Ok(())
    }

    fn saved(&mut self, editor: &mut Editor) {
        editor.document.is_only_here = false;
        editor.notices.note(format!("Saved {}", editor.document.name));
        self.after_save.take().into_iter().for_each(|step| self.request(step));
    }
}
