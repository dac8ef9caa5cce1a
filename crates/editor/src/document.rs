//! The open world and its history, whether it is a file of one's own or a live server's.

mod tileset;

pub(crate) use tileset::{TilesetHome, TilesetMistake, TilesetNews};

use crate::host::Connection;
use crate::loose::Loose;
use crate::several::Several;
use crate::workshop::Workshop;
use anyhow::{Result, anyhow, bail};
use std::path::PathBuf;
use tilecraft::brush::{BrushEdit, BrushError};
use tilecraft::codec::file::FileErrorKind;
use tilecraft::live::{Event, LiveError, Replica};
use tilecraft::{History, Transaction, Url, World, WorldError};
use tileset::Way;

/// Where the last save of a document is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Only in memory: a sample, a new world, or a file that a browser was given.
    Memory,
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a browser has no paths"))]
    File(PathBuf),
    Url(Url),
    /// A server's.
    Live(Url),
}

enum Backing {
    Local(Box<World>, Box<History>),
    Live(Box<Connection>),
}

/// All edits between a press and its release are one step, which the first of them names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gesture {
    None,
    Waiting,
    Begun { steps_before: usize },
}

pub(crate) struct Document {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// The world on a web server that it was opened from. Its tileset stays there when a browser saves it.
    pub(crate) home: Option<Url>,
    /// Whether even its last save is nowhere but in memory, and cannot be made again, as after an import.
    pub(crate) is_only_here: bool,
    /// Whether the server has refused an edit since the autosave last asked.
    pub(crate) was_refused: bool,
    pub(crate) loose: Option<Loose>,
    /// What is selected, while the selection is of several things.
    pub(crate) several: Several,
    /// What the window has yet to say about edits that did only a part of what they seemed to.
    pub(crate) remarks: Vec<String>,
    /// What the view has yet to do about a change to the tileset.
    pub(crate) tileset_news: Option<TilesetNews>,
    backing: Backing,
    rewrites: tileset::Rewrites,
    gesture: Gesture,
    revision: u64,
}

/// Chunks that come over a network cannot be waited for, which is no fault of the world.
pub(crate) fn worded(error: WorldError) -> anyhow::Error {
    let is_coming = match &error {
        WorldError::NotLoaded(_) => true,
        WorldError::File(error) => {
            matches!(error.kind(), FileErrorKind::Io { error, .. } if error.kind() == std::io::ErrorKind::WouldBlock)
        }
        _ => false,
    };
    if is_coming {
        anyhow!("that part of the world is still loading; try again in a moment")
    } else {
        error.into()
    }
}

fn worded_live(error: LiveError) -> anyhow::Error {
    match error {
        LiveError::World(error) => worded(error),
        error => error.into(),
    }
}

impl Document {
    pub(crate) fn local(name: impl Into<String>, origin: Origin, world: World) -> Self {
        Self::new(name.into(), origin, Backing::Local(Box::new(world), Box::default()))
    }

    /// What there is to edit until something has been opened.
    pub(crate) fn blank() -> Self {
        Self::local("untitled", Origin::Memory, World::new())
    }

    pub(crate) fn live(name: impl Into<String>, url: Url, connection: Connection) -> Self {
        Self::new(name.into(), Origin::Live(url), Backing::Live(Box::new(connection)))
    }

    fn new(name: String, origin: Origin, backing: Backing) -> Self {
        let home = if let Origin::Url(url) = &origin { Some(url.clone()) } else { None };
        let (gesture, revision) = (Gesture::None, 0);
        let mut document = Self {
            name,
            origin,
            home,
            is_only_here: false,
            was_refused: false,
            loose: None,
            several: Several::default(),
            remarks: Vec::new(),
            tileset_news: None,
            backing,
            rewrites: tileset::Rewrites::default(),
            gesture,
            revision,
        };
        document.prepare();
        document
    }

    fn prepare(&mut self) {
        crate::host::seed_ids(self.world_mut());
        crate::objects::register_own_types(self.world_mut());
    }

    pub(crate) fn world(&self) -> &World {
        match &self.backing {
            Backing::Local(world, _) => world,
            Backing::Live(connection) => connection.world(),
        }
    }

    /// For streaming, saving and describing edits. Edits go through [`apply`](Self::apply).
    pub(crate) fn world_mut(&mut self) -> &mut World {
        match &mut self.backing {
            Backing::Local(world, _) => world,
            Backing::Live(connection) => connection.world_mut(),
        }
    }

    /// Carries on with the result of a merge. The history stays, as it goes by names.
    pub(crate) fn replace_world(&mut self, world: World) {
        *self.world_mut() = world;
        self.prepare();
        self.revision += 1;
    }

    pub(crate) fn replica(&self) -> Option<&Replica> {
        if let Backing::Live(connection) = &self.backing { Some(connection) } else { None }
    }

    pub(crate) fn replica_mut(&mut self) -> Option<&mut Replica> {
        if let Backing::Live(connection) = &mut self.backing { Some(connection) } else { None }
    }

    /// Whether it has edits for the server at `url`, and is not joined to it.
    pub(crate) fn waits_for(&self, url: &Url) -> bool {
        let place = |url: &Url| url.to_string().trim_end_matches('/').to_owned();
        let is_waiting = self.replica().is_some_and(|own| !own.has_joined() && own.pending_edits() > 0);
        is_waiting && matches!(&self.origin, Origin::Live(own) if place(own) == place(url))
    }

    /// Carries on with a live world at another URL, or with another token. Its pending edits are sent there.
    pub(crate) fn rejoin(&mut self, url: Url) -> Result<()> {
        let Backing::Live(connection) = &mut self.backing else { bail!("this is no live world") };
        connection.reopen(url.expose(), None)?;
        self.origin = Origin::Live(url);
        Ok(())
    }

    pub(crate) fn remark(&mut self, text: impl Into<String>) {
        self.remarks.push(text.into());
    }

    /// Rises with every change to the world.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether closing it would lose work.
    pub(crate) fn is_unsaved(&self) -> bool {
        let is_edited = || self.is_only_here || self.world().has_unsaved_edits();
        self.replica().map_or_else(is_edited, |replica| replica.pending_edits() > 0)
    }

    /// Talks to the server, if there is one.
    pub(crate) fn poll(&mut self) -> Result<Vec<Event>> {
        let Backing::Live(connection) = &mut self.backing else { return Ok(Vec::new()) };
        let events = connection.poll()?;
        let changes = |event: &Event| !matches!(event, Event::Presence(_) | Event::Saved(_));
        self.revision += u64::from(events.iter().any(changes));
        self.was_refused |= events.iter().any(|event| matches!(event, Event::Refused { .. }));
        Ok(events)
    }

    /// Asks the world something, loading what the answer takes.
    pub(crate) fn ask<T>(&mut self, ask: impl FnMut(&mut World) -> Result<T, WorldError>) -> Result<T> {
        self.world_mut().blocking(ask).map_err(worded)
    }

    pub(crate) fn apply(&mut self, label: &str, transaction: &Transaction) -> Result<()> {
        if transaction.is_empty() {
            return Ok(());
        }
        crate::padlocks::check(self.world(), transaction)?;
        if self.gesture == Gesture::None && Workshop::of(self.world()).is_some() {
            return self.in_one_step(|document| document.apply(label, transaction));
        }
        self.begin_step(label);
        self.revision += 1;
        match &mut self.backing {
            Backing::Local(world, history) => {
                world.blocking(|world| history.apply(world, label, transaction)).map_err(worded)
            }
            Backing::Live(connection) => connection.apply(label, transaction).map(drop).map_err(worded_live),
        }
    }

    /// Names the gesture's step, if this is its first edit.
    fn begin_step(&mut self, label: &str) {
        if self.gesture == Gesture::Waiting {
            self.gesture = Gesture::Begun { steps_before: self.undo_labels().len() };
            match &mut self.backing {
                Backing::Local(_, history) => history.begin(label),
                Backing::Live(connection) => connection.begin(label),
            }
        }
    }

    /// [`apply`](Self::apply), which also gives what takes it back as an edit of its own.
    pub(crate) fn apply_for_undo(&mut self, label: &str, transaction: &Transaction) -> Result<Transaction> {
        // Neither a history nor a replica hands that out, so it comes from a trial.
        let undo = self.ask(|world| {
            let undo = world.apply(transaction)?.undo;
            world.apply(&undo).map(|_| undo)
        })?;
        self.apply(label, transaction).map(|()| undo)
    }

    /// Makes one step of some edits, which are taken back if they fail.
    pub(crate) fn in_one_step<T>(&mut self, edits: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let is_own_gesture = self.gesture == Gesture::None;
        self.begin_gesture();
        let result = edits(self).or_else(|error| self.rewind().and(Err(error)));
        if is_own_gesture { self.end_gesture().and(result) } else { result }
    }

    /// Applies the transaction that `describe` makes, loading what that takes.
    pub(crate) fn edit(
        &mut self,
        label: &str,
        describe: impl FnMut(&mut World) -> Result<Transaction, WorldError>,
    ) -> Result<()> {
        let transaction = self.ask(describe)?;
        self.apply(label, &transaction)
    }

    pub(crate) fn edit_brushes<T>(
        &mut self,
        label: &str,
        describe: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>,
    ) -> Result<T> {
        let mut edit = self.world_mut().brush_edit();
        let result = describe(&mut edit)?;
        let changes = edit.finish();
        self.apply(label, &changes.into())?;
        Ok(result)
    }

    pub(crate) fn begin_gesture(&mut self) {
        if self.gesture == Gesture::None {
            self.gesture = Gesture::Waiting;
        }
    }

    pub(crate) fn is_in_gesture(&self) -> bool {
        matches!(self.gesture, Gesture::Begun { .. })
    }

    /// The step also brings an open prefab up to date, and is taken back if it cannot.
    pub(crate) fn end_gesture(&mut self) -> Result<()> {
        let open = self.is_in_gesture().then(|| Workshop::of(self.world())).flatten();
        let folded =
            open.map_or(Ok(()), |open| open.follow(self).or_else(|error| self.rewind().and(Err(error))));
        self.end_step().and(folded)
    }

    fn end_step(&mut self) -> Result<()> {
        let rewritten = self.write_tileset();
        if let Gesture::Begun { .. } = std::mem::replace(&mut self.gesture, Gesture::None) {
            match &mut self.backing {
                Backing::Local(world, history) => history.end(world)?,
                Backing::Live(connection) => connection.end(),
            }
        }
        rewritten.map(|rewrite| self.remember(rewrite))
    }

    /// Takes back the edits of the gesture so far. The gesture goes on.
    pub(crate) fn rewind(&mut self) -> Result<()> {
        let Gesture::Begun { steps_before } = self.gesture else { return Ok(()) };
        (self.gesture, self.revision) = (Gesture::Waiting, self.revision + 1);
        self.rewind_tileset()?;
        match &mut self.backing {
            Backing::Local(world, history) => world.blocking(|world| history.cancel(world)).map_err(worded),
            // The others have seen those edits, so only an edit can take them back.
            Backing::Live(connection) => {
                connection.end();
                if connection.undo_labels().count() > steps_before {
                    connection.undo().map_err(worded_live)?;
                }
                Ok(())
            }
        }
    }

    pub(crate) fn undo(&mut self) -> Result<()> {
        self.revision += 1;
        self.travel_with_tileset(Way::Back, |backing| match backing {
            Backing::Local(world, history) => world.blocking(|world| history.undo(world)).map_err(worded),
            Backing::Live(connection) => connection.undo().map_err(worded_live),
        })
        .map(drop)
    }

    pub(crate) fn redo(&mut self) -> Result<()> {
        self.revision += 1;
        self.travel_with_tileset(Way::Forth, |backing| match backing {
            Backing::Local(world, history) => world.blocking(|world| history.redo(world)).map_err(worded),
            Backing::Live(connection) => connection.redo().map_err(worded_live),
        })
        .map(drop)
    }

    /// The next first.
    pub(crate) fn undo_labels(&self) -> Vec<&str> {
        match &self.backing {
            Backing::Local(_, history) => history.undo_labels().collect(),
            Backing::Live(connection) => connection.undo_labels().collect(),
        }
    }

    /// The next first.
    pub(crate) fn redo_labels(&self) -> Vec<&str> {
        match &self.backing {
            Backing::Local(_, history) => history.redo_labels().collect(),
            Backing::Live(connection) => connection.redo_labels().collect(),
        }
    }
}
