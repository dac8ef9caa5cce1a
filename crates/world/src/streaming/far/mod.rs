//! The far chunks of a stream. A job for one reads or mends its coarse ground, sketches the brushes on that, and
//! makes the mesh.

mod content;
mod land;
mod looks;
mod marks;
mod mesh;

use super::loads::{Loads, failure};
use super::source::{Finish, Finished};
use crate::{Change, World, WorldError};
use content::Recipe;
use looks::Looks;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, PoisonError};
use tilecraft_brush::Rect;
use tilecraft_grid::{ChunkSize, StackKey};
use tilecraft_store::coarse::{SealCache, Survey, Surveyor};
use tilecraft_store::{CellError, Need};
use tilecraft_stream::{Budget, Event, FarKey, Horizon, Streamer, Task, Viewer, Workers};

/// How many far chunks may be under way at once, and how many while nearer chunks are still to come.
const MOST_JOBS: usize = 16;
const MOST_JOBS_MEANWHILE: usize = 2;
/// How many stacks one job reads: on a worker, and within a frame's budget.
const MANY: usize = 128;
const FEW: usize = 8;

/// What a job brings back.
struct Outcome {
    survey: Survey,
    /// `None` if there is more to read.
    made: Result<Option<Option<Finished>>, CellError>,
}

/// A far chunk in view.
struct Node {
    /// It has just one of these two, since a job takes the survey along.
    survey: Option<Survey>,
    job: Option<Task<Outcome>>,
    /// The columns that it shows anything of.
    columns: Rect,
    /// Whether it differs from what it was last made from.
    is_due: bool,
    /// Whether it has been made before.
    is_known: bool,
    has_failed: bool,
    /// The stacks that have changed since its last job began.
    edited: Vec<StackKey>,
    /// What must be in memory for the world to have its brushes.
    brushes: Vec<Need>,
}

pub(super) struct Far {
    /// The locks are never taken. They keep a stream `Sync`, whatever its chunks are.
    horizon: Horizon<Mutex<Finished>>,
    nodes: FxHashMap<FarKey, Node>,
    /// How many of those are due or running.
    waiting: usize,
    seal: SealCache,
    looks: Arc<Looks>,
}

/// What far chunks share with the others of their stream.
pub(super) struct Means<'a> {
    pub(super) workers: &'a Workers,
    pub(super) loads: &'a mut Loads,
    pub(super) finish: &'a Finish,
    pub(super) has_mesh: bool,
    pub(super) has_batches: bool,
}

impl Far {
    pub(super) fn new(size: ChunkSize) -> Self {
        let (nodes, seal, looks) = Default::default();
        Self { horizon: Horizon::new(size), nodes, waiting: 0, seal, looks }
    }

    pub(super) fn is_settled(&self, streamer: &Streamer, viewers: &[Viewer]) -> bool {
        self.waiting == 0 && self.horizon.is_settled(streamer, viewers)
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting
    }

    /// The brushes that must stay in memory.
    pub(super) fn brushes(&self) -> impl Iterator<Item = Need> {
        self.nodes.values().flat_map(|node| &node.brushes).copied()
    }

    pub(super) fn note(&mut self, change: Change, size: ChunkSize) {
        let (columns, is_base) = match change {
            Change::Cells(map, cells) if map.has_tiles() => (cells.into(), true),
            Change::Ground(columns) | Change::Brushes(columns) => (columns, false),
            Change::Models | Change::Material(_) => {
                self.looks = Arc::default();
                (Rect::EVERYWHERE, false)
            }
            Change::Everything => {
                (self.nodes, self.seal, self.looks) = Default::default();
                return self.horizon.reset();
            }
            _ => return,
        };
        for node in self.nodes.values_mut().filter(|node| node.columns.intersects(columns)) {
            let stack =
                Some(columns.min().stack(size)).filter(|own| is_base && node.edited.last() != Some(own));
            node.edited.extend(stack);
            node.is_due = true;
        }
    }

    pub(super) fn retry_failed(&mut self, size: ChunkSize) {
        for (key, node) in self.nodes.iter_mut().filter(|(_, node)| node.has_failed) {
            (node.survey, node.job, node.is_due, node.has_failed) =
                (Survey::new(*key, size), None, true, false);
            self.waiting += 1;
        }
    }

    /// Follows the viewers. It comes before the streamer's update.
    pub(super) fn plan(&mut self, world: &World, streamer: &mut Streamer, viewers: &[Viewer]) {
        let detail = self.horizon.detail();
        if !self.horizon.plan(streamer, viewers) {
            return;
        }
        self.nodes.retain(|key, _| self.horizon.distance(*key).is_some());
        if self.horizon.detail() != detail {
            self.nodes.values_mut().for_each(|node| node.is_due = true);
        }
        for key in Vec::from_iter(self.horizon.wanted().filter(|key| !self.nodes.contains_key(key))) {
            let Some(survey) = Survey::new(key, world.chunk_size()).filter(|_| world.store().can_survey())
            else {
                self.horizon.made(key, None);
                continue;
            };
            let (columns, (edited, brushes)) = (survey.sources(), Default::default());
            let (survey, job) = (Some(survey), None);
            let node = Node {
                survey,
                job,
                columns,
                is_due: true,
                is_known: false,
                has_failed: false,
                edited,
                brushes,
            };
            self.nodes.insert(key, node);
        }
    }

    /// Takes in the jobs that are done, begins others, and adds the events that are due to the streamer's own.
    pub(super) fn update(
        &mut self,
        world: &mut World,
        (streamer, mut means): (&mut Streamer, Means<'_>),
        mut budget: Budget,
        events: &mut Vec<Event<Finished, WorldError>>,
    ) {
        if self.nodes.is_empty() && self.horizon.is_idle() {
            return self.waiting = 0;
        }
        events.iter().filter(|event| !matches!(event, Event::Left { .. })).for_each(|_| budget.spend());
        let is_running = |node: &Node| node.job.is_some();
        for key in Vec::from_iter(self.nodes.iter().filter(|own| is_running(own.1)).map(|own| *own.0)) {
            self.collect(key, means.loads, events);
        }
        let most = if streamer.waiting() == 0 { MOST_JOBS } else { MOST_JOBS_MEANWHILE };
        let mut room = most.saturating_sub(self.nodes.values().filter(|node| is_running(node)).count());
        // An edit shows before anything new does.
        let rank = |(key, node): (&FarKey, &Node)| {
            let rank = (!node.is_known, self.horizon.distance(*key).map(f32::to_bits), *key);
            (node.is_due && !is_running(node)).then_some(rank)
        };
        let mut due = Vec::from_iter(self.nodes.iter().filter_map(rank));
        due.sort_unstable();
        let (mut allowance, mut must_progress, surveyor) = (budget, events.is_empty(), OnceCell::new());
        for (.., key) in due {
            let is_over = allowance.is_late() || means.workers.is_blocking() && allowance.is_counted_out();
            if room == 0 || is_over && !must_progress {
                break;
            }
            let has_begun = self.begin(key, world, &mut means, (&surveyor, budget), events);
            let made = has_begun.then(|| self.collect(key, means.loads, events)).flatten();
            made.filter(|has_any| *has_any).inspect(|_| allowance.spend());
            (room, must_progress) = (room - usize::from(made.is_none()), false);
        }
        drop(surveyor);
        means.loads.start(world, means.workers, budget);
        let unlock = |chunk: Mutex<Finished>| chunk.into_inner().unwrap_or_else(PoisonError::into_inner);
        events.extend(self.horizon.deliver(streamer, budget).into_iter().map(|event| event.map(unlock)));
        self.waiting = self.nodes.values().filter(|node| node.is_due || is_running(node)).count();
    }

    /// Begins a job, unless its brushes have yet to come.
    fn begin(
        &mut self,
        key: FarKey,
        world: &mut World,
        means: &mut Means<'_>,
        (surveyor, budget): (&OnceCell<Arc<Surveyor>>, Budget),
        events: &mut Vec<Event<Finished, WorldError>>,
    ) -> bool {
        let Some(node) = self.nodes.get_mut(&key) else { return false };
        // Listing them is slow for a large square, so it waits for those that it has listed already.
        if means.loads.request(world, &node.brushes).is_some() {
            return false;
        }
        node.brushes = world.store().far_brushes(node.columns);
        if means.loads.request(world, &node.brushes).is_some() {
            return false;
        }
        node.is_due = false;
        if let Some(error) = node.brushes.iter().find_map(|need| failure(world, *need)) {
            node.fail(key, error.clone(), events);
            return false;
        }
        let surveyor = surveyor
            .get_or_init(|| world.store().surveyor(world.brushes().rules().clone(), &self.seal).into());
        let recipe = Recipe {
            view: world.view(),
            surveyor: surveyor.clone(),
            looks: self.looks.clone(),
            detail: self.horizon.detail(),
            has_mesh: means.has_mesh,
            has_batches: means.has_batches,
        };
        let most = if means.workers.is_blocking() && budget.has_deadline() { FEW } else { MANY };
        let goes_on = means.workers.is_blocking() && !budget.has_deadline();
        let (edited, finish) = (std::mem::take(&mut node.edited), means.finish.clone());
        let run = move |mut survey: Survey| {
            let _span = tracing::debug_span!("far", level = key.level).entered();
            survey.outdate(edited);
            let mut read = survey.advance_blocking(&recipe.surveyor, most);
            while goes_on && read.is_ok() && survey.coarse().is_none() {
                read = survey.advance_blocking(&recipe.surveyor, most);
            }
            let made = read.and_then(|()| survey.coarse().map(|coarse| recipe.make(key, coarse)).transpose());
            Outcome { made: made.map(|made| made.map(|content| content.map(&*finish))), survey }
        };
        node.job = node.survey.take().map(|survey| means.workers.spawn(move || run(survey)));
        true
    }

    /// Takes in a job if it is done. If that has made its chunk, it says whether there is anything in that.
    fn collect(
        &mut self,
        key: FarKey,
        loads: &mut Loads,
        events: &mut Vec<Event<Finished, WorldError>>,
    ) -> Option<bool> {
        let node = self.nodes.get_mut(&key)?;
        let Outcome { mut survey, made } = node.job.as_mut()?.take()?;
        survey.take_damage().into_iter().for_each(|damage| node.fail(key, damage, events));
        (node.survey, node.job) = (Some(survey), None);
        match made {
            Ok(Some(chunk)) => {
                let has_any = chunk.is_some();
                node.is_known = true;
                self.horizon.made(key, chunk.map(Mutex::new));
                return Some(has_any);
            }
            Ok(None) => node.is_due = true,
            Err(error) if error.io_kind() == Some(ErrorKind::WouldBlock) => {
                (node.is_due, loads.is_put_off) = (true, true)
            }
            Err(error) => node.fail(key, error, events),
        }
        None
    }
}

impl Node {
    fn fail(&mut self, key: FarKey, error: CellError, events: &mut Vec<Event<Finished, WorldError>>) {
        self.has_failed = true;
        events.push(Event::Failed { key: key.corner().at(0), error: error.into() });
    }
}
