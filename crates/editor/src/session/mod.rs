//! The life of documents: opening, saving, importing, exporting, recovering, and never leaving one unasked.

mod adding;
mod autosave;
mod export;
mod jobs;
mod kit;
mod offer;
mod open;
mod recovery;
mod save;
mod step;
mod stored;

pub(crate) use export::Export;
pub(crate) use jobs::{Done, Jobs, Manner, Opened, until};
pub(crate) use offer::Offer;
pub(crate) use open::{NewWorld, Sample};
pub(crate) use recovery::{KEPT_DAYS, Record};
pub(crate) use step::{Dialog, Purpose, Source, Step};

use crate::document::{Document, Origin};
use crate::editor::Editor;
use crate::host::{self, Shelf, Watch};
use crate::loose;
use crate::notices::Severity;
use crate::play::Play;
use crate::selection::Selection;
use crate::tools::ToolKind;
use crate::workshop::Workshop;
use anyhow::Result;
use autosave::Autosave;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;
use tilecraft::brush::Diagnostic;
use tilecraft::{CellBox, Clipboard, Orientation, World};
use tilecraft_formats::heightmap::Encoding;
use tilecraft_formats::{ImportOptions, Imported};

pub(crate) struct Session {
    pub(crate) jobs: Jobs,
    pub(crate) dialog: Option<Dialog>,
    /// What to do once the document is saved.
    pub(crate) after_save: Option<Step>,
    /// The faults of the whole world, and the revision that they were found in.
    pub(crate) checked: Option<(u64, Vec<Diagnostic>)>,
    /// Whether files are chosen in the system's dialogs, or by typing their paths.
    pub(crate) has_dialogs: bool,
    /// Whether the Kit panel is open, as it is once a kit has come.
    pub(crate) shows_kit: bool,
    steps: VecDeque<Step>,
    autosave: Autosave,
    watch: Watch,
    /// Whether the first step is waiting for the rest of a world that is elsewhere.
    is_fetching: bool,
    /// Whether the camera has yet to find what there is to see.
    is_lost: bool,
    is_quitting: bool,
    /// Whether the user has been asked for another URL since a live server turned this editor away.
    has_asked_to_rejoin: bool,
}

impl Session {
    pub(crate) fn new(shelf: Shelf, first: Step) -> Self {
        let mut jobs = Jobs::default();
        let own = shelf.clone();
        jobs.start(Manner::Silent, "Looking for autosaves", |_| async move {
            let mut records = recovery::list(&own).await?;
            records.retain(|record| !record.is_discarded);
            Ok(if records.is_empty() { Done::Nothing } else { Done::Recoverable(records) })
        });
        Self {
            jobs,
            dialog: None,
            after_save: None,
            checked: None,
            has_dialogs: true,
            shows_kit: false,
            steps: [first].into(),
            autosave: Autosave::new(shelf),
            watch: Watch::default(),
            is_fetching: false,
            is_lost: false,
            is_quitting: false,
            has_asked_to_rejoin: false,
        }
    }

    pub(crate) fn request(&mut self, step: Step) {
        self.steps.push_back(step);
    }

    /// Opens a world, looks into a folder or a zip, and asks how to import anything else.
    pub(crate) fn take_file(&mut self, source: Source) {
        if source.is_bundle() || source.is_world() {
            self.request(Step::opening(source));
        } else {
            self.dialog = Some(Dialog::Import(source, Encoding::Grey));
        }
    }

    /// Goes on with a path that was chosen. `may_replace` says that the user has agreed to replace that very file.
    pub(crate) fn take_path(&mut self, purpose: Purpose, path: PathBuf, may_replace: bool) {
        let completed = purpose.completed(path.clone());
        match purpose {
            Purpose::Open if !Source::Path(path.clone()).is_bundle() => {
                self.request(Step::Open(Source::Path(path)))
            }
            _ if !purpose.writes() => self.take_file(Source::Path(path)),
            _ if (completed != path || !may_replace) && completed.exists() => {
                self.dialog = Some(Dialog::Replace(purpose, completed));
            }
            _ => self.write_to(purpose, completed),
        }
    }

    /// How many steps are waiting.
    pub(crate) fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub(crate) fn write_to(&mut self, purpose: Purpose, path: PathBuf) {
        self.request(if let Purpose::Export(export) = purpose {
            Step::Export(export, path)
        } else {
            Step::SaveAs(path)
        });
    }

    /// Whether the window may close.
    pub(crate) fn has_quit(&self) -> bool {
        self.is_quitting && self.autosave.is_clear() && self.jobs.find(Manner::Background).is_none()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.steps.is_empty() && self.jobs.0.is_empty() && !self.is_lost
    }

    /// What the user has to wait for, and how far it has come.
    pub(crate) fn blocker(&self) -> Option<(&str, Option<f32>)> {
        let job = self
            .jobs
            .find(Manner::Blocking)
            .or(self.jobs.find(Manner::Background).filter(|_| self.is_quitting));
        job.map(|job| (&*job.label, job.progress.fraction()))
            .or(self.is_fetching.then_some(("Fetching all of the world", None)))
    }

    /// Whether the stream should rest, as it would free the chunks that are being gathered.
    pub(crate) fn is_fetching(&self) -> bool {
        self.is_fetching
    }

    /// Gives up on what the user is waiting for.
    pub(crate) fn cancel(&mut self) {
        self.jobs.0.retain(|job| job.manner != Manner::Blocking);
        self.steps.clear();
        (self.is_fetching, self.after_save, self.is_quitting) = (false, None, false);
    }

    /// The call for each frame. It says how soon it wants another.
    pub(crate) fn update(&mut self, editor: &mut Editor) -> Option<Duration> {
        for done in self.jobs.poll() {
            let result = done.and_then(|done| self.finish(editor, done));
            self.settle(editor, result);
        }
        let is_free = |jobs: &Jobs| jobs.find(Manner::Saving).or(jobs.find(Manner::Blocking)).is_none();
        // Half a drag is no state to save.
        while is_free(&self.jobs)
            && !editor.is_pressed()
            && let Some(step) = self.steps.pop_front()
        {
            if step.reads_everything() {
                let has_all = self.gather(&mut editor.document);
                self.is_fetching = matches!(has_all, Ok(false));
                if self.is_fetching {
                    self.steps.push_front(step);
                    break;
                } else if has_all.is_err() {
                    self.settle(editor, has_all.map(drop));
                    continue;
                }
            }
            let result = self.take(editor, step);
            self.settle(editor, result);
        }
        if self.is_lost && (editor.shown.is_settled || editor.is_pressed()) {
            self.is_lost = false;
            if !editor.is_pressed() {
                editor.frame_opened();
                editor.find_level();
            }
        }
        if editor.is_cut_off != self.has_asked_to_rejoin && self.dialog.is_none() && !editor.is_pressed() {
            self.has_asked_to_rejoin = editor.is_cut_off;
            self.dialog = editor.is_cut_off.then(|| Dialog::Rejoin(String::new()));
        }
        let mut wait = self.watch.period();
        if editor.play.is_none() && !editor.is_pressed() && is_free(&self.jobs) {
            let reloaded = self.watch.reload(&mut editor.document);
            if editor.notices.check(reloaded) == Some(true) {
                self.show(editor);
                editor.notices.0.retain(|notice| notice.severity != Severity::Error);
                editor.notices.note("Reloaded the tileset.");
            }
        }
        // What the walker changes is no part of the level, so the edits before Play cannot wait.
        if editor.play.as_ref().is_none_or(Play::is_untouched) && !editor.is_pressed() && is_free(&self.jobs)
        {
            let kept = (!self.is_quitting).then_some((&mut editor.document, editor.epoch));
            wait = wait
                .into_iter()
                .chain(self.autosave.update(kept, editor.play.is_some(), &mut self.jobs))
                .min();
        }
        if self.is_idle() { wait } else { Some(Duration::from_millis(30)) }
    }

    /// A failure ends whatever was to follow from it.
    fn settle(&mut self, editor: &mut Editor, result: Result<()>) {
        if editor.notices.check(result).is_none() {
            self.after_save = None;
        }
    }

    /// Asks for all of a world that comes over a network, and says whether it is here.
    fn gather(&self, document: &mut Document) -> Result<bool> {
        let Some(replica) = document.replica_mut() else { return host::fetch_all(document.world()) };
        replica.fetch_area(CellBox::EVERYWHERE);
        // With the server gone, what is here is all that there will be.
        Ok(!replica.has_joined() || !replica.is_loading())
    }

    fn take(&mut self, editor: &mut Editor, step: Step) -> Result<()> {
        // What the walker has changed is no part of the level.
        if editor.play.is_some() {
            editor.toggle_play();
        }
        editor.document.end_gesture()?;
        let step = match step {
            Step::Discarding(step) => *step,
            // Leaving the world to join it anew would lose the edits that wait for it.
            Step::Join { url, .. } | Step::Open(Source::Url(url)) if editor.document.waits_for(&url) => {
                Step::Rejoin(url)
            }
            step if step.leaves_document() && editor.document.is_unsaved() => {
                self.dialog = Some(Dialog::Unsaved(step));
                return Ok(());
            }
            step => step,
        };
        // An open prefab hides its placement, and what lies under that. No game may be given the level like that.
        if matches!(step, Step::Save | Step::SaveAs(_) | Step::Export(..))
            && Workshop::of(editor.document.world()).is_some()
        {
            editor.toggle_prefab()?;
            editor.notices.note("The open prefab was closed first.");
        }
        let (shelf, jobs) = (self.autosave.shelf.clone(), &mut self.jobs);
        if editor.document.replica().is_some_and(|own| !own.has_joined()) && step.reads_everything() {
            editor.notices.add(
                Severity::Warning,
                "the server cannot be reached, so this has only the parts that had been in sight",
            );
        }
        let opened = |opened: Result<Opened>| Ok(Done::Opened(Box::new(opened?)));
        let opens = |label: &str,
                     jobs: &mut Jobs,
                     future: std::pin::Pin<Box<dyn Future<Output = Result<Opened>>>>| {
            jobs.start(Manner::Blocking, label, |_| async move { opened(future.await) });
        };
        match step {
            Step::New(new) => opens("Making a world", jobs, Box::pin(open::new_world(new))),
            Step::Sample(sample) => {
                jobs.start(Manner::Blocking, "Building the sample", |progress| async move {
                    opened(open::sample(sample, progress).await)
                })
            }
            Step::Open(source) => {
                // A file has one writer, so this editor lets go of it first.
                if let (Source::Path(path), Origin::File(own)) = (&source, &editor.document.origin)
                    && host::is_same_file(path, own)
                {
                    self.watch = Watch::default();
                    editor.open(Document::blank());
                }
                opens(&format!("Opening {}", source.name()), jobs, Box::pin(open::source(source)));
            }
            Step::Join { url, tileset } => opens("Joining", jobs, Box::pin(open::join(url, tileset))),
            Step::Rejoin(url) => {
                self.has_asked_to_rejoin = false;
                editor.document.rejoin(url)?;
                editor.is_cut_off = false;
                editor.notices.0.retain(|notice| notice.severity != Severity::Error);
            }
            Step::FindAutosaves => jobs.start(Manner::Blocking, "Looking for autosaves", |_| async move {
                Ok(Done::Recoverable(recovery::list(&shelf).await?))
            }),
            Step::Recover(key, url) => {
                self.watch = Watch::default();
                editor.open(Document::blank());
                opens("Recovering", jobs, Box::pin(recovery::recover(shelf, key, url)));
            }
            Step::LastDownload => opens(
                "Opening",
                jobs,
                Box::pin(async {
                    let (name, bytes, home) = host::last_download().await?;
                    open::download(&name, bytes, home).await
                }),
            ),
            Step::DiscardAutosave(key) => {
                jobs.start(Manner::Silent, "Discarding", |_| recovery::discard(shelf, key))
            }
            Step::Choose(purpose) if self.has_dialogs => {
                let chosen =
                    host::choose(purpose, purpose.suggested_name(&editor.document), &editor.document.origin);
                jobs.start(
                    if host::HAS_FILES { Manner::Blocking } else { Manner::Silent },
                    "Choose a file",
                    |_| chosen,
                );
            }
            Step::Choose(purpose) => self.ask_path(editor, purpose),
            Step::Import { source, encoding, is_new_world } => {
                let (name, mut options) = (source.name(), ImportOptions::default());
                options.importers = editor.studio.importers().to_vec();
                let empty =
                    (!is_new_world).then(|| loose::empty_like(editor.document.world())).transpose()?;
                if !is_new_world {
                    options.suit(editor.document.world());
                }
                jobs.start(Manner::Blocking, format!("Importing {name}"), |progress| async move {
                    let imported = open::import(source, options, encoding, progress).await?;
                    let Some(empty) = empty else {
                        return opened(open::imported_world(name, imported).await);
                    };
                    let copying =
                        move || loose::copy_of_import(empty, &imported).map(|copy| (imported, copy));
                    Ok(Done::Imported(Box::new(host::background(copying).await??)))
                });
            }
            Step::Unpack(source)
                if !source.is_folder() && offer::is_for(editor.studio.importers(), &source.name()) =>
            {
                self.dialog = Some(Dialog::Import(source, Encoding::Grey))
            }
            Step::Unpack(source) => {
                let importers = editor.studio.importers().to_vec();
                jobs.start(Manner::Blocking, format!("Reading {}", source.name()), |_| async {
                    Ok(Done::Offered(host::background(move || Offer::of(source, &importers)).await??))
                })
            }
            Step::Kit { offer, is_new_world } => {
                jobs.start(Manner::Blocking, "Reading the models", |progress| async move {
                    if is_new_world {
                        return opened(kit::new_world(offer, progress).await);
                    }
                    let reading =
                        move || kit::Models::of(&offer, progress.reporter()).map(|models| (offer, models));
                    host::background(reading).await?.map(|(offer, models)| Done::Models(offer, models))
                })
            }
            Step::Save => self.save(editor)?,
            Step::SaveAs(path) => self.save_as(editor, &path)?,
            Step::Merge(side) => self.merge(editor, side)?,
            Step::Export(export, path) => {
                let copy = editor.document.ask(World::fork_blocking)?;
                jobs.start(Manner::Background, "Exporting", |progress| async move {
                    Ok(Done::Notes(
                        host::background(move || export.write(copy, &path, progress.reporter())).await??,
                    ))
                });
            }
            Step::Check => {
                let mut copy = editor.document.ask(World::fork_blocking)?;
                jobs.start(Manner::Blocking, "Checking the brushes", |_| async move {
                    Ok(Done::Checked(host::background(move || copy.brush_diagnostics_blocking()).await??))
                });
            }
            Step::Quit => self.is_quitting = true,
            Step::Discarding(step) => self.steps.push_front(*step),
        }
        Ok(())
    }

    fn ask_path(&mut self, editor: &Editor, purpose: Purpose) {
        let name = purpose.suggested_name(&editor.document);
        let path = if let Origin::File(own) = &editor.document.origin {
            own.with_file_name(name)
        } else {
            name.into()
        };
        self.dialog = Some(Dialog::Path(purpose, path.to_string_lossy().into_owned()));
    }

    fn finish(&mut self, editor: &mut Editor, done: Done) -> Result<()> {
        match done {
            Done::Nothing => {}
            Done::Notes(notes) => notes.into_iter().for_each(|note| editor.notices.note(note)),
            Done::Opened(opened) => self.adopt(editor, *opened),
            Done::Chosen(purpose, Source::Path(path)) => self.take_path(purpose, path, true),
            Done::Chosen(Purpose::Open, source) if !source.is_bundle() => self.request(Step::Open(source)),
            Done::Chosen(_, source) => self.take_file(source),
            Done::NotChosen => self.after_save = None,
            Done::NoDialog(purpose) => self.ask_path(editor, purpose),
            Done::Imported(import) => add_import(editor, import.0, import.1)?,
            Done::Offered(offer) => match &offer.levels[..] {
                [only] if !offer.has_kit() => self.take_file(offer.source(only)),
                _ => self.dialog = Some(Dialog::Offer(offer)),
            },
            Done::Models(offer, mut models) => {
                models.warnings.drain(..).for_each(|warning| editor.notices.add(Severity::Warning, warning));
                let added = editor.attempt(|document| adding::add(document, &offer.bundle, models));
                self.shows_kit |= added.map(|note| editor.notices.note(note)).is_some();
                self.show(editor);
            }
            Done::Saved(outcome) => self.finish_save(editor, *outcome)?,
            Done::Recoverable(records) if records.is_empty() => {
                editor.notices.note("There is no unsaved work to recover.")
            }
            Done::Recoverable(records) => self.dialog = Some(Dialog::Recover(records)),
            Done::Checked(found) => self.checked = Some((editor.document.revision(), found)),
        }
        Ok(())
    }

    fn adopt(&mut self, editor: &mut Editor, opened: Opened) {
        editor.open(opened.document);
        self.show(editor);
        opened.warnings.into_iter().for_each(|warning| editor.notices.add(Severity::Warning, warning));
        self.autosave.inherited = opened.recovered.or(self.autosave.inherited.take());
        self.shows_kit = opened.shows_kit;
        self.is_lost = opened.view.is_none();
        (editor.rig.camera, editor.level) =
            opened.view.unwrap_or((crate::rig::Rig::default().camera, editor.level));
        if self.is_lost {
            // The chunks' keys say roughly where the world is. Once they have come, the tiles say exactly.
            editor.frame_opened();
        }
    }

    /// Starts showing the document's world, which is new or has another tileset.
    fn show(&mut self, editor: &mut Editor) {
        (self.watch, self.checked) = (Watch::start(&mut editor.document), None);
        editor.restart();
    }
}

/// Stands an import in the middle of the view, selected so that it can be dragged.
fn add_import(editor: &mut Editor, mut imported: Imported, copy: Clipboard) -> Result<()> {
    let notes = std::mem::take(&mut imported.notes);
    let at = editor.aim_ahead().free().map_or(editor.focus(), |spot| spot.cell);
    let [x, _, z] = copy.area().size().map(|side| ((side - 1) / 2) as i32);
    let corner = crate::space::shifted(at, [-x, 0, -z]);
    let source = loose::Source::Import(imported.into());
    let area = editor.document.put_down("Import", copy.into(), source, corner, Orientation::IDENTITY)?;
    notes.into_iter().for_each(|note| editor.notices.add(Severity::Warning, note));
    editor.set_tool(ToolKind::Select);
    editor.selection = Selection::Box(area);
    editor.frame_selection();
    Ok(())
}
