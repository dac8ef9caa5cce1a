//! From a level and a savegame to a world that is played.

use crate::{Level, TileSettings, TileWorld, WorldChange, WorldEvent};
use bevy::asset::{AssetLoadFailedEvent, LoadState};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use std::sync::Arc;
use tilecraft::WorldError;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::FileReader;
#[cfg(not(target_arch = "wasm32"))]
use {
    std::path::PathBuf,
    tilecraft::codec::file::{IfExists, WorldFile},
};

#[derive(Clone, Debug)]
enum Savegame {
    #[cfg(not(target_arch = "wasm32"))]
    File(PathBuf),
    Bytes(Bytes),
}

/// Opens a [`Level`] in the background, and then gives its entity a [`TileWorld`]. The level's file is never
/// written to: saving the world writes a savegame, with only what the player changed.
///
/// Inserting another closes the world that the entity has, and its unsaved edits are lost. When the asset
/// server reloads the level, the world is opened again unless it has unsaved edits.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, Visibility)]
#[must_use]
pub struct LoadWorld {
    level: Handle<Level>,
    savegame: Option<Savegame>,
    settings: TileSettings,
    is_by_place: bool,
}

impl LoadWorld {
    /// A new game, with no savegame yet.
    pub fn new(level: Handle<Level>) -> Self {
        Self { level, savegame: None, settings: TileSettings::default(), is_by_place: false }
    }

    /// Opens the level [by place](tilecraft::World::from_reader_by_place), which costs about the same however large it is.
    /// The world then has only the objects around its viewers, so look things up and edit inside
    /// [`blocking`](tilecraft::World::blocking).
    pub fn by_place(self) -> Self {
        Self { is_by_place: true, ..self }
    }

    /// Resumes the savegame at this path of the file system, or begins one there, and saves to it.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn with_savegame(self, path: impl Into<PathBuf>) -> Self {
        Self { savegame: Some(Savegame::File(path.into())), ..self }
    }

    /// Resumes a savegame that the game has kept by itself, as in a browser's storage. To make one, give
    /// [`save_to`](tilecraft::World::save_to) a `MemoryStorage`.
    pub fn with_savegame_bytes(self, bytes: impl Into<Bytes>) -> Self {
        Self { savegame: Some(Savegame::Bytes(bytes.into())), ..self }
    }

    /// With other settings than the default.
    pub fn with_settings(self, settings: TileSettings) -> Self {
        Self { settings, ..self }
    }

    /// What it opens.
    pub fn level(&self) -> &Handle<Level> {
        &self.level
    }

    fn open(self, level: &Level) -> Result<TileWorld, WorldError> {
        let open = || if self.is_by_place { level.open_by_place() } else { level.open() };
        let world = match self.savegame {
            None => open()?.new_game()?,
            Some(Savegame::Bytes(bytes)) => open()?.resume_read_only(FileReader::open(bytes)?)?,
            #[cfg(not(target_arch = "wasm32"))]
            Some(Savegame::File(path)) if path.exists() => open()?.resume(WorldFile::open_path(path)?)?,
            #[cfg(not(target_arch = "wasm32"))]
            Some(Savegame::File(path)) => {
                let mut world = open()?.new_game()?;
                // If this fails, so does saving, whose error names the file.
                _ = path.parent().map(std::fs::create_dir_all);
                world.save_as(path, IfExists::Refuse)?;
                world
            }
        };
        Ok(TileWorld::with_settings(world, self.settings))
    }
}

/// How far a [`LoadWorld`] has come.
#[derive(Component)]
pub(crate) struct Opening {
    settings: TileSettings,
    task: Option<Task<Result<TileWorld, WorldError>>>,
    /// The task opens what is no longer wanted. It may hold the savegame's lock, so it must end first.
    is_outdated: bool,
}

fn restart(mut entity: EntityWorldMut, settings: TileSettings) {
    let task = entity.take::<Opening>().and_then(|opening| opening.task);
    entity.remove::<TileWorld>().insert(Opening { settings, is_outdated: task.is_some(), task });
}

pub(crate) fn begin(insert: On<Insert, LoadWorld>, loads: Query<&LoadWorld>, mut commands: Commands) {
    if let Ok(load) = loads.get(insert.entity) {
        let settings = load.settings.clone();
        commands.entity(insert.entity).queue_silenced(|entity: EntityWorldMut| restart(entity, settings));
    }
}

/// Opens again the worlds whose level has been reloaded.
pub(crate) fn reload(
    mut reloads: MessageReader<AssetEvent<Level>>,
    mut failures: MessageReader<AssetLoadFailedEvent<Level>>,
    worlds: Query<(Entity, &LoadWorld, Option<&TileWorld>, Has<Opening>)>,
    mut events: MessageWriter<WorldEvent>,
    mut commands: Commands,
) {
    for reload in reloads.read() {
        let (AssetEvent::Modified { id } | AssetEvent::Added { id }) = *reload else { continue };
        for (entity, load, world, is_opening) in worlds.iter().filter(|(_, load, ..)| load.level.id() == id) {
            // A level that is added late has been mended since it failed.
            if reload.is_added(id) && (is_opening || world.is_some()) {
                continue;
            }
            let settings = match world {
                Some(world) if world.has_unsaved_edits() => {
                    warn!("a level has changed, and its world stays as it is because it has unsaved edits");
                    continue;
                }
                Some(world) => load.settings.clone().with_origin(world.origin()),
                None => load.settings.clone(),
            };
            commands.entity(entity).queue_silenced(|entity: EntityWorldMut| restart(entity, settings));
        }
    }
    for failure in failures.read() {
        for (entity, ..) in
            worlds.iter().filter(|(_, load, world, _)| world.is_some() && load.level.id() == failure.id)
        {
            WorldEvent::send(&mut events, entity, WorldChange::OpenFailed(Arc::new(failure.error.clone())));
        }
    }
}

pub(crate) fn advance(
    mut worlds: Query<(Entity, &LoadWorld, &mut Opening)>,
    (levels, server): (Res<Assets<Level>>, Res<AssetServer>),
    mut events: MessageWriter<WorldEvent>,
    mut commands: Commands,
) {
    for (entity, load, mut opening) in &mut worlds {
        let change = if let Some(task) = &mut opening.task {
            match check_ready(task) {
                None => continue,
                Some(_) if opening.is_outdated => {
                    (opening.task, opening.is_outdated) = (None, false);
                    continue;
                }
                Some(Ok(world)) => {
                    commands.entity(entity).insert(world);
                    WorldChange::Opened
                }
                Some(Err(error)) => WorldChange::OpenFailed(Arc::new(error)),
            }
        } else if let Some(level) = levels.get(&load.level).cloned() {
            let load = load.clone().with_settings(opening.settings.clone());
            opening.task = Some(AsyncComputeTaskPool::get().spawn(async move { load.open(&level) }));
            continue;
        } else if let LoadState::Failed(error) = server.load_state(&load.level) {
            WorldChange::OpenFailed(error)
        } else {
            continue;
        };
        commands.entity(entity).remove::<Opening>();
        WorldEvent::send(&mut events, entity, change);
    }
}
