//! Each format, on files that are built here.
#![allow(dead_code, reason = "each format's tests use some of the helpers")]

mod carving;
mod elevation;
mod gltf;
mod gltf_export;
mod gltf_pose;
mod heightmap;
mod kit;
mod kogama;
mod litematic;
mod minecraft;
mod models;
mod obj;
mod own_format;
mod schem;
mod tiled;
mod tiled_objects;
mod tiled_tiles;
mod tiled_worlds;
mod unread;
mod vox;
mod vox_export;

use std::io::Cursor;
use tilecraft::{CellBox, Tile, View, World};
use tilecraft_formats::{ImportOptions, import, import_into_blocking};

/// A new world with a file in it, and the notes as one text.
#[track_caller]
fn world_of(bytes: impl AsRef<[u8]>, options: &ImportOptions) -> (World, String) {
    let mut world = World::new();
    let report = import_into_blocking(&mut world, Cursor::new(bytes), [0; 3], options, |_, _| {}).unwrap();
    (world, report.notes.join("\n"))
}

/// By z, y and x.
fn tiles(world: &mut World) -> Vec<([i32; 3], Tile)> {
    let mut tiles = Vec::new();
    let visit = |_: &World, pos: tilecraft::CellPos, _, tile| {
        tiles.push((pos.to_array(), tile));
        Ok::<_, tilecraft::WorldError>(())
    };
    world.scan_tiles_blocking(CellBox::EVERYWHERE, View::Base, |_, _| {}, visit).unwrap();
    tiles
}

/// Each tile as `x,y,z kind`.
fn listing(world: &mut World) -> Vec<String> {
    let tiles = tiles(world).into_iter();
    tiles.map(|([x, y, z], tile)| format!("{x},{y},{z} {}", world.kinds()[tile.kind()].name)).collect()
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, options: &ImportOptions, words: &str) {
    let error = import(bytes.as_ref(), options, |_, _| {}).map(drop).expect_err(words).to_string();
    assert!(error.contains(words) && error.len() < 500 && !error.contains(char::is_control), "{error}");
}

/// Seeded changes to a good file: some must be refused and some read, and none may panic.
fn assert_survives_mutation(file: &[u8], options: &ImportOptions) {
    let (mut state, mut outcomes) = (0x9E37_79B9_7F4A_7C15_u64, [0; 2]);
    let mut below = |end: usize| {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        (state >> 33) as usize % end
    };
    for _ in 0..1500 {
        let mut changed = file.to_vec();
        for _ in 0..=below(2) {
            let at = below(changed.len());
            match below(5) {
                0 => changed[at] = below(256) as u8,
                1 => changed[at] = b"\0\x7F\x80\xFF-09\"<"[below(9)],
                2 => changed[at] ^= 1 << below(8),
                3 => drop(changed.splice(at..at, *b"4294967295")),
                _ => drop(changed.drain(at..changed.len().min(at + 1 + below(12)))),
            }
        }
        outcomes[usize::from(import(&changed, options, |_, _| {}).is_ok())] += 1;
    }
    assert!(!outcomes.contains(&0), "{outcomes:?}");
}

#[cfg(any(feature = "schem", feature = "tiled"))]
fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
