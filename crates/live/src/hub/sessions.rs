//! How far each client's edits have got. This is saved in the same commit as the edits themselves, so
//! the two agree after any crash, and an edit that is sent again is never applied again.

use crate::wire::{Refusals, WINDOW, read_refusals, write_refusals};
use std::collections::BTreeMap;
use tilecraft_codec::{Bytes, ReadError, Reader, Writer};

/// A session ends when its client says goodbye. Of the others, this many of the latest are remembered.
const REMEMBERED: usize = 4096;
const VERSION: u16 = 1;

#[derive(Clone, Debug, Default)]
pub(super) struct Session {
    /// The number of its last edit.
    pub(super) last: u64,
    /// Those that its client may not have heard of.
    pub(super) refusals: Refusals,
    /// Rises with each edit of any session.
    used: u64,
}

/// Those that have made an edit.
#[derive(Debug, Default)]
pub(super) struct Sessions {
    sessions: BTreeMap<u64, Session>,
    clock: u64,
}

impl Sessions {
    pub(super) fn get(&self, id: u64) -> Option<&Session> {
        self.sessions.get(&id)
    }

    /// Notes that edit `number` was dealt with, and that the client knows the outcomes up to `settled`.
    pub(super) fn note(&mut self, id: u64, number: u64, settled: u64, refusal: Option<String>) {
        self.clock += 1;
        let session = self.sessions.entry(id).or_default();
        (session.last, session.used) = (number, self.clock);
        session.refusals.retain(|(old, _)| *old > settled && number.saturating_sub(*old) < WINDOW as u64);
        session.refusals.extend(refusal.map(|reason| (number, reason)));
        if self.sessions.len() > REMEMBERED {
            let oldest = self.sessions.iter().min_by_key(|(_, session)| session.used).map(|(id, _)| *id);
            self.sessions.retain(|id, _| Some(*id) != oldest);
        }
    }

    /// Returns whether there was such a session.
    pub(super) fn end(&mut self, id: u64) -> bool {
        self.sessions.remove(&id).is_some()
    }

    /// `None` if there are none, so that a file that everyone has left keeps no trace of them.
    pub(super) fn encode(&self) -> Option<Bytes> {
        let mut sessions = Vec::from_iter(&self.sessions);
        sessions.sort_unstable_by_key(|(_, session)| session.used);
        let mut writer = Writer::new();
        writer.u16(VERSION);
        writer.varint(sessions.len() as u64);
        for (id, session) in &sessions {
            writer.u64(**id);
            writer.varint(session.last);
            write_refusals(&mut writer, &session.refusals);
        }
        (!sessions.is_empty()).then(|| writer.into_vec().into())
    }

    pub(super) fn decode(bytes: Bytes) -> Result<Self, ReadError> {
        let (mut reader, mut all) = (Reader::new(bytes), Self::default());
        if reader.u16()? != VERSION {
            return Err(reader.invalid("a later version wrote it"));
        }
        for used in 0..reader.count()? as u64 {
            let (id, last, refusals) = (reader.u64()?, reader.varint()?, read_refusals(&mut reader)?);
            all.sessions.insert(id, Session { last, refusals, used });
            all.clock = used;
        }
        reader.finish().map(|()| all)
    }
}
