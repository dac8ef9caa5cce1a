//! Tiled maps' tiles, tilesets and images.
#![cfg(feature = "tiled")]

use crate::{assert_refused, gzip, listing, tiles, world_of};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::HashMap;
use std::io::{ErrorKind, Read};
use tilecraft::Orientation;
use tilecraft::grid::{Face, Texture};
use tilecraft_formats::{ImportOptions, Linked, image};

/// With these files beside the map.
pub(crate) fn beside(files: &[(&str, &[u8])]) -> ImportOptions {
    let files: HashMap<_, _> = files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())).collect();
    let mut options = ImportOptions::default();
    let paths = Vec::from_iter(files.keys().cloned());
    let list = move |folder: &str| {
        let parts = paths.iter().map(|path| path.rsplit_once('/').unwrap_or(("", path)));
        Ok(parts.filter(|parts| parts.0 == folder).map(|parts| parts.1.to_owned()).collect())
    };
    options.linked = Linked::new(move |path, _| files.get(path).cloned().ok_or(ErrorKind::NotFound.into()))
        .with_listing(list);
    options
}

/// Two tiles each way, with a tileset `t` from 1.
pub(crate) fn map(inside: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" name="t"/>
{inside}
</map>"#
    )
}

fn layer(attributes: &str, data: &str) -> String {
    format!(r#"<layer name="Ground" width="2" height="2"><data {attributes}>{data}</data></layer>"#)
}

pub(crate) fn csv(data: &str) -> String {
    layer(r#"encoding="csv""#, data)
}

fn json(layers: &str) -> String {
    format!(
        r#"{{"type": "map", "width": 2, "height": 2, "tilesets": [{{"firstgid": 1, "name": "t"}}], "layers": [{layers}]}}"#
    )
}

/// Each compression's name, with some bytes in it as base64.
fn packed(bytes: &[u8]) -> [(&'static str, String); 4] {
    let mut zlib = Vec::new();
    flate2::read::ZlibEncoder::new(bytes, flate2::Compression::fast()).read_to_end(&mut zlib).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    [("", bytes.to_vec()), ("zlib", zlib), ("gzip", gzip(bytes)), ("zstd", zstd)]
        .map(|(name, bytes)| (name, BASE64_STANDARD.encode(bytes)))
}

fn every_encoding() -> Vec<String> {
    let mut maps = vec![
        map(&csv("\r\n1,0,\r\n3,2\r\n")),
        map(&layer("", r#"<tile gid="1"/> <tile/> <tile gid="3"></tile> <tile gid="2"/>"#)),
        json(r#"{"type": "tilelayer", "data": [1, 0, 3.0, 2]}"#),
    ];
    for (name, text) in packed(&[1u32, 0, 3, 2].map(u32::to_le_bytes).concat()) {
        maps.push(map(&layer(
            &format!(r#"encoding="base64" compression="{name}""#),
            &format!("\n  {text}\n"),
        )));
        maps.push(json(&format!(
            r#"{{"data": "{text}", "compression": "{name}", "encoding": "base64", "type": "tilelayer"}}"#
        )));
    }
    maps
}

#[test]
fn every_encoding_gives_the_same_tiles_however_the_text_was_saved() {
    for text in every_encoding() {
        let wide: Vec<_> =
            "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        for bytes in [format!("\u{feff}\n{text}").into_bytes(), wide, text.into_bytes()] {
            assert_eq!(
                listing(&mut world_of(bytes, &beside(&[])).0),
                ["0,0,0 t.0", "0,0,1 t.2", "1,0,1 t.1"]
            );
        }
    }
}

#[test]
fn flips_become_orientations() {
    let turn = |gid: u32| {
        tiles(&mut world_of(map(&csv(&format!("{gid},0,0,0"))), &beside(&[])).0)[0].1.orientation()
    };
    // Seen from above, a clockwise quarter turn takes the right edge to the bottom.
    assert_eq!(turn(0xA000_0001).apply_face(Face::PosX), Face::PosZ);
    assert_eq!([0xA000_0001, 0xC000_0001, 0x6000_0001].map(turn), [3, 2, 1].map(Orientation::turn_y));
    assert_eq!(
        [0x8000_0001, 0x4000_0001, 0x1000_0001].map(turn),
        [Orientation::MIRROR_X, Orientation::MIRROR_Z, Orientation::IDENTITY]
    );
    assert_eq!(turn(0x2000_0001).apply([1, 2, 3]), [3, 2, 1]);
}

#[test]
fn a_hexagons_turn_is_its_appearance() {
    let text =
        map(&csv(&format!("{},{},0,0", 0x2000_0001, 0xB000_0001_u32))).replace("orthogonal", "hexagonal");
    let (mut world, notes) = world_of(text, &beside(&[]));
    let found: Vec<_> =
        tiles(&mut world).iter().map(|(_, tile)| (tile.orientation(), tile.appearance())).collect();
    assert_eq!(found, [(Orientation::IDENTITY, 1), (Orientation::MIRROR_X, 3)]);
    assert!(
        notes.contains("`hexagonal`; its tiles are imported by their cell") && notes.contains("2 hexagon(s)"),
        "{notes}"
    );
}

#[test]
fn layers_stack_through_groups_and_chunks_may_be_negative() {
    let chunk = r#"<chunk x="-16" y="-1" width="1" height="2">0,4</chunk>"#;
    let group = format!(r#"<group visible="0"><objectgroup/><group>{}</group></group>"#, csv(chunk));
    let (mut world, notes) =
        world_of(map(&[csv("1,0,0,0"), csv(""), group, "<imagelayer/>".into()].concat()), &beside(&[]));
    assert_eq!(listing(&mut world), ["0,0,0 t.0", "-16,2,0 t.3.hidden"]);
    assert!(notes.contains("1 hidden tile layer(s)") && notes.contains("1 image layer(s)"), "{notes}");
    let infinite = json(
        r#"{"type": "tilelayer", "chunks": [{"x": -16, "y": -1, "width": 1, "height": 2, "data": [0, 4]}]}"#,
    );
    assert_eq!(listing(&mut world_of(infinite, &beside(&[])).0), ["-16,0,0 t.3"]);
}

#[test]
fn tiles_are_cut_from_their_image_and_missing_files_are_only_noted() {
    // A margin of 1 and a spacing of 1 around two tiles of one pixel each.
    let pixels = (0..15).map(|i| [i, 0, 0, 255]).collect();
    let sheet = image::encode_png(&Texture::new(5, 3, pixels).unwrap());
    let tileset = br##"{"name": "t", "tilewidth": 1, "tileheight": 1, "margin": 1, "spacing": 1, "image": "..\\art/sheet.png", "transparentcolor": "#060000"}"##;
    let tilesets = r#"<tileset firstgid="100" source="sets/t.tsj"/><tileset firstgid="200" source="gone.tsx"/>
        <tileset firstgid="300" name="u"><tile id="7"><image source="gone.png"/></tile></tileset>"#;
    let options = beside(&[("sets/t.tsj", tileset), ("art/sheet.png", &sheet)]);
    let (mut world, notes) = world_of(map(&(tilesets.to_owned() + &csv("100,101,205,307"))), &options);
    assert_eq!(listing(&mut world), ["0,0,0 t-2.0", "1,0,0 t-2.1", "0,0,1 gone.5", "1,0,1 u.7"]);
    let pixels = |name| {
        let material = world.kinds()[world.tile(name).unwrap().kind()].cube().unwrap().material(Face::PosY);
        world.kinds().material(material).unwrap().texture.as_ref().map(|texture| texture.pixels().to_vec())
    };
    assert_eq!(["t-2.0", "t-2.1", "u.7"].map(pixels), [Some(vec![[0; 4]]), Some(vec![[8, 0, 0, 255]]), None]);
    let with_object = map(&format!(r#"{tilesets}<objectgroup><object gid="101"/></objectgroup>"#));
    let (objects_only, _) = world_of(with_object, &options);
    let png = objects_only.objects().named("t-2.1").next().unwrap().value("tiled.png").cloned();
    let expected = image::encode_png(&Texture::new(1, 1, vec![[8, 0, 0, 255]]).unwrap());
    assert_eq!(png, Some(tilecraft::morsels::Buffer::from(expected).into()));
    for words in
        ["the image `gone.png` (not found)", "the tileset `gone.tsx` (not found)", "an earlier one's name"]
    {
        assert!(notes.contains(words), "{notes}");
    }
}

#[test]
fn a_kind_that_the_worlds_tileset_draws_otherwise_is_noted() {
    let tileset = tilecraft::Tileset::from_toml("[kinds.\"t.0\"]\ncolour = \"#102030\"").unwrap();
    let mut world = tilecraft::World::with_settings(Default::default(), tileset).unwrap();
    let file = std::io::Cursor::new(map(&csv("1,0,0,0")));
    let report =
        tilecraft_formats::import_into_blocking(&mut world, file, [0; 3], &beside(&[]), |_, _| {}).unwrap();
    assert!(report.notes.concat().contains("such as `t.0`, keep the look"));
    assert_eq!(listing(&mut world), ["0,0,0 t.0"]);
}

#[test]
fn a_bad_map_is_refused_with_its_place_and_cause() {
    let options =
        beside(&[("loop.tsx", br#"<tileset source="loop.tsx"/>"#), ("cut.tsx", b"<tileset>\n<tile")]);
    let sized = |side: u32| {
        map(&csv("1")).replace(
            r#""Ground" width="2" height="2""#,
            &format!(r#""Ground" width="{side}" height="{side}""#),
        )
    };
    let laughs = r#"<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><map class="&b;"/>"#;
    for (text, words) in [
        (map(&csv("1,2,3")), "line 4: layer `Ground`: in row 1, it has fewer tiles"),
        (map(&csv("1,2,3,4,5")), "more tiles"),
        (map(&csv("1,2,-3,4")), "`-3` is not a tile's number"),
        (map(&csv("1,2,3,4")).replace(r#"firstgid="1""#, r#"firstgid="2""#), "tile 1 is in no tileset"),
        (map(&layer(r#"encoding="base64""#, "!!")), "base64 is damaged"),
        (map(&layer(r#"encoding="base64" compression="lzma""#, "AAAA")), "`lzma`, not zlib"),
        (map(&layer(r#"encoding="base64" compression="zlib""#, "AAAA")), "does not unpack"),
        (
            map(&csv(r#"<chunk x="2147483647" width="2" height="1">1,1</chunk>"#)),
            "beyond the largest coordinate",
        ),
        (sized(60_000), "the map has 3600000000 tiles"),
        (sized(4_000_000_000), "more than the limit of 65536"),
        (
            map(r#"<tileset source="loop.tsx"/>"#),
            "in `loop.tsx`: line 1: tileset: a tileset file cannot name another",
        ),
        (map(r#"<tileset source="cut.tsx"/>"#), "in `cut.tsx`: line 2: "),
        (map(&"<group>".repeat(100_000)), "nested more than 120 deep"),
        (json(&"[".repeat(100_000)), "nested more than 120 deep"),
        (json(r#"{"type": "tilelayer", "data": [1.5]}"#), "1.5 is not a tile's number"),
        (laughs.into(), "entity"),
        ("<tileset/>".into(), "it is a Tiled tileset, not a map"),
        ("<svg/>".into(), "it holds `svg`, not a Tiled map"),
        (r#"{"name": "package"}"#.into(), "not a Tiled map"),
        (map(&csv("x")).replace("Ground", "&#27;[2J&#10;error:"), r"layer `\u{1b}[2J\nerror:`"),
    ] {
        assert_refused(text, &options, words);
    }
    for (name, text) in packed(&vec![0; 1 << 20]) {
        assert_refused(
            map(&layer(&format!(r#"encoding="base64" compression="{name}""#), &text)),
            &options,
            "more tiles",
        );
    }
}

#[test]
fn a_cut_map_is_refused_and_a_changed_one_never_panics() {
    let maps = every_encoding();
    for text in [&maps[0], &maps[2], &maps[5], &maps[10]] {
        assert!((0..text.len()).all(|length| {
            tilecraft_formats::import(&text.as_bytes()[..length], &beside(&[]), |_, _| {}).is_err()
        }));
        crate::assert_survives_mutation(text.as_bytes(), &beside(&[]));
    }
}
