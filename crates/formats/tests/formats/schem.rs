//! Sponge schematics, built here tag by tag.
#![cfg(feature = "schem")]

use crate::{assert_refused, gzip, listing, world_of};
use tilecraft::grid::Collision;
use tilecraft_formats::ImportOptions;

pub(crate) fn tag(number: u8, name: &str, value: &[u8]) -> Vec<u8> {
    [&[number], &(name.len() as u16).to_be_bytes()[..], name.as_bytes(), value].concat()
}

pub(crate) fn int(name: &str, value: i32) -> Vec<u8> {
    tag(3, name, &value.to_be_bytes())
}

fn array(name: &str, bytes: &[u8]) -> Vec<u8> {
    tag(7, name, &[&(bytes.len() as i32).to_be_bytes(), bytes].concat())
}

pub(crate) fn compound(name: &str, entries: &[Vec<u8>]) -> Vec<u8> {
    tag(10, name, &[entries.concat(), vec![0]].concat())
}

fn size(size: [u16; 3]) -> Vec<u8> {
    ["Width", "Height", "Length"]
        .into_iter()
        .zip(size)
        .flat_map(|(name, side)| tag(2, name, &side.to_be_bytes()))
        .collect()
}

fn palette(states: &[(&str, i32)]) -> Vec<u8> {
    compound("Palette", &Vec::from_iter(states.iter().map(|(state, number)| int(state, *number))))
}

pub(crate) fn version_2(sides: [u16; 3], states: &[(&str, i32)], data: &[u8]) -> Vec<u8> {
    compound("Schematic", &[int("Version", 2), size(sides), palette(states), array("BlockData", data)])
}

const STATES: [(&str, i32); 4] = [
    ("minecraft:stone", 0),
    ("minecraft:air", 1),
    ("minecraft:oak_log[axis=x]", 300),
    ("minecraft:cave_air", 2),
];
/// Two blocks each way, with x changing fastest and y slowest. 300 takes two bytes.
const DATA: [u8; 9] = [1, 0, 2, 1, 1, 1, 0xAC, 2, 1];

fn version_3() -> Vec<u8> {
    let entities = |name| tag(9, name, &[10, 0, 0, 0, 2, 0, 0]);
    let blocks = compound("Blocks", &[array("Data", &DATA), palette(&STATES), entities("BlockEntities")]);
    let biomes = compound("Biomes", &[palette(&[("minecraft:plains", 0)]), array("Data", &[0; 8])]);
    let offset = tag(11, "Offset", &[3, 1, -2, 3].map(i32::to_be_bytes).concat());
    let entries = [blocks, biomes, entities("Entities"), offset, size([2; 3]), int("Version", 3)];
    compound("", &[compound("Schematic", &entries)])
}

#[test]
fn every_version_gives_the_same_blocks_packed_or_not() {
    let version_1 = compound("Schematic", &[array("BlockData", &DATA), size([2; 3]), palette(&STATES)]);
    for file in [version_1, version_2([2; 3], &STATES, &DATA), version_3()] {
        for bytes in [gzip(&file), file] {
            let (mut world, _) = world_of(bytes, &ImportOptions::default());
            assert_eq!(listing(&mut world), ["1,0,0 minecraft:stone", "0,1,1 minecraft:oak_log[axis=x]"]);
        }
    }
}

#[test]
fn all_that_is_dropped_is_said() {
    let (_, notes) = world_of(version_3(), &ImportOptions::default());
    for words in ["2 block entities", "2 entities", "the biomes", "offset of 1,-2,3"] {
        assert!(notes.contains(words), "{notes}");
    }
    assert_eq!(world_of(version_2([2; 3], &STATES, &DATA), &ImportOptions::default()).1, "");
}

#[test]
fn a_size_past_the_sign_bit_is_unsigned() {
    let (mut world, _) = world_of(
        version_2([40_000, 1, 1], &STATES, &[vec![1; 39_999], vec![0]].concat()),
        &ImportOptions::default(),
    );
    assert_eq!(listing(&mut world), ["39999,0,0 minecraft:stone"]);
}

#[test]
fn blocks_look_like_their_material_and_strange_names_stay_text() {
    let names =
        ["minecraft:red_wool", "minecraft:birch_leaves", "minecraft:water[level=0]", "mod:\u{1b}[2J\n../x"];
    let states: Vec<_> = names.into_iter().zip(0..).collect();
    let (world, notes) = world_of(version_2([4, 1, 1], &states, &[0, 1, 2, 3]), &ImportOptions::default());
    let cube = |name| *world.kinds()[world.tile(name).unwrap().kind()].cube().unwrap();
    let [red, green, blue] =
        [0, 1, 2].map(|i| world.kinds().material(cube(names[i]).materials[0]).unwrap().colour);
    assert!(red[0] > 2 * red[1] && green[1] > green[0] && blue[2] > blue[1] && blue[3] < 255);
    let collision = |name| world.kinds()[world.tile(name).unwrap().kind()].collision;
    assert_eq!([names[0], names[2]].map(collision), [Collision::Box, Collision::None]);
    assert!(world.tile(r"mod:\u{1b}[2J\n../x").is_ok());
    assert_eq!(notes, r"1 block(s) that are not known, such as `mod:\u{1b}[2J\n../x`, have stand-in colours");
}

#[test]
fn a_bad_schematic_is_refused_with_its_cause() {
    let with = |entry: Vec<u8>| compound("Schematic", &[entry]);
    let nested = [tag(9, "a", &[]), [9, 0, 0, 0, 1].repeat(100_000)].concat();
    for (file, words) in [
        (compound("Schematic", &[size([1; 3]), array("Blocks", &[1])]), "legacy MCEdit .schematic"),
        (b"just some text".to_vec(), "some other gzipped file"),
        (with(int("Version", 2)), "no `Width`"),
        (compound("Schematic", &[int("Version", 4), size([1; 3])]), "version 4"),
        (version_2([1; 3], &STATES, &[7]), "block 0,0,0 is number 7, which the palette lacks"),
        (version_2([1; 3], &[], &[7]), "no palette"),
        (version_2([2, 1, 1], &STATES, &[0xAC, 2]), "fewer blocks"),
        (version_2([1; 3], &STATES, &[0, 0]), "more blocks"),
        (version_2([1; 3], &STATES, &[0xFF; 5]), "more than 32 bits"),
        (version_2([1; 3], &[("a", 0), ("b", 0)], &[0]), "`b` and `a` are both number 0"),
        (version_2([1000; 3], &STATES, &[0]), "1 bytes of block data do not fit"),
        (version_2([u16::MAX; 3], &STATES, &[0]), "more than 1073741824 blocks"),
        (with(tag(7, "Junk", &i32::MAX.to_be_bytes())), "unpacks to more than the limit"),
        (with(tag(9, "Entities", &[10, 0x7F, 0xFF, 0xFF, 0xFF])), "unpacks to more than the limit"),
        (with(tag(7, "BlockData", &i32::MAX.to_be_bytes())), "cut short"),
        (with(tag(7, "BlockData", &[0xFF; 4])), "negative"),
        (with(nested), "nested more than 512 deep"),
    ] {
        assert_refused(gzip(&file), &ImportOptions::default(), words);
    }
}

#[test]
fn a_cut_file_is_refused_and_a_changed_one_never_panics() {
    let (whole, options) = (gzip(&version_3()), ImportOptions::default());
    assert!(
        (0..whole.len())
            .all(|length| tilecraft_formats::import(&whole[..length], &options, |_, _| {}).is_err())
    );
    crate::assert_survives_mutation(&version_3(), &options);
}
