//! The requests that are waiting, nearest first.

use super::stack::Request;
use std::collections::BinaryHeap;

/// Most requests come all at once, from a plan, and sorting those is several times quicker than a heap.
#[derive(Debug, Default)]
pub(super) struct Queue {
    /// Nearest last.
    planned: Vec<Request>,
    later: BinaryHeap<Request>,
}

impl Queue {
    /// Replaces everything with what `plan` adds.
    pub(super) fn plan(&mut self, plan: impl FnOnce(&mut Vec<Request>)) {
        self.later.clear();
        self.planned.clear();
        plan(&mut self.planned);
        radsort::sort_by_key(&mut self.planned, |request| request.rank());
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Request> {
        if self.later.peek() > self.planned.last() { self.later.pop() } else { self.planned.pop() }
    }

    pub(super) fn len(&self) -> usize {
        self.planned.len() + self.later.len()
    }
}

impl Extend<Request> for Queue {
    fn extend<I: IntoIterator<Item = Request>>(&mut self, requests: I) {
        requests.into_iter().for_each(|request| self.later.push(request));
    }
}
