//! More models for the tileset that is open. Their files join the tileset's own, and replace none.

use super::kit::Models;
use crate::bundle::Bundle;
use crate::document::{Document, TilesetHome};
use crate::{host, toml_text};
use anyhow::{Result, bail};
use std::io;
use std::sync::Arc;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::FileReader;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::tileset::pack::ASSET_PREFIX;
use tilecraft::{Tileset, World};
use tilecraft_formats::{Files, kit};
use toml_edit::DocumentMut;

/// Some files, and those of another source.
#[derive(Debug)]
struct Added(Files, Arc<dyn AssetSource>);

impl AssetSource for Added {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.0.get(path).cloned().map_or_else(|| self.1.read(path), Ok)
    }

    fn list(&self) -> Vec<AssetPath> {
        self.0.keys().cloned().chain(self.1.list()).collect()
    }
}

/// Gives more files to a tileset that the world holds.
pub(super) fn hold(world: &mut World, files: Files) -> Result<()> {
    if !files.is_empty() {
        let own = world.tileset().clone();
        world.set_tileset_blocking(own.clone().with_assets(Added(files, own.asset_source().clone())))?;
    }
    Ok(())
}

/// The files of a tileset that a world holds, which its last save lacks.
pub(super) fn unsaved(tileset: &Tileset, save: &FileReader) -> Result<Files> {
    let (source, saved) = (tileset.asset_source(), std::collections::BTreeSet::from_iter(save.blob_names()?));
    let lacking = source.list().into_iter().filter(|path| !saved.contains(&format!("{ASSET_PREFIX}{path}")));
    lacking.map(|path| Ok((path.clone(), source.read(&path)?))).collect()
}

/// Gives the models that the tileset has not seen their kinds and their roles, and says how many they were.
pub(super) fn add(document: &mut Document, bundle: &Bundle, models: Models) -> Result<String> {
    let (home, tileset) = (document.tileset_home(), document.world().tileset().clone());
    let as_they_are = match &home {
        TilesetHome::Locked(why) => bail!("{why}"),
        TilesetHome::World => Some(String::new()),
        TilesetHome::File(file) => {
            bundle.root().and_then(|root| host::way_down(&file.with_file_name(""), root))
        }
    };
    let under = |folder: &str, path: &AssetPath| AssetPath::new(&format!("{folder}{path}"));
    let is_free = |folder: &String| {
        let old = |path| tileset.asset_source().read(&under(folder, path).ok()?).ok();
        models.files.iter().all(|(path, bytes)| old(path).is_none_or(|old| old == bytes))
    };
    let name = bundle.name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let own_folders =
        (1..).map(|number| if number == 1 { format!("{name}/") } else { format!("{name}-{number}/") });
    let folder = as_they_are.into_iter().chain(own_folders).find(is_free).unwrap_or_default();

    let mut files = Files::new();
    for (path, bytes) in models.files {
        let path = under(&folder, &path)?;
        files.extend(tileset.asset_source().read(&path).is_err().then_some((path, bytes)));
    }
    match home {
        TilesetHome::File(file) => files
            .iter()
            .try_for_each(|(path, bytes)| host::create_file(&file.with_file_name(path.as_str()), bytes))?,
        _ => hold(document.world_mut(), files)?,
    }

    let read = models.read.into_iter().map(|(path, model)| Ok((under(&folder, &path)?, model)));
    let read = read.collect::<Result<Vec<_>>>()?;
    let listed =
        Vec::from_iter(tileset.asset_paths().into_iter().chain(read.iter().map(|(path, _)| path.clone())));
    document.edit_tileset("Add models", |toml| {
        let is_written =
            |toml: &DocumentMut, style: &str| toml_text::get(toml.as_item(), &["styles", style]).is_some();
        let inherited = Vec::from_iter(tileset.styles().keys().filter(|style| !is_written(toml, style)));
        *toml = kit::update(&toml.to_string(), &read, &|_| listed.clone())?.toml.parse()?;
        // The world may be drawn with the starter's styles, so a guess of the same name must not take their place.
        for style in inherited {
            let Some(guess) = toml_text::get(toml.as_item(), &["styles", style]).cloned() else { continue };
            toml_text::remove(toml, &["styles", style])?;
            let own = format!("{style}.{name}");
            if !is_written(toml, &own) {
                toml_text::insert(toml, ["styles", &own], &guess)?;
            }
        }
        Ok(())
    })?;
    Ok(match document.world().tileset().asset_paths().len().saturating_sub(tileset.asset_paths().len()) {
        0 => "There are no new models.".into(),
        1 => "Added one model.".into(),
        added => format!("Added {added} models."),
    })
}
