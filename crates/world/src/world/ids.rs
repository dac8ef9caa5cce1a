//! Where a world's new objects get their ids.

use tilecraft_morsels::{IdSource, ObjectId};

/// A source that can take back the ids of a call which is going to be repeated.
///
/// In a world that was opened by place, each new id is looked up in a table that may have to be loaded. If every attempt
/// drew other ids, it would lack other parts of that.
pub(super) struct Ids {
    source: Box<dyn IdSource + Send + Sync>,
    /// Those that were drawn since the outermost attempt began.
    drawn: Vec<ObjectId>,
    attempts: u32,
    /// Those that were taken back, the next last.
    returned: Vec<ObjectId>,
}

impl Ids {
    pub(super) fn new(source: impl IdSource + Send + Sync + 'static) -> Self {
        Self { source: Box::new(source), drawn: Vec::new(), attempts: 0, returned: Vec::new() }
    }

    pub(super) fn set_source(&mut self, source: impl IdSource + Send + Sync + 'static) {
        self.source = Box::new(source);
        self.returned.clear();
    }

    /// Begins an attempt. Give [`end`](Self::end) what this returns.
    pub(super) fn begin(&mut self) -> usize {
        self.attempts += 1;
        self.drawn.len()
    }

    pub(super) fn end(&mut self, start: usize, takes_back: bool) {
        self.attempts -= 1;
        if takes_back {
            self.returned.extend(self.drawn.drain(start..).rev());
        } else if self.attempts == 0 {
            self.drawn.clear();
        }
    }
}

impl IdSource for Ids {
    fn next_id(&mut self) -> ObjectId {
        let id = self.returned.pop().unwrap_or_else(|| self.source.next_id());
        self.drawn.extend((self.attempts > 0).then_some(id));
        id
    }
}
