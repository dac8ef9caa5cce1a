//! The client's side of the protocol.
//!
//! The world holds what the hub has confirmed, with the pending edits on top. To take in anything from
//! the hub, those are rolled back and afterwards made again.

mod inbox;
mod mirror;
mod pending;
mod resume;
mod steps;

use super::files::Download;
use super::wire::{MAX_FETCH, Position, ToHub, ToReplica, WINDOW};
use super::{LiveError, PeerId, Presence, Token};
use pending::Pending;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_grid::CellBox;
use tilecraft_morsels::SeededIds;
use tilecraft_store::Need;
use tilecraft_store::edit::{Stacks, State};
use tilecraft_world::{History, Needs, Tileset, World, WorldError};

type Chunks = BTreeSet<Need>;

/// One edit of one replica. Later edits have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(u64);

/// Something that happened to a [`Replica`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It is in step with the hub, for the first time or again.
    Joined,
    /// The connection was lost. Edits can still be made, and are sent on its return.
    Dropped,
    /// An edit of its own is durably in the hub's file.
    Saved(EditId),
    /// The hub refused an edit of its own, usually because someone else's came first. It has been taken back.
    Refused {
        /// Which.
        edit: EditId,
        /// Why, for people.
        reason: String,
    },
    /// An undo or a redo has left some or all of its step as it was, because someone else has changed that since.
    Overtaken {
        /// The step's.
        label: String,
    },
    /// Someone else's edit has arrived.
    Edited(PeerId),
    /// Chunks that it asked for have arrived, or some of the tileset's files.
    Loaded,
    /// Someone's entry in [`peers`](Replica::peers) has come, changed or gone.
    Presence(PeerId),
}

#[derive(Debug)]
enum Link {
    Down,
    /// There is a connection, on which nothing has been said.
    Up,
    Greeted,
    /// The welcome is in the inbox, where it waits for these chunks.
    CatchingUp(Chunks),
    Joined,
}

/// A client's copy of a [`Hub`](super::Hub)'s world, which holds only the chunks that it has needed.
///
/// To carry its messages yourself: send [`hello`](Self::hello), and [`join`](Self::join) with the answer.
/// Then in each frame [`receive`](Self::receive) what arrived, [`update`](Self::update), and send each
/// [`next_message`](Self::next_message). Tell it when a connection [ends](Self::disconnected) and when
/// there is a [new one](Self::reconnected).
#[derive(Debug)]
pub struct Replica {
    world: World,
    /// What the world was when this last changed it.
    state: State,
    token: Token,
    link: Link,
    must_reconnect: bool,
    peer: PeerId,
    session: u64,
    position: Position,
    message_bytes: u64,
    edit_cells: u64,
    inbox: Vec<ToReplica>,
    events: Vec<Event>,
    pending: VecDeque<Pending>,
    /// How many edits it has made, and how many of `pending` were sent on this connection.
    made: u64,
    sent: usize,
    steps: Stacks,
    open: Option<steps::OpenStep>,
    wishes: Arc<mirror::Wishes>,
    wanted: Chunks,
    asked: Chunks,
    presence: Option<Presence>,
    presence_is_due: bool,
    peers: BTreeMap<PeerId, Presence>,
    files: Download,
}

impl Replica {
    /// The first message to send to a hub.
    pub fn hello(token: &Token) -> Bytes {
        ToHub::Hello { token: token.as_str().to_owned(), session: 0, position: Position::default() }.encode()
    }

    /// Starts from the hub's answer to [`hello`](Self::hello), with all objects and no chunks. That has
    /// the tileset's text. For its models and textures, call [`fetch_files`](Self::fetch_files) or pass a copy that has them.
    ///
    /// # Errors
    /// If the hub turned this client away, or its answer makes no sense.
    pub fn join(token: Token, answer: Bytes, tileset: Option<Tileset>) -> Result<Self, LiveError> {
        let welcome = match ToReplica::decode(answer)? {
            ToReplica::Welcome(welcome) => welcome,
            ToReplica::Rejected(reason) => return Err(LiveError::Rejected(reason)),
            _ => return Err(ReadError::invalid(0, "a welcome must come first").into()),
        };
        let files = Download::default();
        let served = || Tileset::from_toml(&welcome.tileset).map(|own| own.with_assets(files.source.clone()));
        let tileset = tileset.map_or_else(served, Ok).map_err(WorldError::from)?;
        let mut world = World::with_settings(welcome.settings.clone(), tileset)?;
        // The hub's randomness serves where there is none, as in a browser.
        world.set_id_source(SeededIds::new(welcome.session));
        let wishes = Arc::new(mirror::Wishes::default());
        world.with_store(|store| store.follow(wishes.clone()));
        let mut replica = Self {
            state: world.store().state(),
            world,
            token,
            link: Link::Greeted,
            must_reconnect: false,
            peer: welcome.peer,
            session: 0,
            position: Position::default(),
            message_bytes: 0,
            edit_cells: 0,
            inbox: Vec::new(),
            events: Vec::new(),
            pending: VecDeque::new(),
            made: 0,
            sent: 0,
            steps: Stacks::new(History::DEFAULT_BYTE_CAP),
            open: None,
            wishes,
            wanted: Chunks::new(),
            asked: Chunks::new(),
            presence: None,
            presence_is_due: false,
            peers: BTreeMap::new(),
            files,
        };
        replica.keeping_watch(|replica| replica.take_welcome(&welcome))?;
        replica.replay();
        Ok(replica)
    }

    /// The world as it stands here, pending edits included.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// For composing, streaming, freeing chunks, opening maps and describing edits. Its `_blocking` calls
    /// cannot wait for the network: they ask for the chunks that they lack, and fail with
    /// [`WorldError::NotLoaded`].
    ///
    /// Edit through [`apply`](Self::apply). An edit made to the world directly is not shared, and is
    /// discarded when the replica notices it.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Asks the hub for the chunks that a call lacked.
    pub fn fetch(&mut self, needs: &Needs) {
        let chunks = needs
            .chunks(&self.world)
            .filter_map(|(map, key)| Some((self.world.contents().find_map(map).ok()??, key)));
        self.wanted.extend(chunks);
    }

    /// Asks the hub for the chunks of every map that touch a box.
    pub fn fetch_area(&mut self, area: CellBox) {
        let contents = self.world.contents();
        self.wanted.extend(contents.chunks_in(area).filter(|need| contents.lacks(*need)));
    }

    /// Asks the hub for the tileset's models and textures, if it names any. Load the world's assets once
    /// [`files_progress`](Self::files_progress) is `None`. They are of no use to a replica that was given a tileset.
    pub fn fetch_files(&mut self) {
        if !self.world.tileset().asset_paths().is_empty() {
            self.files.start();
        }
    }

    /// While the tileset's files are coming: how many bytes are here, and of how many, or of 0 if that is not yet known.
    pub fn files_progress(&self) -> Option<(u64, u64)> {
        self.files.progress()
    }

    /// Whether it is in step with the hub, so that its edits are on their way.
    pub fn has_joined(&self) -> bool {
        matches!(self.link, Link::Joined)
    }

    /// How many of its edits the hub has yet to save or refuse.
    pub fn pending_edits(&self) -> usize {
        self.pending.len()
    }

    /// Whether chunks or files that it has asked for are still to come.
    pub fn is_loading(&self) -> bool {
        !self.wanted.is_empty()
            || !self.asked.is_empty()
            || !self.wishes.list().is_empty()
            || self.files.progress().is_some()
    }

    /// Sets what the others see of this client. Of several calls between two messages, the last counts.
    pub fn set_presence(&mut self, presence: Presence) {
        self.presence_is_due |= self.presence.as_ref() != Some(&presence);
        self.presence = Some(presence);
    }

    /// The other clients that have set a presence.
    pub fn peers(&self) -> impl Iterator<Item = (PeerId, &Presence)> {
        self.peers.iter().map(|(peer, presence)| (*peer, presence))
    }

    /// Notes that the connection has ended. What was received and not yet taken in is dropped.
    pub fn disconnected(&mut self) {
        if self.has_joined() {
            self.events.push(Event::Dropped);
        }
        self.events.extend(std::mem::take(&mut self.peers).into_keys().map(Event::Presence));
        self.wanted.append(&mut self.asked);
        self.inbox.clear();
        self.files.restart();
        self.link = Link::Down;
    }

    /// Notes a new connection, with a new token if the hub has one.
    pub fn reconnected(&mut self, token: Option<Token>) {
        self.disconnected();
        token.into_iter().for_each(|token| self.token = token);
        (self.link, self.must_reconnect) = (Link::Up, false);
    }

    /// Whether it has given up its connection, and needs a new one.
    pub fn must_reconnect(&self) -> bool {
        self.must_reconnect
    }

    /// The next message to send to the hub.
    pub fn next_message(&mut self) -> Option<Bytes> {
        match self.link {
            Link::Down | Link::Greeted => None,
            Link::Up => {
                self.link = Link::Greeted;
                let (token, session, position) =
                    (self.token.as_str().to_owned(), self.session, self.position);
                Some(ToHub::Hello { token, session, position })
            }
            Link::CatchingUp(_) => self.next_fetch(),
            Link::Joined => self
                .next_edit()
                .or_else(|| self.next_presence())
                .or_else(|| self.next_fetch())
                .or_else(|| self.files.next().map(ToHub::Files)),
        }
        .map(|message| message.encode())
    }

    /// The last message, which lets the hub forget this client. `None` while edits are pending.
    pub fn goodbye(&mut self) -> Option<Bytes> {
        let is_done = self.has_joined() && self.pending.is_empty();
        is_done.then(|| ToHub::Goodbye.encode()).inspect(|_| self.disconnected())
    }

    fn next_edit(&mut self) -> Option<ToHub> {
        let proposal = (self.sent < WINDOW).then(|| self.proposal_bytes(self.sent))??;
        self.sent += 1;
        Some(ToHub::Edit {
            number: self.pending[self.sent - 1].number,
            settled: self.pending[0].number - 1,
            proposal,
        })
    }

    fn next_presence(&mut self) -> Option<ToHub> {
        std::mem::take(&mut self.presence_is_due).then(|| self.presence.clone())?.map(ToHub::Presence)
    }

    fn next_fetch(&mut self) -> Option<ToHub> {
        let (contents, wished) = (self.world.contents(), std::mem::take(&mut *self.wishes.list()));
        let wished = wished.into_iter().filter_map(|(map, key)| Some((contents.find_map(&map).ok()??, key)));
        self.wanted.extend(wished.filter(|need| contents.lacks(*need)));
        let new = std::iter::from_fn(|| self.wanted.pop_first()).filter(|&chunk| self.asked.insert(chunk));
        let chunks = new.take(MAX_FETCH).map(|(map, key)| (contents.map_index(map).name().to_owned(), key));
        Some(Vec::from_iter(chunks)).filter(|chunks| !chunks.is_empty()).map(ToHub::Fetch)
    }

    /// Runs something that changes the world, after seeing to any edit that was made behind this one's back.
    fn keeping_watch<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        if self.world.store().state() != self.state {
            self.start_afresh();
        }
        let result = change(self);
        self.state = self.world.store().state();
        result
    }
}
