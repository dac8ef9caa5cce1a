//! Making a document: new, from a sample, from a file or a URL, or by an import.

use super::Source;
use super::jobs::{Opened, Progress};
use crate::aim::Level;
use crate::bundle::Bundle;
use crate::document::{Document, Origin};
use crate::ground::soil;
use crate::rig::Rig;
use crate::{host, objects};
use anyhow::{Context, Result, bail};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::morsels::{self, Change, NAME, Object};
use tilecraft::placed::Transform;
use tilecraft::samples::{Countryside, Dungeon, smooth_valley};
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::{CellBox, Settings, Slot, Tileset, Transaction, Url, World, document};
use tilecraft_formats::heightmap::Encoding;
use tilecraft_formats::{ImportOptions, Imported};
use tilecraft_render::Camera;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sample {
    Valley,
    Dungeon,
}

/// What the dialog for a new world asks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NewWorld {
    /// A file, or else the starter tileset.
    pub(crate) tileset: String,
    /// The side of a square of ground, or 0 for none.
    pub(crate) ground: u32,
    /// Whether that is smooth, if the tileset has such kinds.
    pub(crate) is_smooth: bool,
}

impl Default for NewWorld {
    fn default() -> Self {
        Self { tileset: String::new(), ground: 96, is_smooth: false }
    }
}

impl Opened {
    pub(crate) fn new(document: Document) -> Self {
        Self { document, view: None, warnings: Vec::new(), recovered: None, shows_kit: false }
    }

    /// A world that is saved to memory, so that only what the user does to it counts as unsaved.
    fn made(name: &str, mut world: World) -> Result<Self> {
        world.save_to(MemoryStorage::new())?;
        Ok(Self::new(Document::local(name, Origin::Memory, world)))
    }
}

fn looking(target: [f64; 3], distance: f64, yaw: f64, pitch: f64) -> Camera {
    let mut camera = Rig::default().camera;
    (camera.target, camera.distance, camera.yaw, camera.pitch) = (target, distance, yaw, pitch);
    camera
}

fn fresh_world() -> World {
    let mut world = World::new();
    host::seed_ids(&mut world);
    world
}

pub(super) async fn sample(sample: Sample, progress: Progress) -> Result<Opened> {
    let world = host::background(move || -> Result<World> {
        let mut world = fresh_world();
        if sample == Sample::Valley {
            let ground = smooth_valley().to_fragment(world.chunk_size(), progress.reporter())?;
            world.apply(&Transaction::new().paste(ground, [0; 3]))?;
            world.edit_brushes(|edit| Countryside::IN_VALLEY.curved().lay(edit))?;
        } else {
            Dungeon::build_blocking(&mut world)?;
            let [x, y, z] = Dungeon::walker().cell().centre();
            let data = Transform::at([x, y - 0.5, z]).on(Object::new(objects::START).with(NAME, "start"));
            let create = Change::Create { object: world.object_edit().new_id()?, data };
            world.apply(&morsels::Transaction::from(vec![create]).into())?;
        }
        world.save_to(MemoryStorage::new())?;
        Ok(world)
    });
    let (name, view) = match sample {
        Sample::Valley => {
            let [x, y, z] = Countryside::IN_VALLEY.viewpoint().eye;
            (
                "valley",
                (
                    looking([x - 1.0, y - 16.5, z - 30.0], 46.0, 10.0, 33.0),
                    Level { y: y as i32 - 16, cuts: false },
                ),
            )
        }
        Sample::Dungeon => {
            ("dungeon", (looking([11.0, 0.0, 9.0], 37.0, 12.0, 55.0), Level { y: 1, cuts: true }))
        }
    };
    Ok(Opened { view: Some(view), ..Opened::new(Document::local(name, Origin::Memory, world.await??)) })
}

pub(super) async fn new_world(new: NewWorld) -> Result<Opened> {
    if new.tileset.trim().is_empty() {
        return with_ground(&new, Tileset::starter(), None);
    }
    let (tileset, path) = host::open_tileset(new.tileset.trim())?;
    with_ground(&new, tileset, Some(path))
}

/// A new world, which holds its tileset unless that has a `path`.
pub(super) fn with_ground(new: &NewWorld, tileset: Tileset, path: Option<String>) -> Result<Opened> {
    let mut settings = Settings::default().with_cell_size(tileset.cell_size());
    settings.tileset = path;
    let mut world = World::with_settings(settings, tileset)?;
    let skipped = usize::from(!new.is_smooth);
    if let Some(skin) =
        soil(&world, &["grass.smooth", "grass", "ground"][skipped..]).filter(|_| new.ground > 0)
    {
        let (low, high) = (-((new.ground / 2) as i32), ((new.ground - 1) / 2) as i32);
        let layers = |bottom, top| CellBox::new([low, bottom, low], [high, top, high]);
        let below = Transaction::new().fill(
            Slot::Body,
            layers(-5, -2),
            soil(&world, &["dirt.smooth", "dirt", "grass", "ground"][skipped..]).unwrap_or(skin),
        );
        world.apply(&below.fill(Slot::Body, layers(-1, -1), skin))?;
    }
    let distance = 44.0 * f64::from(world.cell_size()[0]);
    Ok(Opened {
        view: Some((looking([0.0; 3], distance, 20.0, 45.0), Level::default())),
        ..Opened::made("untitled", world)?
    })
}

/// A world of either form. If its tileset cannot be had, its kinds show as placeholders and are kept.
fn from_bytes(name: &str, bytes: Bytes, tileset: impl FnOnce(&str) -> Result<Tileset>) -> Result<Opened> {
    let (file, mut warnings) = (document::Document::from_bytes(name, bytes)?, Vec::new());
    let world = World::from_reader(file.reader().clone(), |path| {
        Ok(tileset(path).unwrap_or_else(|error| {
            warnings.push(format!("{error:#}. Its tiles show as placeholders, and are kept when you save."));
            Tileset::starter()
        }))
    })?;
    Ok(Opened { warnings, ..Opened::new(Document::local(name, Origin::Memory, world)) })
}

/// A world's file, which takes its tileset from the world at `home` if it was saved from that.
pub(super) async fn download(name: &str, bytes: Bytes, home: Option<Url>) -> Result<Opened> {
    let Some(url) = home else { return from_bytes(name, bytes, |path| Ok(host::open_tileset(path)?.0)) };
    let original = host::open_url(url.clone()).await;
    let mut opened = from_bytes(name, bytes, |_| Ok(original?.tileset().clone()))?;
    opened.document.home = Some(url);
    Ok(opened)
}

/// A world that came with its tileset. It then holds that, so that one download has all of it.
fn within(name: &str, bundle: &Bundle, path: &AssetPath) -> Result<Opened> {
    let mut is_found = false;
    let mut opened = from_bytes(name, bundle.read(path)?, |way| {
        let file = bundle
            .find_from(path, way)
            .with_context(|| format!("its tileset {way} is not among the files"))?;
        super::kit::held(bundle, file).inspect(|_| is_found = true)
    })?;
    if is_found {
        opened.document.world_mut().hold_tileset();
        opened.document.world_mut().save_to(MemoryStorage::new())?;
    }
    Ok(opened)
}

pub(super) async fn source(source: Source) -> Result<Opened> {
    let name = source.name();
    match source {
        Source::Path(path) => host::open_path(path).await,
        Source::Bytes(name, bytes) => download(&name, bytes, None).await,
        Source::Within(bundle, path) => within(&name, &bundle, &path),
        Source::Several(_) => bail!("only one world can be open"),
        Source::Url(url) if url.is_websocket() => join(url, String::new()).await,
        Source::Url(url) => {
            let world = host::open_url(url.clone()).await?;
            Ok(Opened::new(Document::local(name, Origin::Url(url), world)))
        }
    }
}

/// The models and textures come from the server, unless `tileset` names a copy of its tileset.
pub(super) async fn join(url: Url, tileset: String) -> Result<Opened> {
    let name = Source::Url(url.clone()).name();
    let own = Some(tileset.trim()).filter(|path| !path.is_empty()).map(host::open_tileset).transpose()?;
    let has_art = own.is_some();
    let mut connection = host::join(url.clone(), own.map(|(tileset, _)| tileset)).await?;
    if !has_art {
        connection.fetch_files();
    }
    let fetched = super::until(|| match connection.files_progress() {
        Some(_) => connection.poll().err().map(Err),
        None => Some(Ok(())),
    });
    fetched.await.context("cannot get the tileset's models and textures")?;
    Ok(Opened::new(Document::live(name, url, connection)))
}

pub(super) async fn import(
    source: Source,
    mut options: ImportOptions,
    encoding: Encoding,
    progress: Progress,
) -> Result<Imported> {
    let name = source.name();
    options.extension = name.rsplit_once('.').map(|(_, extension)| extension.to_owned());
    options.heightmap.encoding = encoding;
    let imported = host::background(move || -> Result<Imported> {
        let bytes = match source {
            Source::Within(bundle, path) => {
                let bytes = match bundle.on_disk(&path) {
                    Some(file) => host::read_import(Source::Path(file), &mut options)?,
                    None => bundle.read(&path)?,
                };
                options.linked = bundle.linked(&path, options.linked);
                bytes
            }
            source => host::read_import(source, &mut options)?,
        };
        Ok(tilecraft_formats::import(&bytes, &options, progress.reporter())?)
    });
    imported.await?.with_context(|| format!("cannot import {name}"))
}

pub(super) async fn imported_world(name: String, mut imported: Imported) -> Result<Opened> {
    let warnings = std::mem::take(&mut imported.notes);
    let world = host::background(move || -> Result<World> {
        let mut world = fresh_world();
        let cells = imported.into_transaction(&mut world, [0; 3])?;
        world.apply(&cells)?;
        Ok(world)
    });
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let mut opened = Opened { warnings, ..Opened::made(stem, world.await??)? };
    opened.document.is_only_here = true;
    Ok(opened)
}
