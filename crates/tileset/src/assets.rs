//! Loading the models and textures that a tileset names.

use crate::values::TextureSource;
use crate::{Art, Model, ModelFile, Tileset, starter};
use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_codec::Bytes;
use tilecraft_grid::{Cube, KindTable, Look, Material, MaterialId, Slot, Texture, Tile};
use tilecraft_stream::asset::{
    AssetError, AssetEvent, AssetPath, AssetSource, DecodeError, Loader, Progress,
};
use tilecraft_stream::{Budget, Workers};

/// Of a face whose texture failed.
const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// A file of a tileset, decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Asset {
    /// In the file's own units.
    Model(Model),
    /// A whole image.
    Texture(Texture),
}

/// Turns a file's path and bytes into an [`Asset`], and reads any files that it names from the source.
/// `tilecraft_formats::asset_decoder` makes one for glTF, PNG and JPEG.
pub trait DecodeAsset:
    Fn(&AssetPath, Bytes, &dyn AssetSource) -> Result<Asset, DecodeError> + Send + Sync + 'static
{
}

impl<F> DecodeAsset for F where
    F: Fn(&AssetPath, Bytes, &dyn AssetSource) -> Result<Asset, DecodeError> + Send + Sync + 'static
{
}

/// A file that failed is `None`.
pub(crate) type Files = Loader<Option<Asset>>;

impl TextureSource {
    fn cut_from(&self, image: &Texture) -> Result<Texture, String> {
        let Some([left, top, width, height]) = self.rect else { return Ok(image.clone()) };
        image.crop([left, top], [width, height]).ok_or_else(|| {
            let [across, down] = image.full_size();
            format!("it is {across} by {down} pixels, and does not hold the rect [{left}, {top}, {width}, {height}]")
        })
    }
}

impl Art {
    /// Fails unless the file suits every use that is made of it.
    fn check(&self, path: &AssetPath, asset: &Asset) -> Result<(), String> {
        let mut models = self.models.values().flatten().filter(|model_file| model_file.file == *path);
        let mut textures = self.textures.values().filter(|texture| texture.file.0 == *path);
        match asset {
            Asset::Model(_) if textures.next().is_some() => {
                Err("it is a model, and is used as a texture".into())
            }
            Asset::Texture(_) if models.next().is_some() => {
                Err("it is an image, and is used as a model".into())
            }
            Asset::Model(model) => models.try_for_each(|model_file| model_file.check(model)),
            Asset::Texture(image) => textures.try_for_each(|texture| texture.cut_from(image).map(drop)),
        }
    }
}

impl Tileset {
    /// A loader that has been asked for every file, and holds what `keep` makes of each.
    pub(crate) fn loader(
        &self,
        source: impl AssetSource + 'static,
        workers: Workers,
        decode: impl DecodeAsset,
        keep: fn(Asset) -> Option<Asset>,
    ) -> Files {
        let art = self.art.clone();
        let mut loader = Loader::new(source, workers, None, move |path, bytes, source| {
            tilecraft_codec::LfsPointer::refuse(&bytes)?;
            let asset = decode(path, bytes, source)?;
            art.check(path, &asset)?;
            Ok(keep(asset))
        });
        loader.preload(self.asset_paths());
        loader
    }
}

/// Workers that are sure to make progress while this thread waits for them.
pub(crate) fn workers_to_wait_for() -> Workers {
    #[cfg(feature = "rayon")]
    if rayon::current_thread_index().is_none() {
        return Workers::rayon();
    }
    Workers::blocking()
}

/// Calls `update` until it says that all is done, and gathers the events, sorted by path.
pub(crate) fn wait(mut update: impl FnMut() -> (Vec<AssetEvent>, Progress)) -> Vec<AssetEvent> {
    let mut all = Vec::new();
    loop {
        let (events, progress) = update();
        let was_idle = events.is_empty();
        all.extend(events);
        if progress.is_done() {
            all.sort_by(|a, b| path_of(a).cmp(&path_of(b)));
            return all;
        }
        if was_idle {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

/// The errors among some events.
pub fn failures(events: impl IntoIterator<Item = AssetEvent>) -> Vec<AssetError> {
    let failure = |event| if let AssetEvent::Failed(error) = event { Some(error) } else { None };
    events.into_iter().filter_map(failure).collect()
}

/// The models and textures of a tileset, as they load.
#[derive(Debug)]
pub struct Assets {
    tileset: Tileset,
    loader: Option<Files>,
    models: Models,
}

impl Assets {
    /// With nothing loaded, and nothing loading.
    pub fn new(tileset: &Tileset) -> Self {
        let models = Models { art: tileset.art.clone(), files: Arc::default() };
        Self { tileset: tileset.clone(), loader: None, models }
    }

    /// Whether these are the files of `tileset`.
    pub fn are_of(&self, tileset: &Tileset) -> bool {
        Arc::ptr_eq(&self.tileset.kinds, &tileset.kinds) && self.tileset.is_clone_of(tileset)
    }

    /// Becomes the assets of `tileset`. If that needs only files that these have, from the same source, they stay,
    /// and this returns an event for each. Otherwise nothing is loaded, and nothing is loading.
    pub fn carry_to(&mut self, tileset: &Tileset) -> Vec<AssetEvent> {
        let (old, paths) = (std::mem::replace(self, Self::new(tileset)), tileset.asset_paths());
        // A file that is still loading is checked against the old tileset's use of it.
        let is_used_alike =
            old.tileset.art.models == tileset.art.models && old.tileset.asset_paths() == paths;
        let suits = |path: &AssetPath| match old.models.files.get(path).map(|file| &**file) {
            Some(Some(asset)) => tileset.art.check(path, asset).is_ok(),
            _ => is_used_alike,
        };
        if !Arc::ptr_eq(&old.tileset.source, &tileset.source) || !paths.iter().all(suits) {
            return Vec::new();
        }
        (self.loader, self.models.files) = (old.loader, old.models.files);
        self.models.files.keys().cloned().map(AssetEvent::Loaded).collect()
    }

    /// Starts reading each file afresh on `workers`, and returns at once.
    pub fn preload(&mut self, workers: Workers, decode: impl DecodeAsset) {
        self.loader = Some(self.tileset.loader(self.tileset.source.clone(), workers, decode, Some));
        self.models.files = Arc::default();
    }

    /// Takes in the files that have finished loading. With nothing loading, it does no work.
    pub fn update(&mut self, budget: Budget) -> Vec<AssetEvent> {
        let Some(loader) = &mut self.loader else { return Vec::new() };
        let events = loader.update(budget);
        for path in events.iter().filter_map(path_of) {
            let file = loader.get(path).map(|file| (path.clone(), file.clone()));
            Arc::make_mut(&mut self.models.files).extend(file);
        }
        events
    }

    /// Reads every file, and returns what happened, in order of path.
    pub fn load_blocking(&mut self, decode: impl DecodeAsset) -> Vec<AssetEvent> {
        self.preload(workers_to_wait_for(), decode);
        wait(|| (self.update(Budget::UNLIMITED), self.progress()))
    }

    /// How many of the files have loaded or failed.
    pub fn progress(&self) -> Progress {
        self.loader.as_ref().map(Loader::progress).unwrap_or_default()
    }

    /// The materials whose texture an event is about, as they now look. One whose file failed is magenta.
    pub fn materials(&self, event: &AssetEvent) -> impl Iterator<Item = (MaterialId, Material)> {
        let textures = self.tileset.art.textures.iter();
        textures.filter(|(_, source)| Some(&source.file.0) == path_of(event)).map(|(&id, source)| {
            let name = self.tileset.kinds.materials()[id.index()].name.clone();
            let texture = match self.models.file(&source.file.0) {
                Some(Asset::Texture(image)) => source.cut_from(image).ok(),
                _ => None,
            };
            match texture {
                Some(texture) => (id, Material::textured(name, texture)),
                None => (id, Material::new(name, MAGENTA)),
            }
        })
    }

    /// The models that have loaded so far.
    pub fn models(&self) -> &Models {
        &self.models
    }
}

fn path_of(event: &AssetEvent) -> Option<&AssetPath> {
    match event {
        AssetEvent::Loaded(path) | AssetEvent::Failed(AssetError { path, .. }) => Some(path),
        _ => None,
    }
}

/// The models of a tileset that had loaded at one moment. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Models {
    art: Arc<Art>,
    files: Arc<BTreeMap<AssetPath, Arc<Option<Asset>>>>,
}

impl Models {
    fn file(&self, path: &AssetPath) -> Option<&Asset> {
        (**self.files.get(path)?).as_ref()
    }

    /// Whether a model shows this material, and not only cubes.
    pub fn show(&self, material: MaterialId) -> bool {
        self.art.sections.values().any(|own| own.1 == material)
    }

    /// The mesh of a tile that is not a cube in the body slot, unturned. It is built on each call, so
    /// keep it. A placeholder, and a model that has failed or has not loaded, give
    /// a magenta box. A block and an invisible kind give no triangles.
    pub fn model(&self, kinds: &KindTable, tile: Tile) -> Model {
        self.build(kinds, tile, ModelFile::apply)
    }

    /// The triangles that a tile with a mesh collider has: its [`model`](Self::model), unless its file marks
    /// nodes as colliders or its kind has `collision = "bounds"`.
    pub fn collider(&self, kinds: &KindTable, tile: Tile) -> Model {
        self.build(kinds, tile, ModelFile::collider)
    }

    fn build(&self, kinds: &KindTable, tile: Tile, place: fn(&ModelFile, &Model) -> Model) -> Model {
        let model = kinds.get(tile.kind()).and_then(|kind| match &kind.look {
            _ if kind.is_unseen() => Some(Model::default()),
            Look::Model(names) => {
                let name = names.get(usize::from(tile.appearance())).or(names.first())?;
                if let Some((section, material)) = self.art.sections.get(name) {
                    return Some(section.model(&kinds.material(*material)?.into()));
                }
                match self.art.models.get(name) {
                    None => starter::model(name),
                    Some(None) => Some(Model::default()),
                    Some(Some(model_file)) => match self.file(&model_file.file)? {
                        Asset::Model(file) => Some(place(model_file, file)),
                        Asset::Texture(_) => None,
                    },
                }
            }
            Look::Cube(cube) => Some(Model::of_cube(cube, kind.slot, kinds)),
            Look::Smooth(material) => Some(Model::of_cube(&Cube::solid(*material), Slot::Body, kinds)),
            Look::Boxes(boxes) => Some(Model::of_boxes(boxes, tile.appearance(), kinds)),
            Look::Block(_) => Some(Model::default()),
            _ => None,
        });
        model.unwrap_or_else(starter::fallback_model)
    }
}
