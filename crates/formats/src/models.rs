//! What the readers of models share, and the decoder that chooses among them.

use crate::gltf::{self, GltfError};
use crate::image;
use crate::images::Images;
use crate::{UnreadFormat, obj};
use std::sync::Arc;
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::{Asset, DecodeAsset};

/// The most parts in one model.
pub(crate) const MAX_PARTS: usize = 1 << 18;
/// Finding a part's material is linear in their number.
pub(crate) const MAX_MATERIALS: usize = 4096;

/// A name is copied to each part that has it, so a huge one is cut.
pub(crate) fn short_name(name: &str) -> String {
    name.chars().take(256).collect()
}

/// From linear light and opacity.
pub(crate) fn to_srgb([r, g, b, a]: [f32; 4]) -> [u8; 4] {
    let encode = |v: f32| if v <= 0.003_130_8 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
    [encode(r), encode(g), encode(b), a].map(|v| (v * 255.0 + 0.5) as u8)
}

/// Decodes a tileset's files: glTF, GLB and OBJ as models, PNG and JPEG as textures. OBJ is known by its
/// extension, and the others by their content. Equal images are decoded once, and share their memory.
///
/// ```no_run
/// let mut world = tilecraft::World::open_read_only("level.tcw")?;
/// for error in world.load_assets_blocking(tilecraft_formats::asset_decoder()) {
///     eprintln!("{error}");
/// }
/// # Ok::<(), tilecraft::WorldError>(())
/// ```
pub fn asset_decoder() -> impl DecodeAsset {
    decoder_of(Arc::default())
}

pub(crate) fn decoder_of(images: Arc<Images>) -> impl DecodeAsset {
    move |path: &AssetPath, bytes: Bytes, source: &dyn AssetSource| {
        if image::is_image(&bytes) {
            return Ok(Asset::Texture(images.decode(&bytes)?));
        }
        if obj::is_obj(path) {
            return Ok(Asset::Model(obj::read_sharing(path, &bytes, source, &images)?));
        }
        let unread = UnreadFormat::shown_by(&bytes[..bytes.len().min(256)])
            .or_else(|| UnreadFormat::with_extension(path.as_str().rsplit_once('.')?.1));
        match gltf::read_sharing(path, bytes, source, &images) {
            Err(GltfError::Format) if let Some(unread) = unread => Err(unread.into()),
            Err(GltfError::Format) => {
                Err("it is not a glTF 2.0, GLB, PNG or JPEG file, and its name does not end in .obj".into())
            }
            model => Ok(Asset::Model(model?)),
        }
    }
}
