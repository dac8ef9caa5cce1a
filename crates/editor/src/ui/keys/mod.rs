//! Which key does what: the defaults, the user's changes to them, and the text that keeps those between runs.

mod held;
mod window;

pub(super) use held::Held;
pub(super) use window::show;

use super::commands::{self, Command};
use crate::host::Shelf;
use anyhow::{Context as _, Result, anyhow};
use eframe::egui::{Context, Id, InputState, Key, KeyboardShortcut, Modifiers};
use std::collections::BTreeMap;
use std::sync::Arc;

const SETTING: &str = "keys.toml";
const MODIFIERS: [(&str, Modifiers); 3] =
    [("Ctrl+", Modifiers::COMMAND), ("Alt+", Modifiers::ALT), ("Shift+", Modifiers::SHIFT)];

/// Anything that can have a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Command(Command),
    Held(Held),
}

/// When a key is listened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    Always,
    Editing,
    /// While the button is down. It then has the key to itself.
    Dragging,
    Playing,
}

impl Action {
    fn all() -> impl Iterator<Item = Self> {
        commands::all().map(Self::Command).chain(Held::all().map(Self::Held))
    }

    /// It is also what the user's changes are kept under.
    fn name(self) -> &'static str {
        match self {
            Self::Command(command) => command.name().trim_end_matches('…'),
            Self::Held(held) => held.name(),
        }
    }

    fn when(self) -> When {
        match self {
            Self::Command(command) if command.works_in_play() => When::Always,
            Self::Command(_) => When::Editing,
            Self::Held(held) => held.when(),
        }
    }

    fn defaults(self) -> Vec<KeyboardShortcut> {
        match self {
            Self::Command(command) => {
                let own = commands::shortcuts().filter(|own| own.0 == command);
                own.map(|(_, modifiers, key)| KeyboardShortcut::new(modifiers, key)).collect()
            }
            Self::Held(held) => {
                held.defaults().iter().map(|key| KeyboardShortcut::new(Modifiers::NONE, *key)).collect()
            }
        }
    }

    /// The system sends the clipboard's as events of their own, and Escape also closes menus and dialogs.
    fn is_fixed(self) -> bool {
        matches!(self, Self::Command(Command::Cut | Command::Copy | Command::Paste | Command::Back))
    }
}

fn write_shortcut(shortcut: &KeyboardShortcut) -> String {
    let held = MODIFIERS.iter().filter(|(_, modifier)| shortcut.modifiers.contains(*modifier));
    held.map(|(name, _)| *name).chain([shortcut.logical_key.name()]).collect()
}

fn read_shortcut(text: &str) -> Result<KeyboardShortcut> {
    let (mut rest, mut modifiers) = (text, Modifiers::NONE);
    while let Some((name, modifier)) = MODIFIERS.iter().find(|(name, _)| rest.starts_with(name)) {
        (rest, modifiers) = (&rest[name.len()..], modifiers.plus(*modifier));
    }
    Ok(KeyboardShortcut::new(
        modifiers,
        Key::from_name(rest).ok_or_else(|| anyhow!("there is no key `{text}`"))?,
    ))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Keymap {
    /// By the action's name. Those that only another version of the editor has are kept.
    changed: BTreeMap<String, Vec<KeyboardShortcut>>,
}

impl Keymap {
    /// The one in use.
    pub(super) fn of(context: &Context) -> Arc<Self> {
        context.data(|data| data.get_temp(Id::unique(SETTING))).unwrap_or_default()
    }

    fn read(text: &str) -> Result<Self> {
        let lists: BTreeMap<String, Vec<String>> = toml::from_str(text)?;
        let read = |(name, keys): (String, Vec<String>)| {
            let keys: Result<_> = keys.iter().map(|key| read_shortcut(key)).collect();
            Ok((name.clone(), keys.with_context(|| format!("`{name}`"))?))
        };
        Ok(Self { changed: lists.into_iter().map(read).collect::<Result<_>>()? })
    }

    fn write(&self) -> Result<String> {
        let lists =
            self.changed.iter().map(|(name, keys)| (name, Vec::from_iter(keys.iter().map(write_shortcut))));
        Ok(toml::to_string(&BTreeMap::from_iter(lists))?)
    }

    pub(super) fn keys(&self, action: Action) -> Vec<KeyboardShortcut> {
        let changed = self.changed.get(action.name()).filter(|_| !action.is_fixed());
        changed.cloned().unwrap_or_else(|| action.defaults())
    }

    fn is_changed(&self, action: Action) -> bool {
        self.changed.contains_key(action.name())
    }

    fn set(&mut self, action: Action, keys: Vec<KeyboardShortcut>) {
        if keys == action.defaults() {
            self.changed.remove(action.name());
        } else {
            self.changed.insert(action.name().into(), keys);
        }
    }

    /// The other actions that a key of this one sets off too, each with its own key.
    fn clashes(&self, action: Action, key: KeyboardShortcut) -> Vec<(Action, KeyboardShortcut)> {
        let is_heard = |other: &Action| {
            *other != action
                && (other.when() == action.when() || [other.when(), action.when()].contains(&When::Always))
        };
        let theirs = Action::all()
            .filter(is_heard)
            .flat_map(|other| self.keys(other).into_iter().map(move |own| (other, own)));
        let is_same = |(other, own): &(Action, KeyboardShortcut)| {
            // A key that is held also counts with Shift, which hurries.
            let is_held = matches!(action, Action::Held(_)) || matches!(other, Action::Held(_));
            let bare = |key: &KeyboardShortcut| Modifiers {
                shift: key.modifiers.shift && !is_held,
                ..key.modifiers
            };
            own.logical_key == key.logical_key && bare(own) == bare(&key)
        };
        theirs.filter(is_same).collect()
    }

    /// Of two commands that have a key, the one that the user gave it to wins.
    pub(super) fn command(&self, key: Key, modifiers: Modifiers) -> Option<Command> {
        let has_it =
            |own: &KeyboardShortcut| own.logical_key == key && modifiers.matches_exact(own.modifiers);
        let found = commands::all().filter(|command| self.keys(Action::Command(*command)).iter().any(has_it));
        found.min_by_key(|command| !self.is_changed(Action::Command(*command)))
    }

    pub(super) fn has(&self, held: Held, key: Key) -> bool {
        match self.changed.get(held.name()) {
            Some(keys) => keys.iter().any(|own| own.logical_key == key),
            None => held.defaults().contains(&key),
        }
    }

    pub(super) fn is_down(&self, held: Held, input: &InputState) -> bool {
        input.keys_down.iter().any(|key| self.has(held, *key))
    }
}

/// Whether a key runs a command. The clipboard's must reach the system, which sends them as events of their own.
#[cfg(target_arch = "wasm32")]
pub(crate) fn takes_key(context: &Context, key: Key, modifiers: Modifiers) -> bool {
    Keymap::of(context).command(key, modifiers).is_some_and(|command| !Action::Command(command).is_fixed())
}

/// An action's first key as the user reads it, or an empty text.
pub(super) fn shown(context: &Context, action: Action) -> String {
    Keymap::of(context).keys(action).first().map_or(String::new(), |key| context.format_shortcut(key))
}

/// A hint, with the key of each action that it names as `{Turn}`.
pub(super) fn fill(context: &Context, hint: &str) -> String {
    let mut parts = hint.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let known = part
            .split_once('}')
            .and_then(|(name, rest)| Some((Action::all().find(|own| own.name() == name)?, rest)));
        match known.map(|(action, rest)| (action.name(), shown(context, action), rest)) {
            Some((name, key, rest)) if key.is_empty() => format!("{text}“{name}”{rest}"),
            Some((_, key, rest)) => text + &key + rest,
            None => format!("{text}{{{part}"),
        }
    })
}

fn kept(shelf: &Shelf) -> Result<Keymap> {
    let read = || shelf.setting(SETTING)?.map_or(Ok(Keymap::default()), |text| Keymap::read(&text));
    read().with_context(|| format!("cannot read your keys in {}", shelf.locate_setting(SETTING)))
}

/// Takes up the keys that the user left, and keeps later changes on the same shelf.
pub(crate) fn install(context: &Context, shelf: Shelf) -> Result<()> {
    let keymap = kept(&shelf);
    context.data_mut(|data| data.insert_temp(Id::unique(SETTING), shelf));
    context.data_mut(|data| keymap.map(|keymap| _ = data.insert_temp(Id::unique(SETTING), Arc::new(keymap))))
}

/// Changes the keys in use, and those that are kept, which another window may have changed too.
fn change(context: &Context, change: impl Fn(&mut Keymap)) -> Result<()> {
    let mut keymap = Keymap::of(context);
    change(Arc::make_mut(&mut keymap));
    context.data_mut(|data| data.insert_temp(Id::unique(SETTING), keymap.clone()));
    let shelf: Shelf =
        context.data(|data| data.get_temp(Id::unique(SETTING))).context("there is nowhere to keep keys")?;
    let keep = || {
        // Only a reset of all replaces a text that has a mistake.
        let mut kept = kept(&shelf)
            .or_else(|error| Some(Keymap::default()).filter(|own| *own == *keymap).ok_or(error))?;
        change(&mut kept);
        shelf.keep_setting(SETTING, &kept.write()?)
    };
    keep().context("the change lasts only until the editor closes")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::Tweak;

    #[test]
    fn no_key_has_two_meanings_and_no_two_actions_have_one_name() {
        let keymap = Keymap::default();
        assert!(Held::all().enumerate().all(|(place, held)| held as usize == place));
        for action in Action::all() {
            assert_eq!(Action::all().filter(|other| other.name() == action.name()).count(), 1, "{action:?}");
            keymap
                .keys(action)
                .into_iter()
                .for_each(|key| assert_eq!(keymap.clashes(action, key), [], "{action:?}"));
        }
    }

    #[test]
    fn changed_keys_are_kept_with_those_of_other_versions_and_show_in_hints() {
        let (folder, context) = (tempfile::TempDir::new().unwrap(), Context::default());
        let (shelf, turn) = (Shelf::new(folder.path().into()), Command::Tweak(Tweak::Turn));
        shelf.keep_setting(SETTING, "Later = ['Ctrl+Shift+Plus']").unwrap();
        install(&context, shelf.clone()).unwrap();
        change(&context, |keymap| keymap.set(Action::Command(turn), vec![read_shortcut("V").unwrap()]))
            .unwrap();
        assert_eq!(
            shelf.setting(SETTING).unwrap().unwrap(),
            "Later = [\"Ctrl+Shift+Plus\"]\nTurn = [\"V\"]\n"
        );

        let context = Context::default();
        install(&context, shelf.clone()).unwrap();
        let commands = [Key::V, Key::R].map(|key| Keymap::of(&context).command(key, Modifiers::NONE));
        assert_eq!(commands, [Some(turn), None]);
        assert_eq!(fill(&context, "{Turn} turns {it}, {Shadows}"), "V turns {it}, “Shadows”");

        shelf.keep_setting(SETTING, "Turn = ['Hyper+Q']").unwrap();
        let error = format!("{:#}", install(&context, shelf.clone()).unwrap_err());
        assert!(error.ends_with("keys.toml: `Turn`: there is no key `Hyper+Q`"), "{error}");
        assert!(change(&context, |keymap| keymap.set(Action::Command(turn), vec![])).is_err());
    }
}
