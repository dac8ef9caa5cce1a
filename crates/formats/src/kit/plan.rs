//! The tileset that is being written.

use super::names;
use super::pieces::{Piece, Source};
use super::pose::{Pose, turned};
use super::shape::{Hit, mean};
use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// Keys with their values as TOML.
pub(super) type Keys = Vec<(&'static str, String)>;

/// What a kind is, besides its model.
#[derive(Clone, Default)]
pub(super) struct Traits {
    /// Ends the kind's name if its model has a kind already.
    pub(super) suffix: &'static str,
    pub(super) tags: Vec<&'static str>,
    pub(super) slot: Option<&'static str>,
    /// Along X and Z, if more than one cell.
    pub(super) footprint: Option<[u8; 2]>,
    /// If it is not to be fitted to the model.
    pub(super) collision: Option<&'static str>,
    pub(super) copies: &'static [u8],
}

impl Traits {
    pub(super) fn new(suffix: &'static str, tags: &[&'static str]) -> Self {
        Self { suffix, tags: tags.to_vec(), ..Self::default() }
    }

    pub(super) fn slot(self, slot: &'static str) -> Self {
        Self { slot: Some(slot), ..self }
    }

    pub(super) fn collision(self, collision: &'static str) -> Self {
        Self { collision: Some(collision), ..self }
    }

    pub(super) fn footprint(self, cells: [u8; 2]) -> Self {
        Self { footprint: (cells != [1; 2]).then_some(cells), ..self }
    }

    pub(super) fn copies(self, copies: &'static [u8]) -> Self {
        Self { copies, ..self }
    }
}

struct Kind {
    name: String,
    source: Source,
    keys: Keys,
    properties: Keys,
}

pub(super) struct Plan {
    /// In the models' units.
    pub(super) cell: [f32; 3],
    pub(super) notes: Vec<String>,
    /// The names of the kinds that a style uses.
    pub(super) in_use: BTreeSet<String>,
    taken: BTreeSet<String>,
    kinds: Vec<Kind>,
    /// Whole tables, as TOML: the kinds that have no model, and the styles.
    tables: Vec<String>,
    styles: BTreeSet<String>,
    /// The invisible kinds that have been made, each with the name that was wished for.
    unseen: BTreeMap<&'static str, String>,
}

/// To four places, which is finer than any kit is modelled, and with no negative zero.
pub(super) fn number(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4 + 0.0
}

/// To five figures, since a kit may be in any unit.
pub(super) fn length(value: f32) -> f32 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

pub(super) fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    let line = items.join(", ");
    if line.len() <= 96 { format!("[{line}]") } else { format!("[\n    {},\n]", items.join(",\n    ")) }
}

/// A TOML string, or a key.
pub(super) fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A key of TOML.
pub(super) fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// One kind, or a list of them, on one line.
pub(super) fn choice(kinds: &[String]) -> String {
    match kinds {
        [kind] => quoted(kind),
        _ => format!("[{}]", Vec::from_iter(kinds.iter().map(|kind| quoted(kind))).join(", ")),
    }
}

pub(super) fn inline(keys: &[(&str, String)]) -> String {
    format!("{{ {} }}", Vec::from_iter(keys.iter().map(|(key, value)| format!("{key} = {value}"))).join(", "))
}

/// Names for a note.
pub(super) fn ticked<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))).join(", ")
}

fn table(header: &str, keys: &[(&str, String)]) -> String {
    keys.iter().fold(format!("[{header}]\n"), |text, (key, value)| text + key + " = " + value + "\n")
}

impl Plan {
    pub(super) fn new(cell: [f32; 3], taken: BTreeSet<String>, notes: Vec<String>) -> Self {
        let (in_use, styles) = Default::default();
        Self {
            cell,
            notes,
            in_use,
            taken,
            kinds: Vec::new(),
            tables: Vec::new(),
            styles,
            unseen: BTreeMap::new(),
        }
    }

    /// Of a cell, in its widths.
    pub(super) fn height(&self) -> f32 {
        self.cell[1] / self.cell[0]
    }

    pub(super) fn has(&self, piece: &Piece<'_>) -> bool {
        self.kinds.iter().any(|kind| kind.source == piece.source)
    }

    /// The cheapest collider that is true to a model.
    fn fit(&self, pose: &Pose<'_>, traits: &Traits) -> &'static str {
        let ([low, high], size) = (pose.bounds(), pose.size());
        let fill = |from: Vec3| {
            let (end, depth) = (high.dot(from), size.dot(from));
            // What is thin is as good as its box, however it is carved.
            let filled =
                |hit: &Hit| if depth < 0.3 * size.max_element() { 1.0 } else { 1.0 - (end - hit.at) / depth };
            mean(pose.view(from, 5).iter().map(|hit| hit.as_ref().map_or(0.0, filled)))
        };
        let is_box = traits.copies.is_empty() && Vec3::AXES.into_iter().all(|from| fill(from) > 0.85);
        let cell = [Vec3::new(-0.5, 0.0, -0.5), Vec3::new(0.5, self.height(), 0.5)];
        match () {
            () if !is_box => "mesh",
            () if traits.slot.is_none()
                && low.abs_diff_eq(cell[0], 0.02)
                && high.abs_diff_eq(cell[1], 0.02) =>
            {
                "box"
            }
            () if pose.piece.shape.triangle_count > 12 => "bounds",
            () => "mesh",
        }
    }

    /// The name of a kind that stands like this, which is made unless there is one.
    pub(super) fn kind(&mut self, pose: &Pose<'_>, traits: &Traits) -> String {
        let piece = pose.piece;
        let collision = match traits.collision {
            // Walkers climb only what is a ramp, whatever the file says.
            Some("ramp") => "ramp",
            _ if piece.has_collider => "mesh",
            given => given.unwrap_or_else(|| self.fit(pose, traits)),
        };
        let scale = turned(pose.scale, pose.turn).abs().to_array().map(number);
        // A model that is further off than a tileset can say fails alone, when it is loaded.
        let offset =
            (pose.shift / Vec3::new(1.0, self.height(), 1.0)).to_array().map(|v| number(v.clamp(-1e6, 1e6)));
        let keys = [
            Some(("model", quoted(piece.source.0.as_str()))),
            piece.source.1.as_deref().map(|node| ("node", quoted(node))),
            (!piece.hide.is_empty()).then(|| ("hide", list(piece.hide.iter().map(|node| quoted(node))))),
            (scale != [1.0; 3]).then(|| ("scale", list(scale))),
            (pose.turn != 0).then(|| ("turn", pose.turn.to_string())),
            (offset != [0.0; 3]).then(|| ("offset", list(offset))),
            (!traits.copies.is_empty()).then(|| ("copies", list(traits.copies))),
            traits.slot.map(|slot| ("slot", quoted(slot))),
            traits.footprint.map(|[x, z]| ("footprint", list([x, 1, z]))),
            (collision != "box").then(|| ("collision", quoted(collision))),
            (!traits.tags.is_empty()).then(|| ("tags", list(traits.tags.iter().map(|tag| quoted(tag))))),
        ];
        let keys = Vec::from_iter(keys.into_iter().flatten());
        if let Some(same) = self.kinds.iter().find(|kind| kind.keys == keys) {
            return same.name.clone();
        }
        let name = match self.has(piece) {
            true => names::unique(&format!("{}.{}", piece.kind, traits.suffix), &mut self.taken),
            false => piece.kind.clone(),
        };
        self.kinds.push(Kind {
            name: name.clone(),
            source: piece.source.clone(),
            keys,
            properties: Keys::new(),
        });
        name
    }

    /// Makes the kinds for a role in a style, and says so.
    pub(super) fn cast(
        &mut self,
        style: &str,
        role: &str,
        poses: &[Pose<'_>],
        traits: &Traits,
    ) -> Vec<String> {
        let kinds = Vec::from_iter(poses.iter().map(|pose| self.kind(pose, traits)));
        let mut note = format!("{style} {role}: {}", ticked(&kinds));
        if let [pose] = poses {
            let facts = [
                (pose.turn != 0).then(|| format!("with turn = {}", pose.turn)),
                (!pose.piece.hide.is_empty()).then(|| format!("with {} hidden", ticked(&pose.piece.hide))),
                (pose.scale != Vec3::ONE).then(|| "scaled to fit".into()),
            ];
            facts.iter().flatten().for_each(|fact| _ = write!(note, ", {fact}"));
        }
        self.notes.extend((!kinds.is_empty()).then_some(note));
        self.in_use.extend(kinds.clone());
        kinds
    }

    /// As [`cast`](Self::cast), for a key of the style. There is none if there are no pieces.
    pub(super) fn role<'a>(
        &mut self,
        style: &str,
        role: &'static str,
        poses: impl IntoIterator<Item = Pose<'a>>,
        traits: &Traits,
    ) -> Option<(&'static str, String)> {
        let kinds = self.cast(style, role, &Vec::from_iter(poses), traits);
        (!kinds.is_empty()).then(|| (role, choice(&kinds)))
    }

    /// Gives a kind a property that names another, unless it has it.
    pub(super) fn link(&mut self, from: &str, property: &'static str, to: &str) {
        let lacks =
            |kind: &&mut Kind| kind.name == from && kind.properties.iter().all(|own| own.0 != property);
        self.kinds.iter_mut().filter(lacks).for_each(|kind| kind.properties.push((property, quoted(to))));
    }

    /// Adds a kind that has no model.
    pub(super) fn plain_kind(&mut self, wish: &str, about: &str, keys: &[(&str, String)]) -> String {
        let name = names::unique(wish, &mut self.taken);
        self.tables.push(format!("# {about}\n{}", table(&format!("kinds.{}", key(&name)), keys)));
        name
    }

    fn unseen(&mut self, wish: &'static str, about: &str, key: (&str, String)) -> String {
        if !self.unseen.contains_key(wish) {
            let name = self.plain_kind(wish, about, &[("invisible", "true".into()), key]);
            self.unseen.insert(wish, name);
        }
        quoted(&self.unseen[wish])
    }

    /// The kind that makes room for a piece that brings its own ground, as TOML.
    pub(super) fn bed(&mut self) -> String {
        let about = "Takes the place of the ground under a path whose pieces bring their own.";
        self.unseen("bed", about, ("tags", list([quoted("ground")])))
    }

    /// The `gates` of a fence or a wall, as TOML. Where it has no gate, it leaves a gap.
    pub(super) fn gates(&mut self, gate: Option<&String>) -> String {
        let about = "Stands where a road or a river passes through a fence that has no gate.";
        let gate = gate
            .map_or_else(|| self.unseen("gap", about, ("collision", quoted("none"))), |gate| quoted(gate));
        inline(&["road", "rail", "water"].map(|tag| (tag, gate.clone())))
    }

    /// The name for a style: `wish`, or after the first, with a word that tells its piece from the first one's.
    pub(super) fn style_name(&mut self, wish: &str, piece: &Piece<'_>, first: &Piece<'_>) -> String {
        let word = piece.name.beyond(&first.name).filter(|_| self.styles.contains(wish));
        names::unique(&word.map_or(wish.to_owned(), |word| format!("{wish}.{word}")), &mut self.styles)
    }

    pub(super) fn style(&mut self, name: &str, sort: &str, keys: &[(&str, String)]) {
        self.tables
            .push(table(&format!("styles.{}", key(name)), &[&[("type", quoted(sort))], keys].concat()));
    }

    /// A table inside the style that was added last.
    pub(super) fn style_table(&mut self, name: &str, inner: &str, keys: &[(&str, String)]) {
        self.tables.push(table(&format!("styles.{}.{inner}", key(name)), keys));
    }

    pub(super) fn to_toml(&self) -> String {
        let mut text = format!(
            "# Guessed by `tilecraft tileset init`, which keeps your edits when you run it again.\n\
             # `tilecraft tileset sheet` draws it, so that a wrong turn shows.\n\
             # A turn is in quarters, each taking +Z to +X. An offset is in cells.\n\n\
             cell_size = {}\n",
            list(self.cell)
        );
        self.tables.iter().for_each(|table| text += &format!("\n{table}"));
        let mut kinds = Vec::from_iter(&self.kinds);
        kinds.sort_by_key(|kind| &kind.source);
        for kind in kinds {
            let properties = (!kind.properties.is_empty()).then(|| ("properties", inline(&kind.properties)));
            let keys = Vec::from_iter(kind.keys.iter().cloned().chain(properties));
            text += &format!("\n{}", table(&format!("kinds.{}", key(&kind.name)), &keys));
        }
        text
    }
}
