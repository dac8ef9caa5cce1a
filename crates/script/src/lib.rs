//! Edits as words: the verbs of `tilecraft edit`. `docs/command-line.md` lists them.
//!
//! ```
//! use tilecraft::{Slot, World, script};
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass  # a lawn\nerase 4,0,4 5,0,5")?;
//! assert_eq!(world.loaded_map(Slot::Body)?.len(), 96);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(clippy::missing_errors_doc)]

mod brushes;
mod cells;
mod describe;
#[cfg(feature = "live")]
pub mod live;
mod noise;
mod prefabs;
pub mod samples;
mod terrain;
mod words;

pub use describe::describe_blocking;
pub use terrain::Terrain;

use tilecraft_tileset::text;
use tilecraft_world::{History, Transaction, World, WorldError};
use words::Words;

/// Reads a verb's words and describes its change. It may load chunks, and changes only the clipboard.
type Describe = fn(&mut World, &mut Words<'_>) -> Result<Transaction, VerbError>;

/// Each verb's name, what follows it, and what it does.
const VERBS: &[(&str, &str, Describe)] = &[
    ("fill", "A B KIND [--side -x|+x|-z|+z] [--turn N] [--mirror x|z]", cells::fill),
    ("erase", "A B", cells::erase),
    ("copy", "A B", cells::copy),
    ("cut", "A B", cells::cut),
    ("paste", "X,Y,Z [--turn N] [--mirror x|z] [--overlay]", cells::paste),
    ("move", "A B X,Y,Z [--turn N] [--mirror x|z] [--overlay]", cells::shift),
    ("pin", "X,Y,Z KIND|empty", brushes::pin),
    ("unpin", "X,Y,Z", brushes::unpin),
    ("paint", "NAME X,Y,Z KIND|empty", brushes::paint),
    ("path", "NAME STYLE P P...", brushes::path),
    ("move-node", "NAME P P", brushes::move_node),
    ("move-edge", "NAME P DX,DZ", brushes::move_edge),
    ("branch", "NAME P P", brushes::branch),
    ("split", "NAME P", brushes::split),
    ("course", "NAME P stairs|bend-x|bend-z", brushes::course),
    ("delete-node", "NAME P", brushes::delete_node),
    ("delete-edge", "NAME P", brushes::delete_edge),
    ("offset", "NAME DX,DY,DZ", brushes::offset),
    ("turn", "NAME X,Z QUARTERS", brushes::turn),
    (
        "area",
        "NAME STYLE (--rect X,Z X,Z | --circle X,Z R | --polygon X,Z X,Z X,Z...) [--seed N] [--height Y]",
        brushes::area,
    ),
    ("style", "NAME STYLE", brushes::style),
    ("mask", "NAME (inside AREA | outside AREA | off)", brushes::mask),
    ("rank", "NAME N|default", brushes::rank),
    ("rename", "NAME NEW", brushes::rename),
    ("duplicate", "NAME NEW", brushes::duplicate),
    ("enable", "NAME", brushes::enable),
    ("disable", "NAME", brushes::disable),
    ("remove", "NAME", brushes::remove),
    ("bake", "NAME", brushes::bake),
    ("prefab", "NAME (A B | --tile KIND | --clipboard)", prefabs::prefab),
    ("prefab-set", "PREFAB X,Y,Z KIND|empty [--side SIDE] [--turn N]", prefabs::prefab_set),
    ("prefab-clears", "PREFAB on|off", prefabs::prefab_clears),
    ("remove-prefab", "PREFAB", prefabs::remove_prefab),
    ("place", "NAME PREFAB X,Y,Z [--turn N] [--mirror x|z] [--in OUTER]", prefabs::place),
    ("unnest", "OUTER NAME", prefabs::unnest),
    ("snap", "NAME PREFAB TO [--near X,Y,Z] [--doorway N] [--mirror x]", prefabs::snap),
    ("override", "NAME X,Y,Z KIND|empty [--side SIDE] [--turn N]", prefabs::override_cell),
    ("revert", "NAME", prefabs::revert),
    ("unpack", "NAME", prefabs::unpack),
];

/// Why one verb failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerbError {
    /// The words are not a verb as it is written.
    #[error("{0}")]
    Usage(String),
    /// There was no step to undo or redo.
    #[error("there is nothing to {0}")]
    NothingTo(&'static str),
    /// The clipboard is empty.
    #[error(
        "nothing has been copied; copy or cut earlier in the script, or give `edit` a `--clipboard FILE`"
    )]
    NothingCopied,
    /// The world refused the change.
    #[error(transparent)]
    World(#[from] WorldError),
}

/// Why a script failed. The world is as it was before the script.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct ScriptError {
    /// Counted from 1.
    pub line: usize,
    /// What went wrong there.
    pub cause: VerbError,
}

/// Every verb, as it is written.
pub fn usage() -> impl Iterator<Item = String> {
    VERBS
        .iter()
        .map(|(name, arguments, _)| format!("{name} {arguments}"))
        .chain(["undo".into(), "redo".into()])
}

/// Runs one verb, given as its words, and returns what undoes it.
///
/// # Errors
/// If the words are not a verb, or the world refuses the change.
pub fn run_verb_blocking(world: &mut World, words: &[impl AsRef<str>]) -> Result<Transaction, VerbError> {
    let transaction = describe_verb_blocking(world, words)?;
    Ok(world.apply_blocking(&transaction)?.undo)
}

/// The change that a verb stands for. It may load chunks, and changes only the clipboard.
///
/// # Errors
/// If the words are not a verb, or the world refuses the change.
pub fn describe_verb_blocking(
    world: &mut World,
    words: &[impl AsRef<str>],
) -> Result<Transaction, VerbError> {
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    let (&name, rest) = words.split_first().ok_or_else(|| VerbError::Usage("a verb is missing".into()))?;
    let Some((_, arguments, describe)) = VERBS.iter().find(|verb| verb.0 == name) else {
        return Err(VerbError::Usage(if name == "undo" || name == "redo" {
            format!("`{name}` stands alone on its line, and works only within a script")
        } else {
            format!(
                "there is no verb `{name}`{}",
                text::hint(&text::nearest(name, VERBS.iter().map(|verb| verb.0)))
            )
        }));
    };
    let mut words = Words::new(name, arguments, rest);
    let transaction = describe(world, &mut words)?;
    words.finish()?;
    Ok(transaction)
}

/// Runs a script with one verb a line, each of them one step for `undo` and `redo`. Words may be
/// quoted, and `#` begins a comment. Returns how many verbs it ran.
///
/// # Errors
/// For the first line that fails, after taking back those before it.
pub fn run_blocking(world: &mut World, script: &str) -> Result<usize, ScriptError> {
    let (mut history, mut count) = (History::for_script(), 0);
    for (line, text) in lines(script) {
        match run_line(world, &mut history, &text) {
            Ok(ran) => count += usize::from(!matches!(ran, Ran::Nothing)),
            Err(cause) => {
                let undone = take_back(world, &mut history);
                return Err(ScriptError { line, cause: undone.err().map_or(cause, Into::into) });
            }
        }
    }
    Ok(count)
}

/// Each with its number, however it ends and whatever spaces it has.
fn lines(script: &str) -> impl Iterator<Item = (usize, String)> {
    let lines = script.trim_start_matches('\u{FEFF}').lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|line| line.replace(['\u{A0}', '\u{202F}'], " ")))
}

fn take_back(world: &mut World, history: &mut History) -> Result<(), WorldError> {
    while world.blocking(|world| history.undo(world))?.is_some() {}
    Ok(())
}

/// What a line did.
enum Ran {
    Nothing,
    Undo,
    Redo,
    Verb(Transaction),
}

fn run_line(world: &mut World, history: &mut History, line: &str) -> Result<Ran, VerbError> {
    let words = shlex::split(line).ok_or_else(|| VerbError::Usage("a quotation is not closed".into()))?;
    match words.as_slice() {
        [] => Ok(Ran::Nothing),
        [word] if word == "undo" => world
            .blocking(|world| history.undo(world))?
            .map(|_| Ran::Undo)
            .ok_or(VerbError::NothingTo("undo")),
        [word] if word == "redo" => world
            .blocking(|world| history.redo(world))?
            .map(|_| Ran::Redo)
            .ok_or(VerbError::NothingTo("redo")),
        _ => {
            let transaction = describe_verb_blocking(world, &words)?;
            world.blocking(|world| history.apply(world, &words[0], &transaction))?;
            Ok(Ran::Verb(transaction))
        }
    }
}
