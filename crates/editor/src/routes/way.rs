//! The search for one route.

use super::{Guides, Job, Keys};
use crate::preview::{Mark, Tone};
use glam::DVec3;
use tilecraft::nav::{NavError, Progress, Search};

/// About a millisecond.
const WORK: u32 = 4000;
/// In cells.
const LIFT: f64 = 0.12;

pub(super) struct Way {
    ends: [DVec3; 2],
    /// It tries with none, and then with all.
    keys: Keys,
    search: Option<Search>,
}

impl Way {
    pub(super) fn new(ends: [DVec3; 2]) -> Self {
        Self { ends, keys: Some(Vec::new()), search: None }
    }
}

impl Job for Way {
    fn advance(&mut self, guides: &mut Guides<'_>) -> Result<Option<Vec<(Tone, Mark)>>, NavError> {
        let Some(search) = &mut self.search else {
            let footings = [guides.footing(self.ends[0])?, guides.footing(self.ends[1])?];
            let [Some(from), Some(to)] = footings else {
                let at = self.ends[usize::from(footings[0].is_some())];
                return Ok(Some(vec![(Tone::Danger, Mark::Label(at, "nothing to stand on".into()))]));
            };
            self.search = Some(Search::new(from.0, to.0));
            return Ok(None);
        };
        let has_locks = || guides.world.kinds().iter().any(|(_, kind)| kind.properties.contains_key("key"));
        let may_need_keys = self.keys.is_some() && has_locks();
        Ok(match guides.ask(&self.keys, |own| own.advance(search, WORK))? {
            Progress::Searching => None,
            Progress::Found(route) => {
                let line = route.smoothed().into_iter().map(|point| DVec3::from(point) + DVec3::Y * LIFT);
                let lock = if self.keys.is_none() { ", through a locked door" } else { "" };
                let label = Mark::Label(self.ends[1], format!("{:.0} cells{lock}", route.length()));
                Some(vec![(Tone::Link, Mark::Trail(line.collect())), (Tone::Link, label)])
            }
            Progress::NoWay if may_need_keys => {
                (self.keys, self.search) = (None, None);
                None
            }
            Progress::NoWay => Some(vec![
                (Tone::Danger, Mark::Line(self.ends.into())),
                (Tone::Danger, Mark::Label(self.ends[1], "no way".into())),
            ]),
        })
    }
}
