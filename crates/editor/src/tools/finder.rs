//! Finding a way for a path between two points, beside the window's own thread where there is another.

use tilecraft::World;
use tilecraft::brush::Point;
use tilecraft::stream::{Task, Workers};

/// A style, two ends, and the revision of the document.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Question {
    pub(super) style: String,
    pub(super) ends: [Point; 2],
    pub(super) revision: u64,
}

/// The nodes of the way, or why there is none.
pub(super) type Answer = Result<Vec<Point>, String>;

/// It makes one search at a time, and keeps the last answer.
#[derive(Default)]
pub(super) struct Finder {
    searching: Option<(Question, Task<Answer>)>,
    found: Option<(Question, Answer)>,
}

impl Finder {
    pub(super) fn is_searching(&self) -> bool {
        self.searching.is_some()
    }

    pub(super) fn poll(&mut self) {
        if let Some(answer) = self.searching.as_mut().and_then(|(_, task)| task.take()) {
            self.found = self.searching.take().map(|(question, _)| (question, answer));
        }
    }

    /// The answer if it is there. If not, it is looked for, and this must be called again. The ground between the ends
    /// must be loaded.
    pub(super) fn ask(&mut self, world: &World, workers: &Workers, question: &Question) -> Option<&Answer> {
        if self.searching.is_none() && self.found.as_ref().is_none_or(|(own, _)| own != question) {
            let (view, Question { style, ends: [from, to], .. }) = (world.view(), question.clone());
            let search = move || {
                view.brushes().connect(&style, from, to, view.contents()).map_err(|error| match error {
                    tilecraft::brush::BrushError::NoWay { cause, .. } => cause.to_owned(),
                    error => error.to_string(),
                })
            };
            self.searching = Some((question.clone(), workers.spawn(search)));
        }
        self.poll();
        self.found.as_ref().filter(|(own, _)| own == question).map(|(_, answer)| answer)
    }
}
