//! Making edits on a replica, and taking back one's own.

use super::pending::{Aim, Pending};
use super::{EditId, Event, Replica};
use crate::LiveError;
use crate::proposal::Proposal;
use tilecraft_store::edit::{Delta, Record, Way};
use tilecraft_world::{Transaction, World};

/// A step that is still gathering edits.
#[derive(Debug)]
pub(super) struct OpenStep {
    label: Box<str>,
    depth: usize,
    /// `None` until an edit has changed something.
    number: Option<u64>,
}

impl Replica {
    /// Applies a transaction at once, as one step of the history or part of the one that has
    /// [begun](Self::begin), and queues it for the hub. This works with no connection too.
    ///
    /// # Errors
    /// If the world or the hub's limits refuse it, or it [lacks chunks](LiveError::is_not_loaded).
    pub fn apply(&mut self, label: &str, transaction: &Transaction) -> Result<EditId, LiveError> {
        let aim = self.ready(Proposal::new(transaction, &self.world)?)?;
        let Aim::Ready(proposal, _) = &aim else { unreachable!("it was made ready") };
        let (delta, standing) = self.keeping_watch(|replica| replica.make(proposal))?;
        let mut step = self.open.as_ref().and_then(|open| open.number);
        if step.is_none() && !delta.is_empty() {
            self.steps.clear(Way::Redo);
            let label = self.open.as_ref().map_or(label.into(), |open| open.label.clone());
            step = Some(self.steps.push(Way::Undo, label, Record::default(), None));
            self.open.iter_mut().for_each(|open| open.number = step);
        }
        Ok(self.queue(step, aim, delta, standing))
    }

    /// Lets `describe` work out an edit from the world. It may try edits there, if it takes them back.
    pub fn describing<T>(&mut self, describe: impl FnOnce(&mut World) -> T) -> T {
        self.keeping_watch(|replica| describe(&mut replica.world))
    }

    /// What the hub is sent of an edit that it has yet to answer.
    #[cfg(feature = "sockets")]
    pub(crate) fn bytes_of(&self, edit: EditId) -> Option<tilecraft_codec::Bytes> {
        match &self.pending.iter().rfind(|own| own.number == edit.0)?.aim {
            Aim::Ready(_, bytes) => Some(bytes.clone()),
            Aim::Revert { .. } => None,
        }
    }

    fn queue(&mut self, step: Option<u64>, aim: Aim, delta: Delta, standing: (Transaction, u64)) -> EditId {
        self.made += 1;
        self.pending.push_back(Pending { number: self.made, step, aim, delta, standing: Some(standing) });
        EditId(self.made)
    }

    /// Makes one step of every edit until [`end`](Self::end). Others see each edit as it is made. Pairs nest.
    pub fn begin(&mut self, label: &str) {
        self.open.get_or_insert_with(|| OpenStep { label: label.into(), depth: 0, number: None }).depth += 1;
    }

    /// Ends what [`begin`](Self::begin) began.
    pub fn end(&mut self) {
        match &mut self.open {
            Some(open) if open.depth > 1 => open.depth -= 1,
            _ => self.close_step(),
        }
    }

    fn close_step(&mut self) {
        self.open
            .take()
            .and_then(|open| open.number)
            .into_iter()
            .for_each(|step| self.extend_step(step, None));
    }

    /// Takes back this replica's last step, and returns its label; `None` if there is none. A cell or a
    /// property that someone else has changed since stays as they left it, and [`Event::Overtaken`] says so.
    ///
    /// # Errors
    /// As for [`apply`](Self::apply).
    pub fn undo(&mut self) -> Result<Option<String>, LiveError> {
        self.travel(Way::Undo)
    }

    /// Takes back the last [`undo`](Self::undo), by the same rule.
    ///
    /// # Errors
    /// As for [`apply`](Self::apply).
    pub fn redo(&mut self) -> Result<Option<String>, LiveError> {
        self.travel(Way::Redo)
    }

    /// The labels of the steps that can be undone, the next first.
    pub fn undo_labels(&self) -> impl Iterator<Item = &str> {
        self.steps.labels(Way::Undo)
    }

    /// The labels of the steps that can be redone, the next first.
    pub fn redo_labels(&self) -> impl Iterator<Item = &str> {
        self.steps.labels(Way::Redo)
    }

    /// Like [`History::set_byte_cap`](tilecraft_world::History::set_byte_cap).
    pub fn set_byte_cap(&mut self, bytes: usize) {
        self.steps.set_cap(bytes);
    }

    fn travel(&mut self, way: Way) -> Result<Option<String>, LiveError> {
        self.close_step();
        let Some(entry) = self.steps.top(way) else { return Ok(None) };
        let proposal = self.reversal(entry.number, &entry.record);
        self.ready(proposal.clone())?;
        let (delta, standing) = self.keeping_watch(|replica| replica.make(&proposal))?;
        let Some(entry) = self.steps.pop(way) else { return Ok(None) };
        if !proposal.is_all_in(&delta) {
            self.events.push(Event::Overtaken { label: entry.label.to_string() });
        }
        let step = self.steps.push(way.opposite(), entry.label.clone(), Record::default(), None);
        self.queue(Some(step), Aim::Revert { step: entry.number, record: entry.record }, delta, standing);
        Ok(Some(entry.label.into()))
    }

    /// Adds what the hub has confirmed to a step, and drops a step that has come to nothing.
    pub(super) fn extend_step(&mut self, step: u64, confirmed: Option<&Delta>) {
        let extended = |record: &Record| {
            let mut delta = record.delta();
            confirmed.into_iter().for_each(|later| delta.append(later.clone()));
            delta.simplify();
            (Record::new(&delta).unwrap_or_default(), delta.is_empty())
        };
        let undone = self.pending.iter_mut().find_map(|edit| match &mut edit.aim {
            Aim::Revert { step: own, record } if *own == step => Some(record),
            _ => None,
        });
        if let Some(record) = undone {
            *record = extended(record).0;
        } else if let Some((record, is_empty)) = self.steps.find(step).map(|entry| extended(&entry.record)) {
            let may_grow = self.open.as_ref().is_some_and(|open| open.number == Some(step))
                || self.pending.iter().any(|edit| edit.step == Some(step));
            self.steps.replace(step, (may_grow || !is_empty).then_some(record));
        }
    }
}
