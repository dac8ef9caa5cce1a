//! Loading a world's models and textures.

use super::World;
use tilecraft_stream::asset::{AssetError, AssetEvent, Progress};
use tilecraft_stream::{Budget, Workers};
use tilecraft_tileset::{DecodeAsset, Models};

impl World {
    /// Starts loading the tileset's models and textures on `workers`, and returns at once. Call
    /// [`update_assets`](Self::update_assets) once a frame to take them in. Each file is read once, and
    /// calling this again reads them afresh.
    pub fn preload_assets(&mut self, workers: Workers, decode: impl DecodeAsset) {
        self.assets.preload(workers, decode);
        self.take_in_assets(&[]);
    }

    /// Takes in the files that have finished loading. After an event, ask for [models](Self::model) again. When a
    /// texture comes, a [`Stream`](crate::Stream) sends the chunks that use it again. With nothing loading, it does
    /// no work.
    pub fn update_assets(&mut self, budget: Budget) -> Vec<AssetEvent> {
        let events = self.assets.update(budget);
        if !events.is_empty() {
            self.take_in_assets(&events);
        }
        events
    }

    pub(super) fn take_in_assets(&mut self, events: &[AssetEvent]) {
        let materials = Vec::from_iter(events.iter().flat_map(|event| self.assets.materials(event)));
        let is_of_model = materials.iter().any(|(id, _)| self.assets.models().show(*id));
        self.with_store(|store| materials.into_iter().for_each(|(_, material)| store.set_material(material)));
        // Rays go by the models, so those put all that is composed out of date. A texture does not.
        if is_of_model
            || events.is_empty()
            || events.iter().any(|event| self.assets.materials(event).next().is_none())
        {
            self.composer.set_models(self.assets.models().clone());
        }
    }

    /// The models that have loaded so far. A clone is cheap, and unlike a view it keeps no chunk in memory.
    pub fn models(&self) -> &Models {
        self.assets.models()
    }

    /// How many of the files have loaded or failed.
    pub fn asset_progress(&self) -> Progress {
        self.assets.progress()
    }

    /// Loads the tileset's models and textures, and returns the failures, for which the fallback shows.
    #[must_use = "a model that failed should be reported"]
    pub fn load_assets_blocking(&mut self, decode: impl DecodeAsset) -> Vec<AssetError> {
        let events = self.assets.load_blocking(decode);
        self.take_in_assets(&events);
        tilecraft_tileset::failures(events)
    }
}
