//! The same flight, from opening the stream to its last event, in a large saved world and a small one.

use std::time::Instant;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::samples::Hills;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{Stream, StreamOptions, World};
use tilecraft_bench::{Contender, Measured, Suite};

/// The world, with no chunk in memory.
fn saved(cells: u64) -> World {
    let (mut world, storage) = (World::new(), MemoryStorage::new());
    let hills = Hills::new(&world, cells).expect("the starter tileset has its kinds");
    world
        .generate_blocking(&hills, |_, _| {})
        .and_then(|()| world.save_to(storage.clone()))
        .expect("it fits in memory");
    let file = FileReader::open(Bytes::from(storage.to_vec())).expect("it was just saved");
    World::from_reader(file, |_| unreachable!("it names no tileset")).expect("it was just saved")
}

/// Round a circle that keeps the view, and its neighbours, inside the small world.
fn fly(world: &mut World) -> (u64, std::time::Duration) {
    world.unload_outside(&[]);
    let start = Instant::now();
    let mut stream = Stream::new(world, Workers::blocking(), StreamOptions::default());
    let mut faces = 0;
    for angle in (0..200).map(|frame| f64::from(frame) / 32.0) {
        let viewers = [Viewer::cylinder([48.0 + 19.0 * angle.cos(), 80.0, 48.0 + 19.0 * angle.sin()], 20.0)];
        for event in stream.settle_blocking(world, &viewers) {
            if let Event::Entered { chunk, .. } = event {
                faces += chunk.quads.len() as u64;
            }
        }
    }
    (faces, start.elapsed())
}

pub(crate) fn measure(suite: &mut Suite) -> Measured {
    let (mut large, mut small) = (saved(100_000_000), saved(1_000_000));
    let contenders = &mut [
        Contender::self_timed("ours", || fly(&mut large)),
        Contender::self_timed("a hundredth the size", || fly(&mut small)),
    ];
    suite.time("stream.scale", contenders)
}
