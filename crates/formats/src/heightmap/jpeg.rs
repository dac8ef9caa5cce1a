//! The pixels of a JPEG.

use super::HeightmapError;
use super::rows::{Decoder, Header, Opened};
use crate::import::Input;
use std::io::Read;
use tilecraft::grid::Texture;

/// No JPEG within the limits of a texture is longer.
const MAX_BYTES: u64 = 256 << 20;

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"\xFF\xD8\xFF")
}

pub(super) fn open(input: &mut dyn Input) -> Result<Opened<'_>, HeightmapError> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES).read_to_end(&mut bytes).map_err(HeightmapError::unreadable("JPEG"))?;
    let image = crate::image::decode(&bytes).map_err(HeightmapError::unreadable("JPEG"))?;
    Ok((Header { size: [image.width(), image.height()], channels: 4, ..Header::default() }, Box::new(image)))
}

impl Decoder for Texture {
    fn row(&mut self, row: u32, channels: &mut Vec<f64>) -> Result<(), HeightmapError> {
        let width = self.width() as usize;
        channels.extend(
            self.pixels()[row as usize * width..][..width].as_flattened().iter().copied().map(f64::from),
        );
        Ok(())
    }
}
