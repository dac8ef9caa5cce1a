//! A first tileset for a folder of models, guessed from their names and shapes.
//!
//! Names say which models may be roads, rivers, walls or trees. Shapes say how large a cell is, where the
//! ground lies, and which way each piece faces.

mod names;
mod paths;
mod probe;
mod rooms;
mod scenery;

pub use names::stem;

use names::Name;
use probe::Shape;
use std::collections::BTreeSet;
use std::fmt::Write;
use tilecraft::stream::asset::AssetPath;
use tilecraft::{Model, Orientation};

/// A tileset, and what was guessed to make it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guess {
    /// The tileset file, which belongs in the folder that the models' paths start from.
    pub toml: String,
    /// One for each guess, in words for the user.
    pub notes: Vec<String>,
}

/// A model, and the kind that it is becoming.
struct Piece<'a> {
    path: &'a AssetPath,
    model: &'a Model,
    kind: String,
    name: Name,
    shape: Shape,
    turn: i32,
    /// In cells.
    offset: [f32; 3],
    /// Whether a guess has given it a role.
    is_placed: bool,
    tags: Vec<&'static str>,
    /// Further keys, as TOML.
    keys: Vec<(&'static str, String)>,
}

struct Kit<'a> {
    pieces: Vec<Piece<'a>>,
    /// In the models' units.
    cell: [f32; 3],
    /// Whole tables, as TOML: the kinds that have no model, and the styles.
    tables: Vec<String>,
    notes: Vec<String>,
}

/// Writes a tileset with a kind for each model, and the styles that the models seem to be for.
pub fn guess(models: &[(AssetPath, Model)]) -> Guess {
    let mut sorted: Vec<_> = models.iter().collect();
    sorted.sort_by_key(|(path, _)| path);
    let mut taken = BTreeSet::from(["fallback".to_owned()]);
    let piece = |(path, model): &'_ (AssetPath, Model)| {
        let stem = stem(path.as_str());
        (names::unique(stem, &mut taken), Name::new(stem), Shape::new(model))
    };
    let facts: Vec<_> = sorted.iter().copied().map(piece).collect();
    let pieces = sorted.into_iter().zip(facts).map(|((path, model), (kind, name, shape))| Piece {
        path,
        model,
        kind,
        name,
        shape,
        turn: 0,
        offset: [0.0; 3],
        is_placed: false,
        tags: Vec::new(),
        keys: Vec::new(),
    });
    let mut kit = Kit { pieces: pieces.collect(), cell: [1.0; 3], tables: Vec::new(), notes: Vec::new() };
    let (ways, room) = (paths::find(&kit.pieces), rooms::find(&kit.pieces));
    kit.measure(&ways, &room);
    scenery::ground(&mut kit, &mut taken);
    paths::lay_out(&mut kit, &ways, &mut taken);
    rooms::lay_out(&mut kit, &room);
    scenery::lay_out(&mut kit);
    if ways.is_empty() && room.is_empty() {
        kit.notes.push("no names suggest paths or rooms, so there are no styles for them".into());
    }
    Guess { toml: kit.to_toml(), notes: kit.notes }
}

/// To four places, which is finer than any kit is modelled, and with no negative zero.
fn number(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4 + 0.0
}

fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// A TOML string, or a key.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn kind_header(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    format!("[kinds.{}]", if is_bare { name.to_owned() } else { quoted(name) })
}

impl<'a> Kit<'a> {
    /// A cell is as wide as the pieces that must tile, and as tall as a wall or as a ramp rises.
    fn measure(&mut self, ways: &[paths::Way], room: &rooms::Room) {
        let tiling = ways.iter().map(paths::Way::straight).chain(room.wall).chain(room.floor);
        let tiling = tiling.chain(scenery::plain_tile(&self.pieces)).next().map(|index| &self.pieces[index]);
        let Some(sample) = tiling.filter(|piece| number(piece.shape.width()) > 0.0) else {
            return self.notes.push("cell: 1 unit a side, since no model looks like a tile".into());
        };
        let width = sample.shape.width();
        let wall = room.wall.map(|wall| (self.pieces[wall].shape.size()[1], wall));
        let ramp = ways.iter().find_map(|way| way.rise(&self.pieces));
        let tall = wall.or(ramp).filter(|(height, _)| *height > width / 100.0 && number(*height) > 0.0);
        self.cell = [width, tall.map_or(width, |(height, _)| height), width].map(|side| number(side) as f32);
        let mut note = format!("cell: {} wide, as `{}` is", number(width), sample.kind);
        if let Some((height, piece)) = tall {
            let _ = write!(note, ", and {} tall, as `{}` rises", number(height), self.pieces[piece].kind);
        }
        self.notes.push(note);
    }

    /// Turns a piece, centres it on its cell if its origin is elsewhere, and puts the height `level` of
    /// the model at `y` cells.
    fn place(&mut self, index: usize, turn: i32, level: f32, y: f32) -> &mut Piece<'a> {
        let (cell, piece) = (self.cell, &mut self.pieces[index]);
        let centre = Orientation::turn_y(turn).apply(piece.shape.centre());
        let [x, z] =
            [0, 2].map(|axis| centre[axis] / cell[axis]).map(|off| if off.abs() < 0.2 { 0.0 } else { -off });
        (piece.turn, piece.offset, piece.is_placed) = (turn, [x, y - level / cell[1], z], true);
        piece
    }

    fn add_style(&mut self, name: &str, sort: &str, keys: &[(&str, String)]) {
        let lines = keys.iter().map(|(key, value)| format!("{key} = {value}\n"));
        self.tables.push(format!("[styles.{name}]\ntype = \"{sort}\"\n{}", lines.collect::<String>()));
    }

    fn to_toml(&self) -> String {
        let mut text = String::from(
            "# Guessed by `tilecraft tileset init`. `tilecraft tileset sheet` draws it, so that a wrong turn shows.\n\
             # A turn is in quarters, each taking +Z to +X. An offset is in cells.\n\n",
        );
        let _ = writeln!(text, "cell_size = {}", list(self.cell.map(number)));
        self.tables.iter().for_each(|table| text += &format!("\n{table}"));
        for piece in &self.pieces {
            let offset = piece.offset.map(number);
            let keys = [
                Some(("model", quoted(piece.path.as_str()))),
                (piece.turn != 0).then(|| ("turn", piece.turn.to_string())),
                (offset != [0.0; 3]).then(|| ("offset", list(offset))),
                (!piece.tags.is_empty()).then(|| ("tags", list(piece.tags.iter().map(|tag| quoted(tag))))),
            ];
            let _ = writeln!(text, "\n{}", kind_header(&piece.kind));
            for (key, value) in keys.iter().flatten().chain(&piece.keys) {
                let _ = writeln!(text, "{key} = {value}");
            }
        }
        text
    }
}
