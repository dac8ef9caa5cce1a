//! PNG heightmaps, encoded here.
#![cfg(feature = "heightmap")]

use png::{BitDepth, ColorType};
use tilecraft::{ChunkSize, Terrain};
use tilecraft_formats::heightmap::{self, Encoding, HeightmapError};
use tilecraft_formats::{ImportError, ImportOptions, import};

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
    let mut options = ImportOptions::default();
    (options.heightmap.encoding, options.heightmap.vertical_scale) = (encoding, Some(scale));
    match import(bytes, &options, |_, _| {}) {
        Ok(imported) => {
            let cells = || imported.fragment.cells.iter().map(|(pos, _)| pos);
            Ok([0, 1].map(|x| cells().filter(|pos| pos.x == x).map(|pos| pos.y).max()))
        }
        Err(ImportError::Heightmap(error)) => Err(error),
        Err(other) => panic!("{other}"),
    }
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

fn grey(width: u32, height: u32, level: impl Fn(u32, u32) -> u8) -> Vec<u8> {
    let (data, mut bytes): (Vec<_>, _) =
        ((0..width * height).map(|i| level(i % width, i / width)).collect(), Vec::new());
    png::Encoder::new(&mut bytes, width, height).write_header().unwrap().write_image_data(&data).unwrap();
    bytes
}

#[test]
fn bands_join_into_the_ground_that_the_whole_makes() {
    let level = |x: u32, z: u32| (4 + x * x / 3 + z * z / 4 + (x + z) % 3) as u8;
    let tops = |x, z| Some(i32::from(level(x, z)) / 2);
    let (low, high) = (tops(0, 0).unwrap(), tops(11, 20).unwrap());
    let whole = Terrain::from_fn(12, 21, tops).into_tile([0, 0]).with_snow_line(low + (high - low) * 3 / 5);
    for size in [[4, 4, 4], [8, 16, 2], [32, 32, 32]] {
        let mut options = ImportOptions::default();
        options.chunk_size = ChunkSize::try_from(size).unwrap();
        let banded = import(&grey(12, 21, level), &options, |_, _| {}).unwrap().fragment.cells;
        let whole = whole.to_fragment(options.chunk_size, |_, _| {}).unwrap().cells;
        assert!(banded.len() == whole.len() && whole.iter().all(|(pos, tile)| banded.get(pos) == Some(tile)));
    }
}

#[test]
fn ground_too_tall_to_index_is_refused_before_it_is_built() {
    let mut options = ImportOptions::default();
    options.heightmap.vertical_scale = Some(3900.0);
    crate::assert_refused(grey(400, 400, |_, _| 255), &options, "more than 4194304 chunks");
}

#[test]
fn a_changed_image_never_panics() {
    let mut options = ImportOptions::default();
    options.chunk_size = ChunkSize::try_from([4, 4, 4]).unwrap();
    crate::assert_survives_mutation(&grey(5, 6, |x, z| (x + z) as u8), &options);
}

#[test]
fn a_palette_with_part_of_a_colour_is_refused_in_a_heightmap_and_in_a_texture() {
    for length in [4, 5, 767] {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(vec![9; length]);
        encoder.write_header().unwrap().write_image_data(&[0, 0]).unwrap();
        let cause = format!("its palette has {length} bytes");
        assert!(tops(&bytes, Encoding::Grey, 1.0).unwrap_err().to_string().contains(&cause));
        assert!(tilecraft_formats::image::decode(&bytes).unwrap_err().to_string().contains(&cause));
    }
}
