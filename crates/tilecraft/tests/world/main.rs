//! Worlds, through the public API.

mod atlas;
mod blocks;
mod building;
mod by_place;
mod clipboard;
mod colliders;
mod curves;
mod edits;
mod far;
mod fences;
mod files;
mod game;
mod generated;
mod held_tilesets;
mod history;
mod host;
#[cfg(feature = "live")]
mod live;
mod loose;
mod memory;
mod merging;
mod merging_moves;
mod mirror;
mod movers;
mod newer;
mod own_maps;
mod pieces;
mod prefabs;
mod premises;
mod random;
mod raw;
mod rays;
mod released;
mod salvage;
mod savegames;
mod scripts;
mod streaming;
mod sweeps;
mod text_form;
mod tilesets;
mod town;
mod traits;
mod unsaved;
mod views;
mod walking;
mod watching;

use std::path::PathBuf;
use tilecraft::codec::file::IfExists;
use tilecraft::{CellBox, ChunkSize, Settings, Slot, Tileset, Transaction, View, World, WorldError};

/// A world with small chunks, so that a few cells cross their borders.
fn small_world() -> World {
    World::with_settings(
        Settings::default().with_chunk_size(ChunkSize::new(8, 8, 8).unwrap()),
        Tileset::starter(),
    )
    .unwrap()
}

fn fill(world: &mut World, a: [i32; 3], b: [i32; 3], kind: &str) {
    let transaction = Transaction::new().fill(Slot::Body, CellBox::new(a, b), world.tile(kind).unwrap());
    world.apply_blocking(&transaction).unwrap();
}

/// Every tile, by kind name, so that worlds with different tables can be compared.
fn tiles(world: &mut World, view: View) -> Vec<String> {
    let mut lines = Vec::new();
    let scanned = world.scan_tiles_blocking(
        CellBox::EVERYWHERE,
        view,
        |_, _| {},
        |world, pos, slot, tile| {
            lines.push(format!(
                "{pos} {slot} {} {} {}",
                world.kinds()[tile.kind()].name,
                tile.orientation(),
                tile.appearance()
            ));
            Ok::<_, WorldError>(())
        },
    );
    scanned.map(|()| lines).unwrap()
}

/// A world's file, in a folder that goes when this does.
struct Saved {
    folder: tempfile::TempDir,
    path: PathBuf,
}

impl Saved {
    fn new(mut world: World) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.tcw");
        world.save_as(&path, IfExists::Refuse).unwrap();
        Self { folder, path }
    }

    /// Chunk 0,0,0 is damaged, and chunk 1,0,0 is whole.
    fn half_damaged() -> Self {
        let mut world = small_world();
        fill(&mut world, [0, 0, 0], [3, 3, 3], "stone");
        fill(&mut world, [8, 0, 0], [8, 0, 0], "sand");
        let saved = Self::new(world);
        saved.damage([0, 0, 0]);
        saved
    }

    fn open(&self) -> World {
        World::open(&self.path).unwrap()
    }

    fn tiles(&self) -> Vec<String> {
        tiles(&mut World::open_read_only(&self.path).unwrap(), View::Composed)
    }

    /// Flips a bit inside the stored bytes of a body chunk.
    fn damage(&self, key: [i32; 3]) {
        let world = World::open_read_only(&self.path).unwrap();
        let chunk = world.reader().unwrap().chunk("body", key.into()).unwrap().unwrap();
        let mut bytes = std::fs::read(&self.path).unwrap();
        let at = bytes.windows(chunk.len()).position(|window| *window == chunk).unwrap();
        bytes[at + chunk.len() / 2] ^= 4;
        std::fs::write(&self.path, bytes).unwrap();
    }
}
