//! All that a kit can build with cells of one width. The width that builds the most is the kit's.

use super::fences::{self, Fence};
use super::panel::Panel;
use super::pieces::Piece;
use super::plan::{Plan, length};
use super::plateau::{self, Plateau};
use super::pose::{Pose, Surface};
use super::roofs::{self, Roof};
use super::rooms::{self, Fittings, Floors};
use super::stock::{Stock, grade};
use super::walls::{self, Walls};
use super::ways::{self, Candidate, Way};
use super::{cell, rampart, roads, scenery, street};
use glam::Vec3;
use std::collections::BTreeSet;

const GRASS: Vec3 = Vec3::new(0.47, 0.66, 0.36);
const STONE: Vec3 = Vec3::new(0.486, 0.486, 0.47);

struct Survey<'a> {
    /// What is left.
    stock: Stock<'a>,
    ways: Vec<Way<'a>>,
    /// The straights that may be bridges.
    spare: Vec<Candidate<'a>>,
    plateaus: Vec<Plateau<'a>>,
    walls: Vec<Walls<'a>>,
    roofs: Vec<Roof<'a>>,
    fittings: Option<Fittings<'a>>,
    fences: Vec<Fence<'a>>,
    paving: Option<Pose<'a>>,
    ground: Option<(Pose<'a>, Surface)>,
}

impl<'a> Survey<'a> {
    /// Roles that are surer take their pieces first.
    fn new(pieces: &'a [Piece<'a>], width: f32) -> Self {
        let mut stock = Stock::new(pieces, width);
        let (ways, spare) = ways::find(&mut stock);
        let plateaus = plateau::find(&mut stock);
        let panels = Panel::all(&stock, true);
        let has_floor = ways.iter().all(Way::is_wall) && Floors::find(&stock).is_some();
        let mut walls = walls::find(&mut stock, &panels, has_floor);
        if walls.is_empty() && !ways.iter().any(Way::is_wall) {
            let blocks = Panel::all(&stock, false);
            walls = walls::find(&mut stock, &blocks, has_floor);
        }
        let roofs = if walls.is_empty() { Vec::new() } else { roofs::find(&mut stock) };
        let has_road = ways.iter().any(|way| way.sort() == "road");
        let named = roads::paving(&stock, false).filter(|_| !has_road);
        named.iter().for_each(|slab| stock.take(slab));
        let fittings = walls.first().map(|walls| Fittings::find(&mut stock, &walls.plain));
        let has_gates = !roofs.is_empty() || ways.iter().any(Way::is_wall);
        let paving = named.or_else(|| roads::paving(&stock, has_gates).filter(|_| !has_road));
        let (fences, ground) = (fences::find(&mut stock, &panels), scenery::plain_tile(&stock));
        Self { stock, ways, spare, plateaus, walls, roofs, fittings, fences, paving, ground }
    }

    /// `tiling` is the number of pieces that tile by its width.
    fn score(&self, tiling: usize) -> usize {
        let ways = self.ways.iter().map(|way| 3 * way.variety());
        let plateaus = self.plateaus.iter().map(|plateau| if plateau.has_rim() { 9 } else { 3 });
        let walls = self
            .walls
            .iter()
            .take(1)
            .map(|walls| 3 + walls.all().count().min(4) + 6 * walls.doorways.len().min(1));
        let fittings = self.fittings.iter().map(|fittings| 2 * fittings.count());
        let fences = self.fences.iter().map(|fence| usize::from(fence.is_named() || tiling > 3) * 2);
        let others = [self.paving.is_some(), self.ground.is_some()].map(usize::from);
        let roofs = self.roofs.iter().map(Roof::count);
        ways.chain(plateaus).chain(walls).chain(fittings).chain(fences).chain(others).chain(roofs).sum()
    }

    /// In widths, with the piece that says so: a wall, a cliff, a ramp or a block that stacks.
    fn height(&self) -> Option<(f32, Pose<'a>)> {
        let wall = self.walls.first().map(|walls| (walls.plain.height, walls.plain.pose));
        let ramps = self.ways.iter().filter(|way| !way.is_wall()).flat_map(Way::ramps);
        let ramp = ramps.min_by_key(|ramp| ramp.junction).map(|ramp| (ramp.rise(), ramp.pose));
        let blocks = self
            .stock
            .slabs()
            .filter(|(pose, top)| pose.is_square() && top.plain > 0.95 && top.height > 0.75);
        let block = blocks
            .min_by_key(|(_, top)| grade((top.height - 1.0).abs(), 0.01))
            .filter(|(_, top)| top.height < 1.25);
        wall.or(self.plateaus.first().map(Plateau::rise))
            .or(ramp)
            .or(block.map(|(pose, top)| (top.height, pose)))
    }

    fn lay_out(&self, plan: &mut Plan) {
        let rampart = self.ways.iter().find(|way| way.is_wall());
        let is_indoors = !self.walls.is_empty() && self.roofs.is_empty();
        let land = self.plateaus.first().map(|plateau| plateau.colour);
        scenery::ground(
            plan,
            self.ground,
            land.map_or(if is_indoors { STONE } else { GRASS }, |colour| colour.0),
        );
        let road =
            roads::lay_out(plan, &self.ways, &self.spare, self.ground.map(|(_, top)| top.colour).or(land));
        let road = road.or_else(|| self.paving.map(|slab| roads::pave(plan, slab)));
        fences::lay_out(plan, &self.fences);
        if let Some(fittings) = &self.fittings {
            rooms::lay_out(plan, &self.walls, fittings, &self.roofs, self.fences.first());
        }
        if let Some(way) = rampart {
            rampart::lay_out(plan, &Stock::new(self.stock.pieces, self.stock.width), way);
        }
        plateau::lay_out(plan, &self.plateaus);
        if let Some(road) = road {
            let way = self.ways.iter().find(|way| way.sort() == "road");
            street::lay_out(plan, &self.stock, road, way, rampart.is_some() || !self.walls.is_empty());
        }
    }
}

/// Writes kinds for all the pieces, and styles for what they can build. `cell` is its size, if that is settled.
pub(super) fn plan(
    pieces: &[Piece<'_>],
    cell: Option<[f32; 3]>,
    taken: BTreeSet<String>,
    mut notes: Vec<String>,
) -> Plan {
    let widths = cell.map_or_else(|| cell::widths(pieces), |cell| vec![(pieces.len(), cell[0])]);
    let surveys = widths.iter().map(|&(tiling, width)| (Survey::new(pieces, length(width)), tiling));
    let best = surveys.rev().max_by_key(|(survey, tiling)| survey.score(*tiling));
    let best = best.filter(|(survey, tiling)| survey.score(*tiling) > 0).map(|(survey, _)| survey);
    let squares = best.as_ref().map_or(0, |survey| {
        Stock::new(pieces, survey.stock.width)
            .free()
            .filter(|pose| pose.is_square() && pose.cover(Vec3::Y) > 0.95)
            .count()
    });
    let hexagons = cell::hexagons(pieces).filter(|(count, _)| *count > squares && count * 10 >= pieces.len());
    let survey = best.filter(|_| hexagons.is_none());
    let found = match (&survey, hexagons) {
        (Some(survey), _) => {
            let (width, height) = (survey.stock.width, survey.height());
            let measured = length(width * height.map_or(1.0, |(height, _)| height));
            let round: f32 = format!("{measured:.2e}").parse().unwrap_or(measured);
            let tall = if (round / measured - 1.0).abs() < 0.001 { round } else { measured };
            let why = height.map_or(String::new(), |(_, pose)| format!(", as `{}` rises", pose.piece.kind));
            notes.push(format!("cell: {width} wide, as the pieces that tile are, and {tall} tall{why}"));
            [width, tall, width]
        }
        (None, Some((count, flats))) => {
            notes.push(format!(
                "this kit is hexagonal: {count} of its models are hexagons, {} across. Tilecraft's cells are square, \
                 so they will not tile, and there are no styles for roads or rooms",
                length(flats)
            ));
            [length(flats); 3]
        }
        (None, None) => {
            let shared = widths.first().filter(|(count, _)| *count > 2 && count * 3 >= pieces.len());
            let width = shared.map_or_else(|| cell::round_width(pieces), |(_, width)| length(*width));
            notes.push(match shared {
                Some(_) => format!("cell: {width} a side, as most pieces are; none make a road, a wall or a cliff"),
                None => format!(
                    "this kit is not modular: none of its models join at the sides of a cell. So a cell is {width} a \
                     side, and there are no styles for roads or rooms"
                ),
            });
            [width; 3]
        }
    };
    let mut plan = Plan::new(cell.unwrap_or(found), taken, notes);
    match &survey {
        Some(survey) => survey.lay_out(&mut plan),
        None => scenery::ground(&mut plan, None, GRASS),
    }
    let all = Stock::new(pieces, plan.cell[0]);
    scenery::lay_out(&mut plan, &all);
    plan
}
