//! Litematica's files, built here tag by tag.
#![cfg(feature = "schem")]

use crate::schem::{compound, int, tag};
use crate::{assert_refused, gzip, listing, world_of};
use tilecraft_formats::ImportOptions;

fn text(name: &str, value: &str) -> Vec<u8> {
    tag(8, name, &[&(value.len() as u16).to_be_bytes(), value.as_bytes()].concat())
}

fn triple(name: &str, [x, y, z]: [i32; 3]) -> Vec<u8> {
    compound(name, &[int("z", z), int("x", x), int("y", y)])
}

/// Each state is a block and then its properties, with spaces between them.
fn palette(states: &[&str]) -> Vec<u8> {
    let entry = |state: &&str| {
        let mut words = state.split(' ');
        let name = text("Name", words.next().unwrap());
        let properties = words.map(|pair| pair.split_once('=').unwrap()).map(|(key, value)| text(key, value));
        [compound("Properties", &Vec::from_iter(properties)), name, vec![0]].concat()
    };
    let head = [&[10][..], &(states.len() as i32).to_be_bytes()].concat();
    tag(9, "BlockStatePalette", &Vec::from_iter(head.into_iter().chain(states.iter().flat_map(entry))))
}

fn packed(width: usize, numbers: &[usize]) -> Vec<u8> {
    let mut longs = vec![0u64; (numbers.len() * width).div_ceil(64)];
    for bit in 0..numbers.len() * width {
        longs[bit / 64] |= ((numbers[bit / width] >> (bit % width)) as u64 & 1) << (bit % 64);
    }
    let bytes = (longs.len() as i32)
        .to_be_bytes()
        .into_iter()
        .chain(longs.iter().flat_map(|long| long.to_be_bytes()));
    tag(12, "BlockStates", &Vec::from_iter(bytes))
}

fn region(position: [i32; 3], size: [i32; 3], states: &[&str], data: Vec<u8>) -> Vec<u8> {
    compound("Main", &[data, palette(states), triple("Position", position), triple("Size", size)])
}

fn file(regions: &[Vec<u8>]) -> Vec<u8> {
    compound(
        "",
        &[int("Version", 7), compound("Regions", regions), compound("Metadata", &[text("Name", "x")])],
    )
}

const STATES: [&str; 3] =
    ["minecraft:air", "minecraft:stone", "minecraft:oak_slab waterlogged=false type=top"];

fn two_regions() -> Vec<u8> {
    file(&[
        region([0, 0, 0], [2, 1, 1], &STATES, packed(2, &[1, 2])),
        region([0, 0, 0], [-2, -1, -2], &STATES[..2], packed(2, &[1, 0, 0, 0])),
        region([9, 9, 9], [0, 4, 4], &[], Vec::new()),
    ])
}

#[test]
fn a_negative_size_reaches_back_and_one_regions_air_spares_anothers_blocks() {
    for (bytes, carve) in [(two_regions(), false), (gzip(&two_regions()), true)] {
        let mut options = ImportOptions::default();
        options.carve = carve;
        let (mut world, notes) = world_of(bytes, &options);
        assert_eq!(
            listing(&mut world),
            [
                "0,0,0 minecraft:stone",
                "1,0,1 minecraft:stone",
                "2,0,1 minecraft:oak_slab[type=top,waterlogged=false]"
            ]
        );
        assert_eq!(notes, "the schematic's offset of -1,0,-1 is not applied");
    }
}

#[test]
fn numbers_of_any_width_run_on_from_one_long_into_the_next() {
    for (count, width) in [(1, 2), (4, 2), (5, 3), (32, 5), (33, 6), (300, 9)] {
        let names = Vec::from_iter((0..count).map(|number| format!("mod:block{number}")));
        let numbers = Vec::from_iter((0..60).map(|place| place * 37 % count));
        let states = Vec::from_iter(names.iter().map(String::as_str));
        let bytes = file(&[region([0; 3], [5, 3, 4], &states, packed(width, &numbers))]);
        let mut found = listing(&mut world_of(bytes, &ImportOptions::default()).0);
        let cell = |place: usize| {
            format!("{},{},{} {}", place % 5, place / 20, place / 5 % 4, names[numbers[place]])
        };
        found.sort();
        let mut expected = Vec::from_iter((0..60).map(cell));
        expected.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_region_and_cause() {
    let one = |position, size, number| region(position, size, &STATES, packed(2, &[number]));
    for (regions, words) in [
        (vec![one([0; 3], [1; 3], 3)], "block 0,0,0 is number 3, which the palette lacks"),
        (
            vec![one([0; 3], [33, 1, 1], 0)],
            "in the region `Main`, 8 bytes of block data do not fit a size of 33x1x1",
        ),
        (vec![one([0; 3], [i32::MIN; 3], 0)], "more than 1073741824 blocks"),
        (vec![one([i32::MAX; 3], [2, 1, 1], 0)], "beyond the largest coordinate"),
        (vec![one([i32::MAX; 3], [1; 3], 0), one([-9; 3], [1; 3], 0)], "further apart"),
        (vec![region([0; 3], [1; 3], &STATES, Vec::new())], "no `BlockStates`"),
        (vec![region([0; 3], [1; 3], &[""], packed(2, &[0]))], "not from 1 to 512 bytes"),
        (vec![compound("a", &[compound("Size", &[int("x", 1)])])], "`Size` lacks one of"),
        (vec![compound("a", &[tag(12, "BlockStates", &i32::MAX.to_be_bytes())])], "block data for more than"),
        (vec![compound("a", &[tag(9, "BlockStatePalette", &[10, 0x7F, 0, 0, 0])])], "131072 entries"),
    ] {
        assert_refused(gzip(&file(&regions)), &ImportOptions::default(), words);
    }
}

#[test]
fn a_cut_file_is_refused_and_a_changed_one_never_panics() {
    let (whole, options) = (gzip(&two_regions()), ImportOptions::default());
    assert!(
        (0..whole.len())
            .all(|length| tilecraft_formats::import(&whole[..length], &options, |_, _| {}).is_err())
    );
    crate::assert_survives_mutation(&two_regions(), &options);
}
