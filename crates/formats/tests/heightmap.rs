//! PNG heightmaps, encoded here.
#![cfg(feature = "heightmap")]

use png::{BitDepth, ColorType};
use tilecraft_formats::heightmap::{self, Encoding, HeightmapError};

/// An image two pixels wide and one tall.
fn png(colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(vec![90, 90, 90, 7, 7, 7]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn tops(bytes: &[u8], encoding: Encoding, scale: f64) -> Result<[Option<i32>; 2], HeightmapError> {
    let (terrain, _) = heightmap::read(bytes, encoding)?.to_terrain(Some(scale))?;
    Ok([terrain.top(0, 0), terrain.top(1, 0)])
}

#[test]
fn grey_is_read_however_it_was_stored() {
    use {BitDepth::*, ColorType::*};
    for (colour, depth, data) in [
        (Grayscale, Eight, &[7, 90][..]),
        (Grayscale, Sixteen, &[7, 7, 90, 90]),
        (Rgb, Eight, &[7, 7, 7, 90, 90, 90]),
        (Rgba, Eight, &[7, 7, 7, 255, 90, 90, 90, 128]),
        (Indexed, One, &[0b1000_0000]),
    ] {
        assert_eq!(tops(&png(colour, depth, data), Encoding::Grey, 1.0), Ok([Some(7), Some(90)]));
    }
    assert_eq!(tops(&png(GrayscaleAlpha, Eight, &[7, 0, 9, 255]), Encoding::Grey, 1.0), Ok([None, Some(9)]));
}

#[test]
fn sixteen_bits_keep_their_low_byte() {
    let bytes = png(ColorType::Grayscale, BitDepth::Sixteen, &[1, 1, 1, 200]);
    assert_eq!(heightmap::read(&bytes, Encoding::Grey).unwrap().samples(), [Some(257), Some(456)]);
    assert_eq!(tops(&bytes, Encoding::Grey, 100.0), Ok([Some(100), Some(177)]));
}

#[test]
fn packed_metres_need_their_flag() {
    let terrain_rgb = png(ColorType::Rgb, BitDepth::Eight, &[1, 134, 160, 1, 138, 136]);
    assert_eq!(tops(&terrain_rgb, Encoding::TerrainRgb, 1.0), Ok([Some(0), Some(100)]));
    assert_eq!(tops(&terrain_rgb, Encoding::Grey, 1.0), Err(HeightmapError::NotGrey(0, 0)));
    let terrarium = png(ColorType::Rgb, BitDepth::Eight, &[127, 246, 0, 129, 0, 128]);
    assert_eq!(tops(&terrarium, Encoding::Terrarium, 0.5), Ok([Some(-5), Some(128)]));
    assert_eq!(
        tops(&png(ColorType::Grayscale, BitDepth::Eight, &[1, 2]), Encoding::Terrarium, 1.0),
        Err(HeightmapError::NotRgb)
    );
}

#[test]
fn a_bad_image_or_scale_is_refused() {
    let good = png(ColorType::Grayscale, BitDepth::Eight, &[1, 2]);
    assert_eq!(tops(&good, Encoding::Grey, 1e9), Err(HeightmapError::Scale(1e9)));
    assert!(matches!(tops(&good[..45], Encoding::Grey, 1.0), Err(HeightmapError::Png(_))));

    let mut hollow = Vec::new();
    png::Encoder::new(&mut hollow, 16_000, 16_000)
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0x78, 1])
        .unwrap();
    assert_eq!(tops(&hollow, Encoding::Grey, 1.0), Err(HeightmapError::TooLarge(16_000, 16_000)));
}
