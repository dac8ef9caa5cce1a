//! Which piece has which role in each style, as the tileset's text says.

mod edit;
mod gaps;
mod table;

pub(crate) use edit::{Change, add_style};
pub(crate) use gaps::MARKER;
pub(crate) use table::Duty;

use crate::toml_text;
use std::collections::BTreeMap;
use tilecraft::{Orientation, Slot, Tile, Tileset, World};
use tilecraft_formats::kit::Role;
use toml_edit::{DocumentMut, Item};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) kind: String,
    /// In quarters.
    pub(crate) turn: u8,
}

impl Piece {
    pub(crate) fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), turn: 0 }
    }

    pub(crate) fn turned(&self, quarters: u8) -> Self {
        Self { turn: (self.turn + quarters) % 4, ..self.clone() }
    }

    /// A pattern, which stands for many kinds, has none.
    pub(crate) fn tile(&self, world: &World) -> Option<Tile> {
        Some(world.tile(&self.kind).ok()?.with_orientation(Orientation::turn_y(self.turn.into())))
    }
}

/// One role of one style, with the pieces that take turns in it.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) duty: Duty,
    /// The keys that lead to its pieces from the top of the text. A rule that is yet to be made has none.
    path: Option<Vec<String>>,
    pub(crate) pieces: Vec<Piece>,
}

impl Part {
    /// The turns that a piece in it can be given. A wall stays along its border.
    pub(crate) fn turns(&self) -> &'static [u8] {
        if matches!(self.duty.role, Role::Wall | Role::Fence) { &[2] } else { &[1, 2, 3] }
    }
}

/// The roles of one style.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub(crate) parts: Vec<Part>,
    /// Of its first role's pieces, which a new piece gets too.
    tags: Vec<String>,
}

/// Where a piece is. With a `place` past the last, it is where one more would go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Seat {
    pub(crate) style: String,
    pub(crate) part: usize,
    pub(crate) place: usize,
}

/// The sheets of a tileset's styles, by name.
#[derive(Default)]
pub(crate) struct Roles {
    text: String,
    pub(crate) sheets: BTreeMap<String, Sheet>,
}

/// The items of a list, or the item itself.
fn each(item: &Item) -> Vec<&Item> {
    match item.is_array() || item.is_array_of_tables() {
        true => (0..).map_while(|place: usize| item.get(place)).collect(),
        false => vec![item],
    }
}

fn pieces(item: Option<&Item>) -> Vec<Piece> {
    let piece = |item: &Item| Piece {
        kind: item.as_str().or_else(|| item.get("kind")?.as_str()).unwrap_or_default().to_owned(),
        turn: item.get("turn").and_then(Item::as_integer).unwrap_or(0).rem_euclid(4) as u8,
    };
    item.filter(|item| item.as_str() != Some(MARKER)).into_iter().flat_map(each).map(piece).collect()
}

impl Sheet {
    fn new(tileset: &Tileset, name: &str, style: &Item) -> Self {
        let (duties, tag) = table::duties(style.get("type").and_then(Item::as_str).unwrap_or_default());
        let part = |duty: Duty, keys: &[&str]| Part {
            duty,
            path: Some(["styles", name].iter().chain(keys).map(|key| (*key).to_owned()).collect()),
            pieces: pieces(toml_text::get(style, keys)),
        };
        let kind_of = |part: &Part| Some(&tileset.kinds()[tileset.kinds().find(&part.pieces.first()?.kind)?]);
        let mut parts = Vec::from_iter(duties.iter().map(|duty| match duty.is_rule() {
            true => Part { duty: *duty, path: None, pieces: Vec::new() },
            false => part(*duty, &Vec::from_iter(duty.key.split('.'))),
        }));
        // What a rule is for shows in the slot of its pieces.
        for (place, rule) in style.get("along").into_iter().flat_map(each).enumerate() {
            let mut own = part(table::OTHER_RULE, &["along", &place.to_string(), "kinds"]);
            let Some(kind) = kind_of(&own) else { continue };
            let replaces = rule.get("replace").and_then(Item::as_bool) == Some(true);
            let role = match kind.slot {
                Slot::WallX | Slot::WallZ if replaces => Role::Wall,
                Slot::WallX | Slot::WallZ => Role::Fence,
                Slot::Prop => Role::Prop,
                _ if replaces => duties.first().map_or(Role::Thing, |first| first.role),
                _ => Role::Thing,
            };
            own.duty.role = role;
            match parts.iter_mut().find(|other| other.path.is_none() && other.duty.role == role) {
                Some(free) => *free = Part { duty: free.duty, ..own },
                None => parts.push(own),
            }
        }
        let is_fence = style.get("rank").and_then(Item::as_integer) == Some(table::FENCE_RANK);
        let tags = parts.first().and_then(kind_of).map(|kind| kind.tags.clone());
        Self { parts, tags: tags.unwrap_or_else(|| vec![if is_fence { "fence" } else { tag }.to_owned()]) }
    }

    fn first(&self, label: &str) -> Option<&Piece> {
        self.parts.iter().find(|part| part.duty.label == label)?.pieces.first()
    }
}

impl Roles {
    /// Reads the tileset again if its text has changed.
    pub(crate) fn follow(&mut self, tileset: &Tileset) {
        if self.text != tileset.text() {
            *self = Self::in_text(tileset, &tileset.text().parse().unwrap_or_default());
            tileset.text().clone_into(&mut self.text);
        }
    }

    fn in_text(tileset: &Tileset, toml: &DocumentMut) -> Self {
        let starter: DocumentMut = Tileset::starter_styles().parse().unwrap_or_default();
        let sheet = |name: &String| {
            let style = [toml, &starter]
                .into_iter()
                .find_map(|own| toml_text::get(own.as_item(), &["styles", name]))?;
            Some((name.clone(), Sheet::new(tileset, name, style)))
                .filter(|(_, sheet)| !sheet.parts.is_empty())
        };
        Self { text: String::new(), sheets: tileset.styles().keys().filter_map(sheet).collect() }
    }

    pub(crate) fn part(&self, seat: &Seat) -> Option<&Part> {
        self.sheets.get(&seat.style)?.parts.get(seat.part)
    }

    pub(crate) fn piece(&self, seat: &Seat) -> Option<&Piece> {
        self.part(seat)?.pieces.get(seat.place)
    }

    /// Every piece of every style.
    pub(crate) fn all(&self) -> impl Iterator<Item = (Seat, &Part, &Piece)> {
        let parts = self
            .sheets
            .iter()
            .flat_map(|(style, sheet)| sheet.parts.iter().enumerate().map(move |part| (style, part)));
        parts.flat_map(|(style, (index, part))| {
            let seated =
                move |(place, piece)| (Seat { style: style.clone(), part: index, place }, part, piece);
            part.pieces.iter().enumerate().map(seated)
        })
    }
}
