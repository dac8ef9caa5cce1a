//! Things along a curve, whose stations lie at any angle.
//!
//! What takes one cell is a loose instance that turns with the curve. What is larger stays on the grid, and faces the
//! curve as nearly as a quarter turn can.

use super::super::curve::turn_of;
use super::Call;
use crate::rules::Thing;
use crate::space::Plane;
use crate::{Column, Facing};
use tilecraft_grid::Loose;

/// Where a station lies on a curve. Lengths are in `Loose::CELL`ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kerb {
    /// Rhythms count these. They lie a cell apart.
    pub(crate) number: i64,
    /// From the middle of its column.
    pub(crate) at: [i32; 2],
    /// The way that the curve was drawn, one cell long.
    pub(crate) ahead: [i32; 2],
    /// From there to where the middle of the outermost cell would be.
    pub(crate) rim: i32,
}

fn plane([x, z]: [i32; 2]) -> Plane {
    Plane { x: x.into(), z: z.into() } * f64::from(Loose::CELL).recip()
}

impl Call<'_> {
    /// Whether the station is on the side toward which a quarter turn leads from ahead.
    pub(super) fn is_first_side(&self) -> bool {
        self.stand.station.headings.has(self.stand.station.dir.turned(3))
    }

    /// Whether what it places on a curve is a loose instance.
    pub(super) fn turns_freely(&self) -> bool {
        let rule = self.rule;
        let is_kind = |choice: &crate::rules::Choice| matches!(choice.thing, Thing::Kind(..));
        rule.largest == 1 && rule.above.is_empty() && rule.choices.iter().all(is_kind)
    }

    /// The ways out from the curve, and along it as traffic goes.
    fn ways(&self, kerb: Kerb) -> [Plane; 2] {
        let ahead = plane(kerb.ahead).unit();
        match self.stand.station.is_side {
            false => [-ahead, ahead],
            true if self.is_first_side() => [-ahead.across(), -ahead],
            true => [ahead.across(), ahead],
        }
    }

    /// From the middle of the station's column to a thing that reaches `extent` toward the curve.
    pub(super) fn at_kerb(&self, kerb: Kerb, extent: impl Fn(Plane) -> f64) -> Plane {
        let ([out, forward], cells) = (self.ways(kerb), |fine: i32| f64::from(fine) / f64::from(Loose::CELL));
        let beside = if self.stand.station.is_side { cells(kerb.rim) + extent(out) } else { 0.0 };
        plane(kerb.at) + out * (beside + cells(self.rule.offset)) + forward * cells(self.rule.slide)
    }

    /// The middle column of a thing on the grid that has this size, as it is turned.
    pub(super) fn lot_at_kerb(&self, kerb: Kerb, [x, _, z]: [u32; 3]) -> Column {
        let extent = |out: Plane| (f64::from(x) * out.x.abs() + f64::from(z) * out.z.abs()) / 2.0 - 0.5;
        // A side of an even length has its middle on a border.
        let even = Plane { x: f64::from(1 - x % 2), z: f64::from(1 - z % 2) } * 0.5;
        (self.at_kerb(kerb, extent) - even).column(self.stand.column)
    }

    /// The free turn of a loose instance.
    pub(super) fn turn_at_kerb(&self, kerb: Kerb) -> u8 {
        let [out, forward] = self.ways(kerb);
        turn_of(match self.rule.face {
            Facing::In | Facing::Any => -out,
            Facing::Out => out,
            Facing::Along => forward,
            Facing::Against => -forward,
        })
    }
}
