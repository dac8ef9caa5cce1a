//! Taking in what the hub has sent.

use super::{Event, Link, Replica, mirror};
use crate::wire::{Position, ToReplica, Welcome};
use crate::{LiveError, PeerId};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_morsels as morsels;
use tilecraft_store::edit::Maps;
use tilecraft_world::WorldError;

fn nonsense<T>(what: &'static str) -> Result<T, LiveError> {
    Err(ReadError::invalid(0, what).into())
}

impl Replica {
    /// Takes one message from the hub. The world changes at the next [`update`](Self::update).
    ///
    /// # Errors
    /// If the hub has turned this replica away, or the message makes no sense. Close the connection then.
    pub fn receive(&mut self, message: Bytes) -> Result<(), LiveError> {
        let message = ToReplica::decode(message)?;
        match (&message, &mut self.link) {
            (ToReplica::Rejected(reason), _) => return Err(LiveError::Rejected(reason.clone())),
            (ToReplica::Welcome(welcome), Link::Greeted) => {
                self.link = Link::CatchingUp(self.outdated(welcome)?)
            }
            (ToReplica::Welcome(_), _) => return nonsense("nobody asked for this welcome"),
            (_, Link::Down | Link::Up | Link::Greeted) => return Ok(()),
            (ToReplica::Files { total, piece }, _) => {
                self.events.push(Event::Loaded);
                return Ok(self.files.take(*total, piece)?);
            }
            (ToReplica::Chunk { map, key, .. }, Link::CatchingUp(awaited)) => {
                self.world.contents().find_map(map)?.map(|own| awaited.remove(&(own, *key)));
            }
            _ => {}
        }
        self.inbox.push(message);
        Ok(())
    }

    /// The chunks in memory that a welcome outdates, and asks for them. They are waited for, so that the
    /// world goes from the old to the new in one update and shows no holes.
    fn outdated(&mut self, welcome: &Welcome) -> Result<super::Chunks, LiveError> {
        if welcome.settings.chunk_size != self.world.chunk_size() {
            return Err(LiveError::Rejected("it now has another world, with another chunk size".into()));
        }
        let mut outdated = super::Chunks::new();
        for (map, keys) in &welcome.chunks {
            let Some(own) = self.world.contents().find_map(map)? else { continue };
            let index = self.world.contents().map_index(own);
            outdated.extend(keys.iter().filter(|key| index.is_resident(**key)).map(|&key| (own, key)));
        }
        self.wanted.extend(&outdated);
        Ok(outdated)
    }

    /// Brings the world up to date with the messages received, makes the pending edits again on top if need
    /// be, and returns what happened. With no messages it does no work.
    ///
    /// # Errors
    /// If the hub's messages do not fit together. Close the connection then.
    pub fn update(&mut self) -> Result<Vec<Event>, LiveError> {
        self.keeping_watch(|replica| {
            if matches!(&replica.link, Link::CatchingUp(awaited) if !awaited.is_empty()) {
                return Ok(());
            }
            let mut rolled_back = false;
            let mut messages = std::mem::take(&mut replica.inbox).into_iter();
            let taken = messages.try_for_each(|message| replica.take(message, &mut rolled_back));
            if rolled_back {
                replica.replay();
            }
            taken.inspect_err(|_| replica.start_afresh())
        })?;
        Ok(std::mem::take(&mut self.events))
    }

    fn take(&mut self, message: ToReplica, rolled_back: &mut bool) -> Result<(), LiveError> {
        if let ToReplica::Presence { peer, presence } = message {
            match presence {
                Some(presence) => self.peers.insert(peer, presence),
                None => self.peers.remove(&peer),
            };
            self.events.push(Event::Presence(peer));
            return Ok(());
        }
        // If nothing came between, the hub did to the same world what was done here.
        if let ToReplica::Applied { revision, author, number, .. } = message
            && author == self.peer
            && let Some(edit) = self.pending.front().filter(|edit| edit.number == number)
            && let Some((_, edits)) = edit.standing
        {
            self.position.revision = revision;
            self.world.with_store(|store| store.mark_saved(edits));
            self.settle(Ok(None));
            return Ok(());
        }
        if !std::mem::replace(rolled_back, true) {
            // A whole welcome replaces whatever a failure here leaves.
            let is_replaced = matches!(&message, ToReplica::Welcome(welcome) if welcome.whole);
            self.roll_back().or_else(|error| if is_replaced { Ok(()) } else { Err(error) })?;
        }
        match message {
            ToReplica::Welcome(welcome) => self.take_welcome(&welcome)?,
            ToReplica::Applied { revision, author, number, cells, objects } => {
                self.take_edit(author, number, cells, objects)?;
                self.position.revision = revision;
            }
            ToReplica::Refused { number, reason } => {
                self.expect_answer(number)?;
                self.settle(Err(reason));
            }
            ToReplica::Chunk { map, key, cells } => {
                let own = self.world.contents().find_map(&map)?;
                let Some(own) = own.filter(|&own| self.asked.remove(&(own, key))) else {
                    return nonsense("nobody asked for this chunk");
                };
                self.world.with_store(|store| store.receive_chunk((own, key), cells));
                if self.events.last() != Some(&Event::Loaded) {
                    self.events.push(Event::Loaded);
                }
            }
            ToReplica::Presence { .. } | ToReplica::Rejected(_) | ToReplica::Files { .. } => {}
        }
        Ok(())
    }

    fn expect_answer(&self, number: u64) -> Result<(), LiveError> {
        let is_due = self.sent > 0 && self.pending.front().is_some_and(|edit| edit.number == number);
        if is_due { Ok(()) } else { nonsense("it answers an edit that is not the next") }
    }

    fn take_edit(
        &mut self,
        author: PeerId,
        number: u64,
        cells: Maps,
        objects: morsels::Transaction,
    ) -> Result<(), LiveError> {
        if cells.0.values().any(|cells| cells.chunk_size() != self.world.chunk_size()) {
            return nonsense("its cells have another chunk size");
        }
        if author == self.peer {
            self.expect_answer(number)?;
            let delta = mirror::edit(&mut self.world, cells, objects, true)?;
            self.settle(Ok(Some(delta)));
        } else {
            mirror::edit(&mut self.world, cells, objects, false)?;
            self.events.push(Event::Edited(author));
        }
        Ok(())
    }

    pub(super) fn take_welcome(&mut self, welcome: &Welcome) -> Result<(), WorldError> {
        self.world.with_store(|store| mirror::welcome(store, welcome))?;
        (self.peer, self.session, self.position) = (welcome.peer, welcome.session, welcome.position);
        (self.message_bytes, self.edit_cells) = (welcome.message_bytes, welcome.edit_cells);
        // These reached the hub, and its answers were lost with the connection.
        while let Some(edit) = self.pending.front().filter(|edit| edit.number <= welcome.last) {
            let refusal = welcome.refusals.iter().find(|(number, _)| *number == edit.number);
            self.settle(refusal.map_or(Ok(None), |(_, reason)| Err(reason.clone())));
        }
        (self.link, self.sent, self.presence_is_due) = (Link::Joined, 0, true);
        self.events.push(Event::Joined);
        Ok(())
    }

    /// For when the world may not be what the hub takes it for: asks for all of it again.
    pub(super) fn start_afresh(&mut self) {
        self.position = Position::default();
        self.must_reconnect = !matches!(self.link, Link::Down);
        self.disconnected();
    }
}
