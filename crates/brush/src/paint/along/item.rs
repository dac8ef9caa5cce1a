//! One thing that a rule proposes: where it goes, what it claims, and the steps that build it.

use super::super::earthworks::Op;
use super::super::shaping::Shaping;
use super::site::Site;
use super::station::wall_of;
use super::{ByHeight, Call, Footing, Station};
use crate::rules::{AlongRule, Role, Variants};
use crate::scene::Lot;
use crate::space::Dir;
use crate::{Column, Facing, Fault, Place, Pose, Rect, Refusal, Roll, Rules};
use smallvec::SmallVec;
use std::ops::Range;
use tilecraft_grid::{CellBox, CellPos, Collision, Kind, Loose, Slot, Tile};

#[derive(Clone, Copy)]
enum What<'a> {
    Kind(&'a Variants),
    /// With its own turn.
    Prefab(&'a Lot, Dir),
    /// A prefab that cannot be used, by name, and why not.
    Lacking(&'a str, &'a str),
    /// Only asks whether there is room.
    Nothing,
}

/// One of the choices of a rule, with its size known.
#[derive(Clone, Copy)]
pub(super) struct Pick<'a> {
    pub(super) weight: u32,
    what: What<'a>,
    /// With its front toward +Z.
    size: [u32; 3],
    /// Whether it turns its side to the line.
    is_lengthwise: bool,
}

impl<'a> Pick<'a> {
    fn new(rule: &AlongRule, weight: u32, what: What<'a>, size: [u32; 3]) -> Self {
        Self { weight, what, size, is_lengthwise: rule.is_lengthwise() }
    }

    pub(super) fn kind(rule: &AlongRule, weight: u32, variants: &'a Variants, size: [u32; 3]) -> Self {
        Self::new(rule, weight, What::Kind(variants), size)
    }

    pub(super) fn prefab(
        rule: &AlongRule,
        weight: u32,
        name: &'a str,
        lot: Result<&'a Lot, &'a str>,
        turn: Dir,
    ) -> Self {
        let sized = lot.map(|lot| (lot, turn.orientation().apply_size(lot.size)));
        match sized {
            Ok((_, [x, _, z])) if x.max(z) > rule.largest => {
                Self::new(rule, weight, What::Lacking(name, "it is larger than the rule's `largest`"), [1; 3])
            }
            Ok((lot, size)) => Self::new(rule, weight, What::Prefab(lot, turn), size),
            Err(cause) => Self::new(rule, weight, What::Lacking(name, cause), [1; 3]),
        }
    }

    /// Along the line.
    pub(super) fn width(&self) -> u32 {
        self.size[if self.is_lengthwise { 2 } else { 0 }]
    }

    fn depth(&self) -> u32 {
        self.size[if self.is_lengthwise { 0 } else { 2 }]
    }
}

impl<'a> Call<'a> {
    /// The dice of this rule at this station. `purpose` keeps its choices apart.
    fn roll(&self, purpose: u32) -> Roll {
        let (column, Station { dir, storey, is_side, .. }) = (self.stand.column, self.stand.station);
        let side = if is_side { dir.index() as u32 } else { 4 };
        let roll = self.stand.brush.dice.roll(column.x, column.z);
        roll.fork(self.rule.index).fork(storey[0]).fork(purpose << 3 | side)
    }

    /// Whether chance lets anything stand here, and which of some weights it falls on.
    pub(super) fn choose(&self, mut weights: impl Iterator<Item = u32> + Clone) -> (bool, Option<usize>) {
        let mut roll = self.roll(0);
        let is_wanted = roll.below(1 << 16) < self.rule.chance;
        let (drawn, mut below) = (roll.below(weights.clone().fold(0, u32::saturating_add)), 0u32);
        let passes = |weight| {
            below = below.saturating_add(weight);
            drawn < below
        };
        (is_wanted, weights.position(passes))
    }

    /// The way that traffic goes here.
    fn forward(&self) -> Dir {
        let Station { is_side, dir, headings, .. } = self.stand.station;
        if is_side { dir.turned(1) } else { headings.dirs().next().unwrap_or(dir) }
    }

    fn facing(&self, pick: &Pick<'_>) -> Dir {
        let Station { is_side, dir, .. } = self.stand.station;
        let inward = if is_side { dir.opposite() } else { dir };
        match self.rule.face {
            Facing::In => inward,
            Facing::Out => inward.opposite(),
            Facing::Along => self.forward(),
            Facing::Against => self.forward().opposite(),
            // It must keep to the columns that it was given.
            Facing::Any => {
                inward.turned(self.roll(1).below(4) as u8 & if pick.size[0] == pick.size[2] { 3 } else { 2 })
            }
        }
    }

    /// Along X and Z, where an offset of 1 leads.
    fn outward(&self) -> [i32; 2] {
        let Station { is_side, dir, places, .. } = self.stand.station;
        let is_corner = places.has(Place::Corner) || places.has(Place::Inner);
        let [x, _, z] =
            dir.orientation().apply(if is_side { [0, 0, 1] } else { [-i32::from(is_corner), 0, -1] });
        [x, z]
    }

    /// The columns of a thing at a side, which begins `shift` cells along the line from the station.
    pub(super) fn rect_from(&self, pick: &Pick<'_>, shift: i32) -> Rect {
        let (out, offset) = (self.stand.station.dir, self.rule.offset / Loose::CELL);
        let along = if matches!(out, Dir::POS_Z | Dir::NEG_Z) { Dir::POS_X } else { Dir::POS_Z };
        let near = along.step(out.step(self.stand.column, offset), shift);
        let depth = (pick.depth() as i32 - 1) * if offset > 0 { 1 } else { -1 };
        Rect::new(near, along.step(out.step(near, depth), pick.width() as i32 - 1))
    }

    /// The height at which things stand. Beside a curve, that is the whole cell nearest to its surface.
    fn floor(&self) -> i32 {
        let station = self.stand.station;
        let is_beside = station.kerb.is_some() && self.rule.offset >= Loose::CELL;
        station.y - i32::from(is_beside && station.lift < -Loose::CELL / 2)
    }

    /// The columns of a thing that has the station to itself.
    fn rect_around(&self, pick: &Pick<'_>) -> Rect {
        let (column, station) = (self.stand.column, self.stand.station);
        if let Some(kerb) = station.kerb {
            let size = self.facing(pick).orientation().apply_size(pick.size);
            return centred(self.lot_at_kerb(kerb, size), size);
        }
        if station.is_side {
            return self.rect_from(pick, -((pick.width() as i32 - 1) / 2));
        }
        let ([dx, dz], offset) = (self.outward(), self.rule.offset / Loose::CELL);
        let middle = column.offset(dx * offset, dz * offset);
        if station.size > 1 {
            return Rect::new(
                middle,
                middle.offset(dx * (1 - station.size as i32), dz * (1 - station.size as i32)),
            );
        }
        centred(middle, self.facing(pick).orientation().apply_size(pick.size))
    }
}

fn centred(middle: Column, [x, _, z]: [u32; 3]) -> Rect {
    let (x, z) = (x as i32, z as i32);
    Rect::new(middle.offset(-((x - 1) / 2), -((z - 1) / 2)), middle.offset(x / 2, z / 2))
}

/// What of a cell a thing takes.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    /// The room above its floor.
    Standing,
    /// One slot, and for the body the place of the line's own piece.
    Slot(Slot),
    /// A cube of this size about a point, which is in `Loose::CELL`ths from the world's origin.
    Loose([i64; 3], i32),
}

#[derive(Clone, Copy)]
enum Build<'a> {
    /// In these slot and cell, and nothing else.
    One(Slot, CellPos, Tile),
    /// With whether it sinks to smooth ground.
    Loose(CellPos, Loose, bool),
    /// At this height. If it is on top of the line's piece, that is in the prop slot.
    Whole { pick: Pick<'a>, y: i32, is_on_top: bool },
}

pub(super) struct Item<'a> {
    pub(super) call: Call<'a>,
    pub(super) rect: Rect,
    heights: Range<i32>,
    layer: Layer,
    /// The columns whose ground is brought to the line's level.
    levelled: SmallVec<[Column; 6]>,
    build: Build<'a>,
}

impl<'a> Item<'a> {
    /// What a rule that is not a row proposes at one station.
    pub(super) fn at_station(site: &mut Site<'a, '_>, call: Call<'a>) -> Option<Self> {
        let (mut picks, size) = (site.picks(call.rule), call.stand.station.size);
        // A corner gets what is made for its size.
        let suits = |pick: &Pick<'_>| [pick.size[0], pick.size[2]] == [size; 2];
        let is_corner = !call.stand.station.is_side && call.stand.station.places.has(Place::Corner);
        if call.rule.loose.is_none()
            && is_corner
            && (size > 1 || call.rule.offset == 0 && !call.rule.replace && picks.iter().any(suits))
        {
            picks.retain(suits);
        }
        let (is_wanted, chosen) = call.choose(picks.iter().map(|pick| pick.weight));
        let pick = picks[chosen.filter(|_| is_wanted)?];
        let is_turned = call.stand.station.kerb.is_some() && call.turns_freely();
        match call.rule.loose.or(is_turned.then_some(Loose::CELL / 5)) {
            Some(size) => Self::loose(site, call, pick, size),
            None => Self::new(site, call, pick, call.rect_around(&pick)),
        }
    }

    /// The nearest cell of whatever a row could put at a station.
    pub(super) fn probe(site: &mut Site<'a, '_>, call: Call<'a>) -> Option<Self> {
        let pick = Pick::new(call.rule, 0, What::Nothing, [1; 3]);
        Self::new(site, call, pick, call.rect_from(&pick, 0))
    }

    pub(super) fn new(site: &mut Site<'a, '_>, call: Call<'a>, pick: Pick<'a>, rect: Rect) -> Option<Self> {
        let item = Self::judge(site, call, rect, |site| {
            let tile = match pick.what {
                What::Kind(variants) => variants.pick(call.roll(2), call.facing(&pick)),
                _ => None,
            };
            match tile.map(|tile| (tile, site.canvas.rules.kinds()[tile.kind()].slot)) {
                Some((tile, Slot::WallX | Slot::WallZ)) if call.stand.station.is_side => {
                    Self::wall(site, call, tile, rect)
                }
                Some((tile, _)) => {
                    Self::in_cells(site, call, pick, rect, Some(&site.canvas.rules.kinds()[tile.kind()]))
                }
                None => Self::in_cells(site, call, pick, rect, None),
            }
        });
        item.or_else(|| Self::gate(site, call, pick, rect))
    }

    fn judge(
        site: &mut Site<'a, '_>,
        call: Call<'a>,
        rect: Rect,
        check: impl FnOnce(&mut Site<'a, '_>) -> Result<Self, Refusal>,
    ) -> Option<Self> {
        if !site.is_in_sight(rect) {
            return None;
        }
        let is_allowed = rect.columns().all(|column| call.stand.brush.allows(column));
        let found = if is_allowed { check(site) } else { Err(Refusal::Mask) };
        found.map_err(|refusal| site.note(call, rect, refusal)).ok()
    }

    fn in_slot(call: Call<'a>, slot: Slot, cell: CellPos, tile: Tile) -> Self {
        let layer = if matches!(slot, Slot::Body | Slot::Prop) { Layer::Standing } else { Layer::Slot(slot) };
        let (rect, heights) = (Rect::single(cell.into()), cell.y..cell.y + 1);
        Self { call, rect, heights, layer, levelled: SmallVec::new(), build: Build::One(slot, cell, tile) }
    }

    /// A piece for a wall slot stands on the side itself.
    fn wall(site: &mut Site<'a, '_>, call: Call<'a>, tile: Tile, rect: Rect) -> Result<Self, Refusal> {
        let (rule, station, inner) = (call.rule, call.stand.station, rect.min());
        let (slot, cell) = wall_of(inner.at(station.y + rule.up / Loose::CELL), station.dir);
        if site.canvas.tile(slot, cell).is_some() != (rule.replace && station.is_wall()) {
            return Err(Refusal::Taken);
        }
        let within = site.footing(&call, inner).is_some() || site.passer(&call, inner, station.dir).is_some();
        let beyond = site.passer(&call, station.dir.step(inner, 1), station.dir.opposite());
        let tile = match beyond.filter(|_| within && !station.is_wall()) {
            Some((_, passer)) => {
                let facing = if rule.face == Facing::Out { station.dir } else { station.dir.opposite() };
                rule.gates
                    .find(passer)
                    .and_then(|gates| gates.pick(call.roll(2), facing))
                    .ok_or(Refusal::Taken)?
            }
            None => tile,
        };
        Ok(Self::in_slot(call, slot, cell, tile))
    }

    /// What stands where a path or water passes through a row of small things.
    fn gate(site: &mut Site<'a, '_>, call: Call<'a>, pick: Pick<'a>, rect: Rect) -> Option<Self> {
        let (station, column) = (call.stand.station, rect.min());
        if call.rule.gates.is_empty()
            || rect.area() > 1
            || !site.is_in_sight(rect)
            || !call.stand.brush.allows(column)
        {
            return None;
        }
        let (y, passer) = site.passer(&call, column, station.dir)?;
        let tile = call.rule.gates.find(passer)?.pick(call.roll(2), call.facing(&pick))?;
        let is_water = site.canvas.rules.role(passer) == Role::Water;
        let (slot, cell) =
            if is_water { (Slot::Body, column.at(station.y)) } else { (Slot::Prop, column.at(y)) };
        site.canvas.tile(slot, cell).is_none().then(|| Self::in_slot(call, slot, cell, tile))
    }

    fn in_cells(
        site: &mut Site<'a, '_>,
        call: Call<'a>,
        pick: Pick<'a>,
        rect: Rect,
        kind: Option<&Kind>,
    ) -> Result<Self, Refusal> {
        let (rule, station) = (call.rule, call.stand.station);
        let slot = kind.map_or(Slot::Body, |kind| kind.slot);
        let is_passable = station.is_wall() && kind.is_some_and(|kind| kind.collision == Collision::None);
        let y = call.floor() + rule.up / Loose::CELL;
        let mut heights =
            y.max(call.floor())..(y + pick.size[1] as i32 + rule.above.len() as i32).max(call.floor() + 1);
        let (stands, mut is_on_top, mut levelled) =
            (matches!(slot, Slot::Body | Slot::Prop), false, SmallVec::new());
        let mut is_outdoors = false;
        for column in rect.columns() {
            match site.footing(&call, column) {
                Some(_) if rule.offset > 0 => return Err(Refusal::Taken),
                Some(footing) => {
                    let piece = (footing == Footing::Piece).then_some(call.floor());
                    is_on_top |= piece == Some(y) && !rule.replace;
                    let is_free = match stands {
                        true if is_passable => site.is_vacant(column, heights.clone(), piece),
                        true => site.has_room(column, heights.clone(), piece),
                        false => site.canvas.tile(slot, column.at(y)).is_some() == rule.replace,
                    };
                    is_free.then_some(()).ok_or(Refusal::Taken)?;
                }
                // The inside of a large curve is that piece's own.
                None if station.size > 1 && rule.offset == 0 => is_on_top = true,
                None if station.footing == Footing::Room && rule.offset <= 0 => return Err(Refusal::Taken),
                None => {
                    let level = if station.footing == Footing::Room { 0 } else { rule.level };
                    levelled.extend(
                        (site.ground(column, call.floor(), level)? != call.floor()).then_some(column),
                    );
                    is_outdoors = true;
                }
            }
        }
        if site.is_divided(rect, y) || site.is_cut_off(&call, rect) {
            return Err(Refusal::Taken);
        }
        if is_outdoors && rule.up <= 0 {
            // Another line may have another level, and the ground can have only one.
            heights = i32::MIN..i32::MAX;
        }
        let is_piece = rule.replace && pick.size[1] == 1 && rule.above.is_empty() && !is_outdoors;
        let layer = if stands && !is_piece { Layer::Standing } else { Layer::Slot(slot) };
        Ok(Self { call, rect, heights, layer, levelled, build: Build::Whole { pick, y, is_on_top } })
    }

    fn loose(site: &mut Site<'a, '_>, call: Call<'a>, pick: Pick<'a>, size: i32) -> Option<Self> {
        let (rule, column, station) = (call.rule, call.stand.column, call.stand.station);
        let What::Kind(variants) = pick.what else { return None };
        let ([out_x, out_z], ahead) = (call.outward(), call.forward().step(Column::default(), rule.slide));
        let fine =
            station.kerb.map_or([out_x * rule.offset + ahead.x, out_z * rule.offset + ahead.z], |kerb| {
                let at = call.at_kerb(kerb, |_| 0.0) * f64::from(Loose::CELL);
                [at.x as i32, at.z as i32]
            });
        // What hangs on the outside of a wall belongs to the room, and what frames a doorway does not block it.
        let is_hung = station.is_wall()
            && (rule.up > 0
                || station.storey[0] > 0 && rule.offset >= Loose::CELL / 2
                || station.places.has(Place::Doorway) && rule.offset == 0 && rule.slide == 0)
            && (0..Loose::CELL).contains(&rule.offset);
        let cells = |fine: i32| {
            if is_hung {
                fine / Loose::CELL
            } else {
                (fine + fine.signum() * (Loose::CELL / 2 - 1)) / Loose::CELL
            }
        };
        let own = column.offset(cells(fine[0]), cells(fine[1]));
        Self::judge(site, call, Rect::single(own), |site| {
            let (y, lift) = match site.footing(&call, own) {
                _ if is_hung => (station.y, 0),
                // It stands on the road, or on its shoulder, which is as high.
                _ if station.kerb.is_some()
                    && station.footing == Footing::Piece
                    && rule.offset < Loose::CELL =>
                {
                    (station.y, station.lift)
                }
                Some(_) if cells(rule.offset) > 0 => return Err(Refusal::Taken),
                Some(_) if rule.up >= Loose::CELL => (station.y, station.lift),
                Some(footing) => {
                    let piece = (footing == Footing::Piece).then_some(station.y);
                    site.has_room(own, station.y..station.y + 1, piece)
                        .then_some((station.y, station.lift))
                        .ok_or(Refusal::Taken)?
                }
                None if station.footing == Footing::Room && rule.offset <= 0 => return Err(Refusal::Taken),
                None => (site.ground(own, station.y, if station.is_wall() { 0 } else { rule.level })?, 0),
            };
            let up = lift + rule.up;
            let rise = up / Loose::CELL;
            let offset = [
                fine[0] - cells(fine[0]) * Loose::CELL,
                up % Loose::CELL,
                fine[1] - cells(fine[1]) * Loose::CELL,
            ];
            let facing = station.kerb.map_or_else(|| call.facing(&pick), |_| Dir::POS_Z);
            let tile = variants.pick(call.roll(2), facing).ok_or(Refusal::Taken)?;
            let turn = if rule.face == Facing::Any {
                call.roll(3).below(Loose::QUARTER_TURN.into()) as u8
            } else {
                station.kerb.map_or(0, |kerb| call.turn_at_kerb(kerb))
            };
            let is_on_road = station.kerb.is_some() && rule.offset < Loose::CELL;
            let cell = own.at(y + rise);
            let point = std::array::from_fn(|i| {
                i64::from(cell.to_array()[i]) * i64::from(Loose::CELL) + i64::from(offset[i])
            });
            let build = Build::Loose(
                cell,
                Loose::new(tile).with_offset(offset.map(|fine| fine as i8)).with_turn(turn),
                !is_on_road,
            );
            let (rect, heights) = (Rect::single(own), cell.y..cell.y + 1);
            Ok(Self {
                call,
                rect,
                heights,
                layer: Layer::Loose(point, size),
                levelled: SmallVec::new(),
                build,
            })
        })
    }

    /// The cell that holds its tile, if it has one that takes `cell`.
    pub(super) fn anchor_for(&self, rules: &Rules, cell: CellPos) -> Option<CellPos> {
        let Build::Whole { pick: pick @ Pick { what: What::Kind(variants), .. }, y, .. } = self.build else {
            return None;
        };
        let tile = variants.pick(self.call.roll(2), self.call.facing(&pick))?;
        let is_inside = self.rect.contains(cell.into()) && (y..y + pick.size[1] as i32).contains(&cell.y);
        is_inside.then(|| rules.anchor_in(self.rect, tile).at(y))
    }

    pub(super) fn build(&self, rules: &Rules, push: &mut dyn FnMut(Column, Op<'static>)) {
        let (call, level) = (self.call, self.call.floor() - 1);
        self.levelled
            .iter()
            .for_each(|column| push(*column, Op::Bank { low: level, high: level, skin: None }));
        let set = |slot, cell: CellPos, tile| (cell.into(), Op::Set { y: cell.y, slot, tile, rule: "along" });
        let mut push = |(column, op)| push(column, op);
        let (pick, mut y, is_on_top) = match self.build {
            Build::One(slot, cell, tile) => return push(set(slot, cell, Some(tile))),
            Build::Loose(cell, loose, true) => {
                return push((cell.into(), Op::Stand { y: cell.y, loose, rule: "along" }));
            }
            Build::Loose(cell, loose, _) => {
                return push((cell.into(), Op::Loose { y: cell.y, loose, rule: "along" }));
            }
            Build::Whole { pick, y, is_on_top } => (pick, y, is_on_top),
        };
        let facing = call.facing(&pick);
        self.rect.columns().for_each(|column| push((column, Op::Shape(Shaping::Square { y: y - 1 }))));
        if call.rule.replace
            && matches!(self.layer, Layer::Standing | Layer::Slot(Slot::Body))
            && self.rect.area() > 1
        {
            self.rect.columns().for_each(|column| push(set(Slot::Body, column.at(y), None)));
        }
        let slot_of = |tile: Tile| rules.kinds()[tile.kind()].slot;
        match pick.what {
            What::Kind(variants) => variants.pick(call.roll(2), facing).into_iter().for_each(|tile| {
                let slot = match slot_of(tile) {
                    Slot::Body if is_on_top => Slot::Prop,
                    slot => slot,
                };
                push(set(slot, rules.anchor_in(self.rect, tile).at(y), Some(tile)));
            }),
            What::Prefab(lot, turn) => {
                let area = CellBox::new([0; 3], lot.size.map(|side| side as i32 - 1));
                let pose =
                    Pose::of(area, self.rect.min().at(y), turn.orientation().then(facing.orientation()));
                for &(cell, slot, tile) in &lot.tiles {
                    let (slot, pose, turn) = pose.slot(slot);
                    pose.cell(cell)
                        .into_iter()
                        .for_each(|cell| push(set(slot, cell, Some(tile.turned(turn)))));
                }
                for (cell, loose) in
                    lot.loose.iter().filter_map(|(cell, loose)| Some((pose.cell(*cell)?, loose)))
                {
                    push((
                        cell.into(),
                        Op::Loose { y: cell.y, loose: loose.turned(pose.turn()), rule: "along" },
                    ));
                }
            }
            What::Lacking(name, cause) => {
                let fault = Fault::NoPrefab { name: name.to_owned(), cause: cause.to_owned() };
                push((self.rect.min(), Op::Fail { y, fault: Box::new(fault) }));
            }
            What::Nothing => {}
        }
        y += pick.size[1] as i32;
        for tile in (4..).zip(&call.rule.above).filter_map(|(i, pieces)| pieces.pick(call.roll(i), facing)) {
            let size = rules.size_of(tile);
            push(set(
                slot_of(tile),
                rules.anchor_in(centred(self.rect.centre(), size), tile).at(y),
                Some(tile),
            ));
            y += size[1] as i32;
        }
    }
}

/// What things have taken.
#[derive(Default)]
pub(super) struct Claims(ByHeight<Layer>);

impl Claims {
    pub(super) fn add(&mut self, item: &Item<'_>) {
        item.rect
            .columns()
            .for_each(|column| self.0.entry(column).or_default().push((item.heights.clone(), item.layer)));
    }

    fn any(&self, rect: Rect, test: impl Fn(&Range<i32>, Layer) -> bool) -> bool {
        rect.columns()
            .filter_map(|column| self.0.get(&column))
            .flatten()
            .any(|(heights, layer)| test(heights, *layer))
    }

    fn has(&self, rect: Rect, heights: &Range<i32>, layer: Layer) -> bool {
        self.any(rect, |own, taken| taken == layer && own.start < heights.end && heights.start < own.end)
    }

    pub(super) fn allows(&self, item: &Item<'_>) -> bool {
        let Layer::Loose(point, size) = item.layer else {
            return !self.has(item.rect, &item.heights, item.layer);
        };
        let (rule, column, station) = (item.call.rule, item.call.stand.column, item.call.stand.station);
        let is_blocked = if station.is_wall() && rule.up > 0 {
            // It hangs above the furniture, but not in a window.
            let (slot, cell) = wall_of(column.at(item.heights.start), station.dir);
            self.has(Rect::single(cell.into()), &item.heights, Layer::Slot(slot))
        } else {
            rule.up <= 0 && self.has(item.rect, &item.heights, Layer::Standing)
        };
        let touches = |_: &Range<i32>, layer| matches!(layer, Layer::Loose(other, own) if (0..3).all(|i| 2 * point[i].abs_diff(other[i]) < (size + own) as u64));
        !is_blocked && !self.any(item.rect.grown(1), touches)
    }
}
