//! What can be done with files that arrive together.

use super::{Purpose, Source};
use crate::bundle::{Bundle, has_extension};
use anyhow::{Result, bail};
use tilecraft::document::Form;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft_formats::Importer;
use tilecraft_formats::kit::{self, TILESET_NAME};

/// Of files that are imported wherever they are. A picture beside them is a texture, and no heightmap.
const LEVELS: [&str; 6] = ["tmx", "tmj", "world", "vox", "schem", "litematic"];
/// No more `.json` or `.toml` files than these are read to see what they are.
const MOST_READ: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub(crate) bundle: Bundle,
    /// The worlds to open, and then the files to import.
    pub(crate) levels: Vec<AssetPath>,
    /// The tileset that came with it.
    pub(crate) tileset: Option<AssetPath>,
    /// Each in the best format that it comes in.
    pub(crate) models: Vec<AssetPath>,
}

/// Whether a file has all of these in it.
fn says(bundle: &Bundle, path: &AssetPath, words: &[&str]) -> bool {
    let text = bundle.read(path).ok().and_then(|bytes| tilecraft::decode_text(&bytes).ok());
    text.is_some_and(|text| words.iter().all(|word| text.contains(word)))
}

/// Whether one of a studio's importers takes files with such a name.
pub(super) fn is_for(importers: &[Importer], name: &str) -> bool {
    importers.iter().any(|own| own.has_extension(name.rsplit_once('.').map(|(_, extension)| extension)))
}

impl Offer {
    pub(super) fn of(source: Source, importers: &[Importer]) -> Result<Self> {
        let bundle = Bundle::open(source)?;
        let all = Vec::from_iter(bundle.paths().cloned());
        let with = |extensions: &[&str]| {
            Vec::from_iter(all.iter().filter(|path| has_extension(path.as_str(), extensions)).cloned())
        };
        let mut levels =
            Vec::from_iter(all.iter().filter(|path| Form::for_path(path.as_str()).is_some()).cloned());
        levels.extend(
            all.iter()
                .filter(|path| has_extension(path.as_str(), &LEVELS) || is_for(importers, path.as_str()))
                .cloned(),
        );
        levels.extend(
            with(&["json"])
                .into_iter()
                .take(MOST_READ)
                .filter(|path| says(&bundle, path, &["\"layers\"", "\"tilewidth\""])),
        );

        let mut models = Vec::from_iter(all.iter().filter(|path| kit::is_model(path.as_str())).cloned());
        kit::keep_best_format(&mut models, AssetPath::to_string);
        // One further down is the kit's only if all the models lie beside it or under it.
        let is_own = |path: &AssetPath| {
            let (folder, name) =
                path.as_str().split_at(path.as_str().rfind('/').map_or(0, |slash| slash + 1));
            models.iter().all(|model| model.as_str().starts_with(folder))
                && (name == TILESET_NAME || all.len() == 1 || says(&bundle, path, &["[kinds"]))
        };
        let tilesets = with(&["toml"]).into_iter().take(MOST_READ).filter(is_own);
        let tileset =
            tilesets.min_by_key(|path| (!path.as_str().ends_with(TILESET_NAME), path.as_str().len()));

        if levels.is_empty() && models.is_empty() && tileset.is_none() {
            let (name, unread) = (&bundle.name, with(&["fbx", "blend", "dae", "stl"]));
            if let Some(model) = unread.first() {
                bail!(
                    "{name} has only models that are not read, such as {model}; export them from Blender as glTF (.glb)"
                );
            }
            levels = with(&Purpose::Import.extensions());
            levels.retain(|path| !has_extension(path.as_str(), &["zip", "json"]));
            if levels.is_empty() {
                bail!("{name} has no models (.glb, .gltf or .obj), no world and nothing to import");
            }
        }
        Ok(Self { bundle, levels, tileset, models })
    }

    pub(crate) fn has_kit(&self) -> bool {
        self.tileset.is_some() || !self.models.is_empty()
    }

    /// One of its `levels`.
    pub(crate) fn source(&self, path: &AssetPath) -> Source {
        let world = self.bundle.on_disk(path).map(Source::Path).filter(Source::is_world);
        world.unwrap_or_else(|| Source::Within(self.bundle.clone(), path.clone()))
    }
}
