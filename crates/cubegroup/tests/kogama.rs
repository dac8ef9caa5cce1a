//! The three KoGaMa formats, against bytes spelt out from their layout.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::io::{self, Read};
use tilecraft_cubegroup::kogama::*;
use tilecraft_grid::{CellPos, Corners, Face, Map, MaterialId};

const FORMATS: [&dyn Serializer; 3] = [&Official, &Ktm, &KsCubes];

fn bytes(hex: &str) -> Vec<u8> {
    let digits = hex.replace(' ', "");
    (0..digits.len()).step_by(2).map(|i| u8::from_str_radix(&digits[i..i + 2], 16).unwrap()).collect()
}

fn written(format: &dyn Serializer, model: &Model) -> Vec<u8> {
    let mut out = Vec::new();
    format.write(model, &mut out).unwrap();
    out
}

fn read(hex: &str) -> Loaded {
    Official.read(&mut &bytes(hex)[..]).unwrap()
}

#[track_caller]
fn check_error(format: &dyn Serializer, hex: &str, message: &str) {
    assert_eq!(format.read(&mut &bytes(hex)[..]).unwrap_err().to_string(), message);
}

fn along_x(cubes: &[(i32, Cube)]) -> Model {
    Model::from_cubes(cubes.iter().map(|(x, cube)| (CellPos::new(*x, -2, 3), *cube)))
}

fn random_cubes(seed: u64) -> Vec<(CellPos, Cube)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: u32| (rng.next_u32() % bound) as u8;
    let cubes = (0..300).map(|_| {
        let materials = if below(4) == 0 { [(); 6].map(|()| below(256)) } else { [below(2); 6] };
        let corners = if below(4) == 0 { [(); 8].map(|()| below(125)) } else { Cube::PLAIN_CORNERS };
        ([40, 3, 3].map(|span| i32::from(below(span)) - 1).into(), Cube::new(materials, corners).unwrap())
    });
    cubes.collect()
}

#[test]
fn both_short_forms_are_used_where_they_apply() {
    let (shape, paint) = ([1, 2, 3, 4, 5, 6, 7, 8], [9, 8, 7, 6, 5, 4]);
    let cubes = [(paint, shape), ([0; 6], shape), (paint, Cube::PLAIN_CORNERS)]
        .map(|(m, c)| Cube::new(m, c).unwrap());
    let model =
        along_x(&[(4, cubes[2]), (3, cubes[1]), (2, cubes[0]), (0, Cube::plain(7)), (-1, Cube::plain(7))]);
    let expected = "00000004  ffff fffe 0003 0b 07  0002 fffe 0003 04 0102030405060708 090807060504 \
                    0003 fffe 0003 06 0102030405060708 00  0004 fffe 0003 05 090807060504";
    assert_eq!(written(&Official, &model), bytes(expected));
    assert_eq!(read(expected).model, model);
    assert_eq!(written(&Official, &along_x(&[])), [0; 4]);
}

#[test]
fn the_modders_formats_have_a_record_for_each_cube() {
    let model = along_x(&[(1, Cube::plain(7))]).with_scale(0.5);
    let cube = "070707070707 14787c1804686400";
    assert_eq!(written(&Ktm, &model), bytes(&format!("07 4b544d4f44454c 0000003f 0100 feff 0300 {cube}")));
    assert_eq!(
        written(&KsCubes, &model),
        bytes(&format!("4b534342 01 01000000 01000000 feffffff 03000000 {cube}"))
    );
    assert_eq!(Ktm.read(&mut &written(&Ktm, &model)[..]).unwrap().model, model);
}

#[test]
fn unsorted_unjoined_and_spelt_out_rows_write_back_to_their_own_bytes() {
    let file = "00000003  0001 0000 0000 07 05  0000 0000 0000 04 14787c1804686400 050505050505  0002 0000 0000 07 05";
    let Loaded { model, warnings, .. } = read(file);
    assert_eq!((written(&Official, &model), warnings), (bytes(file), vec![]));
    assert_eq!(written(&Official, &model.regrouped()), bytes("00000001 0000 0000 0000 0f 05"));
}

#[test]
fn a_run_of_zero_is_one_cube_and_is_never_written() {
    assert_eq!(
        written(&Official, &read("00000001 0000 0000 0000 03 05").model),
        bytes("00000001 0000 0000 0000 07 05")
    );
}

#[test]
fn the_later_of_two_cubes_wins_with_a_warning() {
    let loaded = read("00000003  0001 fffe 0003 0f 05  0000 fffe 0003 0f 06  0009 fffd 0003 07 01  abcd");
    let overlap = Warning::Overlap { first: CellPos::new(1, -2, 3), cubes: 2 };
    assert_eq!(loaded.warnings, [overlap, Warning::TrailingBytes { offset: 28, bytes: 2 }]);
    assert_eq!(
        loaded.model.regrouped().cubes().map(|(_, cube)| cube.materials()[0]).collect::<Vec<_>>(),
        [1, 6, 6, 6, 5]
    );
}

#[test]
fn bad_files_are_errors_that_name_the_place() {
    check_error(&Official, "", "byte 0: the file ends where a count should be");
    check_error(&Official, "ffffffff", "byte 0: the count -1 is negative");
    check_error(
        &Official,
        "7fffffff 0000 0000 0000 07 01",
        "byte 12: the file ends where a position should be",
    );
    check_error(
        &Official,
        "00000001 0000 0000 0000 06 00007d0000000000 01",
        "byte 13: the corner 125 is above 124",
    );
    check_error(
        &Official,
        "00000001 7fff 0000 0000 0b 01",
        "byte 4: a row of 2 cubes from 32767,0,0 passes x = 32767",
    );
    check_error(&Ktm, "074b544d4f44454d 0000803f", "byte 0: this is not a .ktm file");
    check_error(
        &Ktm,
        "074b544d4f44454c 0000803f 0000 0000 0000 01",
        "byte 18: the file ends where materials should be",
    );
    check_error(&KsCubes, "4b534342 02 00000000", "byte 4: version 2 is unknown; only 1 can be read");
    check_error(&KsCubes, "4b534342 01 feffffff", "byte 5: the count -2 is negative");
}

#[test]
fn positions_beyond_16_bits_are_refused_before_anything_is_written() {
    let model = along_x(&[(32_767, Cube::plain(1)), (32_768, Cube::plain(1))]);
    for format in [&Official as &dyn Serializer, &Ktm] {
        let mut out = Vec::new();
        assert!(matches!(
            format.write(&model, &mut out),
            Err(WriteError::OutOfRange(CellPos { x: 32_768, .. }))
        ));
        assert!(out.is_empty());
    }
    assert_eq!(KsCubes.read(&mut &written(&KsCubes, &model)[..]).unwrap().model.regrouped(), model);
}

/// Gives one byte a call, and then fails.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.is_empty() { Err(io::Error::other("unplugged")) } else { self.0.read(&mut buffer[..1]) }
    }
}

#[test]
fn a_failing_stream_is_an_error() {
    let model = along_x(&[(0, Cube::plain(1))]);
    for format in FORMATS {
        let file = written(format, &model);
        assert_eq!(
            format.read(&mut Trickle(&file)).unwrap_err().to_string(),
            format!("byte {}: unplugged", file.len())
        );
        assert!(matches!(format.write(&model, &mut &mut [0; 5][..]), Err(WriteError::Io(_))));
    }
}

#[test]
fn random_models_survive_every_format() {
    for seed in 0..20 {
        let model = Model::from_cubes(random_cubes(seed));
        assert_eq!(Model::from_map(&Map::<Cube>::from_iter(random_cubes(seed))), model);
        for format in FORMATS {
            let loaded = format.read(&mut &written(format, &model)[..]).unwrap();
            assert_eq!((loaded.model.regrouped(), loaded.warnings), (model.clone(), vec![]));
        }
    }
}

#[test]
fn damaged_files_are_refused_or_read_as_something_that_writes_back() {
    let (mut rng, mut refused) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for format in FORMATS {
        let file = written(format, &Model::from_cubes(random_cubes(1).into_iter().take(20)));
        for _ in 0..2_000 {
            let mut damaged = file.clone();
            damaged[rng.next_u32() as usize % file.len()] = rng.next_u32() as u8;
            damaged.truncate(rng.next_u32() as usize % (file.len() * 4));
            match format.read(&mut &damaged[..]) {
                Ok(Loaded { model, .. }) => assert_eq!(
                    format.read(&mut &written(format, &model)[..]).unwrap().model.rows(),
                    model.rows()
                ),
                Err(_) => refused += 1,
            }
        }
    }
    assert!((1_000..5_000).contains(&refused), "{refused}");
}

#[test]
fn the_change_of_handedness_keeps_each_material_with_its_corners() {
    let id = |material| MaterialId(u32::from(material));
    assert_eq!(Cube::plain(0).to_grid(id).corners, Corners::PLAIN);
    assert_eq!([i32::MIN, 0, 4].map(|z| mirror(CellPos::new(1, 2, z)).z), [i32::MAX, -1, -5]);
    let corners_of_material =
        [[0, 1, 2, 3], [4, 5, 6, 7], [7, 6, 1, 0], [5, 4, 3, 2], [4, 7, 0, 3], [6, 5, 2, 1]];
    for corner in 0..8 {
        let mut corners = Cube::PLAIN_CORNERS;
        corners[corner] = 25 + 5 * 2 + 4;
        let cube = Cube::new([0, 1, 2, 3, 4, 5], corners).unwrap().to_grid(id);
        let moved = cube.corners.to_array().iter().position(|point| *point == [1, 2, 0]).unwrap();
        for face in [0, 1, 2].map(|axis| Face::on_axis(axis, moved >> axis & 1 == 1)) {
            assert!(corners_of_material[cube.material(face).index()].contains(&corner));
        }
    }
    for (_, cube) in random_cubes(2) {
        assert_eq!(Cube::from_grid(&cube.to_grid(id), |material| material.0 as u8), cube);
    }
}
