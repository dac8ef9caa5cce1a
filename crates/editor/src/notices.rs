//! Messages for the window.

use web_time::{Duration, Instant};

const MOST: usize = 4;
const NOTE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// Goes by itself.
    Note,
    /// Stays until it is closed, as an error does.
    Warning,
    Error,
}

pub(crate) struct Notice {
    pub(crate) severity: Severity,
    pub(crate) text: String,
    since: Instant,
}

#[derive(Default)]
pub(crate) struct Notices(pub(crate) Vec<Notice>);

impl Notices {
    pub(crate) fn add(&mut self, severity: Severity, text: impl Into<String>) {
        let mut text: String = text.into();
        if let Some(first) = text.get_mut(..1).filter(|_| severity != Severity::Note) {
            first.make_ascii_uppercase();
        }
        self.0.retain(|notice| notice.text != text);
        if self.0.len() == MOST {
            let least = self.0.iter().position(|notice| notice.severity == Severity::Note);
            self.0.remove(least.unwrap_or(0));
        }
        self.0.push(Notice { severity, text, since: Instant::now() });
    }

    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.add(Severity::Note, text);
    }

    /// Shows the error, if it is one.
    pub(crate) fn check<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|error| self.add(Severity::Error, format!("{error:#}"))).ok()
    }

    /// Drops the notes that have had their time, and says when the next will have.
    pub(crate) fn expire(&mut self) -> Option<Duration> {
        self.0.retain(|notice| notice.severity != Severity::Note || notice.since.elapsed() < NOTE_TIME);
        let notes = self.0.iter().filter(|notice| notice.severity == Severity::Note);
        notes.map(|notice| NOTE_TIME.saturating_sub(notice.since.elapsed())).min()
    }
}
