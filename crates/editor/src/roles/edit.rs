//! Giving a piece a role, turning it and taking it out. Each is one change to the tileset's text, and one undo step.

use super::{Part, Piece, Roles, Seat, gaps};
use crate::document::Document;
use crate::objects::free_name;
use crate::styles::templates::Template;
use crate::toml_text;
use anyhow::{Context, Result};
use tilecraft::Tileset;
use tilecraft_formats::kit::{self, Casting, Role};
use toml_edit::{DocumentMut, InlineTable, Item, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// A kind takes a seat, in place of any piece that has it.
    Put(String, Seat),
    /// The piece in the first seat takes the second. Any piece there takes the first.
    Swap(Seat, Seat),
    /// By quarters, in every style in which the piece has the same role.
    Turn(Seat, u8),
    Remove(Seat),
}

/// A text that is being changed, and what the tileset was before.
struct Draft<'a> {
    toml: &'a mut DocumentMut,
    tileset: &'a Tileset,
    roles: &'a Roles,
}

fn with(path: &[String], key: impl ToString) -> Vec<String> {
    [path, &[key.to_string()]].concat()
}

impl<'a> Draft<'a> {
    fn part(&self, seat: &Seat) -> Result<&'a Part> {
        self.roles.part(seat).context("that role is no longer in the tileset")
    }

    fn piece(&self, seat: &Seat) -> Result<&'a Piece> {
        self.roles.piece(seat).context("that piece is no longer in the tileset")
    }

    fn get(&self, path: &[impl AsRef<str>]) -> Option<&Item> {
        toml_text::get(self.toml.as_item(), path)
    }

    /// The tags that a piece needs in a part.
    fn tags(&self, seat: &Seat, part: &Part) -> Vec<String> {
        let is_apart =
            part.duty.is_rule() && matches!(part.duty.role, Role::Prop | Role::Thing | Role::Fence);
        let shared = self.roles.sheets[&seat.style].tags.iter().filter(|_| !is_apart).cloned();
        shared.chain(part.duty.tag.map(str::to_owned)).collect()
    }

    /// Of the roof that a part belongs to.
    fn rise(&self, seat: &Seat, part: &Part) -> Option<f64> {
        let rise = self.get(&["styles", &seat.style, "roof", "rise"]);
        let rise = rise.and_then(|rise| rise.as_float().or(rise.as_integer().map(|own| own as f64)));
        part.duty.is_of_roof().then_some(rise.unwrap_or(1.0))
    }

    /// Adds the kind that stands as a seat needs, unless the kind has no model to fit.
    fn fit(&mut self, kind: &str, seat: &Seat, turn: Option<u8>) -> Result<Option<Piece>> {
        let (part, sheet) = (self.part(seat)?, &self.roles.sheets[&seat.style]);
        let (role, name) = (part.duty.role, |label| sheet.first(label).map(|piece| piece.kind.clone()));
        let is_slope = role == Role::Roof("slope");
        let mut casting = Casting::new(role, part.duty.suffix());
        (casting.tags, casting.turn) = (self.tags(seat, part), turn);
        casting.like = match role {
            _ if turn.is_some() && role != Role::Post => Some(kind.to_owned()),
            Role::Wall | Role::Post => name("wall"),
            Role::Junction(_) => name("straight"),
            Role::Paving => name("surface"),
            _ => None,
        };
        casting.opens_to = name("doorway").filter(|_| part.duty.tag == Some("door"));
        casting.rise = self.rise(seat, part).filter(|_| !is_slope);
        let Some(fitted) = kit::fit(&self.toml.to_string(), self.tileset, kind, &casting)? else {
            return Ok(None);
        };
        *self.toml = fitted.toml.parse()?;
        if let Some(rise) = fitted.rise.filter(|_| is_slope && seat.place == 0) {
            toml_text::set(
                self.toml,
                &["styles", &seat.style, "roof", "rise"],
                (rise * 50.0).round().max(1.0) / 50.0,
            )?;
        }
        Ok(Some(Piece::new(fitted.kind)))
    }

    fn put(&mut self, kind: &str, seat: &Seat) -> Result<()> {
        toml_text::own_style(self.toml, &seat.style)?;
        let (part, tags) = (self.part(seat)?, self.tags(seat, self.part(seat)?));
        // A piece that has such a role already stands as the guess or the user has left it.
        let is_first_slope = part.duty.role == Role::Roof("slope") && seat.place == 0;
        let proven = self.roles.all().find(|(own, other, piece)| {
            let is_alike = other.duty.role == part.duty.role && self.tags(own, other) == tags;
            piece.kind == kind
                && is_alike
                && (is_first_slope || self.rise(own, other) == self.rise(seat, part))
        });
        let piece = match proven {
            Some((own, other, piece)) => {
                if let Some(rise) = self.rise(&own, other).filter(|_| is_first_slope) {
                    toml_text::set(self.toml, &["styles", &seat.style, "roof", "rise"], rise)?;
                }
                piece.clone()
            }
            None => self.fit(kind, seat, None)?.unwrap_or_else(|| Piece::new(kind)),
        };
        self.write(seat, &piece)?;
        self.shape_roof(seat)
    }

    /// A roof's first piece says what form it has.
    fn shape_roof(&mut self, seat: &Seat) -> Result<()> {
        let path = ["styles", &seat.style, "roof", "form"];
        let form = match (self.part(seat)?.duty.key, self.get(&path).and_then(Item::as_str)) {
            ("roof.flat", None) if self.roles.sheets[&seat.style].first("roof slope").is_none() => "flat",
            ("roof.slope", None | Some("flat")) if self.roles.sheets[&seat.style].first("hip").is_none() => {
                "gabled"
            }
            ("roof.slope" | "roof.hip", Some("flat")) => "hipped",
            _ => return Ok(()),
        };
        toml_text::set(self.toml, &path, form)
    }

    /// The path of the piece in a seat, which is an item of a list or else the key's whole value.
    fn path_of(&self, seat: &Seat, path: &[String]) -> Vec<String> {
        let is_list = self.get(path).is_some_and(|item| item.is_array() || item.is_array_of_tables());
        if is_list { with(path, seat.place) } else { path.to_vec() }
    }

    fn write(&mut self, seat: &Seat, piece: &Piece) -> Result<()> {
        toml_text::own_style(self.toml, &seat.style)?;
        let (part, turn) = (self.part(seat)?, i64::from(piece.turn));
        let value: Value = match turn {
            0 => (&piece.kind).into(),
            _ => InlineTable::from_iter([("kind", Value::from(&piece.kind)), ("turn", turn.into())]).into(),
        };
        let Some(path) = &part.path else {
            let keys: Value = part.duty.key.parse()?;
            let keys = keys.as_inline_table().into_iter().flatten().map(|(key, own)| (key, own.clone()));
            let mut rule = InlineTable::from_iter([("kinds", value)].into_iter().chain(keys));
            rule.fmt();
            return toml_text::push(self.toml, &["styles", &seat.style, "along"], rule);
        };
        let own = self.path_of(seat, path);
        match self.get(&own) {
            _ if part.pieces.is_empty() => toml_text::set(self.toml, path, value),
            _ if seat.place >= part.pieces.len() => toml_text::push(self.toml, path, value),
            // Its weight stays.
            Some(old) if old.get("weight").is_some() || old.get("appearance").is_some() => {
                if old.get("kind").and_then(Item::as_str) != Some(&piece.kind) {
                    toml_text::remove(self.toml, &with(&own, "appearance"))?;
                }
                toml_text::set(self.toml, &with(&own, "kind"), &piece.kind)?;
                match turn {
                    0 => toml_text::remove(self.toml, &with(&own, "turn")),
                    _ => toml_text::set(self.toml, &with(&own, "turn"), turn),
                }
            }
            _ => toml_text::set(self.toml, &own, value),
        }
    }

    fn remove(&mut self, seat: &Seat) -> Result<()> {
        toml_text::own_style(self.toml, &seat.style)?;
        let part = self.part(seat)?;
        let path = part.path.as_deref().context("that role has no piece")?;
        let rule = &path[..path.len() - 1];
        let gone = match self.get(path).map_or(0, |item| super::each(item).len()) {
            2.. => self.path_of(seat, path),
            _ if part.duty.is_rule() && self.get(&with(rule, "prefabs")).is_none() => rule.to_vec(),
            _ => path.to_vec(),
        };
        toml_text::remove(self.toml, &gone)
    }

    fn apply(&mut self, change: &Change) -> Result<()> {
        match change {
            Change::Put(kind, seat) => {
                // The first piece of a path stands in for the other junctions, so that the path can be drawn at once.
                let parts = self
                    .roles
                    .sheets
                    .get(&seat.style)
                    .into_iter()
                    .flat_map(|sheet| sheet.parts.iter().enumerate());
                let junctions =
                    Vec::from_iter(parts.filter(|(_, own)| {
                        matches!(own.duty.role, Role::Junction(_)) && own.duty.tag.is_none()
                    }));
                let is_first = junctions.iter().all(|(_, own)| own.pieces.is_empty())
                    && self.part(seat)?.duty.key == "straight";
                let mut others = junctions.iter().filter(|(part, _)| is_first && *part != seat.part);
                self.put(kind, seat)?;
                others.try_for_each(|(part, _)| self.put(kind, &Seat { part: *part, ..seat.clone() }))
            }
            Change::Swap(from, to) => {
                self.put(&self.piece(from)?.kind, to)?;
                match self.roles.piece(to) {
                    Some(other) => self.put(&other.kind, from),
                    None => self.remove(from),
                }
            }
            Change::Turn(seat, quarters) => {
                let (part, piece) = (self.part(seat)?, self.piece(seat)?);
                // These stand at the side of their cell, and must turn about their own middle.
                let refits = matches!(part.duty.role, Role::Wall | Role::Fence | Role::Post);
                let refitted = if refits { self.fit(&piece.kind, seat, Some(*quarters))? } else { None };
                let turned = refitted.map_or(piece.turned(*quarters), |own| own.turned(piece.turn));
                let mut same =
                    self.roles.all().filter(|(_, other, own)| other.duty == part.duty && *own == piece);
                same.try_for_each(|(seat, ..)| self.write(&seat, &turned))
            }
            Change::Remove(seat) => self.remove(seat),
        }
    }
}

impl Change {
    pub(crate) fn apply(&self, document: &mut Document) -> Result<()> {
        let label = match self {
            Self::Put(..) | Self::Swap(..) => "Change a role",
            Self::Turn(..) => "Turn a piece",
            Self::Remove(_) => "Remove a piece",
        };
        let (tileset, revision) = (document.world().tileset().clone(), document.revision());
        document.edit_tileset(label, |toml| {
            let roles = Roles::in_text(&tileset, toml);
            Draft { toml, tileset: &tileset, roles: &roles }.apply(self)?;
            let (Self::Put(_, seat) | Self::Swap(seat, _) | Self::Turn(seat, _) | Self::Remove(seat)) = self;
            gaps::mark(toml, &seat.style)
        })?;
        if document.revision() == revision {
            document.remark("That piece has that role already.");
        }
        Ok(())
    }
}

/// Adds a style with no pieces, and returns its name.
pub(crate) fn add_style(document: &mut Document, template: &Template) -> Result<String> {
    let name = free_name(template.name, '.', |name| document.world().tileset().styles().contains_key(name));
    let mut keys: DocumentMut = template.keys.parse()?;
    keys.decor_mut().set_prefix("\n");
    document.edit_tileset("New style", |toml| {
        toml_text::insert(toml, ["styles", &name], keys.as_item())?;
        gaps::mark(toml, &name)
    })?;
    Ok(name)
}
