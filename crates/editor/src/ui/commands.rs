//! All that a menu, a button or a key can ask for.

use super::arrange::Arrange;
use super::keys::{self, Action, Keymap};
use super::{Desk, tools, widgets};
use crate::objects::fresh_name;
use crate::selection::{Selection, Tweak};
use crate::session::{Dialog, NewWorld, Purpose, Step};
use crate::tools::ToolKind;
use crate::views::Side;
use eframe::egui::{Button, Context, Event, Key, Modifiers, Response, Ui};
use lucide_icons::Icon;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    New,
    Open,
    OpenUrl,
    Join,
    Save,
    SaveAs,
    Import,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Delete,
    MakePrefab,
    Verbs,
    Tweak(Tweak),
    Frame,
    LevelUp,
    LevelDown,
    CutAway,
    Fly,
    Shadows,
    Stats,
    Play,
    Help,
    Back,
    Finish,
    Tool(ToolKind),
    Arrange(Arrange),
}

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// The keys that commands have until the user changes them. A command's first is the one that is shown. The tools have their keys in their own table.
const SHORTCUTS: &[(Command, Modifiers, Key)] = &[
    // A browser never gives a page Ctrl+N.
    (Command::New, if crate::host::HAS_FILES { CTRL } else { Modifiers::ALT }, Key::N),
    (Command::Open, CTRL, Key::O),
    (Command::Save, CTRL, Key::S),
    (Command::SaveAs, CTRL_SHIFT, Key::S),
    (Command::Import, CTRL, Key::I),
    (Command::Quit, CTRL, Key::Q),
    (Command::Undo, CTRL, Key::Z),
    (Command::Redo, CTRL_SHIFT, Key::Z),
    (Command::Redo, CTRL, Key::Y),
    (Command::Cut, CTRL, Key::X),
    (Command::Copy, CTRL, Key::C),
    (Command::Paste, CTRL, Key::V),
    (Command::Delete, NONE, Key::Delete),
    (Command::Delete, NONE, Key::Backspace),
    (Command::MakePrefab, CTRL, Key::G),
    (Command::Verbs, NONE, Key::F4),
    (Command::Tweak(Tweak::Turn), NONE, Key::R),
    (Command::Tweak(Tweak::Flip), NONE, Key::F),
    (Command::Tweak(Tweak::NextLook), NONE, Key::C),
    (Command::Arrange(Arrange::SelectAll), CTRL, Key::A),
    (Command::Arrange(Arrange::Duplicate), CTRL, Key::D),
    (Command::Arrange(Arrange::EditPrefab), CTRL, Key::E),
    (Command::Arrange(Arrange::Solo), NONE, Key::Slash),
    (Command::Arrange(Arrange::View(Side::Top)), NONE, Key::Num7),
    (Command::Arrange(Arrange::View(Side::Front)), NONE, Key::Num1),
    (Command::Arrange(Arrange::View(Side::Right)), NONE, Key::Num3),
    (Command::Arrange(Arrange::View(Side::Back)), CTRL, Key::Num1),
    (Command::Arrange(Arrange::View(Side::Left)), CTRL, Key::Num3),
    (Command::Arrange(Arrange::Opposite), NONE, Key::Num9),
    (Command::Arrange(Arrange::Orthographic), NONE, Key::Num5),
    (Command::Arrange(Arrange::FreeView), NONE, Key::Num0),
    (Command::Frame, NONE, Key::Home),
    (Command::Frame, NONE, Key::Period),
    (Command::LevelUp, NONE, Key::PageUp),
    (Command::LevelUp, NONE, Key::CloseBracket),
    (Command::LevelDown, NONE, Key::PageDown),
    (Command::LevelDown, NONE, Key::OpenBracket),
    (Command::CutAway, NONE, Key::Y),
    (Command::Fly, Modifiers::SHIFT, Key::F),
    (Command::Stats, NONE, Key::F2),
    (Command::Play, CTRL, Key::Enter),
    (Command::Help, NONE, Key::F1),
    (Command::Back, NONE, Key::Escape),
    (Command::Finish, NONE, Key::Enter),
];

/// Those that the user can give one.
const KEYLESS: &[Command] = &[
    Command::OpenUrl,
    Command::Join,
    Command::Shadows,
    Command::Arrange(Arrange::Lock),
    Command::Arrange(Arrange::Pins),
];

/// Each command once.
pub(super) fn all() -> impl Iterator<Item = Command> {
    let keyed = SHORTCUTS.chunk_by(|a, b| a.0 == b.0).map(|own| own[0].0);
    let keyed = keyed.filter(|command| crate::host::HAS_FILES || *command != Command::Quit);
    keyed.chain(tools::all().map(|tool| Command::Tool(tool.kind))).chain(KEYLESS.iter().copied())
}

pub(super) fn shortcuts() -> impl Iterator<Item = (Command, Modifiers, Key)> {
    SHORTCUTS.iter().copied().chain(tools::all().map(|tool| (Command::Tool(tool.kind), NONE, tool.key)))
}

impl Command {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::New => "New…",
            Self::Open => "Open…",
            Self::OpenUrl => "Open a URL…",
            Self::Join => "Join a live world…",
            Self::Save => "Save",
            Self::SaveAs => "Save as…",
            Self::Import => "Import…",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Cut => "Cut",
            Self::Copy => "Copy",
            Self::Paste => "Paste",
            Self::Delete => "Delete",
            Self::MakePrefab => "Make prefab…",
            Self::Verbs => "Run verbs…",
            Self::Tweak(tweak) => tweak.label(),
            Self::Frame => "Frame the selection",
            Self::LevelUp => "Level up",
            Self::LevelDown => "Level down",
            Self::CutAway => "Cut away above the level",
            Self::Fly => "Fly",
            Self::Shadows => "Shadows",
            Self::Stats => "Statistics",
            Self::Play => "Play",
            Self::Help => "Keys and mouse",
            Self::Back => "Back out",
            Self::Finish => "Finish the path or area",
            Self::Tool(kind) => tools::of(kind).name,
            Self::Arrange(own) => own.name(),
        }
    }

    pub(super) fn keys(self, context: &Context) -> String {
        keys::shown(context, Action::Command(self))
    }

    /// Where the list of keys has it.
    pub(super) fn group(self) -> &'static str {
        match self {
            Self::Tool(_) => "Tools",
            Self::Play => "Play",
            Self::Fly | Self::Frame => "Camera",
            Self::LevelUp | Self::LevelDown | Self::CutAway | Self::Shadows | Self::Stats | Self::Help => {
                "View"
            }
            Self::Arrange(
                Arrange::View(_) | Arrange::FreeView | Arrange::Opposite | Arrange::Orthographic,
            ) => "View",
            _ if self.is_for_files() => "File",
            _ => "Edit",
        }
    }

    fn is_for_files(self) -> bool {
        use Command::{Import, Join, New, Open, OpenUrl, Quit, Save, SaveAs};
        matches!(self, New | Open | OpenUrl | Join | Save | SaveAs | Import | Quit)
    }

    pub(super) fn works_in_play(self) -> bool {
        self.is_for_files()
            || matches!(self, Self::Shadows | Self::Stats | Self::Play | Self::Help | Self::Back)
    }

    /// For a command that is a switch, whether it is on.
    fn is_on(self, desk: &Desk) -> Option<bool> {
        match self {
            Self::CutAway => Some(desk.editor.level.cuts),
            Self::Fly => Some(desk.editor.rig.flies),
            Self::Shadows => Some(desk.has_shadows),
            Self::Stats => Some(desk.shows_stats),
            Self::Arrange(own) => own.is_on(&desk.editor),
            Self::Tool(kind) => Some(desk.editor.tool() == kind),
            _ => None,
        }
    }

    /// Why its key does nothing now. In Play the keys are the walker's, and Enter also presses buttons.
    fn excuse(self, desk: &Desk) -> Option<&'static str> {
        Some(match self {
            _ if desk.editor.play.is_some() => return None,
            Self::Undo => "There is nothing to undo.",
            Self::Redo => "There is nothing to redo.",
            Self::Cut | Self::Copy | Self::Delete if desk.editor.is_pressed() => {
                "Let go of the mouse button first."
            }
            Self::Cut | Self::Copy | Self::Delete => "Select something first.",
            Self::MakePrefab => "To make a prefab, first select a building, or drag a box with Select.",
            _ => return None,
        })
    }

    fn is_enabled(self, desk: &Desk) -> bool {
        let editor = &desk.editor;
        match self {
            Self::Quit => crate::host::HAS_FILES,
            _ if self.works_in_play() => true,
            _ if editor.play.is_some() => false,
            Self::Undo => editor.can_step_back(),
            Self::Redo => !editor.document.redo_labels().is_empty(),
            Self::Cut | Self::Copy => editor.selection != Selection::Nothing && !editor.is_pressed(),
            Self::Paste => editor.copied.is_some(),
            Self::Delete => editor.selection != Selection::Nothing && !editor.is_pressed(),
            Self::MakePrefab => editor.selection != Selection::Nothing && !editor.is_pressed(),
            Self::Finish => matches!(editor.tool(), ToolKind::Path | ToolKind::Area) && !editor.is_pressed(),
            _ => true,
        }
    }

    pub(super) fn run(self, context: &Context, desk: &mut Desk) {
        let Desk { editor, session, shows_stats, has_shadows, .. } = desk;
        match self {
            Self::New => session.dialog = Some(Dialog::New(NewWorld::default())),
            Self::Open => session.request(Step::Choose(Purpose::Open)),
            Self::OpenUrl => session.dialog = Some(Dialog::Url(String::new())),
            Self::Join => session.dialog = Some(Dialog::Join(String::new())),
            Self::Save => session.request(Step::Save),
            Self::SaveAs => session.request(Step::Choose(Purpose::SaveAs)),
            Self::Import => session.request(Step::Choose(Purpose::Import)),
            Self::Quit => session.request(Step::Quit),
            Self::Undo => editor.step_back(1),
            Self::Redo => editor.step_back(-1),
            Self::Cut | Self::Copy => {
                let text = editor.copy(self == Self::Cut);
                editor.notices.check(text).into_iter().for_each(|text| context.copy_text(text));
            }
            Self::Paste => paste(desk, ""),
            Self::Delete => {
                let selection = editor.selection;
                editor.set_tool(editor.tool());
                // What is left in the box is what the deleted thing had been put among.
                if matches!(selection, Selection::Box(area) if editor.document.loose_in(area).is_some()) {
                    editor.selection = Selection::Nothing;
                }
                let is_gone = editor.attempt(|document| selection.delete(document)).is_some();
                // Another corner has its number now.
                if let (Selection::Corner { brush, .. }, true) = (selection, is_gone) {
                    editor.selection = Selection::Brush(brush);
                }
            }
            Self::MakePrefab => {
                let name = fresh_name(editor.document.world(), "prefab");
                match editor.prefab_box() {
                    // The box shows while the prefab is being named.
                    Some(area) => {
                        (editor.selection, session.dialog) =
                            (Selection::Box(area), Some(Dialog::Prefab(area, name)))
                    }
                    None => editor.notices.note("That has no place in the world, so it cannot be a prefab."),
                }
            }
            Self::Verbs => desk.verbs.toggle(),
            Self::Tweak(tweak) => editor.tweak(tweak),
            Self::Frame => editor.frame_selection(),
            Self::LevelUp => editor.set_working_layer(editor.working_layer().saturating_add(1)),
            Self::LevelDown => editor.set_working_layer(editor.working_layer().saturating_sub(1)),
            Self::CutAway => editor.level.cuts ^= true,
            Self::Fly => editor.rig.flies ^= true,
            Self::Shadows => *has_shadows ^= true,
            Self::Stats => *shows_stats ^= true,
            Self::Play => editor.toggle_play(),
            Self::Help => session.dialog = Some(Dialog::Help),
            Self::Back => editor.escape(),
            Self::Finish => editor.finish(),
            Self::Tool(kind) => editor.set_tool(kind),
            Self::Arrange(own) => own.run(editor),
        }
        context.request_repaint();
    }

    fn offer(self, ui: &mut Ui, desk: &mut Desk, control: impl FnOnce(&mut Ui) -> Response) {
        let response =
            if self.is_enabled(desk) { control(ui) } else { ui.add_enabled_ui(false, control).inner };
        if response.clicked() {
            self.run(ui.ctx(), desk);
        }
    }

    fn tip(self, context: &Context) -> String {
        format!("{}   {}", self.name().trim_end_matches('…'), self.keys(context)).trim_end().into()
    }

    pub(super) fn menu_item(self, ui: &mut Ui, desk: &mut Desk) {
        let button = match self.is_on(desk) {
            Some(is_on) => Button::new((
                super::theme::icon(if is_on { Icon::SquareCheck } else { Icon::Square }),
                self.name(),
            )),
            None => Button::new(self.name()),
        };
        let button = button.shortcut_text(self.keys(ui.ctx()));
        self.offer(ui, desk, |ui| ui.add(button).accessible_name(self.name()));
    }

    pub(super) fn icon_button(self, ui: &mut Ui, desk: &mut Desk, icon: Icon, side: f32) {
        let (is_on, tip) = (self.is_on(desk) == Some(true), self.tip(ui.ctx()));
        self.offer(ui, desk, |ui| {
            widgets::icon_toggle(ui, icon, self.name(), is_on, side).on_hover_text(tip)
        });
    }

    pub(super) fn button(self, ui: &mut Ui, desk: &mut Desk, icon: Icon) {
        let tip = self.tip(ui.ctx());
        self.offer(ui, desk, |ui| widgets::labelled_button(ui, icon, self.name()).on_hover_text(tip));
    }
}

fn paste(desk: &mut Desk, text: &str) {
    let result = desk.editor.paste(text);
    desk.editor.notices.check(result);
}

/// Runs the commands whose keys were pressed. While text is being typed, only those for files count.
pub(super) fn take_shortcuts(context: &Context, desk: &mut Desk, has_keys: bool) {
    for event in context.input(|input| input.events.clone()) {
        let command = match event {
            Event::Copy => Some(Command::Copy),
            Event::Cut => Some(Command::Cut),
            Event::Paste(text) if has_keys && desk.editor.play.is_none() => {
                paste(desk, &text);
                None
            }
            Event::Key { key, pressed: true, modifiers, repeat, .. } => Keymap::of(context)
                .command(key, modifiers)
                // A key with no Ctrl may be meant for the text.
                .filter(|_| has_keys || modifiers.command)
                // The clipboard's keys come as events of their own, and a browser sends both.
                .filter(|command| !matches!(command, Command::Cut | Command::Copy | Command::Paste))
                .filter(|command| {
                    !repeat
                        || matches!(
                            command,
                            Command::Undo | Command::Redo | Command::LevelUp | Command::LevelDown
                        )
                }),
            _ => None,
        };
        match command.filter(|own| has_keys || own.is_for_files()) {
            Some(command) if command.is_enabled(desk) => command.run(context, desk),
            Some(command) => command.excuse(desk).into_iter().for_each(|text| desk.editor.notices.note(text)),
            None => {}
        }
    }
}
