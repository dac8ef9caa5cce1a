//! Adding to a tileset the kind that puts one of its models in a role.

use super::files::read_model;
use super::merge::{entries, is_same, parse, section, sources_of, usable};
use super::names;
use super::pieces::{Piece, Source};
use super::plan::{Plan, Traits, number};
use super::pose::{Pose, turned};
use super::role::{Role, Setting};
use glam::Vec3;
use std::collections::BTreeSet;
use tilecraft::grid::Look;
use tilecraft::tileset::TilesetError;
use tilecraft::{Model, Tileset};
use toml_edit::{DocumentMut, Item};

/// A role, and what the style that has it is like.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Casting {
    /// How the piece is to stand.
    pub role: Role,
    /// Ends the name of the new kind, as in `plank.floor`.
    pub suffix: &'static str,
    /// Of the new kind. With the tag `passable` it collides by its mesh, and with `plant` not at all.
    pub tags: Vec<String>,
    /// A kind to line up with: the style's wall for its doors and posts, or its straight for its corners.
    pub like: Option<String>,
    /// The kind that a door becomes when it opens.
    pub opens_to: Option<String>,
    /// How far the style's roof rises, in cells, for a piece that must be as steep or a gable that must be as tall.
    pub rise: Option<f64>,
    /// Quarter turns from the way that the kind now faces. Without it, the model's shape decides.
    pub turn: Option<u8>,
}

impl Casting {
    /// With no tags, and nothing to line up with.
    pub fn new(role: Role, suffix: &'static str) -> Self {
        Self { role, suffix, tags: Vec::new(), like: None, opens_to: None, rise: None, turn: None }
    }
}

/// What [`fit`] made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted {
    /// The tileset's text, with the kind added unless it had one just like it.
    pub toml: String,
    /// The kind to name in the style.
    pub kind: String,
    /// How far a piece of a roof rises, in cells.
    pub rise: Option<f64>,
}

/// The one model of a kind, and what the tileset's text says of it.
struct Original {
    source: Source,
    model: Model,
    hide: Vec<String>,
    keys: Item,
}

impl Original {
    fn read(document: &DocumentMut, tileset: &Tileset, kind: &str) -> Result<Option<Self>, TilesetError> {
        let look = tileset.kinds().find(kind).map(|id| &tileset.kinds()[id].look);
        let Some(Look::Model(names)) = look else { return Ok(None) };
        let Some(file) = names.first().filter(|_| names.len() == 1).and_then(|name| tileset.model_file(name))
        else {
            return Ok(None);
        };
        let keys = document.get("kinds").and_then(|kinds| kinds.get(kind)).cloned().unwrap_or_default();
        let source = sources_of(&keys).pop().unwrap_or((file.file().clone(), None));
        let model = read_model(&source.0, &**tileset.asset_source(), &crate::asset_decoder())
            .map_err(|error| TilesetError::new(format!("cannot read {}: {error}", source.0)))?;
        Ok(Some(Self { source, model, hide: file.hidden_nodes().to_vec(), keys }))
    }

    fn piece(&self, kind: &str) -> Piece<'_> {
        Piece::new(&self.source, &self.model, kind, self.hide.clone())
    }

    fn turn(&self) -> i32 {
        self.keys.get("turn").and_then(Item::as_integer).unwrap_or(0).rem_euclid(4) as i32
    }

    fn vector(&self, key: &str) -> Option<Vec3> {
        let number = |value: &toml_edit::Value| {
            Some(value.as_float().or(value.as_integer().map(|own| own as f64))? as f32)
        };
        let value = self.keys.get(key)?.as_value()?;
        let Some(list) = value.as_array() else { return number(value).map(Vec3::splat) };
        Some(Vec3::new(number(list.get(0)?)?, number(list.get(1)?)?, number(list.get(2)?)?))
    }

    /// As the tileset has it stand.
    fn pose<'a>(&self, piece: &'a Piece<'a>, width: f32, height: f32) -> Pose<'a> {
        let mut pose = Pose::new(piece, self.turn(), width);
        pose.scale = turned(self.vector("scale").unwrap_or(Vec3::ONE), self.turn()).abs();
        pose.shift = self.vector("offset").unwrap_or_default() * Vec3::new(1.0, height, 1.0);
        pose
    }
}

/// Gives a kind of `tileset` a role, whatever its name and its shape. It adds a kind with the same model, which is turned,
/// moved and stretched as the role needs, and leaves the first kind as it is. `text` is the tileset's file.
///
/// Returns `None` unless the kind has one model from a file. A cube, for instance, needs no fitting.
///
/// # Errors
/// If `text` is not TOML, or the model cannot be read.
pub fn fit(
    text: &str,
    tileset: &Tileset,
    kind: &str,
    casting: &Casting,
) -> Result<Option<Fitted>, TilesetError> {
    let mut document = parse(text)?;
    let Some(own) = Original::read(&document, tileset, kind)? else { return Ok(None) };
    let like = casting.like.as_ref().and_then(|like| Original::read(&document, tileset, like).ok()?);

    let mut taken = BTreeSet::from_iter(tileset.kinds().iter().map(|(_, kind)| kind.name.clone()));
    taken.extend(entries(document.as_item(), "kinds").map(|(name, _)| name.to_owned()));
    let stem = own.source.1.as_deref().unwrap_or(names::stem(own.source.0.as_str()));
    let name = names::unique(&format!("{stem}.{}", casting.suffix), &mut taken);
    let mut plan = Plan::new(tileset.cell_size(), taken, Vec::new());
    let (width, height, piece, other) =
        (plan.cell[0], plan.height(), own.piece(&name), like.as_ref().map(|like| like.piece("")));
    if piece.shape.triangle_count == 0 {
        return Ok(None);
    }

    let setting = Setting {
        height,
        like: like.as_ref().zip(other.as_ref()).map(|(like, piece)| like.pose(piece, width, height)),
        rise: casting.rise.map(|rise| rise as f32 * height),
        may_turn: casting.turn.is_none(),
    };
    // A scale that is the same along every axis corrects the file's unit. Any other suited another role.
    let unit = own.vector("scale").filter(|scale| *scale == Vec3::splat(scale.x)).unwrap_or(Vec3::ONE);
    let turn = (own.turn() + i32::from(casting.turn.unwrap_or(0))) % 4;
    let mut stand =
        setting.stand(Pose::new(&piece, turn, width).scaled(unit), casting.role, Traits::default());
    for (tag, collision) in [("passable", "mesh"), ("plant", "none")] {
        stand.traits.collision =
            casting.tags.iter().any(|own| own == tag).then_some(collision).or(stand.traits.collision);
    }
    plan.kind(&stand.pose, &stand.traits);
    casting.opens_to.iter().for_each(|open| plan.link(&name, "opens_to", open));

    let (mut made, rise) =
        (parse(&plan.to_toml())?, stand.rise.map(|rise| number((rise / height).clamp(0.01, 4.0))));
    if !casting.tags.is_empty() {
        made["kinds"][&name]["tags"] = toml_edit::value(toml_edit::Array::from_iter(&casting.tags));
    }
    let made = &made["kinds"][&name];
    if let Some((same, _)) =
        entries(document.as_item(), "kinds").find(|(_, own)| is_same(Some(own), Some(made)))
    {
        return Ok(Some(Fitted { toml: text.to_owned(), kind: same.to_owned(), rise }));
    }
    let kinds = section(&mut document, "kinds");
    let mut made = usable(made, &BTreeSet::new()).unwrap_or_default();
    if kinds.is_inline_table() {
        made.make_value();
    }
    kinds.as_table_like_mut().ok_or_else(|| TilesetError::new("`kinds` is not a table"))?.insert(&name, made);
    Ok(Some(Fitted { toml: document.to_string(), kind: name, rise }))
}
