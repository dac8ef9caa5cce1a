//! What a step does to its column: cut, fill, bridge, tunnel and cross.

use super::Canvas;
use super::along::Station;
use super::ground::Layer;
use super::land::STEPS;
use super::shaping::Shaping;
use crate::rules::{PathRules, Role, StyleId, Way};
use crate::space::{Dir, Links};
use crate::{Column, Effect, Fault, Roll};
use smallvec::SmallVec;
use std::ops::ControlFlow;
use tilecraft_grid::{Loose, Slot, Tile};

/// The most cells of ground or pier that are stacked under anything.
pub(super) const MAX_SUPPORT: i32 = 64;

/// A tile with the name of the rule that chose it, or the reason why there is none.
pub(super) type Choice = Result<(Tile, &'static str), Fault>;

pub(super) enum Op<'a> {
    Set {
        y: i32,
        slot: Slot,
        tile: Option<Tile>,
        rule: &'static str,
    },
    /// Adds a loose instance to a cell, beside whatever that holds.
    Loose {
        y: i32,
        loose: Loose,
        rule: &'static str,
    },
    /// The same for one that stands on the ground.
    Stand {
        y: i32,
        loose: Loose,
        rule: &'static str,
    },
    Shape(Shaping),
    /// Adds a loose instance that is part of a building, and so stays whatever comes to stand in its cell. If it is
    /// the second face of the wall in slot `to`, it goes when that is replaced.
    Attach {
        y: i32,
        loose: Loose,
        to: Option<Slot>,
        rule: &'static str,
    },
    /// Writes nothing, but leaves a record for whoever asks about the cell.
    Note {
        y: i32,
        effect: Box<Effect>,
    },
    Fail {
        y: i32,
        fault: Box<Fault>,
    },
    /// Brings dry ground within `low..=high` unless a way lies on it, and tops it with `skin` if that is given.
    Bank {
        low: i32,
        high: i32,
        skin: Option<Tile>,
    },
    Lay(Lay<'a>),
    /// Lays one column of a large piece, whose tile it holds only if it is the anchor.
    LayPart {
        lay: Lay<'a>,
        is_anchor: bool,
    },
    /// Leaves marks for the dressing of the brush, or of the style that its edge has.
    Stations(Vec<Station>, Option<StyleId>),
    /// Keeps furniture and scatter out of a cell that people must pass through.
    KeepClear {
        y: i32,
    },
    Sink(Sink),
    /// Empties the cells of a room, and if it is `founded` fills the ground up to them.
    Hollow {
        y: i32,
        height: i32,
        founded: bool,
    },
}

/// Puts a piece on the ground at height `y`, and makes the ground meet it.
pub(super) struct Lay<'a> {
    pub(super) y: i32,
    pub(super) piece: Choice,
    /// Which way the path runs, here or at its middle.
    pub(super) links: Links,
    pub(super) is_ramp: bool,
    /// The deepest gap to fill.
    pub(super) fill: i32,
    /// Whether empty space all the way down is a gap, rather than a world with no ground.
    pub(super) spans_void: bool,
    pub(super) has_pier: bool,
    pub(super) roll: Roll,
    /// `None` for a fill, which has no bridges, tunnels or crossings.
    pub(super) path: Option<&'a PathRules>,
}

/// Replaces the cells from `y` down with a tile, open to the sky.
#[derive(Clone, Copy)]
pub(super) struct Sink {
    pub(super) y: i32,
    /// In [`STEPS`]. Only smooth ground lies between cells.
    pub(super) depth: i64,
    pub(super) tile: Tile,
    pub(super) rule: &'static str,
    pub(super) bed: Option<Tile>,
    /// Whether it stops at open water, as a river does at a lake.
    pub(super) yields: bool,
}

impl Op<'_> {
    pub(super) fn body(y: i32, tile: Tile, rule: &'static str) -> Self {
        Self::Set { y, slot: Slot::Body, tile: Some(tile), rule }
    }

    pub(super) fn apply(self, canvas: &mut Canvas<'_>, column: Column) {
        let mut site = Site { canvas, column };
        match self {
            Self::Set { y, slot, tile, rule } => site.canvas.set(slot, column.at(y), tile, rule),
            Self::Loose { y, loose, rule } => site.canvas.add_loose(column.at(y), loose, rule),
            Self::Stand { y, loose, rule } => site.stand(y, loose, rule),
            Self::Shape(shaping) => site.shape(shaping),
            Self::Attach { y, loose, to, rule } => site.canvas.attach_loose(column.at(y), loose, to, rule),
            Self::Note { y, effect } => site.canvas.record(column.at(y), *effect),
            Self::Fail { y, fault } => site.canvas.fail(column.at(y), *fault),
            Self::Bank { low, high, skin } => site.bank(low, high, skin),
            Self::Lay(lay) => site.lay(&lay),
            Self::LayPart { lay, is_anchor } => site.lay_part(&lay, is_anchor),
            Self::Stations(stations, style) => site.canvas.add_stations(column, stations, style),
            Self::KeepClear { y } => site.canvas.keep_clear(column.at(y)),
            Self::Sink(sink) => site.sink(sink),
            Self::Hollow { y, height, founded } => site.hollow(y, height, founded),
        }
    }
}

pub(super) struct Site<'a, 'b> {
    pub(super) canvas: &'a mut Canvas<'b>,
    pub(super) column: Column,
}

impl Site<'_, '_> {
    pub(super) fn get(&mut self, y: i32) -> Option<Tile> {
        self.canvas.tile(Slot::Body, self.column.at(y))
    }

    pub(super) fn role(&mut self, y: i32) -> Option<Role> {
        self.get(y).map(|tile| self.canvas.rules.role(tile))
    }

    pub(super) fn set(&mut self, y: i32, tile: Option<Tile>, rule: &'static str) {
        self.canvas.set(Slot::Body, self.column.at(y), tile, rule);
    }

    /// The highest tile below `y` that could bear or hinder a piece.
    fn support(&mut self, y: i32) -> Option<(Layer, Role)> {
        let (rules, mut found) = (self.canvas.rules, None);
        self.canvas.descend(self.column, y - 1, |layer| match rules.role(layer.tile) {
            Role::Loose | Role::Pier => ControlFlow::Continue(()),
            role => {
                found = Some((layer, role));
                ControlFlow::Break(())
            }
        });
        found
    }

    /// Empties `low..=high`, but spares water, ways and whatever a way lies on.
    pub(super) fn clear(&mut self, low: i32, high: i32, rule: &'static str) {
        self.excavate(low, high, false, rule);
    }

    /// Water `undercuts` a way in the base, such as a baked bridge, and flows round its piers.
    fn excavate(&mut self, low: i32, high: i32, undercuts: bool, rule: &'static str) {
        let (rules, mut doomed, mut under_way) = (self.canvas.rules, SmallVec::<[i32; 8]>::new(), None);
        if low > high {
            return;
        }
        self.canvas.descend(self.column, high + 1, |layer| {
            match rules.role(layer.tile) {
                _ if layer.y < low => return ControlFlow::Break(()),
                Role::Pier | Role::Way if undercuts => {}
                Role::Way | Role::Water => under_way = Some(layer.y - 1),
                role if layer.y > high || role == Role::Ground && under_way == Some(layer.y) => {}
                _ => doomed.push(layer.y),
            }
            ControlFlow::Continue(())
        });
        doomed.into_iter().rev().for_each(|y| self.set(y, None, rule));
        // An instance that shares its cell with a tile that was spared is spared too.
        let column = self.column;
        self.canvas.displace_loose(column, rule, |canvas, y| {
            (low..=high).contains(&y) && canvas.tile(Slot::Body, column.at(y)).is_none()
        });
    }

    /// Raises `ground` to `top` out of its own stuff, so that the new ground looks like the old.
    fn raise(&mut self, ground: Layer, top: i32, rule: &'static str) {
        if top > ground.y {
            let beneath = self.get(ground.y - 1).filter(|tile| self.canvas.rules.role(*tile) == Role::Ground);
            let [beneath, cover] =
                [beneath.unwrap_or(ground.tile), ground.tile].map(|own| self.canvas.rules.whole(own));
            (ground.y..top).for_each(|y| self.set(y, Some(beneath), rule));
            self.set(top, Some(cover), rule);
        }
    }

    /// Lowers `ground` to `top`, and lays its old surface on what that exposes.
    fn lower(&mut self, ground: Layer, top: i32, rule: &'static str) {
        if top < ground.y {
            self.clear(top + 1, ground.y + 1, rule);
            if self.role(top) == Some(Role::Ground) {
                self.set(top, Some(self.canvas.rules.whole(ground.tile)), rule);
            }
        }
    }

    fn bank(&mut self, low: i32, high: i32, skin: Option<Tile>) {
        let surface = self.canvas.surface(self.column);
        let is_built = surface.top.is_some_and(|top| self.canvas.rules.role(top.tile) == Role::Way);
        let Some(ground) = surface.ground.filter(|_| surface.water.is_none()) else { return };
        if self.canvas.rules.is_smooth(ground.tile) {
            let [low, high] = [low, high].map(|y| (i64::from(y) + 1) * STEPS);
            return self.shape(Shaping::Grade { low, high, skin });
        }
        let top = ground.y.clamp(low, high);
        if top - ground.y > MAX_SUPPORT || is_built && top != ground.y {
            return;
        }
        let ground = Layer { tile: skin.unwrap_or(ground.tile), ..ground };
        self.raise(ground, top, "bank");
        self.lower(ground, top, "bank");
        if skin.is_some() && top == ground.y {
            self.set(top, skin, "bank");
        }
    }

    fn lay(&mut self, lay: &Lay<'_>) {
        let (y, mut piece) = (lay.y, lay.piece.clone());
        // Most pieces simply lie on bare ground.
        if let (Some(ground), Ok((tile, rule))) = (self.canvas.bare_ground(self.column), &piece)
            && ground.y == y - 1
            && lay.path.is_none_or(|path| path.bed.is_empty())
        {
            return self.canvas.set_on(self.column, ground, *tile, rule);
        }
        let surface = self.canvas.surface(self.column);
        match self.get(y).map(|tile| (tile, self.canvas.rules.role(tile))) {
            Some((_, Role::Water)) if lay.path.is_none() => return,
            Some((_, Role::Water)) => return self.place(y, Err(Fault::Submerged)),
            _ if self.canvas.is_covered(self.column.at(y)) && lay.path.is_none() => return,
            _ if self.canvas.is_covered(self.column.at(y)) => return self.place(y, Err(Fault::NoJunction)),
            Some((other, Role::Way)) => return self.meet(lay, other),
            _ => {}
        }
        self.make_room(lay, surface.ground);
        let spans = self.bear(lay);
        if let (true, Ok(_), Some(path), Some(axis)) =
            (spans && !lay.is_ramp, &piece, lay.path, lay.links.straight())
        {
            let water = surface.water.filter(|water| water.y == y - 1);
            let gate =
                water.and_then(|water| Some((path.gates.find(water.tile)?.pick(lay.roll, axis)?, "gates")));
            piece = gate.or_else(|| Some((path.bridge.pick(lay.roll, axis)?, "bridge"))).map_or(piece, Ok);
        }
        if [y - 1, y + 1].into_iter().any(|y| self.role(y) == Some(Role::Way)) {
            piece = Err(Fault::NoHeadroom);
        }
        if let (Some(path), Ok((_, rule))) = (lay.path, &piece) {
            self.lay_bed(lay, path, *rule == "bridge");
        }
        self.place(y, piece);
    }

    fn lay_part(&mut self, lay: &Lay<'_>, is_anchor: bool) {
        let (cell, surface) = (self.column.at(lay.y), self.canvas.surface(self.column));
        if self.role(lay.y) == Some(Role::Way) || self.canvas.is_covered(cell) {
            return self.place(lay.y, Err(Fault::NoJunction));
        }
        let (Some(path), Ok((tile, rule))) = (lay.path, &lay.piece) else { return };
        self.make_room(lay, surface.ground);
        self.bear(lay);
        self.lay_bed(lay, path, *rule == "bridge");
        self.set(lay.y, is_anchor.then_some(*tile), rule);
        self.canvas.cover(cell);
    }

    /// Replaces the ground under a piece, or the water under a bridge, if the style has a bed for it.
    fn lay_bed(&mut self, lay: &Lay<'_>, path: &PathRules, is_bridge: bool) {
        let (beds, replaced, rule) = if is_bridge {
            (&path.bridge_bed, Role::Water, "bridge_bed")
        } else {
            (&path.bed, Role::Ground, "bed")
        };
        if let Some(bed) = beds.pick(lay.roll, Dir::POS_Z)
            && self.role(lay.y - 1) == Some(replaced)
        {
            self.set(lay.y - 1, Some(bed), rule);
        }
    }

    /// Opens a cutting or a tunnel above a piece.
    fn make_room(&mut self, lay: &Lay<'_>, ground: Option<Layer>) {
        let (y, (cut, headroom)) =
            (lay.y, lay.path.map_or((i32::MAX, 2), |path| (path.cut as i32, path.headroom as i32)));
        if ground.is_some_and(|ground| ground.y - y >= cut) {
            return self.clear(y + 1, y + headroom - i32::from(!lay.is_ramp), "tunnel");
        }
        ground.into_iter().for_each(|ground| self.lower(ground, y - 1, "cutting"));
        self.clear(y + 1, y + headroom - 1, "cutting");
        // The pier of a bridge overhead has lost its foot.
        let mut above = y + headroom;
        while self.role(above) == Some(Role::Pier) {
            self.set(above, None, "cutting");
            above += 1;
        }
    }

    /// Builds an embankment or a pier under a piece, and says whether it still spans a gap.
    fn bear(&mut self, lay: &Lay<'_>) -> bool {
        let Some((below, role)) = self.support(lay.y) else { return lay.spans_void };
        if role == Role::Ground && lay.y - 1 - below.y <= lay.fill {
            self.raise(below, lay.y - 1, "embankment");
            return false;
        }
        let has_footing = role == Role::Ground || self.canvas.rules.is_open_water(below.tile);
        if let Some(path) = lay.path.filter(|_| lay.has_pier && has_footing && lay.y - below.y <= MAX_SUPPORT)
            && let Some(pier) = path.pier.pick(lay.roll, lay.links.axis().unwrap_or(Dir::POS_Z))
        {
            (below.y + 1..lay.y).for_each(|y| self.set(y, Some(pier), "pier"));
        }
        true
    }

    fn place(&mut self, y: i32, piece: Choice) {
        match piece {
            Ok((tile, rule)) => self.set(y, Some(tile), rule),
            Err(fault) => self.canvas.fail(self.column.at(y), fault),
        }
    }

    /// Lays a piece in a cell that another way has taken.
    fn meet(&mut self, lay: &Lay<'_>, other: Tile) {
        let (rules, way) = (self.canvas.rules, self.canvas.rules.way(other));
        if rules.is_claim(other) {
            // A curve's pieces would go with its claim.
            let piece = lay.piece.as_ref().ok().map(|own| own.0);
            self.square(lay.y - 1);
            return self.canvas.set(Slot::Prop, self.column.at(lay.y), piece, "crossings");
        }
        let Some(path) = lay.path else {
            // Paving covers the roads that run into it, but not a railway or a ramp.
            let is_alike = lay.piece.as_ref().is_ok_and(|(tile, _)| rules.share_a_tag(*tile, other));
            if way == Way::Open || matches!(way, Way::Flat(_)) && is_alike {
                self.place(lay.y, lay.piece.clone());
            }
            return;
        };
        if self.pass_gate(lay, path, other).is_some() {
            return;
        }
        let crossing = path.crossings.find(other);
        let piece = match (way, crossing, lay.links.axis()) {
            (Way::Open, ..) | (Way::Crossing, _, Some(_)) => return,
            (Way::Flat(links), Some(pieces), Some(axis))
                if !lay.is_ramp && links.axis().is_some_and(|a| a != axis) =>
            {
                pieces.pick(lay.roll, axis).map(|tile| (tile, "crossings")).ok_or(Fault::NoJunction)
            }
            (Way::Flat(links) | Way::Ramp(links), ..)
                if path.owns(other) && links.union(lay.links) == links =>
            {
                return;
            }
            (Way::Flat(links), ..) if path.owns(other) && !lay.is_ramp => {
                super::path::junction_piece(path, links.union(lay.links), lay.roll)
            }
            _ => Err(Fault::NoJunction),
        };
        self.place(lay.y, piece);
    }

    /// Where one of two paths that cross has a gate for the other, that stands over the other's piece.
    fn pass_gate(&mut self, lay: &Lay<'_>, path: &PathRules, other: Tile) -> Option<()> {
        let (cell, axis, way) = (self.column.at(lay.y), lay.links.axis()?, self.canvas.rules.way(other));
        let across = if axis == Dir::POS_X { Dir::POS_Z } else { Dir::POS_X };
        match way {
            // A kind that serves in several roles may seem to lead in other ways too.
            Way::Flat(links) | Way::Ramp(links) if links.axis() != Some(axis) => {}
            Way::Open => {}
            _ => return None,
        }
        if let Some(gate) = path.gates.find(other).and_then(|gates| gates.pick(lay.roll, axis)) {
            self.canvas.set(Slot::Prop, cell, Some(gate), "gates");
            return Some(());
        }
        let (own, rule) = lay.piece.clone().ok().filter(|_| way != Way::Open)?;
        let wall = self.canvas.writer(Slot::Body, cell)?.rules.as_deref()?.path()?;
        let gate = wall.gates.find(own)?.pick(lay.roll, across)?;
        self.set(lay.y, Some(own), rule);
        self.canvas.set(Slot::Prop, cell, Some(gate), "gates");
        Some(())
    }

    fn sink(&mut self, Sink { y, depth, tile, rule, bed, yields }: Sink) {
        let surface = self.canvas.surface(self.column);
        if yields && surface.water.is_some_and(|water| self.canvas.rules.is_open_water(water.tile)) {
            return;
        }
        self.excavate(y + 1, surface.ground.map_or(y, |ground| ground.y.max(y)) + 1, true, "cutting");
        let bottom = y - (depth / STEPS) as i32;
        if let Some((ground, Role::Ground)) = self.support(bottom + 1)
            && bottom - ground.y <= MAX_SUPPORT
        {
            self.raise(ground, bottom, "embankment");
            let rules = self.canvas.rules;
            let smooth = Some(rules.smoothed(bed.unwrap_or(ground.tile)))
                .filter(|own| rules.is_smooth(ground.tile) && rules.is_smooth(*own));
            match (smooth, bed) {
                (Some(tile), _) => {
                    self.settle(Layer { y: bottom, tile }, tile, (i64::from(y) + 1) * STEPS - depth, "bed")
                }
                (None, Some(_)) => self.set(bottom, bed, "bed"),
                (None, None) => {}
            }
        }
        (bottom + 1..=y).for_each(|y| self.set(y, Some(tile), rule));
    }

    fn hollow(&mut self, y: i32, height: i32, founded: bool) {
        let ground = self.canvas.surface(self.column).ground;
        if founded
            && let Some((ground, Role::Ground)) = self.support(y)
            && y - ground.y <= MAX_SUPPORT
        {
            self.raise(ground, y - 1, "embankment");
        }
        self.square(y - 1);
        // What stood on the ground goes with it.
        let top = y + height - i32::from(ground.is_none_or(|ground| ground.y != y + height - 1));
        self.canvas.displace_loose(self.column, "hollow", |_, own| (y..=top).contains(&own));
        for y in y..=top {
            if self.get(y).is_some() {
                self.set(y, None, "hollow");
            }
        }
    }
}
