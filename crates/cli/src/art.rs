//! The models and textures of a world's tileset.

use crate::output::{message, plain, spinner};
use tilecraft::World;
use tilecraft::stream::asset::AssetError;

/// Loads them, and returns those that failed.
pub(crate) fn failures(world: &mut World) -> Vec<AssetError> {
    let _spinner = spinner("loading models");
    world.load_assets_blocking(tilecraft_formats::asset_decoder())
}

/// Loads them, and warns of each that failed.
pub(crate) fn load(world: &mut World) {
    for error in failures(world) {
        message(format_args!("warning: {}; magenta stands in for it", plain(&error.to_string())));
    }
}
