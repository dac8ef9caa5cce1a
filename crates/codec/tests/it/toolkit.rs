//! The toolkit's bytes, spelled out, and its refusals.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use tilecraft_codec::{
    Bytes, Cause, FileHeader, MAX_DEPTH, ReadError, Reader, StreamWriter, Value, Version, WriteError, Writer,
    from_bytes, impl_value, to_bytes,
};
use tilecraft_grid::{CellBox, CellPos, ChunkSize, Face, KindId, Orientation, Slot, Tile};

const V1: Version = Version::new(1, 2, 3);

fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|i| u8::from_str_radix(&digits[i..i + 2], 16).unwrap()).collect()
}

#[track_caller]
fn check<T: Value + PartialEq + Debug>(value: T, expected: &str) {
    assert_eq!(to_bytes(&value).unwrap(), hex(expected));
    assert_eq!(from_bytes::<T>(hex(expected)).unwrap(), value);
}

#[track_caller]
fn refusal<T: Value + Debug>(bytes: &str) -> String {
    from_bytes::<T>(hex(bytes)).unwrap_err().to_string()
}

#[test]
fn values_are_big_endian() {
    check((0x0102u16, -2i32, true), "0102 fffffffe 01");
    check((1.0f32, -2.0f64, 'é'), "3f800000 c000000000000000 000000e9");
    check(V1, "0001 0002 00000003");
    check("a𝄞".to_owned(), "0003 0061 d834 dd1e");
    check([Some(7u8), None], "0107 00");
    check(vec![1u16, 2], "00000002 0000000000000010 0001 0002");
    check(vec![(), ()], "00000002 000000000000000e 0000");
    check(BTreeMap::from([(1u8, false)]), "00000001 000000000000000e 0100");
    check(HashMap::from([(3u8, ()), (1, ()), (2, ())]), "00000003 000000000000000f 010203");
    check(Tile::new(KindId::from_index(1).unwrap()), "00000401");
    check((Orientation::IDENTITY, Slot::Body, Face::ALL[5]), "00 00 05");
    check(CellBox::single(CellPos::new(-1, 0, 1)), "ffffffff 00000000 00000001 ffffffff 00000000 00000001");
}

#[cfg(feature = "glam032")]
#[test]
fn glam_values() {
    check(glam::IVec2::new(1, -1), "00000001 ffffffff");
    check(glam::Quat::IDENTITY, "00000000 00000000 00000000 3f800000");
    check(glam::Mat2::from_cols_array(&[0.0, 1.0, 2.0, 0.0]), "00000000 3f800000 40000000 00000000");
}

#[test]
fn varints() {
    for (value, bytes) in [(0, "00"), (127, "7f"), (128, "8100"), (u64::MAX, "81ffffffffffffffff7f")] {
        let mut writer = Writer::new();
        writer.varint(value);
        assert_eq!((writer.into_vec(), Reader::new(hex(bytes)).varint()), (hex(bytes), Ok(value)));
    }
    for value in [0, -1, 64, i64::MIN, i64::MAX] {
        let mut writer = Writer::new();
        writer.signed_varint(value);
        assert_eq!(Reader::new(writer.into_vec()).signed_varint(), Ok(value));
    }
    assert!(
        ["8000", "82ffffffffffffffff7f", "ff"].iter().all(|bytes| Reader::new(hex(bytes)).varint().is_err())
    );
}

#[test]
fn a_string_that_is_too_long_is_an_error_and_never_a_cut() {
    let mut writer = Writer::new();
    assert!(matches!(writer.fixed_string("a𝄞", 2), Err(WriteError::TooLong { len: 3, limit: 2, .. })));
    assert!(matches!(writer.string(&"x".repeat(65_536)), Err(WriteError::TooLong { .. })));
    assert!(writer.fixed_string("a\0", 4).is_err());
    writer.fixed_string("ab", 3).unwrap();
    assert_eq!(writer.as_slice(), hex("0061 0062 0000"));
    assert_eq!(Reader::new(writer.into_vec()).fixed_string(3).unwrap(), "ab");
}

#[test]
fn sections_and_arrays_nest_and_are_skipped_by_address() {
    let mut stream = StreamWriter::new(Vec::new());
    stream.write(|writer| writer.section(9, V1, |writer| writer.value(&vec![5u8]))).unwrap();
    assert!(
        stream.write(|writer| writer.section(1, V1, |writer| writer.fixed_string("dropped", 1))).is_err()
    );
    stream.write(|writer| writer.section(7, V1, |writer| writer.section(8, V1, |_| Ok(())))).unwrap();
    let bytes = Bytes::from(stream.finish().unwrap());
    let expected = "0009 0001000200000003 000000000000001f  00000001 000000000000001f 05 \
                    0007 0001000200000003 0000000000000043  0008 0001000200000003 0000000000000043";
    assert_eq!(bytes, hex(expected));

    let mut reader = Reader::new(bytes.clone());
    assert_eq!(reader.find_section(7).unwrap().unwrap().body.section().unwrap().kind, 8);
    assert!(reader.find_section(9).unwrap().is_none());
    let mut items = Reader::new(bytes.clone()).section().unwrap().body.array().unwrap().items;
    assert_eq!(items.bytes(1).unwrap().as_ptr(), bytes[30..].as_ptr(), "reading does not copy");
    assert!(items.u8().is_err(), "an array ends where it says");
}

#[test]
fn file_headers() {
    let header =
        FileHeader::new(*b"GAMESAVE", V1).with_name("é").with_program(Version::new(0, 9, 0)).with_created(5);
    let mut writer = Writer::new();
    header.write(&mut writer).unwrap();
    assert_eq!(writer.as_slice()[8..], hex("0000000900000000 0001000200000003 0000000000000005 0001 00e9"));
    let read =
        |magic, supported| FileHeader::read(&mut Reader::new(writer.as_slice().to_vec()), magic, supported);
    assert_eq!(read(*b"GAMESAVE", Version::new(1, 0, 0)), Ok(header));
    assert_eq!(read(*b"GAMESAVF", V1).unwrap_err().cause, Cause::Magic);
    assert!(matches!(
        read(*b"GAMESAVE", Version::new(0, 9, 0)).unwrap_err().cause,
        Cause::NewerFormat { .. }
    ));
}

#[test]
fn bad_input_names_its_place_and_cause() {
    assert_eq!(refusal::<u32>("0102"), "the data is cut short (4 bytes needed, 2 left) at byte 0");
    assert_eq!(refusal::<(u8, bool)>("0002"), "2 is not a bool at byte 1");
    assert_eq!(refusal::<String>("0001 d800"), "a string is not UTF-16 at byte 2");
    assert_eq!(refusal::<u8>("0000"), "1 bytes are left over at byte 1");
    assert_eq!(refusal::<Tile>("00000000"), "not a valid `Tile` at byte 0");
    assert_eq!(refusal::<ChunkSize>("ffffffff ffffffff ffffffff"), "not a valid `ChunkSize` at byte 0");
    assert_eq!(
        refusal::<Vec<u8>>("00000000 0000000000000004"),
        "the address 4 points backwards or out of bounds at byte 4"
    );
    assert_eq!(
        refusal::<Vec<()>>("ffffffff 000000000000000c"),
        "a count of 4294967295 is above the limit of 0 at byte 0"
    );
}

#[derive(Debug, PartialEq)]
struct Chain(Option<Box<Chain>>);
impl_value!(Chain { 0 });

#[test]
fn deep_nesting_is_refused_in_both_directions() {
    assert_eq!(from_bytes::<Chain>([0, 1, 1].repeat(100_000)).unwrap_err().cause, Cause::TooDeep);
    let chain = |links| (0..links).fold(Chain(None), |next, _| Chain(Some(Box::new(next))));
    let longest = (0..MAX_DEPTH).rfind(|links| to_bytes(&chain(*links)).is_ok()).unwrap();
    assert!(matches!(to_bytes(&chain(longest + 1)), Err(WriteError::TooDeep)));
    assert_eq!(from_bytes::<Chain>(to_bytes(&chain(longest)).unwrap()).unwrap(), chain(longest));
}

#[derive(Debug, PartialEq)]
enum Mood {
    Calm,
    Angry,
}
impl_value!(
    enum Mood {
        Calm = 0,
        Angry = 4,
    }
);

struct FirstGuard {
    nickname: String,
    health: u8,
}
impl_value!(FirstGuard { nickname, health });

/// One field is removed, one retyped and one added.
#[derive(Debug, PartialEq)]
struct Guard {
    health: f32,
    mood: Mood,
}
impl_value!(Guard { health, mood }, version = 3, migrate = old_guard);

fn old_guard(reader: &mut Reader, version: u16) -> Result<Guard, ReadError> {
    match version {
        1 => FirstGuard::read(reader, 1).map(|old| Guard { health: old.health.into(), mood: Mood::Calm }),
        _ => Err(reader.unknown_version::<Guard>(version)),
    }
}

#[test]
fn old_saves_migrate_wherever_they_are_nested() {
    let old = to_bytes(&(9u8, vec![FirstGuard { nickname: "Al".into(), health: 2 }])).unwrap();
    let migrated: (u8, Vec<Guard>) = from_bytes(old).unwrap();
    check(migrated, "09 0003 00000001 0000000000000016 40000000 0001 00");
    check(Mood::Angry, "0001 04");
    assert_eq!(refusal::<Mood>("0001 01"), "`Mood` has no variant 1 at byte 3");
    for version in ["0", "2", "4"] {
        let expected =
            format!("Guard` was saved as data version {version}, unknown to its current version 3");
        assert!(refusal::<Guard>(&format!("000{version}")).contains(&expected));
    }
}
