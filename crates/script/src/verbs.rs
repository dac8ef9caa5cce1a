//! The verbs that a script may use.

use crate::{VerbError, Words, brushes, cells, marks, objects, prefabs};
use std::{fmt, sync::Arc};
use tilecraft_tileset::text;
use tilecraft_world::{Transaction, World, WorldError};

type Describe = dyn Fn(&mut World, &mut Words<'_>) -> Result<Transaction, VerbError> + Send + Sync;
type BuiltIn = fn(&mut World, &mut Words<'_>) -> Result<Transaction, VerbError>;

/// Each verb's name, what follows it, and what it does.
const BUILT_IN: &[(&str, &str, BuiltIn)] = &[
    ("fill", "A B KIND [--side -x|+x|-z|+z] [--turn N] [--mirror x|z]", cells::fill),
    ("erase", "A B", cells::erase),
    ("copy", "A B", cells::copy),
    ("cut", "A B", cells::cut),
    ("paste", "X,Y,Z [--turn N] [--mirror x|z] [--overlay]", cells::paste),
    ("move", "A B X,Y,Z [--turn N] [--mirror x|z] [--overlay]", cells::shift),
    ("pin", "X,Y,Z (KIND [--side SIDE] [--turn N] [--mirror x|z] | empty [--only KIND])", marks::pin),
    ("unpin", "X,Y,Z", marks::unpin),
    ("paint", "NAME X,Y,Z (KIND [--side SIDE] [--turn N] [--mirror x|z] | empty)", marks::paint),
    ("path", "NAME STYLE P P...", brushes::path),
    ("connect", "NAME STYLE P P", brushes::connect),
    ("move-node", "NAME P P", brushes::move_node),
    ("move-edge", "NAME P DX,DZ", brushes::move_edge),
    ("branch", "NAME P P", brushes::branch),
    ("split", "NAME P", brushes::split),
    ("course", "NAME P stairs|bend-x|bend-z", brushes::course),
    ("edge-style", "NAME P STYLE|default", brushes::edge_style),
    ("reverse", "NAME P", brushes::reverse),
    ("delete-node", "NAME P", brushes::delete_node),
    ("delete-edge", "NAME P", brushes::delete_edge),
    ("offset", "NAME DX,DY,DZ", brushes::offset),
    ("turn", "NAME X,Z QUARTERS", brushes::turn),
    (
        "area",
        "NAME STYLE (--rect X,Z X,Z | --circle X,Z R | --polygon X,Z X,Z X,Z...) [--seed N] [--height Y] [--storeys N] [--rise N]",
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
    ("object", "NAME TYPE X,Y,Z [--turn N] [KEY=VALUE...]", objects::object),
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

/// A word that begins a line of a script, and the edit that it stands for. Cloning is cheap.
#[derive(Clone)]
pub struct Verb {
    name: Arc<str>,
    arguments: Arc<str>,
    describe: Arc<Describe>,
}

impl Verb {
    /// `arguments` is what follows the name in its usage, such as `X,Y,Z HEIGHT`.
    ///
    /// `describe` reads the words and returns the change, without applying it. It may load chunks and change
    /// the clipboard, and in a live world it may be called more than once. Words that it leaves are a mistake.
    ///
    /// # Panics
    /// If the name is `undo` or `redo`.
    pub fn new(
        name: &str,
        arguments: &str,
        describe: impl Fn(&mut World, &mut Words<'_>) -> Result<Transaction, VerbError> + Send + Sync + 'static,
    ) -> Self {
        assert!(!STEPS.contains(&name), "`{name}` belongs to scripts, and cannot be a verb");
        Self { name: name.into(), arguments: arguments.into(), describe: Arc::new(describe) }
    }
}

impl fmt::Debug for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Verb").field(&self.name).finish()
    }
}

/// Loads the objects that a verb looked for while they were not in memory, and says whether it must be described again.
fn load_what_it_missed(
    world: &mut World,
    described: &Result<Transaction, VerbError>,
) -> Result<bool, WorldError> {
    match described {
        Ok(transaction) => {
            let (changes, seen) = (transaction.object_changes(), world.objects().clone());
            world.blocking(|world| Ok(world.contents().require_objects(changes)?))?;
            Ok(!world.objects().ptr_eq(&seen) && world.objects().applied(changes).is_err())
        }
        Err(VerbError::World(WorldError::NotLoaded(needs))) => world.load_blocking(needs).map(|()| true),

        Err(_) => Ok(false),
    }
}

/// The words that a script has beside its verbs.
const STEPS: [&str; 2] = ["undo", "redo"];

/// The built-in verbs, and any of your own.
#[derive(Clone, Debug, Default)]
pub struct Verbs(Vec<Verb>);

impl Verbs {
    /// The built-in verbs.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more, which replaces any of the same name.
    #[must_use]
    pub fn with(mut self, verb: Verb) -> Self {
        self.0.retain(|own| own.name != verb.name);
        self.0.push(verb);
        self
    }

    /// Each one's name, its arguments and its code.
    fn all(&self) -> impl Iterator<Item = (&str, &str, &Describe)> {
        let kept = BUILT_IN.iter().filter(|(name, ..)| self.0.iter().all(|own| &*own.name != *name));
        let kept = kept.map(|(name, arguments, describe)| (*name, *arguments, describe as &Describe));
        kept.chain(self.0.iter().map(|own| (&*own.name, &*own.arguments, &*own.describe)))
    }

    /// Every verb, as it is written.
    pub fn usage(&self) -> Vec<String> {
        let verbs = self.all().map(|(name, arguments, _)| format!("{name} {arguments}"));
        verbs.chain(STEPS.map(String::from)).collect()
    }

    /// Runs one verb, given as its words, and returns what undoes it.
    ///
    /// # Errors
    /// If the words are not a verb, or the world refuses the change.
    pub fn run_verb_blocking(
        &self,
        world: &mut World,
        words: &[impl AsRef<str>],
    ) -> Result<Transaction, VerbError> {
        let transaction = self.describe_verb_blocking(world, words)?;
        Ok(world.apply_in_pieces_blocking(&transaction)?.undo)
    }

    /// The change that a verb stands for. It may load chunks, and changes only the clipboard.
    ///
    /// # Errors
    /// If the words are not a verb, or the world refuses the change.
    pub fn describe_verb_blocking(
        &self,
        world: &mut World,
        words: &[impl AsRef<str>],
    ) -> Result<Transaction, VerbError> {
        let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        let (&name, rest) =
            words.split_first().ok_or_else(|| VerbError::Usage("a verb is missing".into()))?;
        let (_, arguments, describe) =
            self.all().find(|verb| verb.0 == name).ok_or_else(|| self.no_such(name))?;
        if self.0.iter().any(|own| &*own.name == name) {
            // It may go by any object, and not say so.
            world.load_all_objects_blocking()?;
        }
        let attempt = |world: &mut World| {
            let (mut words, before) = (Words::new(name, arguments, rest), world.store().state());
            let described = describe(world, &mut words);
            if world.store().state() != before {
                return Err(VerbError::Applied(name.to_owned()));
            }
            described.and_then(|transaction| words.finish().map(|()| transaction))
        };
        let described = attempt(world);
        if !world.contents().has_regions() || !load_what_it_missed(world, &described)? {
            return described;
        }
        // Nothing is freed within a blocking call, so each try lacks less than the last.
        world.blocking(|world| {
            loop {
                let described = attempt(world);
                if !load_what_it_missed(world, &described)? {
                    return Ok(described);
                }
            }
        })?
    }

    fn no_such(&self, name: &str) -> VerbError {
        if STEPS.contains(&name) {
            return VerbError::Usage(format!(
                "`{name}` stands alone on its line, and works only within a script"
            ));
        }
        let nearest = || text::hint(&text::nearest(name, self.all().map(|verb| verb.0)));
        let hint = text::lookalike_hint(name).map_or_else(nearest, str::to_owned);
        VerbError::Usage(format!("there is no verb `{name}`{hint}"))
    }
}
