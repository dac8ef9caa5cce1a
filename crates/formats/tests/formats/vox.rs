//! MagicaVoxel scenes, built here section by section.
#![cfg(feature = "vox")]

use tilecraft::ChunkSize;
use tilecraft_formats::vox::{self, Scene};
use tilecraft_formats::{ImportError, ImportOptions};

fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn section(name: &str, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [name.as_bytes(), &ints(&[content.len() as i32, 0]), &content].concat()
}

fn dictionary(pairs: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| [ints(&[text.len() as i32]), text.into()].concat();
    [ints(&[pairs.len() as i32])]
        .into_iter()
        .chain(pairs.iter().flat_map(|(key, value)| [text(key), text(value)]))
        .flatten()
        .collect()
}

fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    [
        section("SIZE", &[&ints(&size)]),
        section("XYZI", &[&ints(&[voxels.len() as i32]), voxels.as_flattened()]),
    ]
    .concat()
}

fn transform(
    id: i32,
    child: i32,
    layer: i32,
    attributes: &[(&str, &str)],
    frame: &[(&str, &str)],
) -> Vec<u8> {
    section(
        "nTRN",
        &[&ints(&[id]), &dictionary(attributes), &ints(&[child, -1, layer, 1]), &dictionary(frame)],
    )
}

fn group(id: i32, children: &[i32]) -> Vec<u8> {
    section("nGRP", &[&ints(&[id, 0, children.len() as i32]), &ints(children)])
}

fn shape(id: i32, model: i32) -> Vec<u8> {
    section("nSHP", &[&ints(&[id, 0, 1, model, 0])])
}

fn file(version: i32, sections: &[Vec<u8>]) -> Vec<u8> {
    let children = sections.concat();
    [b"VOX ".as_slice(), &ints(&[version]), b"MAIN", &ints(&[0, children.len() as i32]), &children].concat()
}

fn read(bytes: &[u8]) -> Result<Scene, ImportError> {
    vox::read(bytes, ChunkSize::DEFAULT, |_, _| {})
}

/// Each cell and its colour index, by colour.
fn cells(version: i32, sections: &[Vec<u8>]) -> Vec<(u8, [i32; 3])> {
    let mut cells: Vec<_> = read(&file(version, sections))
        .unwrap()
        .cells
        .iter()
        .map(|(pos, &colour)| (colour, pos.to_array()))
        .collect();
    cells.sort_unstable();
    cells
}

fn dot(colour: u8) -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, colour]])
}

#[test]
fn z_up_becomes_y_up_without_mirroring() {
    let axes = model([2; 3], &[[1, 1, 1, 1], [0, 1, 1, 2], [1, 0, 1, 3], [1, 1, 0, 4]]);
    assert_eq!(cells(150, &[axes]), [(1, [0, 0, -1]), (2, [-1, 0, -1]), (3, [0, 0, 0]), (4, [0, -1, -1])]);
}

#[test]
fn a_mirror_turns_the_centre_of_a_voxel_and_transforms_nest() {
    let bar = model([3, 1, 1], &[[0, 0, 0, 1], [2, 0, 0, 2]]);
    let mirrored = transform(0, 1, -1, &[], &[("_r", "20"), ("_t", "10 0 0")]);
    let inner = transform(1, 2, -1, &[], &[("_t", "100 0 5")]);
    assert_eq!(cells(150, &[bar, shape(2, 0), inner, mirrored]), [(1, [-90, 5, -1]), (2, [-92, 5, -1])]);
}

#[test]
fn hiding_is_inherited_and_overlaps_go_by_version() {
    let scene = |hidden: &str, layer| {
        let nodes = [
            group(0, &[1, 2]),
            transform(1, 3, layer, &[("_hidden", hidden)], &[]),
            transform(2, 4, -1, &[], &[]),
        ];
        let hidden_layer = section("LAYR", &[&ints(&[7]), &dictionary(&[("_hidden", "1")]), &ints(&[-1])]);
        [dot(1), dot(2), nodes.concat(), shape(3, 0), shape(4, 1), hidden_layer]
    };
    let colour = |version, hidden, layer| cells(version, &scene(hidden, layer))[0].0;
    assert_eq!(
        [colour(150, "0", 0), colour(200, "0", 0), colour(200, "1", 0), colour(200, "0", 7)],
        [2, 1, 2, 2]
    );
}

#[test]
fn the_palette_is_off_by_one_and_has_a_default() {
    let default = read(&file(150, &[dot(1)])).unwrap().palette;
    assert_eq!(
        [1, 2, 215, 216, 255].map(|i| default[i]),
        [[255; 4], [255, 255, 204, 255], [0, 0, 51, 255], [238, 0, 0, 255], [17, 17, 17, 255]]
    );
    let colours: Vec<u8> = (0..=255).flat_map(|i| [i, 0, 0, 255]).collect();
    let (mut world, _) =
        crate::world_of(file(150, &[dot(17), section("RGBA", &[&colours])]), &ImportOptions::default());
    assert_eq!(crate::listing(&mut world), ["0,0,-1 rgb.100000"]);
}

#[test]
fn a_bad_scene_is_refused_with_its_place() {
    let doubling: Vec<_> = (0..60).map(|id| group(id, &[id + 1, id + 1])).chain([group(60, &[])]).collect();
    let deep: Vec<_> = (0..9999).map(|id| group(id, &[id + 1])).collect();
    for (sections, words) in [
        (vec![group(0, &[1]), group(1, &[0])], "scene node 0: it contains itself"),
        (vec![group(0, &[5])], "scene node 5: the file has no such node"),
        (vec![shape(0, 3)], "it shows model 3"),
        (vec![transform(0, 1, 0, &[], &[("_r", "0")])], "section `nTRN` at byte 20: `_r` is 0"),
        (
            vec![dot(1), transform(0, 1, 0, &[], &[("_t", "2147483647 0 0")]), shape(1, 0)],
            "beyond the largest coordinate",
        ),
        (
            vec![section("SIZE", &[&ints(&[1; 3])]), section("XYZI", &[&ints(&[i32::MAX])])],
            "section `XYZI` at byte 44: cut short",
        ),
        (vec![section("TDCZ", &[])], "Teardown"),
        (doubling, "more than 1000000 nodes"),
        (deep, "256 nodes deep"),
    ] {
        let error = read(&file(150, &sections)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_cut_file_is_refused_and_a_changed_one_never_panics() {
    let whole = file(
        200,
        &[dot(1), transform(0, 1, 0, &[], &[("_r", "17"), ("_t", "1 2 3")]), group(1, &[2]), shape(2, 0)],
    );
    // Cut after its model, it is like a whole file with a wrong header.
    let readable = (0..whole.len()).filter_map(|length| Some((length, read(&whole[..length]).ok()?.notes)));
    assert!(matches!(&Vec::from_iter(readable)[..], [(64, notes)] if notes[0].contains("cut short")));
    for (at, byte) in (0..whole.len()).flat_map(|at| [0, 0x7F, 0x80, 0xFF].map(|byte| (at, byte))) {
        let mut changed = whole.clone();
        changed[at] = byte;
        assert!(read(&changed).map_or(0, |scene| scene.cells.len()) <= 1);
    }
}

/// A chain of groups that shows the node after it 2^`levels` times, each `step` further along x.
fn repeats(levels: i32, step: i32) -> Vec<Vec<u8>> {
    let level = |i: i32| {
        let shift = format!("{} 0 0", step << i);
        [group(2 * i, &[2 * i + 1, 2 * i + 2]), transform(2 * i + 1, 2 * i + 2, -1, &[], &[("_t", &shift)])]
    };
    (0..levels).flat_map(level).chain([shape(2 * levels, 0)]).collect()
}

#[test]
fn a_small_file_cannot_ask_for_endless_work_or_memory() {
    let corners: Vec<_> =
        (0..512).map(|i: i32| [i % 8 * 32, i / 8 % 8 * 32, i / 64 * 32, 1].map(|v| v as u8)).collect();
    let scattered = [repeats(14, 256), vec![model([256; 3], &corners)]].concat();
    crate::assert_refused(file(150, &scattered), &ImportOptions::default(), "more than 4194304 chunks");
    let piled = [repeats(16, 0), vec![model([1; 3], &[[0, 0, 0, 1]; 5000])]].concat();
    crate::assert_refused(file(150, &piled), &ImportOptions::default(), "repeats its models");
    let wide = section("nGRP", &[&vec![0; 9 << 20]]);
    crate::assert_refused(file(150, &[wide]), &ImportOptions::default(), "a section may have 8 MiB");
}

#[test]
fn models_that_overlap_across_blocks_are_counted_once() {
    let bar: Vec<_> = (0..200).map(|x| [x, 0, 0, 1]).collect();
    let bytes = file(150, &[repeats(2, 100), vec![model([200, 1, 1], &bar)]].concat());
    let (mut world, file) = (tilecraft::World::new(), std::io::Cursor::new(bytes));
    let report = tilecraft_formats::import_into_blocking(
        &mut world,
        file,
        [0; 3],
        &ImportOptions::default(),
        |_, _| {},
    );
    assert_eq!(report.unwrap().cells, 500);
    assert!(crate::tiles(&mut world).iter().map(|tile| tile.0).eq((-100..400).map(|x| [x, 0, -1])));
}

#[test]
fn materials_and_names_are_reported_as_lost() {
    let material = |id, own| section("MATL", &[&ints(&[id]), &dictionary(&[("_type", own)])]);
    let named = transform(0, 1, -1, &[("_name", "tower")], &[]);
    let bytes = file(200, &[dot(1), named, shape(1, 0), material(1, "_emit"), material(2, "_metal")]);
    let (_, notes) = crate::world_of(&bytes, &ImportOptions::default());
    assert!(
        notes.contains("1 colour(s) lost their material") && notes.contains("1 object name(s)"),
        "{notes}"
    );
    crate::assert_survives_mutation(&bytes, &ImportOptions::default());
}

#[test]
fn wrong_lengths_and_short_palettes_are_read_as_other_readers_do() {
    let palette = section("RGBA", &[&[1, 2, 3, 255]]);
    let whole = file(150, &[model([2, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2], [1, 1, 0, 0]]), palette]);
    let with = |at: usize, value: i32| [&whole[..at], &ints(&[value]), &whole[at + 4..]].concat();
    // MAIN's two lengths, then those of SIZE and of XYZI.
    let mut files = Vec::from(
        [(16, 0), (16, 0x7F_FFFF), (16, -1), (16, 30), (12, 68), (24, 0), (28, 9)]
            .map(|(at, to)| with(at, to)),
    );
    files.extend([
        with(48, 12),
        with(48, 400),
        with(52, 16),
        [&whole[..], b"made by hand, with love"].concat(),
    ]);
    for (number, bytes) in files.iter().enumerate() {
        let mut world = crate::world_of(bytes, &ImportOptions::default()).0;
        assert_eq!(crate::listing(&mut world), ["-1,0,-1 rgb.010203", "0,0,-1 rgb.ffffcc"], "{number}");
    }
    let loose = transform(0, 1, -1, &[("_hidden", "false")], &[("_t", "1.0 0 0\0")]);
    assert_eq!(cells(150, &[dot(1), loose, shape(1, 0)]), [(1, [1, 0, -1])]);
}

#[test]
fn glass_is_a_kind_of_its_own_that_survives_an_export() {
    let material = |id, settings: &[_]| section("MATL", &[&ints(&[id]), &dictionary(settings)]);
    let sections = [
        model([1, 1, 5], &[0, 1, 2, 3, 4].map(|z| [0, 0, z, z + 1])),
        section("RGBA", &[&[9, 8, 7, 255].repeat(256)]),
        material(1, &[("_type", "_diffuse"), ("_trans", "0.5")]),
        material(2, &[("_type", "_glass"), ("_trans", "0.8"), ("_weight", "1")]),
        material(3, &[("_type", "_glass"), ("_weight", "1")]),
        material(4, &[("_type", "_blend"), ("_alpha", "0.2")]),
        section("MATT", &[&ints(&[5, 2]), &0.6_f32.to_le_bytes(), &ints(&[0])]),
    ];
    let mut world = crate::world_of(file(150, &sections), &ImportOptions::default()).0;
    let listing = crate::listing(&mut world);
    let kinds = ["rgb.090807", "rgba.09080733", "rgba.0908071a", "rgba.090807cc", "rgba.09080766"];
    assert!(listing.iter().map(|line| line.split_once(' ').unwrap().1).eq(kinds), "{listing:?}");
    assert_eq!(world.colour(world.tile(kinds[1]).unwrap()), [9, 8, 7, 0x33]);
    let mut again = Vec::new();
    vox::write_blocking(&mut world, tilecraft::CellBox::EVERYWHERE, &mut again, |_, _| {}).unwrap();
    assert_eq!(crate::listing(&mut crate::world_of(again, &ImportOptions::default()).0), listing);
}
