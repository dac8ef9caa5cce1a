//! Packs things end to end along one side of a line.

use super::Call;
use super::item::{Claims, Item, Pick};
use super::site::Site;
use crate::space::Dir;

/// A side's place across its line and along it.
fn place(call: &Call<'_>) -> (i32, i32) {
    let column = call.stand.column;
    if matches!(call.stand.station.dir, Dir::POS_Z | Dir::NEG_Z) {
        (column.z, column.x)
    } else {
        (column.x, column.z)
    }
}

/// Proposes the rows of `calls`, around what is `claimed`. The four directions of one rule take turns, so that
/// its rows fill a corner without meeting in it.
pub(super) fn pack<'a>(site: &mut Site<'a, '_>, calls: Vec<Call<'a>>, claimed: &Claims) -> Vec<Item<'a>> {
    let mut by_rule: Vec<Vec<Call<'a>>> = Vec::new();
    for call in calls {
        match by_rule.iter_mut().find(|calls| std::ptr::eq(calls[0].rule, call.rule)) {
            Some(calls) => calls.push(call),
            None => by_rule.push(vec![call]),
        }
    }
    // Ties between rules go to the first, so their order must not depend on what else is in sight.
    by_rule.sort_by_key(|calls| site.name_of(calls[0].stand.dressing));
    let mut items = Vec::new();
    for mut calls in by_rule {
        let (rule, mut own) = (calls[0].rule, Claims::default());
        let picks = site.picks(rule);
        let stretch = rule.stretch(picks.iter().map(Pick::width)) as i32;
        let row = Row { fills: fillable(&picks, rule.gap, stretch), picks, stretch };
        let lane = |call: &Call<'_>| (place(call).0, call.stand.station.y);
        calls.sort_by_key(|call| (lane(call), place(call).1));
        for dir in [Dir::POS_Z, Dir::NEG_Z, Dir::POS_X, Dir::NEG_X] {
            let is_free = |item: &Item<'_>| claimed.allows(item) && own.allows(item);
            // An obstacle right at the line ends a run, so that the lots before it can be made to fit.
            let is_open = |call: &Call<'a>| {
                call.stand.station.dir == dir
                    && (rule.largest == 1 || Item::probe(site, *call).is_some_and(|probe| is_free(&probe)))
            };
            let mut side: Vec<_> = calls.iter().copied().filter(is_open).collect();
            side.dedup_by_key(|call| (lane(call), place(call).1));
            let follows = |a: &Call<'_>, b: &Call<'_>| {
                lane(a) == lane(b) && place(a).1 + 1 == place(b).1 && place(b).1 % stretch != 0
            };
            let first = items.len();
            side.chunk_by(follows).for_each(|run| row.fill(site, run, &is_free, &mut items));
            if rule.largest > 1 {
                items[first..].iter().for_each(|item| own.add(item));
            }
        }
    }
    items
}

/// For each length up to `most`, whether things can fill it exactly.
fn fillable(picks: &[Pick<'_>], gap: u32, most: i32) -> Vec<bool> {
    let mut fills = vec![true];
    for length in 1..=most as usize + gap as usize {
        let rests = picks.iter().filter_map(|pick| length.checked_sub((pick.width() + gap) as usize));
        let is_filled = rests.into_iter().any(|rest| fills[rest]);
        fills.push(is_filled);
    }
    fills
}

struct Row<'a> {
    picks: Vec<Pick<'a>>,
    stretch: i32,
    fills: Vec<bool>,
}

impl<'a> Row<'a> {
    /// `run` lies within one stretch.
    fn fill(
        &self,
        site: &mut Site<'a, '_>,
        run: &[Call<'a>],
        is_free: &dyn Fn(&Item<'a>) -> bool,
        items: &mut Vec<Item<'a>>,
    ) {
        let (gap, start) = (run[0].rule.gap as usize, place(&run[0]).1);
        let goes_on = (start + run.len() as i32) % self.stretch == 0;
        // The last thing needs no gap unless the next stretch follows.
        let (length, mut next) = (run.len() + if goes_on { 0 } else { gap }, 0);
        // What is left over belongs beside the obstacle, and not between two stretches.
        if goes_on && start % self.stretch != 0 {
            next = (0..length).find(|skipped| self.fills[length - skipped]).unwrap_or(0);
        }
        while next < run.len() {
            let (call, left) = (run[next], length - next);
            let pitch = |pick: &Pick<'_>| pick.width() as usize + gap;
            let fitting = self.picks.iter().filter(|pick| pitch(pick) <= left).filter_map(|pick| {
                let rect = call.rect_from(pick, 0);
                Some((*pick, Item::new(site, call, *pick, rect).filter(is_free)?))
            });
            let mut fitting: Vec<_> = fitting.collect();
            if fitting.iter().any(|(pick, _)| self.fills[left - pitch(pick)]) {
                fitting.retain(|(pick, _)| self.fills[left - pitch(pick)]);
            }
            let (is_wanted, chosen) = call.choose(fitting.iter().map(|(pick, _)| pick.weight));
            next += chosen.map_or(1, |chosen| pitch(&fitting[chosen].0));
            items.extend(chosen.filter(|_| is_wanted).map(|chosen| fitting.swap_remove(chosen).1));
        }
    }
}
