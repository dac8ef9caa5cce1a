//! The window: a session and its editor, and the interface that shows them.

use crate::Studio;
use crate::document::Document;
use crate::editor::Editor;
use crate::host::{self, Shelf};
use crate::session::{Done, Manner, Purpose, Session, Step};
use crate::ui::{Desk, Screen};
use eframe::egui::{Context, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use std::time::Duration;

/// How often a live server is heard.
const LIVE_PERIOD: Duration = Duration::from_millis(40);

pub(crate) struct App {
    pub(crate) desk: Desk,
    pub(crate) screen: Screen,
    title: String,
    /// Told once the first world is open, as opening one clears the messages.
    keys_fault: Option<anyhow::Error>,
}

impl App {
    /// `name` is what others see in a live world.
    pub(crate) fn new(
        context: &Context,
        gpu: RenderState,
        shelf: Shelf,
        first: Step,
        name: String,
        studio: Studio,
    ) -> Self {
        let mut editor = Editor::new(Document::blank(), host::workers());
        editor.studio = studio;
        let keys_fault = crate::ui::install_keys(context, shelf.clone()).err();
        let desk = Desk::new(editor, Session::new(shelf, first));
        Self { desk, screen: Screen::new(context, gpu, name), title: String::new(), keys_fault }
    }

    /// All of a frame that must go on while the window is hidden.
    pub(crate) fn tick(&mut self, context: &Context) {
        let Desk { editor, session, .. } = &mut self.desk;
        if context.input(|input| input.viewport().close_requested()) && !session.has_quit() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            session.request(Step::Quit);
        }
        let files = context.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
        if !files.is_empty() {
            session.jobs.start(Manner::Blocking, "Reading the files", |_| async {
                Ok(Done::Chosen(Purpose::Import, host::dropped(files).await?))
            });
        }
        if let Some(fault) = self.keys_fault.take_if(|_| session.is_idle()) {
            editor.notices.check::<()>(Err(fault));
        }
        editor.poll();
        let waits =
            [session.update(editor), editor.notices.expire(), editor.document.replica().map(|_| LIVE_PERIOD)];
        waits.into_iter().flatten().for_each(|wait| context.request_repaint_after(wait));
        if session.has_quit() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        let is_unsaved = editor.is_unsaved();
        let title = format!("{}{} – Tilecraft", if is_unsaved { "• " } else { "" }, editor.document.name);
        if title != self.title {
            host::show_title(context, &title, is_unsaved);
            self.title = title;
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let revision = self.desk.editor.document.revision();
        self.screen.show(ui, &mut self.desk);
        // The panels that came before an edit show the world as it was.
        if self.is_busy() || self.desk.editor.document.revision() != revision {
            ui.ctx().request_repaint_after(Duration::from_millis(if self.desk.editor.is_busy() {
                0
            } else {
                15
            }));
        }
    }

    /// The nodes of networks and where each is in the window, for whatever drives it.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub(crate) fn nodes_on_screen(&mut self) -> Vec<(tilecraft::brush::Point, eframe::egui::Pos2)> {
        let (lens, origin) = (self.desk.editor.lens(), self.screen.view.rect().min);
        let nodes = self.desk.editor.handles().nodes();
        nodes
            .filter_map(|(node, point)| Some((node.at, origin + lens.project(point)?.to_array().into())))
            .collect()
    }

    /// Whether the picture will change without any input.
    pub(crate) fn is_busy(&self) -> bool {
        self.desk.editor.is_busy() || !self.desk.session.is_idle() || self.screen.is_busy()
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.tick(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
