//! The history rows, and live editing's.

mod live;
mod scene;

use scene::{CHEST, GOLD};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::time::Instant;
use tilecraft::{CellBox, History, Slot, Transaction, World};
use tilecraft_bench::{Contender, Measured, Suite, data};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

/// The heap that a history frees when it goes, after a fill of a million cells through the surface.
fn memory() -> Measured {
    let mut world = scene::world(&data::terrain(), [512, 512], 0);
    let (before, mut history) = (world.loaded_map(Slot::Body).unwrap(), History::new());
    let (area, tile) = (CellBox::new([101, 12, 203], [260, 51, 359]), world.tile("water").unwrap());
    let start = Instant::now();
    history.apply(&mut world, "Fill", &Transaction::new().fill(Slot::Body, area, tile)).unwrap();
    let recording = start.elapsed();
    history.undo(&mut world).unwrap();
    eprintln!(
        "history.memory: filled and recorded in {recording:.1?}, undone in {:.1?}",
        start.elapsed() - recording
    );
    assert!(world.loaded_map(Slot::Body).unwrap() == before);

    let changed = area.iter().filter(|&pos| before.get(pos) != Some(&tile)).count();
    drop(before);
    let mut history = History::new();
    history.apply(&mut world, "Fill", &Transaction::new().fill(Slot::Body, area, tile)).unwrap();
    let (counted, region) = (history.bytes(), Region::new(ALLOCATOR));
    drop(history);
    let freed = region.change().bytes_deallocated;
    eprintln!(
        "history.memory: {changed} cells changed; {freed} bytes, which the history counts as {counted}"
    );
    Measured::new(freed as f64, &[("16 bytes a changed cell", 16.0 * changed as f64)])
}

/// Edits one cell and one property, and undoes that.
fn edit_and_undo(world: &mut World, history: &mut History) -> u64 {
    let mut edit = world.object_edit();
    edit.set(CHEST, GOLD, 7).unwrap();
    let edit = Transaction::from(edit.finish()).set(Slot::Body, [9, 9, 9], world.tile("water").unwrap());
    let look = |world: &World| {
        let tile = world.get(Slot::Body, [9, 9, 9]).unwrap().map_or(0, |tile| tile.to_bits());
        u64::from(tile) + world.objects().object(CHEST).unwrap().get(GOLD) as u64
    };
    history.apply(world, "Edit", &edit).unwrap();
    let edited = look(world);
    history.undo(world).unwrap();
    edited << 32 | look(world)
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if suite.wants("history.memory") {
        suite.row("history.memory", 1000.0, "kB", &[memory().per(1e3)]);
    }
    if suite.wants("history.scale") {
        let contender = |name, mut world| {
            let mut history = History::new();
            Contender::new(name, move || edit_and_undo(&mut world, &mut history))
        };
        let terrain = data::terrain();
        let measured = suite.time(
            "history.scale",
            &mut [
                contender("tilecraft", scene::world(&terrain, [512, 512], 100_000)),
                contender("the same in a hundredth of the world", scene::world(&terrain, [51, 51], 1000)),
            ],
        );
        suite.row("history.scale", 0.7, "µs", &[measured.per(1e3)]);
    }
    if suite.wants("live.edits") {
        suite.row("live.edits", 1.0, "µs", &[live::measure().per(1e3)]);
    }
    suite.finish()
}
