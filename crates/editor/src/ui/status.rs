//! The status bar, and the messages over the view.

use super::view::View;
use super::{Desk, keys, theme, tools, widgets};
use crate::editor::Editor;
use crate::notices::Severity;
use crate::session::{Dialog, Manner};
use eframe::egui::{
    Align, Align2, Area, Context, Id, Label, Layout, Order, ProgressBar, Rect, RichText, Ui, vec2,
};
use lucide_icons::Icon;

const PLAY_HINT: &str = "{Walk forward} {Step left} {Walk back} {Step right} walk, {Turn left} and {Turn right} turn, \
    {Open or jump} opens, {Pick up} picks up, {Put down} puts down. Drag to look. Escape stops.";
const FREE_HINT: &str = "{Walk forward} {Step left} {Walk back} {Step right} walk, Shift runs, \
    {Open or jump} opens or jumps, {Pick up} picks up, {Put down} puts down. Drag to look. Escape stops.";

/// What is going on in the background, and how far it has come.
fn activity(desk: &Desk) -> Option<(&str, f32)> {
    let (jobs, assets) = (&desk.session.jobs, desk.editor.world().asset_progress());
    let job = jobs.find(Manner::Saving).or(jobs.find(Manner::Background));
    let job = job.map(|job| (&*job.label, job.progress.fraction().unwrap_or(0.0)));
    job.or((!assets.is_done()).then(|| ("Loading models", assets.fraction()))).or(desk
        .editor
        .shown
        .progress()
        .map(|fraction| ("Loading", fraction)))
}

fn live(ui: &mut Ui, desk: &mut Desk) {
    let Some(replica) = desk.editor.document.replica() else { return };
    if !replica.has_joined() && ui.button("Join again…").clicked() {
        desk.session.dialog = Some(Dialog::Rejoin(String::new()));
    }
    let (text, colour) = match (replica.has_joined(), replica.peers().count()) {
        (false, _) => {
            let state = if desk.editor.is_cut_off { "Turned away" } else { "Reconnecting" };
            let edits = if replica.pending_edits() == 1 { "edit" } else { "edits" };
            (format!("{state}, with {} {edits} to send", replica.pending_edits()), theme::DANGER)
        }
        (true, 0) => ("Live".into(), theme::GOOD),
        (true, 1) => ("Live, with 1 other".into(), theme::GOOD),
        (true, others) => (format!("Live, with {others} others"), theme::GOOD),
    };
    ui.colored_label(colour, text)
        .on_hover_ui(|ui| replica.peers().for_each(|(_, peer)| _ = ui.label(peer.name())));
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &View) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            live(ui, desk);
            if let Some((label, fraction)) = activity(desk) {
                ui.add(
                    ProgressBar::new(fraction).desired_width(130.0).desired_height(6.0).fill(theme::ACCENT),
                );
                ui.weak(label);
            }
            if desk.editor.has_failures && ui.button("Load the missing parts again").clicked() {
                desk.editor.has_failures = false;
                desk.editor.shown.retry(desk.editor.document.world_mut());
            }
            view.pointed.iter().for_each(|pointed| _ = ui.label(pointed));
            let hint = if desk.editor.play.is_some() {
                if desk.editor.kit.walks_freely { FREE_HINT } else { PLAY_HINT }
            } else {
                view.hint.unwrap_or(tools::of(desk.editor.tool()).hint)
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(keys::fill(ui.ctx(), hint)).weak()).truncate())
            });
        });
    });
}

pub(super) fn show_notices(context: &Context, editor: &mut Editor, view: Rect) {
    if editor.notices.0.is_empty() {
        return;
    }
    let area =
        Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::LEFT_BOTTOM).fade_in(false);
    // A note does not stand in a tool's way.
    let lasts = editor.notices.0.iter().any(|notice| notice.severity != Severity::Note);
    area.fixed_pos(view.left_bottom() + vec2(12.0, -12.0)).interactable(lasts).show(context, |ui| {
        ui.set_max_width((view.width() - 24.0).clamp(160.0, 560.0));
        editor.notices.0.retain(|notice| {
            let (icon, colour) = match notice.severity {
                Severity::Note => (Icon::Info, theme::LINK),
                Severity::Warning => (Icon::TriangleAlert, theme::ACCENT),
                Severity::Error => (Icon::CircleAlert, theme::DANGER),
            };
            let card = theme::card().show(ui, |ui| {
                let line = ui.horizontal(|ui| {
                    ui.label(theme::icon(icon).color(colour));
                    ui.scope(|ui| {
                        ui.set_max_width(ui.available_width() - 30.0);
                        ui.add(Label::new(&notice.text).wrap().selectable(true));
                    });
                    notice.severity != Severity::Note && widgets::icon_button(ui, Icon::X, "Dismiss")
                });
                line.inner
            });
            !card.inner
        });
    });
}
