//! A replica's own edits, from when they are made until the hub has answered.

use super::{EditId, Event, Replica};
use crate::LiveError;
use crate::proposal::Proposal;
use tilecraft_codec::Bytes;
use tilecraft_store::edit::{Delta, Record};
use tilecraft_world::{Transaction, WorldError};

/// What an edit's message takes beside the edit.
const HEADER_BYTES: u64 = 21;

#[derive(Debug)]
pub(super) struct Pending {
    pub(super) number: u64,
    /// The step of the history that it is part of.
    pub(super) step: Option<u64>,
    pub(super) aim: Aim,
    /// What it did when it was last made here.
    pub(super) delta: Delta,
    /// While it stands in the world: what takes it back, and the world's count of edits with it.
    pub(super) standing: Option<(Transaction, u64)>,
}

#[derive(Debug)]
pub(super) enum Aim {
    Ready(Proposal, Bytes),
    /// To take back a step, of which `record` is what the hub has confirmed. What the step really replaced
    /// is known only once all its edits are confirmed, so this is not sent until then.
    Revert {
        step: u64,
        record: Record,
    },
}

impl Replica {
    /// Checks a proposal as the hub will, and encodes it.
    pub(super) fn ready(&self, proposal: Proposal) -> Result<Aim, LiveError> {
        proposal.measure(&self.world, self.edit_cells)?;
        let bytes = proposal.to_bytes()?;
        if bytes.len() as u64 + HEADER_BYTES > self.message_bytes {
            let (len, limit) = (bytes.len(), self.message_bytes);
            return Err(LiveError::Refused(format!("it takes {len} bytes, and the limit is {limit}")));
        }
        Ok(Aim::Ready(proposal, bytes))
    }

    /// What takes back a step, as far as is known now.
    pub(super) fn reversal(&self, step: u64, record: &Record) -> Proposal {
        let mut delta = record.delta();
        let own = self.pending.iter().filter(|edit| edit.step == Some(step) && edit.standing.is_some());
        own.for_each(|edit| delta.append(edit.delta.clone()));
        delta.simplify();
        Proposal::undoing(delta)
    }

    /// Makes a proposal in the world, or asks for the chunks that it lacks.
    pub(super) fn make(&mut self, proposal: &Proposal) -> Result<(Delta, (Transaction, u64)), LiveError> {
        match proposal.apply(&mut self.world) {
            Ok((applied, delta)) => Ok((delta, (applied.undo, self.world.store().edits()))),
            Err(error) => {
                if let LiveError::World(WorldError::NotLoaded(needs)) = &error {
                    self.fetch(needs);
                }
                Err(error)
            }
        }
    }

    /// Takes every pending edit out of the world, which leaves what the hub has confirmed.
    pub(super) fn roll_back(&mut self) -> Result<(), WorldError> {
        let standing = self.pending.iter_mut().rev().filter_map(|edit| edit.standing.take());
        Vec::from_iter(standing).iter().try_for_each(|(undo, _)| self.world.apply_blocking(undo).map(drop))
    }

    /// Makes the pending edits again. One that no longer fits is left out, and the hub has the last word.
    pub(super) fn replay(&mut self) {
        self.world.with_store(|store| store.mark_saved(store.edits()));
        for index in 0..self.pending.len() {
            let proposal = match &self.pending[index].aim {
                Aim::Ready(proposal, _) => proposal.clone(),
                Aim::Revert { step, record } => self.reversal(*step, record),
            };
            if let Ok((delta, standing)) = self.make(&proposal) {
                (self.pending[index].delta, self.pending[index].standing) = (delta, Some(standing));
            }
        }
    }

    /// The bytes of the pending edit at `index`; `None` while it must wait for earlier ones.
    pub(super) fn proposal_bytes(&mut self, index: usize) -> Option<Bytes> {
        if let Aim::Revert { step, record } = &self.pending.get(index)?.aim {
            if self.pending.iter().any(|edit| edit.step == Some(*step)) {
                return None;
            }
            // One that has turned out too large is sent as no bytes, which the hub refuses in its turn.
            let refused = |_| Aim::Ready(Proposal::default(), Bytes::new());
            self.pending[index].aim = self.ready(self.reversal(*step, record)).unwrap_or_else(refused);
        }
        let Aim::Ready(_, bytes) = &self.pending[index].aim else { return None };
        Some(bytes.clone())
    }

    /// Ends the oldest pending edit. `outcome` is what it really did, if that is not what it did here.
    pub(super) fn settle(&mut self, outcome: Result<Option<Delta>, String>) {
        let Some(edit) = self.pending.pop_front() else { return };
        self.sent = self.sent.saturating_sub(1);
        let (id, delta) = (EditId(edit.number), outcome.map(|real| real.unwrap_or(edit.delta)));
        self.events.push(match &delta {
            Ok(_) => Event::Saved(id),
            Err(reason) => Event::Refused { edit: id, reason: reason.clone() },
        });
        edit.step.into_iter().for_each(|step| self.extend_step(step, delta.as_ref().ok()));
    }
}
