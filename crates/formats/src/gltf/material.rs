//! A file's materials and their images.

use super::container::Document;
use super::schema::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST, Sampler, TextureUse, Transmission};
use super::{GltfError, Images, invalid, item};
use crate::image::MAX_PIXELS;
use crate::models::{short_name, to_srgb};
use std::collections::HashMap;
use tilecraft::grid::Texture;
use tilecraft::{Alpha, ModelMaterial, Wrap};

/// The share of light that passes through the clearest glass.
const CLEAREST: f32 = 0.75;

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    images: &'a Images,
    textures: HashMap<usize, Texture>,
    pixels: usize,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document<'a>, images: &'a Images) -> Self {
        Self { document, images, textures: HashMap::new(), pixels: 0 }
    }

    /// A material, and how it uses its texture.
    pub(super) fn get(
        &mut self,
        index: Option<usize>,
    ) -> Result<(ModelMaterial, Option<&'a TextureUse>), GltfError> {
        let (root, mut material) = (&self.document.root, ModelMaterial::default());
        let Some(index) = index else { return Ok((material, None)) };
        let own = item(&root.materials, "material", index)?;
        let pbr = own.extensions.glossy.as_ref().unwrap_or(&own.pbr_metallic_roughness);
        material.name = short_name(&own.name);
        material.colour = pbr.base_color_factor.map_or(material.colour, to_srgb);
        // A factor that only scales a texture which is not kept would be wrong on its own.
        if pbr.metallic_roughness_texture.is_none() && own.extensions.glossy.is_none() {
            material.metallic = pbr.metallic_factor.unwrap_or(1.0).clamp(0.0, 1.0);
            material.roughness = pbr.roughness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
        }
        if own.emissive_texture.is_none() {
            let [r, g, b] = own.emissive_factor;
            let [r, g, b, _] = to_srgb([r, g, b, 1.0]);
            material.emissive = [r, g, b];
        }
        material.alpha = match own.alpha_mode.as_str() {
            "MASK" => Alpha::Cutout((own.alpha_cutoff.unwrap_or(0.5) * 255.0).ceil() as u8),
            "BLEND" => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        // Glass that bends light can only be drawn as a tint.
        let Transmission { transmission_factor: clear, transmission_texture } = &own.extensions.transmission;
        if *clear > 0.0 && transmission_texture.is_none() && material.alpha == Alpha::Opaque {
            (material.alpha, material.colour[3]) =
                (Alpha::Blend, (255.0 * (1.0 - CLEAREST * clear.min(1.0))) as u8);
        }
        (material.double_sided, material.unlit) = (own.double_sided, own.extensions.unlit.is_some());
        if let Some(used) = &pbr.base_color_texture {
            let texture = item(&root.textures, "texture", used.index)?;
            let no_image = || invalid(format_args!("texture {}", used.index), "has no PNG or JPEG image");
            material.texture = Some(self.image(texture.source.ok_or_else(no_image)?)?);
            let default = Sampler::default();
            let sampler =
                texture.sampler.map_or(Ok(&default), |index| item(&root.samplers, "sampler", index))?;
            material.smooth = sampler.mag_filter != Some(NEAREST);
            material.wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
                Some(CLAMP_TO_EDGE) => Wrap::Clamp,
                Some(MIRRORED_REPEAT) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        Ok((material, pbr.base_color_texture.as_ref()))
    }

    fn image(&mut self, index: usize) -> Result<Texture, GltfError> {
        if let Some(texture) = self.textures.get(&index) {
            return Ok(texture.clone());
        }
        let (image, place) = (item(&self.document.root.images, "image", index)?, format!("image {index}"));
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => self.document.fetch(&place, uri)?,
            (None, Some(view)) => self.document.view(view)?.0,
            (None, None) => return Err(invalid(place, "has no data")),
        };
        let texture = self
            .images
            .decode(&bytes)
            .map_err(|error| invalid(place, format_args!("cannot be used: {error}")))?;
        // Counting the bytes too keeps many entries for one large file from taking long.
        self.pixels += texture.pixels().len().max(bytes.len() / 4);
        if self.pixels > 2 * MAX_PIXELS as usize {
            return Err(GltfError::TooLarge { what: "pixels in its images", limit: 2 * MAX_PIXELS as usize });
        }
        self.textures.insert(index, texture.clone());
        Ok(texture)
    }
}
