//! Floods of a bounded size, which load what they come to.

use super::targets::Target;
use crate::nav::block::{BlockKey, NONE, Spot};
use crate::nav::blocks::Blocks;
use crate::nav::flood::Flood;
use crate::nav::links::WAYS;
use crate::nav::region::Region;
use crate::nav::{NavError, Navigator};
use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft_grid::CellPos;
use tilecraft_world::World;

/// The most cells that are gone through from the starts, and again from all the targets together.
const MOST_CELLS: u64 = 1 << 20;
/// The most cells that are gone through from one target.
const POCKET: u64 = 1 << 16;
/// How many columns far, and how many cells up or down, a player may be able to jump.
const JUMP: i32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Reached,
    Unreached,
    Unknown,
}

/// Why a flood stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Told,
    Exhausted,
    TooLarge,
}

/// Hands `goes_on` each spot that a flood from some cells comes to, until that says no.
fn explore(
    (world, navigator): (&mut World, &mut Navigator),
    (mut flood, sources): (Flood, &[CellPos]),
    most: u64,
    mut goes_on: impl FnMut(&Spot) -> bool,
) -> Result<End, NavError> {
    let (mut region, mut sources) = (Region::default(), sources.iter().peekable());
    let end = navigator.blocking(world, |Navigator { blocks, .. }| {
        while let Some(cell) = sources.peek() {
            region
                .reach(blocks, **cell)?
                .into_iter()
                .for_each(|node| flood.add_source(&region, blocks, node));
            sources.next();
        }
        while flood.settled < most {
            match flood.advance(&mut region, blocks)? {
                None => return Ok(End::Exhausted),
                Some(node) if !goes_on(region.spot(node)) => return Ok(End::Told),
                Some(_) => {}
            }
        }
        Ok(End::TooLarge)
    });
    match end {
        Err(NavError::TooFar(_) | NavError::TooManyFloors(_)) => Ok(End::TooLarge),
        end => end,
    }
}

fn cells_of(
    world: &mut World,
    navigator: &mut Navigator,
    starts: &[[f64; 3]],
) -> Result<Vec<CellPos>, NavError> {
    let cells =
        starts.iter().map(|start| navigator.blocking(world, |own| own.blocks.locate_start((*start).into())));
    cells.filter(|own| matches!(own, Ok(_) | Err(NavError::World(_)))).collect()
}

/// For each target, whether the unit gets there from any start.
pub(super) fn verdicts(
    world: &mut World,
    navigator: &mut Navigator,
    starts: &[[f64; 3]],
    targets: &[Target],
) -> Result<Vec<Verdict>, NavError> {
    let first = |own: &Target| if own.cells.is_empty() { Verdict::Reached } else { Verdict::Unreached };
    let (mut verdicts, mut wanted) =
        (Vec::from_iter(targets.iter().map(first)), FxHashMap::<_, Vec<_>>::default());
    for (index, target) in targets.iter().enumerate() {
        target.cells.iter().for_each(|cell| wanted.entry(*cell).or_default().push(index));
    }
    let mut left = verdicts.iter().filter(|own| **own == Verdict::Unreached).count();
    if left == 0 {
        return Ok(verdicts);
    }
    let (starts, mut known) = (cells_of(world, navigator, starts)?, FxHashMap::default());
    let end = explore((world, navigator), (Flood::forward(), &starts), MOST_CELLS, |spot| {
        known.insert(spot.cell, Verdict::Reached);
        for index in wanted.remove(&spot.cell).unwrap_or_default() {
            left -=
                usize::from(std::mem::replace(&mut verdicts[index], Verdict::Reached) != Verdict::Reached);
        }
        left > 0
    })?;
    // In a large world, what is shut into a small part of it can still be told from there.
    let (mut budget, mut pocket) = (MOST_CELLS, Vec::new());
    let open =
        verdicts.iter_mut().zip(targets).filter(|own| end == End::TooLarge && *own.0 == Verdict::Unreached);
    for (verdict, target) in open {
        let mut met = None;
        let end = explore(
            (world, navigator),
            (Flood::backward(None), &target.cells),
            POCKET.min(budget),
            |spot| {
                pocket.push(spot.cell);
                met = known.get(&spot.cell).copied();
                met.is_none()
            },
        )?;
        *verdict = if end == End::Exhausted { Verdict::Unreached } else { met.unwrap_or(Verdict::Unknown) };
        budget = budget.saturating_sub(pocket.len() as u64);
        // What leads to a target that is reached need not be reached itself.
        known.extend(
            pocket.drain(..).filter(|_| *verdict == Verdict::Unknown).map(|cell| (cell, Verdict::Unknown)),
        );
    }
    Ok(verdicts)
}

/// The parts of a world that are cut off from the starts, as far as they are known.
#[derive(Default)]
pub(super) struct Pockets {
    is_sealed: FxHashMap<CellPos, bool>,
}

impl Pockets {
    /// Whether nothing leads from a target to a start either, and there is no jumping out from around it.
    pub(super) fn is_sealed(
        &mut self,
        world: &mut World,
        navigator: &mut Navigator,
        starts: &[[f64; 3]],
        target: &Target,
    ) -> Result<bool, NavError> {
        if let Some(known) = target.cells.iter().find_map(|cell| self.is_sealed.get(cell)) {
            return Ok(*known);
        }
        let starts = FxHashSet::from_iter(cells_of(world, navigator, starts)?);
        let (mut inside, mut rim) = (FxHashSet::default(), Vec::new());
        let most = MOST_CELLS.saturating_sub(self.is_sealed.len() as u64);
        let end = explore((world, navigator), (Flood::forward(), &target.cells), most, |spot| {
            inside.insert(spot.cell);
            rim.extend((0..4).filter(|way| spot.links[*way] == NONE).map(|way| (*spot, way)));
            !starts.contains(&spot.cell)
        })?;
        let mut is_sealed = end == End::Exhausted && !inside.is_empty();
        for (spot, way) in rim {
            is_sealed = is_sealed
                && !navigator.blocking(world, |own| jumps_out(&mut own.blocks, &spot, way, &inside))?;
        }
        self.is_sealed.extend(inside.into_iter().map(|cell| (cell, is_sealed)));
        Ok(is_sealed)
    }
}

/// Whether a short jump through the open air leads to a place that is not `inside`.
fn jumps_out(
    blocks: &mut Blocks,
    from: &Spot,
    way: usize,
    inside: &FxHashSet<CellPos>,
) -> Result<bool, NavError> {
    let ([dx, dz], [x, _, z], size) = (WAYS[way], from.cell.centre(), blocks.view.cell_size().map(f64::from));
    let origin = [x * size[0], (from.height() + 0.5) * size[1], z * size[2]];
    let (direction, cell) = ([dx.into(), 0.0, dz.into()], if dx == 0 { size[2] } else { size[0] });
    let hit = blocks.view.raycast(origin, direction, f64::from(JUMP) * cell)?;
    let free = hit.map_or(JUMP, |hit| (hit.distance / cell) as i32);
    for column in (2..=free).filter_map(|far| from.cell.offset([dx * far, 0, dz * far])) {
        let block = blocks.get(BlockKey::of(column.x, column.z))?;
        let is_landing = |own: &Spot| {
            (own.height() - from.height()).abs() <= f64::from(JUMP) && !inside.contains(&own.cell)
        };
        // Of those in the column, only the first under the jump is open to it.
        let under = block
            .column(column.x, column.z)
            .map(|own| block.spot(own))
            .rfind(|own| own.height() <= from.height() + 0.5);
        if under.is_some_and(is_landing) {
            return Ok(true);
        }
    }
    // The face of a ledge across a gap.
    let ledge =
        hit.filter(|_| free >= 1).and_then(|_| from.cell.offset([dx * (free + 1), 0, dz * (free + 1)]));
    let (Some(ledge), Some(gap)) = (ledge, from.cell.offset([dx, 0, dz])) else { return Ok(false) };
    let is_void = !blocks.get(BlockKey::of(gap.x, gap.z))?.is_filled(gap.x, gap.z);
    let block = blocks.get(BlockKey::of(ledge.x, ledge.z))?;
    let mut tops = block.column(ledge.x, ledge.z).map(|own| block.spot(own));
    Ok(is_void
        && tops.any(|own| {
            (0.0..=f64::from(JUMP)).contains(&(own.height() - from.height())) && !inside.contains(&own.cell)
        }))
}
