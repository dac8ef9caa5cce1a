//! A world's models and textures.

use crate::{DecodeAsset, Model, World};
use std::sync::Arc;
use tilecraft_grid::Tile;
use tilecraft_stream::asset::{AssetError, AssetEvent, Progress};
use tilecraft_stream::{Budget, Workers};

impl World {
    /// Starts loading the tileset's models and textures on `workers`, and returns at once. Call
    /// [`update_assets`](Self::update_assets) once a frame to take them in. Each file is read once, and
    /// calling this again reads them afresh.
    pub fn preload_assets(&mut self, workers: Workers, decode: impl DecodeAsset) {
        self.assets.preload(workers, decode);
    }

    /// Takes in the files that have finished loading. After an event, ask for [models](Self::model) again.
    /// A [`Stream`](crate::Stream) sends its chunks again by itself when a texture comes. With nothing loading, it does no work.
    pub fn update_assets(&mut self, budget: Budget) -> Vec<AssetEvent> {
        let events = self.assets.update(budget);
        self.take_in_assets(&events);
        events
    }

    fn take_in_assets(&mut self, events: &[AssetEvent]) {
        for (_, material) in events.iter().flat_map(|event| self.assets.materials(event)) {
            Arc::make_mut(&mut self.kinds).set_material(material).expect("replacing needs no room");
        }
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

    /// The mesh of a tile that is not a cube in the body slot, unturned. It is built on each call, so
    /// keep it. A placeholder, and a model that has failed or has not [loaded](Self::preload_assets), give
    /// a magenta box. A block and an invisible kind give no triangles.
    pub fn model(&self, tile: Tile) -> Model {
        self.assets.models().model(self.kinds(), tile)
    }

    /// One sRGB colour and opacity for a tile: that of a cube's top, or the mean of a model's surface.
    pub fn colour(&self, tile: Tile) -> [u8; 4] {
        self.assets.models().colour(self.kinds(), tile)
    }
}
