//! One search for a route, which may take many frames.

use super::across::{Across, Step};
use super::blocks::Blocks;
use super::flood::Flood;
use super::region::{Leg, Node, Region};
use super::straighten::straighten;
use super::{NavError, Place, Route};
use tilecraft_world::Needs;

/// Between ends that are within so many columns, the cheapest route is looked for cell by cell.
const NEAR: u32 = 32;
/// That is given up after so many cells.
const NEAR_CELLS: u64 = 1500;
/// Before it asks for chunks, a search looks at so many cells around the goal to see whether that is shut in.
const SHUT_IN_CELLS: u64 = 4096;

/// How far a [`Search`] has got.
#[derive(Clone, Debug)]
pub enum Progress {
    /// Its work for this call is used up.
    Searching,
    /// It is over.
    Found(Route),
    /// It is over, and no chunk that is not loaded could change that.
    NoWay,
}

/// A search that [`Navigator::advance`](super::Navigator::advance) carries on, a little at a time. Any number can be under
/// way. One begins again by itself if the world changes where it has looked.
#[derive(Clone, Debug)]
pub struct Search {
    ends: [Place; 2],
    is_exact: bool,
    keeps_to_loaded: bool,
    state: Option<State>,
}

#[derive(Clone, Debug)]
struct State {
    region: Region,
    epoch: u64,
    start: Node,
    goal: Node,
    /// In columns.
    distance: u32,
    across: Option<Across>,
    /// From the goal. It finds the cheapest route, and ends a search in an endless world if the goal is shut in.
    back: Flood,
    has_arrived: bool,
}

impl Search {
    /// One that has not begun.
    pub fn new(from: impl Into<Place>, to: impl Into<Place>) -> Self {
        Self { ends: [from.into(), to.into()], is_exact: false, keeps_to_loaded: false, state: None }
    }

    /// One that finds the very cheapest route, and takes many times as long over a long one.
    #[must_use]
    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// One that goes round chunks that are not loaded, though a cheaper route may lead through them. It asks for them only
    /// if there is no other way. It is not [exact](Self::exact).
    #[must_use]
    pub fn among_loaded(self) -> Self {
        Self { keeps_to_loaded: true, ..self }
    }

    fn begin(&self, blocks: &mut Blocks) -> Result<State, NavError> {
        blocks.trim();
        let [from, to] = match [blocks.locate_start(self.ends[0]), blocks.locate(self.ends[1])] {
            [Ok(from), Ok(to)] => [from, to],
            [Err(NavError::NotLoaded(a)), Err(NavError::NotLoaded(b))] => {
                return Err(lacking(blocks, &[a, b]));
            }
            [Err(NavError::NotLoaded(_)) | Ok(_), Err(error)] | [Err(error), _] => return Err(error),
        };
        let (mut region, mut back) = (Region::default(), Flood::backward(Some(from)));
        let start = region.reach(blocks, from)?.expect("it has just been found");
        let goal = region.reach(blocks, to)?.expect("it has just been found");
        back.add_source(&region, blocks, goal);
        let distance = from.x.abs_diff(to.x).max(from.z.abs_diff(to.z));
        Ok(State {
            region,
            epoch: blocks.epoch,
            start,
            goal,
            distance,
            across: None,
            back,
            has_arrived: false,
        })
    }

    pub(super) fn advance(&mut self, blocks: &mut Blocks, work: u64) -> Result<Progress, NavError> {
        let until = blocks.work.saturating_add(work.max(1));
        let kept = self.state.take().filter(|own| own.epoch == blocks.epoch || own.region.is_current(blocks));
        let mut state = kept.map_or_else(|| self.begin(blocks), Ok)?;
        state.epoch = blocks.epoch;
        match state.run(blocks, until, self.is_exact && !self.keeps_to_loaded, self.keeps_to_loaded) {
            Ok(Outcome::Way(legs)) => Ok(Progress::Found(Route::new(state.region, &legs, blocks))),
            Ok(Outcome::NoWay) => Ok(Progress::NoWay),
            unfinished => {
                self.state = Some(state);
                unfinished.map(|_| Progress::Searching)
            }
        }
    }
}

enum Outcome {
    Way(Vec<Leg>),
    NoWay,
    Paused,
}

fn lacking(blocks: &Blocks, needs: &[Needs]) -> NavError {
    NavError::NotLoaded(blocks.view.contents().lacking(needs.iter().flat_map(Needs::as_slice).copied()))
}

impl State {
    fn run(
        &mut self,
        blocks: &mut Blocks,
        until: u64,
        is_exact: bool,
        goes_round: bool,
    ) -> Result<Outcome, NavError> {
        loop {
            let is_near = self.distance <= NEAR && self.across.is_none() && self.back.settled < NEAR_CELLS;
            if is_near || self.has_arrived {
                match self.step_back(blocks) {
                    Ok(false) => return Ok(Outcome::NoWay),
                    Ok(true) if self.is_joined() => return Ok(Outcome::Way(self.way_back())),
                    Ok(true) if blocks.work >= until => return Ok(Outcome::Paused),
                    Ok(true) => continue,
                    Err(NavError::NotLoaded(_)) if goes_round => {}
                    Err(error) => return Err(error),
                }
            }
            let across =
                self.across.get_or_insert_with(|| Across::new(&self.region, blocks, self.start, self.goal));
            match across.advance(&mut self.region, blocks) {
                Ok(Step::Going) => {}
                Ok(Step::Arrived) if is_exact => self.has_arrived = true,
                Ok(Step::Arrived) => {
                    let mut way = across.way(&self.region, blocks);
                    straighten((&self.region, &across.has_landed), &blocks.metric, &mut way);
                    return Ok(Outcome::Way(way));
                }
                Ok(Step::Exhausted) => return self.ask_again(blocks),
                Err(NavError::NotLoaded(_)) if goes_round => across.put_off(),
                Err(error @ NavError::NotLoaded(_)) => {
                    return if self.is_shut_in(blocks, SHUT_IN_CELLS) {
                        Ok(Outcome::NoWay)
                    } else {
                        Err(error)
                    };
                }
                Err(error) => return Err(error),
            }
            // A search that takes long may be for a goal that nothing leads to.
            let overdue = across.steps.saturating_sub(64 + 2 * u64::from(self.distance));
            if overdue > 0 && self.is_shut_in(blocks, 2 * overdue) {
                return Ok(Outcome::NoWay);
            }
            if blocks.work >= until {
                return Ok(Outcome::Paused);
            }
        }
    }

    /// When no exit is left, those that were put off say what is lacking.
    fn ask_again(&mut self, blocks: &mut Blocks) -> Result<Outcome, NavError> {
        let (across, mut needs) = (self.across.as_mut().expect("it has run"), Vec::new());
        across.take_up();
        let outcome = loop {
            match across.advance(&mut self.region, blocks) {
                Err(NavError::NotLoaded(own)) => {
                    needs.push(own);
                    across.put_off();
                }
                Ok(Step::Exhausted) if needs.is_empty() => break Ok(Outcome::NoWay),
                Ok(Step::Exhausted) => break Err(lacking(blocks, &needs)),
                Ok(_) => break Ok(Outcome::Paused),
                Err(error) => break Err(error),
            }
        };
        across.take_up();
        match outcome {
            Err(NavError::NotLoaded(_)) if self.is_shut_in(blocks, SHUT_IN_CELLS) => Ok(Outcome::NoWay),
            outcome => outcome,
        }
    }

    fn is_joined(&self) -> bool {
        self.back.settled(self.start).is_some()
    }

    /// False if nothing more leads to the goal.
    fn step_back(&mut self, blocks: &mut Blocks) -> Result<bool, NavError> {
        Ok(self.is_joined() || self.back.advance(&mut self.region, blocks)?.is_some())
    }

    /// Whether the flood from the goal ends within so many cells, short of the start.
    fn is_shut_in(&mut self, blocks: &mut Blocks, cells: u64) -> bool {
        while self.back.settled < cells && !self.is_joined() {
            match self.step_back(blocks) {
                Ok(true) => {}
                Ok(false) => return true,
                Err(_) => break,
            }
        }
        false
    }

    fn way_back(&self) -> Vec<Leg> {
        std::iter::successors(Some(Leg { to: self.start, cost: 0 }), |own| {
            self.back.onward(&self.region, own.to)
        })
        .collect()
    }
}
