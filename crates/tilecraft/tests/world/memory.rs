//! The memory cap, and the races in which an edit could be lost.

use crate::host::{Host, Jobs};
use crate::{Saved, fill, small_world, tiles};
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tilecraft::codec::file::IfExists;
use tilecraft::stream::{Budget, Viewer};
use tilecraft::*;

/// A scratch store that can be made to fail.
#[derive(Default)]
pub(crate) struct Disk(Cursor<Vec<u8>>, pub(crate) Arc<AtomicBool>);

impl Disk {
    fn check(&self) -> io::Result<()> {
        if self.1.load(Relaxed) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

impl Read for Disk {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.check().and_then(|()| self.0.read(buffer))
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check().and_then(|()| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Disk {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// One saved cell of stone, in a world that may keep nothing in memory.
struct Tight {
    saved: Saved,
    world: World,
    host: Host,
    jobs: Jobs,
    is_broken: Arc<AtomicBool>,
}

impl Tight {
    fn new() -> Self {
        let mut world = small_world();
        fill(&mut world, [0; 3], [0; 3], "stone");
        let (saved, jobs, disk) = (Saved::new(world), Jobs::default(), Disk::default());
        let (mut world, is_broken) = (saved.open(), disk.1.clone());
        world.set_memory_cap(Some(0));
        world.set_scratch(Scratch::new(disk));
        Self {
            host: Host::new(&mut world, jobs.workers(), StreamOptions::TILES),
            saved,
            world,
            jobs,
            is_broken,
        }
    }

    fn step(&mut self) {
        self.host.step(&mut self.world, &[Viewer::sphere([0.0; 3], 4.0)], Budget::UNLIMITED);
    }

    fn put(&mut self, kind: &str) {
        fill(&mut self.world, [0; 3], [0; 3], kind);
    }

    /// Checks that the host, the world and a save all have `kind` in the cell.
    fn ends_with(mut self, kind: Option<&str>) {
        self.host.settle(&mut self.world, &[Viewer::sphere([0.0; 3], 4.0)], &self.jobs);
        let shown = self
            .host
            .mirror
            .get(&ChunkKey::ZERO)
            .and_then(|chunk| chunk.tiles.tile(Slot::Body, [0; 3].into()));
        assert_eq!(shown, kind.map(|kind| self.world.tile(kind).unwrap()));
        assert_eq!(self.world.loaded_chunks(), 0);
        let expected = Vec::from_iter(kind.map(|kind| format!("0,0,0 body {kind} 0 0")));
        assert_eq!(tiles(&mut self.world, View::Base), expected);
        self.world.save().unwrap();
        assert_eq!(self.saved.tiles(), expected);
    }
}

#[test]
fn a_slow_load_does_not_undo_an_edit_that_was_made_and_evicted_meanwhile() {
    for save in [false, true] {
        let mut tight = Tight::new();
        tight.step();
        assert_eq!(tight.jobs.len(), 1);
        tight.jobs.run_all();
        tight.put("sand");
        save.then(|| tight.world.save().unwrap());
        tight.world.trim_blocking().unwrap();
        assert_eq!(tight.world.loaded_chunks(), 0);
        tight.ends_with(Some("sand"));
    }
}

#[test]
fn a_chunk_that_is_edited_while_it_is_spilled_keeps_the_later_edit() {
    let mut tight = Tight::new();
    tight.put("sand");
    tight.host.step(&mut tight.world, &[], Budget::UNLIMITED);
    assert_eq!((tight.jobs.len(), tight.world.loaded_chunks()), (1, 1));
    let snow = Transaction::new().set(Slot::Body, [0; 3], tight.world.tile("snow").unwrap());
    tight.world.apply(&snow).unwrap();
    tight.ends_with(Some("snow"));
}

#[test]
fn a_chunk_whose_last_cell_was_erased_does_not_come_back() {
    let mut tight = Tight::new();
    tight.put("sand");
    tight.world.trim_blocking().unwrap();
    tight.step();
    tight.world.apply_blocking(&Transaction::new().erase_tiles(CellBox::EVERYWHERE)).unwrap();
    tight.ends_with(None);
}

#[test]
fn eviction_does_not_turn_unsaved_edits_into_saved_ones() {
    let mut tight = Tight::new();
    let before = std::fs::read(&tight.saved.path).unwrap();
    tight.put("sand");
    tight.world.trim_blocking().unwrap();
    assert_eq!((tight.world.loaded_chunks(), tight.world.memory_use().spilled_chunks), (0, 1));
    assert!(tight.world.has_unsaved_edits() && std::fs::read(&tight.saved.path).unwrap() == before);
    tight.ends_with(Some("sand"));
}

#[test]
fn a_chunk_that_is_edited_and_spilled_during_a_save_stays_unsaved() {
    let mut tight = Tight::new();
    tight.put("sand");
    tight.world.trim_blocking().unwrap();
    let job = tight.world.begin_save().unwrap();
    for kind in ["dirt", "snow"] {
        tight.put(kind);
        tight.world.trim_blocking().unwrap();
    }
    tight.world.finish_save(job.run()).unwrap();
    assert_eq!(tight.saved.tiles(), ["0,0,0 body sand 0 0"]);
    tight.ends_with(Some("snow"));
}

#[test]
fn a_scratch_store_that_fails_is_reported_and_loses_nothing() {
    let mut tight = Tight::new();
    tight.put("sand");
    tight.is_broken.store(true, Relaxed);
    assert!(
        tight.world.trim_blocking().unwrap_err().to_string().starts_with("the scratch store: cannot write")
    );
    tight.host.settle(&mut tight.world, &[], &tight.jobs);
    assert!(tight.host.stream.scratch_error().is_some() && tight.world.memory_use().overrun > 0);

    tight.is_broken.store(false, Relaxed);
    tight.world.trim_blocking().unwrap();
    tight.is_broken.store(true, Relaxed);
    assert!(tight.world.save().unwrap_err().to_string().starts_with("the scratch store: cannot read"));
    assert_eq!(tight.saved.tiles(), ["0,0,0 body stone 0 0"]);
    tight.is_broken.store(false, Relaxed);
    tight.ends_with(Some("sand"));
}

#[test]
fn a_world_larger_than_the_cap_is_built_and_saved_under_it() {
    const CAP: usize = 20_000;
    let folder = tempfile::tempdir().unwrap();
    let (mut plain, mut capped, mut peak) = (small_world(), small_world(), 0);
    capped.set_memory_cap(Some(CAP));
    capped.set_scratch(Scratch::in_folder(folder.path()).unwrap());
    for (round, kind) in [(0, "stone"), (1, "sand")] {
        for x in 0..300 {
            for world in [&mut plain, &mut capped] {
                fill(world, [x * 8, round, 0], [x * 8 + x % 7, round, 2], kind);
            }
            peak = peak.max(capped.memory_use().bytes);
        }
    }
    assert!(plain.memory_use().bytes > 5 * CAP && peak < CAP + CAP / 8, "{peak}");
    let paths = ["plain.tcw", "capped.tcw"].map(|name| folder.path().join(name));
    plain.save_as(&paths[0], IfExists::Refuse).unwrap();
    capped.save_as(&paths[1], IfExists::Refuse).unwrap();
    assert!(std::fs::read(&paths[0]).unwrap() == std::fs::read(&paths[1]).unwrap());
    assert_eq!(capped.memory_use().spilled_chunks, 0);
}
