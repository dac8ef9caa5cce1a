//! The stations that a path leaves for its dressing.

use super::super::along::{Footing, Station};
use super::large::Large;
use super::{Cells, Traced};
use crate::rules::Places;
use crate::space::{Dir, Junction, Links};
use crate::{Column, Place};
use smallvec::SmallVec;
use tilecraft_grid::Loose;

/// Those of one column. `cell` is the column itself, or for a wide path the nearest on its middle. The path goes
/// on past the sides that are not `open`.
pub(super) fn of(
    cells: &Cells<'_>,
    column: Column,
    cell: &Traced,
    large: Option<&Large<'_>>,
    is_open: impl Fn(Dir) -> bool,
) -> SmallVec<[Station; 4]> {
    let (junction, front) = cell.links.junction();
    let (y, footing) = match cells.rules.grading.sink {
        Some(sink) => (cell.top + sink as i32 + 1, Footing::Water),
        None => (cell.y, Footing::Piece),
    };
    let ramp = large.map_or(cell, |large| large.cell).uphill;
    let place = match junction {
        _ if ramp.is_some() => Place::Ramp,
        Junction::End => Place::End,
        Junction::Straight => Place::Straight,
        Junction::Corner => Place::Corner,
        Junction::Tee | Junction::Cross => Place::Junction,
    };
    let mut middle =
        Station { headings: cell.headings, ..Station::middle(y, ramp.unwrap_or(front), place, footing) };
    if ramp.is_some() && footing == Footing::Piece {
        let (length, from_top) =
            large.map_or((1, 0), |large| (large.size as i32, large.cell.column.steps_to(column) as i32));
        middle.lift = Loose::CELL * (2 * (length - from_top) - 1) / (2 * length);
    }
    if let Some(curve) = large.filter(|large| large.cell.links.straight().is_none()) {
        return (column == curve.cell.column)
            .then_some(Station { size: curve.size, ..middle })
            .into_iter()
            .collect();
    }
    let is_cap = |out: Dir| junction == Junction::End && out == front.opposite();
    let sides = Dir::ALL.into_iter().filter(|out| is_open(*out) && !is_cap(*out));
    let mut stations: SmallVec<[Station; 4]> =
        sides.map(|dir| Station { is_side: true, dir, ..middle }).collect();
    if column == cell.column {
        stations.push(middle);
    }
    let is_junction = |(_, next): &(Dir, &Traced)| next.links.dirs().count() > 2;
    for (toward, _) in cells.neighbours(cell).filter(is_junction).filter(|_| place == Place::Straight) {
        let (places, headings) = (Places::of(Place::Approach), Links::NONE.with(toward));
        let own = stations.iter().filter(|station| station.places.has(Place::Straight));
        let turned = own.map(|own| Station {
            places,
            headings,
            dir: if own.is_side { own.dir } else { toward },
            ..*own
        });
        stations.extend(turned.collect::<SmallVec<[_; 3]>>());
    }
    if cells.rules.width > 1 {
        stations.push(Station { places: Places::of(Place::Floor), ..middle });
    }
    stations
}
