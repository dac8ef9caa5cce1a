//! Work that takes longer than a frame, as futures that each frame polls.

use super::kit::Models;
use super::recovery::Record;
use super::{Offer, Purpose, Source};
use crate::aim::Level;
use crate::document::Document;
use anyhow::Result;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Context, Poll, Waker};
use tilecraft::brush::Diagnostic;
use tilecraft::{Clipboard, SaveOutcome};
use tilecraft_formats::Imported;
use tilecraft_render::Camera;

/// A document that is ready to be shown.
pub(crate) struct Opened {
    pub(crate) document: Document,
    /// Without one, the camera finds what there is to see.
    pub(crate) view: Option<(Camera, Level)>,
    pub(crate) warnings: Vec<String>,
    /// The autosave that it came from.
    pub(crate) recovered: Option<String>,
    /// Whether it is a kit's first world, so that the roles should be shown.
    pub(crate) shows_kit: bool,
}

/// What a job ends with.
pub(crate) enum Done {
    Nothing,
    Notes(Vec<String>),
    Opened(Box<Opened>),
    Chosen(Purpose, Source),
    NotChosen,
    /// The system has no dialog for choosing files.
    NoDialog(Purpose),
    /// With a copy of it.
    Imported(Box<(Imported, Clipboard)>),
    Offered(Offer),
    /// For the open tileset.
    Models(Offer, Models),
    Saved(Box<SaveOutcome>),
    Recoverable(Vec<Record>),
    Checked(Vec<Diagnostic>),
}

/// How far a job has come, set from any thread.
#[derive(Clone, Default)]
pub(crate) struct Progress(Arc<AtomicU32>);

impl Progress {
    pub(crate) fn reporter(&self) -> impl FnMut(u64, u64) + use<> {
        let own = self.clone();
        move |done, total| own.0.store((done as f32 / total.max(1) as f32).to_bits(), Ordering::Relaxed)
    }

    pub(crate) fn fraction(&self) -> Option<f32> {
        Some(f32::from_bits(self.0.load(Ordering::Relaxed))).filter(|fraction| *fraction > 0.0)
    }
}

/// What may go on beside a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    /// Nothing: the document is about to be replaced or changed.
    Blocking,
    /// Editing, but not another save, and not leaving the document.
    Saving,
    Background,
    /// Like `Background`, and not shown.
    Silent,
}

pub(crate) struct Job {
    pub(crate) label: String,
    pub(crate) manner: Manner,
    pub(crate) progress: Progress,
    future: Pin<Box<dyn Future<Output = Result<Done>>>>,
}

#[derive(Default)]
pub(crate) struct Jobs(pub(crate) Vec<Job>);

impl Jobs {
    pub(crate) fn start<F: Future<Output = Result<Done>> + 'static>(
        &mut self,
        manner: Manner,
        label: impl Into<String>,
        work: impl FnOnce(Progress) -> F,
    ) {
        let progress = Progress::default();
        self.0.push(Job { label: label.into(), manner, future: Box::pin(work(progress.clone())), progress });
    }

    pub(crate) fn find(&self, manner: Manner) -> Option<&Job> {
        self.0.iter().find(|job| job.manner == manner)
    }

    /// Gives what the jobs that have ended came to.
    pub(crate) fn poll(&mut self) -> Vec<Result<Done>> {
        let (mut ended, mut context) = (Vec::new(), Context::from_waker(Waker::noop()));
        self.0.retain_mut(|job| match job.future.as_mut().poll(&mut context) {
            Poll::Pending => true,
            Poll::Ready(result) => {
                ended.push(result);
                false
            }
        });
        ended
    }
}

/// Asks in every frame until there is an answer.
pub(crate) async fn until<T>(mut answer: impl FnMut() -> Option<T>) -> T {
    std::future::poll_fn(|_| answer().map_or(Poll::Pending, Poll::Ready)).await
}
