//! Heightmaps as people bring them: from paint programs, terrain generators and map servers.
#![cfg(feature = "heightmap")]

use std::collections::BTreeMap;
use std::io::Cursor;
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;
use tilecraft::World;
use tilecraft_formats::heightmap::{ByteOrder, Encoding, HeightmapOptions};
use tilecraft_formats::{ImportOptions, import, import_into_blocking};

fn grid<T>([width, height]: [u32; 2], at: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..width * height).map(|i| at(i % width, i / width)).collect()
}

fn png([width, height]: [u32; 2], colour: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn rgb(size: [u32; 2], at: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    png(size, png::ColorType::Rgb, png::BitDepth::Eight, grid(size, at).as_flattened())
}

fn sixteen(size: [u32; 2], at: impl Fn(u32, u32) -> u32) -> Vec<u8> {
    let samples = grid(size, |x, z| (at(x, z) as u16).to_be_bytes());
    png(size, png::ColorType::Grayscale, png::BitDepth::Sixteen, samples.as_flattened())
}

fn options(extension: &str, change: impl FnOnce(&mut HeightmapOptions)) -> ImportOptions {
    let mut options = ImportOptions::default();
    options.extension = Some(extension.into());
    change(&mut options.heightmap);
    options
}

type Tops = BTreeMap<[u32; 2], i32>;

/// The y of each column's top cell, and the notes. Smooth ground must end within a cell of it.
#[track_caller]
fn tops(bytes: &[u8], options: &ImportOptions) -> (Tops, String) {
    let [blocky, smooth] = [false, true].map(|smooth| {
        let mut options = options.clone();
        options.heightmap.smooth = smooth;
        let (imported, mut tops) = (import(bytes, &options, |_, _| {}).unwrap(), Tops::new());
        for (pos, _) in &imported.fragment.cells {
            let top = tops.entry([pos.x as u32, pos.z as u32]).or_insert(pos.y);
            *top = pos.y.max(*top);
        }
        (tops, imported.notes.join("\n"))
    });
    assert!(blocky.0.keys().eq(smooth.0.keys()));
    assert!(blocky.0.values().zip(smooth.0.values()).all(|(a, b)| (0..=1).contains(&(b - a))));
    blocky
}

fn expected(size: [u32; 2], top: impl Fn(u32, u32) -> Option<f64>) -> Tops {
    grid(size, |x, z| Some(([x, z], top(x, z)?.floor() as i32))).into_iter().flatten().collect()
}

#[test]
fn grey_may_be_a_little_off_and_have_a_stray_pixel_but_a_picture_is_refused() {
    let level = |x: u32, z: u32| (10 + 2 * x + z) as u8;
    let near = |x, z| match (x, z, level(x, z)) {
        (3, 4, own) => [255, own, own],
        (_, _, own) => [own, own + (x % 2) as u8, own - (z % 3) as u8],
    };
    let (found, notes) = tops(&rgb([12, 12], near), &options("png", |_| {}));
    assert_eq!(found, expected([12, 12], |x, z| Some(f64::from(level(x, z)) / 2.0)));
    assert!(notes.contains("1 pixel(s) have colour, such as 3,4"), "{notes}");
    let picture = rgb([12, 12], |x, z| if z < 9 { [level(x, z); 3] } else { [20, 90, 200] });
    crate::assert_refused(picture, &options("png", |_| {}), "pixel 0,9 is not grey");
    assert!(!tops(include_bytes!("grey.jpg"), &options("jpg", |_| {})).0.is_empty());
}

#[test]
fn sixteen_bit_metres_have_relief_and_their_voids_are_holes() {
    let metres = |x: u32, z: u32| ((x, z) != (2, 1)).then_some(201 + 20 * x + z);
    let file = sixteen([15, 3], |x, z| metres(x, z).unwrap_or(32_768));
    let (found, notes) = tops(&file, &options("png", |_| {}));
    assert_eq!(found, expected([15, 3], |x, z| Some(f64::from(metres(x, z)?) * 0.04)));
    assert!(notes.contains("taken as metres") && notes.contains("1 pixel(s)"), "{notes}");
    let given = options("png", |own| {
        (own.encoding, own.vertical_scale, own.no_data) = (Encoding::Metres, Some(0.125), Some(201.0))
    });
    assert_eq!(
        tops(&file, &given).0,
        expected([15, 3], |x, z| Some(f64::from(metres(x, z).filter(|_| x + z > 0)?) / 8.0))
    );

    // With a scale, and where they are too steep for metres, they are levels.
    let levels = options("png", |own| own.vertical_scale = Some(0.5));
    let (found, notes) = tops(&sixteen([15, 1], |x, _| 201 + 20 * x), &levels);
    assert!(found.values().all(|&y| y == 0) && notes.contains("or --encoding metres"), "{notes}");
    assert_eq!(
        tops(&sixteen([15, 1], |x, _| 514 * x), &options("png", |_| {})).0,
        expected([15, 1], |x, _| Some(x.into()))
    );
}

#[test]
fn a_narrow_band_of_levels_is_stretched_unless_it_may_be_a_tile() {
    let file = sixteen([11, 1], |x, _| 32_700 + 30 * x);
    let (found, notes) = tops(&file, &options("png", |_| {}));
    assert_eq!(found, expected([11, 1], |x, _| Some(f64::from(32_700 + 30 * x) / 257.0 * 16.0)));
    assert!(notes.contains("32 times as tall"), "{notes}");
    let cells = import(&file, &options("png", |_| {}), |_, _| {}).unwrap().fragment.cells;
    assert_eq!(cells.bounds().unwrap().min().y, 1792);
    assert_eq!(tops(&file, &options("png", |own| own.snow_line = Some(90))).0[&[0, 0]], 63);
}

#[test]
fn black_is_a_hole_in_packed_heights() {
    let file = rgb([2, 1], |x, _| [[0; 3], [1, 138, 136]][x as usize]);
    assert_eq!(
        tops(&file, &options("png", |own| own.encoding = Encoding::TerrainRgb)).0,
        [([1, 0], 4)].into()
    );
}

#[test]
fn samples_with_no_header_are_read_in_any_layout() {
    // The first bytes are those of a gzip file.
    let word = |x: u32, z: u32| (0x8B1F + 437 * x + 13 * x * z + 301 * z) as u16;
    let hills = |size| expected(size, |x, z| Some(f64::from(word(x, z)) / 257.0 / 2.0));
    let (square, wide) = ([16, 16], [32, 16]);
    let little = |size| grid(size, |x, z| word(x, z).to_le_bytes()).concat();
    let big = grid(square, |x, z| word(x, z).to_be_bytes()).concat();
    for (file, extension) in [(&little(square), "r16"), (&little(square), "RAW"), (&big, "raw")] {
        assert_eq!(tops(file, &options(extension, |_| {})).0, hills(square));
    }
    assert_ne!(tops(&big, &options("raw", |own| own.byte_order = Some(ByteOrder::Little))).0, hills(square));
    assert_eq!(tops(&little(wide), &options("raw", |own| own.width = Some(32))).0, hills(wide));
    crate::assert_refused(
        little(wide),
        &options("raw", |_| {}),
        "1024 bytes are not a square of 16-bit samples",
    );
    crate::assert_refused(little(wide), &options("r16", |own| own.width = Some(33)), "whole rows of 33");
    crate::assert_refused([0; 140_000], &options("r8", |own| own.width = Some(70_000)), "65536 a side");

    // A low tile of a generator's terrain is not metres.
    let coast = grid(square, |x, z| (700 + 38 * x as u16 + 30 * z as u16).to_le_bytes()).concat();
    assert_eq!(tops(&coast, &options("r16", |own| own.snow_line = Some(90))).0[&[15, 15]], 3);

    let level = |x: u32, z: u32| (3 * x + z) as u8;
    let slope = expected(square, |x, z| Some(f64::from(level(x, z)) / 2.0));
    assert_eq!(tops(&grid(square, level), &options("raw", |_| {})).0, slope);
    for bytes in [f32::to_le_bytes, f32::to_be_bytes] {
        let fractions = grid(square, |x, z| bytes((f32::from(level(x, z)) + 0.3) / 255.0)).concat();
        assert!(
            ["raw", "r32"].iter().all(|extension| tops(&fractions, &options(extension, |_| {})).0 == slope)
        );
    }
    let srtm = grid([2, 2], |x, z| [-40, 8, i16::MIN, 90][(x + 2 * z) as usize].to_be_bytes()).concat();
    let found = tops(&srtm, &options("hgt", |own| own.vertical_scale = Some(0.5))).0;
    assert_eq!(found, [([0, 0], -20), ([1, 0], 4), ([1, 1], 45)].into());
}

/// In strips of three rows. `pixel` is the size of one, and 1 if that is in metres or 2 for degrees.
fn geotiff<C: colortype::ColorType>(
    size: [u32; 2],
    samples: &[C::Inner],
    pixel: (f64, u16),
    texts: &[(u16, &str)],
) -> Vec<u8>
where
    [C::Inner]: tiff::encoder::TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<C>(size[0], size[1]).unwrap();
    image.rows_per_strip(3).unwrap();
    image.encoder().write_tag::<&[f64]>(Tag::ModelPixelScaleTag, &[pixel.0, pixel.0, 0.0]).unwrap();
    image.encoder().write_tag::<&[u16]>(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 1, 1024, 0, 1, pixel.1]).unwrap();
    texts.iter().for_each(|&(tag, text)| image.encoder().write_tag::<&str>(Tag::Unknown(tag), text).unwrap());
    image.write_data(samples).unwrap();
    file.into_inner()
}

#[test]
fn a_geotiff_keeps_its_proportions_and_has_holes_where_it_has_no_data() {
    let (size, plain) = ([5, 8], options("tif", |_| {}));
    let metres = |x: u32, z: u32| 101.0 + 9.0 * f64::from(x) - 30.0 * f64::from(z);
    let voids = [-1234.56, f32::NAN, f32::MIN, -9999.0];
    let floats = grid(size, |x, z| if z == 4 && x < 4 { voids[x as usize] } else { metres(x, z) as f32 });
    let file = geotiff::<colortype::Gray32Float>(size, &floats, (8.0, 1), &[(42113, "-1234.56005859375")]);
    assert_eq!(tops(&file, &plain).0, expected(size, |x, z| (z != 4 || x == 4).then(|| metres(x, z) / 8.0)));
    crate::assert_refused(&file[..file.len() / 2], &plain, "the TIFF cannot be read: it is cut short");

    let tenths = grid(size, |x, z| (metres(x, z) * 10.0) as i16);
    let scale = "<GDALMetadata><Item name=\"SCALE\" sample=\"0\" role=\"scale\">0.1</Item></GDALMetadata>";
    let file = geotiff::<colortype::GrayI16>(size, &tenths, (1.0 / 3600.0, 2), &[(42112, scale)]);
    assert_eq!(tops(&file, &plain).0, expected(size, |x, z| Some(metres(x, z) * 0.0323)));
    crate::assert_survives_mutation(&file, &options("tif", |own| own.vertical_scale = Some(1e-3)));
}

/// A big-endian TIFF of 20 by 18 pixels in tiles of 16, with two planes of which the second is alpha. Its last tile of
/// heights is not stored.
fn tiled_tiff(level: impl Fn(u32, u32) -> u8) -> Vec<u8> {
    let mut file = b"MM\0\x2A\0\0\x08\x48".to_vec();
    for tile in 0..8 {
        let (left, top) = (tile % 2 * 16, tile / 2 % 2 * 16);
        file.extend(grid([16, 16], |x, z| {
            if tile < 4 { level(left + x, top + z) } else { u8::from(left + x != 17) }
        }));
    }
    file.extend((0..8_u32).flat_map(|tile| (8 + 256 * tile).to_be_bytes()));
    file.extend((0..8).flat_map(|tile| if tile == 3 { 0_u32 } else { 256 }.to_be_bytes()));
    let tags = [
        (256, 20),
        (257, 18),
        (258, 8),
        (262, 1),
        (277, 2),
        (284, 2),
        (322, 16),
        (323, 16),
        (324, 2056),
        (325, 2088),
        (338, 2),
    ];
    file.extend([0, tags.len() as u8]);
    for (tag, value) in tags {
        let words: [u32; 3] =
            if value > 2000 { [tag << 16 | 4, 8, value] } else { [tag << 16 | 3, 1, value << 16] };
        file.extend(words.into_iter().flat_map(u32::to_be_bytes));
    }
    file.extend([0; 4]);
    file
}

#[test]
fn a_tiff_may_be_tiled_planar_and_sparse() {
    let file = tiled_tiff(|x, z| (x + 3 * z) as u8);
    let level = |x: u32, z: u32| (x != 17 && (x < 16 || z < 16)).then(|| f64::from(x + 3 * z) / 2.0);
    assert_eq!(tops(&file, &options("dat", |_| {})).0, expected([20, 18], level));
}

#[test]
fn tiles_imported_apart_make_the_same_world_as_the_whole() {
    // Gentle ground that rises into snow, and then ground that is steep enough to be bare.
    for (slope, smooth) in [(1, false), (1, true), (2, false)] {
        let sample = |x: u32, z: u32| 9252 + 514 * (slope * x + z);
        let options = options("png", |own| (own.snow_line, own.smooth) = (Some(60), smooth));
        let world = |side: u32| {
            let mut world = World::new();
            for [left, top] in grid([24 / side; 2], |x, z| [x * side, z * side]) {
                let file = Cursor::new(sixteen([side; 2], |x, z| sample(left + x, top + z)));
                import_into_blocking(
                    &mut world,
                    file,
                    [left as i32 - 7, 10, top as i32],
                    &options,
                    |_, _| {},
                )
                .unwrap();
            }
            crate::listing(&mut world)
        };
        let whole = world(24);
        let snow = Vec::from_iter(whole.iter().filter(|line| line.contains("snow")));
        let y = |line: &&String| line.split(',').nth(1).unwrap().parse::<i32>().unwrap();
        assert!((52..=66).contains(&snow.iter().map(y).min().unwrap()));
        assert!(whole == world(12));
    }
}
