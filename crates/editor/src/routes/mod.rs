//! The route between two points, and the places that cannot be reached. Both follow every edit, and are worked out
//! a few milliseconds in each frame. Until that is done, the last answer shows.

mod reach;
mod way;

use crate::document::{Document, Origin};
use crate::ground::soil;
use crate::objects;
use crate::preview::{Mark, Preview, Tone};
use crate::space::{cell_at, in_column};
use glam::DVec3;
use reach::Reach;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use tilecraft::brush::Rect;
use tilecraft::nav::{Doors, NavError, Navigator, Unit};
use tilecraft::{CellPos, World};
use way::Way;
use web_time::{Duration, Instant};

const MOST_PLATES: usize = 8192;
const SLICE: Duration = Duration::from_millis(5);
/// In cells: how far an end moves aside to find room.
const ASIDE: u32 = 3;
/// A search gives up after this many columns.
const MOST_COLUMNS: u64 = 1 << 20;

/// Who walks. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Traveller {
    pub(crate) height: f64,
    pub(crate) step: f64,
    pub(crate) drop: f64,
    pub(crate) swims: bool,
}

impl Default for Traveller {
    fn default() -> Self {
        Self { height: 1.0, step: 1.0, drop: 1.0, swims: false }
    }
}

/// What the user has asked to see.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wish {
    pub(crate) ends: [Option<DVec3>; 2],
    /// What is under the pointer, which stands in for a second end that has not been clicked.
    pub(crate) aimed: Option<DVec3>,
    /// Whether to shade what cannot be reached.
    pub(crate) shades: bool,
    pub(crate) traveller: Traveller,
}

impl Wish {
    fn way(&self) -> Option<[DVec3; 2]> {
        Some([self.ends[0]?, self.ends[1].or(self.aimed)?])
    }

    /// Where the shading is reckoned from: the route's first end, or else the world's start.
    pub(crate) fn origin(&self, world: &World) -> Option<DVec3> {
        let starts = || world.brushes().objects().of_type(objects::START);
        let start = || starts().find_map(|start| objects::transform(world, start.id()));
        self.shades.then(|| self.ends[0].or_else(|| Some(start()?.position.into())))?
    }
}

/// The keys that are carried, in order. `None` opens every door.
type Keys = Option<Vec<String>>;

/// One navigator for each set of keys, and the world that they read.
struct Guides<'a> {
    navigators: &'a mut BTreeMap<Keys, Navigator>,
    world: &'a mut World,
    traveller: Traveller,
    /// Whether chunks can be waited for. Those that come over a network are left to the stream.
    may_load: bool,
}

impl Guides<'_> {
    fn ask<T>(
        &mut self,
        keys: &Keys,
        mut question: impl FnMut(&mut Navigator) -> Result<T, NavError>,
    ) -> Result<T, NavError> {
        let navigator = match self.navigators.entry(keys.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let Traveller { height, step, drop, swims } = self.traveller;
                let unit = Unit::new(1.0, height).with_step(step).with_drop(drop).with_swimming(swims);
                let doors = keys.clone().map_or(Doors::All, Doors::WithKeys);
                let navigator = new.insert(Navigator::new(self.world, unit.with_doors(doors))?);
                navigator.set_limit(MOST_COLUMNS);
                navigator
            }
        };
        if self.may_load {
            return navigator.blocking(self.world, question);
        }
        navigator.update(self.world);
        question(navigator)
    }

    /// The place to stand that a point means, and where the feet are there. It keeps to its column if it can, so
    /// that it follows the ground up and down.
    fn footing(&mut self, point: DVec3) -> Result<Option<(CellPos, DVec3)>, NavError> {
        let around = Rect::single(cell_at(point).into()).grown(ASIDE);
        let places = self.ask(&Some(Vec::new()), |own| own.places(around))?.into_iter();
        let gap = |feet: DVec3| (feet - point).with_y(0.0).length() * 4.0 + (feet.y - point.y).abs();
        Ok(places
            .map(|(cell, y)| (cell, in_column(cell.into(), y)))
            .min_by(|a, b| gap(a.1).total_cmp(&gap(b.1))))
    }
}

/// Work that goes on over many frames, and ends in marks.
trait Job {
    /// Does about a millisecond of it.
    fn advance(&mut self, guides: &mut Guides<'_>) -> Result<Option<Vec<(Tone, Mark)>>, NavError>;
}

/// One answer, and the work on the next.
struct Answer<Question> {
    /// With the revisions of the document and of the art.
    is_of: Option<(Question, [u64; 2])>,
    job: Option<Box<dyn Job>>,
    /// The stream's revision when the job last lacked chunks.
    lacked_at: Option<u64>,
    marks: Vec<(Tone, Mark)>,
}

impl<Question> Default for Answer<Question> {
    fn default() -> Self {
        Self { is_of: None, job: None, lacked_at: None, marks: Vec::new() }
    }
}

impl<Question: Copy + PartialEq> Answer<Question> {
    fn pose(&mut self, question: Option<Question>, revisions: [u64; 2], begin: fn(Question) -> Box<dyn Job>) {
        let key = question.map(|question| (question, revisions));
        if self.is_of != key {
            let marks = if key.is_some() { std::mem::take(&mut self.marks) } else { Vec::new() };
            *self = Self { is_of: key, job: question.map(begin), lacked_at: None, marks };
        }
    }

    /// What goes wrong is written at `at`.
    fn work(&mut self, guides: &mut Guides<'_>, streamed: u64, at: Option<DVec3>) {
        self.lacked_at = self.lacked_at.filter(|own| *own == streamed);
        let started = Instant::now();
        while let Some(job) =
            self.job.as_mut().filter(|_| self.lacked_at.is_none() && started.elapsed() < SLICE)
        {
            let trouble = |words| Vec::from_iter(at.map(|at| (Tone::Danger, Mark::Label(at, words))));
            match job.advance(guides) {
                Ok(None) => {}
                Ok(Some(marks)) => (self.job, self.marks) = (None, marks),
                Err(NavError::NotLoaded(_)) => {
                    let words = "waiting for a part of the world; bring it into sight".into();
                    (self.lacked_at, self.marks) = (Some(streamed), trouble(words));
                }
                Err(error) => (self.job, self.marks) = (None, trouble(error.to_string())),
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.job.is_some() && self.lacked_at.is_none()
    }
}

#[derive(Default)]
pub(crate) struct Routes {
    navigators: BTreeMap<Keys, Navigator>,
    /// As it was last worked on.
    wish: Wish,
    way: Answer<[DVec3; 2]>,
    /// From a point, and under a cut.
    reach: Answer<(DVec3, Option<i32>)>,
}

impl Routes {
    /// `art` and `streamed` are the revisions of the models and of the chunks in sight.
    pub(crate) fn update(
        &mut self,
        document: &mut Document,
        wish: Wish,
        cut: Option<i32>,
        [art, streamed]: [u64; 2],
    ) {
        let (ends, origin) = (wish.way(), wish.origin(document.world()));
        if self.wish.traveller != wish.traveller || ends.is_none() && origin.is_none() {
            *self = Self::default();
        }
        self.wish = wish;
        let revisions = [document.revision(), art];
        self.way.pose(ends, revisions, |ends| Box::new(Way::new(ends)));
        self.reach.pose(origin.map(|at| (at, cut)), revisions, |(at, cut)| Box::new(Reach::new(at, cut)));
        let may_load = matches!(document.origin, Origin::Memory | Origin::File(_));
        let (navigators, world) = (&mut self.navigators, document.world_mut());
        let mut guides = Guides { navigators, world, traveller: wish.traveller, may_load };
        self.way.work(&mut guides, streamed, ends.map(|ends| ends[1]));
        self.reach.work(&mut guides, streamed, origin);
    }

    pub(crate) fn is_busy(&self, wish: Wish) -> bool {
        self.wish != wish || self.way.is_busy() || self.reach.is_busy()
    }

    pub(crate) fn show(&self, world: &World, preview: &mut Preview) {
        let cube = self.wish.shades.then(|| soil(world, &["stone"])).flatten();
        for (tone, mark) in self.reach.marks.iter().chain(&self.way.marks) {
            match (mark, cube) {
                // A mark would show through whatever stands in front of it.
                (Mark::Shade(quads), Some(cube)) if quads.len() <= MOST_PLATES => {
                    preview.plates = Some((cube, quads.clone()))
                }
                _ => preview.mark(*tone, mark.clone()),
            }
        }
        self.wish.ends.into_iter().flatten().for_each(|end| preview.mark(Tone::Link, Mark::Dot(end)));
    }
}
