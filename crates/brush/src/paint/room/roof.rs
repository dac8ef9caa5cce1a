//! The pieces of a roof, and the gables and parapets along its edge.

use super::super::Plan;
use super::super::along::{Footing, Station};
use super::super::earthworks::Op;
use super::builder::{Builder, corner_sides, mirrored};
use super::pitch::{Cover, Pitch, Pitches};
use super::{Interior, Near, Room};
use crate::rules::{RoofRules, Variants};
use crate::space::{Dir, Junction, Links};
use crate::{Column, Fault, Place, Rect};
use smallvec::{SmallVec, smallvec};
use tilecraft_grid::{Loose, Slot, Tile};

/// Pieces, where their +Z points, and their key.
type Role<'a> = (&'a Variants, Dir, &'static str);

impl RoofRules {
    /// The piece that slopes down to these sides.
    fn role(&self, eaves: Links) -> Role<'_> {
        match eaves.junction() {
            _ if eaves == Links::NONE => (&self.flat, Dir::POS_Z, "roof.flat"),
            (Junction::End, dir) => (&self.slope, dir.opposite(), "roof.slope"),
            (Junction::Corner, dir) => (&self.hip, dir.opposite(), "roof.hip"),
            (Junction::Straight, dir) => (&self.ridge, dir.turned(1), "roof.ridge"),
            (Junction::Tee, dir) => (&self.ridge_end, dir.opposite(), "roof.ridge_end"),
            (Junction::Cross, dir) => (&self.peak, dir, "roof.peak"),
        }
    }

    fn roles(&self, eaves: &[Links]) -> SmallVec<[Role<'_>; 3]> {
        match *eaves {
            [a, b]
                if !self.valley.is_empty()
                    && a.dirs().chain(b.dirs()).count() == 2
                    && a.union(b).junction().0 == Junction::Corner =>
            {
                smallvec![(&self.valley, a.union(b).junction().1.opposite(), "roof.valley")]
            }
            _ => eaves.iter().map(|eaves| self.role(*eaves)).collect(),
        }
    }

    /// The cell in which a level begins, counted from the lowest, and how far up that cell.
    fn start_of(&self, level: u8) -> (i32, i8) {
        let height = i32::from(level) * self.rise;
        (height / Loose::CELL, (height % Loose::CELL) as i8)
    }
}

fn lifted(tile: Tile, lift: i8) -> Loose {
    Loose::new(tile).with_offset([0, lift, 0])
}

impl<'a> Interior<'a> {
    /// Rooms of one style that end at one height share a roof.
    pub(super) fn plan_roof(&self, plan: &mut Plan<'a>, room: &Room<'a>, rules: &'a RoofRules) {
        let (columns, base) = (room.bounds.intersection(plan.stage.output.grown(1)), room.heights.end);
        let near = Near::new(&self.rooms, columns.grown(rules.sight()));
        let roofer = |column: Column| {
            let shares = |other: &&&Room<'_>| {
                other.heights.end == base && other.rules.roof.is_some() && other.covers(column)
            };
            near.0.iter().rfind(shares)
        };
        let cover = |column| match roofer(column) {
            _ if near.hold(column, base) => Cover::Taller,
            Some(other) if std::ptr::eq(other.rules, room.rules) => Cover::Roofed,
            _ => Cover::Outside,
        };
        let built: Rect = near.0.iter().map(|other| other.bounds).collect();
        let pitches = Pitches::new(
            columns.grown(rules.sight()).intersection(built),
            rules.levels,
            rules.is_gabled,
            cover,
        );
        let is_own = |column: &Column| {
            pitches.cover(*column) == Cover::Roofed && roofer(*column).is_some_and(|other| other.is(room))
        };
        for column in columns.columns().filter(is_own) {
            let (mut builder, pitch) = (Builder::of_room(plan, room, column), pitches.at(column));
            let beside = Dir::ALL.map(|dir| pitches.cover(dir.step(column, 1)));
            let (above, lift) = rules.start_of(pitch.level);
            self.hollow(&mut builder, base..base + above + 1, false);
            if !self.fixtures.wells.contains_key(&column.at(base)) {
                let (y, roles) = (base + above, rules.roles(&pitch.eaves));
                let footing = lay(&mut builder, y, lift, &roles);
                let station = Station::middle(y, roles[0].1, Place::Roof, footing);
                let storey = [room.rules.storeys(room.area.brush), 0];
                builder.stations([Station {
                    lift: lift.into(),
                    origin: room.bounds.centre(),
                    storey,
                    ..station
                }]);
            }
            if rules.levels == 0 {
                parapet(&mut builder, rules, base, beside);
                self.plan_railing(&mut builder, base, |dir| beside[dir.index()] == Cover::Roofed);
            }
            for side in Dir::ALL.into_iter().filter(|side| beside[side.index()] != Cover::Roofed) {
                gable(&mut builder, rules, base, &pitch, side, |y| near.hold(side.step(column, 1), y));
            }
        }
    }
}

/// The first piece takes a slot if it lies on the grid, and the others are loose. Returns what things there stand on.
fn lay(builder: &mut Builder<'_, '_>, y: i32, lift: i8, roles: &[Role<'_>]) -> Footing {
    if let Some(&(.., key)) = roles.iter().find(|role| role.0.is_empty()) {
        builder.fail(y, Fault::NoPiece(key));
        return Footing::Piece;
    }
    let mut footing = Footing::Room;
    for (i, &(pieces, dir, rule)) in roles.iter().enumerate() {
        let Some(tile) = builder.pick(y, pieces, dir) else { continue };
        let slot = if builder.kinds()[tile.kind()].slot == Slot::Floor { Slot::Floor } else { Slot::Body };
        if (i, lift, slot) == (0, 0, Slot::Body) {
            footing = Footing::Piece;
        }
        builder.push(match (i, lift) {
            (0, 0) => Op::Set { y, slot, tile: Some(tile), rule },
            _ => Op::Loose { y, loose: lifted(tile, lift), rule },
        });
    }
    footing
}

fn parapet(builder: &mut Builder<'_, '_>, rules: &RoofRules, y: i32, beside: [Cover; 4]) {
    let is_edge = |side: Dir| beside[side.index()] == Cover::Outside;
    for dir in Dir::ALL {
        if is_edge(dir) {
            builder.wall(y, dir, &rules.parapet, "roof.parapet");
        }
        if corner_sides(dir).into_iter().all(is_edge) {
            builder.post(y, dir, &rules.post, "roof.post");
        }
    }
}

/// Walls up one side of a column to the roof, apart from the heights that a taller building hides.
fn gable(
    builder: &mut Builder<'_, '_>,
    rules: &RoofRules,
    base: i32,
    pitch: &Pitch,
    side: Dir,
    is_hidden: impl Fn(i32) -> bool,
) {
    // For a wall on that side, these are -X and +X.
    let flanks = [side.turned(1), side.turned(3)];
    let square = (&rules.gable, false, "roof.gable");
    let cut = pitch.eaves.iter().filter(|eaves| **eaves != Links::NONE && !eaves.has(side));
    let top = cut.map(|eaves| flanks.map(|flank| eaves.has(flank))).min().map(|falls| match falls {
        [false, false] => square,
        [true, true] => (&rules.gable_peak, false, "roof.gable_peak"),
        [_, is_mirrored] => (&rules.gable_slope, is_mirrored, "roof.gable_slope"),
    });
    for (level, (pieces, is_mirrored, rule)) in (0..).zip((0..pitch.level).map(|_| square).chain(top)) {
        let (above, lift) = rules.start_of(level);
        let (y, highest) = (base + above, base + above + (i32::from(lift) + rules.rise - 1) / Loose::CELL);
        let Some(wall) = builder.pick_wall(y, pieces, side).filter(|_| !is_hidden(highest)) else { continue };
        let wall = mirrored(wall, is_mirrored);
        // Where two buildings stand end to end, each has a gable on the same border.
        if lift == 0 && !is_hidden(y) && !is_hidden(base - 1) {
            builder.set_wall(y, side, wall, rule);
        } else {
            let loose = lifted(wall.turned(side.opposite().orientation()), lift);
            builder.push(Op::Attach { y, loose, to: None, rule });
        }
    }
}
