//! The questions that a game asks.

use super::block::{BlockKey, NONE, SIDE};
use super::blocks::Blocks;
use super::error::require;
use super::metric::in_cells;
use super::{FlowField, NavError, Place, Progress, Route, Search, Unit};
use tilecraft_brush::Rect;
use tilecraft_grid::CellPos;
use tilecraft_world::{Change, Watcher, World, WorldView};

/// Finds ways for one kind of [`Unit`], however many there are of it.
///
/// It answers for the world as it was at the last [`update`](Self::update), on any thread. It learns the world 16 by 16
/// columns at a time, where a question leads it, and after a change it looks again only where that was.
#[derive(Debug)]
pub struct Navigator {
    pub(super) blocks: Blocks,
    watcher: Option<Watcher>,
}

impl Navigator {
    /// One that follows the changes of a world. It does no work yet.
    ///
    /// # Errors
    /// If one of the unit's numbers is out of its range.
    pub fn new(world: &mut World, unit: Unit) -> Result<Self, NavError> {
        Ok(Self { watcher: Some(world.watch()), ..Self::of_view(world.view(), unit)? })
    }

    /// One for a world as it was, which you may bring up to date with [`mend`](Self::mend).
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn of_view(view: WorldView, unit: Unit) -> Result<Self, NavError> {
        Ok(Self { blocks: Blocks::new(view, unit)?, watcher: None })
    }

    /// Takes in the world's edits, and the chunks that have been loaded. Call it once a frame. It only notes where to look
    /// again.
    pub fn update(&mut self, world: &mut World) {
        let changes =
            self.watcher.as_mut().map_or_else(|| vec![Change::Everything], |own| world.changes(own));
        self.watcher.get_or_insert_with(|| world.watch());
        self.blocks.mend(world.view(), &changes);
    }

    /// [`update`](Self::update) for a thread that has no world: a later view, and all the [changes](World::changes) since
    /// the last.
    pub fn mend(&mut self, view: WorldView, changes: &[Change]) {
        self.blocks.mend(view, changes);
    }

    /// A route between two places, or `None` if there is no way. A short one is the cheapest, and a long one is within a
    /// few percent of that. The same world gives the same route, whatever was asked before.
    ///
    /// If something has been built on the point `from`, the route begins beside that.
    ///
    /// # Errors
    /// If the unit cannot stand at an end, a chunk that the search comes to is not loaded or is damaged, or the search
    /// reaches the [limit](Self::set_limit).
    pub fn route(&mut self, from: impl Into<Place>, to: impl Into<Place>) -> Result<Option<Route>, NavError> {
        self.finish(&mut Search::new(from, to))
    }

    /// Whether there is a way from one place to another. There need be none back, as after a drop.
    ///
    /// # Errors
    /// As for [`route`](Self::route).
    pub fn is_reachable(&mut self, from: impl Into<Place>, to: impl Into<Place>) -> Result<bool, NavError> {
        Ok(self.route(from, to)?.is_some())
    }

    /// Carries a search on. A `work` of 10,000 is about a millisecond, apart from what brushes have yet to paint.
    ///
    /// # Errors
    /// As for [`route`](Self::route). Once the chunks are loaded, the search goes on from where it was.
    pub fn advance(&mut self, search: &mut Search, work: u32) -> Result<Progress, NavError> {
        search.advance(&mut self.blocks, work.into())
    }

    /// Carries a search through to its end.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn finish(&mut self, search: &mut Search) -> Result<Option<Route>, NavError> {
        loop {
            match search.advance(&mut self.blocks, u64::MAX)? {
                Progress::Searching => {}
                Progress::Found(route) => return Ok(Some(route)),
                Progress::NoWay => return Ok(None),
            }
        }
    }

    /// Updates, and makes a call again and again, loading the chunks that it lacks.
    ///
    /// # Errors
    /// The call's own, and if a chunk cannot be loaded.
    pub fn blocking<T>(
        &mut self,
        world: &mut World,
        mut call: impl FnMut(&mut Self) -> Result<T, NavError>,
    ) -> Result<T, NavError> {
        let mut last_built = None;
        loop {
            self.update(world);
            let needs = match call(self) {
                Err(NavError::NotLoaded(needs)) => needs,
                result => return result,
            };
            // Chunks may be freed only between blocks, or one that needs more than the cap would never be built.
            if last_built.replace(self.blocks.built) != Some(self.blocks.built) {
                world.trim_blocking()?;
            }
            world.load_blocking(&needs)?;
        }
    }

    /// Whether nothing has changed for the unit anywhere that the search for this route looked. If something has, the
    /// route may be blocked, or there may be a better one.
    pub fn is_current(&mut self, route: &Route) -> bool {
        route.epoch == self.blocks.epoch || route.region.is_current(&mut self.blocks)
    }

    /// A whole flow field: the ways to `goal` that [cost](Route::cost) at most `range`.
    ///
    /// # Errors
    /// As for [`route`](Self::route), or if the range is below 0 or not a number.
    pub fn flow(&mut self, goal: impl Into<Place>, range: f64) -> Result<FlowField, NavError> {
        let mut field = FlowField::new(goal, range);
        field.spread(&mut self.blocks, u64::MAX).map(|_| field)
    }

    /// Fills in more of a flow field, and says whether it is whole and up to date. After a change within it, it is worked
    /// out again, and reads as it was until that is done. `work` is as for [`advance`](Self::advance).
    ///
    /// # Errors
    /// As for [`flow`](Self::flow).
    pub fn spread(&mut self, field: &mut FlowField, work: u32) -> Result<bool, NavError> {
        field.spread(&mut self.blocks, work.into())
    }

    /// The closest cell that the unit can stand in, within a radius of up to 256 cells.
    ///
    /// # Errors
    /// If the radius is larger, the place is in no cell, or a chunk within the radius is not loaded or is damaged.
    pub fn nearest(&mut self, place: impl Into<Place>, radius: u32) -> Result<Option<CellPos>, NavError> {
        require(radius <= 256, "the radius", "at most 256", radius.into())?;
        self.blocks.nearest(place.into(), radius)
    }

    /// The cells that are one move from a place, each with the cost of that move.
    ///
    /// # Errors
    /// If the unit cannot stand there, or a chunk around it is not loaded or is damaged.
    pub fn moves(&mut self, from: impl Into<Place>) -> Result<Vec<(CellPos, f64)>, NavError> {
        let (cell, metric) = (self.blocks.locate(from.into())?, self.blocks.metric);
        let block = self.blocks.get(BlockKey::of(cell.x, cell.z))?;
        let spot = block.spot(block.find(cell).expect("it has just been found"));
        let links = spot.links.into_iter().enumerate().filter(|own| own.1 != NONE);
        let moves = links.map(|(way, to)| (block.spot(to), way));
        Ok(moves.map(|(to, way)| (to.cell, in_cells(metric.step(way, spot.cost, to.cost).into()))).collect())
    }

    /// Every cell in some columns that the unit can stand in, each with the height of its feet. Those of one column come
    /// together, from the bottom up.
    ///
    /// # Errors
    /// As for [`prepare`](Self::prepare).
    pub fn places(&mut self, columns: Rect) -> Result<Vec<(CellPos, f64)>, NavError> {
        let mut places = Vec::new();
        if !columns.is_empty() && BlockKey::all_in(columns).nth(self.blocks.limit).is_some() {
            return Err(self.blocks.too_far());
        }
        for key in BlockKey::all_in(columns).take_while(|_| !columns.is_empty()) {
            let block = self.blocks.get(key)?;
            for column in key.columns().intersection(columns).columns() {
                let spots = block.column(column.x, column.z).map(|own| block.spot(own));
                places.extend(spots.map(|spot| (spot.cell, spot.height())));
            }
        }
        Ok(places)
    }

    /// Learns some columns now, as behind a loading screen, so that no later question has to.
    ///
    /// # Errors
    /// If they are more than the [limit](Self::set_limit), or a chunk there is not loaded or is damaged.
    pub fn prepare(&mut self, columns: Rect) -> Result<(), NavError> {
        if columns.is_empty() {
            return Ok(());
        }
        if BlockKey::all_in(columns).nth(self.blocks.limit).is_some() {
            return Err(self.blocks.too_far());
        }
        let metric = self.blocks.metric;
        BlockKey::all_in(columns).try_for_each(|key| {
            let block = self.blocks.get(key)?;
            block.exits.iter().for_each(|exit| _ = block.exits_from(exit.from, &metric));
            Ok(())
        })
    }

    /// Forgets what it has learnt of the columns that `keep` says no to. That is about 100 bytes for each place to stand.
    pub fn retain(&mut self, keep: impl FnMut(Rect) -> bool) {
        self.blocks.retain(keep);
    }

    /// Sets how many columns one question may look at before it fails with [`NavError::TooFar`]. That is 2²² by default.
    /// Once the navigator knows twice as many, it forgets those that no route, search or field uses.
    pub fn set_limit(&mut self, columns: u64) {
        self.blocks.limit =
            usize::try_from(columns.div_ceil((SIDE * SIDE) as u64)).unwrap_or(usize::MAX).max(2);
    }

    /// How many blocks of 16 by 16 columns it has read so far, those that it read again included.
    pub fn blocks_read(&self) -> u64 {
        self.blocks.built
    }
}
