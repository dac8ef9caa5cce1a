//! Tilesets' images. One that cannot be had is never an error.

use super::data::decode_base64;
use super::element::Element;
use super::files::{Files, resolve};
use crate::image::{self, ImageError, MAX_PIXELS};
use std::collections::HashMap;
use tilecraft::grid::Texture;

/// Where a tile lies in its image, in pixels.
#[derive(Clone, Copy)]
pub(super) enum Region {
    /// By default the whole image.
    Part { corner: [u32; 2], size: [Option<u32>; 2] },
    /// Tiles are numbered along the rows. `width` and `columns` are what the tileset says of the image.
    Sheet { id: u32, size: [u32; 2], margin: u32, spacing: u32, width: Option<u32>, columns: Option<u32> },
}

impl Region {
    /// Whether it is part of a sheet whose size is no longer what its `<image>` says.
    pub(super) fn is_outdated(self, image: &Element, sheet: &Texture) -> bool {
        let differs =
            |side, now| image.whole::<u32>(side).ok().flatten().is_some_and(|then| then != 0 && then != now);
        matches!(self, Self::Sheet { .. })
            && (differs("width", sheet.width()) || differs("height", sheet.height()))
    }

    /// `None` if it does not lie within the image.
    pub(super) fn cut(self, image: &Texture) -> Option<Texture> {
        match self {
            Self::Part { corner, size: [width, height] } => {
                image.crop(corner, [width.unwrap_or(image.width()), height.unwrap_or(image.height())])
            }
            Self::Sheet { id, size, margin, spacing, width, columns } => {
                let [across, down] = [size[0].checked_add(spacing)?, size[1].checked_add(spacing)?];
                // The map's numbers are those of the sheet as it was when the tileset was saved.
                let fitting = width.unwrap_or(image.width()).checked_sub(margin)?.checked_add(spacing)?;
                let columns =
                    columns.filter(|_| width != Some(image.width())).or(fitting.checked_div(across))?;
                let start = |index: u32, step: u32| index.checked_mul(step)?.checked_add(margin);
                image.crop([start(id.checked_rem(columns)?, across)?, start(id / columns, down)?], size)
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Images {
    decoded: HashMap<String, Option<Texture>>,
    /// Of all so far, which together may have as many as one image.
    pixels: u64,
}

impl Images {
    /// The picture of an `<image>` in the file at `from`.
    pub(super) fn load(&mut self, image: &Element, from: &str, files: &mut Files<'_>) -> Option<Texture> {
        let embedded = image.child("data").filter(|_| image.get("source").is_none());
        let path = match embedded {
            Some(data) => format!("{from} at line {}, {} bytes", data.line, data.text.len()),
            None => resolve(from, image.get("source")?),
        };
        if let Some(known) = self.decoded.get(&path) {
            return known.clone();
        }
        let bytes = match embedded {
            Some(data) => Some(decode_base64(&data.text)),
            None => files.read(&path, "image").map(Ok),
        };
        let texture = bytes.and_then(|bytes| {
            bytes
                .and_then(|bytes| self.decode(&bytes))
                .map_or_else(|why| files.miss(&path, "image", why), Some)
        });
        self.decoded.insert(path, texture.clone());
        texture
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<Texture, String> {
        let too_many = || format!("the map's images have more than {MAX_PIXELS} pixels");
        if self.pixels >= MAX_PIXELS {
            return Err(too_many());
        }
        let decoded = image::decode(bytes);
        self.pixels += match &decoded {
            Ok(texture) => texture.pixels().len() as u64,
            // It may have been large, and there may be many.
            Err(ImageError::Damaged(_)) => MAX_PIXELS / 64,
            Err(_) => 0,
        };
        let texture = decoded.map_err(|error| error.to_string())?;
        if self.pixels > MAX_PIXELS {
            return Err(too_many());
        }
        Ok(texture)
    }
}

/// With holes where it has the colour that its `<image>` says is transparent.
pub(super) fn keyed(picture: Texture, image: &Element) -> Texture {
    let clear =
        image.get("trans").and_then(|text| u32::from_str_radix(text.trim_start_matches('#'), 16).ok());
    let Some(clear) = clear.map(|colour| colour & 0xFF_FFFF) else { return picture };
    let key = |&pixel: &[u8; 4]| if u32::from_be_bytes(pixel) >> 8 == clear { [0; 4] } else { pixel };
    Texture::new(picture.width(), picture.height(), picture.pixels().iter().map(key).collect())
        .unwrap_or(picture)
}
