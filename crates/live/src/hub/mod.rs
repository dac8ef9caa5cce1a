//! The server's side of the protocol.

mod changes;
mod sessions;

use super::proposal::Proposal;
use super::wire::{Position, ToHub, ToReplica, Welcome};
use super::{Limits, LiveError, PeerId, Presence, Token, files};
use changes::Changes;
use sessions::Sessions;
use std::collections::BTreeMap;
use tilecraft_codec::Bytes;
use tilecraft_codec::file::FileError;
use tilecraft_grid::{CellBox, ChunkKey};
use tilecraft_morsels::{IdSource, SeededIds};
use tilecraft_store::edit::Delta;
use tilecraft_store::layout::{StoredKind, damaged_blob};
use tilecraft_stream::asset::AssetPath;
use tilecraft_world::{RawCells, World, WorldError};

const SESSIONS_BLOB: &str = "live/sessions";
/// A reason is cut to this many characters, since it may quote the client.
const MAX_REASON: usize = 300;
/// How many chunks count as much as one message.
const CHUNKS_PER_MESSAGE: usize = 4;
/// How many bytes of the tileset's files count as much as one chunk.
const BYTES_PER_CHUNK: usize = 8 << 10;

/// Orders the edits of many [`Replica`](super::Replica)s, and saves them.
///
/// Hand it what arrives, call [`save`](Self::save), and send what that returns. Nothing comes out of it
/// before the save that holds it, so no client ever hears of an edit that a crash could lose.
#[derive(Debug)]
pub struct Hub {
    world: World,
    token: Token,
    limits: Limits,
    random: SeededIds,
    peers: BTreeMap<PeerId, Peer>,
    connections: u64,
    sessions: Sessions,
    changes: Changes,
    unsaved: bool,
    outgoing: Vec<Outgoing>,
    /// The tileset's, encoded.
    files: Bytes,
}

#[derive(Debug, Default)]
struct Peer {
    /// `None` until it has shown the token.
    session: Option<u64>,
    presence: Option<Presence>,
}

/// What a [`Hub`] wants done with a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outgoing {
    /// Send this as one binary message.
    Send(PeerId, Bytes),
    /// Close it, after sending what came before.
    Close(PeerId),
}

fn cut(reason: impl ToString) -> String {
    reason.to_string().chars().take(MAX_REASON).collect()
}

impl Hub {
    /// Takes a world that has a file to save to, and reads its objects and the index of each map. Maps and object
    /// types that you have opened and registered in it are checked against every edit.
    ///
    /// `seed` must be random, and so differ from one run to the next.
    ///
    /// # Errors
    /// If the world has no file to write, is generated, or cannot be read.
    pub fn open(mut world: World, token: Token, limits: Limits, seed: u64) -> Result<Self, LiveError> {
        if world.contents().is_generated() {
            return Err(LiveError::Unusable("a generated world has no end, so it cannot be served".into()));
        }
        drop(world.begin_save()?);
        world.load_all_blocking()?;
        world.map_names().iter().try_for_each(|map| world.open_raw_map(map))?;
        let reader = world.reader().ok_or(WorldError::Save(tilecraft_world::SaveError::NoFile))?;
        let sessions = reader.blob(SESSIONS_BLOB).and_then(|blob| {
            blob.map(Sessions::decode).transpose().map_err(|error| damaged_blob(reader, SESSIONS_BLOB, error))
        });
        let mut random = SeededIds::new(seed);
        Ok(Self {
            sessions: sessions.map_err(WorldError::from)?.unwrap_or_default(),
            changes: Changes::new(random.next_id().to_bits().max(1)),
            unsaved: world.has_unsaved_edits(),
            world,
            token,
            limits,
            random,
            peers: BTreeMap::new(),
            connections: 0,
            outgoing: Vec::new(),
            files: Bytes::new(),
        })
    }

    /// Sets the tileset's models and textures, for the clients that [ask for them](super::Replica::fetch_files). It keeps a copy in memory,
    /// and reads no file itself. Call it before any client joins. `tilecraft_formats::art_of` finds the files.
    ///
    /// # Errors
    /// If they come to more than 1 GiB.
    pub fn serve_files(&mut self, files: &BTreeMap<AssetPath, Bytes>) -> Result<(), LiveError> {
        let encoded = Some(files::encode(files)).filter(|bytes| bytes.len() <= files::MAX_BYTES);
        self.files =
            encoded.ok_or(LiveError::Unusable("the tileset's files come to more than 1 GiB".into()))?;
        Ok(())
    }

    /// The world, with every edit so far.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Gives the world back. Edits since the last [`save`](Self::save) are unsaved in it.
    pub fn into_world(mut self) -> World {
        self.attach_sessions();
        self.world
    }

    /// Notes a new connection. It is told nothing until it has shown the token.
    pub fn connect(&mut self) -> PeerId {
        self.connections += 1;
        self.peers.insert(PeerId(self.connections), Peer::default());
        PeerId(self.connections)
    }

    /// Whether a connection has shown the token, and has not ended.
    pub fn has_joined(&self, peer: PeerId) -> bool {
        self.peers.get(&peer).is_some_and(|peer| peer.session.is_some())
    }

    /// Notes that a connection has ended.
    pub fn disconnect(&mut self, peer: PeerId) {
        if self.peers.remove(&peer).is_some_and(|peer| peer.presence.is_some()) {
            self.tell_all(&ToReplica::Presence { peer, presence: None }, None);
        }
    }

    /// Tells a client why it is not wanted, and closes its connection. It will not try again.
    pub fn reject(&mut self, peer: PeerId, reason: &str) {
        self.tell(peer, &ToReplica::Rejected(cut(reason)));
        self.close(peer);
    }

    /// Deals with one message, loading the chunks that it needs. Whatever is wrong with it is the client's
    /// to hear. Returns how many messages it counts as, for a [limit](Limits::messages_per_second) on their rate.
    pub fn receive_blocking(&mut self, peer: PeerId, message: Bytes) -> usize {
        let Some(session) = self.peers.get(&peer).map(|peer| peer.session) else { return 1 };
        let handled = match (message.len() > self.limits.message_bytes, ToHub::decode(message), session) {
            (true, ..) => Err(format!("a message is longer than {} bytes", self.limits.message_bytes)),
            (_, Err(error), _) => Err(format!("a message makes no sense: {error}")),
            (_, Ok(ToHub::Hello { token, session, position }), _) if self.token.matches(&token) => {
                self.welcome(peer, session, position).map_err(|error| error.to_string())
            }
            (_, Ok(ToHub::Hello { .. }), _) => Err("the token is wrong".to_owned()),
            (_, Ok(_), None) => Err("the token must come first".to_owned()),
            (_, Ok(message), Some(session)) => Ok(self.handle(peer, session, message)),
        };
        1 + handled.inspect_err(|reason| self.reject(peer, reason)).unwrap_or(0) / CHUNKS_PER_MESSAGE
    }

    /// Saves the edits received so far, in one commit, and returns what there is to send. With no edits it
    /// does no I/O.
    ///
    /// # Errors
    /// If the save fails. Nothing is acknowledged until one succeeds.
    pub fn save(&mut self) -> Result<Vec<Outgoing>, LiveError> {
        if self.unsaved {
            self.attach_sessions();
            self.world.save()?;
            self.unsaved = false;
        }
        Ok(std::mem::take(&mut self.outgoing))
    }

    fn attach_sessions(&mut self) {
        self.world.with_store(|store| store.attach_blob(SESSIONS_BLOB, self.sessions.encode()));
    }

    /// Returns how many chunks it touched.
    fn handle(&mut self, peer: PeerId, session: u64, message: ToHub) -> usize {
        match message {
            ToHub::Edit { number, settled, proposal } => {
                return self.edit(peer, session, number, settled, proposal);
            }
            ToHub::Fetch(chunks) => {
                let count = chunks.len();
                for (map, key) in chunks {
                    let cells = self.read_chunk(&map, key).map_err(cut);
                    self.tell(peer, &ToReplica::Chunk { map, key, cells });
                }
                return count;
            }
            ToHub::Presence(presence) => {
                self.peers.entry(peer).or_default().presence = Some(presence.clone());
                self.tell_all(&ToReplica::Presence { peer, presence: Some(presence) }, Some(peer));
            }
            ToHub::Files(offset) => {
                let total = self.files.len();
                let start = offset.min(total as u64) as usize;
                let piece = self.files.slice(start..total.min(start + files::PIECE));
                let work = piece.len() / BYTES_PER_CHUNK;
                self.tell(peer, &ToReplica::Files { total: total as u64, piece });
                return work;
            }
            ToHub::Goodbye => {
                self.unsaved |= self.sessions.end(session);
                self.close(peer);
            }
            ToHub::Hello { .. } => unreachable!("a hello is dealt with before there is a session"),
        }
        0
    }

    /// Returns about how many chunks' worth of work it was.
    fn welcome(&mut self, peer: PeerId, session: u64, known: Position) -> Result<usize, WorldError> {
        let session = if session == 0 { self.random.next_id().to_bits().max(1) } else { session };
        // The client's old connection may not have been seen to end, and may still deliver edits.
        let mut others =
            self.peers.iter().filter(|(id, other)| **id != peer && other.session == Some(session));
        if let Some((&old, _)) = others.next() {
            self.close(old);
        }
        let (world, whole) = (&self.world, !self.changes.reach_back_to(known));
        let index = world.contents().maps().map(|map| world.contents().map_index(map));
        let index =
            index.map(|index| (index.name().to_owned(), index.keys_in(CellBox::EVERYWHERE).collect()));
        let own_kinds = world.kinds().iter().skip(world.tileset().kinds().len());
        let progress = self.sessions.get(session).cloned().unwrap_or_default();
        let welcome = ToReplica::Welcome(Box::new(Welcome {
            peer,
            session,
            position: self.changes.now,
            last: progress.last,
            refusals: progress.refusals,
            message_bytes: self.limits.message_bytes as u64,
            edit_cells: self.limits.edit_cells,
            settings: world.settings().clone(),
            tileset: world.tileset().text().to_owned(),
            kinds: own_kinds.map(|(id, _)| StoredKind::with_look(world.kinds(), id)).collect(),
            whole,
            chunks: if whole { index.collect() } else { self.changes.chunks_since(known.revision) },
            objects: (whole || self.changes.objects_changed_since(known.revision))
                .then(|| world.objects().clone()),
        }));
        let welcome = welcome.encode().map_err(FileError::from)?;
        let work = welcome.len() / 1024;
        self.outgoing.push(Outgoing::Send(peer, welcome));
        self.peers.entry(peer).or_default().session = Some(session);
        let others = self.peers.iter().filter(|(id, _)| **id != peer);
        for (id, presence) in
            Vec::from_iter(others.filter_map(|(id, other)| Some((*id, other.presence.clone()?))))
        {
            self.tell(peer, &ToReplica::Presence { peer: id, presence: Some(presence) });
        }
        Ok(work)
    }

    fn edit(&mut self, author: PeerId, session: u64, number: u64, settled: u64, proposal: Bytes) -> usize {
        if number <= self.sessions.get(session).map_or(0, |session| session.last) {
            return 0;
        }
        let mut chunks = 0;
        let outcome = Proposal::from_bytes(proposal)
            .map_err(|error| LiveError::Refused(error.to_string()))
            .and_then(|proposal| {
                chunks = proposal.measure(&self.world, self.limits.edit_cells)?;
                self.apply_blocking(&proposal)
            });
        let refusal = match outcome {
            Ok(delta) => {
                self.announce(author, number, delta);
                None
            }
            Err(LiveError::Refused(reason)) => Some(cut(reason)),
            Err(error) => Some(cut(error)),
        };
        refusal
            .iter()
            .for_each(|reason| self.tell(author, &ToReplica::Refused { number, reason: reason.clone() }));
        self.sessions.note(session, number, settled, refusal);
        self.unsaved = true;
        chunks
    }

    fn apply_blocking(&mut self, proposal: &Proposal) -> Result<Delta, LiveError> {
        self.world.blocking(|world| match proposal.apply(world) {
            Err(LiveError::World(error)) => Err(error),
            outcome => Ok(outcome.map(|(_, delta)| delta)),
        })?
    }

    fn announce(&mut self, author: PeerId, number: u64, delta: Delta) {
        let is_empty = delta.is_empty();
        if !is_empty {
            self.changes.note(&delta);
        }
        let revision = self.changes.now.revision;
        let applied =
            ToReplica::Applied { revision, author, number, cells: delta.after, objects: delta.objects };
        if is_empty { self.tell(author, &applied) } else { self.tell_all(&applied, None) }
    }

    fn read_chunk(&mut self, map: &str, key: ChunkKey) -> Result<RawCells, WorldError> {
        let size = self.world.chunk_size();
        let Some(area) = size.chunk_box(key) else { return Ok(RawCells::new(size)) };
        self.world.blocking(|world| world.read_raw(map, area))
    }

    fn close(&mut self, peer: PeerId) {
        self.outgoing.push(Outgoing::Close(peer));
        self.disconnect(peer);
    }

    fn tell(&mut self, peer: PeerId, message: &ToReplica) {
        self.send(vec![peer], message);
    }

    fn tell_all(&mut self, message: &ToReplica, except: Option<PeerId>) {
        let peers = self.peers.iter().filter(|(id, peer)| peer.session.is_some() && Some(**id) != except);
        self.send(peers.map(|(id, _)| *id).collect(), message);
    }

    fn send(&mut self, peers: Vec<PeerId>, message: &ToReplica) {
        match message.encode() {
            Ok(bytes) => {
                self.outgoing.extend(peers.into_iter().map(|peer| Outgoing::Send(peer, bytes.clone())))
            }
            // Whoever cannot be told must not carry on as if nothing had happened. They catch up as they return.
            Err(_) => peers.into_iter().for_each(|peer| self.close(peer)),
        }
    }
}
