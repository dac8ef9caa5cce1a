//! Pending edits that outlive their program.

use super::Replica;
use super::pending::{Aim, Pending};
use crate::LiveError;
use crate::proposal::Proposal;
use tilecraft_codec::{Bytes, ReadError, Reader, Writer};
use tilecraft_store::edit::Delta;

const VERSION: u8 = 1;

fn decode(bytes: Bytes) -> Result<(u64, Vec<(u64, Proposal)>), ReadError> {
    let mut reader = Reader::new(bytes);
    if reader.u8()? != VERSION {
        return Err(reader.invalid("a later version wrote them"));
    }
    let (session, first) = (reader.u64()?, reader.varint_up_to(u32::MAX as usize)? as u64);
    let numbers = (first.max(1)..).take(reader.count()?);
    let edits = numbers.map(|number| Ok((number, Proposal::from_bytes(reader.buffer()?)?)));
    let edits = edits.collect::<Result<_, ReadError>>()?;
    reader.finish().map(|()| (session, edits))
}

impl Replica {
    /// The pending edits, to keep in a file for [`resume`](Self::resume). They hold no token.
    ///
    /// # Errors
    /// If a value refuses to be written.
    pub fn pending_to_bytes(&self) -> Result<Vec<u8>, LiveError> {
        let mut writer = Writer::new();
        writer.u8(VERSION);
        writer.u64(self.session);
        writer.varint(self.pending.front().map_or(self.made + 1, |edit| edit.number));
        writer.varint(self.pending.len() as u64);
        for edit in &self.pending {
            writer.buffer(&match &edit.aim {
                Aim::Ready(proposal, _) => proposal.to_bytes()?,
                Aim::Revert { step, record } => self.reversal(*step, record).to_bytes()?,
            });
        }
        Ok(writer.into_vec())
    }

    /// Takes over the [pending edits](Self::pending_to_bytes) of a replica that has ended, and connects
    /// again in its place. Those that had reached the hub are not made a second time, and the others are
    /// saved or refused like any edit. They are no steps to undo.
    ///
    /// # Errors
    /// If this replica has made edits of its own, or the bytes are not edits for its world.
    pub fn resume(&mut self, pending: impl Into<Bytes>) -> Result<(), LiveError> {
        if self.made > 0 {
            return Err(LiveError::Unusable("a replica must resume before it makes any edit".into()));
        }
        let (session, edits) = decode(pending.into())
            .map_err(|error| LiveError::Unusable(format!("the pending edits cannot be read: {error}")))?;
        let Some(&(last, _)) = edits.last() else { return Ok(()) };
        let pending = edits.into_iter().map(|(number, proposal)| {
            Ok(Pending {
                number,
                step: None,
                aim: self.ready(proposal)?,
                delta: Delta::default(),
                standing: None,
            })
        });
        self.pending = pending.collect::<Result<_, LiveError>>()?;
        (self.session, self.made) = (session, last);
        self.start_afresh();
        Ok(())
    }
}
