//! Files come by a picker or a drop, and go as downloads. Autosaves are kept in IndexedDB.

use super::js;
use crate::document::Origin;
use crate::session::{Done, Opened, Purpose, Source};
use anyhow::{Context, Result, bail};
use js_sys::Array;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::document::{Document, Form, Side};
use tilecraft::{SaveError, Tileset, Url, World, WorldError};
use tilecraft_formats::ImportOptions;
use wasm_bindgen::{JsCast, JsValue};

pub(crate) const HAS_FILES: bool = false;

pub(crate) fn choose(
    purpose: Purpose,
    _name: String,
    _: &Origin,
) -> impl Future<Output = Result<Done>> + use<> {
    // A map's tilesets and pictures can be of any sort, and must be chosen with it.
    let accept = if purpose == Purpose::Import {
        String::new()
    } else {
        format!(".{},.zip", purpose.extensions().join(",."))
    };
    let picked = (!purpose.writes()).then(|| js::pick_files(&accept, purpose == Purpose::Folder));
    async move {
        let Some(picked) = picked else { return Ok(Done::NoDialog(purpose)) };
        let files = js::wait(picked).await?;
        Ok(if files.is_null() { Done::NotChosen } else { Done::Chosen(purpose, sources(&files)) })
    }
}

/// The page reads a drop itself, as egui cannot look into a folder.
pub(crate) async fn dropped(_: Vec<eframe::egui::DroppedFileHandle>) -> Result<Source> {
    Ok(sources(&js::wait(js::take_drop()).await?))
}

fn sources(files: &JsValue) -> Source {
    let files = Array::from(files).to_vec();
    let all =
        Vec::from_iter(files.iter().filter_map(named_bytes).map(|(name, bytes)| Source::Bytes(name, bytes)));
    if all.iter().any(|file| file.name().contains('/')) { Source::Several(all) } else { Source::of_all(all) }
}

pub(crate) fn is_same_file(_: &Path, _: &Path) -> bool {
    false
}

pub(crate) async fn open_path(path: PathBuf) -> Result<Opened> {
    bail!("a browser cannot open {} by its path", path.display())
}

pub(crate) fn open_tileset(path: &str) -> Result<(Tileset, String)> {
    bail!(
        "a browser cannot read the tileset {path} beside a file; drop the world and the tileset's folder together"
    )
}

pub(crate) fn file_of(_: &Tileset) -> Option<PathBuf> {
    None
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    bail!("a browser cannot read {} by its path", path.display())
}

pub(crate) fn read_import(source: Source, _: &mut ImportOptions) -> Result<Bytes> {
    let Source::Bytes(_, bytes) = source else { bail!("only a world can come from a URL") };
    Ok(bytes)
}

/// A page is not told whether a download became a file, so the last is also kept in the browser, with the
/// `home` that has its tileset unless that URL has secrets.
pub(crate) fn save_as(world: &mut World, _: &Origin, home: Option<&Url>, path: &Path) -> Result<Origin> {
    let (name, file) = (path.to_string_lossy(), MemoryStorage::new());
    let bytes = if Form::for_path(path) == Some(Form::Text) {
        // On a copy, as the world would count as saved even if it cannot be written as text.
        world.fork_blocking()?.save_to(file.clone())?;
        let text = Document::from_bytes(&name, file.to_vec())?.to_text()?;
        world.save_to(MemoryStorage::new())?;
        text.into_bytes()
    } else {
        world.save_to(file.clone())?;
        file.to_vec()
    };
    js::download(&name, &bytes);
    js::keep_download(&name, bytes, home.filter(|home| !home.has_secrets()).map(Url::to_string));
    Ok(Origin::Memory)
}

pub(crate) async fn last_download() -> Result<(String, Bytes, Option<Url>)> {
    let kept = js::wait(js::last_download()).await?;
    let (name, bytes) = named_bytes(&kept).context("nothing has been saved in this browser")?;
    Ok((name, bytes, Array::from(&kept).get(2).as_string().as_deref().map(Url::new)))
}

fn named_bytes(file: &JsValue) -> Option<(String, Bytes)> {
    let file = file.dyn_ref::<Array>()?;
    Some((file.get(0).as_string()?, js::bytes(&file.get(1))))
}

pub(crate) fn save_merging(_: &mut World, _: Option<Side>) -> Result<Option<World>, WorldError> {
    Err(WorldError::Save(SaveError::NoFile))
}

pub(crate) fn scratch_beside(_: &Path) -> io::Result<Cursor<Vec<u8>>> {
    Ok(Cursor::default())
}

pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    js::download(&path.to_string_lossy(), &bytes);
    Ok(())
}

#[derive(Clone)]
pub(crate) struct Shelf(String);

impl Shelf {
    pub(super) fn new() -> Self {
        let key = format!("{:016x}", js::random_bits());
        js::shelf_hold(&key);
        Self(key)
    }

    pub(crate) fn setting(&self, name: &str) -> Result<Option<String>> {
        js::setting(name).map_err(js::error)
    }

    pub(crate) fn keep_setting(&self, name: &str, text: &str) -> Result<()> {
        js::keep_setting(name, text).map_err(js::error)
    }

    pub(crate) fn locate_setting(&self, _: &str) -> String {
        "this browser's storage".into()
    }

    pub(crate) fn own_key(&self) -> &str {
        &self.0
    }

    pub(crate) async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        js::wait(js::shelf_put(key, bytes)).await.map(drop)
    }

    pub(crate) async fn get(&self, key: &str) -> Result<Bytes> {
        Ok(js::bytes(&js::wait(js::shelf_get(key)).await?))
    }

    pub(crate) async fn remove(&self, key: &str) -> Result<()> {
        js::wait(js::shelf_remove(key)).await.map(drop)
    }

    /// The keys of the autosaves whose tabs are closed.
    pub(crate) async fn abandoned(&self) -> Result<Vec<String>> {
        Ok(Array::from(&js::wait(js::shelf_abandoned()).await?)
            .iter()
            .filter_map(|key| key.as_string())
            .collect())
    }
}
